"""A running table, as people and programs use it. `_writer.py` says how its records are saved."""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

from msgspec.structs import replace

from dealer_assist.game import (
    Command,
    IllegalError,
    Message,
    WagerName,
    commands,
    play,
    without_secrets,
)
from dealer_assist.journal import (
    CarriedOut,
    Origin,
    TableState,
    kinds,
)
from dealer_assist.pit._access import Caller, authorize, needs_supervisor
from dealer_assist.pit._batch import Batch
from dealer_assist.pit._minimums import as_chosen
from dealer_assist.pit._readings import twin_of_repeat
from dealer_assist.pit._request import Request, check_adjustment, was_sent
from dealer_assist.pit._screen import Screen, screen_of
from dealer_assist.pit._snapshot import Snapshot
from dealer_assist.pit._stuck import check_room
from dealer_assist.pit._writer import TableWriter
from dealer_assist.pit.overhead import offered_repair
from dealer_assist.pit.reports import VARIANCE_ALERT, variance_alerts
from dealer_assist.pit.tray import Clerk
from dealer_assist.shoelog import tray_commands, write_command

_TRUE_TWIN = Message("true-twin", "A true twin was taken for a repeat")
_MATCHES_THE_FELT = Message("matches-the-felt", "To match the felt, as the overhead camera saw it")


class Preview(NamedTuple):
    seq: int  # Send this with the command, to get exactly what was previewed.
    needs_supervisor: bool
    after: Screen  # A card that is secret now is `??` here, wherever it would go.


