import pytest

from firmware_bridge import DECK, SCHEMES, CodeTable, ReaderError
from tests.firmware_bridge.wires import brief, decode, decoder_for


def timed(*arrivals, **settings):
    decoder = decoder_for("scanner", **settings)
    return brief([r for at, data in arrivals for r in decoder.feed(data, at)] + decoder.wait(1e9))


def test_the_same_code_again_at_once_is_shown_as_a_repeat():
    assert timed((0, b"AS\r"), (0.149, b"]C0AS\r")) == ["AS", "repeat:AS"]


def test_repeat_ms_0_takes_every_read_for_a_card():
    assert timed((0, b"AS\rAS\r"), repeat_ms=0) == ["AS", "AS"]


def test_a_card_between_makes_it_no_repeat():
    assert timed((0, b"AS\rKD\rAS\r")) == ["AS", "KD", "AS"]


def test_two_tags_for_one_card_are_two_cards():
    assert timed((0, b"01\r02\r"), codes={"01": "AS", "02": "AS"}) == ["AS", "AS"]


def test_a_card_left_under_the_scanner_stays_one_card():
    heard = timed(*((tenth / 10, b"AS\r") for tenth in range(20)))
    assert heard == ["AS", *["repeat:AS"] * 7, *["warning:stuck"] * 12]


def test_a_command_read_twice_is_given_once():
    assert timed((0, b"WAR\rWAR\r"), (1, b"WAR3\r")) == ["command:war", "command:war 3"]


def test_inside_a_shoe_each_failed_read_is_a_card():
    assert timed((0, b"NR\rNR\r"), no_read="card") == ["??", "??"]


def test_silence_ends_a_code_with_no_suffix():
    decoder = decoder_for("scanner")
    assert decoder.feed(b"AS", 0) == decoder.wait(0.04) == []
    assert brief(decoder.wait(decoder.deadline)) == ["AS"]
    assert decoder.deadline is None


def test_a_pause_inside_a_code_does_not_split_it():
    assert timed((0, b"]"), (0.3, b"I0"), (0.6, b"41"), (0.9, b"30"), codes="digits") == ["KD"]


def test_a_code_that_starts_another_is_not_taken_early_nor_from_a_cut_line():
    codes = {"1": "AS", "12": "QS"}
    assert timed((0, b"1"), (0.2, b"2"), (1, b"1"), codes=codes) == ["QS", "AS"]
    assert brief(decode("scanner", b"1", codes=codes)) == ["trouble:noise"]


def test_noise_inside_a_code_makes_no_card():
    assert brief(decode("scanner", b"A\xffS\r")) == ["trouble:noise", "trouble:unknown-code"]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_each_scheme_covers_the_deck(scheme):
    assert set(SCHEMES[scheme].values()) == set(DECK)


def test_a_table_can_name_the_cut_card_and_commands_and_take_over_their_codes():
    codes = {"77": "cut", "78": "surrender 2", "NEXT": "9C"}
    heard = brief(decode("scanner", b"77\r78\rNEXT\rWAR\r", codes=codes))
    assert heard == ["command:cut", "command:surrender 2", "9C", "command:war"]


def test_letter_case_counts_only_where_the_table_depends_on_it():
    assert brief(decode("scanner", b"04A1\r", codes={"04a1": "AS"})) == ["AS"]
    assert brief(decode("scanner", b"ab\rAB\r", codes={"ab": "AS", "AB": "2S"})) == ["AS", "2S"]


@pytest.mark.parametrize(
    ("codes", "complaint"),
    [
        ("digit", "Use rank-suit, digits, letter-digits"),
        ({"04 A1": "AS"}, "no space"),
        ({"1": "void"}, "not a card or a command"),
    ],
)
def test_a_table_that_could_never_work_is_refused(codes, complaint):
    with pytest.raises(ReaderError, match=complaint):
        CodeTable(codes)
