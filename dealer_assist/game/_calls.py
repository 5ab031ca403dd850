"""Settlements as the dealer carries them out: takes before pays, and nobody paid twice."""

from collections.abc import Iterable, Iterator
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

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

    If an earlier step of the repair had called it otherwise again, that call is `interim`. Only
    the dealer knows which of the two was carried out, so each has its difference.
    """

    call: Call
    standing: Literal["new", "done", "unchanged", "changed"]
    was: Call | None = None
    difference: Money | None = None
    interim: Call | None = None
    interim_difference: Money | None = None


def calls(round: Round) -> list[Call]:
    """Every wager that the cards so far have decided."""
    if round.phase in ("betting", "dealing") and not round.void:
        return []
    return [call for seat, paid in settle(round).items() for call in _seat_calls(round, seat, paid)]


def called_so_far(round: Round, *, keep_first: bool = False) -> tuple[Call, ...]:
    """Each wager's latest call, even one since taken back; and before it, if asked, its first."""
    first = _by_wager(reversed(round.called)) if keep_first else {}
    latest = _by_wager((*round.called, *_calls_now(round)))
    return tuple(dict.fromkeys((*first.values(), *latest.values())))


def dues(round: Round) -> list[Due]:
    first, latest = _by_wager(reversed(round.called)), _by_wager(round.called)
    now = _by_wager(_calls_now(round))
    found = [_due(round, call, first.get(key), latest.get(key)) for key, call in now.items()]
    return sorted(found, key=lambda due: (_VERBS.index(due.call.verb), due.call.seat))


def _by_wager(calls: Iterable[Call]) -> dict[tuple[int, str], Call]:
    return {(call.seat, call.wager): call for call in calls}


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


def _due(round: Round, call: Call, was: Call | None, latest: Call | None) -> Due:
    warring = () if round.void else round.layout.warring
    before_the_war = bool(warring) and (call.wager == "tie" or call.seat not in warring)
    # A difference or a surrender may come just as the war starts: leave time to settle it.
    war_has_a_card = len(round.cards) > len(round.wagers) + 1
    if was and latest and not call == was == latest:
        done = before_the_war and war_has_a_card and not round.repairing
        due = Due(call, "done" if done else "changed", was, _difference(call, was))
        if latest == was:
            return due
        return replace(due, interim=latest, interim_difference=_difference(call, latest))
    had_time = war_has_a_card or call.verb != "surrender"
    if before_the_war and had_time and (was or not round.repairing):
        return Due(call, "done")
    return Due(call, "unchanged" if was else "new")


def _difference(call: Call, was: Call) -> Money | None:
    return 0 if call == was else total((call.net, None if was.net is None else -was.net))


def _seat_calls(round: Round, seat: int, paid: Settlement) -> Iterator[Call]:
    rules, wager = round.rules, round.wagers[seat]
    if paid.outcome == "void":
        yield Call(seat, "main", "return", 0, 0)
        if wager.tie != 0:
            yield Call(seat, "tie", "return", 0, 0)
        if seat in round.decisions and round.decisions[seat].tie != 0:
            yield Call(seat, "war-tie", "return", 0, 0)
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
