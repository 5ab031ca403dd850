"""A reader's raw bytes in a file, to look at or to replay.

    # dealer-assist capture 1 repeat_ms=150 no_read=warning
    2026-01-31T20:15:02.104512+00:00 41 53 0d 0a
    2026-01-31T20:15:09.730044+00:00 lost

Each start of the reader adds a heading. `lost` is where the line was cut.
"""

import os
import re
import stat
import time
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from firmware_bridge._codes import CodeTable
from firmware_bridge._listener import Event
from firmware_bridge._reading import ReaderError, Reading
from firmware_bridge.protocols import driver_for

_MARK = b"# dealer-assist capture "
_HEADING = re.compile(_MARK + rb"1 repeat_ms=(\d{1,9}) no_read=(warning|card)")
_LONGEST_LINE = 1 << 16
_CUT = Reading(
    "trouble", "The reader was not connected for a time, so cards may be missing.", "offline"
)


class Capture:
    """Appends to a file that only its owner can read, since it holds secret cards."""

    def __init__(self, path: Path, repeat_ms: int, no_read: str, now: float) -> None:
        self._path = path
        self._heading = _MARK + f"1 repeat_ms={repeat_ms} no_read={no_read}\n".encode()
        self._epoch = time.time() - now  # a change of the clock must not change the intervals
        self._connected = False
        try:
            self._append(b"", starting=True)
        except OSError as error:
            raise ReaderError(
                f"Can't record to {path}: {error.strerror}. Name another capture file."
            ) from error

    def record(self, event: Event) -> list[Reading]:
        """Never raises: the game matters more than its recording."""
        if event.kind == "bytes":
            what, self._connected = event.data.hex(" "), True
        elif event.kind == "lost" and self._connected:
            what, self._connected = "lost", False
        else:
            return []
        when = datetime.fromtimestamp(self._epoch + event.at, UTC)
        try:
            self._append(f"{when.isoformat(timespec='microseconds')} {what}\n".encode())
        except (OSError, ReaderError):
            text = "The reader's capture file can't be written. Check the disk, or turn it off."
            return [Reading("warning", text, "capture")]
        return []

    def _append(self, line: bytes, *, starting: bool = False) -> None:
        # Opened each time, so that the file can be moved away or deleted while the table runs.
        with open(self._path, "a+b", buffering=0, opener=partial(os.open, mode=0o600)) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode) or not _is_ours(file):
                raise ReaderError(f"{self._path} is not a capture. Name a new file to record to.")
            if stat.S_IMODE(status.st_mode) != 0o600:
                self._path.chmod(0o600)
            file.write(self._heading + line if starting or not status.st_size else line)


def _is_ours(file: BinaryIO) -> bool:
    file.seek(0)
    return file.read(len(_MARK)) in (b"", _MARK)


def read_capture(
    file: BinaryIO, protocol: str = "scanner", codes: str | Mapping[str, str] = "rank-suit"
) -> Iterator[Reading]:
    """Decodes a timed capture as the table did, or plain bytes, where nothing is a repeat."""
    start = file.read(len(_MARK))
    if start == _MARK:
        rest = iter(partial(file.readline, _LONGEST_LINE), b"")
        pieces = chain([start + next(rest, b"")], rest)
        lines = chain.from_iterable(map(bytes.splitlines, pieces))  # an editor may leave bare CRs
        yield from _read_timed(lines, protocol, codes)
        return
    decoder = driver_for(protocol).decoder(CodeTable(codes), 0)
    for data in chain([start], iter(partial(file.read, 4096), b"")):
        yield from decoder.feed(data)
    yield from decoder.end()


def _read_timed(
    lines: Iterator[bytes], protocol: str, codes: str | Mapping[str, str]
) -> Iterator[Reading]:
    make_decoder = driver_for(protocol).decoder
    decoder = make_decoder(CodeTable(codes), 0)
    for number, line in enumerate(map(bytes.strip, lines), 1):
        if heading := _HEADING.fullmatch(line):
            yield from decoder.end()
            decoder = make_decoder(CodeTable(codes, heading[2].decode()), int(heading[1]))
        elif line.startswith(_MARK):
            raise ReaderError(f"line {number}: a newer Dealer Assist made this capture. Use that.")
        elif line and not line.startswith(b"#"):
            at, data = _parse(line, number)
            yield from [*decoder.end(), _CUT] if data is None else decoder.feed(data, at)
    yield from decoder.end()


def _parse(line: bytes, number: int) -> tuple[float, bytes | None]:
    try:
        when, what = line.decode().split(maxsplit=1)
        at = datetime.fromisoformat(when).timestamp()
        return at, None if what == "lost" else bytes.fromhex(what)
    except (ValueError, OverflowError):
        raise ReaderError(
            f"line {number}: a capture's line is a time, then bytes in hexadecimal. "
            "Mend or remove this one."
        ) from None
