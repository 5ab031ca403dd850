"""A table machine for the floor benchmark: many tables, dealt as its standard input says.

`pace SECONDS` answers with each card's table, seq and moment. `rush RECORDS` deals that many to
each table as fast as it can. Both go on to give every table's seq.
"""

import json
import logging
import sys
import time
from itertools import cycle
from pathlib import Path
from random import Random

from dealer_assist.floor import Link
from dealer_assist.game import Rules, commands
from dealer_assist.pit import Pit, Request, load_config
from dealer_assist.shoelog import simulate
from firmware_bridge import Reading
from tests.support import SUPERVISOR

CARDS_A_SECOND = 615 / 3600  # at a real table


def _cards(table):
    """Reads one card at each step, and keys what comes before it. Yields when it was read."""
    for command in simulate(Rules(), int(table.id), seats=7):
        if isinstance(command, commands.Draw):
            for card in command.cards:
                began = time.monotonic()
                table.deliver([Reading("card", card)])
                yield began
        else:
            table.send(command, Request(SUPERVISOR))


def _pace(pit, shoes, seconds):
    cards, random, due = [], Random(), time.monotonic()
    end, turns = due + seconds, cycle(shoes)
    while (due := due + random.expovariate(10 * CARDS_A_SECOND * len(shoes))) < end:
        time.sleep(max(0, due - time.monotonic()))
        began = next(shoes[id := next(turns)])
        cards.append((id, pit.tables[id].standing.seq, began))
    return cards


def _rush(pit, shoes, records):
    for id, table in pit.tables.items():
        wanted = table.standing.seq + records
        while table.standing.seq < wanted:
            next(shoes[id])
    return []


def main() -> None:
    logging.disable()  # the outage is meant
    config = load_config(Path(sys.argv[1]))
    with Pit(config, Path(sys.argv[2])) as pit, Link(pit, config.floor):
        shoes = {id: _cards(table) for id, table in pit.tables.items()}
        for id, shoe in shoes.items():  # so that the tables don't all settle together
            for _ in range(Random(id).randrange(1, 9)):
                next(shoe)
        for line in sys.stdin:
            order, amount = line.split()
            cards = {"pace": _pace, "rush": _rush}[order](pit, shoes, int(amount))
            seqs = {id: table.standing.seq for id, table in pit.tables.items()}
            print(json.dumps({"cards": cards, "seqs": seqs}), flush=True)


if __name__ == "__main__":
    main()
