"""One physical card, followed from frame to frame."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.recognition._corners import (
    agree,
    centre_of,
    diagonal,
    same_card,
    turn_between,
)
from firmware_bridge.camera.recognition._pose import Pose
from firmware_bridge.camera.recognition._recognizer import Sighting
from firmware_bridge.camera.spots._felt import Scene
from firmware_bridge.camera.spots._outlines import Outline
from firmware_bridge.camera.spots._rest import Rest
from firmware_bridge.camera.spots._votes import Votes

_RUSHING = 6  # reaches a second
_TURNING_BACK_S = 0.12  # the least that a rushing card needs for it
_FORESIGHT_S = 0.2  # how long a card that is lost from sight is taken to keep its course


class Corner(NamedTuple):
    pose: Pose
    picture: Picture | None  # the scene in which it was read, unless the card has moved since

    def shows_in(self, scene: Scene) -> bool:
        x, y, size, _ = self.pose
        return self.picture is not None and scene.change(self.picture, x, y, size / 2) < 0.06


class Track:
    """Distances are in reaches: from a card's centre to its corner."""

    def __init__(self, number: int, scene: Scene, centre: Picture, reach: float) -> None:
        self.number = number
        self.votes = Votes()
        self.reported: str | None = None
        self.crop: Picture | None = None
        self.crop_merit = -1.0

        self.centre, self.reach = centre, reach
        self.is_measured = False  # until all of it has been seen, its reach is a guess
        self.velocity: Picture | None = None  # pixels a second
        self.corners: list[Corner] = []
        self.first_at = self.seen_at = self.moved_at = scene.at
        self.bare_since: float | None = None
        self.touched = False  # by a hand, since it was last seen
        self._outline: Outline | None = None
        self._picture = scene.picture  # of the scene in which it was last seen
        self._exit: tuple[Picture, float] | None = None  # which way it rushed out, and when

        self.rest: Rest | None = None
        self.approached = True  # by what may be another card, since it last came to rest
        self.under: Track | None = None
        self.was_covered = False  # so what is read there later may be the card that lay on it
        self.laid: Picture | None = None  # where it came to rest on other cards
        self.carries: set[str] = set()  # the cards under it, which may be swept with it

    @property
    def is_read_here(self) -> bool:
        """Rather than only followed here, which can slip from one card to another."""
        return self.votes.named and any(corner.picture is not None for corner in self.corners)

    @property
    def speed(self) -> float:
        """In reaches a second."""
        return 0 if self.velocity is None else math.hypot(*self.velocity) / self.reach

    def travel(self, at: float) -> Picture:
        """How far it should have gone since it was last seen."""
        if self.velocity is None:
            return np.zeros(2)
        return self.velocity * min(at - self.seen_at, _FORESIGHT_S)

    def stray(self, move: Picture, at: float) -> float:
        """How far a move ends from the card's course, along which it may have stopped."""
        travel = self.travel(at)
        length = float(travel @ travel)
        along = float(move @ travel) / length if length > 1 else 0
        if self.speed > _RUSHING and along * math.sqrt(length) < -0.9 * self.reach:
            return math.inf  # a fast card doesn't leap backwards: this is the next one
        return math.hypot(*(move - travel * min(max(along, 0), 1))) / self.reach

    @property
    def top(self) -> "Track":
        """The top card of its pile."""
        return self.under.top if self.under else self

    def holds(self, code: str) -> bool:
        """Whether it, or a card under it, was read as this."""
        return self.votes.named and any(
            agree(it, code) for it in (self.votes.code(), *self.carries)
        )

    def has_corner_at(self, pose: Pose, within: float = 0.25) -> bool:
        return any(
            math.dist(known[:2], pose[:2]) < within * pose.size and turn_between(known, pose) < 0.3
            for known, _ in self.corners
        )

    def may_hold(self, pose: Pose) -> bool:
        """Whether an index is within the card, as far as its corners show where that lies."""
        across = diagonal([corner.pose for corner in self.corners])
        return not across or math.dist(pose[:2], self.centre) < 1.1 * self.reach

    def is_in_place(self, scene: Scene) -> bool:
        """Whether the pixels show it just where it was last seen."""
        if not self.corners:
            x, y = self.centre
            return scene.change(self._picture, x, y, self.reach * 0.7) < 0.02
        return any(corner.shows_in(scene) for corner in self.corners)

    def has_made_way(self, scene: Scene) -> bool:
        """Whether it was rushing out of the picture, where something now comes in."""
        if self._exit is None or self._outline is None:
            return False
        heading, at = self._exit
        return scene.at - at < _TURNING_BACK_S and any(
            it.cut
            and math.dist(it.centre, self._outline.centre) < self.reach
            and it.move_from(self._outline) @ heading < -0.1 * self.reach
            for it in scene.outlines
        )

    def may_have_left(self, scene: Scene, part: float = 0.04) -> bool:
        """False while no felt shows where it came to rest, whatever else has come over it."""
        x, y = self.centre
        half = 0.6 * self.reach
        if not (scene.shows(x - half, y - half) and scene.shows(x + half, y + half)):
            return True  # one that is still coming into the picture uncovers nothing
        return self.rest is None or self.rest.vacated(scene) > part

    def is_read_anew(self, scene: Scene) -> bool:
        """Whether it shows from corner to corner, and not where it came to rest."""
        across = diagonal([corner.pose for corner in self.corners if corner.shows_in(scene)])
        if not (across and self.rest):
            return False
        return not any(self.rest.shows(scene, pose) for pose in across)

    def has_new_face(self, scene: Scene) -> bool:
        return self.rest is not None and self.rest.has_new_face(scene)

    def has_hand_on(self, scene: Scene) -> bool:
        if self.rest:
            return self.rest.has_hand_on(scene)
        x, y = self.centre
        return scene.hand(x, y, 0.7 * self.reach) > 0.2

    def keep_watch(self, scene: Scene) -> None:
        """Until another card can have come to it, whatever changes there is this one."""
        if self.rest and not self.rest.saw_another:
            self.approached |= self.rest.watch_for_another(scene)

    def come_to_rest(self, scene: Scene) -> None:
        self.rest = Rest(scene, self.centre, self.reach)
        self.approached = not self.rest.has_felt_around  # another could come unseen

    def see(self, scene: Scene, sightings: Sequence[Sighting], outline: Outline | None) -> None:
        poses = [sighting.pose for sighting in sightings]
        is_first = scene.at == self.first_at
        if scene.at > self.seen_at:
            self._move(self._move_shown(scene, poses, outline), scene.at)
        others = [
            corner for corner in self.corners if all(same_card(corner.pose, pose) for pose in poses)
        ]
        self.corners = [*(Corner(pose, scene.picture) for pose in poses), *others][:4]
        self._outline = outline
        if across := diagonal(poses):
            near, far = across
            self.centre = centre_of(near, far)
            self.reach = (math.dist(near[:2], far[:2]) + far.size) / 2
        elif outline is not None and (outline.whole or (outline.sure and not self.votes.named)):
            self.centre = outline.centre
            self.reach = outline.reach if outline.whole else max(self.reach, outline.reach)
        elif is_first and poses:
            self.centre = centre_of(*poses)
        self.seen_at, self._picture, self.bare_since = scene.at, scene.picture, None
        self.is_measured |= bool(across or (outline is not None and outline.whole))
        self.touched = False
        if self.velocity is not None and self.speed > _RUSHING:
            heading = self.velocity / math.hypot(*self.velocity)
            if not scene.shows(*self.centre + heading * self.reach / 2):
                self._exit = heading, scene.at
        if self.rest:
            self.rest.correct(self.centre, self.reach)
        self.votes.count(sightings, outline)

    def follow(self, scene: Scene) -> bool:
        """Keeps up with a moving card by its pattern, when no index or outline of it is found."""
        if self.rest or (self.velocity is not None and not self.speed):
            return False
        leeway = self.reach * (1 if self.velocity is None else 0.2)
        move = scene.find(self._picture, self.centre, self.reach / 2, self.travel(scene.at), leeway)
        if move is None:
            return False
        x, y = self.centre + move
        if scene.cover(x, y, self.reach / 3) < 0.5:
            return False
        self._move(move, scene.at)
        self.seen_at, self._picture = scene.at, scene.picture
        self.bare_since = self._outline = None
        return True

    def put_on(self, outline: Outline, scene: Scene) -> None:
        """Puts it, unread, on the pile that has this outline."""
        self.centre, self.velocity, self._outline = outline.centre, np.zeros(2), None
        self.seen_at = self.moved_at = scene.at
        self._picture, self.corners = scene.picture, []
        self.votes.take_for_a_card(face_up=outline.face_up)

    def _move_shown(self, scene: Scene, poses: Sequence[Pose], outline: Outline | None) -> Picture:
        moves = [
            np.subtract(pose[:2], corner.pose[:2])
            for pose in poses
            for corner in self.corners
            if turn_between(pose, corner.pose) < 0.8
        ]
        travel = self.travel(scene.at)
        if outline is not None and self._outline is not None:
            travel = outline.move_from(self._outline)
        elif outline is not None and outline.whole:
            travel = outline.centre - self.centre
        # Of four corners, two face the same way: the one nearer the course is this one.
        moves = [move for move in moves if self.stray(move, scene.at) < 2]
        if self.speed > _RUSHING:  # so a step back is the corner behind
            moves = [it for it in moves if it @ travel > -0.2 * self.reach * math.hypot(*travel)]
        if moves:
            return min(moves, key=lambda move: min(math.hypot(*move), math.dist(move, travel)))
        if outline is not None:
            return travel if self._outline is not None else outline.centre - self.centre
        if not self.corners:
            return np.subtract(centre_of(*poses), self.centre)
        if self.is_in_place(scene):
            return np.zeros(2)
        self.moved_at = scene.at  # though there is no telling how far
        return travel

    def _move(self, move: Picture, at: float) -> None:
        self.centre, self.velocity = self.centre + move, np.zeros(2)
        if math.hypot(*move) > 0.05 * self.reach:
            self.velocity, self.moved_at, self.rest = move / (at - self.seen_at), at, None
            self.corners = [
                Corner(it.pose._replace(x=it.pose.x + move[0], y=it.pose.y + move[1]), None)
                for it in self.corners
            ]
