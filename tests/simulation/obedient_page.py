"""A console for the obedient dealer that is the real page, in Chromium.

Every instruction and question is read from the page's text, and answered on its keypad. Wagers and
repairs are sent as from a second console, since their keys have tests of their own.
"""

import re
from contextlib import closing
from decimal import Decimal
from random import Random

from tests.simulation.obedient import Instruction, Move, ObedientDealer, Shown, decision_command
from tests.simulation.rig import Rig
from tests.support import served, sign_in
from tests.web_ui.console import Console

# The top line, the label of Enter, and the plates that are in colour or are being asked about.
_READ = """() => {
    const text = (element) => element?.textContent.replace(/\\s+/g, " ").trim() ?? "";
    const plates = document.querySelectorAll(
        ".question .plate, #felt .plate[data-wager]:not(.called)");
    return [
        text(document.querySelector("#prompt strong")),
        text(document.querySelector('#keypad [data-key="Enter"] span')),
        [...plates].map((plate) => {
            const { seat, asked } = plate.closest("[data-seat], [data-asked]").dataset;
            return [Number(seat ?? asked), plate.dataset.wager, text(plate)];
        }),
    ];
}"""
_STEPS = {
    "CHECK THE FELT": "check",
    "WHAT IS ALREADY SETTLED": "ask",
    "EXTRA CARD": "extra",
    "DEAL THE HELD": "deal",
    "KEY ": "key",
    r"SEAT (\d): WAR": "decide",
    "CARD TO|BURN ": "draw",
}
_CALL = re.compile(r"(PAY|TAKE|PUSH|RETURN) ?(?:(\d+) TO 1|(BOTH|HALF)|([\d,.]+)( RETURN)?)?")


class Page:
    def __init__(self, rig, console):
        self.rig, self.console = rig, console

    def look(self, _screen):
        self.console.catch_up()
        line, enter, plates = self.console.page.evaluate(_READ)
        self.instructions = [_instruction(*plate) for plate in plates]
        step, seat = {"Felt matches": "check", "Next round": "settle"}.get(enter), None
        for words, named in _STEPS.items():
            if not step and (found := re.match(words, line)):
                step, seat = named, int(found[1]) if found.groups() else None
        if not step and enter == "Settled":
            step = "confirm"
        assert step, f"the dealer doesn't know what to do about {line!r}"
        # Enter keys an unread card first, whatever the top line says.
        if step == "check" and enter == "Key unread card":
            step = "key"
        return Shown(step, seat, self.instructions)

    def enter(self, _step):
        self._press("E")

    def decide(self, seat, choice, tie):
        if tie:
            self.rig.key(decision_command(seat, choice, tie))
        else:
            self._press("+" if choice == "war" else "0")

    def answer(self, done):
        if len(done) in (0, len(self.instructions)):
            return self._press("+" if done else "0")
        for seat in sorted({instruction.seat for instruction in done}):
            plates = self.console.page.locator(f'[data-asked="{seat}"] .results')
            wanted = [asked in done for asked in self.instructions if asked.seat == seat]
            while ["Done" in text for text in plates.all_text_contents()] != wanted:
                self.console.keys(str(seat))
        return self._press("E")

    def _press(self, key):
        seq = self.rig.screen()["seq"]
        self.console.keys(key)
        assert self.rig.screen()["seq"] > seq, f"{key} did nothing at {self.console.prompt!r}"


def _instruction(seat, wager, text):
    undo, _, do = text.rpartition("THEN")
    return Instruction(seat, wager, _move(do), _move(undo) if undo else None)


def _move(text):
    verb, odds, part, amount, returns = _CALL.search(text).groups()
    verb = "surrender" if part == "HALF" or returns else verb.lower()
    odds = int(odds or 1 + (part == "BOTH"))
    return Move(verb, amount and Decimal(amount.replace(",", "")), odds)


def obey_the_page(page, folder, seed, rounds):
    random = Random(seed)
    with closing(Rig(folder, random, restarts=False)) as rig, served(rig.pit) as url:
        console = Console(page, rig.pit)
        sign_in(page, url, rig.pit.staff, "dealer")
        return ObedientDealer(rig, Page(rig, console.open(url)), random).work(rounds)
