"""Tells a shoe log from a card list, and a list from a table, by what the file holds."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

from dealer_assist.game import Command, MalformedError, Rules, commands
from dealer_assist.shoelog._card_lists import (
    SAMPLE,
    cards_in_table,
    cards_in_text,
    cards_on_line,
    find_header,
    holds_cards,
)
from dealer_assist.shoelog._events import Event, Listed, Note, Seating
from dealer_assist.shoelog._log import split_time
from dealer_assist.shoelog._parse import parse_command
from dealer_assist.shoelog._replay import play_cards, play_log
from dealer_assist.shoelog._rows import Row, is_workbook, spaced_rows, text_rows, workbook_rows
from dealer_assist.shoelog._text import File, is_stored, name_of, opened, read_lines

_BATCH = 200


def play_file(
    file: File, rules: Rules | None, seating: Seating, name: str | None = None
) -> Iterator[Event]:
    name = name or name_of(file)
    with opened(file) as stream:
        if is_workbook(stream):
            listed = cards_in_table(workbook_rows(stream, name), name)
            yield from play_cards(listed, name, rules, seating)
        else:
            yield from _play_text(read_lines(stream, name), name, rules, seating, is_stored(file))


def _play_text(
    rest: Iterator[str], name: str, rules: Rules | None, seating: Seating, stored: bool
) -> Iterator[Event]:
    start, texts = _look_at(rest, seating)
    if not texts:
        raise MalformedError(f"{name}: it holds no command and no card")
    if start[0].startswith("# dealer-assist capture "):
        raise MalformedError(f"{name}: this is a reader's raw capture: add --protocol")
    lines = chain(start, rest)
    if listed := _as_card_list(start, texts, lines, name, seating):
        yield from play_cards(listed, name, rules, seating)
        return
    if seating != Seating() and _command_in(texts[-1]):
        yield Note(f"{name}: a shoe log has its own seats, stakes and decisions, which stand")
    yield from play_log(lines, name, rules, _BATCH if stored else 1)


def _look_at(lines: Iterator[str], seating: Seating) -> tuple[list[str], list[str]]:
    """The first lines, and the text of those that say something, with no time or comment."""
    start: list[str] = []
    texts: list[str] = []
    for line in lines:
        start.append(line)
        if text := _text_of(line):
            texts.append(text)
            # Stop as soon as it is known: a log may be coming down a pipe as it is played.
            if len(texts) == SAMPLE or _shows_a_log(texts, seating):
                break
    return start, texts


def _as_card_list(
    start: list[str], texts: list[str], lines: Iterable[str], name: str, seating: Seating
) -> Iterator[Listed] | None:
    if _shows_a_log(texts, seating):
        return None
    rows = _sample(text_rows(start, name))
    if find_header(rows) and (len(rows) > 1 or seating.seats):  # `card` alone is a bad command
        return cards_in_table(text_rows(lines, name), name)
    if _is_cards(texts[0]):
        return cards_in_text(lines, name)
    spaced = list(spaced_rows(start, name))
    header = find_header(spaced)
    if header and (seating.seats or (header != spaced[-1] and _with_cards(spaced[-1:]))):
        return cards_in_table(spaced_rows(lines, name, header), name)
    if any(map(_is_cards, texts)) and len(rows[0].cells if rows else ()) < 2:
        return cards_in_text(lines, name)  # which names the line that isn't cards
    if _with_cards(rows) or name.lower().endswith((".csv", ".tsv")):
        return cards_in_table(text_rows(lines, name), name)
    return None


def _with_cards(rows: list[Row]) -> bool:
    return any(holds_cards(cell) for row in rows for cell in row.cells)


def _text_of(line: str) -> str:
    with suppress(MalformedError):
        line = split_time(line)[1]
    return "" if line.lstrip().startswith("#") else line.strip().replace("\t", " ")


def _command_in(text: str) -> Command | None:
    try:
        return parse_command(text)
    except MalformedError:
        return None


def _shows_a_log(texts: list[str], seating: Seating) -> bool:
    """Whether the latest line does. To someone who gives seats, it takes more than a stray word."""
    command = _command_in(texts[-1])
    if command is None or not seating.seats:
        return command is not None
    return not (isinstance(command, commands.Draw) or len(texts[-1].split()) == 1)


def _is_cards(text: str) -> bool:
    try:
        return bool(cards_on_line(text))
    except MalformedError:
        return False


def _sample(rows: Iterator[Row]) -> list[Row]:
    """As many as can be read: whatever is wrong is reported when the file is read in full."""
    sample = []
    with suppress(MalformedError):
        for row in rows:
            sample.append(row)
    return sample
