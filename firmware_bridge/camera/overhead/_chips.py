"""Tells whether a bet spot or a tie spot holds chips.

Once a spot has been seen bare, anything new and round on it is a stack, whatever its design and
whatever is printed below. Until then, only the spotter can tell a chip from the print. It misses
a few, so the view that passed for bare gives way to one that is plainly barer.
"""

from firmware_bridge._felt import BetSpot
from firmware_bridge.camera.overhead import _thresholds as limit
from firmware_bridge.camera.overhead._circles import Circle, outline_of, plain_disc
from firmware_bridge.camera.overhead._samples import Mask, Sample, share
from firmware_bridge.camera.overhead._spotter import Spotter
from firmware_bridge.camera.overhead._stacks import Change, Spotted
from firmware_bridge.camera.overhead._watched import State, Watched
from firmware_bridge.camera.overhead._window import View, Window, changes, shows_cloth


class ChipSpot(Watched):
    def __init__(self, window: Window, spotter: Spotter) -> None:
        super().__init__(window)
        self.marked: View | None = None  # the spot when its box was drawn, perhaps long ago
        self._spotter = spotter
        self._chips: tuple[Mask, Sample] | None = None  # where they lie, and in which picture
        self._barest: Sample | None = None  # It stands in for the ground until that has been seen.
        self._former: Sample | None = None  # a ground that a barer view has replaced
        self._guess: bool | None = None  # whether the barest view has chips, if that is doubtful

    @property
    def is_empty(self) -> bool:
        return self._chips is None

    def report(self) -> BetSpot:
        has_chips = not self.is_empty
        return BetSpot(has_chips, self.is_hidden, is_doubtful=has_chips == self._guess)

    def look(self, view: View, at: float, looks: int, *, is_last: bool) -> State:
        window, now = self.window, view.small
        self._recall_ground(now)
        if window.is_bare(now):
            window.is_ground_sure |= not self.is_empty
            self._chips = None
            return State.SETTLED
        before = window.ground or self._barest
        change = self._change(before, now) if before else None
        seen = self._spotted(view)
        if change is None or self._is_barer(change, seen):
            self._start_from(now, seen)
        elif not self._take_in(change, now, seen, may_guess=self._may_guess(at)):
            return State.OBSCURED if is_last else State.LOOKING
        return State.SETTLED

    def glimpse(self, view: View, at: float, wait_s: float) -> None:
        """Chips in a hand are no bet yet, and a watch on its wrist is none at all."""

    def _has_no_arm(self, view: View) -> bool:
        """A new stack with bare felt all round it is in nobody's hand."""
        if super()._has_no_arm(view):
            return True
        if (ground := self.window.ground) is None or not self.is_empty:
            return False
        change = self._change(ground, view.small)
        is_round = change.stack is not None and change.stack.score > limit.SURELY_ROUND
        return is_round and not change.reaches_in

    def _change(self, before: Sample, now: Sample) -> Change:
        return Change(before, now, self.window, self._spotter)

    def _spotted(self, view: View) -> Spotted:
        return Spotted(view.picture, 1, self.window, self._spotter)

    def _recall_ground(self, now: Sample) -> None:
        window = self.window
        if window.ground is None and self.marked and self._still_holds(self.marked, now):
            window.ground = self.marked.small
        if self._former and window.is_as(self._former, now):
            window.ground, self._former = self._former, None  # The barer view was of an arm.

    def _still_holds(self, marked: View, now: Sample) -> bool:
        """The cloth or the lamps may have changed since, so only a stack may make a difference."""
        if self._spotted(marked).stack(self.window.inside, max(limit.DOUBTFUL_CHIP)):
            return False
        if self.window.is_as(marked.small, now):
            return True
        change = self._change(marked.small, now)
        return bool(change.stack) and not change.reaches_in and change.arrival > 0

    def _is_barer(self, change: Change, seen: Spotted) -> bool:
        if change.reaches_in:
            return False
        window, (least, most) = self.window, limit.CHIPS_PART
        is_chips_size = least < share(change.mask, window.inside) < most
        may_have_left = is_chips_size and self._guess is not None
        if may_have_left and not seen.stack(window.inside, min(limit.DOUBTFUL_CHIP)):
            return True
        if window.ground is None:
            return change.arrival < 0
        needed = limit.SURELY_GONE if window.is_ground_sure else limit.GONE
        return is_chips_size and change.arrival < -needed

    def _start_from(self, now: Sample, seen: Spotted) -> None:
        """Takes the barest view so far. If the spotter sees no chip there, it is the ground."""
        window, (least, most) = self.window, limit.DOUBTFUL_CHIP
        spotted = seen.stack(window.inside, least)
        score = spotted.score if spotted else 0
        stack = spotted if score > limit.CHIP else plain_disc(now, window)
        self._chips = (outline_of(stack, window), now) if stack else None
        self._guess = not self.is_empty if (spotted or stack) and score < most else None
        self._former = self._former or window.ground
        self._barest, window.ground = now, None

    def _take_in(self, change: Change, now: Sample, seen: Spotted, *, may_guess: bool) -> bool:
        """Says whether the view is clear enough to tell what the spot holds."""
        window = self.window
        if change.reaches_in and self.is_empty and not may_guess:
            return False
        # A chip in the print's own colours changes little, but the spotter may be sure of it.
        spotted = seen.stack(window.inside, limit.SURE_CHIP if window.ground else limit.CHIP)
        if window.ground and not spotted:
            spotted = seen.stack(change.mask, limit.NEW_CHIP)
        if stack := spotted or change.stack:
            if not (spotted or may_guess) and self._may_be_an_arm(stack, now):
                return False
            self._chips = outline_of(stack, window), now
        elif self.is_empty and change.covers_print:
            self._chips = change.mask & window.inside, now
        elif self._chips and share(changes(self._chips[1], now), self._chips[0]) >= limit.UNCHANGED:
            place, then = self._chips
            is_open = not change.reaches_in or shows_cloth(place, now, then, place)
            # Compression can fringe the print with false colours, so that it is never quite bare.
            is_nearly_bare = share(change.mask, window.inside) < limit.HIDING
            has_gone = is_nearly_bare and window.shows_print(window.inside, now)
            if not (has_gone or window.shows_ground(place, now, place) or (is_open and may_guess)):
                return False
            self._chips = None
        return True

    def _may_be_an_arm(self, stack: Circle, now: Sample) -> bool:
        """An arm of the cloth's colour can make a rough circle, but hides the print beside it."""
        window = self.window
        beside = window.inside & ~outline_of(stack._replace(radius=window.width / 3), window)
        return stack.score < limit.SURELY_ROUND and not window.shows_print(beside, now)
