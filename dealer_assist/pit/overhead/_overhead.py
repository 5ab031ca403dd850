"""Records what a table's overhead camera sees, as the camera's own commands and notes."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Literal

from dealer_assist.game import Command, Message, Table, commands
from dealer_assist.journal import Handover, JournalError, Origin, TableState, kinds, pack
from dealer_assist.pit._batch import Batch
from dealer_assist.pit._errors import RetiredError
from dealer_assist.pit.overhead._watch import Watch
from firmware_bridge import Felt

Moment = tuple[int, Literal["closed", "settled"]]
"""A round's number, and what has just happened in it: its betting closed, or it settled."""


class Overhead:
    """Any thread but the table's own may call `see`, `lose` and `tick`, which take its lock."""

    def __init__(
        self,
        recording: Callable[[], AbstractContextManager[Batch]],
        clock: Callable[[], int],
        handover: Callable[[Table], Handover | None],
    ) -> None:
        self._recording, self._clock, self._handover = recording, clock, handover
        self._felt: Felt | None = None
        self.watch: Watch | None = None
        self._moments: set[Moment] = set()

    def see(self, felt: Felt) -> list[Moment]:
        """Takes the felt as it now lies. Gives the moments that are worth a picture."""
        self._felt = felt
        return self.tick()

    def lose(self, why: str) -> None:
        """Says that the camera gives no picture."""
        self.see(Felt({}, {}, {}, blind=why))

    def tick(self) -> list[Moment]:
        """Looks again, since the table may have changed, or a wait may be over."""
        try:
            with self._recording() as batch:
                if self._felt is None or batch.state.overhead.camera == "none":
                    return []
                self._look(batch, self._felt)
                moments = self._new_moments(batch.state)
        except (JournalError, RetiredError):
            self.watch = None  # What it acted on wasn't saved. The felt is still there to be read.
            return []
        return moments

    def forget(self) -> None:
        """Call this, under the table's lock, when the camera is changed."""
        self._felt = self.watch = None

    def overrule(self) -> bool:
        """Call this, under the table's lock, when the dealer says that the screen is right.

        It returns false if the camera has another question, for which the amounts must still wait.
        """
        is_blind = self._felt is None or bool(self._felt.blind)
        return self.watch is None or self.watch.overrule() or is_blind

    def _look(self, batch: Batch, felt: Felt) -> None:
        regains_sight = self.watch is None or batch.state.overhead.camera == "blind"
        self._note_sight(batch, felt.blind)
        game = batch.state.game
        if game.was_closed and not game.is_open:
            self.watch = None
            return
        if felt.blind:
            return
        if regains_sight:
            self._watch_for(batch.state, felt).regain_sight(felt, batch.state)
        while self._step(batch, felt):
            pass

    def _step(self, batch: Batch, felt: Felt) -> bool:
        """Returns whether it played a command, after which there may be more to do."""
        watch, now_ms = self._watch_for(batch.state, felt), self._clock()
        for called_for in watch.see(felt, batch.state, now_ms):
            if isinstance(called_for, Message):
                batch.note(self._origin(), kinds.Alert(alerts=("chips-moved",)), called_for)
            else:
                self._play(batch, called_for)
                return True
        watch.compare(felt, batch.state, now_ms)
        self._note_doubt(batch, watch, felt)
        if verdict := watch.verdict(batch.state, now_ms):
            batch.note(self._origin(), kinds.FeltCompared(verdict=verdict))
        if command := watch.command(felt, batch.state, now_ms):
            self._play(batch, command)
        return command is not None

    def _watch_for(self, state: TableState, felt: Felt) -> Watch:
        # New rules clear the seats, so the chips have to be looked at afresh.
        if self.watch is None or not self.watch.is_of(state.game.round):
            self.watch = Watch(state, felt, self.watch)
        return self.watch

    def _play(self, batch: Batch, command: Command) -> None:
        is_a_card = isinstance(command, commands.Draw)
        handover = self._handover(batch.state.game) if is_a_card else None
        batch.command(self._origin(), command, kinds.Command(handover=handover))

    def _note_sight(self, batch: Batch, blind: str) -> None:
        state = batch.state
        camera: kinds.CameraState = "blind" if blind else "watching"
        if (camera, pack(blind).text) != (state.overhead.camera, state.overhead.message.text):
            alert = "reader" if state.reader == "none" else "witness-blind"
            alerts = (alert,) if blind and state.game.is_open else ()
            batch.note(self._origin(), kinds.OverheadStatus(state=camera, alerts=alerts), blind)

    def _note_doubt(self, batch: Batch, watch: Watch, felt: Felt) -> None:
        doubt = batch.state.overhead.doubt
        if not watch.doubts:
            if doubt and not watch.differences:
                batch.note(self._origin(), kinds.FeltCompared(verdict="resolved"))
            return
        hands, message, asks_tie = watch.hands, watch.doubts[0].message, watch.doubts[0].asks_tie
        # An empty box may hide a card, or hold a leftover's twin, so no repair may rest on it.
        playing = {*batch.state.game.round.wagers, "dealer"}
        in_view = set() if hands.leftovers else playing - hands.hidden
        seen = tuple(
            (hand, cards) for hand, cards in hands.dealt.items() if cards or hand in in_view
        )
        ties = tuple(
            seat for seat, spot in felt.ties.items() if spot.has_chips and seat not in playing
        )
        if not doubt or (doubt.hands, doubt.ties, doubt.message.text) != (seen, ties, message):
            alerts = () if doubt and doubt.asks_tie == asks_tie else ("felt-differs",)
            compared = kinds.FeltCompared(
                verdict="differs", hands=seen, ties=ties, asks_tie=asks_tie, alerts=alerts
            )
            batch.note(self._origin(), compared, message)

    def _new_moments(self, state: TableState) -> list[Moment]:
        round = state.game.round
        reached: list[Moment] = []
        if round.phase != "betting":
            reached.append((round.number, "closed"))
        # A shoe reads the last card before it lands, so the picture waits as the amounts do.
        if round.phase == "settled" and not state.overhead.holds_back(round):
            reached.append((round.number, "settled"))
        new = [moment for moment in reached if moment not in self._moments]
        self._moments = set(reached)
        return new if state.overhead.camera == "watching" else []

    def _origin(self) -> Origin:
        return Origin(self._clock(), "camera", "camera")
