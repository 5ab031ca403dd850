"""The shoe, and what can be told about it from the cards that have come out."""

import re

from msgspec import Struct

from dealer_assist.game._cards import DECK, RANKS, SUITS, Card

_RUN = 6  # this many cards in factory order are no accident
_RUN_TEXT = 2 * _RUN
_ONE_SUIT = re.compile("|".join(suit * _RUN for suit in SUITS))
_WHOLE_CARDS = frozenset(DECK)
_FACTORY_RUNS = frozenset(
    "".join(rank + suit for rank in ranks[start : start + _RUN])
    for suit in SUITS
    for ranks in ("A" + RANKS, RANKS[::-1] + "A")
    for start in range(len(ranks) - _RUN + 1)
)


class Shoe(Struct):
    """Counts only spent cards, so a card that is replaced or discarded was never a copy."""

    number: int = 1
    used: bool = False
    cut: bool = False
    burns_due: int = 0
    burns_called: int = 0  # how many there were, for "burn 2 of 5"
    copies: dict[Card, int] = {}
    last_spent: str = ""  # their codes run together, so that a run can cross rounds

    def check(self, cards: tuple[Card, ...], since: int, decks: int) -> list[str]:
        """The alerts that `cards[since:]` raise, where `cards` are all those still in play."""
        alerts = []
        # Most cards are cleared without counting their twins in play, and most orders by suit.
        copies, safe = self.copies, decks - len(cards) + len(set(cards))
        for card in cards[since:]:
            spent = copies.get(card, 0)
            if spent >= safe and spent + cards.count(card) > decks and card in _WHOLE_CARDS:
                alerts.append("impossible-card")
        order = self.last_spent + "".join(cards)
        if _ONE_SUIT.search(order[1::2]):
            ends = range(len(self.last_spent) + 2 * since + 2, len(order) + 1, 2)
            if any(order[max(0, end - _RUN_TEXT) : end] in _FACTORY_RUNS for end in ends):
                alerts.append("unshuffled")
        return alerts

    def spend(self, cards: tuple[Card, ...]) -> None:
        copies = self.copies = self.copies.copy()
        for card in cards:
            copies[card] = copies.get(card, 0) + 1
        self.last_spent = (self.last_spent + "".join(cards))[-_RUN_TEXT:]
