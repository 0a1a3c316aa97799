"""The numbers that a plot draws, as tables, for readers who can't see it or want them exactly."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from statpress.exhibits import marks
from statpress.exhibits.dates import as_moment
from statpress.exhibits.numbers import counted, num
from statpress.exhibits.plots.plot import Panel, Plot
from statpress.exhibits.table import Column, FormattedTable
from statpress.exhibits.text import formatted_cells

MOST_ROWS, CURVE_ROWS, MOST_COLUMNS, MOST_TABLES = 50, 11, 12, 24
_PERCENTILES = {"Least": 0, "5%": 5, "25%": 25, "Median": 50, "75%": 75, "95%": 95, "Greatest": 100}
_BOX = ("Lower whisker", "25%", "Median", "75%", "Upper whisker")


def data_tables(plot: Plot) -> list[FormattedTable]:
    """Returns a table for each mark, or for each set of like marks, panel by panel."""
    tables = []
    for number, panel in enumerate(plot.panels, start=1):
        name = panel.title or (f"Panel {number}" if len(plot.panels) > 1 else "")
        for table in _PanelTables(panel).tables():
            tables.append(replace(table, title=f"{name}: {table.title}" if name else table.title))
    if len(tables) > MOST_TABLES:
        last, cut = tables[MOST_TABLES - 1], f"The first {MOST_TABLES} of {len(tables)} tables."
        tables[MOST_TABLES - 1 :] = [replace(last, notes=[*last.notes, cut])]
    return tables


class _PanelTables:
    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self._names = {"x": panel.x_label or "x", "y": panel.y_label or "y"}
        logs = {"x": panel.x_log, "y": panel.y_log}
        self._noise = {k: 0 if log else _noise(panel.values_along(k)) for k, log in logs.items()}

    def tables(self) -> Iterator[FormattedTable]:
        lines = [one for m in self._panel.marks if isinstance(m, marks.Line) for one in _split(m)]
        places: list[tuple[str, Any, Any]] = []
        for mark in self._panel.marks:
            match mark:
                case marks.Points() if np.size(mark.x) == 1:
                    places.append((mark.label or "Point", np.ravel(mark.x)[0], np.ravel(mark.y)[0]))
                case marks.Points() if not any(_traces(line, mark) for line in lines):
                    yield self._points(mark)
                case marks.Note():
                    places.append((mark.text, mark.x, mark.y))
                case marks.Rule() if mark.label:
                    places.append((mark.label, mark.x, mark.y))
                case marks.Fan() if np.size(mark.ys):
                    yield self._fan(mark)
                case marks.Band() | marks.Whiskers():
                    x, low, high = np.broadcast_arrays(mark.x, mark.low, mark.high)
                    yield self._curves(mark.label or "Intervals", x, {"Lower": low, "Upper": high})
                case marks.Bins():
                    yield self._bins(mark)
                case marks.Bars():
                    names = _headers(self._panel.y_label or "Name", mark.names)
                    yield FormattedTable(
                        [names, self._column("x", mark.values)], mark.label or "Bars"
                    )
                case marks.Estimates():
                    yield self._estimates(mark)
                case marks.Boxes():
                    heights = dict(zip(_BOX, np.atleast_2d(mark.ys).T, strict=True))
                    yield self._curves(mark.label or "Boxes", mark.x, heights, most=MOST_ROWS)
                case marks.Heatmap():
                    yield self._heatmap(mark)
        yield from self._lines(lines)
        if places:
            texts, *coordinates = zip(*places, strict=True)
            columns = [
                self._column(axis, values)
                for axis, values in zip("xy", coordinates, strict=True)
                if any(value is not None for value in values)
            ]
            yield FormattedTable([_headers("Name", texts), *columns], "Marked values")

    def _points(self, mark: marks.Points) -> FormattedTable:
        pairs = np.stack([np.ravel(mark.x), np.ravel(mark.y)])
        x, y = pairs[:, np.isfinite(pairs).all(axis=0)]
        title = mark.label or "Points"
        if self._panel.x_names and x.size > MOST_ROWS:
            groups = np.unique(x.round())
            levels = [np.percentile(y[x.round() == at], [*_PERCENTILES.values()]) for at in groups]
            heights = dict(zip(_PERCENTILES, np.transpose(levels), strict=True))
            note = f"A summary of {counted(x.size, 'point')}."
            return self._curves(title, groups, heights, [note], MOST_ROWS)
        if x.size <= MOST_ROWS:
            rows = np.argsort(x, kind="stable")
            return FormattedTable([self._column("x", x[rows]), self._column("y", y[rows])], title)
        columns = []
        for axis, values in [("x", x), ("y", y)]:
            method: Any = "nearest" if self._panel.has_dates(axis) else "linear"
            ends = np.percentile(values, [*_PERCENTILES.values()], method=method)
            columns.append(self._column(axis, ends))
        note = f"A summary of {counted(x.size, 'point')}, with each column taken by itself."
        return FormattedTable([_headers("Percentile", list(_PERCENTILES)), *columns], title, [note])

    def _estimates(self, mark: marks.Estimates) -> FormattedTable:
        given = {"Estimate": mark.x, "Lower": mark.low, "Upper": mark.high}
        columns = [
            replace(self._column("x", values), heading=name, group=self._names["x"])
            for name, values in given.items()
        ]
        return FormattedTable([_headers("Name", mark.names), *columns], mark.label or "Estimates")

    def _fan(self, mark: marks.Fan) -> FormattedTable:
        ys, names = np.atleast_2d(mark.ys), ["Least", "5%", "Median", "95%", "Greatest"]
        heights = np.nanpercentile(ys, [_PERCENTILES[name] for name in names], axis=0)
        if not self._panel.y_log and (decimals := _curve_decimals(heights)) is not None:
            heights = heights.round(decimals)
        note = f"Percentiles of the heights of {counted(len(ys), 'curve')}."
        columns = dict(zip(names, heights, strict=True))
        return self._curves(mark.label or "Curves", mark.x, columns, [note])

    def _lines(self, lines: list[marks.Line]) -> Iterator[FormattedTable]:
        """Yields one table for the lines that share their x values."""
        names = [": ".join(filter(None, [line.label, line.end_label])) or "Line" for line in lines]
        totals, seen = Counter(names), Counter[str]()
        groups: dict[bytes, dict[str, marks.Line]] = {}
        for name, line in zip(names, lines, strict=True):
            seen[name] += 1
            unique = f"{name} ({seen[name]})" if totals[name] > 1 else name
            groups.setdefault(np.asarray(line.x).tobytes(), {})[unique] = line
        for group in groups.values():
            (name, first), *others = group.items()
            columns = {name: line.y for name, line in list(group.items())[:MOST_COLUMNS]}
            notes = _cut(len(columns), len(group), "lines")
            yield self._curves("Lines" if others else name, first.x, columns, notes)

    def _curves(
        self,
        title: str,
        x: Any,
        heights: dict[str, Any],
        notes: Sequence[str] = (),
        most: int = CURVE_ROWS,
    ) -> FormattedTable:
        rows = _sampled_rows(np.ravel(list(heights.values())[-1]), most)
        columns = [self._column("y", np.ravel(y)[rows], is_curve=True) for y in heights.values()]
        if len(columns) > 1:
            columns = [
                replace(column, heading=name, group=column.heading)
                for name, column in zip(heights, columns, strict=True)
            ]
        across = replace(self._column("x", np.ravel(x)[rows]), names_rows=True)
        return FormattedTable(
            [across, *columns], title, [*notes, *_cut(len(rows), np.size(x), "rows")]
        )

    def _bins(self, mark: marks.Bins) -> FormattedTable:
        edges, heights = np.ravel(mark.edges), np.ravel(mark.heights)
        rows = _sampled_rows(heights, MOST_ROWS)
        ends = [
            replace(self._column("x", edges[at]), heading=name, group=self._names["x"])
            for name, at in [("From", rows), ("To", rows + 1)]
        ]
        notes = _cut(len(rows), len(heights), "bins")
        return FormattedTable(
            [*ends, self._column("y", heights[rows])], mark.label or "Histogram", notes
        )

    def _heatmap(self, mark: marks.Heatmap) -> FormattedTable:
        values = np.asarray(mark.values)
        values = np.where(np.abs(values) < _noise(values), 0, values)
        rows = _sampled_rows(np.fmin.reduce(values, axis=1), 2 * CURVE_ROWS)
        across = _sampled_rows(np.fmin.reduce(values, axis=0), CURVE_ROWS)
        columns = [
            Column(
                mark.columns[at],
                *formatted_cells(values[rows, at].tolist(), None),
                group=self._panel.x_label,
            )
            for at in across
        ]
        names = _headers(self._panel.y_label or "Row", [mark.rows[at] for at in rows])
        notes = _cut(len(rows), len(values), "rows") + _cut(len(across), len(values.T), "columns")
        return FormattedTable([names, *columns], mark.label or "Cells", notes)

    def _column(self, axis: str, values: Any, is_curve: bool = False) -> Column:
        values = np.asarray(values, dtype=float)
        names = dict(enumerate(self._panel.x_names if axis == "x" else ()))
        if names or self._panel.has_dates(axis):
            read = (lambda at: names.get(round(at))) if names else as_moment
            cells = [read(value) if math.isfinite(value) else None for value in values]
            return Column(self._names[axis], formatted_cells(cells, None)[0])
        values = np.where(np.abs(values) < self._noise[axis], 0, values)
        decimals = _curve_decimals(values) if is_curve and not self._panel.y_log else None
        return Column(self._names[axis], *formatted_cells(values.tolist(), decimals))


def _curve_decimals(heights: Any) -> int | None:
    """Returns decimals that show a curve finer than it is drawn, and its far tails as zeros."""
    heights = heights[np.isfinite(heights)]
    size = _largest(heights)
    if not 1e-7 < size < 1e12:
        return None
    spread = np.ptp(heights)
    scale = min(size, 10 * spread) if spread > 1e-9 * size else size
    most = max(0, 3 - math.floor(math.log10(scale)))
    return next(d for d in range(most + 1) if (heights.round(d) == heights.round(most)).all())


def _noise(values: Any) -> float:
    """Returns the size below which a value is rounding error, like the cosine of a right angle."""
    return min(1e-11 * _largest(values), 1e-6)


def _largest(values: Any) -> float:
    return float(np.abs(values[np.isfinite(values)]).max(initial=0))


def _split(line: marks.Line) -> list[marks.Line]:
    """Returns a line for each column of the coordinates, as matplotlib draws them."""
    xs, ys = np.broadcast_arrays(np.column_stack([line.x]), np.column_stack([line.y]))
    return [replace(line, x=x, y=y) for x, y in zip(xs.T, ys.T, strict=True)]


def _traces(line: marks.Line, points: marks.Points) -> bool:
    """Whether the line's table already lists all of these points."""
    is_same = np.array_equal(line.x, points.x) and np.array_equal(line.y, points.y)
    return is_same and np.size(line.x) <= CURVE_ROWS and points.label in ("", line.label)


def _sampled_rows(heights: Any, most: int) -> Any:
    """Returns evenly spaced rows, and those of the least and the greatest height."""
    rows = np.linspace(0, len(heights) - 1, min(most, len(heights))).round().astype(int)
    if np.isfinite(heights).any():
        return np.union1d(rows, [np.nanargmin(heights), np.nanargmax(heights)])
    return rows


def _cut(shown: int, total: int, noun: str) -> list[str]:
    return [f"{shown} of the {num(total, 0)} {noun} are listed."] if shown < total else []


def _headers(heading: str, names: Sequence[str]) -> Column:
    return Column(heading, list(names), names_rows=True)
