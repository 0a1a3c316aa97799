"""Reads a large, regular file of UTF-8 with pandas' parser.

The ordinary reader lays out the file's first and last lines, and pandas parses the rows. Columns of
plain numbers are taken as they come, and the rest get their types as in any other file. Whatever is
irregular sends the whole file to the ordinary reader, which also words every error.
"""

import re
import warnings
from dataclasses import replace
from functools import cache, partial
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd

from statpress.datasets.detect import dates, missing, numbers
from statpress.datasets.detect.exports import is_eurostat
from statpress.datasets.detect.layout import find_table
from statpress.datasets.detect.separator import with_tabs
from statpress.datasets.detect.total_rows import without_total_row
from statpress.datasets.detect.type_inference import TEXT, TRUTH, is_value, typed_frame
from statpress.datasets.formats.delimited import quote_mark, read_rows, text_source
from statpress.datasets.grid import RawColumn, Source, clean
from statpress.datasets.options import SPACINGS, ReadOptions

SAMPLE_LINES = 200
_LEADING_ZERO = re.compile(rb'0(?<![^\s,;|"]0)[0-9]++(?![^\s,;|"])')
_PLAIN_WORDS = re.compile(r"(?:[A-Za-z0-9]++(?:[-@._ ][A-Za-z0-9]++)*+\0|\0)*+")


def read_large(content: bytes, file: str, options: ReadOptions) -> pd.DataFrame | None:
    """The table, or None if the file needs the ordinary reader."""
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return _read(content, file, options)
    except ValueError:  # ours and pandas' alike
        return None


