"""What the words around a capitalised name say about it: a person, or a thing named like one."""

from __future__ import annotations

import re

from memcat.passages.lexicon import is_place_or_company, key
from memcat.passages.patterns import regex

_NEAR = 48


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})".replace("_", " ")


KIN = _any(
    "husband wife spouse partner fianc[ée]e? (?:boy|girl)friend widower widow ex son daughter "
    "(?:grand|step)?(?:mother|father|son|daughter|child) mum mom dad brother sister aunt uncle "
    "cousin niece nephew (?:ehe)?mann ehefrau sohn tochter mutter vater bruder schwester mari "
    "épouse époux fils fille mère père frère sœur marido espos[oa] hij[oa] herman[oa] madre padre "
    "marito moglie figli[oa] fratello sorella filh[oa] zoon dochter broer mąż żona syn córka "
    "муж жена сын дочь брат сестра"
)
HONORIFIC_SUFFIX = regex("さん|さま|様|氏|くん|ちゃん|先生|部長|課長|社長|女士|小姐|老师|님|씨")
_ROLE = _any(
    "colleague co-?worker friend boss neighbou?r landlord landlady therapist nurse doctor lawyer "
    "solicitor teacher coach intern roommate kolleg(?:e|in) freund(?:in)? chefin nachbar(?:in)? "
    "collègue amie? colega amig[oa] collega коллега"
)
_RELATION_BEFORE = regex(rf"\b(?:{KIN}(?<!partner)|{_ROLE}),? \Z", re.I)
_SPEAKS = regex(
    " "
    + _any(
        "said says asked asks wrote told replied agreed thinks thought complained apologi[sz]ed "
        "phoned joked sagte sagt fragte schrieb meint a_dit a_demandé dijo preguntó ha_detto "
        "disse zei vroeg powiedziała? сказала?"
    )
    + r"\b"
)
_ACTS = regex(
    r"(?:['’]s| "
    + _any(
        "approve[sd] owns owes sign(?:s|ed) prefers wants wanted likes loves reviews reviewed "
        "leads manages called joined met lives works took takes will_\\w+ is_on has had and_I"
    )
    + r")\b"
)
_ADDRESSED = regex(
    r"\b"
    + _any(
        "ask(?:ed)? tell told met thanks?,? thank_you,? hi hey hello dear cc ping(?:ed)? emailed "
        "(?:spoke|talk|talked|speak|meeting|lunch|call)_(?:to|with) assigned_to hallo liebe[r]?"
    )
    + r" \Z",
    re.I,
)
_OWN_ADDRESS = regex(r"[*\"]{0,2} ?(?:<[\w.+-]{1,64}@|\(?@\w|\([\w.+-]{1,64}@)")
_PEOPLE_LABEL = regex(
    r"\b"
    + _any(
        "attendees? participants? present absent apologies guests assignee reviewers? authors? "
        "requester reporter (?:first|last|full|given|family).?name surname signed-off-by "
        "teilnehmer(?:innen)? anwesend présents asistentes participantes partecipanti aanwezig "
        "uczestnicy участники"
    )
    + r"[*\"']{0,2} ?[:=][*\"' \[]{1,4}\Z",
    re.I,
)
_TIME_BEFORE = regex(r"\d:\d\d(?: ?[AP]M)?(?:[\])]| -)? [*<]{0,2}\Z", re.I)
_LINE_START = regex(r"(?:\A|\n|\\n)[-*> ]{0,6}\Z")
_COLON = regex(r"\*{0,2}[:>]")
_SPEECH = regex(r"\*{0,2}:\*{0,2} [^\n]{0,80}?\b(?:I|[Mm]y|[Ww]e|[Ii]ch|[Jj]e|Thanks|Hi)\b")

