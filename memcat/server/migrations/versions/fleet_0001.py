"""Machines, their inventory, and requests across them."""

from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Column, Double, Integer, Text

revision = "fleet_0001"
down_revision = "core_0001"


def _table(name: str, keys: str, required: dict[Any, str], optional: dict[Any, str]) -> None:
    columns: list[Column[Any]] = [Column(key, Text, primary_key=True) for key in keys.split()]
    for nullable, group in ((False, required), (True, optional)):
        for kind, names in group.items():
            columns += [Column(each, kind, nullable=nullable) for each in names.split()]
    op.create_table(f"fleet_{name}", *columns)


def _index(table: str, by: str, columns: str) -> None:
    op.create_index(f"fleet_{table}_by_{by}", f"fleet_{table}", columns.split())


def upgrade() -> None:
    machine = {
        Text: "kind name key status about digest search",
        BigInteger: "counter stores bytes findings problems",
        Double: "enrolled leased",
    }
    _table("machines", "id", machine, {Double: "seen"})
    _index("machines", "name", "name id")
    _index("machines", "kind", "kind")
    _table("stores", "machine id", {Text: "agent scope clients search", BigInteger: "bytes"}, {})
    _index("stores", "size", "bytes machine id")
    _table("store_facts", "machine id", {Text: "facts"}, {})
    _table("totals", "machine agent scope clients", {BigInteger: "stores bytes"}, {})
    _table("findings", "machine id", {Text: "check rule severity store", Integer: "rank"}, {})
    _index("findings", "rank", "rank machine id")

    request = {
        Text: "kind law received due reference created_by",
        Integer: "revision proven",
        Double: "created",
    }
    _table("requests", "id", request, {Text: "extension ending tally", Double: "ended exported"})
    _index("requests", "due", "ending due")
    _table("waits", "erasure access", {}, {})
    _table(
        "tasks",
        "request machine",
        {Text: "state step outcome", Integer: "revision passages erased"},
        {Text: "order_id reviewer approver reason", Double: "ordered answered"},
    )
    _index("tasks", "machine", "machine state")
    _index("tasks", "state", "request state outcome")
    _table("secrets", "request machine", {Text: "sealed"}, {})
    passage = {Text: "machine decision reason sealed", Integer: "position hits approved"}
    _table("passages", "request id", passage, {})
    _index("passages", "machine", "request machine position")
    _table("receipts", "request machine", {Text: "signed"}, {})

    if op.get_bind().dialect.name == "postgresql":
        # The planner's statistics would keep sample values after they are destroyed.
        for table, column in (
            ("secrets", "sealed"),
            ("passages", "sealed"),
            ("machines", "name"),
            ("machines", "search"),
            ("stores", "search"),
            ("store_facts", "facts"),
        ):
            op.execute(f"ALTER TABLE fleet_{table} ALTER {column} SET STATISTICS 0")
