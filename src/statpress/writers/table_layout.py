"""Places a table's cells on a grid, and fits that to a page. Widths are in ems of its type."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from statpress.document import nodes as tree
from statpress.document.nodes import Content, plain_text
from statpress.exhibits.table import FormattedTable

PADDING = 1.3
LONGEST_WORD = 22


class PlacedCell(NamedTuple):
    """`least` is the width of what can't be broken, and `most` the width on one line.

    A computed cell's content is text, and `pad` is what it lacks for decimal marks to line up.
    """

    content: str | Sequence[Content]
    least: float
    most: float
    align: str = "left"
    row: int = 0
    column: int = 0
    rows: int = 1
    columns: int = 1
    is_number: bool = False
    is_marked: bool = False
    pad: str = ""


@dataclass(frozen=True)
class TableLayout:
    """The first `head` rows repeat on each page, and the first `stub` columns in each part."""

    cells: Sequence[PlacedCell]
    head: int
    stub: int


@dataclass(frozen=True)
class TablePart:
    """Some columns, as (cell, its column here, columns spanned) in reading order.

    Its type is at `scale`. If its text `wraps`, the `widths` fill the room.
    """

    cells: Sequence[tuple[PlacedCell, int, int]]
    widths: Sequence[float]
    wraps: bool
    scale: float


def computed_grid(table: FormattedTable) -> TableLayout:
    head = 2 if any(c.group for c in table.columns) else int(any(c.heading for c in table.columns))
    cells, at = [], 0
    for group, members in groupby(c.group for c in table.columns) if head > 1 else ():
        count = len(list(members))
        cells.append(_words(group, "center")._replace(column=at, columns=count))
        at += count
    for index, column in enumerate(table.columns):
        align = "right" if column.numeric else "left"
        if head:
            cells.append(_words(column.heading, align)._replace(row=head - 1, column=index))
        for row, (value, pad) in enumerate(zip(column.cells, column.padding(), strict=True)):
            cell = _number(value, pad) if column.numeric else _words(value, align)
            is_marked = (row, index) in table.marked
            cells.append(cell._replace(row=head + row, column=index, is_marked=is_marked))
    stub = next((n for n, column in enumerate(table.columns) if not column.names_rows), 0)
    return TableLayout(cells, head, stub)


def typed_grid(table: tree.Table) -> TableLayout:
    rows = [row.cells() for row in table.rows()]
    head = sum(row.is_head for row in table.rows())
    # A row of headings may have a blank corner.
    filled = [c for c in rows[0] if c.is_heading or plain_text(c.children).strip()] if rows else []
    if not head and len(rows) > 1 and filled and all(cell.is_heading for cell in filled):
        head = 1
    cells: list[PlacedCell] = []
    taken: set[tuple[int, int]] = set()
    for row, elements in enumerate(rows):
        column = 0
        for element in elements:
            while (row, column) in taken:
                column += 1
            down = min(element.rows, (head if row < head else len(rows)) - row)
            across = element.columns
            while any((row, column + step) in taken for step in range(across)):
                across -= 1
            taken |= {(row + i, column + j) for i in range(down) for j in range(across)}
            cells.append(PlacedCell(element.children, *_extent(element), row, column, down, across))
    named = len(rows) > head and all(row and row[0].is_heading for row in rows[head:])
    return TableLayout(cells, head, int(named))


def fit(
    grid: TableLayout, room: float, smallest: float = 1, smallest_if_split: float = 1
) -> Iterator[TablePart]:
    """Wraps text, then shrinks the type down to the `smallest` scale, then splits the columns."""
    count = max((cell.column + cell.columns for cell in grid.cells), default=0)
    least, most = [PADDING] * count, [PADDING] * count
    for cell in grid.cells:
        for column in range(cell.column, cell.column + cell.columns):
            least[column] = max(least[column], PADDING + cell.least / cell.columns)
            most[column] = max(most[column], PADDING + cell.most / cell.columns)
    limit = room / (smallest if sum(least) <= room / smallest else smallest_if_split)
    stub = grid.stub if sum(least[: grid.stub]) < room / 2 else 0
    parts = list(_split_columns(least, stub, limit))
    scale = min([1, *(room / sum(least[column] for column in part) for part in parts)])
    ordered = sorted(grid.cells, key=lambda cell: (cell.row, cell.column))
    for part in parts:
        narrowest, widest = (sum(widths[column] for column in part) for widths in (least, most))
        share = min(1, (room / scale - narrowest) / ((widest - narrowest) or 1))
        widths = [least[c] + (most[c] - least[c]) * share for c in part]
        cells, places = [], {column: at for at, column in enumerate(part)}
        for cell in ordered:
            own = [places[c] for c in range(cell.column, cell.column + cell.columns) if c in places]
            cells += [(cell, own[0], len(own))] if own else []
        yield TablePart(cells, widths, widest * scale > room, scale)


def _split_columns(widths: list[float], stub: int, room: float) -> Iterator[list[int]]:
    """Yields the columns of each part."""
    part = list(range(stub))
    for column in range(stub, len(widths)):
        if len(part) > stub and sum(widths[at] for at in [*part, column]) > room:
            yield part
            part = list(range(stub))
        part.append(column)
    if part:
        yield part


def _words(words: str, align: str) -> PlacedCell:
    longest = max((_width(word[:LONGEST_WORD]) for word in words.split(" ")), default=0)
    return PlacedCell(words, longest, _width(words), align)


def _number(digits: str, pad: str) -> PlacedCell:
    width = _width(digits) + _width(pad)
    return PlacedCell(digits.replace(" ", "\xa0"), width, width, "right", is_number=True, pad=pad)


def _extent(cell: tree.TableCell) -> tuple[float, float, str]:
    words = " ".join(plain_text(cell.children).split())
    parts = [part for part, _ in tree.walk(cell.children)]
    # Formulas and pictures don't wrap, and code is set wider than words.
    solid = [
        1.3 * _width(plain_text(part.children)) for part in parts if isinstance(part, tree.Maths)
    ]
    solid += [8 for part in parts if isinstance(part, tree.Image)]
    wider = 1.2 if any(isinstance(part, tree.Code) for part in parts) else 1
    least = max([wider * _width(word[:36]) for word in words.split(" ")] + solid)
    stated = re.search(
        "left|right|center",
        cell.align + cell.attributes.get("style", "") + cell.attributes.get("align", ""),
    )
    is_number = re.fullmatch(r"[-−+]?[\d,.'\xa0\u202f]+(e[-+]\d+)?", words)
    align = stated[0] if stated else "right" if is_number else "left"
    return least, max(least, wider * _width(words), sum(solid)), align


@lru_cache(maxsize=4096)
def _width(words: str) -> float:
    """Returns a little more than the width that the type takes."""
    broad = sum(c.isupper() or c in "mw%@&" or ord(c) > 0x36F for c in words)
    slim = sum(c in " .,:;iljtf()" for c in words)
    return 0.54 * len(words) + 0.22 * broad - 0.22 * slim
