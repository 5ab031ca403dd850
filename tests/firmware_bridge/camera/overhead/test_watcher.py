"""What an overhead camera reports, on emulated tables."""

from itertools import cycle

import cv2
import numpy as np
import pytest

from firmware_bridge import BetSpot, Box
from firmware_bridge.camera import EmulatedTable, FeltWatcher, Place, reference_of
from firmware_bridge.camera.overhead.emulated._plan import Area, Pose
from firmware_bridge.camera.overhead.emulated._props import Props
from firmware_bridge.camera.overhead.emulated._sprites import arm_sprite
from tests.firmware_bridge.camera.overhead.watching import Watching


class PlainChipsOnDiscs(Props):
    """The chips have no marks, and each spot is printed much as a chip looks."""

    cloth, ink = (165, 165, 162), (30, 28, 28)

    def chips(self):
        return [((45, 40, 190), (45, 40, 190))]

    def print_on(self, sheet, plan):
        for spot in (*plan.bets.values(), *plan.ties.values()):
            sheet.circle(spot.middle, 26, (160, 85, 30))
        sheet.arc_of_text("DEALER AND PLAYER TIE - GO TO WAR", 600, 26, self.ink)
        super().print_on(sheet, plan)


class WhiteChipsOnPanels(Props):
    """The first chip is plain and as white as the ink, and the rest are ordinary."""

    cloth, ink = (115, 120, 30), (225, 232, 235)
    is_first = True

    def chips(self):
        chips = [(self.ink, self.ink)] if self.is_first else super().chips()
        self.is_first = False
        return chips

    def print_on(self, sheet, plan):
        for spot in plan.bets.values():
            side = 0.75 * spot.width - 7
            sheet.rectangle(Area(spot.middle.moved(0, 0, 45), side, side), self.ink, 3)
            sheet.text("BET", spot.middle.moved(0, 0, 180), spot.width / 5.5, self.ink)


class ChipsLikeThePrint(Props):
    """A plain chip of the ink's colour fills a tie spot, and looks like a printed disc."""

    def chips(self):
        return [(self.ink, self.ink)]

    def print_on(self, sheet, plan):
        for spot in plan.ties.values():
            sheet.circle(spot.middle, 21, self.ink, line=4)
            sheet.text("TIE", spot.middle, 11, self.ink)
        sheet.arc_of_text("CASINO WAR", 440, 46, self.ink)


class ChipsLikeTheirDisc(Props):
    """A plain chip has the very colour of the disc that it lies on."""

    cloth, ink, green = (165, 165, 162), (110, 50, 25), (65, 125, 35)

    def chips(self):
        return [(self.green, self.green)]

    def print_on(self, sheet, plan):
        for spot in plan.bets.values():
            sheet.circle(spot.middle, spot.width / 2 - 5, self.green)
            sheet.text("BET", spot.middle, spot.width / 5.5, self.ink)
        sheet.arc_of_text("CASINO WAR", 440, 46, self.ink)


class SleevesLikeTheCloth(Props):
    """The print is faint, so a sleeve changes little by hiding it."""

    cloth, ink = (120, 165, 198), (150, 190, 215)

    def arm(self, whose):
        return arm_sprite((120, 155, 205), (128, 173, 206), cuff=170, shadow=0.15)


class HandsLikeTheCloth(SleevesLikeTheCloth):
    """Nothing is printed near the cards."""

    def arm(self, whose):
        return arm_sprite((138, 186, 226), (30, 28, 28), cuff=230, shadow=0.15)

    def print_on(self, sheet, plan):
        pass


def shifted(right, down):
    move = np.float32([(1, 0, right), (0, 1, down)])
    return lambda picture: cv2.warpAffine(picture, move, picture.shape[1::-1], borderMode=1)


