"""Tables and plots of the errors over a grid, with the lowest and the one-SE choice marked."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from statpress.errors import StatpressError
from statpress.exhibits.marks import (
    Band,
    Bars,
    Heatmap,
    Line,
    Mark,
    Points,
    Rule,
    Whiskers,
    series_style,
)
from statpress.exhibits.numbers import listed, num, sig
from statpress.exhibits.plots.plot import Panel, Plot
from statpress.exhibits.table import Column, FormattedTable
from statpress.models.arguments import check_choice
from statpress.models.plots.grids import axis_column, axis_places, point_name, value_name
from statpress.models.validation.losses import Loss
from statpress.numerics.arrays import Floats, Indices, spaced

MOST_ROWS = 20
MOST_COLUMNS = 8
MOST_WHISKERS = 34


@dataclass(frozen=True, eq=False)
class GridScores:
    """The mean `loss` and its SE at each combination of `axes`, the last varying fastest.

    `best` and `one_se` are positions, and `sizes` counts each formula's coefficients.
    """

    axes: Mapping[str, list[Any]]
    means: Floats
    se: Floats
    best: int
    one_se: int
    loss: Loss
    sizes: Sequence[int] = ()

    @property
    def varying(self) -> dict[str, list[Any]]:
        return {name: values for name, values in self.axes.items() if len(values) > 1}

    @property
    def heading(self) -> str:
        return f"Held-out {self.loss.heading}"

    def name(self, point: int) -> str:
        return point_name(
            dict(zip(self.axes, list(product(*self.axes.values()))[point], strict=True))
        )

    def places(self, name: str) -> Indices:
        """Each point's position along one axis."""
        shape = [len(values) for values in self.axes.values()]
        return np.unravel_index(np.arange(len(self.means)), shape)[list(self.axes).index(name)]


def grid_summary(
    scores: GridScores, title: str, method: str, training: Floats | None, edges: Mapping[str, str]
) -> FormattedTable:
    shown = _two_way_table(scores) if len(scores.varying) == 2 else _long_table(scores, training)
    notes, best = [method], scores.best
    if len(scores.means) > 1:
        notes.append(
            f"The lowest error (marked) is {sig(scores.means[best], 4)}, with standard error "
            f"{sig(scores.se[best])}, at {scores.name(best)}."
        )
        notes.append(
            "No simpler choice is within one standard error of it."
            if scores.one_se == best
            else f"The simplest choice within one standard error is {scores.name(scores.one_se)}."
        )
    if edges:
        further = listed((f"a {way} {name}" for name, way in edges.items()), "and")
        notes.append(f"The lowest error lies on an edge of the grid: try {further}.")
    return replace(shown, title=title, notes=[*shown.notes, *notes])


def grid_plot(scores: GridScores, scheme: str, kind: str | None) -> Plot:
    axes, best = scores.varying, scores.best
    check_choice(kind or "curve", ("curve", "heatmap"), "plot")
    if kind == "heatmap" and len(axes) != 2:
        raise StatpressError("a heat map needs a two-way grid", 'use kind="curve"')
    if len(axes) == 2 and kind != "curve":
        panel = _heat_map_panel(scores)
    else:
        panel = _formulas_panel(scores) if list(axes) == ["formula"] else _curves_panel(scores)
    alt = (
        f"{scheme}: {scores.loss.phrase} by {listed(axes, 'and')}. The lowest is "
        f"{sig(scores.means[best])}, with standard error {sig(scores.se[best])}, "
        f"at {scores.name(best)}; the highest is {sig(scores.means.max())}. "
        f"The simplest choice within one standard error is {scores.name(scores.one_se)}."
    )
    return Plot([panel], alt)


def _error_format(errors: Floats) -> Callable[[float], str]:
    """Decimals enough to tell the lowest error from its neighbours."""
    lowest = errors.min()
    if not 1e-4 < lowest <= errors.max() < 1e12:
        return lambda value: sig(value, 4)
    others = errors[errors > lowest * (1 + 1e-9)]
    gap = np.clip(others.min(initial=np.inf) - lowest, 1e-5 * lowest, 1e-3 * lowest)
    decimals = max(0, -int(np.floor(np.log10(gap))))
    return lambda value: num(value, decimals, group=errors.max() >= 1e4)


def _spaced(count: int, most: int, *including: int) -> Indices:
    return np.union1d(spaced(count, most), including)


def _two_way_table(scores: GridScores) -> FormattedTable:
    (down, row_values), (across, column_values) = scores.varying.items()
    means = scores.means.reshape(len(row_values), -1)
    best_row, best_column = divmod(scores.best, means.shape[1])
    rows = _spaced(len(row_values), MOST_ROWS, best_row)
    columns = _spaced(len(column_values), MOST_COLUMNS, best_column)
    write = _error_format(means[np.ix_(rows, columns)])
    shown = [axis_column(down, [row_values[row] for row in rows])]
    shown += [
        Column(value_name(column_values[at]), [*map(write, means[rows, at])], True, group=across)
        for at in columns
    ]
    marked = rows.tolist().index(best_row), 1 + columns.tolist().index(best_column)
    notes = [
        f"Each cell is a {scores.loss.phrase}.",
        *_omission_note(len(rows) * len(columns), means.size),
    ]
    return FormattedTable(shown, notes=[" ".join(notes)], marked=frozenset([marked]))


