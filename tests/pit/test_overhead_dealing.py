"""A table whose only reader is an overhead camera."""

import pytest

from dealer_assist.pit import NeedsSupervisorError, Request
from firmware_bridge import BetSpot, Box
from tests.pit.felts import watched_table
from tests.support import DEALER, SUPERVISOR, send


@pytest.fixture
def felt(tmp_path):
    with watched_table(tmp_path) as scene:
        scene.chips(1, 3)
        yield scene


def test_a_round_needs_no_key_and_is_recorded_as_the_cameras(felt):
    felt.deal(s1="KS", s3="2D")
    assert (felt.round.cards, felt.calls) == (("KS", "2D"), {})
    felt.deal(dealer="9H")
    assert felt.calls == {3: "take", 1: "pay"}
    felt.take(3)
    felt.wait(5)
    assert felt.calls == {3: "take", 1: "pay"}
    felt.clear()
    assert (felt.round.number, felt.state.unsettled, felt.alerts) == (2, False, set())
    assert felt.moments == [(1, "closed"), (1, "settled")]
    with felt.pit.journal.reading() as history:
        assert {record.source for record in history.records("1")} == {"system", "camera"}


def test_players_come_and_go_with_their_chips(felt):
    felt.chips(2, on="ties")
    felt.chips(2)
    felt.chips(1, there=False)
    wagers = {seat: (wager.stake, wager.tie) for seat, wager in felt.round.wagers.items()}
    assert wagers == {2: (None, None), 3: (None, 0)}


def test_a_keyed_stake_outlasts_a_loss_but_not_a_round_sat_out(felt):
    send(felt.table, "bet 1 25", "bet 3 10", by=DEALER)
    felt.deal(s1="2S", s3="2D", dealer="9H")
    felt.chips(1, 3, there=False)
    felt.clear()
    assert felt.round.wagers == {}
    felt.chips(1)
    assert felt.round.wagers[1].stake == 2500
    felt.deal(s1="KS", dealer="9D")
    felt.clear()
    felt.chips(3)
    assert felt.round.wagers[3].stake is None


def test_the_dealers_keys_stand_against_the_chips(felt):
    send(felt.table, "leave 3", "bet 4 10", by=DEALER)
    felt.wait(1)
    felt.deal(s1="KS", s4="2D", dealer="9H")
    assert felt.calls == {4: "take", 1: "pay"}


def test_a_seat_that_the_dealer_adds_has_the_tie_wager_that_lay_there(felt):
    felt.chips(4, on="ties")
    send(felt.table, "bet 4 10", by=DEALER)
    felt.wait(0.25)
    assert (felt.round.wagers[4].stake, felt.round.wagers[4].tie) == (1000, None)
    send(felt.table, "bet 4 10", by=DEALER)
    felt.wait(0.25)
    assert felt.round.wagers[4].tie == 0


def test_cards_go_to_the_seats_where_they_lie_in_any_order(felt):
    felt.deal(s3="2D", s1="KS", dealer="9H")
    assert felt.calls == {3: "take", 1: "pay"}


def test_a_card_put_down_in_the_dealers_box_and_moved_on_is_not_the_dealers(felt):
    felt.deal(s1="KS", dealer="2D")
    felt.boxes |= {"dealer": Box(("2D",), is_hidden=True), 3: Box(("2D",))}
    felt.look()
    felt.take("dealer")
    assert felt.round.cards == ("KS", "2D")


@pytest.mark.parametrize("rules", ["france", "burn-each", "standard burns_read=false"])
def test_a_second_card_is_a_war_and_a_card_taken_away_is_a_surrender(tmp_path, rules):
    with watched_table(tmp_path, rules=rules) as felt:
        felt.chips(1, 2, 3)
        felt.deal(s1="9S", s2="KD", s3="9D", dealer="9H")
        felt.take(2, 3)
        felt.wait(1)
        assert felt.calls == {3: "surrender", 2: "pay"}
        felt.deal(s1="AS", dealer="4C")
        assert felt.calls == {1: "pay"}
        felt.clear()
        assert (felt.round.number, felt.state.unsettled, felt.alerts) == (2, False, set())


def test_a_surrender_does_not_count_the_other_calls_as_paid(felt):
    felt.deal(s1="9S", s3="KD", dealer="9H")
    felt.take(1)
    felt.wait(1)
    assert felt.calls == {1: "surrender", 3: "pay"}


