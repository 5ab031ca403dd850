"""Amounts on the pages that the server writes. An unknown one is `?`, and never 0."""

from decimal import Decimal
from functools import lru_cache

from babel import Locale
from babel.numbers import format_currency, format_decimal
from flask_babel import get_locale

from dealer_assist.game import Money, as_decimal
from web_ui._site import site


def money(value: Money | Decimal | None, signed: bool = False) -> str:
    return _written(value, signed, site().pit.config.currency, get_locale())


def amount(value: Money | Decimal | None, signed: bool = False) -> str:
    """Without the currency."""
    return _written(value, signed, None, get_locale())


# Babel is the slowest part of a page, which shows the same few amounts hundreds of times.
@lru_cache(maxsize=1024, typed=True)  # an int is hundredths, and an equal Decimal is not
def _written(
    value: Money | Decimal | None, signed: bool, currency: str | None, locale: Locale
) -> str:
    if (exact := as_decimal(value) if isinstance(value, int) else value) is None:
        return "?"
    sign = "−" if exact < 0 else "+" if signed and exact else ""
    if currency is None:
        return sign + format_decimal(abs(exact), "#,##0.00", locale=locale)
    # Two decimals even where a currency has none, so that the figures always add up.
    return sign + format_currency(abs(exact), currency, locale=locale, currency_digits=False)
