"""What holds after any commands at all."""

from contextlib import suppress
from random import Random

import msgspec
import pytest

from dealer_assist.game import (
    IllegalError,
    Table,
    commands,
    dues,
    legal,
    next_place,
    play,
    prompt,
    refusal,
    result_of,
    settle,
    without_secrets,
)
from dealer_assist.shoelog import write_command
from tests.game.mishaps import any_command, any_rules


@pytest.fixture(scope="module")
def history():
    """Each table, the command tried on it, its step if legal, and the table's bytes before."""
    tried = []
    for seed in range(20):
        random = Random(seed)
        table = play(Table(), commands.SetRules(any_rules(random))).table
        for _ in range(400):
            command, step, before = any_command(random), None, msgspec.msgpack.encode(table)
            with suppress(IllegalError):
                step = play(table, command)
            tried.append((table, command, step, before))
            table = step.table if step else table
    return tried


@pytest.fixture(scope="module")
def played(history):
    return [(table, command, step) for table, command, step, _ in history if step]


@pytest.fixture(scope="module")
def rounds(played):
    return [round for *_, step in played for round in (*step.closed, step.table.round)]


def test_the_commands_reach_every_outcome_and_prompt(played, rounds):
    assert len({paid.outcome for round in rounds for paid in settle(round).values()}) == 8
    assert len({prompt(step.table).do for *_, step in played}) == 9


def test_the_house_is_minus_the_players(rounds):
    for result in map(result_of, rounds):
        nets = [seat.net for seat in result.seats]
        assert result.house == (None if None in nets else -sum(nets))
        for seat in result.seats:
            assert seat.net == (None if None in (seat.main, seat.side) else seat.main + seat.side)


def test_no_command_refused_or_not_changes_a_table_that_was_kept(history):
    assert any(step is None for _, _, step, _ in history)
    for table, _, _, before in history:
        assert msgspec.msgpack.encode(table) == before


def test_a_drawn_card_is_never_refused(history):
    assert all(step for _, command, step, _ in history if isinstance(command, commands.Draw))


def test_legal_agrees_with_play(history):
    for table, command, step, _ in history:
        assert (refusal(table, command) is None) == (step is not None)
        word, *arguments = write_command(command).split()
        if word in ("war", "surrender") and len(arguments) == 1:
            assert (f"{word} {command.seat}" in legal(table)) == bool(step)
        elif word not in ("rules", "war") and (step or not arguments):
            assert (word in legal(table)) == bool(step)


def test_several_cards_in_one_command_are_so_many_commands(played):
    for table, command, step in played:
        if isinstance(command, commands.Draw):
            closed = []
            for card in command.cards:
                single = play(table, commands.Draw((card,)))
                table, closed = single.table, closed + single.closed
            assert (table, closed) == (step.table, step.closed)


def test_a_card_goes_where_the_prompt_said(played):
    for table, _, _ in played:
        said = next_place(table)
        step = play(table, commands.Draw(("8D",)))
        holders = [it for it in (step.table.round, *step.closed) if step.table.serial in it.serials]
        if not holders:
            assert (said.to, said.war) == ("burn", False)
        elif said:
            went = holders[0].layout.places[holders[0].serials.index(step.table.serial)]
            assert (went.to, went.seat, went.war) == (said.to, said.seat, said.war)


def test_the_calls_add_up_to_the_settlement(rounds):
    for round in rounds:
        for seat, paid in settle(round).items():
            if paid.net is not None:
                assert sum(it.call.net for it in dues(round) if it.call.seat == seat) == paid.net


def test_a_result_depends_only_on_rules_wagers_cards_and_decisions(rounds):
    for round in rounds:
        if round.phase == "settled" and not round.void:
            rules = msgspec.structs.replace(round.rules, burn_new_shoe=0, auto_next=False)
            again = [
                commands.SetRules(rules),
                *(commands.Bet(seat, it.stake, it.tie) for seat, it in round.wagers.items()),
                commands.Draw(round.cards),
            ]
            for seat in round.layout.tied:
                made = round.decisions[seat]
                again.append(commands.War(seat, made.tie) if made.war else commands.Surrender(seat))
            table = Table()
            for command in again:
                table = play(table, command).table
            assert result_of(table.round).seats == result_of(round).seats


def test_hiding_the_secrets_changes_nothing_that_is_shown(played):
    for table, _, _ in played:
        hidden = without_secrets(table)
        assert result_of(hidden.round) == result_of(table.round)
        assert (prompt(hidden), dues(hidden.round)) == (prompt(table), dues(table.round))
