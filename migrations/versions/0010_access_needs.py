"""Record what a reader needs in order to see each exchange"""

import json
from hashlib import sha256
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_BATCH = 1000
_FIGURES = (
    *("counted", "created_at", "platform", "channel", "user", "user_name"),
    *("outcome", "ms", "model_calls", "tokens", "access_key"),
)
_EXCHANGES = sa.table(
    "exchanges",
    sa.column("id"),
    sa.column("access_key"),
    *(sa.column(name, sa.JSON()) for name in ("audiences", "provenance", "tools")),
)


def upgrade() -> None:
    table = op.create_table(
        "access_needs",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key", "kind", "name", name=op.f("pk_access_needs")),
    )
    op.drop_index("ix_exchanges_figures", "exchanges")
    op.add_column("exchanges", sa.Column("access_key", sa.Text(), nullable=True))
    sets = _key_exchanges(op.get_bind())
    rows = [{"key": key, "kind": kind, "name": name} for key in sets for kind, name in sets[key]]
    op.bulk_insert(table, rows)
    op.create_index("ix_exchanges_figures", "exchanges", _FIGURES)


def _key_exchanges(connection: sa.Connection) -> dict[str, list[tuple[str, str]]]:
    sets: dict[str, list[tuple[str, str]]] = {}
    ids, last = _EXCHANGES.c.id, 0
    batch = sa.select(_EXCHANGES).order_by(ids).limit(_BATCH)
    update = _EXCHANGES.update().where(ids == sa.bindparam("row"))
    while rows := connection.execute(batch.where(ids > last)).all():
        keyed = []
        for row in rows:
            needs = _needs(row)
            key = sha256(json.dumps(needs).encode()).hexdigest()[:16]
            sets[key] = needs
            keyed.append({"row": row.id, "access_key": key})
        connection.execute(update, keyed)
        last = rows[-1].id
    return sets


def _needs(row: sa.Row[Any]) -> list[tuple[str, str]]:
    audiences = ["*"] if row.audiences is None else row.audiences
    needs = {("audiences", each) for each in audiences}
    for kind in ("sources", "curated_answers"):
        needs.update((kind, str(each)) for each in (row.provenance or {}).get(kind, ()))
    if "ticket_status" in (row.tools or ()):
        needs.add(("tickets", "unknown"))
    return sorted(needs)
