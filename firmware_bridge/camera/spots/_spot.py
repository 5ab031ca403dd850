"""A watched place, and the cards in it.

A shoe's camera has one spot, its region. Spots share nothing but the recogniser, so one picture
can be cut into many.

A spot keeps a list of the cards in it, and changes the list only on evidence. Identity comes
first: a face that reads unlike every card in the list is a new card, however it came. Motion only
decides what identity can't. The same face again is a second card if the first surely left, or is
surely somewhere else. If neither is sure it is a repeat, and the dealer is told. A card that can't
be read is known by its outline.

Each frame is compared with two earlier pictures. Against the *ground*, the spot with nothing in
it, the frame shows *things*: cards, piles, chips and hands. Against the last *rest*, it shows
which of those things are *unsettled*. Only those are searched for cards, so a still table costs
next to nothing.

Each card is in one of five states:

    From              To        Evidence
    (none)            ARRIVING  A face or an outline that no card in the list accounts for.
    ARRIVING, MOVED   LYING     Its thing has stopped, with no hand in it.
    LYING             ARRIVING  It is alone and unread, and moves on at once.
    LYING             HIDDEN    Something has changed where it lies.
    HIDDEN            LYING     That place is as it was, or has come to rest under another card.
    LYING, HIDDEN     MOVED     Ground shows where it lay.
    ARRIVING, MOVED   LEFT      No thing is left that it could be in, or another card is alone
                                where it was passing.

So a hand can hide a card for any length of time, but only bare ground takes one off the list.
`_identity.py` tells which card a face is, and `_settling.py` what has happened to a pile when it
comes to rest. Every number is in `_thresholds.py`.
"""

import math

import numpy as np

from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.recognition._recognizer import UNREAD
from firmware_bridge.camera.spots import _thresholds as limit
from firmware_bridge.camera.spots._card import Card, Cards, State
from firmware_bridge.camera.spots._ground import Ground, Thing
from firmware_bridge.camera.spots._identity import read_faces, remove_unless_there
from firmware_bridge.camera.spots._looks import Looks, Sight
from firmware_bridge.camera.spots._scene import Scene, pixels, widened
from firmware_bridge.camera.spots._settling import is_at_rest, settle
from firmware_bridge.camera.spots._view import Rest, View


