"""Runs the benchmarks that are named, or all of them. Each prints figures and targets."""

import subprocess
import sys
import time
from pathlib import Path

_BENCHMARKS = sorted(
    path.stem
    for path in Path(__file__).parent.glob("[a-z]*.py")
    if "\ndef main(" in path.read_text(encoding="utf-8")
)


def run(names):
    if unknown := set(names) - set(_BENCHMARKS):
        sys.exit(f"No benchmark is called {min(unknown)}. Choose from: {', '.join(_BENCHMARKS)}")
    failed = []
    for name in names or _BENCHMARKS:
        print(f"\n== {name}", flush=True)
        began = time.monotonic()
        # A process for each, so that none inherits another's memory or threads.
        if subprocess.call([sys.executable, "-m", f"tests.benchmarks.{name}"]):
            failed.append(name)
        print(f"({time.monotonic() - began:.0f} s)", flush=True)
    sys.exit(f"These did not finish: {', '.join(failed)}" if failed else 0)


run(sys.argv[1:])
