"""What a camera's capture costs, and how many minutes fit in it.

The camera is composed 1280x720 video at 30 frames a second, with sensor noise: three cards a
second, and then a still table. Only the recording is measured, and no card is read.
"""

import tempfile
import time
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from firmware_bridge.camera.capture._feed import Frame
from firmware_bridge.camera.capture._framing import Framing
from firmware_bridge.camera.capture._recorder import Recorder
from firmware_bridge.camera.capture._shots import Shot
from tests.benchmarks.beside import _frames
from tests.firmware_bridge.camera.films import RATE, Film

_SECONDS = 20
_LIMIT = 1000 * 10**6


def main() -> None:
    chance, felt = np.random.default_rng(0), Film(1280, 720).frame([])
    still = [cv2.add(felt, chance.integers(0, 6, felt.shape, np.uint8)) for _ in range(10)]
    print(f"{'':10}minutes in 1000 MB   of a core   reader held up, a frame")
    for name, pictures in (("dealing", list(islice(_frames(), 60))), ("still", still)):
        size, cpu_s, waited_s = _record(pictures)
        minutes, frames = _LIMIT / size * _SECONDS / 60, _SECONDS * RATE
        print(
            f"{name:10}{minutes:18.1f}{cpu_s / _SECONDS:12.0%}{waited_s / frames * 1000:23.3f} ms"
        )


def _record(pictures):
    with tempfile.TemporaryDirectory() as folder:
        recorder = Recorder(path := Path(folder) / "table.capture", _LIMIT)
        recorder.start()
        began, cpu_s, waited_s = time.monotonic(), time.process_time(), 0
        for number in range(_SECONDS * RATE):
            time.sleep(max(began + number / RATE - time.monotonic(), 0))
            frame = Frame(pictures[number % len(pictures)], number / RATE, 0)
            asked = time.perf_counter()
            recorder.keep(Shot(frame, Framing(), burns_read=True))
            waited_s += time.perf_counter() - asked
        recorder.close()
        return path.stat().st_size, time.process_time() - cpu_s, waited_s


if __name__ == "__main__":
    main()
