"""Cuts one box out of each frame, and knows how the box looks with nothing in it."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.overhead import _thresholds as limit
from firmware_bridge.camera.overhead._layout import Point
from firmware_bridge.camera.overhead._samples import (
    DETAIL_REACH,
    STEPS,
    Mask,
    Sample,
    above,
    filled,
    narrowed,
    reduced,
    share,
    widened,
)
from firmware_bridge.camera.recognition._pose import Pose


class View(NamedTuple):
    """A box and its margin in one frame."""

    picture: Picture  # at full resolution
    small: Sample


class Window:
    """Points are in the pixels of the view's full picture, and masks fit its small one."""

    def __init__(self, corners: Picture, others: list[Picture], size: tuple[int, int]) -> None:
        """The corners of this box and of the others are in the pixels of a frame of this size."""
        self.width = min(cv2.minAreaRect(corners.astype(np.float32))[1])
        margin = limit.MARGIN * self.width
        self.origin = np.floor(corners.min(axis=0) - margin).clip(0, np.subtract(size, 1))
        end = np.ceil(corners.max(axis=0) + margin).clip(self.origin + 1, size)
        self._size = (end - self.origin).astype(int).tolist()
        self._corners, *self._others = (
            (box - self.origin).astype(np.float32) for box in (corners, *others)
        )
        self.zoom = min(limit.VIEW_PIXELS / max(self.width, 1), 1)
        self._shape = tuple(max(round(side * self.zoom), 1) for side in self._size[::-1])
        self.inside = self.mask(self._corners)
        self.ground: Sample | None = None  # the box with nothing in it
        self.is_ground_sure = False  # Things have come and gone, and left the box as the ground is.
        self._seen_empty: tuple[Sample, float] | None = (
            None  # how it has lately been, and since when
        )

    def view(self, frame: Picture, move: Picture | None) -> View:
        """`move` says where each point of the frame has gone, if the camera has moved."""
        (left, top), (width, height) = self.origin.astype(int), self._size
        if move is None:
            picture = frame[top : top + height, left : left + width]
        else:
            to_frame = move @ np.array([[1, 0, left], [0, 1, top], [0, 0, 1]])
            how = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
            picture = cv2.warpPerspective(
                frame, to_frame, (width, height), None, how, cv2.BORDER_REPLICATE
            )
        return View(picture, Sample(reduced(picture, self.zoom)))

    def mask(self, *outlines: Picture) -> Mask:
        return filled(self._shape, *(outline * self.zoom for outline in outlines))

    def around(self, index: Pose) -> Mask:
        ways = (-0.3, -0.5), (0.3, -0.5), (0.3, 0.5), (-0.3, 0.5)
        return self.mask(np.array([index.place(*way) for way in ways]))

    def area(self, mask: Mask) -> float:
        return cv2.countNonZero(mask) / self.zoom**2

    def depth(self, point: Point) -> float:
        """How far inside the box a point is. Outside, it is negative."""
        return cv2.pointPolygonTest(self._corners, point, True)

    def owns(self, point: Point, overhang: float, slack: float = 0) -> bool:
        """Whether a point is in the box or by it, and no other box is nearer by over `slack`."""
        rivals = (cv2.pointPolygonTest(other, point, True) for other in self._others)
        return self.depth(point) > max(-overhang, max(rivals, default=-math.inf) - slack)

    def is_as(self, before: Sample, now: Sample) -> bool:
        return share(changes(before, now), self.inside) < limit.SPECK

    def note_empty(self, now: Sample, at: float) -> None:
        """A hand may be in the box or by it, so only a view that lasts replaces the ground."""
        if self._seen_empty is None or self._has_changed_at_all(self._seen_empty[0], now):
            self._seen_empty = now, at
        if self.ground is None or at - self._seen_empty[1] >= limit.SLEEVE_S:
            self.is_ground_sure &= self.is_bare(now)
            self.ground, self._seen_empty = now, (now, at)

    def _has_changed_at_all(self, before: Sample, now: Sample) -> bool:
        is_plain_to_see = np.mean(changes(before, now) > 0) > limit.SPECK
        return bool(is_plain_to_see) or self.has_faint_outline(before, now, self.mask())

    def is_bare(self, now: Sample) -> bool:
        if self.ground is None or not self.is_as(self.ground, now):
            return False
        return self.shows_print(self.inside, now) and not self.has_faint_outline(
            self.ground, now, self.mask()
        )

    def shows_print(self, place: Mask, now: Sample) -> bool:
        """A sleeve can have the cloth's very colour, but it hides even the faintest print."""
        if self.ground is None:
            return True
        is_printed = (place > 0) & (np.abs(self.ground.detail) > STEPS * limit.FAINTEST_PRINT)
        then, seen = self.ground.detail[is_printed], now.detail[is_printed]
        is_plain = then.size < limit.HIDING * cv2.countNonZero(place)
        return is_plain or bool(then @ seen > limit.PRINT_SHOWING * (then @ then))

    def shows_ground(self, place: Mask, now: Sample, taken: Mask) -> bool:
        """Whether a place, and the felt round it but for the things `taken`, is as when bare."""
        if self.ground is None:
            return False
        is_alike = share(changes(self.ground, now), place | _rim(place, taken)) < limit.SAME
        shows_print = is_alike and self.shows_print(place | self.inside & ~taken, now)
        return shows_print and not self.has_faint_outline(self.ground, now, taken)

    def is_in_new_light(self, before: Sample, now: Sample, taken: Mask) -> bool:
        """Whether the felt round the things `taken` had changed `before`, yet shows its print."""
        beside = self.inside & ~widened(taken, 3)
        had_changed = self.ground and share(changes(self.ground, before), beside) > limit.SPECK
        return bool(had_changed) and self.shows_print(beside, now)

    def has_faint_outline(self, before: Sample, now: Sample, taken: Mask) -> bool:
        """This may be all that shows of a hand, on plain cloth of its own colour."""
        printed = above(np.abs(before.detail), STEPS * limit.FAINTEST_PRINT)
        things = taken | widened(narrowed(changes(before, now), 2), 2)
        known = widened(printed, 1) | widened(things, DETAIL_REACH)
        outline = above(np.abs(now.detail), STEPS * limit.FAINTEST_OUTLINE) & ~known
        return share(outline, self.inside) > limit.SAME


