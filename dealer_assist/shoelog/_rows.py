"""The rows of a CSV or xlsx table, as spreadsheets and people save them."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple
from zipfile import ZipFile

from dealer_assist.game import MalformedError
from dealer_assist.shoelog._text import File, name_of, opened, read_lines

LARGEST_WORKBOOK = 100_000_000  # bytes, packed or unpacked
MOST_ROWS = 1_048_576  # Excel's own limit
WIDEST = 256  # columns

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SEPARATORS = "\t;,|"
_SAMPLE = 50  # lines from which the separator is chosen
_AS_FORMULA = re.compile(r'="(.*)"')  # how exporters keep Excel from changing a cell


class Row(NamedTuple):
    number: int  # as the spreadsheet or the editor shows it
    cells: list[str]  # stripped, and "" if empty
    sheet: str = ""  # named only in a workbook with several


def read_rows(file: File) -> Iterator[Row]:
    """Every row that holds anything, titles and headers too, from every visible sheet."""
    name = name_of(file)
    with opened(file) as stream:
        if is_workbook(stream):
            yield from workbook_rows(stream, name)
        else:
            yield from text_rows(read_lines(stream, name), name)


def is_workbook(stream: io.BufferedReader) -> bool:
    return stream.peek(4).startswith((_ZIP, _OLD_OFFICE))


def text_rows(lines: Iterable[str], name: str) -> Iterator[Row]:
    lines = iter(lines)
    sample = list(islice(lines, _SAMPLE))
    if sample and (hint := re.fullmatch(r'"?sep=(.)"?\s*', sample[0], re.IGNORECASE)):
        separator, sample[0] = hint[1], "\n"
    else:
        separator = _separator(sample)
    number = 1
    try:
        # Strict, or a stray quote would swallow the rows after it.
        reader = csv.reader(
            (_tidy(line, separator) for line in chain(sample, lines)),
            delimiter=separator,
            skipinitialspace=True,
            strict=True,
        )
        for cells in reader:
            if any(cells := [_text(cell) for cell in cells]):
                yield Row(number, cells)
            number = reader.line_num + 1
    except (csv.Error, ValueError) as error:
        raise MalformedError(f"{name}:{number}: not CSV ({error}): check the quotes") from None


def spaced_rows(lines: Iterable[str], name: str, header: Row | None = None) -> Iterator[Row]:
    """Columns with only spaces between them, where a missing cell would shift the others."""
    for number, line in enumerate(lines, 1):
        if not (cells := line.split()) or cells[0] == "#":
            continue
        if header and number > header.number and len(cells) != len(header.cells):
            raise MalformedError(
                f"{name}:{number}: this row doesn't have {len(header.cells)} words, as the header"
                " does: fill every cell, or put commas or tabs between the columns"
            )
        yield Row(number, cells)


def workbook_rows(stream: io.BufferedReader, name: str) -> Iterator[Row]:
    if stream.peek(4).startswith(_OLD_OFFICE):
        raise MalformedError(f"{name}: an old or locked workbook: save it as plain xlsx or CSV")
    try:
        yield from _sheets(_within_limits(stream, name), name)
    except (MalformedError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise MalformedError(
            f"{name}: not a readable xlsx workbook: save it again as xlsx or CSV"
        ) from error


def _within_limits(stream: io.BufferedReader, name: str) -> io.BytesIO:
    packed = io.BytesIO(stream.read(LARGEST_WORKBOOK + 1))
    size = len(packed.getvalue())
    if size <= LARGEST_WORKBOOK:
        with ZipFile(packed) as archive:
            size = sum(member.file_size for member in archive.infolist())
    if size > LARGEST_WORKBOOK:
        raise MalformedError(
            f"{name}: the workbook holds over {LARGEST_WORKBOOK // 10**6} MB: save it as CSV"
        )
    return packed


def _sheets(packed: io.BytesIO, name: str) -> Iterator[Row]:
    import openpyxl  # slow to import, and most files are text

    # It warns, at any row, of styles and extensions that it would lose on saving. We never save.
    warnings.filterwarnings("ignore", module="openpyxl")
    workbook = openpyxl.load_workbook(packed, read_only=True, data_only=True)
    sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs state them wrongly
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            if number > MOST_ROWS or any(value is not None for value in values[WIDEST:]):
                raise MalformedError(
                    f"{name}:{number}: the sheet is over {MOST_ROWS:,} rows or {WIDEST} columns:"
                    " keep only the table"
                )
            if any(cells := [_text(value) for value in values[:WIDEST]]):
                yield Row(number, cells, sheet.title if len(sheets) > 1 else "")


def _separator(sample: list[str]) -> str:
    """The one that splits the most lines alike. A title or a decimal comma can't outvote it."""

    def agreement(separator: str) -> int:
        counts = Counter(re.sub('"[^"]*"', "", line).count(separator) for line in sample)
        return max((lines for count, lines in counts.items() if count), default=0)

    best = max(_SEPARATORS, key=agreement)
    return best if agreement(best) else ","


def _tidy(line: str, separator: str) -> str:
    """Without the spaces after a closing quote, which a strict reader refuses."""
    return re.sub(rf'" +(?={re.escape(separator)}|$)', '"', line) if '" ' in line else line


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if value is None else str(value).strip()
    return formula[1] if (formula := _AS_FORMULA.fullmatch(text)) else text
