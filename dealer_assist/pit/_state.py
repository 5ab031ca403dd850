"""A table as screens and programs see it. No secret card gets past this module."""

from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import zip_longest

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import asdict, replace

from dealer_assist.game import (
    Call,
    Phase,
    Prompt,
    Round,
    RoundResult,
    Rules,
    Table,
    as_decimal,
    dues,
    legal,
    prompt,
    result_of,
)
from dealer_assist.journal import UNSETTLED, Notice, ReaderState, Standing
from dealer_assist.shoelog import describe_rules

_encode = msgspec.json.Encoder().encode
_NO_WAGER = as_decimal(0)


class SeatView(Struct):
    seat: int
    stake: Decimal | None  # `None`: not recorded
    tie: Decimal | None  # 0.00: no tie wager
    carried: bool
    decision: str | None = None  # war or surrender, while the seat ties
    war_tie: Decimal | None = _NO_WAGER


class PlaceView(Struct):
    """The Nth of these is the round's Nth card, or the place where that will go."""

    to: str  # seat, dealer, burn or held
    seat: int | None
    war: bool
    drawn: bool
    card: str | None  # `None` while it is secret, or not yet drawn


class CallView(Struct):
    """`game.Call` and `game.Due` explain the fields."""

    seat: int
    wager: str
    verb: str
    odds: int
    net: Decimal | None
    returned: Decimal | None
    standing: str = "new"
    was: "CallView | None" = None
    difference: Decimal | None = None
    interim: "CallView | None" = None
    interim_difference: Decimal | None = None


class Felt(Struct):
    number: int
    void: bool
    seats: list[SeatView]
    places: list[PlaceView]
    calls: list[CallView]  # takes before pays; none while a card to spare puts them in doubt


class NoticeView(Struct):
    kind: str
    cause: str
    text: str


class Screen(Struct):
    """What our own pages draw. It is no promise to other programs."""

    shoe: int
    open: bool
    cut: bool
    dealer: str
    limits: tuple[Decimal | None, ...] | None
    rules: Raw
    prompt: Prompt
    felt: Felt
    last: Raw  # the `Felt` of the latest closed round, or null
    legal: list[str] = []
    notices: list[NoticeView] = []
    unsettled: bool = False  # the dealer has yet to say that `last` is settled
    reader_text: str = ""
    next_rules: str = ""  # the configuration's, which wait for the shuffle


class State(Struct):
    table: str
    seq: int
    time_ms: int  # of the latest change
    phase: Phase
    reader: ReaderState
    held: int
    round: RoundResult | None
    fault: str | None  # why nothing can be saved
    stale: bool  # at a pit machine: the table's own machine isn't answering
    heard_ms: int | None  # and when it last did
    screen: Screen


class Snapshot(Struct, frozen=True, dict=True):
    """One moment of a table. It is put into JSON once, by the first screen that wants it."""

    standing: Standing
    fault: str | None = None
    next_rules: str = ""
    machine: str | None = None  # that runs the table, if this one doesn't
    stale: bool = False
    heard_ms: int | None = None

    @cached_property
    def for_staff(self) -> bytes:
        state, standing = self._state(), self.standing
        state.screen.legal = legal(standing.game)
        state.screen.notices = [_notice(it) for it in standing.notices if it != UNSETTLED]
        state.screen.unsettled = UNSETTLED in standing.notices
        state.screen.reader_text = standing.reader_text
        state.screen.next_rules = self.next_rules
        return _encode(state)

    @cached_property
    def for_players(self) -> bytes:
        """With no alert: `unshuffled` would tell them what is coming."""
        state = self._state()
        state.round = state.round and replace(state.round, alerts=())
        state.fault = state.fault and "the table is paused"
        state.screen.dealer = ""
        return _encode(state)

    def _state(self) -> State:
        standing, game = self.standing, self.standing.game
        return State(
            standing.table,
            standing.seq,
            standing.time_ms,
            game.phase,
            standing.reader,
            game.round.held,
            None if game.phase == "betting" else result_of(game.round),
            self.fault,
            self.stale,
            self.heard_ms,
            screen_of(game),
        )


def screen_of(game: Table) -> Screen:
    now = prompt(game)
    return Screen(
        game.shoe.number,
        game.is_open,
        game.shoe.cut,
        game.dealer,
        game.limits and tuple(map(as_decimal, game.limits)),
        _rules(game.rules),
        now,
        felt_of(game.round, in_doubt=now.do == "extra"),
        _closed_felt(_Same(game.last)),
    )


def felt_of(round: Round, *, in_doubt: bool = False) -> Felt:
    return Felt(
        round.number,
        round.void,
        [_seat(round, seat) for seat in round.wagers],
        [
            PlaceView("held", None, False, True, None)
            if place is None
            else PlaceView(
                place.to, place.seat, place.war, bool(card), None if place.to == "burn" else card
            )
            for place, card in zip_longest(round.layout.places, round.cards)
        ],
        [] if in_doubt else _calls(round),
    )


def _seat(round: Round, seat: int) -> SeatView:
    wager = round.wagers[seat]
    view = SeatView(seat, as_decimal(wager.stake), as_decimal(wager.tie), wager.carried)
    if seat in round.layout.tied and (decision := round.decisions.get(seat)):
        view.decision = "war" if decision.war else "surrender"
        view.war_tie = as_decimal(decision.tie)
    return view


def _calls(round: Round) -> list[CallView]:
    views = []
    for due in dues(round):
        views.append(view := _call(due.call))
        view.standing = due.standing
        if due.was:
            view.was, view.difference = _call(due.was), as_decimal(due.difference)
        if due.interim:
            view.interim = _call(due.interim)
            view.interim_difference = as_decimal(due.interim_difference)
    return views


def _call(call: Call) -> CallView:
    net, returned = as_decimal(call.net), as_decimal(call.returned)
    return CallView(call.seat, call.wager, call.verb, call.odds, net, returned)


def _notice(notice: Notice) -> NoticeView:
    return NoticeView(notice.kind, notice.cause, notice.text)


class _Same(Struct, eq=False):
    """Lets a cache know a round by its identity: a closed one never changes."""

    round: Round | None

    def __hash__(self) -> int:
        return id(self.round)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and self.round is other.round


@lru_cache(maxsize=256)
def _closed_felt(closed: _Same) -> Raw:
    return Raw(_encode(felt_of(closed.round) if closed.round else None))


@lru_cache(maxsize=256)
def _rules(rules: Rules) -> Raw:
    extras = {"name": describe_rules(rules), "smallest_chip": as_decimal(rules.smallest_chip)}
    return Raw(_encode(asdict(rules) | extras))
