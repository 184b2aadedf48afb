"""Work in a git worktree is the work of its repository's client."""

import json

import pytest


@pytest.fixture
def worktree(laptop):
    entry = laptop.acme / ".git/worktrees/copy"
    entry.mkdir(parents=True)
    tree = laptop.write(".codex/worktrees/a1/copy/.git", f"gitdir: {entry}\n").parent
    start = {"type": "session_meta", "payload": {"id": "copy", "cwd": str(tree)}}
    laptop.write(laptop.rollout(tree), json.dumps(start) + "\n")
    return tree


def test_the_guard_keeps_clients_apart(worktree, guarded):
    assert guarded.codex(worktree, f"cat {guarded.memory(guarded.acme)}/MEMORY.md") is None
    assert "other-client" in guarded.codex(
        worktree, f"cat {guarded.memory(guarded.globex)}/MEMORY.md"
    )
    assert "other-client" in guarded.codex(guarded.globex, f"cat {guarded.rollout(worktree)}")


def test_it_gets_a_wall_and_has_its_repositorys_trust(laptop, memcat, worktree):
    projects = (laptop.acme, laptop.globex)
    trust = "".join(f'[projects."{each}"]\ntrust_level = "trusted"\n' for each in projects)
    config = laptop.write(".codex/config.toml", trust)
    memcat("wall", "--apply")
    assert "use_memories = false" in (worktree / ".codex/config.toml").read_text()
    assert config.read_text() == trust
