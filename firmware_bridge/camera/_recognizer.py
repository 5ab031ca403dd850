"""Finds and reads the corner indices in one picture. Unsure is always better than wrong."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from firmware_bridge.camera._networks import NO_INDEX, RANKS, SUITS, Finder, IndexReader, Look
from firmware_bridge.camera._pose import Picture, Pose

SURE_RANK = 0.95
SURE_SUIT = 0.9
SURE_INDEX = 0.9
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

    @property
    def pose(self) -> Pose:
        return Pose(self.x, self.y, self.size, self.angle)


class Recognizer:
    """Not safe to share: make one for each thread."""

    def __init__(self) -> None:
        self._finder = Finder()
        self._reader = IndexReader()

    def sight(self, picture: Picture, *, thorough: bool = False) -> list[Sighting]:
        """The indices in a picture, the most distinct first.

        `thorough` is for stills: it finds smaller, fainter and more indices, and takes longer.
        """
        longest = max(picture.shape[:2])
        if thorough:
            zoom = min(1280 / longest, 1.5)
            found = [f for z in (zoom, zoom * 0.65) for f in self._finder.find(picture, z, 0.12)]
        else:
            zoom = min(640 / longest, max(400 / longest, 0.5), 1)
            found = self._finder.find(picture, zoom, 0.2)
        sightings: list[Sighting] = []
        for _, pose in sorted(found, reverse=True)[: 400 if thorough else 24]:
            if any(_same_index(pose, known.pose) for known in sightings):
                continue
            sighting = self._read(picture, pose, _NUDGES if thorough else ())
            if sighting and not any(_same_index(sighting.pose, known.pose) for known in sightings):
                sightings.append(sighting)
        return sightings

    def _read(
        self, picture: Picture, pose: Pose, nudges: Sequence[tuple[float, float, float, float]]
    ) -> Sighting | None:
        first = self._reader.look(picture, pose)
        if first.ranks[NO_INDEX] > 0.9:
            return None
        centred = self._reader.look(picture, first.pose)
        others = [self._reader.look(picture, centred.pose.moved(*nudge)) for nudge in nudges]
        return _judge([centred, *(others or [first])])


def _judge(looks: Sequence[Look]) -> Sighting | None:
    ranks = np.mean([look.ranks for look in looks], axis=0)
    suits = np.mean([look.suits for look in looks], axis=0)
    if 1 - ranks[NO_INDEX] < SURE_INDEX:
        return None
    rank, suit = ranks[: len(RANKS)].argmax(), suits.argmax()
    code = "??"
    if ranks[rank] >= SURE_RANK:
        code = RANKS[rank] + (SUITS[suit] if suits[suit] >= SURE_SUIT else "?")
    return Sighting(code, float(ranks[rank]), float(suits[suit]), *looks[0].pose)


def _same_index(one: Pose, other: Pose) -> bool:
    return math.dist(one[:2], other[:2]) < 0.3 * max(one.size, other.size)


def distinct_cards(sightings: Sequence[Sighting]) -> list[str]:
    """The different cards in a picture. One whose corners disagree is unsure."""
    codes = [_settled(sighting, sightings) for sighting in sightings]
    return list(dict.fromkeys(codes))


def _settled(sighting: Sighting, sightings: Sequence[Sighting]) -> str:
    """The code of the card that a corner is on, given what its other corners say."""
    partners = [other for other in sightings if _on_one_card(sighting.pose, other.pose)]
    if _confirmed(sighting, sightings):
        return sighting.code
    # A corner that has its own match is on another card, unless this one just can't be read.
    codes = {sighting.code} | {
        other.code
        for other in partners
        if _agree(sighting.code, other.code) or not _confirmed(other, sightings)
    }
    rank, suit = ({code[part] for code in codes} - {"?"} for part in (0, 1))
    if len(rank) != 1:
        return "??"
    return rank.pop() + (suit.pop() if len(suit) == 1 else "?")


def _confirmed(sighting: Sighting, sightings: Sequence[Sighting]) -> bool:
    return "?" not in sighting.code and any(
        other.code == sighting.code and _on_one_card(sighting.pose, other.pose)
        for other in sightings
    )


def _agree(code: str, other: str) -> bool:
    return all("?" in pair or pair[0] == pair[1] for pair in zip(code, other, strict=True))


def _on_one_card(one: Pose, other: Pose) -> bool:
    """Whether two indices lie as opposite corners of a card do, allowing for tilt."""
    if abs(math.remainder(one.angle - other.angle - math.pi, math.tau)) > 0.45:
        return False
    if not 0.65 < one.size / other.size < 1 / 0.65:
        return False
    right, down = np.mean([one.offset(other.x, other.y), other.offset(one.x, one.y)], axis=0)
    return bool(0.8 < down < 7 and 0.25 < abs(right) / down < 1.6)
