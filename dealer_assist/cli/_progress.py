"""A progress bar on standard error, for someone who is watching."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(doing: str, total: int, beside_output: bool) -> Iterator[Callable[[int], None]]:
    """Gives a function that takes how much of `total` is done.

    There is no bar where results are scrolling past on the same terminal.
    """
    if not (total and sys.stderr.isatty()) or (beside_output and sys.stdout.isatty()):
        yield lambda _done: None
        return

    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    with Progress(console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(doing, total=total)
        yield lambda done: bar.update(task, completed=done)
