"""Takes published decks apart into court figures, backs, jokers, suit signs and rank glyphs."""

import gzip
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
import resvg_py
from PIL import Image, ImageDraw, ImageFont

from firmware_bridge.camera._picture import Picture
from training._masks import fit, trim

RANKS = "A23456789TJQK"
LETTERS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabdefghkmnopqrsty$&"
WIDTH, HEIGHT = 360, 520  # of each card, while it is taken apart
GNOME_DECKS = (
    *("anglo", "anglo_modern", "anglo_poker", "atlasnye", "bellot", "dondorf"),
    *("guyenne-classic", "neoclassical", "paris", "plastic", "tigullio"),
)
TRADITIONAL = ("anglo", "anglo_modern", "anglo_poker", "2color")  # like most casinos' decks
CROWDED = ("bellot", "guyenne-classic")  # their ranks touch the figures, so can't be cut out

Typeface = dict[str, Picture]


@dataclass
class Artwork:
    typefaces: list[Typeface] = field(default_factory=list)
    index_faces: list[Typeface] = field(default_factory=list)  # the decks' own; ranks only
    signs: dict[str, list[Picture]] = field(default_factory=lambda: defaultdict(list))
    figures: dict[str, list[Picture]] = field(default_factory=lambda: defaultdict(list))
    jokers: list[Picture] = field(default_factory=list)
    backs: list[Picture] = field(default_factory=list)


def load(sources: Path) -> Artwork:
    art = Artwork()
    for weight in (300, 400, 600, 700):
        files = sources.glob(f"typefaces/*/package/files/*-latin-{weight}-normal.woff")
        art.typefaces += [_typeface(path) for path in sorted(files)]
    for name in GNOME_DECKS:
        svg = gzip.decompress(
            (sources / f"gnome/usr/share/aisleriot/cards/{name}.svgz").read_bytes()
        )
        sheet = cv2.resize(_rasterise(svg, 13 * WIDTH), (13 * WIDTH, 5 * HEIGHT))
        rows = [np.hsplit(row, 13) for row in np.vsplit(sheet, 5)]
        cards = {r + s: rows[y][x] for y, s in enumerate("CDHS") for x, r in enumerate(RANKS)}
        _take_apart(art, name, cards)
        art.jokers += [card.copy() for card in rows[4][:2]]
        art.backs.append(rows[4][2].copy())
    (folder,) = sources.glob("kennard/*/package/src/images/2color")
    cards = {path.stem: _rasterise(path.read_bytes(), WIDTH) for path in folder.glob("*.svg")}
    _take_apart(art, folder.name, {code: fit(card, WIDTH, HEIGHT) for code, card in cards.items()})
    return art


def _rasterise(svg: bytes, width: int) -> Picture:
    png = resvg_py.svg_to_bytes(svg_string=svg.decode(), width=width, background="white", dpi=96)
    return cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR)


def _typeface(path: Path) -> Typeface:
    font = ImageFont.truetype(path, 100)
    face = {}
    for letter in LETTERS:
        page = Image.new("L", (220, 220))
        ImageDraw.Draw(page).text((110, 110), letter, 255, font, anchor="mm")
        face[letter] = trim(np.array(page)).copy()
    return face


def _take_apart(art: Artwork, deck: str, cards: dict[str, Picture]) -> None:
    for suit in "CDHS":
        art.signs[suit].append(_blot_near(cards["3" + suit], 0.5, 0.5))
        for rank in "JQK":
            inside = cards[rank + suit][HEIGHT // 11 : -HEIGHT // 11, WIDTH // 5 : -WIDTH // 5]
            art.figures[suit] += [inside.copy()] * (3 if deck in TRADITIONAL else 1)
    if deck not in CROWDED:
        face = {rank: _blot_near(cards[rank + "S"], 0.08, 0.08) for rank in RANKS if rank != "T"}
        art.index_faces.append(face)


def _blot_near(card: Picture, x: float, y: float) -> Picture:
    """The connected patch of ink whose centre is nearest to a point, in parts of the card."""
    ink = cv2.normalize(255 - card.min(axis=2), None, 0, 300, cv2.NORM_MINMAX)
    _, labels, boxes, centres = cv2.connectedComponentsWithStats((ink > 140).astype(np.uint8))
    distances = np.hypot(*(centres - (x * WIDTH, y * HEIGHT)).T)
    heights = boxes[:, cv2.CC_STAT_HEIGHT]
    distances[(heights < HEIGHT / 20) | (heights > HEIGHT / 2)] = np.inf  # specks and borders
    blot = cv2.dilate((labels == distances.argmin()).astype(np.uint8), np.ones((3, 3), np.uint8))
    return cv2.normalize(trim(ink * blot), None, 0, 255, cv2.NORM_MINMAX)
