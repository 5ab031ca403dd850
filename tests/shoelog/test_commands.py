from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dealer_assist.game import AmbiguousError, MalformedError, Rules
from dealer_assist.game import commands as c
from dealer_assist.shoelog import parse_amount, parse_card, parse_command, write_command
from tests.game.mishaps import any_command

CANONICAL = {
    "shuffle": c.Shuffle(),
    "relief": c.Relief(),
    "relief Dealer 1 because  late": c.Relief("Dealer 1 because  late"),
    'relief "Dealer ""#2"""': c.Relief('Dealer "#2"'),
    "bet 1 25": c.Bet(1, 2500),
    "bet 9 12.50 tie 0.01": c.Bet(9, 1250, 1),
    "bet 1 ? tie ?": c.Bet(1, None, None),
    "leave 3": c.Leave(3),
    "card AS K? ??": c.Draw(("AS", "K?", "??")),
    "war 2": c.War(2),
    "war 2 tie 5": c.War(2, 500),
    "surrender 2": c.Surrender(2),
    "next": c.Next(),
    "deal": c.Deal(),
    "cut": c.Cut(),
    "replace 2 J?": c.Replace(2, "J?"),
    "insert 1 AD because Seat #1 because": c.Insert(1, "AD", reason="Seat #1 because"),
    "discard 8": c.Discard(8),
    "amend bet 3 35 tie 1 because 35": c.Amend(c.Bet(3, 3500, 100), reason="35"),
    "amend leave 3": c.Amend(c.Leave(3)),
    "amend war 3": c.Amend(c.War(3)),
    "amend surrender 3": c.Amend(c.Surrender(3)),
    "void because 洗牌机卡住": c.Void(reason="洗牌机卡住"),
    "limits 10 1000000000": c.Limits(1000, 10**11),
    "open": c.Open(),
    "close": c.Close(),
    "adjust 12 3 -12.50 because overpaid": c.Adjust(12, 3, -1250, reason="overpaid"),
    "start shoe 4 round 90": c.Start(4, 90),
    "expect 1 -2000000000": c.Expect(1, -2 * 10**11),
    "expect 1 0": c.Expect(1, 0),
    "expect 1 ?": c.Expect(1, None),
}


@pytest.mark.parametrize(("line", "command"), CANONICAL.items())
def test_each_command_reads_and_writes(line, command):
    assert parse_command(line) == command
    assert write_command(command) == line


def test_rules_are_written_with_every_setting_so_that_no_preset_matters():
    rules = Rules(decks=8, burn_new_shoe=5, burn_dealer=1, war_tie_pays=0, smallest_chip=50)
    line = write_command(c.SetRules(rules))
    assert line.startswith("rules france decks=8 ")
    assert line.count("=") == len(Rules.__struct_fields__)
    assert parse_command(line.replace("france", "pennsylvania")) == c.SetRules(rules)


def test_any_command_reads_back_as_it_was():
    random = Random(1)
    for command in (any_command(random) for _ in range(2000)):
        assert parse_command(write_command(command)) == command


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text('#" a\u00a0\u200d'))
def test_any_name_reads_back_as_it_was(name):
    assert parse_command(write_command(c.Relief(name))) == c.Relief(name)


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("  BET\t1\u00a0 25   Tie\u20035 # a note because", "bet 1 25 tie 5"),
        ("bet\u00a01\u00a0100", "bet 1 100"),
        ("bet 1 25 € tie $ 5", "bet 1 25 tie 5"),
        ("bet 1 1 000", "bet 1 1000"),
        ("limits 10 € 1\u202f500 €", "limits 10 1500"),
        ("limits\u00a010\u00a0500", "limits 10 500"),
        ("Card as, 10 ♠; Ace of Hearts,k?", "card AS TS AH K?"),
        ("replace 2 ten of spades BECAUSE  It Was", "replace 2 TS because It Was"),
        ("relief Dealer 1 # the night shift", "relief Dealer 1"),
        ("relief#", "relief"),
        ("next#", "next"),
        ("Start Shoe 04 Round 090\r\n", "start shoe 4 round 90"),
        ("expect 1 +25", "expect 1 25"),
        ("expect 1 −$12,50", "expect 1 -12.50"),
        ("expect 1 $-25", "expect 1 -25"),
        ("expect 1 (25.00)", "expect 1 -25"),
    ],
)
def test_commands_as_people_type_them(typed, canonical):
    assert write_command(parse_command(typed)) == canonical


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "no command"),
        ("# only a note", "no command"),
        ("surender 1", "did you mean 'surrender'"),
        ("bet 1", r"write bet SEAT STAKE \[tie STAKE\]"),
        ("bet 1 25 tie", "write bet"),
        ("bet 1 25 tie 0", "out of range"),
        ("bet 1 25 5", "not an amount"),
        ("bet one 25", "not a seat"),
        ("bet ١ 25", "not a seat"),  # noqa: RUF001
        ("leave 0", "from 1"),
        ("leave " + "9" * 5000, "not a seat"),
        ("war 1 2", "write war SEAT"),
        ("next 1", "write next alone"),
        ("card", "write card CARD"),
        ("card AS 1S", "'1S' is not a card"),
        ("card K 9", "'K' has no suit"),
        ("replace 1 AS KS", "not one card"),
        ("amend next", "amend, then a bet"),
        ("amend " * 3000, "amend, then a bet"),
        ("bet 1 25 because I like it", "only a correction"),
        ("void because", "needs a reason"),
        ("void because " + "x" * 1001, "over 1,000 characters"),
        ("limits 500 10", "minimum is above"),
        ("limits ? 10", "not an amount"),
        ("adjust 1 1 0", "out of range"),
        ("adjust 1 1 ?", "not an amount"),
        ("start 4 90", "write start shoe N round M"),
        ("rules", "need a preset"),
        ("card " + "AS " * 40_000, "over 100,000 characters"),
    ],
    ids=lambda it: it[:30],
)
def test_a_malformed_command_is_told_its_cause_and_remedy(line, message):
    with pytest.raises(MalformedError, match=message) as error:
        parse_command(line)
    assert len(str(error.value)) < 250


