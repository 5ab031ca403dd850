"""Gives the ordinary command, if any, that the cards on the felt call for."""

from dealer_assist.game import (
    UNREAD,
    Command,
    Round,
    Table,
    commands,
    next_place,
    play,
    unread_positions,
)
from dealer_assist.pit.overhead._differences import unseen_twins
from dealer_assist.pit.overhead._hands import Hands, face_up, ranks
from dealer_assist.pit.overhead._seats import Seats, tie_wager
from firmware_bridge import Felt


def seating_by_cards(round: Round, felt: Felt, hands: Hands, seats: Seats) -> Command | None:
    """A seat that has no bet spot plays if it was dealt a card."""
    for seat in seats_without_spots(round, felt):
        if hands.of(seat) and seat not in round.wagers:
            return commands.Bet(seat, None, seats.tie_at_close(seat))
        if not hands.of(seat) and seat in round.wagers:
            return commands.Leave(seat)
    return None


def seats_without_spots(round: Round, felt: Felt) -> list[int]:
    seats = range(1, round.rules.seats + 1)
    return [seat for seat in seats if seat in felt.boxes and seat not in felt.bets]


def next_card(game: Table, hands: Hands) -> Command | None:
    """Draws the card that lies in the next place. Burns are never seen, so they go in unread."""
    round, place = game.round, next_place(game)
    if place is None or round.phase == "settled":
        return None
    burns = 0
    if place.to == "burn":
        burns = place.burns - place.burn + 1
        if round.phase == "war":
            place = round.layout.places[len(round.cards) + burns]
    if place.to == "burn":  # A new shoe's or dealer's burns come before the first seat's card.
        seat, number = next(iter(round.wagers), None), 0
        if seat is None:
            return None
    else:
        seat, number = place.seat, int(place.war)
    dealt = hands.of(seat or "dealer")
    # A hand over the box may be moving its card on. The dealer's card would settle the round.
    may_be_moving = (seat or "dealer") in hands.hidden and not (seat and hands.is_complete)
    if len(dealt) <= number or may_be_moving:
        return None
    return commands.Draw((*[UNREAD] * burns, dealt[number]))


def unread_card(round: Round, hands: Hands) -> Command | None:
    """Names a card that the screen has as `??`, once the camera can read it."""
    for position in unread_positions(round.layout.places, round.cards):
        place = round.layout.places[position - 1]
        for card in hands.of(place.seat or "dealer")[int(place.war) :][:1]:
            if card != UNREAD:
                return commands.Replace(position, card)
    return None


def war(game: Table, felt: Felt, hands: Hands) -> Command | None:
    round = game.round
    for seat in round.layout.undecided:
        decision = commands.War(seat, tie_wager(felt, seat) if round.rules.tie_on_war else 0)
        has_war_card = len(hands.of(seat)) > 1 or _is_under_twin(game, decision, hands)
        if has_war_card and seat not in hands.hidden:
            return decision
    return None


def _is_under_twin(game: Table, war: commands.War, hands: Hands) -> bool:
    """Whether the shoe's cards fit the felt if the seat's war card is lying on its twin."""
    if not (game.round.held and hands.lying.get(war.seat) and len(hands.of("dealer")) == 2):
        return False
    after = play(game, war).table.round
    dealers = face_up(after)["dealer"]
    return war.seat in unseen_twins(after, hands) and ranks(dealers) == ranks(hands.of("dealer"))


def withdrawn(round: Round, hands: Hands) -> list[int]:
    """Gives the undecided seats whose card has been taken away.

    Once the dealer has a war card, the camera may have missed the seat's, so the dealer must say.
    """
    if len(hands.of("dealer")) > 1:
        return []
    return [
        seat
        for seat in round.layout.undecided
        if hands.of(seat) and not hands.lying[seat] and seat not in hands.hidden
    ]
