import pytest

from dealer_assist.game import IllegalError
from tests.game.tables import after, rounds, steps

ONE_DECK = "rules standard decks=1; bet 1 10"


def alerts(script):
    return [" ".join(round.alerts) for round in rounds(script)]


def test_the_cut_cards_round_is_finished_and_any_later_one_is_past_the_cut():
    script = (
        "bet 1 10; card KS; cut; card 2D; next; card 3C 5D; next; card 3C 5D; shuffle; card 3C 5D"
    )
    assert alerts(script) == ["", "past-cut", "past-cut", ""]


def test_a_continuous_shuffler_has_no_cut_card():
    with pytest.raises(IllegalError, match="no cut card"):
        after("rules standard shuffler=continuous; cut")


@pytest.mark.parametrize(
    ("bet", "outside"),
    [
        ("10", False),
        ("500 tie 500", False),
        ("?", False),
        ("10 tie 1", False),
        ("9.99", True),
        ("500.01", True),
        ("? tie 500.01", True),
    ],
)
def test_a_wager_outside_the_limits_raises_an_alert(bet, outside):
    expected = ["outside-limits" * outside]
    assert alerts(f"limits 10 500; bet 1 {bet}; card KS 2D") == expected
    assert alerts(f"limits 10 500; bet 1 20; card KS 2D; amend bet 1 {bet}") == expected


@pytest.mark.parametrize("war", ["war 1 tie 501", "war 1; amend war 1 tie 501"])
def test_so_does_a_tie_wager_on_the_war(war):
    script = f"rules standard tie_on_war=true; limits 10 500; bet 1 10; card 9S 9D; {war}"
    assert alerts(script) == ["outside-limits"]


def test_no_tie_wager_is_within_any_limits():
    assert alerts("limits 0.01 0.01; bet 1 0.01 tie ?; card KS 2D") == [""]


def test_it_is_settled_in_full_all_the_same():
    assert rounds("limits 10 500; bet 1 900; card KS 2D")[0].house == -900


@pytest.mark.parametrize("decks", [1, 2, 6])
def test_more_copies_of_a_card_than_the_shoe_has_decks(decks):
    script = f"rules standard decks={decks}; bet 1 10" + "; card KS 2?; next" * (decks + 1)
    assert alerts(script) == [""] * decks + ["impossible-card"]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("card KS KS", ["impossible-card"]),
        ("card K? K? ?? ??", [""]),
        ("card KS 2D; shuffle; card KS 2D", ["", ""]),
        ("card KS 2D; replace 1 QS; next; card KS 3D", ["", ""]),
        ("card KS 2D AS; discard 3; next; card AS 3D", ["", ""]),
        ("card KS 2D AS; next; card 3D", ["", ""]),
        ("card KS 2D AS; void; card AS 3D", ["", "impossible-card"]),
        ("card KS 2D; replace 1 2D", ["impossible-card"]),
        ("card 9S 9D; war 1; card AS 3C 4C KS 5D; next; card AS 3D", ["", "impossible-card"]),
    ],
)
def test_which_cards_count_as_copies(script, expected):
    assert alerts(f"{ONE_DECK}; {script}") == expected


def test_an_opening_burn_counts_as_a_copy():
    assert alerts("rules pennsylvania decks=1; bet 1 10; card KS; card KS 2D") == [
        "impossible-card"
    ]


def test_under_a_continuous_shuffler_copies_count_within_a_round():
    script = "rules standard decks=1 shuffler=continuous; bet 1 10; card KS 2D; next; card KS 2D"
    assert alerts(f"{script}; next; card KS KS") == ["", "", "impossible-card"]


@pytest.mark.parametrize(
    ("cards", "in_order"),
    [
        ("AS 2S 3S 4S 5S 6S", True),
        ("9H TH JH QH KH AH", True),
        ("AD KD QD JD TD 9D", True),
        ("6C 5C 4C 3C 2C AC", True),
        ("KS 2S 3S 4S 5S 6S", False),
        ("2S 3S 4S 5S 6S 7H", False),
        ("QS KS AS 2S 3S 4S", False),
        ("2? 3? 4? 5? 6? 7?", False),
    ],
)
def test_six_of_a_suit_in_sequence_are_unshuffled_even_across_rounds(cards, in_order):
    script = f"rules standard auto_next=true; bet 1 10; card 8C 3D {cards} KH 4D"
    assert alerts(script) == ["", "", "", "unshuffled" * in_order, ""]


def test_a_discard_can_uncover_a_run():
    assert alerts("bet 1 10; card 2S 3S 4S KD 5S 6S 7S") == [""]
    assert alerts("bet 1 10; card 2S 3S 4S KD 5S 6S 7S; discard 4") == ["unshuffled"]


def test_a_run_is_not_raised_again_by_the_next_rounds_cards():
    script = "bet 1 10; card AS 2S; next; card 3S 4S; next; card 5S 6S; next; card KH 4D"
    assert alerts(script) == ["", "", "unshuffled", ""]
    assert alerts("bet 1 10; card 8C 3D AS 2S 3S 4S 5S 6S; next; card KH") == ["unshuffled", ""]


def test_an_alert_is_raised_once_for_a_round_and_its_betting():
    raised = [
        step.alerts for step in steps("rules standard decks=1; card KS KS; bet 1 10; card KS")
    ]
    assert raised == [[], [(1, "impossible-card")], [], []]