@pytest.mark.parametrize("control", "\n\r\t\0\x1b\x7f\x85\u2028\u202e\ud800", ids=ascii)
def test_control_characters_are_refused_in_a_name_or_a_reason(control):
    for line in (f"relief a{control}b", f"void because a{control}b"):
        with pytest.raises(MalformedError, match="control character"):
            parse_command(line)
    for command in (c.Relief(f"a{control}b"), c.Void(reason=f"a{control}b")):
        with pytest.raises(MalformedError, match="control character"):
            write_command(command)


@pytest.mark.parametrize(
    "text",
    [
        "TS",
        "ts",
        "10s",
        "10♠",
        "♠10",
        "S10",
        "st",
        "ten of spades",
        "Ten Spades",
        "10 of ♤",
        "T♠\ufe0f",
        "10-S",
        "\uff11\uff10\uff33",
        "♠ 10",
        "10_of_spades",
    ],
)
def test_cards_as_people_write_them(text):
    assert parse_card(text) == "TS"


@pytest.mark.parametrize(
    "text", ["", "?", "?S", "?K", "1S", "11H", "0S", "AX", "S", "ace", "tens", "joker"]
)
def test_what_is_not_a_card(text):
    with pytest.raises(MalformedError):
        parse_card(text)


@pytest.mark.parametrize(
    ("hundredths", "spellings"),
    [
        (1250, ["12.50", "12,50", "12.5", "$12.50", "12,50 €", "12,50€", "EUR 12,5", "HK$12.50"]),
        (50, ["0.50", ".5", "0,5"]),
        (100_000, ["1,000", "1000", "1,000.00", "1.000,00", "1'000", "1\u00a0000", "1_000", 1000]),
        (10_000_000, ["1,00,000", "100 000"]),
        (10**11, ["1,000,000,000", "1.000.000.000"]),
    ],
)
def test_amounts_as_people_write_them(hundredths, spellings):
    assert {text: parse_amount(text) for text in spellings} == dict.fromkeys(spellings, hundredths)


@pytest.mark.parametrize(
    "text",
    [
        "",
        ".",
        "$",
        "0",
        "-5",
        "--5",
        "0.001",
        "12.3456",
        "1,00,0",
        "1.000.00",
        "1e3",
        "nan",
        "5k",
        "50¢",
        "1000000000.01",
        "9" * 5000,
    ],
    ids=lambda it: it[:20],
)
def test_what_is_not_a_stake(text):
    with pytest.raises(MalformedError) as error:
        parse_amount(text)
    assert not isinstance(error.value, AmbiguousError)


@pytest.mark.parametrize(
    ("line", "meanings"),
    [("bet 1 1.000", "1000 or 1:"), ("bet 1 12.500", "12500 or 12.5:"), ("bet 1 25 100", "or two")],
)
def test_an_amount_that_could_mean_two_things_says_so(line, meanings):
    with pytest.raises(AmbiguousError, match=meanings):
        parse_command(line)
