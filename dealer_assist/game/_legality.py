"""What is allowed now. One check stands behind both "do it" and "may I?"."""

from collections.abc import Callable
from typing import Any

from dealer_assist.game import _commands as commands
from dealer_assist.game._layout import Decision
from dealer_assist.game._rules import MOST_SEATS
from dealer_assist.game._table import Round, Table


def refusal(table: Table, command: commands.Command) -> str | None:
    """Why the command can't be played now and what to do instead, or `None` if it can."""
    check = _CHECKS.get(type(command))
    return check(table, command) if check else None


def legal(table: Table) -> list[str]:
    """The commands that can be played now, by their first word, and decisions by seat too."""
    words = [word for word, example in _EXAMPLES.items() if not refusal(table, example)]
    for seat in table.round.layout.tied:
        choices = {"war": commands.War(seat), "surrender": commands.Surrender(seat)}
        words += [f"{word} {seat}" for word, it in choices.items() if not refusal(table, it)]
    return words


def decision_in(command: commands.War | commands.Surrender) -> Decision:
    return Decision(True, command.tie) if isinstance(command, commands.War) else Decision(False)


def _between_rounds(table: Table, _command: object = None) -> str | None:
    if table.round.layout.phase in ("betting", "settled"):
        return None
    return f"round {table.round.number} is in play: finish it, or void it, first"


def _no_such_seat(round: Round, seat: int) -> str | None:
    if 1 <= seat <= round.rules.seats:
        return None
    return f"there is no seat {seat}: this table has seats 1 to {round.rules.seats}"


def _wager(table: Table, command: commands.Bet | commands.Leave) -> str | None:
    if _between_rounds(table):
        return f"betting is closed for round {table.round.number}: use amend, or wait for the next"
    return _no_such_seat(table.round, command.seat)


def _tied_seat(round: Round, command: commands.War | commands.Surrender) -> str | None:
    if round.layout.phase == "betting":
        return "no round is in play, so there is no tie to decide"
    if round.layout.phase == "dealing":
        return "the first deal isn't complete: deal every card, and key any unread one, first"
    if command.seat not in round.layout.tied:
        tied = ", ".join(map(str, round.layout.tied)) or "none"
        return f"seat {command.seat} doesn't tie with the dealer (tied seats: {tied})"
    if decision_in(command).tie != 0 and not round.rules.tie_on_war:
        return "these rules take no tie wager on a war: leave it out, or set tie_on_war=true"
    return None


def _decision(table: Table, command: commands.War | commands.Surrender) -> str | None:
    round = table.round
    if why := _tied_seat(round, command):
        return why
    made = round.decisions.get(command.seat)
    if made and made != decision_in(command) and len(round.cards) > len(round.wagers) + 1:
        return f"seat {command.seat} has decided, and a card has been drawn since: use amend"
    return None


def _deal(table: Table, _command: commands.Deal) -> str | None:
    if table.phase != "betting":
        return "betting is already closed: deal places held cards once next has opened a round"
    if not table.round.wagers:
        return "no seat has a bet: place one first"
    if not table.round.cards:
        return "no card is held: draw one from the shoe instead"
    return None


def _cut(table: Table, _command: commands.Cut) -> str | None:
    if table.rules.shuffler == "continuous":
        return "a continuous shuffler has no cut card: use shuffle to change the cards"
    return None


def _position(
    table: Table, command: commands.Replace | commands.Insert | commands.Discard
) -> str | None:
    last = len(table.round.cards) + isinstance(command, commands.Insert)
    if 1 <= command.position <= last:
        return None
    if last == 0:
        return "this round has no card to correct; a closed round takes adjust"
    return f"there is no card {command.position} in this round: use 1 to {last}"


def _amend(table: Table, command: commands.Amend) -> str | None:
    round, change = table.round, command.change
    if round.phase == "betting":
        return "betting is open, so there is nothing to amend: leave out the word amend"
    if isinstance(change, commands.War | commands.Surrender):
        return _tied_seat(round, change)
    if isinstance(change, commands.Leave) and list(round.wagers) == [change.seat]:
        return "a round keeps at least one seat: add the right one first, or void the round"
    return _no_such_seat(round, change.seat)


def _void(table: Table, _command: commands.Void) -> str | None:
    if table.phase == "betting":
        return "no round is in play; a closed round takes adjust"
    return None


def _adjust(table: Table, command: commands.Adjust) -> str | None:
    if not 1 <= command.round < table.round.number:
        return f"round {command.round} isn't closed: only a closed round takes an adjustment"
    if not 1 <= command.seat <= MOST_SEATS:  # the round may have had more seats than today's rules
        return f"there is no seat {command.seat}: use 1 to {MOST_SEATS}"
    return None


# What isn't here is always allowed. Above all, a drawn card is never refused.
_CHECKS: dict[type[commands.Command], Callable[[Table, Any], str | None]] = {
    commands.SetRules: _between_rounds,
    commands.Shuffle: _between_rounds,
    commands.Relief: _between_rounds,
    commands.Next: _between_rounds,
    commands.Close: _between_rounds,
    commands.Start: _between_rounds,
    commands.Bet: _wager,
    commands.Leave: _wager,
    commands.War: _decision,
    commands.Surrender: _decision,
    commands.Deal: _deal,
    commands.Cut: _cut,
    commands.Replace: _position,
    commands.Insert: _position,
    commands.Discard: _position,
    commands.Amend: _amend,
    commands.Void: _void,
    commands.Adjust: _adjust,
}

# Each is legal whenever any command of its kind is.
_EXAMPLES: dict[str, commands.Command] = {
    "card": commands.Draw(("??",)),
    "bet": commands.Bet(1, None),
    "leave": commands.Leave(1),
    "next": commands.Next(),
    "deal": commands.Deal(),
    "cut": commands.Cut(),
    "shuffle": commands.Shuffle(),
    "relief": commands.Relief(),
    "limits": commands.Limits(1, 1),
    "open": commands.Open(),
    "close": commands.Close(),
    "replace": commands.Replace(1, "??"),
    "insert": commands.Insert(1, "??"),
    "discard": commands.Discard(1),
    "amend": commands.Amend(commands.Bet(1, None)),
    "void": commands.Void(),
    "adjust": commands.Adjust(1, 1, 1),
}
