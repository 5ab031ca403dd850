from dealer_assist.game import Call, dues, write_amount
from tests.game.tables import after

BEFORE_THE_WAR = "bet 1 10; bet 2 20 tie 2; card KS 9H 9D"


def called(script):
    table = after(script)
    return [
        f"{due.call.seat} {due.call.wager} {due.call.verb} {write_amount(due.call.net)}"
        + f" {due.standing}"
        + (f" by {write_amount(due.difference)}" if due.was else "")
        + (f" or by {write_amount(due.interim_difference)}" if due.interim else "")
        for due in dues(table.last if script.endswith("void") else table.round)
    ]


def test_nothing_is_called_before_the_deal_is_complete():
    assert called("bet 1 10 tie 1") == called("bet 1 10 tie 1; card KS ??") == []


def test_takes_come_before_pays_and_a_tie_wager_has_its_own_line():
    assert called("bet 1 10 tie 1; bet 2 20; bet 3 25; card KS 2H 9C 9D; surrender 3") == [
        "1 tie take -1 new",
        "2 main take -20 new",
        "3 main surrender -12.50 new",
        "1 main pay 10 new",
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


def test_what_is_called_before_a_war_is_not_called_again():
    assert called(BEFORE_THE_WAR) == ["1 main pay 10 new", "2 tie pay 20 new"]
    assert called(f"{BEFORE_THE_WAR}; war 2") == ["1 main pay 10 done", "2 tie pay 20 done"]
    assert called(f"{BEFORE_THE_WAR}; war 2; card 2C 3C 4C KH 5D") == [
        "1 main pay 10 done",
        "2 main pay 20 new",
        "2 tie pay 20 done",
    ]


def test_a_surrender_is_called_until_the_wars_first_card():
    script = "bet 1 10; bet 2 10; card 9S 9H 9D; war 1; surrender 2"
    assert called(script) == ["2 main surrender -5 new"]
    assert called(f"{script}; card 2C") == ["2 main surrender -5 done"]


def test_a_tie_wager_on_the_war_is_called_after_it():
    script = "rules standard war_tie_pays=0 tie_on_war=true; bet 1 10; card 9S 9D; war 1 tie 2"
    assert called(script) == []
    assert called(f"{script}; card ?? ?? ?? 4S 4D") == ["1 main push 0 new", "1 war-tie pay 20 new"]
    assert called(f"{script}; card ?? ?? ?? 5S 4D") == [
        "1 war-tie take -2 new",
        "1 main pay 10 new",
    ]


def test_a_correction_shows_the_difference_from_what_was_called():
    assert called("bet 1 10; bet 2 20; card KS QH 9D; replace 1 2S") == [
        "1 main take -10 changed by -20",
        "2 main pay 20 unchanged",
    ]


def test_a_repair_of_several_steps_gives_the_difference_from_the_first_call_and_the_last():
    script = "bet 1 10; bet 2 5; card KS QH 9D; replace 1 2S"
    assert (
        called(f"{script}; amend bet 1 30; replace 1 QS")[0]
        == "1 main pay 30 changed by 20 or by 60"
    )
    assert called(f"{script}; replace 1 KS") == [
        "1 main pay 10 changed by 0 or by 20",
        "2 main pay 5 unchanged",
    ]
    assert called(f"{script}; amend bet 2 6")[0] == "1 main take -10 changed by -20 or by 0"
    assert called(f"{script}; void")[0] == "1 main return 0 changed by -10 or by 10"


def test_what_a_repair_calls_for_the_first_time_is_not_paid_twice():
    for script in ("card KS ?? 9D; replace 2 QH", "card QH 9D; insert 1 KS"):
        script = f"bet 1 25; bet 2 10; {script}"
        assert called(script) == ["1 main pay 25 new", "2 main pay 10 new"]
        assert called(f"{script}; amend bet 1 50") == [
            "1 main pay 50 changed by 25",
            "2 main pay 10 unchanged",
        ]
        assert called(f"{script}; void")[0] == "1 main return 0 changed by -25"


def test_a_difference_from_before_a_war_is_not_settled_again_after_it():
    script = "bet 1 25; bet 2 10; card KS 9H 9D; replace 1 2S; war 2"
    assert called(script) == ["1 main take -25 changed by -50"]
    assert called(f"{script}; card 2C") == ["1 main take -25 done by -50"]
    assert called(f"{script}; card 2C 3C 4C AH 5D") == [
        "1 main take -25 done by -50",
        "2 main pay 10 new",
    ]


def test_a_repair_after_a_war_shows_its_difference():
    script = "bet 1 25; bet 2 10; card KS 9H 9D; war 2; card 2C 3C 4C AH 5D; replace 1 2S"
    assert called(script) == ["1 main take -25 changed by -50", "2 main pay 10 unchanged"]


def test_a_repair_that_needs_another_card_still_remembers_the_call():
    script = "bet 1 10; card KS 9D; discard 1; card AD"
    assert called(script) == ["1 main take -10 changed by -20"]
    assert called(f"{script}; replace 2 2D") == ["1 main pay 10 changed by 20"]


def test_a_wager_that_is_repaired_away_is_returned():
    assert called("bet 1 10 tie 1; card KS 9D; amend bet 1 10") == [
        "1 tie return 0 changed by 1",
        "1 main pay 10 unchanged",
    ]


def test_a_wager_that_a_repair_adds_during_a_war_is_called():
    script = f"{BEFORE_THE_WAR}; war 2; amend bet 1 10 tie 3"
    assert called(script) == ["1 tie take -3 new", "1 main pay 10 done", "2 tie pay 20 done"]


def test_a_void_takes_back_what_was_called():
    assert called(f"{BEFORE_THE_WAR}; war 2; void") == [
        "1 main return 0 changed by -10",
        "2 main return 0 new",
        "2 tie return 0 changed by -20",
    ]


def test_a_void_in_mid_deal_returns_every_wager():
    assert called("bet 1 10 tie 1; card KS; void") == ["1 main return 0 new", "1 tie return 0 new"]


def test_a_void_in_mid_war_returns_the_tie_wager_on_the_war():
    script = "rules standard tie_on_war=true; bet 1 10; card 9S 9D; war 1 tie 5"
    assert called(f"{script}; void") == ["1 main return 0 new", "1 war-tie return 0 new"]
    assert called(f"{script}; replace 1 ??; void") == [
        "1 main return 0 new",
        "1 war-tie return 0 new",
    ]


def test_a_surrender_that_becomes_a_war_may_have_been_collected():
    script = "bet 1 10; card 9S 9D; surrender 1; war 1; card ?? ?? ?? KS 2D"
    assert called(script) == ["1 main pay 10 changed by 15"]


def test_a_difference_from_an_unknown_amount_is_unknown():
    assert called("bet 1 ?; card KS 9D; amend bet 1 10") == ["1 main pay 10 changed by ?"]


def test_nothing_is_handed_back_while_a_repair_is_unfinished():
    assert called("bet 1 10; card KS 9D; discard 1") == []


def test_a_void_hands_back_a_wager_that_an_unfinished_repair_had_removed():
    round = after("bet 1 10 tie 1; card KS 9D; amend bet 1 10; discard 1; void").last
    assert [due.call for due in dues(round)] == [
        Call(1, "main", "return", 0, 0),
        Call(1, "tie", "return", 0, 0),
    ]


def test_a_void_during_a_war_dims_nothing():
    script = "bet 1 10; bet 2 10; card 9S 9H 9D; war 1; war 2"
    round = after(f"{script}; amend bet 1 10 tie 1; void").last
    assert [(due.call, due.standing) for due in dues(round)] == [
        (Call(1, "main", "return", 0, 0), "new"),
        (Call(1, "tie", "return", 0, 0), "changed"),
        (Call(2, "main", "return", 0, 0), "new"),
    ]


def test_an_unknown_amount_that_is_put_back_as_it_was_differs_by_nothing():
    script = "bet 1 ?; card KS 9D; replace 1 2S; replace 1 KS"
    assert called(script) == ["1 main pay ? changed by 0 or by ?"]
