from fractions import Fraction

import pytest

from dealer_assist.game import PRESETS, Edges, Rules, house_edges


def test_six_decks_give_the_published_fractions():
    assert house_edges(Rules()) == Edges(
        Fraction(23138, 993023), Fraction(23, 622), Fraction(58, 311)
    )
    assert house_edges(PRESETS["no-bonus"]).war == Fraction(142853, 4965115)


@pytest.mark.parametrize(
    ("decks", "published"),
    [(1, "2.06 2.42 2.94 35.29"), (6, "2.33 2.88 3.70 18.65"), (8, "2.34 2.90 3.73 17.83")],
)
def test_each_shoe_gives_the_published_percentages(decks, published):
    bonus, plain = (house_edges(Rules(decks=decks, war_tie_pays=it)) for it in (2, 1))
    edges = (bonus.war, plain.war, bonus.surrender, bonus.tie)
    assert " ".join(f"{float(100 * edge):.2f}" for edge in edges) == published


def test_burns_chips_and_auto_next_change_no_edge():
    rules = Rules(burn_new_shoe=5, burn_dealer=3, smallest_chip=500, auto_next=True)
    assert house_edges(rules) == house_edges(Rules())
