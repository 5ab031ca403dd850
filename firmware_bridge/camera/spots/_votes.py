"""Names a card only when its corners, over several looks, agree."""

from collections import Counter

from firmware_bridge.camera.recognition._recognizer import UNREAD
from firmware_bridge.camera.spots import _thresholds as limit
from firmware_bridge.camera.spots._face import Face


class Votes:
    def __init__(self) -> None:
        self._ranks: Counter[str] = Counter()
        self._suits: Counter[str] = Counter()
        self._looks = 0
        self.code = UNREAD  # what the card surely is
        self.last_word = UNREAD  # what it is, when there is no time to wait for more
        self.guess = UNREAD  # what it seems to be, from as little as one corner

    def add(self, face: Face) -> None:
        if "?" not in self.code:  # It has been dealt, so the vote is over.
            return
        rank, suit = face.code[0], face.code[1]
        self._ranks[rank] += face.readings * (rank != "?")
        self._suits[suit] += face.readings * (suit != "?")
        self._looks += rank != "?"
        self.guess = self._code(1)
        if self._looks > 1:  # One bad frame can mislead every corner in it.
            self.code, self.last_word = self._code(limit.READINGS), self._code(limit.LAST_READINGS)

    def _code(self, readings: int) -> str:
        rank = _winner(self._ranks, readings)
        return UNREAD if rank == "?" else rank + _winner(self._suits, max(readings - 1, 1))


def _winner(votes: Counter[str], least: int) -> str:
    if not votes.total():
        return "?"
    [(leader, count)] = votes.most_common(1)
    return leader if count >= max(least, limit.MAJORITY * (votes.total() - count)) else "?"
