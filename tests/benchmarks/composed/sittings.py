"""Plays numbered rounds on composed tables. Every ten rounds are a sitting at a new table."""

import os
import tempfile
import time
from pathlib import Path
from random import Random
from typing import NamedTuple

import cv2

from firmware_bridge.camera import EmulatedTable, FeltWatcher, Layout, reference_of
from tests.benchmarks.composed import model
from tests.benchmarks.composed.console import Console
from tests.benchmarks.composed.looks import RealOptics, RealProps
from tests.benchmarks.composed.people import People
from tests.benchmarks.composed.rig import Rig
from tests.benchmarks.year import IN_MEMORY

ROUNDS_A_SITTING = 10


class Camera(NamedTuple):
    height: int
    rate: int
    compresses_all: bool = False  # Otherwise only what lies still is compressed.

    def __str__(self):
        size = "4K" if self.height == 2160 else f"{self.height}p"
        return f"{size} {self.rate}/s" + " JPEG" * self.compresses_all


# Of every twenty sittings, these have a costlier camera than 1080p at five frames a second.
_CAMERAS = {
    **dict.fromkeys((1, 8, 15), Camera(2160, 5)),
    **dict.fromkeys((3, 13), Camera(1080, 15)),
    6: Camera(1080, 5, compresses_all=True),
}


def setting(name, usual=None):
    value = os.environ.get(f"DEALER_ASSIST_{name}")
    return int(value) if value else usual


def sittings(usual_rounds, *, has_shoe):
    """Gives each sitting once it has been played. The environment says which rounds to play."""
    cv2.setNumThreads(1)
    if alone := setting("ROUND"):
        first, last = alone, alone
    else:
        first = setting("FIRST_ROUND", 1)
        last = first + setting("ROUNDS", usual_rounds) - 1
    for number in range((first - 1) // ROUNDS_A_SITTING, (last - 1) // ROUNDS_A_SITTING + 1):
        sitting = Sitting(setting("SEED", 0), number, has_shoe=has_shoe)
        sitting.play(last, traced=alone)
        yield sitting


class Sitting:
    def __init__(self, seed, number, *, has_shoe):
        self._name, self._has_shoe = f"{seed} {number} {has_shoe}", has_shoe
        self._first_round = number * ROUNDS_A_SITTING + 1
        random = self._random = Random(self._name)
        camera = _CAMERAS.get(number % 20, Camera(1080, 5))
        camera = self.camera = camera._replace(
            height=setting("HEIGHT", camera.height), rate=setting("RATE", camera.rate)
        )
        self._seats = setting("SEATS", random.randint(1, 9))
        self._house = random.choice(model.HOUSES)
        self._table = EmulatedTable(
            self._seats,
            rate=camera.rate,
            seed=random.getrandbits(32),
            props=RealProps(random.getrandbits(32)),
            optics=RealOptics((camera.height * 16 // 9, camera.height), random.getrandbits(32)),
        )

    def __str__(self):
        props = self._table.props
        return (
            f"{self.camera}, {self._seats} seats, {props.cloth_name} cloth with {props.print}, "
            f"{props.deck} cards"
        )

    def play(self, last_round, traced=None):
        table, random, began = self._table, self._random, time.process_time()
        rules = " ".join(f"{key}={value}" for key, value in self._house._asdict().items())
        rules = f"standard seats={self._seats} shuffler=continuous {rules}"
        with tempfile.TemporaryDirectory(dir=IN_MEMORY) as folder:
            rig = Rig(Path(folder), rules, self._watcher(), has_shoe=self._has_shoe)
            console = Console(
                table,
                rig,
                has_shoe=self._has_shoe,
                keys_decisions=self._has_shoe and random.random() < 0.5,
                spoil_frame=table.optics.compressed if self.camera.compresses_all else None,
            )
            people, round = People(table, console, random), None
            starts_late = random.random() < 0.15
            numbers = range(self._first_round, self._first_round + ROUNDS_A_SITTING)
            for number in numbers[: last_round - self._first_round + 1]:
                luck = Random(f"{self._name} {number}")
                round = self._next_round(luck, round)
                if number == self._first_round:
                    if starts_late:  # The camera starts while the first bets are already down.
                        people.place_bets(round)
                        table.picture()
                    table.wait(1.5)
                if number == traced:
                    _trace(self, round, number, console, rig)
                people.play(number, round, luck)
            table.wait_for_arms()
            table.wait(1)
            console.finish()
            rig.pit.close()
        self.verdicts, self.film_s, self.product_s = console.verdicts, table.now, rig.total_busy_s
        self.cpu_s = time.process_time() - began

    def _watcher(self):
        """People mark boxes a few millimetres out. A layout from a file comes with no picture."""
        random, table = self._random, self._table

        def roughly(corners):
            return tuple(
                (x + random.uniform(-0.002, 0.002), y + random.uniform(-0.0035, 0.0035))
                for x, y in corners
            )

        layout = Layout({place: roughly(box) for place, box in table.layout.boxes.items()})
        reference = reference_of(table.picture()) if random.random() < 0.5 else None
        return FeltWatcher(layout, reference=reference)

    def _next_round(self, luck, last):
        round = model.next_round(luck, self._house, self._seats, last)
        if self._has_shoe and (chance := luck.random()) < 0.4:
            if chance < 0.32:
                model.spoil(luck, round, luck.choice(model.SHOE_FAULTS))
            else:
                round.fault = luck.choice(model.LATE_CHIPS)
        return round


def _trace(sitting, round, number, console, rig):
    """Prints all that happens from now on, and saves every frame."""
    folder = Path(tempfile.mkdtemp(prefix=f"dealer-assist-round-{number}-"))
    print(f"{sitting}\n{round}\nIts frames are in {folder}, named by their times.")
    seen = {}

    def say(text):
        print(f"{rig.at:7.2f}  {text}")

    def on_frame(picture, felt):
        cv2.imwrite(str(folder / f"{rig.at:07.2f}.jpg"), picture)
        now = {"blind": felt.blind}
        for name, places in (("box", felt.boxes), ("bet", felt.bets), ("tie", felt.ties)):
            for hand, (content, is_hidden, *_) in places.items():
                words = " ".join(content) if name == "box" else "chips" * content
                now[f"{name} {hand}"] = words + " (hidden)" * is_hidden
        if changes := [f"{key}: {now[key] or '-'}" for key in now if now[key] != seen.get(key, "")]:
            say(f"CAMERA {'; '.join(changes)}")
        seen.update(now)

    console.trace, rig.on_frame = say, on_frame
