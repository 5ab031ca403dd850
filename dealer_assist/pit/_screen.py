"""Describes a table in the terms that our own pages draw. No secret card gets into these views."""

from decimal import Decimal
from functools import lru_cache
from itertools import zip_longest
from typing import Self

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import asdict

from dealer_assist.game import (
    Call,
    Card,
    Due,
    Place,
    Prompt,
    Round,
    Rules,
    as_decimal,
    dues,
    prompt,
)
from dealer_assist.journal import (
    NO_MESSAGE,
    Ledger,
    Notice,
    PackedMessage,
    TableState,
    needs_confirming,
)
from dealer_assist.shoelog import describe_rules

_encode = msgspec.json.Encoder().encode
_NO_WAGER = as_decimal(0)
_MOST_HELD_PLACES = 100  # A stuck reader can pile up thousands.


class SeatView(Struct):
    seat: int
    stake: Decimal | None  # This is `None` if it wasn't recorded.
    tie: Decimal | None  # This is 0.00 if there is no tie wager.
    carried: bool
    tied: bool
    decision: str | None = None  # war or surrender, while the seat ties
    war_tie: Decimal | None = _NO_WAGER


class PlaceView(Struct):
    """The Nth of these is the round's Nth card, or the place where that will go."""

    to: str  # seat, dealer, burn or held
    seat: int | None
    war: bool
    drawn: bool
    card: str | None  # This is `None` while the card is secret, or not yet drawn.


class CallView(Struct):
    """`game.Call` and `game.Due` explain the fields."""

    seat: int
    wager: str
    verb: str
    odds: int
    net: Decimal | None
    returned: Decimal | None
    if_any: bool
    # "new" is still to be carried out, and "done" has been. Of a "changed" call, only the
    # difference is left to do. A "waiting" one is held back until the dealer answers a question.
    progress: str = "new"
    was: "CallView | None" = None
    difference: Decimal | None = None


class Felt(Struct):
    """One round as it lies on the table."""

    number: int
    void: bool
    in_doubt: bool
    seats: list[SeatView]
    places: list[PlaceView]
    held: int  # `places` lists only the first of very many.
    is_held_back: bool = False  # Nothing is amiss, but the overhead camera has yet to see a card.
    # These three are empty while the round is in doubt, or held back.
    calls: list[CallView] = []  # takes before pays
    asked: list[CallView] = []  # interrupted instructions, which may have been carried out
    suspended: list[CallView] = []  # carried out, but a repair has left the wager undecided


class NoticeView(Struct):
    """A notice without its card, which may be secret."""

    kind: str
    cause: str
    message: PackedMessage

    @classmethod
    def of(cls, notice: Notice) -> Self:
        return cls(notice.kind, notice.cause, notice.message)


class OverheadView(Struct):
    camera: str  # watching or blind
    message: PackedMessage  # why it is blind
    was_unseen: bool  # The result that is showing couldn't be checked.
    differs: bool
    has_repair: bool
    asks_tie: int | None  # It can't tell whether this seat has a tie wager.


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
    unsettled: bool  # The dealer has yet to say that `last` is settled.
    confirm: bool  # The dealer has to say when the instructions showing in mid-round are done.
    displaced: int  # held cards that were burned or face up before a repair
    stuck: bool  # The reader has sent more cards than a round can use.
    retired: bool
    played_ms: int  # when the game last went forward
    # The rest are filled in only for the staff.
    legal: list[str] = []
    kept_minimums: dict[int, Decimal | None] = {}  # by seat
    excused: bool = False  # Only those minimums put the round outside the limits.
    notices: list[NoticeView] = []
    reader_message: PackedMessage = NO_MESSAGE
    overhead: OverheadView | None = None
    fault_message: PackedMessage | None = None
    next_rules: str = ""  # the configuration's rules, if they are waiting for the shuffle


def screen_of(state: TableState) -> Screen:
    game = state.game
    in_mid_round = game.phase in ("deciding", "war")
    felt = _felt(game.round, None if state.in_doubt else state.ledger)
    if felt.in_doubt and not state.is_suspect:
        felt.in_doubt, felt.is_held_back = False, True
    return Screen(
        game.shoe.number,
        game.is_open,
        game.shoe.cut,
        game.dealer,
        game.limits and tuple(map(as_decimal, game.limits)),
        _rules(game.rules),
        prompt(game),
        felt,
        _closed_felt(_ByIdentity(game.last), state.last_ledger),
        state.unsettled,
        in_mid_round and needs_confirming(game.round, state.instructions),
        len(state.displaced),
        state.is_stuck,
        state.retired,
        state.played_ms,
    )


def _felt(round: Round, ledger: Ledger | None) -> Felt:
    """With no ledger the round is in doubt, and its amounts are withheld."""
    places = round.layout.places
    cards = round.cards[: len(places) + _MOST_HELD_PLACES]
    felt = Felt(
        round.number,
        round.void,
        ledger is None,
        [_seat(round, seat) for seat in round.wagers],
        [_place(place, card) for place, card in zip_longest(places, cards)],
        round.held,
    )
    if ledger:
        found = dues(round, ledger.carried_out)
        felt.calls = [_due(due, waits=bool(ledger.asked)) for due in found]
        felt.asked = [_due(due, waits=False) for due in ledger.asked]
        decided = {due.call.key for due in found}
        latest = {call.key: call for call in ledger.carried_out}
        felt.suspended = [_call(call) for key, call in latest.items() if key not in decided]
    return felt


def _place(place: Place | None, card: Card | None) -> PlaceView:
    if place is None:
        return PlaceView("held", None, False, True, None)
    face = None if place.to == "burn" else card
    return PlaceView(place.to, place.seat, place.war, card is not None, face)


def _seat(round: Round, seat: int) -> SeatView:
    wager, tied = round.wagers[seat], seat in round.layout.tied
    view = SeatView(seat, as_decimal(wager.stake), as_decimal(wager.tie), wager.carried, tied)
    if tied and (decision := round.decisions.get(seat)):
        view.decision = "war" if decision.war else "surrender"
        view.war_tie = as_decimal(decision.tie)
    return view


def _due(due: Due, *, waits: bool) -> CallView:
    view = _call(due.call)
    view.progress = "done" if due.done else "waiting" if waits else "changed" if due.was else "new"
    if due.was:
        view.was, view.difference = _call(due.was), as_decimal(due.difference)
    return view


def _call(call: Call) -> CallView:
    net, returned = as_decimal(call.net), as_decimal(call.returned)
    return CallView(call.seat, call.wager, call.verb, call.odds, net, returned, call.if_any)


class _ByIdentity(Struct, eq=False):
    """Lets a cache look a closed round up by its identity, which is safe as it never changes."""

    round: Round | None

    def __hash__(self) -> int:
        return id(self.round)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and self.round is other.round


@lru_cache(maxsize=256)
def _closed_felt(closed: _ByIdentity, ledger: Ledger) -> Raw:
    return Raw(_encode(_felt(closed.round, ledger) if closed.round else None))


@lru_cache(maxsize=256)
def _rules(rules: Rules) -> Raw:
    extras = {"name": describe_rules(rules), "smallest_chip": as_decimal(rules.smallest_chip)}
    return Raw(_encode(asdict(rules) | extras))
