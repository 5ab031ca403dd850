"""The reader's lesson: one roughly straightened crop, which may or may not hold an index."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.recognition._networks import (
    ILLEGIBLE,
    NO_INDEX,
    RANKS,
    SUITS,
    reader_input,
)
from firmware_bridge.camera.recognition._pose import CROP_HEIGHT, CROP_WIDTH, Pose, straighten
from training import _tables
from training._artwork import Artwork
from training._camera import monochrome, streak
from training._cards import HEIGHT, Card, any_card
from training._chance import Chance
from training._fitting import Lesson, convolutions
from training._masks import blend
from training._scenes import Mark, Scene, Shot


class CloseUp(NamedTuple):
    shot: Shot
    pose: Pose


def _render(chance: Chance, art: Artwork, count: int) -> Iterator[CloseUp]:
    cards = [any_card(chance, art) for _ in range(count // 3 + 1)]
    surfaces = [_tables.surface(chance, art) for _ in range(count // 60 + 1)]
    for n in range(count):
        size = chance.scale(15, 56) if chance.happens(0.5) else chance.uniform(24, 56)
        side = round(size * 2.4)
        scene = Scene(chance, chance.choice(surfaces), side)
        at = Pose(side / 2, side / 2, size, chance.angle())
        if chance.happens(0.95):
            at = _lay_cards(chance, scene, cards[n % len(cards)], cards, at)
        if chance.happens(0.14):
            scene.obstruct(at)
        shot = scene.shoot(size / 2, edge_near=at if chance.happens(0.1) else None)
        near = [mark for mark in shot.marks if math.dist(mark.pose[:2], at[:2]) < size]
        yield CloseUp(shot._replace(marks=near), at)


def _lay_cards(chance: Chance, scene: Scene, card: Card, others: list[Card], at: Pose) -> Pose:
    def lay_neighbour(right: float) -> None:
        other = chance.choice(others)
        if other.indices:
            beside = at.moved(right, chance.gauss(0, 0.3), 0, chance.gauss(0, 0.25))
            scene.lay(other, other.indices[0].pose, beside)

    if chance.happens(0.12):
        lay_neighbour(-chance.uniform(0.5, 2))
    if card.indices and chance.happens(0.9):
        spot = chance.choice(card.indices).pose
    elif card.decoys and chance.happens(0.6):
        spot = chance.choice(card.decoys).moved(0, 0, chance.uniform(-0.3, 0.2), 0)
    else:
        x, y = chance.uniform(0, card.face.shape[1]), chance.uniform(0, HEIGHT)
        spot = Pose(x, y, chance.scale(25, 140), chance.angle())
    landed = scene.lay(card, spot, at)
    if chance.happens(0.1):
        lay_neighbour(chance.uniform(0.3, 1.1))
    return landed


def _example(chance: Chance, close_up: CloseUp) -> tuple[Picture, Picture]:
    """The target: rank, suit (past the last for a hidden one), and the move to the true pose."""
    slack = chance.choice((0.3, 0.6, 1, 1.6))  # 1 is about the finder's error
    pose = close_up.pose.moved(*(chance.gauss(0, slack * s) for s in (0.07, 0.07, 0.11, 0.16)))
    if chance.happens(0.07):  # an index upside down is no index, or 6 would pass for 9
        turn = chance.choice((math.pi, chance.uniform(1.1, math.tau - 1.1)))
        pose = pose.moved(0, chance.choice((0, -0.5)), 0, turn)
    mark = index_at(close_up.shot, pose)
    picture, smear = close_up.shot.picture(), 0.0
    if chance.happens(0.12):  # a card on the move; the smear is in heights of its rank
        smear = chance.scale(0.2, 1.3)
        picture = cv2.filter2D(picture, -1, streak(chance, smear * close_up.pose.size / 2))
    if mark and close_up.pose.size > 26 and chance.happens(0.15):
        mark = _finger(chance, picture, mark)
    target = np.array(
        (*_answer(mark, smear), *pose.move_to(mark.pose)) if mark else (NO_INDEX, 0, 0, 0, 0, 0),
        np.float32,
    )
    crop = straighten(picture, pose)
    if chance.happens(0.15):
        crop = monochrome(chance, crop)
    if chance.happens(0.15):
        crop, target = cv2.flip(crop, 1), _mirrored(target)
    return reader_input(crop), target


def _mirrored(target: Picture) -> Picture:
    """In a mirror a 2 is much like a 5, so only a rank that stays itself there may be named."""
    rank, suit, right, down, growth, turn = target
    if rank < ILLEGIBLE and RANKS[int(rank)] not in "A8Q":
        rank = ILLEGIBLE
    return np.array((rank, suit, -right, down, growth, -turn), np.float32)


def _finger(chance: Chance, picture: Picture, mark: Mark) -> Mark:
    """Draws a fingertip beside the rank or on it, where it can turn one rank into another."""
    covers = chance.happens(0.6)
    radius = chance.uniform(0.25, 0.7)
    reach = radius + (chance.uniform(-0.12, 0.02) if covers else chance.uniform(0.33, 0.45))
    side = chance.choice((-1, 1)) * (math.pi / 2 - abs(chance.gauss(0, 0.5)))
    tip = mark.pose.place(reach * math.sin(side), -0.25 - reach * math.cos(side))
    mask = np.zeros(picture.shape[:2], np.uint8)
    cv2.circle(mask, tuple(map(round, tip)), round(radius * mark.pose.size), 255, -1, cv2.LINE_AA)
    skin = chance.near(chance.choice(_tables.SKINS), 10) if chance.happens(0.7) else chance.colour()
    lit = tuple(np.multiply(skin, picture.max() / 255))
    blend(picture, lit, cv2.GaussianBlur(mask, (0, 0), chance.uniform(0.3, 1.2)))
    return mark._replace(rank_hidden=0.5) if covers else mark


def index_at(shot: Shot, pose: Pose) -> Mark | None:
    for mark in shot.marks:
        right, down, growth, turn = pose.move_to(mark.pose)
        near = math.hypot(right, down) < 0.35 and abs(growth) < 0.5 and abs(turn) < 0.75
        if near and mark.rank_hidden + mark.suit_hidden < 1.5:
            return mark
    return None


def _answer(mark: Mark, smear: float) -> tuple[int, int]:
    suit = SUITS.index(mark.suit) if mark.suit_hidden < 0.6 else len(SUITS)
    # Part of an 8 is a 3, and with no suit beneath it a 6 may be a 9 or a J a joker's.
    if mark.rank == "?" or mark.rank_hidden > 0.22 or mark.suit_hidden > 0.8 or smear > 0.65:
        return ILLEGIBLE, suit
    return RANKS.index(mark.rank), suit


def _network() -> nn.Sequential:
    return nn.Sequential(
        *convolutions(3, (32, 4, 2), (48, 3, 2), (48, 3, 1), (80, 3, 2), (80, 3, 1), (32, 1, 1)),
        nn.Flatten(),
        nn.Linear(32 * (CROP_WIDTH // 8) * (CROP_HEIGHT // 8), 160, bias=False),
        nn.BatchNorm1d(160),
        nn.ReLU(),
        nn.Linear(160, NO_INDEX + 1 + len(SUITS) + 4),
    )


def _loss(output: Tensor, target: Tensor) -> Tensor:
    ranks, suits, move = output.split((NO_INDEX + 1, len(SUITS), 4), dim=1)
    rank, suit = target[:, 0].long(), target[:, 1].long()
    shown = functional.one_hot(suit, len(SUITS) + 1).float()
    shares = shown[:, :-1] + shown[:, -1:] / len(SUITS)  # a hidden suit may be any
    of_index = functional.cross_entropy(suits, shares, reduction="none") * 0.7
    of_index += functional.smooth_l1_loss(move, target[:, 2:], reduction="none", beta=0.05).sum(1)
    return functional.cross_entropy(ranks, rank) + (of_index * (rank != NO_INDEX)).mean()


ALARMS_FROM, END = 3000, 17_000  # steps: the false alarms join the examples at the first
READER = Lesson("reader", _render, _example, _network, _loss, 128, {0: 0, 40: 1, 5000: 1, END: 0})
