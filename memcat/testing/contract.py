"""What every scanner must do, as tests that pytest collects from a subclass."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

from memcat.sources.scanner import Scanner, load_scanners
from memcat.testing.laptop import Laptop

PERSON, ADDRESS, BYSTANDER = "Zoë Müller", "zoe.mueller@example.com", "Tomás Okafor"
TEXT = f"{PERSON} ({ADDRESS}) wants invoices as PDF. {BYSTANDER} approves refunds."
NOTE = f"- {PERSON} ({ADDRESS}) wants invoices as PDF.\n- {BYSTANDER} approves refunds.\n"
_TRACE = re.compile(rb"(?i)m(?:\xc3\xbc|\\+u00fc|ue?)ller")


class ScannerContract:
    """Name the scanner, and write `TEXT` or `NOTE` into a home as the agent would."""

    scanner: ClassVar[str]  # the name of its entry point
    policy: ClassVar[Mapping[str, Any]] = {}  # for a scanner that needs `stores:` or `clients:`

    def write_home(self, home: Path) -> None:
        raise NotImplementedError

    def check_purged(self, home: Path) -> None:
        """Override it to check that the agent can still use its files."""

    def laptop(self, folder: Path) -> Laptop:
        laptop = Laptop(folder, self.policy)
        self.write_home(laptop.home)
        return laptop

    def test_it_is_installed_and_states_its_evidence(self) -> None:
        scanners, problems = load_scanners()
        assert self.scanner in scanners, f"no such entry point, or it does not load: {problems}"
        scanner = scanners[self.scanner]
        assert scanner.title and scanner.systems, "set `title` and `systems`"
        assert scanner.evidence != Scanner.evidence, "set `evidence`"

    def test_an_empty_home_has_no_store(self, tmp_path: Path) -> None:
        found = Laptop(tmp_path).scan()
        assert not found.stores and not found.problems, found

    def test_scan_and_find_only_read(self, tmp_path: Path) -> None:
        laptop = self.laptop(tmp_path)
        before, first, second = laptop.files(), laptop.scan(), laptop.scan()
        assert first.stores and not first.problems, first
        assert not second.new and not second.gone, "store ids must stay the same"
        found = laptop.find(PERSON, ADDRESS)
        assert found.hits and not found.problems, found.problems
        assert laptop.files() == before, "a file changed"

    def test_purge_erases_the_person_and_nobody_else(self, tmp_path: Path) -> None:
        laptop = self.laptop(tmp_path)
        before = laptop.files()
        receipt = laptop.purge(PERSON, ADDRESS)
        assert receipt["status"] == "complete", receipt["problems"]
        after = laptop.files()
        left = [name for name, data in after.items() if _TRACE.search(name.encode() + data)]
        assert not left, f"the person is still in {left}"
        broken = [
            n for n in after.keys() & before.keys() if _is_json(before[n]) > _is_json(after[n])
        ]
        assert not broken, f"{broken} are no longer JSON"
        assert laptop.find(BYSTANDER).hits, "the bystander is gone too"
        assert laptop.purge(PERSON, ADDRESS)["status"] == "complete"
        assert laptop.files() == after, "a second purge changed a file"
        self.check_purged(laptop.home)

    def test_damaged_files_never_crash_it(self, tmp_path: Path) -> None:
        for damage in (_halved, _of_another_shape):
            laptop = self.laptop(tmp_path / damage.__name__)
            for name, data in laptop.files().items():
                (path := laptop.home / name).chmod(0o600)
                path.write_bytes(damage(data))
            problems = [*laptop.scan().problems, *laptop.find(PERSON).problems]
            assert not [problem for problem in problems if problem.code == "crashed"], problems


def _is_json(data: bytes) -> bool:
    """Whole, or line by line."""
    for documents in ([data], data.splitlines()):
        with suppress(ValueError):
            for document in documents:
                json.loads(document)
            return True
    return False


def _halved(data: bytes) -> bytes:
    return data[: len(data) // 2] + b"\xff"


def _of_another_shape(data: bytes) -> bytes:
    """Valid JSON in which no value has the type that the scanner expects."""

    def other(value: Any) -> Any:
        if isinstance(value, list):
            return [*map(other, value), None]
        if isinstance(value, dict):
            return {key: other(item) for key, item in value.items()}
        return [7]

    with suppress(ValueError):
        return json.dumps(other(json.loads(data))).encode()
    return b"[null]\n"
