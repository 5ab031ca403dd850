"""Burn cards and held cards are secret."""

from msgspec.structs import replace

from dealer_assist.game._cards import UNREAD
from dealer_assist.game._table import Round, Table


def face_up_serials(round: Round) -> list[int]:
    return [serial for n, serial in enumerate(round.serials, 1) if round.is_face_up(n)]


def without_secrets(table: Table) -> Table:
    """The table as the dealer knows it. Nothing played on this can give a card away."""
    round = table.round
    cards = tuple(card if round.is_face_up(n) else UNREAD for n, card in enumerate(round.cards, 1))
    return replace(
        table,
        round=replace(round, cards=cards),
        last=None,
        # Or trying replacements until one is "impossible" would count the burned copies.
        shoe=replace(table.shoe, copies={}, last_spent=""),
    )
