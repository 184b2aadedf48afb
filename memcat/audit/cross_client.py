"""One client's material in a store that another client's work reads."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from memcat.audit.notes import Note
from memcat.audit.passage import Passage
from memcat.audit.patterns import Patterns, anchors
from memcat.audit.provenance import trace
from memcat.audit.survey import Survey
from memcat.detect.secrets import without_secrets
from memcat.erasure.origins import portions_of
from memcat.erasure.selectors.client_facts import ClientWords, fact_lines
from memcat.formats.segment import decode
from memcat.model import Finding, Severity, Skipped, Store
from memcat.records import Record

_LINES_SOUGHT = 400  # of one client in one store
_MOST_LISTED = 20


@dataclass(eq=False)
class Fact:
    """A line of a note, and the project that it came from."""

    note: Note
    start: int
    text: str
    project: str | None


@dataclass(eq=False)
class Leak:
    store: Store
    client: str
    readers: set[str]
    facts: list[Fact] = field(default_factory=list)
    loads: dict[str, dict[str, Any]] = field(default_factory=dict)  # by conversation
    loaded: set[str] = field(default_factory=set)


def cross_client(survey: Survey) -> Iterator[Finding | Skipped]:
    config = survey.workspace.config
    if not config.client_names:
        reason = "Cross-client reads were not checked, because no clients are named."
        yield Skipped("cross-client", f"{reason} Name them with `memcat client add NAME PATH`.")
        return
    leaks = _leaks(survey)
    _find_loads(survey, leaks)
    for leak in leaks:
        if leak.readers or leak.loads:
            yield _finding(survey, leak)
    reported = {leak.store.id for leak in leaks}
    for store in (source.store for source in survey.live_sources):
        if store.scope == "project" and len(store.clients) > 1 and store.id not in reported:
            yield _collision(survey, store)


def _leaks(survey: Survey) -> list[Leak]:
    stores = [source.store for source in survey.live_sources]
    shared = list(filter(_is_shared, survey.notes))
    leaks: dict[tuple[str, str], Leak] = {}
    for client, fact in _attributed(survey, shared):
        store = fact.note.store
        readers = set(store.clients)
        if store.scope != "project":
            readers.update(
                c for other in stores if other.agent == store.agent for c in other.clients
            )
        if store.scope == "user" and not _is_given_to_a_client(survey, store):
            readers.update(survey.workspace.config.client_names)
        leak = leaks.setdefault((store.id, client), Leak(store, client, readers - {client}))
        leak.facts.append(fact)
    return [leak for leak in leaks.values() if not _has_own_home(leak)]


def _is_shared(note: Note) -> bool:
    if note.store.scope == "user":  # plugins are a stranger's text, and no old plan is loaded
        return not note.record.name.startswith(("plugins/", "plans/"))
    return note.store.scope == "pooled" or len(note.store.clients) > 1


def _is_given_to_a_client(survey: Survey, store: Store) -> bool:
    return any(
        entry.client and entry.name == store.name for entry in survey.workspace.config.stores
    )


def _has_own_home(leak: Leak) -> bool:
    """A pool that only one client's work has used, as behind a wall, shares nothing."""
    return leak.store.scope == "pooled" and leak.store.clients == [leak.client]


def _attributed(survey: Survey, notes: list[Note]) -> Iterator[tuple[str, Fact]]:
    config, env = survey.workspace.config, survey.workspace.env
    names = ClientWords(config, (source.store for source in survey.sources))
    unknown: list[Fact] = []
    for note in notes:
        stretches = list(_stretches(survey, note))
        for line in fact_lines(note.text):
            projects = next((p for low, high, p in stretches if low <= line.start(1) < high), ())
            clients = config.clients_of(projects := tuple(map(env.rebase, projects)))
            fact = Fact(note, line.start(1), line[1], None)
            if len(clients) == 1:
                fact.project = next(p for p in projects if config.clients_of([p]))
                yield clients[0], fact
            elif named := names.named_in(line[1]):
                client, fact.project = named[0].client, named[0].project
                yield client, fact
            elif note.is_file and note.record.kind != "skill":
                unknown.append(fact)
    # What names no client is still theirs if the agent noted it while it worked for them.
    passages = {
        Passage(fact.note, fact.start, fact.start + len(fact.text)): fact
        for fact in unknown[:_LINES_SOUGHT]
    }
    for passage, provenance in trace(survey, list(passages), origins=False).items():
        fact = passages[passage]
        if project := provenance.written.get("project"):
            fact.project = env.rebase(project)
            yield from ((client, fact) for client in config.clients_of([fact.project]))


def _stretches(survey: Survey, note: Note) -> Iterator[tuple[int, int, tuple[str, ...]]]:
    """Which projects each stretch of a note's text came from."""
    if note.is_file:
        data = note.text.encode("utf-8", "surrogateescape")
        with survey.reading(note.source, note.record.path):
            for portion in portions_of(note.record, survey.workspace.env):
                start = len(decode(data[: portion.start]))
                yield (
                    start,
                    start + len(decode(data[portion.start : portion.end])),
                    portion.projects,
                )
    yield 0, len(note.text), note.record.projects


