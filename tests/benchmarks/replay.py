"""How fast `replay --format jsonl` settles seven-seat rounds, and how it scales.

The real command runs as a child process, and its CPU time includes its start-up. Meanwhile this
process has pokerkit replay its shortest hand history, so that both meet the same machine.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil
from pokerkit import HandHistory

COMMAND = [sys.executable, "-m", "dealer_assist"]
ROUNDS = 100_000
HANDS_AT_A_TIME = 100
ONE_FOLD = """
variant = "NT"
antes = [0, 0]
blinds_or_straddles = [1, 2]
min_bet = 2
starting_stacks = [200, 200]
actions = ["d dh p1 AcAs", "d dh p2 7h6h", "p2 f"]
"""


def replay(log: Path, meanwhile: Callable[[], None]) -> tuple[float, float]:
    """CPU seconds, and the most memory seen, in MB."""
    before, peak = os.times(), 0
    command = [*COMMAND, "replay", "--format", "jsonl", str(log)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        watched = psutil.Process(child.pid)
        while child.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, watched.memory_info().rss)
            meanwhile()
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    after = os.times()
    spent = after.children_user + after.children_system
    return spent - before.children_user - before.children_system, peak / 1e6


def against_pokerkit(log: Path) -> None:
    parsed = HandHistory.loads(ONE_FOLD)
    histories = {
        "from its text": lambda: HandHistory.loads(ONE_FOLD),
        "parsed once": lambda: parsed,
    }
    seconds, hands = Counter(), Counter()

    def replay_hands() -> None:
        for how, history in histories.items():
            start = time.process_time()
            for _ in range(HANDS_AT_A_TIME):
                *_, end = history()
            seconds[how] += time.process_time() - start
            hands[how] += HANDS_AT_A_TIME
            assert end.stacks == [201, 199]

    ours = ROUNDS / replay(log, replay_hands)[0]
    print(f"replay --format jsonl: {ours:,.0f} seven-seat rounds a CPU second (target: 4 times)")
    for how in histories:
        theirs = hands[how] / seconds[how]
        print(f"  pokerkit, {how}: {theirs:,.0f} hands a CPU second: {ours / theirs:.1f} times")


def at_ten_times_the_size(log: Path) -> None:
    longer = log.with_name("longer.shoe")
    longer.write_bytes(log.read_bytes() * 10)  # each copy opens with `rules`, which starts afresh
    short, long = (replay(it, lambda: time.sleep(0.1)) for it in (log, longer))
    print(f"{ROUNDS:,} rounds: {short[0]:.1f} CPU s, {short[1]:.1f} MB")
    print(
        f"{10 * ROUNDS:,} rounds: {long[0]:.1f} CPU s, {long[1]:.1f} MB: {long[0] / short[0]:.1f}"
        f" times the time (target: 10), {long[1] / short[1]:.2f} times the memory (target: 1)"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "simulated.shoe")
        with log.open("wb") as file:
            options = ["--rounds", str(ROUNDS), "--seats", "7", "--seed", "1"]
            subprocess.run([*COMMAND, "simulate", *options], stdout=file, check=True)
        against_pokerkit(log)
        at_ten_times_the_size(log)


if __name__ == "__main__":
    main()