class Spot:
    def __init__(self, sight: Sight, first: Picture, at: float) -> None:
        self.cards = Cards()
        self.stirred_at = at
        scene = Scene(first, at)
        self._looks, self._ground = Looks(sight), Ground(scene)
        self._rest, self._last_stir = Rest(scene.edges, scene.blank()), scene.edges
        self._stir_times = np.full(scene.picture.shape[:2], -math.inf)
        self._watched_at = self._surveyed_at = self._learnt_at = at

    def watch(self, frame: Picture, at: float) -> None:
        scene = Scene(frame, at)
        frame_s, self._watched_at = at - self._watched_at, at
        stirred = scene.edges.differing(self._last_stir)
        if pixels(stirred) >= limit.FEWEST_EDGES:
            self._last_stir, self.stirred_at = scene.edges, at
            self._stir_times[stirred > 0] = at
        elif at - self.stirred_at > limit.REREAD_S and at - self._surveyed_at < limit.SURVEY_S:
            return
        self._surveyed_at = at
        things = self._ground.things_in(scene)
        view = View(scene, things, self._rest, self._stir_times, self._looks.deck)
        for card in self.cards:
            self._follow(card, view)
        for thing in view.unsettled:
            self._trace(thing, view, is_slow=frame_s >= limit.SLOW_FRAME_S)
        read_faces(self._looks.look_if_due(view, self.cards), self.cards, view)
        resting = [thing for thing in view.unsettled if is_at_rest(thing, self.cards, view)]
        for thing in resting:
            settle(thing, self.cards, view, self._looks)
        self._remember(view, resting)

    def _follow(self, card: Card, view: View) -> None:
        """Finds the thing that a card is in now, and the state that it is in."""
        if not card.is_moving and view.is_disturbed(card.rest_place):
            card.state = State.MOVED if view.shows_ground(card.rest_place) else State.HIDDEN
            if list(self.cards) == [card] and _only_seemed_to_rest(card, view):
                card.state, card.rest_corners = State.ARRIVING, []
        elif not card.is_moving:
            card.state, card.seen_at = State.LYING, view.at
            card.place, card.corners = card.rest_place, []
        corners = card.corners if card.is_moving else card.corners or card.rest_corners
        last, thing = card.thing, view.thing_at(card.place, *(corner[:2] for corner in corners))
        # A card that was learnt as ground leaves a ghost of its own size when it goes.
        has_left_ghost = thing is not None and thing.is_ghost and view.is_card_sized(thing.mask)
        has_stayed = not has_left_ghost if card.is_in_ground else card.state is State.LYING
        # On a pale ground, a card's pips can show as things apart from the rest of it.
        least = limit.PART_OF_A_CARD * min(last.area, view.deck.area) if last else 0
        is_pip = thing is not None and thing.area < least
        is_there = view.can_hold_card(thing) and not (is_pip and card.is_moving)
        if not (has_stayed or is_there):
            thing = _carrier(card, view)
            card.move_into(thing)
        card.thing = thing
        if not card.is_moving:
            card.placed_at = view.at
        elif self._has_left(card, last, view):
            remove_unless_there(card, self.cards, view, self._looks)

    def _has_left(self, card: Card, last: Thing | None, view: View) -> bool:
        """Judges a moving card, which was in the thing `last` a frame ago."""
        if (thing := card.thing) is None:
            card.may_be_twin = True
            was_at_edge = card.is_going or bool(last and last.is_cut)
            return was_at_edge or view.at - card.placed_at >= limit.BARE_S
        card.placed_at = view.at
        is_at_edge = thing.is_cut or bool(last and last.is_cut)
        if last and is_at_edge and thing.area < limit.GOING * min(last.area, view.deck.area):
            card.is_going = True
        elif last and card.is_going and last.area < limit.GOING * thing.area:
            # It has come back, or another has come. Only a name could tell that it is the same.
            card.is_going, card.may_be_twin = False, True
            return not card.is_named
        # What was glimpsed and never borne out was no card.
        is_stale = thing not in view.unsettled or view.at - card.seen_at > limit.HAND_S
        return is_stale and not card.is_real

    def _trace(self, thing: Thing, view: View, *, is_slow: bool) -> None:
        """Looks for a card by its outline, where no known card accounts for a thing."""
        held = self.cards.in_thing(thing)
        arriving = [card for card in held if card.state is State.ARRIVING]
        if thing.is_ghost or any(card.is_real and card.faces_seen for card in arriving):
            return
        if not arriving and (any(card.is_moving for card in held) or self.cards.is_shifting(view)):
            return
        beside_pile = thing.mask & ~widened(view.rest.covered, 1)
        patch = thing.mask if held == arriving else beside_pile
        if outline := view.outline_in(patch, fresh=limit.FRESH_BORDER[0]):
            reach = view.deck.reach * (1 if outline.is_sure else 2)
            if not arriving and self.cards.stirring_near(outline.centre, reach):
                return
            card = arriving[0] if arriving else self.cards.add(outline.centre, thing, view)
            card.trace(outline, view.scene, is_enough=is_slow)

    def _remember(self, view: View, resting: list[Thing]) -> None:
        """Whatever is at rest becomes the last rest, and what holds no card becomes ground."""
        is_due = bool(resting) or view.at - self._learnt_at >= limit.SURVEY_S
        if view.unsettled and not is_due:
            return
        busy = view.mask_of(thing for thing in view.unsettled if thing not in resting)
        held = view.mask_of(thing for thing in view.things if self.cards.in_thing(thing))
        calm = ~widened(busy, 2)
        if any(card.state is State.HIDDEN for card in self.cards):  # It may be creeping away.
            calm &= ~view.rest.covered | widened(view.mask_of(resting), 2)
        covered = (view.rest.covered & ~calm) | (held & calm)
        self._rest = Rest(view.rest.edges.with_part_of(view.scene.edges, calm), covered)
        if is_due:
            self._learnt_at = view.at
            new = (t for t in view.things if not t.is_ghost and view.still_s(t) < limit.HAND_S)
            quiet = (view.at - self._stir_times >= limit.STILL_S).astype(np.uint8) * 255
            for card in self.cards:  # Not all of a faint card shows as a thing.
                if view.can_hold_card(card.thing) and not card.is_in_ground:
                    view.scene.around(quiet, card.place, view.deck.reach)[:] = 0
            self._ground.learn(view.scene, quiet & ~widened(busy | held | view.mask_of(new), 3))


def _only_seemed_to_rest(card: Card, view: View) -> bool:
    """It is unread, and has moved on at once, with nothing else come to join it."""
    thing = view.thing_at(card.place)
    most = limit.JOINED * max(card.rest_area, view.deck.area)
    is_joined = thing is not None and thing.area > most and card.votes.guess == UNREAD
    is_soon = view.at - card.rested_at < limit.STUMBLE_S
    return card.votes.code == UNREAD and is_soon and not is_joined


def _carrier(card: Card, view: View) -> Thing | None:
    """The thing that a card must be in, now that its own place is bare."""
    last, things = card.thing, list(filter(view.can_hold_card, view.unsettled))
    likely = [thing for thing in things if last and (thing.mask & last.mask).any()]
    if not likely and not card.is_going:
        # A slow camera sees a card jump. One that jumps from the edge may have been two.
        likely = [thing for thing in things if view.still_s(thing) < limit.STILL_S]
        card.may_be_twin |= card.is_named and bool(last and last.is_cut)
    largest = max((thing.area for thing in likely), default=0)
    likely = [thing for thing in likely if thing.area > limit.PART_OF_A_CARD * largest]
    return min(likely, key=lambda thing: math.dist(thing.centre, card.place), default=None)