@pytest.mark.parametrize(
    ("war_card", "off"),
    [
        ("4C", Pose(0, 0, 90)),
        ("4C", Pose(-10, 4, 2)),
        ("8H", Pose(-12, 6, 0)),
        ("9H", Pose(14, -12, 0)),
        ("9H", Pose(-12, 6, 90)),
        ("9H", Pose(-4, 0, 0)),
    ],
)
def test_a_war_card_is_listed_after_the_card_that_it_covers(war_card, off):
    watching = Watching()
    watching.table.deal(1, "9H", off=Pose(-12, 6, 0))
    assert watching.skip().boxes == {1: Box(("9H",)), 2: Box(), "dealer": Box()}
    watching.table.deal(1, war_card, off=off)
    assert watching.skip().boxes[1] == Box(("9H", war_card))
    watching.table.sweep()
    assert watching.skip().boxes[1] == Box()


def test_a_court_card_that_lies_squarely_on_another_is_seen():
    watching = Watching(1)
    for card in ("JH", "QH"):
        watching.table.deal(1, card, off=Pose(0, 0))
        felt = watching.skip(3)
    assert felt.boxes[1] == Box(("JH", "QH"))


@pytest.mark.parametrize("to", [Pose(0, 0, 90), Pose(8, -6, 0), Pose(3, 2, 4)])
def test_a_card_that_is_nudged_is_still_one_card(to):
    watching = Watching()
    watching.table.deal(1, "9H")
    watching.skip()
    watching.nudge(1, to)
    assert watching.skip().boxes[1] == Box(("9H",))


def test_a_war_card_that_is_slid_off_the_first_is_still_one_card():
    watching = Watching()
    table = watching.table
    table.deal(1, "TS", off=Pose(0, 0))
    watching.skip()
    table.deal(1, "AH", off=Pose(24, 0))
    watching.skip()
    watching.nudge(1, Pose(12, 4))
    assert watching.skip().boxes[1] == Box(("TS", "AH"))


@pytest.mark.parametrize(("right", "down"), [(13, -12), (-13, 12), (13, 12), (-13, -12)])
def test_a_pile_that_lies_in_the_first_frame_is_listed_from_the_bottom(right, down):
    watching = Watching(looks_first=False)
    watching.table.deal(1, "7H", off=Pose(-right, -down))
    watching.table.deal(1, "KS", off=Pose(right, down))
    assert watching.skip(1).boxes[1] == Box(("7H", "KS"))


@pytest.mark.parametrize(("looks_first", "lies_s"), [(False, 0.5), (True, 0.5), (True, 8)])
def test_a_back_that_lay_in_a_box_keeps_no_later_card_listed(looks_first, lies_s):
    watching = Watching(1, looks_first=looks_first)
    watching.table.deal(1, None)
    watching.skip(lies_s)
    watching.table.sweep()
    watching.table.deal(1, "QD")
    assert watching.skip().boxes[1] == Box(("QD",))
    watching.table.sweep()
    assert watching.skip(1).boxes[1] == Box()


def test_a_card_that_lands_in_a_recordings_last_frame_is_in_view():
    watching = Watching()
    watching.table.deal("dealer", "5C")
    felt = watching.watcher.finish(watching.table.picture(), watching.table.now)
    assert felt.boxes["dealer"] == Box(("5C",))


def test_the_marked_picture_tells_print_from_chips_that_lie_there_at_the_start():
    table = EmulatedTable(2, props=ChipsLikeThePrint())
    watcher = FeltWatcher(table.layout, reference=reference_of(table.picture()))
    table.bet(1, "tie")
    assert watcher.finish(table.picture(), 0).ties == {1: BetSpot(True), 2: BetSpot(False)}


def test_a_chip_that_may_be_print_is_doubtful_until_it_has_gone():
    watching = Watching(props=ChipsLikeThePrint(), looks_first=False)
    watching.table.bet(1, "tie", off=Pose(3, 3))
    assert [tie.is_doubtful for tie in watching.skip().ties.values()] == [True, False]
    watching.table.take_chips(1, "tie")
    assert watching.skip().ties[1] == BetSpot(False)


