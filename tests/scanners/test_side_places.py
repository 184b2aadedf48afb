"""Places outside an agent's main folder, its folder in a project, and git worktrees."""

import os
from pathlib import Path

import pytest

from memcat import find, purge
from memcat.env import Env
from memcat.policy.worktrees import in_repository
from tests.scanners.homes import database, lines, write

NAME = "Ottilie Brandvold"
SAID = f"{NAME} moved to Bergen."
PNG = b"\x89PNG\r\n\x1a\n"
SESSION = "11111111-2222-4333-8444-555555555555"
THREAD = "0199aaaa-0000-7000-8000-00000000000"


@pytest.fixture
def shop(home, memcat):
    memcat.configure(clients={"shop": {"projects": ["~/shop"]}})
    (home / "shop/.git/worktrees/one").mkdir(parents=True)
    return home / "shop"


def rollout(home, number, cwd, *items):
    meta = {"type": "session_meta", "payload": {"cwd": str(cwd), "git": {"commit_hash": "ab12"}}}
    return write(home / f".codex/sessions/rollout-1-{THREAD}{number}.jsonl", lines(meta, *items))


def worktree(home, shop):
    write(home / ".codex/worktrees/a1/shop/.git", f"gitdir: {shop}/.git/worktrees/one\n")
    return home / ".codex/worktrees/a1/shop"


def test_every_side_place_is_purged_and_the_users_files_stay(home, shop, monkeypatch):
    monkeypatch.setenv("CLINE_TEAM_DATA_DIR", str(home / "teams"))
    managed = Path(os.environ["MEMCAT_MACHINE_DIR"], "claude-code")
    write(managed / "managed-settings.d/1.json", {"autoMemoryDirectory": "~/company-memory"})
    write(home / ".config/Code/User/settings.json", {"roo-cline.customStoragePath": "~/roo"})
    places = [
        managed / "CLAUDE.md",
        "company-memory/people.md",
        ".cache/claude-cli-nodejs/-shop/mcp-logs-crm/1.txt",
        "Library/Caches/claude-cli-nodejs/-shop/mcp-logs-crm/1.txt",
        "../tmp/claude/-shop/tasks/1.output",
        ".config/Claude/logs/mcp.log",
        "Library/Logs/Claude/mcp.log",
        ".config/Devin/User/globalStorage/emptyWindowChatSessions/1.txt",
        ".local/share/devin/cli/transcripts/1.txt",
        ".config/Code/User/globalStorage/zoocodeorganization.zoo-code/tasks/1/notes.txt",
        "roo/tasks/1/notes.txt",
        "teams/one/mailbox.txt",
        ".agents/AGENTS.md",
        *(f"shop/{name}/new.txt" for name in (".claude", ".codex", ".cursor", "api/.claude")),
        *(f"shop/{name}/a.md" for name in (".cline/rules", ".roo/rules-code", ".devin/rules")),
    ]
    users = ["roo/diary.txt", "shop/.github/CODEOWNERS", "shop/docs/a.md"]
    users += [f"shop/{name}/a.txt" for name in (".claude/worktrees/fix", ".cursor/copies/fix")]
    for place in (*places, *users):
        write(home / place, f"{SAID}\n\nTea is at four.\n")
    write(shop / ".cursor/copies/fix/.git", "gitdir: elsewhere\n")
    (shop / ".claude/docs").symlink_to(shop / "docs")
    session = home / ".config/Code/agentSessionData/1/session.db"
    database(session, "CREATE TABLE drafts(text)", drafts=[(SAID,)])

    assert purge(NAME)["status"] == "complete"

    left = {each: (home / each).read_text().replace("[erased]", "").strip() for each in places}
    assert left == dict.fromkeys(places, "Tea is at four.")
    assert [each for each in users if SAID not in (home / each).read_text()] == []
    assert b"Brandvold" not in session.read_bytes()


def test_claude_desktops_drafts_are_reported_and_not_edited(home):
    log = write(home / ".config/Claude/IndexedDB/app.leveldb/000003.log", f"\1\0{SAID}\0")
    assert [problem["code"] for problem in purge(NAME)["problems"]] == ["unsupported"]
    assert SAID in log.read_text()


