"""Takes frames from a camera on a thread of its own, and keeps it going through its faults."""

import re
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from firmware_bridge._reading import ReaderError
from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.capture._files import Video
from firmware_bridge.camera.capture._opencv import Capture

_STREAMS = ("rtsp", "rtsps", "rtmp", "http", "https", "udp", "tcp", "srt")
_BACKLOG = 12  # frames
_LONGEST_GAP_S = 0.2  # in a longer one, a card can pass unseen
_WARM_UP_S = 1  # a camera that has just started may pause to set its exposure
_UNREACHABLE = "The camera can't be reached. Check its power, cable and address."
_NOT_LIVE = "The address gives a snapshot or a recording, not live video. Use the camera's stream."


class Frame(NamedTuple):
    picture: Picture
    at: float  # seconds, by the camera's own frame rate: a network delivers frames in bursts
    arrived: float  # by time.monotonic
    after_gap: bool = False


class Fault(NamedTuple):
    reason: str


_SILENT = Fault("The camera sends no pictures. Check its power and cable.")


class Feed(Protocol):
    is_live: bool
    stride: int  # the reader wants only one frame in so many

    def next(self) -> Frame | Fault | None:
        """Waits for what comes next. None once stopped."""

    def stop(self) -> None: ...


class Camera(Protocol):
    rate: float

    @property
    def length(self) -> int: ...

    def read(self, stride: int) -> Picture | None: ...

    def close(self) -> None: ...


class Patience(NamedTuple):
    frozen_s: float
    pause_s: float = 0.5  # between two frames, before some are taken to be lost
    silent_s: float = 2  # before the table is told
    blocked_s: float = 12  # before a call that never returns is abandoned, with its thread
    retry_s: float = 1


def feed_for(source: str) -> Feed:
    if device := re.fullmatch(r"(?:/dev/video)?([0-9]{1,3})", source):
        return LiveFeed(lambda: Capture(int(device[1])), Patience(frozen_s=3))
    if source.startswith("/dev/"):  # such as /dev/v4l/by-id/..., whose number can change
        return LiveFeed(lambda: Capture(_number_of(source)), Patience(frozen_s=3))
    scheme, separator, _ = source.partition("://")
    if not separator:
        return FileFeed(Path(source))
    if scheme.lower() not in _STREAMS:
        raise ReaderError(
            f"A camera can't be read over {scheme}://. Use a camera's index, such as 0, "
            f"a video file, or a URL that starts with {', '.join(_STREAMS)}."
        )
    # An encoder repeats a still scene exactly, until its next key frame.
    return LiveFeed(lambda: Capture(source), Patience(frozen_s=10))


def _number_of(device: str) -> int:
    found = re.fullmatch(r"video([0-9]+)", Path(device).resolve().name)
    if not found:
        raise FileNotFoundError(device)
    return int(found[1])


class FileFeed:
    """Plays a video at its own pace, once. It slows down rather than skip a frame."""

    is_live, stride = False, 1

    def __init__(self, path: Path) -> None:
        try:
            video = Video(path)
        except FileNotFoundError:
            raise ReaderError(
                f"{path}: no such video. For a camera, give its index, such as 0, or its URL."
            ) from None
        self._frames, self._rate = video.frames(lambda: self.stride), video.rate
        self._started_at: float | None = None
        self._ended = False
        self._stopped = threading.Event()

    def next(self) -> Frame | Fault | None:
        if self._ended:
            self._stopped.wait()
            return None
        try:
            number, picture = next(self._frames)
        except (StopIteration, ReaderError) as end:
            self._ended = True
            return Fault(str(end) or "The video has ended.")
        self._started_at = self._started_at or time.monotonic()
        at = number / self._rate
        if self._stopped.wait(max(self._started_at + at - time.monotonic(), 0)):
            return None
        return Frame(picture, at, time.monotonic())

    def stop(self) -> None:
        self._stopped.set()