def shows_cloth(place: Mask, now: Sample, before: Sample, taken: Mask) -> bool:
    """Whether felt that was never seen bare seems to show, where something lay `before`.

    It does if it has the colour of the cloth. Failing that, as over a logo, it does if nothing
    round it has changed: a hand can't cover a thing without covering some of the felt beside it.
    """
    changed, rim = changes(before, now), _rim(place, taken)
    if share(changed, place) < limit.UNCHANGED or not rim.any():
        return False
    least, brightness = limit.CLOTH
    cloth = np.median(before.lit_as(now).picture[rim > 0], axis=0)
    plain = Sample(np.full_like(now.picture, cloth))
    is_cloth = share(~now.tinted(plain, brightness), place) > least
    return is_cloth or share(changed, rim) < limit.UNCHANGED < 0.5 < share(changed, place)


def _rim(place: Mask, taken: Mask) -> Mask:
    reach = math.sqrt(cv2.countNonZero(place)) / 6
    return cv2.bitwise_and(widened(place, reach + 2), ~widened(taken, 2))


def covered(ground: Sample, now: Sample) -> Mask:
    """Where something hides the felt, even something white on pale cloth."""
    ground = ground.lit_as(now)
    paler = above(cv2.subtract(now.brightness, ground.brightness), STEPS * limit.FAINTEST_EDGE)
    return narrowed(widened(paler | now.tinted(ground), 1), 1)


def changes(before: Sample, now: Sample) -> Mask:
    return now.differing(before.lit_as(now))
