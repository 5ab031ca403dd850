"""One moment of a table, and its JSON for the staff and for the players.

Whatever a screen or a program learns of a table's present comes from here or from `_screen.py`,
and neither lets a secret card through.
"""

from functools import cached_property

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from dealer_assist.game import Phase, as_decimal, legal, result_of
from dealer_assist.journal import LiveRound, PackedMessage, ReaderState, TableState, live_round
from dealer_assist.pit._minimums import is_excused
from dealer_assist.pit._screen import NoticeView, OverheadView, Screen, screen_of
from dealer_assist.pit.overhead import repair_for

_encode = msgspec.json.Encoder().encode


class StatePayload(Struct):
    """What docs/api.md calls a STATE. Every field but `screen` is a promise."""

    table: str
    seq: int
    time_ms: int  # of the latest change
    phase: Phase
    reader: ReaderState
    held: int
    round: LiveRound | None
    fault: str | None
    stale: bool
    heard_ms: int | None
    screen: Screen


class Snapshot(Struct, frozen=True, dict=True):
    """Its JSON is made once, however many screens want it, and never on the table's thread."""

    state: TableState
    fault: PackedMessage | None = None  # why nothing can be saved
    next_rules: str = ""
    # These three are for a table that another machine runs.
    machine: str | None = None
    stale: bool = False  # That machine isn't answering.
    heard_ms: int | None = None  # when it last did

    @cached_property
    def for_staff(self) -> bytes:
        payload, state = self._payload(), self.state
        screen = payload.screen
        screen.legal = legal(state.game)
        screen.kept_minimums = {seat: as_decimal(least) for seat, least in state.kept_minimums}
        screen.excused = is_excused(state)
        screen.notices = [NoticeView.of(notice) for notice in state.notices]
        if (overhead := state.overhead).camera != "none":
            differs, has_repair = bool(overhead.doubt), bool(repair_for(state))
            asks_tie = overhead.doubt.asks_tie if overhead.doubt else None
            screen.overhead = OverheadView(
                overhead.camera,
                overhead.message,
                overhead.was_unseen,
                differs,
                has_repair,
                asks_tie,
            )
            if overhead.doubt:
                screen.notices.insert(0, NoticeView("trouble", "felt", overhead.doubt.message))
        screen.reader_message = state.reader_message
        screen.fault_message = self.fault
        screen.next_rules = self.next_rules
        return _encode(payload)

    @cached_property
    def for_players(self) -> bytes:
        """The players are told of no alert, since `unshuffled` would tell them what is coming."""
        payload = self._payload()
        payload.round = payload.round and replace(payload.round, alerts=())
        payload.fault = payload.fault and "the table is paused"
        payload.screen.dealer = ""
        return _encode(payload)

    def _payload(self) -> StatePayload:
        state, game = self.state, self.state.game
        is_dealt = game.phase != "betting"
        return StatePayload(
            state.table,
            state.seq,
            state.time_ms,
            game.phase,
            state.reader,
            game.round.held,
            live_round(result_of(game.round), in_doubt=state.in_doubt) if is_dealt else None,
            self.fault.text if self.fault else None,
            self.stale,
            self.heard_ms,
            screen_of(state),
        )
