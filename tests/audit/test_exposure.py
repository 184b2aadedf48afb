import subprocess

from tests.support.needs import need_program


def rules(laptop, expect=1):
    return {
        (f["rule"], f["severity"]) for f in laptop.findings("--check", "exposure", expect=expect)
    }


def test_a_store_is_open_only_if_every_folder_on_the_way_is(laptop):
    note = laptop.write(laptop.note("shop", "a.md"), "Use tabs.")
    note.chmod(0o644)
    for folder in note.parents[:4]:
        folder.chmod(0o755)
    assert rules(laptop, expect=0) == set()
    laptop.home.chmod(0o755)
    assert rules(laptop) == {("readable-by-others", "medium")}
    note.parent.chmod(0o777)
    assert ("writable-by-others", "high") in rules(laptop)


def test_a_repository_counts_unless_it_ignores_the_store(laptop):
    def git(*arguments):
        subprocess.run([need_program("git"), "-C", laptop.home, *arguments], check=True)

    talk = laptop.talk()
    laptop.write(".claude/CLAUDE.md", "Instructions are meant to be shared.")
    git("init", "-q")
    assert rules(laptop) == {("git-repository", "medium")}
    laptop.write(".gitignore", ".claude/projects/\n")
    assert rules(laptop, expect=0) == set()
    git("add", "-f", talk.path)
    assert rules(laptop) == {("git-repository", "high")}


def test_the_history_that_codex_keeps_itself_is_no_exposure(laptop):
    laptop.write(".codex/memories/MEMORY.md", "Use tabs everywhere.")
    subprocess.run([need_program("git"), "init", "-q", laptop.home / ".codex/memories"], check=True)
    assert rules(laptop, expect=0) == set()


def test_a_store_linked_into_a_synced_folder(laptop):
    (synced := laptop.home / "Dropbox/claude").mkdir(parents=True)
    (laptop.home / ".claude").symlink_to(synced)
    laptop.talk()
    assert rules(laptop) == {("synced-folder", "medium")}


def test_a_linked_file_is_judged_where_it_lies(laptop):
    rules_file = laptop.write("shared/rules.md", "Use tabs.")
    laptop.talk()
    (laptop.home / ".claude/CLAUDE.md").symlink_to(rules_file)
    (laptop.home / ".claude").chmod(0o700)
    laptop.home.chmod(0o755)
    rules_file.parent.chmod(0o777)
    assert rules(laptop) == {("writable-by-others", "high")}
    rules_file.parent.chmod(0o1777)
    assert rules(laptop, expect=0) == set()


def test_a_hold_that_the_agents_clean_up_will_break(laptop, memcat):
    talk = laptop.talk()
    laptop.talk("other")
    memcat.configure(clients={"acme": {"projects": [talk.cwd]}})
    memcat("hold", "add", "--client", "acme", "--reason", "dispute")
    finding = laptop.finding()
    assert (finding["rule"], finding["path"]) == ("hold-expires", str(talk.path.parent))
    assert "30 days" in finding["reason"]
    laptop.write(".claude/settings.json", '{"cleanupPeriodDays": 36500}')
    assert rules(laptop, expect=0) == set()
