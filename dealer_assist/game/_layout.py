"""Which card goes where: a function of a round's rules, seats, cards and decisions alone."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from dealer_assist.game._cards import STRENGTH, UNREAD, Card
from dealer_assist.game._money import Stake
from dealer_assist.game._rules import Rules

Phase = Literal["betting", "dealing", "deciding", "war", "settled"]


class Decision(Struct, frozen=True):
    war: bool
    tie: Stake = 0  # a tie wager on the war cards


class Place(Struct, frozen=True):
    to: Literal["seat", "dealer", "burn"]
    seat: int | None = None
    war: bool = False
    burn: int = 0  # which of the `burns` this one is
    burns: int = 0  # for a seat or the dealer: the burns just before that the reader won't see


class Layout(Struct, frozen=True):
    """The round's Nth card lies in the Nth place. Cards past the last place are held."""

    phase: Phase = "betting"
    places: tuple[Place, ...] = ()
    tied: tuple[int, ...] = ()
    undecided: tuple[int, ...] = ()
    warring: tuple[int, ...] = ()


def lay_out(
    rules: Rules, seats: tuple[int, ...], cards: tuple[Card, ...], decisions: Mapping[int, Decision]
) -> Layout:
    """Lays out a round that has closed betting."""
    places = _first_deal(seats)
    deal = [*map(STRENGTH.get, cards[: len(places)])]
    if len(deal) < len(places) or None in deal:
        return Layout("dealing", places)

    dealer = deal.pop()
    if dealer not in deal:
        return Layout("settled", places)
    tied = tuple([seat for n, seat in enumerate(seats) if deal[n] == dealer])
    if undecided := tuple([seat for seat in tied if seat not in decisions]):
        return Layout("deciding", places, tied, undecided)

    warring = tuple([seat for seat in tied if decisions[seat].war])
    if not warring:
        return Layout("settled", places, tied)
    places += _war_deal(rules, warring)
    complete = len(cards) >= len(places) and not unread_positions(places, cards)
    return Layout("settled" if complete else "war", places, tied, (), warring)


def unread_positions(places: tuple[Place, ...], cards: tuple[Card, ...]) -> list[int]:
    """The cards that must be keyed, counted from 1. An unread burn needs nothing."""
    if UNREAD not in cards:
        return []
    return [
        position
        for position, (place, card) in enumerate(zip(places, cards, strict=False), 1)
        if card == UNREAD and place.to != "burn"
    ]


@lru_cache(maxsize=512)
def _first_deal(seats: tuple[int, ...]) -> tuple[Place, ...]:
    return (*(Place("seat", seat) for seat in seats), Place("dealer"))


@lru_cache(maxsize=512)
def _war_deal(rules: Rules, warring: tuple[int, ...]) -> tuple[Place, ...]:
    first, *others = warring
    return (
        *_after_burns(rules, rules.burn_war, first),
        *(place for seat in others for place in _after_burns(rules, rules.burn_between, seat)),
        *_after_burns(rules, rules.burn_dealer, None),
    )


def _after_burns(rules: Rules, burns: int, seat: int | None) -> list[Place]:
    """A war card for a seat, or with no seat for the dealer, and the burns before it."""
    read = burns if rules.burns_read else 0
    return [
        *(Place("burn", war=True, burn=burn, burns=burns) for burn in range(1, read + 1)),
        Place("seat" if seat else "dealer", seat, war=True, burns=burns - read),
    ]
