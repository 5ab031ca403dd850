"""Shapes as masks: bytes that say how much ink covers each pixel."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from firmware_bridge.camera._picture import Picture
from training._chance import Colour

SHIFT = 4  # OpenCV draws with this many binary places


def subpixel(points: ArrayLike) -> Picture:
    return np.round(np.asarray(points) * 2**SHIFT).astype(np.int32)


def trim(mask: Picture) -> Picture:
    x, y, width, height = cv2.boundingRect((mask > 60).astype(np.uint8))
    return mask[y : y + height, x : x + width]


def fit(picture: Picture, width: float, height: float) -> Picture:
    """Resized, smoothly and much faster than by averaging areas."""
    size = max(round(width), 1), max(round(height), 1)
    while picture.shape[0] > 1.7 * size[1] and picture.shape[1] > 1.7 * size[0]:
        picture = cv2.pyrDown(picture)
    return cv2.resize(picture, size)


def aspect(mask: Picture) -> float:
    return float(mask.shape[1] / mask.shape[0])


def stamp(canvas: Picture, mask: Picture, x: float, y: float, ink: Colour) -> None:
    """Prints the mask with its centre at (x, y)."""
    left, top = round(x - (mask.shape[1] - 1) / 2), round(y - (mask.shape[0] - 1) / 2)
    mask = mask[max(-top, 0) :, max(-left, 0) :]
    under = canvas[max(top, 0) :, max(left, 0) :][: mask.shape[0], : mask.shape[1]]
    if under.size:
        blend(under, ink, mask[: under.shape[0], : under.shape[1]])


def blend(under: Picture, over: Picture | Colour, mask: Picture) -> None:
    """Lays a picture or a colour over `under`, in place."""
    if isinstance(over, tuple):
        over = plain(under.shape[1], under.shape[0], over)
    cover = mask.astype(np.float32)
    under[:] = cv2.blendLinear(over, under, cover, 255 - cover)


def plain(width: int, height: int, colour: Colour) -> Picture:
    picture = np.empty((height, width, 3), np.uint8)
    picture[0] = colour
    picture[1:] = picture[0]  # by rows, which is many times faster than by pixels
    return picture