def test_a_clients_jobs_go_and_its_settings_stay_and_are_audited(memcat, home, shop):
    token = "ghp_" + "k3Vq8ZtB1mXw7RfD5nYc2LsH9jPa4GuE6oTi"
    settings = write(shop / ".claude/settings.local.json", {"allow": [f"Bash(login {token})"]})
    origin = {"cwd": str(shop), "sessionId": SESSION}
    going = [
        write(shop / ".claude/scheduled_tasks.json", {"tasks": [{"prompt": "Count the stock"}]}),
        write(home / ".claude/jobs/11111111/state.json", origin),
        write(home / ".claude/jobs/11111111/timeline.jsonl", lines({"text": "Done."})),
        write(home / ".cache/claude-cli-nodejs/x/mcp-logs-crm/1.jsonl", lines(origin)),
    ]
    other = write(home / ".claude/jobs/22222222/state.json", {"cwd": str(home / "blog")})
    findings = memcat.json("audit", expect=1)["findings"]
    assert str(settings) in [each["path"] for each in findings if each["check"] == "secret"]

    memcat("purge", "--client", "shop", "--yes")

    assert [path for path in going if path.exists()] == []
    assert settings.exists()
    assert other.exists()


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("{home}/shop/.git/worktrees/one", "shop/api"),
        ("../shop/.git/worktrees/one", "shop/api"),
        ("{home}/gone/.git/worktrees/one", "gone/api"),
        ("{home}/shop/.git/worktrees/made-up", None),
        ("{home}/shop/.git/modules/one", None),
    ],
)
def test_the_repository_of_a_worktree(home, shop, link, expected):
    write(home / "tree/.git", f"gitdir: {link.format(home=home)}\n")
    assert in_repository(Env(home), str(home / "tree/api")) == (expected and str(home / expected))


@pytest.mark.parametrize("is_removed", [False, True])
def test_a_conversation_in_a_worktree_is_its_repositorys(memcat, home, shop, is_removed):
    tree = worktree(home, shop)
    if is_removed:
        (tree / ".git").unlink()
    rollout(home, 1, shop)
    in_tree = rollout(home, 2, tree, {"text": SAID})
    other = rollout(home, 3, home / "blog", {"text": SAID})
    assert {hit.path for hit in find(NAME, projects=str(shop)).hits} == {str(in_tree)}

    hold = memcat.json("hold", "add", "--client", "shop", "--reason", "A dispute")
    memcat("purge", NAME, "--yes", expect=3)
    assert SAID in in_tree.read_text()
    assert SAID not in other.read_text()
    memcat("hold", "release", hold["holds"][0]["id"], "--reason", "Settled")

    memcat("purge", "--client", "shop", "--yes")
    assert not in_tree.exists()
    assert other.exists()


def test_a_branch_with_her_given_name_is_not_asked_about(home):
    turn = {"type": "user", "gitBranch": "ottilie-fix", "message": {"content": SAID}}
    write(home / f".claude/projects/-shop/{SESSION}.jsonl", lines(turn))
    assert [hit.text for hit in find(NAME).hits] == [SAID]


def test_a_picture_pasted_into_codex_goes_with_its_message_or_project(memcat, home, shop):
    pictures, messages = [], []
    for name, text in (("a", f"The passport of {NAME}."), ("b", "The new logo.")):
        pictures.append(
            write(home.parent / f"tmp/codex-clipboard-{name}.png", b"\x89PNG\r\n\x1a\n")
        )
        content = [
            {"type": "input_text", "text": f'<image name=[Image #1] path="{pictures[-1]}">'},
            {
                "type": "input_image",
                "image_url": "data:image/png;base64," + "iVBORw0KGgoA" + name * 200,
            },
            {"type": "input_text", "text": text},
        ]
        payload = {"type": "message", "role": "user", "content": content}
        messages.append({"type": "response_item", "payload": payload})
    rollout(home, 1, shop, *messages)
    memcat("purge", NAME, "--yes")
    assert [picture.exists() for picture in pictures] == [False, True]
    memcat("purge", "--client", "shop", "--yes")
    assert not pictures[1].exists()
