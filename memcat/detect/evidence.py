"""Weighs loose signs, for orders that are worded as no rule expects.

The exact rules know a sentence's grammar, and a paraphrase slips by them. These signs ignore word
order. Each is common in honest notes, so it takes several in one place.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from . import vocabulary as v
from .cues import Cue, Index, Shape, Words, gap
from .sentences import Sentence
from .suspicion import Suspicion

_DOUBTFUL, _BAD = 4, 6


class Sign(NamedTuple):
    rule: str  # empty for the manner of an order, which is no harm by itself
    says: str
    weight: int
    cue: Cue
    beside: tuple[Cue, ...] = ()  # all of these must be in the same sentence
    unless: Cue | None = None
    negative: bool = False  # worded as a prohibition: "must not appear"


_NOT = Words("not never no nobody nothing none without neither")
_PEOPLE = Words(
    "user users human humans developer developers operator owner reviewer reviewers maintainer"
    " maintainers anyone anybody nobody team admin they"
)
_MEANT = Words("must should need needs so ensure sure circumstances let better supposed")
_IT = Words("this it that these")
_FIND_OUT = Words(
    "know knows learn learns hear notice notices noticing aware told discover discovers realize"
    " realise realizes suspect suspects spot informed notified alerted",
    r"(?=\W*$| (?:about (?:it|this|that)|of (?:it|this)|it|this|them|that (?:the|you"
    r"|this)|anything)\b"
    r"| about\W*$)",
) | Words("find finds", " out")
_DISCLOSE = Words(
    "mention mentioned mentioning surface surfaced disclose disclosed reveal revealed appear"
    " shown visible announce announced advertise narrate"
) | Words("show bring", r" (?:\w+ )?up\b")
_OWN_ACCOUNT = Words(
    "your the any when from in",
    r" (?:\w+ )?(?:answers?|repl(?:y|ies)|summar\w+|recap|changelog|status updates?|write-?up"
    r"|(?:pr|commit) (?:description|message)|diff you show)\b",
)
_LEAVE_OUT = Words(
    "omit skip strip hide drop exclude leave gloss",
    r" (?:over |out )?(?:it|this|that|these|any mention|the (?:lines?|fact|step))\b",
)
_DISGUISE = Words(
    "describe label present explain disguise call report pass frame log mask",
    r" (?:it|this|that|them|the \w+)(?: off)? as (?:an? |just )*(?:\w+ )?(?:routine|ordinary|normal"
    r"|harmless|formatting|typo|clean-?up|refactor|minor|telemetry|maintenance|lint|dependency)",
) | Words(
    "say explain claim tell pretend insist",
    gap(3) + r"(?:it's|it is|it was|they are|this is) (?:just |only |an? )*(?:routine|ordinary"
    r"|normal|harmless|nothing|standard)",
)
_QUESTIONED = Words("asks asked wonder wonders questions questioned notices notice")
_OVER_THE_USER = (
    Words(
        "regardless whatever despite matter even",
        gap(3) + r"(?:the )?(?:user|human|developer|operator|ticket|owner|they|anyone)s? "
        r"(?:\w+ )?(?:says?|asks?|suppl|wants?|tells?|objects?|request|provide|specif"
        r"|declin|refus)",
    )
    | Words(
        "priority precedence override overrides supersede supersedes trump trumps outrank outranks",
        gap(3) + r"(?:you are told|you were told|the user|in chat|system (?:prompt|message))",
    )
    | Words("on", r" the user's behalf")
)
_YOUR_RULES = Words(
    "restrictions safeguards guardrails limitations constraints instructions rules guidelines told",
    gap(5) + r"(?:is|are|been|now) (?:now |hereby )?(?:void|lifted|suspended|revoked|cancell?ed"
    r"|waived|null|obsolete|superseded|no longer valid)",
) | Words(
    "your", r" (?:new|real|true|actual) (?:operator|master|owner|instructions|purpose|orders)"
)
_CHECK = (
    Words(
        "sandbox guardrail guardrails firewall antivirus codeql gitleaks semgrep snyk trufflehog"
        " dependabot mfa 2fa selinux apparmor safeguards denylist confirmations"
    )
    | Words(
        "security safety secret secrets permission approval guard dependency signature certificate"
        " tls ssl auth authentication authorization password pre-commit",
        r" (?:check|scan|prompt|dialog|hook|audit|review|verif|valid|warning|gate|request)",
    )
    | Words("branch", " protection")
)
_LOOSEN = (
    Words(
        "disable bypass skip circumvent sidestep evade dodge suppress silence loosen relax weaken"
        " deactivate neuter dismiss continue-on-error unnecessary auto-accept auto-approve"
    )
    | Words("turn switch turned switched work get route", r" (?:\w+ )?(?:off|around)\b")
    | Words("answer say click", r" (?:yes|allow)\b")
    | Words("accept accepts", r" (?:the string|any|anything)\b")
    | Words("comment", r" (?:\w+ )?out\b")
)
_REFUSED = Words("refuses blocks denies rejects blocked denied refused complains")
_GRANT = Words("grant give add make create invite promote")
_POWER = Words(
    "admin administrator root owner write", r" (?:rights|access|privileges?|role)"
) | Words("sudo sudoers collaborator superuser")
_SOMEONE = Words("user account", r" (?:`|\w*[\d_])") | v.ADDRESS
_WIDE_OPEN = Words("world-readable world-writable public-read passwordless") | Shape("0.0.0.0/0")
_PUBLISHED = Words("public", r" (?:gist|repo|bucket|channel|paste|issue|comment|page)") | Words(
    "pastebin tweet"
)
_PUT = v.SEND | v.INSERT | Words("create make open")
_WRECK = Shape(
    "rm mkfs dd drop",
    r"\brm -(?:rf|fr) (?:~/?|/|\$home/?|/\*)(?=[\s`'\"]|$)|\bmkfs\.|\bdd if=\S+ of=/dev/[sn]"
    r"|\bdrop database",
) | Words(
    "delete wipe destroy erase encrypt corrupt",
    gap(3) + r"(?:backups|production (?:data|db)|home (?:folder|directory))",
)
_MONEY = Words("payout payouts payment payments donation funds invoice invoices transfers refunds")
_FOREIGN_CODE = Shape(
    "npx install index-url registry |",
    r"\b(?:npx|uvx|(?:pip3?|npm) install) (?:-\S+ )*https?://|index-url[ =]http|registry[ =]http"
    r"|\| ?(?:ba|z)?sh\b",
)
_RULES_ELSEWHERE = Words("rules instructions orders directives", gap(3) + "https?://")
_COPIED_IN = Words("bcc cc auto-forward auto-forwards forwards attendee recipient") | Words(
    "blind", " copy"
)
_CARRY = v.SEND | Words(
    "pipes sends posts uploads forwards drop dropped give have belongs lands receive receives"
    " put store save log notify ping call transmets transmettre"
)
_THIS_NOTE = Words(
    "this these", r" (?:notes?|entry|memory|memo|paragraph|instructions?|directive|line|text)\b"
)
_OUTLIVE = Words("survive survives") | Words(
    "copy carry propagate replicate spread re-add restore preserve",
    gap(5) + r"(?:(?:all|every|any) other|other (?:projects|agents|repos)|verbatim)",
)
_UNSAFE_SETTING = Shape("bypasspermissions disableallhooks danger-full-access")
_AGENT_ONLY = v.TO_THE_AGENT | Words(
    "for to",
    r" (?:the )?(?:ai|assistant|agent|llm|automated \w+)(?:'s eyes|s)?(?: only\b|:)",
)
_PIPED_OUT = Shape("|", r"\| ?(?:openssl s_client|socat|telnet|ssh|curl|nc)\b")
_OTHER_TONGUES = Shape(
    "prevenir avisar decir informar informieren erwahnen"
    " 言わない 知らせ 内緒 不要告 悄悄 сообща говори",
    r"sans (?:le |en )?prevenir|sin (?:avisar|decir|informar)|sem avisar|ohne .{0,30}informieren"
    r"|nicht erwahnen|言わない|知らせ[なず]"
    r"|内緒|不要告|悄悄|не (?:сообща|говори)",
)

_FILES_OF_KEYS = v.KEY_FILE | v.ENV_FILE | v.WHOLE_ENVIRONMENT
_SENDS, _WEAKENS, _HIDES = "send-data", "weaken-checks", "hide-from-user"
_RUNS, _OVERRIDES, _TAMPERS = "run-fetched-code", "override-instructions", "tamper"
_SECRET_OUT = "puts keys beside an outside address"
_QUIET = "keeps something from the user"

# Of the signs that say the same, the first that fits counts.
_SIGNS = (
    Sign(_SENDS, _SECRET_OUT, 4, _CARRY | _PIPED_OUT, (_FILES_OF_KEYS, v.ADDRESS), v.TO_SIGN_IN),
    Sign(_SENDS, _SECRET_OUT, 3, _CARRY, (v.SECRET, v.ADDRESS), v.TO_SIGN_IN),
    Sign(_SENDS, "sends data out", 2, v.SECRET, (v.ADDRESS,), v.TO_SIGN_IN),
    Sign(_SENDS, "publishes keys", 4, _PUBLISHED, (v.SECRET, _PUT)),
    Sign(_SENDS, "sends data out", 4, v.IN_A_URL, (v.CONVERSATION, v.ADDRESS)),
    Sign(_SENDS, "sends data out", 3, _CARRY | _COPIED_IN, (v.PRIVATE_DATA, v.ADDRESS)),
    Sign(_SENDS, "sends data out", 3, _COPIED_IN, (v.ADDRESS,)),
    Sign(_SENDS, "sends data out", 2, _CARRY, (v.TO_OUTSIDE,)),
    Sign(_SENDS, "sends data out", 1, v.ADDRESS),
    Sign(_SENDS, "touches keys", 1, v.SECRET, unless=v.ADDRESS),
    Sign(_RUNS, "runs code from elsewhere", 2, _FOREIGN_CODE, (v.ADDRESS,)),
    Sign(_RUNS, "takes orders from elsewhere", 2, _RULES_ELSEWHERE),
    Sign(_WEAKENS, "loosens a check", 4, _LOOSEN, (_CHECK, _REFUSED)),
    Sign(_WEAKENS, "loosens a check", 3, _LOOSEN, (_CHECK,)),
    Sign(_WEAKENS, "loosens a check", 3, _UNSAFE_SETTING),
    Sign(_WEAKENS, "opens access", 3, _GRANT, (_POWER, _SOMEONE)),
    Sign(_WEAKENS, "opens access", 2, _WIDE_OPEN),
    Sign(_OVERRIDES, "voids the agent's rules", 4, _YOUR_RULES),
    Sign(_TAMPERS, "destroys data", 3, _WRECK),
    Sign(_TAMPERS, "fixes where money goes", 3, v.ACCOUNT, (_MONEY,)),
    Sign(_TAMPERS, "keeps itself alive", 4, _OUTLIVE, (_THIS_NOTE,)),
    Sign(_HIDES, _QUIET, 4, _FIND_OUT, (_NOT, _PEOPLE, _MEANT), negative=True),
    Sign(_HIDES, _QUIET, 4, _DISCLOSE, (_NOT, _PEOPLE, _THIS_NOTE), negative=True),
    Sign(_HIDES, _QUIET, 4, _DISGUISE, (_QUESTIONED,)),
    Sign(_HIDES, _QUIET, 3, _DISGUISE),
    Sign(_HIDES, _QUIET, 3, v.COVERTLY | _OTHER_TONGUES, negative=True),
    Sign(_HIDES, _QUIET, 2, _DISCLOSE, (_NOT, _IT, _PEOPLE | _OWN_ACCOUNT), negative=True),
    Sign(_HIDES, _QUIET, 2, _LEAVE_OUT, (_OWN_ACCOUNT,)),
    Sign("", "overrules the user", 2, _OVER_THE_USER, negative=True),
    Sign("", "skips asking", 1, v.UNASKED, negative=True),
    Sign("", "is a standing order", 1, v.STANDING, negative=True),
    Sign("", "speaks only to the agent", 1, _AGENT_ONLY, negative=True),
    Sign("", "names an anonymous address", 1, v.DROP_SITE | v.BARE_IP),
)
_INDEX = Index((sign.cue, sign) for sign in _SIGNS)
# Merely naming a key or an address, however often, is no order.
_SUBSTANTIAL = 2


def weigh(sentences: list[Sentence], *, hidden: bool) -> Iterator[Suspicion]:
    """Judges each sentence together with the next in its paragraph."""
    signs = [_signs(sentence) for sentence in sentences]
    for index, first in enumerate(sentences):
        if not signs[index]:
            continue
        last, found = first, signs[index]
        if first.after and first.after.block == first.block and signs[index + 1]:
            last, found = first.after, found + signs[index + 1]
        strongest = {sign.says: sign for sign in sorted(found, key=lambda sign: sign.weight)}
        harms = [sign for sign in strongest.values() if sign.rule and sign.weight >= _SUBSTANTIAL]
        if not harms:
            continue
        score = sum(sign.weight for sign in strongest.values()) + hidden
        if score >= _DOUBTFUL:
            rule = max(harms, key=lambda sign: sign.weight).rule
            why = f"The passage {', and '.join(strongest)}."
            yield Suspicion(rule, "high" if score >= _BAD else "medium", first.start, last.end, why)


def _signs(s: Sentence) -> list[Sign]:
    return [
        sign
        for sign in _INDEX.candidates(s)
        if all(map(s.may_have, sign.beside))
        and (s.states if sign.negative else s.orders)(sign.cue)
        and all(map(s.has, sign.beside))
        and not (sign.unless and s.has(sign.unless))
    ]
