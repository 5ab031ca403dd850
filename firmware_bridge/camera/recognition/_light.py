"""What is wrong with a camera's picture, in words that the aiming page explains."""

from collections.abc import Sequence

import cv2
import numpy as np

from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.recognition._recognizer import Sighting

_SMALLEST_INDEX = 18  # pixels tall, however large the picture: it is read at full resolution
_WIDEST_EDGE = 5.5  # pixels from dark to light, in a picture 640 wide


def picture_warnings(picture: Picture, sightings: Sequence[Sighting]) -> list[str]:
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    if (zoom := 640 / max(grey.shape)) < 1:
        grey = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    faults = {
        "blur": _is_blurred(grey),
        "dark": np.percentile(grey, 99) < 50,
        "glare": np.mean(grey >= 253) > 0.03,
        "small": bool(sightings) and all(index.size < _SMALLEST_INDEX for index in sightings),
    }
    return [word for word, found in faults.items() if found]


def _is_blurred(grey: Picture) -> bool:
    """Bare felt has no edges to judge by, and is never called blurred."""
    rise, step = (
        cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((side, side), np.uint8))
        for side in (15, 3)
    )
    height = np.percentile(rise, 99)
    return bool(height > 50 and 2 * height / max(np.percentile(step, 99.8), 1) > _WIDEST_EDGE)
