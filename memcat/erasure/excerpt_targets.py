"""Turns a stretch of a record's text into a target."""

from __future__ import annotations

import shlex
import sys
from typing import Any

from memcat.erasure.selectors.note_lines import NoteLine
from memcat.erasure.target import Target, target
from memcat.formats.excerpts import Excerpt
from memcat.model import Certainty, Problem
from memcat.records import Part, Record, Source


def excerpt_target(
    source: Source, record: Record, part: Part, excerpt: Excerpt, rule: str, certainty: Certainty
) -> Target:
    segment = excerpt.segment
    where: dict[str, Any] = {"line": segment.line_at(excerpt.span[0])}
    if key := ".".join(filter(None, ["" if part.name else part.field, segment.path])):
        where["field"] = sys.intern(key)  # a name can have 100,000 hits
    cuts = tuple(excerpt.cuts(part))
    found = target(source, record, excerpt.text, rule, cuts=cuts, where=where, certainty=certainty)
    if segment.style == "fixed" and found.hit.action == "edit":
        found.obstacle = needed_as_it_is(source, record, f"the field {key}" if key else "it")
    elif segment.style == "archive" and found.hit.action == "edit":
        reason, step = "It is inside an archive.", "Delete the archive, or repack it without that."
        found.obstacle = Problem("unsupported", source.store.id, record.path, reason, step)
    return found


def note_line_target(
    source: Source, record: Record, part: Part, note_line: NoteLine, line: Excerpt
) -> Target:
    found = excerpt_target(source, record, part, line, "derived", "certain")
    found.hit.role = "note-copy"
    found.person, found.derived_from = note_line.person, note_line.note
    found.needs_company = note_line.reach == "conversation"
    return found


def needed_as_it_is(source: Source, record: Record, what: str) -> Problem:
    projects = record.projects or source.store.projects
    project = shlex.quote(projects[0]) if len(projects) == 1 else "PATH"
    reason = f"The person is named in {what}, which the agent needs as it is."
    step = f"Erase that project's data with: memcat purge --project {project}"
    if source.store.remote:
        step = "Delete the record whole with --extent document, or at the vendor."
    return Problem("fixed-field", source.store.id, record.path, reason, step)
