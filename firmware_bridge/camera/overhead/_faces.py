"""Finds the faces of cards in one view of a box, and works out where each whole card lies."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.overhead import _thresholds as limit
from firmware_bridge.camera.overhead._layout import Point
from firmware_bridge.camera.overhead._pips import rank_by_pips
from firmware_bridge.camera.overhead._samples import Sample
from firmware_bridge.camera.recognition._corners import corners_by_card, diagonal, together
from firmware_bridge.camera.recognition._networks import RANKS
from firmware_bridge.camera.recognition._pose import Pose
from firmware_bridge.camera.recognition._recognizer import UNREAD, Sighting

# In heights of an index: from one index to the opposite one, on a card with standard indices, and
# how much wider and longer a card is than that.
_USUAL_SPAN, _MARGINS = (2.5, 3.4), (0.6, 1.3)
_REMEMBERED = 15  # cards, of whose measurements the middle one is used
_SIDE = 64  # A face is straightened to a square of so many pixels.
_OTHER_CARD = 0.25  # Two indices whose distance is this far from the deck's are on two cards.


class Face(NamedTuple):
    """What one look shows of one card."""

    code: str
    corners: list[Pose]  # It has none if it is known only as a patch of face.
    outline: Picture  # the four corners of the card itself
    readings: int = 0  # how many of its indices were read

    @property
    def centre(self) -> Point:
        x, y = self.outline.mean(axis=0)
        return float(x), float(y)

    @property
    def is_whole(self) -> bool:
        return len(self.corners) > 1

    def holds(self, point: Point, depth: float = 0) -> bool:
        return cv2.pointPolygonTest(self.outline.astype(np.float32), point, True) > depth

    def lies_as(self, other: "Face", reach: float) -> bool:
        """Whether two faces have much the same middle, and neither lies across the other."""
        return math.dist(self.centre, other.centre) < reach and not self.lies_across(other)

    def lies_across(self, other: "Face") -> bool:
        turns = (one.angle - two.angle for one in self.corners[:1] for two in other.corners[:1])
        return any(abs(math.sin(turn)) > 0.5 for turn in turns)

    def symmetry(self, picture: Picture) -> float:
        """A card looks much the same upside down, unless another lies over part of it."""
        corners = np.array([(0, 0), (_SIDE - 1, 0), (_SIDE - 1, _SIDE - 1)], np.float32)
        upright = cv2.getAffineTransform(self.outline[:3].astype(np.float32), corners)
        face = cv2.blur(cv2.warpAffine(picture, upright, (_SIDE, _SIDE)), (7, 7))[4:-4, 4:-4]
        return Sample(face).likeness(Sample(cv2.flip(face, -1)), np.ones(face.shape[:2], np.uint8))

    def has_corner_at(self, pose: Pose) -> bool:
        moves = (corner.move_to(pose) for corner in self.corners)
        return any(math.hypot(x, y, turn / 2) < limit.SAME_PLACE for x, y, _, turn in moves)


class Deck:
    """How large the cards are in the picture, as learnt from those that are read."""

    def __init__(self, box_width: float) -> None:
        self.index_size: float | None = None
        self.span, self.has_four_indices = _USUAL_SPAN, False
        self.width = limit.FIRST_GUESS * box_width
        self._measured: deque[tuple[float, float, float]] = deque(maxlen=_REMEMBERED)

    @property
    def area(self) -> float:
        return 1.4 * self.width**2

    def measure(self, indices: Sequence[Sighting]) -> None:
        """Learns from each card of which two opposite indices are surely read."""
        for card in corners_by_card(indices):
            if across := diagonal([index.pose for index in card if index.code != UNREAD]):
                self._measured.append(((across[0].size + across[1].size) / 2, *_span(*across)))
                self.has_four_indices |= len(card) == 4
                size, right, down = map(median, zip(*self._measured, strict=True))
                self.index_size, self.span = size, (right, down)
                self.width = size * (right + _MARGINS[0])

    def has_index(self, pose: Pose) -> bool:
        least, most = limit.INDEX_SIZES
        return not self.index_size or least < pose.size / self.index_size < most

    def has_diagonal(self, one: Pose, other: Pose) -> bool:
        ratio = math.hypot(*_span(one, other)) / math.hypot(*self.span)
        return not self.index_size or abs(math.log(ratio)) < _OTHER_CARD


def faces_of(
    indices: Sequence[Sighting],
    deck: Deck,
    picture: Picture,
    paper: Callable[[Picture], float] = lambda _: 1,
) -> list[Face]:
    """Gives the whole faces first. `paper` scores how much of an outline is on a card's face."""
    faces = []
    for card in corners_by_card(indices):
        across = diagonal([index.pose for index in card])
        if across and deck.has_diagonal(*across):
            faces.append(_face(card, _outline_across(*across), picture))
        else:
            faces += (_face([index], _outline_from(index, deck, paper), picture) for index in card)
    return sorted(faces, key=lambda face: (not face.is_whole, face.code == UNREAD))


