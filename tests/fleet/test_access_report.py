import csv
import json
import re

import pytest

from memcat.reports.disclosure import Discloser
from memcat.subject import Identifier
from tests.fleet.conftest import ZOE, QuickMemcat
from tests.fleet.homes import ZOES_NOTE, project
from tests.support.manual.pages import Page
from tests.support.needs import REPOSITORY

KEY = "ghp_" + "a8Kd93jfLq0ZxW7vB2nM5tYc1RsE4uHg6PoI"
FIND = ("find", "--subject", ZOE[0], "--subject", ZOE[1], "--export")


OTHER = "12 Baker Street, born 1981-03-04, owes 9,100 EUR"
RECORD = '{"name": "Zoë Müller", "phone": "+49 30 1234567", "city": "San Diego", "assignee": %s}'
OWN_NOTE = "Her mobile is +49 171 2345678. She has Multiple Sclerosis and lives at 7 Linden Road."


def redacted(text, **options):
    texts = [text, "Tomás Okafor signs off."]
    return Discloser(list(map(Identifier.parse, ZOE)), texts).redacted(text, **options)


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("Dr. Zoë Müller <zoe.mueller@example.com> is ill.", None),
        ("Zoë prefers e-mail and/or pays 1/2, see https://example.com/a/b.html", None),
        ("Zoë Müller told Tomás Okafor.", "Zoë Müller told [someone else]."),
        ("Zoë Müller Anna Müller", "Zoë Müller [someone else]"),
        (
            "Zoë Müller told Bo Chen that she is ill.",
            "Zoë Müller told [someone else] that she is ill.",
        ),
        ("Ask okafor about Zoë Müller.", "[withheld] Zoë Müller."),
        ("Zoë Müller rang +49 30 7654321.", "Zoë Müller rang [identifier]."),
        (f"Her token is {KEY}.", "Her token is [secret]."),
        ("Read /home/dev/work/zoe.md and ~/a.txt.", "Read [path] and [path]."),
        (r"In C:\Users\Jane Doe\a.txt, docs/b.md", "In [path], [path]"),
        ("cwd:/srv/a/b in -home-dev-work-acme", "cwd:[path] in [path]"),
        ("/home/dev/zoe-mueller.md", ""),
        (
            f"Late payers: Zoë Müller owes 420 EUR; Tomás Okafor, {OTHER}",
            "Late payers: Zoë Müller owes 420 EUR; [withheld]",
        ),
        (f"Xhevdet Qorri, {OTHER}; Zoë Müller owes 420 EUR", "[withheld]; Zoë Müller owes 420 EUR"),
        ("Zoë Müller owes 4 EUR, Tomás Okafor owes 9.", "Zoë Müller owes 4 EUR, [withheld]."),
        ("Tomás Okafor told Zoë Müller that he is ill.", "[withheld] Zoë Müller [withheld]."),
        ("Zoë Müller met Tomás Okafor, who is ill.", "Zoë Müller met [withheld]."),
        (f"Zoë Müller asked about Tomás Okafor ({OTHER}).", "Zoë Müller asked about [withheld]."),
        (
            RECORD % '{"name": "Tomás Okafor", "born": "1981-03-04"}',
            RECORD % '{"name": "[someone else]", "born": "[withheld]"}',
        ),
        (
            f"# Zoë Müller\n\n{OWN_NOTE}\nHer brother Anton Müller is in prison. He is ill.",
            f"Zoë Müller\n\n{OWN_NOTE}\n[withheld].",
        ),
        ("---\nname: zoe\ndescription: A customer\ntype: user\n---\nIll.", "A customer\n\nIll."),
        ("- [Zoë Müller](zoe.md) is on leave", "Zoë Müller is on leave"),
    ],
)
def test_what_is_sent(text, safe):
    assert redacted(text).sent == (text if safe is None else safe)


def test_what_the_manual_shows_as_sent():
    rows = Page(REPOSITORY / "docs/fleet.md").rows("Stored", "Sent to Ada King")
    pairs = [[cell.strip("`").replace("Ada King", "Zoë Müller") for cell in row] for row in rows]
    assert [redacted(stored).sent for stored, _ in pairs] == [sent for _, sent in pairs] != []