class LiveFeed:
    """Drains the camera as fast as it sends, so that its own buffers never go stale."""

    is_live, stride = True, 1

    def __init__(self, connect: Callable[[], Camera], patience: Patience) -> None:
        self._connect, self._patience = connect, patience
        self._changed = threading.Condition()
        self._backlog: deque[Frame | Fault] = deque()
        self._thread: threading.Thread | None = None
        self._stopped = False
        self._heard_at = 0.0  # when a call into the camera last returned
        self._newest: Frame | None = None
        self._taken: Frame | None = None  # the last that `next` gave, unless a fault came since
        self._resumed_at = 0.0  # `at` of the first frame since a fault
        self._recording_length: int | None = None

    def next(self) -> Frame | Fault | None:
        with self._changed:
            if self._thread is None or time.monotonic() - self._heard_at > self._patience.blocked_s:
                self._heard_at = time.monotonic()
                self._thread = threading.Thread(target=self._run, name="camera", daemon=True)
                self._thread.start()
            wait_s = self._patience.silent_s * (1 if self._newest else 3)  # opening is slow
            self._changed.wait_for(lambda: self._stopped or self._backlog, wait_s)
            if self._stopped:
                return None
            event = self._backlog.popleft() if self._backlog else _SILENT
            if isinstance(event, Fault):
                self._taken = None
                return event
            last, self._taken = self._taken, event
            if last is None:
                self._resumed_at = event.at
            return event._replace(after_gap=last is not None and self._is_gap(last, event))

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()
            thread = self._thread
        if thread is not None:  # Python aborts if it exits while OpenCV is in the midst of a frame
            thread.join(0.5)

    def _is_gap(self, last: Frame, frame: Frame) -> bool:
        if frame.after_gap and frame.at - last.at > _LONGEST_GAP_S:
            return True
        is_warm = last.at - self._resumed_at > _WARM_UP_S
        return is_warm and frame.arrived - last.arrived > self._patience.pause_s

    def _is_wanted(self) -> bool:
        return not self._stopped and self._thread is threading.current_thread()

    def _run(self) -> None:
        while self._is_wanted():
            try:
                with closing(self._connect()) as camera:
                    reason = self._drain(camera)
            except OSError:
                reason = _UNREACHABLE
            self._put(Fault(reason))
            with self._changed:
                self._changed.wait_for(lambda: self._stopped, self._patience.retry_s)

    def _drain(self, camera: Camera) -> str:
        """Passes frames on until there is a fault, and gives its reason."""
        if (length := camera.length) == self._recording_length:
            return _NOT_LIVE  # played again, its cards would be dealt again
        frames, repeats, moving = 0, 0, self._newest is None
        while self._is_wanted() and (picture := camera.read(step := self.stride)) is not None:
            frames, newest = frames + step, self._newest
            # No sensor gives the same picture twice, but a driver does once it has lost one.
            same = newest is not None and _identical(picture, newest.picture)
            repeats, moving = (repeats + step, moving) if same else (0, True)
            if repeats >= self._patience.frozen_s * camera.rate:
                return "The camera's picture is frozen. Check its cable, or restart it."
            self._heard_at = time.monotonic()
            if moving:
                at = newest.at + step / camera.rate if newest else 0
                self._put(Frame(picture, at, time.monotonic()))
        # Some live streams claim a length too, but only a recording ends there.
        if frames and length and abs(frames - length) <= 2:
            self._recording_length = length
            return _NOT_LIVE
        return _UNREACHABLE

    def _put(self, event: Frame | Fault) -> None:
        with self._changed:
            if not self._is_wanted():
                return
            self._heard_at = time.monotonic()
            if isinstance(event, Frame):
                self._newest = event
            if len(self._backlog) >= _BACKLOG:
                self._thin()
            self._backlog.append(event)
            self._changed.notify_all()

    def _thin(self) -> None:
        """Drops every other frame, so that a card in the backlog is still seen, if less often."""
        fault = next((event for event in self._backlog if isinstance(event, Fault)), None)
        self._backlog = deque(
            event._replace(after_gap=True) if isinstance(event, Frame) else event
            for place, event in enumerate(self._backlog)
            if place % 2 or event is fault
        )


def _identical(picture: Picture, other: Picture) -> bool:
    return np.array_equal(picture[::8], other[::8])
