"""Remembers the cards that each box has been dealt in one round.

Until the dealer has a card, a box holds just what lies in it, so a card that is put down and
moved on leaves no trace. After that a card stays in its hand when it is taken away, as losers' are.
A war card that is taken back before the result was a slip, and leaves no trace either.
"""

from collections.abc import Iterable

from dealer_assist.game import UNREAD, Card, Round
from firmware_bridge import Felt, Hand

Cards = tuple[Card, ...]


class Hands:
    def __init__(self, leftovers: Iterable[Card] = ()) -> None:
        """`leftovers` are an earlier round's cards, which are ignored until they have all gone."""
        self.dealt: dict[Hand, Cards] = {}
        self.lying: dict[Hand, Cards] = {}
        self.hidden: set[Hand] = set()
        self.leftovers = [card for card in leftovers if card != UNREAD]
        self.is_complete = False  # Every seat and the dealer have had a card.
        self.is_cleared = False  # The round's cards have gone, and later ones aren't its own.
        self.emptied: set[Hand] = set()  # boxes whose cards have been taken away
        self._on_trust: dict[Hand, Cards] = {}
        self._copies: dict[Hand, int] = {}  # of its card on the felt, when that was last in view

    def trust(self, felt: Felt, round: Round) -> None:
        """Takes the screen's word for the boxes that were emptied while the camera was blind."""
        self._on_trust = {
            hand: cards
            for hand, cards in face_up(round).items()
            if hand in felt.boxes and not felt.boxes[hand].cards
        }
        self.dealt |= self._on_trust

    def see(self, felt: Felt, round: Round, *, has_result: bool) -> None:
        """`has_result` says that the screen shows a result, and that it isn't in doubt."""
        if self.is_cleared:
            return
        if not any(is_among(card, self.leftovers) for card in all_cards(felt)):
            self.leftovers = []
        self.hidden = {hand for hand, box in felt.boxes.items() if box.is_hidden}
        self.lying = {
            hand: tuple(card for card in box.cards if not is_among(card, self.leftovers))
            for hand, box in felt.boxes.items()
        }
        if self.is_complete:
            self._follow(round)
            return
        gone = self._on_trust | self._collected(felt, round)
        self.dealt = {hand: cards or gone.get(hand, ()) for hand, cards in self.lying.items()}
        playing: list[Hand] = [*round.wagers, "dealer"]
        has_all = all(self.dealt.get(hand) != () for hand in playing)
        # The camera may have missed a card that the dealer then keyed, or vouched for.
        is_dealt = has_all or (has_result and any(self.dealt.values()))
        is_in_place = has_result or "dealer" not in self.hidden
        self.is_complete = is_dealt and round.phase != "betting" and is_in_place

    def _collected(self, felt: Felt, round: Round) -> dict[Hand, Cards]:
        """A quick dealer takes a loser's card before the camera has a clear view of their own."""
        for hand, cards in self.lying.items():
            if cards and hand not in self.hidden:
                self._copies[hand] = _copies_of(cards[0], felt)
        seats: set[Hand] = set()
        if self.lying["dealer"] or "dealer" in self.hidden:
            seats |= round.wagers.keys() & felt.bets.keys()
        # At a seat with no bet spot, a card that goes any sooner may have been laid by mistake.
        if self.lying["dealer"]:
            seats |= felt.boxes.keys() - {"dealer", *felt.bets}
        return {
            seat: cards
            for seat in seats
            if (cards := self.of(seat))
            if _copies_of(cards[0], felt) < self._copies.get(seat, 1)  # Otherwise it has moved.
        }

    def _follow(self, round: Round) -> None:
        shown = face_up(round)
        own = [card for hand, cards in shown.items() for card in self.of(hand)[: len(cards)]]
        own += [card for cards in shown.values() for card in cards]
        own = [card for card in own if card != UNREAD]
        on_the_felt = [card for cards in self.lying.values() for card in cards]
        # If none of the round's cards could be read, any card may be one of them.
        if not any(is_among(card, own or [UNREAD]) for card in on_the_felt):
            self.is_cleared = True
            self.lying, self.hidden = dict.fromkeys(self.lying, ()), set()
            self.dealt = {hand: self._kept(round, hand) for hand in self.dealt}
            return
        finished = self._finished(round, shown)
        for hand, lying in self.lying.items():
            kept = self._kept(round, hand)
            if kept and not lying:
                self.emptied.add(hand)
            remembered = kept[:1] if self._was_taken_back(round, hand) else kept
            if hand in finished:
                # The dealer sweeps the round's cards through other boxes, and may leave them there.
                count = len(shown.get(hand, ()))
                others = tuple(card for card in lying if not is_among(card, own))
                # While a tie is undecided, a twin that was seen here may have been a war card.
                earlier = tuple(
                    card
                    for card in remembered[count:]
                    if round.layout.undecided or not is_among(card, own)
                )
                self.dealt[hand] = kept[:count] + (others or earlier)
            elif len(lying) < len(kept) and all(is_among(card, kept) for card in lying):
                self.dealt[hand] = remembered
            else:
                self.dealt[hand] = lying

    def _finished(self, round: Round, shown: dict[Hand, Cards]) -> set[Hand]:
        """Gives the hands that are checked and await no card, so none can replace their own."""
        if (round.phase == "settled" or not self.lying["dealer"]) and self.confirm(shown):
            return set(self.lying)
        first_deal = {hand: cards[:1] for hand, cards in shown.items()}
        if round.phase == "dealing" or not self.confirm(first_deal):
            return set()
        in_play = (*round.layout.undecided, *round.layout.warring)
        finished: set[Hand] = {seat for seat in round.wagers if seat not in in_play}
        # With no tied card left in view, more cards in the dealer's box are the sweep.
        may_be_war = self.is_war(round) or any(
            self.lying.get(seat) and seat not in self.hidden for seat in round.layout.undecided
        )
        return finished if may_be_war else {*finished, "dealer"}

    def is_war(self, round: Round) -> bool:
        """Whether any seat has gone to war, by a key or by its second card."""
        has_keyed = any(decision.war for decision in round.decisions.values())
        return has_keyed or any(len(self.of(seat)) > 1 for seat in round.layout.undecided)

    def _was_taken_back(self, round: Round, hand: Hand) -> bool:
        """Whether a war card that has left this box was taken back, and not collected.

        A loser's cards are collected together, and only after the dealer has a war card.
        """
        if round.phase == "settled":
            return False
        dealer_has_none = len(self.lying["dealer"]) == 1 and "dealer" not in self.hidden
        return dealer_has_none or self.lying[hand] == self.of(hand)[:1]

    def _kept(self, round: Round, hand: Hand) -> Cards:
        """A card that had no business in a box is forgotten once it is taken away."""
        if hand != "dealer" and hand not in round.wagers:
            return ()
        tied = round.layout.tied
        may_be_at_war = round.phase == "dealing" or hand in tied or (hand == "dealer" and tied)
        return self.of(hand)[: 2 if may_be_at_war else 1]

    def of(self, hand: Hand) -> Cards:
        return self.dealt.get(hand, ())

    def confirm(self, shown: dict[Hand, Cards]) -> bool:
        """Whether the camera has read each of these cards' ranks in its place."""
        return all(
            ranks(self.of(hand)[: len(cards)]) == ranks(cards) for hand, cards in shown.items()
        )


def face_up(round: Round) -> dict[Hand, Cards]:
    """Gives the cards that the screen shows in each hand."""
    shown: dict[Hand, Cards] = {}
    for place, card in zip(round.layout.places, round.cards, strict=False):
        if place.to != "burn":
            hand: Hand = place.seat or "dealer"
            shown[hand] = (*shown.get(hand, ()), card)
    return shown


def all_cards(felt: Felt) -> list[Card]:
    return [card for box in felt.boxes.values() for card in box.cards]


def _copies_of(card: Card, felt: Felt) -> int:
    return sum(is_among(card, [other]) for other in all_cards(felt))


def ranks(cards: Cards) -> str:
    return "".join(card[0] for card in cards)


def ranks_differ(one: Card, other: Card) -> bool:
    """Suits decide no bet, and a small suit is what a camera reads worst."""
    return UNREAD not in (one, other) and one[0] != other[0]


def is_among(card: Card, cards: Iterable[Card]) -> bool:
    """Whether it may be one of these. A rank or a suit that wasn't read may be any."""
    return any(
        all(
            mine == theirs or "?" in (mine, theirs)
            for mine, theirs in zip(card, other, strict=True)
        )
        for other in cards
    )
