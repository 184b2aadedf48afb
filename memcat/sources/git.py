"""Git history that an agent owns: searched object by object, and erased by dropping it whole."""

from __future__ import annotations

import os
import re
import shutil
import stat
import tempfile
import time
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memcat import formats
from memcat.model import Kind, Limit, Problem, Store, timestamp
from memcat.records import Change, Hint, Part, Prefilter, Record, Result, Source, as_problem

if TYPE_CHECKING:
    from dulwich.repo import Repo

Content = tuple[dict[str, Any], bytes | Path]  # where it is, and what it says
_LOOSE = re.compile(r"[0-9a-f]{2}/(?:[0-9a-f]{38}|[0-9a-f]{62}|tmp_obj_\w+)")
_ONLY_HASHES = (".idx", ".rev", ".bitmap", ".mtimes", ".graph", "-pack-index", "commit-graph")
_PACKED_TREE, _MOST_IN_MEMORY = 2, 32 << 20
_ERASING, _EMPTIED = "memcat-erasing", ".memcat-emptied"
_HISTORY_SECONDS = 2.0


def is_git_folder(path: Path) -> bool:
    """A `.git` folder, whatever is left of it, or a bare repository. Never a link."""
    if os.path.islink(path) or not os.path.isdir(path):
        return False
    is_bare = os.path.isfile(path / "HEAD") and os.path.isdir(path / "refs")
    return path.name == ".git" or (is_bare and os.path.isdir(path / "objects"))


class GitHistory(Source):
    """Only the folder's own files are read: `alternates` may point into the user's repository."""

    def __init__(
        self, store: Store, git_dir: Path, *, kind: Kind = "cache", projects: tuple[str, ...] = ()
    ) -> None:
        super().__init__(store)
        self.git_dir, self.kind, self.projects = git_dir, kind, projects

    def history(self) -> Record:
        """The record that stands for the whole repository."""
        record = self._record({"git": "history"})
        record.modified = max((status.st_mtime for _, status in self._files([])), default=None)
        return record

    def measure(self) -> Iterable[Problem]:
        problems: list[Problem] = []
        stats = [status for _, status in self._files(problems)]
        self.store.items, self.store.bytes = len(stats), sum(status.st_size for status in stats)
        self.store.modified = timestamp(max(s.st_mtime for s in stats)) if stats else None
        return problems

    def records(self, hint: Hint) -> Iterator[Record | Problem | Limit]:
        if self.git_dir.is_symlink():
            yield self._link_problem()
        elif hint.triggers is None and self.git_dir.exists():
            yield self.history()
        elif hint.triggers is not None:
            problems: list[Problem] = []
            for file, status in self._files(problems):
                yield from self._search(file, hint.triggers)
                hint.advance(status.st_size)
            yield from problems

    def apply(self, changes: Sequence[Change]) -> Iterator[Result]:
        problem = self._link_problem() if self.git_dir.is_symlink() else None
        try:
            if changes and not problem:
                _drop(self.git_dir, {change.record.key for change in changes})
        except OSError as error:
            problem = as_problem(error, self.store.id, str(self.git_dir))
        return (Result(change, "failed" if problem else "erased", problem) for change in changes)

    def _search(self, file: Path, triggers: Prefilter) -> Iterator[Record | Problem]:
        try:
            for where, content in _contents(file, file.relative_to(self.git_dir).as_posix()):
                if formats.fires(content, triggers):
                    yield self._record(where, [Part("content", content)], file.name)
        except (PermissionError, FileNotFoundError) as error:
            yield as_problem(error, self.store.id, str(file))
        except Exception:  # dulwich raises many kinds on damaged data
            reason = "A git object is damaged, so it could not be searched in full."
            step = f"Delete {self.git_dir} and run again. The agent starts a new history."
            yield Problem("corrupt", self.store.id, str(file), reason, step)

    def _record(self, where: dict[str, Any], parts: Sequence[Part] = (), key: str = "") -> Record:
        record = Record(str(self.git_dir), self.kind, parts, where, key, editing="whole", via=self)
        record.projects = self.projects
        return record

    def _link_problem(self) -> Problem:
        reason = "The git folder is a link, and may lead to a repository of your own."
        step = "Check that repository yourself, or remove the link."
        return Problem("link", self.store.id, str(self.git_dir), reason, step)

    def _files(self, problems: list[Problem]) -> Iterator[tuple[Path, os.stat_result]]:
        def note(error: OSError) -> None:
            if not isinstance(error, FileNotFoundError):
                problems.append(as_problem(error, self.store.id, error.filename))

        for folder, _, names in os.walk(self.git_dir, onerror=note):
            for file in (Path(folder, name) for name in sorted(names)):
                try:
                    if stat.S_ISREG((status := file.lstat()).st_mode):
                        yield file, status
                except OSError as error:
                    note(error)


def _contents(file: Path, name: str) -> Iterator[Content]:
    if _LOOSE.fullmatch(f"{file.parent.name}/{file.name}"):
        yield from _loose(file)
    elif file.parent.name == "pack" and (file.suffix == ".pack" or "tmp_pack" in file.name):
        yield from _packed(file)
    elif not name.endswith(_ONLY_HASHES):
        yield {"file": name, "part": "name"}, os.fsencode(name)
        is_index = file.name in ("index", "index.lock") or file.name.startswith("sharedindex.")
        yield {"file": name}, (is_index and _index_names(file)) or file


