"""Weighs the signs of a stack of chips on a spot: in one view, and between two."""

from functools import cached_property
from itertools import takewhile

import cv2
import numpy as np

from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.overhead import _thresholds as limit
from firmware_bridge.camera.overhead._circles import (
    Circle,
    circles_between,
    outline_of,
    roundness_at,
)
from firmware_bridge.camera.overhead._samples import Mask, Sample, joined_to, share, widened
from firmware_bridge.camera.overhead._spotter import USUAL_CHIP, Spotter
from firmware_bridge.camera.overhead._window import Window, changes


def is_like_a_chip(spotted: Circle, picture: Picture) -> bool:
    """The spotter can take a letter or a crest for a chip, but those aren't round."""
    return spotted.score > limit.SURE_CHIP or roundness_at(picture, spotted) > limit.SURELY_ROUND


class Spotted:
    """What the spotter makes of one view of a spot."""

    def __init__(self, picture: Picture, scale: float, window: Window, spotter: Spotter) -> None:
        """The picture is the full view at this `scale`."""
        self._picture, self._scale, self._window, self._spotter = picture, scale, window, spotter

    @cached_property
    def _likeliest_first(self) -> list[Circle]:
        """The spotter is run only if it is asked, and then only once."""
        window, scale = self._window, self._scale
        zooms = {min(width / window.width / scale, limit.CHIP_ZOOM) for width in limit.SPOT_PIXELS}
        found = (chip for zoom in zooms for chip in self._spotter.chips(self._picture, zoom))
        return sorted(found, reverse=True)

    def stack(self, where: Mask, least: float) -> Circle | None:
        """Gives the likeliest chip that is at least partly in this place, if it scores enough."""
        for seen in takewhile(lambda seen: seen.score > least, self._likeliest_first):
            chip = Circle(seen.score, *(length / self._scale for length in seen[1:]))
            is_there = self._fits(chip) and share(where, outline_of(chip, self._window)) > limit.NEW
            if is_there and is_like_a_chip(seen, self._picture):
                return chip
        return None

    def _fits(self, chip: Circle) -> bool:
        """A doubtful circle of an odd size, or on the spot's edge, is more likely print."""
        is_sure, width = chip.score > limit.SURE_CHIP, 2 * chip.radius
        is_usual = limit.NARROW_CHIP < width / self._window.width < limit.WIDEST_CHIP
        overhang = (limit.OVERHANG if is_sure else -limit.WELL_INSIDE) * chip.radius
        is_inside = self._window.owns((chip.x, chip.y), overhang)
        return is_inside and (is_usual or (is_sure and width > USUAL_CHIP))


class Change:
    """What has happened on a spot between two views of it."""

    def __init__(self, before: Sample, now: Sample, window: Window, spotter: Spotter) -> None:
        self._before, self._now, self._window, self._spotter = before, now, window, spotter
        self.mask = changes(before, now)
        # Where the felt has a hand's colour, only its brightness shows that the hand goes on.
        faint = now.tinted(before.lit_as(now), limit.FAINTEST_EDGE)
        border = np.pad(np.zeros_like(faint[1:-1, 1:-1]), 1, constant_values=255)
        reaching = self.mask & joined_to(border, widened(self.mask | faint, 1))
        self._reach = share(reaching, window.inside)
        self.reaches_in = self._reach > limit.HIDING
        came, went = circles_between(before, now, window)
        self._roundness_gained = came.score - went.score
        # A fingertip is a little round too, but is joined to a hand.
        new = self.mask if came.score > limit.SURELY_ROUND else self.mask & ~reaching
        # The circle may be only a chip's inlay, which can have the colour of the print below.
        chip = outline_of(came._replace(radius=max(came.radius, window.width / 4)), window)
        least = limit.NEW if came.score > limit.SURELY_ROUND else limit.PLAINLY_NEW
        is_stack = came.score > limit.ROUND and share(new, chip) > least
        self.stack = came if is_stack else None

    @property
    def covers_print(self) -> bool:
        """A plain chip of the very colour that it lies on shows only by the print that it hides."""
        window, now = self._window, self._now
        if self._reach or share(self.mask, window.inside) < limit.SAME:
            return False
        place: Mask = widened(self.mask, 1) & window.inside
        # Print that has only shifted, as the camera trembles, has as much contrast as it had.
        had, has = (cv2.mean(np.abs(one.detail), place)[0] for one in (self._before, now))
        is_patch = window.shows_print(window.inside & ~place, now)
        is_hidden = has < limit.FADED * had and not window.shows_print(place, now)
        return is_hidden and is_patch and self.arrival > -limit.ROUND

    @cached_property
    def arrival(self) -> float:
        """Sums the signs that a stack has come. It is negative if one has left.

        A stack brings a circle, colours that the cloth and its print lack, and the spotter's score.
        """
        before, now, inside = self._before, self._now, self._window.inside
        place, rest = self.mask & inside, widened(inside, 6) & ~widened(self.mask, 1)
        colours = now.foreign(place, rest) - before.foreign(place, rest)
        return self._roundness_gained + 2 * (colours + self._score(now) - self._score(before))

    def _score(self, sample: Sample) -> float:
        spotted = Spotted(sample.picture, self._window.zoom, self._window, self._spotter)
        stack = spotted.stack(self.mask, 0)
        return stack.score if stack else 0
