"""A live camera's faults."""

import queue
import threading
from types import SimpleNamespace

import numpy as np
import pytest

from firmware_bridge import ReaderError
from firmware_bridge.camera.capture import _feed
from firmware_bridge.camera.capture._feed import Fault, Frame, LiveFeed, Patience, feed_for


def picture(shade):
    return np.full((16, 16, 3), shade, np.uint8)


class Device:
    """Each read blocks until it is given a shade, or None for a lost connection."""

    rate, length = 30, 0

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
        patience = Patience(**usual | {"pause_s": 100} | patience)
        made.append((LiveFeed(lambda: next(waiting), patience), devices))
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


def test_a_slow_reader_still_hears_that_the_camera_was_lost(plugged):
    lost, back = Device().send(0), Device().send(*range(1, 14))
    feed = plugged(lost, back)
    taken = [feed.next()]
    lost.send(None)
    for _ in range(14):
        back.reading.acquire()
    while isinstance(taken[-1], Fault) or shade_of(taken[-1]) != 13:
        taken.append(feed.next())
    assert isinstance(taken[1], Fault)


def test_a_pause_too_short_to_go_offline_is_a_gap_once_the_camera_has_warmed_up(
    plugged, monkeypatch
):
    now = [0]
    monkeypatch.setattr(_feed, "time", SimpleNamespace(monotonic=lambda: now[0]))
    device, gaps = Device(), []
    feed = plugged(device, pause_s=0.5)
    for shade in range(50):
        now[0] += 1.5 if shade in (1, 40) else 1 / 30
        device.send(shade)
        gaps += [shade] * feed.next().after_gap
    assert gaps == [40]


@pytest.mark.parametrize("length", [1, 5])
def test_a_snapshot_or_a_recording_at_an_address_is_not_dealt_over_and_over(plugged, length):
    visits = [Device().send(*range(length), None) for _ in range(3)]
    for visit in visits:
        visit.length = length
    feed = plugged(*visits)
    assert [shade_of(feed.next()) for _ in range(length)] == list(range(length))
    assert all("not live video" in feed.next().reason for _ in visits)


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
