"""Where a corner index lies in a picture, and how to cut it out upright."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from firmware_bridge.camera._picture import BEYOND, Picture

CROP_WIDTH, CROP_HEIGHT = 40, 56
CROP_INDEX = 36  # the height of the index in its crop


class Pose(NamedTuple):
    """An index: midway between rank and suit, and twice as tall as the rank alone."""

    x: float
    y: float
    size: float
    angle: float  # radians clockwise from the top of the picture to the top of the index

    def place(self, right: float, down: float) -> tuple[float, float]:
        """The point that lies so many sizes to the index's own right and below it."""
        cos, sin = self.size * math.cos(self.angle), self.size * math.sin(self.angle)
        return self.x + right * cos - down * sin, self.y + right * sin + down * cos

    def offset(self, x: float, y: float) -> tuple[float, float]:
        """The inverse of `place`."""
        cos, sin = math.cos(self.angle) / self.size, math.sin(self.angle) / self.size
        return (x - self.x) * cos + (y - self.y) * sin, (y - self.y) * cos - (x - self.x) * sin

    def moved(self, right: float, down: float, growth: float, turn: float) -> "Pose":
        """`growth` is the logarithm of the factor by which the size changes."""
        angle = math.remainder(self.angle + turn, math.tau)
        return Pose(*self.place(right, down), self.size * math.exp(growth), angle)

    def move_to(self, other: "Pose") -> tuple[float, float, float, float]:
        """The inverse of `moved`."""
        turn = math.remainder(other.angle - self.angle, math.tau)
        return *self.offset(other.x, other.y), math.log(other.size / self.size), turn


def straighten(picture: Picture, pose: Pose, slant: float = 0) -> Picture:
    """The index upright, at the size that the reading network takes.

    `slant` is how far its level strokes fall for each step to the right, as on a tilted card.
    """
    # Warping doesn't average, so a large index is cut out large and then reduced.
    fine = min(math.ceil(pose.size / CROP_INDEX / 1.25), 3)
    width, height, index = CROP_WIDTH * fine, CROP_HEIGHT * fine, CROP_INDEX * fine
    cos, sin = (turn(pose.angle) * pose.size / index for turn in (math.cos, math.sin))
    left, top = (1 - width) / 2 / index, (1 - height) / 2 / index
    x, y = pose.place(left, top + slant * left)
    crop = cv2.warpAffine(
        picture,
        np.array([[cos - slant * sin, -sin, x], [sin + slant * cos, cos, y]]),
        (width, height),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderValue=BEYOND,
    )
    return cv2.resize(crop, (CROP_WIDTH, CROP_HEIGHT), interpolation=cv2.INTER_AREA)
