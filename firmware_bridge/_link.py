"""What a line's events mean, said once: no fault, however long it lasts, floods the journal."""

from firmware_bridge._listener import Event
from firmware_bridge._reading import Reading
from firmware_bridge.protocols import Decoder

_FIRST_HUSH_S = 1.0
_LONGEST_HUSH_S = 600.0
# How long a line must hold to be called online, by how often it has dropped lately.
_PROOF_S = (0, 0, 0, 0, 1, 2, 4, 8, 15, 30, 60)
_STEADY_S = 120.0
_GOOD = ("card", "resent", "value", "command")


class Link:
    """Events in, readings out. No I/O."""

    def __init__(self, decoder: Decoder) -> None:
        self._decoder = decoder
        self._online = False
        self._opened_at: float | None = None
        self._drops = 0
        self._reasons: set[str] = set()  # those given since it went offline
        self._hushed: dict[str, tuple[float, float]] = {}  # cause -> since when, for how long

    @property
    def deadline(self) -> float | None:
        """When to pass in `silence`, unless something happens first."""
        deadlines = (self._decoder.deadline, self._proven_at())
        return min((at for at in deadlines if at is not None), default=None)

    def take(self, event: Event) -> list[Reading]:
        if event.kind == "bytes":
            decoded = self._decoder.feed(event.data, event.at)
        elif event.kind in ("lost", "stopped"):
            decoded = self._decoder.wait(event.at) + self._decoder.end()
        else:
            decoded = self._decoder.wait(event.at)
        if event.kind == "opened":
            self._opened_at = event.at
        readings = self.news(decoded, event.at)
        if any(reading.kind in _GOOD for reading in readings):
            self._drops = 0
        proven_at = self._proven_at()
        if proven_at is not None and event.at >= proven_at:
            self._online = True
            self._reasons.clear()
            readings.insert(0, Reading("online"))
        return readings + self._lose(event) if event.kind == "lost" else readings

    def news(self, readings: list[Reading], now: float) -> list[Reading]:
        """The readings, less the alerts that would only say the same again."""
        return [reading for reading in readings if self._is_news(reading, now)]

    def _proven_at(self) -> float | None:
        """A flapping line is read at once; only the word that it is back waits."""
        if self._online or self._opened_at is None:
            return None
        return self._opened_at + _PROOF_S[min(self._drops, len(_PROOF_S) - 1)]

    def _lose(self, event: Event) -> list[Reading]:
        if self._online and self._opened_at is not None:
            self._drops = 1 if event.at - self._opened_at > _STEADY_S else self._drops + 1
        self._online, self._opened_at = False, None
        if event.why in self._reasons:
            return []
        self._reasons.add(event.why)
        return [Reading("offline", event.why)]

    def _is_news(self, reading: Reading, now: float) -> bool:
        """After each card a fault is news again, since it may have cost another."""
        if reading.kind in _GOOD:
            self._hushed.clear()
        if reading.kind not in ("warning", "trouble"):
            return True
        hush_s = _FIRST_HUSH_S
        if reading.cause in self._hushed:
            since, last_hush_s = self._hushed[reading.cause]
            if now < since + last_hush_s:
                return False
            hush_s = min(2 * last_hush_s, _LONGEST_HUSH_S)
        self._hushed[reading.cause] = (now, hush_s)
        return True
