"""Learns what the empty table looks like, and so tells what lies on it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.recognition._pose import Pose
from firmware_bridge.camera.spots._outlines import (
    Outline,
    contours_in,
    filled,
    outlines_of,
    skin_in,
)

_DIFFERENT = 26  # levels of 255, in any one colour
_SETTLE_S = 4  # after this long, whatever lies still and is no card is part of the table
_RANK_PIXELS = 16  # across the square in which two ranks are compared
_SPECK = np.ones((3, 3), np.uint8)
_EDGE = np.ones((5, 5), np.uint8)
_SUM = np.ones((1, 4), np.float32)  # of the three colours, and one so that none is zero


@dataclass(frozen=True)
class Scene:
    """One frame, much reduced. Places are given in the pixels of the full frame."""

    at: float  # seconds
    still: bool  # nothing has moved since the frame before
    picture: Picture
    detail: Picture  # grey, and twice as fine
    shrink: float
    covered: Picture  # where the felt doesn't show
    skin: Picture
    outlines: Sequence[Outline]

    def shows(self, x: float, y: float) -> bool:
        rows, columns = self.covered.shape
        return 0 <= x / self.shrink < columns and 0 <= y / self.shrink < rows

    def cover(self, x: float, y: float, radius: float) -> float:
        """The part of a place where the felt doesn't show."""
        return share(self.covered[self._window(x, y, radius)])

    def hand(self, x: float, y: float, radius: float) -> float:
        window = self._window(x, y, radius)
        return share(self.skin[window] & self.covered[window])

    def change(self, since: Picture, x: float, y: float, radius: float) -> float:
        """The part of a place that differs from an earlier scene's picture."""
        changed = self._changed(since, x, y, radius)
        return share(changed) if changed.size else 1

    def has_same_rank(self, since: "Scene", pose: Pose) -> bool:
        """Whether an index's rank lay just so in an earlier scene, in whatever light."""
        rank = pose.moved(0, -0.25, 0, 0)
        step = rank.size / self.shrink / _RANK_PIXELS
        cos, sin = step * math.cos(rank.angle), step * math.sin(rank.angle)
        x, y = np.multiply(rank.place(-0.25, -0.25), 2 / self.shrink)
        view = np.array([[cos, -sin, x], [sin, cos, y]])
        flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (_RANK_PIXELS, _RANK_PIXELS)
        now, then = (cv2.warpAffine(it.detail, view, size, flags=flags) for it in (self, since))
        now, then = (it - cv2.blur(it.astype(np.float32), (7, 7)) for it in (now, then))  # shadows
        return bool(then.std() > 3 and cv2.matchTemplate(now, then, cv2.TM_CCOEFF_NORMED) > 0.87)

    def vacated(self, since: "Scene", x: float, y: float, radius: float) -> float:
        """The part of what covered a place that has left it. All, if it never showed clearly."""
        window = self._window(x, y, radius)
        before = since.covered[window]
        return (
            share(cv2.subtract(before, self.covered[window])) / share(before)
            if share(before) > 0.1
            else 1
        )

    def newcomer(self, since: "Scene") -> tuple[float, bool]:
        """The area of all but hands that has come onto bare felt, and whether it is at the edge."""
        taken = cv2.dilate(cv2.max(since.covered, cv2.min(self.skin, self.covered)), _EDGE)
        new = cv2.morphologyEx(cv2.subtract(self.covered, taken), cv2.MORPH_OPEN, _SPECK)
        pixels = int(np.count_nonzero(new))
        return pixels * self.shrink**2, pixels > int(np.count_nonzero(new[2:-2, 2:-2]))

    def is_as(self, since: "Scene", x: float, y: float, radius: float) -> bool:
        """Whether a place is as it was in an earlier scene, but for a hand that has gone."""
        window = self._window(x, y, radius)
        changed = self._changed(since.picture, x, y, radius)
        if not changed.size:
            return False
        hand = cv2.dilate(cv2.subtract(since.skin[window], self.skin[window]), _EDGE)
        return share(cv2.subtract(changed, hand)) < 0.002

    def spread_of_change(self, since: Picture, x: float, y: float, radius: float) -> float:
        """How far the changes in a place stretch, in radii, if they aren't mere specks."""
        changed = self._changed(since, x, y, radius)
        if share(changed) < 0.03:
            return 0
        return max(cv2.boundingRect(cv2.medianBlur(changed, 3))[2:]) * self.shrink / radius

    def find(
        self, since: Picture, place: Picture, radius: float, travel: Picture, leeway: float
    ) -> Picture | None:
        """How far the pattern at a place has moved: by `travel`, or less, give or take `leeway`."""
        rows, columns = self._window(place[0], place[1], radius)
        pattern, origin = since[rows, columns], np.array([columns.start, rows.start])
        travel, leeway = travel / self.shrink, leeway / self.shrink
        low = (origin + np.minimum(travel, 0) - leeway).clip(0).astype(int)
        high = (origin + np.maximum(travel, 0) + leeway + pattern.shape[1::-1]).clip(0).astype(int)
        field = self.picture[low[1] : high[1], low[0] : high[0]]
        if min(pattern.shape[:2]) < 8 or any(np.less(field.shape, pattern.shape)):
            return None
        field, pattern = (cv2.cvtColor(it, cv2.COLOR_BGR2GRAY) for it in (field, pattern))
        if pattern.std() < 6:  # a blank is found anywhere
            return None
        likeness = cv2.matchTemplate(field, pattern, cv2.TM_CCOEFF_NORMED)
        ys, xs = np.nonzero(likeness > max(0.65, likeness.max() - 0.15))
        if not len(xs):
            return None
        # Pips are all alike, so of the good matches the one nearest the course is taken.
        moves = np.column_stack([xs, ys]) + low - origin
        merits = likeness[ys, xs] - np.hypot(*(moves - travel).T) * self.shrink / radius / 4
        return np.array(moves[merits.argmax()] * self.shrink)

    def _changed(self, since: Picture, x: float, y: float, radius: float) -> Picture:
        window = self._window(x, y, radius)
        now, then = self.picture[window], since[window]
        if not now.size:
            return np.empty((0, 0), np.uint8)
        # A shadow or the camera's exposure changes the light, not the card.
        gain = (sum(cv2.mean(now)) + 1) / (sum(cv2.mean(then)) + 1)
        return differing(now, cv2.convertScaleAbs(then, alpha=min(max(gain, 0.7), 1.4)))

    def _window(self, x: float, y: float, radius: float) -> tuple[slice, slice]:
        x, y, radius = x / self.shrink, y / self.shrink, max(radius / self.shrink, 2)
        rows, columns = (
            slice(max(round(middle - radius), 0), max(round(middle + radius), 0))
            for middle in (y, x)
        )
        return rows, columns


