"""Turns what each frame shows into the cards dealt: each once, in order, and none in silence."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from firmware_bridge._reading import Reading
from firmware_bridge.camera._picture import Picture, jpeg
from firmware_bridge.camera.recognition._recognizer import UNREAD, Sighting
from firmware_bridge.camera.spots._closeup import IsKnown
from firmware_bridge.camera.spots._felt import Scene
from firmware_bridge.camera.spots._matching import Match, Matching
from firmware_bridge.camera.spots._outlines import Outline, contains
from firmware_bridge.camera.spots._piles import Piles
from firmware_bridge.camera.spots._track import Track

_SURE_FRAMES = 3
_LEAST_FRAMES = 2  # will do for a card that has gone, or has lain long enough
_RIVAL_FRAMES = 5  # to believe in a new card exactly where another was just read
_GONE_S = 0.06  # of bare felt: the third frame, at 30 a second
_PATIENCE_S = 1.5  # with a card that lies unread
_TURN_S = 0.5  # that a read card waits for an unread one before it
_DOUBT_S = 0.3  # for which something that may not be a card is remembered
_REACHES_KEPT = 5
_CROP_PIXELS = 320
_LYING = Reading(
    "trouble",
    "A card lay under the camera when it started, and wasn't counted. Check the felt.",
    "card-in-view",
)


class Tracker:
    def __init__(self, *, burns_read: bool, deals_first: bool) -> None:
        self.burns_read = burns_read
        self._deals_after = -math.inf if deals_first else None
        self._piles = Piles(self._begin)
        self._waiting: list[Track] = []  # not yet reported, in the order that they came
        self._numbers = count(1)
        self._reaches: deque[float] = deque(maxlen=_REACHES_KEPT)  # of the last cards read

    @property
    def places(self) -> list[Picture]:
        return [track.centre for track in self._piles.tracks if track.votes.is_card]

    @property
    def undecided(self) -> bool:
        return bool(self._waiting) or any(it.bare_since is not None for it in self._piles.tracks)

    def knows(self, scene: Scene) -> bool:
        """Whether all in a scene that could show an index is a card that has been read already."""
        if not self._reaches or any(it.votes.is_card or it.corners for it in self._waiting):
            return False
        sliver = 0.3 * self._card_area(scene)
        read = [it for it in self._piles.tracks if it.votes.named and not it.under]
        outlines = [it for it in scene.outlines if it.area > sliver]
        if not outlines:
            return int(np.count_nonzero(scene.covered > scene.skin)) * scene.shrink**2 < sliver
        return all(any(_is_outline_of(track, it, scene) for track in read) for it in outlines)

    def known_in(self, scene: Scene) -> IsKnown:
        """Tells whether an index lay just so before any card came that is still to be reported."""
        unreported = (it.first_at for it in self._waiting if it.votes.is_card or it.corners)
        came_at = min(unreported, default=math.inf)
        rests = (it.rest for it in self._piles.tracks if it.rest and it.is_read_here)
        earlier = (it for it in rests if it.scene.at < came_at)
        latest = max(earlier, key=lambda it: it.scene.at, default=None)
        return lambda pose: latest is not None and latest.shows(scene, pose)

    def _card_area(self, scene: Scene) -> float:
        """Or the picture's, if that is less. Zero until a card has been read."""
        card = 1.9 * min(self._reaches, default=0) ** 2
        return min(card, scene.covered.size * scene.shrink**2)

    def step(self, frame: Picture, scene: Scene, sightings: Sequence[Sighting]) -> list[Reading]:
        if self._deals_after is None:
            self._deals_after = scene.at + 0.1
        scene = self._judged_by_size(scene)
        for track in [it for it in self._piles.tracks if not it.under]:
            track.keep_watch(scene)
            if track.has_made_way(scene):
                self._piles.remove(track, scene)
        matching = Matching(scene, self._piles.tracks, lambda *place: self._begin(scene, *place))
        is_known = self.known_in(scene)
        matching.place_sightings([it for it in sightings if not is_known(it.pose)])
        matching.place_outlines()
        for track in matching.doubles:
            self._piles.remove(track, scene)
            self._waiting = [it for it in self._waiting if it is not track]
        readings: list[Reading] = []
        for track in list(self._piles.tracks):
            if track in matching.matches:
                readings += self._see(track, frame, scene, matching.matches[track])
            elif track in matching.in_place and (track.votes.is_card or track.corners):
                track.seen_at, track.velocity, track.bare_since = scene.at, np.zeros(2), None
            elif not track.under and not track.follow(scene):
                track.touched |= track.has_hand_on(scene)
                if _is_gone(track, scene):
                    self._piles.remove(track, scene)
        self._piles.mind(scene)
        for track in self._waiting:
            if track.crop is None:
                track.crop = _crop(frame, track)
        return [*readings, *self._reports(scene.at)]

    def finish(self) -> list[Reading]:
        """Reports whatever is in view, when no more frames will follow."""
        self._piles.tracks.clear()
        return list(self._reports(math.inf))

    def settle(self) -> list[Reading]:
        """Reports whatever is in view now, and still knows it if frames come again."""
        return list(self._reports(math.inf))

    def _begin(self, scene: Scene, centre: Picture, reach: float) -> Track:
        track = Track(next(self._numbers), scene, centre, reach)
        self._piles.tracks.append(track)
        self._waiting.append(track)
        return track

    def _see(self, track: Track, frame: Picture, scene: Scene, match: Match) -> Iterator[Reading]:
        may_be_covered = track.approached and not track.may_have_left(scene)
        was_card = track.votes.is_card
        track.see(scene, match.sightings, match.outline)
        if track.votes.is_card and not was_card and track in self._waiting:
            # Its turn counts from now: what it was first seen as may have been something else.
            track.number = next(self._numbers)
            self._waiting.sort(key=lambda it: it.number)
        if track.reported and track.votes.named and track.is_measured:
            self._reaches.append(track.reach)
        merit = sum(it.rank_confidence for it in match.sightings) + 1 / (2 + track.speed)
        if track.reported is None and merit > track.crop_merit:
            track.crop, track.crop_merit = _crop(frame, track), merit
        code = track.votes.code(_SURE_FRAMES)
        if track.reported == UNREAD and code != UNREAD and not track.was_covered:
            track.reported = code
            yield Reading("value", code, ref=track.number)
        elif track.reported and may_be_covered and track.speed and match.sightings:
            yield Reading("repeat", track.reported)  # it was moved, or its twin was laid on it

    def _judged_by_size(self, scene: Scene) -> Scene:
        """Once the size of a card is known, a chip can't pass for one, and most of a face can."""
        card = self._card_area(scene)

        def judged(outline: Outline) -> Outline:
            if outline.area < 0.4 * card:
                return outline._replace(whole=False, face_up=False, sure=False)
            is_most = outline.face_up and 0 < 0.7 * card < outline.area < 1.4 * card
            return outline._replace(sure=outline.sure or is_most)

        return replace(scene, outlines=[judged(it) for it in scene.outlines])

    def _reports(self, at: float) -> Iterator[Reading]:
        for track in list(self._waiting):
            frames = _RIVAL_FRAMES if track.votes.rival else _SURE_FRAMES
            if "?" in (code := track.votes.code(frames)):
                if not self._is_overdue(track, at):
                    if track.votes.is_card:
                        return
                    continue
                if not track.votes.is_card and track in self._piles.tracks:
                    continue
                code = track.votes.code(frames if track.votes.rival else _LEAST_FRAMES)
            if code == UNREAD and not (
                track.votes.is_card and (track.votes.face_up or self.burns_read)
            ):
                if track.under or track not in self._piles.tracks:  # else it may be turned over
                    self._waiting.remove(track)
                continue
            self._waiting.remove(track)
            yield self._report(track, code)

    def _report(self, track: Track, code: str) -> Reading:
        track.reported, track.votes.rival, crop, track.crop = code, False, track.crop, None
        if code != UNREAD and (track.is_measured or len(self._reaches) < _REACHES_KEPT):
            self._reaches.append(track.reach)
        if self._deals_after is not None and track.first_at < self._deals_after:
            return _LYING
        ref = track.number if code == UNREAD else None
        return Reading(
            "card", code, ref=ref, picture=None if crop is None else jpeg(crop, _CROP_PIXELS)
        )

    def _is_overdue(self, track: Track, at: float) -> bool:
        if track not in self._piles.tracks or track.under or at - track.first_at > _PATIENCE_S:
            return True
        if track.votes.code(_SURE_FRAMES) != UNREAD:  # no bet needs the suit
            return at - track.first_at > _TURN_S
        return any(
            later.number > track.number and later.votes.is_card and at - later.first_at > _TURN_S
            for later in self._waiting
        )


