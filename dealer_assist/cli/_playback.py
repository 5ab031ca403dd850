"""Plays a shoe log onto the screens, marked REPLAY and kept out of real data."""

import threading
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from msgspec.structs import replace

from dealer_assist.cli._running import announce, serving, stop_signal, wait_for
from dealer_assist.game import Command, IllegalError, Table, commands, play
from dealer_assist.pit import Config, Pit, RunningTable, ServerSettings, TableSettings
from dealer_assist.shoelog import read_log
from web_ui import Site

# Seconds before a line that has no time.
_PAUSES: dict[type, float] = {commands.Draw: 1, commands.Next: 5, commands.Expect: 0}
_LONGEST_PAUSE_S = 120  # nobody wants to sit through the hours that a table was closed


def play_back(log: Path, speed: float, config: Config, open_browser: bool) -> None:
    deque(_steps(log), maxlen=0)  # so that a bad line is named now, and not an hour in
    stop = stop_signal()
    server = ServerSettings(port=config.server.port)
    config = replace(config, server=server, floor=None, tables={"1": TableSettings()})
    with (
        TemporaryDirectory(prefix="dealer-assist-replay-") as folder,
        Pit(config, Path(folder)) as pit,
        serving(Site(pit, "REPLAY"), {}) as url,
    ):
        announce(url, open_browser)
        _play(pit.tables["1"], log, speed, stop)
        wait_for(stop)


def _play(table: RunningTable, log: Path, speed: float, stop: threading.Event) -> None:
    for pause_s, command in _steps(log):
        if stop.wait(pause_s / speed):
            return
        if not isinstance(command, commands.Expect):
            table.play_back(command)
    click.echo("The log has ended. Its rounds stay on the screens until Ctrl-C.", err=True)


def _steps(log: Path) -> Iterator[tuple[float, Command]]:
    """Each command with the seconds before it, and a line's cards one at a time."""
    game, previous = Table(), None
    for number, time, command in read_log(log):
        try:
            game = play(game, command).table
        except IllegalError as error:
            raise IllegalError(f"{log}:{number}: {error}") from None
        steps = [command]
        if isinstance(command, commands.Draw):
            steps = [commands.Draw((card,)) for card in command.cards]
        if time and previous:
            pause_s = min(max(0, (time - previous).total_seconds()), _LONGEST_PAUSE_S) / len(steps)
        else:
            pause_s = _PAUSES.get(type(command), 0.5)
        previous = time or previous
        yield from ((pause_s, step) for step in steps)
