"""A dealer who does just what the server says. DEALER_ASSIST_ROUNDS makes it shorter."""

import logging
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.benchmarks.year import IN_MEMORY
from tests.simulation.obedient import obey_the_server

_ROUNDS_A_SEED = 5_000


def main() -> None:
    logging.disable(logging.ERROR)  # each full disk is meant to be loud
    wanted = int(os.environ.get("DEALER_ASSIST_ROUNDS", 100_000))
    mishaps, answers, wrong = Counter(), Counter(), []
    for seed, dealt in enumerate(range(0, wanted, _ROUNDS_A_SEED), 1):
        print(f"seed {seed}, {len(wrong)} wrong so far", end="\r", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=IN_MEMORY) as folder:
            dealer = obey_the_server(Path(folder), seed, min(_ROUNDS_A_SEED, wanted - dealt))
        mishaps += dealer.rig.faults
        answers += dealer.answers
        wrong += [f"seed {seed}, {round}" for round in dealer.wrong]
    print(f"{wanted:,} rounds, {mishaps.total():,} mishaps, {answers.total():,} questions")
    for mishap, count in mishaps.most_common():
        print(f"  {count:9,}  {mishap}")
    for answer, count in answers.most_common():
        print(f"  {count:9,}  times the dealer had carried out {answer}")
    print(f"rounds with wrong chips: {len(wrong)} (target: none)", *wrong[:10], sep="\n")


if __name__ == "__main__":
    main()
