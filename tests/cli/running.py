"""A command as a process of its own, for tests that act on its prompts."""

import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def started(*arguments):
    command = [sys.executable, "-m", "dealer_assist", *map(str, arguments)]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()


def prompted(process, words):
    """Waits for these words among its messages."""
    passed = []
    for line in process.stderr:
        if words in line:
            return line
        passed.append(line)
    raise AssertionError(f"it ended without saying {words!r}: {passed}")
