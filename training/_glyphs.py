"""Rank glyphs: from typefaces, from published decks, and drawn with a pen of random shape."""

import cv2
import numpy as np

from firmware_bridge.camera._picture import Picture
from training._artwork import Artwork
from training._chance import Chance
from training._masks import SHIFT, aspect, fit, subpixel, trim

# Card makers draw their own letters, which no typeface has. These are their skeletons, on a grid
# of 0 to 10. After a point, r rounds the corner, and s and v allow a flat or an upright serif.
SKELETONS = {
    "A": ("0,10s 5,0 10,10s|1.6,7 8.4,7", "0,10s 4.3,0 5.7,0 10,10s|1.3,7.3 8.7,7.3",
          "0,10s 5,0s 10,10s|2,6.5 8,6.5", "1,10s 3.5,0 6.5,0 9,10s|1.8,7 8.2,7"),
    "2": ("0,3 0,0r 10,0r 10,4.5r 0,6.5r 0,10 10,10v", "0,2.6 0,0r 10,0r 10,3.6r 0,10 10,10v",
          "2,3.3 0,3r 0,0r 10,0r 10,4r 1,7.5r 0,10 10,10v"),
    "3": ("0,2.2 0,0r 9.5,0r 9.5,4.7r 3.5,4.7|3.5,4.7 10,4.7r 10,10r 0,10r 0,7.6",
          "0.5,0v 9.5,0 3.5,4 10,4r 10,10r 0,10r 0,7.6",
          "0.5,0v 9.5,0 3.5,4.2 10,3.6r 10,10r 2,10r 0,8.5",
          "0.5,0 9.5,0r 9.5,4.7r 3,4.7|3,4.7 10,4.7r 10,10r 0,10"),
    "4": ("7.5,10s 7.5,0 0,7 10,7", "7.5,10s 7.5,0 6.5,0 0,6.6 0,7.3 10,7.3v",
          "7.5,10s 7.5,0 0,6.5 10,6.5", "7.5,10s 7.5,3|5,0 0,7 10,7"),
    "5": ("9.5,0v 1,0 0.5,4.8 3,3.6r 10,3.6r 10,10r 0,10r 0,7.7",
          "9.5,0v 0.7,0 0.7,4 10,4r 10,10r 0,10r 0,7.7",
          "9,0 1.7,0 0.7,4.4 3,3.7r 10,3.7r 10,10r 2,10r 0,8.7"),
    "6": ("9.5,2 9.5,0r 0,0r 0,10r 10,10r 10,4r 0,4r 0,7", "8,0 0,0r 0,10r 10,10r 10,4r 0,4r 0,7",
          "9.5,1.7 9.5,0r 0,0r 0,10r 10,10r 10,4.3r 0,4.3", "7,0 0,4.5r 0,10r 10,10r 10,4r 1.7,4"),
    "7": ("0,0v 10,0 3.5,10s", "0,0v 10,0 4,5r 4,10s", "0,0v 10,0 10,1 5,5r 3.5,10"),
    "8": ("5,0 9.4,0r 9.4,4.6r 0.6,4.6r 0.6,0r 5,0|5,10 10,10r 10,4.6r 0,4.6r 0,10r 5,10",
          "5,0 9.3,0r 9.3,3.6r 0,5.6r 0,10r 10,10r 10,5.6r 0.7,3.6r 0.7,0r 5,0"),
    "0": ("5,0 10,0r 10,10r 0,10r 0,0r 5,0",),
    "1": ("5,0 5,10", "5,0 5,10", "5,0s 5,10s", "2,1.7 5,0 5,10s"),
    "J": ("8,0s 8,10r 0,10r 0,6.8", "8,0s 8,10r 0,10r 0,7.7", "8,0s 8,10r 2,10r 0,8.7",
          "2,0 8,0 8,10r 0,10r 0,7", "7.5,0s 7.5,10r 0,10r 0,7r 2,7"),
    "Q": ("5,0 9,0r 9,9.3r 0,9.3r 0,0r 5,0|4.5,6.3 10.5,10",
          "5,0 9,0r 9,9.6r 0,9.6r 0,0r 5,0|0,7 5,5.7r 8,10.3r 11,9.6",
          "5,0 9,0r 9,8.6r 0,8.6r 0,0r 5,0|4.5,8.6 5,10.4r 10,10.2",
          "5,0 9,0r 9,9r 0,9r 0,0r 5,0|4,6.3 6,7r 7,10.3r 10.5,10.3",
          "5,0 9,0r 9,10r 0,10r 0,0r 5,0|-1.5,6.7 4,6.2r 7,9.6r 11.5,9.6",
          "5,0 9,0r 9,9.6r 0,9.6r 0,0r 5,0|6.5,8 11,10.3",
          "5,0 9,0r 9,9r 0,9r 0,0r 5,0|4.5,6.5 6,10.6"),
    "K": ("1,0s 1,10s|9,0s 1,6.3|4,4.2 9.5,10s", "1,0s 1,10s|9,0s 1.5,5 9.5,10s",
          "1,0s 1,10s|8.5,0s 1,7|4.7,3.8 9,10s"),
}  # fmt: skip
HEIGHT = 96


