"""Keeps the list of the face-up cards in one box.

Each look asks, in turn:

1. Which listed cards still lie where they lay? One of their indices, or their picture, shows it.
2. What became of the others? A card has moved if its face is elsewhere and its place is bare. It
   has gone only if the felt shows in its place. Otherwise it stays listed, covered or obscured.
   `_missing.py` weighs the signs.
3. Which faces are left? Each is a new card, once two corners or two looks agree on it. One that
   reads as a listed card is its twin only if the picture shows that there are two.
4. Is there still a patch of face that no card accounts for? If looks go on failing, that is `??`.
"""

import math

from firmware_bridge._felt import Box
from firmware_bridge.camera.overhead import _thresholds as limit
from firmware_bridge.camera.overhead._faces import Face
from firmware_bridge.camera.overhead._layout import Point
from firmware_bridge.camera.overhead._look import Eyes, Look
from firmware_bridge.camera.overhead._missing import Card, Missing
from firmware_bridge.camera.overhead._samples import Mask, share, widened
from firmware_bridge.camera.overhead._watched import State, Watched
from firmware_bridge.camera.overhead._window import View, Window
from firmware_bridge.camera.recognition._corners import agree
from firmware_bridge.camera.recognition._pose import Pose
from firmware_bridge.camera.recognition._recognizer import UNREAD, Sighting