_INSTITUTION = _any(
    "Corp Corporation Inc Ltd LLC LLP PLC GmbH AG Co Company Group Labs? Bank Foundation Trust "
    "Systems Technologies Industries Holdings Solutions Software Logistics Partners Capital "
    "Insurance Airlines University College School Academy Institute Hospital Hospice Clinic "
    "Infirmary Medical Memorial Cathedral Museum Library Theat(?:re|er) Hotel Cent(?:re|er) "
    "Station Airport Stadium Prison Street St Avenue Ave Road Rd Drive Boulevard Square Crescent "
    "Terrace Gardens Close Way Row County City Island Falls Beach Valley Bay Award Prize Act "
    "Stra(?:ß|ss)e Platz Allee Weg Klinik Krankenhaus Schule Gymnasium Stiftung"
)
_CONDITION = _any("[Dd]isease [Ss]yndrome [Dd]isorder [Pp]alsy [Ll]ymphoma [Ss]arcoma [Ll]aw")
_THING_AFTER = regex(rf"(?:['’]s)?[ -](?:{_INSTITUTION}|{_CONDITION})\b|,? (?:Inc|Ltd|& Co)\b")
_THING_WITHIN = regex(rf"[ -]{_INSTITUTION}\b")
_THING_BEFORE = regex(
    r"\b"
    + _any(
        r"St\.? Saint Sainte Sankt San Santa Santo São Los Las Lake Mount Fort Port Cape Hotel "
        "Hurricane Storm Hospital Hôpital Klinikum Morbus [Rr]ue [Aa]venue [Aa]venida [Cc]alle "
        r"Rua Piazza Plaza ul\. (?:University|Bank|State|City)_of"
    )
    + r"[ -]\Z"
)
# Surnames too, so they make a place only after a house number or "in".
_LANDSCAPE = regex(r" (?:Park|Lane|Hill|Hall|Grove|Court|Place|House|Church|Green|Bridge)\Z")
_LOCATED = regex(r"\b(?:\d+[a-z]?,?|in|near|on|at) \Z")
_WHERE = regex(
    r"\b(?:"
    + _any(
        "work(?:s|ed|ing)? job employed liv(?:es?|ed|ing) born based stud(?:y|ies|ied) treated "
        "shop(?:s|ped) account analyst director engineer"
    )
    + r" (?:at|in|near)|(?:moved?|moving|flew|fl(?:y|ies|ying)|trip|travel\w*) to"
    + r"|arbeitet bei|travaille chez|(?:habite|vit|travaille|née?) à"
    + r"|(?:vive|trabaja|nació) en|(?:e|im)?migrated (?:from \w+ )?to) \Z",
    re.I,
)
_NO_LONE_PERSON = regex(r"\b(?:[Ii]n|near|[Tt]he|an?|eine?|une?|una|using|via|[Uu]ses?) \Z")
_VERSION = regex(r" v?\d+[.(]\d")
_PREPOSITION = regex(r"\b(?:with|to|from|by|for|and|mit|von|avec|con|com|met|z|с) \Z")
_PREDICATE = regex(r" (?:is|was|can|hat|ist|est|es|è|a|ha|[a-z]{2,}(?:ed|s) (?:an?|the|to|on))\b")
_PREDICATE_OF_A_NAME = regex(
    r" (?:is|was|can|did|does|went|got|hat|ist|est|and [A-Z]\w+"
    r"|[a-z]{2,}(?:ed|s) (?:an?|the|his|her|their|that|about|[a-z]+ing))\b"
)
_COPULA = regex(r"\b(?:[Ss]?[Hh]e|[Tt]hey) (?:is|was|are|were) \Z")
_VERB_ENDING = regex(r" [a-z]{2,}(?:ed|[^s]s)\b")
_OFTEN_BEFORE_A_NOUN = frozenset({"art", "bill", "chase", "grant", "hope", "mark", "max", "summer"})
_MONTHS = frozenset({"jan", "mar", "april", "may", "mai", "june", "juni", "juli", "august"})
_DATE_BEFORE = regex(
    r"(?:\d(?:st|nd|rd|th)?|\b(?:am|vom|dem|zum) \d\d?\."
    r"|\b(?:in|im|en|of|since|seit|until|till|last|next|this|early|late"
    r"|mid|during|before|after|by|from|ab|bis))[ -]\Z",
    re.I,
)
_DATE_AFTER = regex(r"[ ,.-]{1,2}\d")
_TAKES_AN_OBJECT = regex(
    r"\b(?:hat|hatte|ist|war|nimmt|bekommt|braucht|sucht|macht|dass|weil|ob"
    r"|g[ai]ve[sn]?|prescribed|bought|offered|sold|taught) (?:(?:Frau|Herr|Mrs?|Ms) )?\Z"
)
_MID_SENTENCE = regex(r"\b[^\W\dA-Z_]+,? \Z")


