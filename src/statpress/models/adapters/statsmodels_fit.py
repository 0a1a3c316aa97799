"""statsmodels' linear, generalised linear, discrete, robust and mixed models."""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from statpress.errors import StatpressError
from statpress.exhibits.marks import Line
from statpress.exhibits.numbers import counted, listed, num, plain
from statpress.exhibits.plots.plot import Plot
from statpress.exhibits.table import FormattedTable
from statpress.models.adapters.coefficients import exponentiated, terms_plot
from statpress.models.adapters.statsmodels_checks import require_trusted
from statpress.models.arguments import check_choice, check_level
from statpress.models.formula.encoding import INTERCEPT, level_text
from statpress.models.plots.effects import Effects, uncapitalised
from statpress.models.regression.inference import (
    estimate,
    least_squares_notes,
    level_name,
    terms_table,
)
from statpress.models.regression.model import Likelihood, Model
from statpress.numerics.arrays import Floats

# Each model's name, and its family and link where it has no `family` to ask.
_MODELS = {
    "OLS": ("Least squares", "Gaussian", "Identity"),
    "WLS": ("Weighted least squares", "Gaussian", "Identity"),
    "GLS": ("Generalised least squares", "Gaussian", "Identity"),
    "RLM": ("Robust regression", "", "Identity"),
    "QuantReg": ("Quantile regression", "", "Identity"),
    "MixedLM": ("Mixed model", "Gaussian", "Identity"),
    "GLM": ("Generalised linear model", "", ""),
    "GEE": ("Generalised estimating equations", "", ""),
    "Logit": ("Logistic regression", "Binomial", "Logit"),
    "Probit": ("Probit regression", "Binomial", "Probit"),
    "Poisson": ("Poisson regression", "Poisson", "Log"),
    "NegativeBinomial": ("Negative binomial regression", "NegativeBinomial", "Log"),
    "NegativeBinomialP": ("Negative binomial regression", "NegativeBinomial", "Log"),
    "GeneralizedPoisson": ("Generalised Poisson regression", "NegativeBinomial", "Log"),
    "MNLogit": ("Multinomial logistic regression", "Categorical", "Logit"),
    "OrderedModel": ("Ordinal regression", "Categorical", ""),
    "ZeroInflatedPoisson": ("Zero-inflated Poisson regression", "Mixture", ""),
    "ZeroInflatedNegativeBinomialP": ("Zero-inflated negative binomial regression", "Mixture", ""),
}
_CEILINGS = {"Binomial": 1, "Poisson": math.inf, "NegativeBinomial": math.inf}
_DISCRETE = {*_CEILINGS, "Categorical", "Mixture"}


