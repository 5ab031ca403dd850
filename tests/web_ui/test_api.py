import json
from pathlib import Path

import pytest

from dealer_assist.pit import TableSettings
from tests.support import Api, add_person, open_pit, send

COMMANDS = "/api/v1/tables/1/commands"
CASES = Path(__file__).parents[1] / "cases"


@pytest.fixture
def pit(tmp_path):
    with open_pit(tmp_path, tables={id: TableSettings() for id in ("10", "2", "1")}) as opened:
        yield opened


@pytest.fixture
def api(pit, url):
    return Api(url, pit.staff.add_token("till", "supervisor"))


def test_a_worked_log_gives_its_rounds_newest_first_and_in_pages(api):
    lines = (CASES / "06-repairs.shoe").read_text().splitlines()
    api.send(*(line for line in lines if not line.startswith(("#", "expect"))))
    expected = map(json.loads, (CASES / "06-repairs.jsonl").read_text().splitlines())
    rounds = api.get("/api/v1/tables/1/rounds")["rounds"]
    assert rounds[::-1] == [round | {"alerts": [], "in_doubt": False} for round in expected]
    assert api.get("/api/v1/tables/1/rounds?limit=2&before=4")["rounds"] == rounds[1:3]


def test_state_follows_the_round(api):
    states = [
        api.send(line)
        for line in ("bet 1 25", "card 9S", "card 9D", "war 1", "card 2C 3C 4C AS 5H 6H")
    ]
    assert [it["phase"] for it in states] == ["betting", "dealing", "deciding", "war", "settled"]
    assert [it["seq"] for it in states] == sorted({it["seq"] for it in states})
    assert (states[0]["round"], states[-1]["held"], states[-1]["reader"]) == (None, 1, "none")
    assert api.get("/api/v1/tables/1") == states[-1]
    assert [it["table"] for it in api.get("/api/v1/tables")["tables"]] == ["1", "2", "10"]


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "code"),
    [
        ("POST", COMMANDS, "not json", 400, "malformed"),
        ("POST", COMMANDS, b'{"command": "\xff"}', 400, "malformed"),
        ("POST", COMMANDS, "[" * 60_000, 400, "malformed"),
        ("POST", COMMANDS, {"command": 5}, 400, "malformed"),
        ("POST", COMMANDS, {"command": "next", "ruond": 1}, 400, "malformed"),
        ("POST", COMMANDS, {"command": "bet one 5"}, 400, "malformed"),
        ("POST", COMMANDS, {"command": "bet 1 5\nbet 2 5"}, 400, "malformed"),
        ("POST", COMMANDS, {"command": "bet 1 1.000"}, 400, "ambiguous"),
        ("POST", COMMANDS, {"command": "void"}, 400, "needs-reason"),
        ("POST", COMMANDS, {"command": "war 1"}, 409, "illegal"),
        ("POST", COMMANDS, {"command": "next", "round": 9}, 409, "stale"),
        ("POST", COMMANDS, "x" * 5_000_000, 413, "too-large"),
        ("POST", COMMANDS, [b"x" * 50_000] * 3, 413, "too-large"),  # sent in chunks
        ("POST", "/api/v1/tables/9/commands", {"command": "next"}, 404, "not-found"),
        ("GET", "/api/v1/tables/9/rounds", None, 404, "not-found"),
        ("GET", "/api/v1/events?table=9", None, 404, "not-found"),
        ("GET", "/api/v1/nothing", None, 404, "not-found"),
        ("GET", "/api/v1/tables/1/rounds?limit=-1", None, 400, "malformed"),
        ("GET", "/api/v1/tables/1/rounds?before=" + "9" * 30, None, 400, "malformed"),
        ("DELETE", "/api/v1/tables/1", None, 405, "wrong-method"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_errors_are_problem_documents_and_change_nothing(api, method, path, body, status, code):
    before = api.get("/api/v1/tables/1")
    answer = api.ask(method, path, body)
    assert (answer.status, answer.json["status"], answer.json["code"]) == (status, status, code)
    assert answer.headers["Content-Type"] == "application/problem+json"
    assert answer.json["detail"]
    assert api.get("/api/v1/tables/1") == before


def test_an_idempotency_key_makes_a_retry_harmless(api):
    answers = [
        api.ask("POST", COMMANDS, {"command": line}, Idempotency_Key="k")
        for line in ("card KS", "card ks", "card QS")
    ]
    assert [answer.status for answer in answers] == [200, 200, 409]
    assert (answers[1].json["held"], answers[2].json["code"]) == (1, "key-reused")


def test_a_supervisor_approves_with_badge_and_pin(pit, url):
    dealer = Api(url, pit.staff.add_token("console", "dealer"))
    dealer.send("bet 1 10", "card KS")

    def void(badge, pin):
        body = {"command": "void because jam", "approval": {"badge": badge, "pin": pin}}
        return dealer.ask("POST", COMMANDS, body).status

    badge, pin = add_person(pit.staff, "supervisor")
    assert [void(*add_person(pit.staff, "dealer")), void(badge, "0000"), void(badge, pin)] == [
        403,
        403,
        200,
    ]


def test_a_stream_starts_with_the_state_and_then_has_changes_and_pings(pit, api):
    with api.events("/api/v1/events?table=2") as events:
        assert next(events) == ("message", api.get("/api/v1/tables/2"))
        send(pit.tables["1"], "bet 1 5")
        changed = send(pit.tables["2"], "bet 1 10")
        assert next(it for it in events if it[0] != "ping") == ("message", changed)
        assert next(events)[0] == "ping"


def test_revoking_a_token_ends_its_stream(pit, api):
    with api.events() as events:
        next(events)
        pit.staff.revoke_tokens("till")
        assert {name for name, _ in events} <= {"message", "ping"}  # and the loop ends
    assert api.ask("GET", "/api/v1/tables").status == 401


def test_a_display_sees_only_its_own_table(pit, url):
    display = Api(url, pit.staff.add_token("monitor", "display", "2"))
    assert [it["table"] for it in display.get("/api/v1/tables")["tables"]] == ["2"]
    for path in ("/api/v1/tables/1", "/api/v1/events?table=1", "/api/v1/tables/2/rounds"):
        assert display.ask("GET", path).status == 403
    with display.events() as events:
        assert [next(events)[1].get("table"), next(events)[0]] == ["2", "ping"]
