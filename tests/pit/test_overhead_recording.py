"""The rounds in an overhead camera's recording, from made-up felts."""

import pytest

from dealer_assist.game import Rules
from dealer_assist.pit.overhead import rounds_on_felt
from dealer_assist.shoelog import Note
from firmware_bridge import BetSpot, Box, Felt


def replayed(script, step_s=0.5, ties=None):
    """Each word is a step: `1KS` lays a card, `d9H` the dealer's, `-1` takes one, `/` clears.

    `~1` hides a box or shows it again, `1KS~` lays a card and hides it, and `t1` is a tie chip.
    """
    boxes, ties, felts = dict.fromkeys((1, 2, 3, "dealer"), Box()), ties or {}, []
    for word in script.split():
        name = word.strip("-~t")[:1]
        hand = int(name) if name.isdigit() else "dealer"
        box = boxes[hand]
        if word == "/":
            boxes = dict.fromkeys(boxes, Box())
        elif word[0] == "t":
            ties = ties | {hand: BetSpot(not ties[hand].has_chips)}
        elif word[0] in "-~":
            boxes = boxes | {hand: Box(box.cards, not box.is_hidden) if word[0] == "~" else Box()}
        elif word != ".":
            boxes = boxes | {hand: Box((*box.cards, word[1:3]), word[-1] == "~")}
        felts += [Felt(boxes, {1: BetSpot()}, ties)] * 5
    frames = [(n * step_s / 5, felt) for n, felt in enumerate(felts)]
    events = list(rounds_on_felt(frames, "deal.mp4", Rules(), 1000))
    notes = [event.text for event in events if isinstance(event, Note)]
    rounds = [event for event in events if not isinstance(event, Note)]
    return [(r.time, r.status, {s.seat: s.net for s in r.seats}) for r in rounds], notes


def test_rounds_have_their_seats_decisions_and_times():
    rounds, notes = replayed(
        "1KS 32D d9H . / . 29S 39D d9C . 2AS d4C . / . 17S d7H . / . 1KS d2D . /"
    )
    assert rounds == [
        ("0:00:00.0", "settled", {1: 10, 3: -10}),
        ("0:00:03.0", "settled", {2: 10, 3: -5}),
        ("0:00:07.5", "settled", {1: -5}),
        ("0:00:10.0", "settled", {1: 10}),
    ]
    assert notes == []


def test_a_recording_that_ends_on_a_war_has_the_other_tied_seat_surrender():
    assert replayed("17H 37D d7C . 1KS d3H .") == ([("0:00:00.0", "settled", {1: 10, 3: -5})], [])


def test_a_quick_dealer_loses_no_round():
    rounds, _ = replayed("17S d7H / 2KS d2D / 1KS 22C d9D /", step_s=0.3)
    assert [nets for *_, nets in rounds] == [{1: -5}, {2: 10}, {1: 10, 2: -10}]


def test_a_card_laid_after_the_dealers_is_reported_and_does_not_play():
    rounds, notes = replayed("1KS d9H . 2AS . . . / . . 2KS d9H /")
    assert [nets for *_, nets in rounds] == [{1: 10}, {2: 10}]
    assert notes == ["deal.mp4: at 0:00:02.5: Seat 2 has a card, but isn't playing."]


def test_an_unread_card_leaves_its_round_open_and_the_next_is_settled():
    rounds, notes = replayed("1?? 22C d9H . / . . . . 1KS d9H /")
    assert [status for _, status, _ in rounds] == ["open", "settled"]
    assert "cleared before round 1 could be settled" in notes[0]


def test_an_arm_on_an_idle_box_does_not_hold_the_round_up():
    rounds, _ = replayed("~3 1KS d9H . / . .")
    assert [nets for *_, nets in rounds] == [{1: 10}]


@pytest.mark.parametrize(
    ("script", "nets"),
    [
        ("12H 2KS d9D~ -1 ~d /", {1: -10, 2: 10}),
        ("12H 22H d9D~ -1 ~d /", {1: -10, 2: -10}),
        ("12H d9D~ -1 22H ~d /", {2: -10}),
    ],
)
def test_a_card_that_goes_under_the_dealers_hand_plays_unless_it_has_moved(script, nets):
    [(_, _, found)], _ = replayed(script)
    assert found == nets


@pytest.mark.parametrize("spot", [BetSpot(is_hidden=True), BetSpot(is_doubtful=True)])
def test_tie_spots_that_cannot_be_told_are_reported_and_lose_no_round(spot):
    rounds, notes = replayed("1KS 29C d9H / 12S d9H /", ties={1: spot, 2: spot})
    assert [nets for *_, nets in rounds] == [{1: 10, 2: -5}, {1: -10}]
    assert "whether seat 1 has a tie wager" in notes[0]
    assert "whether seat 2 has a tie wager" in notes[1]


def test_a_card_that_goes_before_the_dealers_is_seen_is_reported():
    [(_, _, nets)], [note] = replayed("12H 2KS ~d -1 d9D . /")
    assert nets == {2: 10}
    assert "seat 1's card left before the dealer's was seen" in note


@pytest.mark.parametrize(("had_chips", "net"), [(False, 10), (True, None)])
def test_a_tie_spot_counts_as_it_was_when_betting_closed(had_chips, net):
    [(_, _, nets)], _ = replayed(". 1KS d9H~ . . . t1 ~d . /", ties={1: BetSpot(had_chips)})
    assert nets == {1: net}


def test_a_round_that_begins_with_unread_cards_is_reported_once():
    rounds, _ = replayed("1?? 2?? 3KS d9S . /")
    assert [status for _, status, _ in rounds] == ["open"]


def test_a_video_that_ends_in_a_tie_or_in_mid_deal_says_so():
    assert replayed("19S d9H .")[0] == [("0:00:00.0", "open", {1: None})]
    assert "from 0:00:00.0 made no whole deal" in replayed("19S 2KS")[1][0]
