"""Finds where the felt and the screen differ, beyond a card that is on its way."""

from collections.abc import Collection, Iterator
from itertools import zip_longest
from typing import Literal, NamedTuple

from dealer_assist.game import Message, Round
from dealer_assist.pit.overhead._hands import Hands, face_up, ranks_differ
from firmware_bridge import BetSpot, Felt, Hand

Kind = Literal[
    "other-card",  # The box holds another rank than the screen shows.
    "no-bet",  # A seat that isn't playing has a card.
    "spare-card",  # The box has a card more than the round has a place for.
    "skipped",  # The dealer has their card, and this seat hasn't.
    "put-back",  # A seat that has surrendered has its card again.
    "not-read",  # The box has a card that the shoe hasn't reported.
    "not-laid",  # The screen has a card that hasn't reached its box.
    "leftovers",  # New cards lie beside those of the last round.
    "found-lying",  # Cards were dealt while the camera wasn't looking.
    "tie-unseen",  # The tie spot was hidden when betting closed, and hasn't borne the screen out.
    "tie-or-print",  # The screen has the camera's guess at whether a tie spot shows chips or print.
]

# A difference becomes a doubt once it has lasted so long. A dealer puts a slip right within a
# second, a camera in a shoe may take longer to name a card, and a last card is often held up.
_PATIENCE_MS: dict[Kind, int] = {"not-read": 2000, "tie-unseen": 3000, "not-laid": 6000}
_USUAL_PATIENCE_MS = 1000


class Difference(NamedTuple):
    kind: Kind
    hand: Hand = "dealer"
    card: int = 0  # 0 is the hand's first card, and 1 is its war card.

    @property
    def patience_ms(self) -> int:
        return _PATIENCE_MS.get(self.kind, _USUAL_PATIENCE_MS)

    @property
    def asks_tie(self) -> int | None:
        """The seat whose tie wager only the dealer can tell of, if that is all that is amiss."""
        is_a_question = self.kind in ("tie-unseen", "tie-or-print")
        return self.hand if is_a_question and self.hand != "dealer" else None

    @property
    def message(self) -> Message:
        box = Message("dealers-box", "The dealer's box")
        if self.hand != "dealer":
            box = Message("seats-box", "Seat %(seat)s", seat=self.hand)
        match self.kind:
            case "other-card":
                return Message("felt-other-card", "%(box)s has another card on the felt.", box=box)
            case "no-bet":
                return Message("felt-no-bet", "%(box)s has a card, but isn't playing.", box=box)
            case "spare-card":
                return Message("felt-spare-card", "%(box)s has a card too many.", box=box)
            case "skipped" | "not-laid":
                return Message("felt-no-card", "%(box)s lacks a card on the felt.", box=box)
            case "put-back":
                return Message(
                    "felt-put-back", "%(box)s has surrendered, but its card is back.", box=box
                )
            case "not-read":
                return Message("felt-not-read", "%(box)s has a card that the shoe missed.", box=box)
            case "leftovers":
                return Message("felt-leftovers", "The last round's cards are still on the felt.")
            case "found-lying":
                return Message("felt-found-lying", "These cards were laid unseen by the camera.")
            case "tie-unseen" | "tie-or-print":
                return Message(
                    "felt-tie-unknown",
                    "The camera can't tell whether seat %(seat)s has a tie wager.",
                    seat=self.hand,
                )


def wrong_cards(round: Round, hands: Hands, may_yet_play: Collection[int]) -> Iterator[Difference]:
    """Finds what is wrong whoever reads the cards."""
    shown = face_up(round)
    for hand, dealt in hands.dealt.items():
        plays = hand == "dealer" or hand in round.wagers or hand in may_yet_play
        for number, (seen, card) in enumerate(zip_longest(dealt, shown.get(hand, ()))):
            if seen and card and ranks_differ(seen, card):
                yield Difference("other-card", hand, number)
            elif seen and not plays:
                yield Difference("no-bet", hand, number)
            elif seen and not card and not _has_a_place(round, hands, hand, number):
                yield Difference("spare-card", hand, number)
    out_of_sight = hands.hidden | unseen_twins(round, hands)
    for number, seats in enumerate((round.wagers, round.layout.warring)):
        for seat in seats:
            is_in_view = seat in hands.dealt and seat not in out_of_sight
            lacks_it = len(hands.of(seat)) <= number < len(hands.of("dealer"))
            if is_in_view and lacks_it and seat not in may_yet_play:
                yield Difference("skipped", seat, number)
    for seat, decision in round.decisions.items():
        is_back = seat in hands.emptied and hands.lying[seat][:1] == hands.of(seat)[:1]
        if is_back and seat in round.layout.tied and not decision.war:
            yield Difference("put-back", seat)


def not_read(round: Round, hands: Hands) -> Iterator[Difference]:
    """Finds the cards that only the felt has. While a tie is undecided, the screen holds them."""
    shown = face_up(round)
    waits = round.phase == "deciding" or round.held
    for hand, dealt in hands.dealt.items():
        if not waits and len(dealt) > (count := len(shown.get(hand, ()))):
            yield Difference("not-read", hand, count)


def not_laid(round: Round, hands: Hands) -> Iterator[Difference]:
    """Finds the cards that only the screen has. A seat with no box is never waited for."""
    for hand, cards in face_up(round).items():
        if hand in hands.dealt and len(cards) > len(hands.of(hand)):
            yield Difference("not-laid", hand, len(cards) - 1)


def unseen_twins(round: Round, hands: Hands) -> set[Hand]:
    """Gives the hands whose war card may be lying on its twin, which looks only nudged."""
    return {
        hand
        for hand, (first, *war_card) in face_up(round).items()
        if war_card == [first] and len(hands.of(hand)) == 1
    }


def doubtful_ties(round: Round, felt: Felt) -> Iterator[Difference]:
    """The cards show a wrong guess at a bet spot, but nothing shows one at a tie spot."""
    for seat, wager in round.wagers.items():
        spot = felt.ties.get(seat, BetSpot())
        if spot.is_doubtful and spot.has_chips == (wager.tie != 0):
            yield Difference("tie-or-print", seat)


def _has_a_place(round: Round, hands: Hands, hand: Hand, number: int) -> bool:
    if number != 1:
        return number == 0
    layout = round.layout
    if round.phase in ("betting", "dealing"):  # The felt may be at war while a `??` awaits its key.
        return bool(hands.of("dealer"))
    at_war = (*layout.undecided, *(seat for seat in layout.tied if _went_to_war(round, seat)))
    return bool(at_war) if hand == "dealer" else hand in at_war


def _went_to_war(round: Round, seat: int) -> bool:
    return seat in round.decisions and round.decisions[seat].war
