"""What has happened to a thing, judged when it comes to rest.

A new face needs no judging: it is a card as soon as it is read. The hard cases are on a pile, where
the ground never shows. These are told apart by what has changed since the pile last rested:

    The pile is as it was before its top card came    That card was taken off.
    A known face is whole, and at a new place         A twin, if the first is buried too deep to
                                                      have come up. If not, a repeat.
    A known face is whole, and on top again           A repeat.
    A card's worth has changed, and can't be read     An unread card. On another like it, a repeat.
"""

import math

from firmware_bridge.camera.recognition._recognizer import UNREAD
from firmware_bridge.camera.spots import _thresholds as limit
from firmware_bridge.camera.spots._card import Card, Cards, State
from firmware_bridge.camera.spots._face import Face
from firmware_bridge.camera.spots._ground import Thing
from firmware_bridge.camera.spots._identity import read_faces, remove_unless_there
from firmware_bridge.camera.spots._looks import Looks
from firmware_bridge.camera.spots._outline import Outline
from firmware_bridge.camera.spots._scene import Mask, touches_edge
from firmware_bridge.camera.spots._view import View


def is_at_rest(thing: Thing, cards: Cards, view: View) -> bool:
    """What reaches in from the picture's edge is taken for a hand, unless it is plainly a card."""
    still_s = view.still_s(thing)
    if still_s < limit.STILL_S:
        return False
    change = view.change_in(thing)
    if thing.is_ghost or still_s > limit.HAND_S or not touches_edge(change):
        return True
    if any(card.is_whole for card in cards.in_thing(thing)):
        return view.is_card_sized(change)
    outline = view.outline_in(thing.mask)
    return bool(outline and outline.is_sure and outline.area > limit.MOSTLY * thing.area)


def settle(thing: Thing, cards: Cards, view: View, looks: Looks) -> None:
    """Accounts for what has changed in a thing that has come to rest, and lays its cards down."""
    outline, change = None, view.change_in(thing)
    if view.is_card_sized(change) and not thing.is_ghost and not _has_newcomer(thing, cards):
        _read_afresh(thing, change, cards, view, looks)
        outline = view.outline_in(change, fresh=limit.FRESH_BORDER[1])
        is_blank = not any(card.corners for card in cards.in_thing(thing))
        if outline is None and is_blank and view.is_card_sized(thing.mask):
            outline = view.outline_in(thing.mask)
    pile = [card for card in cards.in_thing(thing) if card.state is not State.ARRIVING]
    if pile[1:] and view.is_as(pile[-1].before, pile[-1].rest_place):
        _take_out(pile.pop(), cards, view, looks)
        outline = None
    shown = [card for card in pile if _shows_afresh(card, view)]
    if not _has_newcomer(thing, cards):
        if outline and outline.is_sure and not any(_is_top(card, outline, view) for card in shown):
            _account_for_unread(outline, thing, cards, view)
        else:
            _account_for_known(shown, pile, cards, view)
    _lay_down(thing, cards, view, looks)


def _has_newcomer(thing: Thing, cards: Cards) -> bool:
    arriving = (card for card in cards.in_thing(thing) if card.state is State.ARRIVING)
    return any(card.corners and card.votes.guess != UNREAD for card in arriving)


def _shows_afresh(card: Card, view: View) -> bool:
    is_uncovered = card.is_covered and not card.has_shifted
    return (card.is_whole or is_uncovered) and not all(map(view.is_unchanged, card.corners))


def _is_top(card: Card, outline: Outline, view: View) -> bool:
    """A back that is laid across a card may leave two of its corners showing, as they were."""
    return outline.is_face or (card.is_whole and not any(map(view.is_unchanged, card.corners)))


def _read_afresh(thing: Thing, change: Mask, cards: Cards, view: View, looks: Looks) -> None:
    """Reads every corner, changed or not, and then more closely if that shows no whole card."""
    for closely in (False, True):
        for card in cards.in_thing(thing):
            card.corners = []
        read_faces(looks.look(view, change, closely=closely), cards, view)
        if any(card.is_whole and _shows_afresh(card, view) for card in cards.in_thing(thing)):
            return


def _take_out(card: Card, cards: Cards, view: View, looks: Looks) -> None:
    """It isn't in this thing. It has left, unless something else that stirs may hold it."""
    others = (thing for thing in view.unsettled if thing is not card.thing)
    if carrier := next(filter(view.can_hold_card, others), None):
        card.move_into(carrier)
    else:
        remove_unless_there(card, cards, view, looks)


def _account_for_known(shown: list[Card], pile: list[Card], cards: Cards, view: View) -> None:
    shown = [card for card in shown if card.is_whole] or shown
    askew = [card for card in shown if not all(map(card.lay_at, card.corners))]
    for card in [c for c in shown if c.has_shifted] or askew or [c for c in shown if c.is_covered]:
        later = pile[pile.index(card) + 1 :]
        depth = sum(math.dist(c.rest_place, card.rest_place) < view.deck.reach for c in later)
        if card.has_shifted and depth >= limit.BURIED:
            twin = cards.add(card.place, card.thing, view)
            twin.read(Face(UNREAD, card.corners, card.place, 0, len(card.corners)), view.scene)
            twin.votes = card.votes
            card.place, card.corners = card.rest_place, []
        elif card.may_be_twin or not _was_only_nudged(card, pile):
            card.repeats += 1
            cards.put_on_top(card)


def _was_only_nudged(card: Card, pile: list[Card]) -> bool:
    """It has uncovered some ground, takes up no more room than it did, and lies on no card."""
    has_grown = card.thing is not None and card.thing.area > limit.GROWN * card.rest_area
    return card.state is State.MOVED and not has_grown and not any(c.is_covered for c in pile)


def _account_for_unread(outline: Outline, thing: Thing, cards: Cards, view: View) -> None:
    top = next(reversed(cards.in_thing(thing)), None)
    if top and top.state is State.ARRIVING and not top.is_named:
        top.faces_seen = 0  # At rest it shows more plainly than it did on its way.
        top.trace(outline, view.scene, is_enough=True)
    elif top and top.is_face == outline.is_face and (top.has_shifted or not top.is_named):
        # It is the top card, pushed aside. Or it is another like it, if no ground has shown.
        top.repeats += not _was_only_nudged(top, cards.in_thing(thing))
    else:
        cards.add(outline.centre, thing, view).trace(outline, view.scene, is_enough=True)


def _lay_down(thing: Thing, cards: Cards, view: View, looks: Looks) -> None:
    is_too_small = thing.area < limit.CARD_SIZES[0] * view.deck.area and not thing.is_cut
    below: list[Card] = []
    for card in cards.in_thing(thing):
        if not card.corners and (not card.is_real or (card.is_moving and is_too_small)):
            _take_out(card, cards, view, looks)
            continue
        for other in below if card.state is State.ARRIVING else ():
            other.is_covered |= math.dist(other.place, card.place) < view.deck.reach
        card.come_to_rest(view.at)
        below.append(card)
