"""Prints cards, each in a design of its own."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.recognition._pose import Pose
from training._artwork import LETTERS, RANKS, Artwork
from training._chance import Chance, Colour
from training._glyphs import line_of_text, rank_glyph
from training._masks import aspect, fit, plain, stamp
from training._signs import emblem, suit_sign

HEIGHT = 320
# Other countries' ranks are indices that must not be named.
FOREIGN_RANKS = ("B", "D", "V", "R", "C", "1", "11", "12", "13", "E", "H", "M", "P", "F")
_ALIKE = "4A"  # printed twice as often, as tilt or a mirror makes one look like the other
# The pips of the upper half and the middle row, in parts of the field. The rest mirror them.
_SIDES, _SECOND = [(0, 0), (1, 0)], [(0, 1 / 3), (1, 1 / 3)]
_WAIST, _CENTRE = [(0, 0.5), (1, 0.5)], [(0.5, 0.5)]
PIPS = {
    "2": [(0.5, 0)],
    "3": [(0.5, 0), *_CENTRE],
    "4": _SIDES,
    "5": _SIDES + _CENTRE,
    "6": _SIDES + _WAIST,
    "7": [*_SIDES, *_WAIST, (0.5, 0.25)],
    "8": [*_SIDES, *_WAIST, (0.5, 0.27)],
    "9": _SIDES + _SECOND + _CENTRE,
    "T": [*_SIDES, *_SECOND, (0.5, 1 / 6)],
}


@dataclass(frozen=True)
class Index:
    rank: str  # "?" for a foreign one
    suit: str
    pose: Pose
    rank_ink: Picture  # points on the glyph, which tell how much of it gets covered
    suit_ink: Picture


@dataclass
class Card:
    face: Picture
    indices: list[Index] = field(default_factory=list)
    decoys: list[Pose] = field(default_factory=list)  # things that look like an index

    @cached_property
    def halvings(self) -> list[Picture]:
        """The face, then ever smaller copies, each half as wide as the last."""
        faces = [self.face]
        for _ in range(4):
            faces.append(cv2.pyrDown(faces[-1]))
        return faces


def any_card(chance: Chance, art: Artwork) -> Card:
    kind = chance.random()
    if kind < 0.03:
        return _borrowed(chance, art.backs)
    if kind < 0.05:
        return _borrowed(chance, art.jokers)
    (suit,) = chance.choices("CDHS", (3, 2, 2, 3))  # the black ones are harder to tell apart
    printer = _Printer(chance, art, suit)
    if kind < 0.1:
        return printer.joker()
    return printer.card(chance.choice(FOREIGN_RANKS if kind < 0.125 else RANKS + _ALIKE))


def _borrowed(chance: Chance, pictures: list[Picture]) -> Card:
    face = fit(chance.choice(pictures), HEIGHT * 0.7, HEIGHT)
    corner = Pose(HEIGHT * 0.06, HEIGHT * 0.12, HEIGHT * 0.17, 0)
    return Card(face, decoys=[corner])


def _inks(chance: Chance, suit: str) -> tuple[Colour, Colour]:
    """The paper and the suit's ink."""
    grey = chance.uniform(5, 55)
    black = chance.near((grey, grey, grey), 5)
    red = chance.near((40, 30, 205) if chance.happens(0.7) else (35, 25, 150), 16)
    paper = chance.near((215, 235, 242) if chance.happens(0.2) else (243, 243, 243), 4)
    ink = red if suit in "DH" else black
    if chance.happens(0.04):
        return black, red if suit in "DH" and chance.happens(0.7) else chance.near(paper, 25)
    if chance.happens(0.07):  # a four-colour deck
        diamond = chance.choice(((190, 70, 20), (190, 70, 20), (20, 130, 235)))
        ink = chance.near({"C": (50, 130, 20), "D": diamond}.get(suit, ink), 15)
    return paper, ink


