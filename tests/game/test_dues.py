import pytest

from dealer_assist.game import Call, dues, write_amount
from tests.game.tables import after


def round_after(script):
    table = after(script)
    return table.last if script.endswith("void") else table.round


def called(script, *carried_out):
    """After `script`, if the calls that stood after each of `carried_out` were."""
    done = [due.call for earlier in carried_out for due in dues(round_after(earlier))]
    return [
        f"{due.call.seat} {due.call.wager} {due.call.verb} {write_amount(due.call.net)}"
        + (" done" if due.done else f" by {write_amount(due.difference)}" if due.was else "")
        for due in dues(round_after(script), done)
    ]


def test_nothing_is_called_before_the_deal_is_complete():
    assert called("bet 1 10 tie 1") == called("bet 1 10 tie 1; card KS ??") == []


def test_takes_come_before_pays_and_a_tie_wager_has_its_own_line():
    assert called("bet 1 10 tie 1; bet 2 20; bet 3 25; card KS 2H 9C 9D; surrender 3") == [
        "1 tie take -1",
        "2 main take -20",
        "3 main surrender -12.50",
        "1 main pay 10",
    ]


def test_a_surrender_says_what_goes_back():
    (due,) = dues(after("rules standard smallest_chip=1; bet 1 25; card 9S 9D; surrender 1").round)
    assert due.call == Call(1, "main", "surrender", 0, -1200, 1300)


def test_an_unknown_stake_is_called_by_its_odds():
    round = after("bet 1 ? tie ?; card 9S 9D; war 1; card ?? ?? ?? 2S 3D").round
    assert [due.call for due in dues(round)] == [
        Call(1, "main", "take", 2, None),
        Call(1, "tie", "pay", 10, None),
    ]


def test_a_seat_on_outcomes_alone_may_have_a_tie_wager_that_wins():
    (due,) = dues(after("bet 1 ?; card 9S 9D").round)
    assert due.call == Call(1, "tie", "pay", 10, None, if_any=True)


def test_a_tie_wager_on_the_war_is_called_after_it():
    script = "rules standard war_tie_pays=0 tie_on_war=true; bet 1 10; card 9S 9D; war 1 tie 2"
    assert called(script) == []
    assert called(f"{script}; card ?? ?? ?? 4S 4D") == ["1 main push 0", "1 war-tie pay 20"]
    assert called(f"{script}; card ?? ?? ?? 5S 4D") == ["1 war-tie take -2", "1 main pay 10"]


@pytest.mark.parametrize(
    ("paid", "repair", "expected"),
    [
        ("bet 1 10; card KS 9D", "replace 1 QS", ["1 main pay 10 done"]),
        ("bet 1 10; card KS 9D", "replace 1 2S", ["1 main take -10 by -20"]),
        ("bet 1 10; card KS 9D", "discard 1", []),
        ("bet 1 10; card KS 9D", "discard 1; card AD", ["1 main take -10 by -20"]),
        ("bet 1 10; card KS 9D", "replace 1 9S", []),
        ("bet 1 10; card KS 9D", "replace 1 9S; surrender 1", ["1 main surrender -5 by -15"]),
        (
            "bet 1 10 tie 1; card KS 9D",
            "amend bet 1 10",
            ["1 tie return 0 by 1", "1 main pay 10 done"],
        ),
        (
            "bet 1 10 tie 1; card KS 9D",
            "amend bet 1 10; discard 1; void",
            ["1 main return 0 by -10", "1 tie return 0 by 1"],
        ),
        ("bet 1 ?; card KS 9D", "amend bet 1 10", ["1 main pay 10 done"]),
        ("bet 1 ?; card KS 9D", "replace 1 2S", ["1 main take ? by ?"]),
        ("bet 1 10; card KS 9D", "amend bet 1 ?", ["1 main pay ? by ?"]),
    ],
)
def test_what_is_left_is_what_is_due_less_what_was_carried_out(paid, repair, expected):
    assert sorted(called(f"{paid}; {repair}", paid)) == sorted(expected)


def test_a_difference_is_from_the_latest_call_that_was_carried_out():
    first = "bet 1 10; card KS 9D"
    second = f"{first}; replace 1 2S"
    assert called(f"{second}; replace 1 KS", first) == ["1 main pay 10 done"]
    assert called(f"{second}; replace 1 KS", first, second) == ["1 main pay 10 by 20"]


def test_a_difference_is_taken_before_one_is_paid():
    paid = "bet 1 10; bet 2 10; card 2S KH 9D"
    assert called(f"{paid}; amend bet 1 5; amend bet 2 5", paid) == [
        "2 main pay 5 by -5",
        "1 main take -5 by 5",
    ]


def test_a_void_in_mid_deal_returns_every_wager():
    assert called("bet 1 10 tie 1; card KS; void") == ["1 main return 0", "1 tie return 0"]


def test_a_void_in_mid_war_returns_the_tie_wager_on_the_war():
    script = "rules standard tie_on_war=true; bet 1 10; card 9S 9D; war 1 tie 5"
    returned = ["1 main return 0", "1 war-tie return 0"]
    assert called(f"{script}; void") == called(f"{script}; replace 1 ??; void") == returned