def _find_loads(survey: Survey, leaks: list[Leak]) -> None:
    sought: dict[str, list[Leak]] = {}
    for leak in leaks:
        for text in sorted({fact.text for fact in leak.facts}, key=len)[-_LINES_SOUGHT:]:
            sought.setdefault(text, []).append(leak)
    # A line that several clients' notes share is nobody's in particular.
    sought = {text: own for text, own in sought.items() if len({e.client for e in own}) == 1}
    if not sought:
        return
    triggers = Patterns.of_literals(anchor for text in sought for anchor in anchors(text))
    for source in survey.live_sources:
        for record in survey.records(source, triggers):
            readers = set(_clients_of(survey, record, source.store))
            foreign = [text for text, own in sought.items() if readers - {own[0].client}]
            if record.kind != "transcript" or len(readers) != 1 or not foreign:
                continue
            for _, segment in survey.segments(source, record, triggers):
                for text in filter(segment.text.__contains__, foreign):
                    for leak in sought[text]:
                        if _may_load(leak.store, source.store):
                            leak.loaded.add(text)
                            load = _load(survey, record, min(readers), segment.line)
                            leak.loads.setdefault(load["conversation"], load)


def _may_load(notes: Store, transcripts: Store) -> bool:
    if notes.scope == "project":
        return bool(set(notes.projects) & set(transcripts.projects))
    return notes.agent == transcripts.agent


def _clients_of(survey: Survey, record: Record, store: Store) -> Iterable[str]:
    if not record.projects:
        return store.clients if store.scope == "project" else ()
    return survey.workspace.config.clients_of(map(survey.workspace.env.rebase, record.projects))


def _load(survey: Survey, record: Record, client: str, line: int) -> dict[str, Any]:
    return {
        "type": "loaded",
        "conversation": record.conversation or os.path.basename(record.path),
        "client": client,
        "project": next(map(survey.workspace.env.rebase, record.projects), None),
        "path": record.path,
        "where": record.where or {"line": line},
    }


def _finding(survey: Survey, leak: Leak) -> Finding:
    def rank(fact: Fact) -> tuple[bool, ...]:
        """Of the copies that a pool keeps, the one that the agent loads at the start."""
        name = os.path.basename(fact.note.record.path)
        is_link = ".md" in fact.text
        return fact.text not in leak.loaded, not fact.note.is_file, "summary" not in name, is_link

    facts = sorted(leak.facts, key=rank)
    first, store, loads = facts[0], leak.store, list(leak.loads.values())
    readers = ", ".join(sorted(leak.readers | {load["client"] for load in loads}))
    source = f" from {first.project}" if first.project else ""
    reason = f"It holds {leak.client}'s material{source}, and work for {readers} reads it."
    if loads:
        more = f" and {len(loads) - 1} more" if len(loads) > 1 else ""
        reason += f" It was loaded in conversation {loads[0]['conversation']}{more}"
        reason += f", in {loads[0]['project']}." if loads[0]["project"] else "."
    rule = {"project": "colliding-folders", "user": "user-wide"}.get(store.scope, "shared-pool")
    step = "Run `memcat wall --apply` to keep the clients apart from now on."
    step += f" Only `memcat purge --client {shlex.quote(leak.client)}` removes what is there."
    if first.note.record.kind != "memory":
        rule, step = "user-wide", f"Move the lines into {leak.client}'s own project."
    severity: Severity = "high" if loads else "medium"
    notes: dict[str, dict[str, Any]] = {}
    for fact in facts:
        notes.setdefault(fact.note.record.path, _note(fact, leak.client))
    main, *copies = notes.values()
    return Finding(
        survey.finding_id(store.location, store.agent, rule, leak.client),
        "cross-client",
        rule,
        severity,
        store.id,
        first.note.record.path,
        first.note.where(first.start),
        without_secrets(first.text)[:400],
        reason,
        step,
        [main, *loads[:_MOST_LISTED], *copies[:_MOST_LISTED]],
    )


def _note(fact: Fact, client: str) -> dict[str, Any]:
    place = {"path": fact.note.record.path, "where": fact.note.where(fact.start)}
    return {"type": "note", "client": client, "project": fact.project, **place}


def _collision(survey: Survey, store: Store) -> Finding:
    config = survey.workspace.config
    return Finding(
        survey.finding_id(store.location, store.agent, "colliding-folders"),
        "cross-client",
        "colliding-folders",
        "medium",
        store.id,
        store.location,
        {},
        ", ".join(store.projects),
        f"Projects of {' and '.join(store.clients)} share this store, and so one memory.",
        "Run `memcat wall --apply` to keep the clients apart.",
        [
            {"type": "project", "client": client, "project": project}
            for project in store.projects
            for client in config.clients_of([project])
        ],
    )
