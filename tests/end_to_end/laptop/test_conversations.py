"""What goes with a person beyond the string that names them: pictures, next turns, direct chats."""

import base64
import json
import random

import pytest

from memcat import find
from tests.end_to_end.laptop.home import ADDRESS, HIM, NAME, lines, parsed, query, sql, write
from tests.support.traces import traces

PHONE = "+31 6 2468 1357"


def picture(seed):
    return base64.b64encode(b"\x89PNG\r\n\x1a\n" + random.Random(seed).randbytes(900)).decode()


SCAN, CHART = picture(1), picture(2)
ERASED = {"type": "text", "text": "[erased]"}


def text(words):
    return {"type": "text", "text": words}


def image(data=SCAN):
    return {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}


def call(call_id, **arguments):
    return [{"type": "tool_use", "id": call_id, "name": "Read", "input": arguments}]


def result(call_id, content):
    return [{"type": "tool_result", "tool_use_id": call_id, "content": content}]


def hits(home, rule):
    found = find([NAME, ADDRESS], home=home)
    return [hit for hit in found.hits if hit.rule == rule]


def purge(memcat, *flags):
    receipt = memcat.json("purge", "--subject", NAME, "--subject", PHONE, "--yes", *flags)
    assert receipt["status"] == "complete"


PICTURES = {
    "her caption": ([[text(f"The ID card of {NAME}."), image()]], ["certain"]),
    "caption after it": ([[image(), text(f"{NAME} sent this X-ray.")]], ["certain"]),
    "both sides": ([[text(f"ID card of {NAME}."), image(), image(CHART)]], ["certain"] * 2),
    "checked by him": ([[text(f"[Image #1] ID card of {NAME}. {HIM}"), image()]], ["certain"]),
    "one each": (
        [[text(f"ID card of {NAME}. {HIM}"), image(), image(CHART)]],
        ["possible"] * 2,
    ),
    "his message": ([[text(f"{HIM} See the chart. Tell {NAME}."), image()]], ["possible"]),
    "in passing": (
        [[text(f"The menu overlaps the footer on narrow screens. Tell {NAME}."), image()]],
        ["possible"],
    ),
    "in her folder": ([[text("/home/ines-baecker/app/main.py"), image()]], ["possible"]),
    "another message": ([f"{NAME} called.", [text("The menu overlaps."), image()]], []),
    "titled after her": ([[text(HIM), image() | {"title": "ines-baecker-id.pdf"}]], ["certain"]),
    "only hers of two": (
        [[text("/a/chart.png"), image(CHART), text("/a/ines_baecker.png"), image(), text(HIM)]],
        ["possible", "certain"],
    ),
    "pasted from her file": (
        [[text("What is this?"), image()], [text("[Image: source: /a/ines-baecker.png]")]],
        ["certain"],
    ),
    "before talk of her file": ([[text("A chart."), image()], "Delete ines-baecker.png"], []),
    "her file is read": (
        [call("t1", file_path="/a/ines-baecker.png"), result("t1", [image()])],
        ["certain"],
    ),
    "read beside her file": (
        [
            call("t1", file_path="/a/ines-baecker.txt") + call("t2", file_path="/a/chart.png"),
            result("t2", [image()]),
        ],
        [],
    ),
    "a search for her": ([call("t1", query=NAME), result("t1", [image()])], ["possible"]),
    "beside her tool result": ([result("t1", f"{NAME} called.") + result("t2", [image()])], []),
}


@pytest.mark.parametrize(("contents", "expected"), PICTURES.values(), ids=PICTURES)
def test_whose_picture(home, claude, contents, expected):
    claude.conversation("shop", *contents)
    found = hits(home, "attachment")
    assert [hit.certainty for hit in found] == expected
    assert all(hit.text.startswith("Picture (image/png, 1 kB) with: ") for hit in found)


