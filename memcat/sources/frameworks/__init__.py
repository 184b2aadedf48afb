"""What agent frameworks keep in SQL tables, the same on SQLite and Postgres."""
