"""This module defines what an overhead camera reports: the felt as it now believes it to lie.

A shoe's reader reports events, and one that is missed is lost for good. An overhead camera reports
a state instead, so its table can compare the whole felt with the screen at any moment.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

Hand = int | Literal["dealer"]
"""Whose cards a box holds: a seat's, by its number, or the dealer's."""


class Box(NamedTuple):
    """The face-up cards in one box. Backs and chips aren't cards, and aren't listed.

    A card is `AS`, `K?` if only its rank can be read, or `??` for a face that has lain in plain
    view and still can't be read. A card that another has covered stays in the list.
    """

    cards: tuple[str, ...] = ()  # in the order that they were laid
    # Something covers the box, or is changing in it. `cards` is then as it was last seen.
    is_hidden: bool = False


class BetSpot(NamedTuple):
    """A seat's bet spot or tie spot. A stack's value can't be seen from above."""

    has_chips: bool = False
    is_hidden: bool = False  # as in `Box`
    # `has_chips` is a guess: what has been there since the first frame may be a chip, or print.
    is_doubtful: bool = False


class Felt(NamedTuple):
    """Every box and spot of a layout. A seat needn't have a bet spot or a tie spot."""

    boxes: Mapping[Hand, Box]
    bets: Mapping[int, BetSpot]
    ties: Mapping[int, BetSpot]
    # This `Message` says why nothing can be seen, such as darkness or a camera that was knocked.
    blind: str = ""
