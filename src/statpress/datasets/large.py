"""A quick way through a large, regular file of UTF-8.

The ordinary reader lays out the file's two ends, and pandas parses what lies between. Columns that
need nothing more are taken as they come; the rest are interpreted as in any other file. Whatever is
irregular sends the whole file to the ordinary reader, which also words every error.
"""

import re
import warnings
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from statpress.datasets import missing
from statpress.datasets.delimited import decode, quote_mark, read_rows, text_source
from statpress.datasets.grid import PADDING, Column, Source, clean, columns_of
from statpress.datasets.kinds import TRUTH, interpret, is_wordy, without_sentinels
from statpress.datasets.layout import find_table
from statpress.datasets.numbers import has_codes, plain_mark, read_number
from statpress.datasets.options import ReadOptions
from statpress.datasets.sums import without_sum_row
from statpress.datasets.survey import Bytes, Survey, survey
from statpress.errors import StatpressError

Cells: TypeAlias = "pd.Series[Any]"

END_LINES = 200
END_BYTES = 1 << 20
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d[\d:.]*)?")


class _IrregularError(Exception):
    pass


def read_quickly(file: Path | bytes, name: str, options: ReadOptions) -> pd.DataFrame | None:
    if options.last_line or options.totals == "drop" or options.sheet is not None:
        return None
    content = np.memmap(file, mode="r") if isinstance(file, Path) else np.frombuffer(file, np.uint8)
    try:
        ends = _Ends.of(np.asarray(content), name, options)
        if ends.below:
            content = content[: -ends.below]
            file = content.tobytes()
        frame = _read(file, np.asarray(content), ends, options)
        return without_sum_row(frame, (), ends.source, options)
    except (_IrregularError, StatpressError, UnicodeDecodeError, pd.errors.ParserError):
        return None