def test_a_tied_card_that_is_hidden_or_lifted_for_a_moment_decides_nothing(felt):
    felt.deal(s1="9S", s3="KD", dealer="9H")
    felt.hide(1)
    felt.wait(10)
    felt.take(1)
    felt.wait(0.5)
    felt.lay(1, "9S")
    felt.wait(5)
    assert (felt.round.phase, felt.doubt) == ("deciding", None)


def test_a_war_after_what_looked_like_a_surrender_stops_the_amounts(felt):
    felt.deal(s1="9S", s3="KD", dealer="9H")
    felt.take(1)
    felt.wait(1)
    felt.deal(s1="AS", dealer="4C")
    felt.wait(1)
    assert (felt.calls, felt.doubt) == ({}, "Seat 1 has a card too many.")
    felt.table.match_felt(Request(DEALER, SUPERVISOR))
    felt.wait(0.25)
    assert (felt.round.cards[-1], felt.round.layout.warring, felt.doubt) == ("4C", (1,), None)


def test_a_tied_card_that_is_put_back_after_a_surrender_is_asked_about(felt):
    felt.deal(s1="9S", s3="KD", dealer="9H")
    felt.take(1)
    felt.wait(1)
    felt.lay(1, "9S")
    felt.wait(1)
    assert (felt.calls, felt.doubt) == ({}, "Seat 1 has surrendered, but its card is back.")
    felt.take(1)
    assert (felt.doubt, felt.state.in_doubt) == (None, False)


def test_a_war_card_that_is_moved_to_another_seat_does_not_count_at_both(felt):
    felt.deal(s1="9S", s3="9D", dealer="9H")
    felt.lay(1, "AS")
    felt.move(1, 3)
    felt.take(1)
    felt.deal(dealer="4C")
    felt.wait(1)
    assert (felt.calls, felt.doubt) == ({}, "Seat 1 lacks a card on the felt.")
    felt.table.match_felt(Request(DEALER, SUPERVISOR))
    felt.wait(0.25)
    assert felt.calls == {1: "surrender", 3: "pay"}


def test_a_war_card_that_is_moved_on_from_the_dealers_box_is_not_the_dealers(felt):
    felt.deal(s1="9S", s3="KD", dealer="9H")
    felt.lay("dealer", "2S")
    felt.move("dealer", 1)
    assert felt.round.phase == "war"
    felt.deal(dealer="4C")
    assert felt.calls == {1: "take"}


@pytest.mark.parametrize("card", ["2D", "9D"], ids=["lost", "surrendered"])
def test_a_card_that_strays_into_an_emptied_box_is_not_that_seats(felt, card):
    felt.deal(s1="9S", s3=card, dealer="9H")
    felt.take(3)
    felt.wait(1)
    felt.lay(3, "AS")
    felt.wait(1)
    felt.move(3, 1)
    felt.deal(dealer="4C")
    felt.wait(1)
    assert (felt.round.cards[1], felt.round.phase, felt.doubt) == (card, "settled", None)


def test_a_tie_wager_on_a_war_closes_with_the_seats_war_card(tmp_path):
    with watched_table(tmp_path, rules="standard tie_on_war=true") as felt:
        felt.chips(1, 3)
        felt.deal(s1="9S", s3="9D", dealer="9H")
        felt.wait(1)
        felt.chips(1, on="ties")
        felt.deal(s1="AS", s3="KS")
        assert felt.alerts == set()
        felt.chips(3, on="ties")
        ties = {seat: decision.tie for seat, decision in felt.round.decisions.items()}
        assert (ties, felt.alerts) == ({1: None, 3: 0}, {"chips-moved"})


@pytest.mark.parametrize("seat_3", [["KD"], ["9D", "2C"]])
@pytest.mark.parametrize("war_card", ["4C", "9H"])
def test_a_tied_card_that_goes_after_the_dealers_war_card_is_no_surrender(felt, seat_3, war_card):
    felt.deal(s1="9S", s3=seat_3[0], dealer="9H")
    for card in seat_3[1:]:
        felt.deal(s3=card)
    felt.deal(dealer=war_card)  # Seat 1's war card is a twin, and hides its first.
    felt.take(1)
    felt.wait(3)
    assert felt.round.layout.undecided == (1,)


@pytest.mark.parametrize("box", [1, "dealer"])
def test_a_sweep_that_is_put_down_before_a_surrender_counts_is_no_war(felt, box):
    felt.deal(s1="9S", s3="KD", dealer="9H")
    felt.wait(2)
    felt.boxes |= {1: Box(), 3: Box(), "dealer": Box(), box: Box((*felt.boxes[box].cards, "KD"))}
    felt.look()
    felt.wait(0.5)
    felt.clear()
    felt.wait(1)
    assert (felt.round.number, felt.alerts) == (2, set())


