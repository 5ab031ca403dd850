"""What `serve` and `demo` share: a pit behind a web server, until someone says stop."""

import gc
import logging
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

import click

from dealer_assist.cli._drivers import attach
from dealer_assist.pit import Reader
from web_ui import Server, Site, create_app


def stop_signal() -> threading.Event:
    """An event that Ctrl-C and SIGTERM set."""
    stop = threading.Event()
    for kind in (signal.SIGINT, signal.SIGTERM):
        signal.signal(kind, lambda *_: stop.set())
    return stop


def free_port(wanted: int) -> int:
    """That port if it is free, else 0 for any."""
    try:
        socket.create_server(("127.0.0.1", wanted)).close()
    except OSError:
        return 0
    return wanted


def announce(url: str, open_browser: bool = False) -> None:
    click.echo(f"Serving on {url}")
    if open_browser:  # on a thread, since some browsers don't return until they are closed
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


def wait_for(stop: threading.Event) -> None:
    gc.freeze()  # a full collection over all that start-up made would hold up a card
    while not stop.wait(0.5):  # Windows delivers no signal to a wait without an end
        pass


@contextmanager
def serving(site: Site, readers: Mapping[str, Reader]) -> Iterator[str]:
    """Runs the readers, the screens and the link to other machines. Gives the address."""
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    _allow_more_open_files()
    # A card's thread gives up the interpreter at each system call. While a report is being drawn,
    # it would wait the usual 5 ms to get it back, every time.
    sys.setswitchinterval(0.0001)
    pit = site.pit
    with ExitStack() as running:
        if pit.config.floor:
            from dealer_assist.cli._floor import join_floor

            running.enter_context(join_floor(pit))
        attach(pit, readers)
        pit.start(readers)
        yield running.enter_context(Server(create_app(site), pit.config.server)).url


def _allow_more_open_files() -> None:
    """A port takes five, so a hundred readers and their screens need more than the usual 1,024."""
    if sys.platform != "win32":
        import resource

        usual, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 4096 if most == resource.RLIM_INFINITY else min(4096, most)
        if 0 <= usual < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))