URL = f"data:image/png;base64,{SCAN}"
BLOCKS = [
    (image(), ERASED),
    ({"type": "image", "data": SCAN, "mimeType": "image/png"}, ERASED),
    ({"type": "image_url", "image_url": {"url": URL}}, ERASED),
    ({"type": "file", "file": {"file_data": URL}}, ERASED),
    ({"type": "input_image", "image_url": URL}, ERASED | {"type": "input_text"}),
    (
        {"inlineData": {"data": SCAN, "mimeType": "image/png"}},
        {"inlineData": {"mimeType": "text/plain", "data": base64.b64encode(b"[erased]").decode()}},
    ),
    (
        {"id": "p1", "type": "file", "mime": "image/png", "url": URL},
        {"id": "p1", "type": "file", "mime": "text/plain", "url": ""},
    ),
]


def test_each_api_gets_a_block_that_it_accepts(memcat, claude):
    path = claude.conversation("shop", *([text(f"{NAME} sent it."), old] for old, _ in BLOCKS))
    purge(memcat)
    assert [line["message"]["content"][1] for line in parsed(path)] == [new for _, new in BLOCKS]


def test_a_line_torn_anywhere_is_still_read(home, claude):
    line = lines({"message": {"content": [text(f"ID of {NAME}."), image(SCAN[:40])]}})
    torn = [line[:end] for end in range(line.index(NAME) + len(NAME), len(line))]
    write(claude.conversation("shop"), "\n".join([*torn, "[" * 5000 + line]))
    found = find([NAME], home=home)
    assert found.problems == []
    pictured = {hit.where["line"] for hit in found.hits if hit.rule == "attachment"}
    assert pictured >= {n for n, each in enumerate(torn, 1) if SCAN[:40] in each}


def test_the_copies_of_her_picture_go_and_other_pictures_stay(memcat, home, claude, codex):
    path = claude.conversation("shop", [text("A chart."), image(CHART)])
    pasted = {"message": {"content": [text(f"ID of {NAME}."), image()]}, "imagePasteIds": [2]}
    copy = {"toolUseResult": {"type": "image", "file": {"base64": SCAN, "type": "image/png"}}}
    write(path, lines(parsed(path)[0] | {"imagePasteIds": [1]}, pasted, copy))
    cache = [write(claude.root / f"image-cache/{path.stem}/{n}.png", b"\x89PNG\r\n") for n in "12"]
    _, rollout = codex.thread("shop", {"type": "user_message", "images": [URL]})
    size = rollout.stat().st_size

    purge(memcat)

    assert traces(home, SCAN[100:140]) == []
    assert parsed(path)[0]["message"]["content"][1] == image(CHART)
    assert [each.exists() for each in cache] == [True, False]
    assert rollout.stat().st_size == size
    assert parsed(rollout)


def test_a_purge_of_one_project_leaves_the_copy_in_another(memcat, home, codex):
    block = {"type": "input_image", "image_url": URL}
    _, own = codex.thread("shop", {"role": "user", "content": [text(f"ID of {NAME}."), block]})
    _, other = codex.thread("blog", {"role": "user", "content": [block]})
    purge(memcat, "--project", home / "shop")
    assert [SCAN in path.read_text(encoding="utf-8") for path in (own, other)] == [False, True]


def test_only_the_identifier_goes_when_asked_for(memcat, claude):
    path = claude.conversation("shop", [text(f"ID of {NAME}."), image()])
    purge(memcat, "--extent", "mention")
    assert SCAN in path.read_text(encoding="utf-8")


CALLED = f"user: {NAME} called twice."
TURNS = {
    "until the talk moves on": [
        CALLED,
        "user? Has she paid?",
        "assistant? Not since May.",
        "user: Rename the branch.",
        "assistant: She said no, but it is done.",
    ],
    "an answer to a question": [f"user: Where does {NAME} live?", "assistant? In Delft."],
    "a question left open": [f"assistant: Shall I ring {NAME}?", "user: Rename the branch."],
    "after somebody else": [CALLED, f"assistant: {HIM}", "user: Is he in today?"],
    "after a look": [CALLED, "assistant: Let me check.", "assistant? I see that she moved."],
    "german": [CALLED, "user? Wo wohnt sie jetzt?"],
    "french": [CALLED, "user? Où habite-t-elle ?"],
    "spanish": [CALLED, "user? ¿Tiene deudas?"],
    "a description": [CALLED, "user? How much does the customer owe?"],
    "about code": [CALLED, "assistant: Restart the client, then read /her/config."],
    "somebody else": [CALLED, f"user: {HIM}", "assistant: He does so on Fridays."],
    "before her": ["user: Has she paid?", CALLED],
    "injected": [CALLED, "user: <context>cwd</context>", "user? Has she paid?"],
}


