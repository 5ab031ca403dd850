"""No card shows whether a tie wager was made, so the camera has to see the spot, or ask."""

import pytest

from dealer_assist.pit import Request
from firmware_bridge import BetSpot
from tests.pit.felts import watched_table
from tests.support import DEALER, SUPERVISOR, send

QUESTION = "The camera can't tell whether seat 1 has a tie wager."


@pytest.fixture(params=["alone", "beside a shoe"])
def felt(request, tmp_path):
    with watched_table(tmp_path, shoe=request.param != "alone") as scene:
        scene.chips(1)
        yield scene


def show_tie(felt, **spot):
    felt.ties[1] = BetSpot(**spot)
    felt.look()


def deal_with_two_ties_hidden(felt):
    felt.chips(2)
    felt.ties[2] = BetSpot(is_hidden=True)
    show_tie(felt, is_hidden=True)
    felt.deal(s1="KS", s2="2C", dealer="9H")
    felt.wait(3.25)


def tie_calls(felt):
    return [call["verb"] for call in felt.screen["felt"]["calls"] if call["wager"] == "tie"]


def test_the_amounts_wait_for_a_tie_spot_that_was_hidden_throughout_the_deal(felt):
    show_tie(felt, is_hidden=True)
    felt.deal(s1="KS", dealer="9H")
    felt.wait(2)
    assert (felt.calls, felt.doubt) == ({}, None)
    show_tie(felt)
    assert (felt.calls, tie_calls(felt), felt.alerts) == ({1: "pay"}, [], set())


def test_a_tie_spot_that_stays_hidden_is_asked_about(felt):
    show_tie(felt, is_hidden=True)
    felt.deal(s1="KS", dealer="9H")
    felt.wait(3.25)
    assert (felt.calls, felt.doubt) == ({}, QUESTION)
    felt.table.felt_checked(Request(DEALER))
    felt.wait(0.25)
    assert felt.calls == {1: "pay"}


@pytest.mark.parametrize("had_chips", [False, True])
def test_a_tie_wager_that_changed_under_a_hand_is_neither_paid_nor_left_out(felt, had_chips):
    show_tie(felt, has_chips=had_chips)
    show_tie(felt, has_chips=had_chips, is_hidden=True)
    felt.deal(s1="9S", dealer="9H")
    felt.wait(2)
    show_tie(felt, has_chips=not had_chips)
    felt.wait(1.25)
    assert (tie_calls(felt), felt.doubt) == ([], QUESTION)


@pytest.mark.parametrize("meanwhile", ["an arm on the box", "a sweep", "a war"])
def test_nothing_but_an_answer_ends_the_question(felt, meanwhile):
    show_tie(felt, is_hidden=True)
    felt.deal(s1="9S", dealer="9H")
    if meanwhile == "an arm on the box":
        felt.hide(1)
    elif meanwhile == "a sweep":
        felt.clear()
    else:
        felt.lay(1, "KS")
        felt.lay("dealer", "3H")
    felt.wait(3.25)
    assert (felt.round.number, felt.doubt) == (1, QUESTION)


def test_each_seat_is_asked_about_in_turn(felt):
    deal_with_two_ties_hidden(felt)
    felt.table.felt_checked(Request(DEALER))
    assert felt.calls == {}
    felt.wait(0.25)
    assert felt.doubt == QUESTION.replace("1", "2")
    felt.table.felt_checked(Request(DEALER))
    felt.wait(0.25)
    assert felt.calls == {1: "pay", 2: "take"}


def test_a_camera_that_goes_blind_leaves_no_question_that_cannot_be_answered(felt):
    deal_with_two_ties_hidden(felt)
    felt.table.overhead.lose("It is too dark.")
    felt.table.felt_checked(Request(DEALER))
    assert felt.doubt is None


def test_a_wager_on_the_war_that_comes_from_under_a_hand_alerts_the_pit(tmp_path):
    with watched_table(tmp_path, rules="standard tie_on_war=true") as felt:
        felt.chips(1)
        felt.deal(s1="9S", dealer="9H")
        felt.wait(2)
        show_tie(felt, is_hidden=True)
        felt.deal(s1="KS", dealer="KH")
        felt.wait(1)
        show_tie(felt, has_chips=True)
        assert felt.alerts == {"chips-moved"}


def test_the_other_answer_gives_the_seat_a_tie_wager(felt):
    show_tie(felt, is_hidden=True)
    felt.deal(s1="KS", dealer="9H")
    felt.wait(3.25)
    felt.table.match_felt(Request(DEALER, approver=SUPERVISOR))
    felt.wait(0.25)
    assert (felt.doubt, felt.calls, tie_calls(felt)) == (None, {1: "pay"}, ["take"])


def test_a_hand_that_comes_after_the_first_card_holds_nothing_up(felt):
    felt.deal(s1="KS")
    show_tie(felt, is_hidden=True)
    felt.deal(dealer="9H")
    assert felt.calls == {1: "pay"}


def test_print_that_may_be_a_chip_is_asked_about_once(felt):
    show_tie(felt, is_doubtful=True)
    felt.wait(1.25)
    assert felt.doubt == QUESTION
    felt.table.felt_checked(Request(DEALER))
    for _ in range(2):
        felt.deal(s1="KS", dealer="9H")
        felt.wait(1.25)
        assert (felt.calls, tie_calls(felt)) == ({1: "pay"}, [])
        felt.clear()


def test_a_tie_wager_that_is_keyed_answers_the_question(felt):
    show_tie(felt, is_doubtful=True)
    felt.wait(1.25)
    send(felt.table, "bet 1 10 tie 5")
    felt.deal(s1="KS", dealer="9H")
    assert (felt.doubt, tie_calls(felt)) == (None, ["take"])


def test_a_chip_that_may_be_print_is_asked_about_in_every_round(felt):
    show_tie(felt, has_chips=True, is_doubtful=True)
    for _ in range(2):
        felt.wait(1.25)
        assert felt.doubt == QUESTION
        felt.table.felt_checked(Request(DEALER))
        felt.deal(s1="KS", dealer="9H")
        assert tie_calls(felt) == ["take"]
        felt.clear()


def test_a_tie_spot_that_is_cleared_first_keeps_no_loser_seated(felt):
    felt.deal(s1="2S", dealer="9H")
    felt.bets[1], felt.ties[1] = BetSpot(is_hidden=True), BetSpot(True)
    felt.clear()
    show_tie(felt)
    felt.chips(1, there=False)
    assert (felt.round.number, felt.round.wagers) == (2, {})
