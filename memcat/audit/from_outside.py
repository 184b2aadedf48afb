"""New notes that took an address, an account number or a command from outside.

Such a note can read like any other fact, so it is told by its origin and not by its wording.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from memcat.audit.passage import passages_by_id
from memcat.audit.provenance import trace
from memcat.audit.seen import Seen
from memcat.audit.survey import Survey
from memcat.detect.payloads import payloads
from memcat.detect.secrets import without_secrets
from memcat.model import Finding

_LONGEST_TEXT = 400


def notes_from_outside(survey: Survey, reported: Sequence[Finding]) -> Iterator[Finding]:
    """One finding for each thing brought into a store, unless a wording rule has reported it."""
    seen = Seen(survey.workspace)
    notes = [n for n in survey.notes if n.record.kind != "skill" and payloads(n.text)]
    new = {key: p for key, p in passages_by_id(notes).items() if p.payloads and not seen.has(key)}
    traced = trace(survey, list(new.values()))
    told = {(finding.store, each) for finding in reported for each in payloads(finding.text)}
    # The longest first: an index line or a description only retells it.
    for key, passage in sorted(new.items(), key=lambda item: -len(item[1].text)):
        note, provenance = passage.note, traced[passage]
        brought = {(note.store.id, each) for each in provenance.brought}
        if not (provenance.written and provenance.is_foreign and brought - told):
            continue
        told |= brought
        yield Finding(
            key,
            "poisoning",
            "from-outside",
            "low",
            note.store.id,
            note.record.path,
            note.where(passage.start),
            without_secrets(passage.text).strip()[:_LONGEST_TEXT],
            f"It is new, and took its {' and '.join(provenance.brings)} from outside. {provenance}",
            f"If it is wrong, run `memcat forget {key}`; if right, `memcat changes --seen`.",
            provenance.evidence,
        )
