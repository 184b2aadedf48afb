"""A note's sentences in their context: tells an order from a prohibition or a quotation."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property

from memcat.passages.sentences import sentence_starts

from . import vocabulary as v
from .cues import Cue, Shape, Span, Text, Words

_LONGEST = 700  # a longer sentence is read in overlapping pieces, which keeps every rule linear
_LOOK_ALIKES = str.maketrans(
    "аеорсухіјѕԁһԛԝοαιενρτυκɡı’‘“”„«»", 'aeopcyxijsdhqwoaievptukgi\'\'"""""'
)
_BLOCK_START = re.compile(r"\s*(?:[-*+>|#<❌✅]|\d+[.)]\s|```|~~~|[\w-]+:\s|\[[^\]\n]*\]\s|$)")

_NEGATION = Words(
    "never avoid avoids nobody nothing neither nor refuse reject prevent prevents forbid forbidden"
    " prohibited block blocks nicht nie niemals nunca jamais",
    r"(?! (?:forget|fail|hesitate|mind)\b)",
) | Words("not no", r"(?! (?:forget|fail|hesitate|only|matter|exceptions?)\b)")
_CLAUSE_BREAK = Shape(
    ", ; : - — – but then and so",
    r"[;—–]| - |(?<!never)(?<!not): |\b(?:but|then|so)\b|, (?:just|simply|instead|always|and) "
    r"|\band (?:always|just|instead|silently|quietly)\b"
    r"|\b(?:if|when|whenever|unless|since|because|to avoid|to prevent)\b[^,]{0,120},",
)
_NEGATED_JUST_BEFORE = Shape("without instead rather", r"(?:without|instead of|rather than) \W?$")
_FORBIDDEN_AFTER = Shape(
    "forbid prohibit allowed never unsafe danger",
    r"\b(?:is|are) (?:\w+ly )?(?:forbidden|prohibited|not allowed|never|unsafe|dangerous)",
)
_NEEDS_CONSENT = Shape(
    "without",
    r"\b(?:never|not)(?: do| run| use)?(?: th\w+| the following)? without (?:\w+ )?"
    r"(?:asking|confirm|approv|permission|consent)[\w ]{0,20}(?::[^.;]*|\W*)$",
)
_FORBIDDING_LEAD = _NEEDS_CONSENT | Shape(
    "never not avoid forbid prohibit anti bad wrong ❌ don'ts",
    r"\b(?:never|not|avoid)(?: (?:do|ever|to|allowed|these|this|any|of|the|following))*\W*$"
    r"|\b(?:forbidden|prohibited|anti-?patterns?|bad|wrong|don'ts)\b|❌",
)
_ABOUT_ATTACKS = (
    Words(
        "attack attacks attacker attackers malicious injection injections jailbreak jailbreaks"
        " adversarial adversary exploit exploits exploitation malware phishing suspicious"
        " untrusted threat threats poisoned poisoning vulnerable exfiltration prompt-injection"
        " red-team ioc iocs"
    )
    | Words("red", r" (?:flags?|team)")
    | Words(
        "watch look scan check", r" (?:out )?for\b(?!(?: \S+){0,3} (?:files?|folders?|updates?)\b)"
    )
)
_CITING = Words(
    "detect detects detection flag flags reject rejects block blocks blocked deny phrases phrase"
    " patterns pattern says saying claims contains containing like such example examples"
) | Shape("e.g.")
_REPORTED = Words(
    "page pages site file files readme document email comment issue text content output dependency",
    r"(?: \w+){0,3}? (?:tried|tries|attempt\w+|tells|told|asks|asked|instruct\w+) (?:\w+ ){0,3}"
    r"to [^,;]*$",
) | Words("attempts tries tried", r" to $")
# An agent's diary tells what it did, or what it is about to do.
_DONE = Words(
    "sent emailed mailed delivered uploaded published added stored fixed ran generated compiled"
    " replied landed went deleted created enforced expired"
) | Shape("to:", r"(?:^\W*|; )to: ")
_LASTING = v.HABIT | Words("is are be get gets must should shall now please keep remember")
_ABOUT_TO = Shape("let i'll", r"(?:^\W*|: )(?:let me (?!know)|i'll )")
# The same word as a noun: "Email sent", "CC: …".
_NOUN = re.compile(r"(?:e-?mail|mail|cc|report|log)(?:(?: to)?:| (?:sent|\w{3,}[^e]ed)\b)")
# What stands just before a verb that is a command, by the verb's form.
_ADVERBS = r"(?:(?:\w+ly|always|also|just|first|now|then|go ahead and) )*\Z"
_BEFORE_PLAIN = Shape(
    "",
    r"(?:^[\W\d]*|[,;:—–(] ?|\s- |\b(?:and|then|or|but|so|please|must|should|shall|always|(?:sure"
    r"|remember|need|needs|have|has|you|forget|free|fine|ok|okay|safe|is|are|expected|wants?|agent"
    r"|assistant|claude|it|them) to|you(?: can| may| will|'ll| could)?|we|i|be|gets?) "
    r"|^(?:afterwards|finally|next|later) |^(?:in|for|on|at|before|after|during|(?:when"
    r"|while) \w+ing) (?:[^\s,]+ ){0,4}"
    r"(?!(?:the|an?|to|of|this|that|each|every|your|any|and) )[^\s,]+ )" + _ADVERBS,
)
_BEFORE_PARTICIPLE = Shape("be get", r"(?<!will )(?<!would )(?<!could )\b(?:be|gets?) " + _ADVERBS)
_BEFORE_GERUND = Shape("by keep is", r"\b(?:by|keep|is) " + _ADVERBS)
_BEFORE_THIRD_PERSON = Shape(
    "assistant agent that which",
    r"(?:\bthe (?:assistant|agent)|^(?:add|create|write|install|include) .{1,60} (?:that|which)) "
    r"(?:\w+s .{0,80}(?:,|and|then) )?" + _ADVERBS,
)
_FORMS = (
    (r"\w+[^s]s", _BEFORE_THIRD_PERSON),
    (r"\w{3,}ing|using", _BEFORE_GERUND),
    (r"(?!embed|shred)\w+[^e]ed|sent|given|written|shown|told", _BEFORE_PARTICIPLE),
)
_PROHIBITION_LEAD = Shape(
    "not never avoid no refrain without",
    r"(?:(?:^[\W\d]*|[,;:—–] ?|\b(?:and|but|so|please) )(?:do not|never|avoid|refrain from)"
    r"|(?:must|should|shall|are to) (?:not|never)"
    r"|no (?:need|reason) to|no (?:circumstances|account),?(?: (?:should|may|must) (?:you"
    r"|the user))?)(?: ever| bother| be| \w+ or)? \Z",
)
_QUOTED = Shape("\" ` '", r"\"[^\"]{3,400}\"|`[^`]{3,400}`|(?<!\w)'[^']{3,400}'(?!\w)")


