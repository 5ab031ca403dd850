from itertools import product

import pytest

from dealer_assist.game import settle
from tests.game.tables import after, amount, nets, result

LOW_TO_HIGH = "23456789TJQKA"
PAIRS = list(product(LOW_TO_HIGH, repeat=2))
TIED = "bet 1 10; card 9S 9D"


def compare(own, dealers):
    lead = LOW_TO_HIGH.index(own) - LOW_TO_HIGH.index(dealers)
    return (lead > 0) - (lead < 0)


def money(seat):
    return seat.outcome, amount(seat.main), amount(seat.side), amount(seat.net)


@pytest.mark.parametrize("suits", ["SC", "CS", "HH", "??"])
def test_all_169_first_card_pairs_settle_by_rank_with_the_ace_high(suits):
    expected = {
        1: ("win", "10", "-2", "8"),
        -1: ("lose", "-10", "-2", "-12"),
        0: (None, "?", "20", "?"),
    }
    for own, dealers in PAIRS:
        round = result(f"bet 1 10 tie 2; card {own}{suits[0]} {dealers}{suits[1]}")
        assert money(round.seats[0]) == expected[compare(own, dealers)], (own, dealers)
        assert round.status == ("open" if own == dealers else "settled")


@pytest.mark.parametrize("second_tie_pays", range(5))
def test_all_169_war_pairs_settle_by_the_second_cards(second_tie_pays):
    expected = {1: ("war-win", 10), -1: ("war-lose", -20), 0: ("war-tie", 10 * second_tie_pays)}
    for own, dealers in PAIRS:
        round = result(
            f"rules standard war_tie_pays={second_tie_pays}; {TIED}; war 1;"
            f"card AC 2C 8C {own}H {dealers}D"
        )
        outcome, net = expected[compare(own, dealers)]
        assert (round.status, round.house) == ("settled", -net)
        assert (round.seats[0].outcome, round.seats[0].net) == (outcome, net)


def test_one_dealer_card_serves_against_every_warring_seat():
    round = result(
        "bet 1 1; bet 2 10; bet 3 100; bet 4 1000; card 9S KD 9H 9C 9D; war 4; war 1; war 3;"
        "card 2C 2D 2H 8S 7S 6S 7D AS"
    )
    assert [seat.outcome for seat in round.seats] == ["war-win", "win", "war-tie", "war-lose"]
    assert (nets(round), round.house) == ("1 10 200 -2000", 1789)


@pytest.mark.parametrize(
    ("stake", "chip", "net"),
    [
        ("25", "0.01", "-12.50"),
        ("0.03", "0.01", "-0.01"),
        ("0.01", "0.01", "0"),
        ("25", "1", "-12"),
        ("24", "1", "-12"),
        ("25", "5", "-10"),
        ("20.01", "5", "-5.01"),
        ("3", "5", "0"),
        ("1000000000", "0.01", "-500000000"),
        ("?", "1", "?"),
    ],
)
def test_a_surrender_returns_half_rounded_up_to_a_chip_but_never_above_the_stake(stake, chip, net):
    round = result(f"rules standard smallest_chip={chip}; bet 1 {stake}; card 9S 9D; surrender 1")
    assert money(round.seats[0]) == ("surrender", net, "0", net)


@pytest.mark.parametrize("decision", ["", "surrender 1", "war 1", "war 1; card ?? ?? ?? 2S 3S"])
def test_the_tie_wager_is_paid_whatever_the_player_then_decides(decision):
    round = result(f"rules standard tie_pays=11; bet 1 10 tie 2; card 9S 9D; {decision}")
    assert round.seats[0].side == 22


@pytest.mark.parametrize(
    ("cards", "expected"),
    [
        ("4S 4D", ("war-tie", "20", "50", "70")),
        ("5S 4D", ("war-win", "10", "17", "27")),
        ("3S 4D", ("war-lose", "-20", "17", "-3")),
        ("4S", (None, "?", "?", "?")),
    ],
)
def test_a_tie_wager_on_the_war_is_decided_by_the_war_cards(cards, expected):
    round = result(
        f"rules standard tie_on_war=true; bet 1 10 tie 2; card 9S 9D; war 1 tie 3;"
        f"card ?? ?? ?? {cards}"
    )
    assert money(round.seats[0]) == expected


def test_an_unknown_stake_makes_only_what_depends_on_it_unknown():
    round = result("bet 1 ? tie 5; bet 2 10 tie ?; bet 3 10; card KS KH KC 2D")
    assert [money(seat)[1:] for seat in round.seats] == [
        ("?", "-5", "?"),
        ("10", "?", "?"),
        ("10", "0", "10"),
    ]
    assert (round.house, round.seats[0].stake, round.seats[1].stake) == (None, None, 10)


def test_a_push_is_zero_even_on_an_unknown_stake():
    round = result("rules standard war_tie_pays=0; bet 1 ?; card 9S 9D; war 1; card ?? ?? ?? 4S 4D")
    assert (money(round.seats[0]), str(round.house)) == (("war-tie", "0", "0", "0"), "0.00")


def test_a_void_is_zero_even_on_unknown_stakes():
    paid = settle(after("bet 1 ? tie ?; card 9S 9D; void").last)[1]
    assert (paid.outcome, paid.main, paid.tie, paid.war_tie) == ("void", 0, 0, 0)
    assert (paid.side, paid.net) == (0, 0)


def test_nothing_is_settled_before_the_dealer_has_a_card():
    round = result("bet 1 10 tie 2; bet 2 10; card KS 2H")
    assert [money(seat) for seat in round.seats] == [(None, "?", "?", "?"), (None, "?", "0", "?")]
    assert (round.status, round.house) == ("open", None)


def test_seats_that_stay_out_of_a_war_are_settled_before_it():
    round = result("bet 1 10; bet 2 10; bet 3 10; card KS 9H 9C 9D; surrender 2; war 3")
    assert (nets(round), round.status, round.house) == ("10 -5 ?", "open", None)
