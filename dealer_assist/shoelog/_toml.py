"""Settings files, with errors that name the line or the key."""

import re
import tomllib
from decimal import Decimal
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

import msgspec
from msgspec import Struct

from dealer_assist.game import DealerAssistError, MalformedError, unknown
from dealer_assist.shoelog._text import File, at, name_of, opened, quoted, read_lines

T = TypeVar("T")

LARGEST_TOML = 1_000_000  # characters

# What a word processor or a web page makes of spaces and quotes.
_TYPESET = str.maketrans("\u00a0\u2009\u202f\u3000“”„\u2018’", '    """\'\'')
_POSITION = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)")
_KEY_AND_VALUE = "write each setting as key = value, and start a comment with #"
_REMEDIES = {
    "Invalid value": 'put text in quotes, as in "standard"; write true and false in lower case',
    "Expected newline": 'write numbers as in 1000 or 12.50, and put anything else in "quotes"',
    "Unescaped": "put a Windows path in 'single quotes'",
    "Invalid hex": "put a Windows path in 'single quotes'",
    "Illegal character": "close the quotes on the same line",
    "Cannot": "give each setting and section once",
}
_UNIONS = (Union, UnionType)
_TYPES = {
    "str": "text in quotes",
    "int": "a whole number",
    "float": "a number",
    "decimal": "a number",
    "bool": "true or false",
    "array": "a [list]",
    "object": "a [section]",
}


def read_toml(file: File) -> dict[str, Any]:
    """A TOML file in any usual encoding. Numbers with a point come as `Decimal`."""
    name, lines, size = name_of(file), [], 0
    with opened(file) as stream:
        for line in read_lines(stream, name):
            lines.append(line)
            if (size := size + len(line)) > LARGEST_TOML:
                raise MalformedError(f"{name}: over {LARGEST_TOML:,} characters: not settings")
    text = "".join(lines)
    try:
        try:
            return tomllib.loads(text, parse_float=Decimal)
        except tomllib.TOMLDecodeError:
            return tomllib.loads(text.translate(_TYPESET), parse_float=Decimal)
    except tomllib.TOMLDecodeError as error:
        # The line itself isn't quoted: it may hold a password.
        position, cause = _POSITION.search(str(error)), _POSITION.sub("", str(error))
        number = (position and position[1]) or len(lines)
        remedy = next(
            (it for start, it in _REMEDIES.items() if cause.startswith(start)), _KEY_AND_VALUE
        )
        raise MalformedError(f"{name}:{number}: not TOML ({cause}): {remedy}") from None
    except (RecursionError, ValueError, ArithmeticError):
        raise MalformedError(f"{name}: a value is too long or too deeply nested") from None


def convert(data: object, kind: type[T], where: str) -> T:
    """`data` as a `kind`, usually a Struct. Keys and fixed choices may be in any letter case."""
    try:
        converted: T = _convert(data, kind, ())
    except DealerAssistError as error:
        raise at(where, error) from None
    return converted


def plain_key(key: str) -> str:
    return re.sub(r"[-\s]+", "_", key.strip().lower())


def _convert(data: object, kind: Any, path: tuple[str, ...]) -> Any:
    # Part by part, because msgspec's own errors leave out which key of a dict is at fault.
    inner = _without_none(kind)
    if isinstance(data, dict) and get_origin(inner) is dict:
        return {key: _convert(it, get_args(inner)[1], (*path, key)) for key, it in data.items()}
    if isinstance(data, dict) and isinstance(inner, type) and issubclass(inner, Struct):
        return _struct(data, inner, path)
    if isinstance(data, str) and get_origin(inner) is Literal and data not in get_args(inner):
        choices = {str(choice).lower(): choice for choice in get_args(inner)}
        if data.strip().lower() not in choices:
            raise _within(path, unknown("value", data, choices))
        data = choices[data.strip().lower()]
    if get_origin(kind) in _UNIONS and {Decimal, str} <= set(get_args(kind)):
        # An amount, which may be "$25". msgspec has no such union.
        kind = str if isinstance(data, str) else Decimal
    try:
        return msgspec.convert(data, kind, strict=False)
    except msgspec.ValidationError as error:
        raise _within(path, MalformedError(_in_plain_words(str(error)))) from None


def _struct(data: dict[str, Any], kind: type[Struct], path: tuple[str, ...]) -> Struct:
    fields = {plain_key(field.encode_name): field for field in msgspec.structs.fields(kind)}
    values = {}
    for key, value in data.items():
        if not (field := fields.get(plain_key(key))):
            raise _within(path, unknown("key", key, fields))
        if field.name in values:
            raise _within(path, MalformedError(f"{quoted(key)} is given twice: keep one"))
        values[field.name] = _convert(value, field.type, (*path, field.encode_name))
    for key, field in fields.items():
        if field.required and field.name not in values:
            raise _within(path, MalformedError(f"'{key}' is missing: add it"))
    try:
        return kind(**values)
    except DealerAssistError as error:
        raise _within(path, error) from None
    except ValueError as error:  # as msgspec does, for a check in __post_init__
        raise _within(path, MalformedError(str(error))) from None


def _without_none(kind: Any) -> Any:
    if get_origin(kind) in _UNIONS:
        first, *others = (it for it in get_args(kind) if it is not NoneType)
        return kind if others else first
    return kind


def _within(path: tuple[str, ...], error: DealerAssistError) -> DealerAssistError:
    keys = (key if key.isprintable() else quoted(key) for key in path)
    return at(".".join(keys), error) if path else error


def _in_plain_words(message: str) -> str:
    def types(found: re.Match[str]) -> str:
        names = (_TYPES.get(name, name) for name in found[1].split(" | ") if name != "null")
        return " or ".join(dict.fromkeys(names))

    return re.sub("`([^`]*)`", types, message[0].lower() + message[1:])
