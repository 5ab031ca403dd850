"""Cheroot's traps. Patience is endless here, so that falling into one is a hang, not a delay."""

import http.client
import socket
import ssl
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import pytest
import trustme

from dealer_assist.game import DealerAssistError
from dealer_assist.pit import ServerSettings
from tests.support import Api, send
from web_ui import Server, Site, _server, _stream, create_app


@pytest.fixture(autouse=True)
def _small_and_patient(monkeypatch):
    monkeypatch.setattr(_server, "_PATIENCE_S", 3600)
    monkeypatch.setattr(_server, "_KEEP_IDLE_S", 3600)
    monkeypatch.setattr(_server, "SPARE_THREADS", 2)
    for module in (_server, _stream):
        monkeypatch.setattr(module, "MOST_STREAMS", 4)
    monkeypatch.setattr(_stream, "MOST_FOR_WATCHERS", 3)


def connect(url):
    return socket.create_connection(("127.0.0.1", urlsplit(url).port))


def test_idle_connections_hold_no_thread(url):
    with ExitStack() as idle:
        for _ in range(30):
            idle.enter_context(connect(url))
        assert Api(url).get("/healthz") == {"status": "ok"}


def test_surplus_streams_are_refused_and_a_dealer_still_gets_one(pit, url):
    viewer = Api(url, pit.staff.add_token("wall", "viewer"))
    dealer = Api(url, pit.staff.add_token("console", "dealer"))
    with ExitStack() as streams:
        for _ in range(3):
            streams.enter_context(viewer.events())
        assert viewer.ask("GET", "/api/v1/events").json["code"] == "unavailable"
        streams.enter_context(dealer.events("/api/v1/events?table=1"))
        assert dealer.send("bet 1 10")["screen"]["felt"]["seats"]


def test_a_stream_that_nobody_reads_holds_up_neither_a_table_nor_stopping(pit):
    token = pit.staff.add_token("wall", "viewer")
    with socket.socket() as stalled:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        with Server(create_app(Site(pit)), ServerSettings(port=0)) as server:
            stalled.connect(("127.0.0.1", urlsplit(server.url).port))
            request = (
                f"GET /api/v1/events HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}"
            )
            stalled.sendall(request.encode() + b"\r\n\r\n")
            assert stalled.recv(12) == b"HTTP/1.1 200"
            # With no bet every card is held, so each state is larger than the last: 20 MB in all.
            last = send(pit.tables["1"], *["card" + " ??" * 100] * 80)
            assert Api(server.url, token).wait_until(bool)["held"] == last["held"] == 8000


def test_tls_serves_others_while_one_client_never_shakes_hands(pit, tmp_path):
    authority, pem = trustme.CA(), tmp_path / "pit.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    authority.configure_trust(trusting := ssl.create_default_context())
    pit.config.server = settings = ServerSettings(port=0, certificate=str(pem))
    with Server(create_app(Site(pit)), settings) as server, ExitStack() as others:
        others.enter_context(connect(server.url))
        others.enter_context(connect(server.url)).sendall(b"\x16")  # a handshake's first byte
        others.enter_context(connect(server.url)).sendall(b"GET / HTTP/1.1\r\n\r\n")
        address = urlsplit(server.url)
        with closing(http.client.HTTPSConnection(address.netloc, context=trusting)) as client:
            client.request("GET", "/sign-in")
            answer = client.getresponse()
        assert (address.scheme, answer.status) == ("https", 200)
        assert "Secure" in answer.headers["Set-Cookie"]


def test_a_bad_certificate_is_named(pit, tmp_path):
    (pem := tmp_path / "pit.pem").write_text("nothing")
    with pytest.raises(DealerAssistError, match=r"can't use the certificate .*pit\.pem"):
        Server(create_app(Site(pit)), ServerSettings(port=0, certificate=str(pem)))