def before(pattern: re.Pattern[str], text: str, start: int) -> bool:
    """Whether a pattern that ends in `\\Z` matches just before `start`."""
    return pattern.search(text, max(start - _NEAR, 0), start) is not None


def is_thing(text: str, start: int, end: int) -> bool:
    """Whether a name here is that of a place, a firm, an illness or a month."""
    name = text[start:end]
    if is_named_after_somebody(text, start, end) or before(_WHERE, text, start):
        return True
    if " " not in name:
        return is_date(text, start, end)
    if _LANDSCAPE.search(name) and before(_LOCATED, text, start):
        return True
    has_article = text.endswith((" a ", " an "), 0, start)  # a Mercedes Vito
    return is_place_or_company(key(name.split()[0] if has_article else name))


def is_named_after_somebody(text: str, start: int, end: int) -> bool:
    """Victoria Station, St Mary's or Parkinson's disease."""
    is_followed = _THING_AFTER.match(text, end) or _THING_WITHIN.search(text, start, end)
    return bool(is_followed) or before(_THING_BEFORE, text, start)


def is_date(text: str, start: int, end: int) -> bool:
    if not is_month(text[start:end]):
        return False
    return before(_DATE_BEFORE, text, start) or bool(_DATE_AFTER.match(text, end))


def is_month(word: str) -> bool:
    return word.lower() in _MONTHS


def is_used_as_a_thing(text: str, start: int, end: int) -> bool:
    """For one word: "in Sofia", "the Alexa app", "Hugo 0.120"."""
    if text.startswith(("'s", "’s"), end):
        return False
    return before(_NO_LONE_PERSON, text, start) or bool(_VERSION.match(text, end))


def is_surely_a_person(text: str, start: int, end: int) -> bool:
    """Evidence that is enough for a name which no list has."""
    return bool(
        _SPEAKS.match(text, end)
        or _OWN_ADDRESS.match(text, end)
        or before(_RELATION_BEFORE, text, start)
        or follows_label_for_people(text, start)
        or _is_speaker(text, start, end)
    )


def is_treated_as_a_person(text: str, start: int, end: int) -> bool:
    """Evidence that is enough for a given name which is also a word."""
    return bool(_ACTS.match(text, end)) or before(_ADDRESSED, text, start)


def has_a_role(text: str, start: int, end: int) -> bool:
    """Whether it is a sentence's subject or object. That is enough for a rare given name."""
    if _PREDICATE.match(text, end) or before(_PREPOSITION, text, start):
        return True
    if _COLON.match(text, end) and before(_LINE_START, text, start):
        return True
    return is_treated_as_a_person(text, start, end) or is_surely_a_person(text, start, end)


def is_name_rather_than_word(text: str, start: int, end: int) -> bool:
    """For a usual name that is a word too: "Rose runs ops", but not "Mark tickets as done"."""
    word = text[start:end].lower()
    if is_surely_a_person(text, start, end) or is_treated_as_a_person(text, start, end):
        return True
    if before(_COPULA, text, start):  # He is Christian.
        return False
    if word in _MONTHS or _DATE_AFTER.match(text, end) or not text[start:end].istitle():
        return False
    if is_mid_sentence(text, start) or _PREDICATE_OF_A_NAME.match(text, end):
        return True
    return word not in _OFTEN_BEFORE_A_NOUN and bool(_VERB_ENDING.match(text, end))


def follows_label_for_people(text: str, start: int) -> bool:
    return before(_PEOPLE_LABEL, text, start)


def may_precede_an_object(text: str, start: int) -> bool:
    """Whether a thing may follow the name: "Seit Mai hat Nora Asthma", "we gave Nora Prozac"."""
    return before(_TAKES_AN_OBJECT, text, start)


def is_mid_sentence(text: str, start: int) -> bool:
    """Whether a capital letter here was the writer's choice."""
    return before(_MID_SENTENCE, text, start)


def _is_speaker(text: str, start: int, end: int) -> bool:
    if not _COLON.match(text, end):
        return False
    if before(_TIME_BEFORE, text, start) and " " in text[start:end]:
        return True
    return before(_LINE_START, text, start) and bool(_SPEECH.match(text, end))
