"""The forms that a table takes on its way from a file to a DataFrame."""

import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from statpress.errors import SourceLocation, StatpressError

# Spaces, and the invisible marks that joined files, web pages and old exports leave behind.
PADDING = " \t\r\n\f\v\u00a0\u2007\u2009\u202f\u3000\0\x1a\u200b\u200e\u200f\ufeff"
_ODD_SPACES = re.compile("[\u00a0\u2007\u2009\u202f]")
# How Excel's Comma and Accounting styles write 0.00. Any other dash stands for no value.
ACCOUNTING_ZERO = "-   "


class Stored(str):
    """The text of a number that its file stored as a number: its point is a decimal point."""

    __slots__ = ()


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def extent(self) -> int:
        """The number of cells up to the last that holds anything."""
        extent = len(self.cells)
        while extent and not self.cells[extent - 1]:
            extent -= 1
        return extent

    @property
    def label(self) -> str:
        """The first cell that holds anything."""
        return next(filter(None, self.cells), "")

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True)
class Source:
    """The file being read. `text` and `separator` are empty unless it is delimited text."""

    file: str
    text: str = ""
    separator: str = ""

    def error(self, line: int | None, cause: str, hint: str) -> StatpressError:
        return StatpressError(cause, hint, SourceLocation(self.file, line or None))


@dataclass(frozen=True, eq=False)
class RawColumn:
    """A column's text. Row i holds `values[codes[i]]`, so that each text is interpreted once."""

    name: str
    values: list[str]
    codes: NDArray[np.intp]
    source: Source
    lines: Sequence[int] = ()

    @classmethod
    def of(cls, name: str, cells: list[str], source: Source, lines: Sequence[int]) -> "RawColumn":
        positions = dict(zip(dict.fromkeys(cells), count()))
        codes = np.fromiter(map(positions.__getitem__, cells), np.intp, len(cells))
        return cls(name, list(positions), codes, source, lines)

    def error(self, value: str, fault: str, hint: str) -> StatpressError:
        row = int(np.argmax(self.codes == self.values.index(value)))
        cause = f"{quoted(value)} in the column {quoted(self.name)} {fault}"
        return self.source.error(self.lines[row] if self.lines else None, cause, hint)


# For each name, a column of text or an array that its file or parser has already made numbers.
Columns = dict[str, RawColumn | NDArray[Any]]


def quoted(text: str) -> str:
    """Quotes text as it would be typed in a setting, in Python and TOML alike."""
    return json.dumps(text if len(text) <= 60 else text[:57] + "...", ensure_ascii=False)


def clean(cells: list[str]) -> list[str]:
    """Strips cells, composes their accents, and unwraps the ="007" that hides a code from Excel."""
    written, cells = cells, [cell.strip(PADDING) for cell in cells]
    joined = "".join(cells)
    if "-" in cells:
        pairs = zip(written, cells, strict=True)
        cells = [
            ACCOUNTING_ZERO if raw.lstrip(" ") == ACCOUNTING_ZERO else cell for raw, cell in pairs
        ]
    if not joined.isascii():
        cells = [unicodedata.normalize("NFC", _ODD_SPACES.sub(" ", cell)) for cell in cells]
    if '="' in joined:
        cells = [cell[2:-1] if re.fullmatch(r'="[^"]*"', cell) else cell for cell in cells]
    return cells


def as_cell(value: object) -> str:
    """The text of a value from a file that has types of its own."""
    if value is None or value != value:
        return ""
    if type(value) is float:
        return Stored(int(value) if value.is_integer() and abs(value) < 2**53 else value)
    return Stored(value) if type(value) in (int, Stored) else clean([str(value)])[0]
