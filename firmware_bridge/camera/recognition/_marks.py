"""Draws what was read onto a picture, for people to look at."""

from collections.abc import Sequence

import cv2
import numpy as np

from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.recognition._recognizer import Sighting

_SURE, _UNSURE = (60, 170, 0), (0, 130, 255)


def annotate(picture: Picture, sightings: Sequence[Sighting]) -> Picture:
    """A copy, with each index boxed and named."""
    marked = picture.copy()
    zoom = max(max(picture.shape) / 1100, 0.5)
    line = max(round(2 * zoom), 1)
    for sighting in sightings:
        colour = _UNSURE if "?" in sighting.code else _SURE
        corners = (-0.4, -0.6), (0.4, -0.6), (0.4, 0.6), (-0.4, 0.6)
        box = np.array([sighting.pose.place(*corner) for corner in corners], np.int32)
        cv2.polylines(marked, [box], True, colour, line, cv2.LINE_AA)
        (width, height), _ = cv2.getTextSize(sighting.code, cv2.FONT_HERSHEY_SIMPLEX, zoom, line)
        x = min(max(int(box[:, 0].max()) + 4, 0), picture.shape[1] - width - 8)
        y = min(max(int(sighting.y), height + 8), picture.shape[0] - 8)
        cv2.rectangle(marked, (x, y - height - 6), (x + width + 8, y + 6), colour, cv2.FILLED)
        font, white = cv2.FONT_HERSHEY_SIMPLEX, (255, 255, 255)
        cv2.putText(marked, sighting.code, (x + 4, y), font, zoom, white, line, cv2.LINE_AA)
    return marked
