"""Compares two pictures of the felt, so that things count as changes and the light doesn't."""

import math
from functools import cache, cached_property

import cv2
import numpy as np

from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.overhead import _thresholds as limit

Mask = Picture  # 255 inside, and 0 outside

STEPS = 100  # A sample's brightness has so many steps to each unit of the logarithm.
_LOGARITHM = np.round(STEPS * np.log1p(np.arange(256) / limit.DARK_LEVEL)).astype(np.uint8)
DETAIL_REACH = 6  # in pixels: `detail` compares each point with the surroundings within this
_MEAN = np.full((1, 3), 1 / 3)


class Sample:
    """A small picture, with what comparing it needs."""

    def __init__(self, picture: Picture) -> None:
        self.picture = picture

    @cached_property
    def grey(self) -> Picture:
        return cv2.transform(self.picture, _MEAN)

    @cached_property
    def brightness(self) -> Picture:
        return cv2.LUT(self.grey, _LOGARITHM)

    @cached_property
    def levels(self) -> Picture:
        """The brightness of each colour."""
        return cv2.LUT(self.picture, _LOGARITHM)

    @cached_property
    def edges(self) -> Picture:
        """The step in brightness at each point, which is the same in sun and in shade."""
        return cv2.morphologyEx(self.brightness, cv2.MORPH_GRADIENT, _square(1))

    @cached_property
    def detail(self) -> Picture:
        """How much brighter each point is than its surroundings, without the sensor's noise."""
        levels = self.brightness.astype(np.float32)
        side = 2 * DETAIL_REACH + 1
        return cv2.subtract(cv2.blur(levels, (3, 3)), cv2.blur(levels, (side, side)))

    def edges_not_in(self, other: "Sample") -> Mask:
        """The edges that the other lacks, even a pixel away: a camera may tremble."""
        allowed = cv2.convertScaleAbs(
            widened(other.edges, 1), alpha=limit.EDGE_RATIO, beta=STEPS * limit.FAINTEST_EDGE
        )
        return cv2.compare(self.edges, allowed, cv2.CMP_GT)

    def tinted(self, other: "Sample", brightness: float = limit.DEEPEST_SHADOW) -> Mask:
        """Where the colour is not the other's, however that is dimmed or lit within a limit."""
        # Each is multiplied by the other's grey, which leaves both equally bright.
        mine, theirs = (
            cv2.multiply(one.picture, cv2.cvtColor(two.grey, cv2.COLOR_GRAY2BGR), dtype=cv2.CV_16U)
            for one, two in ((self, other), (other, self))
        )
        blue, green, red = cv2.split(cv2.absdiff(mine, theirs))
        levels, part = limit.TINT
        allowed = cv2.multiply(
            cv2.max(self.grey, other.grey),
            cv2.convertScaleAbs(cv2.min(self.grey, other.grey), alpha=part, beta=levels),
            dtype=cv2.CV_16U,
        )
        other_hue = cv2.compare(cv2.max(cv2.max(blue, green), red), allowed, cv2.CMP_GT)
        other_light = above(cv2.absdiff(self.brightness, other.brightness), STEPS * brightness)
        return cv2.bitwise_or(other_hue, other_light)

    def differing(self, other: "Sample") -> Mask:
        # A tint of one pixel's width is only an edge that has trembled.
        tinted = cv2.morphologyEx(self.tinted(other), cv2.MORPH_OPEN, _square(1))
        edges = cv2.bitwise_or(self.edges_not_in(other), other.edges_not_in(self))
        return cv2.bitwise_or(tinted, edges)

    def likeness(self, other: "Sample", place: Mask) -> float:
        """Correlates one place in two pictures. It tells shapes apart that `differing` can't."""
        mine, theirs = (one.grey[place > 0].astype(np.float32) for one in (self, other))
        return cv2.compareHist(mine, theirs, cv2.HISTCMP_CORREL) if mine.size else 1

    def foreign(self, place: Mask, rest: Mask) -> float:
        """How far the colours in one place are from the nearest in another, in brightness."""
        own, usual = (_some_of(self.levels[part > 0]) for part in (place, rest))
        if not (own.size and usual.size):
            return 0
        return float(np.linalg.norm(own[:, None] - usual, axis=2).min(axis=1).mean() / STEPS)

    def lit_as(self, other: "Sample") -> "Sample":
        """This picture under the other's exposure and white balance."""
        return Sample(cv2.transform(self.picture, np.diag(light_between(self, other))))


def light_between(then: Sample, now: Sample) -> Picture:
    """The factor by which each colour has grown, in most of the picture."""
    step = max(math.isqrt(then.grey.size // 600), 1)
    before, after = (one.picture[::step, ::step].reshape(-1, 3) + 1.0 for one in (then, now))
    ratios = np.sort(after / before, axis=0)
    # The median alone would move in whole levels, and so miss a slow drift.
    gains: Picture = ratios[len(ratios) * 2 // 5 : len(ratios) * 3 // 5 + 1].mean(axis=0)
    return gains


def reduced(picture: Picture, zoom: float) -> Picture:
    """Averages as INTER_AREA does, several times faster: exact halving is OpenCV's quick case."""
    width, height = (max(round(side * zoom), 1) for side in picture.shape[1::-1])
    if zoom > 0.5:
        return cv2.resize(picture, (width, height))
    twice = cv2.resize(picture, (2 * width, 2 * height))
    return cv2.resize(twice, (width, height), interpolation=cv2.INTER_AREA)


def above(picture: Picture, level: float) -> Mask:
    return cv2.threshold(picture, level, 255, cv2.THRESH_BINARY)[1].astype(np.uint8, copy=False)


def widened(mask: Mask, reach: float) -> Mask:
    return cv2.dilate(mask, _square(round(reach)))


def narrowed(mask: Mask, reach: float) -> Mask:
    return cv2.erode(mask, _square(round(reach)))


def share(part: Mask, whole: Mask) -> float:
    return cv2.countNonZero(cv2.bitwise_and(part, whole)) / max(cv2.countNonZero(whole), 1)


def filled(shape: tuple[int, ...], *outlines: Picture) -> Mask:
    mask = np.zeros(shape[:2], np.uint8)
    for outline in outlines:
        cv2.fillPoly(mask, [np.round(outline).astype(np.int32)], (255,))
    return mask


def joined_to(seeds: Mask, mask: Mask) -> Mask:
    """The parts of a mask that touch any of the seeds."""
    count, numbers = cv2.connectedComponents(mask)
    labels = np.asarray(numbers, np.int32)
    levels = np.zeros(count, np.uint8)
    levels[labels[cv2.bitwise_and(seeds, mask) > 0]] = 255
    return levels.take(labels)


def rims_of(mask: Mask) -> list[Picture]:
    return list(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])


def _some_of(colours: Picture) -> Picture:
    return colours[:: len(colours) // 200 + 1].astype(np.float32)


@cache
def _square(reach: int) -> Picture:
    return np.ones((2 * reach + 1,) * 2, np.uint8)
