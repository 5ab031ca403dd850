"""Cheroot, set up so that no client can keep a dealer waiting."""

import logging
import socket
import ssl
import threading
from contextlib import ExitStack, suppress
from typing import Any, Self

from cheroot import wsgi
from cheroot.server import HTTPConnection
from cheroot.ssl.builtin import BuiltinSSLAdapter
from flask import Flask

from dealer_assist.game import DealerAssistError
from dealer_assist.pit import ServerSettings
from web_ui._senders import Line, Senders
from web_ui._stream import MOST_STREAMS, Stream
from web_ui._workers import Workers

_THREADS = 200  # for requests: neither a stream nor an idle connection holds one
_PATIENCE_S = 3  # with a client that has stopped in mid-request, or stopped reading
_KEEP_IDLE_S = 60
_log = logging.getLogger(__name__)


class Server:
    """Listens from when it is made, and serves inside a `with` block."""

    def __init__(self, app: Flask, settings: ServerSettings) -> None:
        self._cheroot = _Cheroot(
            (settings.host, settings.port),
            app,
            server_name="Dealer Assist",
            request_queue_size=256,
            timeout=_KEEP_IDLE_S,
        )
        if settings.certificate:
            self._cheroot.ssl_adapter = _tls(settings.certificate, settings.key)
        try:
            self._cheroot.prepare()
        except (OSError, ValueError) as error:
            cause = str(error).rpartition("] ")[2].rstrip(")").lower()
            raise DealerAssistError(
                f"can't listen on {settings.host} port {settings.port} ({cause}):"
                " stop what is using it, or choose another with --port or --host"
            ) from error
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
        scheme = "https" if settings.certificate else "http"
        self.url = f"{scheme}://{f'[{host}]' if ':' in host else host}:{self._cheroot.bind_addr[1]}"
        self._thread = threading.Thread(target=self._cheroot.serve, name="http")

    def __enter__(self) -> Self:
        self._cheroot.senders.start()
        self._thread.start()
        return self

    def __exit__(self, *_error: object) -> None:
        self._cheroot.hang_up()
        self._cheroot.stop()
        self._thread.join()
        self._cheroot.senders.stop()


class _Gateway(wsgi.Gateway_10):
    def respond(self) -> None:
        """Answers as usual, but leaves a stream open after its first events."""
        request = self.req
        body = request.server.wsgi_app(self.env, self.start_response)
        with ExitStack() as ending:
            if hasattr(body, "close"):
                ending.callback(body.close)
            for chunk in filter(None, body):
                self.write(chunk)
            request.ensure_headers_sent()
            if isinstance(body, Stream):
                request.conn.line = Line(request.conn, body, request.chunked_write, _PATIENCE_S)
                request.chunked_write = False  # or cheroot would send the last chunk now
                ending.pop_all()


class _Connection(HTTPConnection):
    server: "_Cheroot"
    line: Line | None = None  # once it has been answered with a stream

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        # Cheroot's caches of these two make a cycle, which only a full collection would free.
        del self.resolve_peer_creds, self.get_peer_creds

    def communicate(self) -> bool:
        self.server.busy.add(self)
        try:
            if self.server.hanging_up:
                return False
            self.socket.settimeout(_PATIENCE_S)
            if isinstance(self.socket, ssl.SSLSocket) and self.socket.version() is None:
                self.socket.do_handshake()
                return True
            return bool(super().communicate() or self.line)  # type: ignore[no-untyped-call]
        except OSError:  # not TLS, or gone before the handshake ended
            return False
        finally:
            self.server.busy.discard(self)

    def close(self) -> None:
        # Or what a vanished client never took is written again, noisily, on garbage collection.
        self.wfile.raw.close()
        super().close()


class _Cheroot(wsgi.Server):
    ConnectionClass = _Connection
    expiration_interval = 0.25  # also how long stopping may take
    keep_alive_conn_limit = MOST_STREAMS
    max_request_header_size = 32 * 1024

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.gateway = _Gateway
        self.requests = Workers(self, _THREADS)
        self.senders = Senders()
        self.busy: set[_Connection] = set()
        self.hanging_up = False

    def process_conn(self, conn: HTTPConnection) -> None:
        """A new connection gets a thread only once it has something to say."""
        if conn.last_used is None:
            self.put_conn(conn)
        else:
            super().process_conn(conn)

    def put_conn(self, conn: HTTPConnection) -> None:
        if isinstance(conn, _Connection) and conn.line:
            line, conn.line = conn.line, None
            self.senders.adopt(line)
        else:
            super().put_conn(conn)

    def hang_up(self) -> None:
        """`stop` waits for every thread, even one whose client has stalled."""
        self.hanging_up = True
        for connection in list(self.busy):
            with suppress(OSError):
                socket.socket.shutdown(connection.socket, socket.SHUT_RDWR)

    def error_log(self, msg: str = "", level: int = logging.INFO, traceback: bool = False) -> None:
        # Below an error, it is only a client that has gone away.
        _log.log(level if level >= logging.ERROR else logging.DEBUG, msg, exc_info=traceback)


class _LateHandshake(BuiltinSSLAdapter):
    """Cheroot shakes hands on the thread that accepts, where one silent client stalls them all."""

    def wrap(self, sock: socket.socket) -> tuple[ssl.SSLSocket, dict[str, str]]:
        secured = self.context.wrap_socket(sock, server_side=True, do_handshake_on_connect=False)
        return secured, {"wsgi.url_scheme": "https", "HTTPS": "on"}


def _tls(certificate: str, key: str | None) -> _LateHandshake:
    try:
        return _LateHandshake(certificate, key)
    except OSError as error:
        raise DealerAssistError(
            f"can't use the certificate {certificate} with its key ({error.strerror}):"
            " give PEM files that belong together"
        ) from error