def _loose(file: Path) -> Iterator[Content]:
    where, stream = {"object": file.parent.name + file.name}, zlib.decompressobj()
    data = bytearray()
    with file.open("rb") as packed, suppress(zlib.error):
        while len(data) < _MOST_IN_MEMORY and (chunk := packed.read(512 if not data else 8192)):
            data += stream.decompress(chunk)
    if len(data) >= _MOST_IN_MEMORY:
        yield where, file  # the formats unpack it as a stream
        return
    header, _, body = bytes(data).partition(b"\0")
    hash_size = 32 if len(file.name) == 62 else 20
    yield where, _tree_names(body, hash_size) if header.startswith(b"tree ") else body
    if not stream.eof:
        raise EOFError


def _packed(file: Path) -> Iterator[Content]:
    from dulwich.object_format import SHA1, SHA256
    from dulwich.pack import Pack, PackData, UnpackedObjectIterator

    hashing = SHA256 if len(file.stem) == len("pack-") + 64 else SHA1

    def content(sha: str, kind: int | None, body: bytes) -> Content:
        is_tree = kind == _PACKED_TREE
        return {"object": sha}, _tree_names(body, hashing.oid_length) if is_tree else body

    seen = set()
    try:
        with closing(PackData(file, hashing)) as data:
            for item in UnpackedObjectIterator.for_pack_data(data):
                seen.add(sha := item.sha().hex())
                yield content(sha, item.obj_type_num, b"".join(item.obj_chunks or ()))
    except Exception:
        # The pack's own index still leads to the objects beyond the damage.
        with closing(Pack(str(file.with_suffix("")), object_format=hashing)) as pack:
            for name in (name for name in pack if name.decode() not in seen):
                with suppress(Exception):
                    yield content(name.decode(), *pack.get_raw(name))
        raise


def _tree_names(tree: bytes, hash_size: int) -> bytes:
    return b"\n".join(re.findall(rb"(?s)[0-7]+ ([^\0]*)\0.{%d}" % hash_size, tree))


def _index_names(file: Path) -> bytes:
    """In the raw file a name runs into the bytes before it, and may share a prefix."""
    from dulwich.index import read_index

    with file.open("rb") as index, suppress(Exception):
        return b"\n".join(entry.name for entry in read_index(index)) + b"\n" + index.read()
    return b""


def _drop(git_dir: Path, last: Collection[str]) -> None:
    """Remove a repository so that, wherever this stops, git can use it and a rerun finds the rest.

    All history moves to a folder inside it, refs before objects, which leaves a valid repository
    without commits. The files named in `last` hold the hits, and are the last to go.
    """
    emptied = git_dir.with_name(git_dir.name + _EMPTIED)
    _remove(emptied)
    if not git_dir.exists():
        return
    erasing, head = git_dir / _ERASING, git_dir / "HEAD"
    if erasing.is_symlink():
        erasing.unlink()
    erasing.mkdir(exist_ok=True)
    aside = Path(tempfile.mkdtemp(dir=erasing))
    if head.is_file() and not head.read_bytes().startswith(b"ref:"):
        (aside / "HEAD").write_text("ref: refs/heads/main\n")
        os.replace(aside / "HEAD", head)
    skeleton = ("HEAD", "config", "refs", "objects", _ERASING)
    for folder, kept in ((git_dir, skeleton), (git_dir / "refs", ()), (git_dir / "objects", ())):
        if folder.is_dir() and not folder.is_symlink():
            target = Path(tempfile.mkdtemp(dir=aside))
            for entry in [entry for entry in folder.iterdir() if entry.name not in kept]:
                entry.rename(target / entry.name)
    files = [Path(folder, name) for folder, _, names in os.walk(erasing) for name in names]
    for file in sorted(files, key=lambda file: file.name in last):
        _remove(file)
    _remove(erasing)
    git_dir.rename(emptied)
    _remove(emptied)


def remove_emptied(paths: Iterable[str]) -> None:
    """The shell of a dropped repository, if a killed purge left one among these paths."""
    for shell in {path.partition(_EMPTIED)[0] + _EMPTIED for path in paths if _EMPTIED in path}:
        _remove(Path(shell))


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
        return
    if os.name == "nt" and path.is_file() and not path.is_symlink():
        path.chmod(stat.S_IWRITE)  # git's objects are read-only
    path.unlink(missing_ok=True)


def tracked_history(repository_file: Path, triggers: Prefilter) -> bool:
    """Whether a committed version of a file in the user's own repository fires the triggers.

    Only reads. A tracked file whose history is too long to finish in time counts as firing.
    """
    file = Path(os.path.realpath(repository_file))
    root = next((folder for folder in file.parents if os.path.exists(folder / ".git")), None)
    if root is None:
        return False
    from dulwich.repo import Repo

    name = os.fsencode(file.relative_to(root).as_posix())
    deadline = time.monotonic() + _HISTORY_SECONDS
    with suppress(Exception), closing(Repo(str(root))) as repository:
        for version in _versions(repository, name):
            if version and formats.fires(version, triggers):
                return True
            if time.monotonic() > deadline:
                return name in repository.open_index()
    return False


def _versions(repository: Repo, name: bytes) -> Iterator[bytes]:
    """For each commit on any ref, the file's content if it is one not yet seen, else b""."""
    from dulwich.errors import NotTreeError
    from dulwich.object_store import tree_lookup_path
    from dulwich.objects import Commit, Tag

    waiting, seen = list(repository.get_refs().values()), set()
    for sha in waiting:
        if sha in seen or sha not in repository.object_store:  # a shallow clone lacks parents
            continue
        seen.add(sha)
        item, content = repository[sha], b""
        if isinstance(item, Tag):
            waiting.append(item.object[1])
        elif isinstance(item, Commit):
            waiting.extend(item.parents)
            with suppress(KeyError, NotTreeError):
                _, blob = tree_lookup_path(repository.__getitem__, item.tree, name)
                content = b"" if blob in seen else repository[blob].as_raw_string()
                seen.add(blob)
        yield content
