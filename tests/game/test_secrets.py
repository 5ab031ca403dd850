from dealer_assist.game import result_of, without_secrets
from tests.game.tables import after, steps

PLAYED = "rules pennsylvania decks=1; card {}; bet 1 10; card 9S 9D; war 1; card {} 3H 4D KS 5D {}"


def test_burns_and_held_cards_are_hidden_and_the_result_is_the_same():
    table = after(PLAYED.format("2C", "7C", "AH"))
    hidden = without_secrets(table)
    assert hidden.round.cards == ("9S", "9D", "??", "??", "??", "KS", "5D", "??")
    assert result_of(hidden.round) == result_of(table.round)


def test_tables_that_differ_only_in_secrets_look_alike():
    for ending in ("", "; next", "; void"):
        one, other = (
            after(PLAYED.format(*it) + ending) for it in (("2C", "7C", "AH"), ("JH", "QD", "6S"))
        )
        assert one != other
        assert without_secrets(one) == without_secrets(other)


def test_trying_a_replacement_does_not_count_the_burned_copies():
    table = after(PLAYED.format("2C", "7C", "AH"))
    for burned in ("2C", "7C"):
        (real,), (tried,) = (
            steps(f"replace 6 {burned}", it) for it in (table, without_secrets(table))
        )
        assert (real.alerts, tried.alerts) == ([(1, "impossible-card")], [])


def test_a_result_lists_no_burn_and_no_held_card():
    text = repr(result_of(after(PLAYED.format("2C", "7C", "AH")).round))
    assert [card for card in ("KS", "2C", "7C", "3H", "4D", "AH") if card in text] == ["KS"]