class _Printer:
    def __init__(self, chance: Chance, art: Artwork, suit: str) -> None:
        self._chance, self._art, self._suit = chance, art, suit
        self._width = round(HEIGHT * chance.uniform(0.62, 0.73))
        self._paper, self._ink = _inks(chance, suit)
        self._card = Card(plain(self._width, HEIGHT, self._paper))
        self._sign = suit_sign(chance, art, suit)
        self._jumbo = chance.happens(0.25)
        tall = chance.uniform(0.13, 0.22) if self._jumbo else chance.uniform(0.07, 0.125)
        self._rank_height = HEIGHT * tall
        self._four_corners = chance.happens(0.25) and tall < 0.18
        self._left, self._top = chance.uniform(4, 16), chance.uniform(7, 22)

    def card(self, rank: str) -> Card:
        chance, height = self._chance, self._rank_height
        glyph = rank_glyph(chance, self._art, rank)
        if len(rank) > 1 or rank == "T":
            shape = chance.uniform(0.58, 1.05)
        else:
            shape = min(aspect(glyph) * chance.uniform(0.7, 1.15), chance.uniform(0.6, 1.0))
            shape = shape if rank == "1" else max(shape, 0.36)
        glyph = fit(glyph, height * shape, height)
        sign_height = height * chance.uniform(0.48, 0.95)
        sign = fit(self._sign, sign_height * chance.uniform(0.62, 1.03), sign_height)
        column = max(glyph.shape[1], sign.shape[1])
        inset = min(self._left + column + chance.uniform(1, 14), self._width * 0.36)
        gap = height * chance.uniform(0.05, 0.35)
        at = np.array([self._left + column / 2, self._top + height / 2])
        to_sign = np.array([chance.gauss(0, 0.02 * height), (height + sign_height) / 2 + gap])
        beside = not self._four_corners and chance.happens(0.05)
        if beside:
            to_sign = np.array([(glyph.shape[1] + sign.shape[1]) / 2 + gap / 2, 0])
        self._middle(rank, inset, self._top + height * (1.3 if beside else chance.uniform(0, 0.9)))
        if beside or self._jumbo:  # a frame or a figure gives way to the index
            corner = at + to_sign + np.array([column, height]) / 2
            blank = np.full(corner.astype(int)[::-1], 255, np.uint8)
            self._print_in_corners(blank, corner / 2, self._paper)
        self._print_in_corners(glyph, at, self._ink)
        self._print_in_corners(sign, at + to_sign, self._ink)
        centre = at + to_sign / np.hypot(*to_sign) * height / 2
        index = Index(
            rank if rank in set(RANKS) else "?",
            self._suit,
            Pose(*centre, 2 * height, 0),
            self._points_on(glyph) + at,
            self._points_on(sign) + at + to_sign,
        )
        self._record(index)
        return self._card

    def joker(self) -> Card:
        chance = self._chance
        picture = chance.choice(self._art.jokers)[110:-110, 85:-85]
        self._paste(picture, self._width * 0.22, HEIGHT * 0.2)
        face = chance.choice(self._art.typefaces)
        height, shape = chance.uniform(14, 34), chance.uniform(0.7, 1.2)
        letters = [face[letter] for letter in chance.choice(("JOKER",) * 5 + ("Joker", "J", ""))]
        marks = [emblem(chance)] * (len(letters) < 2 or chance.happens(0.3))
        marks = letters + marks if chance.happens(0.6) else marks + letters
        for n, mark in enumerate(marks):
            x, y = self._left + height / 2, self._top + height * (0.5 + 1.15 * n)
            printed = fit(mark, aspect(mark) * shape * height, height)
            self._print_in_corners(printed, np.array([x, y]), self._ink)
            self._card.decoys += [Pose(x, y + height / 2, 2 * height, 0)] * (1 if n else 4)
        return self._card

    def _middle(self, rank: str, inset: float, top: float) -> None:
        """Whatever lies between the indices."""
        chance = self._chance
        framed = chance.happens(0.8 if rank in "JQK" or self._jumbo else 0.06)
        if rank == "A":
            self._ace()
        elif rank in PIPS:
            self._pips(rank, inset, top)
        else:
            self._paste(chance.choice(self._art.figures[self._suit]), inset, top)
            if chance.happens(0.6):
                self._court_pip(inset, top)
        if framed:
            line = chance.choice(((30, 30, 30), (140, 70, 30), self._ink))
            far = round(self._width - inset), round(HEIGHT - top)
            cv2.rectangle(
                self._card.face, (round(inset), round(top)), far, line, chance.randint(1, 2)
            )

    def _court_pip(self, inset: float, top: float) -> None:
        size = self._chance.uniform(32, 58)
        pip = fit(self._sign, size * self._chance.uniform(0.7, 0.95), size)
        at = np.array([inset + 3 + pip.shape[1] / 2, top + 4 + size / 2])
        self._print_in_corners(np.full(np.add(pip.shape, 6), 255, np.uint8), at, self._paper)
        self._print_in_corners(pip, at, self._ink)
        self._card.decoys.append(Pose(at[0], at[1] - size / 2, 2 * size, 0))

    def _pips(self, rank: str, inset: float, top: float) -> None:
        chance = self._chance
        width = min(chance.uniform(34, 62), (self._width - 2 * inset) / chance.uniform(2.2, 3.1))
        height = width * chance.uniform(1, 1.3)
        pip = fit(self._sign, width, height)
        left, top = inset + width / 2 + chance.uniform(-1, 6), top + height / 2 + 2
        for across, down in PIPS[rank]:
            x, y = left + across * (self._width - 2 * left), top + down * (HEIGHT - 2 * top)
            stamp(self._card.face, pip, x, y, self._ink)
            if down < 0.5 and (rank, across) != ("7", 0.5):
                stamp(self._card.face, pip[::-1], x, HEIGHT - y, self._ink)
            self._card.decoys.append(
                Pose(x, y + chance.choice((-1, 1)) * height / 2, 2 * height, 0)
            )

    def _ace(self) -> None:
        chance, x, y = self._chance, self._width / 2, HEIGHT / 2
        size = chance.scale(45, 100 if self._jumbo else 150)
        stamp(self._card.face, fit(self._sign, size * 0.85, size), x, y, self._ink)
        self._card.decoys.append(Pose(x, y - size / 2, 2 * size, 0))
        if chance.happens(0.3):  # the maker's ornament and name
            lace = cv2.Canny(fit(chance.choice(self._art.backs), size * 0.6, size * 0.6), 90, 200)
            stamp(self._card.face, lace, x, y, self._paper)
            for side in (-1, 1):
                name = "".join(chance.choices(LETTERS, k=chance.randint(3, 7)))
                line = line_of_text(chance, self._art, name, chance.uniform(7, 17))
                stamp(self._card.face, line, x, y + side * (size / 2 + 14), self._ink)

    def _paste(self, picture: Picture, inset: float, top: float) -> None:
        field = self._card.face[round(top) : -round(top), round(inset) : -round(inset)]
        picture = fit(picture, field.shape[1], field.shape[0])
        if self._chance.happens(0.5):
            picture = cv2.flip(picture, 1)
        field[:] = cv2.transform(picture, np.diag(np.clip(self._paper, 120, 255)) / 255)

    def _corners(self) -> list[tuple[bool, bool]]:
        """For each corner, whether it is on the right and whether it is at the bottom."""
        return [(False, False), (True, True)] + [(True, False), (False, True)] * self._four_corners

    def _in_corner(self, points: Picture, right: bool, bottom: bool) -> Picture:
        return np.where((right, bottom), (self._width - 1, HEIGHT - 1) - points, points)

    def _print_in_corners(self, mask: Picture, at: Picture, ink: Colour) -> None:
        for right, bottom in self._corners():
            x, y = self._in_corner(at, right, bottom)
            stamp(self._card.face, mask[::-1, ::-1] if bottom else mask, x, y, ink)

    def _record(self, index: Index) -> None:
        for right, bottom in self._corners():
            centre = np.array(index.pose[:2])
            there = self._in_corner(centre, right, bottom)
            turn = -1 if bottom else 1
            self._card.indices.append(
                replace(
                    index,
                    pose=Pose(*there, index.pose.size, np.pi * bottom),
                    rank_ink=there + (index.rank_ink - centre) * turn,
                    suit_ink=there + (index.suit_ink - centre) * turn,
                )
            )

    def _points_on(self, mask: Picture) -> Picture:
        inked = np.argwhere(mask >= mask.max() // 2)[:, ::-1]
        return self._chance.arrays.choice(inked, 48) - np.array(mask.shape[::-1]) / 2
