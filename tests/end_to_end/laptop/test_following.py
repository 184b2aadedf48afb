"""What goes with a person though it has none of the identifiers that were given."""

import json

import pytest

from tests.end_to_end.laptop.home import ADDRESS, HER, HIM, NAME, query, sql, write

PHONE = "+49 171 5550142"


def left(home):
    files = (each for each in (home / ".claude").rglob("*") if each.is_file())
    return "\n".join(each.read_text(encoding="utf-8") for each in files)


def identifiers(found):
    return {each["text"]: each["source"] for each in found["identifiers"]}


def record(**fields):
    return json.dumps(fields, ensure_ascii=False)


def test_three_rounds_and_no_more(memcat, home, claude):
    claude.conversation("a", record(email=ADDRESS, mobile=PHONE))
    claude.conversation("b", record(phone="0171 5550142", customer_id="K-771204"))
    claude.conversation("c", record(customer_id="K-771204", patient_id="P-118827"))
    claude.conversation("d", record(patient_id="P-118827", member_id="M-900321"))
    claude.note(
        "e", "n.md", f"- P-118827 has gout.\n- M-900321 swims.\n- K-771204-b rows.\n- {HIM}\n"
    )

    found = memcat.json("find", ADDRESS)
    receipt = memcat("purge", ADDRESS, "--yes", "--receipt", home / "r.json")

    followed = {text for text, source in identifiers(found).items() if source == "followed"}
    assert followed == {PHONE, "K-771204", "P-118827"}
    assert "gout" not in left(home) and "5550142" not in left(home), receipt.text
    assert all(text in left(home) for text in ("M-900321 swims", "K-771204-b rows", HIM))
    own = [home / "r.json", *(each for each in memcat.data.rglob("*") if each.is_file())]
    assert not any(b"771204" in each.read_bytes() for each in own)


@pytest.mark.parametrize("narrow", [("--no-follow",), ("--extent", "mention")])
def test_a_narrow_purge_follows_nothing(memcat, home, claude, narrow):
    claude.note("a", "n.md", f"- {NAME} ({PHONE}) called.\n- {PHONE} never answers.\n")

    memcat("purge", *HER, "--yes", *narrow)

    assert f"{PHONE} never answers" in left(home) and "Bäcker" not in left(home)


@pytest.mark.parametrize(
    ("elsewhere", "why"),
    [
        (record(name="Pavel Novák", phone=PHONE), "somebody else's"),
        (f"Pavel Novák ({PHONE}) is in today.", "somebody else's"),
        (f"{NAME} (mobile +49 160 5550999) called.", "namesake"),
    ],
)
def test_a_doubtful_number_is_only_suggested(memcat, home, claude, elsewhere, why):
    claude.note("a", "n.md", f"- {NAME} (mobile {PHONE}) called.\n")
    claude.note("a", "desk.md", f"- {PHONE} is busy at noon.\n")
    claude.conversation("b", elsewhere)

    found = memcat.json("find", *HER)
    memcat("purge", *HER, "--yes")

    [number] = [each for each in found["identifiers"] if each["text"] == PHONE]
    assert number["source"] == "suggested" and why in number["evidence"]
    assert [hit["certainty"] for hit in found["hits"] if "noon" in hit["text"]] == ["possible"]
    assert "busy at noon" in left(home)


def test_an_id_of_one_store_is_only_suggested_elsewhere_and_the_evidence_says_so(memcat, claude):
    claude.conversation("a", f"{NAME} (u-48113) called.")
    store = memcat.json("scan")["stores"][0]["id"]

    found = memcat.json("find", *HER, "--id", f"{store}=u-48113")

    [known] = [each for each in found["identifiers"] if each["text"] == "u-48113"]
    assert known["source"] == "suggested" and known["evidence"].startswith("--id says")


def test_the_owners_address_is_not_followed(memcat, home, claude):
    write(home / ".gitconfig", "[user]\n\temail = me@example.net\n")
    claude.conversation("a", record(name=NAME, email=ADDRESS, backup_email="me@example.net"))
    claude.note("a", "n.md", "- Commit as me@example.net.\n")

    memcat("purge", *HER, "--yes")

    assert "Commit as me@example.net" in left(home)


