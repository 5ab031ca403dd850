"""A dealer who does just what the server says. DEALER_ASSIST_ROUNDS makes it shorter."""

import logging
import os
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import count
from pathlib import Path

from tests.benchmarks.year import IN_MEMORY
from tests.simulation.obedient import obey_the_server

_ROUNDS_A_SEED = 5_000


def _one_seed(seed, rounds):
    logging.disable(logging.ERROR)  # each full disk is meant to be loud
    with tempfile.TemporaryDirectory(dir=IN_MEMORY) as folder:
        dealer = obey_the_server(Path(folder), seed, rounds)
    wrong = [f"seed {seed}, {round}" for round in dealer.wrong]
    print(f"seed {seed}: {len(wrong)} wrong", file=sys.stderr)
    return dealer.rig.faults, dealer.answers, dealer.endings, wrong


def main() -> None:
    wanted = int(os.environ.get("DEALER_ASSIST_ROUNDS", 100_000))
    shares = [min(_ROUNDS_A_SEED, wanted - dealt) for dealt in range(0, wanted, _ROUNDS_A_SEED)]
    with ProcessPoolExecutor() as pool:
        *tallies, wrongs = zip(*pool.map(_one_seed, count(1), shares), strict=True)
    mishaps, answers, endings = (sum(tally, Counter()) for tally in tallies)
    wrong = [round for rounds in wrongs for round in rounds]
    print(f"{wanted:,} rounds, {mishaps.total():,} mishaps, {answers.total():,} questions")
    for mishap, times in mishaps.most_common():
        print(f"  {times:9,}  {mishap}")
    for answer, times in answers.most_common():
        print(f"  {times:9,}  times the dealer had carried out {answer}")
    for ending, times in endings.most_common():
        print(f"  {times:9,}  rounds: {ending}")
    print(f"rounds with wrong chips: {len(wrong)} (target: none)", *wrong[:10], sep="\n")


if __name__ == "__main__":
    main()
