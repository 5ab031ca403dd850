"""An overhead camera beside a shoe reader."""

import random

import pytest

from dealer_assist.game import DECK, STRENGTH, commands
from dealer_assist.pit import NeedsSupervisorError, Request
from dealer_assist.pit.overhead._hands import face_up, ranks
from firmware_bridge import BetSpot
from tests.pit.felts import SEATS, watched_table
from tests.support import DEALER, SUPERVISOR, send, state_of


@pytest.fixture
def felt(tmp_path):
    with watched_table(tmp_path, shoe=True, rules="standard auto_next=true") as scene:
        scene.chips(1, 3)
        yield scene


def test_the_amounts_wait_until_the_last_card_is_seen(felt):
    felt.deal(s1="KS", s3="2D")
    felt.read("9H")
    assert (felt.calls, state_of(felt.pit)["round"]["in_doubt"]) == ({}, True)
    assert (felt.screen["felt"]["in_doubt"], felt.moments) == (False, [(1, "closed")])
    felt.lay("dealer", "9D")  # A suit decides nothing.
    assert (felt.calls, state_of(felt.pit)["round"]["in_doubt"]) == ({3: "take", 1: "pay"}, False)
    felt.clear()
    assert (felt.round.number, felt.state.unsettled, felt.alerts) == (2, False, set())


def test_a_war_needs_no_key(felt):
    felt.deal(s1="9S", s3="KD", dealer="9H")
    felt.read("2C", "3C", "4C")
    felt.deal(s1="AS", dealer="4D")
    assert (felt.calls, felt.alerts) == ({1: "pay"}, set())


@pytest.mark.parametrize(("seats", "dealers"), [("9S", "4D"), ("AS", "9H")])
def test_a_war_card_that_may_lie_on_its_twin_is_unchecked_and_no_alarm(felt, seats, dealers):
    felt.deal(s1="9S", s3="KD", dealer="9H")
    felt.read("2C", "3C", "4C", seats, dealers)
    for hand, card in ((1, seats), ("dealer", dealers)):
        if card not in felt.boxes[hand].cards:
            felt.lay(hand, card)
    felt.wait(7)
    assert (felt.calls, felt.alerts) == ({1: "pay"}, set())
    assert felt.screen["overhead"]["was_unseen"]


def test_a_hidden_box_holds_the_amounts_for_three_seconds_and_is_checked_later(felt):
    felt.deal(s1="KS", s3="2D")
    felt.hide("dealer")
    felt.read("9H")
    felt.wait(2.5)
    assert felt.calls == {}
    felt.wait(0.5)
    assert (felt.calls, felt.screen["overhead"]["was_unseen"]) == ({3: "take", 1: "pay"}, True)
    felt.lay("dealer", "AH")
    felt.wait(1)
    assert (felt.calls, felt.doubt) == ({}, "The dealer's box has another card on the felt.")


def test_a_blind_witness_says_so_and_stops_nothing(felt):
    felt.deal(s1="KS", s3="2D")
    felt.read("9H")
    felt.table.overhead.lose("The lens is covered.")
    assert (felt.calls, felt.alerts) == ({3: "take", 1: "pay"}, {"witness-blind"})
    assert felt.screen["overhead"]["message"]["text"] == "The lens is covered."
    felt.look()
    assert felt.calls == {3: "take", 1: "pay"}


def test_the_dealer_need_not_wait(felt):
    felt.deal(s1="KS", s3="2D")
    felt.read("9H")
    felt.table.felt_checked(Request(DEALER))
    felt.wait(10)
    assert (felt.calls, felt.doubt) == ({3: "take", 1: "pay"}, None)


def test_not_waiting_does_not_hide_a_misread_that_the_dealer_had_yet_to_be_told_of(felt):
    felt.deal(s1="KS", s3="2D")
    felt.read("9H")
    felt.lay("dealer", "AH")
    felt.table.felt_checked(Request(DEALER))
    felt.wait(1)
    assert (felt.calls, felt.doubt) == ({}, "The dealer's box has another card on the felt.")


def test_rules_that_are_set_at_the_table_let_no_doubled_card_close_a_round(felt):
    send(felt.table, "rules france auto_next=true")
    assert (felt.round.rules.burn_new_shoe, felt.round.rules.auto_next) == (5, False)


