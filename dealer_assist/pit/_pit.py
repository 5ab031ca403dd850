"""Everything that one process runs: its tables, their readers, and the pit's desk."""

import logging
import threading
import time
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple, Self

from dealer_assist.game import Command, commands
from dealer_assist.journal import Journal
from dealer_assist.pit._config import Config
from dealer_assist.pit._desk import Desk
from dealer_assist.pit._errors import ElsewhereError
from dealer_assist.pit._hub import Hub
from dealer_assist.pit._pictures import Pictures
from dealer_assist.pit._readings import Reader
from dealer_assist.pit._request import Request
from dealer_assist.pit._staff import Staff
from dealer_assist.pit._state import Snapshot
from dealer_assist.pit._table import Clock, RunningTable
from dealer_assist.pit.reports import Reports

_RETRY_EVERY_S = 0.5
_LONGEST_STOP_S = 0.7
_log = logging.getLogger(__name__)


def wall_clock() -> int:
    return time.time_ns() // 1_000_000


class Pit:
    """Owns the data folder from when it is made until it is closed."""

    def __init__(self, config: Config, folder: Path, clock: Clock = wall_clock) -> None:
        self.config, self.clock = config, clock
        self.hub = Hub()
        self.readers: dict[str, Reader] = {}
        self._threads: list[threading.Thread] = []
        self._closing = threading.Event()
        with ExitStack() as opened:
            self.journal = Journal(folder)
            opened.callback(self.journal.close)
            self.staff = Staff(folder)
            opened.callback(self.staff.close)
            self.pictures = Pictures(folder, config.pictures_mb * 1_000_000)
            opened.callback(self.pictures.close)
            self.desk = Desk(self.journal, self.hub, clock)
            self.tables = {
                id: RunningTable(id, config, self.journal, self.hub, self.pictures, clock)
                for id in config.tables
            }
            self.reports = Reports(config, self.journal, self.hub, clock)
            self._opened = opened.pop_all()

    def table(self, id: str) -> RunningTable:
        """One that this machine runs."""
        if id not in self.tables:
            machine = self.hub.snapshot(id).machine
            raise ElsewhereError(f"table {id} is run by the machine {machine}: send this there")
        return self.tables[id]

    def send(self, id: str, command: Command, request: Request) -> Snapshot:
        """An adjustment is the one command that a pit machine takes for another's table."""
        if id not in self.tables and isinstance(command, commands.Adjust):
            self.desk.adjust(id, command, request)
            return self.hub.snapshot(id)
        return self.table(id).send(command, request)

    def start(self, readers: Mapping[str, Reader]) -> None:
        """Starts each table's reader, and the watch on a disk that refuses."""
        self.readers = dict(readers)
        self._threads = [
            threading.Thread(target=self._read, args=(id,), name=f"reader {id}", daemon=True)
            for id in readers
        ]
        self._threads.append(threading.Thread(target=self._retry, name="disk", daemon=True))
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        self._closing.set()
        for reader in self.readers.values():
            reader.stop()
        deadline = time.monotonic() + _LONGEST_STOP_S
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))
        for id, table in self.tables.items():
            if unsaved := table.retry():
                _log.error("Table %s stops with %d readings unsaved: check the felt.", id, unsaved)
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def _read(self, id: str) -> None:
        table = self.tables[id]
        try:
            self.readers[id].run(table.deliver)
        except Exception:
            _log.exception("Table %s has lost its reader.", id)
            table.deliver([_Crashed()])

    def _retry(self) -> None:
        while not self._closing.wait(_RETRY_EVERY_S):
            for table in self.tables.values():
                table.retry()


class _Crashed(NamedTuple):
    """A reader that has died must not go on looking alive."""

    kind: str = "offline"
    text: str = "The reader's driver failed. Key the cards, and restart Dealer Assist."
    cause: str = ""
    ref: None = None
    picture: None = None
