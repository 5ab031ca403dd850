"""`demo --floor`: a nats-server, two table processes and a pit, all on this machine.

Run as a module, this is one of those other processes. Each ends when its standard input does,
so none outlives the demo, however that ends.
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from dealer_assist.cli._floor import INSTALL_EXTRA, has_extra
from dealer_assist.game import DealerAssistError

_TABLES = ("1", "2")
_USER = "demo"
_LONGEST_START_S, _LONGEST_STOP_S = 30, 5


def run_floor_demo(port: int, open_browser: bool) -> None:
    from dealer_assist.cli._running import announce, serving, stop_signal, wait_for
    from dealer_assist.pit import Config, FloorSettings, Pit, ServerSettings
    from web_ui import Site

    program, stop, password = _find_server(), stop_signal(), secrets.token_hex(16)
    with ExitStack() as running:
        folder = Path(running.enter_context(TemporaryDirectory(prefix="dealer-assist-demo-")))
        server = running.enter_context(_started(password, "nats-server", folder / "nats", program))
        address = _first_line(server, "nats-server")
        click.echo(f"DEMO: nothing is kept. nats-server is on {address}.", err=True)
        tables = {
            id: running.enter_context(_started(password, id, folder / id, address))
            for id in _TABLES
        }
        for id, table in tables.items():
            console = f"{_first_line(table, f'table {id}')}/tables/{id}/console"
            click.echo(
                f"Table {id} is process {table.pid}, with its console at {console}", err=True
            )
            running.callback(_tell_to_stop, table)  # so that they stop side by side
        floor = FloorSettings([address], follow=True, user=_USER, password=password)
        config = Config(server=ServerSettings(port=port), floor=floor)
        pit = running.enter_context(Pit(config, folder / "pit"))
        url = running.enter_context(serving(Site(pit, "DEMO"), {}))
        click.echo("This is the pit. End a table's process to see it go stale.", err=True)
        announce(url, open_browser)
        wait_for(stop)


def _find_server() -> str:
    # Debian puts it where only root's PATH looks.
    path = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"])
    program = shutil.which("nats-server", path=path)
    needs = [] if has_extra() else [f"the NATS client ({INSTALL_EXTRA})"]
    if program is None:
        needs.append("nats-server (on Debian: sudo apt-get install nats-server; else see nats.io)")
    if needs or program is None:
        raise DealerAssistError(f"demo --floor needs {' and '.join(needs)}")
    return program


@contextmanager
def _started(password: str, *arguments: str | Path) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(
        [sys.executable, "-m", __name__, *map(str, arguments)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,  # Ctrl-C goes to the demo alone, which stops these in order
    ) as process:
        try:
            print(password, file=process.stdin, flush=True)  # arguments are there for all to see
            yield process
        finally:
            _tell_to_stop(process)
            try:
                process.wait(_LONGEST_STOP_S)
            except subprocess.TimeoutExpired:
                process.kill()


def _tell_to_stop(process: "subprocess.Popen[str]") -> None:
    if process.stdin:
        with suppress(BrokenPipeError):
            process.stdin.close()


def _first_line(process: "subprocess.Popen[str]", name: str) -> str:
    if line := process.stdout and process.stdout.readline().strip():
        return line
    raise DealerAssistError(f"the demo's {name} didn't start: its reason is above")


def _run_server(folder: Path, program: str, password: str) -> None:
    folder.mkdir()
    (folder / "nats.conf").write_text(
        f'listen: "127.0.0.1:-1"\nports_file_dir: "."\njetstream {{ store_dir: "." }}\n'
        f'authorization {{ user: {_USER}, password: "{password}" }}\n'
    )
    command = [program, "--config", "nats.conf", "--log", "nats.log"]
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL) as server:
        try:
            print(_address_of(server, folder), flush=True)
            sys.stdin.read()
        finally:
            server.kill()  # it holds nothing worth keeping


def _address_of(server: "subprocess.Popen[bytes]", folder: Path) -> str:
    deadline = time.monotonic() + _LONGEST_START_S
    while server.poll() is None and time.monotonic() < deadline:
        for ports in folder.glob("*.ports"):
            with suppress(ValueError):  # it may be half written
                return str(json.loads(ports.read_text())["nats"][0])
        time.sleep(0.02)
    log = folder / "nats.log"
    sys.exit(log.read_text() if log.exists() else "nats-server stopped before it was listening.")


def _run_table(id: str, folder: Path, address: str, password: str) -> None:
    from dealer_assist.cli._demo_room import DemoRoom
    from dealer_assist.cli._running import serving
    from dealer_assist.pit import Config, FloorSettings, Pit, ServerSettings
    from web_ui import Site

    floor = FloorSettings([address], user=_USER, password=password)
    with DemoRoom([id]) as room:
        config = Config(server=ServerSettings(port=0), floor=floor, tables=room.tables)
        with (
            Pit(config, folder) as pit,
            serving(Site(pit, "DEMO"), room.readers) as url,
            room.dealing(pit),
        ):
            print(url, flush=True)
            sys.stdin.read()


if __name__ == "__main__":
    _role, _folder, _where = sys.argv[1:]
    if _role == "nats-server":
        _run_server(Path(_folder), _where, input())
    else:
        _run_table(_role, Path(_folder), _where, input())
