"""`demo`: a working pit on emulated shoes, with throw-away data."""

from pathlib import Path

import click

from dealer_assist.cli._options import play_options

_USUAL_PORT = 8751


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="[default: 8751, or any]")
@click.option("--no-browser", is_flag=True, help="Don't open the browser.")
@click.option("--floor", is_flag=True, help="Two table processes and a pit, joined by NATS.")
@play_options
def demo(port: int | None, no_browser: bool, floor: bool, play: Path | None, speed: float) -> None:
    """Watch a pit deal by itself, and deal a table yourself. No set-up."""
    from dealer_assist.cli._running import free_port
    from dealer_assist.pit import Config, ServerSettings

    port = free_port(_USUAL_PORT) if port is None else port
    if floor and play:
        raise click.UsageError("--floor and --play don't go together: choose one.")
    if floor:
        from dealer_assist.cli._demo_floor import run_floor_demo

        run_floor_demo(port, not no_browser)
    elif play:
        from dealer_assist.cli._playback import play_back

        play_back(play, speed, Config(server=ServerSettings(port=port)), not no_browser)
    else:
        from dealer_assist.cli._demo_room import run_demo

        run_demo(port, not no_browser)
