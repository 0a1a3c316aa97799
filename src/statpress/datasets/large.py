"""A quick way through a large, regular text file.

The ordinary reader lays out the file's two ends, and pandas parses what lies between. Columns of
plain numbers are taken as they come; the rest are interpreted as in any other file. Whatever is
irregular sends the whole file to the ordinary reader, which also words every error.
"""

import warnings
from collections.abc import Mapping
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd

from statpress.datasets import missing
from statpress.datasets.delimited import clean, quote_mark, read_rows
from statpress.datasets.grid import Column, Row, Source, columns_of
from statpress.datasets.kinds import interpret, without_sentinels
from statpress.datasets.layout import Layout, find_table
from statpress.datasets.numbers import has_codes, plain_mark
from statpress.datasets.options import ReadOptions
from statpress.errors import StatpressError

END_LINES = 200
SCAN_BYTES = 1 << 18


class _IrregularError(Exception):
    pass


def read_quickly(source: Source, options: ReadOptions) -> pd.DataFrame | None:
    if len(source.separator) != 1 or not source.separator.isascii() or options.last_line:
        return None
    try:
        return _read(source, options)
    except (_IrregularError, StatpressError, pd.errors.ParserError):
        return None


def _read(source: Source, options: ReadOptions) -> pd.DataFrame:
    layout, width, start = _lay_out_ends(source, options)
    samples = dict(zip(layout.positions, columns_of(layout.names, layout.rows), strict=True))
    marks = {at: _plain_mark(column, options) for at, column in samples.items()}
    decimal = "," if "," in marks.values() and source.separator != "," else "."
    plain = {at for at, mark in marks.items() if mark in ("", decimal)}
    content = source.text.encode()

    def parse(dtypes: Mapping[int, Any], **choices: Any) -> pd.DataFrame:
        stream = BytesIO(content)
        stream.seek(start)
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame: pd.DataFrame = pd.read_csv(
                stream,
                sep=source.separator,
                quotechar=quote_mark(source),
                decimal=decimal,
                header=None,
                skipinitialspace=True,
                keep_default_na=False,
                dtype=dict(dtypes),
                **choices,
            )
        return frame

    # Categories spare pandas a Python string for each cell.
    repetitive = {at for at, c in samples.items() if 2 * len(c.values) < len(c.codes)}
    dtypes = {at: "category" if at in repetitive else object for at in range(width)}
    absent = {at: missing.among_numbers([*samples[at].values, "", "NA"], options) for at in plain}
    parsed = parse({at: dtypes[at] for at in dtypes if at not in plain}, na_values=absent)
    if parsed.shape[1] != width or any(parsed[at].ne("").any() for at in dtypes.keys() - samples):
        raise _IrregularError

    whole = {at for at in plain if marks[at] == ""}
    doubtful = {at for at in plain if not _is_exact(parsed[at], at in whole)}
    if whole and _has_leading_zero(content, start, source.separator):
        doubtful |= whole
    if doubtful:
        parsed[sorted(doubtful)] = parse({at: dtypes[at] for at in doubtful}, usecols=doubtful)
        plain -= doubtful

    texts = {at: _column(samples[at].name, parsed[at]) for at in samples if at not in plain}
    known_mark = decimal if any(marks[at] for at in plain) else ""
    arrays = interpret(list(texts.values()), source, options, known_mark)
    for at in plain:
        arrays[samples[at].name] = without_sentinels(parsed[at].to_numpy(), options.missing)
    frame = pd.DataFrame({name: arrays[name] for name in layout.names}, copy=False)

    inside = sum(_separators_inside(column, source.separator, width) for column in texts.values())
    # Pandas fills out a short line in silence, and keeps a row of bare separators.
    if frame.iloc[:, -1].hasnans:
        separators = content.count(source.separator.encode(), start) - inside
        if separators != len(frame) * (width - 1) or frame.isna().all(axis=1).any():
            raise _IrregularError
    repeats_header = all(column.name in column.values for column in texts.values()) and not plain
    if repeats_header:
        raise _IrregularError
    return frame


def _lay_out_ends(source: Source, options: ReadOptions) -> tuple[Layout, int, int]:
    """The layout of the first and last lines, the cells in a line, and the first row's byte."""
    text = source.text
    cut, resume = 0, len(text)
    for _ in range(END_LINES):
        cut, resume = text.find("\n", cut) + 1, text.rfind("\n", 0, resume)
        if not 0 < cut < resume:
            raise _IrregularError
    quote = quote_mark(source)
    # Neither end may be cut inside a quoted cell.
    while 0 < cut < resume and text.count(quote, 0, cut) % 2 and cut < 1 << 20:
        cut = text.find("\n", cut) + 1
    while resume > cut and text.count(quote, resume) % 2 and len(text) - resume < 1 << 20:
        resume = text.rfind("\n", 0, resume)
    rows = [row for row in read_rows(source, text[:cut] + text[resume + 1 :]) if row.cells]
    layout = find_table(rows, source, options)
    first = layout.rows[0].line
    body: list[Row] = [row for row in rows if row.line >= first]
    if len(body) != len(layout.rows) or max(options.skip_lines, default=0) > first:
        raise _IrregularError
    above = text[:cut].encode().splitlines(keepends=True)[: first - 1]
    return layout, len(body[0].cells), sum(map(len, above))


def _plain_mark(sample: Column, options: ReadOptions) -> str | None:
    absent = missing.among_numbers(sample.values, options)
    present = [value for value in sample.values if value not in absent]
    if sample.name in options.text or not present or has_codes(present):
        return None
    return plain_mark(present)


def _is_exact(numbers: "pd.Series[Any]", looked_whole: bool) -> bool:
    """Whether pandas found only numbers, and no identifier too long for a float."""
    if numbers.dtype.kind == "f":
        return not looked_whole or bool(numbers.abs().max() < 2**53)
    return bool(numbers.dtype.kind == "i")


def _has_leading_zero(content: bytes, start: int, separator: str) -> bool:
    """Whether a cell is all digits and starts with a zero; a regular expression is too slow."""
    codes = np.frombuffer(content, dtype=np.uint8)
    for at in range(max(start - 1, 0), len(codes), SCAN_BYTES):
        block = codes[at : at + SCAN_BYTES + 2]
        before = block[:-2]
        opens = (before == ord(separator)) | (before <= ord('"'))
        found = opens & (block[1:-1] == ord("0")) & (block[2:] - ord("0") < 10)
        if found.any():
            return True
    return False


def _column(name: str, cells: "pd.Series[Any]") -> Column:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        values, codes = cells.cat.categories.tolist(), cells.cat.codes.to_numpy()
    else:
        codes, distinct = pd.factorize(cells.to_numpy())
        values = distinct.tolist()
    if (codes < 0).any():
        raise _IrregularError
    return Column(name, clean(values), np.asarray(codes, dtype=np.intp))


def _separators_inside(column: Column, separator: str, width: int) -> int:
    joined = "".join(column.values)
    if "\r" in joined:
        raise _IrregularError
    if separator not in joined:
        return 0
    # A cell that holds whole lines may be a quote left open.
    if "\n" in joined and any("\n" in v and v.count(separator) >= width - 1 for v in column.values):
        raise _IrregularError
    return int(np.array([value.count(separator) for value in column.values])[column.codes].sum())
