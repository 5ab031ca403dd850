"""Turns what each frame shows into the cards dealt: each once, in order, and none in silence."""

import math
from collections.abc import Iterator, Sequence
from itertools import count

import cv2
import numpy as np

from firmware_bridge._reading import Reading
from firmware_bridge.camera._felt import Scene
from firmware_bridge.camera._matching import Match, Matching
from firmware_bridge.camera._pose import Picture
from firmware_bridge.camera._recognizer import Sighting
from firmware_bridge.camera._track import UNREAD, Track

_SURE_FRAMES = 3
_LEAST_FRAMES = 2  # will do for a card that has gone, or has lain long enough
_RIVAL_FRAMES = 5  # to believe in a new card exactly where another was just read
_GONE_S = 0.06  # of bare felt: the third frame, at 30 a second
_PATIENCE_S = 1.5  # with a card that lies unread
_TURN_S = 0.5  # that a read card waits for an unread one before it
_STRANGE_LOOKS = 4
_MOST_TRACKS = 40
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
        self._tracks: list[Track] = []  # in view, or hidden
        self._waiting: list[Track] = []  # not yet reported, in the order that they came
        self._numbers = count(1)

    @property
    def places(self) -> list[Picture]:
        return [track.centre for track in self._tracks if track.is_card]

    @property
    def undecided(self) -> bool:
        return bool(self._waiting) or any(it.bare_since is not None for it in self._tracks)

    def step(self, frame: Picture, scene: Scene, sightings: Sequence[Sighting]) -> list[Reading]:
        if self._deals_after is None:
            self._deals_after = scene.at + 0.1
        matching = Matching(scene, self._tracks, lambda *place: self._begin(scene, *place))
        matching.place_sightings(sightings)
        matching.place_outlines()
        readings: list[Reading] = []
        for track in list(self._tracks):
            match = matching.matches.get(track)
            if match and not self._is_strange(track, scene, match):
                readings += self._see(track, frame, scene, match)
            elif track in matching.in_place:
                track.seen_at, track.velocity, track.bare_since = scene.at, np.zeros(2), None
            elif self._is_gone(track, scene):
                self._tracks.remove(track)
        self._notice_unread_on_top(frame, scene, matching)
        for track in self._tracks:
            if track.under and track.under not in self._tracks:
                self._uncover(track, scene)
        del self._tracks[:-_MOST_TRACKS]
        return [*readings, *self._reports(scene.at)]

    def finish(self) -> list[Reading]:
        """Reports whatever is in view, when no more frames will follow."""
        self._tracks.clear()
        return list(self._reports(math.inf))

    def settle(self) -> list[Reading]:
        """Reports whatever is in view now, and still knows it if frames come again."""
        return list(self._reports(math.inf))

    def _begin(self, scene: Scene, centre: Picture, reach: float) -> Track:
        track = Track(next(self._numbers), scene, centre, reach)
        self._tracks.append(track)
        self._waiting.append(track)
        return track

    def _see(self, track: Track, frame: Picture, scene: Scene, match: Match) -> Iterator[Reading]:
        was_hidden, was_at = scene.at - track.seen_at > 0.15 and track.speed < 1, track.centre
        track.see(scene, match.sightings, match.outline)
        has_moved = math.dist(was_at, track.centre) > 0.1 * track.reach
        merit = sum(it.rank_confidence for it in match.sightings) + 1 / (2 + track.speed)
        if track.reported is None and merit > track.crop_merit:
            track.crop, track.crop_merit = _crop(frame, track), merit
        if track.reported == UNREAD and (code := track.code(_SURE_FRAMES)) != UNREAD:
            track.reported = code
            yield Reading("value", code, ref=track.number)
        elif track.reported and track.named and match.sightings and was_hidden and has_moved:
            yield Reading("repeat", track.reported)  # a hand moved it, or laid its twin on it
        if track.is_card and track.moved_at < scene.at and track.velocity is not None:
            self._bury_under(track, scene)
        elif track.laid_at is not None and math.dist(track.laid_at, track.centre) > track.reach / 2:
            track.laid_at = None
            for other in self._tracks:
                if other.under is track:
                    self._uncover(other, scene)

    def _bury_under(self, top: Track, scene: Scene) -> None:
        for track in self._tracks[: self._tracks.index(top)]:
            if math.dist(track.centre, top.centre) > 1.2 * top.reach or not track.is_card:
                continue
            track.under, top.laid_at = track.under or top, top.centre
            for corner in track.corners:
                if not corner.buried and top.covers(corner.pose):
                    corner.buried = not corner.looks_the_same(scene)

    def _uncover(self, track: Track, scene: Scene) -> None:
        """The card on it has gone, so it may show again, and move, as may all below it."""
        track.under, track.seen_at, track.velocity = None, scene.at, np.zeros(2)
        for corner in track.corners:
            corner.buried = False
        for other in self._tracks:
            if other.under is track:
                self._uncover(other, scene)

    @staticmethod
    def _is_strange(track: Track, scene: Scene, match: Match) -> bool:
        """Whether an outline lies where a card was read at rest, but shows none of its indices."""
        if match.sightings or match.outline is None or not track.named or track.speed > 1:
            return False
        return math.dist(match.outline.centre, track.centre) < 0.3 * track.reach

    def _notice_unread_on_top(self, frame: Picture, scene: Scene, matching: Matching) -> None:
        """A card put on a pile can come without its own outline ever showing."""
        for track in list(self._tracks):
            if track.under or not track.named or track.seen_at == scene.at or track.speed > 1:
                continue
            outline = next(
                (
                    outline
                    for outline in scene.outlines
                    if math.dist(outline.centre, track.centre) < 0.6 * outline.reach
                    and (outline.whole or outline.face_up)
                ),
                None,
            )
            x, y = track.centre
            explained = any(
                other.number > track.number
                and math.dist(other.centre, track.centre) < 2 * track.reach
                for other in self._tracks
            )
            if (
                outline is None
                or explained
                or not scene.still
                or scene.hand(x, y, track.reach * 0.7) > 0.2
            ):
                track.strange_looks = 0
            elif scene.change(track.picture, x, y, track.reach / 2) > 0.05:
                track.strange_looks += 1
            if outline is not None and track.strange_looks >= _STRANGE_LOOKS:
                top = self._begin(scene, outline.centre, outline.reach)
                for _ in range(_STRANGE_LOOKS):
                    top.see(scene, [], outline)
                top.crop, top.velocity = _crop(frame, top), np.zeros(2)
                self._bury_under(top, scene)

    @staticmethod
    def _is_gone(track: Track, scene: Scene) -> bool:
        if track.seen_at == scene.at:
            return False
        travel = track.travel(scene.at)
        if track.speed > 3 and not scene.shows(*track.centre + travel):
            return True
        if not track.is_card and scene.at - track.seen_at > _TURN_S:
            return True
        course = (track.centre + travel * part for part in (0, 0.5, 1))
        if any(scene.cover(x, y, track.reach * 0.4) > 0.25 for x, y in course):
            track.bare_since = None
            return False
        if track.bare_since is None:
            track.bare_since = scene.at
        return scene.at - track.bare_since >= _GONE_S

    def _reports(self, at: float) -> Iterator[Reading]:
        for track in list(self._waiting):
            frames = _RIVAL_FRAMES if track.rival else _SURE_FRAMES
            if "?" in (code := track.code(frames)):
                if not self._is_overdue(track, at):
                    if track.is_card:
                        return
                    continue
                if not track.is_card and track in self._tracks:
                    continue
                code = track.code(frames if track.rival else _LEAST_FRAMES)
            if code == UNREAD and not (track.is_card and (track.face_up or self.burns_read)):
                if track not in self._tracks:  # until then it may yet be turned over
                    self._waiting.remove(track)
                continue
            self._waiting.remove(track)
            track.reported, track.rival, crop, track.crop = code, None, track.crop, None
            if self._deals_after is not None and track.first_at < self._deals_after:
                yield _LYING
                continue
            ref = track.number if code == UNREAD else None
            yield Reading("card", code, ref=ref, picture=None if crop is None else jpeg(crop))

    def _is_overdue(self, track: Track, at: float) -> bool:
        if track not in self._tracks or track.under or at - track.first_at > _PATIENCE_S:
            return True
        if track.code(_SURE_FRAMES) != UNREAD:  # only the suit is wanting, and no bet needs it
            return at - track.first_at > _TURN_S
        return any(
            later.number > track.number and later.is_card and at - later.first_at > _TURN_S
            for later in self._waiting
        )


def _crop(frame: Picture, track: Track) -> Picture:
    rows, columns = frame.shape[:2]
    x, y = np.clip(track.centre, 0, (columns - 1, rows - 1)).astype(int)
    reach = max(round(track.reach * 1.1), 8)
    return frame[max(y - reach, 0) : y + reach, max(x - reach, 0) : x + reach]


def jpeg(picture: Picture, longest: int = _CROP_PIXELS) -> bytes:
    rows, columns = picture.shape[:2]
    if (zoom := longest / max(rows, columns)) < 1:
        size = max(round(columns * zoom), 1), max(round(rows * zoom), 1)
        picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, 75))[1].tobytes()
