"""Shows the recogniser only the part of a frame that has something in it, which is much quicker."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.recognition._pose import Pose
from firmware_bridge.camera.recognition._recognizer import Sighting
from firmware_bridge.camera.spots._felt import Scene
from firmware_bridge.camera.spots._outlines import contours_in

IsKnown = Callable[[Pose], bool]
Sight = Callable[[Picture, IsKnown], Sequence[Sighting]]

# Few shapes, since OpenCV plans the network afresh for each. None is large enough to be reduced.
_SHAPES = (256, 256), (400, 304)
_INDEX_PIXELS = 32  # an index this tall is read as well as a larger one
_MARGIN = 8


class _Part(NamedTuple):
    picture: Picture
    left: int
    top: int
    zoom: float

    def in_frame(self, pose: Pose) -> Pose:
        x, y, size, angle = pose
        return Pose(self.left + x / self.zoom, self.top + y / self.zoom, size / self.zoom, angle)


class Closeup:
    def __init__(self, sight: Sight) -> None:
        self._sight = sight
        self._sizes: deque[float] = deque(maxlen=20)  # of the last indices read

    def look(
        self, frame: Picture, scene: Scene, is_known: IsKnown, *, everywhere: bool
    ) -> Sequence[Sighting]:
        part = None if everywhere else self._part(frame, scene)
        if part is None:
            sightings = self._sight(frame, is_known)
        else:
            found = self._sight(part.picture, lambda pose: is_known(part.in_frame(pose)))
            sightings = [it._replace(**part.in_frame(it.pose)._asdict()) for it in found]
        self._sizes += (it.size for it in sightings if "?" not in it.code)
        return sightings

    def _part(self, frame: Picture, scene: Scene) -> _Part | None:
        things = [it.corners for it in scene.outlines if it.whole or it.face_up] or [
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
                return _Part(cv2.resize(part, shape), int(left), int(top), zoom)
        return None
