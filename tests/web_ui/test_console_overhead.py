"""The console and the floor at a table that has an overhead camera."""

from contextlib import contextmanager

from playwright.sync_api import expect

from firmware_bridge import BetSpot
from tests.pit.felts import watched_table
from tests.support import add_person, served, sign_in
from tests.web_ui.console import Console


@contextmanager
def under_a_camera(page, folder, **options):
    with watched_table(folder, **options) as scene, served(scene.pit) as url:
        add_person(scene.pit.staff, "supervisor")
        console = Console(page, scene.pit)
        sign_in(page, url, scene.pit.staff, "dealer")
        console.open(url).keys("E")
        yield scene, console


def test_a_war_needs_no_key_and_blindness_is_shown_everywhere(page, tmp_path):
    with under_a_camera(page, tmp_path) as (scene, console):
        scene.chips(1, 3)
        scene.deal(s1="KS", s3="9H", dealer="9D")
        console.says("deal the war, or take the seat's card away")
        assert console.calls(1) == ["PAY 1 TO 1"]
        scene.deal(s3="4C", dealer="JH")
        console.says("Clear the felt for the next round.")
        assert console.calls(3)[0] == "TAKE BOTH"
        scene.clear()
        scene.table.overhead.lose("It is too dark.")
        console.says("It is too dark.")
        console.says("Press Enter to key the cards")
        page.goto(console.url)
        expect(page.locator(".tile .reader")).to_have_text("✕ Overhead camera blind")


def test_the_dealer_says_whether_a_hidden_spot_has_a_tie_wager(page, tmp_path):
    with under_a_camera(page, tmp_path) as (scene, console):
        scene.chips(1, 3)
        scene.ties[3] = BetSpot(is_hidden=True)
        scene.look()
        scene.deal(s1="KS", s3="2H", dealer="9D")
        scene.wait(3.25)
        console.says("can't tell whether seat 3 has a tie wager")
        console.keys("E")
        console.says("Add the tie wager")
        console.keys("E")
        scene.wait(0.25)
        console.says("Clear the felt")
        assert len(console.calls(3)) == 2


def test_amounts_wait_for_the_witness_and_a_missed_card_is_repaired(page, tmp_path):
    with under_a_camera(page, tmp_path, shoe=True) as (scene, console):
        console.given("bet 1 10", "bet 2 20")
        scene.chips(1, 2)
        scene.deal(s1="KS", s2="3H")
        scene.read("9D")
        console.says("Lay the card down")
        assert not any(console.all_calls())
        scene.lay("dealer", "9D")
        console.says("Clear the felt")
        assert console.nets == {1: "10.00", 2: "-20.00"}
        scene.clear()
        scene.lay(1, "4S")  # The shoe misses this card.
        scene.deal(s2="QH", dealer="9C")
        scene.wait(2.5)
        console.says("Seat 1 has another card on the felt.")
        console.keys("E")
        console.keys("E 30E 3030E")
        scene.wait(0.25)
        console.catch_up()
        assert console.cards() == ["4S", "QH", "9C"]
        assert console.nets == {1: "-10.00", 2: "20.00"}
