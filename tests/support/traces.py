"""Checks on what a purge left behind. Slow and plain on purpose, and free of memcat's code."""

import hashlib
import html
import os
import re
import shutil
import sqlite3
import stat
import subprocess
import tempfile
import unicodedata
import zlib
from contextlib import closing, suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import zstandard

GZIP = b"\x1f\x8b\x08"
ZSTD = b"\x28\xb5\x2f\xfd"
ZLIB = (b"\x78\x01", b"\x78\x5e", b"\x78\x9c", b"\x78\xda")
SQLITE = b"SQLite format 3\0"
GIT_PACK = b"PACK\0\0\0"


def traces(root, *needles, skip=()):
    """Each place under `root` (a folder or one file) that holds a needle, as "path: needle (how)".

    Needles match in any case, encoding and escaping, with no regard to word boundaries. Other
    spellings ("mueller", "Müller, Zoë") are needles of their own. `skip` holds paths or globs
    relative to `root`; a folder is skipped with all it holds. Nothing under `root` is changed.
    """
    assert needles and all(needles), "nothing to look for"
    found = []
    for name, path in _walk(root, skip):
        for how, data in _contents(path):
            found += [f"{name}: {needle} ({how})" for needle in needles_in(data, *needles)]
    return list(dict.fromkeys(found))


def needles_in(data, *needles):
    """The needles that some reading of `data` (bytes or text) holds."""
    if isinstance(data, str):
        data = data.encode("utf-8", "surrogatepass")
    readings = [_fold(text) for text in _readings(data)]
    spellings = {needle: (_fold(needle), _fold(needle).replace(" ", "+")) for needle in needles}
    return [n for n in needles if any(form in text for text in readings for form in spellings[n])]


class Entry(NamedTuple):
    sha256: str | None
    mode: int
    mtime_ns: int | None
    link: str | None


def snapshot(root, skip=()):
    """{relative path: Entry} for all under `root`. Folders carry no mtime: a rename moves it."""
    entries = {}
    for name, path in _walk(root, skip):
        info = path.lstat()
        regular = stat.S_ISREG(info.st_mode)
        entries[name] = Entry(
            sha256=hashlib.sha256(path.read_bytes()).hexdigest() if regular else None,
            mode=info.st_mode,
            mtime_ns=None if stat.S_ISDIR(info.st_mode) else info.st_mtime_ns,
            link=os.readlink(path) if path.is_symlink() else None,
        )
    return entries


def changed(before, after):
    """The paths that were added, removed or altered between two snapshots."""
    return sorted(name for name in {*before, *after} if before.get(name) != after.get(name))


def _walk(root, skip):
    root = Path(root)
    assert root.exists(), f"{root} does not exist"
    if not root.is_dir():
        return [(root.name, root)]
    patterns = [skip] if isinstance(skip, str | Path) else skip
    patterns = [os.path.relpath(p, root) if os.path.isabs(p) else p for p in patterns]
    patterns = [Path(pattern).as_posix() for pattern in patterns]

    def below(folder):
        for path in sorted(folder.iterdir()):
            name = path.relative_to(root).as_posix()
            if not any(name == pattern or fnmatch(name, pattern) for pattern in patterns):
                yield name, path
                if path.is_dir() and not path.is_symlink():
                    yield from below(path)

    return below(root)


def _contents(path):
    yield "name", os.fsencode(path.name)
    if path.is_symlink():
        yield "link target", os.fsencode(os.readlink(path))
    elif path.is_file():
        data = path.read_bytes()
        yield from _layers("bytes", data)
        if data.startswith(SQLITE):
            yield from _rows(path)
        if data.startswith(GIT_PACK):
            yield "packed git objects", _unpack_git(data)


def _layers(how, data):
    yield how, data
    for magic, name, unpacker in (
        (GZIP, "gzip", lambda: zlib.decompressobj(wbits=31)),
        (ZSTD, "zstd", lambda: zstandard.ZstdDecompressor().decompressobj()),
        (ZLIB, "zlib or loose git object", zlib.decompressobj),
    ):
        rest, plain = data, b""
        with suppress(zlib.error, zstandard.ZstdError):
            while rest.startswith(magic):  # one file may hold several frames
                stream = unpacker()
                plain += stream.decompress(rest)
                rest = stream.unused_data
        if plain:
            yield from _layers(f"{how}, {name}", plain)


def _rows(path):
    """Rows join what overflow pages split. Opening a database can change it, so use a copy."""
    with tempfile.TemporaryDirectory() as folder:
        for suffix in ("", "-wal"):
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{path}{suffix}", f"{folder}/copy{suffix}")
        # The raw pages of a damaged database have been searched already.
        with closing(sqlite3.connect(f"{folder}/copy")) as db, suppress(sqlite3.DatabaseError):
            db.text_factory = bytes
            tables = db.execute("select name, sql from sqlite_master where type = 'table'")
            for name, sql in tables.fetchall():
                with suppress(sqlite3.DatabaseError):
                    yield from _table(db, name.decode(), sql.lower())


def _table(db, name, sql):
    quoted = '"' + name.replace('"', '""') + '"'
    if re.search(rb"using\s+fts5\b", sql):  # its index drops the prefix shared by two words
        db.execute("drop table if exists temp.words")
        db.execute(f"create virtual table temp.words using fts5vocab(main, {quoted}, row)")
        words = db.execute("select term from temp.words").fetchall()
        yield f"full-text index {name}", b"|".join(word for (word,) in words)
    rows = db.execute(f"select * from {quoted}").fetchall()
    cells = [cell for row in rows for cell in row if isinstance(cell, bytes)]
    cells += [bytes.fromhex(c.decode()) for c in cells if re.fullmatch(rb"(?:[0-9a-fA-F]{2})+", c)]
    layers = [data for cell in cells for _, data in _layers("", cell)]
    yield f"table {name}", b"|".join(layers)


def _unpack_git(pack):
    """A repository of its own keeps out the objects of any alternate."""
    with tempfile.TemporaryDirectory() as folder:

        def git(*arguments, stdin=b""):
            command = ["git", "--git-dir", folder, *arguments]
            return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout

        git("init", "--bare", "--quiet")
        git("index-pack", "--stdin", stdin=pack)
        return git("cat-file", "--batch-all-objects", "--batch")


def _readings(data):
    texts = {data.decode("utf-8", "replace"), data.decode("cp1252", "replace")}
    if b"\0" in data or data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        for encoding in ("utf-16-le", "utf-16-be"):
            texts |= {data[start:].decode(encoding, "replace") for start in (0, 1)}
    texts |= {_unescape(text) for text in texts}
    return texts | {_undo_mojibake(text) for text in texts}


def _unescape(text):
    text = re.sub(r"\\+u([0-9a-fA-F]{4})", lambda match: chr(int(match[1], 16)), text)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = re.sub(r"\\+([23][0-7][0-7])", lambda match: chr(int(match[1], 8)), text)
    text = re.sub(r"\\+[nrt]", " ", text)
    text = re.sub(r'\\+(["/])', r"\1", text)
    return html.unescape(unquote(unquote(text)))


def _undo_mojibake(text):
    """UTF-8 that was read as Latin-1, or written as octal escapes."""
    pattern = "[\xc2-\xf4][\x80-\xbf]+"
    return re.sub(pattern, lambda m: m[0].encode("latin-1").decode("utf-8", "replace"), text)


def _fold(text):
    return " ".join(unicodedata.normalize("NFC", text.casefold()).split())
