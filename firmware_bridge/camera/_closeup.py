"""Shows the recogniser only the part of a frame that has something in it, which is much quicker."""

from collections import deque
from collections.abc import Callable, Sequence

import cv2
import numpy as np

from firmware_bridge.camera._felt import Scene
from firmware_bridge.camera._outlines import contours_in
from firmware_bridge.camera._pose import Picture
from firmware_bridge.camera._recognizer import Sighting

Sight = Callable[[Picture], Sequence[Sighting]]

# Few shapes, since OpenCV plans the network afresh for each. None is large enough to be reduced.
_SHAPES = (256, 256), (400, 304)
_INDEX_PIXELS = 32  # an index this tall is read as well as a larger one
_MARGIN = 8


class Closeup:
    def __init__(self, sight: Sight) -> None:
        self._sight = sight
        self._sizes: deque[float] = deque(maxlen=20)  # of the last indices read

    def look(self, frame: Picture, scene: Scene, *, everywhere: bool) -> Sequence[Sighting]:
        sightings = None if everywhere else self._look_closely(frame, scene)
        if sightings is None:
            sightings = self._sight(frame)
        self._sizes += (it.size for it in sightings if "?" not in it.code)
        return sightings

    def _look_closely(self, frame: Picture, scene: Scene) -> Sequence[Sighting] | None:
        things = [it.corners for it in scene.outlines] or [
            contour[:, 0] * scene.shrink for contour in contours_in(scene.covered)
        ]
        if not (things and self._sizes):
            return None
        zoom = max(_INDEX_PIXELS / float(np.median(self._sizes)), 0.5)
        points, size = np.vstack(things), np.array(frame.shape[1::-1])
        low, high = points.min(axis=0).clip(0, size), points.max(axis=0).clip(0, size)
        for shape in _SHAPES if zoom < 0.8 and max(frame.shape) > 800 else ():
            span = np.divide(shape, zoom).astype(int)
            if (high - low + _MARGIN <= span).all() and (span <= size).all():
                left, top = ((low + high - span) / 2).clip(0, size - span).astype(int)
                part = frame[top : top + span[1], left : left + span[0]]
                found = self._sight(cv2.resize(part, shape, interpolation=cv2.INTER_LINEAR))
                return [
                    it._replace(x=left + it.x / zoom, y=top + it.y / zoom, size=it.size / zoom)
                    for it in found
                ]
        return None
