"""Tells which physical card a face is. What it reads as comes first, and its place second."""

import math
from collections.abc import Sequence

from firmware_bridge.camera.recognition._corners import agree
from firmware_bridge.camera.recognition._recognizer import UNREAD
from firmware_bridge.camera.spots import _thresholds as limit
from firmware_bridge.camera.spots._card import Card, Cards, State
from firmware_bridge.camera.spots._face import Face
from firmware_bridge.camera.spots._looks import Looks
from firmware_bridge.camera.spots._view import View


def read_faces(faces: Sequence[Face], cards: Cards, view: View) -> None:
    """Gives each face that one look found to its card, or to a new one."""

    def doubtfulness(face: Face) -> tuple[bool, bool, int, float]:
        alike = (math.dist(face.centre, card.place) for card in cards if _is_alike(face, card))
        return face.code == UNREAD, not face.is_whole, -face.readings, min(alike, default=0)

    # The plainest go first, since each shows where its card is, and so where that card isn't.
    found: dict[Card, Face] = {}
    for face in sorted(faces, key=doubtfulness):
        if any(face.is_on(other) for other in found.values()):
            continue
        if (card := _owner(face, cards, found, view)) and card not in found:
            found[card] = face
            _read(face, card, view)
            # A rank that is read even once, on something that is no known card, is never silence.
            is_alone = card.thing in view.unsettled and cards.in_thing(card.thing) == [card]
            card.indices_seen += is_alone and face.code != UNREAD
    for card, face in found.items():
        if card.state is State.ARRIVING and face.is_whole and face.code != UNREAD:
            _drop_replaced(card, [other for other in cards if other not in found], cards, view)


def remove_unless_there(card: Card, cards: Cards, view: View, looks: Looks) -> None:
    """The ground can be wrong, as after the camera was knocked, so a card gets one last look."""
    if card.is_named and card.state is not State.ARRIVING and not card.is_going:
        where = view.scene.blank()
        view.scene.around(where, card.rest_place, view.deck.reach)[:] = 255
        for face in looks.look(view, where) if where.any() else ():
            if _is_alike(face, card) and math.dist(face.centre, card.rest_place) < view.deck.reach:
                card.read(face, view.scene)
                card.thing, card.is_in_ground = view.thing_of(face), True
                card.come_to_rest(view.at)
                return
    cards.remove(card)


def _drop_replaced(card: Card, unseen: list[Card], cards: Cards, view: View) -> None:
    """A card that never lay down has left when another is alone in its place."""
    is_alone = card.thing is not None and view.is_card_sized(card.thing.mask)
    for other in unseen if is_alone else ():
        was_passing = other.state is State.ARRIVING or (other.is_moving and other.may_be_twin)
        was_there = other.thing is card.thing and other.is_within(view.deck.reach, card.place)
        if was_passing and was_there and other.came_at < card.came_at:
            cards.remove(other)


