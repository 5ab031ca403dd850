"""From a video's readings to its cards in order."""

import math

from firmware_bridge import Reading
from firmware_bridge.camera._recordings import Dealt, _Order


def test_a_value_that_comes_after_the_next_card_goes_to_its_own():
    order, cards = _Order(), [Reading("card", "??", ref=7, picture=b"king"), Reading("card", "2C")]
    assert list(order.take(cards, 2)) == []
    assert list(order.take([Reading("value", "KH", ref=7)], 3)) == [
        Dealt("KH", b"king"),
        Dealt("2C", None),
    ]


def test_a_card_that_stays_unread_is_given_up_after_a_minute_or_at_the_end():
    order = _Order()
    assert list(order.take([Reading("card", "??", ref=1)], 0)) == []
    assert list(order.take([Reading("card", "??", ref=2)], 61)) == [Dealt("??", None)]
    assert list(order.take([], math.inf)) == [Dealt("??", None)]
