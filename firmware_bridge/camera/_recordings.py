"""The cards in a picture or a video file."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from firmware_bridge._reading import ReaderError, Reading
from firmware_bridge.camera._picture import Picture, jpeg
from firmware_bridge.camera.capture._files import Video, read_picture
from firmware_bridge.camera.capture._region import Region, check_region, within
from firmware_bridge.camera.recognition._corners import distinct_cards
from firmware_bridge.camera.recognition._marks import annotate
from firmware_bridge.camera.recognition._recognizer import Recognizer, Sighting
from firmware_bridge.camera.spots._watcher import Watcher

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
    yield from order.take(watcher.finish(), math.inf)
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
