"""Disputes: the search for a round, its permanent page, its shoe log, and adjustments to it."""

import re
import secrets
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache
from urllib.parse import urlencode

from babel import Locale
from babel.numbers import format_currency
from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask_babel import get_locale, gettext
from werkzeug import Response as BaseResponse

from dealer_assist.game import (
    MOST_SEATS,
    AmbiguousError,
    IllegalError,
    MalformedError,
    Money,
    as_decimal,
    commands,
)
from dealer_assist.journal import Criteria
from dealer_assist.pit import KeyReusedError, Request, disputes
from dealer_assist.pit.reports import parse_day
from dealer_assist.shoelog import checked_text, describe_rules, parse_amount
from web_ui._auth import caller, requires
from web_ui._site import site

blueprint = Blueprint("rounds", __name__)

_ROUND = "/tables/<table>/rounds/<int:number>"
_CLOCK = re.compile(r"([0-9]{1,2}?)(?:[:.,h ]?([0-9]{2})(?:[:.]([0-9]{2}))?)? ?(?:([ap])\.?m?\.?)?")
_LAST_MS = 32_000_000_000_000  # in the year 2984
_LONGEST_NAME = 200


@blueprint.get("/rounds")
@requires("viewer")
def search() -> tuple[str, int]:
    pit, error = site().pit, None
    try:
        query = _query()
    except MalformedError as refusal:
        query, error = disputes.Query(table=request.args.get("table")), str(refusal)
    page = render_template(
        "rounds/search.html",
        query=query,
        results=disputes.search(pit, query),
        error=error,
        dealers=disputes.dealers(pit),
        seats=range(1, MOST_SEATS + 1),
        look_back=disputes.LOOK_BACK_DAYS,
    )
    return page, 400 if error else 200


@blueprint.get(_ROUND)
@requires("viewer")
def page(table: str, number: int, error: str | None = None) -> str:
    found = disputes.dossier(site().pit, table, number)
    return render_template(
        "rounds/round.html",
        round=found,
        preset=describe_rules(found.rules),
        now_ms=site().pit.clock(),
        asked_seat=request.args.get("seat", type=int),
        key=secrets.token_urlsafe(16),  # one for each form, so that a second submit is a retry
        error=error,
    )


@blueprint.post(_ROUND)
@requires("supervisor")
def adjust(table: str, number: int) -> BaseResponse | tuple[str, int]:
    try:
        command, key = _adjustment(number), request.form.get("key", "")
        if not re.fullmatch(r"[\w-]{1,64}", key):
            raise MalformedError(gettext("This form is out of date: fill it in again."))
        site().pit.send(table, command, Request(caller(), key=f"adjust {key}"))
    except KeyReusedError:
        error = gettext(
            "This form has already recorded an adjustment. Send it again to add another."
        )
        return page(table, number, error), 409
    except (MalformedError, IllegalError) as refusal:
        return page(table, number, gettext(str(refusal))), 409 if isinstance(
            refusal, IllegalError
        ) else 400
    return redirect(url_for(".page", table=table, number=number, seat=command.seat), 303)


@blueprint.get(f"{_ROUND}.shoe")
@requires("viewer")
def shoe_log(table: str, number: int) -> Response:
    response = Response(disputes.shoe_log(site().pit, table, number), mimetype="text/plain")
    name = f"table-{table}-round-{number}.shoe"
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response


@blueprint.get("/tables/<table>/pictures/<int:serial>.jpg")
@requires("viewer")
def picture(table: str, serial: int) -> Response:
    return Response(disputes.picture(site().pit, table, serial), mimetype="image/jpeg")


@blueprint.context_processor
def _for_templates() -> dict[str, object]:
    return {"local": _local, "cash": _cash, "kind_of": _kind_of, "search_url": _search_url}


def _query() -> disputes.Query:
    given = {name: text.strip() for name, text in request.args.items()}
    criteria = Criteria(
        seat=_number("seat", MOST_SEATS),
        dealer=given.get("dealer", "")[:_LONGEST_NAME],
        amount=as_decimal(_amount(text.lstrip("+-−"))) if (text := given.get("amount")) else None,
        corrected=bool(given.get("corrected")),
    )
    return disputes.Query(
        table=given.get("table"),
        criteria=criteria,
        day=_day(text) if (text := given.get("day")) else None,
        about=_time(text) if (text := given.get("time")) else None,
        days=_number("days", max(disputes.LOOK_BACK_DAYS)) or 1,
        before_ms=_number("before", _LAST_MS),
        from_ms=_number("from", _LAST_MS),
    )


def _adjustment(number: int) -> commands.Adjust:
    form = request.form
    seat, sign = form.get("seat", ""), {"give": 1, "take": -1}.get(form.get("way", ""))
    if not (re.fullmatch("[1-9]", seat) and sign):
        raise MalformedError(gettext("Choose the seat, and whether to give or to take."))
    if not (reason := form.get("reason", "").strip()):
        raise MalformedError(gettext("An adjustment takes a reason."))
    amount = sign * _amount(form.get("amount", ""))
    return commands.Adjust(number, int(seat), amount, reason=checked_text(reason, "the reason"))


def _number(name: str, most: int) -> int | None:
    if not (text := request.args.get(name, "").strip()):
        return None
    if not (re.fullmatch("[0-9]{1,18}", text) and 1 <= int(text) <= most):
        raise MalformedError(gettext("This link is damaged: search again."))
    return int(text)


def _amount(text: str) -> Money:
    try:
        return parse_amount(text.strip())
    except AmbiguousError:
        error = gettext("That amount could mean two things: leave out the mark for thousands.")
    except MalformedError:
        error = gettext("That isn't an amount: write one as 25 or 12.50.")
    raise MalformedError(error)


def _day(text: str) -> date:
    with suppress(MalformedError):
        return parse_day(text)
    raise MalformedError(gettext("That isn't a date: choose one from the calendar."))


def _time(text: str) -> time:
    """As people say it, and as a phone's keypad can type it: 21:40, 21.40, 2140 or 9:40 pm."""
    if found := _CLOCK.fullmatch(text.lower()):
        hour, minute, second = (int(it or 0) for it in found.groups()[:3])
        if found[4] and 1 <= hour <= 12:
            hour = hour % 12 + 12 * (found[4] == "p")
        with suppress(ValueError):
            return time(hour, minute, second)
    raise MalformedError(gettext("That isn't a time: write one as 21:40."))


def _local(time_ms: int) -> datetime:
    return site().pit.reports.calendar.local(time_ms)


def _cash(amount: Money | Decimal | None, signed: bool = False) -> str:
    """An unknown amount is never 0."""
    if (exact := as_decimal(amount) if isinstance(amount, int) else amount) is None:
        return "?"
    sign = "−" if exact < 0 else "+" if signed and exact > 0 else ""
    return sign + _in_currency(abs(exact), site().pit.config.currency, get_locale())


@lru_cache(maxsize=1024)  # a page shows the same few stakes hundreds of times
def _in_currency(amount: Decimal, currency: str, locale: Locale) -> str:
    """Two decimals even where a currency has none, so that no amount is ever rounded."""
    return format_currency(amount, currency, locale=locale, currency_digits=False)


def _kind_of(command: object) -> str:
    return type(command).__name__


def _search_url(**changes: int) -> str:
    """The same search, over another stretch of time."""
    kept = ("table", "seat", "dealer", "amount", "corrected", "days")
    given = {name: text for name in kept if (text := request.args.get(name))}
    return f"{url_for('.search')}?{urlencode({**given, **changes})}"
