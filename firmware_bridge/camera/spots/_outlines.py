"""Finds a card by its shape alone, for when it is blurred or face down."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from firmware_bridge.camera._picture import Picture

SMALLEST = 0.008  # of the picture's area
_SPECK, _FLECK = np.ones((3, 3), np.uint8), np.ones((5, 5), np.uint8)


class Outline(NamedTuple):
    corners: Picture  # four rows of x and y
    extent: Picture  # its least and its greatest x and y; NaN where the picture's edge cuts it
    whole: bool  # it has the shape of one card
    face_up: bool
    sure: bool  # enough to begin following a card by, rather than just to keep up with one

    @property
    def cut(self) -> bool:
        return bool(np.isnan(self.extent).any())

    @property
    def centre(self) -> Picture:
        centre: Picture = self.corners.mean(axis=0)
        return centre

    @property
    def reach(self) -> float:
        return math.dist(self.corners[0], self.corners[2]) / 2

    @property
    def area(self) -> float:
        return cv2.contourArea(self.corners.astype(np.float32))

    def move_from(self, earlier: "Outline") -> Picture:
        """Goes by the sides that both show: the picture's edge stays put as a card crosses it."""
        moves = self.extent - earlier.extent
        sides = np.maximum(np.isfinite(moves).sum(axis=0), 1)
        return np.array(np.nansum(moves, axis=0) / sides)

    def enlarged(self, times: float) -> "Outline":
        return self._replace(corners=(self.corners + 0.5) * times, extent=self.extent * times)


def contains(corners: Picture, x: float, y: float, margin: float = 0) -> bool:
    return cv2.pointPolygonTest(corners.astype(np.float32), (float(x), float(y)), True) >= -margin


def skin_in(picture: Picture) -> Picture:
    hsv = cv2.cvtColor(picture, cv2.COLOR_BGR2HSV)
    return cv2.inRange(hsv, np.array((2, 56, 40)), np.array((19, 200, 255)))


def contours_in(mask: Picture) -> list[Picture]:
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return [contour for contour in contours if cv2.contourArea(contour) >= SMALLEST * mask.size]


def filled(contour: Picture, like: Picture) -> Picture:
    return cv2.drawContours(np.zeros(like.shape[:2], np.uint8), [contour], 0, (255,), cv2.FILLED)


def outlines_of(patch: Picture, picture: Picture, skin: Picture) -> list[Outline]:
    """The cards in one patch of things on the felt, which may include the hand that holds one."""
    # Paper under a warm lamp has the colour of skin, so the patch is tried whole first.
    entire = _outline(patch, picture, skin, least_fill=0.9)
    if entire is not None and entire.sure:
        return [entire]
    # A court card has flecks of that colour, and a hand has a fringe that is not of it.
    hand = cv2.dilate(cv2.morphologyEx(skin, cv2.MORPH_OPEN, _FLECK), _FLECK)
    rest = cv2.morphologyEx(cv2.subtract(filled(patch, picture), hand), cv2.MORPH_OPEN, _SPECK)
    parts = (_outline(part, picture, skin, least_fill=0.68) for part in contours_in(rest))
    found = [outline for outline in parts if outline is not None]
    return found if found or entire is None else [entire]


def _outline(
    contour: Picture, picture: Picture, skin: Picture, least_fill: float
) -> Outline | None:
    hull = cv2.convexHull(contour)
    box = cv2.minAreaRect(hull)
    short, long = sorted(box[1])
    area, hull_area = cv2.contourArea(contour), cv2.contourArea(hull)
    if area < least_fill * hull_area or long > 3.5 * short or hull_area < 0.6 * short * long:
        return None
    inside = cv2.erode(filled(contour, picture), _SPECK, iterations=2) > 0
    if not inside.any():
        return None
    left, top, width, height = cv2.boundingRect(hull)
    rows, columns = picture.shape[:2]
    extent = np.array([(left, top), (left + width, top + height)], float)
    extent[extent == ((0, 0), (columns, rows))] = np.nan
    cut = bool(np.isnan(extent).any())
    sides = len(cv2.approxPolyDP(hull, 0.03 * cv2.arcLength(hull, True), True))
    square = sides == 4 and hull_area > 0.84 * short * long and long < 2.1 * short
    face_up, skinny = _is_face(picture[inside]), float(skin[inside].mean()) / 255
    whole = not cut and square and long > 1.12 * short and (face_up or skinny < 0.6)
    if not whole and skinny > 0.25:
        return None
    # What the picture's edge cuts may be a sleeve, unless it has a card's face.
    sure = whole or (cut and face_up and square and area > 0.9 * hull_area)
    return Outline(cv2.boxPoints(box), extent, whole, face_up, sure)


def _is_face(pixels: Picture) -> bool:
    """Whether they are mostly pale paper, with some ink."""
    pallor = np.minimum(np.minimum(pixels[:, 0], pixels[:, 1]), pixels[:, 2])
    level = float(np.partition(pallor, len(pallor) * 9 // 10)[len(pallor) * 9 // 10])
    paper = pallor >= 0.8 * level
    colour = pixels[paper].mean(axis=0)
    if level < 60 or colour.min() < 0.62 * colour.max():
        return False
    return bool(paper.mean() > 0.33 and (pallor < 0.8 * np.median(pallor[paper])).mean() > 0.008)
