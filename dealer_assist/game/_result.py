"""A round as the outside world sees it: in `replay`, over HTTP and in the journal."""

from decimal import Decimal
from typing import Literal

from msgspec import Struct

from dealer_assist.game._money import as_decimal, total
from dealer_assist.game._settlement import Outcome, hands, settle
from dealer_assist.game._table import Round


class SeatResult(Struct, frozen=True):
    """One seat's part in a round.

    Amounts are the player's net result. They are `None` where they depend on a stake that wasn't
    recorded, or on a card still to come.
    """

    seat: int
    stake: Decimal | None
    cards: tuple[str, ...]
    outcome: Outcome | None
    main: Decimal | None  # the initial and war wagers
    side: Decimal | None  # the tie wagers
    net: Decimal | None


class RoundResult(Struct, frozen=True):
    """A round that closed betting. It holds no burn card and no held card."""

    round: int
    shoe: int
    status: Literal["settled", "void", "open"]
    dealer: tuple[str, ...]  # the dealer's cards
    house: Decimal | None  # minus the sum of the seats' nets
    alerts: tuple[str, ...]
    seats: tuple[SeatResult, ...]


def result_of(round: Round) -> RoundResult:
    dealt, settlements = hands(round), settle(round)
    players = total([paid.net for paid in settlements.values()])
    return RoundResult(
        round.number,
        round.shoe,
        "void" if round.void else "settled" if round.phase == "settled" else "open",
        dealt[None],
        as_decimal(None if players is None else -players),
        round.alerts,
        tuple(
            [
                SeatResult(
                    seat,
                    as_decimal(round.wagers[seat].stake),
                    dealt[seat],
                    paid.outcome,
                    as_decimal(paid.main),
                    as_decimal(paid.side),
                    as_decimal(paid.net),
                )
                for seat, paid in settlements.items()
            ]
        ),
    )
