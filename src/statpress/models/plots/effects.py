"""A model's predictions drawn over its data: a curve for each group, or the groups' means."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from statpress.errors import StatpressError, suggest
from statpress.exhibits.marks import Band, Line, Mark, Points, Whiskers, series_style
from statpress.exhibits.numbers import counted, listed, plain, sig
from statpress.exhibits.plots.plot import Panel, Plot
from statpress.models.formula.design import CURVE_POINTS
from statpress.models.formula.encoding import level_text
from statpress.models.plots.groups import (
    MOST_NAMED,
    Group,
    level_names,
    one_group,
    scatter,
    split,
    strips,
)
from statpress.numerics.arrays import Floats


@dataclass(frozen=True, eq=False)
class Effects:
    """What a plot needs of a model.

    `inputs` has its predictors' columns at the rows of `response`; `factors` names those that it
    takes as categories. For other such rows, `predict` returns the fitted values and, if there is
    an `interval` to name, its two ends, as the rows of an array.
    """

    inputs: pd.DataFrame
    factors: frozenset[str]
    response: Floats
    response_name: str
    method: str
    predict: Callable[[pd.DataFrame], Floats]
    interval: str = ""

    @property
    def numeric(self) -> list[str]:
        return [name for name in self.inputs.columns if name not in self.factors]

    @property
    def is_whole_in_one_plot(self) -> bool:
        """Whether one axis and the colours show every predictor."""
        count = len(self.inputs.columns)
        return 1 <= count <= 2 and len(self.numeric) <= 1

    def curve(self) -> Plot | None:
        """Draw the fit, if its only predictor is a number."""
        return self.plot() if len(self.numeric) == self.inputs.shape[1] == 1 else None

    def plot(self, x: str | None = None, by: str | None = None) -> Plot:
        """Draw the fit along `x` for each group of `by`, with other predictors held constant."""
        for name in filter(None, [x, by]):
            if name not in self.inputs:
                cause = f"{name!r} is not one of the model's predictors"
                raise StatpressError(cause, suggest(name, self.inputs) or "add it to the formula")
        others = [name for name in [*self.numeric, *self.inputs] if name != by]
        if not others or x == by is not None:
            x, by = by, None
        x = x or others[0]
        if by is None and len(rest := self.inputs.columns.drop(x)) == 1 and rest[0] in self.factors:
            by = rest[0]
        held = {name: self._typical(name) for name in self.inputs.columns if name not in (x, by)}
        groups = split(self.inputs[by], by) if by else one_group(len(self.response))
        fixed = [held | ({by: group.level} if by else {}) for group in groups]
        is_curve = x not in self.factors and bool(others)
        draw = self._curves if is_curve else self._means
        marks, names, facts = draw(x, groups, fixed)
        at = [
            f"{k} = {level_text(v) if k in self.factors else plain(v, 4)}" for k, v in held.items()
        ]
        note = f"Fitted at {listed(at, 'and')}" if held else ""
        spread = f" and its {self.interval} {'band' if is_curve else 'intervals'}"
        alt = (
            f"{self.response_name} against {x} for {counted(len(self.response), 'row')}, "
            f"with the {uncapitalised(self.method)} fit{spread if self.interval else ''}. {facts}"
        )
        panel = Panel(marks, x_label=x, y_label=self.response_name, x_names=names, note=note)
        return Plot([panel], f"{alt} {note}." if note else alt)

    def _typical(self, name: str) -> Any:
        values = self.inputs[name]
        return values.mode().iloc[0] if name in self.factors else values.median()

    def _at(self, varied: Mapping[str, Any], fixed: Mapping[str, Any]) -> Floats:
        rows = pd.DataFrame({**varied, **fixed})[self.inputs.columns]
        rows = rows.astype({name: self.inputs[name].dtype for name in self.factors})
        return np.atleast_2d(self.predict(rows))

    def _curves(
        self, name: str, groups: list[Group], fixed: list[dict[str, Any]]
    ) -> tuple[list[Mark], list[str], str]:
        x = self.inputs[name].to_numpy(dtype=float)
        bands: list[Mark] = []
        lines: list[Mark] = []
        facts = []
        for group, own in zip(groups, fixed, strict=True):
            grid = np.linspace(x[group.rows].min(), x[group.rows].max(), CURVE_POINTS)
            y, *ends = self._at({name: grid}, own)
            style = group.style() if group.label else {"colour": "orange", "label": self.method}
            if ends:
                label = ": ".join(filter(None, [group.label, f"{self.interval} band"]))
                bands.append(Band(grid, *ends, **style | {"label": label}))
            lines.append(Line(grid, y, dash=series_style(group.place)[1], **style))
            facts.append(
                f"{f'For {group.label}, it' if group.label else 'It'} goes from {sig(y[0])} at "
                f"{name} = {plain(grid[0], 4)} to {sig(y[-1])} at {plain(grid[-1], 4)}."
            )
        points = [scatter(x, self.response, g, label=g.label or "Observed") for g in groups]
        return [*bands, *points, *lines], [], " ".join(facts)

    def _means(
        self, name: str, groups: list[Group], fixed: list[dict[str, Any]]
    ) -> tuple[list[Mark], list[str], str]:
        across = split(self.inputs[name], name, MOST_NAMED)
        names, facts = level_names(across), []
        marks = strips(
            self.response, across, [g._replace(label=g.label or "Observed") for g in groups]
        )
        for group, own in zip(groups, fixed, strict=True):
            y, *ends = self._at({name: [column.level for column in across]}, own)
            x = np.arange(len(across)) + group.shift
            style = group.style() if group.label else {"colour": "orange"}
            if ends:
                label = ": ".join(filter(None, [group.label, f"{self.interval} interval"]))
                marks.append(Whiskers(x, *ends, **style | {"label": label}))
            label = ": ".join(filter(None, [group.label, "Fitted"]))
            marks.append(Points(x, y, 11, "diamond", **style | {"label": label}))
            values = listed([f"{sig(v)} for {n}" for v, n in zip(y, names, strict=True)], "and")
            facts.append(f"{f'For {group.label}, it' if group.label else 'It'} is {values}.")
        return marks, names, " ".join(facts)


def uncapitalised(method: str) -> str:
    """Write a method's name for the middle of a sentence. Names of people and classes stay."""
    is_name = method.startswith("Poisson") or not method.split()[0][1:].islower()
    return method if is_name else method[0].lower() + method[1:]
