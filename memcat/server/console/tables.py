"""Who is signed in. A row names nobody, and only its browser's cookie can open it."""

from sqlalchemy import Column, Double, Table, Text

from memcat.server.tables import metadata

sessions = Table(
    "console_sessions",
    metadata,
    Column("digest", Text, primary_key=True),  # of the cookie
    Column("sealed", Text, nullable=False),  # the token, encrypted with the cookie
    Column("created", Double, nullable=False),
    Column("used", Double, nullable=False),
)
