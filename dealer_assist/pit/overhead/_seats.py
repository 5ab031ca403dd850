"""Seats the players by their chips, and notices chips that move once betting has closed.

The camera acts only when a spot changes. So if the dealer seats or unseats somebody by key, as for
chips that lie beside their spot, the camera leaves it so.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from dealer_assist.game import Command, Message, Round, Stake, commands
from dealer_assist.pit.overhead._hands import Hands
from firmware_bridge import BetSpot, Felt

# From reaching the dealer's box with a card, nobody can read it and take or pay a bet any sooner.
_QUICKEST_RESULT_MS = 1000


class _Spot(NamedTuple):
    wager: Literal["main", "tie"]
    seat: int


@dataclass
class _Known:
    """What is known of one spot."""

    has_chips: bool | None = None  # as last seen
    wagered: bool | None = None  # as last seen in time to count
    is_closed: bool = False  # It has shown what it held when betting closed.
    was_covered_in_play: bool = False  # and hasn't been seen since


class Seats:
    """One round's spots."""

    def __init__(self) -> None:
        self._known: defaultdict[_Spot, _Known] = defaultdict(_Known)
        # A loser's spot is empty for a moment, which shouldn't cost the stake that was keyed.
        self._stakes: dict[int, Stake] = {}
        self._tie_wagers: dict[int, Stake] = {}  # of each player, on the screen at the last look
        self._undecided_until_ms = 0

    def undecided(self, felt: Felt) -> set[int]:
        """Gives the seats whose chips haven't been seen since the first card was laid."""
        return {spot.seat for spot in _spots(felt) if not self._known[spot].is_closed}

    def unseen_ties(self, felt: Felt) -> list[int]:
        """Gives the players whose tie wager, or lack of one, is only as it was last seen."""
        seats = (seat for seat in self._tie_wagers if seat in felt.ties)
        return [seat for seat in seats if not self._known[_Spot("tie", seat)].is_closed]

    def tie_at_close(self, seat: int) -> Stake:
        """Gives what the seat's tie spot held when betting closed."""
        return None if self._known[_Spot("tie", seat)].wagered else 0

    def close(self) -> None:
        """A result is showing, so the tie spots no longer tell what was wagered."""
        for seat in self._tie_wagers:
            self._known[_Spot("tie", seat)].is_closed = True

    def see(
        self, felt: Felt, round: Round, hands: Hands, now_ms: int
    ) -> Iterator[Command | Message]:
        """Gives the wagers that the chips call for, and a message for each that came too late."""
        if not (hands.of("dealer") or "dealer" in hands.hidden or hands.is_complete):
            self._undecided_until_ms = now_ms + _QUICKEST_RESULT_MS
        is_undecided = now_ms < self._undecided_until_ms
        self._follow_screen(round)
        if round.phase == "betting" and not any(hands.dealt.values()):
            self._reopen()
        for spot, seen in _spots(felt).items():
            known = self._known[spot]
            had_chips, is_in_play = known.has_chips, is_undecided or _is_in_play(spot, round, hands)
            known.was_covered_in_play |= seen.is_hidden and is_in_play
            has_left = had_chips and not seen.has_chips
            # The dealer's box will show whether chips that have left were a loser's.
            if seen.is_hidden or (has_left and not is_undecided and _may_be_decided(round, hands)):
                continue
            # The screen may be waiting for a hand to move, though the felt has its result.
            is_past_post = spot.wager == "tie" and had_chips is not None and hands.of("dealer")
            is_open = round.phase == "betting" and not (known.is_closed or is_past_post)
            is_late = is_in_play or (seen.has_chips and known.was_covered_in_play)
            known.has_chips, known.was_covered_in_play = seen.has_chips, False
            if is_open or had_chips is None:
                known.wagered = seen.has_chips
            known.is_closed |= is_open or _agrees(spot, known, round)
            if seen.has_chips == had_chips:
                continue
            if is_open:
                if wager := self._wager(spot, felt, round, is_first_look=had_chips is None):
                    yield wager
                    return  # The round has changed, so the caller has to look again.
            elif had_chips is not None and is_late:
                yield _moved(spot, seen)

    def _follow_screen(self, round: Round) -> None:
        for seat, wager in round.wagers.items():
            tie = self._known[_Spot("tie", seat)]
            if seat not in self._tie_wagers:
                # Its chips counted for nothing until now, so they are looked at again.
                tie.has_chips = tie.wagered = None
            elif wager.tie != self._tie_wagers[seat]:
                tie.is_closed = True  # The dealer's word is as good as a view of the spot.
        self._tie_wagers = {seat: wager.tie for seat, wager in round.wagers.items()}

    def _reopen(self) -> None:
        """No card lies on the felt. If a stray one did, it began no deal, so no move was late."""
        for spot, known in self._known.items():
            self._known[spot] = _Known(known.wagered, known.wagered)

    def _wager(
        self, spot: _Spot, felt: Felt, round: Round, *, is_first_look: bool
    ) -> Command | None:
        seat, has_chips = spot.seat, self._known[spot].has_chips
        wager = round.wagers.get(seat)
        if wager is None:
            if spot.wager == "tie" or not has_chips or seat > round.rules.seats:
                return None
            return commands.Bet(seat, self._stakes.get(seat), tie_wager(felt, seat))
        if not has_chips and is_first_look and not wager.carried:
            return None  # It was keyed ahead of its chips.
        if spot.wager == "tie":
            main = self._known[_Spot("main", seat)]
            if wager.carried and main.has_chips is None:
                main.has_chips = main.wagered = True  # Or the stake would seem to have been keyed.
            differs = has_chips != (wager.tie != 0)
            return commands.Bet(seat, wager.stake, tie_wager(felt, seat)) if differs else None
        if has_chips:
            return None
        self._stakes[seat] = wager.stake
        return commands.Leave(seat)


