"""`kill -9` at 200 random moments while a table deals."""

import tempfile
from pathlib import Path

from tests.simulation.power_cuts import deal_through_kills

_KILLS = 200


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        night = deal_through_kills(Path(folder), _KILLS, seed=1)
    print(f"{_KILLS} kills, {night.acknowledged:,} commands and cards, {night.rounds:,} rounds")
    print(f"kills that fell between a commit and its answer: {night.unanswered}")
    print(f"lost or counted twice: {len(night.wrong)} (target: none)", *night.wrong[:5], sep="\n")


if __name__ == "__main__":
    main()
