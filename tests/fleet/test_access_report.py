import csv
import json

import pytest

from memcat.reports.disclosure import for_the_person
from memcat.subject import Identifier
from tests.fleet.conftest import ZOE, QuickMemcat
from tests.fleet.homes import ZOES_NOTE, project

KEY = "ghp_" + "a8Kd93jfLq0ZxW7vB2nM5tYc1RsE4uHg6PoI"
FIND = ("find", "--subject", ZOE[0], "--subject", ZOE[1], "--export")


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("Dr. Zoë Müller <zoe.mueller@example.com> is ill.", None),
        ("Zoë prefers e-mail and/or pays 1/2, see https://example.com/a/b.html", None),
        ("Zoë Müller told Tomás Okafor.", "Zoë Müller told [someone else]."),
        ("Zoë Müller Anna Müller", "Zoë Müller [someone else]"),
        ("Ask okafor about Zoë Müller.", "Ask [someone else] about Zoë Müller."),
        ("cc zoe.mueller@other.example, +49 30 1234567", "cc [identifier], [identifier]"),
        (f"Her token is {KEY}.", "Her token is [secret]."),
        ("Read /home/dev/work/zoe.md and ~/a.txt.", "Read [path] and [path]."),
        (r"In C:\Users\Jane Doe\a.txt, docs/b.md", "In [path], [path]"),
        ("cwd:/srv/a/b in -home-dev-work-acme", "cwd:[path] in [path]"),
    ],
)
def test_masking(text, safe):
    texts = [text, "Tomás Okafor signs off."]
    assert for_the_person(texts, list(map(Identifier.parse, ZOE)))[0] == (safe or text)


@pytest.fixture
def laptop(home):
    laptop = QuickMemcat(home)
    said = [
        f"Zoë Müller gave Tomás Okafor (tomas@example.com) {KEY} in {home}/work/shop/keys.txt.",
        "=HYPERLINK(1) Zoë Müller <script>alert(1)</script>",
        *["Zoë Müller pays late."] * 2,
        "Z. Müller keeps bees.",
    ]
    project(laptop, "shop", {"zoe.md": ZOES_NOTE}, said)
    rule = {"purpose": "Support", "recipients": ["Billing"], "retention": "90d"}
    laptop.configure(policies=[rule])
    return laptop


@pytest.mark.parametrize("extension", ["html", "json", "CSV"])
def test_the_report_is_safe_to_send(laptop, extension):
    laptop(*FIND, file := laptop.home / f"report.{extension}")
    text = file.read_text(encoding="utf-8")
    assert all(part in text for part in ("medical leave", "pays late", "Support", "Billing", "90d"))
    private = ("Okafor", "tomas@", "ghp_", str(laptop.home), "work-shop", "keys.txt", "bees")
    assert [part for part in private if part in text] == []
    assert file.stat().st_mode & 0o077 == 0
    if extension == "html":
        assert "<script" not in text
    elif extension == "json":
        [store] = json.loads(text)["stores"]
        assert {"kind": "transcript", "text": "Zoë Müller pays late.", "copies": 2} in store[
            "passages"
        ]
    else:
        cells = [row["text"] for row in csv.DictReader(text.lstrip("\ufeff").splitlines())]
        assert any(cell.startswith("'=HYPERLINK") for cell in cells)


def test_a_report_says_when_a_store_could_not_be_searched(laptop):
    (project(laptop, "old", {}) / "a.jsonl.gz").write_bytes(b"\x1f\x8b\x08\0\0\0\0\0\0\3broken")
    laptop(*FIND, file := laptop.home / "report.csv", expect=3)
    assert "may lack passages" in file.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["report.pdf", "report", "missing/report.html"])
def test_a_file_that_cannot_be_written_is_bad_usage(laptop, name):
    laptop(*FIND, laptop.home / name, expect=2)
