"""Finding what a full-text index remembers beyond the rows, and making it forget."""

from __future__ import annotations

import sqlite3
import string
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from memcat.records import SourceError
from memcat.sources.sqlite.connect import lenient, quoted
from memcat.sources.sqlite.rows import as_text, searchable
from memcat.sources.sqlite.schema import Virtual
from memcat.sources.sqlite.segments import Posting, postings

Phrase = tuple[bytes, ...]


class Entry(NamedTuple):
    """A document that an index holds although no row explains it."""

    index_name: str
    document: int
    phrase: Phrase


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


class Tokenizer:
    """Splits text as an index does, or as the default does if its tokenizer is missing."""

    def __init__(self, index: Virtual) -> None:
        self._is_fts5 = index.module == "fts5"
        self._memory = sqlite3.connect(":memory:", isolation_level=None)
        self._memory.text_factory = bytes
        try:
            self._create(index.options.get("tokenize", []))
        except sqlite3.OperationalError:
            self._create(["unicode61"])

    def _create(self, settings: list[str]) -> None:
        if self._is_fts5:
            tokenize = "".join(settings) or "unicode61"
            self._memory.executescript(
                f"CREATE VIRTUAL TABLE t USING fts5(x, content='', tokenize={tokenize});"
                "CREATE VIRTUAL TABLE tokens USING fts5vocab(t, instance)"
            )
        else:
            arguments = ", ".join(settings) or "simple"
            self._memory.execute(f"CREATE VIRTUAL TABLE t USING fts3tokenize({arguments})")

    def split(self, value: object) -> Phrase:
        run, text = self._memory.execute, (searchable(as_text(value)),)
        if not self._is_fts5:
            return tuple(
                t for (t,) in run("SELECT token FROM t WHERE input = CAST(? AS TEXT)", text)
            )
        run("INSERT INTO t(t) VALUES ('delete-all')")
        run("INSERT INTO t(rowid, x) VALUES (1, CAST(? AS TEXT))", text)
        return tuple(term for (term,) in run("SELECT term FROM tokens ORDER BY offset"))

    def terms(self, values: Sequence[object]) -> set[bytes]:
        return {term for value in values for term in self.split(value)}

    def close(self) -> None:
        self._memory.close()


def documents_with(
    connection: sqlite3.Connection, index: Virtual, phrases: Collection[Phrase]
) -> Iterator[tuple[int, Phrase]]:
    phrases, candidates = _with_all_terms(connection, index, phrases)
    if not phrases:
        return
    places: dict[bytes, dict[int, set[tuple[int, int]]]] = defaultdict(lambda: defaultdict(set))
    for posting in postings(connection, index, {term for phrase in phrases for term in phrase}):
        if posting.document in candidates:
            places[posting.term][posting.document].update(posting.places)
    for phrase in phrases:
        for document, starts in list(places[phrase[0]].items()):
            if not all(document in places[term] for term in phrase):
                continue
            if not starts or any(
                all(
                    (column, at + step) in places[term][document]
                    for step, term in enumerate(phrase)
                )
                for column, at in starts
            ):
                yield document, phrase


def _with_all_terms(
    connection: sqlite3.Connection, index: Virtual, phrases: Collection[Phrase]
) -> tuple[list[Phrase], set[int]]:
    """The phrases of which a document has every term, and those documents.

    A trigram of a name can stand in every document, so its places would not fit in memory.
    """
    documents: dict[bytes, array[int]] = defaultdict(lambda: array("q"))
    for posting in postings(connection, index, {term for phrase in phrases for term in phrase}):
        documents[posting.term].append(posting.document)
    found, candidates = [], set()
    for phrase in phrases:
        rarest, *others = sorted((documents[term] for term in phrase), key=len)
        if own := set(rarest).intersection(*others):
            found.append(phrase)
            candidates |= own
    return found, candidates


def _indexed_cells(connection: sqlite3.Connection, index: Virtual, document: int) -> list[object]:
    """The row that a document stands for; nothing if it is gone or the index has no content."""
    if index.content == index.name:
        query = f"SELECT * FROM {index.shadow('content')} WHERE rowid = ?"
    elif index.content:
        columns, key = ", ".join(map(quoted, index.columns)), index.option("content_rowid", "rowid")
        query = f"SELECT {columns} FROM {quoted(index.content)} WHERE {quoted(key)} = ?"
    else:
        return []
    try:
        if "uncompress" in index.options:
            query = f"SELECT * FROM {quoted(index.name)} WHERE rowid = ?"
        return list(connection.execute(query, (document,)).fetchone() or ())
    except sqlite3.OperationalError:  # the content table was dropped or altered
        return []


def stale_entries(
    connection: sqlite3.Connection, index: Virtual, spellings: Sequence[Sequence[str]]
) -> Iterator[tuple[Entry, str]]:
    """Documents that hold a spelling which their row does not, each with that spelling."""
    with closing(Tokenizer(index)) as tokenizer:
        texts = {text for words in spellings for text in _written(words, index)}
        phrases = {tokenizer.split(text): text for text in sorted(texts)}
        phrases.pop((), None)
        for document, phrase in documents_with(connection, index, phrases):
            if not tokenizer.terms(_indexed_cells(connection, index, document)) >= set(phrase):
                yield Entry(index.name, document, phrase), phrases[phrase]


