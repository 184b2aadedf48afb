"""A pooler lends memcat's connection to the application next, which must find it unchanged."""

import pytest

from tests.scanners.databases.frameworks import sql
from tests.support import needs, servers

STATE = (
    "SELECT name, setting FROM pg_settings WHERE source = 'session'"
    " AND name NOT IN ('application_name', 'client_encoding')"
    " UNION ALL SELECT name, statement FROM pg_prepared_statements"
)


@pytest.fixture
def url():
    server = servers.shared(servers.postgres)
    with servers.pgbouncer(server) as pooler:
        yield server.database().replace(server.address, pooler.address)


def test_a_scan_and_a_purge_leave_the_connection_as_it_was(app, url):
    sql(url, "CREATE TABLE notes (id int PRIMARY KEY, body text)")
    sql(url, "INSERT INTO notes VALUES (1, 'Order tea. Zoë Müller owes me money.')")
    app.use({"type": "postgres", "url": url, "tables": ["notes"]})

    app("scan")
    assert sql(url, STATE) == []
    app.purge()

    assert sql(url, STATE) == []
    assert sql(url, "SELECT body FROM notes") == [("Order tea. [erased]",)]


def test_the_server_prepares_nothing_and_still_scrubs(url):
    needs.need_module("sqlalchemy")
    from memcat.server.database import Database
    from memcat.server.scrubbing import owe_scrub, scrub
    from memcat.server.tables import settings

    database = Database.open(url)
    try:
        for _ in range(8):
            with database.write() as connection:
                owe_scrub(connection, settings)
        assert scrub(database)
    finally:
        database.close()

    assert sql(url, STATE) == []
