"""Puts each late value with its card, for whoever lists a recording's cards in order."""

from collections import deque
from collections.abc import Iterable, Iterator

from firmware_bridge._reading import ReaderError, Reading

_LONGEST_WAIT = 1000  # readings; a card's value comes within its round


def with_values(readings: Iterable[Reading]) -> Iterator[Reading]:
    """Some readers report a card as it is drawn, and what it was only later.

    Such a card waits for its value, and everything after it waits too. If the recording is
    damaged, what was waiting comes out before the error does.
    """
    waiting: deque[Reading] = deque()
    try:
        for reading in readings:
            if reading.kind != "value":
                waiting.append(reading)
            elif places := [n for n, card in enumerate(waiting) if card.ref == reading.ref]:
                latest = places[-1]  # refs start again whenever the reader does
                waiting[latest] = waiting[latest]._replace(kind="card", text=reading.text, ref=None)
            while waiting and (waiting[0].ref is None or len(waiting) > _LONGEST_WAIT):
                yield waiting.popleft()
    except ReaderError:
        yield from waiting
        raise
    yield from waiting