def _written(words: Sequence[str], index: Virtual) -> Iterator[str]:
    """The ways to write these words that the index may tell apart."""
    yield " ".join(words)
    yield " ".join(word.capitalize() for word in words)  # some tokenizers fold only ASCII
    if index.option("tokenize").startswith("trigram") or "tokenchars" in index.option("tokenize"):
        yield from (joint.join(words) for joint in (".", "_", "-", ", "))
        for at in range(1, len(words) - 1):
            for joint in "._-":
                yield f"{joint.join(words[:at])}@{'.'.join(words[at:])}"


def command(connection: sqlite3.Connection, name: str, order: str) -> None:
    connection.execute(f"INSERT INTO {quoted(name)}({quoted(name)}) VALUES (?)", (order,))


def unusable(index: Virtual) -> SourceError:
    reason = (
        f"The full-text index {index.name} needs a tokenizer or an option that is missing here."
    )
    return SourceError(
        "unsupported", reason, "Erase it with the application that owns the database."
    )


def rebuild(connection: sqlite3.Connection, index: Virtual) -> bool:
    """Index the content afresh. False if there is no content to do it from."""
    if not index.content:
        return False
    connection.execute("SAVEPOINT rebuild")
    try:
        command(connection, index.name, "rebuild")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
            raise
        connection.execute("ROLLBACK TO rebuild")
        return False
    return True


def contents(
    connection: sqlite3.Connection, index: Virtual, documents: Collection[int]
) -> dict[int, list[Posting]]:
    found = defaultdict(list)
    for posting in postings(connection, index):
        if posting.document in documents:
            found[posting.document].append(posting)
    return found


def forget(connection: sqlite3.Connection, index: Virtual, documents: Collection[int]) -> None:
    """Remove documents from an index that cannot look their text up."""
    if not index.usable:
        raise unusable(index)
    if index.option("contentless_delete") == "1":
        query = f"DELETE FROM {quoted(index.name)} WHERE rowid = ?"
        connection.executemany(query, [(document,) for document in documents])
        command(connection, index.name, "optimize")
        return
    # Deleting needs the document's text, and only its tokens are left. A stemmer would change
    # them again, so the work is done in a twin of the index that takes tokens as they are.
    shadows = _make_twin(connection, index)
    for suffix in shadows:
        _copy(connection, f"main.{index.shadow(suffix)}", f"temp.twin_{suffix}")
    columns = "".join(f", c{number}" for number in range(len(index.columns)))
    slots = ", ?" * len(index.columns)
    for document, found in contents(connection, index, documents).items():
        if not _is_live(connection, found):
            continue
        cells = (document, *_rewritten(index, found))
        if index.module == "fts5":
            query = f"INSERT INTO twin(twin, rowid{columns}) VALUES ('delete', ?{slots})"
            connection.execute(query, cells)
        else:
            connection.execute(f"INSERT INTO twin_text(rowid{columns}) VALUES (?{slots})", cells)
            connection.execute("DELETE FROM twin WHERE docid = ?", (document,))
    connection.execute("SAVEPOINT flush")  # writes out the tokens that are still in memory
    command(connection, "twin", "optimize")
    connection.execute("RELEASE flush")
    for suffix in shadows:
        _copy(connection, f"temp.twin_{suffix}", f"main.{index.shadow(suffix)}")
    connection.execute("DROP TABLE temp.twin")
    connection.execute("DROP TABLE temp.twin_text")


def _is_live(connection: sqlite3.Connection, found: list[Posting]) -> bool:
    query = "SELECT 1 FROM twin WHERE twin MATCH ? AND rowid = ?"
    return any(
        connection.execute(
            query, ('"' + lenient(term).replace('"', '""') + '"', document)
        ).fetchone()
        for term, document, _ in found
    )


def _make_twin(connection: sqlite3.Connection, index: Virtual) -> list[str]:
    columns = ", ".join(f"c{number}" for number in range(len(index.columns)))
    options: dict[str, str] = {
        name: index.option(name)
        for name in ("prefix", "detail", "columnsize", "order", "matchinfo")
        if name in index.options
    }
    if index.module != "fts5":
        options["content"] = "twin_text"
    elif index.option("tokenize").startswith("trigram"):
        options |= {"content": "", "tokenize": index.option("tokenize")}
    else:
        options |= {"content": "", "tokenize": f"ascii tokenchars {_literal(string.punctuation)}"}
    settings = ", ".join(f"{name}={_literal(value)}" for name, value in options.items())
    connection.execute(f"CREATE TABLE temp.twin_text({columns})")
    connection.execute(
        f"CREATE VIRTUAL TABLE temp.twin USING {index.module}({columns}, {settings})"
    )
    names = connection.execute("SELECT name FROM temp.sqlite_master WHERE name GLOB 'twin_*'")
    return [name[5:] for (name,) in names if name not in ("twin_text", "twin_config")]


def _copy(connection: sqlite3.Connection, source: str, target: str) -> None:
    connection.execute(f"DELETE FROM {target}")
    connection.execute(f"INSERT INTO {target} SELECT * FROM {source}")


def _rewritten(index: Virtual, found: list[Posting]) -> list[str]:
    """A text for each column that splits into the document's tokens."""
    columns: list[list[tuple[int, str]]] = [[] for _ in index.columns]
    for term, _, places in found:
        for column, position in places or [(0, 0)]:
            columns[column].append((position, lenient(term)))
    ordered = [[term for _, term in sorted(set(column))] for column in columns]
    if index.option("tokenize").startswith("trigram"):  # each token adds one character
        return ["".join([*terms[:1], *(term[-1] for term in terms[1:])]) for terms in ordered]
    return [" ".join(terms) for terms in ordered]
