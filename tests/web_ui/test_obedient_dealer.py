"""The obedient dealer, reading the console's own words and pressing its keys."""

from tests.simulation.obedient_page import obey_the_page


def test_a_dealer_who_does_what_the_page_says_leaves_each_player_the_right_chips(page, tmp_path):
    dealer = obey_the_page(page, tmp_path, seed=1, rounds=25)
    assert dealer.wrong == []
    assert dealer.answers.keys() == {"none", "some", "all"}
