import memcat
from memcat.erasure.selectors.project import Projects
from tests.end_to_end.laptop.home import write


def test_a_note_that_goes_during_the_search_does_not_stop_a_purge(home, codex, monkeypatch):
    thread, rollout = codex.thread("acme", "Hello")
    note = write(
        codex.root / "memories/rollout_summaries/a.md", f"thread_id: {thread}\n\n- A fact\n"
    )
    conclude = Projects.conclude

    def after_another_purge(selector, targets):
        note.unlink(missing_ok=True)
        return conclude(selector, targets)

    monkeypatch.setattr(Projects, "conclude", after_another_purge)

    assert memcat.purge(projects=[home / "acme"])["status"] == "complete"
    assert not rollout.exists()
