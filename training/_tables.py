"""What lies under the cards and over them: felt, wood, clutter, print, chips, fingers."""

import math

import cv2
import numpy as np

from firmware_bridge.camera._picture import Picture
from training._artwork import LETTERS, RANKS, Artwork
from training._chance import Chance
from training._glyphs import line_of_text
from training._masks import blend, fit, plain, stamp

SIDE = 384
FELTS = ((60, 110, 25), (120, 60, 20), (35, 30, 120), (25, 25, 25), (50, 90, 150), (225, 225, 225))
SKINS = ((165, 190, 235), (125, 155, 205), (85, 115, 165), (50, 70, 105))


def surface(chance: Chance, art: Artwork) -> Picture:
    colour = chance.near(chance.choice(FELTS), 15) if chance.happens(0.6) else chance.colour()
    table = plain(SIDE, SIDE, colour)
    for _ in range(chance.choice((0, 1, 1, 2, 2, 3, 4))):
        layers = _clutter, _clutter, _print, _print, _chips, _pattern, _stains, _rows
        chance.choice(layers)(chance, art, table)
    grain = np.zeros((SIDE, SIDE), np.float32)
    stretch = chance.choice((1, 1, 4, 15))  # cloth or carpet, else wood
    for _ in range(3):
        cells = chance.scale(4, 260)
        noise = chance.arrays.standard_normal(
            (round(cells), math.ceil(cells / stretch)), np.float32
        )
        grain += cv2.resize(noise, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
    return cv2.convertScaleAbs(table * np.exp(grain * chance.scale(0.01, 0.3))[..., None])


def obstruct(chance: Chance, picture: Picture, x: float, y: float, size: float) -> Picture:
    """Lays a finger, a chip or a cord near a point, and returns the mask of what it hides."""
    mask = np.zeros(picture.shape[:2], np.uint8)
    kind = chance.random()
    width = size * (chance.uniform(0.6, 1.5) if kind < 0.8 else chance.uniform(0.04, 0.3))
    away = chance.angle()
    tip = np.array([x, y]) + _towards(away) * (width / 2 + size * chance.uniform(-0.1, 0.9))
    far = _towards(away + chance.gauss(0, 0.6)) * size * (0 if 0.65 < kind < 0.8 else 8)
    if kind >= 0.8:
        tip -= far / 2
    ends = [tuple(map(round, end)) for end in (tip, tip + far)]
    cv2.line(mask, *ends, 255, max(round(width), 1), cv2.LINE_AA)
    soft = cv2.blur(mask, (round(width / 2) + 1,) * 2)
    blend(picture, (0, 0, 0), cv2.convertScaleAbs(soft, alpha=chance.uniform(0, 0.7)))
    colour = chance.near(chance.choice(SKINS), 10) if kind < 0.65 else chance.colour()
    rounded = cv2.convertScaleAbs(soft, alpha=0.55, beta=115)
    blend(picture, cv2.merge([cv2.convertScaleAbs(rounded, alpha=c / 255) for c in colour]), mask)
    return mask


def _towards(angle: float) -> Picture:
    return np.array([math.cos(angle), math.sin(angle)])


def _somewhere(chance: Chance) -> tuple[int, int]:
    return chance.randrange(SIDE), chance.randrange(SIDE)


def _clutter(chance: Chance, _: Artwork, table: Picture) -> None:
    """Overlapping shapes of all sizes, which have much the statistics of a photograph."""
    palette = [chance.colour() for _ in range(chance.randint(2, 8))]
    for size in sorted((chance.scale(3, 130) for _ in range(chance.randint(8, 150))), reverse=True):
        colour, at = chance.near(chance.choice(palette), 12), _somewhere(chance)
        box = at, (size, size * chance.scale(0.1, 1)), chance.uniform(0, 360)
        shape = chance.random()
        if shape < 0.5:
            cv2.ellipse(table, box, colour, chance.choice((-1, -1, 1, 3)), cv2.LINE_AA)
        elif shape < 0.85:
            cv2.fillConvexPoly(table, cv2.boxPoints(box).astype(np.int32), colour, cv2.LINE_AA)
        else:
            scrawl = (at + chance.arrays.normal(0, size / 2, (4, 2))).astype(np.int32)
            cv2.polylines(table, [scrawl], False, colour, chance.randint(1, 4), cv2.LINE_AA)


def _print(chance: Chance, art: Artwork, table: Picture) -> None:
    """A layout's lettering, a keyboard or a page."""
    ink = chance.choice((chance.colour(), (15, 15, 15), (240, 240, 240), (40, 30, 200)))
    if ink[0] < 100 and chance.happens(0.6):
        paper = chance.near((230, 230, 230), 10)
        cv2.rectangle(
            table, (chance.randrange(99), 0), (SIDE, chance.randint(200, SIDE)), paper, -1
        )
    for _ in range(chance.randint(3, 10)):
        (x, y), height = _somewhere(chance), chance.scale(6, 36)
        length = chance.choice((1, 1, 2, 4, 9))
        for row in range(chance.randint(1, 4)):
            letters = "".join(chance.choices(LETTERS + RANKS * 2, k=length))
            stamp(table, line_of_text(chance, art, letters, height), x, y + row * height * 1.4, ink)


def _chips(chance: Chance, art: Artwork, table: Picture) -> None:
    for _ in range(chance.randint(2, 9)):
        at, radius, colour = _somewhere(chance), round(chance.scale(12, 55)), chance.colour()
        white = chance.near((235, 235, 235), 10)
        cv2.circle(table, at, radius, colour, -1, cv2.LINE_AA)
        for start in range(0, 360, chance.choice((45, 60, 90))):
            cv2.ellipse(table, at, (radius, radius), 0, start, start + 20, white, -1, cv2.LINE_AA)
        cv2.circle(table, at, round(radius * 0.78), colour, -1, cv2.LINE_AA)
        cv2.circle(table, at, round(radius * 0.62), white, -1, cv2.LINE_AA)
        value = chance.choice(("1", "2", "5", "$5", "10", "25", "50", "100", "5K"))
        stamp(table, line_of_text(chance, art, value, radius * 0.5), *at, chance.colour())


def _stains(chance: Chance, _: Artwork, table: Picture) -> None:
    """Specks, marbling and wear."""
    noise = np.zeros((SIDE, SIDE), np.float32)
    for cells in (round(chance.scale(10, 50)), round(chance.scale(30, 160))):
        coarse = chance.arrays.standard_normal((cells, cells), np.float32)
        noise += cv2.resize(coarse, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
    stains = (noise - chance.uniform(0.3, 3)) * chance.scale(60, 900)
    ink = chance.choice((chance.colour(), (25, 25, 25), (50, 40, 190)))
    blend(table, ink, stains.clip(0, 255).astype(np.uint8))


def _rows(chance: Chance, _: Artwork, table: Picture) -> None:
    """One shape repeated, as in stitching, wire binding or a grille."""
    for _row in range(chance.randint(2, 8)):
        start, size, ink = _somewhere(chance), chance.scale(6, 40), chance.colour()
        step = _towards(chance.angle()) * size * chance.uniform(0.3, 1.3)
        axes = round(size / 2), round(size * chance.uniform(0, 0.4))
        slant, arc = chance.uniform(0, 360), chance.choice((200, 360))
        for n in range(chance.randint(3, 20)):
            at = tuple(map(round, start + n * step))
            cv2.ellipse(table, at, axes, slant, 0, arc, ink, round(1 + size / 14), cv2.LINE_AA)


def _pattern(chance: Chance, art: Artwork, table: Picture) -> None:
    """Printed cloth or packaging."""
    picture = chance.choice(chance.choice((art.backs, art.figures["C"], art.figures["H"])))
    side = round(chance.scale(60, SIDE))
    x, y = (chance.randint(0, SIDE - side) for _ in "xy")
    table[y : y + side, x : x + side] = fit(picture, side, side)[..., chance.sample(range(3), 3)]
