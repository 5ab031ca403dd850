"""The append-only, hash-chained record of every table, in SQLite. Internal to Dealer Assist."""

from dealer_assist.journal._alerts import (
    Acknowledgement,
    Alert,
    latest_acknowledgements,
    open_alerts,
)
from dealer_assist.journal._archive import Archive, open_archive
from dealer_assist.journal._journal import Journal
from dealer_assist.journal._masking import masked_command
from dealer_assist.journal._record import (
    Detail,
    JournalError,
    Kind,
    Origin,
    Record,
    Source,
    as_time,
    is_table,
)
from dealer_assist.journal._rounds import latest_rounds, round_seats
from dealer_assist.journal._standing import (
    ENDS_SHOE,
    Change,
    Notice,
    ReaderState,
    Standing,
    enter,
    follow,
    keys_an_unread_card,
    newly_shown,
    note,
)

__all__ = [
    "ENDS_SHOE",
    "Acknowledgement",
    "Alert",
    "Archive",
    "Change",
    "Detail",
    "Journal",
    "JournalError",
    "Kind",
    "Notice",
    "Origin",
    "ReaderState",
    "Record",
    "Source",
    "Standing",
    "as_time",
    "enter",
    "follow",
    "is_table",
    "keys_an_unread_card",
    "latest_acknowledgements",
    "latest_rounds",
    "masked_command",
    "newly_shown",
    "note",
    "open_alerts",
    "open_archive",
    "round_seats",
]
