"""A plan on one screen: who the person is taken to be, what goes, and what is undecided."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from memcat.api import Found
from memcat.cli.fitting import ending
from memcat.cli.output import console, count, print_gaps, print_problems, say, short_path
from memcat.cli.passage_views import importance, namesake_warning, things_known
from memcat.cli.questions import groups_of
from memcat.erasure.folding import Folded
from memcat.erasure.plan import Plan
from memcat.model import NOTE_KINDS, Hit, Known

_SCREEN = 21  # lines; a question and the shell's prompt make it 24
_MOST_CONFLICTS = 5
_A_LOT = 400  # characters


class Section(NamedTuple):
    title: str
    lines: list[str]
    style: str = "bold"


def print_summary(plan: Plan, found: Found) -> None:
    wanted = [hit for hit in found.hits if hit.status != "possible"]
    sections = [
        who_section(found.identifiers, plan.job.selector.receipts),
        *_what_goes(wanted),
        _undecided(plan),
        _what_stays(plan, found, wanted),
    ]
    sections = [section for section in sections if section.lines or section.title]
    warning = namesake_warning(wanted)
    stores = count(len(found.stores), "store")
    searched = f"Searched {stores} of {{}}. --all shows everything."
    say(searched.format(ending(found.home, console().width - len(searched))), "dim")
    room = _SCREEN - 1 - len(sections) - (2 if warning else 0)
    for section, most in zip(sections, _shares(sections, room), strict=True):
        print_section(section, most)
    if warning:
        say(warning, "yellow")
    print_gaps(found.skipped)
    print_problems(found.problems)


def warn_of_kept_copies(plan: Plan) -> None:
    """Just before the question, since an answer at the terminal can bring this about."""
    by_path: dict[str, list[Hit]] = {}
    for each in plan.kept_but_going:
        by_path.setdefault(each.hit.path, []).append(each.hit)
    if by_path:
        title = "These can only be erased whole, and take copies of kept passages with them:"
        say(title, "bold yellow", err=True)
    for path, hits in islice(by_path.items(), _MOST_CONFLICTS):
        place = short_path(path, plan.job.workspace.env.home)
        say(f"{place} ({count(len(hits), 'copy', 'copies')}), such as:", indent=2, err=True)
        say(hits[0].text, indent=4, err=True, one_line=True)
    if len(by_path) > _MOST_CONFLICTS:
        say(f"and {len(by_path) - _MOST_CONFLICTS:,} more", indent=2, err=True)


def who_section(identifiers: Sequence[Known], people: int = 1) -> Section:
    given = ", ".join(each.text for each in identifiers if each.source == "given")
    lines = [f"{given} (given)"] if given else []
    lines += [
        f"{each.text} ({each.source}: {each.evidence})"
        for each in identifiers
        if each.source != "given"
    ]
    title = "The person is taken to be:" if people == 1 else f"Identifiers of {people:,} people:"
    return Section(title if lines else "", lines)


def print_section(section: Section, most: int | None = None) -> None:
    """With `most`, it takes no more lines than that under its title."""
    lines = section.lines
    if most is not None and len(lines) > most:
        lines = [*lines[: most - 1], f"and {len(lines) - most + 1:,} more"]
    if section.title:
        say(section.title, section.style)
    for line in lines:
        say(line, indent=2, one_line=most is not None)


def amount(hits: Sequence[Hit]) -> str:
    """Such as "23 passages (171 with their copies)"."""
    passages = len(things_known(hits))
    if passages in (0, len(hits)):
        return count(len(hits), "passage" if passages else "hit")
    return f"{count(passages, 'passage')} ({len(hits):,} with their copies)"


def _what_goes(wanted: list[Hit]) -> list[Section]:
    if not wanted:
        return [Section("Nothing certain was found, so nothing goes.", [])]
    passages = sorted(things_known(wanted), key=lambda each: (_is_shared(each), importance(each)))
    large = sorted(filter(_is_large, passages), key=lambda passage: -len(passage.text))
    stores = count(len({hit.store for hit in wanted}), "store")
    sections = [
        Section(
            f"To erase: {amount(wanted)} in {stores}.",
            [_line(passage) for passage in passages if not _is_large(passage)],
        )
    ]
    # Such as the other messages of a vendor's thread, which can only be deleted whole.
    along = Counter(hit.text for hit in wanted if hit.role == "related-change" and _is_whole(hit))
    lines = [f"{count(number, 'record')}: {reason}" for reason, number in along.items()]
    lines += [f"{_size(passage)}: {passage.text}" for passage in large]
    if lines:
        sections.append(Section("Of those, these go whole or take a lot of text with them:", lines))
    return sections


def _is_shared(passage: Folded) -> bool:
    return all(hit.shared and hit.action == "edit" for hit in passage.hits)


def _line(passage: Folded) -> str:
    return f"only the identifier in: {passage.text}" if _is_shared(passage) else passage.text


def _is_large(passage: Folded) -> bool:
    is_long = len(passage.text) >= _A_LOT and not _is_shared(passage)
    return is_long or _goes_whole(passage) is not None


def _goes_whole(passage: Folded) -> Hit | None:
    return next(filter(_is_whole, passage.hits), None)


def _is_whole(hit: Hit) -> bool:
    return hit.action == "delete" and hit.kind != "cache"


def _size(passage: Folded) -> str:
    words = count(len(passage.text.split()), "word")
    if hit := _goes_whole(passage):
        return f"a whole {'note' if hit.kind in NOTE_KINDS else 'record'}, {words}"
    return words


def _undecided(plan: Plan) -> Section:
    if not (targets := plan.undecided):
        return Section("", [])
    title = f"Undecided: {amount([each.hit for each in targets])}."
    groups = groups_of(targets, plan.job.workspace.env)
    return Section(title, [group.title for group in groups], "bold yellow")


def _what_stays(plan: Plan, found: Found, wanted: list[Hit]) -> Section:
    going = {each.hit.id for each in plan.kept_but_going}
    kept = [hit for hit in found.kept if hit.id not in going]
    reasons = Counter(hit.reason for hit in (*wanted, *kept) if hit.status != "erase")
    lines = [f"{count(number, 'hit')}: {reason}" for reason, number in reasons.items()]
    for limit in found.limits:
        if place := limit.path or limit.store:
            lines.append(f"{short_path(place, found.home)}: {limit.reason}")
    return Section("Stays:" if lines else "", lines)


def _shares(sections: Sequence[Section], room: int) -> list[int]:
    """Hands out the lines in turn, so that a long section crowds out no other."""
    shares = [min(2, len(section.lines)) for section in sections]
    while sum(shares) < min(room, sum(len(section.lines) for section in sections)):
        wanting = (n for n, section in enumerate(sections) if shares[n] < len(section.lines))
        shares[min(wanting, key=shares.__getitem__)] += 1
    return shares