@dataclass(frozen=True, eq=False, repr=False)
class StatsmodelsFit(Model):
    """A statsmodels regression, which is kept as `fit`. With `ratios`, estimates are exp(β)."""

    fit: Any
    method: str
    family: str
    link: str
    ratios: bool = False

    @classmethod
    def read(cls, fit: Any) -> "StatsmodelsFit":
        model = fit.model
        if (kind := type(model).__name__) not in _MODELS or not hasattr(fit, "conf_int"):
            cause = f"statsmodels' {type(fit).__name__.removesuffix('Wrapper')} can't be shown"
            raise StatpressError(cause, "use its own .summary() or .params")
        method, family, link = _MODELS[kind]
        if kind in ("GLM", "GEE"):
            family, link = type(model.family).__name__, type(model.family.link).__name__
            link = link[0].upper() + link[1:]
            usual = [name for name, *own in _MODELS.values() if own == [family, link]]
            method = usual[0] if usual and kind == "GLM" and family != "Gaussian" else method
        elif kind == "OrderedModel" and model.distr.name == "logistic":
            link = "Logit"
        require_trusted(fit, _CEILINGS.get(family) if link != "Identity" else None)
        return cls(fit, method, family, link)

    def with_ratios(self) -> "StatsmodelsFit":
        if self.link not in ("Logit", "Log"):
            cause = f"the coefficients of {uncapitalised(self.method)} aren't logarithms of ratios"
            raise StatpressError(cause, "ratios need a logit or a log link")
        return replace(self, ratios=True)

    @property
    def formula(self) -> str:
        names = [name for name in self._columns if name not in ("const", INTERCEPT)]
        written = f"{self._response_name} ~ {' + '.join(names) or 1}"
        return " ".join(str(getattr(self.fit.model, "formula", None) or written).split())

    @property
    def description(self) -> str:
        ratios = f" The estimates are {self._heading.lower()}s." if self.ratios else ""
        return f"{self.formula}, by {uncapitalised(self.method)}.{ratios}"

    @property
    def n(self) -> int:
        return len(self._exog)

    @property
    def dropped(self) -> int:
        """The rows left out for a missing value, where the model has kept its table."""
        frame = getattr(self.fit.model.data, "frame", None)
        return len(frame) - self.n if isinstance(frame, pd.DataFrame) else 0

    @property
    def offset(self) -> Floats:
        """Each row's offset, with the logarithm of its exposure."""
        shifts = (getattr(self.fit.model, name, None) for name in ("offset", "exposure"))
        return sum((each for each in shifts if each is not None), np.zeros(self.n))

    @property
    def coef(self) -> "pd.Series[float]":
        return self.tidy().set_index("term")["estimate"]

    @property
    def p(self) -> "pd.Series[float]":
        return self.tidy().set_index("term")["p_value"]

    def standard_errors(self) -> "pd.Series[float] | None":
        return None if self.ratios else self.tidy().set_index("term")["std_error"]

    def tidy(self, level: float = 0.95) -> pd.DataFrame:
        fit, model = self.fit, self.fit.model
        names = [INTERCEPT if name == "const" else str(name) for name in model.data.param_names]
        if self._kind == "MNLogit":
            names = [f"{outcome}: {name}" for outcome in self._outcomes[1:] for name in names]
        given = {"estimate": fit.params, "std_error": fit.bse}
        given |= {"statistic": fit.tvalues, "p_value": fit.pvalues}
        frame = pd.DataFrame({key: np.ravel(np.asarray(each).T) for key, each in given.items()})
        ends = np.reshape(np.asarray(fit.conf_int(alpha=1 - check_level(level))), (-1, 2))
        frame = frame.assign(conf_low=ends[:, 0], conf_high=ends[:, 1])
        frame = frame.iloc[: len(names)].assign(term=names[: len(frame)])[["term", *frame]]
        # Variances, dispersions and thresholds follow the coefficients, and are not like them.
        if self._kind == "MixedLM" or (self.ratios and self._kind != "MNLogit"):
            frame = frame.iloc[: self._exog.shape[1]]
        return exponentiated(frame) if self.ratios else frame

    def glance(self) -> pd.DataFrame:
        fit, row = self.fit, dict[str, Any](n=self.n, df_resid=self.fit.df_resid)
        if self._kind in ("OLS", "WLS", "GLS"):
            row |= {"r2": fit.rsquared, "adj_r2": fit.rsquared_adj, "sigma": fit.scale**0.5}
            row |= {"f": float(np.squeeze(fit.fvalue)), "f_p": float(fit.f_pvalue)}
        elif self._kind == "GLM":
            row |= {"deviance": fit.deviance, "null_deviance": fit.null_deviance}
            row["dispersion"] = fit.scale
        elif self._kind in ("RLM", "MixedLM"):
            row["sigma"] = fit.scale ** (0.5 if self._kind == "MixedLM" else 1)
        elif self.family in _DISCRETE and self._kind != "GEE":
            row["pseudo_r2"] = fit.prsquared
        if self.likelihood():
            bic = fit.bic_llf if self._kind == "GLM" else fit.bic
            row |= {"log_likelihood": fit.llf, "aic": fit.aic, "bic": bic}
        return pd.DataFrame([row])

    def likelihood(self) -> Likelihood | None:
        fit, is_discrete = self.fit, self.family in _DISCRETE
        is_quasi = is_discrete and self._kind == "GLM" and fit.scale != 1
        is_restricted = self._kind == "MixedLM" and fit.method == "REML"
        if not self.family or self._kind == "GEE" or is_quasi or is_restricted:
            return None
        return Likelihood(float(fit.llf), np.size(fit.params), is_discrete)

    def outcomes(self) -> pd.DataFrame:
        rows = pd.DataFrame({"observed": np.asarray(self.fit.model.endog, dtype=float)})
        rows["repeats"] = getattr(self.fit.model, "freq_weights", 1)
        has_means = self.family != "Categorical" and self._kind != "MixedLM"
        return rows.assign(fitted=np.asarray(self.fit.predict())) if has_means else rows

    def summary(self, level: float = 0.95) -> FormattedTable:
        title, letter = f"{self.method}: {self.formula}", "t" if self.fit.use_t else "z"
        terms, notes = self.tidy(level), self._notes()
        return terms_table(terms, title, notes, level, estimate=self._heading, statistic=letter)

    def curve(self) -> Plot | None:
        effects = self._effects(None)
        return effects.curve() if effects else None

    def plot(
        self,
        kind: Literal["fit", "terms"] | None = None,
        level: float = 0.95,
        *,
        by: str | None = None,
        x: str | None = None,
    ) -> Plot:
        """Draw the "fit" along `x` for each group of `by`, or the "terms" with their intervals.

        By default it is the fit, if one plot can show all its predictors.
        """
        check_choice(kind or "fit", ("fit", "terms"), "plot")
        effects = None if kind == "terms" else self._effects(check_level(level))
        if effects and (kind or by or x or effects.is_whole_in_one_plot):
            is_by_subject = self._kind == "MixedLM" and by and by not in effects.inputs
            return self._by_subject(effects, x, by) if is_by_subject else effects.plot(x, by)
        if kind == "fit" or by or x:
            raise StatpressError("this model has no fitted curve to draw", 'use plot("terms")')
        subject = f"The {self._heading.lower()}s of the {uncapitalised(self.method)} fit"
        terms = self.tidy(level)
        if self._kind != "MNLogit" and self.family != "Mixture":
            terms = terms.iloc[: self._exog.shape[1]]
        return terms_plot(terms, subject, self._heading, level, ratios=self.ratios)

    @property
    def _kind(self) -> str:
        return type(self.fit.model).__name__

    @property
    def _exog(self) -> Floats:
        return np.asarray(self.fit.model.exog)

    @property
    def _columns(self) -> list[str]:
        """The names of the matrix's columns. The model lists its other parameters with them."""
        first = getattr(self.fit.model, "k_inflate", 0)
        return list(self.fit.model.exog_names[first : first + self._exog.shape[1]])

    @property
    def _heading(self) -> str:
        if not self.ratios:
            return "Estimate"
        if self.link == "Logit":
            return "Odds ratio"
        return {"Binomial": "Risk ratio"}.get(
            self.family, "Rate ratio" if self.family in _DISCRETE else "Ratio"
        )

    @property
    def _outcomes(self) -> list[str]:
        """The levels of a multinomial response."""
        given = self.fit.model.data.orig_endog
        if np.ndim(given) == 2 and np.shape(given)[1] > 1:
            return [str(name) for name in pd.DataFrame(given).columns]
        levels = pd.Categorical(np.ravel(given)).categories
        return [f"{self._response_name} = {level_text(level)}" for level in levels]

    @property
    def _response_name(self) -> str:
        # Of two columns, for text or for successes and failures, it is the first that is modelled.
        names = self.fit.model.endog_names
        return str(names[0] if isinstance(names, list) else names)

    def _notes(self) -> list[str]:
        fit, row = self.fit, self.glance().iloc[0]
        rows = counted(self.n, "row")
        rows += f", after dropping {counted(self.dropped, 'row')}" if self.dropped else ""
        notes, freedom = [f"{rows}."], f"{counted(fit.df_resid, 'degree')} of freedom"
        if "r2" in row:
            row["df_model"] = fit.df_model
            error, overall = least_squares_notes(row, fit.model.k_constant)
            notes = [f"{rows}. {error}", overall]
        elif "deviance" in row:
            notes[0] += (
                f" Deviance {num(row['deviance'])} on {freedom}; null {num(row['null_deviance'])}."
            )
        elif "pseudo_r2" in row:
            notes[0] += f" McFadden's pseudo-R² {num(row['pseudo_r2'], 3)}."
        elif self._kind == "MixedLM":
            notes[0] += f" {counted(fit.model.n_groups, 'group')}, fitted by {fit.method}."
            notes.append(self._random_effects())
        elif self._kind == "RLM":
            notes[0] += f" {type(fit.model.M).__name__} weights; scale {estimate(row['sigma'])}."
        elif self._kind == "QuantReg":
            notes[0] += f" Quantile {plain(fit.q)}."
        if self._kind in ("GLM", "GEE"):
            dispersion = "" if fit.scale == 1 else f"; dispersion {estimate(fit.scale)}"
            notes.append(f"{self.family} family, {self.link.lower()} link{dispersion}.")
        if self.family == "Binomial":
            notes.append(f"The model is of the probability of {self._response_name}.")
        if "aic" in row:
            notes.append(f"AIC {num(row['aic'], 1)}, BIC {num(row['bic'], 1)}.")
        if (errors := getattr(fit, "cov_type", "nonrobust")) != "nonrobust":
            notes.append(f"Standard errors, intervals and tests are by the {errors} method.")
        return notes

    def _random_effects(self) -> str:
        fit, covariance = self.fit, pd.DataFrame(self.fit.cov_re)
        is_constant = np.ptp(fit.model.exog_re, axis=0) == 0 if len(covariance) else []
        names = [INTERCEPT if c else str(k) for c, k in zip(is_constant, covariance, strict=True)]
        spread = np.sqrt(np.diag(covariance))
        parts = [*zip(names, spread, strict=True)]
        parts += zip(fit.model.exog_vc.names, np.sqrt(fit.vcomp), strict=True)
        parts.append(("residual", fit.scale**0.5))
        note = "Standard deviations: " + ", ".join(f"{n} {estimate(sd)}" for n, sd in parts) + "."
        if len(names) == 2 and spread.all():
            together = covariance.to_numpy()[0, 1] / spread.prod()
            note += f" {listed(names, 'and')} have correlation {num(together)}."
        return note

    @cached_property
    def _inputs(self) -> tuple[pd.DataFrame, frozenset[str]]:
        """The predictors' columns at the fitted rows, and those of them that are factors."""
        model = self.fit.model
        if not getattr(model, "formula", None):
            columns = pd.DataFrame(self._exog, columns=self._columns)
            return columns.loc[:, columns.nunique() > 1], frozenset()
        frame, right = pd.DataFrame(model.data.frame), self.formula.partition("~")[2]
        if len(frame) > self.n:
            # Rows with missing values are found by their labels, which must then be distinct.
            frame = frame.loc[model.data.row_labels] if frame.index.is_unique else frame.iloc[:, :0]
        found = {
            n: re.search(rf"(?<![\w.]){re.escape(str(n))}(?![\w.(]|\s*=[^=])", right)
            for n in frame.columns
        }
        names = sorted((n for n in found if found[n]), key=lambda name: right.index(str(name)))
        coded = " ".join(re.findall(r"\bC\(([^,]*?)[,)]", right))
        factors = {
            n for n in names if frame[n].dtype.kind not in "fiu" or n in re.findall(r"\w+", coded)
        }
        return frame[names], frozenset(factors)

    def _effects(self, level: float | None) -> Effects | None:
        fit, model, (inputs, factors) = self.fit, self.fit.model, self._inputs
        if self.family in ("Categorical", "Mixture") or inputs.empty:
            return None
        has_bands = bool(level) and self._kind not in ("RLM", "MixedLM", "QuantReg", "GEE")

        def predict(rows: pd.DataFrame) -> Floats:
            new: Any = rows
            if not getattr(model, "formula", None):
                new = np.tile(self._exog[0], (len(rows), 1))
                new[:, np.ptp(self._exog, axis=0) > 0] = rows.to_numpy()
            mean = np.asarray(fit.predict(new))
            if not has_bands or level is None:
                return mean
            return np.vstack(
                [mean, np.asarray(fit.get_prediction(new).conf_int(alpha=1 - level)).T]
            )

        y, name = np.asarray(model.endog, dtype=float), self._response_name
        if np.any(shift := self.offset):
            # A prediction for new rows has no offset, so the points must lose theirs.
            if self.link != "Log":
                return None
            y, name = y / np.exp(shift), f"{name} per unit of exposure"
        elif self.family == "Binomial":
            name = f"Probability of {name}"
        interval = f"{level_name(level)} confidence" if level and has_bands else ""
        return Effects(inputs, factors, y, name, self.method, predict, interval)

    def _by_subject(self, effects: Effects, x: str | None, by: str | None) -> Plot:
        """Draw a mixed model's line for each of its own groups, with their random effects."""
        fit, frame = self.fit, getattr(self.fit.model.data, "frame", {})
        if by not in frame or set(frame[by].dropna()) != set(fit.model.groups):
            return effects.plot(x, by)
        if len(effects.numeric) != 1:
            raise StatpressError("a line for each group needs one numeric predictor", "drop by=")
        across, fitted = effects.inputs[effects.numeric[0]].to_numpy(), np.asarray(fit.fittedvalues)
        marks = []
        for group in fit.model.group_labels:
            rows = np.flatnonzero(fit.model.groups == group)
            rows = rows[np.argsort(across[rows])]
            marks.append(Line(across[rows], fitted[rows], 1, colour="grey", label=f"Each {by}"))
        plot = effects.plot()
        alt = f"{plot.alt} Each of {counted(len(marks), 'group')} by {by} has its own line."
        return Plot([replace(plot.panels[0], marks=[*marks, *plot.panels[0].marks])], alt)
