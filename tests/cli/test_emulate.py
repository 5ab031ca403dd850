from pathlib import Path

from click.testing import CliRunner

from dealer_assist.cli import main
from firmware_bridge import DECK, SerialReader
from tests.cli.running import prompted, started
from tests.firmware_bridge.wires import running


def shuffled(seed, *options):
    with started("emulate", "--pace", 0, "--decks", 1, "--seed", seed, *options) as emulator:
        source = emulator.stdout.readline().strip()
        with running(SerialReader(source)) as heard:
            return source, heard.take(53)[1:]


def test_a_seed_decides_the_shoe_on_a_pty_or_a_port():
    link, cards = shuffled(1)
    assert sorted(cards) == sorted(DECK)
    assert not Path(link).parent.exists()
    url, again = shuffled(1, "--port", 0, "--fault", "split")
    assert url.startswith("socket://127.0.0.1:")
    assert again == cards != shuffled(2)[1]


def test_a_log_is_played_with_its_twins_and_commands_and_the_rest_is_called_for(tmp_path):
    log = tmp_path / "war.shoe"
    log.write_text("bet 1 25\ncard 9H 9H\nsurrender 1\nexpect 1 -12.50\nnext\n")
    with started("emulate", log, "--pace", 0, "--codes", "digits") as emulator:
        source = emulator.stdout.readline().strip()
        with running(SerialReader(source, codes="digits")) as heard:
            assert heard.take(5)[1:] == ["9H", "9H", "command:surrender 1", "command:next"]
            prompted(emulator, "Key at the table: bet 1 25")
            assert emulator.wait() == 0


def test_a_bad_log_is_refused_before_anything_is_played(tmp_path):
    log = tmp_path / "bad.shoe"
    log.write_text("card AS\ncard ZZ\n")
    result = CliRunner().invoke(main, ["emulate", str(log)])
    assert (result.exit_code, result.stdout) == (2, "")
    assert "bad.shoe:2:" in result.stderr
