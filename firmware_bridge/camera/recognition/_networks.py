"""Runs the two networks: the finder proposes corner indices, and the reader reads one."""

import math
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from firmware_bridge._reading import ReaderError
from firmware_bridge.camera._picture import BEYOND, Picture
from firmware_bridge.camera.recognition._pose import Pose, straighten

MODELS = Path(__file__).parent
RANKS, SUITS = "A23456789TJQK", "CDHS"
ILLEGIBLE, NO_INDEX = len(RANKS), len(RANKS) + 1  # the reader's two further answers
CELL = 8  # the finder answers once for each square of this many pixels
SMALLEST, USUAL, LARGEST = 10, 18, 30  # the sizes of index that the finder knows

# On a logarithmic scale, dim light and shadow shift a pattern without weakening it.
_BRIGHTNESS = (np.log(np.arange(256) + 16) - 4.7).astype(np.float32)


def finder_input(picture: Picture) -> Picture:
    return np.stack([cv2.LUT(plane, _BRIGHTNESS) for plane in cv2.split(picture)])


def reader_input(crop: Picture) -> Picture:
    planes = crop.transpose(2, 0, 1).astype(np.float32, order="C")
    planes -= planes.mean()
    planes /= planes.std() + 2
    return planes


def _load(model: Path) -> cv2.dnn.Net:
    try:  # from bytes, as OpenCV can't open every path on Windows
        return cv2.dnn.readNetFromONNX(np.frombuffer(model.read_bytes(), np.uint8))
    except (OSError, cv2.error) as error:
        raise ReaderError(
            f"The camera's model {model} is missing or damaged. Install Dealer Assist again."
        ) from error


class Finder:
    def __init__(self, folder: Path = MODELS) -> None:
        self._net = _load(folder / "finder.onnx")

    def find(self, picture: Picture, zoom: float, least_score: float) -> list[tuple[float, Pose]]:
        """Likely indices with their scores, of any size from `SMALLEST / zoom` up."""
        sheet, levels = _pyramid(picture, zoom)
        self._net.setInput(finder_input(sheet)[None])
        logits, *shape = self._net.forward()[0]
        peaks = logits >= cv2.dilate(logits, np.ones((3, 3), np.uint8))
        found = []
        for row, column in np.argwhere(peaks & (logits > -math.log(1 / least_score - 1))).tolist():
            right, down, growth, sin, cos = (float(plane[row, column]) for plane in shape)
            x, y = (column + right) * CELL, (row + down) * CELL
            for left, top, width, height in levels:
                if left <= x < left + width and top <= y < top + height:
                    across, tall = picture.shape[1] / width, picture.shape[0] / height
                    pose = Pose(
                        (x - left + 0.5) * across - 0.5,
                        (y - top + 0.5) * tall - 0.5,
                        USUAL * math.exp(growth) * tall,
                        math.atan2(sin, cos),
                    )
                    found.append((1 / (1 + math.exp(-logits[row, column])), pose))
        return found


def _pyramid(picture: Picture, zoom: float) -> tuple[Picture, list[tuple[int, int, int, int]]]:
    """Ever smaller copies on one sheet, and the box of each.

    One sheet, because OpenCV plans the network afresh whenever its input changes shape.
    """
    copies = []
    while min(picture.shape[:2]) * zoom >= 1.5 * SMALLEST:
        picture = _zoomed(picture, zoom)
        copies.append(picture)
        zoom = 0.42
    boxes, left, top = [], 0, 0
    for n, copy in enumerate(copies):
        height, width = copy.shape[:2]
        boxes.append((left, top, width, height))
        # The small copies line up along a short side of the large one, which wastes least.
        if (width >= height) == (n == 0):
            left += width + CELL
        else:
            top += height + CELL
    width = max((x + across for x, _, across, _ in boxes), default=0) + CELL
    height = max((y + tall for _, y, _, tall in boxes), default=0) + CELL
    sheet = np.full((height, width, 3), BEYOND[0], np.uint8)
    for (x, y, across, tall), copy in zip(boxes, copies, strict=True):
        sheet[y : y + tall, x : x + across] = copy
    return sheet, boxes


def _zoomed(picture: Picture, zoom: float) -> Picture:
    size = round(picture.shape[1] * zoom), round(picture.shape[0] * zoom)
    while zoom <= 0.6:  # exact halving is by far the fastest way to average
        picture = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        zoom *= 2
    return cv2.resize(picture, size)


class Look(NamedTuple):
    """What the reader makes of one crop."""

    ranks: Picture  # the probability of each of RANKS, then of ILLEGIBLE and NO_INDEX
    suits: Picture
    pose: Pose  # where it thinks the index really lies


class IndexReader:
    def __init__(self, folder: Path = MODELS) -> None:
        self._net = _load(folder / "reader.onnx")

    def look(self, picture: Picture, pose: Pose) -> Look:
        self._net.setInput(reader_input(straighten(picture, pose))[None])
        ranks, suits, move = np.split(self._net.forward()[0], (NO_INDEX + 1, -4))
        return Look(_softmax(ranks), _softmax(suits), pose.moved(*move.clip(-1, 1).tolist()))


def _softmax(logits: Picture) -> Picture:
    odds: Picture = np.exp(logits - logits.max())
    odds /= odds.sum()
    return odds
