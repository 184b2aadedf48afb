import html
import json
import re
import shlex
import stat

import memcat as api
from tests.end_to_end.laptop.home import ADDRESS, HER, HIM, NAME, SPELLINGS, write
from tests.support.traces import traces
from tests.support.windows import ON_WINDOWS


def test_verify_checks_the_signature_and_searches_again(memcat, claude, tmp_path):
    note = claude.note("app", "a.md", f"- {NAME}\n")
    memcat("purge", *HER, "--yes", "--receipt", path := tmp_path / "receipt.json")

    assert memcat.json("verify", path, *HER) | {"hits": []} == memcat.json("verify", path) | {
        "gone": True,
        "home": str(claude.home),
    }
    assert memcat.json("verify", path, "--subject", "Ines Baker", expect=3)["gone"] is False
    note.write_text(f"- {NAME} is back\n")
    assert memcat.json("verify", path, *HER, expect=1)["gone"] is False

    elsewhere = ("--data-dir", tmp_path / "elsewhere")
    assert memcat.json("verify", path, *elsewhere, expect=1)["valid"] is False
    assert memcat.json("verify", path, *elsewhere, "--key", memcat.data / "keys/signing.pub")[
        "valid"
    ]
    receipt = json.loads(path.read_text())
    path.write_text(json.dumps(receipt | {"limits": []}))
    assert memcat.json("verify", path, expect=1)["valid"] is False


def test_the_page_verifies_and_keeps_markup_as_text(memcat, home, tmp_path):
    # Windows allows no angle brackets in a name.
    markup = "&lt;script&gt;" if ON_WINDOWS else "<script>alert(1)<b>"
    write(home / markup / "a.md", f"- {NAME}\n")
    memcat.configure(stores=[{"name": "notes", "type": "folder", "path": f"~/{markup}"}])
    memcat("purge", *HER, "--yes", "--receipt", path := tmp_path / "receipt.html")
    page = path.read_text()

    assert "<script>" not in page
    assert html.escape(markup) in page
    assert memcat.json("verify", path)["valid"] is True
    path.write_text(page.replace("<strong>Complete.", "<strong>All is well."))
    assert memcat.json("verify", path, expect=1)["valid"] is False


def test_own_files_are_private_and_lose_a_name_that_a_path_gave_them(memcat, home, claude):
    claude.conversation(f"clients/{NAME}", "Hello")
    memcat("scan")
    earlier = memcat.json("purge", "--project", home / f"clients/{NAME}", "--yes")
    assert traces(memcat.data, *SPELLINGS)

    memcat("purge", *HER, "--yes")

    assert traces(memcat.data, *SPELLINGS, "B-cker") == []
    assert memcat.json("verify", earlier["id"])["valid"] is True
    modes = {stat.S_IMODE(path.stat().st_mode) for path in (memcat.data, *memcat.data.rglob("*"))}
    assert modes == {0o600, 0o700} or ON_WINDOWS  # where the profile's access list protects them


def test_a_batch_gives_each_person_a_receipt(memcat, claude, tmp_path):
    note = claude.note("app", "a.md", f"- {NAME} pays\n- Call +44 20 7946 0000\n- {HIM}\n")
    rows = [
        "Requests of December;;;",
        ";;;",
        "Ticket;Full name;E-Mail;Phone;Received",
        f"T-1;{NAME};{ADDRESS};;1 December",
        "",
        'T-2;"Chen, Bo Ling";;+44 20 7946 0000;2 December',
        "T-3;Nobody Known;;;",
    ]
    path = write(tmp_path / "requests.csv", "\r\n".join(rows).encode("utf-16"))

    run = memcat("purge", "--requests", path, "--yes", "--json")

    assert "not used: Received" in run.err
    erased = {r["scope"]["reference"]: r["totals"]["erased"] for r in run.json["receipts"]}
    assert erased == {"T-1": 1, "T-2": 1, "T-3": 0}
    assert note.read_text() == f"- {HIM}\n"


def test_the_python_api(claude):
    note = claude.note("app", "a.md", f"- {NAME} pays\n- {HIM}\n")

    assert "claude-code" in {store.agent for store in api.scan().stores}
    assert [hit.text for hit in api.find(NAME).hits] == [f"- {NAME} pays"]
    assert api.purge([NAME, ADDRESS])["status"] == "complete"
    assert note.read_text() == f"- {HIM}\n"


def test_a_suggested_command_can_be_pasted_while_the_receipt_names_nobody(memcat, claude):
    chat = claude.conversation(f"it's $HOME/{NAME}", "Hello")

    shown = memcat("purge", *HER, "--yes", expect=3).out

    [stored] = (memcat.data / "receipts").iterdir()
    steps = [problem["next_step"] for problem in json.loads(stored.read_text())["problems"]]
    assert any("--project …" in step for step in steps)
    assert not any("[person]" in step for step in steps)
    assert traces(stored.parent, *SPELLINGS) == []
    [command] = set(re.findall(r"memcat (purge --project .*)", shown))
    memcat(*shlex.split(command), "--yes")
    assert not chat.exists()