def _read(content: bytes, file: str, options: ReadOptions) -> pd.DataFrame:
    size = min(1 << 20, len(content) // 2)
    head = _whole_records(content[:size].split(b"\n", SAMPLE_LINES)[:-1])
    tail = _whole_records(content[-size:].rsplit(b"\n", SAMPLE_LINES)[:0:-1])[::-1]
    text = b"\n".join(head + tail).decode("utf-8-sig")
    _require(not options.last_line and options.totals != "drop" and b"\0" not in content)
    _require(len(head) > 20 and not re.search("\r[^\n]", text) and not is_eurostat(text))
    source = text_source(text, file, options)
    rows = list(read_rows(source))
    layout = find_table(rows, source, options)
    first, last = layout.rows[0].line, layout.rows[-1].line
    body = [row for row in rows if row.cells and first <= row.line <= last]
    _require(len(body) == len(layout.rows) and (source.text == text or '"' not in text))
    _require(max(options.skip_lines, default=0) <= first <= len(head) < last)
    if footer := next((row.line for row in rows if row.line > last), None):
        content = content[: len(content) - len(b"\n".join((head + tail)[footer - 1 :]))]
    start = sum(len(line) + 1 for line in head[: first - 1])
    if source.separator == "aligned":
        content = "".join(with_tabs(content[start:].decode().split("\n"), "aligned")).encode()
        source, start = replace(source, separator="\t"), 0
    if b'"' in content:
        _require(b'\\"' not in content)
        # Among quoted codes of countries, an NA is Namibia if it has quotes too.
        source = replace(source, text=text + '"NA"') if b'"NA"' in content else source

    samples = dict(zip(layout.positions, layout.columns(source).values(), strict=True))
    dtypes, gaps, decimal = _plan(content, samples, source, options)
    parse = partial(_parse, content, start, source, decimal=decimal or ".")
    unplanned = {at: "str" for at in range(len(body[0].cells)) if at not in dtypes}
    recurring = {at: "category" for at, kind in dtypes.items() if kind == "category"}
    parsed = parse(dtype=unplanned | recurring, na_values=gaps)
    _require(parsed.shape[1] == len(body[0].cells))
    if others := [at for at in dtypes if parsed[at].dtype != dtypes[at]]:
        parsed[others] = parse(dtype="str", usecols=others)
    columns = [
        _from_text(each, samples.get(at), source, options) if each.dtype.kind == "O" else each
        for at, each in enumerate(map(parsed.get, parsed))
    ]
    mark = decimal if (parsed.dtypes == "float64").any() else ""
    frame = typed_frame({each.name: columns[at] for at, each in samples.items()}, options, mark)
    _require(all(each.values == [""] for at, each in enumerate(columns) if at not in samples))
    _require(not any(layout.labels) or not all(map(_holds, columns, layout.labels)))
    _check_lines(content, start, columns, frame, source)
    return without_total_row(frame, (), source, options)


def _plan(
    content: bytes, samples: dict[int, RawColumn], source: Source, options: ReadOptions
) -> tuple[dict[int, str], dict[int, set[str]], str]:
    """The types that pandas should find by itself, the numbers' gaps, and their decimal mark."""
    dtypes, gaps, decimal = {}, {}, ""
    has_zeros = cache(partial(_LEADING_ZERO.search, content))
    for at, sample in samples.items():
        absent = missing.among_numbers(sample.values, options)
        cells = [value for value in sample.values if value not in absent]
        mark = None if sample.name in options.text else numbers.plain_mark(cells)
        # With a gap, whole numbers would come as floats, and hide a stray 1.000.
        is_plain = (mark == "" and not absent) or (mark and decimal in ("", mark))
        is_plain = is_plain and mark != source.separator
        if is_plain and not (numbers.may_be_codes(cells) and has_zeros()):
            dtypes[at], gaps[at], decimal = "float64" if mark else "int64", absent, mark or decimal
        elif not all(numbers.read_number(cell) or cell.lower() in TRUTH for cell in cells):
            dtypes[at] = "str" if _is_distinct(sample) else "category"
    return dtypes, gaps, decimal


def _is_distinct(sample: RawColumn) -> bool:
    """Whether few values recur. Where many do, it is quicker to interpret each once."""
    return len(sample.values) > SAMPLE_LINES and int((np.bincount(sample.codes) > 1).sum()) < 9


def _parse(content: bytes, start: int, source: Source, **choices: Any) -> Any:
    (stream := BytesIO(content)).seek(start)
    choices["sep"] = r"\s+" if source.separator in SPACINGS else source.separator
    # Skipping spaces slows pandas down, and cells are stripped later, so it is seldom needed.
    is_padded = f"{source.separator} " in source.text or quote_mark(source).encode() in content
    choices |= {"quotechar": quote_mark(source), "skipinitialspace": is_padded}
    return pd.read_csv(stream, header=None, keep_default_na=False, **choices)


def _from_text(cells: Any, sample: RawColumn | None, source: Source, options: ReadOptions) -> Any:
    """A RawColumn, or else the finished array for names and times that differ from row to row."""
    _require(not cells.hasnans)
    if sample and _is_distinct(sample) and not (options.missing or options.text):
        if (stamps := dates.all_iso(cells)) is not None:
            return stamps.array
        is_text = not any(map(is_value, sample.values))
        if is_text and _PLAIN_WORDS.fullmatch("\0".join(np.asarray(cells)) + "\0"):
            return cells.mask(cells.isin(missing.AMONG_WORDS - set(options.not_missing))).array
    codes, values = pd.factorize(cells)
    return RawColumn(sample.name if sample else "", clean(values.tolist()), codes, source)


def _check_lines(
    content: bytes, start: int, columns: list[Any], frame: Any, source: Source
) -> None:
    """Pandas fills out a short line, keeps comments, and lets a quote run on over whole rows."""
    inside, separator = 0, " " if source.separator in SPACINGS else source.separator
    for each in columns if b'"' in content else []:
        if isinstance(each, RawColumn):
            _require(not re.search(rf"\r|\n[^\0]*{re.escape(separator)}", "\0".join(each.values)))
            inside += np.array([value.count(separator) for value in each.values])[each.codes].sum()
    if _holds(columns[-1], ""):
        _require(
            content.count(separator.encode(), start) == len(frame) * (len(columns) - 1) + inside
        )
    # A row without plain numbers may be blank, a rule or a comment.
    gaps = [np.isnan(each.to_numpy()) for each in columns if isinstance(each, pd.Series)]
    bare = frame[np.all(gaps, axis=0)] if gaps else frame
    _require(not bare.isna().all(axis=1).any())
    _require(bare.dtypes.iloc[0] != TEXT or not bare.iloc[:, 0].str.match("#|[-=_]{3}").any())


def _holds(column: Any, cell: str) -> bool:
    if isinstance(column, RawColumn):
        return cell in column.values
    if missing.is_mark(cell):
        return bool(pd.isna(column).any())
    return bool((column == (float(cell) if numbers.are_plain([cell], ".") else cell)).any())


def _whole_records(lines: list[bytes]) -> list[bytes]:
    """As many of the lines as leave no quoted cell cut in two."""
    quotes = sum(line.count(b'"') for line in lines)
    while quotes % 2:
        quotes -= lines.pop().count(b'"')
    return lines


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("the file is irregular")