def _face(indices: list[Sighting], outline: Picture, picture: Picture) -> Face:
    corners, code = [index.pose for index in indices], together(indices)
    readings = sum(index.code != UNREAD for index in indices)
    size = median(corner.size for corner in corners)
    is_court = code[0] in "JQK" and readings > 1  # Its figure can look like a few pips.
    if is_court or (code != UNREAD and size >= limit.PLAIN_INDEX):
        return Face(code, corners, outline, readings)
    pips = rank_by_pips(picture, outline, corners)
    if pips in ("2", "3") and code[0] == "A" and readings > 1:
        return Face(code, corners, outline, readings)  # The other pips are a war card's.
    if pips:
        # Glare can hide a pip, so a count is no higher than the rank.
        heard = {index.guess[0] for index in indices if index.rank_confidence > limit.LEANING}
        is_outranked = code[0] != pips and any(RANKS.index(r) > RANKS.index(pips) for r in heard)
        code = UNREAD if is_outranked else pips + _suit_of(indices)
        readings = len(indices)
    elif code == UNREAD:
        # A number card would have shown its pips, so only the corners that see a letter are heard.
        courts = [index for index in indices if index.guess[0] in "JQK"]
        doubt = math.prod(1 - index.rank_confidence for index in courts)
        if courts[1:] and len({index.guess[0] for index in courts}) == 1 and doubt < limit.DOUBT:
            code, readings = courts[0].guess[0] + _suit_of(indices), len(courts)
    elif code[0] == "3" and size < limit.BLURRED_INDEX:
        code = UNREAD  # A blurred 5, 8 or J looks like a 3.
    return Face(code, corners, outline, readings)


def _suit_of(indices: list[Sighting]) -> str:
    suits = {index.guess[1] for index in indices} - {"?"}
    return suits.pop() if len(suits) == 1 else "?"


def _outline_from(index: Sighting, deck: Deck, paper: Callable[[Picture], float]) -> Picture:
    """An index is at its card's top left, unless the deck has four and the face lies otherwise."""
    (right, down), pose = deck.span, index.pose._replace(size=deck.index_size or index.size)
    usual, other = (_outline(pose, side * right, down) for side in (1, -1))
    return other if deck.has_four_indices and paper(usual) < limit.FACE < paper(other) else usual


def _span(one: Pose, other: Pose) -> tuple[float, float]:
    right, down = np.add(one.offset(*other[:2]), other.offset(*one[:2])) / 2
    return abs(float(right)), float(down)


def _outline_across(one: Pose, other: Pose) -> Picture:
    turn = math.remainder(other.angle - one.angle - math.pi, math.tau) / 2
    upright = Pose(one.x, one.y, (one.size + other.size) / 2, one.angle + turn)
    return _outline(upright, *upright.offset(other.x, other.y))


def _outline(index: Pose, right: float, down: float) -> Picture:
    """The card whose opposite index lies so far from this one, in heights of an index."""
    across, along = (abs(right) + _MARGINS[0]) / 2, (down + _MARGINS[1]) / 2
    ways = (-1, -1), (1, -1), (1, 1), (-1, 1)
    return np.array([index.place(right / 2 + x * across, down / 2 + y * along) for x, y in ways])
