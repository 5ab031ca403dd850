"""Decides which card each index and each outline in a frame belongs to."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.recognition._corners import (
    agree,
    card_of,
    centre_of,
    diagonal,
    is_contradicted,
    same_card,
    turn_between,
)
from firmware_bridge.camera.recognition._pose import Pose
from firmware_bridge.camera.recognition._recognizer import UNREAD, Sighting
from firmware_bridge.camera.spots._below import is_from_below
from firmware_bridge.camera.spots._felt import Scene
from firmware_bridge.camera.spots._outlines import Outline, contains
from firmware_bridge.camera.spots._track import Track

Seen = TypeVar("Seen")

# What a match costs. The cheapest are made first, and distance from a card's course is added.
_IN_PLACE, _ARRIVING, _MOVED, _OTHER_CORNER, _DISPUTED = 0, 0.05, 0.3, 0.6, 2
_NEVER = math.inf
_BEYOND_DOUBT = 0.99
_TURNING_OVER_S = 1.5
_HOLDS_MANY = 2.2  # an outline this much larger than a card is something that it lies on
_MOVED_OFF = 0.12  # of its place, before a mere outline is believed to be a card that has moved


@dataclass
class Match:
    sightings: list[Sighting] = field(default_factory=list)
    outline: Outline | None = None


class Matching:
    def __init__(
        self, scene: Scene, tracks: Sequence[Track], begin: Callable[[Picture, float], Track]
    ) -> None:
        """`begin` starts a track, with a centre and a reach, for what matches none."""
        self._scene, self._begin = scene, begin
        self._all = list(tracks)
        self._tracks = [track for track in tracks if not track.under]
        self.matches: dict[Track, Match] = {}
        self.doubles: list[Track] = []  # begun by a stray corner of a card that has a track
        # These haven't moved, whether or not the recogniser finds them this time.
        self.in_place = {track for track in self._tracks if track.is_in_place(scene)}

    def place_sightings(self, sightings: Sequence[Sighting]) -> None:
        if self._scene.still:
            sightings = _bettered(sightings)
        else:
            sightings = [_doubted(it, sightings) for it in sightings]
        named = [it for it in sightings if it.code != UNREAD and not is_contradicted(it, sightings)]
        self._place([it for it in named if not is_from_below(self._scene, self._all, it, named)])
        # An unread index may be just a pip. It counts only where nothing better shows a card.
        self._place([it for it in sightings if it.code == UNREAD and self._is_alone(it.pose)])

    def place_outlines(self) -> None:
        free = []
        for outline in self._scene.outlines:
            holders = [track for track in self._tracks if self._lies_in(track, outline)]
            if outline.whole and len(holders) > 1:
                holders = self._without_doubles(holders)
            if not holders:
                free.append(outline)
            elif len(holders) == 1 and self._is_its_own(holders[0], outline):
                self._match(holders[0]).outline = outline
        left = dict(enumerate(free))
        for _, track, n in self._cheapest_first(free, self._outline_cost):
            if n in left and track not in self.matches:
                self._match(track).outline = left.pop(n)
        for outline in left.values():
            if outline.sure:
                self._match(self._start(outline.centre, outline.reach)).outline = outline

    def _cheapest_first(
        self, things: Sequence[Seen], cost_of: Callable[[Track, Seen], float]
    ) -> list[tuple[float, Track, int]]:
        """Each possible pair of a track and a thing's number. In a tie, the later track leads."""
        pairs = [
            (cost_of(track, thing), track, n)
            for track in reversed(self._tracks)
            for n, thing in enumerate(things)
        ]
        return sorted((pair for pair in pairs if pair[0] < _NEVER), key=lambda pair: pair[0])

    # Indices

    def _is_alone(self, pose: Pose) -> bool:
        scene = self._scene
        return (
            scene.cover(*pose[:3]) > 0.1
            and not any(contains(it.corners, pose.x, pose.y, pose.size) for it in scene.outlines)
            and not any(
                track.stray(np.subtract(pose[:2], track.centre), scene.at) < 1.3
                for track in self._all
                if track.votes.named or not track.corners
            )
        )

    def _place(self, sightings: Sequence[Sighting]) -> None:
        left = dict(enumerate(sightings))
        for cost, track, n in self._cheapest_first(sightings, self._cost):
            if n in left and self._fits(track, left[n], cost):
                self._match(track).sightings.append(left.pop(n))
        for sighting in left.values():
            self._place_stray(sighting)

    def _cost(self, track: Track, sighting: Sighting) -> float:
        pose = sighting.pose
        if not track.corners:
            return self._arrival_cost(track, pose)
        if not 0.6 < pose.size / track.corners[0].pose.size < 1 / 0.6:
            return _NEVER
        # Under a card just laid, and shown unmoved by its pixels, a near miss is the twin's corner.
        is_covered = track in self.in_place and track.has_new_face(self._scene)
        is_there = track.has_corner_at(pose, 0.12 if is_covered else 0.25)
        cost = _IN_PLACE if is_there else self._moving_cost(track, pose)
        if agree(track.votes.code(), sighting.code):
            return cost
        # A card not yet reported hears the other side. Otherwise this may be the next card.
        if track.rest:
            is_open = track.votes.code(3) == UNREAD and not track.has_new_face(self._scene)
            hears = is_open or (track.is_read_here and track.rest.is_unchanged(self._scene))
        else:
            hears = track.votes.code(3) == UNREAD or track.votes.code()[0] == sighting.code[0]
        return _DISPUTED + cost if hears else _NEVER

    def _moving_cost(self, track: Track, pose: Pose) -> float:
        scene = self._scene
        known = [corner.pose for corner in track.corners if corner.picture is not None]
        # No felt shows when a card slides off a pile, so there a step may be its own.
        was_handled = track.touched and not (track.rest and track.rest.saw_another)
        may_have_moved = track.may_have_left(scene) or was_handled or not track.approached
        is_undisturbed = known and not may_have_moved
        if track in self.in_place or is_undisturbed:  # so this is another corner, or its twin's
            is_its = track.may_hold(pose) and all(same_card(corner, pose) for corner in known)
            return _OTHER_CORNER if is_its and not track.has_new_face(scene) else _NEVER
        costs = [_OTHER_CORNER + self._stray(track, centre_of(pose) - track.centre)]
        for corner in track.corners:
            if turn_between(pose, corner.pose) < 0.8:
                costs.append(_MOVED + self._stray(track, np.subtract(pose[:2], corner.pose[:2])))
        return min(costs)

    def _arrival_cost(self, track: Track, pose: Pose) -> float:
        """Of giving its first index to a card known only by its outline."""
        scene, move = self._scene, centre_of(pose) - track.centre
        if scene.at - track.seen_at > _TURNING_OVER_S:
            return _NEVER
        if track not in self.in_place and track.may_have_left(scene):  # or been turned over
            return _ARRIVING + self._stray(track, move, leeway=0.6) / 4
        was_there = track.rest is not None and track.rest.shows(scene, pose)
        if math.hypot(*move) > 0.8 * track.reach or (track.has_new_face(scene) and not was_there):
            return _NEVER  # another card is laid on it
        return _OTHER_CORNER

    def _stray(self, track: Track, move: Picture, leeway: float = 0) -> float:
        gate = 1.5 if track.speed else 2.2  # one that sets off has no course yet
        if track.bare_since is not None and track.velocity is not None and not track.speed:
            gate = 0.3  # it vanished where it lay, and a spoilt frame would give it back there
        stray = track.stray(move, self._scene.at)
        return stray if stray < gate + leeway else _NEVER

    def _fits(self, track: Track, sighting: Sighting, cost: float) -> bool:
        """Whether one card can show this index as well as those it already has in this frame."""
        others = self.matches[track].sightings if track in self.matches else []
        return all(
            same_card(other.pose, sighting.pose)
            and (cost == _IN_PLACE or not self._apart(other, sighting))
            for other in others
        )

    def _apart(self, one: Sighting, other: Sighting) -> bool:
        """Whether felt shows between two indices, as it does between twins side by side."""
        first, second = (
            {
                n
                for n, it in enumerate(self._scene.outlines)
                if it.sure and contains(it.corners, x, y)
            }
            for x, y in ((one.x, one.y), (other.x, other.y))
        )
        return bool(first and second) and first.isdisjoint(second)

    def _place_stray(self, sighting: Sighting) -> None:
        pose = sighting.pose
        for track, match in self.matches.items():
            fits = self._fits(track, sighting, _NEVER) or self._completes(track, sighting)
            if fits and self._goes_with(track, sighting):
                match.sightings.append(sighting)
                return
        near = [it for it in self._tracks if math.dist(it.centre, pose[:2]) < 1.5 * it.reach]
        if near and sighting.code == UNREAD:
            return
        if any(self._must_be_of(track, sighting) for track in self._tracks):
            return
        track = self._start(centre_of(pose), 2.5 * pose.size)
        track.votes.rival = any(self._is_on(it, pose) for it in near)
        self._match(track).sightings.append(sighting)

    def _must_be_of(self, track: Track, sighting: Sighting) -> bool:
        """Whether it names a card of a pile to which no other card has come."""
        if track.approached or not track.holds(sighting.code):
            return False
        return track.stray(np.subtract(sighting.pose[:2], track.centre), self._scene.at) < 3

    def _completes(self, track: Track, sighting: Sighting) -> bool:
        """Whether it lies where a third corner would, though it may seem to point askew."""
        across = diagonal([it.pose for it in self.matches[track].sightings])
        if not across or track.rest:
            return False
        near, far = across
        spoke = math.dist(sighting.pose[:2], centre_of(near, far))
        return 0.8 < 2 * spoke / math.dist(near[:2], far[:2]) < 1.2

    def _goes_with(self, track: Track, sighting: Sighting) -> bool:
        """Whether it is another corner of a card found in this frame, if perhaps misread."""
        first = self.matches[track].sightings[0]
        if track.has_corner_at(sighting.pose):
            return True
        if track.rest:
            return False
        return agree(first.code[0], sighting.code[0]) or any(
            outline.whole
            and outline.reach < 1.3 * track.reach
            and all(contains(outline.corners, it.x, it.y) for it in (first, sighting))
            for outline in self._scene.outlines
        )

    def _is_on(self, track: Track, pose: Pose) -> bool:
        """Whether it lies on a card already read, with no sign of another card there."""
        if not track.votes.named or track.has_new_face(self._scene):
            return False
        return track.stray(np.subtract(pose[:2], track.centre), self._scene.at) < 1.1

    # Outlines

    def _lies_in(self, track: Track, outline: Outline) -> bool:
        if track in self.matches:
            places = [(it.x, it.y) for it in self.matches[track].sightings]
            return any(contains(outline.corners, *it, margin=0.1 * track.reach) for it in places)
        is_there = track in self.in_place or not track.may_have_left(self._scene, _MOVED_OFF)
        is_there |= track.votes.named and outline.reach >= _HOLDS_MANY * track.reach
        x, y = track.centre
        return is_there and contains(outline.corners, x, y, margin=0.3 * track.reach)

    def _without_doubles(self, holders: Sequence[Track]) -> list[Track]:
        """Corners of one rank, come together within the outline of one card, are that card's."""
        if any(track.rest or track not in self.matches for track in holders):
            return list(holders)
        first, *later = holders
        seen = [it for track in holders for it in self.matches[track].sightings]
        if len({it.code[0] for it in seen} - {"?"}) > 1 or any(it.reported for it in later):
            return list(holders)
        self.matches[first].sightings = seen
        for track in later:
            del self.matches[track]
            self._tracks.remove(track)
            self.doubles.append(track)
        return [first]

    def _is_its_own(self, track: Track, outline: Outline) -> bool:
        """Rather than that of a pile, or of two cards that touch."""
        if track not in self.matches:
            return track in self.in_place and not track.corners and not track.rest
        most = _HOLDS_MANY if outline.whole and not track.is_measured else 1.3
        return not track.rest and (not track.corners or outline.reach < most * track.reach)

    def _outline_cost(self, track: Track, outline: Outline) -> float:
        if track in self.in_place or not track.may_have_left(self._scene, _MOVED_OFF):
            return _NEVER
        if not outline.cut and not 0.6 < outline.reach / track.reach < _HOLDS_MANY:
            return _NEVER
        stray, (x, y) = self._stray(track, outline.centre - track.centre), track.centre
        has_stopped = track.reported and not track.speed
        if has_stopped and stray > 1 and self._scene.cover(x, y, track.reach / 2) > 0.9:
            return _NEVER  # something still lies where it stopped
        # Something cut by the picture's edge, and no face, is as likely a sleeve.
        if not (outline.whole or outline.face_up) and stray > 1:
            return _NEVER
        return stray + (self._scene.at - track.seen_at) + (0 if track.votes.is_card else 0.5)

    def _start(self, centre: Picture, reach: float) -> Track:
        self._tracks.append(self._begin(centre, reach))
        return self._tracks[-1]

    def _match(self, track: Track) -> Match:
        return self.matches.setdefault(track, Match())


def _bettered(sightings: Sequence[Sighting]) -> list[Sighting]:
    """With its guess for each unsure corner that the card's other corners bear out."""
    cards = card_of(sightings)
    return [
        it._replace(code=it.guess) if cards.get(it) == it.guess != UNREAD else it
        for it in sightings
    ]


def _doubted(sighting: Sighting, others: Sequence[Sighting]) -> Sighting:
    """Motion smears all of a card alike, and a smeared J can look like a 10 in frame after frame.

    So where the card's other corners can't be read, one that only just can is not believed.
    """
    partners = [it.code for it in others if same_card(sighting.pose, it.pose)]
    if sighting.rank_confidence < _BEYOND_DOUBT and set(partners) == {UNREAD}:
        return sighting._replace(code=UNREAD)
    return sighting
