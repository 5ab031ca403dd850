"""Lines of text, however they were saved."""

import codecs
import io
import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from dealer_assist.game import DealerAssistError, MalformedError

File = str | os.PathLike[str] | BinaryIO
"""A path, or a file that is open for reading bytes."""

LONGEST_LINE = 100_000  # characters; an eight-deck shoe spelt out on one line takes 8,000

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16's, with which it starts
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
_NOT_UTF8 = re.compile("[\udc80-\udcff]")
_INVISIBLE = re.compile("[\ufeff\u200b\u2060]")


def name_of(file: File) -> str:
    return str(file if isinstance(file, str | os.PathLike) else getattr(file, "name", "<input>"))


def is_stored(file: File) -> bool:
    """Whether it is all there to be read, unlike a pipe, whose writer may be a live table."""
    return Path(file).is_file() if isinstance(file, str | os.PathLike) else file.seekable()


def at(where: str, error: DealerAssistError) -> DealerAssistError:
    """The same kind of error, saying where it is."""
    return type(error)(f"{where}: {error}")


def quoted(text: str) -> str:
    """A user's text for a message: short, and with nothing that a terminal would obey."""
    return repr(text if len(text) <= 40 else text[:40] + "...")


def narrowed(text: str) -> str:
    """With plain letters and digits for the full-width ones of East Asian keyboards."""
    return text.translate(_FULL_WIDTH)


def natural_order(name: str) -> str:
    """A key to sort by, with which `shoe-9` comes before `Shoe-10`."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(32), name.lower())


def opened(file: File) -> io.BufferedReader:
    """The file's bytes, with `peek`. Closing this leaves a file that was open already open."""
    if isinstance(file, str | os.PathLike):
        return Path(file).open("rb")
    return io.BufferedReader(_Borrowed(file))


class _Borrowed(io.RawIOBase):
    def __init__(self, file: BinaryIO) -> None:
        self._read = getattr(file, "read1", file.read)  # `read` waits for a pipe to fill

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def read_lines(stream: io.BufferedReader, name: str) -> Iterator[str]:
    """Each line in turn, with `\\n` for whatever ended it."""
    encoding = _encoding(stream.peek(4)[:4])
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    with io.TextIOWrapper(stream, encoding, errors) as text:
        for number, line in enumerate(iter(partial(text.readline, LONGEST_LINE + 1), ""), 1):
            if "\0" in line:
                raise MalformedError(
                    f"{name}:{number}: this is binary data, not text: save it as plain text"
                )
            if len(line) > LONGEST_LINE and not line.endswith("\n"):
                raise MalformedError(
                    f"{name}:{number}: the line is over {LONGEST_LINE:,} characters: split it"
                )
            if not line.isascii():
                line = _INVISIBLE.sub("", _NOT_UTF8.sub(_as_windows_1252, line))
            yield line.removesuffix("\x1a")  # DOS's end-of-file mark


def _encoding(start: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if start.startswith(mark):
            return encoding
    # UTF-16 with no mark shows by its zero bytes.
    zeros = [byte == 0 for byte in start]
    if zeros == [False, True, False, True]:
        return "utf-16-le"
    return "utf-16-be" if zeros == [True, False, True, False] else "utf-8"


def _as_windows_1252(escaped: re.Match[str]) -> str:
    return bytes([ord(escaped[0]) - 0xDC00]).decode("cp1252", "replace")
