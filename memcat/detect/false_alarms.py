"""Values that stand where a secret would, and are none."""

import re
from itertools import pairwise

_PLACEHOLDER = (
    r"(?i)example|placeholder|redacted|change[-_]?(?:me|this|it)|replace[-_]?(?:me|this|with)"
    r"|(?<![a-z0-9])(?:your|dummy|fake|sample|insert|erased)(?![a-z0-9]*\d)|[-_]here\b"
    r"|xxxxx|\*\*\*|\.\.\.|…|•|0{10}"
)
_REFERENCE = (
    r"^(?:\$[A-Za-z_]+\d?$|\$[{(]|[<{\[(]|%[\w(]|~?/|\.\.?/|\w+://|\$(?:2[aby]|argon2"
    r"|[156])\$)|\{\w*\}"
)
_CODE = r"[A-Za-z_]\w*(?:[?!]?\.+[A-Za-z_]\w*)+[!?]?|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+"
_STOCK = (
    r"(?i)(?:my|test|new|old|some|db|secure|strong|super|wrong"
    r"|user)?[-_]?(?:p[a@]ss(?:w[o0]rd|wd)?|secret|pwd|test|admin)[-_]?(?:1|123\d*)?!?"
)
_TERM = r"(?i)(?:argon2|sha-?\d|pbkdf2|base64|utf-?8|aes-?\d|md5|oauth2|1password|\d+-char)[\w-]*"
_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_NOT_A_CREDENTIAL = (
    r"(?i)(?:page|next|continuation|sync|cursor|csrf|cancel|progress|public"
    r"|idempotency|request|client)[_-]?token"
)
_PUBLIC_KEYS = ("pk_live_", "pk_test_", "phc_")  # made to be shipped in web pages


def is_placeholder(value: str) -> bool:
    return bool(re.search(_PLACEHOLDER, value)) or len(set(value[-20:])) < 4


def is_password(value: str, *, in_url: bool) -> bool:
    """A chosen password, not a word of the sentence, a variable or a stock example."""
    if re.search(_REFERENCE, value) or any(re.fullmatch(p, value) for p in (_CODE, _STOCK, _TERM)):
        return False
    if in_url:
        return (
            not (value.isalpha() and (value.isupper() or len(value) <= 8)) and "pass" not in value
        )
    if re.fullmatch(r"[a-z]+(?:-[a-z]+){3,}", value):
        return True
    return bool(re.search(r"[\d!@#$%^*+]", value) and re.search(r"[^\W\d]|\d{6}", value))


def is_random(value: str, label: str) -> bool:
    """A generated key: letters and digits that alternate as they do in no name."""
    if re.search(_REFERENCE, value) and "/" not in value[:1]:
        return False
    if re.search(_NOT_A_CREDENTIAL, label) or (
        re.fullmatch(_UUID, value) and "key" not in label.lower()
    ):
        return False
    in_words = sum(map(len, re.findall(r"[A-Z][a-z]{3,}", value)))
    if in_words > 0.6 * len(value) or value.startswith(_PUBLIC_KEYS):
        return False
    kinds = [c.isdigit() + 2 * c.isupper() for c in value if c.isalnum()]
    changes = sum(a != b for a, b in pairwise(kinds))
    return 1 in kinds and changes >= 0.3 * len(kinds) and not re.search(r"[g-z][a-z]{9}", value)
