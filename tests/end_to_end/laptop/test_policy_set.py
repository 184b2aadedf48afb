"""`memcat policy set`, `unset` and `show`."""

import pytest
import yaml

from memcat.policy.setting import set_field

WRITTEN = """\
# Agreed with legal.
---
policies:
  - match: {kind: transcript}  # chats
    retention: 90d
"""
CHATS, ACME = {"kind": "transcript"}, {"client": "acme"}


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "policy.yaml").write_text(WRITTEN)
    return path


def test_a_field_is_changed_in_place_and_can_be_removed(memcat, file):
    memcat("policy", "set", "retention", "30d", "--kind", "transcript", "--config", file)
    assert file.read_text() == WRITTEN.replace("90d", "30d")

    run = memcat("policy", "set", "retention", "1y", "--config", file)
    assert "still decides for kind transcript" in run.out
    memcat("policy", "set", "purpose", "no", "--agent", "codex", "--config", file)
    memcat("policy", "set", "refuse-poisoning", "high", "--config", file)
    memcat("policy", "unset", "retention", "--config", file)

    settings = memcat.json("policy", "show", "--config", file)["settings"]
    assert [tuple(each.values()) for each in settings] == [
        ("retention", ["30d"], CHATS),
        ("purpose", ["no"], {"agent": "codex"}),
        ("refuse-poisoning", ["high"], {}),
        ("refuse-secret", ["medium"], {}),
    ]
    assert "# Agreed with legal." in file.read_text() and "# chats" in file.read_text()


def test_a_new_file_gives_a_store_its_retention(memcat, home):
    (home / ".claude/projects/-srv-shop/memory").mkdir(parents=True)
    (home / ".claude/projects/-srv-shop/memory/a.md").write_text("The till closes at six.\n")
    (store,) = [s for s in memcat.json("scan")["stores"] if "memory" in s["kinds"]]
    memcat("policy", "set", "retention", "6w", "--store", store["id"])
    (store,) = [s for s in memcat.json("scan")["stores"] if s["id"] == store["id"]]
    assert store["policy"]["retention"]["memory"] == "6w"


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ([CHATS, {}], [{}, CHATS]),
        ([{}, CHATS, {}], [{}, CHATS]),
        ([CHATS | ACME, {}, ACME], [{}, ACME, CHATS | ACME]),
        ([CHATS, ACME], [CHATS, ACME]),
    ],
)
def test_an_exception_outlasts_a_wider_rule(tmp_path, order, expected):
    for match in order:
        set_field(tmp_path / "new.yaml", "retention", ["1y"], match)
    rules = yaml.safe_load((tmp_path / "new.yaml").read_text())["policies"]
    assert [rule.get("match", {}) for rule in rules] == expected


@pytest.mark.parametrize(
    ("command", "hint"),
    [
        ("set retention soon", "90d"),
        ("set retension 90d", "'retention'"),
        ("set retention 90d --kind chats", "transcript"),
        ("set retention 90d --agent claude", "claude-code"),
        ("set retention 90d --client acme", "client add"),
        ("set retention 90d --store nowhere", "memcat scan"),
        ("set readers ann", "user:"),
        ("set refuse-secret never", "high"),
        ("set refuse-secret high --kind memory", "--kind"),
        ("unset owner", "policy show"),
    ],
)
def test_a_mistake_leaves_the_file_alone(memcat, file, command, hint):
    assert hint in memcat("policy", *command.split(), "--config", file, expect=2).err
    assert file.read_text() == WRITTEN
