"""Cards whose values come late."""

import pytest

from firmware_bridge import ReaderError, Reading, with_values

UNREAD, TWO = Reading("card", "??", ref=7, picture=b"king"), Reading("card", "2C")


def test_a_value_that_comes_after_the_next_card_goes_to_its_own():
    readings = UNREAD, TWO, Reading("value", "KH", ref=7)
    assert list(with_values(readings)) == [Reading("card", "KH", picture=b"king"), TWO]


def test_a_card_that_stays_unread_is_given_up_long_before_the_end():
    readings = iter([UNREAD, *[TWO] * 5000])
    assert next(with_values(readings)) == UNREAD
    assert len(list(readings)) == 4000


def test_a_damaged_recording_gives_its_waiting_cards_and_then_the_error():
    def damaged():
        yield from (UNREAD, TWO)
        raise ReaderError("cut short")

    readings = with_values(damaged())
    assert [next(readings), next(readings)] == [UNREAD, TWO]
    with pytest.raises(ReaderError, match="cut short"):
        next(readings)
