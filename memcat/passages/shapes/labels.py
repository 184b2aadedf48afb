"""What a field's label says about the person who stands in it."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import Literal

Role = Literal[
    "name",  # the record's own name
    "given",
    "surname",
    "contact",  # its own address, number or handle
    "id",
    "about",  # whom it is about
    "sender",  # whose words it holds
    "part",  # more fields of the record around it
    "side",  # somebody who works on it
    "recipient",
    "relative",
    "value",  # it means what the label around it means
    "other",
]

# In lower case, without accents, blanks or underscores.
_LABELS: dict[Role, str] = {
    "name": """name names fullname displayname realname legalname preferredname formattedname
        commonname nickname fn cn n dn who nom nomcomplet nombre nombrecompleto nome nomecompleto
        nomecognome nominativo naam volledigenaam vollername namn navn nimi imieinazwisko jmeno
        realnamenormalized personname humanname 氏名 名前 姓名 имя фио""",
    "given": """firstname first givenname given givennames forename forenames fname vorname prenom
        voornaam fornamn fornavn etunimi imie primeironome primernombre 名""",
    "surname": """lastname last surname familyname family lname sn nachname familienname
        nomdefamille apellido apellidos cognome sobrenome apelido achternaam efternamn etternavn
        efternavn sukunimi nazwisko prijmeni 姓 фамилия""",
    "contact": """email emails mail emailaddress emailaddresses mailaddress emailadresse address
        courriel correo correoelectronico epost phone phones phonenumber phonenumbers telephone
        telephonenumber tel mobile cell cellphone msisdn e164 telefon telefonnummer telefono
        telefone telefoon handy mobil movil portable cellulare telecom whatsapp telegram signal
        handle username login screenname userprincipalname upn samaccountname jid iban""",
    "id": "id ids uid identifier identifiers ssn nino mrn passport nhs kundennummer kundennr",
    "about": """customer cust client patient requester requestor requestedby applicant candidate
        employee member user person contact subscriber tenant student guest passenger buyer payer
        lead account holder accountholder cardholder policyholder insured claimant debtor borrower
        beneficiary caller visitor enduser datasubject billto soldto invitee traveller traveler
        kunde kundin patientin mitarbeiter mitarbeiterin antragsteller mieter bewerber mitglied
        kontakt benutzer cliente paciente paziente patiente empleado solicitante demandeur salarie
        locataire utilisateur usuario utente dipendente richiedente contacto contatto klant
        medewerker aanvrager huurder gebruiker klient pacjent kund asiakas""",
    "sender": """from sender speaker von absender de expediteur remitente da mittente van afzender
        od fran fra remetente""",
    "part": """properties props attributes attrs fields profile details data info traits metadata
        billing shipping shipto delivery personal identity headers payload envelope spec node
        object resource source item record demographics customfields rechnungsadresse""",
    "side": """assignee assigned assignedto author authors committer reviewer reviewers reviewed
        approver approved attendee attendees participant participants cc bcc manager supervisor
        owner owners creator reporter organizer organiser watcher watchers maintainer maintainers
        contributor contributors collaborator collaborators follower followers editor agent rep
        assignees actor submitter host moderator doctor physician practitioner performer recorder
        recruiter interviewer reportsto by mentions present responsible teamlead techlead tagger
        bearbeiter bearbeiterin autor verfasser teilnehmer vorgesetzter zustandig arzt auteur
        responsable assigne medecin asignado revisor asistentes autore responsabile partecipanti
        behandelaar deelnemers eigenaar""",
    "recipient": """to recipient recipients torecipients replyto deliveredto an empfanger
        destinataire para destinatario aan""",
    "relative": """spouse partner husband wife mother father parent guardian child children kin
        emergency referee notfallkontakt ehepartner conjoint""",
    "value": "value values text string s stringvalue content formatted full display",
}
_ROLES: dict[str, Role] = {word: role for role, words in _LABELS.items() for word in words.split()}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_NUMBER_WORDS = frozenset(["id", "no", "nr", "number", "num", "ref", "code", "nummer", "numero"])
# These leave the meaning of the word after them alone, unlike "file" in "file name".
_QUALIFIERS = frozenset(
    """primary secondary work home private personal main alt alternate other business office
    preferred legal full external internal x hs new old current""".split()  # noqa: SIM905
)
# Labels that mean one thing alone and another beside a second word: "last login", "due by".
_ONLY_ALONE = frozenset(["an", "da", "de", "van", "n", "s", "od", "first", "last", "family"])
_LONGEST_LABEL = 60


@lru_cache(maxsize=4096)
def role_of(label: str) -> Role:
    if len(label) > _LONGEST_LABEL:
        return "other"
    words = words_of(label)
    if role := _ROLES.get("".join(words)):
        return role
    roles = [_ROLES.get(word, "other") for word in words if word not in _ONLY_ALONE]
    if not roles:
        return "other"
    if "relative" in roles:
        return "relative"
    if "side" in roles:
        return "side"
    if roles[0] == "recipient":
        return "recipient"
    for split in range(1, len(words)):
        if compound := _compound(words[:split], "".join(words[split:])):
            return compound
    if roles[0] == "contact" and words[0] != "address":
        return "contact"  # "phone (work)", "TEL;TYPE=cell"
    return "other"


def _compound(opening: list[str], ending: str) -> Role | None:
    """The role of a label such as "customer email", "billing details" or "work phone"."""
    last = "id" if ending in _NUMBER_WORDS else _ROLES.get(ending)
    if last is None or (ending in _ONLY_ALONE and ending not in ("first", "last")):
        return None
    first = _ROLES.get(opening[-1])
    if last in ("about", "given", "surname") or opening[-1] in _QUALIFIERS:
        return last
    if first in ("about", "sender") and last in ("name", "part"):
        return first
    if first in ("about", "sender", "part", "contact", "id", "name"):
        return last if last != "value" else first
    return "contact" if last == "contact" and ending not in ("address", "login") else None


def words_of(label: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", label)
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return [word.lower() for word in _WORD.findall(bare)]


def is_about_people(label: str) -> bool:
    return role_of(label) not in ("other", "value", "part")
