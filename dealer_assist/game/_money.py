"""Money is a whole number of hundredths. `None` is an amount that isn't known, and never 0."""

from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache

Money = int
Stake = Money | None

LARGEST_STAKE: Money = 1_000_000_000_00


def times(stake: Stake, odds: int) -> Money | None:
    """`odds` stakes. A push is nothing even when the stake is unknown."""
    if odds == 0:
        return 0
    return None if stake is None else stake * odds


def total(amounts: Iterable[Money | None]) -> Money | None:
    result = 0
    for amount in amounts:
        if amount is None:
            return None
        result += amount
    return result


def refund(stake: Money, smallest_chip: Money) -> Money:
    """What a surrender gives back: half, rounded up to whole chips, but never above the stake."""
    chips = -(-stake // (2 * smallest_chip))
    return min(chips * smallest_chip, stake)


@lru_cache(maxsize=4096)
def as_decimal(amount: Money | None) -> Decimal | None:
    """With exactly two decimals, which is how amounts leave the product."""
    return None if amount is None else Decimal(f"{amount}e-2")


def write_amount(amount: Money | None) -> str:
    """As the command language has it: `25`, `-12.50` or `?`."""
    return "?" if amount is None else str(as_decimal(amount)).removesuffix(".00")
