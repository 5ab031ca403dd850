import json

from click.testing import CliRunner

from dealer_assist.cli import main


def odds(*arguments):
    return CliRunner().invoke(main, ["odds", *arguments], catch_exceptions=False).stdout


def test_json_has_the_exact_fractions():
    assert json.loads(odds("--rules", "standard war_tie_pays=1", "--format", "json")) == {
        "rules": "no-bonus",
        "war": "142853/4965115",
        "surrender": "23/622",
        "tie": "58/311",
    }


def test_rules_that_favour_the_players_are_pointed_out():
    assert "players are ahead" in odds("--rules", "tie_pays=13")
    assert "players are ahead" not in odds()