def test_a_chip_of_its_discs_colour_is_known_by_the_print_that_it_hides():
    watching = Watching(props=ChipsLikeTheirDisc())
    watching.table.bet(1, off=Pose(8, 3))
    assert watching.skip().bets == {1: BetSpot(True), 2: BetSpot(False)}
    watching.table.take_chips(1)
    assert watching.skip().bets[1] == BetSpot(False)


def test_a_flat_disc_of_its_own_colour_is_a_chip_in_a_single_picture():
    table = EmulatedTable(2)
    picture = table.picture().copy()
    middle = np.int32(np.mean(table.layout.boxes[Place(1, "bet")], axis=0) * (1920, 1080))
    cv2.circle(picture, middle, 19, (40, 40, 200), -1, cv2.LINE_AA)
    cv2.circle(picture, middle, 13, (245, 245, 245), 2, cv2.LINE_AA)
    bets = FeltWatcher(table.layout).finish(picture, 0).bets
    assert [spot.has_chips for spot in bets.values()] == [True, False]


def test_one_frame_of_bare_felt_between_rounds_is_enough():
    watching = Watching(1)
    table, bare = watching.table, watching.table.picture()
    table.deal(1, "9H")
    watching.skip()
    assert watching.watcher.watch(bare, table.now + 0.2).boxes[1] == Box()


