"""What the installer's commands share: a reader's options, and its readings as a loop."""

import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

import click

from firmware_bridge import PARITIES, SCHEMES, Reader, ReaderError, Reading

_Command = TypeVar("_Command", bound=Callable[..., Any])

CODES_HELP = f"What the barcodes say: {', '.join(SCHEMES)}, or a CSV file of code,card."
codes_option = click.option(
    "--codes", default="rank-suit", show_default=True, metavar="CODES", help=CODES_HELP
)


def line_options(command: _Command) -> _Command:
    """The settings of a serial line, named as in the configuration."""
    for option in (
        click.option("--stopbits", type=click.IntRange(1, 2), default=1, show_default=True),
        click.option("--parity", type=click.Choice(list(PARITIES)), default="none"),
        click.option("--bytesize", type=click.IntRange(7, 8), default=8, show_default=True),
        click.option("--baud", type=int, help="The line's speed, if not the protocol's usual one."),
    ):
        command = option(command)
    return command


def wait_option(command: _Command) -> _Command:
    return click.option(
        "--wait",
        "wait_s",
        type=click.FloatRange(0, 86_400, min_open=True),
        default=60,
        show_default=True,
        metavar="SECONDS",
        help="Finish when the reader has been silent for this long.",
    )(command)


def say(message: str) -> None:
    click.echo(message, err=True)


@contextmanager
def listening(reader: Reader) -> Iterator[Callable[[float], Reading | None]]:
    """Runs a reader, which must be there. Gives a way to wait, for so many seconds, for a reading.

    None comes when the time is up, or at Ctrl-C.
    """
    heard: SimpleQueue[Reading | None] = SimpleQueue()

    def deliver(readings: Sequence[Reading]) -> bool:
        for reading in readings:
            heard.put(reading)
        return True

    def hear(wait_s: float) -> Reading | None:
        try:
            return heard.get(timeout=wait_s)
        except Empty:
            return None

    thread = threading.Thread(target=reader.run, args=(deliver,), daemon=True)
    thread.start()
    # Ctrl-C takes its turn, so that no card read before it is left out.
    usual_handler = signal.signal(signal.SIGINT, lambda *_: heard.put(None))
    try:
        if (first := heard.get()) is None:
            raise click.Abort
        if first.kind == "offline":
            raise ReaderError(first.text)
        yield hear
    finally:
        signal.signal(signal.SIGINT, usual_handler)
        reader.stop()
        thread.join()
