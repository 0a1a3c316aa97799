"""The bias and variance of any estimator's predictions, over many samples of a population.

Each row is predicted by the samples that left it out. Over those, its mean squared error is
(y - mean prediction)² + the predictions' variance. The first part is bias² and noise together,
unless the row's true mean is known.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from statpress.errors import StatpressError
from statpress.exhibits.marks import Fan, Line, Mark, Rule, series_style
from statpress.exhibits.numbers import counted, listed, num, sig
from statpress.exhibits.plots.plot import Panel, Plot
from statpress.exhibits.result import Result
from statpress.exhibits.table import Column, FormattedTable
from statpress.models.adapters.scikit_learn import estimator_name, features
from statpress.models.arguments import check_choice
from statpress.models.formula.design import Design
from statpress.models.formula.encoding import level_text
from statpress.models.plots.grids import axis_column, axis_places, point_name
from statpress.models.plots.groups import scatter
from statpress.models.regression.inference import estimate
from statpress.models.simulation.simulated import histogram_of
from statpress.models.validation.estimators import EstimatorGrid, grid_table
from statpress.models.validation.grid_display import GridScores, grid_plot
from statpress.numerics.arrays import Floats, Indices, spaced

# More fits than this blur a fan of steps, and more panels than this crowd a page.
MOST_CURVES, MOST_PANELS = 40, 6


def resample_estimator(
    design: Design, grid: EstimatorGrid, rows: Indices, replace: bool, truth: Any = None
) -> "EstimatorResampling":
    """Fit each point of the grid to each row of `rows`, and score it on the population."""
    y, inputs = design.response, grid.inputs(design, design.matrix)
    observed = np.eye(len(design.classes))[y.astype(int)] if design.classes else y[:, None]
    if truth is not None and (not isinstance(truth, np.ndarray) or len(design.classes) > 2):
        hint = "give each row's true mean, or its probability of the second of two classes"
        raise StatpressError("truth is not one column of numbers for this response", hint)
    points = range(len(grid.points))
    counts, misses = np.zeros(design.n), np.zeros((2, len(points), *observed.shape))
    inside, outside = np.full((2, len(rows), len(points)), np.nan)
    lost = np.zeros((len(points), design.n))
    for draw, sample in enumerate(rows):
        others = np.setdiff1d(np.arange(design.n), sample)
        counts[others] += 1
        for point in points:
            predicted = grid.predicted(
                design, grid.fitted(design, inputs, sample, point), inputs, point
            )
            losses, miss = grid.loss.of_rows(y, predicted), (predicted - observed)[others]
            inside[draw, point] = losses[sample].mean()
            outside[draw, point] = losses[others].mean() if len(others) else np.nan
            lost[point, others] += losses[others]
            misses[:, point, others] += [miss, miss**2]
    if not (seen := counts > 0).any():
        cause = "every sample takes all the rows, so there are none outside it to predict"
        raise StatpressError(cause, "draw smaller samples")

    def mean_over_rows(squares: Floats) -> Floats:
        # Halved as the loss is, so that two classes count as one probability.
        return np.asarray(squares.sum(axis=-1).mean(axis=-1) / (2 if design.classes else 1))

    mean, square = misses[:, :, seen] / counts[seen, None]
    parts = {"bias2_noise": mean_over_rows(mean**2)}
    if truth is not None:
        exact = np.column_stack([1 - truth, truth] if design.classes else [truth])
        noise = (observed - exact)[seen]
        parts = {"bias2": mean_over_rows((mean + noise) ** 2), "noise": mean_over_rows(noise**2)}
    parts["variance"] = mean_over_rows(np.maximum(square - mean**2, 0))
    by_row = lost[:, seen] / counts[seen]
    parts |= {"error_inside": inside.mean(axis=0), "error_outside": by_row.mean(axis=1)}
    parts["se"] = np.nanstd(outside, axis=0) / np.sqrt(max(1, len(rows) - 1))
    return EstimatorResampling(design, grid, rows, replace, parts, inside, outside)


@dataclass(frozen=True, eq=False, repr=False)
class EstimatorResampling(Result):
    """An estimator's errors over many samples, with a row of `table` for each point of its grid."""

    _design: Design
    _grid: EstimatorGrid
    _rows: Indices
    replace: bool
    _parts: dict[str, Floats]
    _inside: Floats
    _outside: Floats

    @property
    def n(self) -> int:
        return int(self._rows.shape[1])

    @property
    def draws(self) -> int:
        return len(self._rows)

    @property
    def rows(self) -> Indices:
        """Each draw's positions in the population's table, for `population.iloc`."""
        return self._design.kept[self._rows]

    @property
    def table(self) -> pd.DataFrame:
        """The grid's columns, the parts of the squared error, and the mean loss in and outside."""
        return grid_table(self._grid.axes).assign(**self._parts)

    @property
    def best(self) -> "pd.Series[Any]":
        """The row of `table` with the lowest error outside the samples."""
        return self.table.astype(object).iloc[self._scores.best]

    @property
    def one_se(self) -> "pd.Series[Any]":
        """The simplest within one standard error of it. More draws make that error smaller."""
        return self.table.astype(object).iloc[self._scores.one_se]

    @property
    def error_inside(self) -> pd.DataFrame:
        """Each draw's mean loss on its own rows, with a column for each row of `table`."""
        return pd.DataFrame(self._inside, copy=True).rename_axis("draw")

    @property
    def error_outside(self) -> pd.DataFrame:
        return pd.DataFrame(self._outside, copy=True).rename_axis("draw")

    def tidy(self) -> pd.DataFrame:
        return self.table

    def summary(self) -> FormattedTable:
        design, frame, scores = self._design, self.table, self._scores
        columns = [axis_column(name, frame[name].tolist()) for name in self._grid.axes]
        columns += [Column(h, [*map(estimate, frame[k])], True) for k, h in self._headings.items()]
        notes = [
            f"{'Original data' if self.replace else 'Population'}: {design.rows_note} "
            "Bias and variance are of the predictions for the rows outside each sample."
        ]
        if design.classes:
            kind = "votes for a class" if self._grid.loss.name == "0-1" else "probabilities"
            notes[0] += f" Those are {kind}."
        if several := len(frame) > 1:
            notes.append(f"The lowest error outside (marked) is at {scores.name(scores.best)}.")
        title = (
            f"{estimator_name(self._grid.model)} fits of {design.formula.text} to {self._samples}, "
            f"drawn {'with' if self.replace else 'without'} replacement"
        )
        marked = frozenset([(scores.best, len(columns) - 1)] if several else [])
        return FormattedTable(columns, title, notes, marked)

    def plot(self, kind: Literal["parts", "fits", "errors"] | None = None) -> Plot:
        """Draw the "parts" of the error along the grid, the "fits", or the "errors" outside.

        By default it is the first that there can be: parts need one setting that varies, and fits
        one numeric predictor.
        """
        possible = {
            "parts": len(self._scores.varying) == 1,
            "fits": self._design.only_predictor and len(self._design.classes) <= 2,
            "errors": True,
        }
        first = next(name for name, can in possible.items() if can)
        chosen: str = kind or first
        check_choice(chosen, possible, "plot")
        if not possible[chosen]:
            needs = "one setting that varies" if chosen == "parts" else "one numeric predictor"
            raise StatpressError(f"a plot of the {chosen} needs {needs}", 'use plot("errors")')
        if chosen == "errors" and self._scores.varying:
            return grid_plot(self._scores, self._samples, None)
        plots = {"parts": self._parts_plot, "fits": self._fans, "errors": self._errors_plot}
        return plots[chosen]()

    @property
    def _samples(self) -> str:
        return f"{counted(self.draws, 'sample')} of {num(self.n, 0)}"

    @property
    def _headings(self) -> dict[str, str]:
        loss = self._grid.loss.heading
        loss = loss[0].upper() + loss[1:]
        headings = {"bias2_noise": "Bias² + noise", "bias2": "Bias²", "variance": "Variance"}
        headings |= {"noise": "Noise", "error_inside": f"{loss} inside"}
        headings["error_outside"] = f"{loss} outside"
        return {name: heading for name, heading in headings.items() if name in self._parts}

    @cached_property
    def _scores(self) -> GridScores:
        means, se, known = self._parts["error_outside"], self._parts["se"], self._grid.simplicity()
        best = int(means.argmin())
        simplicity = self._parts["error_inside"] if known is None else known
        one_se = int(np.where(means <= means[best] + se[best], simplicity, -np.inf).argmax())
        return GridScores(self._grid.axes, means, se, best, one_se, self._grid.loss)

    def _parts_plot(self) -> Plot:
        ((name, values),) = self._scores.varying.items()
        x, order, log, names = axis_places(values, name, with_zero=True)
        frame, marks, facts = self.table, [], []
        shown = {key: text for key, text in self._headings.items() if key != "error_inside"}
        for place, (key, heading) in enumerate(shown.items()):
            y, (colour, dash) = frame[key].to_numpy()[order], series_style(place)
            colour, dash = ("ink", "solid") if key == "error_outside" else (colour, dash)
            marks.append(Line(x[order], y, dash=dash, colour=colour, label=heading))
            facts.append(f"{heading} goes from {sig(y[0])} to {sig(y[-1])}.")
        alt = (
            f"The error in {self._samples}, and its parts, along {name}. {' '.join(facts)} "
            f"The error is lowest at {self._scores.name(self._scores.best)}."
        )
        label = "Mean squared error" if self._grid.loss.name == "squared" else "Error"
        panel = Panel(
            marks, x_label=name, y_label=label, x_log=log, x_names=names, y_limits=(0, None)
        )
        return Plot([panel], alt)

    def _fans(self) -> Plot:
        design, grid = self._design, self._grid
        name, (x, matrix) = design.formula.inputs[0], design.curve()
        inputs = grid.inputs(design, design.matrix)
        new = features(grid.model, design, matrix, pd.DataFrame({name: x}))
        samples = self._rows[:MOST_CURVES]
        points = spaced(len(grid.points), MOST_PANELS)
        y_label = design.response_name
        if design.classes:
            y_label = f"P({y_label} = {level_text(design.classes[-1])})"
        panels, spreads = [], []
        for point in points:
            fits = (grid.fitted(design, inputs, rows, point) for rows in samples)
            ys = np.array([grid.predicted(design, fit, new, point)[:, -1] for fit in fits])
            marks = [
                scatter(
                    design.columns[name], design.response, colour="ink", size=3.5, label="All rows"
                ),
                Fan(x, ys, opacity=0.6, label=f"Fits to {len(samples)} of the {self._samples}"),
                Line(x, ys.mean(axis=0), colour="orange", label="Their mean"),
            ]
            title = point_name(grid.points[point])
            panels.append(Panel(marks, x_label=name, y_label=y_label, title=title))
            spreads.append(f"{sig(ys.std(axis=0).mean())}{title and f' at {title}'}")
        if len(points) < len(grid.points):
            note = f"{len(points)} of the grid's {len(grid.points)} points are shown"
            panels[0] = replace(panels[0], note=note)
        alt = (
            f"Fits of {design.response_name} on {name} to {counted(len(samples), 'sample')} of "
            f"{num(self.n, 0)}. Their standard deviation averages {listed(spreads, 'and')}."
        )
        return Plot(panels, alt)

    def _errors_plot(self) -> Plot:
        errors = self._outside[np.isfinite(self._outside)]
        inside = float(self._parts["error_inside"][0])
        heading = self._headings["error_outside"]
        marks: list[Mark] = [
            histogram_of(errors, self._samples),
            Rule(x=inside, colour="orange", label="Mean inside the samples"),
        ]
        alt = (
            f"A histogram of the {self._grid.loss.phrase} outside each of {self._samples}. It "
            f"averages {sig(errors.mean())}, against {sig(inside)} inside."
        )
        return Plot([Panel(marks, x_label=heading, y_label="Samples")], alt)