def _is_gone(track: Track, scene: Scene) -> bool:
    if not track.votes.is_card:  # it may be on its way to a pile, where its outline is lost
        return scene.at - track.seen_at > _DOUBT_S
    travel = track.travel(scene.at)
    if track.speed > 3 and not scene.shows(*track.centre + travel):
        return True
    course = (track.centre + travel * part for part in (0, 0.5, 1))
    if any(scene.cover(x, y, track.reach * 0.4) > 0.25 for x, y in course):
        track.bare_since = None
        return False
    if track.bare_since is None:
        track.bare_since = scene.at
    is_at_edge = not all(scene.shows(*track.centre + side * track.reach) for side in (-0.6, 0.6))
    has_slid_out = is_at_edge and scene.at - track.moved_at < _DOUBT_S
    return has_slid_out or scene.at - track.bare_since >= _GONE_S


def _is_outline_of(track: Track, outline: Outline, scene: Scene) -> bool:
    if track.rest and contains(outline.corners, *track.centre) and track.rest.is_unchanged(scene):
        return track.is_read_here
    if scene.still or (track.has_new_face(scene) and not track.may_have_left(scene)):
        return False
    # One that is setting off has no course yet.
    stray = track.stray(outline.centre - track.centre, scene.at)
    is_near = stray < (0.6 if track.speed else 1.5) and (track.speed or track.may_have_left(scene))
    return bool(is_near) and outline.reach < 1.5 * track.reach


def _crop(frame: Picture, track: Track) -> Picture:
    rows, columns = frame.shape[:2]
    x, y = np.clip(track.centre, 0, (columns - 1, rows - 1)).astype(int)
    reach = max(round(track.reach * 1.1), 8)
    return frame[max(y - reach, 0) : y + reach, max(x - reach, 0) : x + reach]