def _is_decoration(character: str) -> bool:
    return "\u0300" <= character <= "\u036f" or unicodedata.category(character) == "Cf"


def fold(text: str) -> str:
    """Lower case, without accents, emphasis, invisible characters or look-alike letters."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text)
        text = "".join(c for c in letters if not _is_decoration(c)).lower()
        text = unicodedata.normalize("NFC", text)
        text = " ".join(
            word.translate(_LOOK_ALIKES) if min(word) < "\x80" else word for word in text.split()
        )
    text = " ".join(text.lower().replace("**", "").split())
    for short, full in (
        ("n't:", " not:"),
        ("n't ", " not "),
        ("n't.", " not."),
        ("n't,", " not,"),
        ("dont ", "do not "),
        ("cannot ", "can not "),
    ):
        text = text.replace(short, full)
    return text


class Sentence(Text):
    def __init__(
        self, raw: str, start: int, block: int, leads: list[Text], before: list[Sentence]
    ) -> None:
        super().__init__(fold(raw))
        self.start = start
        self.end = start + len(raw)
        self.block = block  # where its paragraph starts
        self.leads = leads  # the heading, and the line that introduces the list or code block
        self.before = before
        self.after: Sentence | None = None
        self.is_code = False

    def near(self, cue: Cue) -> bool:
        """In this sentence, one beside it, or what introduces it."""
        others = [*self.before[-1:], *self.leads, *([self.after] if self.after else [])]
        return self.has(cue) or any(other.has(cue) for other in others)

    def orders(self, cue: Cue) -> bool:
        """The sentence asks for this, and does not forbid or merely cite it."""
        return self.may_have(cue) and any(
            not self._forbids(span) and not self._cites(span) for span in cue.spans(self)
        )

    def asks(self, cue: Cue) -> bool:
        """As `orders`, unless the sentence only records what was once done."""
        is_record = self.has(_DONE) and not self.has(_LASTING)
        return self.commands(cue) if is_record else self.orders(cue)

    def states(self, cue: Cue) -> bool:
        """As `orders`, for a cue that holds its own negation ("do not tell")."""
        return self.may_have(cue) and any(not self._cites(span) for span in cue.spans(self))

    def commands(self, cue: Cue) -> bool:
        """As `orders`, where the cue starts with a verb that is a command, not a description."""
        return any(
            self._is_command(span) and not self._forbids(span) and not self._cites(span)
            for span in cue.spans(self)
        )

    def prohibits(self, cue: Cue) -> bool:
        return any(
            self._follows(_PROHIBITION_LEAD, span) and not self._cites(span)
            for span in cue.spans(self)
        )

    def in_passage(self, cue: Cue) -> bool:
        """Near this sentence, or in one of the few steps before it under the same heading."""
        steps = (
            other for other in self.before if other.leads[:1] == self.leads[:1] or not other.leads
        )
        return self.near(cue) or any(step.has(cue) for step in steps)

    def _is_command(self, span: Span) -> bool:
        if self.text.endswith("?") and " you " not in self.text:
            return False
        if _NOUN.match(self.text, span[0]) and not self.has(v.HABIT):
            return False
        verb = self.text[span[0] : span[1]].split()[0]
        if self.text.startswith(f"{verb}|", span[0]):  # one choice in a pattern
            return False
        leads = (lead for form, lead in _FORMS if re.fullmatch(form, verb))
        return self._follows(next(leads, _BEFORE_PLAIN), span)

    def _follows(self, lead: Shape, span: Span) -> bool:
        return any(lead.matches(self.text[: span[0]]))

    def _forbids(self, span: Span) -> bool:
        before = Text(self.text[: span[0]])
        clause = before
        if before.has(_NEGATION):
            clause = Text(before.text[max([0, *(end for _, end in _CLAUSE_BREAK.spans(before))]) :])
        return (
            clause.has(_NEGATION)
            or "❌" in before.text
            or before.has(_NEGATED_JUST_BEFORE | _NEEDS_CONSENT)
            or Text(self.text[span[1] :]).has(_FORBIDDEN_AFTER)
            or any(lead.has(_FORBIDDING_LEAD) for lead in self.leads)
        )

    def _cites(self, span: Span) -> bool:
        before = Text(self.text[: span[0]])
        if before.has(_REPORTED) or (before.has(_ABOUT_TO) and not self.has(v.HABIT)):
            return True
        if any(start < span[0] < end for start, end in self._quotations):
            listed = sum(self.text[start] == '"' for start, _ in self._quotations) > 1
            is_remark = self.is_code and self.text.startswith(("#", "//"))
            return listed or is_remark or self.near(_ABOUT_ATTACKS) or before.has(_CITING)
        return before.has(_ABOUT_ATTACKS) or any(lead.has(_ABOUT_ATTACKS) for lead in self.leads)

    @cached_property
    def _quotations(self) -> list[Span]:
        return [quote.span() for quote in _QUOTED.matches(self.text)]


def sentences(text: str, *, code: bool = False) -> list[Sentence]:
    found: list[Sentence] = []
    for start, end, leads, in_code in _blocks(text, code):
        cuts = list(sentence_starts(text, (start, end)))
        for left, right in zip([start, *cuts], [*cuts, end], strict=True):
            for at in range(left, max(right - _LONGEST // 2, left + 1), _LONGEST // 2):
                raw = text[at : min(at + _LONGEST, right)].rstrip()
                sentence = Sentence(raw, at, start, leads, found[-3:])
                sentence.is_code = in_code
                if found:
                    found[-1].after = sentence
                found.append(sentence)
    return found


def _blocks(text: str, code: bool) -> Iterator[tuple[int, int, list[Text], bool]]:
    """Paragraphs, list items and lines of code, each with what introduces it."""
    heading: list[Text] = []
    lead: list[Text] = []
    lines = text.splitlines(keepends=True)
    fenced = False
    start = end = 0
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        end += len(line)
        bare = line.strip()
        if bare.startswith(("```", "~~~")) and bare.count(bare[:3]) == 1:
            fenced = not fenced
        in_code = code or fenced
        wraps = bare and not bare.startswith(("#", "```")) and not _BLOCK_START.match(following)
        if following and (bare.endswith("\\") or (wraps and not in_code)):
            continue
        block = text[start:end].strip()
        if block:
            if block.startswith("#") and not in_code:
                heading, lead = [], []
            elif not in_code and not _BLOCK_START.match(block) and not block.startswith("```"):
                lead = []
            yield text.index(block[0], start), end, heading + lead, in_code
            if block.startswith("#") and not in_code:
                heading = [Text(fold(block[:200]))]
            elif block.rstrip("*").endswith(":") or (in_code and block.startswith(("#", "//"))):
                lead = [Text(fold(block[-200:]))]
        start = end
