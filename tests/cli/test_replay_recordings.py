import json

import cv2
import pytest

from firmware_bridge.camera import CameraReader
from tests.cli.test_replay import replay
from tests.firmware_bridge.camera.recordings import (
    filmed,
    frames_of,
    write_frames,
    write_nudged,
    write_video,
)
from tests.firmware_bridge.wires import angel, ssi

KING, TWO, WITHHELD = b"\xbd", b"\x92", b"\x80"  # as an Angel Eye sends KS, 2D and a hidden card
HEADING = "# dealer-assist capture 1 repeat_ms=150 no_read=warning\n"


def timed(*pieces):
    lines = (f"2026-03-14T21:05:{at:06.3f}+00:00 {data.hex(' ')}\n" for at, data in pieces)
    return (HEADING + "".join(lines)).encode()


def played(source, *options, input=None):
    result = replay(source, "--seats", 1, "--format", "jsonl", *options, input=input)
    rounds = [json.loads(line) for line in result.stdout.splitlines()]
    return [(*it["seats"][0]["cards"], it["seats"][0]["outcome"]) for it in rounds], result.stderr


def captured(protocol, data, *options):
    return played("-", "--protocol", protocol, *options, input=data)


@pytest.mark.parametrize(
    ("protocol", "data"),
    [
        ("scanner", b"KS\r\n2D\r\n"),
        ("ssi", ssi(b"KS") + ssi(b"2D")),
        ("beetek", b" [Manual Burn Cards]<Card:KS> \r\n [Game]<Card:2D> \r\n"),
        ("angel-eye", angel(1, b"D\x81" + KING) + angel(2, b"D\x91" + TWO)),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_raw_capture_in_each_protocol(protocol, data):
    assert captured(protocol, data) == ([("KS", "win")], "")


def test_a_code_table(tmp_path):
    (codes := tmp_path / "codes.csv").write_text("code,card\n007,KS\n008,2D\n")
    assert captured("scanner", b"007\r008\r", "--codes", codes) == ([("KS", "win")], "")


def test_a_timed_capture_drops_a_double_read_and_says_so():
    rounds, notes = captured("scanner", timed((1, b"KS\r"), (1.05, b"KS\r"), (3, b"2D\r")))
    assert rounds == [("KS", "win")]
    assert "card 1 came again" in notes


def test_a_resend_after_a_restart_is_not_a_second_card():
    data = timed((1, ssi(b"KS"))) + timed((2, ssi(b"KS", 1)), (5, ssi(b"2D")))
    rounds, notes = captured("ssi", data)
    assert (rounds, "card 1 came again" in notes) == ([("KS", "win")], True)


def test_a_capture_needs_its_protocol_and_sound_lines():
    assert "add --protocol" in played("-", input=timed((1, b"KS\r")))[1]
    assert "<stdin>: line 3: " in captured("scanner", timed((1, b"KS\r")) + b"nonsense\n")[1]
    assert "no card was found" in captured("angel-eye", b"KS\r\n2D\r\n")[1]


def test_a_value_that_comes_later_goes_to_its_card():
    data = angel(1, b"D\x81" + WITHHELD) + angel(2, b"D\x91" + TWO) + angel(3, b"I\x81" + KING)
    assert captured("angel-eye", data) == ([("KS", "win")], "")


def test_it_does_not_go_to_a_card_from_before_the_reader_restarted():
    burn = timed((1, angel(1, b"D\x81" + WITHHELD)))
    deal = angel(2, b"D\x81" + WITHHELD) + angel(3, b"I\x81" + KING) + angel(4, b"D\x91" + TWO)
    rounds, _ = captured("angel-eye", burn + timed((5, deal)), "--rules", "pennsylvania")
    assert rounds == [("KS", "win")]


def test_a_card_that_stays_unread_stops_it_with_its_position():
    rounds, notes = captured("beetek", b"[Game]<Card:KS>[Game]<Card:2D>[Game]<Game>")
    assert rounds == [("KS", "win")]
    assert "card 3 is unread" in notes


def test_a_scanned_decision_overrules_on_tie(tmp_path):
    (codes := tmp_path / "codes.csv").write_text("1,9S\n2,KS\n3,surrender\n")
    rounds, notes = captured("scanner", b"1\r1\r3\r2\r1\r3\r", "--codes", codes)
    assert rounds == [("9S", "surrender"), ("KS", "win")]
    assert "surrender after card 4 found no tie" in notes


@pytest.mark.parametrize(("name", "codec"), [("table.avi", "MJPG"), ("table.WMV", "WMV2")])
def test_a_video(tmp_path, name, codec):
    assert played(write_video(tmp_path / name, "KS", "2D", codec=codec)) == ([("KS", "win")], "")


def test_a_card_on_video_that_may_have_been_two_is_pointed_out(tmp_path):
    rounds, notes = played(write_nudged(tmp_path / "table.mp4"))
    assert (rounds, "KH moved and was counted once" in notes) == ([("KH", "win")], True)


def test_a_mirrored_video_and_the_capture_of_a_mirrored_camera(tmp_path):
    frames = [cv2.flip(frame, 1) for frame in frames_of("KS", "2D")]
    video = write_frames(tmp_path / "front.mp4", frames)
    assert played(video, "--mirrored", "--region", "0.4,0,0.6,1") == ([("KS", "win")], "")
    reader = CameraReader(filmed(frames), capture=tmp_path / "table.capture")
    reader.set_mirrored(True)
    reader.run(lambda _: True)
    assert played(tmp_path / "table.capture")[0] == [("KS", "win")]
