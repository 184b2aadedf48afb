"""Walks a source tree, parses each file and collects the findings."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePath

from memcat.detect.secrets import without_secrets
from memcat.model import Finding, Problem, Severity, UsageError, short_hash

from .judge import broken_rules
from .program import Module, ParseError
from .python import parse_python
from .resolve import Resolver
from .stores import ADVICE, FILE, MEMORY_STORE, SCRATCHPAD

_SUFFIXES = {".py", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"}
_SKIPPED_FOLDER = re.compile(
    r"tests?|__tests__|__mocks__|e2e|fixtures|test[-_]utils|node_modules|site-packages|__pycache__"
    r"|\.(?:git|hg|tox|nox|venv|next|yarn|\w+_cache)"
)
_SKIPPED_FILE = re.compile(
    r"test_.*\.py|.*_test\.\w+|(?:conftest|tests)\.py|.*\.(?:test|spec|d|min)\.[cm]?[jt]sx?"
)
_BUILD_OUTPUT = ("dist", "build", "out")


def audit_code(root: Path) -> tuple[list[Finding], list[Problem]]:
    """Each place under `root` that keeps memory locally, and each file that could not be read."""
    if not root.exists():
        raise UsageError(f"{root} does not exist.", "Give the folder of the agent's source.")
    root = root.absolute()
    problems: list[Problem] = []
    modules: dict[PurePath, Module] = {}
    lines: dict[PurePath, list[bytes]] = {}
    for path in _source_files(root, problems):
        try:
            source = path.read_bytes()
            if _is_browser_bundle(path, source):
                continue
            lines[path] = source.splitlines()
            modules[path], error = _parse(source, path.suffix)
            if error:
                raise error
        except (OSError, ImportError, ParseError, RecursionError) as error:
            problems.append(_problem(path, error))
    if not (lines or problems or any(path.suffix in _SUFFIXES for path in root.rglob("*"))):
        raise UsageError(
            f"{root} holds no Python, JavaScript or TypeScript.",
            "Give the folder of the agent's source.",
        )
    resolver = Resolver(modules)
    base = root if root.is_dir() else root.parent
    findings = [
        finding
        for path, module in modules.items()
        for finding in _findings(path, base, module, lines[path], resolver)
    ]
    return findings, problems


def _is_browser_bundle(path: Path, source: bytes) -> bool:
    minified = len(source) > 200 * (source.count(b"\n") + 1)
    return minified and path.suffix == ".js" and path.parent.name in ("assets", "static", "chunks")


def _parse(source: bytes, suffix: str) -> tuple[Module, ParseError | None]:
    if suffix == ".py":
        return parse_python(source), None
    from .javascript import parse_javascript

    return parse_javascript(source, suffix)


def _source_files(root: Path, problems: list[Problem]) -> Iterator[Path]:
    if root.is_file() and root.suffix in _SUFFIXES:
        yield root
    if not root.is_dir():
        return
    walk = os.walk(root, onerror=lambda error: problems.append(_problem(error.filename, error)))
    for folder, folders, names in walk:
        # A published package ships only its build; a checkout's build repeats its source.
        skipped = _BUILD_OUTPUT if "src" in folders else ()
        folders[:] = sorted(
            name
            for name in folders
            if not _SKIPPED_FOLDER.fullmatch(name)
            and name not in skipped
            and not os.path.exists(os.path.join(folder, name, "pyvenv.cfg"))
        )
        for name in sorted(names):
            path = Path(folder, name)
            if (
                path.suffix in _SUFFIXES
                and not _SKIPPED_FILE.fullmatch(name)
                and os.path.isfile(path)
            ):
                yield path


def _problem(path: Path | str, error: Exception) -> Problem:
    if isinstance(error, OSError):
        code, reason = "unreadable", f"Could not be read: {error.strerror}."
        next_step = "Check its permissions, then run the audit again."
    elif isinstance(error, ImportError):
        code, reason = "missing-extra", "JavaScript and TypeScript need tree-sitter."
        next_step = "Install it: pip install 'agent-memcat[code]'"
    else:
        cause = "nested too deeply" if isinstance(error, RecursionError) else error
        code, reason = "unparsable", f"Could not be parsed: {cause}."
        next_step = "Fix the syntax. If it is newer than memcat's parser, read the file yourself."
    return Problem(code, None, str(path), reason, next_step)


def _findings(
    path: PurePath, base: Path, module: Module, lines: list[bytes], resolver: Resolver
) -> Iterator[Finding]:
    repeats: Counter[str] = Counter()
    for line, rule in sorted(broken_rules(module, resolver).items()):
        text = _excerpt(lines[line - 1])
        repeats[text] += 1
        # Whether a file is memory is judged from names; a store is known for certain.
        severity: Severity = "medium" if rule in (FILE, SCRATCHPAD, MEMORY_STORE) else "high"
        yield Finding(
            # Without the line or the checkout's place, so that a baseline outlives edits.
            id=short_hash(rule, path.relative_to(base).as_posix(), text, repeats[text]),
            check="local-state",
            rule=rule,
            severity=severity,
            store=None,
            path=str(path),
            where={"line": line},
            text=text,
            reason=ADVICE[rule][0],
            next_step=ADVICE[rule][1],
        )


def _excerpt(line: bytes) -> str:
    return without_secrets(line[:1000].decode(errors="replace").strip())[:200]
