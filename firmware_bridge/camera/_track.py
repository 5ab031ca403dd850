"""One physical card, followed from frame to frame: where it is, and what it is thought to be."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from firmware_bridge.camera._felt import Scene
from firmware_bridge.camera._outlines import Outline
from firmware_bridge.camera._pose import Picture, Pose
from firmware_bridge.camera._recognizer import Sighting

UNREAD = "??"
_MAJORITY = 4  # frames for a rank or a suit, for each frame against it
_RUSHING = 6  # reaches a second
_TURNING_BACK_S = 0.12  # the least that a rushing card needs for it
_NEWCOMER = 0.1  # square reaches of another card, which has about two in all
_FORESIGHT_S = 0.2  # how long a card that is lost from sight is taken to keep its course


class Corner(NamedTuple):
    pose: Pose
    picture: Picture | None  # the scene in which it was read, unless the card has moved since


class Track:
    """Distances are in reaches: from a card's centre to its corner."""

    def __init__(self, number: int, scene: Scene, centre: Picture, reach: float) -> None:
        self.number = number
        self.centre, self.reach = centre, reach
        self.velocity: Picture | None = None  # pixels a second
        self._exit: tuple[Picture, float] | None = None  # which way it rushed out, and when
        self.corners: list[Corner] = []
        self.outline: Outline | None = None
        self.first_at = self.seen_at = self.moved_at = scene.at
        self.picture = scene.picture  # of the scene in which it was last seen
        self.bare_since: float | None = None
        self.under: Track | None = None
        self.laid: Picture | None = None  # where it came to rest on other cards
        self.carries: set[str] = (
            set()
        )  # the codes of the cards under it, which may be swept with it
        self.rival = False  # it may be a misreading of a card that was read in this place
        self.lying: Scene | None = None  # the scene in which it came to rest
        self.touched = False  # by a hand, since it was last seen
        self.approached = True  # by what may be another card, since it came to rest
        self.at_peace = False  # it lay with nothing over it in the last frame
        self._was_sudden = False
        self.strange_looks = 0  # at something else that lies in its place
        self.reported: str | None = None
        self.crop: Picture | None = None
        self.crop_merit = -1.0
        self._ranks: Counter[str] = Counter()
        self._suits: Counter[str] = Counter()
        self._looks: Counter[str] = Counter()

    def code(self, frames: int) -> str:
        """What at least so many frames agree on."""
        rank = _winner(self._ranks, frames)
        return UNREAD if rank == "?" else rank + _winner(self._suits, frames)

    @property
    def named(self) -> bool:
        return bool(self._ranks)

    @property
    def is_read_here(self) -> bool:
        """Rather than only followed here, which can slip from one card to another."""
        return self.named and any(corner.picture is not None for corner in self.corners)

    @property
    def face_up(self) -> bool:
        looks = self._looks
        return self.named or looks["index"] >= 2 or looks["face"] >= max(2, looks["shape"] / 4)

    @property
    def is_card(self) -> bool:
        """Whether it is a card beyond doubt, read or not."""
        looks = self._looks
        if looks["whole"] >= 2 or looks["sure"] >= 3 or looks["pair"] >= 2:
            return True
        if looks["whole"] and looks["face"] >= 4:
            return True
        if self.rival:
            return False
        return looks["index"] >= 3 or (self.named and looks["index"] + looks["shape"] >= 2)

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
        return self.named and any(agree(it, code) for it in (self.code(1), *self.carries))

    def has_corner_at(self, pose: Pose) -> bool:
        return any(
            math.dist(known[:2], pose[:2]) < 0.25 * pose.size and turn_between(known, pose) < 0.3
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
            return scene.change(self.picture, x, y, self.reach * 0.7) < 0.02
        return any(
            picture is not None and scene.change(picture, pose.x, pose.y, pose.size / 2) < 0.06
            for pose, picture in self.corners
        )

    def has_made_way(self, scene: Scene) -> bool:
        """Whether it was rushing out of the picture, where something now comes in."""
        if self._exit is None or self.outline is None:
            return False
        heading, at = self._exit
        return scene.at - at < _TURNING_BACK_S and any(
            it.cut
            and math.dist(it.centre, self.outline.centre) < self.reach
            and it.move_from(self.outline) @ heading < -0.1 * self.reach
            for it in scene.outlines
        )

    def may_have_left(self, scene: Scene, part: float = 0.04) -> bool:
        """False while no felt shows where it came to rest, whatever else has come over it."""
        x, y = self.centre
        half = 0.6 * self.reach
        if not (scene.shows(x - half, y - half) and scene.shows(x + half, y + half)):
            return True  # one that is still coming into the picture uncovers nothing
        return self.lying is None or scene.vacated(self.lying, x, y, 1.2 * self.reach) > part

    def is_as_it_lay(self, scene: Scene) -> bool:
        """Whether nothing at all has changed where it lies."""
        x, y = self.centre
        return bool(self.lying and scene.change(self.lying.picture, x, y, self.reach) < 0.002)

    def is_left_alone(self, scene: Scene) -> bool:
        """Whether nothing has come to it, or anywhere else, since it came to rest."""
        x, y = self.centre
        if self.lying is None or not scene.is_as(self.lying, x, y, self.reach):
            return False
        return scene.newcomer(self.lying)[0] < _NEWCOMER * self.reach**2

    def is_read_anew(self, scene: Scene) -> bool:
        """Whether it shows from corner to corner, and not where it came to rest."""
        across = diagonal([pose for pose, picture in self.corners if picture is not None])
        if not (across and self.lying and self.is_in_place(scene)):
            return False
        return not any(scene.has_same_rank(self.lying, pose) for pose in across)

    def has_new_face(self, scene: Scene) -> bool:
        """Whether something wider than a chip, and no hand, has come where it lies."""
        if self.lying is None or self.has_hand_on(scene):
            return False
        x, y = self.centre
        return scene.spread_of_change(self.lying.picture, x, y, 0.8 * self.reach) > 1.2

    def has_hand_on(self, scene: Scene, part: float = 0.2) -> bool:
        x, y = self.centre
        # Red ink and warm paper pass for skin, so only what has come since it lay counts.
        before = self.lying.hand(x, y, 0.7 * self.reach) if self.lying else 0
        return scene.hand(x, y, 0.7 * self.reach) > before + part

    def keep_watch(self, scene: Scene) -> None:
        """Notes whether another card can have come to it. If none can, what changes is itself.

        One that comes shows on the felt before it covers this one, or else covers it all at once.
        """
        if self.lying is None or self.approached:
            return
        x, y = self.centre
        area, at_edge = scene.newcomer(self.lying)
        change = scene.change(self.lying.picture, x, y, self.reach / 2)
        is_coming = area > _NEWCOMER * self.reach**2 and (
            change < 0.02 or (at_edge and self.at_peace)
        )
        is_sudden = self._was_sudden and scene.still
        self._was_sudden = self.at_peace and change >= 0.02
        self.at_peace = change < 0.02
        self.approached = is_coming or is_sudden or self.has_hand_on(scene, 0.7)

    def come_to_rest(self, scene: Scene) -> None:
        x, y = self.centre
        margin = 1.2 * self.reach
        self.lying, self.at_peace, self.strange_looks = scene, True, 0
        # With no felt in view around it, another could come unseen.
        self.approached = not (scene.shows(x - margin, y) and scene.shows(x + margin, y))

    def see(self, scene: Scene, sightings: Sequence[Sighting], outline: Outline | None) -> None:
        poses = [sighting.pose for sighting in sightings]
        is_first = not self._looks
        if scene.at > self.seen_at:
            self._move(self._move_shown(scene, poses, outline), scene.at)
        others = [
            corner for corner in self.corners if all(same_card(corner.pose, pose) for pose in poses)
        ]
        self.corners = [*(Corner(pose, scene.picture) for pose in poses), *others][:4]
        self.outline = outline
        if across := diagonal(poses):
            near, far = across
            self.centre = np.add(near[:2], far[:2]) / 2
            self.reach = (math.dist(near[:2], far[:2]) + far.size) / 2
        elif outline is not None and (outline.whole or (outline.sure and not self.named)):
            self.centre = outline.centre
            self.reach = outline.reach if outline.whole else max(self.reach, outline.reach)
        elif is_first and poses:
            self.centre = centre_of(*poses)
        self.seen_at, self.picture, self.bare_since = scene.at, scene.picture, None
        self.touched = False
        if self.velocity is not None and self.speed > _RUSHING:
            heading = self.velocity / math.hypot(*self.velocity)
            if not scene.shows(*self.centre + heading * self.reach / 2):
                self._exit = heading, scene.at
        self._count(sightings, outline)

    def follow(self, scene: Scene) -> bool:
        """Keeps up with a moving card by its pattern, when no index or outline of it is found."""
        if self.lying or (self.velocity is not None and not self.speed):
            return False
        leeway = self.reach * (1 if self.velocity is None else 0.2)
        move = scene.find(self.picture, self.centre, self.reach / 2, self.travel(scene.at), leeway)
        if move is None:
            return False
        x, y = self.centre + move
        if scene.cover(x, y, self.reach / 3) < 0.5:
            return False
        self._move(move, scene.at)
        self.seen_at, self.picture, self.bare_since, self.outline = (
            scene.at,
            scene.picture,
            None,
            None,
        )
        return True

    def put_on(self, outline: Outline, scene: Scene) -> None:
        """Puts it, unread, on the pile that has this outline."""
        if not self.is_card:  # what was read of it may have been a corner of the pile
            self._ranks.clear()
            self._suits.clear()
        self.centre, self.velocity, self.outline = outline.centre, np.zeros(2), None
        self.seen_at = self.moved_at = scene.at
        self.picture, self.corners = scene.picture, []
        self._looks.update(shape=2, whole=2, face=2 * outline.face_up)

    def _move_shown(self, scene: Scene, poses: Sequence[Pose], outline: Outline | None) -> Picture:
        moves = [
            np.subtract(pose[:2], corner.pose[:2])
            for pose in poses
            for corner in self.corners
            if turn_between(pose, corner.pose) < 0.8
        ]
        travel = self.travel(scene.at)
        if outline is not None and self.outline is not None:
            travel = outline.move_from(self.outline)
        elif outline is not None and outline.whole:
            travel = outline.centre - self.centre
        # Of four corners, two face the same way: the one nearer the course is this one.
        moves = [move for move in moves if self.stray(move, scene.at) < 2]
        if moves:
            return min(moves, key=lambda move: min(math.hypot(*move), math.dist(move, travel)))
        if outline is not None:
            return travel if self.outline is not None else outline.centre - self.centre
        if not self.corners:
            return np.subtract(centre_of(poses[0]), self.centre)
        if self.is_in_place(scene):
            return np.zeros(2)
        self.moved_at = scene.at  # though there is no telling how far
        return travel

    def _move(self, move: Picture, at: float) -> None:
        self.centre, self.velocity = self.centre + move, np.zeros(2)
        if math.hypot(*move) > 0.05 * self.reach:
            self.velocity, self.moved_at, self.lying = move / (at - self.seen_at), at, None
            self.corners = [
                Corner(it.pose._replace(x=it.pose.x + move[0], y=it.pose.y + move[1]), None)
                for it in self.corners
            ]

    def _count(self, sightings: Sequence[Sighting], outline: Outline | None) -> None:
        # A frame has one vote for each thing it says, so corners that disagree cancel out.
        self._ranks.update({sighting.code[0] for sighting in sightings} - {"?"})
        self._suits.update({sighting.code[1] for sighting in sightings} - {"?"})
        if len(sightings) > 1 and all(sighting.code != UNREAD for sighting in sightings):
            self.rival = False  # two corners are not misread alike
        self._looks.update(index=int(bool(sightings)), pair=int(len(sightings) > 1))
        if outline is not None:
            self._looks.update(shape=1, whole=int(outline.whole), face=int(outline.face_up))
            self._looks.update(sure=int(outline.sure))


def centre_of(pose: Pose, *others: Pose) -> Picture:
    """Roughly where the middle of a card is. A lone corner is taken for a top left one."""
    for other in others:
        right, _ = pose.offset(other.x, other.y)
        if turn_between(pose, other) < 1:  # the two along one end
            return np.array(pose.place(right / 2, 0.65 * abs(right)))
    return np.array(pose.place(0.7, 1.5))


def diagonal(poses: Sequence[Pose]) -> tuple[Pose, Pose] | None:
    return next((pair for pair in combinations(poses, 2) if opposite(*pair)), None)


def turn_between(one: Pose, other: Pose) -> float:
    return abs(math.remainder(one.angle - other.angle, math.tau))


def same_card(one: Pose, other: Pose) -> bool:
    """Whether two indices lie as different corners of one card can."""
    if not 0.6 < one.size / other.size < 1 / 0.6:
        return False
    right, down = one.offset(other.x, other.y)
    turn = turn_between(one, other)
    if turn > math.pi - 0.5:
        return 0.6 < down < 7 and abs(right) < min(1.6 * down, 5.5)
    return turn < 0.35 and 1 < abs(right) < 5 and abs(down) < 0.25 * abs(right)


def opposite(one: Pose, other: Pose) -> bool:
    """Whether two indices lie across a card from each other, so that all of it must be in view."""
    right, down = one.offset(other.x, other.y)
    return same_card(one, other) and turn_between(one, other) > 2 and abs(right) > 0.25 * down


def agree(code: str, other: str) -> bool:
    return all("?" in pair or pair[0] == pair[1] for pair in zip(code, other, strict=True))


def _winner(votes: Counter[str], frames: int) -> str:
    for name, count in votes.most_common(1):
        if count >= max(frames, _MAJORITY * (votes.total() - count)):
            return name
    return "?"
