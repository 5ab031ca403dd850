"""Sets up tables from the command language, with `;` between commands."""

from dealer_assist.game import Table, play, result_of, write_amount
from dealer_assist.shoelog import parse_command


def steps(script, table=None):
    table = table or Table()
    for line in filter(str.strip, script.split(";")):
        step = play(table, parse_command(line))
        table = step.table
        yield step


def after(script, table=None):
    return [table or Table(), *(step.table for step in steps(script, table))][-1]


def result(script):
    """Of the round in play."""
    return result_of(after(script).round)


def rounds(script):
    """Those closed, then the one in play if its betting is closed."""
    played = list(steps(script))
    table = played[-1].table
    closed = [round for step in played for round in step.closed]
    return [result_of(it) for it in closed + [table.round] * (table.phase != "betting")]


def hands(round):
    """As in `1:9H+KS 2:4D dealer:9D+4H`."""
    seats = [(seat.seat, seat.cards) for seat in round.seats]
    return " ".join(f"{who}:{'+'.join(cards)}" for who, cards in [*seats, ("dealer", round.dealer)])


def amount(decimal):
    return write_amount(None if decimal is None else int(decimal * 100))


def nets(round):
    return " ".join(amount(seat.net) for seat in round.seats)