def test_a_tie_is_left_to_the_dealer_if_the_camera_was_blind_meanwhile(felt):
    felt.deal(s1="9S", s3="KD", dealer="9H")
    felt.table.overhead.lose("Too dark.")
    felt.clear()
    assert (felt.round.phase, felt.alerts) == ("deciding", {"reader"})


def test_a_card_with_no_chips_is_asked_about(felt):
    felt.deal(s1="KS", s2="AS", s3="2D", dealer="9H")
    felt.wait(1)
    assert (felt.calls, felt.doubt) == ({}, "Seat 2 has a card, but isn't playing.")
    with pytest.raises(NeedsSupervisorError):
        felt.table.match_felt(Request(DEALER))
    felt.table.match_felt(Request(DEALER, SUPERVISOR))
    felt.wait(0.25)
    assert felt.calls == {3: "take", 1: "pay", 2: "pay"}


def test_the_dealer_may_overrule_the_camera_which_then_deals_on(felt):
    felt.deal(s1="KS", s2="AS", s3="2D", dealer="9H")
    felt.wait(1)
    felt.table.felt_checked(Request(DEALER))
    felt.wait(3)
    assert (felt.calls, felt.doubt, felt.alerts) == ({3: "take", 1: "pay"}, None, {"felt-differs"})
    felt.clear()
    assert felt.round.number == 2


def test_a_seat_that_was_passed_over_is_asked_about_until_it_has_its_card(felt):
    felt.deal(s3="2D", dealer="9H")
    felt.wait(1)
    assert felt.doubt == "Seat 1 lacks a card on the felt."
    felt.deal(s1="KS")
    assert (felt.calls, felt.doubt) == ({3: "take", 1: "pay"}, None)


def test_an_unread_card_waits_for_a_better_look_or_a_key(felt):
    felt.deal(s1="??", s3="??", dealer="9H")
    felt.boxes[1] = Box(("K?",))
    felt.look()
    assert (felt.round.cards, felt.calls) == (("K?", "??", "9H"), {})
    send(felt.table, "replace 2 2?", by=DEALER)
    felt.wait(0.25)
    assert felt.calls == {3: "take", 1: "pay"}


def test_a_card_that_the_dealer_keyed_is_not_dealt_again(felt):
    send(felt.table, "card KS", by=DEALER)
    felt.deal(s1="KS", s3="2D", dealer="9H")
    assert felt.round.cards == ("KS", "2D", "9H")


def test_a_card_keyed_after_the_camera_dealt_it_shows_no_amounts(felt):
    felt.deal(s1="KS", s3="2D")
    send(felt.table, "card 2D", by=DEALER)
    felt.deal(dealer="9H")
    assert felt.calls == {}


def test_cards_left_lying_after_enter_are_not_dealt_again(felt):
    felt.deal(s1="KS", s3="2D", dealer="9H")
    send(felt.table, "next", by=DEALER)
    felt.wait(5)
    assert (felt.round.cards, felt.doubt) == ((), None)
    felt.clear()
    felt.deal(s1="KS", s3="2D", dealer="9H")
    assert (felt.round.number, felt.calls) == (2, {3: "take", 1: "pay"})


def test_a_sweep_through_other_boxes_changes_nothing(felt):
    felt.deal(s1="KS", s3="2D", dealer="9H")
    felt.boxes |= {1: Box(), 2: Box(("KS", "??")), 3: Box(), "dealer": Box(("2D",))}
    felt.look()
    felt.wait(5)
    assert (felt.round.number, felt.doubt) == (1, None)


@pytest.mark.parametrize("shoe", [False, True])
@pytest.mark.parametrize("hand", [1, 2, "dealer"])
@pytest.mark.parametrize(("pile", "seconds"), [(("9H",), 2.5), (("KC", "??", "2D"), 6)])
def test_a_sweep_that_is_put_down_again_is_no_deal(tmp_path, shoe, hand, pile, seconds):
    with watched_table(tmp_path, shoe=shoe) as felt:
        felt.chips(1, 3)
        felt.deal(s1="KS", s3="2D", dealer="9H")
        felt.wait(2)
        felt.take(*felt.boxes)
        assert felt.round.number == 2
        felt.boxes[hand] = Box(pile)
        felt.chips(4)
        felt.wait(seconds)
        felt.take(hand)
        assert (list(felt.round.wagers), felt.round.cards, felt.alerts) == ([1, 3, 4], (), set())