def tie_wager(felt: Felt, seat: int) -> Stake:
    """Gives an unknown amount if the seat's tie spot holds chips, and otherwise no wager."""
    return None if felt.ties.get(seat, BetSpot()).has_chips else 0


def _spots(felt: Felt) -> dict[_Spot, BetSpot]:
    return {
        **{_Spot("main", seat): spot for seat, spot in felt.bets.items()},
        **{_Spot("tie", seat): spot for seat, spot in felt.ties.items()},
    }


def _agrees(spot: _Spot, known: _Known, round: Round) -> bool:
    """Whether the screen has what a tie spot shows. The cards will bear a bet spot out."""
    wager = round.wagers.get(spot.seat)
    return spot.wager == "main" or known.has_chips == (wager.tie != 0 if wager else known.wagered)


def _is_in_play(spot: _Spot, round: Round, hands: Hands) -> bool:
    """Whether nobody may touch the spot yet. Once a wager is decided, the dealer takes or pays."""
    dealers_cards, layout = len(hands.of("dealer")), round.layout
    if dealers_cards == 0 and not hands.is_complete:
        return True
    # A sweep ends the round, a moment before the screen counts it as a surrender.
    may_go_to_war = any(hands.lying.get(seat) for seat in layout.undecided)
    if dealers_cards != 1 or not hands.lying["dealer"] or not (may_go_to_war or layout.warring):
        return False
    wager = round.wagers.get(spot.seat)
    if wager is None:  # Until somebody goes to war, the next bets may be going down.
        return bool(layout.warring)
    if spot.wager == "main":
        return spot.seat in layout.warring
    if round.rules.tie_on_war:  # A wager on the war may be made until the seat's war card.
        return spot.seat in round.decisions and len(hands.of(spot.seat)) > 1
    return spot.seat in layout.tied and wager.tie == 0


def _may_be_decided(round: Round, hands: Hands) -> bool:
    """Whether the dealer's hand may be covering the card that settles the round."""
    seats, cards = (round.layout.warring, 2) if round.layout.warring else (round.wagers, 1)
    is_dealers_turn = all(len(hands.of(seat)) >= cards or seat in hands.hidden for seat in seats)
    return round.phase != "betting" and is_dealers_turn and "dealer" in hands.hidden


def _moved(spot: _Spot, seen: BetSpot) -> Message:
    where = (
        Message("bet-spot", "bet spot") if spot.wager == "main" else Message("tie-spot", "tie spot")
    )
    if seen.has_chips:
        return Message(
            "chips-came",
            "Chips were put on seat %(seat)s's %(spot)s after the first card.",
            seat=spot.seat,
            spot=where,
        )
    return Message(
        "chips-left",
        "Chips left seat %(seat)s's %(spot)s after the first card.",
        seat=spot.seat,
        spot=where,
    )