def rank_glyph(chance: Chance, art: Artwork, rank: str) -> Picture:
    """A rank of the deck (T for ten), or any other letters that stand in its place."""
    letters = "10" if rank == "T" else rank
    source = chance.random()
    if source < 0.15 and rank in (face := chance.choice(art.index_faces)):
        parts = [face[rank]]
    elif source < 0.5 and all(letter in SKELETONS or letter == "9" for letter in letters):
        pen = _Pen(chance, narrow=len(letters) > 1)
        parts = [pen.draw(letter) for letter in letters]
    else:
        face = chance.choice(art.typefaces)
        if rank == "T" and chance.happens(0.4):
            letters = chance.choice(("I0", "IO"))
        parts = [face[letter] for letter in letters]
    gap = np.zeros((HEIGHT, chance.randint(3, 16)), np.uint8)
    spaced = [piece for part in parts for piece in (gap, fit(part, aspect(part) * HEIGHT, HEIGHT))]
    glyph = np.pad(np.hstack(spaced[1:]), 8)
    if chance.happens(0.6):
        glyph = _reproportioned(chance, glyph)
    if glyph.mean() < 32 or (glyph.mean() < 85 and chance.happens(0.3)):
        glyph = cv2.dilate(glyph, np.ones((chance.randint(2, 8), chance.randint(3, 8)), np.uint8))
    return trim(glyph)


def _reproportioned(chance: Chance, glyph: Picture) -> Picture:
    """With its waist and its stems moved a little, as another designer might have drawn it."""
    rows, columns = glyph.shape
    shifts = chance.arrays.normal(0, 0.012, (4, 3, 2))
    shifts[1:3, :, 1] += chance.gauss(0, 0.03)
    shifts[:, 1, 0] += chance.gauss(0, 0.025)
    smooth = cv2.resize(shifts * (columns, rows), (columns, rows), interpolation=cv2.INTER_CUBIC)
    places = np.dstack(np.meshgrid(range(columns), range(rows))) + smooth
    return cv2.remap(glyph, places.astype(np.float32), None, cv2.INTER_LINEAR)


def line_of_text(chance: Chance, art: Artwork, letters: str, height: float) -> Picture:
    face = chance.choice(art.typefaces)
    spaced = [np.pad(fit(face[c], aspect(face[c]) * 40, 40), ((0, 0), (3, 3))) for c in letters]
    line = np.hstack(spaced)
    return fit(line, aspect(line) * height * chance.uniform(0.7, 1.1), height)


class _Pen:
    def __init__(self, chance: Chance, *, narrow: bool) -> None:
        self._chance = chance
        self._width = HEIGHT * (chance.uniform(0.28, 0.5) if narrow else chance.uniform(0.42, 0.7))
        self._thickness = chance.uniform(7, 19)
        self._contrast = chance.uniform(1.3, 2.6) if chance.happens(0.3) else chance.uniform(1, 1.2)
        self._radius = self._width * chance.choice((0.3, 0.4, 0.5, 0.5, 0.7, 1))
        self._serif = chance.uniform(10, 19) if chance.happens(0.7) else 0
        self._bevelled = chance.happens(0.07)

    def draw(self, letter: str) -> Picture:
        if letter == "9":
            return self.draw("6")[::-1, ::-1]
        # Drawn too tall and then squashed, which thins the level strokes.
        page = np.zeros((round(150 * self._contrast), 150), np.uint8)
        waist = self._chance.uniform(4.5, 5.5)
        for stroke in self._chance.choice(SKELETONS[letter]).split("|"):
            words = stroke.split()
            grid = np.array([word.rstrip("rsv").split(",") for word in words], float)
            grid[:, 1] = np.interp(grid[:, 1], (0, 5, 11), (0, waist, 11))
            points = grid * (self._width / 10, HEIGHT / 10) + (35, 22)
            for path in self._paths(points, "".join(word[-1] for word in words)):
                tall = subpixel(np.array(path) * (1, self._contrast))
                cv2.polylines(page, [tall], False, 255, round(self._thickness), cv2.LINE_8, SHIFT)
        return trim(cv2.resize(page, (150, 150)))

    def _paths(self, points: Picture, marks: str) -> list[list[Picture]]:
        """The stroke, then its serifs."""
        stroke, serifs = [], []
        for n, (point, mark) in enumerate(zip(points, marks, strict=True)):
            stroke += self._corner(points, marks, n) if mark == "r" else [point]
            if mark == "s" and self._serif:
                serifs.append([point - (self._serif, 0), np.add(point, (self._serif, 0))])
            if mark == "v" and self._serif and self._chance.happens(0.8):
                inward = 1 if point[1] < HEIGHT / 2 else -1
                serifs.append([point, np.add(point, (0, self._serif * inward))])
        return [stroke, *serifs]

    def _corner(self, points: Picture, marks: str, n: int) -> list[Picture]:
        ends = []
        for neighbour in (n - 1, n + 1):
            edge = points[neighbour] - points[n]
            share = 0.5 if marks[neighbour] == "r" else 1
            ends.append(edge * min(share, self._radius / np.hypot(*edge)))
        sweep = np.linspace(0, np.pi / 2, 2 if self._bevelled else 7)[:, None]
        return list(points[n] + ends[0] * (1 - np.sin(sweep)) + ends[1] * (1 - np.cos(sweep)))
