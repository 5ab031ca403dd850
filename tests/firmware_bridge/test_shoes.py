"""The two reading shoes."""

import pytest

from firmware_bridge import Reading
from tests.firmware_bridge.wires import angel, brief, card, decode, decoder_for

GAME, E3 = b" [Game]<Game> \r\n", b" [Game]<Alarm:E3 Card Not Read> \r\n"
FOUR = b" [Game]<Card:4S> \r\n"


@pytest.mark.parametrize(
    ("messages", "meaning"),
    [
        (GAME + E3, "??"),
        (E3 + GAME, "??"),
        (GAME + GAME, "?? ??"),
        (GAME + E3 + GAME + E3, "?? ??"),
        (GAME + E3 + E3 + GAME, "?? ??"),
        (GAME + FOUR + E3, "?? 4S ??"),
    ],
)
def test_beetek_two_signs_of_an_unread_card_side_by_side_are_one_card(messages, meaning):
    assert brief(decode("beetek", messages)) == meaning.split()


def test_beetek_two_signs_seconds_apart_are_two_cards():
    decoder = decoder_for("beetek")
    assert brief(decoder.feed(GAME, 0) + decoder.feed(E3, 5)) == ["??", "??"]


@pytest.mark.parametrize(
    ("message", "meaning"),
    [
        (b" [GameAlarm]<Alarm:E31 Other> ", "trouble:shoe-error"),
        (b" [Game]<Card:4X> ", "trouble:unknown-code"),
        (b" [Game]<Card:4", "trouble:noise"),
        (b" [Game]", "trouble:noise"),
    ],
)
def test_beetek_flags_what_it_cannot_read_and_carries_on(message, meaning):
    assert brief(decode("beetek", message, FOUR)) == [meaning, "4S"]


def events(*each):
    return decode("angel-eye", *(angel(n % 9 + 1, event) for n, event in enumerate(each)))


def test_angel_eye_suits_and_ranks():
    heard = events(b"D\x81\x91", b"D\x82\xaa", b"d\x80\xbd", b"D\x83\xcc")
    assert brief(heard) == ["AD", "TC", "KS", "QH"]


@pytest.mark.parametrize("good_copy", range(3))
def test_angel_eye_one_good_copy_is_enough(good_copy):
    good = angel(1, b"D\x81\xb1", copies=1)
    copies = [good if n == good_copy else good.replace(b"\xb1", b"\xb2") for n in range(3)]
    assert [r for r in decode("angel-eye", *copies) if r.kind != "warning"] == [card("AS")]


def test_angel_eye_a_bad_checksum_with_no_good_copy_is_reported():
    bad = angel(1, b"D\x81\xb1", copies=1).replace(b"\xb1", b"\xb2")
    assert brief(decode("angel-eye", bad)) == ["warning:checksum"]
    assert brief(decode("angel-eye", bad * 3)) == ["trouble:noise"]


def test_angel_eye_the_sequence_wraps_from_9_to_1():
    assert brief(events(*[b"D\x81\xb1"] * 20)) == ["AS"] * 20


def test_angel_eye_a_skipped_digit_is_flagged_and_adds_no_card():
    heard = decode("angel-eye", angel(9, b"D\x81\xb1"), angel(2, b"D\x82\xb2"))
    assert brief(heard) == ["AS", "trouble:sequence-gap", "2S"]


def test_angel_eye_withheld_values_find_their_cards_by_position():
    assert events(b"D\x81\x80", b"D\x82\x80", b"I\x82\xb2", b"I\x81\xb3", b"I\x81\xb4") == [
        Reading("card", "??", ref=1),
        Reading("card", "??", ref=2),
        Reading("value", "2S", ref=2),
        Reading("value", "3S", ref=1),
    ]


@pytest.mark.parametrize(
    "then", [[b"i\x80\xb2"], [b"R\x83\xb2"], [b"R\x83\x80", b"I\x83\xb2", b"i\x80\xb2"]]
)
def test_angel_eye_an_overdrawn_card_is_drawn_once_and_given_its_value_once(then):
    expected = [Reading("card", "??", ref=1), Reading("value", "2S", ref=1)]
    assert events(b"d\x80\x80", *then) == expected


def test_angel_eye_a_value_never_goes_to_an_earlier_card_in_that_position():
    assert brief(events(b"D\x81\x80", b"D\x81\xb1", b"I\x81\xb1")) == ["??", "AS"]


def test_angel_eye_a_restart_is_flagged_and_forgets_the_positions():
    heard = decode("angel-eye", angel(4, b"D\x81\x80"), angel(0, b"S"), angel(1, b"I\x81\xb1"))
    assert brief(heard) == ["??", "trouble:shoe-restarted"]


def test_angel_eye_cut_card_errors_and_the_rest():
    heard = events(b"C", b"E\x81", b"e\x81", b"P", b"G\x90", b"L\x81", b"M\x82", b"X")
    assert brief(heard) == ["command:cut", "trouble:shoe-error", "trouble:unknown-code"]
