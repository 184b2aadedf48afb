"""Asks at the terminal about possible and shared passages, a group at a time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from memcat.cli.output import count, say, short_path
from memcat.cli.passage_views import place_of
from memcat.cli.prompts import choose
from memcat.env import Env
from memcat.erasure.review.undecided import Answers, is_shared
from memcat.erasure.target import Target
from memcat.model import NOTE_KINDS

_KEPT = "It was kept when memcat asked at the terminal."
_EXAMPLES = 2
_LONGEST_SHOWN = 1200
_BY_REASON = {
    "what-follows": "What follows a mention",
    "rest-of-record": "The rest of a record that names them",
}


@dataclass
class Group:
    """Passages that are undecided for the same cause, in one project."""

    cause: str
    origin: str
    targets: list[Target] = field(default_factory=list)

    @property
    def title(self) -> str:
        nouns = Counter(noun for noun, _ in set(map(_document, self.targets)))
        places = " and ".join(count(number, noun) for noun, number in sorted(nouns.items()))
        return f"{self.cause} in {places} of {self.origin}"

    def by_text(self) -> dict[str, list[Target]]:
        copies: dict[str, list[Target]] = {}
        for each in self.targets:
            copies.setdefault(" ".join(each.hit.text.split()), []).append(each)
        return copies


def groups_of(targets: Sequence[Target], env: Env) -> list[Group]:
    """The largest first."""
    groups: dict[tuple[object, ...], Group] = {}
    for each in targets:
        store = each.source.store
        projects = each.record.projects or store.projects
        origin = store.name or store.agent
        if len(projects) == 1:
            origin = short_path(env.rebase(projects[0]), env.home)
        facts = (_cause(each), origin)
        groups.setdefault((each.person, *facts), Group(*facts)).targets.append(each)
    return sorted(groups.values(), key=lambda group: -len(group.targets))


def ask(targets: Sequence[Target], env: Env) -> Answers:
    """What gets no answer stays undecided."""
    answers = Answers()
    say(err=True)
    say("Enter leaves a question for `memcat review`, and q leaves all the rest.", "dim", err=True)
    for group in groups_of(targets, env):
        say(err=True)
        for text in list(group.by_text())[:_EXAMPLES]:
            say(text, indent=2, err=True, one_line=True)
        if is_shared(group.targets[0]):
            say("The name goes either way. To erase takes the whole sentence.", "dim", 2, err=True)
        choice = choose(f"{group.title}: erase, keep, or look at each?", "erase", "keep", "look")
        if choice == "look":
            choice = _ask_each(group, answers, env.home)
        else:
            _note(answers, choice, group.targets)
        if choice == "quit":
            break
    say(err=True)
    return answers


def _ask_each(group: Group, answers: Answers, home: object) -> str:
    for text, copies in group.by_text().items():
        say(err=True)
        cut = f"… and {len(text) - _LONGEST_SHOWN:,} more characters"
        say(text[:_LONGEST_SHOWN] + cut if len(text) > _LONGEST_SHOWN else text, indent=2, err=True)
        place = place_of(copies[0].hit, "", home)
        more = f", and {count(len(copies) - 1, 'copy', 'copies')}" if len(copies) > 1 else ""
        say(place + more, "dim", 6, err=True)
        whole = " its whole record" if copies[0].hit.action == "delete" else ""
        choice = choose(f"Erase{whole}, or keep?", "erase", "keep")
        if choice == "quit":
            return choice
        _note(answers, choice, copies)
    return ""


def _note(answers: Answers, choice: str, targets: Sequence[Target]) -> None:
    ids = [each.hit.id for each in targets]
    if choice == "erase":
        answers.erase.update(ids)
    elif choice == "keep":
        answers.keep.update(dict.fromkeys(ids, _KEPT))


def _cause(target: Target) -> str:
    if is_shared(target):
        return "Sentences shared with others"
    if target.hit.action == "delete":
        return "Whole records that may be theirs"
    if target.reason in _BY_REASON:
        return _BY_REASON[target.reason]
    return f"'{target.short_name}'" if target.short_name else "Possible mentions"


def _document(target: Target) -> tuple[str, object]:
    """What a person would call the thing that holds the passage, and which one it is."""
    record = target.record
    if target.hit.kind == "transcript" and record.conversation:
        return "conversation", record.conversation
    if target.source.store.remote or "table" in record.where:
        return "record", target.key
    if target.hit.kind not in NOTE_KINDS:
        return "file", record.path
    return "other note" if target.short_name and not is_shared(target) else "note", record.path
