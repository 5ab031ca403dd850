"""Reaching the NATS servers, and putting into words what goes wrong there."""

import asyncio
import logging
import random
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import nats.errors
import nats.js.errors
from nats.aio.client import Client

from dealer_assist.floor._wire import inbox
from dealer_assist.game import DealerAssistError
from dealer_assist.pit import FloorSettings

PATIENCE_S = 3  # for any one answer
_LONGEST_GOODBYE_S = 0.1

# All that may come right by trying again. A timeout is an OSError.
FAILURES = (nats.errors.Error, OSError, DealerAssistError)

# nats-py provokes this empty warning whenever a server with TLS goes away.
logging.getLogger("asyncio").addFilter(lambda it: "from eof_received()" not in str(it.msg))


class FloorError(DealerAssistError):
    """The settings under [floor] are wrong, or the servers won't do what is asked."""


class Connection(NamedTuple):
    client: Client
    server: str  # its host and port
    lost: asyncio.Event


class Servers:
    """Checks the settings when it is made, so that a mistake stops start-up."""

    def __init__(self, settings: FloorSettings) -> None:
        self._urls = {_host_and_port(n, url): url for n, url in enumerate(settings.servers, 1)}
        self._options: dict[str, Any] = {
            "user": settings.user,
            "password": settings.password,
            "user_credentials": _checked_credentials(settings.credentials),
            "tls": _tls(settings),
            # A new connection starts from what the stream holds, so nothing may be carried over.
            "allow_reconnect": False,
            "max_reconnect_attempts": 1,
            "reconnect_time_wait": 0,
            "connect_timeout": PATIENCE_S,
            "ping_interval": PATIENCE_S,
            "max_outstanding_pings": 3,
        }

    @asynccontextmanager
    async def connected(
        self, post: str, name: str, report: Callable[[Exception], None]
    ) -> AsyncIterator[Connection]:
        """To any one of them. `report` is told what the server objects to, once connected."""
        refusals = {}
        for server in random.sample(list(self._urls), len(self._urls)):
            connection = Connection(Client(), server, asyncio.Event())
            try:
                refusals[server] = await self._connect(connection, post, name, report)
                if refusals[server] is None:
                    yield connection
                    return
            finally:
                with suppress(*FAILURES):
                    async with asyncio.timeout(_LONGEST_GOODBYE_S):
                        await connection.client.close()
        reasons = "; ".join(f"{server}: {refusals[server]}" for server in self._urls)
        raise FloorError(f"no NATS server can be reached ({reasons})")

    async def _connect(
        self, connection: Connection, post: str, name: str, report: Callable[[Exception], None]
    ) -> str | None:
        """Returns why not, if it can't."""
        causes: list[Exception] = []

        async def on_error(error: Exception) -> None:
            (report if connection.client.is_connected else causes.append)(error)

        async def on_close() -> None:
            connection.lost.set()

        try:
            await connection.client.connect(
                [self._urls[connection.server]],
                name=name,
                inbox_prefix=inbox(post),
                error_cb=on_error,
                closed_cb=on_close,
                **self._options,
            )
        except (*FAILURES, ValueError) as error:  # a ValueError if what answers isn't NATS
            return explain(causes[0] if causes else error)
        return None


def explain(error: Exception) -> str:
    text = str(error).removeprefix("nats: ")
    match error:
        case ssl.SSLError():
            return f"TLS failed, {error.reason or text}: check authority, certificate and key"
        case ConnectionRefusedError():
            return "nothing is listening"
        case TimeoutError():
            return "NATS doesn't answer in time"
        case nats.errors.UnexpectedEOF():
            return "the server hung up"
        case nats.errors.NoRespondersError() | nats.js.errors.NoStreamResponseError():
            return "the stream has no leader, or is gone"
        case nats.js.errors.APIError():
            return error.description or "JetStream doesn't answer: is it enabled on the servers?"
        case OSError():
            return error.strerror or text
    if "authorization violation" in text.lower():
        return "it refuses this machine: check user and password, or credentials"
    return text or type(error).__name__


def _host_and_port(number: int, url: str) -> str:
    """An address may hold a password, so no message quotes one whole."""
    with suppress(ValueError):
        parts = urlsplit(url)
        whole = parts.path in ("", "/") and not (parts.query or parts.fragment)
        if parts.scheme in ("nats", "tls") and parts.hostname and whole:
            return f"{parts.hostname}:{parts.port or 4222}"
    raise FloorError(
        f"floor.servers: entry {number} isn't a server's address:"
        " write nats://HOST:PORT or tls://HOST:PORT"
    )


def _tls(settings: FloorSettings) -> ssl.SSLContext | None:
    if not (settings.authority or settings.certificate):
        return None
    key = "authority"
    try:
        context = ssl.create_default_context(cafile=settings.authority)
        if settings.certificate:
            key = "certificate"
            # With no password at all, OpenSSL would stop to ask for one.
            context.load_cert_chain(settings.certificate, settings.key, password="")
    except OSError as error:
        raise FloorError(
            f"floor.{key}: {getattr(settings, key)} can't be loaded ({error.strerror}):"
            " give PEM files, and a key with no passphrase"
        ) from None
    return context


def _checked_credentials(name: str | None) -> str | None:
    if name is None:
        return None
    try:
        import nkeys
    except ImportError:
        raise FloorError("floor.credentials needs the package nkeys: pip install nkeys") from None

    lines = Path(name).read_bytes().split(b"\n")
    with suppress(StopIteration, IndexError, ValueError, nkeys.NkeysError):
        # nats-py would read a file that lacks the first of these for ever.
        next(line for line in lines if b"BEGIN NATS USER JWT" in line)
        heading = next(n for n, line in enumerate(lines) if b"BEGIN USER NKEY SEED" in line)
        nkeys.from_seed(lines[heading + 1])
        return name
    raise FloorError(
        f"floor.credentials: {name} isn't a NATS .creds file, with a JWT, a seed and Unix line ends"
    )
