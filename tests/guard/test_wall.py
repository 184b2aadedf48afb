"""`memcat wall`. The end-to-end tests show that the real agents obey its settings."""

import json
import tomllib

import pytest

from tests.support.traces import snapshot

OWN_FILES = [".local", ".config"]


def contents(laptop):
    return {name: (e.sha256, e.mode) for name, e in snapshot(laptop.home, OWN_FILES).items()}


def trust(laptop, *projects):
    with (laptop.home / ".codex/config.toml").open("a") as config:
        config.writelines(f'\n[projects."{p}"]\ntrust_level = "trusted"\n' for p in projects)


def toml(path):
    return tomllib.loads(path.read_text(encoding="utf-8-sig"))


@pytest.mark.parametrize(
    "text",
    [
        "# Team settings\nmodel = 'small'  # cheaper\n",
        "[memories]\nuse_memories = true  # handy\n\n# Tools\n[tools]\nweb = false\n",
        "\ufeffmemories.use_memories = true\r\nfeatures = { apps = true }\r\n",
        "model = 'small'",
    ],
    ids=["comments", "already set", "dotted, from Windows", "no last newline"],
)
def test_apply_keeps_other_settings_and_undo_restores_them(laptop, memcat, text):
    trust(laptop, laptop.acme, laptop.globex)
    config = laptop.write(laptop.acme / ".codex/config.toml", text)
    before = contents(laptop)
    assert "memories.use_memories = false" in memcat("wall").text
    assert contents(laptop) == before

    assert {s["state"] for s in memcat.json("wall", "--apply")["settings"]} == {"applied"}
    for project in (laptop.acme, laptop.globex):
        memories = toml(project / ".codex/config.toml")["memories"]
        assert memories == {"use_memories": False, "generate_memories": False}
    for line in text.lstrip("\ufeff").splitlines():
        assert line.partition("#")[2] in config.read_text()
    assert contents(laptop)[".codex/config.toml"] == before[".codex/config.toml"]
    assert {s["state"] for s in memcat.json("wall", "--apply")["settings"]} == {"in-place"}

    memcat("wall", "--undo")
    assert config.read_bytes() == text.encode()
    assert contents(laptop) == before
    assert "no walls" in memcat("wall", "--undo").text


def test_undo_keeps_what_the_user_changed_since(laptop, memcat):
    memcat("wall", "--apply")
    config = laptop.acme / ".codex/config.toml"
    edited = config.read_text().replace("use_memories = false", "use_memories = true")
    config.write_text(f"model = 'small'\n{edited}")
    laptop.write(memcat.config, "clients: [")
    assert "left as you changed it" in memcat("wall", "--undo").text
    assert toml(config) == {"model": "small", "memories": {"use_memories": True}}


def test_the_pool_is_closed_to_all_until_each_project_is_trusted(laptop, memcat):
    config = laptop.home / ".codex/config.toml"
    trust(laptop, laptop.acme)
    assert f"does not trust: {laptop.globex}" in memcat("wall", "--apply").text
    assert toml(config)["memories"]["use_memories"] is False
    trust(laptop, laptop.globex)
    memcat("wall", "--apply")
    assert "memories" not in toml(config)
    assert toml(laptop.globex / ".codex/config.toml")["memories"]["use_memories"] is False


def test_only_claude_projects_that_share_a_memory_are_moved(laptop, memcat):
    twins = [laptop.add_project(name) for name in ("shop.eu", "shop-eu")]
    for client, project in zip(("acme", "globex"), twins, strict=True):
        memcat("client", "add", client, project)
    memcat("wall", "--apply")
    files = [project / ".claude/settings.local.json" for project in twins]
    assert len({json.loads(file.read_text())["autoMemoryDirectory"] for file in files}) == 2
    assert not (laptop.acme / ".claude").exists()


def test_clients_that_share_a_repository_are_parted(laptop, memcat):
    shared = laptop.add_project("agency")
    for client in ("acme", "globex"):
        (shared / client).mkdir()
    clients = {name: {"projects": [str(shared / name)]} for name in ("acme", "globex", "initech")}
    memcat.configure(clients=clients)
    walls = memcat.json("wall")
    moved = [s["path"] for s in walls["settings"] if s["agent"] == "claude-code"]
    assert moved == [str(shared / c / ".claude/settings.local.json") for c in ("acme", "globex")]
    assert [limit["path"] for limit in walls["limits"]] == ["initech"]


def test_a_client_with_a_codex_home_of_its_own_keeps_its_memory(laptop, memcat):
    rollout = laptop.rollout(laptop.acme)
    laptop.write(f".codex-acme/sessions/{rollout.name}", rollout.read_text())
    rollout.unlink()
    (laptop.home / ".codex/memories/rollout_summaries/acme.md").unlink()
    trust(laptop, laptop.globex)
    paths = {setting["path"] for setting in memcat.json("wall")["settings"]}
    assert paths == {str(laptop.globex / ".codex/config.toml")}


def test_a_bad_file_is_reported_and_the_other_walls_are_made(laptop, memcat):
    config = laptop.write(laptop.acme / ".codex/config.toml", "[memories")
    (problem,) = memcat.json("wall", "--apply", expect=3)["problems"]
    assert problem["path"] == str(config)
    assert config.read_text() == "[memories"
    assert (laptop.globex / ".codex/config.toml").exists()


def test_it_needs_clients_and_one_direction(memcat):
    assert "client add" in memcat("wall", expect=2).text
    memcat("wall", "--apply", "--undo", expect=2)
