"""What the title of a request sheet's column says about its cells."""

from __future__ import annotations

import re
import unicodedata
from enum import StrEnum


class Role(StrEnum):
    NAME = "name"  # a whole name, or the part that a `first` or `last` column lacks
    FIRST = "first"
    MIDDLE = "middle"
    PARTICLE = "particle"  # the "van der" that Dutch sheets keep apart
    LAST = "last"
    SUBJECT = "subject"  # any identifier that stands by itself
    NOT = "not"
    REFERENCE = "reference"
    IGNORE = "ignore"


# The patterns are for titles as `_plain` leaves them.
_PERSON = (
    r"data subjects?|subjects?|person(?:ne|a)?|customer|client[e]?|user|employee|member|patient"
    r"|individual|kunden?|betroffener?|klant|utilisateur|usuario|interesado|interessato"
)
_FILLER = re.compile(
    rf"\b(?:{_PERSON}|contact|work|home|business|personal|private?|primary|secondary|alternate"
    r"|alternative|additional|preferred|legal|your|s|of|the|de[lrs]?|d[iou]|la)\b"
)
_NUMBER = r"(?:ids?|no|nr|number|nummer|numero|ref|reference|#)"
_REQUEST = (
    r"(?:request|ticket|case|dsa?r|ref|reference|referenz|referencia|referentie|riferimento"
    r"|vorgangs?|anfrage|aktenzeichen|dossier|demande|solicitud|expediente|zaak|row)"
)
_MAIL = r"(?:e ?mails?|mail|courriel|correo(?: electronico)?|posta elettronica|e ?post)"
_PHONE = (
    r"(?:(?:tele|cell ?|mobile ?)?phones?|mobile?|cell|tel|telefo+no?|telefone|handy|portable"
    r"|movil|cellulare|mobiel)"
)
_ADDRESS = r"(?:add?ress(?:es?)?|adres|direccion|indirizzo|endereco)"
_FIELDS = {
    Role.FIRST: (
        r"(?:first|given|christian|fore|f) ?names?|first|given|vornamen?|prenoms?|voorna(?:am|men)"
        r"|nombre pila|primeiro nome|imie|forna[mv]n|etunimi|jmeno|имя"
    ),
    Role.MIDDLE: r"middle(?: ?names?| initials?)?|zweiter vorname|segundo nombre",
    Role.PARTICLE: r"tussenvoegsels?|voorvoegsels?",
    Role.LAST: (
        r"(?:last|family|sur|l) ?names?|last|nachname|familienname|zuname|nom famille|achternaam"
        r"|(?:primer |segundo )?apellidos?(?: [pm]aterno)?|cognome|sobrenome|apelido|nazwisko"
        r"|e[ft]terna[mv]n|sukunimi|prijmeni|фамилия"
    ),
    Role.NAME: r"names?|nom|nombres?|nome|naam|na[mv]n|nimi|kundenname",
    Role.SUBJECT: (
        r"(?:full|other|former) ?names?|vollstandiger name|nom complet|(?:nombre|nome) completo"
        r"|volledige naam|alias(?:es)?|identifiers?|user ?name|account ?ids?"
        rf"|(?:{_ADDRESS} )?{_MAIL}(?: ?{_ADDRESS})?|address"
        rf"|(?:numero )?{_PHONE}(?: ?{_NUMBER}s?)?"
    ),
    Role.NOT: r"not|namesakes?|exclude",
    Role.REFERENCE: rf"(?:{_NUMBER} )?{_REQUEST}(?: ?{_NUMBER})?|no|nr|#",
}
_OWN_NUMBER = re.compile(
    rf"(?:{_PERSON}) ?(?:ids?|no|nr|number|nummer)|(?:id|numero) (?:{_PERSON})"
)
# Whoever handles a request must not be erased with it.
_STAFF = re.compile(
    r"\b(?:agent|assign\w+|handle[rd]|owner|officer|dpo|manager|reviewe[rd]|approve[rd]|staff"
    r"|processed|logged|operator|\w*bearbeite\w+|zustandig\w*|responsa?i?b\w+|traite|behandelaar)\b"
)
_ABOUT_THE_REQUEST = re.compile(
    r"(?:\w+ )?(?:date|datum|fecha|received|due|deadline|status|type|priority|notes?|comments?"
    r"|remarks?|reason|country|city|department|channel|regulation)"
    r"|(?:date|datum|fecha) .*|bemerkung(?:en)?|eingang|frist|statut|estado|land|pays|pais"
)


def role_of(title: str) -> Role | None:
    """None if the title does not settle it. "Name of the customer" is read as "Name"."""
    plain = _plain(title)
    if _STAFF.search(plain):
        return Role.IGNORE
    if _OWN_NUMBER.fullmatch(plain):
        return Role.SUBJECT
    field = " ".join(_FILLER.sub(" ", plain).split())
    if field != plain and re.fullmatch(_NUMBER, field):
        return None  # "Contact no." may be a phone's number or a row's
    for role, pattern in _FIELDS.items():
        if re.fullmatch(pattern, plain) or re.fullmatch(pattern, field):
            return role
    return Role.IGNORE if _ABOUT_THE_REQUEST.fullmatch(plain) else None


def is_bare_id(title: str) -> bool:
    """Whose id it is, the person's or the request's, the title does not say."""
    return _plain(title) in ("id", "ids")


def is_bare_person(title: str) -> bool:
    """Such as "Client" or "Subject", which may also hold a firm or a mail's subject line."""
    return bool(re.fullmatch(_PERSON, _plain(title)))


def mentions_a_name(title: str) -> bool:
    return bool(re.search(r"name|naam|\bnom", _plain(title)))


def _plain(title: str) -> str:
    """Lower-case words, without accents, punctuation or the count in "Email 2"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title)
    letters = unicodedata.normalize("NFKD", spaced.casefold())
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    words = " ".join(re.findall(r"[^\W_]+|#", bare))
    return re.sub(r"(?<=[^\d ]) ?\d$", "", words)
