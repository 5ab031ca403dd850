"""The frames that a live camera has sent and the reader has yet to take."""

from collections import deque

from firmware_bridge.camera.capture._feed import Fault, Frame

_BACKLOG = 12  # frames
_THINNED_GAP_S = 0.2  # if frames are dropped for longer, a card can pass unseen


class Backlog:
    """When it is full every other frame goes, so that a card is still seen, if less often."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[int, Frame | Fault]] = deque()  # numbered as they came
        self._added = 0
        self._last_frame: tuple[int, float] | None = None  # its number and time

    def add(self, event: Frame | Fault) -> None:
        if len(self._waiting) >= _BACKLOG:
            fault = next((number for number, old in self._waiting if isinstance(old, Fault)), None)
            self._waiting = deque(
                entry for place, entry in enumerate(self._waiting) if place % 2 or entry[0] == fault
            )
        self._added += 1
        self._waiting.append((self._added, event))

    def take(self) -> Frame | Fault | None:
        if not self._waiting:
            return None
        number, event = self._waiting.popleft()
        if isinstance(event, Fault):
            self._last_frame = None
            return event
        last, self._last_frame = self._last_frame, (number, event.at)
        if last and number > last[0] + 1 and event.at - last[1] > _THINNED_GAP_S:
            return event._replace(after_gap=True)
        return event
