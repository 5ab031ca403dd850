"""Opens pictures and videos, refusing what is too large before decoding it."""

import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from firmware_bridge._reading import ReaderError
from firmware_bridge.camera._picture import BEYOND, Picture
from firmware_bridge.camera.capture._containers import Container
from firmware_bridge.camera.capture._opencv import Capture

_MOST_PICTURE_BYTES = 100_000_000
_MOST_PICTURE_PIXELS = 80_000_000
_MOST_FRAME_PIXELS = 4096 * 2304
_LONGEST_SIDE = 2560  # a larger picture is reduced to this
_PICTURE_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF", "PPM")
_SUPPORTED = "Use a JPEG, PNG, WebP, BMP or TIFF picture, or an MP4, MOV, AVI, MKV or WebM video."
_RETRIES = 100  # damaged frames in a row that are passed over in search of a good one
_GAP_S = 0.3
_SLACK_S = 3  # by which a file's sound, or a part trimmed from it, may outlast its pictures


def is_video(path: Path) -> bool:
    """Goes by what the file holds, whatever its name."""
    if path.exists() and not path.is_file():
        raise ReaderError(f"{path}: this is not a file. Name the pictures or videos themselves.")
    if not path.stat().st_size:
        raise ReaderError(f"{path}: the file is empty. Copy or record it again.")
    return Container(path).is_video


def read_picture(path: Path) -> Picture:
    if path.stat().st_size > _MOST_PICTURE_BYTES:
        raise _too_large(path)
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            with Image.open(file, formats=_PICTURE_FORMATS) as image:
                if image.width * image.height > _MOST_PICTURE_PIXELS:
                    raise _too_large(path)
                image.draft(None, (_LONGEST_SIDE // 2,) * 2)
                picture = _colours(ImageOps.exif_transpose(image) or image)
        except Image.DecompressionBombError:
            raise _too_large(path) from None
        except UnidentifiedImageError:
            raise ReaderError(
                f"{path}: this is no picture or video that can be read. {_SUPPORTED}"
            ) from None
        except (OSError, ValueError, SyntaxError, EOFError, TypeError) as error:
            raise ReaderError(
                f"{path}: the picture is damaged or cut short. Copy or take it again."
            ) from error
    return picture


def _colours(image: Image.Image) -> Picture:
    if image.mode.startswith("I"):  # converting more than 8 bits would clip them, not scale them
        levels = np.asarray(image)
        surplus_bits = max(int(levels.max()).bit_length() - 8, 0)
        image = Image.fromarray((levels >> surplus_bits).astype(np.uint8))
    if image.has_transparency_data:
        backing = Image.new("RGBA", image.size, BEYOND)
        image = Image.alpha_composite(backing, image.convert("RGBA"))
    image = image.convert("RGB")
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    return cv2.cvtColor(np.asarray(image), cv2.COLOR_RGB2BGR)


def _too_large(path: Path) -> ReaderError:
    return ReaderError(
        f"{path}: the picture is too large. Reduce it to {_MOST_PICTURE_PIXELS // 10**6} "
        f"megapixels and {_MOST_PICTURE_BYTES // 10**6} MB at most."
    )


class Video:
    def __init__(self, path: Path) -> None:
        if not is_video(path):
            raise ReaderError(
                f"{path}: this is not a video. Use an MP4, MOV, AVI, MKV or WebM file."
            )
        self._path = path
        self._capture = Capture(str(path.resolve()))  # a name with a colon would pass for a URL
        self.rate, self.length = self._capture.rate, self._capture.length
        width, height = self._capture.size
        if not self._capture.is_open:
            raise self._damaged(0)
        if width * height > _MOST_FRAME_PIXELS:
            self._capture.close()
            raise ReaderError(
                f"{path}: frames of {width}×{height} are too large. The most is 4096×2304."
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._capture.close()

    def frames(self, stride: Callable[[], int]) -> Iterator[tuple[int, Picture]]:
        """Numbered. Ends in an error if part of the video is missing, because cards may be too."""
        count, failures, reached_s = 0, 0, 0.0
        gap_at: int | None = None
        while failures < _RETRIES:
            if (frame := self._capture.read(step := stride())) is None:
                failures += 1
                continue
            if count and gap_at is None and self._capture.position_s - reached_s > _GAP_S:
                gap_at = count
            count, failures, reached_s = count + step, 0, self._capture.position_s
            yield count - 1, frame
        container = Container(self._path)
        # A gap is no fault by itself: some cameras record fewer frames while nothing moves.
        if gap_at is not None and container.counts_frames and count < self.length - 2:
            raise self._damaged(gap_at)
        ends_early = max(count / self.rate, reached_s) < self.length / self.rate - _SLACK_S
        if not count or ends_early or container.is_cut_short:
            raise self._damaged(count)

    def _damaged(self, frames: int) -> ReaderError:
        if frames:
            return ReaderError(
                f"{self._path}: the video is damaged or cut short at {frames / self.rate:.1f} s, "
                "so cards may be missing. Copy it again."
            )
        return ReaderError(
            f"{self._path}: the video is damaged, cut short, or in a codec that can't be read. "
            "Copy it again, or convert it to H.264."
        )
