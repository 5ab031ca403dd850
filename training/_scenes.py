"""Lays cards on a table and photographs them, keeping track of every index."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from firmware_bridge.camera._picture import BEYOND, Picture
from firmware_bridge.camera.recognition._pose import Pose
from training import _tables
from training._camera import compress, photograph
from training._cards import Card
from training._chance import Chance
from training._masks import SHIFT, blend, subpixel


class Mark(NamedTuple):
    """An index in a scene."""

    rank: str
    suit: str
    pose: Pose
    rank_hidden: float  # the part of its ink that is covered or out of the picture
    suit_hidden: float


class Shot(NamedTuple):
    jpeg: bytes
    marks: list[Mark]

    def picture(self) -> Picture:
        return cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_COLOR)


class Scene:
    def __init__(self, chance: Chance, surface: Picture, side: int) -> None:
        self._chance, self._side = chance, side
        centre = chance.uniform(0, _tables.SIDE), chance.uniform(0, _tables.SIDE)
        view = cv2.getRotationMatrix2D(centre, chance.uniform(0, 360), chance.scale(0.6, 1.6))
        view[:, 2] += np.subtract(side / 2, centre)
        self._picture = cv2.warpAffine(surface, view, (side, side), borderMode=cv2.BORDER_REFLECT)
        # Each pixel holds the number of the card that shows there, counting from one.
        self._showing = np.zeros((side, side), np.uint8)
        self._laid: list[tuple[Card, Picture]] = []

    def lay(self, card: Card, spot: Pose, at: Pose) -> Pose:
        """Lays a card, tilted, so that `spot` on it comes near to `at`. Returns where it came."""
        view = self._view(spot, at)
        level = min(max(math.ceil(math.log2(0.55 * spot.size / at.size)), 0), 4)
        face, to_face = card.halvings[level], np.diag([2**level, 2**level, 1])
        size = self._side, self._side
        warped = cv2.warpPerspective(face, view @ to_face, size, borderMode=cv2.BORDER_REPLICATE)
        outline = subpixel(_project(view, _outline(card, self._chance.uniform(6, 16))))
        mask = np.zeros(size, np.uint8)
        cv2.fillConvexPoly(mask, outline, 255, cv2.LINE_AA, SHIFT)
        shadow = cv2.convertScaleAbs(cv2.blur(mask, (3, 3)), alpha=self._chance.uniform(0.1, 0.9))
        blend(self._picture, (0, 0, 0), shadow)
        blend(self._picture, warped, mask)
        self._laid.append((card, view))
        self._showing[mask > 127] = len(self._laid)
        return _project_pose(view, spot)

    def obstruct(self, near: Pose) -> None:
        mask = _tables.obstruct(self._chance, self._picture, near.x, near.y, near.size)
        self._showing[mask > 127] = 0

    def shoot(self, rank_height: float, *, edge_near: Pose | None = None) -> Shot:
        """With `edge_near`, the picture ends close to that place."""
        picture = photograph(self._chance, self._picture, rank_height)
        if edge_near:
            for _ in range(self._chance.choice((1, 1, 2, 2, 4))):
                self._cut_off(picture, edge_near)
        return Shot(compress(self._chance, picture), list(self._marks()))

    def _marks(self) -> Iterator[Mark]:
        for number, (card, view) in enumerate(self._laid, 1):
            for index in card.indices:
                pose = _project_pose(view, index.pose)
                if -pose.size / 2 < min(pose[:2]) and max(pose[:2]) < self._side + pose.size / 2:
                    inks = index.rank_ink, index.suit_ink
                    hidden = (self._hidden(_project(view, ink), number) for ink in inks)
                    yield Mark(index.rank, index.suit, pose, *hidden)

    def _view(self, spot: Pose, at: Pose) -> Picture:
        chance = self._chance
        tilt = chance.uniform(*chance.choice(((0, 0.3), (0, 0.7), (0, 1.1), (0.6, 1.1))))
        axis = chance.angle()
        lean = np.diag([math.cos(tilt) ** -0.5, math.cos(tilt) ** 0.5, 1])
        lean[2, 1] = math.sin(tilt) / chance.uniform(700, 2500)
        zoom = np.diag([at.size / spot.size, at.size / spot.size, 1])
        turn = _turn(at.angle - spot.angle + axis) @ lean @ _turn(-axis)
        return _shift(at.x, at.y) @ zoom @ turn @ _shift(-spot.x, -spot.y)

    def _cut_off(self, picture: Picture, near: Pose) -> None:
        reach = near.size * self._chance.uniform(0.05, 0.9)
        before = np.s_[: max(round(near.x - reach), 0)], np.s_[: max(round(near.y - reach), 0)]
        after = np.s_[max(round(near.x + reach), 0) :], np.s_[max(round(near.y + reach), 0) :]
        columns, rows = self._chance.choice((before, after))
        beyond = self._chance.choice((np.s_[:, columns], np.s_[rows, :]))
        picture[beyond], self._showing[beyond] = BEYOND, 0

    def _hidden(self, ink: Picture, number: int) -> float:
        pixels = np.round(ink).astype(int)
        columns, rows = pixels[((pixels >= 0) & (pixels < self._side)).all(axis=1)].T
        return 1 - int((self._showing[rows, columns] == number).sum()) / len(ink)


def _shift(x: float, y: float) -> Picture:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])


def _turn(angle: float) -> Picture:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def _project(view: Picture, points: Picture) -> Picture:
    return cv2.perspectiveTransform(points[None], view)[0]


def _project_pose(view: Picture, pose: Pose) -> Pose:
    points = np.array([pose.place(0, 0), pose.place(0, -0.01), pose.place(0.01, 0)])
    points = _project(view, points)
    centre, (up, right) = points[0].tolist(), ((points[1:] - points[0]) * 100).tolist()
    # Between the index's height and the root of its area, so that a squashed one fits its crop.
    size = math.sqrt(math.hypot(*up) * math.sqrt(abs(up[0] * right[1] - up[1] * right[0])))
    return Pose(*centre, size, math.atan2(up[0], -up[1]))


def _outline(card: Card, radius: float) -> Picture:
    sweep = (np.arange(4)[:, None] + np.linspace(0, 1, 5)).ravel() * np.pi / 2
    half = np.array(card.face.shape[1::-1]) / 2
    corners = np.repeat([(1, 1), (-1, 1), (-1, -1), (1, -1)], 5, axis=0) * (half - radius)
    return half + corners + radius * np.column_stack([np.cos(sweep), np.sin(sweep)])
