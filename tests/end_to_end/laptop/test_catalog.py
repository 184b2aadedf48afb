import shutil

from tests.end_to_end.laptop.home import HER, NAME, Claude, write
from tests.support.needs import REPOSITORY
from tests.support.windows import link


def by_location(result):
    return {store["location"]: store for store in result["stores"]}


def test_scan_lists_stores_with_their_policy_and_says_what_changed(memcat, home, claude, codex):
    claude.conversation("work/acme-api", "Hello")
    claude.note("work/acme-api", "deploy.md", "Deploy on Fridays.")
    codex.thread("work/acme-api", "Hello"), codex.thread("work/globex", "Hello")
    policy = (
        "# Ours.\npolicies:\n  - {match: {kind: transcript}, retention: 90d}\n"
        "  - {match: {client: acme}, owner: dpo@example.com}  # keep\n"
        "  - {match: {client: acme, kind: transcript}, retention: 1y}\n"
    )
    write(memcat.config, policy)
    memcat("client", "add", "acme", "~/work/acme-*")
    assert memcat.config.read_text().startswith(policy)

    stores = by_location(memcat.json("scan"))

    project, pool = stores[str(claude.folder("work/acme-api"))], stores[str(codex.root)]
    assert (project["projects"], project["items"]) == ([str(home / "work/acme-api")], 2)
    assert project["policy"]["retention"] == {"memory": None, "transcript": "1y"}
    assert project["policy"]["owner"] == "dpo@example.com"
    assert "expires it after 30 days" in project["notes"][0]
    assert (pool["scope"], len(pool["projects"])) == ("pooled", 2)
    assert by_location(memcat.json("stores")) == stores
    assert "Deploy on Fridays." in memcat("show", project["id"]).out

    shutil.rmtree(codex.root)
    write(home / ".agents/skills/tidy/SKILL.md", "Tidy up.")
    again = memcat.json("scan")
    assert ([store["id"] for store in again["gone"]], len(again["new"])) == ([pool["id"]], 1)


def test_another_home_is_rebased_and_nothing_outside_it_is_read(memcat, home, claude, tmp_path):
    mine = claude.note("app", "a.md", NAME)
    backup = tmp_path / "backup/dev"
    folder = backup / ".claude/projects/-Users-dev-app"
    write(folder / "1.jsonl", f'{{"cwd":"/Users/dev/app"}}\n{{"cwd":"{home}"}}\n')
    theirs = write(backup / "app/CLAUDE.md", f"- {NAME}\n")
    link(backup / ".claude/CLAUDE.md", mine)
    moved = Claude(home, "moved")
    moved.conversation("app", NAME)
    env = {"CLAUDE_CONFIG_DIR": str(moved.root)}

    found = memcat.json("find", *HER, "--home", backup, env=env, expect=3)

    assert [hit["path"] for hit in found["hits"]] == [str(theirs)]
    assert [problem["code"] for problem in found["problems"]] == ["link"]
    assert found["home"] == str(backup)


def test_a_project_that_no_agent_recorded_needs_a_crawl(memcat, home):
    path = write(home / "src/deep/app/AGENTS.md", f"- {NAME}\n")

    assert memcat.json("find", *HER)["hits"] == []
    assert [hit["path"] for hit in memcat.json("find", *HER, "--crawl", home)["hits"]] == [
        str(path)
    ]


def test_the_example_policy_file_is_valid(memcat):
    clients = memcat.json("client", "list", "--config", REPOSITORY / "catalog.example.yaml")

    assert [client["name"] for client in clients["clients"]] == ["acme", "globex"]


def test_the_report_marks_pools_and_keeps_markup_as_text(memcat, claude, codex, tmp_path):
    claude.conversation("<b>app", "Hello"), codex.thread("other", "Hello")

    memcat("report", path := tmp_path / "report.html")

    page = path.read_text()
    assert page.count('class="tag pooled"') == 1
    assert "&lt;b&gt;app" in page
    assert "<b>app" not in page