@dataclass(frozen=True)
class _Ends:
    """The first and last lines, laid out. `samples` are keyed by their position in a line.

    `above` holds the lines before the first row, and `below` counts the bytes after the last.
    """

    source: Source
    samples: dict[int, Column]
    width: int
    above: list[bytes]
    below: int

    @classmethod
    def of(cls, content: Bytes, name: str, options: ReadOptions) -> "_Ends":
        size = min(END_BYTES, len(content) // 2)
        head = _whole_records(content[:size].tobytes().split(b"\n", END_LINES)[:-1])
        tail = _whole_records(content[-size:].tobytes().rsplit(b"\n", END_LINES)[:0:-1])[::-1]
        text = decode(b"\n".join(head + tail), name, "utf-8")
        if len(head) < 20 or len(tail) < 5 or re.search("\0|\r[^\n]", text):
            raise _IrregularError
        source = text_source(text, name, options)
        rows = list(read_rows(source))
        layout = find_table(rows, source, options)
        first, last = layout.rows[0].line, layout.rows[-1].line
        body = [row for row in rows if row.cells and first <= row.line <= last]
        if len(body) != len(layout.rows) or max(options.skip_lines, default=0) > first:
            raise _IrregularError
        if len(source.separator) != 1 or not 1 < first <= len(head) < last:
            raise _IrregularError
        samples = dict(zip(layout.positions, columns_of(layout.names, layout.rows), strict=True))
        after = next((row.line for row in rows if row.line > last), None)
        below = len(b"\n".join((head + tail)[after - 1 :])) if after else 0
        return cls(source, samples, len(body[0].cells), head[: first - 1], below)

    def parse(self, file: Path | bytes, **choices: Any) -> pd.DataFrame:
        """Given a path, pandas reads with several threads."""
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame: pd.DataFrame = pd.read_csv(
                file if isinstance(file, Path) else BytesIO(file),
                sep=self.source.separator,
                quotechar=quote_mark(self.source),
                skipinitialspace=f'{self.source.separator} "' in self.source.text,
                skiprows=len(self.above),
                header=None,
                compression=None,
                keep_default_na=False,
                **choices,
            )
        return frame


def _whole_records(lines: list[bytes]) -> list[bytes]:
    """As many of the lines as leave no quoted cell cut in two."""
    quotes = sum(line.count(b'"') for line in lines)
    while quotes % 2:
        quotes -= lines.pop().count(b'"')
    return lines


def _read(file: Path | bytes, content: Bytes, ends: _Ends, options: ReadOptions) -> pd.DataFrame:
    source, samples = ends.source, ends.samples
    marks = {at: _plain_mark(column, options) for at, column in samples.items()}
    decimal = "," if "," in marks.values() and source.separator != "," else "."
    plain = {at for at, mark in marks.items() if mark in ("", decimal)}
    whole = {at for at in plain if not marks[at]}
    # Left to find words and truth values for itself, pandas is thrice as fast as when told.
    evident = {at for at, column in samples.items() if _has_only_words(column)} - plain
    absent = {at: missing.among_numbers([*samples[at].values, "", "NA"], options) for at in plain}
    as_written = dict.fromkeys(set(range(ends.width)) - plain - evident, "str")
    dated = [at for at in evident if _has_distinct_times(samples[at]) and not options.missing]
    began = pd.Timestamp.now()
    parsed = ends.parse(
        file, decimal=decimal, dtype=as_written, na_values=absent, parse_dates=dated
    )
    unnamed = (parsed[at] for at in parsed if at not in samples)
    if parsed.shape[1] != ends.width or any(cells.ne("").any() for cells in unnamed):
        raise _IrregularError
    start = sum(map(len, ends.above)) + len(ends.above) - 1
    found = survey(content[start:], source.separator, seek_codes=bool(whole))

    typed = {at for at in evident if parsed[at].dtype.kind in "bM" and not options.text}
    typed -= {at for at in typed.intersection(dated) if _read_the_clock(parsed[at], began)}
    doubtful = {at for at in plain if not _is_exact(parsed[at], at in whole)}
    doubtful |= {at for at in evident - typed if parsed[at].dtype != "str"}
    if suspects := doubtful | (whole if found.has_codes else set()):
        written = ends.parse(file, dtype="str", usecols=suspects)
        doubtful |= {at for at in whole & suspects if written[at].str.match(r"\s*0\d").any()}
        for at in doubtful:
            parsed[at] = written[at]
        plain -= doubtful

    arrays = {at: without_sentinels(parsed[at], options.missing) for at in plain}
    arrays |= {at: parsed[at] for at in typed}
    texts = {at: parsed[at] for at in samples if at not in arrays}
    for at, cells in texts.items():
        if (ready := _as_they_come(cells, samples[at], options)) is not None:
            arrays[at] = ready
    rest = {at: _column(samples[at].name, parsed[at]) for at in samples if at not in arrays}
    known_mark = decimal if plain - whole else ""
    by_name = interpret(list(rest.values()), source, options, known_mark)
    arrays |= {at: by_name[column.name] for at, column in rest.items()}
    frame = pd.DataFrame({column.name: arrays[at] for at, column in samples.items()}, copy=False)

    if all(at in texts and texts[at].eq(column.name).any() for at, column in samples.items()):
        raise _IrregularError  # the header again
    _check_lines(frame, list(texts.values()), found, ends)
    return frame


def _plain_mark(sample: Column, options: ReadOptions) -> str | None:
    absent = missing.among_numbers(sample.values, options)
    present = [value for value in sample.values if value not in absent]
    if sample.name in options.text or not present or has_codes(present):
        return None
    return plain_mark(present)


def _has_only_words(sample: Column) -> bool:
    return any(sample.values) and not any(map(read_number, sample.values))


def _has_distinct_times(sample: Column) -> bool:
    """Pandas holds every cell to the format of the first, or leaves the column as text."""
    return sample.all_distinct and all(
        ISO_DATE.fullmatch(value) for value in sample.values if value
    )


def _read_the_clock(times: Cells, began: pd.Timestamp) -> bool:
    """Pandas takes the words "now" and "today" for the time of reading."""
    stamps, start, end = times.to_numpy(), began.to_datetime64(), pd.Timestamp.now().to_datetime64()
    return stamps.dtype.kind == "M" and bool(((stamps >= start) & (stamps <= end)).any())


def _is_exact(numbers: Cells, looked_whole: bool) -> bool:
    """Whether pandas found only numbers, and no identifier too long for a float."""
    if numbers.dtype.kind == "f":
        return not looked_whole or bool(numbers.abs().max() < 2**53)
    return bool(numbers.dtype.kind == "i")


def _as_they_come(cells: Cells, sample: Column, options: ReadOptions) -> Any:
    """Words with nothing to mend, without a Python string for each row."""
    if options.missing or sample.name in options.text:
        return None
    if not is_wordy(sample.values) or any(value.lower() in TRUTH for value in sample.values):
        return None
    words = cells if sample.all_distinct else pd.Series(cells.unique())
    untouched = words.str.isascii().all() and words.str.strip(PADDING + "=").equals(words)
    return cells.array if untouched and not words.isin(missing.IN_DOUBT).any() else None


def _column(name: str, cells: Cells) -> Column:
    codes, values = pd.factorize(cells)
    if codes.min() < 0:
        raise _IrregularError
    return Column(name, clean(values.tolist()), np.asarray(codes, dtype=np.intp))


def _check_lines(frame: pd.DataFrame, texts: list[Cells], found: Survey, ends: _Ends) -> None:
    """Pandas fills out a short line, keeps a row of bare separators, and lets a quote run on."""
    separator = re.escape(ends.source.separator)
    if '"' in ends.source.text and any(cells.str.contains(r'\\.*"').any() for cells in texts):
        raise _IrregularError  # perhaps a quote after a backslash
    if found.lines != len(frame):
        swallowed = rf"\r|\n(?:[^{separator}]*{separator}){{{ends.width - 1}}}"
        if any(cells.str.contains(swallowed).any() for cells in texts):
            raise _IrregularError
    if frame.iloc[:, -1].hasnans:
        surplus = found.separators - len(frame) * (ends.width - 1)
        if surplus or '"' in ends.source.text:
            surplus -= sum(int(cells.str.count(separator).sum()) for cells in texts)
        blank = (
            all(column.hasnans for _, column in frame.items()) and frame.isna().all(axis=1).any()
        )
        if surplus or blank:
            raise _IrregularError
