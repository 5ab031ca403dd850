from collections import Counter
from itertools import islice
from random import Random

import pytest

from dealer_assist.game import PRESETS, MalformedError, Rules, Table, commands, play, result_of
from dealer_assist.shoelog import simulate
from tests.game.mishaps import any_rules

CRAMPED = Rules(decks=1, seats=9, burn_new_shoe=30, burn_relief=12, burn_between=9)


def rounds(rules, count, **options):
    table = Table()
    for command in simulate(rules, 1, **options):
        step = play(table, command)
        table = step.table
        yield from step.closed
        if table.round.number > count:
            return


@pytest.mark.parametrize(
    "rules", [*PRESETS.values(), CRAMPED, *(any_rules(Random(seed)) for seed in range(10))]
)
def test_the_simulated_dealer_and_the_engine_agree_on_every_card(rules):
    for round in rounds(rules, 150):
        assert (round.phase, round.held, round.alerts) == ("settled", 0, ())


def test_play_has_everything_that_a_real_table_sees():
    played = [result_of(it) for it in rounds(Rules(), 2000)]
    outcomes = Counter(seat.outcome for round in played for seat in round.seats)
    assert set(outcomes) == {"win", "lose", "surrender", "war-win", "war-tie", "war-lose"}
    assert outcomes["win"] / outcomes.total() == pytest.approx(0.463, abs=0.02)
    assert {len(round.seats) for round in played} >= {2, 3, 4, 5, 6, 7}
    assert any(seat.side > 0 for round in played for seat in round.seats)
    kinds = {type(it) for it in islice(simulate(Rules(), 1), 2000)}
    assert kinds >= {commands.Cut, commands.Shuffle, commands.Relief, commands.Leave}


def test_a_fixed_number_of_seats():
    assert {tuple(round.wagers) for round in rounds(Rules(), 200, seats=3)} == {(1, 2, 3)}


def test_a_seed_decides_the_play():
    first, again, other = (list(islice(simulate(Rules(), seed), 200)) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("rules", "seats"), [(Rules(), 8), (Rules(decks=1, burn_new_shoe=45), None)]
)
def test_rules_that_cannot_be_played_are_refused(rules, seats):
    with pytest.raises(MalformedError):
        simulate(rules, 1, seats=seats)
