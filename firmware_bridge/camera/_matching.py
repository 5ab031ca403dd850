"""Decides which card each index and each outline in a frame belongs to."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from firmware_bridge.camera._felt import Scene
from firmware_bridge.camera._outlines import Outline, contains
from firmware_bridge.camera._pose import Picture, Pose
from firmware_bridge.camera._recognizer import Sighting
from firmware_bridge.camera._track import UNREAD, Track, agree, centre_of, same_card, turn_between

# What a match costs. The cheapest are made first, and distance from a card's course is added.
_IN_PLACE, _ARRIVING, _MOVED, _OTHER_CORNER, _DISPUTED = 0, 0.05, 0.3, 0.6, 2
_NEVER = math.inf
_LOST_S = 0.25
_TURNING_OVER_S = 1.5


@dataclass
class Match:
    sightings: list[Sighting] = field(default_factory=list)
    outline: Outline | None = None


class Matching:
    def __init__(
        self, scene: Scene, tracks: Sequence[Track], begin: Callable[[Picture, float], Track]
    ) -> None:
        """`begin` starts a track, with a centre and a reach, for what matches none."""
        self._scene, self._tracks, self._begin = scene, list(tracks), begin
        self.matches: dict[Track, Match] = {}
        # These haven't moved, whether or not the recogniser finds them this time.
        self.in_place = {track for track in tracks if self._is_in_place(track)}

    def place_sightings(self, sightings: Sequence[Sighting]) -> None:
        costs = sorted(
            (self._cost(track, sighting), -track.number, i, k)
            for i, sighting in enumerate(sightings)
            for k, track in enumerate(self._tracks)
        )
        left = dict(enumerate(sightings))
        for cost, _, i, k in costs:
            if cost < _NEVER and i in left and self._fits(self._tracks[k], left[i], cost):
                self._match(self._tracks[k]).sightings.append(left.pop(i))
        for sighting in sorted(left.values(), key=lambda it: it.code == UNREAD):
            self._place_stray(sighting)

    def place_outlines(self) -> None:
        free = []
        for outline in self._scene.outlines:
            holders = [track for track in self._tracks if self._lies_in(track, outline)]
            if not holders:
                free.append(outline)
            elif len(holders) == 1 and self._is_its_size(holders[0], outline):
                match = self.matches.get(holders[0])
                if match or not holders[0].corners:
                    self._match(holders[0]).outline = outline
        costs = sorted(
            (self._outline_cost(track, outline), -track.number, i, k)
            for i, outline in enumerate(free)
            for k, track in enumerate(self._tracks)
        )
        left = dict(enumerate(free))
        for cost, _, i, k in costs:
            if cost < _NEVER and i in left and self._tracks[k] not in self.matches:
                self._match(self._tracks[k]).outline = left.pop(i)
        for outline in left.values():
            if outline.sure:
                self._match(self._start(outline.centre, outline.reach)).outline = outline

    def _is_in_place(self, track: Track) -> bool:
        if track.corners:
            return any(not it.buried and it.looks_the_same(self._scene) for it in track.corners)
        x, y = track.centre
        return track.speed < 1 and self._scene.change(track.picture, x, y, track.reach * 0.8) < 0.02

    def _cost(self, track: Track, sighting: Sighting) -> float:
        pose = sighting.pose
        disputed = not agree(track.code(1), sighting.code)
        if not track.corners:
            return self._arrival_cost(track, pose)
        if not disputed and any(not it.buried and it.is_at(pose) for it in track.corners):
            return _IN_PLACE
        if track.under or not 0.6 < pose.size / track.corners[0].pose.size < 1 / 0.6:
            return _NEVER
        cost = self._moving_cost(track, pose)
        if not disputed:
            return cost
        # A card not yet reported hears the other side. Otherwise this may be the next card.
        is_open = track.reported in (None, UNREAD) and track.code(3) == UNREAD
        return _DISPUTED + cost if is_open and cost < 1 else _NEVER

    def _moving_cost(self, track: Track, pose: Pose) -> float:
        at = self._scene.at
        costs = [_NEVER]
        for corner in track.corners:
            for part in (0, 0.5, 1):
                x, y = corner.pose[:2] + track.travel(at) * part
                if same_card(corner.pose._replace(x=x, y=y), pose):
                    away = track.stray(np.subtract(pose[:2], track.centre), at)
                    costs.append(_OTHER_CORNER if away < 1.5 else _NEVER)
            if track not in self.in_place and turn_between(pose, corner.pose) < self._turn(track):
                stray = track.stray(np.subtract(pose[:2], corner.pose[:2]), at)
                costs.append(_MOVED + stray if stray < self._gate(track) else _NEVER)
        if track not in self.in_place:  # its far corner, or turned while a hand hid it
            stray = track.stray(centre_of(pose) - track.centre, at)
            costs.append(_OTHER_CORNER + stray if stray < self._gate(track) else _NEVER)
        return min(costs)

    def _arrival_cost(self, track: Track, pose: Pose) -> float:
        """Of giving its first index to a card known only by its outline."""
        scene = self._scene
        if track.under or scene.at - track.seen_at > _TURNING_OVER_S:
            return _NEVER
        has_lain = track.face_up and track.seen_at - track.moved_at > _LOST_S
        x, y = track.centre
        if has_lain and scene.change(track.picture, x, y, track.reach / 3) > 0.1:
            return _NEVER  # another card has been laid on it
        stray = track.stray(centre_of(pose) - track.centre, scene.at)
        gate = 0.8 if track in self.in_place else self._gate(track) + 0.5
        return _ARRIVING + stray / 4 if stray < gate else _NEVER

    def _outline_cost(self, track: Track, outline: Outline) -> float:
        if track.under or track in self.in_place:
            return _NEVER
        stray = track.stray(outline.centre - track.centre, self._scene.at)
        if outline.whole and not 0.55 < outline.reach / track.reach < 2:
            return _NEVER
        # Something cut by the picture's edge, and no face, is as likely a sleeve.
        gate = self._gate(track) if outline.whole or outline.face_up else 0.6
        return stray + (self._scene.at - track.seen_at) if stray < gate else _NEVER

    def _gate(self, track: Track) -> float:
        """How far from its course a card can turn up."""
        if track.bare_since is not None and track.speed < 1:
            return 0.3  # a dropped frame, unless this is the next card
        return 2 if track.velocity is None else 1.5

    def _turn(self, track: Track) -> float:
        return 0.8 if self._scene.at - track.seen_at < _LOST_S else 1.5

    def _fits(self, track: Track, sighting: Sighting, cost: float) -> bool:
        """Whether one card can show this index as well as those it already has in this frame."""
        others = self.matches[track].sightings if track in self.matches else []
        return all(
            same_card(other.pose, sighting.pose)
            and (cost == _IN_PLACE or self._joined(other, sighting))
            for other in others
        )

    def _joined(self, one: Sighting, other: Sighting) -> bool:
        """False if felt shows between two indices, as it does between twins side by side."""
        covers = [
            self._scene.cover(x, y, 0)
            for x, y in np.linspace((one.x, one.y), (other.x, other.y), 24)
        ]
        return not 0 < sum(cover < 0.3 for cover in covers) < 10

    def _place_stray(self, sighting: Sighting) -> None:
        pose = sighting.pose
        for track, match in self.matches.items():
            if not match.sightings or not self._fits(track, sighting, _NEVER):
                continue
            # Where a card's other corner is still read, this one is misread.
            known = any(corner.is_at(pose) for corner in track.corners)
            fresh = track.first_at == self._scene.at
            agreed = all(agree(it.code, sighting.code) for it in match.sightings)
            if known or agreed or (fresh and self._share_outline(match.sightings[0], sighting)):
                match.sightings.append(sighting)
                return
        near = [it for it in self._tracks if math.dist(it.centre, pose[:2]) < 1.3 * it.reach]
        if sighting.code == UNREAD and (near or self._scene.cover(*pose[:3]) < 0.3):
            return
        track = self._start(centre_of(pose), 2.5 * pose.size)
        track.rival = next((it for it in reversed(near) if self._was_at(it, pose)), None)
        self._match(track).sightings.append(sighting)

    def _was_at(self, track: Track, pose: Pose) -> bool:
        """Whether a card's own index should be here, or this is some other mark on that card."""
        if track.under or track.reported is None:
            return False
        if track in self.matches and track.covers(pose):
            return True
        x, y = track.travel(self._scene.at)
        moved = pose._replace(x=pose.x - x, y=pose.y - y)
        return any(corner.is_at(pose) or corner.is_at(moved) for corner in track.corners)

    def _share_outline(self, one: Sighting, other: Sighting) -> bool:
        return any(
            outline.whole and all(contains(outline.corners, it.x, it.y) for it in (one, other))
            for outline in self._scene.outlines
        )

    def _lies_in(self, track: Track, outline: Outline) -> bool:
        if track in self.matches:
            places = [(it.x, it.y) for it in self.matches[track].sightings]
            return any(contains(outline.corners, *it, margin=0.1 * track.reach) for it in places)
        is_resting = track in self.in_place or track.under is not None
        return is_resting and contains(outline.corners, *track.centre)

    @staticmethod
    def _is_its_size(track: Track, outline: Outline) -> bool:
        return track.velocity is None or outline.reach < 1.3 * track.reach or not track.corners

    def _start(self, centre: Picture, reach: float) -> Track:
        self._tracks.append(self._begin(centre, reach))
        return self._tracks[-1]

    def _match(self, track: Track) -> Match:
        return self.matches.setdefault(track, Match())
