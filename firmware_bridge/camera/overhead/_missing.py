"""Weighs what has become of a listed card that a look doesn't find in its place."""

from dataclasses import dataclass

import cv2

from firmware_bridge.camera.overhead import _thresholds as limit
from firmware_bridge.camera.overhead._faces import Deck, Face
from firmware_bridge.camera.overhead._look import Look
from firmware_bridge.camera.overhead._samples import Mask, Sample, narrowed, widened
from firmware_bridge.camera.overhead._window import Window, covered, shows_cloth
from firmware_bridge.camera.recognition._recognizer import UNREAD


@dataclass(eq=False)
class Card:
    face: Face  # as it was last seen, but with the fullest code that has been read
    picture: Sample  # of the box, when it was last accounted for
    since: float  # when it was first seen in this place
    is_covered: bool = False


class Missing:
    def __init__(
        self, card: Card, shown: list[Face], look: Look, window: Window, deck: Deck
    ) -> None:
        """`shown` are the faces that the look did find."""
        self._card, self._look, self._window = card, look, window
        self._before, self._now = card.picture, look.view.small
        self._least_area = limit.STICKING_OUT * deck.area
        self.place = window.mask(card.face.outline)
        self._uncovered: Mask = narrowed(self.place, 1) & look.clear_of(shown)
        self.sticks_out = window.area(self._uncovered) > self._least_area

    def shows_a_face(self) -> bool:
        return self.sticks_out and self._look.paper(self._uncovered) > limit.FACE

    def still_lies(self) -> bool:
        """Whether the part that sticks out is more like the card than like the felt."""
        if (ground := self._window.ground) is None:
            return self.shows_a_face()
        from_card, from_felt = (
            cv2.norm(
                then.lit_as(self._now).picture, self._now.picture, cv2.NORM_L1, self._uncovered
            )
            for then in (self._before, ground)
        )
        return from_card < from_felt / 2

    def has_spread_to(self, face: Face) -> bool:
        """A card that is nudged bares as much felt as it covers, but its twin only covers more."""
        window = self._window
        if (ground := window.ground) is None:
            return False
        place = widened(window.mask(self._card.face.outline, face.outline), 3)
        before, now = (covered(ground, then) & place for then in (self._before, self._now))
        gained, bared = (
            window.area(one & ~widened(other, 1)) for one, other in ((now, before), (before, now))
        )
        return gained > max(self._least_area, limit.SPREAD * bared)

    def has_gone(self, taken: Mask, *, may_guess: bool) -> bool:
        """Whether the felt shows in its place. `taken` is where all the box's cards lie or lay."""
        window, place, before, now = self._window, self._uncovered, self._before, self._now
        if not self.sticks_out or self._look.changed(before, widened(place, 2)) < limit.SAME:
            return False
        if window.shows_ground(place, now, taken):
            return True
        # A ground that no sweep has borne out may have an arm in it, or the back of a card.
        # Any ground is out of date once a shadow with a hard edge has come to stay.
        is_sure = window.is_ground_sure and not window.is_in_new_light(before, now, taken)
        if not may_guess and (is_sure or window.has_faint_outline(before, now, taken)):
            return False
        return self._look.paper(place) <= limit.NO_FACE and shows_cloth(place, now, before, taken)

    def is_in_view(self) -> bool:
        """An unread card is still there if a face is, and any card if most of it looks the same."""
        paper = self._look.paper(self.place)
        if self._card.face.code == UNREAD and paper > limit.FACE:
            return True
        # On pale cloth, a low card differs from the felt by little more than its pips.
        is_alike = self._look.changed(self._before, self.place) < limit.UNCHANGED
        return paper > limit.NO_FACE and is_alike
