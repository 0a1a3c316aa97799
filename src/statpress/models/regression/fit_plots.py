"""Plots of one fit: against its data, and the four that check least squares' assumptions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from statpress.exhibits.marks import Band, Colour, Line, Mark, Note, Points, Rule, series_style
from statpress.exhibits.numbers import counted, num, plain, sig
from statpress.exhibits.plots.plot import Panel, Plot
from statpress.exhibits.plots.thinning import MOST_DOTS, lowest
from statpress.models.formula.columns import holds_truths, name_rows
from statpress.models.formula.design import Design
from statpress.models.formula.transforms import FACTOR_FUNCTIONS
from statpress.models.plots.effects import Effects, uncapitalised
from statpress.models.plots.groups import scatter
from statpress.models.regression.inference import level_name
from statpress.numerics.arrays import Floats

BANDS = ("confidence", "prediction", "both")
NAMED_POINTS, INFLUENTIAL_POINTS = 2, 20


def curve_plot(
    design: Design,
    predict: Callable[[Floats], Floats],
    method: str,
    bands: Sequence[Mark] = (),
) -> Plot:
    """Plots the data against its one predictor, with the fitted curve over any `bands`."""
    (name,) = design.formula.inputs
    x, matrix = design.curve()
    y = predict(matrix)
    marks = [
        *bands,
        scatter(design.columns[name], design.response, label="Observed"),
        Line(x, y, colour="orange", label=method),
    ]
    alt = (
        f"{design.response_name} against {name} for {counted(design.n, 'row')}. "
        f"The {method.lower()} fit goes from {sig(y[0])} at {name} = {plain(x[0], 4)} "
        f"to {sig(y[-1])} at {plain(x[-1], 4)}{_turn(x, y)}."
    )
    alt += "".join(f" Around it lies the {band.label}." for band in bands)
    return Plot([Panel(marks, x_label=name, y_label=design.response_name)], alt)


def band_plot(
    design: Design,
    method: str,
    band: str,
    level: float,
    intervals: Callable[[Floats, float], dict[str, Floats]],
    weighted: bool,
) -> Plot:
    """Plots a fitted curve in its confidence band, its prediction band or both."""
    x, matrix = design.curve()
    ends = intervals(matrix, level)
    bands = []
    for kind in ("prediction", "confidence") if band == "both" else (band,):
        key, label = kind[:4], f"{level_name(level)} {kind} band"
        label += " at weight 1" if weighted and key == "pred" else ""
        colour: Colour = "grey" if key == "pred" else "orange"
        bands.append(Band(x, ends[f"{key}_low"], ends[f"{key}_high"], colour=colour, label=label))
    return curve_plot(design, lambda _: ends["fitted"], method, bands)


def design_effects(
    design: Design, method: str, predict: Callable[[Floats], Floats], interval: str = ""
) -> Effects:
    """Describes a model of this design for plotting. `predict` takes rows of its matrix."""
    names, frame = design.formula.inputs, design.frame.rename(columns=str)
    inputs = frame[names].iloc[design.kept]
    factors = {name for name in names if not isinstance(design.columns[name], np.ndarray)}
    factors |= {name for name in names if holds_truths(frame, name)}
    for variable in design.formula.variables:
        if variable.function in FACTOR_FUNCTIONS:
            factors.update(variable.columns)
    return Effects(
        inputs,
        frozenset(factors),
        design.response,
        design.response_name,
        method,
        lambda rows: predict(design.matrix_for(rows)),
        interval,
    )


def overlaid_curves(curves: Mapping[str, Plot]) -> Plot:
    """Plots the lines of several `curve_plot`s, over the points of them all."""
    panels = {name: plot.panels[0] for name, plot in curves.items()}
    scatters = [mark for each in panels.values() for mark in each.marks if isinstance(mark, Points)]
    # A point that several fits share is drawn as often as any one of them has it.
    places = (pd.Series(np.ravel(s.x) + 1j * np.ravel(s.y)) for s in scatters)
    counts = pd.concat([each.value_counts(sort=False) for each in places], axis=1, sort=False)
    points = np.repeat(counts.index.to_numpy(), np.nanmax(counts, axis=1).astype(int))
    marks: list[Mark] = [scatter(points.real, points.imag, label="Observed", colour="grey")]
    for place, (name, panel) in enumerate(panels.items()):
        colour, dash = series_style(place)
        lines = [mark for mark in panel.marks if isinstance(mark, Line)]
        marks += [replace(line, colour=colour, dash=dash, label=name) for line in lines]
    alt = " ".join(f"{name}: {plot.alt}" for name, plot in curves.items())
    return Plot([replace(panel, marks=marks)], alt)


def observed_against_fitted(
    observed: "pd.Series[float]", fitted: Floats, method: str, axis: str = "Fitted"
) -> Plot:
    """Plots the response against its predictions, for a fit with several predictors."""
    y, name = observed.to_numpy(dtype=float), observed.name
    ends = [min(y.min(), fitted.min()), max(y.max(), fitted.max())]
    marks = [
        Line(ends, ends, colour="grey", dash="dashed", width=1.5, label="Perfect fit"),
        scatter(fitted, y, label="Observed"),
    ]
    worst = int(np.abs(y - fitted).argmax())
    alt = (
        f"Observed {name} against the {uncapitalised(method)} fit, for {counted(len(y), 'row')}. "
        f"The largest miss is {sig(abs(y - fitted)[worst])}, "
        f"in {name_rows([observed.index[worst]])}."
    )
    return Plot([Panel(marks, x_label=f"{axis} {name}", y_label=f"Observed {name}")], alt)


def diagnostic_plots(rows: pd.DataFrame) -> Plot:
    """Plots the four diagnostics, from each row's fitted value, residuals and influence."""
    judged = rows.dropna()
    fitted, residual, standard, leverage, cooks = (
        judged[name].to_numpy()
        for name in ("fitted", "residual", "standardized", "leverage", "cooks_distance")
    )
    labels, size = judged.index, np.abs(standard)
    quantiles = _normal_scores(standard)
    ends = [quantiles.min(), quantiles.max()]
    zero = Rule(y=0, colour="grey")
    panels = [
        Panel(
            [zero, *_named_scatter(fitted, residual, np.abs(residual), judged)],
            title="Residuals against fitted values",
            x_label="Fitted value",
            y_label="Residual",
        ),
        Panel(
            [
                Line(ends, ends, colour="grey", dash="dashed", width=1.2),
                *_named_scatter(quantiles, standard, size, judged),
            ],
            title="Normal quantiles",
            x_label="Expected if normal",
            y_label="Standardised residual",
        ),
        Panel(
            _named_scatter(fitted, np.sqrt(size), size, judged),
            title="Spread against fitted values",
            x_label="Fitted value",
            y_label="√|standardised residual|",
            y_limits=(0, None),
        ),
        Panel(
            [zero, *_named_scatter(leverage, standard, cooks, judged)],
            title="Residuals against leverage",
            x_label="Leverage",
            y_label="Standardised residual",
            x_limits=(0, None),
        ),
    ]
    largest, strongest = int(size.argmax()), int(cooks.argmax())
    alt = (
        f"Four diagnostic plots for {counted(len(judged), 'row')}: residuals against fitted "
        "values, against normal quantiles, their spread, and against leverage. The largest "
        f"standardised residual is {num(standard[largest])}, in {name_rows([labels[largest]])}; "
        f"the largest Cook's distance is {sig(cooks.max())}, in {name_rows([labels[strongest]])}."
    )
    plot = Plot(panels, alt)
    if len(exact := rows[rows.isna().any(axis=1)]):
        label = f"Leverage 1, so in the first panel only: {counted(len(exact), 'row')}"
        squares = Points(exact["fitted"], exact["residual"], shape="square", label=label)
        plot = replace(plot.adding(replace(squares, colour="green")), alt=f"{alt} {label}.")
    return plot


