"""What the installer's commands share: a reader's options, and its readings as a loop."""

import math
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


class Seconds(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        seconds = super().convert(value, param, ctx)
        if math.isnan(seconds):  # which no range excludes
            self.fail("give a number of seconds.", param, ctx)
        return seconds


def line_options(command: _Command) -> _Command:
    """The settings of a serial line, named as in the configuration."""
    for option in (
        click.option("--stopbits", type=click.Choice([1, 1.5, 2]), default=1, help="Usually 1."),
        click.option(
            "--parity", type=click.Choice(list(PARITIES)), default="none", help="Usually none."
        ),
        click.option("--bytesize", type=click.Choice([7, 8]), default=8, help="Usually 8."),
        click.option("--baud", type=int, help="The line's speed, if not the protocol's usual one."),
    ):
        command = option(command)
    return command


def wait_option(command: _Command) -> _Command:
    return click.option(
        "--wait",
        "wait_s",
        type=Seconds(0, 86_400, min_open=True),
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

    None comes when the time is up, at Ctrl-C, and if the reader ends.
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

    def run() -> None:
        try:
            reader.run(deliver)
        finally:
            heard.put(None)

    thread = threading.Thread(target=run, daemon=True)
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
