"""Tables that fit the page: text wraps, then the type shrinks, then the columns are split."""

from collections.abc import Callable, Sequence

from statpress.document.nodes import Content
from statpress.support.typst_syntax import array, call, content, show, string, text
from statpress.writers.table_layout import LONGEST_WORD, PlacedCell, TableLayout, TablePart, fit

# The ems of a table's type that an exercise's box holds.
ROOM = 42.0
SMALLEST = 0.74


def table_markup(grid: TableLayout, write: Callable[[Sequence[Content]], str]) -> str:
    markup = {(cell.row, cell.column): _markup(cell, write) for cell in grid.cells}
    # A split table isn't set in the smallest type.
    return "".join(_table(grid, part, markup) for part in fit(grid, ROOM, SMALLEST, 0.85))


def _markup(cell: PlacedCell, write: Callable[[Sequence[Content]], str]) -> str:
    if not isinstance(cell.content, str):
        return write(cell.content).strip()
    markup = text(cell.content) if cell.is_number else text(cell.content, LONGEST_WORD)
    markup = show("marked", content(markup)) if cell.is_marked else markup
    return markup + (show("hide", string(cell.pad)) if cell.pad else "")


def _table(grid: TableLayout, part: TablePart, markup: dict[tuple[int, int], str]) -> str:
    head: list[str] = []
    body: list[str] = []
    for cell, column, across in part.cells:
        is_heading, inner = cell.row < grid.head, markup[cell.row, cell.column]
        spans = {"colspan": across, "rowspan": cell.rows}
        source = call(
            "table.cell",
            content(show("column-name", content(inner)) if is_heading else inner),
            x=column,
            y=cell.row,
            align=f"{cell.align} + bottom" if is_heading else cell.align,
            **{name: count for name, count in spans.items() if count > 1},
        )
        (head if is_heading else body).append(source)
    # Sizes that are given spare Typst from measuring every cell, which takes half of its time.
    rows = [(cell, column) for cell, column, _ in part.cells if cell.row >= grid.head]
    worded = (
        {column for cell, column in rows if not cell.is_number} if rows else range(len(part.widths))
    )
    columns = array(
        f"{width:.2f}fr" if part.wraps else "auto" if at in worded else f"{width:.2f}em"
        for at, width in enumerate(part.widths)
    )
    return show(
        "tabular",
        columns,
        str(grid.head),
        f"{part.scale:.3f}",
        array(head),
        array(body),
        wraps=part.wraps,
        is_one_line=not part.wraps and all(_is_one_line(cell) for cell, _ in rows),
    )


def _is_one_line(cell: PlacedCell) -> bool:
    """Whether a cell is plain text, in a script whose width we can estimate."""
    is_latin = isinstance(cell.content, str) and max(cell.content, default="") < "\u0250"
    return cell.is_number or is_latin
