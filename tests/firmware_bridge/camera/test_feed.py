"""A live camera's faults."""

import queue
import threading

import numpy as np
import pytest

from firmware_bridge import ReaderError
from firmware_bridge.camera._feed import Fault, Frame, LiveFeed, Patience, feed_for


def picture(shade):
    return np.full((16, 16, 3), shade, np.uint8)


class Device:
    """Each read blocks until it is given a shade, or None for a lost connection."""

    rate = 30

    def __init__(self):
        self.shades, self.reading, self.closed = queue.Queue(), threading.Semaphore(0), False

    def read(self, _stride):
        self.reading.release()
        shade = self.shades.get()
        return None if shade is None else picture(shade)

    def send(self, *shades):
        for shade in shades:
            self.shades.put(shade)
        return self

    def close(self):
        self.closed = True


@pytest.fixture
def plugged():
    """Makes a feed that connects to each of some devices in turn."""
    made = []

    def plug(*devices, **patience):
        waiting = iter([*devices, *(Device().send(None) for _ in range(99))])
        usual = {"frozen_s": 1, "silent_s": 100, "blocked_s": 100, "retry_s": 0.01}
        made.append((LiveFeed(lambda: next(waiting), Patience(**usual | patience)), devices))
        return made[-1][0]

    yield plug
    for feed, devices in made:
        for device in devices:
            device.send(None)
        feed.stop()


def next_of(kind, feed):
    return next(event for event in iter(feed.next, None) if isinstance(event, kind))


def shade_of(frame):
    return frame.picture[0, 0, 0]


def test_a_lost_camera_is_a_fault_and_is_opened_again(plugged):
    lost = Device().send(1, None)
    feed = plugged(lost, Device().send(None), Device().send(2))
    first = feed.next()
    assert "can't be reached" in feed.next().reason
    second = next_of(Frame, feed)
    assert (shade_of(first), shade_of(second), lost.closed) == (1, 2, True)
    assert second.at > first.at


def test_a_read_that_never_returns_is_a_fault_and_is_abandoned(plugged):
    blocked = Device().send(1)
    feed = plugged(blocked, *(Device().send(2) for _ in range(50)), silent_s=0.02, blocked_s=0.5)
    assert "no pictures" in next_of(Fault, feed).reason
    while shade_of(next_of(Frame, feed)) != 2:
        pass
    assert not blocked.closed  # closing it in mid-read would crash OpenCV


def test_a_frozen_picture_is_a_fault_until_it_changes(plugged):
    thawing = Device()
    feed = plugged(Device().send(*[1] * 31), thawing)
    assert "frozen" in next_of(Fault, feed).reason
    thawing.send(1, 1, 1, 2)
    assert shade_of(feed.next()) == 2


@pytest.mark.parametrize(("frames", "is_gap"), [(16, False), (200, True)])
def test_a_slow_reader_gets_fewer_frames_and_hears_of_a_gap(plugged, frames, is_gap):
    device = Device().send(0)
    feed = plugged(device)
    taken = [feed.next()]
    device.send(*range(1, frames + 1))
    for _ in range(frames + 2):
        device.reading.acquire()
    while shade_of(taken[-1]) != frames:
        taken.append(feed.next())
    assert len(taken) <= 13
    assert any(frame.after_gap for frame in taken) == is_gap


def test_stop_ends_a_wait_for_a_blocked_camera(plugged):
    device = Device()
    feed = plugged(device)
    threading.Thread(target=lambda: (device.reading.acquire(), feed.stop())).start()
    assert feed.next() is None


@pytest.mark.parametrize(
    ("source", "words"), [("ftp://x/y", "can't be read over ftp"), ("none.mp4", "no such video")]
)
def test_a_source_that_can_never_work_is_refused_at_once(source, words):
    with pytest.raises(ReaderError, match=words):
        feed_for(source)
