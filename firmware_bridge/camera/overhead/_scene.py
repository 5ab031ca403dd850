"""Finds what moves on the whole table, and which of the things on it are arms.

Skin and sleeves come in every colour, so an arm is known by its shape alone: it reaches in from the
picture's edge, or is larger than any pile of cards. Each frame is compared with the table as it
last rested. Whatever has stopped becomes part of that picture, unless it is an arm.
"""

import cv2
import numpy as np

from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.overhead import _thresholds as limit
from firmware_bridge.camera.overhead._samples import (
    STEPS,
    Mask,
    Sample,
    above,
    joined_to,
    light_between,
    narrowed,
    share,
    widened,
)


class Scene:
    def __init__(self, first: Sample, at: float, boxes: Mask) -> None:
        self._outside_boxes = ~widened(boxes, 1)
        self.stirring: Mask = np.zeros_like(first.grey)
        self.flickering = self.stirring  # This may be only the light, or a chip like the cloth.
        self.arms: Mask = np.zeros_like(first.grey)
        self._rest, self._last, self._changed = first.picture.copy(), first, self.arms
        self._stirred_at = np.full(first.grey.shape, at - limit.ARM_S)

    def watch(self, frame: Sample, at: float, card_area: float) -> None:
        rest = Sample(self._rest)
        # The frame is brought to the light of the rest, which so is never rounded twice.
        now = Sample(cv2.transform(frame.picture, np.diag(1 / light_between(rest, frame))))
        changed = now.differing(rest)
        lasting_edges = cv2.min(now.edges, self._last.edges)
        step = cv2.addWeighted(_step(now, self._last), 1, lasting_edges, -limit.TREMOR, 0)
        self.flickering = above(step, STEPS * limit.FLICKER)
        self.stirring = above(step, STEPS * limit.STIR) & (changed | self._changed)
        self._stirred_at[self.stirring > 0] = at
        self._last, self._changed = now, changed
        self.arms, busy = np.zeros_like(changed), np.zeros_like(changed)
        things = narrowed(widened(changed, limit.GAP), limit.GAP)
        count, labels, sizes, _ = cv2.connectedComponentsWithStats(things)
        for label in range(1, count):
            left, top, width, height, area = sizes[label]
            if area < limit.UNCHANGED * card_area:
                continue
            part = np.s_[max(top - 2, 0) : top + height + 2, max(left - 2, 0) : left + width + 2]
            thing = (labels[part] == label).astype(np.uint8) * 255
            still_s = at - self._stirred_at[part][thing > 0].max()
            is_moving = still_s < limit.STILL_S
            gaps = left, top, things.shape[1] - left - width, len(things) - top - height
            may_be_arm = 0 in gaps or area > limit.LARGEST_PILE * card_area
            # A box may be drawn tightly, or up to the picture's edge, but no arm lies within it.
            is_outside = share(self._outside_boxes[part], thing) > limit.UNCHANGED
            is_arm = may_be_arm and is_outside and still_s < limit.ARM_S
            if is_arm and (is_moving or _is_there(thing, now.picture[part], self._rest[part])):
                self.arms[part] |= thing
            elif is_moving:
                busy[part] |= thing
        if (passing := self.arms | busy).any():
            # Much of a dark arm on dark cloth is too faint to count as a change. Taken for part of
            # the table, it would leave a trail that hid the boxes.
            faint = above(_step(now, rest), STEPS * limit.STIR)
            passing = joined_to(passing, faint | things)
        cv2.copyTo(now.picture, ~widened(passing, limit.GAP), self._rest)

    def take_in(self, lying: Mask) -> None:
        """Takes known cards or felt for part of the table, though an arm may touch them."""
        cv2.copyTo(self._last.picture, widened(lying, 1), self._rest)


def _step(one: Sample, other: Sample) -> Picture:
    """The difference in brightness, as the mean of the three colours' own."""
    return Sample(cv2.absdiff(one.levels, other.levels)).grey


def _is_there(thing: Mask, picture: Picture, at_rest: Picture) -> bool:
    """Whether a change has an outline now. If not, it is light, or the place that a thing left."""
    now, rest = Sample(picture), Sample(at_rest)
    rim = thing & ~narrowed(thing, 2)
    gained, lost = share(now.edges_not_in(rest), rim), share(rest.edges_not_in(now), rim)
    return gained > max(limit.OUTLINED, limit.GHOST * lost)
