import pytest

from dealer_assist.game import Place, Prompt, prompt
from tests.game.tables import after

TWO = "bet 2 10; bet 5 10"
AT_WAR = "bet 1 10; card 9S 9D; war 1"
AUTO = "rules standard auto_next=true"


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("", Prompt("open")),
        ("open", Prompt("bet")),
        ("card AS", Prompt("bet")),
        (TWO, Prompt("draw", Place("seat", 2))),
        (f"{TWO}; card KS", Prompt("draw", Place("seat", 5))),
        (f"{TWO}; card ?? KH", Prompt("draw", Place("dealer"))),
        (f"{TWO}; card KS ?? ??", Prompt("key", seat=5, position=2)),
        (f"{TWO}; card KS KH ??", Prompt("key", position=3)),
        (f"{TWO}; card 9S 9H 9D", Prompt("decide", seat=2)),
        (f"{TWO}; card 9S 9H 9D; war 2", Prompt("decide", seat=5)),
        (f"{TWO}; card KS KH 2D", Prompt("settle")),
        (f"{TWO}; card KS KH 2D AS", Prompt("extra")),
        (f"{TWO}; card KS; cut; card KH 2D", Prompt("settle")),
        (f"{TWO}; card KS; cut; card KH 2D; next", Prompt("shuffle", Place("seat", 2))),
        (f"card AS; {TWO}", Prompt("deal", Place("seat", 5))),
        (f"card AS AH; {TWO}", Prompt("deal", Place("dealer"))),
        (f"card AS AH AD; {TWO}", Prompt("deal")),
        (f"{AUTO}; {AT_WAR}; card 2C 3C 4C KS", Prompt("draw", Place("dealer", war=True))),
        (f"{AUTO}; {TWO}; card KS KH 2D", Prompt("settle", Place("seat", 2))),
        (f"{AUTO}; {TWO}; card KS KH 2D; insert 3 AS", Prompt("extra", Place("seat", 5))),
        (f"{AT_WAR}; card 2C", Prompt("draw", Place("burn", war=True, burn=2, burns=3))),
        (f"{AT_WAR}; card 2C 3C 4C", Prompt("draw", Place("seat", 1, war=True))),
        (f"{AT_WAR}; card ?? 3C 4C ?? 5D", Prompt("key", seat=1, position=6)),
        ("rules france; card 2C", Prompt("draw", Place("burn", burn=2, burns=5))),
        (
            "rules france burn_relief=2; card 2C; relief",
            Prompt("draw", Place("burn", burn=1, burns=6)),
        ),
    ],
)
def test_one_line_says_what_to_do_and_where_the_next_card_goes(script, expected):
    assert prompt(after(script)) == expected


@pytest.mark.parametrize(
    ("script", "place"),
    [
        ("bet 1 10", Place("seat", 1, burns=5)),
        ("card AS; bet 1 10", Place("dealer", burns=5)),
        ("bet 1 10; card KS 2D; next", Place("seat", 1)),
        (AT_WAR, Place("seat", 1, war=True, burns=3)),
        (f"{AT_WAR}; card KS", Place("dealer", war=True, burns=1)),
    ],
)
def test_burns_that_are_not_read_are_still_called_for(script, place):
    assert prompt(after(f"rules france burns_read=false; {script}")).next == place
