"""The journal's file: its schema, its version, and how to connect to it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dealer_assist.journal._record import JournalError

FILE_NAME = "journal.db"
FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"DWar")

_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};

CREATE TABLE facts (name TEXT PRIMARY KEY, value NOT NULL);

CREATE TABLE records (
    table_id TEXT NOT NULL,
    seq INTEGER NOT NULL,
    time_ms INTEGER NOT NULL,
    actor TEXT NOT NULL,
    source TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    detail TEXT NOT NULL,
    request_key TEXT,
    nonce TEXT NOT NULL,
    previous TEXT NOT NULL,
    hash TEXT NOT NULL,
    PRIMARY KEY (table_id, seq)
);
CREATE INDEX records_by_request ON records (table_id, request_key) WHERE request_key IS NOT NULL;

CREATE TRIGGER no_update BEFORE UPDATE ON records
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER no_delete BEFORE DELETE ON records
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
-- INSERT OR REPLACE fires no delete trigger.
CREATE TRIGGER no_replace BEFORE INSERT ON records
WHEN EXISTS (SELECT 1 FROM records WHERE table_id = NEW.table_id AND seq = NEW.seq)
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
"""


def connect(path: Path, *, writable: bool) -> sqlite3.Connection:
    """Opens a journal of a format that this version knows. Anything else is left untouched."""
    uri = f"{path.resolve().as_uri()}?mode={'rwc' if writable else 'ro'}"
    with explained(path):
        db = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
        try:
            is_new = writable and not db.execute("SELECT 1 FROM sqlite_master").fetchone()
            if not is_new:
                _check_format(db, path)
            if writable:
                db.execute("PRAGMA journal_mode = WAL")
                db.execute("PRAGMA synchronous = FULL")
            if is_new:
                machine = f"INSERT INTO facts VALUES ('machine', '{os.urandom(4).hex()}');"
                db.executescript(f"BEGIN; {_SCHEMA} {machine} COMMIT;")
        except BaseException:
            db.close()
            raise
    return db


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns SQLite's errors into ones that name the file and the remedy."""
    try:
        yield
    except sqlite3.OperationalError as error:
        raise JournalError(f"{path}: {error}") from error
    except sqlite3.DatabaseError as error:
        raise JournalError(
            f"{path} is damaged ({error}). Keep it as it is, and restore a backup to another folder"
        ) from error


def _check_format(db: sqlite3.Connection, path: Path) -> None:
    if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise JournalError(f"{path} isn't a Dealer Assist journal: choose another data folder")
    found = db.execute("PRAGMA user_version").fetchone()[0]
    if found > FORMAT:
        raise JournalError(
            f"{path} has format {found}, newer than this version's {FORMAT}: upgrade Dealer Assist"
        )