def test_the_camera_names_a_card_that_the_shoe_could_not_read(felt):
    felt.read("??")
    felt.lay(1, "KS")
    felt.deal(s3="2D", dealer="9H")
    assert (felt.calls, felt.alerts) == ({3: "take", 1: "pay"}, set())


def test_a_misread_takes_a_supervisor_and_the_players_learn_nothing_of_it(felt):
    felt.deal(s1="KS", s3="2D")
    felt.read("9H")
    felt.lay("dealer", "AH")
    felt.wait(1)
    assert (felt.doubt, felt.alerts) == (
        "The dealer's box has another card on the felt.",
        {"felt-differs"},
    )
    assert b"AH" not in felt.pit.hub.snapshot("1").for_players
    preview = felt.table.preview_match(DEALER)
    assert (preview.needs_supervisor, preview.after.felt.places[2].card) == (True, "AH")
    with pytest.raises(NeedsSupervisorError):
        felt.table.match_felt(Request(DEALER))
    for _ in range(2):
        felt.table.match_felt(Request(DEALER, SUPERVISOR, key="pressed once"))
    felt.wait(0.25)
    assert (felt.calls, felt.state.tally.corrections) == ({1: "take", 3: "take"}, 1)


def test_cards_put_right_on_the_felt_need_no_repair(felt):
    felt.read("KS", "2D", "9H")
    for hand, card in ((3, "KS"), (1, "2D"), ("dealer", "9H")):
        felt.lay(hand, card)
    felt.wait(1)
    assert felt.doubt
    felt.take(1)
    felt.lay(1, "KS")
    felt.take(3)
    felt.lay(3, "2D")
    assert (felt.calls, felt.doubt) == ({3: "take", 1: "pay"}, None)


def test_the_repair_is_still_the_rounds_own_after_the_felt_is_cleared(felt):
    felt.deal(s1="KS", s3="2D")
    felt.read("9H")
    felt.lay("dealer", "AH")
    felt.wait(1)
    felt.clear()
    felt.lay(1, "5C")
    felt.table.match_felt(Request(DEALER, SUPERVISOR))
    assert felt.round.cards == ("KS", "2D", "AH")


def test_the_offer_says_nothing_of_a_held_card(tmp_path):
    previews = set()
    for held in ("9H", "AC"):
        with watched_table(tmp_path / held, shoe=True) as felt:
            felt.chips(1, 3)
            felt.deal(s1="KS", s3="2D")
            felt.read("2D", held)
            felt.lay("dealer", "9H")
            felt.wait(1)
            previews.add(repr(felt.table.preview_match(DEALER)))
            felt.table.match_felt(Request(DEALER, SUPERVISOR))
            assert felt.round.cards == ("KS", "2D", "9H")
    assert len(previews) == 1


@pytest.mark.parametrize(
    ("seat", "on", "there"),
    [(2, "bets", True), (1, "ties", True), (1, "bets", False)],
)
def test_chips_that_move_after_the_first_card_alert_the_pit(felt, seat, on, there):
    felt.deal(s1="KS")
    felt.chips(seat, on=on, there=there)
    assert (felt.alerts, list(felt.round.wagers)) == ({"chips-moved"}, [1, 3])


@pytest.mark.parametrize(("dealers_card", "alerts"), [("9H", set()), (None, {"chips-moved"})])
def test_chips_that_go_while_the_dealers_box_is_hidden_are_judged_once_it_shows(
    felt, dealers_card, alerts
):
    felt.deal(s1="KS", s3="2D")
    felt.hide("dealer")
    felt.wait(1)
    felt.chips(3, there=False)
    if dealers_card:
        felt.deal(dealer=dealers_card)
    felt.hide("dealer", False)
    assert felt.alerts == alerts


def test_a_losers_chips_that_go_as_the_dealers_card_lands_alert_the_pit(felt):
    felt.deal(s1="KS", s3="2D", dealer="9H")
    felt.wait(0.5)
    felt.chips(3, there=False)
    assert felt.alerts == {"chips-moved"}


def test_chips_from_under_a_hand_that_was_there_before_the_result_alert_the_pit(felt):
    felt.deal(s1="KS")
    felt.ties[1] = BetSpot(is_hidden=True)
    felt.deal(s3="2D", dealer="9H")
    felt.wait(2)
    felt.chips(1, on="ties")
    assert felt.alerts == {"chips-moved"}


