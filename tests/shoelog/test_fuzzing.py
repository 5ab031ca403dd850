"""Damaged input ends in rounds or in a one-line message, and never in another exception."""

import io
from random import Random

import pytest

from dealer_assist.game import DealerAssistError, MalformedError
from dealer_assist.shoelog import Seating, parse_command, play_file, read_toml, write_command
from tests.shoelog.test_card_lists import FORMS
from tests.shoelog.test_commands import CANONICAL
from tests.shoelog.test_logs import CASES

PIECES = [
    *"#?,.;-+=\"' \t\n\r\0()[]$€♠²٣İß\u00a0\ufeff\u2028",
    *(
        "0",
        "1.000",
        "9" * 30,
        "tie",
        "because",
        "amend",
        "of",
        "rules",
        "decks=",
        "0001-01-01T00:00+01",
    ),
]


def damaged(random, text):
    for _ in range(random.randint(1, 3)):
        start = random.randint(0, len(text))
        piece = random.choice([*PIECES, text[random.randint(0, len(text)) :][:12], ""])
        text = text[:start] + piece + text[start + random.choice([0, 0, 1, 4]) :]
    return text


def damaged_bytes(random, data):
    if random.random() < 0.7 and not data.startswith(b"PK"):
        text = damaged(random, data.decode(errors="replace"))
        return text.encode(random.choice(["utf-8", "utf-16", "cp1252"]), "replace")
    start = random.randrange(len(data))
    return data[:start] + random.randbytes(random.randint(0, 2)) + data[start + 1 :]


def one_line(error):
    return str(error).isprintable() and len(str(error)) < 400


def test_a_damaged_command_is_refused_or_reads_back_the_same():
    random, accepted = Random(1), 0
    lines = [*CANONICAL, "rules france decks=8 smallest_chip=0.50"]
    for line in (damaged(random, random.choice(lines)) for _ in range(20_000)):
        try:
            command = parse_command(line)
        except MalformedError as error:
            assert one_line(error), line  # noqa: PT017
        else:
            accepted += 1
            assert parse_command(write_command(command)) == command, line
    assert 1000 < accepted < 19_000


@pytest.mark.filterwarnings("error")
def test_a_damaged_file_is_played_or_refused():
    random, refused = Random(2), 0
    files = [path.read_bytes() for path in CASES] * 3
    files += [it if isinstance(it, bytes) else it.encode() for it in FORMS.values()]
    for data in (damaged_bytes(random, random.choice(files)) for _ in range(1500)):
        try:
            list(play_file(io.BytesIO(data), None, Seating(2), "file"))
        except DealerAssistError as error:
            refused += 1
            assert one_line(error) and str(error).startswith("file"), data  # noqa: PT017, PT018
    assert 300 < refused < 1400


def test_damaged_settings_are_read_or_refused():
    random, refused = Random(3), 0
    for _ in range(1000):
        data = damaged_bytes(random, b'preset = "france"\n[tables.1]\nmin = 12.50 # least\n')
        try:
            read_toml(io.BytesIO(data))
        except MalformedError as error:
            refused += 1
            assert one_line(error), data  # noqa: PT017
    assert 300 < refused < 1000
