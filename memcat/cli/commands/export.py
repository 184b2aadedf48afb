from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from memcat.cli import options, output
from memcat.model import Problem, UsageError

if TYPE_CHECKING:
    from memcat.workspace.notes import Note

_PROSE = ("", ".md", ".mdc", ".markdown", ".txt")


def command(
    store: Annotated[str, Argument(metavar="STORE", help="A store's id or name, or an agent.")],
    target: Annotated[
        Path | None,
        Option(
            "--output",
            "--out",
            "-o",
            metavar="PATH",
            help="A new .md file, or a new or empty folder for a file a note.",
        ),
    ] = None,
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Write a store's notes as Markdown, by default to standard output.

    The copy is out of memcat's reach: no purge finds it.

    \b
      memcat export billing --output billing.md
    """
    from memcat.catalog.chain import Entry
    from memcat.workspace import discover
    from memcat.workspace.notes import Note, notes_of

    if target and target.exists() and not (target.is_dir() and not any(target.iterdir())):
        raise UsageError(f"{target} exists.", "Give --output a new file, or a new or empty folder.")
    workspace = options.open_workspace(config, data_dir, home)
    with discover(workspace, options.search_scope_of(workspace, [store])) as inventory:
        found: list[Note | Problem] = [*inventory.problems]
        for source in inventory.sources:
            workspace.ledger.append(Entry("export", "intent", store=source.store.id))
            found += notes_of(source)
    notes = [item for item in found if isinstance(item, Note)]
    problems = [item for item in found if isinstance(item, Problem)]

    files = _save(target, notes) if target else []
    if as_json:
        listed = [{"store": n.store, "path": n.path, "text": _markdown(n)} for n in notes]
        report = {"files": files} if target else {"notes": listed}
        gaps = {"problems": problems, "skipped": inventory.skipped}
        output.print_json({"exported": len(notes), **report, **gaps})
    else:
        if not target:
            _print(_document(notes))
        place = f" to {target}" if target else ""
        output.say(f"Exported {output.count(len(notes), 'note')}{place}.", err=not target)
        for skipped in inventory.skipped:
            output.warn(f"Skipped {skipped.store}: {skipped.reason}")
        output.print_problems(problems, err=True)
    output.finish(problems)


def _print(document: str) -> None:
    if sys.stdout.isatty():
        for line in document.splitlines():
            output.say(line, indent=len(line) - len(line.lstrip(" ")))
    else:
        sys.stdout.buffer.write(document.encode("utf-8", "replace"))


def _save(target: Path, notes: list[Note]) -> list[Path]:
    from memcat.catalog.private import private_folder, write_private

    try:
        if target.suffix.lower() == ".md" and not target.is_dir():
            files = {target: _document(notes)}
        else:
            paths = (private_folder(target) / name for name in _file_names(notes))
            files = dict(zip(paths, map(_markdown, notes), strict=True))
        for path, text in files.items():
            write_private(path, text.encode("utf-8", "replace"))
    except OSError as error:
        step = "Give --output a place where you can write."
        raise UsageError(f"{target} cannot be written: {error.strerror}.", step) from None
    return list(files)


def _file_names(notes: Iterable[Note]) -> Iterator[str]:
    """A note's name is untrusted, and may be the same as another's."""
    taken: set[str] = set()
    for note in notes:
        stem = re.sub(r"[^\w.-]+", "-", note.name.removesuffix(".md"))[:60].strip(".-") or "note"
        name, number = stem, 1
        while name.casefold() in taken:
            number += 1
            name = f"{stem}-{number}"
        taken.add(name.casefold())
        yield f"{name}.md"


def _document(notes: Iterable[Note]) -> str:
    return "\n".join(f"# {output.safe(note.name)}\n\n{_markdown(note)}" for note in notes)


def _markdown(note: Note) -> str:
    text = note.text if note.text.endswith("\n") else f"{note.text}\n"
    if Path(note.name).suffix.lower() not in _PROSE:
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
        text = f"{fence}\n{text}{fence}\n"
    facts = [f"> {name}: {' '.join(value.split())}  \n" for name, value in note.facts.items()]
    return "\n".join([text, "".join(facts)]) if facts else text
