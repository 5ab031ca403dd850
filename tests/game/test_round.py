import pytest

from dealer_assist.game import IllegalError, Table, Wager
from tests.game.tables import after, hands, nets, result, rounds, steps

SETTLED = "bet 1 10; card KS 2D"
TIED = "bet 1 10; card 9S 9D"
BETWEEN_ROUNDS = ["rules standard", "shuffle", "relief", "bet 2 5", "leave 1", "next", "close"]


def test_a_round_goes_through_its_phases():
    script = "bet 1 10; card 9S; card 9D; war 1; card 2C 3C 4C KS; card 5D; next"
    phases = "betting dealing deciding war war settled betting"
    assert [step.table.phase for step in steps(script)] == phases.split()


def test_seats_are_dealt_in_order_whatever_order_they_bet_in():
    assert (
        hands(result("bet 7 1; bet 2 1; bet 4 1; card AS KS QS 2D")) == "2:AS 4:KS 7:QS dealer:2D"
    )


def test_the_initial_stake_carries_over_and_the_tie_wager_does_not():
    table = after("bet 1 10 tie 5; card KS 2D; next; card KS 2D; next; bet 2 20 tie 1")
    assert table.round.wagers == {1: Wager(1000, 0, carried=True), 2: Wager(2000, 100)}


def test_a_bet_sets_both_wagers():
    assert nets(result("bet 1 10 tie 5; bet 1 20; card KS 2D")) == "20"


def test_leaving_an_empty_seat_is_no_error():
    assert list(after("bet 1 10; bet 2 10; leave 3; leave 1").round.wagers) == [2]


@pytest.mark.parametrize("command", ["bet 8 10", "leave 8"])
def test_only_the_tables_seats_exist(command):
    with pytest.raises(IllegalError, match="no seat 8: this table has seats 1 to 7"):
        after(command)


@pytest.mark.parametrize("command", [*BETWEEN_ROUNDS, "start shoe 2 round 9"])
@pytest.mark.parametrize("script", ["bet 1 10; card KS", TIED, f"{TIED}; war 1"])
def test_commands_for_between_rounds_are_refused_during_one(script, command):
    table = after(script)
    with pytest.raises(IllegalError, match="round 1"):
        after(command, table)


@pytest.mark.parametrize("command", BETWEEN_ROUNDS)
def test_after_a_settled_round_they_imply_next(command):
    *_, step = steps(f"{SETTLED}; {command}")
    assert [round.number for round in step.closed] == [1]
    assert (step.table.phase, step.table.round.number) == ("betting", 2)


def test_next_does_nothing_while_betting_is_open():
    assert after("bet 1 10 tie 5; next; next") == after("bet 1 10 tie 5")


@pytest.mark.parametrize("command", ["shuffle", "relief Dealer 2"])
def test_wagers_already_down_stand_through_a_shuffle_or_a_relief(command):
    assert nets(result(f"bet 1 10 tie 1; {command}; card KS 2D")) == "9"


def test_rules_clears_every_seat_and_starts_a_new_shoe():
    table = after(f"{SETTLED}; card AS; rules no-bonus")
    assert (table.round.wagers, table.round.cards, table.round.shoe) == ({}, (), 2)
    assert (table.rules.war_tie_pays, table.last.rules.war_tie_pays) == (1, 2)


def test_rounds_run_on_across_shoes_and_an_unused_shoe_keeps_its_number():
    played = rounds(f"shuffle; {SETTLED}; shuffle; shuffle; card KS 2D; next; card KS 2D")
    assert [(it.round, it.shoe) for it in played] == [(1, 1), (2, 2), (3, 2)]


def test_the_latest_result_is_that_of_the_last_round_to_be_settled_or_void():
    script = "bet 1 10; card KS 2D; next; card QS; void; card JS 2D"
    latest = [step.table.latest_result for step in steps(script)]
    assert [it and it.number for it in latest] == [None, 1, 1, 1, 2, 3]


def test_no_card_is_held_while_a_place_is_empty():
    assert after("bet 1 10; card KS").round.held == 0


def test_start_sets_the_numbering():
    played = rounds(
        f"start shoe 4 round 90; {SETTLED}; shuffle; card KS 2D; start shoe 9 round 200; card KS 2D"
    )
    assert [(it.round, it.shoe) for it in played] == [(90, 4), (91, 5), (200, 9)]


def test_a_round_is_dealt_by_whoever_had_taken_over_when_betting_closed():
    table = after(f"relief Dealer 1; {SETTLED}; relief Dealer 2")
    assert (table.last.dealer, table.dealer) == ("Dealer 1", "Dealer 2")


@pytest.mark.parametrize("command", ["open", "bet 1 10", "card AS"])
def test_a_bet_or_a_card_opens_the_table_too(command):
    assert (Table().is_open, after("leave 1").is_open, after(command).is_open) == (
        False,
        False,
        True,
    )


def test_closing_ends_the_shoe():
    table = after(f"{SETTLED}; card AS; close")
    assert (table.is_open, table.round.shoe, table.round.held) == (False, 2, 0)


