"""The tables that screens and reports query.

They are written in the same transaction as the record they come from, and hold nothing that the
records don't. So they are no part of the journal's format: to change them, raise `_VERSION`.
"""

import sqlite3

import msgspec

from dealer_assist.journal import _alerts, _rounds, totals
from dealer_assist.journal._archive import Archive
from dealer_assist.journal._standing import Change

_VERSION = 1  # also of `Standing`, which checkpoints hold
_CHECKPOINT_EVERY = 256  # records: the most that start-up plays for a table

_TABLES = {
    "checkpoints": [
        "(table_id TEXT, seq INTEGER, standing BLOB NOT NULL, PRIMARY KEY (table_id, seq))"
    ],
    **_rounds.TABLES,
    **_alerts.TABLES,
    **totals.TABLES,
}


def derive(db: sqlite3.Connection, change: Change) -> None:
    record = change.record
    if record.seq % _CHECKPOINT_EVERY == 0:
        db.execute(
            "INSERT INTO checkpoints VALUES (?, ?, ?)",
            (record.table, record.seq, msgspec.msgpack.encode(change.after)),
        )
    _rounds.derive(db, change)
    _alerts.derive(db, change)
    totals.derive(db, change)


def rebuild_if_outdated(db: sqlite3.Connection) -> None:
    if db.execute("SELECT value FROM facts WHERE name = 'derived'").fetchone() == (_VERSION,):
        return
    with db:
        db.execute("BEGIN IMMEDIATE")
        for name, (columns, *indexes) in _TABLES.items():
            db.execute(f"DROP TABLE IF EXISTS {name}")
            db.execute(f"CREATE TABLE {name} {columns}")
            for number, index in enumerate(indexes):
                db.execute(f"CREATE INDEX {name}_{number} ON {name} {index}")
        archive = Archive(db)
        for chain in archive.chains():
            for change in archive.changes(chain):
                derive(db, change)
        db.execute("INSERT OR REPLACE INTO facts VALUES ('derived', ?)", (_VERSION,))
