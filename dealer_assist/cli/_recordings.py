"""The cards in what a reader recorded: its raw bytes, or a video."""

from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from dealer_assist.cli._codes import load_codes
from dealer_assist.game import MalformedError
from dealer_assist.shoelog import Listed, ListedCard, ListedDecision, Note
from firmware_bridge import ReaderError, Reading, read_capture

VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm"),
    *(".mpg", ".mpeg", ".ts", ".mts", ".flv", ".ogv", ".wmv"),
)

_VALUE_WAIT = 1000  # readings; a shoe sends a card's value within its round


def cards_in_capture(
    file: BinaryIO, name: str, protocol: str, codes: str | None
) -> Iterator[Listed]:
    cards, last = 0, ""
    try:
        readings = read_capture(file, protocol, load_codes(codes or "rank-suit"))
        for reading in _with_values(readings):
            word, _, seat = reading.text.partition(" ")
            if reading.kind == "card" or (reading.kind == "resent" and reading.text != last):
                cards, last = cards + 1, reading.text
                yield ListedCard(reading.text, name)
            elif reading.kind == "command" and word in ("war", "surrender"):
                yield ListedDecision(word, int(seat) if seat else None, name)
            elif reading.kind in ("repeat", "resent"):
                yield Note(f"{name}: card {cards} came again, and was taken for a double read")
            elif reading.kind in ("warning", "trouble"):
                yield Note(f"{name}: after card {cards}: {reading.text}")
    except ReaderError as error:
        raise MalformedError(f"{name}: {error}") from None


def cards_on_video(path: Path, name: str, burns_read: bool) -> Iterator[Listed]:
    from firmware_bridge.camera import read_video  # OpenCV is slow to load

    try:
        for seen in read_video(path, burns_read=burns_read):
            yield Note(f"{name}: {seen}") if isinstance(seen, str) else ListedCard(seen.code, name)
    except ReaderError as error:
        raise MalformedError(str(error)) from None


def _with_values(readings: Iterable[Reading]) -> Iterator[Reading]:
    """Some shoes report a card as it is drawn, and what it was only later."""
    waiting: deque[Reading] = deque()
    for reading in readings:
        if reading.kind != "value":
            waiting.append(reading)
        elif drawn := [n for n, it in enumerate(waiting) if it.ref == reading.ref]:
            # The latest, since refs start again whenever the reader does.
            waiting[drawn[-1]] = Reading("card", reading.text)
        while waiting and (waiting[0].ref is None or len(waiting) > _VALUE_WAIT):
            yield waiting.popleft()
    yield from waiting
