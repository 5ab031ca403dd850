"""Turns a picture taken in white light into what a camera gives in other light."""

import cv2
import numpy as np

_FROM_BLUE, _FROM_GREEN, _FROM_RED = np.eye(3)
_BRIGHTNESS = np.array([0.11, 0.59, 0.3])

# What the camera's blue, green and red each take from the picture. More than 1 fills a channel.
LIGHTS = {
    "monochrome": [_BRIGHTNESS] * 3,
    "too warm": np.diag([0.5, 0.85, 1.25]),
    "too cold": np.diag([1.3, 0.9, 0.55]),
    # Under one LED every channel shows the same thing, so red ink is as dark as black.
    "blue LED": np.outer([1, 0.15, 0.05], _FROM_BLUE),
    "glaring blue LED": np.outer([4, 0.8, 0.2], _FROM_BLUE),
    "green LED": np.outer([0.3, 1.2, 0.15], _FROM_GREEN),
    "amber LED": np.outer([0.05, 0.7, 1.5], 0.65 * _FROM_GREEN + 0.35 * _FROM_RED),
}


def relit(picture, light):
    """Compressed too, as a webcam's frames are, which blurs colour more than brightness."""
    lit = cv2.transform(picture, np.array(LIGHTS[light]))
    return cv2.imdecode(cv2.imencode(".jpg", lit, (cv2.IMWRITE_JPEG_QUALITY, 85))[1], 1)