@pytest.mark.parametrize(
    "text",
    [
        "Zoë Müller asked for leave because «her brother has cancer».",
        "Zoë Müller asked for leave because «Tomás Okafor has cancer».",
        "Zoë Müller says «Tomás Okafor was fired». «He is 40». She is upset.",
        "Zoë Müller has a brother. «He has cancer». She owes 420 EUR.",
        "Zoë Müller has a sister. «She has cancer».",
        "Zoë Müller's «in-laws are bankrupt».",
        "Zoë Müller is the CTO and reports to «the CFO, who is being fired».",
        "Zoë Müller is late.\n\ncity: Graz\nfather_job: «pilot»",
        "Zoë Müller cares for «her disabled son».",
        "Zoë Müller's «landlord is on +49 30 7654321»; her rent is 900 EUR.",
        "Zoë Müller is on leave («her father is dying») until May.",
        "«Her brother has cancer», so she is on leave.",
        "Zoë Müller is upset because «he drinks».",
        "Zoë Müller reported that «someone in accounts steals».",
        "Zoë Müller saw «another patient with measles».",
        "Zoë Müller fehlt, weil «ihr Bruder Krebs hat».",
        "Zoë Müller est absente car «son frère a un cancer».",
        "Zoë Müller: I need Friday off, «my wife has a biopsy».",
        "Zoë Müller\n\n- «Brother has cancer».\n- Spouse: «unemployed»\n- Job: nurse at St Mary",
        "Zoë Müller\n\nHusband\n\n«Drinks».\n\nWork\n\nOften late.",
        '{"name": "Zoë Müller", "note": "«her aunt is ill»", "spouse": {"job": "«pilot»"}, "n": 4}',
        "name,city,spouse job,debt\nZoë Müller,Graz,«pilot»,420",
        "| Zoë Müller | Graz | «mother has dementia» | 420 EUR |",
        "Zoë Müller has two children and lives with her husband.",
        "Zoë Müller is a single mother of two and works as a nurse at the clinic.",
        "Zoë Müller, a nurse from Graz, is late. The customer wants a refund.",
        "Zoë Müller said the child process crashed in the parent folder.",
    ],
)
def test_a_remark_about_somebody_else_is_withheld_whether_or_not_they_are_named(text):
    stored = text.replace("«", "").replace("»", "")
    assert redacted(stored).sent == re.sub("«.*?»", "[withheld]", text)


def test_a_shared_passage_is_withheld_though_its_text_shows_nobody_else():
    assert redacted("Zoë Müller and qx7 are in debt", shared=True).sent == "Zoë Müller [withheld]"


def test_an_officer_can_black_out_and_restore_anything_but_a_secret():
    first = redacted(f"Zoë Müller owes 420 EUR and has {KEY}; Tomás Okafor, {OTHER}")
    changed = first.changed(black_out=["420\nEUR"], restore=["born 1981-03-04"])
    assert changed.sent == (
        "Zoë Müller owes [withheld] and has [secret]; [withheld]born 1981-03-04[withheld]"
    )
    assert not first.has(KEY)


def test_each_passage_of_a_pool_has_its_own_clients_policy(home):
    laptop, clients = QuickMemcat(home), {"acme": "Support", "bolt": "Hiring"}
    prompts = []
    for name in clients:
        project(laptop, name, {})
        prompt = {"display": f"Zoë Müller wrote to {name}.", "timestamp": 1767225600000}
        prompts.append(json.dumps(prompt | {"project": str(home / "work" / name)}) + "\n")
    (home / ".claude/history.jsonl").write_text("".join(prompts))
    rules = [{"match": {"client": name}, "purpose": purpose} for name, purpose in clients.items()]
    laptop.configure(
        company="Initech",
        clients={name: {"projects": [str(home / "work" / name)]} for name in clients},
        policies=[{"match": {"kind": "transcript"}, "retention": "90d"}, *rules],
    )
    laptop(*FIND, file := home / "report.json")
    report = json.loads(file.read_text(encoding="utf-8"))
    assert report["company"] == "Initech"
    assert [
        (each["purpose"], [*each["retention"].values()], [row["text"] for row in each["passages"]])
        for each in report["stores"]
    ] == [(why, ["90d"], [f"Zoë Müller wrote to {name}."]) for name, why in clients.items()]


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
    assert '"unreviewed": 1' in text or "whether they are about you: 1 passage." in text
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
