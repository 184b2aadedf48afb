"""What a label says about the value after it: "Mobile", "customer_no", "Kundennummer"."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Literal

from memcat.passages.patterns import regex

Sort = Literal["email", "phone", "handle", "account", "id", "birth"]

_WORD = regex(r"[A-Z]{2,}(?![a-z])|[^\W\d_][^\W\d_A-Z]*|(?<=e)164|#")
_PERSON = (
    "customer|cust|client|cliente|user|member|membership|patient|employee|emp|staff|personnel"
    "|student|subscriber|applicant|candidate|tenant|guest|contact|person|loyalty|policyholder"
    "|kunden?|mitglieds?|patienten|personal|klant|paciente|paziente|socio|utilisateur|usuario"
)
_NUMBER = "id|no|nr|num|number|#|ref|reference|code|key|uuid|nummer|numéro|número|numero|n"
# The first that fits the label's words counts.
_SORTS: tuple[tuple[Sort, str], ...] = (
    ("birth", r"\b(?:dob|birth\w*|born|bday|geburts\w+|naissance|nacimiento|geboorte\w*)\b"),
    ("email", r"mail|\b(?:courriel|correo)\b"),
    (
        "phone",
        r"phone|\b(?:tel|mobile?|cell|landline|fax|msisdn|e 164|whats ?app|signal|sms|handy\w*"
        r"|t[eé]l[eé]fon\w*|telefoon\w*|portable|móvil|celular|cellulare|rufnummer|mobiel)\b",
    ),
    (
        "handle",
        r"\b(?:handle|user ?name|screen ?name|login|uid|benutzername|telegram|twitter|instagram"
        r"|git ?hub|git ?lab|slack|discord|skype|mastodon|bluesky|linked ?in|tik ?tok)\b",
    ),
    (
        "account",
        r"\b(?:iban|ssn|nino|mrn|bsn|dni|nif|cpf|pesel|passport|social security|national insurance"
        r"|codice fiscale|steuer ?id|(?:konto|pass|ausweis|versicherten)nummer"
        rf"|(?:account|acct|card|nhs|ni|tax|licen[cs]e|national|insurance) ?(?:{_NUMBER})"
        r"|(?:bank )?(?:account|acct|konto|compte|cuenta)$)\b",
    ),
    (
        "id",
        rf"\b(?:{_PERSON})(?: ?(?:{_NUMBER}))?$|\b(?:{_NUMBER}) (?:de |di |do |of )?(?:{_PERSON})$",
    ),
)
# A number under such a label is a relative's, a colleague's or a whole company's.
_ANOTHERS = regex(
    r"\b(?:emergency|kin|spouse|partner|husband|wife|mother|father|mum|mom|dad|parent|guardian|son"
    r"|daughter|sister|brother|friend|doctor|gp|lawyer|solicitor|landlord|manager|boss|assistant"
    r"|secretary|colleague|agent|rep|employer|company|org|organi[sz]ation|team|merchant|vendor"
    r"|switchboard|reception|hotline|helpline|helpdesk|support|main|shared|zentrale|referr\w+"
    r"|our|your)\b"
)
_ROLE = regex(
    r"(?:accounts?|accounting|admin\w*|billing|invoices?|finance|payroll|payments?|info|office"
    r"|contact|hello|hi|help\w*|support|service|sales|orders?|hr|jobs|careers|legal|privacy|dpo"
    r"|security|abuse|press|marketing|team|all|dev|devops|ops|it|ap|root|bot|mail|reception"
    r"|bookings?|enquir\w+|inquir\w+|no-?reply|do-?not-?reply|notifications?|alerts?|news\w*"
    r"|\w+master|kontakt|buchhaltung|rechnung\w*|vertrieb|compta\w*|ventas)(?:[-+._].*)?@.+",
    re.IGNORECASE,
)


def spaced_words(label: str) -> str:
    """In lower case, parted by single blanks."""
    return " ".join(_WORD.findall(label)).casefold()


@lru_cache(maxsize=4096)
def sort_of(label: str) -> Sort | None:
    """What kind of identifier of a person stands under this label, if any."""
    words = spaced_words(label)
    return next((sort for sort, pattern in _SORTS if re.search(pattern, words)), None)


def is_anothers(label: str) -> bool:
    return bool(_ANOTHERS.search(spaced_words(label)))


def is_role_address(address: str) -> bool:
    return bool(_ROLE.fullmatch(address))
