"""Decides when a box or a spot is looked at, and when it is hidden.

    From       To         Evidence
    any        DISTURBED  Something stirs in it, or an arm covers it.
    DISTURBED  LOOKING    It is still, and no arm covers it, or it is plainly as it was, or bare.
    SETTLED    LOOKING    A survey finds that it has changed.
    LOOKING    SETTLED    A look accounts for all that it holds, or nothing has changed.
    LOOKING    OBSCURED   What it held can't be seen, and neither can the felt in its place.
    OBSCURED   LOOKING    Another try is due.

It is hidden unless it is SETTLED. Only a look changes what it holds, so a hand changes nothing, and
a still table costs next to nothing.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import Enum, auto

from firmware_bridge.camera.overhead import _thresholds as limit
from firmware_bridge.camera.overhead._samples import Sample
from firmware_bridge.camera.overhead._window import View, Window


class State(Enum):
    DISTURBED = auto()
    LOOKING = auto()
    SETTLED = auto()
    OBSCURED = auto()


class Watched(ABC):
    def __init__(self, window: Window) -> None:
        self.window = window
        self.state = State.DISTURBED
        self._stirred_at = self._viewed_at = -math.inf
        self._entered_at = -math.inf  # the present state
        self._settled: Sample | None = None  # as it was when a look last accounted for everything
        self._looks = 0  # since it began LOOKING

    @property
    def is_hidden(self) -> bool:
        return self.state is not State.SETTLED

    @property
    @abstractmethod
    def is_empty(self) -> bool: ...

    def watch(self, cut: Callable[[], View], at: float, *, stirs: bool, is_covered: bool) -> None:
        """`cut` gives this frame's view, which most frames don't need."""
        if stirs:
            self._stirred_at = at
        is_still = at - self._stirred_at >= limit.STILL_S
        may_be_swept = not (is_still or is_covered or self.is_empty)
        if may_be_swept and self.window.is_bare((view := cut()).small):
            self._look(view, at)  # A recording may show the felt between rounds in one frame only.
        elif is_covered or not is_still:
            self._enter(State.DISTURBED, at)
            if at - max(self._entered_at, self._viewed_at) >= limit.RETRY_S:
                self._viewed_at, view = at, cut()
                # The place that an arm has left can pass for an arm, but no arm is invisible.
                if is_still and self._has_no_arm(view):
                    self._look(view, at)
                else:
                    self.glimpse(view, at, limit.HELD_S)
        elif self._is_due(at):
            self._viewed_at = at
            self._look(cut(), at)

    def survey_soon(self) -> None:
        if self.state is State.SETTLED:
            self._viewed_at = -math.inf

    def finish(self, view: View, at: float, *, is_covered: bool) -> None:
        """Decides what it can from the last frame of a recording, or from a single picture."""
        if self.state is not State.SETTLED or not self._settled:
            self._stirred_at = -math.inf  # There is no more time to wait for a sleeve to move.
            if is_covered:
                self.glimpse(view, at, 0)
            else:
                self.state = self.look(view, at, 1, is_last=True)

    @abstractmethod
    def look(self, view: View, at: float, looks: int, *, is_last: bool) -> State:
        """Takes in a clear view at rest, after so many `looks` at the same.

        `is_last` says that it can wait for no better one, and has to decide.
        """

    @abstractmethod
    def glimpse(self, view: View, at: float, wait_s: float) -> None:
        """Takes in a view with a hand in it. A thing counts once it has lain for `wait_s`."""

    def _may_guess(self, at: float) -> bool:
        """A sleeve can pass for cloth, so cloth that isn't as it was when bare has to stay so."""
        return self.window.ground is None or at - self._stirred_at >= limit.SLEEVE_S

    def _has_no_arm(self, view: View) -> bool:
        return self._is_as_settled(view) or self.window.is_bare(view.small)

    def _is_as_settled(self, view: View) -> bool:
        if self._settled is None or not self.window.is_as(self._settled, view.small):
            return False
        return self.is_empty or not self.window.is_bare(view.small)

    def _look(self, view: View, at: float) -> None:
        state = State.SETTLED
        if not self._is_as_settled(view):
            is_retry = self.state is State.OBSCURED
            self._enter(State.LOOKING, at)
            is_last = is_retry or at - self._entered_at >= limit.PATIENCE_S
            state = self.look(view, at, self._looks, is_last=is_last)
            self._looks += 1
            self._settled = view.small if state is State.SETTLED else None
        self._enter(state, at)
        if state is State.SETTLED and self.is_empty:
            self.window.note_empty(view.small, at)

    def _enter(self, state: State, at: float) -> None:
        if state is not self.state or self._entered_at == -math.inf:
            self.state, self._entered_at, self._looks = state, at, 0

    def _is_due(self, at: float) -> bool:
        if self.state is State.LOOKING:
            return self._looks < 2 or at - self._viewed_at >= limit.AGAIN_S
        pause = limit.SURVEY_S if self.state is State.SETTLED else limit.RETRY_S
        return self.state is State.DISTURBED or at - self._viewed_at >= pause
