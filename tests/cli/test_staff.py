from click.testing import CliRunner

from dealer_assist.cli import main


def run(pit, *arguments, pin=None):
    return CliRunner().invoke(main, [*arguments, "--data", str(pit.journal.folder)], input=pin)


def test_people_are_added_listed_and_removed_beside_a_running_pit(pit):
    adding = ("user", "add", "Dealer [1]", "--role", "dealer", "--badge", "20")
    assert "a PIN is 4 to 12 digits" in run(pit, *adding, pin="\n").stderr
    assert run(pit, *adding, pin="2020\n").exit_code == 0
    assert pit.staff.check_pin("20", "2020").name == "Dealer [1]"
    assert run(pit, *adding, pin="2020\n").exit_code == 2
    assert run(pit, "user", "list").stdout.splitlines()[1] == "20     dealer  Dealer [1]"
    assert [run(pit, "user", "remove", "20").exit_code for _ in range(2)] == [0, 2]


def test_token_add_prints_the_token_and_nothing_else(pit):
    added = run(pit, "token", "add", "monitor", "--role", "display")
    token = added.output.removesuffix("\n")
    assert (pit.staff.bearer(token).role, pit.staff.bearer(token).table) == ("display", "1")
    listed = run(pit, "token", "list").stdout
    assert ("monitor" in listed, token in listed) == (True, False)
    assert run(pit, "token", "revoke", "monitor").exit_code == 0
    assert pit.staff.bearer(token) is None
