"""What all protocols share: the decoder's clock, and the emulator's side of the wire."""

from abc import ABC, abstractmethod
from typing import Protocol

from firmware_bridge._codes import DECK, CodeTable
from firmware_bridge._reading import ReaderError, Reading

CHECK_THE_LINE = "If it goes on, the likely cause is a wrong baud rate, or else a bad cable."
NOISE = Reading(
    "trouble",
    f"The reader sent noise, so a card may be missing: check the felt. {CHECK_THE_LINE}",
    "noise",
)
DAMAGED = Reading(
    "warning", f"A message from the reader arrived damaged. {CHECK_THE_LINE}", "checksum"
)


class Decoder(ABC):
    """Bytes in, readings out. It has no I/O and no clock: times, in seconds, are passed in."""

    def __init__(self, table: CodeTable, repeat_ms: int) -> None:
        self._table = table
        self._repeat_s = repeat_ms / 1000
        self._heard_at: float | None = None

    def feed(self, data: bytes, at: float | None = None) -> list[Reading]:
        """Takes bytes, and when they came if that is known."""
        overdue = [] if at is None else self.wait(at)
        self._heard_at = at
        return overdue + self._decode(data)

    @property
    def deadline(self) -> float | None:
        """When `wait` will have something to do, unless more bytes come first."""
        patience_s = self._patience_s()
        if patience_s is None or self._heard_at is None:
            return None
        return self._heard_at + patience_s

    def wait(self, now: float) -> list[Reading]:
        """Nothing more has come by now."""
        deadline = self.deadline
        return self._give_up() if deadline is not None and now >= deadline else []

    def end(self) -> list[Reading]:
        """The line was cut, or the capture is over. Bytes may follow, from a new connection."""
        return self._give_up()

    @property
    def owes_reply(self) -> bool:
        """Whether the device waits to hear that what it sent is safe."""
        return False

    def reply(self, saved: bool) -> bytes:
        """What to send the device, given whether every reading so far is on disk."""
        return b""

    @abstractmethod
    def _decode(self, data: bytes) -> list[Reading]: ...

    @abstractmethod
    def _patience_s(self) -> float | None:
        """How long a silence ends what is unfinished; None when nothing is."""

    @abstractmethod
    def _give_up(self) -> list[Reading]:
        """Ends what is unfinished."""


class Wire(Protocol):
    """An emulated device's end of the line."""

    def send(self, data: bytes) -> None: ...

    def pause(self, seconds: float) -> None: ...

    def receive(self, timeout_s: float) -> bytes:
        """What the host has sent, or nothing once the time is up."""


class Sender(ABC):
    """The device's half of a protocol, for the emulator. `twice` provokes its kind of repeat."""

    def __init__(self, wire: Wire, table: CodeTable) -> None:
        self._wire = wire
        self._table = table

    @abstractmethod
    def carries(self, command: str) -> bool: ...

    @abstractmethod
    def send(self, meaning: str, *, twice: bool = False) -> None:
        """Reports a card, or a command that it carries."""


def whole_card(card: str) -> str:
    """For a shoe that reports rank and suit together, or neither."""
    if card not in DECK:
        raise ReaderError(f"This protocol can't carry {card}. Give a rank and a suit, or ??.")
    return card