def test_a_hand_hides_a_box_and_a_spot_and_changes_nothing():
    watching = Watching(props=PlainChipsOnDiscs())
    watching.table.bet(1)
    watching.table.deal(1, "3H")
    before = watching.skip()
    watching.table.cover(1, 2, by=1)
    felts = watching.film()
    assert {(felt.boxes[1].cards, felt.bets[1].has_chips) for felt in felts} == {(("3H",), True)}
    assert felts[len(felts) // 2].boxes[1].is_hidden
    assert felts[-1] == before


def test_a_sleeve_of_the_cloths_colour_takes_no_chips_away():
    watching = Watching(1, props=SleevesLikeTheCloth())
    table = watching.table
    table.bet(1)
    watching.skip()
    table.cover(1, 2, by=1)
    assert all(felt.bets[1].has_chips for felt in watching.film())


def test_a_hand_of_the_cloths_colour_takes_no_card_away():
    watching = Watching(1, props=HandsLikeTheCloth())
    watching.table.deal(1, "KS")
    watching.skip()
    watching.table.cover(1, 2, by=1)
    assert {felt.boxes[1].cards for felt in watching.film()} == {("KS",)}


def test_a_card_is_listed_within_three_frames_of_the_hand_letting_go():
    watching = Watching()
    began, let_go = watching.table.now, watching.table.deal(2, "QS")
    seen = [felt.boxes[2].cards for felt in watching.film()]
    assert began + seen.index(("QS",)) / 5 - let_go < 0.7


def test_a_face_with_no_index_is_unread_and_a_back_is_no_card():
    watching = Watching()
    watching.table.deal(1, "??")
    watching.table.deal(2, None)
    assert watching.skip(2).boxes == {1: Box(("??",)), 2: Box(), "dealer": Box()}


def test_plain_chips_come_and_go_over_print_while_the_light_changes():
    watching = Watching(props=PlainChipsOnDiscs())
    watching.table.bet(1)
    watching.table.bet(2, "tie", off=Pose(4, 3))
    felt = watching.skip()
    assert felt.bets == {1: BetSpot(True), 2: BetSpot(False)}
    assert felt.ties == {1: BetSpot(False), 2: BetSpot(True)}
    watching.spoil = lambda picture: cv2.transform(picture, np.diag((0.6, 0.7, 0.8)))
    assert watching.film()[-1] == felt
    watching.table.take_chips(1)
    assert watching.skip().bets[1] == BetSpot(False)


def test_a_chip_that_was_taken_for_print_is_no_bet_once_it_has_gone():
    watching = Watching(props=PlainChipsOnDiscs(), looks_first=False)
    watching.table.bet(1, off=Pose(15, 12))
    watching.skip()
    watching.table.take_chips(1)
    assert watching.skip().bets[1] == BetSpot(False)
    watching.table.bet(1)
    assert watching.skip().bets[1] == BetSpot(True)


@pytest.mark.parametrize("off", [Pose(0, 7), Pose(7, -7)])
def test_a_spot_that_was_first_seen_with_a_missed_chip_puts_itself_right(off):
    watching = Watching(props=WhiteChipsOnPanels(), looks_first=False)
    watching.table.bet(1, off=off)
    watching.skip()
    watching.table.bet(1, off=Pose(-41, 8))
    assert watching.skip().bets[1] == BetSpot(True)
    watching.table.take_chips(1)
    assert watching.skip().bets[1] == BetSpot(False)
    watching.table.bet(1)
    assert watching.skip().bets[1] == BetSpot(True)


def test_a_camera_that_trembles_hides_no_box():
    watching, tremors = Watching(), cycle([shifted(0, 0), shifted(1, 1), shifted(0.3, 1.2)])
    watching.spoil = lambda picture: next(tremors)(picture)
    watching.table.deal(1, "KD")
    watching.skip()
    felts = watching.film(3)
    assert {felt.boxes[1] for felt in felts} == {Box(("KD",))}
    assert not any(spot.has_chips for felt in felts for spot in felt.ties.values())


def test_a_card_that_goes_after_a_hard_shadow_has_come_is_not_kept():
    watching = Watching(1)
    for card in ("2C", "KD"):
        watching.table.sweep()
        watching.skip()
        watching.table.deal(1, card)
        watching.skip()
    edge = round(np.mean(watching.table.layout.boxes[Place(1)], axis=0)[0] * 1920) - 20
    watching.spoil = lambda picture: np.hstack([picture[:, :edge] // 5 * 3, picture[:, edge:]])
    watching.skip(1)
    watching.table.sweep()
    assert watching.skip(1).boxes[1].cards == ()


def test_the_boxes_follow_a_knock():
    watching = Watching()
    watching.table.deal(1, "7D")
    watching.skip()
    watching.spoil = shifted(90, -30)
    watching.table.deal(2, "KC")
    felt = watching.skip(1)
    assert (felt.blind, felt.boxes[1], felt.boxes[2]) == ("", Box(("7D",)), Box(("KC",)))
    drawn, moved = (each.layout.boxes[Place(1)] for each in (watching.table, watching.watcher))
    assert np.subtract(moved, drawn) * (1920, 1080) == pytest.approx(
        np.tile((90, -30), (4, 1)), abs=3
    )


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda picture: picture // 20, "overhead-too-dark"),
        (lambda picture: np.full_like(picture, (90, 120, 200)), "overhead-covered"),
        (shifted(500, 0), "overhead-moved"),
    ],
)
def test_a_camera_that_cannot_see_says_why_and_loses_no_card(spoil, code):
    watching = Watching()
    watching.table.deal(1, "7D")
    before = watching.skip()
    sound, watching.spoil = watching.spoil, spoil
    felt = watching.film(1)[-1]
    assert (felt.blind.code, felt.boxes[1]) == (code, Box(("7D",), is_hidden=True))
    watching.spoil = sound
    assert watching.film(0.8)[-1] == before


def test_a_knock_while_nothing_watched_is_found_from_the_marked_picture():
    table = EmulatedTable(2)
    watcher = FeltWatcher(table.layout, reference=reference_of(table.picture()))
    table.deal("dealer", "2S")
    assert watcher.finish(shifted(-150, 20)(table.picture()), 0).boxes["dealer"] == Box(("2S",))
