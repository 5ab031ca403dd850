"""Works out the corrections that make the screen match the felt.

The cards are lined up as two spellings of a word are, by the fewest edits. Burned and held cards
are `??` throughout, so that neither the offer nor its preview says anything of a secret.
"""

from collections.abc import Collection, Iterator, Mapping
from functools import cache

from dealer_assist.game import (
    UNREAD,
    Card,
    Command,
    IllegalError,
    Message,
    Round,
    Table,
    commands,
    play,
    without_secrets,
)
from dealer_assist.journal import TableState
from dealer_assist.pit.overhead._hands import Cards, ranks_differ
from firmware_bridge import Hand

# Each edit has a cost, which is lower for a likelier fault of the shoe.
_MISREAD = _MISSED = 10
_DOUBLED, _PHANTOM = 5, 15
_LEFT_HELD = 1

_Edits = tuple[int, tuple[Command, ...]]  # their cost, and the edits with the last card's first


def offered_repair(state: TableState) -> list[Command]:
    if repair := repair_for(state):
        return repair
    raise IllegalError(
        Message("no-repair-offered", "the camera has no repair to offer: look again")
    )


def repair_for(state: TableState) -> list[Command]:
    if (doubt := state.overhead.doubt) is None:
        return []
    if doubt.asks_tie:
        return _other_tie_wager(state.game.round, doubt.asks_tie)
    return repair_to_give(state.game, dict(doubt.hands), doubt.ties)


def _other_tie_wager(round: Round, seat: int) -> list[Command]:
    """Takes the seat's tie wager away, or gives it one of an unknown amount."""
    if (wager := round.wagers.get(seat)) is None:
        return []
    bet = commands.Bet(seat, wager.stake, None if wager.tie == 0 else 0)
    return [bet if round.phase == "betting" else commands.Amend(bet)]


def repair_to_give(
    game: Table, hands: Mapping[Hand, Cards], ties: Collection[int] = ()
) -> list[Command]:
    """Gives no commands if the hands aren't a whole deal, or no correction can give them.

    A seat that has to be added gets a tie wager if it is in `ties`.
    """
    seats = sorted(hand for hand, cards in hands.items() if cards and hand != "dealer")
    is_whole = seats and hands.get("dealer") and all(seat in hands for seat in game.round.wagers)
    if not is_whole:
        return []
    repair = _Repair(without_secrets(game))
    try:
        repair.match(seats, hands, ties)
    except IllegalError:  # The layout may have a seat that the rules lack.
        return []
    return repair.commands


class _Repair:
    def __init__(self, game: Table) -> None:
        self._game = game
        self.commands: list[Command] = []

    def match(self, seats: list[int], hands: Mapping[Hand, Cards], ties: Collection[int]) -> None:
        before = self._game.round
        wanted = _round_on_the_felt(before, seats, hands)
        added = [seat for seat in seats if seat not in before.wagers]
        changes: list[commands.Bet | commands.Leave] = [
            *(commands.Bet(seat, None, None if seat in ties else 0) for seat in added),
            *(commands.Leave(seat) for seat in before.wagers if seat not in seats),
        ]
        for change in changes:
            self._play(change if before.phase == "betting" else commands.Amend(change))
        if before.phase == "betting":
            burns = self._game.shoe.burns_due if before.rules.burns_read else 0
            first = commands.Draw((*[UNREAD] * burns, wanted.cards[0]))
            self._play(commands.Deal() if before.cards else first)
        # A card that was face up before the seats changed is no secret, wherever it now lies.
        shown = before if before.cards else self._game.round
        for edit in _edits(shown, wanted):
            self._play(edit)
        for seat in self._game.round.layout.tied:
            decision, was = wanted.decisions.get(seat), before.decisions.get(seat)
            if decision and not (was and was.war == decision.war):
                choice = commands.War(seat) if decision.war else commands.Surrender(seat)
                self._play(commands.Amend(choice))

    def _play(self, command: Command) -> None:
        self._game = play(self._game, command).table
        self.commands.append(command)


def _round_on_the_felt(shown: Round, seats: list[int], hands: Mapping[Hand, Cards]) -> Round:
    """Deals the felt's cards on a table of its own, as far as they go."""
    game = Table(Round(rules=shown.rules))
    first_deal = (*(hands[seat][0] for seat in seats), hands["dealer"][0])
    for command in (*(commands.Bet(seat, None) for seat in seats), commands.Draw(first_deal)):
        game = play(game, command).table
    for seat in game.round.layout.tied:
        keyed = shown.decisions.get(seat)
        if len(hands[seat]) > 1 or (keyed and keyed.war and len(hands["dealer"]) == 1):
            game = play(game, commands.War(seat)).table
        elif keyed or len(hands["dealer"]) > 1:
            game = play(game, commands.Surrender(seat)).table
    burns: list[Card] = []
    for place in game.round.layout.places[len(first_deal) :]:
        if place.to == "burn":
            burns.append(UNREAD)
        elif war_card := hands[place.seat or "dealer"][1:2]:
            game, burns = play(game, commands.Draw((*burns, *war_card))).table, []
        else:
            break
    return game.round


def _edits(shown: Round, wanted: Round) -> tuple[Command, ...]:
    """The last card is edited first, so that the others keep their positions."""
    cards = shown.cards

    @cache
    def cheapest(have: int, want: int) -> _Edits:
        if want == len(wanted.cards):
            return _LEFT_HELD * (len(cards) - have), ()
        return min(choices(have, want), key=lambda edits: edits[0])

    def choices(have: int, want: int) -> Iterator[_Edits]:
        position, card = have + 1, wanted.cards[want]

        def then(cost: int, rest: _Edits, *edit: Command) -> _Edits:
            return cost + rest[0], (*rest[1], *edit)

        if have < len(cards):
            rest, was = cheapest(have + 1, want + 1), cards[have]
            is_same = not ranks_differ(was, card)
            if is_same and (was != UNREAD or card == UNREAD):
                yield then(0, rest)
            else:  # A secret card is given the felt's value, whatever its own.
                yield then(0 if is_same else _MISREAD, rest, commands.Replace(position, card))
            if position <= len(shown.layout.places):  # A held card is never thrown away.
                may_be_doubled = have and not ranks_differ(was, cards[have - 1])
                cost = _DOUBLED if may_be_doubled else _PHANTOM
                yield then(cost, cheapest(have + 1, want), commands.Discard(position))
        yield then(_MISSED, cheapest(have, want + 1), commands.Insert(position, card))

    return cheapest(0, 0)[1]
