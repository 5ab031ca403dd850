"""The cards in a picture or a video file."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from firmware_bridge._reading import ReaderError, Reading
from firmware_bridge.camera._corners import distinct_cards
from firmware_bridge.camera._files import Video, read_picture
from firmware_bridge.camera._pose import Picture
from firmware_bridge.camera._recognizer import Recognizer, Sighting
from firmware_bridge.camera._region import Region, check_region, within
from firmware_bridge.camera._tracker import jpeg
from firmware_bridge.camera._watcher import Watcher

_SURE, _UNSURE = (60, 170, 0), (0, 130, 255)
_VALUE_WAIT_S = 60


class Dealt(NamedTuple):
    code: str
    picture: bytes | None


class Still(NamedTuple):
    cards: list[str]
    picture: Picture
    sightings: list[Sighting]

    def annotated(self) -> bytes:
        return jpeg(annotate(self.picture, self.sightings), longest=max(self.picture.shape))


class PictureReader:
    def __init__(self, region: Region | None = None) -> None:
        self._recognizer = Recognizer()
        self._region = check_region(region)

    def read(self, path: Path) -> Still:
        picture = within(read_picture(path), self._region)
        sightings = self._recognizer.sight(picture, thorough=True)
        return Still(distinct_cards(sightings), picture, sightings)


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


def read_video(
    path: Path,
    *,
    region: Region | None = None,
    burns_read: bool = True,
    progress: Callable[[int, int], object] = lambda _done, _length: None,
) -> Iterator[Dealt | str]:
    """The cards in the order dealt, and a sentence wherever one may have been two.

    A damaged video gives the cards up to the damage, and then the error.
    """
    region = check_region(region)
    watcher, order = Watcher(Recognizer().sight, burns_read=burns_read), _Order()
    failure = None
    with Video(path) as video:
        try:
            for number, frame in video.frames(lambda: watcher.stride):
                at = number / video.rate
                yield from order.take(watcher.watch(within(frame, region), at), at)
                progress(number + 1, video.length)
        except ReaderError as error:
            failure = error
    yield from order.take(watcher.tracker.finish(), math.inf)
    if failure:
        raise failure


class _Order:
    """An unread card may yet be read, so it waits for its value, and all after it waits too."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[Dealt | str, int | None, float]] = deque()  # with ref and time
        self._cards = self._doubted = 0

    def take(self, readings: Iterable[Reading], at: float) -> Iterator[Dealt | str]:
        for reading in readings:
            if reading.kind == "card":
                self._cards += 1
                self._waiting.append((Dealt(reading.text, reading.picture), reading.ref, at))
            elif reading.kind == "value":
                for place, (card, ref, since) in enumerate(list(self._waiting)):
                    if ref == reading.ref and isinstance(card, Dealt):
                        self._waiting[place] = card._replace(code=reading.text), None, since
            elif reading.kind == "repeat" and self._doubted < self._cards:
                self._doubted = self._cards
                doubt = (
                    f"after card {self._cards}, at {at:.1f} s, {reading.text} moved and was "
                    "counted once: see whether a twin was laid on it"
                )
                self._waiting.append((doubt, None, at))
        while self._waiting:
            first, ref, since = self._waiting[0]
            if ref is not None and at < since + _VALUE_WAIT_S:
                return
            self._waiting.popleft()
            yield first
