"""All that decides which cards a camera deals. Given the same again, it deals the same cards."""

from typing import NamedTuple

from firmware_bridge.camera.capture._feed import Frame
from firmware_bridge.camera.capture._framing import Framing


class Shot(NamedTuple):
    """A frame, with the settings that were in force."""

    frame: Frame
    framing: Framing
    burns_read: bool


class Break(NamedTuple):
    """The shots stopped for a time."""

    reason: str
    afresh: bool  # the camera may since have been moved, so what it saw before is no guide
