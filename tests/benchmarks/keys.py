"""Keys a round at a busy table, through the real page; and a scanner told from a hand.

The players are a model, and no table was watched. Each of seven seats changes its stake in 60% of
rounds. The same seeded rounds are keyed in three ways, and every stake is checked in the journal.
"""

import random
import tempfile
import time
from collections import Counter
from pathlib import Path

from playwright.sync_api import sync_playwright

from dealer_assist.game import DECK
from tests.support import need
from tests.web_ui.console import at_a_table, keypad_events

_ROUNDS = 100
_LEAST, _MOST = 10, 500
_FIRST_STAKES = dict(enumerate((10, 25, 50, 15, 100, 20, 30), 1))
_CHANGES_IN = 0.6
_ANY_AMOUNT = (10, 15, 20, 25, 30, 35, 40, 45, 50, 60, 75, 100, 125, 150, 200, 250)
_TRIES = 50


def _next_stake(chance, stake, earlier):
    """The five kinds of change are equally likely, of those that the limits and 5 chips allow."""
    while True:
        kind, wanted = chance.choice(
            [
                ("double", stake * 2),
                ("halve", stake // 10 * 5),  # a player takes off whole chips, so 25 becomes 10
                ("back", earlier),
                ("chip", stake + chance.choice((5, 25, -5, -25))),
                ("any amount", chance.choice(_ANY_AMOUNT)),
            ]
        )
        if wanted and wanted != stake and _LEAST <= wanted <= _MOST:
            return kind, wanted


def _key(console, text):
    """In one call to the browser, with a second between keys."""
    console.type(keypad_events(text), gap=1000)


def _typed_in_full(console, seat, _stake, wanted, _earlier):
    digits = f"{wanted // 100}*" if wanted % 100 == 0 else str(wanted)
    _key(console, f"{seat}{digits}E")


def _by_keypad(console, seat, stake, wanted, earlier):
    shortcuts = {earlier: ".", stake * 2: "*", stake / 2: "/"}
    typed = f"{wanted // 10}/" if wanted % 10 == 0 else f"{wanted}E"
    _key(console, f"{seat}{shortcuts.get(wanted, typed)}")


def _by_touch_and_keypad(console, seat, stake, wanted, earlier):
    buttons = {
        earlier: "last",
        stake * 2: "double",
        stake / 2: "halve",
        stake + 5: "chip",
        stake + 25: "larger chip",
        stake - 5: "chip off",
    }
    if wanted not in buttons:
        _by_keypad(console, seat, stake, wanted, earlier)
        return
    if console.state["phase"] == "settled":
        _key(console, "E")  # the buttons come with the next round
    console.touch_under(seat, buttons[wanted])


def _deal(console, chance):
    """Every tie goes to war, at one key each."""
    while (prompt := console.state["screen"]["prompt"])["do"] != "settle":
        if prompt["do"] == "decide":
            _key(console, "+")
        else:
            places = console.state["screen"]["felt"]["places"]
            count = sum(not place["drawn"] for place in places) or len(_FIRST_STAKES) + 1
            console.given(f"card {' '.join(chance.choices(DECK, k=count))}")


def _keys_a_round(console, change_stake):
    chance, kinds = random.Random(1), Counter()
    stakes, played = dict(_FIRST_STAKES), []
    # Nobody is looking, and painting with no GPU is slow.
    console.page.evaluate("document.body.style.opacity = 0")
    console.keys("E")
    console.given(*(f"bet {seat} {stake}" for seat, stake in stakes.items()))
    _deal(console, chance)
    console.presses = 0
    for _ in range(_ROUNDS):
        played.append(dict(stakes))
        for seat, stake in played[-1].items():
            if chance.random() < _CHANGES_IN:
                recent = (before[seat] for before in played[:-10:-1])
                earlier = next((before for before in recent if before != stake), None)
                kind, stakes[seat] = _next_stake(chance, stake, earlier)
                kinds[kind] += 1
                change_stake(console, seat, stake, stakes[seat], earlier)
        if console.state["phase"] == "settled":  # a keyed stake opens the next round by itself
            _key(console, "E")
        assert console.stakes == stakes, (console.stakes, stakes)
        _deal(console, chance)
    return console.presses / _ROUNDS, kinds


def _times_taken(console, gap_ms):
    """How often 4130 Enter changes the table, typed with real clocks and timers."""
    devtools, taken = console.page.context.new_cdp_session(console.page), 0
    for _ in range(_TRIES):
        console.given("leave 4")
        seq, began = console.state["seq"], time.time()
        for n, key in enumerate(("4", "1", "3", "0", "Enter")):
            due = began + n * gap_ms / 1000
            time.sleep(max(due - time.time(), 0))
            code = key if key == "Enter" else f"Digit{key}"
            event = {"type": "keyDown", "key": key, "code": code, "timestamp": due}
            devtools.send("Input.dispatchKeyEvent", event)
        time.sleep(0.2)
        console.catch_up()
        asking = console.page.locator("#guide h2").count() > 0
        taken += asking or console.state["seq"] != seq
        console.page.keyboard.press("Escape")
        time.sleep(0.1)
    return taken


def main() -> None:
    ways = {
        "each stake typed in full": _typed_in_full,
        "the keypad's shortcuts": _by_keypad,
        "touch and keypad": _by_touch_and_keypad,
    }
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = need("chromium", "chromium-browser", "google-chrome")
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        for name, change_stake in ways.items():
            rules = "standard shuffler=continuous"
            with (
                browser.new_page() as page,
                at_a_table(page, Path(folder, name), rules) as console,
            ):
                keys, kinds = _keys_a_round(console, change_stake)
            print(f"Keys a round, {name}: {keys:.1f} (target 10)", flush=True)
        print(f"{kinds.total()} changes in {_ROUNDS} rounds: {dict(kinds)}")

        with (
            browser.new_page() as page,
            at_a_table(page, Path(folder, "timed"), real_time=True) as console,
        ):
            console.given("open")
            for who, gap_ms in (("scanner", 10), ("hand", 60)):
                taken = _times_taken(console, gap_ms)
                print(f"A {who}, at {gap_ms} ms a key: taken as keys {taken} times of {_TRIES}")


if __name__ == "__main__":
    main()
