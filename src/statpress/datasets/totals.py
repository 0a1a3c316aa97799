"""Rows that sum up the others, and would pass for one huge observation."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from statpress.datasets.grid import Row, Source, quoted
from statpress.datasets.header import Shape
from statpress.datasets.options import ReadOptions

_TOTAL = re.compile(
    r"""(.*\ )?(sub-?)?totals? | total\ (général|general|geral|of\ .*|all\b.*|\(.*\))
    | sum | summe | gesamt(summe|ergebnis)? | insgesamt | totale | totaal | totalt | somme | suma
    | overall | mean | average | avg | median | mittelwert | durchschnitt | moyenne | σ""",
    re.VERBOSE | re.IGNORECASE,
)
LAST_ROWS = 3
HINT = 'set totals="drop" to leave it out, or totals="keep" if it is an observation'


def without_totals(
    body: list[Row], shape: Shape, source: Source, options: ReadOptions
) -> list[Row]:
    """Less the rows labelled as totals, if the table ends or starts with one.

    A label that recurs, as Total does beside Male and Female, is a category until told otherwise.
    """
    if options.totals == "keep" or len(body) < 3 or not shape.numeric:
        return body
    if options.totals == "drop":
        return [row for row in body if not _label(row)]
    closing: list[Row] = []
    for row in reversed(body[-LAST_ROWS:]):
        if not _label(row):
            break
        closing.insert(0, row)
    for row in [*closing, *(body[:1] if "total" in _label(body[0]).lower() else [])]:
        label = _label(row)
        if "sub" in label.lower() or sum(label in other.cells for other in body) == 1:
            cause = f"the row {quoted(label)} looks like a summary of the others"
            raise source.error(row.line, cause, HINT)
    return body


def without_unlabelled_total(
    frame: pd.DataFrame, line: int | None, source: Source, options: ReadOptions
) -> pd.DataFrame:
    """Less a last row whose numbers are the sums of those above, whatever it is called."""
    if options.totals == "keep" or len(frame) < 4:
        return frame
    numbers = [column.to_numpy() for _, column in frame.items() if column.dtype.kind in "if"]
    present = [values for values in numbers if not np.isnan(values[-1])]
    sums = sum(map(_ends_in_its_sum, present))
    # One column of small whole numbers can add up by chance.
    unlabelled = sums == len(present) and frame.iloc[-1:].isna().to_numpy().any()
    if not sums or not (unlabelled or (sums >= 2 and 2 * sums > len(present))):
        return frame
    if options.totals == "drop":
        return frame.iloc[:-1]
    raise source.error(line, "the last row is the sum of the rows above it", HINT)


def _label(row: Row) -> str:
    cells: Sequence[str] = [cell for cell in row.cells if cell][:2]
    return next((cell for cell in cells if _TOTAL.fullmatch(cell.strip(":*. "))), "")


def _ends_in_its_sum(values: np.ndarray) -> bool:
    last, above = float(values[-1]), values[:-1]
    # Most columns are cleared by their first few rows.
    if not np.isfinite(last) or last == 0 or (above[:20] > abs(last)).any():
        return False
    total = float(np.nansum(above, dtype=float))
    terms = int(np.count_nonzero(np.nan_to_num(above)))
    return abs(total - last) <= 1e-6 * abs(last) and terms >= 3
