"""The shoe, and what can be told about it from the cards that have come out."""

from msgspec import Struct

from dealer_assist.game._cards import DECK, RANKS, SUITS, Card

_RUN = 6  # this many cards in factory order are no accident
_RUN_TEXT = 2 * _RUN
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
        order = self.last_spent + "".join(cards)
        end = len(self.last_spent) + 2 * since
        for card in cards[since:]:
            end += 2
            if self.copies.get(card, 0) + cards.count(card) > decks and card in _WHOLE_CARDS:
                alerts.append("impossible-card")
            if order[end - _RUN_TEXT : end] in _FACTORY_RUNS:
                alerts.append("unshuffled")
        return alerts

    def spend(self, cards: tuple[Card, ...]) -> None:
        copies = self.copies = self.copies.copy()
        for card in cards:
            copies[card] = copies.get(card, 0) + 1
        self.last_spent = (self.last_spent + "".join(cards))[-_RUN_TEXT:]
