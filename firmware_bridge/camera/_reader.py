"""A camera as a table's reader."""

import logging
import math
import threading
import time
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from firmware_bridge._reading import Deliver, Reading
from firmware_bridge.camera._dealing import Dealing
from firmware_bridge.camera._viewfinder import View, Viewfinder
from firmware_bridge.camera.capture._feed import Fault, Feed, Frame
from firmware_bridge.camera.capture._framing import Framing, load_framing, save_framing
from firmware_bridge.camera.capture._recorder import Recorder
from firmware_bridge.camera.capture._region import Region, check_region
from firmware_bridge.camera.capture._shots import Break, Shot
from firmware_bridge.camera.capture._sources import feed_for
from firmware_bridge.camera.capture._trial import TrialFeed
from firmware_bridge.camera.recognition._recognizer import Recognizer
from firmware_bridge.camera.spots._looks import Sight

_log = logging.getLogger(__name__)

_ONLINE = Reading("online")
_AIMING = Reading("offline", "The camera is being aimed, and deals no card until that is done.")
_FAILED = Reading(
    "trouble",
    "A picture couldn't be read, and a card may be missing. Check the felt.",
    "camera-failed",
)
_NOT_RECORDING = Reading(
    "warning",
    "The reader's capture file can't be written. Check the disk, or turn it off.",
    "capture",
)
_AIMING_LAPSES_S = 3
_MOST_DROPS = 3  # with no steady spell between; to report every further one would flood the journal
_STEADY_S = 30


class CameraReader:
    """Bad settings are refused here and now. An absent camera is only offline."""

    def __init__(
        self,
        source: str | Feed,
        *,
        capture: Path | None = None,
        capture_mb: int = 1000,
        sight: Sight | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        # Other threads only ever replace these, and `run` takes them up at its next frame.
        self._framing = Framing()
        self._burns_read = True
        self._aiming_since = self._aiming_until = -math.inf

        self._framing_file: Path | None = None
        self._saving = threading.Lock()
        self._feed = feed_for(source) if isinstance(source, str) else source
        self.trial = self._feed if isinstance(self._feed, TrialFeed) else None
        self._dealing = Dealing(sight or Recognizer().sight)
        self._viewfinder = Viewfinder()
        self._recorder = Recorder(capture, capture_mb * 1_000_000) if capture else None
        self._clock = clock
        self._newest: Frame | Fault | None = None
        self._last_break: Break | None = None  # unless a frame has been dealt since
        self._state: Reading | None = None
        self._told: set[str] = set()  # the reasons given since the camera last worked
        self._drops = 0
        self._steady_since: float | None = None
        self._has_failed = self._told_of_recorder = False

    def run(self, deliver: Deliver) -> None:
        if self._recorder:
            self._recorder.start()
        try:
            while (event := self._feed.next()) is not None:
                self._newest = event
                readings = self._fault(event) if isinstance(event, Fault) else self._frame(event)
                if readings := readings + self._recorder_news():
                    deliver(readings)
            if readings := self._deal(Break("The reader stopped.", afresh=True)):
                deliver(readings)
        finally:
            self.stop()
            if self._recorder:
                self._recorder.close()

    def stop(self) -> None:
        self._feed.stop()

    def keep_framing_in(self, path: Path) -> None:
        """Takes the region and mirroring from this file, if it exists, and saves changes there."""
        self._framing_file = path
        if path.exists():
            self._framing = load_framing(path)

    def set_region(self, region: Region | None) -> None:
        self._reframe(region=check_region(region))

    def set_mirrored(self, mirrored: bool) -> None:
        self._reframe(mirrored=mirrored)

    def set_burns_read(self, burns_read: bool) -> None:
        self._burns_read = burns_read

    def set_aiming(self, aiming: bool) -> None:
        """While aiming, cards are read but not dealt. It lapses in seconds unless set again."""
        now, seconds = self._clock(), _AIMING_LAPSES_S if aiming else 0
        if aiming and now >= self._aiming_until:
            self._aiming_since = time.monotonic()
        self._aiming_until = now + seconds
        if self.trial:
            self.trial.preview_for(seconds)

    @property
    def has_picture(self) -> bool:
        return isinstance(self._newest, Frame)

    @property
    def why_no_picture(self) -> str | None:
        """None if it has one, or is still starting."""
        return newest.reason if isinstance(newest := self._newest, Fault) else None

    def view(self) -> View | None:
        """None while there is no picture. Never one from before the aiming began."""
        if not isinstance(frame := self._newest, Frame) or frame.arrived < self._aiming_since:
            return None
        return self._viewfinder.view(frame, self._framing)

    def _reframe(self, **changes: object) -> None:
        with self._saving:
            framing = replace(self._framing, **changes)
            if self._framing_file:
                save_framing(self._framing_file, framing)
            self._framing = framing

    def _fault(self, fault: Fault) -> list[Reading]:
        self._steady_since = None
        self._drops += self._state == _ONLINE
        if self.trial and not self.trial.is_dealt:
            self._dealing.forget()  # a card that was half read would open the closed table again
        readings = self._break(Break(fault.reason, afresh=False))
        if fault.is_ready:  # Were it offline with bets down, the table would doubt every round.
            return readings + self._become(_ONLINE)
        if fault.reason in self._told:  # retries may fail in several ways by turns
            return readings
        self._told.add(fault.reason)
        return readings + self._become(Reading("offline", fault.reason))

    def _frame(self, frame: Frame) -> list[Reading]:
        if frame.is_preview or self._clock() < self._aiming_until:
            self._feed.stride = 1
            return self._break(Break(_AIMING.text, afresh=True)) + self._become(_AIMING)
        is_back = self._holds(frame) or self._state == _AIMING
        readings = self._become(_ONLINE) if is_back else []
        self._last_break = None
        readings += self._deal(Shot(frame, self._framing, self._burns_read))
        self._feed.stride = self._dealing.stride
        return readings

    def _break(self, pause: Break) -> list[Reading]:
        """Of several in a row, only the first counts, and the first that starts afresh."""
        if self._last_break and (self._last_break.afresh or not pause.afresh):
            return []
        self._last_break = pause
        return self._deal(pause)

    def _deal(self, event: Shot | Break) -> list[Reading]:
        if self._recorder:
            self._recorder.keep(event)
        try:
            readings = self._dealing.take(event)
        except Exception:  # no picture, however odd, may end the reader
            if not self._has_failed:
                _log.exception("A frame couldn't be read. Any further ones aren't logged.")
            self._has_failed = True
            self._dealing.forget()
            return [_FAILED]
        if self._recorder:
            self._recorder.keep_cards(readings)
        return readings

    def _holds(self, frame: Frame) -> bool:
        """A camera that keeps dropping is read at once; only the word that it is back waits."""
        if self._steady_since is None:
            self._steady_since = frame.at
        elif frame.at - self._steady_since > _STEADY_S:
            self._drops = 0
        return self._drops < _MOST_DROPS or frame.is_first

    def _become(self, state: Reading) -> list[Reading]:
        if state in (_ONLINE, _AIMING):
            self._told.clear()
        changed, self._state = state != self._state, state
        return [state] if changed else []

    def _recorder_news(self) -> list[Reading]:
        told = self._told_of_recorder
        self._told_of_recorder = bool(self._recorder and self._recorder.is_failing)
        return [_NOT_RECORDING] if self._told_of_recorder and not told else []
