"""A plot is given every row and curve, or says on an axis what it leaves out."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import statpress as sp
from statpress.exhibits.marks import Band, Fan, Points, Rule
from statpress.exhibits.plots.legend import legend_entries
from tests.models.regression_data import survey

WITH_ZERO = [0, 0.1, 1, 10, 100]


def marks_of(plot, kind):
    return [mark for panel in plot.panels for mark in panel.marks if isinstance(mark, kind)]


def test_resampling_draws_every_row_and_fit():
    plot = sp.resample("y ~ a", survey(1500), n=10, draws=1200).plot()
    assert len(marks_of(plot, Fan)[0].ys) == 1200
    assert [len(mark.x) for mark in marks_of(plot, Points)] == [1500, 1200, 1]


def test_resampling_counts_the_terms_that_it_leaves_out():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 11))).add_prefix("x")
    assert "8 of 10 terms" in sp.resample("x0 ~ .", data, 30, 20).plot().panels[-1].x_label


@pytest.mark.parametrize("formula", ["y ~ a", "y ~ a + b"])
def test_a_bootstrap_has_no_population(formula):
    boot = sp.resample(formula, survey(), draws=20, replace=True)
    plot = boot.plot()
    labels = [mark.label for panel in plot.panels for mark in panel.marks]
    assert "population" not in " ".join([repr(boot), plot.alt, *labels]).lower()
    assert "Population" in repr(sp.resample(formula, survey(), 10, 20))


def test_every_penalty_has_its_standard_error():
    (band,) = marks_of(sp.cross_validate("y ~ a + b", survey(), l2="auto").plot(), Band)
    assert len(band.x) == 100


def test_a_log_axis_does_not_lose_a_penalty_of_zero():
    assert "0 is not shown" in sp.ridge_path("y ~ a", survey(), WITH_ZERO).plot().panels[0].x_label
    found = sp.cross_validate(["y ~ a", "y ~ a + b"], survey(), l2=WITH_ZERO)
    levels = {rule.y for rule in marks_of(found.plot("curve"), Rule)}
    assert set(found.table.query("l2 == 0")["mse"]) <= levels


GAPPY = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6], "y": [2, 4, None, 4, 5, 9], "g": list("ababab")})


@pytest.mark.parametrize(
    "draw",
    [
        lambda: sp.ols("y ~ x", GAPPY).plot(),
        lambda: sp.ols("y ~ x", GAPPY).plot("both"),
        lambda: sp.ols("y ~ x + g", GAPPY).plot(by="g"),
        lambda: sp.ols("y ~ x", GAPPY).diagnostics(),
        lambda: sp.ridge("y ~ x", GAPPY, 1).plot(),
        lambda: sp.histogram(GAPPY["y"]).plot(),
        lambda: sp.plot("y", GAPPY),
        lambda: sp.result(smf.ols("y ~ x", GAPPY).fit()).plot(),
    ],
)
def test_a_row_dropped_for_a_missing_value_is_counted_once(draw):
    plot, note = draw(), "Not shown, for a missing value: 1 row"
    assert [text for text, _ in legend_entries(plot)].count(note) == plot.alt.count(note) == 1
