"""A reader's code table as a file: a column of codes and a column of cards."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from dealer_assist.game import MalformedError, unknown
from dealer_assist.shoelog import Row, parse_card, read_rows
from firmware_bridge import COMMANDS, SCHEMES, ReaderError, check_code

_CODE_HEADING = re.compile(r"(card )?((bar ?)?code|tag|uid|rfid)( id)?s?")
_CARD_HEADING = re.compile(r"(card|meaning|command)s?( name)?")
_SPOILT_BY_A_SPREADSHEET = re.compile(r"\d[.,]\d+E\+\d+|\d+E\+\d+", re.IGNORECASE)
_FORMULA = re.compile("'*[-=+@]")


def load_codes(name_or_path: str | Path) -> str | Mapping[str, str]:
    """A scheme's name, or the table in a CSV or xlsx file, as a reader takes them."""
    name, path = str(name_or_path), Path(os.path.expanduser(name_or_path))  # noqa: PTH111
    if name.lower() in SCHEMES:
        return name.lower()
    if not path.is_file():
        if path.suffix or len(path.parts) > 1:
            raise MalformedError(f"{path}: there is no such code table: check the path")
        raise unknown("codes", name, [*SCHEMES, "a CSV file"])
    rows = [row for row in read_rows(path) if not row.cells[0].startswith("# ")]
    codes = _read_table(rows, path)
    if not codes:
        raise MalformedError(f"{path}: there are no codes: write a row for each, as in 1010,AS")
    return codes


def as_cell(code: str) -> str:
    """A code, so that no spreadsheet takes it for a formula. `load_codes` undoes this."""
    return f"'{code}" if _FORMULA.match(code) else code


def _read_table(rows: list[Row], path: Path) -> dict[str, str]:
    first_heading = next((at for at, row in enumerate(rows) if _columns(row)), None)
    codes: dict[str, str] = {}
    lines: dict[str, int] = {}
    columns = (0, 1)
    for at, row in enumerate(rows):
        if heading := _columns(row):
            columns = heading
            continue
        try:
            code, meaning = _entry(row, *columns)
        except (MalformedError, ReaderError) as error:
            above_the_table = not codes and (first_heading is None or at < first_heading)
            # With no heading, only its being a few words tells a title from a row gone wrong.
            if above_the_table and (first_heading is not None or _is_only_words(row)):
                continue
            raise MalformedError(f"{path}:{row.number}: {error}") from None
        if codes.setdefault(code, meaning) != meaning:
            raise MalformedError(
                f"{path}:{row.number}: the code {code} is already {codes[code]}, "
                f"on line {lines[code]}: give each code one meaning"
            )
        lines.setdefault(code, row.number)
    return codes


def _columns(row: Row) -> tuple[int, int] | None:
    """Where the codes and the cards are, if this row is a heading."""
    names = [" ".join(re.findall("[a-z]+", cell.lower())) for cell in row.cells]
    code = [at for at, name in enumerate(names) if _CODE_HEADING.fullmatch(name)]
    card = [at for at, name in enumerate(names) if _CARD_HEADING.fullmatch(name)]
    return (code[0], card[0]) if code and card else None


def _is_only_words(row: Row) -> bool:
    filled = [cell for cell in row.cells if cell]
    return len(filled) == 1 and " " in filled[0] and not re.match(r"\S*\d", filled[0])


def _entry(row: Row, code_column: int, card_column: int) -> tuple[str, str]:
    code, card = ("".join(row.cells[at : at + 1]) for at in (code_column, card_column))
    if not code or not card:
        raise MalformedError("a row needs a code and a card, as in 1010,AS")
    if _SPOILT_BY_A_SPREADSHEET.fullmatch(code):
        raise MalformedError(
            f"a spreadsheet has rounded the code to {code}: format the column as text, "
            "and enter the codes again"
        )
    if code.startswith("'") and _FORMULA.match(code):
        code = code[1:]
    meaning = " ".join(re.findall(r"[a-z]+|\d+|[^-_\s]", card.lower())).replace("cut card", "cut")
    if meaning not in COMMANDS:
        try:
            meaning = parse_card(card)
        except MalformedError as error:
            raise MalformedError(
                f"{error}. A code can also mean next, cut, war or surrender"
            ) from None
    check_code(code, meaning)
    return code, meaning
