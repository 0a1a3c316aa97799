"""From a file, as people really save one, to a DataFrame."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from io import BytesIO
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import pandas as pd

from statpress.datasets.delimited import SPACINGS, decode, read_rows, text_source
from statpress.datasets.grid import Column, Row, Source, columns_of
from statpress.datasets.kinds import interpret
from statpress.datasets.layout import find_table
from statpress.datasets.options import JSON_SUFFIXES, ReadOptions
from statpress.datasets.totals import without_unlabelled_total
from statpress.errors import suggest

MOST_BYTES = 1 << 30
LARGE_FROM_CHARACTERS = 100_000
# The first bytes say more than the name: many a downloaded .xls is text.
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
PANDAS_NAMES = {
    "sep": "separator",
    "delimiter": "separator",
    "header": "header_line",
    "skiprows": "header_line",
    "skipfooter": "last_line",
    "nrows": "last_line",
    "na_values": "missing",
    "thousands": "decimal",
    "dayfirst": "date_order",
    "dtype": "text",
}


def read_table(path: str | PathLike[str], **options: Any) -> pd.DataFrame:
    """The table in a CSV or other text file, a workbook, JSON or Parquet.

    Separators, titles, notes, number formats, missing values and dates are worked out from the
    file. Where it could be read in two ways, the error names the line and the option that decides;
    the options are the fields of `statpress.datasets.options.ReadOptions`.
    """
    source = Source(fspath(path))
    settings = _settings(options, source)
    content = _content(Path(path), source)
    if content.startswith(WORKBOOK_STARTS):
        from statpress.datasets.spreadsheets import sheet_rows

        return _from_rows(sheet_rows(content, source, settings.sheet), source, settings)
    if settings.sheet is not None:
        raise source.error(None, "sheet is set, but this is not a workbook", "remove that setting")
    if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
        return _from_parquet(content, source, options)

    text = decode(content, source.file, settings.encoding)
    if Path(path).suffix.lower() in JSON_SUFFIXES:
        from statpress.datasets.records import record_columns

        return _from_columns(record_columns(text, source, settings), source, settings)
    source = text_source(text, source.file, settings)
    if len(text) >= LARGE_FROM_CHARACTERS:
        from statpress.datasets.large import read_quickly

        if (frame := read_quickly(source, settings)) is not None:
            _check_text_columns(list(frame.columns), source, settings)
            last_line = None
            return without_unlabelled_total(frame, last_line, source, settings)
    return _from_rows(list(read_rows(source, source.text)), source, settings)


def _from_rows(rows: list[Row], source: Source, options: ReadOptions) -> pd.DataFrame:
    layout = find_table(rows, source, options)
    frame = _from_columns(columns_of(layout.names, layout.rows), source, options)
    return without_unlabelled_total(frame, layout.rows[-1].line, source, options)


def _from_columns(columns: list[Column], source: Source, options: ReadOptions) -> pd.DataFrame:
    _check_text_columns([column.name for column in columns], source, options)
    return pd.DataFrame(interpret(columns, source, options), copy=False)


def _check_text_columns(names: Sequence[str], source: Source, options: ReadOptions) -> None:
    for name in options.text:
        if name not in names:
            cause = f"text lists {name!r}, but the table has no such column"
            raise source.error(None, cause, suggest(name, names))


def _from_parquet(content: bytes, source: Source, options: Mapping[str, Any]) -> pd.DataFrame:
    if _settings(options, source) != ReadOptions():
        raise source.error(
            None, "a Parquet file carries its own names and types", "read it without settings"
        )
    try:
        return pd.read_parquet(BytesIO(content), engine="pyarrow")
    except ImportError:
        raise source.error(
            None, "reading Parquet needs pyarrow", 'pip install "statpress[parquet]"'
        ) from None
    except (ValueError, OSError) as error:
        raise source.error(
            None, f"this Parquet file is damaged: {error}", "save it again"
        ) from None


def _content(path: Path, source: Source) -> bytes:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise source.error(
                None, "the file is larger than 1 GB", "keep only the rows and columns that you need"
            )
        return path.read_bytes()
    except FileNotFoundError:
        neighbours = sorted(each.name for each in path.parent.glob("*.*"))
        raise source.error(None, "there is no such file", suggest(path.name, neighbours)) from None
    except OSError as error:
        raise source.error(
            None, f"the file can't be read: {error.strerror}", "give the path of one table"
        ) from None


def _settings(options: Mapping[str, Any], source: Source) -> ReadOptions:
    if not options:
        return ReadOptions()
    import msgspec

    defaults = {field.name: field.default for field in fields(ReadOptions)}
    given = {}
    for name, value in options.items():
        if name not in defaults:
            hint = suggest(PANDAS_NAMES.get(name, name), defaults)
            raise source.error(None, f"there is no setting {name!r}", hint)
        alone = defaults[name] == () and isinstance(value, str | int | float)
        given[name] = (
            [value]
            if alone
            else list(value)
            if defaults[name] == () and hasattr(value, "__iter__")
            else value
        )
    try:
        settings = msgspec.convert(given, ReadOptions)
    except msgspec.ValidationError as error:
        where = str(error).partition(" - at `$.")[2]
        name = where.rstrip("`").partition("[")[0]
        kind = next(field.type for field in fields(ReadOptions) if field.name == name)
        hint = f"it takes {str(kind).replace('typing.', '')}"
        raise source.error(None, f"{name} can't be {options[name]!r}", hint) from None
    separator = settings.separator
    if (
        separator is not None
        and separator not in SPACINGS
        and (len(separator) != 1 or separator in '"\r\n')
    ):
        raise source.error(
            None,
            f"separator can't be {separator!r}",
            'give one character, "whitespace" or "aligned"',
        )
    if (
        min(
            settings.header_line or 0,
            (settings.last_line or 1) - 1,
            *(n - 1 for n in settings.skip_lines),
        )
        < 0
    ):
        raise source.error(None, "a line number is too low", "lines are counted from 1")
    return settings
