"""A camera as a table's reader."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from firmware_bridge._reading import Deliver, Reading
from firmware_bridge.camera._picture import jpeg
from firmware_bridge.camera.capture._feed import Fault, Feed, Frame, feed_for
from firmware_bridge.camera.capture._region import (
    Region,
    check_region,
    load_region,
    save_region,
    within,
)
from firmware_bridge.camera.recognition._corners import distinct_cards
from firmware_bridge.camera.recognition._light import picture_warnings
from firmware_bridge.camera.recognition._marks import annotate
from firmware_bridge.camera.recognition._recognizer import Recognizer, Sighting
from firmware_bridge.camera.spots._closeup import Sight
from firmware_bridge.camera.spots._watcher import Watcher

_log = logging.getLogger(__name__)

_ONLINE = Reading("online")
_AIMING = Reading("offline", "The camera is being aimed, and deals no card until that is done.")
_GAP = Reading(
    "trouble",
    "Some of the camera's pictures were lost, and a card may have passed unseen. Check the felt.",
    "camera-behind",
)
_FAILED = Reading(
    "trouble",
    "A picture couldn't be read, and a card may be missing. Check the felt.",
    "camera-failed",
)
_BLACK = 8  # levels of 255; no felt is as dark, with a sensor's noise
_LONGEST_BLACK_S, _BLACK_OUT_S = 0.5, 2  # before a card may have been missed; before it is offline
_AIMING_LAPSES_S = 3
_MOST_DROPS = 3  # with no steady spell between; to report every further one would flood the journal
_STEADY_S = 30
_VIEW_PIXELS = 960


class View(NamedTuple):
    jpeg: bytes  # the newest frame, with what is read marked on it
    cards: list[str]
    warnings: list[str]  # of blur, dark, glare and small
    region: Region | None


class CameraReader:
    """Bad settings are refused here and now. An absent camera is only offline."""

    def __init__(
        self,
        source: str | Feed,
        *,
        sight: Sight | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        # Other threads only ever replace these, and `run` takes them up at its next frame.
        self._region: Region | None = None
        self._burns_read = True
        self._aiming_since = self._aiming_until = -float("inf")

        self._region_file: Path | None = None
        self._saving = threading.Lock()
        self._feed = feed_for(source) if isinstance(source, str) else source
        self._sight = sight or Recognizer().sight
        self._clock = clock
        self._watcher: Watcher | None = None
        self._framing: object = None
        self._state: Reading | None = None
        self._drops = 0
        self._steady_since: float | None = None
        self._has_failed = False
        self._black_since: float | None = None
        self._newest: tuple[Frame, Region | None, Sequence[Sighting]] | None = None

    def run(self, deliver: Deliver) -> None:
        try:
            while (event := self._feed.next()) is not None:
                readings = self._fault(event) if isinstance(event, Fault) else self._frame(event)
                if readings:
                    deliver(readings)
            if readings := self._settle():
                deliver(readings)
        finally:
            self.stop()

    def stop(self) -> None:
        self._feed.stop()

    def keep_region_in(self, path: Path) -> None:
        """Takes the region from this file, if there is one, and saves every change there."""
        self._region_file = path
        if path.exists():
            self._region = load_region(path)

    def set_region(self, region: Region | None) -> None:
        region = check_region(region)
        with self._saving:
            if self._region_file:
                save_region(self._region_file, region)
            self._region = region

    def set_burns_read(self, burns_read: bool) -> None:
        self._burns_read = burns_read

    def set_aiming(self, aiming: bool) -> None:
        """While aiming, cards are read but not dealt. It lapses in seconds unless set again."""
        now = self._clock()
        if aiming and now >= self._aiming_until:
            self._aiming_since = time.monotonic()
        self._aiming_until = now + _AIMING_LAPSES_S if aiming else now

    def view(self) -> View | None:
        """None while there is no picture. Never one from before the aiming began."""
        if (newest := self._newest) is None or newest[0].arrived < self._aiming_since:
            return None
        frame, region, sightings = newest
        picture = frame.picture
        watched, marked = within(picture, region), picture.copy()
        within(marked, region)[:] = annotate(watched, sightings)
        return View(
            jpeg(marked, _VIEW_PIXELS),
            distinct_cards(sightings),
            picture_warnings(watched, sightings),
            self._region,
        )

    def _fault(self, fault: Fault) -> list[Reading]:
        self._newest = self._steady_since = None
        readings = self._settle()
        if self._state not in (None, _ONLINE, _AIMING):
            return readings  # each retry may fail in its own way, and the table has been told
        self._drops += self._state == _ONLINE
        return readings + self._become(Reading("offline", fault.reason))

    def _frame(self, frame: Frame) -> list[Reading]:
        region, aiming = self._region, self._clock() < self._aiming_until
        if self._feed.is_live and not aiming and frame.picture[::8, ::8].max() < _BLACK:
            return self._black_frame(frame)
        if self._black_since is not None:
            was_long = frame.at - self._black_since > _LONGEST_BLACK_S and bool(self._watcher)
            frame, self._black_since = frame._replace(after_gap=frame.after_gap or was_long), None
        framing = frame.picture.shape, region, aiming  # aiming moves the camera to other felt
        readings: list[Reading] = []
        if self._watcher is None or framing != self._framing:
            readings += self._settle()
            # Only at the start of a recording is a card that lies in view surely a new one.
            fresh = self._framing is None and not self._feed.is_live
            self._watcher = Watcher(self._sight, burns_read=self._burns_read, deals_first=fresh)
            self._framing = framing
        watcher = self._watcher
        if self._holds(frame) or aiming or self._state == _AIMING:
            readings += self._become(_AIMING if aiming else _ONLINE)
        watcher.burns_read = self._burns_read
        try:
            seen = [_GAP] * frame.after_gap + watcher.watch(within(frame.picture, region), frame.at)
        except Exception:  # no picture, however odd, may end the reader
            if not self._has_failed:
                _log.exception("A frame couldn't be read. Any further ones aren't logged.")
            self._watcher, self._has_failed, seen = None, True, [_FAILED]
        self._feed.stride = watcher.stride
        self._newest = frame, region, watcher.sightings
        return readings if aiming else readings + seen

    def _black_frame(self, frame: Frame) -> list[Reading]:
        """A camera that is starting, or a glitch. As felt, it would end every card in view."""
        if self._black_since is None:
            self._black_since = frame.at
        if frame.at - self._black_since > _BLACK_OUT_S:
            return self._fault(
                Fault("The camera's picture is black. Check its lens and the light.")
            )
        return []

    def _holds(self, frame: Frame) -> bool:
        """A camera that keeps dropping is read at once; only the word that it is back waits."""
        if self._steady_since is None:
            self._steady_since = frame.at
        elif frame.at - self._steady_since > _STEADY_S:
            self._drops = 0
        return self._drops < _MOST_DROPS

    def _settle(self) -> list[Reading]:
        readings = self._watcher.settle() if self._watcher else []
        return [] if self._state == _AIMING else readings

    def _become(self, state: Reading) -> list[Reading]:
        changed, self._state = state != self._state, state
        return [state] if changed else []
