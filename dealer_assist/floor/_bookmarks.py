"""What a pit machine remembers beside its journal. Losing it costs one reading of the stream."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from dealer_assist.floor._reading import Place

FILE_NAME = "floor.json"


class Mark(Struct):
    place: Place
    records: int  # of other machines', in the journal by then: one put back from a backup has fewer


class Contact(Struct):
    machine: str | None = None
    heard_ms: int | None = None


class Bookmarks(Struct):
    marks: list[Mark] = []  # oldest first
    contacts: dict[str, Contact] = {}

    def add(self, mark: Mark) -> None:
        """Marks thin out with age, so a stream that loses N messages costs a few times N."""
        latest = mark.place.position
        by_age: dict[int, Mark] = {}
        for older in self.marks:
            if older.place.position < latest:
                by_age.setdefault((latest - older.place.position).bit_length(), older)
        self.marks = [*by_age.values(), mark]

    def save(self, folder: Path) -> None:
        draft = folder / f"{FILE_NAME}.new"
        with suppress(OSError):  # the journal will speak up about the disk
            draft.write_bytes(msgspec.json.encode(self))
            draft.replace(folder / FILE_NAME)


def load_bookmarks(folder: Path, records: int) -> Bookmarks:
    try:
        bookmarks = msgspec.json.decode((folder / FILE_NAME).read_bytes(), type=Bookmarks)
    except (OSError, msgspec.DecodeError, UnicodeError):
        return Bookmarks()
    bookmarks.marks = [mark for mark in bookmarks.marks if mark.records <= records]
    return bookmarks
