"""The sums that reports are made from."""

import sqlite3

from dealer_assist.journal._standing import Change

TABLES: dict[str, list[str]] = {}


def derive(db: sqlite3.Connection, change: Change) -> None:
    pass
