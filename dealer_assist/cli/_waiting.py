"""Once `serve` or `demo` is running, it gives its address and waits for Ctrl-C."""

import gc
import selectors
import signal
import socket
import threading
import weakref
from contextlib import suppress

import click


class Stop:
    """A signal's handler may set this in mid-wait, where an `Event` would deadlock on its lock.

    It waits on a socket, since under libfaketime the timeout of a lock or a queue never comes.
    """

    def __init__(self) -> None:
        self._setter, self._waiter = socket.socketpair()
        self._setter.setblocking(False)
        for end in (self._setter, self._waiter):
            weakref.finalize(self, end.close)

    def set(self) -> None:
        with suppress(BlockingIOError):  # The socket is full only if this is set already.
            self._setter.send(b"!")  # Nothing reads it, so it stays set for any later wait.

    def wait(self, seconds: float) -> bool:
        with selectors.DefaultSelector() as selector:
            selector.register(self._waiter, selectors.EVENT_READ)
            return bool(selector.select(seconds))


def stop_signal() -> Stop:
    """Gives a `Stop` that Ctrl-C and SIGTERM set."""
    stop = Stop()
    for kind in (signal.SIGINT, signal.SIGTERM):
        signal.signal(kind, lambda *_: stop.set())
    return stop


def announce(url: str, open_browser: bool = False) -> None:
    click.echo(f"Serving on {url}")
    if open_browser:
        open_in_browser(url)


def open_in_browser(url: str) -> None:
    import webbrowser

    # Some browsers don't return until they are closed.
    threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


def wait_for(stop: Stop) -> None:
    gc.freeze()  # A full collection over all that start-up made would hold up a card.
    # A signal interrupts no wait on Windows, nor anywhere if another thread has received it.
    while not stop.wait(0.5):
        pass