def test_a_twin_that_begins_the_next_deal_at_once_is_dealt(felt):
    felt.deal(s1="KS", s3="2D", dealer="9H")
    felt.clear()
    felt.deal(s1="9H")
    felt.wait(3)
    assert felt.round.cards == ("9H",)


def test_cards_that_lie_there_when_sight_comes_are_asked_about(felt):
    felt.table.overhead.lose("Too dark.")
    felt.boxes |= {1: Box(("KS",)), 3: Box(("2D",)), "dealer": Box(("9H",))}
    felt.look()
    felt.wait(1)
    assert (felt.round.cards, felt.doubt) == ((), "These cards were laid unseen by the camera.")
    felt.table.match_felt(Request(DEALER, SUPERVISOR))
    felt.wait(0.25)
    assert felt.calls == {3: "take", 1: "pay"}


def test_a_new_deal_that_lies_there_when_sight_comes_is_asked_about_too(felt):
    felt.deal(s1="KS", s3="2D", dealer="9H")
    felt.table.overhead.lose("Too dark.")
    felt.boxes |= {1: Box(("4S",)), 3: Box(("5D",)), "dealer": Box(("3H",))}
    felt.look()
    felt.wait(3)
    assert (felt.round.cards, felt.doubt) == ((), "These cards were laid unseen by the camera.")


@pytest.mark.parametrize("taken", [[3], [1, 3, "dealer"]])
def test_cards_that_were_collected_before_a_restart_are_not_missed(felt, taken):
    felt.deal(s1="KS", s3="2D", dealer="9H")
    felt.take(*taken)
    felt.restart()
    felt.wait(2)
    felt.clear()
    assert (felt.round.number, felt.doubt) == (2, None)


def test_after_a_restart_a_twin_of_the_last_rounds_card_is_still_seen(felt):
    felt.deal(s1="KS", s3="2D", dealer="9H")
    felt.clear()
    felt.deal(s3="KS")
    felt.restart()
    felt.deal(s1="9H", dealer="4C")
    felt.wait(1)
    felt.table.match_felt(Request(DEALER, SUPERVISOR))
    assert felt.round.cards == ("9H", "KS", "4C")


def test_a_restart_in_mid_round_goes_on_from_the_felt(felt):
    felt.deal(s1="KS")
    felt.restart()
    felt.deal(s3="2D", dealer="9H")
    felt.table.felt_checked(Request(DEALER))
    assert felt.calls == {3: "take", 1: "pay"}


def test_a_spot_under_a_hand_at_the_first_card_is_waited_for(felt):
    felt.bets[2] = BetSpot(is_hidden=True)
    felt.look()
    felt.deal(s1="KS")
    felt.chips(4)
    felt.chips(2)
    assert (list(felt.round.wagers), felt.round.cards) == ([1, 2, 3], ("KS",))
    assert felt.alerts == {"chips-moved"}


def test_with_no_bet_spots_a_seat_plays_if_it_gets_a_card(tmp_path):
    with watched_table(tmp_path, has_spots=False) as felt:
        felt.deal(s1="KS", s3="2D", dealer="9H")
        felt.clear()
        felt.deal(s2="KS", dealer="9H")
        assert (felt.round.number, felt.calls) == (2, {2: "pay"})


def test_a_closed_table_is_left_alone_and_seated_again_when_it_opens(felt):
    send(felt.table, "close")
    felt.deal(s1="KS", s3="2D", dealer="9H")
    felt.clear()
    assert (felt.state.game.is_open, felt.round.wagers) == (False, {})
    send(felt.table, "open")
    felt.wait(0.25)
    assert list(felt.round.wagers) == [1, 3]


def test_new_rules_do_not_leave_chips_unseated(felt):
    send(felt.table, "rules standard decks=8")
    felt.wait(0.25)
    assert list(felt.round.wagers) == [1, 3]


@pytest.mark.parametrize("has_spots", [True, False])
def test_a_losers_card_may_go_before_the_dealers_box_is_clear(tmp_path, has_spots):
    with watched_table(tmp_path, has_spots=has_spots) as felt:
        if has_spots:
            felt.chips(1, 3)
        felt.deal(s1="2H", s3="AD")
        felt.boxes["dealer"] = Box(("K?",), is_hidden=True)
        felt.look()
        felt.take(1)
        felt.hide("dealer", False)
        assert felt.calls == {1: "take", 3: "pay"}
