"""How OpenCV is asked for video, so that it keeps quiet, keeps to one thread and gives up."""

import os

import cv2

from firmware_bridge.camera._picture import Picture

# FFmpeg's own messages would bury ours, and can quote a stream's password.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
# Without this, opening a dead stream holds a lock that every other camera needs to open.
os.environ.setdefault("OPENCV_FFMPEG_IS_THREAD_SAFE", "true")
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
cv2.setNumThreads(1)

_TIMEOUT_MS = 5000
_USUAL_RATE = 30


class Capture:
    def __init__(self, source: int | str) -> None:
        if isinstance(source, int):
            self._capture = cv2.VideoCapture(source)
            # Uncompressed, USB 2 carries only ten frames of this size a second.
            self._capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
            self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, 1280)
            self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, 720)
            self._capture.set(cv2.CAP_PROP_FPS, _USUAL_RATE)
        else:
            settings = {
                cv2.CAP_PROP_OPEN_TIMEOUT_MSEC: _TIMEOUT_MS,
                cv2.CAP_PROP_READ_TIMEOUT_MSEC: _TIMEOUT_MS,
                cv2.CAP_PROP_N_THREADS: 1,
            }
            pairs = [number for pair in settings.items() for number in pair]
            self._capture = cv2.VideoCapture(source, cv2.CAP_FFMPEG, pairs)
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        self.rate = rate if 1 <= rate <= 240 else _USUAL_RATE

    @property
    def is_open(self) -> bool:
        return self._capture.isOpened()

    @property
    def size(self) -> tuple[int, int]:
        get = self._capture.get
        return int(get(cv2.CAP_PROP_FRAME_WIDTH)), int(get(cv2.CAP_PROP_FRAME_HEIGHT))

    @property
    def length(self) -> int:
        """In frames, as the file claims. Zero if it doesn't say."""
        return max(int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0)

    @property
    def position_s(self) -> float:
        return self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000

    def read(self, stride: int) -> Picture | None:
        """The last of so many frames. Passing one over costs half as much as taking it."""
        try:
            for _ in range(stride - 1):
                if not self._capture.grab():
                    return None
            found, frame = self._capture.read()
        except cv2.error:
            return None
        return frame if found else None

    def close(self) -> None:
        self._capture.release()
