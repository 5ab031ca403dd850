"""A watcher on real frames, whose recogniser follows a script."""

from firmware_bridge.camera.spots._watcher import Watcher
from tests.firmware_bridge.camera.films import RATE, Film, drawn, slide

ACE, KING, NINE = drawn("AS"), drawn("KH"), drawn("9D")
LEFT, MIDDLE, RIGHT = (-1.2, 0, 0), (0, 0, 0), (1.2, 0, 0)
BARE = [[]] * 4
FILM = Film(320, 180)


class Table:
    """`read` turns the frame's number and its true sightings into the recogniser's."""

    def __init__(self, read=lambda _, sightings: sightings, *, film=FILM, rate=RATE, **settings):
        self._film, self._rate = film, rate
        self.readings, self.looks, self.number = [], 0, 0
        self._read, self._things = read, []
        self.watcher = Watcher(self._sight, **{"burns_read": True, **settings})

    def show(self, *scripts, spoil=lambda _, frame: frame):
        for self._things in (things for script in scripts for things in script):
            self._frame = spoil(self.number, self._film.frame(self._things))
            self.readings += self.watcher.watch(self._frame, self.number / self._rate)
            self.number += 1
        return self

    @property
    def cards(self):
        return [reading.text for reading in self.readings if reading.kind == "card"]

    @property
    def told(self):
        """The cards, and whatever else the dealer is told."""
        return [f"{r.kind} {r.text}".removeprefix("card ") for r in self.readings]

    @property
    def kinds(self):
        return [reading.kind for reading in self.readings]

    def _sight(self, crop, is_known, zoom, most):
        self.looks += 1
        # A crop shares its memory with the frame, which tells where in the frame it lies.
        top, left = divmod((crop.ctypes.data - self._frame.ctypes.data) // 3, FILM.size[0])
        found = self._read(self.number, self._film.sightings(self._things))
        found = [index._replace(x=index.x - left, y=index.y - top) for index in found]
        inside = [i for i in found if 0 <= i.x < crop.shape[1] and 0 <= i.y < crop.shape[0]]
        return [index for index in inside if not is_known(index.pose)][:most]


def moving(what, start, end, frames=10, *, over=()):
    return [[*over, thing] for thing in slide(what, start, end, frames, shutter=0.1)]


def passing(card):
    return moving(card, LEFT, RIGHT)


def lying(*things, frames=8):
    return [list(things)] * frames


def hand_over(*things):
    return moving("hand", (1.4, -0.7, 0), (-1.4, -0.7, 0), 20, over=things)


def misread(sightings, code):
    return [sighting._replace(code=code) for sighting in sightings]
