"""Names from data show as typed. Only a label that the author writes is TeX."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression, LogisticRegression

import statpress as sp
from statpress.exhibits.plots.data_table import data_tables

X = "$x^2$"
RNG = np.random.default_rng(0)
DATA = pd.DataFrame(
    {X: RNG.normal(size=12), "y": RNG.normal(size=12), "g": [X, "Cost in $ (from $5)"] * 6},
    index=[f"{X} {row}" for row in range(12)],
)
FORMULA = f"y ~ `{X}`"
PLOTS = {
    "scatter": lambda: sp.plot(FORMULA, DATA, by="g"),
    "boxes": lambda: sp.plot("y ~ g", DATA),
    "bars": lambda: sp.plot("g ~ h", DATA.assign(h=DATA["g"]), by="g"),
    "ols": lambda: sp.ols(FORMULA, DATA).plot("both"),
    "groups": lambda: sp.ols("y ~ g", DATA).plot(),
    "diagnostics": lambda: sp.ols(FORMULA, DATA).diagnostics(),
    "compare": lambda: sp.compare(sp.ols(FORMULA, DATA), sp.ridge(FORMULA, DATA, 1)).plot(),
    "path": lambda: sp.lasso_path(FORMULA, DATA).plot(),
    "validate": lambda: sp.cross_validate(f"`{X}` ~ y", DATA).plot(),
    "resample": lambda: sp.resample(FORMULA, DATA, n=5, draws=20).plot(),
    "kde": lambda: sp.kde(DATA[X]).plot(),
    "bootstrap": lambda: sp.bootstrap(DATA[X], seed=0).plot(),
    "permute": lambda: sp.permute("y ~ g", DATA, seed=0).plot(),
    "anova": lambda: sp.anova(sp.ols(FORMULA, DATA)).plot(),
    "statsmodels": lambda: sp.result(sm.OLS(DATA["y"], DATA[[X]]).fit()).plot(),
    "terms": lambda: sp.result(LinearRegression().fit(DATA[[X]], DATA["y"])).plot(),
    "classes": lambda: sp.result(
        LogisticRegression().fit(DATA[["y"]], DATA["g"]), DATA[["y"]], DATA["g"]
    ).plot(),
    "own bars": lambda: sp.Plot([sp.Panel([sp.marks.Bars(DATA["g"], DATA["y"])])], ""),
    "own line": lambda: sp.Plot([sp.Panel([sp.marks.Line([0], [0], label=X, tex=False)])], ""),
}


def texts(plot):
    return repr([plot, plot.panels, data_tables(plot)])


@pytest.mark.parametrize("make", PLOTS.values(), ids=PLOTS)
def test_a_name_from_data_is_not_tex_even_in_a_copy(make):
    changed = make().labelled(title=r"$\beta_1$").adding(sp.marks.Rule(y=0, label="$y^3$"))
    shown = texts(sp.slider(lambda _: sp.beside(changed, changed), [1], label="k").frames[0])
    assert X in shown and "x²" not in shown
    assert "β₁" in shown and "y³" in shown


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (X, "x²"),
        (r"Slope $\beta_1$", "Slope β₁"),
        *((text, text) for text in ["Cost in $ (from $5)", "$5 to $10", r"$\nope$"]),
    ],
)
def test_an_authors_label_is_tex_unless_its_dollars_are_money(typed, shown):
    bars = sp.marks.Bars([typed], [1], label=typed)
    plot = sp.Plot([sp.Panel([bars], x_label=typed)], typed)
    fits = sp.compare({typed: sp.ols(FORMULA, DATA)}).plot()
    found = {*bars.names, bars.label, plot.panels[0].x_label, plot.alt}
    assert found == {fits.panels[0].marks[-1].label} == {shown}
