"""Removes the notes below a table, and the comments within it.

A line that could be a row is kept, or else the reader stops and asks.
"""

import re
from itertools import pairwise

from statpress.datasets.detect.header import Shape
from statpress.datasets.detect.missing import is_mark
from statpress.datasets.detect.type_inference import is_value
from statpress.datasets.grid import Row, Source, quoted
from statpress.datasets.options import ReadOptions

NOTE = re.compile(
    r"""(data\ )?(sources?|notes?|quelle|fuente|fonte)\s*(:|$) | © | \#+\s | [*†]+\s
    | (copyright|data\ from|last\ updated|generated|exported|downloaded|printed)(:|\ \S+\ |\ \d)
    | \(?\d+\ (rows?|records)\b | (\S+\ ){7} | .*(?-i:\ [a-z]+){4} | (\S+\ ){3}.*[a-z]{3}\.$""",
    re.VERBOSE | re.IGNORECASE,
)


def without_notes(body: list[Row], shape: Shape, source: Source, options: ReadOptions) -> list[Row]:
    """Removes comments, and notes that are too short for a row or that a blank line sets apart."""
    body = [row for row in body if not row.cells[0].startswith("#") or not _is_comment(row, shape)]
    start = len(body)
    while start > 1 and not options.last_line and not _holds_data(body[start - 1], shape):
        start -= 1
    data = body[max(0, start - 50) : start]
    spacing = min((below.line - row.line for row, below in pairwise(data)), default=1)
    is_sparse = any(row.filled == 1 for row in data)
    for at, (above, row) in enumerate(pairwise(body[start - 1 :]), start):
        is_apart = row.line - above.line - "".join(above.cells).count("\n") > spacing
        is_worded = bool(NOTE.match(row.label)) and not NOTE.match(data[-1].label)
        if len(row.cells) < shape.extent:
            is_note = may_be_note = is_apart or is_worded
        elif shape.filled == 1 and not shape.numeric:
            is_note, may_be_note = False, is_apart and is_worded
        else:
            is_note = is_apart and (is_worded or _is_sentence(row, data))
            may_be_note = is_worded or (is_apart and not is_sparse)
        if is_note and all(each.filled < max(shape.filled, 2) for each in body[at:]):
            return body[:at]
        if may_be_note:
            cause = f"{quoted(row.label)} may be a note below the table, or a row of it"
            hint = f"set last_line={above.line} for a note, or last_line={body[-1].line} for a row"
            raise source.error(row.line, cause, hint)
    return body


def _is_sentence(row: Row, data: list[Row]) -> bool:
    """Whether a row is one cell, with far more words than any above it in its column."""
    usual = max(len(each.cell(row.extent - 1).split()) for each in data)
    return row.filled == 1 and len(row.label.split()) >= usual + 3


def _holds_data(row: Row, shape: Shape) -> bool:
    if not shape.numeric:
        return row.filled > 1 and len(row.cells) >= shape.extent
    return any(cell and (is_value(cell) or is_mark(cell)) for cell in map(row.cell, shape.numeric))


def _is_comment(row: Row, shape: Shape) -> bool:
    """Whether a row is a comment. `# checked twice` is; `#1`, `#N/A` and `# of pets,3` aren't."""
    if row.filled == 1 and len(row.cells) < shape.extent:
        return not is_mark(row.label)
    is_odd = len(row.cells) != shape.width or shape.words_in(row) or row.filled == 1 < shape.filled
    return bool(is_odd and not shape.values_in(row) and re.match(r"#+(\s|$)", row.label))
