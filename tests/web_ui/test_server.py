"""Cheroot's traps. Patience is endless here, so that falling into one is a hang, not a delay."""

import http.client
import json
import socket
import ssl
import threading
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import pytest
import trustme

from dealer_assist.game import DealerAssistError
from dealer_assist.pit import Bulletin, ServerSettings
from tests.support import Api, send, served
from web_ui import Server, Site, _server, _stream, create_app


@pytest.fixture(autouse=True)
def _small_and_patient(monkeypatch):
    monkeypatch.setattr(_server, "_PATIENCE_S", 3600)
    monkeypatch.setattr(_server, "_KEEP_IDLE_S", 3600)
    monkeypatch.setattr(_server, "_THREADS", 2)
    for module in (_server, _stream):
        monkeypatch.setattr(module, "MOST_STREAMS", 4)
    monkeypatch.setattr(_stream, "MOST_FOR_WATCHERS", 3)


def connect(url):
    return socket.create_connection(("127.0.0.1", urlsplit(url).port))


def ask_for_events(client, url, token, version="1.1"):
    client.connect(("127.0.0.1", urlsplit(url).port))
    head = f"Host: localhost\r\nAuthorization: Bearer {token}"
    client.sendall(f"GET /api/v1/events HTTP/{version}\r\n{head}\r\n\r\n".encode())
    answer = http.client.HTTPResponse(client)
    answer.begin()
    assert answer.status == 200
    return answer


def narrow_socket():
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    return client


def states(lines):
    return (json.loads(it.removeprefix(b"data: ")) for it in lines if b'{"table"' in it)


def flood(pit):
    """With no bet every card is held, so each state is larger than the last: 20 MB in all."""
    return send(pit.tables["1"], *["card" + " ??" * 100] * 80)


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


def test_a_stream_that_nobody_reads_holds_up_neither_other_streams_nor_stopping(pit):
    token = pit.staff.add_token("wall", "viewer")
    with narrow_socket() as stalled, ExitStack() as unread, served(pit) as url:
        unread.enter_context(ask_for_events(stalled, url, token))
        with Api(url, token).events() as events:
            assert flood(pit)["held"] == 8000
            assert any(data.get("held") == 8000 for _, data in events)


@pytest.mark.parametrize("version", ["1.1", "1.0"])
def test_a_slow_client_gets_whole_events_and_ends_on_the_newest(pit, url, version):
    token = pit.staff.add_token("wall", "viewer")
    with socket.socket() as slow, ask_for_events(slow, url, token, version) as answer:
        last = flood(pit)
        assert next(it for it in states(answer) if it["seq"] == last["seq"]) == last


def test_a_client_that_stops_reading_loses_its_place(pit, url, monkeypatch):
    monkeypatch.setattr(_stream, "MOST_FOR_WATCHERS", 1)
    monkeypatch.setattr(_server, "_PATIENCE_S", 2)
    token = pit.staff.add_token("wall", "viewer")
    with narrow_socket() as stalled, ask_for_events(stalled, url, token):
        api = Api(url, token)
        assert api.ask("HEAD", "/api/v1/events").status == 503
        flood(pit)
        while api.ask("HEAD", "/api/v1/events").status == 503:
            send(pit.tables["1"], "card ??")


def test_slow_news_for_the_floor_doesnt_hold_up_a_dealer(pit, url):
    viewer = Api(url, pit.staff.add_token("wall", "viewer"))
    dealer = Api(url, pit.staff.add_token("console", "dealer"))
    begun, done = threading.Event(), threading.Event()
    with viewer.events("/floor/events") as floor, dealer.events("/api/v1/events?table=1") as own:
        next(own), next(floor)
        pit.hub.announce(Bulletin("alerts", lambda: begun.set() or done.wait()))
        begun.wait()
        state = send(pit.tables["1"], "bet 1 10")
        assert ("message", state) in own
        done.set()
        assert ("message", state) in floor


def test_news_that_fails_ends_only_the_streams_that_wanted_it(pit, url):
    viewer = Api(url, pit.staff.add_token("wall", "viewer"))
    with viewer.events("/alerts/events") as alerts, viewer.events() as tables:
        next(alerts)
        pit.hub.announce(Bulletin("alerts", lambda: 1 / 0))
        assert {name for name, _ in alerts} <= {"alerts", "ping"}  # and the loop ends
        assert ("message", send(pit.tables["1"], "bet 1 10")) in tables


def test_requests_that_come_one_at_a_time_keep_to_few_threads(pit, monkeypatch):
    monkeypatch.setattr(_server, "_THREADS", 30)
    app, used = create_app(Site(pit)), set()
    app.before_request(lambda: used.add(threading.get_ident()))
    with Server(app, ServerSettings(port=0)) as server:
        for _ in range(30):
            Api(server.url).get("/healthz")
    assert len(used) < 15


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

        secured = trusting.wrap_socket(socket.socket(), server_hostname="127.0.0.1")
        token = pit.staff.add_token("wall", "viewer")
        with secured, ask_for_events(secured, server.url, token) as answer:
            last = flood(pit)
            assert next(it for it in states(answer) if it["seq"] == last["seq"]) == last


def test_a_bad_certificate_is_named(pit, tmp_path):
    (pem := tmp_path / "pit.pem").write_text("nothing")
    with pytest.raises(DealerAssistError, match=r"can't use the certificate .*pit\.pem"):
        Server(create_app(Site(pit)), ServerSettings(port=0, certificate=str(pem)))
