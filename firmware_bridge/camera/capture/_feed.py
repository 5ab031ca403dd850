"""What every source of frames gives: a live camera, a video or the emulator."""

from collections import deque
from statistics import median
from typing import NamedTuple, Protocol

from firmware_bridge.camera._picture import Picture

USUAL_RATE = 30  # frames a second

_SLOW_RATE = 12  # below this, a briskly dealt card is in too few frames
_LEAST_RATE = 10  # frames are passed over only while this many a second are left
_BLACK = 8  # levels of 255; no felt is as dark, with a sensor's noise


class Frame(NamedTuple):
    picture: Picture
    at: float  # true seconds, from any start
    arrived: float  # by time.monotonic
    after_gap: bool = False  # a card may have passed unseen since the last frame
    rate: float = USUAL_RATE  # frames a second, as measured
    is_first: bool = False  # of a video, so a card that lies in it is surely a new one
    is_preview: bool = False  # only to aim by: its cards are not dealt

    @property
    def is_slow(self) -> bool:
        """Frames' times are rounded and they jitter, so a true 12 a second may measure 11.9."""
        return round(self.rate) < _SLOW_RATE


class Fault(NamedTuple):
    """Why there are no frames, and what to do about it."""

    reason: str
    is_ready: bool = False  # Nothing is wrong and no card can pass: a video is waiting for its cue.


class Feed(Protocol):
    stride: int  # the reader wants only one frame in so many

    def next(self) -> Frame | Fault | None:
        """Waits for what comes next. None once stopped."""

    def stop(self) -> None: ...


class Rate:
    """How many frames a second really come, whatever a camera or a file claims."""

    def __init__(self, claimed: float) -> None:
        self.per_second = claimed
        self._intervals = deque([1 / claimed] * 15, maxlen=15)

    def count(self, frames: int, seconds: float) -> None:
        self._intervals.append(seconds / frames)
        self.per_second = 1 / median(self._intervals)  # one pause doesn't make a camera slow

    def limit(self, stride: int) -> int:
        """A slow camera has no frames to spare, however still its picture is."""
        return max(min(stride, round(self.per_second) // _LEAST_RATE), 1)


def is_black(picture: Picture) -> bool:
    return bool(picture[::8, ::8].max() < _BLACK)
