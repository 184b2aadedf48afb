import shutil
import subprocess

import pytest

from memcat.sources.git import GitHistory, dropping, is_git_folder, tracked_history
from tests.sources.driving import (
    NEEDLES,
    TOMAS,
    ZOE,
    carry_out,
    erase,
    plan,
    search,
    store_at,
    triggers,
)
from tests.support.needs import need_program
from tests.support.traces import changed, snapshot, traces

FILLER = "".join(f"Line {n} is about {TOMAS}.\n" for n in range(200))


def git(folder, *arguments):
    command = [need_program("git"), "-C", folder, "-c", "user.name=A", "-c", "user.email=a@b.test"]
    return subprocess.run([*command, *arguments], check=True, capture_output=True).stdout


def repository(folder, *versions, name="notes.md", message="Save", options=()):
    folder.mkdir(exist_ok=True)
    git(folder, "init", *options)
    for text in versions:
        (folder / name).write_text(text, encoding="utf-8")
        git(folder, "add", ".")
        git(folder, "commit", "-m", message)
    return folder


def history(folder):
    return GitHistory(store_at(folder), folder / ".git")


@pytest.mark.parametrize("hashing", ["sha1", "sha256"])
@pytest.mark.parametrize("packed", [False, True])
def test_an_old_version_is_found_and_goes(tmp_path, packed, hashing):
    versions = (f"Call {ZOE}.\n{FILLER}", FILLER * 2)
    repository(tmp_path, *versions, options=[f"--object-format={hashing}"])
    if packed:
        git(tmp_path, "gc", "--aggressive")
    before = snapshot(tmp_path)
    [record], problems = search(history(tmp_path))
    assert record.where["object"] == git(tmp_path, "rev-parse", "@~:notes.md").decode().strip()
    assert not problems and changed(before, snapshot(tmp_path)) == []
    erase(history(tmp_path))
    assert traces(tmp_path, *NEEDLES) == []
    assert list(snapshot(tmp_path)) == ["notes.md"]


@pytest.mark.parametrize("place", [{"name": "zoe-mueller.md"}, {"message": f"Note {ZOE}"}])
def test_file_names_and_commit_messages_count(tmp_path, place):
    repository(tmp_path, "text", **place)
    git(tmp_path, "gc")
    assert any("object" in record.where for record in search(history(tmp_path))[0])


def test_a_name_only_in_a_compressed_index(tmp_path):
    repository(tmp_path)
    for name in ("zoe-m.md", "zoe-mueller.md"):
        (tmp_path / name).write_text("text")
    git(tmp_path, "add", ".")
    git(tmp_path, "update-index", "--index-version", "4")
    assert [record.where for record in search(history(tmp_path))[0]] == [{"file": "index"}]


def test_the_repository_behind_alternates_is_neither_read_nor_changed(tmp_path):
    own = repository(tmp_path / "own", f"Call {ZOE}.")
    shadow = repository(tmp_path / "shadow")
    (shadow / ".git/objects/info/alternates").write_text(str(own / ".git/objects"))
    assert search(history(shadow)) == ([], [])
    (shadow / "loose.md").write_text(f"Ask {ZOE}.", encoding="utf-8")
    git(shadow, "hash-object", "-w", "loose.md")
    before = snapshot(own)
    erase(history(shadow))
    assert changed(before, snapshot(own)) == []


def test_a_linked_git_folder_is_refused(tmp_path):
    own = repository(tmp_path / "own", f"Call {ZOE}.")
    (tmp_path / ".git").symlink_to(own / ".git")
    assert [problem.code for problem in search(history(tmp_path))[1]] == ["link"]
    assert is_git_folder(own / ".git") and not is_git_folder(tmp_path / ".git")


@pytest.mark.parametrize("packed", [False, True])
def test_damage_is_a_problem_and_the_rest_is_searched(tmp_path, packed):
    repository(tmp_path, f"Call {ZOE}.", FILLER)
    if packed:
        git(tmp_path, "gc")
    tip = git(tmp_path, "rev-parse", "@").decode().strip()
    [file] = tmp_path.glob(".git/objects/" + ("pack/*.pack" if packed else f"{tip[:2]}/{tip[2:]}"))
    data = file.read_bytes()
    file.chmod(0o600)
    file.write_bytes(data[:30] + bytes(20) + data[50:])
    records, problems = search(history(tmp_path))
    assert records and [problem.code for problem in problems] == ["corrupt"]
    erase(history(tmp_path))


def test_a_rerun_finds_what_an_interrupted_purge_left(tmp_path, monkeypatch):
    original = repository(tmp_path / "original", f"Call {ZOE}.", FILLER)
    git(original, "gc")
    remove = dropping._remove
    for stop in range(1, 200):
        folder = shutil.copytree(original, tmp_path / str(stop))
        calls = iter(range(stop - 1))

        def failing(path, calls=calls):
            if next(calls, None) is None:
                raise OSError("interrupted")
            remove(path)

        monkeypatch.setattr(dropping, "_remove", failing)
        results = carry_out(history(folder), plan(history(folder)))
        if results[0].outcome == "erased":
            break
        if (folder / ".git").exists():
            git(folder, "status")
        assert search(history(folder))[0] or not traces(folder, *NEEDLES)
    assert 5 < stop < 199


def test_history_of_a_tracked_file(tmp_path):
    repository(tmp_path, f"Call {ZOE}.", "Nobody.")
    repository(tmp_path, FILLER, name="other.md")
    git(tmp_path, "gc")
    before = snapshot(tmp_path)
    assert tracked_history(tmp_path / "notes.md", triggers())
    assert not tracked_history(tmp_path / "other.md", triggers())
    assert not tracked_history(tmp_path / "untracked.md", triggers())
    assert changed(before, snapshot(tmp_path)) == []
