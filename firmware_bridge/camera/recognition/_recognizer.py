"""Finds and reads the corner indices in one picture. Unsure is always better than wrong."""

import math
from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.recognition._networks import (
    NO_INDEX,
    RANKS,
    SUITS,
    Finder,
    IndexReader,
    Look,
)
from firmware_bridge.camera.recognition._pose import Pose

UNREAD = "??"
SURE_RANK = 0.95
SURE_SUIT = 0.9
SURE_INDEX = 0.9
_PLAIN_INDEX = 0.5  # the finder's score, below which an unread one is more likely clutter
# Moves for `Pose.moved`. A reading that a slight shift changes is not to be trusted.
_NUDGES = ((0.04, 0, 0.08, 0.06), (-0.04, 0, -0.08, -0.06))


class Sighting(NamedTuple):
    """One corner index."""

    code: str  # `AS`, `K?`, or `??` when it surely is an index but its rank is unsure
    rank_confidence: float
    suit_confidence: float
    x: float  # its centre, between rank and suit, in pixels
    y: float
    size: float  # its height, taken as twice that of the rank
    angle: float  # radians clockwise from the top of the picture to the top of the index
    guess: str = UNREAD  # its code, had the rank been sure

    @property
    def pose(self) -> Pose:
        return Pose(self.x, self.y, self.size, self.angle)


class Recognizer:
    """Not safe to share: make one for each thread."""

    def __init__(self, sure_rank: float = SURE_RANK) -> None:
        self._sure_rank = sure_rank
        self._finder = Finder()
        self._reader = IndexReader()

    def sight(
        self,
        picture: Picture,
        is_known: Callable[[Pose], bool] = lambda _: False,
        *,
        thorough: bool = False,
        zoom: float | None = None,
    ) -> list[Sighting]:
        """The indices in a picture, the most distinct first, but for those known already.

        `thorough` is for stills: it finds smaller, fainter and more indices, and takes longer.
        `zoom` is the scale at which the quick look searches, if not its own choice. It finds
        indices of 10 / `zoom` pixels and taller, and always reads them from the full picture.
        """
        longest = max(*picture.shape[:2], 1)
        if thorough:
            zoom = min(1280 / longest, 1.5)
            found = [f for z in (zoom, zoom * 0.65) for f in self._finder.find(picture, z, 0.2)]
        else:
            zoom = zoom or min(640 / longest, max(400 / longest, 0.5), 1)
            found = self._finder.find(picture, zoom, 0.3)
        sightings: list[Sighting] = []
        places = (place for place in sorted(found, reverse=True) if not is_known(place[1]))
        for score, pose in islice(places, 400 if thorough else 24):
            if any(_same_index(pose, known.pose) for known in sightings):
                continue
            sighting = self._read(picture, pose, thorough)
            if not sighting or (sighting.code == UNREAD and score < _PLAIN_INDEX):
                continue
            if not any(_same_index(sighting.pose, known.pose) for known in sightings):
                sightings.append(sighting)
        return sightings

    def read(self, picture: Picture, pose: Pose) -> Sighting | None:
        """The index that lies at about a known place, if one does. Nothing is searched for."""
        return self._read(picture, pose, thorough=False)

    def _read(self, picture: Picture, pose: Pose, thorough: bool) -> Sighting | None:
        first = self._reader.look(picture, pose)
        if first.ranks[NO_INDEX] > 0.9:
            return None
        centred = self._reader.look(picture, first.pose)
        if centred.ranks[NO_INDEX] > 0.5:
            return None
        sighting = self._judge([centred, first])
        if thorough or not sighting or "?" in sighting.code:
            nudged = [self._reader.look(picture, centred.pose.moved(*nudge)) for nudge in _NUDGES]
            sighting = self._judge([centred, *nudged])
        if sighting and sighting.guess[0] == "A" and self._may_be_another(picture, sighting.pose):
            return sighting._replace(code=UNREAD, rank_confidence=0.5)
        return sighting

    def _may_be_another(self, picture: Picture, pose: Pose) -> bool:
        """The picture's edge can cut a K down to an A, and tilt can slant a 4 into one."""
        rows, columns = picture.shape[:2]
        sides = (pose.place(right, -0.25) for right in (-0.18, 0.18))
        if not all(0 <= x < columns and 0 <= y < rows for x, y in sides):
            return True
        # Turned back, it shows as a 4 again.
        looks = (self._reader.look(picture, pose.moved(0, 0, 0, turn)) for turn in (-0.35, 0.35))
        return any(look.ranks[RANKS.index("4")] > 0.05 for look in looks)

    def _judge(self, looks: Sequence[Look]) -> Sighting | None:
        ranks = np.mean([look.ranks for look in looks], axis=0)
        suits = np.mean([look.suits for look in looks], axis=0)
        if 1 - ranks[NO_INDEX] < SURE_INDEX:
            return None
        rank, suit = ranks[: len(RANKS)].argmax(), suits.argmax()
        guess = RANKS[rank] + (SUITS[suit] if suits[suit] >= SURE_SUIT else "?")
        code = guess if ranks[rank] >= self._sure_rank else UNREAD
        return Sighting(code, float(ranks[rank]), float(suits[suit]), *looks[0].pose, guess)


def _same_index(one: Pose, other: Pose) -> bool:
    return math.dist(one[:2], other[:2]) < 0.3 * max(one.size, other.size)
