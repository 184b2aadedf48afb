"""`people`: who the agents know about."""

import json

import pytest

from memcat.reports.people.joining import Sighted, people_of
from memcat.reports.people.mentions import mentions_in
from memcat.reports.people.sensitive import sensitive_in
from tests.end_to_end.laptop.home import ADDRESS, HIM, NAME, write


def listed(*passages):
    sightings = [Sighted(m, n, "s") for n, text in enumerate(passages) for m in mentions_in(text)]
    return {each.name: each.identifiers for each in people_of(sightings, [])}


@pytest.mark.parametrize(
    ("passages", "people"),
    [
        (["Ask Anna Weber.", "Mail a.weber@corp.io"], {"Anna Weber": ["a.weber@corp.io"]}),
        (["Anna Weber (mobile: +49 30 901820)"], {"Anna Weber": ["+49 30 901820"]}),
        (['"Weber, Anna",aw77@corp.io', "Anna called."], {"Anna Weber": ["aw77@corp.io", "Anna"]}),
        (["Jonas Mueller left.", "Jonas Müller is back."], {"Jonas Müller": ["Jonas Mueller"]}),
        (["Anna Weber, pavel@corp.io"], {"Anna Weber": [], "pavel@corp.io": ["pavel@corp.io"]}),
        (
            ["Anna Weber wrote to pavel@corp.io"],
            {"Anna Weber": [], "pavel@corp.io": ["pavel@corp.io"]},
        ),
        (
            ["Ask Anna Weber or Anna Kovács.", "Anna called."],
            {"Anna Weber": [], "Anna Kovács": [], "Anna": []},
        ),
        (["Deploy Cassandra in Florence with Claude Code."], {}),
        (["noreply@corp.io, billing@corp.io, jo.bloggs@example.com, test1@corp.io"], {}),
        (["Use John Doe in fixtures.", "Priya is our support bot.", "Priya replied."], {}),
    ],
)
def test_who_is_listed(passages, people):
    assert listed(*passages) == people


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("IBAN DE89 3704 0044 0532 0130 00.", ["DE…3000"]),
        ("DE88 3704 0044 0532 0130 00", []),
        ("card 4111-1111-1111-1111", ["…1111"]),
        ("4111111111111112 at 1766746800000", []),
        ('"dob": "1981-04-17"', ["••••-••-••"]),
        ("born of necessity on 2026-01-02", []),
    ],
)
def test_sensitive_data_is_checked_and_masked(text, masked):
    assert [found.masked for _, found in sensitive_in(text)] == masked


def test_people_come_from_notes_and_records_with_the_most_known_first(memcat, claude, home):
    write(home / ".gitconfig", "[user]\nname = Oscar Lindgren\nemail = ol@corp.io\n")
    claude.note("work/acme", "her.md", f"{NAME} is late.\n\nIBAN: DE89370400440532013000\n")
    claude.note("work/acme", "MEMORY.md", f"- {HIM}\n- Oscar likes tabs.\n")
    record = json.dumps({"name": "Amara Osei", "plan": "pro"})
    claude.conversation("work/acme", f"Write to {NAME} <{ADDRESS}>.", record)
    people = {each["name"]: each for each in memcat.json("people")["people"]}
    assert list(people) == [NAME, "Amara Osei", "Oscar", "Pavel Novák"]
    assert (people[NAME]["identifiers"], people[NAME]["passages"]) == ([ADDRESS], 3)
    assert [name for name in people if people[name]["is_owner"]] == ["Oscar"]
    shown = memcat("people").text
    assert "bank account DE…3000" in shown
    assert "0532013000" not in shown


def test_find_me_adds_what_notes_say_of_the_user(memcat, claude, home):
    claude.note("work/acme", "role.md", "---\ntype: user\n---\nWorks nights.\n")
    index = f"- The user likes tabs.\n- {HIM}\n- The user table is big.\n- Oscar Lindgren is ill.\n"
    claude.note("work/acme", "MEMORY.md", f"{index}\n## User preferences\n\n- Short answers.\n")
    unnamed = {"Works nights.", "- The user likes tabs.", "- Short answers."}
    assert {hit["text"] for hit in memcat.json("find", "--me")["hits"]} == unnamed
    write(home / ".gitconfig", "[user]\nname = Oscar Lindgren\n")
    found = {hit["text"] for hit in memcat.json("find", "--me")["hits"]}
    assert found == {*unnamed, "- Oscar Lindgren is ill."}
