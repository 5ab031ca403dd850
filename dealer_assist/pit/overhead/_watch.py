"""Follows one round on the felt, and says what should be recorded next."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Generic, TypeVar

from dealer_assist.game import Card, Command, Message, Round, Table, commands
from dealer_assist.journal import TableState, Verdict
from dealer_assist.pit.overhead import _dealing as dealing
from dealer_assist.pit.overhead._differences import (
    Difference,
    doubtful_ties,
    not_laid,
    not_read,
    unseen_twins,
    wrong_cards,
)
from dealer_assist.pit.overhead._hands import Hands, all_cards, face_up, is_among
from dealer_assist.pit.overhead._seats import Seats
from dealer_assist.pit.overhead._sweep import Sweep
from firmware_bridge import Felt, Hand

T = TypeVar("T", bound=Hashable)

_HIDDEN_MS = 3000  # Amounts wait no longer for a box that stays hidden.
_COVERED_SEAT_MS = 1500  # A deal waits no longer for a box under, perhaps, an onlooker's arm.
_WITHDRAWN_MS = 700  # A tied card that is gone for less may only have been picked up.
_SHOWING_MS = 1000  # A settlement stays on the screen for so long, however soon the felt is clear.


class _Stopwatch(Generic[T]):
    """Times how long each of some things has been so without a break."""

    def __init__(self) -> None:
        self._since: dict[T, int] = {}

    def read(self, things: Iterable[T], now_ms: int) -> dict[T, int]:
        self._since = {thing: min(self._since.get(thing, now_ms), now_ms) for thing in things}
        return {thing: now_ms - since for thing, since in self._since.items()}


class Watch:
    def __init__(self, state: TableState, felt: Felt, earlier: "Watch | None") -> None:
        game = state.game
        self._number, self._rules = game.round.number, game.rules
        self.hands: Hands = Hands(self._leftovers(game, felt, earlier))
        swept = face_up(game.last) if game.last and earlier and earlier.hands.is_cleared else {}
        self._sweep = Sweep(card for cards in swept.values() for card in cards)
        self.differences: list[Difference] = []
        self.doubts: list[Difference] = []  # the differences that have lasted
        # Once the dealer has agreed that a tie spot shows only print, that holds in every round.
        bare = {Difference("tie-or-print", s) for s, tie in felt.ties.items() if not tie.has_chips}
        self._overruled: set[Difference] = earlier._overruled & bare if earlier else set()
        self._seats = Seats()
        # These boxes haven't been seen since sight came back.
        self._unwatched: set[Hand] = earlier._unwatched if earlier else set()
        # Cards of a new deal were already lying there when it did.
        self._found_lying: bool = bool(earlier and earlier._found_lying)
        self._was_blind = False  # since betting closed
        self._lasting = _Stopwatch[Difference]()
        self._hidden = _Stopwatch[Hand]()
        self._withdrawn = _Stopwatch[int]()
        self._showing = _Stopwatch[bool]()
        self._dealer_dealt = _Stopwatch[bool]()

    @staticmethod
    def _leftovers(game: Table, felt: Felt, earlier: "Watch | None") -> list[Card]:
        """Gives the last round's cards, if a key closed it before they had left the felt."""
        if not game.last or game.phase != "betting" or (earlier and earlier.hands.is_cleared):
            return []
        last = face_up(game.last)
        cards = [card for cards in last.values() for card in cards]
        if earlier and earlier._number == game.last.number:
            return cards + all_cards(felt)
        # Nobody saw that round close, so these may be a new deal that has a twin or two in it.
        lie_as_dealt = all(
            is_among(card, last.get(hand, ()))
            for hand, box in felt.boxes.items()
            for card in box.cards
        )
        return cards if lie_as_dealt else []

    def is_of(self, round: Round) -> bool:
        return (round.number, round.rules) == (self._number, self._rules)

    def regain_sight(self, felt: Felt, state: TableState) -> None:
        self._unwatched = set(felt.boxes)
        self._was_blind |= state.game.phase != "betting"
        if _has_result(state):
            self.hands.trust(felt, state.game.round)

    def overrule(self) -> bool:
        """The dealer says that the screen is right. Returns whether that answers every doubt.

        Those that it answers aren't raised again. Each tie wager is a question of its own, and the
        dealer wasn't told of a difference that is too new to be a doubt.
        """
        answered = [each for each in self.doubts if each.asks_tie == self.doubts[0].asks_tie]
        self._overruled.update(answered)
        return answered == self.doubts

    def see(self, felt: Felt, state: TableState, now_ms: int) -> Iterator[Command | Message]:
        """Takes the felt in. Gives what its chips call for, as `Seats.see` does."""
        round, hands = state.game.round, self.hands
        felt = self._sweep.left_out_of(felt, round, now_ms)
        hands.see(felt, round, has_result=_has_result(state))
        undealt = self._undealt(felt, round)
        self._found_lying = bool(undealt if self._found_lying else undealt & self._unwatched)
        self._unwatched &= {hand for hand, box in felt.boxes.items() if box.is_hidden}
        if _has_result(state):
            self._seats.close()
        return self._seats.see(felt, round, hands, now_ms)

    def _undealt(self, felt: Felt, round: Round) -> set[Hand]:
        """Gives the boxes that hold cards of a deal which the screen has yet to begin."""
        if self.hands.is_cleared:
            return {hand for hand, box in felt.boxes.items() if box.cards}
        return {hand for hand in felt.boxes if self.hands.of(hand) and round.phase == "betting"}

    def compare(self, felt: Felt, state: TableState, now_ms: int) -> None:
        found = [each for each in self._differences(felt, state) if each not in self._overruled]
        lasted = self._lasting.read(found, now_ms)
        self.differences = found
        in_view = [each for each in found if each.asks_tie or each.hand not in self.hands.hidden]
        ripe = [each for each in in_view if lasted[each] >= each.patience_ms]
        self.doubts = [each for each in found if each in self.doubts or each in ripe]

    def _differences(self, felt: Felt, state: TableState) -> Iterator[Difference]:
        round, hands = state.game.round, self.hands
        yield from wrong_cards(round, hands, self._unknown_seats(felt, state))
        if state.overhead.holds_back(round):
            yield from not_laid(round, hands)
        if state.reader == "online":
            yield from not_read(round, hands)
        elif state.reader == "none":
            if hands.leftovers and any(hands.dealt.values()):
                yield Difference("leftovers")
            if self._found_lying and round.phase == "betting":
                yield Difference("found-lying")
        if not _has_result(state):
            yield from doubtful_ties(round, felt)
            if hands.of("dealer"):
                unseen = self._seats.unseen_ties(felt)
                yield from (Difference("tie-unseen", seat) for seat in unseen)

    def _unknown_seats(self, felt: Felt, state: TableState) -> set[int]:
        """Gives the seats that the camera may yet seat or unseat before it deals the first card."""
        round = state.game.round
        if state.reader != "none" or round.phase != "betting":
            return set()
        seats = set(dealing.seats_without_spots(round, felt))
        return seats if self.hands.of("dealer") else seats | self._seats.undecided(felt)

    def verdict(self, state: TableState, now_ms: int) -> Verdict | None:
        """Judges a result that is held back. Gives `None` while it has to wait."""
        out_of_sight = self.hands.hidden | unseen_twins(state.game.round, self.hands)
        hidden_ms = self._hidden.read(out_of_sight, now_ms)
        if not state.overhead.holds_back(state.game.round):
            self._hidden.read((), now_ms)
            return None
        if all(
            each.kind == "not-laid" and hidden_ms.get(each.hand, 0) >= _HIDDEN_MS
            for each in self.differences
        ):
            return "agrees" if self.hands.confirm(face_up(state.game.round)) else "unseen"
        return None

    def command(self, felt: Felt, state: TableState, now_ms: int) -> Command | None:
        """Gives the next step of play. The camera takes none while anything is amiss."""
        round, hands = state.game.round, self.hands
        is_showing = round.phase == "settled" and not state.in_doubt
        showing_ms = self._showing.read([is_showing], now_ms)[is_showing]
        withdrawn_ms = self._withdrawn.read(dealing.withdrawn(round, hands), now_ms)
        # A question about a tie wager holds back only the dealer's card, which gives the result.
        awaits_seats = round.phase == "betting" or len(face_up(round)) < len(round.wagers)
        if not all(each.asks_tie and awaits_seats for each in self.differences):
            return None
        if is_showing:
            return commands.Next() if hands.is_cleared and showing_ms >= _SHOWING_MS else None
        if command := dealing.unread_card(round, hands) or dealing.war(state.game, felt, hands):
            return command
        # A whole war may have passed while the camera was blind, so then the dealer has to say.
        gone = [seat for seat, lasted in withdrawn_ms.items() if lasted >= _WITHDRAWN_MS]
        if gone and not self._was_blind:
            return commands.Surrender(gone[0])
        return self._deal(felt, state, now_ms) if state.reader == "none" else None

    def _deal(self, felt: Felt, state: TableState, now_ms: int) -> Command | None:
        hands = self.hands
        if self._found_lying and state.game.phase == "betting":
            return None  # The dealer has said that these cards are no deal.
        if unknown := self._unknown_seats(felt, state):
            is_dealt = bool(hands.of("dealer")) and "dealer" not in hands.hidden
            waited_ms = self._dealer_dealt.read([is_dealt], now_ms)[is_dealt]
            may_hide_a_card = any(seat in hands.hidden and not hands.of(seat) for seat in unknown)
            if not is_dealt or (may_hide_a_card and waited_ms < _COVERED_SEAT_MS):
                return None
            if seating := dealing.seating_by_cards(state.game.round, felt, hands, self._seats):
                return seating
        return dealing.next_card(state.game, hands)


def _has_result(state: TableState) -> bool:
    return state.game.phase not in ("betting", "dealing") and not state.in_doubt
