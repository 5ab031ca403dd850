import json
import re

from click.testing import CliRunner

from dealer_assist.cli import main


def run(*arguments, input=None):
    return CliRunner().invoke(main, arguments, input, catch_exceptions=False)


def test_it_writes_a_log_that_replays_to_so_many_settled_rounds():
    log = run("simulate", "--rounds", "120", "--seed", "4", "--rules", "france", "--seats", "3")
    replayed = run("replay", "-", "--format", "jsonl", input=log.stdout)
    rounds = [json.loads(line) for line in replayed.stdout.splitlines()]
    assert (replayed.exit_code, replayed.stderr) == (0, "")
    assert [(it["status"], len(it["seats"])) for it in rounds] == [("settled", 3)] * 120
    assert "\nrules france " in log.stdout


def test_the_log_names_the_seed_that_makes_it_again():
    log = run("simulate").stdout
    assert run("simulate", "--seed", re.search(r"seed (\d+)", log)[1]).stdout == log


def test_more_seats_than_the_rules_have_writes_nothing():
    result = run("simulate", "--seats", "8")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "1 to 7 seats" in result.stderr
