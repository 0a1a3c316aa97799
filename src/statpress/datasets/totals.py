"""Rows that sum up the others, and would pass for one huge observation."""

import re
from itertools import islice

import numpy as np
import pandas as pd

from statpress.datasets.grid import Row, Source, quoted
from statpress.datasets.header import Shape
from statpress.datasets.options import ReadOptions

_TOTAL = re.compile(
    r"""(.*\ )?(sub-?)?totals? | total\ (général|general|geral|of\ .*|all\b.*|\(.*\))
    | gesamt(summe|ergebnis)? | insgesamt | totale | totaal | totalt""",
    re.VERBOSE | re.IGNORECASE,
)
# These are also ratings and names, so they count only at the start of the last rows.
_SUMMARY = re.compile(
    r"sum|summe|somme|suma|σ|all|overall|mean|average|avg|median|mittelwert|durchschnitt|moyenne",
    re.IGNORECASE,
)
# And these only in the company of one of the others: Max may be a pupil.
_STATISTIC = re.compile(
    r"min(imum)?|max(imum)?|s\.?[de]|var(iance)?|count|n"
    r"|(std|st|standard)\.? ?(dev(iation)?|error)?",
    re.IGNORECASE,
)
LAST_ROWS = 10
HINT = 'set totals="drop" to leave it out, or totals="keep" if it is an observation'


def without_totals(
    body: list[Row], shape: Shape, source: Source, options: ReadOptions
) -> list[Row]:
    """Less the rows labelled as totals, if the table ends or starts with one.

    A label that recurs, as Total does beside Male and Female, is a category until told otherwise.
    """
    if options.totals == "keep" or len(body) < 3 or not shape.numeric:
        return body
    end = len(body)
    for at in range(len(body) - 1, max(0, len(body) - LAST_ROWS), -1):
        if summary_label(body[at], closing=True):
            end = at
        elif not _STATISTIC.fullmatch(body[at].label.strip(":*. ")):
            break
    if options.totals == "drop":
        return [row for row in body[:end] if not summary_label(row)]
    for row in [*body[end:], *filter(summary_label, body[:1])]:
        label = summary_label(row, closing=True)
        if label and ("sub" in label.lower() or sum(label in other.cells for other in body) == 1):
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


def summary_label(row: Row, closing: bool = False) -> str:
    """The cell that marks the row as a summary, if there is one."""
    if closing and _SUMMARY.fullmatch(row.label.strip(":*. ")):
        return row.label
    cells = islice(filter(None, row.cells), 2)
    return next((cell for cell in cells if _TOTAL.fullmatch(cell.strip(":*. "))), "")


def _ends_in_its_sum(values: np.ndarray) -> bool:
    last, above = float(values[-1]), values[:-1]
    # Most columns are cleared by their first few rows.
    if not np.isfinite(last) or last == 0 or (above[:20] > abs(last)).any():
        return False
    total = float(np.nansum(above, dtype=float))
    terms = int(np.count_nonzero(np.nan_to_num(above)))
    return abs(total - last) <= 1e-6 * abs(last) and terms >= 3