class TestOpeningBurns:
    def test_they_belong_to_no_round_and_leave_betting_open(self):
        script = "rules standard burn_new_shoe=2; bet 1 10; card AS AH"
        assert (after(script).phase, after(script).round.cards) == ("betting", ())
        assert hands(result(f"{script}; bet 2 10; card 3C 4C 5D")) == "1:3C 2:4C dealer:5D"

    def test_they_take_held_cards_first(self):
        round = result(f"rules standard burn_relief=1; {SETTLED}; card AS 3C; relief; card 5D")
        assert hands(round) == "1:3C dealer:5D"

    def test_a_held_card_that_was_burned_is_not_dealt(self):
        round = result("rules standard burn_relief=1; bet 1 10; card KS 2D AS 3C; relief; deal")
        assert hands(round) == "1:3C dealer:"

    def test_a_relief_adds_to_those_still_due(self):
        script = "rules standard burn_new_shoe=2 burn_relief=1; bet 1 10; card AS; relief"
        assert hands(result(f"{script}; card AH AD 3C 5D")) == "1:3C dealer:5D"

    def test_a_new_shoe_replaces_those_still_due(self):
        script = "rules standard burn_new_shoe=1 burn_relief=3; bet 1 10; relief; shuffle"
        assert hands(result(f"{script}; card AH 3C 5D")) == "1:3C dealer:5D"

    def test_no_card_is_taken_as_one_where_burns_are_not_read(self):
        script = f"rules france burn_relief=1 burns_read=false; {SETTLED}; card 3C; relief; card 5D"
        assert [hands(it) for it in rounds(script)] == ["1:KS dealer:2D", "1:3C dealer:5D"]


class TestHeldCards:
    def test_a_card_with_no_bet_is_held_and_placed_first(self):
        table = after("card AS; bet 1 10")
        assert (table.phase, table.round.held) == ("betting", 1)
        assert hands(result("card AS; bet 1 10; card 2D")) == "1:AS dealer:2D"

    def test_next_carries_extra_cards_into_betting_still_hidden(self):
        table = after(f"{SETTLED}; card AS 3C; next")
        assert (table.phase, table.round.cards, table.round.held) == ("betting", ("AS", "3C"), 2)
        assert hands(result(f"{SETTLED}; card AS 3C; next")) == "1: dealer:"

    def test_deal_closes_betting_and_places_them(self):
        assert hands(result("card AS 3C; bet 1 10; deal")) == "1:AS dealer:3C"

    @pytest.mark.parametrize(
        ("script", "why"),
        [("card AS", "no seat has a bet"), ("bet 1 10", "no card is held"), (SETTLED, "closed")],
    )
    def test_deal_needs_open_betting_a_bet_and_a_held_card(self, script, why):
        with pytest.raises(IllegalError, match=why):
            after(f"{script}; deal")

    def test_a_shuffle_drops_them(self):
        assert hands(result(f"{SETTLED}; card AS; shuffle; card 3C 5D")) == "1:3C dealer:5D"

    def test_they_wait_until_every_tied_seat_has_decided(self):
        script = "bet 1 10; bet 2 10; card 9S 9H 9D 2C 3C 4C KS 5D; war 2"
        assert (after(script).phase, after(script).round.held) == ("deciding", 5)
        assert hands(result(f"{script}; surrender 1")) == "1:9S 2:9H+KS dealer:9D+5D"


class TestDecisions:
    @pytest.mark.parametrize(
        ("script", "why"),
        [
            ("bet 1 10; war 1", "no round is in play"),
            ("bet 1 10; card 9S; war 1", "isn't complete"),
            ("bet 1 10; bet 2 10; card 9S ?? 9D; war 1", "key any unread"),
            ("bet 1 10; bet 2 10; card KS 9S 9D; surrender 1", r"tied seats: 2\)"),
            (f"{SETTLED}; war 1", "tied seats: none"),
            (f"{TIED}; war 1 tie 5", "tie_on_war=true"),
        ],
    )
    def test_only_a_tied_seat_decides(self, script, why):
        with pytest.raises(IllegalError, match=why):
            after(script)

    def test_a_seat_may_change_its_mind_until_a_card_is_drawn(self):
        assert after(f"{TIED}; surrender 1; war 1").phase == "war"
        assert nets(result(f"{TIED}; war 1; surrender 1")) == "-5"

    def test_after_that_it_takes_amend(self):
        with pytest.raises(IllegalError, match="use amend"):
            after(f"{TIED}; war 1; card 2C; surrender 1")
        table = after(f"{TIED}; war 1; card 2C; amend surrender 1")
        assert (table.phase, table.round.held) == ("settled", 1)

    def test_repeating_a_decision_is_no_change(self):
        assert after(f"{TIED}; war 1; card 2C; war 1").phase == "war"


class TestAutoNext:
    START = "rules standard auto_next=true; bet 1 10"

    def test_a_settled_round_stays_until_another_card_comes(self):
        assert after(f"{self.START}; card KS 2D").phase == "settled"

    def test_one_command_can_play_several_rounds(self):
        played = rounds(f"{self.START}; card KS 2D 3C 5D AH")
        assert [hands(it) for it in played] == ["1:KS dealer:2D", "1:3C dealer:5D", "1:AH dealer:"]

    @pytest.mark.parametrize(
        ("script", "cards"),
        [
            ("card 9S 9D AS; surrender 1", ("AS",)),
            ("card 9S 9D 2C 3C 4C KS 5D AS; war 1", ("AS",)),
            ("leave 1; card KS 2D AS; bet 1 10; deal", ("AS",)),
        ],
    )
    def test_a_decision_or_deal_that_leaves_cards_starts_the_next_round(self, script, cards):
        table = after(f"{self.START}; {script}")
        assert (table.round.number, table.phase, table.round.cards) == (2, "dealing", cards)

    def test_a_cards_alert_is_that_of_the_round_it_opens(self):
        played = rounds("rules standard auto_next=true decks=1; bet 1 10; card KS 2D KS")
        assert [it.alerts for it in played] == [(), ("impossible-card",)]

    def test_a_correction_never_does(self):
        table = after(f"{self.START}; card KS 2D; insert 1 AS")
        assert (table.round.number, table.phase, table.round.held) == (1, "settled", 1)
