"""Settlements as the dealer carries them out: takes before pays, and nobody paid twice."""

from collections.abc import Iterator
from typing import Literal, get_args

from msgspec import Struct

from dealer_assist.game._money import Money, total
from dealer_assist.game._settlement import Settlement, main_odds, settle, tie_odds
from dealer_assist.game._table import Call, Round

_VERBS = get_args(Call.__annotations__["verb"])  # in the order that a dealer works


class Due(Struct, frozen=True):
    """A call, and how it stands to what the dealer was told before.

    new        It hasn't been called before.
    done       It was called before the war, and so was any change from `was`.
    unchanged  It was called before a repair, and still holds.
    changed    A repair or a void changed it from `was`, by `difference` to the player.
    """

    call: Call
    standing: Literal["new", "done", "unchanged", "changed"]
    was: Call | None = None
    difference: Money | None = None


def calls(round: Round) -> list[Call]:
    """Every wager that the cards so far have decided."""
    if round.phase in ("betting", "dealing") and not round.void:
        return []
    return [call for seat, paid in settle(round).items() for call in _seat_calls(round, seat, paid)]


def called_so_far(round: Round, *, earliest: bool = False) -> tuple[Call, ...]:
    """Each wager's latest call, or its earliest noted one, even if a repair has taken it back."""
    noted, now = round.called, _calls_now(round)
    in_order = (*now, *noted) if earliest else (*noted, *now)
    return tuple({(call.seat, call.wager): call for call in in_order}.values())


def dues(round: Round) -> list[Due]:
    before = {(call.seat, call.wager): call for call in round.called}
    found = [_due(round, call, before.get((call.seat, call.wager))) for call in _calls_now(round)]
    return sorted(found, key=lambda due: (_VERBS.index(due.call.verb), due.call.seat))


def _calls_now(round: Round) -> list[Call]:
    """With a `return` for each wager that was called, but has since been repaired away."""
    now = calls(round)
    if round.called and (round.void or round.phase == "settled"):
        standing = {(call.seat, call.wager) for call in now}
        now += [
            Call(call.seat, call.wager, "return", 0, 0)
            for call in round.called
            if (call.seat, call.wager) not in standing
        ]
    return now


def _due(round: Round, call: Call, was: Call | None) -> Due:
    warring = () if round.void else round.layout.warring
    before_the_war = bool(warring) and (call.wager == "tie" or call.seat not in warring)
    # A difference or a surrender may come just as the war starts: leave time to settle it.
    war_has_a_card = len(round.cards) > len(round.wagers) + 1
    if was and was != call:
        done = before_the_war and war_has_a_card and not round.repairing
        difference = total((call.net, None if was.net is None else -was.net))
        return Due(call, "done" if done else "changed", was, difference)
    had_time = war_has_a_card or call.verb != "surrender"
    if before_the_war and had_time and (was or not round.repairing):
        return Due(call, "done")
    return Due(call, "unchanged" if was else "new")


def _seat_calls(round: Round, seat: int, paid: Settlement) -> Iterator[Call]:
    rules, wager = round.rules, round.wagers[seat]
    if paid.outcome == "void":
        yield Call(seat, "main", "return", 0, 0)
        if wager.tie != 0:
            yield Call(seat, "tie", "return", 0, 0)
        return
    if paid.outcome == "surrender":
        yield Call(seat, "main", "surrender", 0, paid.main, total((wager.stake, paid.main)))
    elif paid.outcome:
        yield _at_odds(seat, "main", main_odds(rules, paid.outcome), paid.main)
    if wager.tie != 0:
        yield _at_odds(seat, "tie", tie_odds(rules, seat in round.layout.tied), paid.tie)
    if paid.outcome and paid.war_tie != 0:
        yield _at_odds(seat, "war-tie", tie_odds(rules, paid.outcome == "war-tie"), paid.war_tie)


def _at_odds(
    seat: int, wager: Literal["main", "tie", "war-tie"], odds: int, net: Money | None
) -> Call:
    return Call(seat, wager, "pay" if odds > 0 else "take" if odds < 0 else "push", abs(odds), net)
