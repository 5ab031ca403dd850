"""Lays ever smaller grey copies of a picture on one sheet, for the finder to search at once."""

import cv2
import numpy as np

from firmware_bridge.camera._picture import BEYOND, Picture
from firmware_bridge.camera.recognition._colour import grey

Box = tuple[int, int, int, int]  # left, top, width and height

# The second copy is as small as the finder's range of sizes allows. The rest cost little, so they
# are closer in size, which gives a large index two or three chances to be found.
_FIRST_STEP, _LATER_STEP = 0.42, 0.65
_MARGIN = 8


def pyramid(picture: Picture, zoom: float, shortest: float) -> tuple[Picture, list[Box]]:
    """The sheet, and the box of each copy: from `zoom` down to a side of `shortest` pixels."""
    copies: list[Picture] = []
    while min(picture.shape[:2]) * zoom >= shortest:
        picture = _zoomed(picture, zoom) if copies else grey(_zoomed(picture, zoom))
        zoom = _LATER_STEP if copies else _FIRST_STEP
        copies.append(picture)
    # Each copy's edge is drawn out, as a sharp line there would drown a faint index beside it.
    sides = _MARGIN, _MARGIN, _MARGIN, _MARGIN
    framed = [cv2.copyMakeBorder(copy, *sides, cv2.BORDER_REPLICATE) for copy in copies]
    boxes = _packed([copy.shape[::-1] for copy in framed])
    width = max((x + across for x, _, across, _ in boxes), default=_MARGIN)
    height = max((y + tall for _, y, _, tall in boxes), default=_MARGIN)
    sheet = np.full((height, width), BEYOND[0], np.uint8)
    for (x, y, across, tall), copy in zip(boxes, framed, strict=True):
        sheet[y : y + tall, x : x + across] = copy
    return sheet, [
        (x + _MARGIN, y + _MARGIN, across - 2 * _MARGIN, tall - 2 * _MARGIN)
        for x, y, across, tall in boxes
    ]


def _packed(sizes: list[tuple[int, ...]]) -> list[Box]:
    """The small copies go in rows along a short side of the large one, which wastes least."""
    if not sizes:
        return []
    (width, height), *small = sizes
    if width < height:
        return [(y, x, tall, across) for x, y, across, tall in _packed([s[::-1] for s in sizes])]
    boxes = [(0, 0, width, height)]
    left, top, bottom = 0, 0, 0
    for across, tall in small:
        if left + across > small[0][0]:
            left, top = 0, bottom
        boxes.append((width + left, top, across, tall))
        left, bottom = left + across, max(bottom, top + tall)
    return boxes


def _zoomed(picture: Picture, zoom: float) -> Picture:
    size = round(picture.shape[1] * zoom), round(picture.shape[0] * zoom)
    while zoom <= 0.6:  # exact halving is by far the fastest way to average
        picture = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        zoom *= 2
    return cv2.resize(picture, size)
