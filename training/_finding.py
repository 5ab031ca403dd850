"""The finder's lesson: whole tables, in which it marks each index's centre, size and direction."""

import math
from collections.abc import Iterator

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.recognition._colour import grey
from firmware_bridge.camera.recognition._networks import (
    CELL,
    LARGEST,
    SMALLEST,
    USUAL,
    finder_input,
)
from firmware_bridge.camera.recognition._pose import Pose
from training import _tables
from training._artwork import Artwork
from training._camera import monochrome
from training._cards import HEIGHT, any_card
from training._chance import Chance
from training._fitting import Lesson, convolutions
from training._scenes import Scene, Shot

SIDE = 128


def _render(chance: Chance, art: Artwork, count: int) -> Iterator[Shot]:
    cards = [any_card(chance, art) for _ in range(count // 3 + 1)]
    surfaces = [_tables.surface(chance, art) for _ in range(count // 25 + 1)]
    for _ in range(count):
        scene = Scene(chance, chance.choice(surfaces), SIDE)
        usual, at = chance.scale(SMALLEST, LARGEST), None
        for card in chance.choices(cards, k=chance.choice((0, 1, 1, 2, 2, 3, 3, 4, 5))):
            spots = [index.pose for index in card.indices]
            size = usual * chance.uniform(0.85, 1.15)
            if at and spots and chance.happens(0.3):  # fanned
                at = at.moved(
                    chance.uniform(0.45, 1.2), chance.gauss(0, 0.2), 0, chance.uniform(0, 0.3)
                )
                scene.lay(card, spots[0], at._replace(size=size))
                continue
            if chance.happens(0.12):  # as it shows on the other levels of the pyramid
                size = chance.scale(4, 80)
            if not spots or chance.happens(0.25):
                whole = spots[0].size if spots else HEIGHT / 5
                spots = [Pose(HEIGHT / 3, HEIGHT / 2, whole, 0)]
            at = Pose(
                chance.uniform(4, SIDE - 4), chance.uniform(4, SIDE - 4), size, chance.angle()
            )
            scene.lay(card, spots[0], at)
            if chance.happens(0.15):
                scene.obstruct(at)
        yield scene.shoot(usual / 2, edge_near=at if chance.happens(0.2) else None)


def _example(chance: Chance, shot: Shot) -> tuple[Picture, Picture]:
    """The target's planes: score, whether the score counts, then the network's other five."""
    quarters, mirrored = chance.randrange(4), chance.happens(0.1)
    rows, columns = np.mgrid[: SIDE // CELL, : SIDE // CELL]
    target = np.zeros((7, *rows.shape), np.float32)
    target[1] = 1
    for mark in shot.marks:
        x, y, size, angle = mark.pose
        hidden = max(mark.rank_hidden, mark.suit_hidden)
        if mark.rank_hidden + mark.suit_hidden > 1.4 or not SMALLEST * 0.7 < size < LARGEST * 1.6:
            continue
        if mirrored:
            x, angle = SIDE - 1 - x, -angle
        for _ in range(quarters):
            x, y, angle = y, SIDE - 1 - x, angle - math.pi / 2
        right, down = x / CELL - columns, y / CELL - rows
        score = np.exp(-((right**2 + down**2) ** 2) / 0.8)
        if hidden > 0.5 or not SMALLEST * 0.9 < size < LARGEST * 1.1:
            target[1, (score > 0.01) & (target[0] < 0.1)] = 0
            continue
        nearest = score > np.maximum(target[0], 0.01)
        planes = score, 1, right, down, math.log(size / USUAL), math.sin(angle), math.cos(angle)
        target[:, nearest] = np.array(np.broadcast_arrays(*planes))[:, nearest]
    picture = monochrome(chance, shot.picture()) if chance.happens(0.2) else shot.picture()
    if chance.happens(0.25):  # faint print, as when some channels are full and show nothing
        picture = cv2.convertScaleAbs(picture, None, *_faded(chance))
    if mirrored:
        picture = cv2.flip(picture, 1)
    return finder_input(np.ascontiguousarray(np.rot90(grey(picture), quarters))), target


def _faded(chance: Chance) -> tuple[float, float]:
    contrast = chance.uniform(0.35, 0.8)
    return contrast, 255 * (1 - contrast) * chance.random()


def _network() -> nn.Sequential:
    head = nn.Conv2d(40, 6, 1)
    head.bias.data[0] = -4  # nearly every cell is empty
    body = convolutions(1, (24, 6, 4), (40, 3, 2), (40, 3, 1), (40, 3, 1), (40, 3, 1))
    return nn.Sequential(*body, head)


def _loss(output: Tensor, target: Tensor) -> Tensor:
    logit, score, counts = output[:, 0], target[:, 0], target[:, 1]
    entropy = functional.binary_cross_entropy_with_logits(logit, score, reduction="none")
    focus = (logit.sigmoid() - score).abs()  # the many easy cells would drown the few hard ones
    error = functional.smooth_l1_loss(output[:, 1:], target[:, 2:], reduction="none", beta=0.1)
    weights = torch.tensor([0.5, 0.5, 1, 0.7, 0.7])[:, None, None]
    total = 2 * entropy * focus * counts + (error * weights).sum(1) * score
    return total.sum() / score.sum().clamp(min=1)


END = 9000
FINDER = Lesson("finder", _render, _example, _network, _loss, 24, {0: 0, 40: 1, 3000: 1, END: 0})
