"""Finds circles, which every chip has, whatever its design."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.overhead import _thresholds as limit
from firmware_bridge.camera.overhead._samples import STEPS, Mask, Sample, reduced
from firmware_bridge.camera.overhead._window import Window

_SPOT_PIXELS = 48  # A spot is searched at this width,
_AROUND = 47  # and a chip with its surroundings at this one.
_RADII = np.geomspace(8, 19, 9)  # in the pixels of the picture that is searched
_FULL_EDGE = 0.07  # A slope in brightness of so much for each pixel counts as much as any can.
_LEVELS = np.log(np.arange(256, dtype=np.float32) + limit.DARK_LEVEL)


class Circle(NamedTuple):
    score: float
    x: float
    y: float
    radius: float


def circles_between(before: Sample, now: Sample, window: Window) -> tuple[Circle, Circle]:
    """Gives the circle that has most plainly come to a spot, and the one that has gone."""
    gain = _circles_on(now, window) - _circles_on(before, window)
    return _best(gain, window), _best(-gain, window)


def plain_disc(view: Sample, window: Window) -> Circle | None:
    """Finds a disc that has a colour of its own, and is too small to be the spot's printed one."""
    for size, scores in enumerate(_circles_on(view, window)):
        disc = _best(scores[None], window, size)
        if disc.score < limit.SURELY_ROUND or 2 * disc.radius > limit.PLAIN_CHIP * window.width:
            continue
        middle, near = (
            outline_of(disc._replace(radius=part * disc.radius), window) for part in (0.5, 1.2)
        )
        colour = np.median(view.levels[middle > 0], axis=0)
        is_alike = np.linalg.norm(view.levels - colour, axis=2) < STEPS * limit.OWN_COLOUR
        if is_alike[middle > 0].mean() > 0.7 and is_alike[near == 0].mean() < limit.SPECK:
            return disc
    return None


def _circles_on(view: Sample, window: Window) -> Picture:
    zoom = _SPOT_PIXELS / window.width / window.zoom
    scores: Picture = _roundness(reduced(view.picture, zoom)).clip(0)
    scores *= reduced(window.inside, zoom) > 0
    return scores


def _best(scores: Picture, window: Window, first_size: int = 0) -> Circle:
    size, y, x = np.unravel_index(scores.argmax(), scores.shape)
    lengths = np.array([x + 0.5, y + 0.5, _RADII[first_size + size]]) * window.width / _SPOT_PIXELS
    return Circle(float(scores.max()), *lengths.tolist())


def roundness_at(picture: Picture, chip: Circle) -> float:
    """How complete a circle is there: a chip's own rim, or that of its inlay."""
    side, middle = round(3 * chip.radius), _AROUND // 2
    patch = reduced(cv2.getRectSubPix(picture, (side, side), (chip.x, chip.y)), _AROUND / side)
    return float(_roundness(patch)[:, middle - 5 : middle + 6, middle - 5 : middle + 6].max())


def outline_of(circle: Circle, window: Window) -> Mask:
    turns = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    return window.mask(
        np.column_stack([np.cos(turns), np.sin(turns)]) * circle.radius + circle[1:3]
    )


def _roundness(picture: Picture) -> Picture:
    """For each of `_RADII` and each centre, how much of that circle an edge runs along, up to 1.

    An edge that crosses the circle counts against it, so a busy pattern scores nothing.
    """
    levels = cv2.LUT(picture, _LEVELS)
    across, down = (cv2.Sobel(levels, cv2.CV_32F, x, 1 - x, scale=1 / 8) for x in (1, 0))
    # Doubling each slope's angle makes a step up the same as a step down, in any of the colours.
    cos, sin = (across**2 - down**2).sum(axis=2), (2 * across * down).sum(axis=2)
    strength = np.maximum(np.hypot(cos, sin), _FULL_EDGE**2)
    cos, sin = cos / strength, sin / strength
    return np.array(
        [
            sum(
                cv2.filter2D(part, -1, ring, borderType=cv2.BORDER_CONSTANT)
                for part, ring in zip((cos, sin), _ring(radius), strict=True)
            )
            for radius in _RADII
        ]
    )


@cache
def _ring(radius: float) -> tuple[Picture, Picture]:
    reach = int(radius) + 2
    down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    weight = (1 - np.abs(np.hypot(across, down) - radius)).clip(0, 1)
    ring = weight / weight.sum() * np.exp(2j * np.arctan2(down, across))
    return ring.real.astype(np.float32), ring.imag.astype(np.float32)