class Felt:
    """Starts from the first frame, whatever is in it, and corrects itself as things leave."""

    def __init__(self, first: Picture, shrink: float) -> None:
        self._felt = first.copy()
        self._shrink = shrink

    def survey(
        self, picture: Picture, detail: Picture, at: float, still_s: float, cards: Sequence[Picture]
    ) -> Scene:
        """`cards` are the places where cards are known to lie, which never become felt."""
        covered = self._covered(picture)
        skin = skin_in(picture)
        outlines: list[Outline] = []
        for patch in contours_in(covered):
            area = filled(patch, picture)
            holds_card = any(
                cv2.pointPolygonTest(patch, (place / self._shrink).tolist(), False) >= 0
                for place in cards
            )
            # When the lamps change, the whole table is one patch, cards and all.
            may_settle = not holds_card and share(area & skin) < share(area) / 2  # a hand will lift
            settled = still_s > _SETTLE_S and (may_settle or share(area) > 0.6)
            if settled or self._has_left(area, picture):
                cv2.copyTo(picture, cv2.dilate(area, _EDGE), self._felt)
                covered &= ~area
            else:
                outlines += outlines_of(patch, picture, skin)
        if still_s > 0:  # follow slow changes of light
            drifted = cv2.addWeighted(self._felt, 0.8, picture, 0.2, 0)
            cv2.copyTo(drifted, cv2.bitwise_not(cv2.dilate(covered, _EDGE)), self._felt)
        outlines = [it.enlarged(self._shrink) for it in outlines]
        return Scene(at, still_s > 0, picture, detail, self._shrink, covered, skin, outlines)

    def _covered(self, picture: Picture) -> Picture:
        different = differing(picture, self._felt)
        felt = self._felt
        if share(different) > 0.1:  # perhaps the camera has changed its exposure
            ratios = (picture[::6, ::6] + 4.0) / (felt[::6, ::6] + 4.0)
            gain = np.median(ratios.reshape(-1, 3), axis=0).clip(0.1, 10)
            relit = cv2.transform(felt, np.diag(gain))
            if share(again := differing(picture, relit)) < min(share(different), 0.5):
                felt, different = relit, again
        if not different.any():
            return different
        return cv2.morphologyEx(
            cv2.subtract(different, _shadows(picture, felt)), cv2.MORPH_CLOSE, _SPECK
        )

    def _has_left(self, area: Picture, picture: Picture) -> bool:
        """Whether a patch is where something was, not where something is: its edge is gone."""
        rim = cv2.morphologyEx(area, cv2.MORPH_GRADIENT, _SPECK)
        if share(area) > 0.85:  # it has no rim to speak of
            return _contrast(picture, area) < min(_contrast(self._felt, area) / 3, 10)
        return _contrast(picture, rim) < _contrast(self._felt, rim) / 2


def differing(picture: Picture, other: Picture, by: int = _DIFFERENT) -> Picture:
    alike = cv2.inRange(cv2.absdiff(picture, other), np.zeros(3), np.full(3, float(by)))
    return cv2.bitwise_not(alike)


def _shadows(picture: Picture, felt: Picture) -> Picture:
    """Where the picture has the felt's colour, only darker."""
    light, full = (cv2.transform(it.astype(np.float32), _SUM) for it in (picture, felt))
    part = cv2.divide(light, full)
    dimmed = cv2.multiply(felt, cv2.merge([part] * 3), dtype=cv2.CV_8U)
    darker = cv2.inRange(part, np.array(0.45), np.array(1.0))
    return cv2.bitwise_and(darker, ~differing(picture, dimmed, by=12))


def _contrast(picture: Picture, where: Picture) -> float:
    return max(cv2.mean(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, _EDGE), where))


def share(mask: Picture) -> float:
    return int(np.count_nonzero(mask)) / max(mask.size, 1)