class RunningTable(TableWriter):
    def watched_by(self, caller: Caller) -> AbstractContextManager[None]:
        """Gives a context to stay in for as long as the caller has this table's console open."""
        return self._consoles.opened_by(caller.name, self._state.game)

    def send(self, command: Command, request: Request) -> Snapshot:
        """Plays a person's or a program's command, and returns once it is on disk."""
        request.caller.require("dealer")
        if isinstance(command, commands.Relief):
            command = commands.Relief(request.caller.name)
        if isinstance(command, commands.SetRules):
            command = commands.SetRules(self._setup.fitted(command.rules))
        with self._recording() as batch:
            if self._was_sent(command, request):
                pass
            elif isinstance(command, tray_commands.TrayCommand):
                self._add_tray_command(batch, command, request)
            else:
                self._add_command(batch, command, request)
        return self._hub.snapshot(self.id)

    def preview(self, command: Command, caller: Caller) -> Preview:
        """Shows what a command would do, without doing it."""
        caller.require("dealer")
        state = self._state
        after = without_secrets(state.game)
        for move in tray_commands.moves_of(command, after):
            after = play(after, move).table
        supervised = needs_supervisor(state.game, command, self._config.dealer_repairs)
        return Preview(state.seq, supervised, screen_of(TableState(self.id, game=after)))

    def preview_match(self, caller: Caller) -> Preview:
        """Shows what `match_felt` would do, without doing it."""
        caller.require("dealer")
        state = self._state
        after, supervised = without_secrets(state.game), False
        for command in offered_repair(state):
            supervised |= needs_supervisor(after, command, self._config.dealer_repairs)
            after = play(after, command).table
        return Preview(state.seq, supervised, screen_of(TableState(self.id, game=after)))

    def match_felt(self, request: Request) -> None:
        """Makes the screen match what the overhead camera sees, by ordinary corrections."""
        request.caller.require("dealer")
        with self._recording() as batch:
            if self._is_a_retry(request):
                return
            request.check_fresh(self._state)
            self._add_corrections(batch, offered_repair(self._state), request, _MATCHES_THE_FELT)

    def put_back(self, request: Request, reason: str = _TRUE_TWIN) -> None:
        """Counts the latest repeat after all, because it was really the twin of the card before."""
        request.caller.require("dealer")
        with self._recording() as batch:
            if self._is_a_retry(request):
                return  # A retry would otherwise put back another twin.
            self._add_command(batch, twin_of_repeat(self._state, reason), request, puts_back=True)

    def felt_checked(self, request: Request) -> None:
        """Records that the felt matches the screen, which clears the notices."""
        request.caller.require("dealer")
        with self._recording() as batch:
            request.check_fresh(self._state)
            state = self._state
            overhead = state.overhead
            is_asked_for = state.troubles or state.is_stuck or overhead.doubt
            if (is_asked_for or overhead.holds_back(state.game.round)) and self.overhead.overrule():
                batch.note(self._by(request.caller), kinds.FeltChecked())

    def carried_out(
        self, request: Request, wagers: Collection[tuple[int, WagerName]] | None = None
    ) -> None:
        """Records which of the console's instructions are done. With no `wagers`, all are."""
        request.caller.require("dealer")
        with self._recording() as batch:
            if self._is_a_retry(request):
                return  # A retry would otherwise answer for the instructions that came next.
            request.check_fresh(self._state)
            round, dues = self._state.to_settle
            waiting = [due.call.key for due in dues]
            if not waiting or not set(wagers or ()) <= set(waiting):
                raise IllegalError(
                    Message(
                        "no-such-instruction",
                        "no such instruction is waiting to be carried out: look again",
                    )
                )
            done = tuple(key for key in waiting if wagers is None or key in wagers)
            answer = kinds.Answer(carried_out=CarriedOut(round.number, done))
            batch.note(self._by(request.caller, request.key), answer)

    def discard_displaced(self, request: Request) -> None:
        """Takes out every held card that was burned or face up before a repair."""
        request.caller.require("dealer")
        with self._recording() as batch:
            if self._is_a_retry(request):
                return
            request.check_fresh(self._state)
            serials = self._state.game.round.serials
            # The last card goes first, so that the others keep their positions.
            discards = [
                commands.Discard(serials.index(serial) + 1)
                for serial in reversed(self._state.displaced)
            ]
            reason = Message("burned-or-shown", "It had been burned or shown")
            self._add_corrections(batch, discards, request, reason)

    def keep_minimums(self, caller: Caller, seats: list[int]) -> None:
        """Lets these seats, and no others, keep the minimum from before it rose."""
        caller.require("supervisor")
        with self._recording() as batch:
            batch.note(self._by(caller), as_chosen(self._state, seats))

    def call_floor(self, caller: Caller) -> None:
        caller.require("dealer")
        with self._recording() as batch:
            batch.note(self._by(caller), kinds.Alert(alerts=("floor-call",)))

    def _add_command(
        self, batch: Batch, command: Command, request: Request, *, puts_back: bool = False
    ) -> None:
        game, caller, approver = self._state.game, request.caller, request.approver
        request.check_fresh(self._state)
        check_room(game, command)
        authorize(game, command, caller, approver, self._config.dealer_repairs)
        detail = kinds.Command(
            approver=approver.name if approver else "",
            handover=self._consoles.handover(game, command, caller),
            puts_back="repeat" if puts_back else "",
        )
        batch.command(self._by(caller, request.key), command, detail)
        if isinstance(command, commands.Close):
            # The seats leave by commands of their own, since in a log the stakes outlast `close`.
            for seat in game.round.wagers:
                batch.command(self._by(caller), commands.Leave(seat))
        if isinstance(command, commands.Adjust):
            with self._journal.reading() as history:
                check_adjustment(history, self.id, command)
        if isinstance(command, commands.Shuffle | commands.Close):
            self._setup.apply_rules(batch, self._by_the_system())

    def _add_corrections(
        self, batch: Batch, corrections: Sequence[Command], request: Request, reason: str
    ) -> None:
        """Adds all of them, or raises an error if the request may not make any one."""
        caller, approver, key = request.caller, request.approver, request.key
        detail = kinds.Command(approver=approver.name if approver else "")
        for command in corrections:
            if isinstance(command, commands.WithReason):
                command = replace(command, reason=reason)
            authorize(batch.state.game, command, caller, approver, self._config.dealer_repairs)
            batch.command(self._by(caller, key), command, detail)
            key = None  # A key may stand for only one record.

    def _add_tray_command(
        self, batch: Batch, command: tray_commands.TrayCommand, request: Request
    ) -> None:
        state, caller = self._state, request.caller
        request.check_fresh(state)
        with self._journal.reading() as history:
            note = Clerk(history, state, self._config.chip_values).note_for(command, request)
            differences = variance_alerts(history, self.id, note, self._config.variance_allowed)
        moves = tray_commands.moves_of(command, state.game)
        if commands.Next() in moves:  # The round closes first, so that it falls before the count.
            batch.command(self._by(caller), commands.Next())
        batch.note(self._by(caller, request.key), note, write_command(command))
        for text in differences:
            batch.note(self._by_the_system(), kinds.Alert(alerts=(VARIANCE_ALERT,)), text)
        if commands.Open() in moves:
            # A dealer who keys the opener takes the table by it. A supervisor with a phone doesn't.
            is_dealing = caller.name == note.dealer
            handover = self._consoles.handover(batch.state.game, commands.Open(), caller)
            detail = kinds.Command(handover=handover if is_dealing else None)
            batch.command(self._by(caller), commands.Open(), detail)
        if commands.Close() in moves:
            self._add_command(batch, commands.Close(), Request(caller))

    def _is_a_retry(self, request: Request) -> bool:
        with self._journal.reading() as history:
            return bool(request.key and history.record_for(self.id, request.key))

    def _was_sent(self, command: Command, request: Request) -> bool:
        if request.key is None:
            return False
        with self._journal.reading() as history:
            return was_sent(history, self.id, request.key, command, request.caller)

    def _by(self, caller: Caller, key: str | None = None) -> Origin:
        return Origin(self._clock(), caller.name, caller.source, key)
