"""A wrong burn pattern changes no house edge, so each is checked card by card."""

import pytest

from dealer_assist.game import PRESETS, MalformedError, Rules, next_place
from tests.game.tables import after, hands, result

# No two alike, so a card that slips by one place shows.
STREAM = "2C 4D 6H 8S TC QD AH 3S 5C 7D JH KS 2D 4H 6S 8C TD QH AS 3C"
THREE_AT_WAR = "bet 5 10; bet 2 10; bet 7 10; card 9S 9H 9C 9D; war 7; war 2; war 5"


@pytest.mark.parametrize(
    ("rules", "opening_burns", "pattern"),
    [
        ("standard", 0, "...257D"),
        ("no-bonus", 0, "...257D"),
        ("burn-each", 0, "...2...5...7...D"),
        ("pennsylvania", 1, "...257D"),
        ("france", 5, "...257.D"),
        ("standard burn_war=0", 0, "257D"),
        ("standard burn_war=1 burn_between=2 burn_dealer=4", 0, ".2..5..7....D"),
        ("burn-each burns_read=false", 0, "257D"),
        ("france burns_read=false", 0, "257D"),
    ],
)
def test_each_burn_pattern_puts_each_card_in_its_place(rules, opening_burns, pattern):
    opening = f"rules {rules}; " + "card KD; " * opening_burns + THREE_AT_WAR
    cards = STREAM.split()[: len(pattern)]
    dealt = dict(zip(pattern, cards, strict=True))
    expected = f"2:9S+{dealt['2']} 5:9H+{dealt['5']} 7:9C+{dealt['7']} dealer:9D+{dealt['D']}"
    assert hands(result(f"{opening}; card {' '.join(cards)}")) == expected

    table = after(opening)
    for mark, card in zip(pattern, cards, strict=True):
        place = next_place(table)
        assert (table.phase, place.war) == ("war", True)
        assert {"burn": ".", "dealer": "D", "seat": str(place.seat)}[place.to] == mark
        table = after(f"card {card}", table)
    assert (table.phase, table.round.held) == ("settled", 0)


def test_a_seat_that_surrenders_gets_no_war_card_and_no_burn():
    round = result(
        "rules burn-each; bet 1 10; bet 2 10; card 9S 9H 9D; surrender 1; war 2;"
        "card 2C 4D 6H 8S TC QD AH 3S"
    )
    assert hands(round) == "1:9S 2:9H+8S dealer:9D+3S"


def test_with_every_tie_surrendered_there_is_no_war():
    assert after("bet 1 10; bet 2 10; card 9S 9H 9D; surrender 1; surrender 2").phase == "settled"


def test_the_defaults_and_presets_are_the_published_ones():
    defaults = Rules(
        decks=6, seats=7, shuffler="hand", burn_new_shoe=0, burn_relief=0, burn_war=3,
        burn_between=0, burn_dealer=0, burns_read=True, war_tie_pays=2, tie_pays=10,
        tie_on_war=False, smallest_chip=1, auto_next=False,
    )  # fmt: skip
    assert PRESETS == {  # noqa: SIM300
        "standard": defaults,
        "no-bonus": Rules(war_tie_pays=1),
        "burn-each": Rules(burn_between=3, burn_dealer=3),
        "pennsylvania": Rules(seats=9, burn_new_shoe=1, tie_on_war=True),
        "france": Rules(burn_new_shoe=5, burn_dealer=1, war_tie_pays=0),
    }


@pytest.mark.parametrize(
    ("key", "least", "most"),
    [
        ("decks", 1, 8),
        ("seats", 1, 9),
        ("war_tie_pays", 0, 4),
        ("tie_pays", 1, 1000),
        ("burn_war", 0, 52),
        ("smallest_chip", 1, 10**11),
    ],
)
def test_a_setting_keeps_to_its_range(key, least, most):
    assert [getattr(Rules(**{key: it}), key) for it in (least, most)] == [least, most]
    for outside in (least - 1, most + 1):
        with pytest.raises(MalformedError, match=key):
            Rules(**{key: outside})
