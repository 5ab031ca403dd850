"""Takes frames from a live camera on a thread of its own, and keeps it going through its faults.

The thread connects, passes frames on until something is wrong, says what, and connects again. A
call into OpenCV can block for good, so whoever waits in `next` also keeps watch: it reports a
silence, and at last leaves that thread behind and starts another.
"""

import threading
import time
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple, Protocol

import numpy as np

from firmware_bridge._reading import ReaderError
from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.capture._backlog import Backlog
from firmware_bridge.camera.capture._feed import Fault, Frame, is_black
from firmware_bridge.camera.capture._timing import Timing

_MOST_FAILURES = 200  # reads in a row; a lost camera fails as many in an instant
_WATCH_S = 0.1  # how often a silent camera is checked on
_RETRY_S = 1

_GARBLED_S = 1  # of frames that can't be decoded, before the table is told
_SILENT_S = 2  # with no frame, or only black ones, before the table is told
_BLOCKED_S = 12  # before a read that never returns is abandoned
_OPENING_S = 120  # the same for opening, which on Windows can take most of a minute

_SILENT = "The camera sends no pictures. Check its power and cable."
_STUCK = "The camera doesn't start. Unplug it and plug it in again."
_LOST = "The connection to the camera was lost. Check its power and cable."
_GARBLED = "The camera's pictures arrive damaged. Check its cable or its network."
_FROZEN = "The camera's picture is frozen. Check its cable, or restart it."
_NOT_LIVE = "The address gives a snapshot or a recording, not live video. Use the camera's stream."


class Camera(Protocol):
    rate: float  # as it claims

    @property
    def length(self) -> int: ...

    def read(self, stride: int) -> Picture | None: ...

    def close(self) -> None: ...


class Symptoms(NamedTuple):
    """What differs between a webcam's faults and a stream's."""

    frozen_s: float  # of identical frames
    no_picture: str  # the reason to give when it opens, and no picture comes
    black: str = "The camera's picture is black. Check its lens and the light."


class LiveFeed:
    """Drains the camera as fast as it sends, so that its own buffers never go stale."""

    stride = 1

    def __init__(
        self,
        connect: Callable[[], Camera],
        symptoms: Symptoms,
        *,
        clock: Callable[[], float] = time.monotonic,
        retry_s: float = _RETRY_S,
    ) -> None:
        """`connect` raises a `ReaderError` that says why it can't."""
        self._connect, self._symptoms = connect, symptoms
        self._clock, self._retry_s = clock, retry_s
        self._changed = threading.Condition()
        self._backlog = Backlog()
        self._thread: threading.Thread | None = None
        self._stopped = False
        self._heard_at = 0.0  # when the camera last gave a picture, or was last connected to
        self._is_opening = True  # until a connection's first picture
        self._told_of_silence = False
        self._has_moved = False  # whether its picture has ever changed
        self._is_frozen = False  # until it changes again
        self._recording_length: int | None = None

    def next(self) -> Frame | Fault | None:
        with self._changed:
            if self._thread is None:
                self._start()
            while not self._stopped:
                if event := self._backlog.take() or self._keep_watch():
                    return event
                self._changed.wait(_WATCH_S)
            return None

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()
            thread = self._thread
        if thread is not None:  # Python aborts if it exits while OpenCV is in the midst of a frame
            thread.join(0.5)

    def _keep_watch(self) -> Fault | None:
        silent_s, was_opening = self._clock() - self._heard_at, self._is_opening
        if silent_s > (_OPENING_S if was_opening else _BLOCKED_S):
            self._start()
            return Fault(_STUCK if was_opening else _SILENT)
        if silent_s > _SILENT_S and not (was_opening or self._told_of_silence):
            self._told_of_silence = True
            return Fault(_SILENT)
        return None

    def _start(self) -> None:
        self._heard_at, self._is_opening = self._clock(), True
        self._thread = threading.Thread(target=self._run, name="camera", daemon=True)
        self._thread.start()

    def _is_wanted(self) -> bool:
        return not self._stopped and self._thread is threading.current_thread()

    def _run(self) -> None:
        while self._is_wanted():
            try:
                with closing(self._connect()) as camera:
                    self._drain(camera)
            except ReaderError as fault:
                self._hear(Fault(str(fault)), is_opening=True)
            with self._changed:
                self._changed.wait_for(lambda: self._stopped, self._retry_s)

    def _drain(self, camera: Camera) -> None:
        """Passes frames on for as long as they are wanted, or raises the fault that ends them."""
        if (length := camera.length) == self._recording_length:
            raise ReaderError(_NOT_LIVE)  # played again, its cards would be dealt again
        timing, frames = Timing(camera.rate), 0
        still: tuple[Picture, float] | None = None  # the picture now showing, and since when
        while self._is_wanted():
            step = timing.rate.limit(self.stride)
            if (picture := self._read(camera, step, is_first=not frames)) is None:
                break
            frames, now = frames + step, self._clock()
            if is_black(picture):
                is_out = timing.pass_over_black(step, now) > _SILENT_S
                self._hear(Fault(self._symptoms.black) if is_out else None)
                continue
            if still is None:
                still = picture, now
            elif not np.array_equal(picture[::8], still[0][::8]):
                still, self._has_moved, self._is_frozen = (picture, now), True, False
            elif now - still[1] >= self._symptoms.frozen_s:
                # No sensor gives the same picture twice, but a driver does once it has lost one,
                # and OpenCV does when it can't decode them.
                self._is_frozen = True
                raise ReaderError(_FROZEN if self._has_moved else self._symptoms.no_picture)
            self._hear(None if self._is_frozen else timing.frame(picture, step, now))
        # Some live streams claim a length too, but only a recording ends there.
        if frames and length and abs(frames - length) <= 2:
            self._recording_length = length
            raise ReaderError(_NOT_LIVE)
        raise ReaderError(_LOST if frames else self._symptoms.no_picture)

    def _read(self, camera: Camera, step: int, *, is_first: bool) -> Picture | None:
        """The next good picture. OpenCV fails alike for a damaged frame and a lost camera."""
        began = self._clock()
        for failures in range(_MOST_FAILURES):
            if (picture := camera.read(step)) is not None or not self._is_wanted():
                return picture
            waited_s = self._clock() - began
            if waited_s > _GARBLED_S and failures >= 2 and not is_first:
                raise ReaderError(_GARBLED)
            if waited_s > _SILENT_S:
                break
        return None

    def _hear(self, event: Frame | Fault | None, *, is_opening: bool = False) -> None:
        with self._changed:
            if self._is_wanted():
                self._heard_at, self._is_opening = self._clock(), is_opening
                self._told_of_silence = False
                if event:
                    self._backlog.add(event)
                    self._changed.notify_all()