def test_a_bet_that_is_made_as_a_surrendered_card_is_swept_raises_no_alert(felt):
    felt.deal(s1="9S", s3="2D", dealer="9H")
    felt.wait(2)
    felt.chips(2)
    felt.take(1)
    felt.chips(4)
    assert felt.alerts == set()


def test_chips_that_come_while_a_stray_card_lies_in_a_box_count_once_it_has_gone(felt):
    felt.lay(2, "5C")
    felt.chips(1, on="ties")
    felt.chips(4)
    felt.take(2)
    assert {seat: wager.tie for seat, wager in felt.round.wagers.items()} == {1: None, 3: 0, 4: 0}


def test_a_seat_that_a_repair_adds_has_the_tie_wager_that_lies_there(felt):
    felt.chips(4, on="ties")  # The camera has missed the chips on its bet spot.
    felt.deal(s1="KS", s3="2D", s4="8C", dealer="9H")
    felt.wait(1.25)
    felt.table.match_felt(Request(DEALER, approver=SUPERVISOR))
    assert {seat: wager.tie for seat, wager in felt.round.wagers.items()} == {1: 0, 3: 0, 4: None}


def test_taking_and_paying_raise_no_alert_but_pulling_a_warring_stake_does(felt):
    felt.deal(s1="9S", s3="2D", dealer="9H")
    felt.wait(1)
    felt.chips(3, there=False)
    felt.read("2C", "3C", "4C")
    felt.deal(s1="AS")
    assert felt.alerts == set()
    felt.chips(1, there=False)
    assert felt.alerts == {"chips-moved"}


def cards_dealt(rng, seats, burns_read):
    """Gives each card that leaves the shoe with its hand, or with None for a burn."""
    first = [(hand, rng.choice(DECK[:5])) for hand in (*seats, "dealer")]
    warring = [hand for hand, card in first[:-1] if STRENGTH[card] == STRENGTH[first[-1][1]]]
    if not warring:
        return first
    burns = [None] * 3 * burns_read
    return first + [(hand, rng.choice(DECK)) for hand in (*burns, *warring, *burns, "dealer")]


@pytest.mark.parametrize("burns_read", [False, True])
@pytest.mark.parametrize("fault", ["missed", "doubled", "misread"])
def test_no_fault_of_the_shoe_shows_a_wrong_call_and_the_repair_gives_the_felt(
    tmp_path, fault, burns_read
):
    rng = random.Random(fault)
    rules = f"standard shuffler=continuous burn_dealer=3 burns_read={burns_read}".lower()
    with watched_table(tmp_path, shoe=True, rules=rules) as felt:
        for number in range(1, 21):
            seats = sorted(rng.sample(SEATS, rng.randint(1, 4)))
            felt.chips(*SEATS, there=False)
            felt.chips(*seats)
            dealt = cards_dealt(rng, seats, burns_read)
            faulty = rng.choice([n for n, (hand, _) in enumerate(dealt) if hand])
            for n, (hand, card) in enumerate(dealt):
                wrong = {
                    "missed": [],
                    "doubled": [card] * 2,
                    "misread": ["AH" if card[0] != "A" else "2H"],
                }
                felt.read(*(wrong[fault] if n == faulty else [card]))
                if hand:
                    felt.lay(hand, card)
                assert felt.state.instructions == [] or screen_matches(felt)
            felt.wait(2.25)
            if felt.doubt:
                felt.table.match_felt(Request(DEALER, SUPERVISOR))
                felt.wait(0.25)
            assert (felt.round.number, felt.round.phase) == (number, "settled")
            assert screen_matches(felt)
            if felt.round.held:  # The last card was doubled, which the console has always caught.
                felt.table.send(commands.Discard(len(felt.round.cards)), Request(DEALER))
            felt.clear()


def screen_matches(felt):
    """Whether every card that the calls rest on is the one on the felt."""
    count = 2 if felt.round.phase == "settled" else 1
    return all(
        ranks(cards[:count]) == ranks(felt.boxes[hand].cards[:count])
        for hand, cards in face_up(felt.round).items()
    )
