"""Gathers what the finder mistakes for an index, for the reader to learn to refuse."""

from collections.abc import Iterator
from pathlib import Path

from firmware_bridge.camera.recognition._networks import NO_INDEX, Finder, IndexReader
from firmware_bridge.camera.recognition._pose import Pose
from training import _tables
from training._artwork import Artwork
from training._cards import HEIGHT, any_card
from training._chance import Chance
from training._reading import CloseUp, index_at
from training._scenes import Scene, Shot

SIDE = 192


def gather(models: Path, chance: Chance, art: Artwork, count: int) -> Iterator[CloseUp]:
    """Those that fool the half-trained reader too are given several times over."""
    finder, reader = Finder(models), IndexReader(models)
    surfaces = [_tables.surface(chance, art) for _ in range(count // 4 + 1)]
    for _ in range(count):
        shot = _shoot(chance, art, Scene(chance, chance.choice(surfaces), SIDE))
        picture = shot.picture()
        found = finder.find(picture, chance.uniform(0.5, 1.2), 0.07)
        for _score, pose in sorted(found, reverse=True)[:8]:
            if index_at(shot, pose):
                continue
            look = reader.look(picture, pose)
            yield CloseUp(shot, pose)
            fooled = round(4 * (1 - look.ranks[NO_INDEX]) ** 0.5)
            yield from [CloseUp(shot, pose), CloseUp(shot, look.pose)] * fooled


def _shoot(chance: Chance, art: Artwork, scene: Scene) -> Shot:
    at = Pose(SIDE / 2, SIDE / 2, chance.scale(14, 120), chance.angle())
    for _ in range(chance.choice((0, 0, 1, 1, 2))):
        spot = Pose(chance.uniform(0, HEIGHT * 0.7), chance.uniform(0, HEIGHT), HEIGHT / 5, 0)
        scene.lay(any_card(chance, art), spot, at._replace(angle=chance.angle()))
    if chance.happens(0.2):
        scene.obstruct(at)
    return scene.shoot(chance.scale(7, 30))