def _named_scatter(x: Floats, y: Floats, rank: Floats, rows: pd.DataFrame) -> list[Mark]:
    """Draws the points, and names the highest ranked unless one name would cover another."""
    notes: list[Note] = []
    for row in lowest(-rank, NAMED_POINTS):
        if not any(
            abs(x[row] - note.x) <= np.ptp(x) / 4 and abs(y[row] - note.y) <= np.ptp(y) / 12
            for note in notes
        ):
            notes.append(Note(x[row], y[row], str(rows.index[row]), colour="ink"))
    if len(x) <= MOST_DOTS:
        return [scatter(x, y), *notes]
    # An influential row may lie where the others are shown only by their density.
    top = lowest(-rows["cooks_distance"].to_numpy(), INFLUENTIAL_POINTS)
    label = f"The {INFLUENTIAL_POINTS} rows with the largest Cook's distance"
    rings = Points(x[top], y[top], size=7, shape="ring", colour="orange", label=label)
    return [scatter(x, y), rings, *notes]


def _normal_scores(values: Floats) -> Floats:
    """Returns the normal quantile for each value's rank, as R's qqnorm places them."""
    from scipy.special import ndtri

    offset = 3 / 8 if len(values) <= 10 else 1 / 2
    ranks = values.argsort(kind="stable").argsort() + 1
    return np.asarray(ndtri((ranks - offset) / (len(values) + 1 - 2 * offset)))


def _turn(x: Floats, y: Floats) -> str:
    for kind, at in (("peak", y.argmax()), ("trough", y.argmin())):
        if min(abs(y[at] - y[0]), abs(y[at] - y[-1])) > 0.01 * np.ptp(y):
            return f", with a {kind} of {sig(y[at])} near {sig(x[at])}"
    return ""
