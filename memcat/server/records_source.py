"""The server's own records that can name a person: tokens, and the ledger's side tables."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator

from sqlalchemy import Connection, delete, func, select, update

from memcat.formats import rewrite
from memcat.model import Problem, Store
from memcat.records import Change, Hint, Part, Record
from memcat.server.database import Database
from memcat.server.scrubbing import owe_scrub
from memcat.server.table_source import TableSource, reachable
from memcat.server.tables import ledger_actors, ledger_details, tokens

_TEXTS = (tokens.c.identity, ledger_actors.c.identity, ledger_details.c.detail)


class ServerRecords(TableSource):
    tables = (tokens, ledger_actors, ledger_details)

    def __init__(self, database: Database) -> None:
        store = Store("memcat", "server://records", "team", ["cache"], id="memcat-server")
        store.notes.append("Tokens and the ledger's details. Erasing a token's user revokes it.")
        super().__init__(store, database)

    def measure(self) -> Iterable[Problem]:
        with reachable(self.database), self.database.read() as connection:
            queries = (select(func.count(), func.sum(func.length(text))) for text in _TEXTS)
            sizes = [connection.execute(query).one() for query in queries]
        self.store.items = sum(count for count, _ in sizes)
        self.store.bytes = sum(size or 0 for _, size in sizes)
        return ()

    def rows(self, hint: Hint) -> Iterator[Record]:
        if hint.before is not None:  # retention is for memory, and would blank the audit trail
            return
        for column in _TEXTS:
            table = column.table
            query = select(column, *table.primary_key).execution_options(yield_per=2000)
            with self.database.snapshot() as connection:
                for text, *key in connection.execute(query):
                    yield Record(
                        "/".join(map(str, ["server:/", table.name, *key])),
                        "cache",
                        [Part(column.name, text.encode(), name="row.json")],
                        key=(column, key),
                        editing="edit" if table is ledger_details else "whole",
                    )

    def change(self, connection: Connection, change: Change) -> bool:
        (column, key), [part] = change.record.key, change.record.parts
        table = column.table
        this = [name == value for name, value in zip(table.primary_key, key, strict=True)]
        owe_scrub(connection, table)
        left = None if change.delete else rewrite(part, change.cuts).decode()
        if left and table is ledger_details and isinstance(json.loads(left), dict):
            unchanged = column == rewrite(part, []).decode()
            edit = update(table).where(*this, unchanged).values({column.name: left})
            return bool(connection.execute(edit).rowcount)
        connection.execute(delete(table).where(*this))
        return True
