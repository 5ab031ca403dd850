import pytest

from dealer_assist.game import IllegalError, commands, face_up_serials, play
from tests.game.tables import after, hands, nets, result, rounds

TWO = "bet 1 10; bet 2 20"
AT_WAR = "bet 1 10; card 9S 9D; war 1"


@pytest.mark.parametrize(
    ("repair", "expected"),
    [
        ("replace 1 2C", "1:2C 2:4H dealer:8D"),
        ("replace 3 A?", "1:KS 2:4H dealer:A?"),
        ("insert 1 2C", "1:2C 2:KS dealer:4H"),
        ("insert 3 2C", "1:KS 2:4H dealer:2C"),
        ("insert 4 2C; discard 1", "1:4H 2:8D dealer:2C"),
        ("discard 2", "1:KS 2:8D dealer:"),
        ("amend leave 1", "2:KS dealer:4H"),
        ("amend bet 3 5", "1:KS 2:4H 3:8D dealer:"),
    ],
)
def test_a_correction_lays_the_round_out_again(repair, expected):
    assert hands(result(f"{TWO}; card KS 4H 8D; {repair}")) == expected


def test_positions_count_read_war_burns_and_held_cards():
    table = after(f"{AT_WAR}; card 2C 3C 4C KS 5D AS AH; replace 6 3S; discard 8")
    assert table.round.cards == ("9S", "9D", "2C", "3C", "4C", "3S", "5D", "AH")


def test_while_betting_is_open_positions_count_the_held_cards():
    table = after("bet 1 10; card KS 2D 3C 4C; next; discard 1; insert 2 AS")
    assert (table.phase, table.round.cards) == ("betting", ("4C", "AS"))
    assert table.last.cards[:2] == ("KS", "2D")


@pytest.mark.parametrize(
    ("script", "why"),
    [
        ("bet 1 10; card KS; replace 2 AS", "use 1 to 1"),
        ("bet 1 10; card KS; discard 2", "use 1 to 1"),
        ("bet 1 10; card KS; insert 3 AS", "use 1 to 2"),
        ("bet 1 10; card KS 2D; next; replace 1 AS", "a closed round takes adjust"),
        ("bet 1 10; amend bet 1 20", "leave out the word amend"),
        ("bet 1 10; card KS; amend leave 1", "keeps at least one seat"),
        ("bet 1 10; card KS; amend bet 8 5", "no seat 8"),
        ("bet 1 10; card KS 2D; amend war 1", "doesn't tie"),
        ("bet 1 10; void", "no round is in play"),
        ("bet 1 10; card KS 2D; adjust 1 1 5", "isn't closed"),
        ("bet 1 10; card KS 2D; next; adjust 1 10 5", "no seat 10"),
    ],
)
def test_a_repair_needs_something_to_repair(script, why):
    with pytest.raises(IllegalError, match=why):
        after(script)


@pytest.mark.parametrize(
    "command",
    [commands.Bet(0, 100), commands.Discard(0), commands.Adjust(0, 1, 5), commands.Adjust(1, 0, 5)],
)
def test_the_engine_counts_from_one_whoever_made_the_command(command):
    table = after("bet 1 10; card KS 2D; next; card KS 2D")
    with pytest.raises(IllegalError):
        play(table, command)


def test_betting_stays_closed_even_with_no_card_left():
    table = after("bet 1 10; card KS; discard 1")
    assert (table.phase, table.round.cards) == ("dealing", ())


@pytest.mark.parametrize("position", [1, 2, 3])
def test_an_unread_card_holds_back_the_whole_deal_until_it_is_keyed(position):
    cards = ["KS", "4H", "8D"]
    keyed, cards[position - 1] = cards[position - 1][0], "??"
    script = f"{TWO}; card {' '.join(cards)}"
    assert (after(script).phase, nets(result(script))) == ("dealing", "? ?")
    assert nets(result(f"{script}; replace {position} {keyed}?")) == "10 -20"


@pytest.mark.parametrize(("cards", "repair"), [("?? 5D", "6 K?"), ("KS ??", "7 5?")])
def test_an_unread_war_card_holds_back_the_war(cards, repair):
    script = f"{AT_WAR}; card 2C 3C 4C {cards}"
    assert (after(script).phase, nets(result(script))) == ("war", "?")
    assert nets(result(f"{script}; replace {repair}")) == "10"


def test_an_unread_burn_or_held_card_needs_nothing():
    assert after(f"{AT_WAR}; card ?? ?? ?? KS 5D ??").phase == "settled"


def test_a_decision_is_kept_but_counts_only_while_its_seat_ties():
    script = "rules pennsylvania; card 2S; bet 1 10; card 9S 9D; war 1 tie 5; card 2C 3C 4C KS KD"
    assert nets(result(script)) == "70"
    assert nets(result(f"{script}; replace 1 TS")) == "10"
    assert nets(result(f"{script}; replace 1 TS; replace 1 9H")) == "70"


def test_a_seat_that_comes_to_tie_has_to_decide():
    table = after(f"{TWO}; card KS 4H 8D; replace 2 8H")
    assert (table.phase, table.round.layout.undecided) == ("deciding", (2,))


def test_amended_seats_and_stakes_carry_over():
    script = f"{TWO}; card KS 4H 8D; amend bet 3 30 tie 1; amend leave 1; next; card KS KH 2D"
    assert [nets(it) for it in rounds(script)] == ["20 -31", "20 30"]


@pytest.mark.parametrize(
    ("script", "listed"),
    [
        ("bet 1 10; card KS", "1:KS dealer:"),
        ("bet 1 10; card KS 2D AS", "1:KS dealer:2D"),
        (f"{AT_WAR}; card 2C 3C 4C KS", "1:9S+KS dealer:9D"),
    ],
)
def test_a_void_returns_every_stake_and_spends_every_card(script, listed):
    void, following = rounds(f"{script}; void; card 7S 6D")
    assert (void.status, hands(void), nets(void), void.house) == ("void", listed, "0", 0)
    assert (following.round, hands(following), nets(following)) == (2, "1:7S dealer:6D", "10")


def test_an_adjustment_rewrites_nothing():
    closed = after("bet 1 10; card KS 2D; next")
    assert after("adjust 1 9 -5; adjust 1 1 5", closed) == closed


def test_a_round_remembers_that_the_dealer_was_dealt():
    assert not after("bet 1 10; card KS").round.dealer_was_dealt
    assert after("bet 1 10; card KS 2D; discard 2").round.dealer_was_dealt


def test_a_serial_stays_with_its_card():
    table = after("rules pennsylvania; bet 1 10; card 2S 9S 9D; war 1; card 2C 3C 4C KS 5D AS AH")
    assert table.round.serials == (2, 3, 4, 5, 6, 7, 8, 9, 10)
    table = after("discard 3; replace 1 9H", table)
    assert table.round.serials == (11, 3, 5, 6, 7, 8, 9, 10)
    assert face_up_serials(table.round) == [11, 3, 8, 9]
    assert after("next", table).round.serials == (10,)
    assert after("shuffle", table).round.serials == ()
