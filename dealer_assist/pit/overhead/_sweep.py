"""Tells the last round's cards from a new deal, when the dealer puts them down again.

Every box is clear while a sweep is in the dealer's hand, so the next round may already be open.
"""

from collections.abc import Iterable

from dealer_assist.game import UNREAD, Card, Round
from dealer_assist.pit.overhead._hands import is_among
from firmware_bridge import Felt

_SWEEP_MS = 3000  # A sweep may be put down for so long after the next round has opened.


class Sweep:
    def __init__(self, cards: Iterable[Card]) -> None:
        self._cards = [card for card in cards if card != UNREAD]
        self._ends_ms: int | None = None

    def left_out_of(self, felt: Felt, round: Round, now_ms: int) -> Felt:
        """Gives the felt without the swept cards, if they are all that lies on it, in one box.

        A twin that begins the next deal looks the same. It counts as soon as the shoe reads it,
        another card is laid, or it has lain in plain view until the sweep's time is up.
        """
        if self._ends_ms is None:
            self._ends_ms = now_ms + _SWEEP_MS
        is_early = now_ms < self._ends_ms
        filled = {hand: box for hand, box in felt.boxes.items() if box.cards}
        if len(filled) == 1 and round.phase == "betting":
            [(hand, box)] = filled.items()
            # In a pile, a card that is partly covered may be misread.
            are_swept = any(is_among(card, self._cards) for card in box.cards)
            if are_swept and (is_early or box.is_hidden or len(box.cards) > 1):
                return felt._replace(boxes={**felt.boxes, hand: box._replace(cards=())})
        if filled or not is_early:
            self._cards = []
        return felt
