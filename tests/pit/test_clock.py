"""The books on a machine whose clock is wrong. Each stake is a power of ten."""

import json
import os
import signal
import subprocess
import threading
from datetime import date
from decimal import Decimal
from pathlib import Path

import psutil
import pytest

from dealer_assist.game import IllegalError
from dealer_assist.house import Schedule
from dealer_assist.house._background import Background
from dealer_assist.house._backups import Backups
from dealer_assist.journal import JournalError, back_up, gaps, rebuild_derived, salvage
from dealer_assist.pit import ForbiddenError, StaleError, TableSettings, disputes, players
from dealer_assist.pit.clock import SteadyClock, open_doubts
from dealer_assist.pit.reports import Selection, write_csv, write_json
from tests.journal.damage import pages_with, spoil
from tests.journal.play import run
from tests.simulation.clocks import DAY, HOUR, MINUTE, WallClock
from tests.support import DEALER, SUPERVISOR, Clock, need, open_pit, running, send
from tests.web_ui.test_setup import Fields, Visitor

YEAR = 365 * DAY
TODAY = date(2026, 5, 28)  # The true time starts at 20:26 UTC on this day.


class Machine(WallClock):
    def __init__(self, folder, after_ms=0):
        super().__init__()
        self.true_ms += after_ms
        self.folder, self.pit = folder, None
        self.start()

    def start(self, error_ms=0, **settings):
        if self.pit:
            self.pit.close()
            self.boot(error_ms)
            self._booted_ms -= HOUR
        self.pit = open_pit(self.folder, self.clock_for_a_start(), timezone="UTC", **settings)
        self.keeper = self.pit.timekeeper

    def step(self, error_ms):
        self.error_ms = error_ms
        self.keeper.look()

    def deal(self, stake, table="1"):
        self.true_ms += MINUTE
        send(self.pit.tables[table], f"bet 1 {stake}", "card 2S 9D", "next")
        self.true_ms += 1000

    def books(self):
        """Gives the house's result by days after `TODAY`, and how many rounds are marked."""
        report = self.pit.reports.report(Selection())
        days = {(day - TODAY).days: figures.actual // 100 for day, figures in report.days.items()}
        return days, report.dates_in_doubt.total()

    def doubts(self):
        with self.pit.journal.reading() as history:
            return open_doubts(history)

    def take_the_suggestions(self):
        for doubt in self.doubts():
            start_ms = doubt.start_ms + self.keeper.likely_move_ms(doubt.stretch)
            self.keeper.settle(SUPERVISOR, doubt.stretch, start_ms)

    def alerts(self):
        return sum(alert.count for alert in self.pit.logbook.alerts() if alert.kind == "clock")


@pytest.fixture
def machine(tmp_path):
    """A week ago the house won 1, and today it has won 10. Each test must leave sound books."""
    made = Machine(tmp_path / "data")
    made.deal(1)
    made.true_ms += 7 * DAY
    made.start()
    made.deal(10)
    yield made
    before = write_json(made.pit.reports.report(Selection()))
    made.pit.close()
    assert (verified := run("verify", "--data", made.folder)).exit_code == 0, verified.output
    rebuild_derived(made.folder)
    assert run("report", "--data", made.folder, "--format", "json").stdout_bytes == before


def replayed(folder, day):
    log = folder.with_name("day.shoe")
    log.write_bytes(run("export", "--data", folder, "--day", day).stdout_bytes)
    result = run("replay", log, "--format", "jsonl")
    assert result.exit_code == 0, result.output
    return sum(Decimal(json.loads(line)["house"]) for line in result.stdout.splitlines())


@pytest.mark.parametrize("error_ms", [-7 * DAY, -1_780_000_000_000])
def test_a_boot_in_the_past_is_marked_and_put_right_when_the_clock_is_set(machine, error_ms):
    machine.true_ms += DAY
    machine.start(error_ms)
    machine.deal(1000)
    assert (machine.books(), machine.alerts()) == (({0: 1, 7: 1010}, 1), 1)
    assert disputes.dossier(machine.pit, "1", 3).date_in_doubt
    found = disputes.search(machine.pit, disputes.Query()).rounds
    assert [each.date_in_doubt for each in found] == [True, False]
    assert "DATE IN DOUBT: rounds 3 to 3" in run("export", "--data", machine.folder).stdout
    assert "DATES IN DOUBT: 1" in run("report", "--data", machine.folder).stdout
    assert write_csv(machine.pit.reports.report(Selection())).endswith(",1\r\n")

    machine.step(0)
    assert machine.books() == ({0: 1, 7: 10, 8: 1000}, 0)
    round = disputes.dossier(machine.pit, "1", 3)
    assert (round.time_ms, round.date_in_doubt) == (machine.true_ms - 1000, False)
    assert round.moved_ms >= DAY
    assert [replayed(machine.folder, day) for day in ("2026-06-04", "2026-06-05")] == [10, 1000]


def test_a_step_back_never_reaches_a_finished_day(machine):
    machine.step(-7 * DAY)
    machine.deal(1000)
    assert (machine.books(), machine.alerts()) == (({0: 1, 7: 1010}, 2), 1)
    machine.step(0)
    assert machine.books() == ({0: 1, 7: 1010}, 0)


def test_one_round_a_year_ahead_comes_back_with_the_clock(machine):
    machine.step(YEAR)
    machine.deal(100)
    assert machine.books() == ({0: 1, 7: 10, 372: 100}, 2)
    machine.step(0)
    assert machine.books() == ({0: 1, 7: 110}, 0)


def test_a_run_a_year_ahead_hides_neither_the_head_nor_the_other_rounds(machine):
    machine.start(YEAR)
    machine.deal(100)
    machine.start()
    machine.deal(1000)
    assert machine.books() == ({0: 1, 7: 1010, 372: 100}, 1)
    today = machine.pit.reports.today()
    head = machine.pit.reports.report(Selection(today, today)).heads[0]
    assert head.seq == machine.pit.tables["1"].state.seq
    found = disputes.search(machine.pit, disputes.Query()).rounds
    assert [each.result.round for each in found] == [3, 4, 2]
    assert replayed(machine.folder, str(today)) == 1010

    (doubt,) = machine.doubts()
    with pytest.raises(IllegalError, match="future"):
        machine.keeper.settle(SUPERVISOR, doubt.stretch, doubt.start_ms - DAY)
    with pytest.raises(ForbiddenError):
        machine.keeper.settle(DEALER, doubt.stretch)
    machine.keeper.settle(SUPERVISOR, doubt.stretch, doubt.start_ms - YEAR)
    assert machine.books() == ({0: 1, 7: 1110}, 0)
    with pytest.raises(StaleError):
        machine.keeper.settle(SUPERVISOR, doubt.stretch, doubt.start_ms - YEAR)


def test_a_supervisor_moves_a_rounds_tray_rating_and_adjustment_with_it(machine):
    machine.true_ms += 3 * DAY
    machine.start(-2 * DAY)  # This is after the latest record, so nothing shows yet.
    table = machine.pit.tables["1"]
    send(table, "opener 40x25", "bet 1 100")
    rating = players.start(machine.pit, SUPERVISOR, "1", 1, players.Details("Ada"))
    machine.deal(100)
    send(table, "adjust 2 1 5 because short", "closer 43x25 4x5", "opener 43x25 4x5", "bet 1 1000")
    send(table, "card 9S 9D", "war 1")
    machine.step(0)
    assert machine.books() == ({0: 1, 7: 10, 8: 100}, 1)
    assert players.rating(machine.pit, rating).date_in_doubt

    machine.keeper.set_time(SUPERVISOR)
    machine.take_the_suggestions()
    send(table, "card 3C 4C 5C 2H KH", "next")
    day = machine.pit.reports.today()
    report = machine.pit.reports.report(Selection(day, day))
    assert machine.books() == ({0: 1, 7: 10, 10: 2100}, 0)
    assert (report.sheet.total.tray.win, len(report.adjustments)) == (9500, 1)
    machine.true_ms += MINUTE
    moved = players.rating(machine.pit, rating)
    assert (moved.play.hands, machine.pit.reports.calendar.day_of(moved.start_ms)) == (2, day)


def test_a_machine_whose_clock_cant_be_set_is_given_the_time(machine):
    machine.true_ms += DAY
    machine.start(-YEAR)
    machine.deal(100)
    machine.keeper.set_time(SUPERVISOR, machine.true_ms)
    machine.step(-YEAR)
    machine.deal(1000)
    assert machine.books() == ({0: 1, 7: 10, 8: 1100}, 0)
    machine.start(3 * DAY)
    assert machine.keeper.in_doubt


def test_a_step_of_a_minute_is_followed_without_time_going_back(machine):
    times = [machine.pit.clock()]
    for _ in range(250):
        machine.step(-MINUTE)
        machine.true_ms += 500
        times.append(machine.pit.clock())
    assert times == sorted(times)
    assert (times[-1], machine.alerts(), machine.doubts()) == (machine.true_ms - MINUTE, 1, [])


def test_a_clock_that_is_set_just_after_the_boot_needs_no_supervisor(machine):
    machine.true_ms += DAY
    machine.pit.close()
    machine.pit = None
    machine.boot(-DAY)
    machine.start()
    machine.step(0)
    machine.deal(100)
    assert machine.books() == ({0: 1, 7: 10, 8: 100}, 0)


def test_a_step_waits_while_the_disk_refuses(machine):
    machine.pit.journal._db.execute("PRAGMA query_only = 1")
    with pytest.raises(JournalError):
        machine.step(DAY)
    assert machine.pit.clock() == machine.true_ms
    machine.pit.journal._db.execute("PRAGMA query_only = 0")
    machine.step(DAY)
    assert (machine.pit.clock(), machine.alerts()) == (machine.true_ms + DAY, 1)


def test_a_table_that_is_added_during_a_doubt_shares_it(machine):
    machine.true_ms += DAY
    machine.start(-YEAR)
    machine.pit.add_table("2", TableSettings())
    machine.deal(100, "2")
    assert machine.books() == ({0: 1, 7: 110}, 1)
    machine.step(0)
    assert machine.books() == ({0: 1, 7: 10, 8: 100}, 0)


def test_an_earlier_versions_misdated_rounds_are_found_and_can_be_moved(tmp_path):
    """That version dated each record by whatever the clock said."""
    folder, clock = tmp_path / "data", Clock()
    start_ms = clock.now_ms
    with open_pit(folder, clock, timezone="UTC") as pit:
        for stake, now_ms in (
            (1, start_ms - 7 * DAY),
            (10, start_ms),
            (100, 0),
            (1000, start_ms - 7 * DAY + HOUR),
        ):
            clock.now_ms = now_ms
            send(pit.tables["1"], f"bet 1 {stake}", "card 2S 9D", "next")
        clock.now_ms = start_ms + HOUR
        send(pit.tables["1"], "shuffle")
    assert replayed(folder, "2026-05-21") == 1001

    machine = Machine(folder, 2 * HOUR)
    with machine.pit:
        machine.keeper.question(SUPERVISOR, "1", 4, 4)
        assert [doubt.rounds["1"] for doubt in machine.doubts()] == [range(3, 4), range(4, 5)]
        for minutes, doubt in enumerate(machine.doubts(), 1):
            machine.keeper.settle(SUPERVISOR, doubt.stretch, start_ms + minutes * MINUTE)
        assert machine.books() == ({-7: 1, 0: 1110}, 0)
    assert run("verify", "--data", folder).exit_code == 0


def test_the_clocks_page_puts_the_books_right_and_refuses_a_slip(machine):
    machine.step(2 * DAY)
    ada = Visitor(machine.pit)
    for path in ("/reports", "/rounds", "/tables/1/rounds/2", "/tables/1/tray", "/players"):
        assert "Dates in doubt" in ada.open(path).text, path

    def post(action, **fields):
        return ada.press(f"/setup/clock{action}", **fields).html

    assert "give a date and a time" in post("", now="tomorrow")
    assert "before 2020" in post("", now="1999-01-01T10:00")
    assert "two settled rounds" in post("/question", table="1", first="2", last="9")
    assert "in doubt already" in post("/question", table="1", first="2", last="2")
    offered = Fields(post("")).values
    assert offered["start"].startswith("2026-06-06T20:2")
    post("/settle", stretch=offered["stretch"], start=offered["start"])
    assert machine.books() == ({0: 1, 9: 10}, 0)
    assert "Redated from Jun 4, 2026" in ada.open("/tables/1/rounds/2").text
    assert "Dates in doubt" not in ada.open("/reports").text


def test_rounds_that_were_moved_to_a_wrong_time_are_in_doubt_again_at_the_next_step(machine):
    machine.start(-YEAR)
    machine.deal(100)
    machine.step(3 * DAY)
    machine.step(0)
    assert machine.books() == ({0: 1, 7: 10, 10: 100}, 1)
    machine.keeper.set_time(SUPERVISOR)
    machine.take_the_suggestions()
    assert machine.books() == ({0: 1, 7: 110}, 0)


def spoil_a_stake(machine, stake):
    machine.pit.close()
    pages = pages_with(machine.folder, f"commandbet 1 {stake}{{")
    spoil(machine.folder / "journal.db", pages[-1])


def test_a_gap_moves_to_its_true_day_with_the_rounds_around_it(machine):
    machine.true_ms += 3 * DAY
    machine.start(-YEAR)
    for stake in range(100, 130):
        machine.deal(stake)
    machine.step(0)
    spoil_a_stake(machine, 115)
    (gap,) = salvage(machine.folder, []).gaps
    assert 0 < machine.true_ms - gap.start_ms < HOUR
    machine.start()
    with machine.pit.journal.reading() as history:
        assert gaps(history, "1", machine.true_ms - HOUR, machine.true_ms) == [gap]


def test_a_salvage_in_1970_doesnt_hide_that_the_next_start_is_behind(machine, monkeypatch):
    for stake in range(100, 130):
        machine.deal(stake)
    spoil_a_stake(machine, 115)
    monkeypatch.setattr("time.time_ns", lambda: 0)
    salvage(machine.folder, [])
    monkeypatch.undo()
    machine.start(-7 * DAY)
    machine.deal(1000)
    days, marked = machine.books()
    assert (days[0], marked) == (1, 1)


def test_a_mend_keeps_what_was_moved_and_what_is_still_in_doubt(machine):
    machine.step(YEAR)
    machine.deal(100)
    machine.step(0)
    machine.step(DAY)
    machine.deal(1000)
    before = machine.books()
    machine.pit.close()
    spoil(machine.folder / "journal.db", 1)
    machine.start(DAY)
    assert machine.books() == before == ({0: 1, 7: 110, 8: 1000}, 3)


def test_a_step_just_before_a_stop_is_recorded(machine):
    machine.pit.start()
    machine.error_ms = 3 * DAY
    machine.start(3 * DAY)
    machine.deal(100)
    assert machine.books() == ({0: 1, 7: 10, 10: 100}, 2)


def test_an_honest_clock_raises_nothing_and_moves_nothing(machine):
    machine.true_ms += 14 * HOUR  # A sleep counts on both clocks.
    machine.step(0)
    machine.deal(100)
    for error_ms in range(0, -400_000, -400):  # A time server slews far more slowly than this.
        machine.true_ms += 1000
        machine.step(error_ms)
    machine.true_ms += 200 * DAY
    machine.start()
    machine.deal(1000)
    assert (machine.books(), machine.alerts()) == (({0: 1, 7: 10, 8: 100, 208: 1000}, 0), 0)


def test_a_thread_that_reads_the_time_as_it_is_set_back_doesnt_undo_that(monkeypatch):
    def set_it_meanwhile():
        setter.start()
        setter.join(0.05)  # It rightly waits for this thread.
        return 0

    clock = SteadyClock(lambda: YEAR, lambda: 0)
    setter = threading.Thread(target=clock.set, args=[DAY])
    assert clock() == YEAR
    with monkeypatch.context() as patched:
        patched.setattr(clock, "uptime", set_it_meanwhile)
        clock()
    setter.join()
    assert clock() == DAY


def test_no_backup_is_deleted_while_the_time_is_in_doubt(machine, tmp_path, monkeypatch):
    def copy(_self, command, _option, data, copy=None):
        return command == "backup" and back_up(Path(data), Path(copy))

    monkeypatch.setattr(Background, "run", copy)
    backups = Backups(machine.pit)
    backups.set_schedule(SUPERVISOR, Schedule(str(tmp_path / "disk"), True, 5, 1))
    machine.true_ms += DAY
    backups.work()
    for days in (2, 4):
        machine.step(days * DAY)
        backups.work()
    assert len(backups.present()) == 3
    machine.step(0)
    machine.keeper.set_time(SUPERVISOR)
    backups.work()
    (kept,) = backups.present()
    assert kept.time_ms == machine.true_ms


@pytest.mark.parametrize("jump_ms", [-7 * DAY, YEAR])
def test_a_counter_that_jumps_and_comes_back_has_counted_only_the_time_that_passed(jump_ms):
    counted = 0
    clock = SteadyClock(lambda: 0, lambda: counted)
    for counted in (jump_ms, jump_ms + 500, 1000):  # noqa: B007
        clock()
    assert clock() == 1000


@pytest.mark.parametrize("settings", [{}, {"FAKETIME_DONT_FAKE_MONOTONIC": "1"}])
def test_a_real_server_that_starts_unset_is_put_right_when_its_clock_is_set(tmp_path, settings):
    ask = [need("faketime"), "-m", "-f", "+0", "printenv", "LD_PRELOAD"]
    (offset := tmp_path / "offset").write_text("-15000d")
    environment = (
        os.environ
        | settings
        | {
            "LD_PRELOAD": subprocess.check_output(ask, text=True).strip(),
            "FAKETIME_TIMESTAMP_FILE": str(offset),
            "FAKETIME_NO_CACHE": "1",
        }
    )
    options = ("--data", tmp_path / "data", "--port", 0, "--no-browser")
    with running("serve", *options, env=environment) as server:
        assert "The books go on from 2020-01-01" in server.said
        (draft := tmp_path / "draft").write_text("+0")
        draft.replace(offset)
        assert "have been put right" in next(line for line in server.stdout if "jumped" in line)
        # Any thread may receive a signal. Linux gives it to the one whose id is named.
        threads = {thread.id for thread in psutil.Process(server.pid).threads()}
        os.kill(min(threads - {server.pid}), signal.SIGTERM)
        assert server.wait() == 0