def _owner(face: Face, cards: Cards, found: dict[Card, Face], view: View) -> Card | None:
    thing, reach = view.thing_of(face), view.deck.reach
    is_old = all(map(view.is_unchanged, face.corners))
    alike = [card for card in cards if _is_alike(face, card)]
    possible = [card for card in cards if not _is_elsewhere(face, card, found.get(card), view)]
    near = [c for c in possible if (thing and c.thing is thing) or c.is_within(reach, face.centre)]
    arriving = [card for card in near if card.state is State.ARRIVING]
    unnamed = [card for card in near if _may_read_as(face, card, view) and card not in found]
    # One corner of a known card, where a pile lay, may be the pile's, knocked by a newcomer.
    may_be_new = not is_old and (not alike or face.is_whole or not view.was_covered(face.corners))
    is_fresh = face.is_whole and not any(map(view.is_unchanged, face.corners))
    explanations = (
        # A card that was seen to come is read at last, even if it lies just on its twin.
        [card for card in arriving if is_fresh and card.is_real and card.votes.guess == UNREAD],
        # A known card has stayed where it was, even if a finger spoils one of its corners.
        [card for card in alike if any(map(card.lay_at, face.corners))],
        [card for card in alike if is_old and (card.is_covered or not face.is_whole)],
        [card for card in cards if _is_misread(face, card, view)],
        # It is a card that was seen to come, even if its twin lies here too.
        [card for card in arriving if card in alike],
        [c for c in arriving if c in unnamed and may_be_new and not (alike and c.is_named)],
        # A known card has moved.
        [card for card in alike if card in possible],
        # A card that lay unread is in better light, or is being moved or turned over.
        [card for card in unnamed if is_old or (card.is_moving and not card.is_covered)],
        # A moving card is too blurred to read.
        [card for card in near if face.code == UNREAD and card.is_moving and not card.is_covered],
    )
    if likeliest := next(filter(None, explanations), None):
        return min(likeliest, key=lambda card: _unlikeliness(face, card))
    if face.code == UNREAD:  # It may be any card that is at hand.
        at_hand = near or cards.stirring_near(face.centre, 2 * reach) or cards.is_shifting(view)
        is_on_pile = thing is not None and bool(cards.in_thing(thing))
        if at_hand or (is_old and (is_on_pile or face.suit_signs < limit.LAST_READINGS)):
            return None
    return cards.add(face.centre, thing, view)


def _unlikeliness(face: Face, card: Card) -> tuple[bool, bool, float]:
    return not card.is_real, card.is_covered, math.dist(face.centre, card.place)


def _is_alike(face: Face, card: Card) -> bool:
    return UNREAD not in (card.votes.guess, face.code) and agree(card.votes.guess, face.code)


def _may_read_as(face: Face, card: Card, view: View) -> bool:
    """An unnamed card may be any face, unless it read otherwise and there was time to change it."""
    is_contradicted = face.is_whole and UNREAD not in (card.votes.guess, face.code)
    has_time = view.at - card.seen_at > limit.STILL_S
    return card.votes.code == UNREAD and not (is_contradicted and has_time)


def _is_elsewhere(face: Face, card: Card, shown: Face | None, view: View) -> bool:
    """Whether a card is surely in another place. `shown` is its own face in this look, if any."""
    reach = limit.FARTHEST * view.deck.reach
    if card.state is State.LYING:
        return not all(card.is_within(reach, corner[:2]) for corner in face.corners)
    corners = [*filter(view.is_unchanged, card.rest_corners)] if card.state is State.HIDDEN else []
    if shown:
        its, this = view.thing_of(shown), view.thing_of(face)
        if its and this and its is not this and view.is_card_sized(its.mask):
            return this.area > limit.PART_OF_A_CARD * view.deck.area
        if face.is_whole and shown.is_whole:
            return math.dist(face.centre, shown.centre) > reach / 2
        corners += shown.corners
    return any(math.dist(face.corners[0][:2], corner[:2]) > 2 * reach for corner in corners)


def _is_misread(face: Face, card: Card, view: View) -> bool:
    """Whether it is in the place of one corner, while another shows that the card is there."""
    corner = face.corners[0]
    others = (c for c in card.rest_corners if math.dist(c[:2], corner[:2]) > corner.size)
    is_there = card.is_named and not card.is_moving and not face.is_whole
    return is_there and card.lay_at(corner) and any(map(view.is_unchanged, others))


def _read(face: Face, card: Card, view: View) -> None:
    was_lost = card.is_named and view.at - card.seen_at > limit.LOST_S
    card.read(face, view.scene)
    card.may_be_twin |= was_lost and card.has_shifted
    card.thing = view.thing_of(face)
    is_unseen = not view.can_hold_card(card.thing)  # by anything but the recogniser
    is_old = card.thing not in view.unsettled and all(map(view.is_unchanged, face.corners))
    if is_old or (is_unseen and card.state is State.ARRIVING and not view.unsettled):
        card.is_in_ground |= is_unseen
        card.come_to_rest(view.at)
    elif card.is_in_ground and card.has_shifted:
        card.is_in_ground, card.state = False, State.MOVED
    elif card.may_be_twin and card.is_moving and card.is_whole:
        card.repeats += 1
        card.may_be_twin = False
