"""The demo's tables: each has an emulated shoe, a real reader on it, and a real journal."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import click

from dealer_assist.cli._demo_dealer import DemoDealer, DemoShoe
from dealer_assist.cli._demo_history import acknowledge_alerts, write_demo_history
from dealer_assist.cli._drivers import make_reader
from dealer_assist.cli._running import announce, serving, stop_signal, wait_for
from dealer_assist.pit import Config, Pit, Reader, ReaderSettings, ServerSettings, TableSettings
from firmware_bridge import EmulatedShoe
from web_ui import Site

_VISITORS_TABLE = "6"


def _tables() -> dict[str, TableSettings]:
    return {
        "1": TableSettings("standard", 10, 500, ReaderSettings("", "scanner", repeat_ms=0)),
        "2": TableSettings("pennsylvania", 10, 500, ReaderSettings("", "ssi")),
        "3": TableSettings("burn-each", 10, 1000, ReaderSettings("", "beetek")),
        "4": TableSettings("france", 5, 250, ReaderSettings("", "angel-eye")),
        "5": TableSettings("no-bonus", 10, 500, ReaderSettings("", "camera")),
        _VISITORS_TABLE: TableSettings("standard", 5, 500, ReaderSettings("", repeat_ms=0)),
    }


def run_demo(port: int, open_browser: bool) -> None:
    stop = stop_signal()
    click.echo("Dealing a few days of history...", err=True)
    with TemporaryDirectory(prefix="dealer-assist-demo-") as name, DemoRoom(_tables()) as room:
        config = Config(server=ServerSettings(port=port), tables=room.tables)
        write_demo_history(Path(name), config)
        with Pit(config, Path(name)) as pit, room.dealing(pit) as visitors_shoes:
            acknowledge_alerts(pit, leave=1)
            with serving(Site(pit, "DEMO", visitors_shoes), room.readers) as url:
                click.echo(f"DEMO: nothing is kept. Table {_VISITORS_TABLE} is yours.", err=True)
                announce(url, open_browser)
                wait_for(stop)


class DemoRoom:
    """Those of the demo's tables that are named, from "1" to "6"."""

    def __init__(self, ids: Iterable[str]) -> None:
        self.tables = {id: settings for id, settings in _tables().items() if id in set(ids)}
        self.readers: dict[str, Reader] = {}
        self._draws: dict[str, Callable[[str], object]] = {}
        self._devices = ExitStack()

    def __enter__(self) -> Self:
        for id, table in self.tables.items():
            assert table.reader
            self._plug_in(id, table.reader)
        return self

    def __exit__(self, *_error: object) -> None:
        self._devices.close()

    @contextmanager
    def dealing(self, pit: Pit) -> Iterator[dict[str, Callable[[], None]]]:
        """Sets the dealers to work. Gives the visitor's table, with a way to draw its cards."""
        stop = threading.Event()
        visitors = {}
        for id, draw in self._draws.items():
            shoe = DemoShoe(pit.tables[id], draw)
            dealer = DemoDealer(pit.tables[id], shoe, stop)
            dealer.take_over()
            if id == _VISITORS_TABLE:
                visitors[id] = shoe.draw
            else:
                threading.Thread(target=dealer.work, name=f"dealer {id}", daemon=True).start()
        try:
            yield visitors
        finally:
            stop.set()

    def _plug_in(self, id: str, reader: ReaderSettings) -> None:
        if reader.protocol == "camera":
            from firmware_bridge.camera import EmulatedCamera

            camera = self._devices.enter_context(EmulatedCamera())
            self.readers[id], self._draws[id] = camera.reader(), camera.draw
        else:
            shoe = self._devices.enter_context(EmulatedShoe(reader.protocol))
            reader.source = shoe.source
            self.readers[id], self._draws[id] = make_reader(reader), shoe.draw