class CardBox(Watched):
    def __init__(self, window: Window, eyes: Eyes) -> None:
        super().__init__(window)
        self.cards: list[Card] = []  # in the order laid
        self.neighbours: list[CardBox] = []
        self._eyes, self._deck = eyes, eyes.deck
        self._unsure: list[Card] = []  # new faces that wait for another look

    @property
    def is_empty(self) -> bool:
        return not self.cards

    def report(self) -> Box:
        return Box(tuple(card.face.code for card in self.cards), self.is_hidden)

    def look(self, view: View, at: float, looks: int, *, is_last: bool) -> State:
        if self.window.is_bare(view.small):
            self.window.is_ground_sure |= not self.is_empty
            self.cards, self._unsure = [], []
            return State.SETTLED
        look = Look(view, self.window, self._eyes, thorough=looks > 0 or is_last)
        missing, faces = self._match(look)
        is_obscured = not self._account_for(missing, faces, look, at)
        self._take_in(faces, look, at, wait_s=0, is_last=is_last)
        seen = [*(card.face for card in self.cards), *(f for f in faces if f.code != UNREAD)]
        unread = [face for face in faces if face.code == UNREAD]
        unread += look.unread_beside([*seen, *unread])
        unread = [face for face in unread if self._is_laid_here(face, look)]
        if is_last and not is_obscured:
            self.cards += (Card(face, view.small, at) for face in unread)
        elif is_obscured or unread or self._unsure:
            return State.OBSCURED if is_last else State.LOOKING
        elif looks < 2 and (self._lacks_a_suit() or self._holds_more(look, faces)):
            return State.LOOKING
        return State.SETTLED

    def glimpse(self, view: View, at: float, wait_s: float) -> None:
        """A card that is in plain view is listed, but nothing leaves the list."""
        look = Look(view, self.window, self._eyes, thorough=False)
        missing, faces = self._match(look)
        others = [f for f in faces if not any(agree(f.code, c.face.code) for c in missing)]
        self._take_in(others, look, at, wait_s=wait_s, is_last=False)

    def _is_as_settled(self, view: View) -> bool:
        """A queen that lies squarely on a jack changes next to nothing but the index."""
        in_view = [card for card in self.cards if card.face.corners and not card.is_covered]
        return super()._is_as_settled(view) and all(
            self._is_same_index(card, card.face.corners[0], view) for card in in_view
        )

    def _match(self, look: Look) -> tuple[list[Card], list[Face]]:
        """Gives the cards that aren't seen in their places, and the faces that no card explains."""
        indices, missing = look.indices, []
        for card in reversed(self.cards):
            own = [index for index in indices if self._shows(index, card, look)]
            if own and not (card.face.is_whole or card.is_covered):
                # A card that was read by one corner is read again, once all of it shows.
                face = next(face for face in look.faces(indices) if own[0].pose in face.corners)
                if face.is_whole and face.code != UNREAD:
                    card.face = _with_code(face, card.face.code)
                    own = [index for index in indices if index.pose in face.corners]
            elif "?" in card.face.code:
                for face in look.faces(own):
                    card.face = _with_code(card.face, face.code)
            indices = [index for index in indices if index not in own]
            if own or look.changed(card.picture, self._place_of(card)) < limit.SAME:
                card.picture = look.view.small
            else:
                missing.append(card)
        faces: list[Face] = []
        for face in look.faces(indices):
            if self._is_believable(face, faces, missing, look):
                faces.append(face)
        return missing, faces

    def _shows(self, index: Sighting, card: Card, look: Look) -> bool:
        """Whether an index is this card's, just where it was."""
        if not card.face.has_corner_at(index.pose):
            return False
        if agree(index.code, card.face.code) and UNREAD not in (index.code, card.face.code):
            return True
        # Another card's index may lie just there, or this one's may be misread.
        may_be_own = index.code[0] in (card.face.code[0], "?")
        is_untouched = may_be_own and look.changed(card.picture, self._place_of(card)) < limit.SAME
        return is_untouched or self._is_same_index(card, index.pose, look.view)

    def _is_same_index(self, card: Card, corner: Pose, view: View) -> bool:
        return card.picture.likeness(view.small, self.window.around(corner)) > limit.SAME_INDEX

    def _place_of(self, card: Card) -> Mask:
        return self.window.mask(card.face.outline)

    def _is_believable(
        self, face: Face, found: list[Face], missing: list[Card], look: Look
    ) -> bool:
        """Court figures, chips and print can all look like an index, but seldom like a card."""
        if face.readings > 1 and "?" not in face.code:
            return True
        corner = face.corners[0]
        on_top = [c.face for c in self.cards if c not in missing and not c.is_covered] + found
        # A war card's edge can cut a listed 8 into a 9, or a spade into a diamond.
        is_cut = not face.is_whole or any(other.holds(face.centre) for other in on_top)
        is_listed = any(card.face.has_corner_at(corner) for card in self.cards)
        if (is_cut and is_listed) or (not face.is_whole and face.code == UNREAD):
            return False
        if any(
            other.is_whole and other.code != UNREAD and other.holds(corner[:2], corner.size * 0.7)
            for other in on_top
        ):
            return face.is_whole and face.code != UNREAD
        if face.is_whole and (face.readings > 1 or self.window.ground):
            return True
        if "?" in face.code:
            return look.paper_in(face.outline) > limit.FACE
        pile = self.window.mask(*(other.outline for other in on_top))
        is_in_pile = share(pile, self.window.mask(face.outline)) > limit.UNCHANGED
        return is_in_pile or look.paper_in(face.outline) > limit.NO_FACE

    def _account_for(self, missing: list[Card], faces: list[Face], look: Look, at: float) -> bool:
        """Moves or removes the missing cards, and takes moved faces out of the list of new ones.

        It says whether all are accounted for.
        """
        shown = [*faces, *(card.face for card in self.cards if card not in missing)]
        taken = self.window.mask(*(f.outline for f in [*faces, *(c.face for c in self.cards)]))
        is_clear, moved = True, None
        for card in missing:  # from the top down
            lost = Missing(card, shown, look, self.window, self._deck)
            alike = [face for face in faces if agree(face.code, card.face.code)]
            over = [face for face in faces if share(self.window.mask(face.outline), lost.place)]
            named = [face for face in over if face.code != UNREAD] or over
            may_be_twin = len(named) == 1 and named[0].is_whole
            is_under_twin = (may_be_twin and agree(named[0].code, card.face.code)) and (
                lost.still_lies()
                if lost.sticks_out
                # A card that is slid off another bares no felt either.
                else len(self.cards) == 1 and lost.has_spread_to(named[0])
            )
            if alike and not is_under_twin:
                face = min(alike, key=lambda face: math.dist(face.centre, card.face.centre))
                faces[:] = [other for other in faces if other is not face]
                card.face, card.is_covered = _with_code(face, card.face.code), False
                if self._reaches(face.centre):
                    card.picture, moved = look.view.small, card
                else:
                    self.cards.remove(card)
            elif card.is_covered and moved and not lost.shows_a_face():
                # The whole pile has moved.
                card.face = card.face._replace(corners=[], outline=moved.face.outline)
                card.picture = look.view.small
            elif lost.has_gone(taken, may_guess=self._may_guess(at)):
                self.cards.remove(card)
            elif share(~look.clear_of(shown), lost.place) > limit.UNCHANGED:
                card.is_covered = True
            elif not lost.is_in_view():
                is_clear = False
        return is_clear

    def _take_in(
        self, faces: list[Face], look: Look, at: float, *, wait_s: float, is_last: bool
    ) -> None:
        """Lists the new faces that are sure, the lowest first, and keeps the rest in mind."""
        before, self._unsure = self._unsure, []
        laid: list[Card] = []
        for face in faces:
            if face.code == UNREAD or not self._is_laid_here(face, look):
                continue
            if self._joins(face, [*self.cards, *laid], look):
                continue
            card = Card(face, look.view.small, at)
            earlier = next((other for other in before if _is_same(other.face, face)), None)
            if earlier:
                card.face, card.since = _with_code(face, earlier.face.code), earlier.since
            is_sure = earlier or is_last or face.readings > 1
            (laid if is_sure and at - card.since >= wait_s else self._unsure).append(card)
        for card in sorted(laid, key=lambda card: (card.since, _clearness(card.face, look))):
            self._add(card, look)

    def _add(self, card: Card, look: Look) -> None:
        """Of cards that came into view together, one that is partly covered was laid first."""
        below = [
            other for other in self.cards if share(self._place_of(card), self._place_of(other))
        ]
        top = below[-1] if below else None
        came_together = top and self.state is State.LOOKING and top.since >= self._entered_at
        if top and came_together and _clearness(card.face, look) < _clearness(top.face, look):
            card.is_covered = True
            self.cards.insert(self.cards.index(top), card)
            return
        for lower in below:
            lower.is_covered = True
        self.cards.append(card)

    def _joins(self, face: Face, cards: list[Card], look: Look) -> bool:
        """Whether a face is only more of a listed card, to which it is then added."""
        for card in cards:
            if not agree(face.code, card.face.code):
                continue
            is_near = face.lies_as(card.face, limit.SAME_CARD * self._deck.width)
            if card.face.code == UNREAD:
                is_patch = not card.face.corners and card.picture is look.view.small
                is_one = is_near or (is_patch and face.holds(card.face.centre))
            elif face.is_whole:
                is_one = is_near
            elif card.face.is_whole and face.lies_across(card.face):
                is_one = card.face.holds(face.corners[0][:2])  # If it sticks out, it is a twin.
            else:
                patches = look.unread_beside([other.face for other in cards])
                is_one = not any(face.holds(patch.centre) for patch in patches)
            if is_one:
                better = face if len(face.corners) > len(card.face.corners) else card.face
                card.face = _with_code(_with_code(better, face.code), card.face.code)
                return True
        return False

    def _reaches(self, point: Point) -> bool:
        width = self._deck.width
        return self.window.owns(point, limit.OVERHANG * width, limit.ON_THE_LINE * width)

    def _is_laid_here(self, face: Face, look: Look) -> bool:
        """Whether a face is in this box, and is neither print nor a card that another box lists."""
        window = self.window
        if not self._reaches(face.centre):
            return False
        # On a deck with four indices, one corner of the card next door can seem to point this way.
        is_one_corner = len(face.corners) == 1 and self._deck.has_four_indices
        if is_one_corner and not window.owns(face.corners[0][:2], math.inf):
            return False
        place = widened(window.mask(face.outline), 2)
        if window.ground and face.readings < 2 and look.changed(window.ground, place) < limit.SAME:
            return False
        for box in self.neighbours:
            x, y = face.centre + window.origin - box.window.origin
            near = limit.OVERHANG * self._deck.width
            if any(
                agree(c.face.code, face.code) and c.face.holds((x, y), near * bool(face.corners))
                for c in box.cards
            ):
                return False
        return True

    def _holds_more(self, look: Look, faces: list[Face]) -> bool:
        """Whether there is a stray index, or a thing of a card's size, for a closer look."""
        here = (face.corners[0] for face in faces if self._reaches(face.centre))
        if not all(any(card.face.has_corner_at(index) for card in self.cards) for index in here):
            return True
        if (ground := self.window.ground) is None:
            return False
        rest = self.window.inside & look.clear_of([card.face for card in self.cards])
        area = look.changed(ground, rest) * self.window.area(rest)
        return area > limit.UNREAD_ALONE * self._deck.area

    def _lacks_a_suit(self) -> bool:
        return any("?" in card.face.code and not card.is_covered for card in self.cards)


def _clearness(face: Face, look: Look) -> tuple[int, float]:
    """It is less for a card that is partly covered, though two of its corners may still show."""
    return len(face.corners), face.symmetry(look.view.picture) if face.is_whole else 0


def _is_same(face: Face, other: Face) -> bool:
    return agree(face.code, other.code) and any(map(face.has_corner_at, other.corners))


def _with_code(face: Face, code: str) -> Face:
    """Fills in the rank or the suit that a face lacks, from a reading that agrees with it."""
    if not agree(face.code, code):
        return face
    parts = (other if own == "?" else own for own, other in zip(face.code, code, strict=True))
    return face._replace(code="".join(parts))