def test_an_unfinished_purge_remembers_what_it_followed(memcat, home, claude):
    claude.note("a", "n.md", f"- {NAME} (customer no. K-771204) called.\n")
    claude.note("held", "n.md", f"- K-771204 has gout.\n- {HIM}\n")
    memcat("client", "add", "acme", home / "held")
    hold = memcat.json("hold", "add", "--client", "acme", "--reason", "A case")
    memcat("purge", *HER, "--yes", expect=3)
    assert "gout" in left(home) and "Bäcker" not in left(home)

    memcat("hold", "release", hold["holds"][0]["id"])
    memcat("purge", *HER, "--yes")

    assert "gout" not in left(home) and HIM in left(home)


def test_suppression_covers_what_was_followed(memcat, home, claude):
    claude.note("a", "n.md", f"- {NAME} (customer no. K-771204) called.\n")
    for _ in range(2):
        memcat("purge", *HER, "--yes", "--suppress")
    claude.note("a", "new.md", f"- K-771204 has gout.\n- {HIM}\n")

    memcat("watch", "--once")

    assert "gout" not in left(home) and HIM in left(home)
    assert len(memcat.json("suppressed", "list")["suppressed"]) == 1


def test_a_short_name_is_possible_in_her_projects_notes_only(memcat, claude):
    claude.conversation("a", f"{NAME} called.", "Inès is away in May.")
    claude.conversation("a", "Inès of another conversation.")
    claude.note("a", "n.md", "- Inès has a cat.\n")
    claude.note("b", "n.md", "- Inès runs the choir.\n")

    hits = memcat.json("find", *HER)["hits"]

    possible = {hit["text"].lstrip("- ") for hit in hits if hit["certainty"] == "possible"}
    assert possible == {"Inès is away in May.", "Inès has a cat."}


def test_a_hold_keeps_its_own_passage_inside_her_section(memcat, home, claude):
    claude.note("a", "n.md", f"# Cases\n\n## {NAME}\n- Has gout.\n- Ticket K-500112 is open.\n")
    memcat("hold", "add", "--subject", "K-500112", "--reason", "A case")

    receipt = memcat.json("purge", *HER, "--yes", expect=3)

    assert "gout" not in left(home) and "K-500112 is open" in left(home)
    assert {each["code"] for each in receipt["problems"]} == {"held"}


def test_a_held_persons_record_keeps_her_side_role(memcat, home, claude):
    claude.conversation("a", record(name="Pavel Novák", manager=NAME, debt="900 EUR"))
    memcat("hold", "add", "--subject", "Pavel Novák", "--reason", "A case")

    memcat("purge", *HER, "--yes", expect=3)

    assert NAME in left(home)


def test_a_namesakes_field_stays_inside_her_record(memcat, home, claude):
    hers = record(name=NAME, email=ADDRESS, illness="gout", confused_with="ib@uni.example")
    namesakes = record(name=NAME, email="ib@uni.example", subject="geology")
    claude.conversation("a", hers, namesakes)

    memcat("purge", *HER, "--not", "ib@uni.example", "--yes")

    assert "gout" not in left(home) and "geology" in left(home)
    assert left(home).count("ib@uni.example") == 2


def test_a_database_row_with_her_name_in_two_columns(memcat, home):
    table = "CREATE TABLE people (first_name, last_name, note, status, created_at)"
    rows = [("Inès", "Bäcker", "has gout", "open", "2026-01-02T03:04:05")]
    rows += [("Inès", "Roth", "has paid", "open", "2026-01-02T03:04:05")]
    path = home / "crm.db"
    sql(path, table, *(("INSERT INTO people VALUES (?, ?, ?, ?, ?)", row) for row in rows))
    memcat.configure(stores=[{"name": "crm", "type": "sqlite", "path": str(path)}])

    memcat("purge", NAME, "--yes")

    hers = ("[erased]", "[erased]", "[erased]", *rows[0][3:])
    assert query(path, "SELECT * FROM people") == [hers, rows[1]]
