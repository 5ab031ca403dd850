"""Frames in, readings out. Spends time on a frame only if something is happening in it."""

import math
from collections.abc import Callable, Sequence

import cv2

from firmware_bridge._reading import ReaderError, Reading
from firmware_bridge.camera._felt import Felt, Scene, differing, share
from firmware_bridge.camera._pose import Picture
from firmware_bridge.camera._recognizer import Sighting
from firmware_bridge.camera._tracker import Tracker

Region = tuple[float, float, float, float]
"""Left, top, width and height, as fractions of the picture."""

Sight = Callable[[Picture], Sequence[Sighting]]

_SMALLEST_REGION = 0.05
_SCENE_PIXELS = 224  # along the longer side
_MOVED = 0.001  # the part of a scene that changes when anything of interest moves
_STILL_LOOKS = 6  # at a scene that has come to rest, before it is left alone
_IDLE_S = 1


def check_region(region: Region | None) -> Region | None:
    if region is None:
        return None
    left, top, width, height = region
    spans = (left, width), (top, height)
    if not all(at >= 0 and span >= _SMALLEST_REGION and at + span <= 1.001 for at, span in spans):
        raise ReaderError(
            "A region is left, top, width and height, as fractions of the picture. It must lie "
            f"inside the picture, and be at least {_SMALLEST_REGION} wide and high."
        )
    return left, top, width, height


def within(frame: Picture, region: Region | None) -> Picture:
    if region is None:
        return frame
    rows, columns = frame.shape[:2]
    left, top = int(region[0] * columns), int(region[1] * rows)
    width, height = math.ceil(region[2] * columns), math.ceil(region[3] * rows)
    return frame[top : top + height, left : left + width]


class Watcher:
    """For frames of one size, in order."""

    def __init__(self, sight: Sight, *, burns_read: bool, deals_first: bool = True) -> None:
        """`deals_first`: whether a card that lies in the first frame counts as dealt."""
        self.tracker = Tracker(burns_read=burns_read, deals_first=deals_first)
        self.sightings: Sequence[Sighting] = ()
        self._sight = sight
        self._scene: Scene | None = None
        self._felt: Felt | None = None
        self._moved_at = 0.0
        self._looks_left = _STILL_LOOKS
        self._looks = 0

    def watch(self, frame: Picture, at: float) -> list[Reading]:
        shrink = max(max(frame.shape[:2]) / _SCENE_PIXELS, 1)
        picture = _reduced(frame, shrink)
        if self._felt is None or self._scene is None:
            self._felt, self._moved_at = Felt(picture, shrink), at
        elif share(differing(picture, self._scene.picture)) > _MOVED:
            self._moved_at, self._looks_left = at, _STILL_LOOKS
        elif not self._looks_left and at - self._scene.at < self._idle_s():
            return []
        self._scene = self._felt.survey(picture, at, at - self._moved_at, self.tracker.places)
        sightings: Sequence[Sighting] = ()
        if self._looks_left:
            self._looks_left -= 1
            sightings = self.sightings = self._look(frame, self._scene)
        return self.tracker.step(frame, self._scene, sightings)

    def _idle_s(self) -> float:
        return _IDLE_S / 4 if self.tracker.undecided else _IDLE_S

    def _look(self, frame: Picture, scene: Scene) -> Sequence[Sighting]:
        self._looks += 1
        # A card that lay there from the start is part of the felt, as far as the scene knows.
        if self._looks <= _STILL_LOOKS or self.tracker.places or share(scene.covered) > _MOVED:
            return self._sight(frame)
        return ()


def _reduced(frame: Picture, shrink: float) -> Picture:
    rows, columns = frame.shape[:2]
    width, height = max(round(columns / shrink), 1), max(round(rows / shrink), 1)
    # Sampling and then halving averages the noise away at a fraction of the cost of one step.
    sampled = cv2.resize(frame, (2 * width, 2 * height), interpolation=cv2.INTER_NEAREST_EXACT)
    return cv2.resize(sampled, (width, height), interpolation=cv2.INTER_AREA)
