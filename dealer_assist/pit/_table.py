"""A running table: the one writer of its chain. Nothing is shown before it is on disk."""

import logging
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from typing import NamedTuple

from dealer_assist.game import Command, IllegalError, WagerName, commands, play, without_secrets
from dealer_assist.journal import CarriedOut, Detail, Journal, JournalError, Origin, Standing
from dealer_assist.pit._access import Caller, authorize, needs_supervisor
from dealer_assist.pit._config import Config
from dealer_assist.pit._dealers import Consoles
from dealer_assist.pit._entries import Entries
from dealer_assist.pit._hub import Hub
from dealer_assist.pit._pictures import Pictures
from dealer_assist.pit._readings import Reading, follow_replacement, take, twin_of_repeat
from dealer_assist.pit._request import Request, check_adjustment, was_sent
from dealer_assist.pit._setup import Setup
from dealer_assist.pit._state import Screen, Snapshot, screen_of

Clock = Callable[[], int]  # milliseconds since 1970, UTC

_MOST_WITHHELD = 64
_log = logging.getLogger(__name__)


class Preview(NamedTuple):
    seq: int  # send it with the command, to get exactly what was previewed
    needs_supervisor: bool
    after: Screen  # a card that is secret now is `??` here, wherever it would go


class RunningTable:
    def __init__(
        self, id: str, config: Config, journal: Journal, hub: Hub, pictures: Pictures, clock: Clock
    ) -> None:
        self.id = id
        self._setup = Setup(config.tables[id])
        self._dealer_repairs, self._payout_alert = config.dealer_repairs, config.payout_alert
        self._journal, self._hub, self._pictures, self._clock = journal, hub, pictures, clock
        self._lock = threading.Lock()
        self._unsaved: list[tuple[int, Reading]] = []  # with their times, while the disk refuses
        self._withheld: dict[int, int] = {}
        self._fault: str | None = None
        self._consoles = Consoles()
        with journal.reading() as archive:
            self._standing = archive.standing(id)
        with self._entering() as entries:
            self._setup.resume(entries, self._system())
        hub.publish(self._snapshot(self._standing))

    @property
    def standing(self) -> Standing:
        return self._standing

    def watched_by(self, caller: Caller) -> AbstractContextManager[None]:
        """Lasts for as long as someone has this table's console open."""
        return self._consoles.opened_by(caller.name, self._standing.game)

    def send(self, command: Command, request: Request) -> Snapshot:
        """Plays a person's or a program's command, and returns once it is on disk."""
        request.caller.require("dealer")
        if isinstance(command, commands.Relief):
            command = commands.Relief(request.caller.name)
        with self._entering() as entries:
            if not self._was_sent(command, request.key):
                self._enter(entries, command, request)
        return self._hub.snapshot(self.id)

    def play_back(self, command: Command) -> None:
        """A shoe log's command, as it stands: only for a table whose data is thrown away."""
        with self._entering() as entries:
            entries.command(Origin(self._clock(), "replay", "api"), command)

    def preview(self, command: Command, caller: Caller) -> Preview:
        caller.require("dealer")
        standing = self._standing
        after = play(without_secrets(standing.game), command).table
        supervised = needs_supervisor(standing.game, command, self._dealer_repairs)
        return Preview(standing.seq, supervised, screen_of(Standing(self.id, game=after)))

    def put_back(self, request: Request, reason: str = "") -> None:
        """The latest suppressed repeat was a true twin: it goes in just after the first."""
        request.caller.require("dealer")
        with self._entering() as entries:
            if self._is_a_retry(request):
                return  # or it would put back another twin
            self._enter(entries, twin_of_repeat(self._standing, reason), request, cause="repeat")

    def felt_checked(self, request: Request) -> None:
        """The felt matches the screen, so the notices can go."""
        request.caller.require("dealer")
        with self._entering() as entries:
            request.check_fresh(self._standing)
            if self._standing.troubles:
                entries.note(self._origin(request.caller), "checked")

    def carried_out(
        self, request: Request, wagers: Collection[tuple[int, WagerName]] | None = None
    ) -> None:
        """Of what the console asks about or calls for, these are done; or with none named, all."""
        request.caller.require("dealer")
        with self._entering() as entries:
            if self._is_a_retry(request):
                return  # or it would vouch for the instructions that followed the first answer
            request.check_fresh(self._standing)
            round, dues = self._standing.to_settle
            waiting = [due.call.key for due in dues]
            if not waiting or not set(wagers or ()) <= set(waiting):
                raise IllegalError("no such instruction is waiting to be carried out: look again")
            done = tuple(key for key in waiting if wagers is None or key in wagers)
            detail = Detail(carried_out=CarriedOut(round.number, done))
            entries.note(self._origin(request.caller, request.key), "carried-out", detail=detail)

    def discard_displaced(self, request: Request) -> None:
        """Takes out every held card that was burned or face up before a repair."""
        request.caller.require("dealer")
        with self._entering() as entries:
            if self._is_a_retry(request):
                return
            request.check_fresh(self._standing)
            game, key = self._standing.game, request.key
            for serial in reversed(self._standing.displaced):
                position = game.round.serials.index(serial) + 1
                command = commands.Discard(position, reason="It had been burned or shown")
                authorize(game, command, request.caller, request.approver, self._dealer_repairs)
                entries.command(self._origin(request.caller, key), command)
                key = None

    def call_floor(self, caller: Caller) -> None:
        caller.require("dealer")
        with self._entering() as entries:
            entries.note(self._origin(caller), "alert", detail=Detail(alerts=("floor-call",)))

    def deliver(self, readings: Sequence[Reading]) -> bool:
        """Takes a reader's readings, and keeps them until they can be saved. True if they are."""
        now = self._clock()
        with self._lock:
            for reading in readings:
                again = self._unsaved and self._unsaved[-1][1] == reading
                if not (again and reading.kind in ("warning", "trouble")):
                    self._unsaved.append((now, reading))
            with suppress(JournalError):
                self._save_readings()
            return not self._unsaved

    def retry(self) -> int:
        """Tries the disk again if it has been refusing. Returns how many readings still wait."""
        if self._fault:
            with suppress(JournalError), self._lock:
                self._save_readings()
                self._save(Entries(self._standing))
        return len(self._unsaved)

    @contextmanager
    def _entering(self) -> Iterator[Entries]:
        with self._lock:
            self._save_readings()  # they came first
            entries = Entries(self._standing, self._payout_alert)
            yield entries
            self._save(entries)

    def _enter(self, entries: Entries, command: Command, request: Request, cause: str = "") -> None:
        game, caller, approver = self._standing.game, request.caller, request.approver
        request.check_fresh(self._standing)
        authorize(game, command, caller, approver, self._dealer_repairs)
        detail = Detail(
            approver=approver.name if approver else "",
            handover=self._consoles.handover(game, command, caller),
            cause=cause,
        )
        entries.command(self._origin(caller, request.key), command, detail)
        if isinstance(command, commands.Close):
            # These are commands of their own, since in a log the stakes stand through `close`.
            for seat in game.round.wagers:
                entries.command(self._origin(caller), commands.Leave(seat))
        if isinstance(command, commands.Adjust):
            with self._journal.reading() as archive:
                check_adjustment(archive, self.id, command)
        if isinstance(command, commands.Shuffle | commands.Close):
            self._setup.apply_rules(entries, self._system())

    def _is_a_retry(self, request: Request) -> bool:
        with self._journal.reading() as archive:
            return bool(request.key and archive.record_for(self.id, request.key))

    def _was_sent(self, command: Command, key: str | None) -> bool:
        if key is None:
            return False
        with self._journal.reading() as archive:
            return was_sent(archive, self.id, key, command)

    def _save_readings(self) -> None:
        if not self._unsaved:
            return
        entries = Entries(self._standing, self._payout_alert)
        pictures = []
        for time_ms, reading in self._unsaved:
            handover = self._consoles.handover_by_reader(entries.standing.game)
            take(entries, Origin(time_ms, "reader", "reader"), reading, self._withheld, handover)
            if reading.picture and reading.kind == "card":
                pictures.append((entries.standing.game.serial, reading.picture))
        self._save(entries)
        self._unsaved.clear()
        for ref in list(self._withheld)[:-_MOST_WITHHELD]:
            del self._withheld[ref]
        for serial, picture in pictures:
            self._pictures.keep(self.id, serial, picture)

    def _save(self, entries: Entries) -> None:
        if self._fault:
            text = "The disk refused a record, and is taking them again."
            entries.note(self._system(), "alert", text, Detail(alerts=("disk",)))
        if not entries.changes:
            return
        coming = self._snapshot(entries.standing)
        try:
            self._journal.append(entries.changes, meanwhile=partial(self._hub.prepare, coming))
        except JournalError as error:
            self._show_fault(str(error))
            raise
        self._standing, self._fault = entries.standing, None
        self._hub.publish(coming)
        for change in entries.changes:
            if isinstance(change.command, commands.Replace):
                follow_replacement(self._withheld, change.before.game, change.command)

    def _show_fault(self, fault: str) -> None:
        if fault != self._fault:
            _log.error("Table %s is stopped, and keeps its readings: %s", self.id, fault)
            self._fault = fault
            self._hub.publish(self._snapshot(self._standing, fault))

    def _snapshot(self, standing: Standing, fault: str | None = None) -> Snapshot:
        return Snapshot(standing, fault, self._setup.next_rules(standing))

    def _origin(self, caller: Caller, key: str | None = None) -> Origin:
        return Origin(self._clock(), caller.name, caller.source, key)

    def _system(self) -> Origin:
        return Origin(self._clock(), "system", "system")
