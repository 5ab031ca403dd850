"""`restore`, `demo --floor`, and stopping."""

import re
import shutil
import signal
import socket
import sys
import threading

import psutil
import pytest
from click.testing import CliRunner

from dealer_assist.cli import main
from dealer_assist.floor._wire import JOURNALS
from dealer_assist.pit import FloorSettings
from tests.floor.machines import acknowledge, alerts, caught_up, deal, linked, records
from tests.floor.servers import until
from tests.support import SUPERVISOR, Api, need, running, send


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def restore(cluster, folder, table="1", user="pit"):
    return run("restore", "--config", cluster.config_file(user), "--table", table, "--data", folder)


def test_a_dead_machine_is_restored_and_deals_on_from_the_middle_of_a_round(
    floor, cluster, tmp_path
):
    pit, dead, _other = floor.pit(), floor.table(), floor.table("2")
    deal(dead, 2)
    dead.tables["1"].call_floor(SUPERVISOR)
    acknowledge(dead, alerts(dead)[0])
    send(dead.tables["1"], "card KS")
    caught_up(pit, dead)
    until(lambda: not alerts(pit))
    floor.stop("table-1")

    result = restore(cluster, tmp_path / "new")
    assert result.exit_code == 0, result.output
    assert result.stdout.startswith(f"Table 1: {len(records(dead))} records, the last in round 3")
    assert (records(tmp_path / "new"), records(tmp_path / "new", "2")) == (records(dead), [])

    table = floor.table(name="new")
    assert send(table.tables["1"], "card 9D")["phase"] == "settled"
    caught_up(pit, table)
    assert alerts(table) == alerts(pit) == []
    assert table.journal.machine in pit.hub.snapshot("1").machine


def test_restore_tops_up_a_backup_and_leaves_a_different_journal_alone(floor, cluster, tmp_path):
    deal(floor.table(link=False))
    deal(floor.table(name="stranger", link=False))
    floor.stop()
    shutil.copytree(tmp_path / "table-1", tmp_path / "backup")
    pit, table = floor.pit(), floor.table()
    deal(table)
    caught_up(pit, table)

    assert restore(cluster, tmp_path / "backup").exit_code == 0
    assert records(tmp_path / "backup") == records(table)
    before = records(tmp_path / "stranger")
    result = restore(cluster, tmp_path / "stranger")
    assert (result.exit_code, records(tmp_path / "stranger")) == (1, before)
    assert "don't follow" in result.stderr


def test_restore_stops_at_a_hole_and_says_so(floor, cluster, tmp_path):
    table = floor.table(link=False)
    deal(table)
    floor.pit()
    floor.publish(records(table)[:2])
    floor.publish(records(table)[3:])
    result = restore(cluster, tmp_path / "new")
    assert (result.exit_code, records(tmp_path / "new")) == (1, records(table)[:2])
    assert "lacks record 3 of table 1" in result.stderr


def test_a_restore_that_cannot_start_says_why_and_makes_no_folder(
    floor, cluster, tmp_path, monkeypatch
):
    def refusal(**given):
        result = restore(cluster, tmp_path / "new", **given)
        assert (result.exit_code, (tmp_path / "new").exists()) == (2, False)
        (line,) = result.stderr.splitlines()
        return line

    floor.pit()
    until(lambda: cluster.info(JOURNALS))
    assert "no record of table 9" in refusal(table="9")
    assert "can't be a table's id" in refusal(table="*")
    assert "may not read the journals" in refusal(user="table-1")
    cluster.kill()
    assert "nothing is listening" in refusal()


def floor_threads():
    return [it for it in threading.enumerate() if it.name == "floor"]


def test_the_link_ends_though_the_server_has_frozen(floor, cluster):
    pit, table = floor.pit(), floor.table()
    caught_up(pit, table)
    cluster.signal(signal.SIGSTOP)
    deal(table)
    floor.stop()
    until(lambda: not floor_threads())


def test_the_link_ends_though_a_name_is_still_being_looked_up(pit, monkeypatch):
    asked, released = [], threading.Event()

    def never_answer(*_question, **_hints):
        asked.append(threading.current_thread())
        released.wait()
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", never_answer)
    with linked(pit, FloorSettings(["nats://nats.invalid:4222"])):
        until(lambda: asked)
    until(lambda: not floor_threads())
    assert asked[0].daemon
    released.set()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_demo_deals_on_two_machines_and_nothing_outlives_it(ending, tmp_path, monkeypatch):
    need("nats-server")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with running("demo", "--floor", "--no-browser", "--port", 0) as demo:
        assert len(re.findall(r"Table \d is process", demo.said)) == 2
        api = Api(demo.url)

        def dealing():
            tables = api.get("/api/v1/tables")["tables"]
            return [it["table"] for it in tables if it["round"] and not it["stale"]]

        until(lambda: dealing() == ["1", "2"])
        started = psutil.Process(demo.pid).children(recursive=True)
        assert "nats-server" in [it.name() for it in started]
        demo.send_signal(ending)
        demo.wait()
        until(lambda: all(map(has_ended, started)))
        if ending == signal.SIGINT:
            assert (demo.returncode, list(tmp_path.glob("dealer-assist-demo-*"))) == (0, [])


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_what_is_not_installed_is_named_in_one_line(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "nats", None)
    monkeypatch.setattr(shutil, "which", lambda *_args, **_options: None)
    (line,) = run("demo", "--floor").stderr.splitlines()
    assert "pip install '.[floor]'" in line
    assert "apt-get install nats-server" in line
    result = run("restore", "--config", "pit.toml", "--table", "1", "--data", tmp_path)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert ".[floor]" in result.stderr