def _long_table(scores: GridScores, training: Floats | None) -> FormattedTable:
    count = len(scores.means)
    rows = _spaced(count, MOST_ROWS, scores.best, scores.one_se)
    errors = {scores.heading: scores.means, "SE": scores.se}
    errors |= {} if training is None else {f"Training {scores.loss.heading}": training}
    write = _error_format(scores.means[rows])
    shown = [
        axis_column(name, [values[at] for at in scores.places(name)[rows]])
        for name, values in scores.axes.items()
    ]
    shown += [Column(name, [*map(write, each[rows])], True) for name, each in errors.items()]
    marked = [(rows.tolist().index(scores.best), len(scores.axes))] if count > 1 else []
    return FormattedTable(shown, notes=_omission_note(len(rows), count), marked=frozenset(marked))


def _omission_note(shown: int, total: int) -> list[str]:
    return [f"Showing {shown} of the grid's {num(total, 0)} points."] if shown < total else []


def _heat_map_panel(scores: GridScores) -> Panel:
    (down, rows), (across, columns) = scores.varying.items()
    means = scores.means.reshape(len(rows), -1)
    write = _error_format(means)
    roomy = len(rows) <= 12 and len(columns) <= 6
    heat = Heatmap(
        means,
        [*map(value_name, rows)],
        [*map(value_name, columns)],
        texts=[[*map(write, row)] for row in means] if roomy else (),
        marked=[divmod(scores.best, len(columns))],
    )
    return Panel([heat], x_label=across, y_label=down, title=scores.heading)


def _formulas_panel(scores: GridScores) -> Panel:
    """Draw formulas' errors along an axis of size if their sizes differ; otherwise as bars."""
    sizes = np.array(scores.sizes)
    if len(set(sizes)) < len(sizes):
        names = [text.partition("~")[2].strip() for text in scores.axes["formula"]]
        return Panel([Bars(names, scores.means)], x_label=scores.heading)
    marks = _with_whiskers(scores, sizes, np.argsort(sizes))
    return _panel(scores, marks, "Number of coefficients", log=False)


def _curves_panel(scores: GridScores) -> Panel:
    axes, means = scores.varying, scores.means
    along = max((name for name in axes if name != "formula"), key=lambda name: len(axes[name]))
    places, order, log, names = axis_places(axes[along], along)
    x = places[scores.places(along)]
    others = {name: scores.places(name) for name in axes if name != along}
    if others:
        marks: list[Mark] = []
        for place, first in enumerate(np.flatnonzero(scores.places(along) == 0)):
            part = np.flatnonzero(np.all([at == at[first] for at in others.values()], axis=0))
            label = ", ".join(f"{k} = {value_name(axes[k][at[first]])}" for k, at in others.items())
            colour, dash = series_style(place)
            rows = part[order]
            marks.append(Line(x[rows], means[rows], colour=colour, dash=dash, label=label))
            for error in means[part[x[part] == 0]] if log else ():
                marks.append(
                    Rule(y=error, colour=colour, dash="dotted", label=f"{label}, {along} = 0")
                )
        marks += _choice_marks(scores, x, log)
    else:
        marks = _with_whiskers(scores, x, order)
        if len(order) < len(x):
            marks.append(
                Rule(y=means[x == 0][0], colour="green", dash="dotted", label=f"{along} = 0")
            )
    return replace(_panel(scores, marks, along, log), x_names=names)


def _with_whiskers(scores: GridScores, x: Any, order: Any) -> list[Mark]:
    means, se = scores.means, scores.se
    spread = Whiskers if len(order) <= MOST_WHISKERS else Band
    return [
        spread(x[order], (means - se)[order], (means + se)[order], colour="sky", label="± 1 SE"),
        Rule(y=means[scores.best] + se[scores.best], colour="grey", label="Lowest + 1 SE"),
        Line(x[order], means[order]),
        *_choice_marks(scores, x, log=len(order) < len(x)),
    ]


def _choice_marks(scores: GridScores, x: Any, log: bool) -> list[Mark]:
    best, one_se, means = scores.best, scores.one_se, scores.means
    lowest = Points([x[best]], [means[best]], 9, colour="orange", label="Lowest")
    simplest = Points([x[one_se]], [means[one_se]], 14, "ring", colour="ink", label="One-SE choice")
    # A log axis can't show a choice at zero, so its level stands for it.
    return [
        mark
        if not log or x[at] > 0
        else Rule(y=means[at], colour=mark.colour, label=f"{mark.label}, at 0")
        for at, mark in ((best, lowest), (one_se, simplest))
    ]


def _panel(scores: GridScores, marks: list[Mark], x_label: str, log: bool) -> Panel:
    means, se = scores.means, scores.se
    # One wild model would otherwise flatten all the others against the axis.
    y_log = bool(means.max() > 30 * means.min() and (means - se > 1e-3 * means).all())
    return Panel(marks, x_label=x_label, y_label=scores.heading, x_log=log, y_log=y_log)