@pytest.mark.parametrize("turns", TURNS.values(), ids=TURNS)
def test_which_turns_are_possible(home, claude, turns):
    said = [turn.split(" ", 1) for turn in turns]
    records = ({"message": {"role": role[:-1], "content": [text(words)]}} for role, words in said)
    write(claude.conversation("shop"), lines(*records))
    found = hits(home, "next-turn")
    assert [hit.text for hit in found] == [words for role, words in said if role.endswith("?")]
    assert {hit.status for hit in found} <= {"possible"}


def test_a_file_that_is_one_list_of_messages(home, claude):
    talk = [f"{NAME} called.", "Has she paid?"]
    listed = {"messages": [{"role": "user", "content": words} for words in talk]}
    write(claude.folder("shop") / "export.json", json.dumps(listed, indent=1))
    assert [(hit.text, hit.where["line"]) for hit in hits(home, "next-turn")] == [(talk[1], 7)]


def test_a_conversation_in_rows(memcat, home):
    path = home / ".local/share/opencode/opencode.db"
    rows = [
        ("s1", "m1", {"type": "file", "mime": "image/png", "url": URL}),
        ("s1", "m1", text(f"ID of {NAME}.")),
        ("s2", "m2", text("She is another.")),
        ("s1", "m3", text("Has she paid?")),
        ("s1", "m3", {"type": "file", "mime": "image/png", "url": URL.replace(SCAN, CHART)}),
    ]
    inserts = [("INSERT INTO part VALUES (?, ?, ?)", (s, m, json.dumps(d))) for s, m, d in rows]
    sql(path, "CREATE TABLE part (session_id, message_id, data)", *inserts)

    purge(memcat, "--include-possible")

    assert [json.loads(data) for (data,) in query(path, "SELECT data FROM part")] == [
        {"type": "file", "mime": "text/plain", "url": ""},
        ERASED,
        rows[2][2],
        ERASED,
        rows[4][2],
    ]


HERS, HIS = "agent:main:signal:direct:+31624681357", "agent:main:signal:direct:+31611112222"
GROUP = "agent:main:signal:group:77"


@pytest.mark.parametrize("keys", [(HERS, HIS, GROUP), (GROUP, HIS, HERS), (HERS,)])
def test_her_direct_chat_goes_with_its_entry(memcat, home, keys):
    folder = home / ".openclaw/agents/main/sessions"
    index = {key: {"sessionId": f"chat{n}"} for n, key in enumerate(keys)}
    write(folder / "sessions.json", json.dumps(index, indent=2))
    for entry in index.values():
        write(folder / f"{entry['sessionId']}.jsonl", lines({"text": "I am in hospital."}))

    purge(memcat)

    del index[HERS]
    assert json.loads((folder / "sessions.json").read_text(encoding="utf-8")) == index
    assert {p.stem for p in folder.glob("*.jsonl")} == {e["sessionId"] for e in index.values()}


def test_her_direct_chat_goes_from_the_database(memcat, home):
    path = home / ".openclaw/agents/main/agent/openclaw-agent.sqlite"
    schema = "CREATE TABLE session_windows (session_id, session_key);"
    schema += "CREATE TABLE transcript_events (session_id, event_json)"
    sessions = [("before-reset", HERS), ("current", HERS), ("of-the-group", GROUP)]
    windows = [("INSERT INTO session_windows VALUES (?, ?)", row) for row in sessions]
    events = [("INSERT INTO transcript_events VALUES (?, '{}')", row[:1]) for row in sessions]
    sql(path, schema, *windows, *events)

    purge(memcat)

    for table in ("session_windows", "transcript_events"):
        assert query(path, f"SELECT session_id FROM {table}") == [("of-the-group",)]
