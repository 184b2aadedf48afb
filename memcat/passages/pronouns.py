"""The words by which a sentence goes on about somebody who was named before."""

import re
from typing import Literal

from memcat.passages.patterns import regex
from memcat.subject.letters import BARE, fold
from memcat.subject.vocabulary import TITLES

Gender = Literal["female", "male", "unknown"]

# What follows "il" where it is French for "he", and not an article or the "il" of "il faut".
_FRENCH_VERB = (
    r"(?:n['’]|ne |s['’]|se )?(?:est|a|était|avait|vit|habite|souffre|doit|travaille|veut|prend)"
)
_ROLE = (
    r"(?:the|this) (?:customer|client|patient|caller|employee|candidate|applicant|tenant|requester|"
    r"claimant|guest|student|member|lady|gentleman|woman|man|person)"
    r"(?:['’]s| (?:is|was|has|had|will|would|can|cannot|does|did|said|says|wants|asks|owes|lives|"
    r"works|needs|takes|suffers|prefers|paid|pays|told|lost|left|also|now|still|\w+ed))|"
    r"(?:der|die) (?:kund|patient|mandant|mieter|bewerber|mitarbeiter|anrufer)(?:e|in)?|"
    r"(?:le|la|el|il|o|a) (?:cliente?|patiente?|paciente|paziente|locataire|candidat[aeo]?)|"
    r"de (?:klant|patiënte?|cliënte?|huurder)"
)
# Spanish, Italian and Portuguese leave the pronoun out.
_BARE_VERB = r"tiene|padece|sufre|vive|debe|trabaja|soffre|abita|lavora|ha|tem|sofre|mora|trabalha"
_OPENING = regex(
    r"[*_(\"“]*(?:(?:(?P<female>she|her|sie|ihre?[mnrs]?|elle|ella|ela|lei|zij|ze|haar|hon|hun|"
    r"hennes|hendes|ona|jej|она|е[её])"
    rf"|(?P<male>he|his|er(?! (?:is|zijn|staat|wordt))|seine?[mnrs]?|il {_FRENCH_VERB}|él|ele|lui|"
    r"hij|zijn|han|jego|он|его)"
    rf"|they|their|son|sa|ses|sus?|(?:il |la )?su[ao]|seu|{_BARE_VERB}|{_ROLE})\b(?![-/=_.])"
    r"|(?P<she>彼女|她|그녀)|(?P<he>彼|他(?![のにはも们]))|同氏|本人|お客様)",
    re.IGNORECASE,
)
_INSIDE = regex(
    r"(?<![\w/=.-])(?:(?P<female>she|hers?|herself|sie|elle|ella|ela|zij|haar)"
    r"|(?P<male>he|him|his|himself|ihn|ihm|él|hij))\b(?![-/=_])"
)
# Too unsure to erase by, but enough to ask: questions put the subject after the verb.
_AFTER_VERB = regex(
    r"-(?<=\w-)elle\b|-(?<!y a-)t-il\b|-(?:(?<=\best-)|(?<=\bdoit-)|(?<=\bvit-))il\b"
    r"| (?<=\w )(?:er|ihre?[mnrs]?|seine[mnrs]?|lui|lei|ele|del[ae]|hon|hun|ona|jej|jego"
    r"|(?:the|this) (?:customer|patient|tenant|candidate|applicant|requester))\b(?![-/=_])"
)
_SENTENCE_START = regex(r"[.!?:,] [-*•>¿ ]*+")
FIRST_PERSON = regex(
    r"\b(?:I|i(?=['’]m| am| have| was)|[Mm]y|me|[Ww]e|[Oo]ur|[Ii]ch|[Mm]eine?[mnrs]?|[Ww]ir|[Jj]e|"
    r"[Jj](?=['’])|[Mm]on|[Nn]ous|[Yy]o|[Mm]is?|[Ii]o|[Mm]i[ao]|[Ii]k|[Mm]ijn|[Ee]u|[Mm]eu)\b(?![-/=_])"
    r"|私|僕|我"
)
SECOND_PERSON = regex(
    r"\b(?:[Yy]our?|[Dd]u|[Dd]eine?[mnrs]?|Ihre?[mnrs]?|Ihnen|[Vv]ous|[Vv]otre|[Tt]u|[Uu]sted|"
    r"[Jj]ij|[Jj]ouw|[Uu]w)\b|あなた|你|您"
)
# Only a tie-breaker, where a pronoun could mean either of two people.
_FEMALE = regex(
    r"mrs|ms|miss|frau|mme|sra|(?!(?:luca|andrea|joshua|nikita|sasha|mustafa|ezra|ilya)$)\w+a|"
    r"\w+(?:[^o]ine|ene|elle|ette|anne|een|lyn|beth|rah|nah|[lnhs]ie)|ann|anne|kate|jane|mary|amy|"
    r"emily|lucy|sally|nancy|susan|helen|karen|ellen|megan|alice|grace|claire|rachel|isabel|ruth|"
    r"margaret|janet|judith|ines|agnes|ingrid|astrid|carmen|jennifer|heather|audrey|chloe|zoe"
)
_MALE = regex(
    r"mr|sir|herr|sr|\w+(?:[^k]o|us|[^e]as|[ae]rd|ert|ck|ld|ph|ew|av|ael|iel|vin|son|ter)|john|"
    r"james|david|paul|mark|tom|tim|bob|bill|ben|dan|joe|jon|jim|george|henry|harry|charles|adam|"
    r"william|brian|ste[pv]h?en?|eric|luke|mike|pavel|ivan|omar|ali|ahmed|m[ou]hamm[ae]d|hans|"
    r"karl|stefan|pierre|jacques|juan|jose|luis|carlos|raj|martin|simon|frank|lars"
)


def opening_pronoun(text: str, start: int) -> Gender | None:
    """Of the "she", "their" or "the customer" with which a sentence opens."""
    return _gender(_OPENING.match(text, start))


def pronoun_in(text: str, start: int, end: int) -> Gender | None:
    return opening_pronoun(text, start) or _gender(_INSIDE.search(text, start, end))


def refers_back(line: str) -> bool:
    """Whether any of it may speak of somebody who was named before."""
    if _INSIDE.search(line) or _AFTER_VERB.search(line):
        return True
    starts = _SENTENCE_START.finditer(line := f". {line}")
    return any(_OPENING.match(line, start.end()) for start in starts)


def gender_of(name: str) -> Gender:
    """What a name's title or given name suggests."""
    for word in re.findall(r"[^\W\d_]+", fold(name).translate(BARE)):
        if _FEMALE.fullmatch(word):
            return "female"
        if _MALE.fullmatch(word):
            return "male"
        if word not in TITLES:
            break
    return "unknown"


def _gender(found: re.Match[str] | None) -> Gender | None:
    if found is None:
        return None
    if found.lastgroup in ("female", "she"):
        return "female"
    return "male" if found.lastgroup else "unknown"
