"""A dealer at the console, in a real browser, beside an emulated shoe."""

import json
from contextlib import contextmanager
from decimal import Decimal

from playwright.sync_api import expect

from dealer_assist.pit import ReaderSettings, Request, TableSettings
from dealer_assist.shoelog import parse_command
from firmware_bridge import EmulatedShoe, SerialReader
from tests.support import DEALER, SUPERVISOR, add_person, open_pit, served, sign_in, wait_on_table

_CODES = {
    "/": "NumpadDivide",
    "*": "NumpadMultiply",
    "-": "NumpadSubtract",
    "+": "NumpadAdd",
    ".": "NumpadDecimal",
    "E": "NumpadEnter",
}
# The console times how long a key has been on screen. Here that clock moves only when told to.
# Playwright types as fast as a scanner, so its keys are stamped as far apart as a hand's,
# and the console's short wait for a scanner's next character is skipped.
_STILL_CLOCK = """{
    let [ms, stamp] = [0, 0];
    performance.now = () => ms;
    window.glance = (span = 1000) => { ms += span; stamp += span; };
    const later = setTimeout;
    window.setTimeout = (run, wait, ...rest) => later(run, wait > 50 ? wait : 0, ...rest);
    addEventListener("keydown", (event) => {
        stamp += event.gap ?? 100;
        Object.defineProperty(event, "timeStamp", { value: stamp });
    }, true);
}"""
_IDLE = """(seq) => Number(document.body.dataset.seq) >= seq
    && document.getElementById("keypad").ariaBusy !== "true" """

REPAIR = "*1"
APPROVE = "1 30E 3030E"  # the first reason, then the supervisor's badge and PIN


class Console:
    def __init__(self, page, pit=None, shoe=None, *, real_time=False):
        self.page, self.pit, self.shoe = page, pit, shoe
        self.presses = 0
        if not real_time:
            page.add_init_script(_STILL_CLOCK)
        page.set_viewport_size({"width": 1024, "height": 600})

    def open(self, url):
        self.url = url
        self.page.goto(f"{url}/tables/1/console")
        self.catch_up()
        return self

    def catch_up(self):
        """Waits until every key has been played, and the page has drawn all that is recorded."""
        seq = self.pit.table("1").standing.seq if self.pit else 0
        self.page.evaluate(
            f"""(seq) => new Promise((done) => {{
                const look = () => ({_IDLE})(seq) && (watcher.disconnect(), done());
                const watcher = new MutationObserver(look);
                watcher.observe(document.body, {{ attributes: true, subtree: true }});
                look();
            }})""",
            seq,
        )

    def keys(self, text):
        """One character a key, with E for Enter. The dealer looks at the screen at each space."""
        for burst in text.split():
            self.page.evaluate("glance()")
            self.hurry(burst)

    def hurry(self, text):
        """With no look, and no wait between keys. Playwright's keypad has NumLock off."""
        for key in text:
            self.page.keyboard.press(_CODES.get(key, f"Numpad{key}"))
            self.presses += 1
        self.catch_up()

    def pace(self, text, ms):
        """Steadily, and with no look at the screen."""
        for key in text:
            self.page.evaluate("glance", ms)
            self.hurry(key)

    def touch(self, *labels):
        for label in labels:
            self.page.evaluate("glance()")
            self.page.locator('#keypad [aria-disabled="false"]', has_text=label).first.tap()
            self.presses += 1
            self.catch_up()

    def touch_under(self, seat, change):
        """One of the buttons that change a seat's stake."""
        self.page.evaluate("glance()")
        self.page.click(f'[data-change="seat {seat}: {change}"]')
        self.presses += 1
        self.catch_up()

    def draw(self, cards):
        """Through the shoe, the serial line and the reader's driver."""
        before = self.pit.table("1").standing.game.serial
        for card in cards.split():
            self.shoe.draw(card)
        self.until(lambda standing: standing.game.serial == before + len(cards.split()))

    def until(self, wanted):
        wait_on_table(self.pit, lambda: wanted(self.pit.hub.snapshot("1").standing))
        self.catch_up()

    def given(self, *lines):
        """Commands from elsewhere, to set a scene. They leave the table with its dealer."""
        for line in lines:
            self.pit.table("1").send(parse_command(line), Request(DEALER, SUPERVISOR))
        self.catch_up()

    @property
    def state(self):
        return json.loads(self.pit.hub.snapshot("1").for_staff)

    @property
    def nets(self):
        return {seat["seat"]: seat["net"] for seat in self.state["round"]["seats"]}

    @property
    def stakes(self):
        """Of the seats that are playing, as they are recorded."""
        seats = self.state["screen"]["felt"]["seats"]
        return {seat["seat"]: seat["stake"] and Decimal(seat["stake"]) for seat in seats}

    def text(self, selector):
        return " ".join(self.page.locator(selector).text_content().split())

    @property
    def prompt(self):
        return self.text("#prompt strong")

    def all_calls(self):
        seats = self.page.evaluate("""[...document.querySelectorAll(".seat")].map(
            (seat) => [...seat.querySelectorAll(".plate")].map((plate) => plate.textContent))""")
        return [[" ".join(plate.split()) for plate in seat] for seat in seats]

    def calls(self, seat):
        return self.all_calls()[seat - 1]

    def cards(self, within="#felt"):
        codes = "(css) => [...document.querySelectorAll(css)].map((card) => card.dataset.card)"
        return self.page.evaluate(codes, f"{within} [data-card]")

    def says(self, text):
        expect(self.page.locator("#guide")).to_contain_text(text)


@contextmanager
def at_a_table(
    page, folder, rules="standard", *, reader=True, repeat_ms=0, real_time=False, **settings
):
    """Dealer 1 is signed in, and a supervisor is on the staff."""
    with EmulatedShoe() as shoe:
        table = TableSettings(rules, 10, 500, ReaderSettings(shoe.source) if reader else None)
        with open_pit(folder, tables={"1": table}, **settings) as pit, served(pit) as url:
            add_person(pit.staff, "supervisor")
            console = Console(page, pit, shoe, real_time=real_time)
            sign_in(page, url, pit.staff, "dealer")
            console.open(url)
            if reader:
                scanner = SerialReader(shoe.source, repeat_ms=repeat_ms, no_read="card")
                pit.start({"1": scanner})
                console.until(lambda standing: standing.reader == "online")
            yield console
