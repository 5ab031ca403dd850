"""Frames in, readings out. Spends time on a frame only if something is happening in it."""

from collections.abc import Sequence

import cv2

from firmware_bridge._reading import Reading
from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.recognition._recognizer import Sighting
from firmware_bridge.camera.spots._closeup import Closeup, IsKnown, Sight
from firmware_bridge.camera.spots._felt import Felt, Scene, differing, share
from firmware_bridge.camera.spots._tracker import Tracker

_SCENE_PIXELS = 224  # along the longer side
_MOVED = 0.001  # the part of a scene that changes when anything of interest moves
_STILL_LOOKS = 6  # at a scene that has come to rest, before it is left alone
_SPARING = 6  # cards that have been read are read again in only one frame of so many
_IDLE_S = 1


class Watcher:
    """For frames of one size, in order."""

    def __init__(self, sight: Sight, *, burns_read: bool, deals_first: bool = True) -> None:
        """`deals_first`: whether a card that lies in the first frame counts as dealt."""
        self.tracker = Tracker(burns_read=burns_read, deals_first=deals_first)
        self.sightings: Sequence[Sighting] = ()
        self.stride = 1  # frames from this one to the next that is worth looking at
        self._closeup = Closeup(sight)
        self._scene: Scene | None = None
        self._felt: Felt | None = None
        self._moved_at = 0.0
        self._looks_left = _STILL_LOOKS
        self._looks = 0

    def watch(self, frame: Picture, at: float) -> list[Reading]:
        shrink = max(max(frame.shape[:2]) / _SCENE_PIXELS, 1)
        picture, detail = _reduced(frame, shrink)
        if self._felt is None or self._scene is None:
            self._felt, self._moved_at = Felt(picture, shrink), at
        elif share(differing(picture, self._scene.picture)) > _MOVED:
            self._moved_at, self._looks_left, self.stride = at, _STILL_LOOKS, 1
        elif not self._looks_left and at - self._scene.at < self._idle_s():
            self.stride = 2 if at - self._moved_at > _IDLE_S else 1
            return []
        still_s = at - self._moved_at
        self._scene = self._felt.survey(picture, detail, at, still_s, self.tracker.places)
        sightings: Sequence[Sighting] = ()
        if self._looks_left:
            self._looks_left -= 1
            self._looks += 1
            if self._looks % _SPARING == 0 or not self.tracker.knows(self._scene):
                is_known = self.tracker.known_in(self._scene)
                sightings = self._look(frame, self._scene, is_known)
                self.sightings = [*sightings, *(it for it in self.sightings if is_known(it.pose))]
        return self.tracker.step(frame, self._scene, sightings)

    @property
    def burns_read(self) -> bool:
        return self.tracker.burns_read

    @burns_read.setter
    def burns_read(self, burns_read: bool) -> None:
        self.tracker.burns_read = burns_read

    def settle(self) -> list[Reading]:
        return self.tracker.settle()

    def finish(self) -> list[Reading]:
        return self.tracker.finish()

    def _idle_s(self) -> float:
        return _IDLE_S / 4 if self.tracker.undecided else _IDLE_S

    def _look(self, frame: Picture, scene: Scene, is_known: IsKnown) -> Sequence[Sighting]:
        # A card that lay there from the start is part of the felt, as far as the scene knows.
        at_start = self._looks <= _STILL_LOOKS
        if at_start or self.tracker.places or share(scene.covered) > _MOVED:
            # A card that has stopped and is still unread gets the picture's full detail.
            is_unread = self.tracker.undecided or not self.tracker.places
            is_stuck = scene.still and self._looks_left <= 2 and is_unread
            return self._closeup.look(frame, scene, is_known, everywhere=at_start or is_stuck)
        return ()


def _reduced(frame: Picture, shrink: float) -> tuple[Picture, Picture]:
    """A scene's picture and its detail."""
    rows, columns = frame.shape[:2]
    width, height = max(round(columns / shrink), 1), max(round(rows / shrink), 1)
    # Sampling and then halving averages the noise away at a fraction of the cost of one step.
    sampled = cv2.resize(frame, (2 * width, 2 * height), interpolation=cv2.INTER_NEAREST_EXACT)
    picture = cv2.resize(sampled, (width, height), interpolation=cv2.INTER_AREA)
    return picture, cv2.extractChannel(sampled, 1)  # in green, red ink is dark too
