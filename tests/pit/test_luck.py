from decimal import Decimal

import pytest

from dealer_assist.game import PRESETS, Rules
from dealer_assist.journal.totals import Odds, Sums
from dealer_assist.journal.totals._variance import round_variance
from dealer_assist.pit.reports import Figures
from tests.benchmarks.fair_play import fair_play

STANDARD = Odds.of(Rules())


@pytest.mark.parametrize(
    ("sums", "theoretical"),
    [
        (Sums(initial=993_023_00), "23138.00"),
        (Sums(initial=622_00, surrendered=46_00), "23.00"),  # 46 in 622 hands tie
        (Sums(initial=993_023_00, tie=311_00), "23196.00"),
    ],
)
def test_the_theoretical_result_is_the_published_edge_for_the_way_they_played(sums, theoretical):
    assert Figures.of(STANDARD, sums).stated()["theoretical"] == Decimal(theoretical)


def test_a_lone_tie_wager_varies_as_a_weighted_coin_does():
    tie = 23 / 311
    assert round_variance(Rules(), [(0, 1)], []) == pytest.approx(11**2 * tie * (1 - tie))


def test_seats_that_share_the_dealers_card_swing_together():
    alone, together = (round_variance(Rules(), [(1, 0)] * seats, []) for seats in (1, 7))
    assert (together / (7 * alone)) ** 0.5 == pytest.approx(1.77, abs=0.01)


@pytest.mark.parametrize(
    ("rules", "seats"),
    [
        (Rules(), None),
        (PRESETS["france"], 1),
        (Rules(decks=1, seats=9, tie_on_war=True, tie_pays=30, shuffler="continuous"), 9),
    ],
)
def test_fair_play_raises_no_alert_and_varies_as_predicted(rules, seats):
    alerts, total, variance_ratio, _ = fair_play(rules, 6000, seats=seats)
    assert not alerts
    assert variance_ratio == pytest.approx(1, abs=0.06)
    assert abs(total.luck) < 3


@pytest.mark.parametrize(
    ("rounds", "main", "verdict"),
    [(29, -900, None), (30, -200, "normal"), (30, 201, "unusual"), (30, -301, "rare")],
)
def test_the_verdict_waits_for_enough_rounds_and_ignores_adjustments(rounds, main, verdict):
    sums = Sums(rounds + 2, 1, 1, main=main, adjustments=-5000, variance=100**2)
    assert Figures(sums).verdict == verdict
