import re

from tests.console.tab import links, words
from tests.fleet.conftest import on_both_databases
from tests.support.needs import need_module

need_module("fastapi")

from tests.fleet.simulated import store  # noqa: E402


def follow(tab, reply, text):
    found = re.search(f'href="([^"]*)">(?:<bdi>)?{text}<', reply.text)
    return found and tab.get(found[1].replace("&amp;", "&"))


@on_both_databases
def test_charts_filter_the_stores_and_paging_keeps_the_filter(served, tab):
    laptop, vic = served.simulated("a"), tab("vic", "viewer")
    codex = [store(f"codex-{n}", agent="codex", bytes=n, clients=["R&D"]) for n in range(70)]
    finding = {"id": "f-1", "check": "secret", "rule": "aws", "severity": "high", "store": "x/../y"}
    laptop.report([*codex, store("x/../y", policy={"purpose": "Billing"})], [finding])

    first = follow(vic, vic.get("/console"), "R&amp;D")
    assert "70 stores, page 1 of 2" in words(first) and "codex 70" in words(first)
    second = follow(vic, first, "Next")
    listed = re.findall(r"<bdi>codex-(\d+)", first.text + second.text)
    assert listed == [str(n) for n in reversed(range(70))] and "x/../y" not in second.text
    assert '<option value="R&amp;D">' in vic.get("/console/stores?text=codex-7").text
    assert "No store fits" in words(vic.get("/console/stores?text=nothing"))
    assert "No finding fits" in words(vic.get("/console/findings?severity=low"))
    page = words(follow(vic, vic.get("/console/findings?check=secret"), r"x/\.\./y"))
    assert "PurposeBilling" in page and "Key or password" in page


@on_both_databases
def test_an_odd_address_is_answered_with_a_page(served, tab):
    olga, request = tab("olga"), served.open()
    own_names = {
        "": [],
        "/stores": ["page", "text", "agent", "machine"],
        "/machines": ["page", "text", "status"],
        "/log": ["action", "until", "skip", "laptop", "routine"],
        f"/requests/{request}": ["page", "text", "state"],
        f"/requests/{request}/review": ["page", "revision", "machine", "group"],
        f"/requests/{request}/passages": ["decision"],
    }
    for path, names in own_names.items():
        for value in ("\0%'", "9" * 30):
            clashing = dict.fromkeys(("done", "self", "path", "csrf"), value)
            for query in (clashing, *({name: value} for name in names)):
                reply = olga.get(f"/console{path}", params=query)
                assert reply.status_code < 500 and "<h1" in reply.text, reply.url
    for path in ("/requests/%00", "/machines/%ff", "/nowhere/at/all", "/holds/x/release"):
        reply = olga.get(f"/console{path}")
        assert reply.status_code == 404 and "`" not in words(reply)


def test_a_hold_is_checked_reaches_the_command_line_and_is_released(served, tab):
    served.simulated("a").report([store("notes", clients=["acme"])])
    olga, new = tab("olga"), "/console/holds/new"
    for fields in (
        {"kind": "store", "store": "notse"},
        {"kind": "client", "client": "acne"},
        {"kind": "subject", "subjects": ""},
        {"kind": "store", "store": "notes", "reason": " "},
    ):
        assert olga.submit(new, {"reason": "Case 7"} | fields).status_code == 400
    listed = olga.submit(new, kind="client", client="acme", reason="Case 7")
    [hold] = served.memcat.json("hold", "list")["holds"]
    assert (hold["client"], hold["reason"]) == ("acme", "Case 7")
    assert "Under a legal hold" in words(follow(olga, olga.get("/console/stores"), "notes"))

    [release] = [link for link in links(listed) if link.endswith("/release")]
    assert olga.submit(release).status_code == 400
    assert "No hold is in force" in words(olga.submit(release, reason="Settled"))
    assert served.memcat.json("hold", "list")["holds"] == []
    entry = served.plane.entries(action="hold-release")[-1]
    assert (entry.detail["who"]["user"], entry.detail["hold"]) == ("olga", hold["id"])
    assert "Settled" in olga.get("/console/log").text
    assert "Settled" not in tab("vic", "viewer").get("/console/log").text


@on_both_databases
def test_the_log_pages_through_one_busy_second_and_shows_tampering(served, tab):
    times = ["2020-01-01T10:00:00Z"] * 10 + ["2020-01-01T10:00:01Z"] * 110
    served.backend.ledger.append(
        *(
            served.backend.entry(None, "merge", "permit", time=t, store=f"s{n}.")
            for n, t in enumerate(times)
        )
    )
    vic, seen = tab("vic", "viewer"), []
    reply = vic.get("/console/log?action=merge&until=2020-01-01")
    while reply:
        seen += re.findall(r"\bs(\d+)\.", words(reply))
        reply = follow(vic, reply, "Older")
    assert seen == [str(n) for n in reversed(range(120))]

    def rename(old, new):
        with served.backend.database.write() as connection:
            connection.exec_driver_sql(f"UPDATE ledger SET store = '{new}' WHERE store = '{old}'")
        return words(vic.submit("/console/log/verify"))

    assert "was tampered with" in rename("s7.", "other")
    assert "The log is whole" in rename("other", "s7.")
