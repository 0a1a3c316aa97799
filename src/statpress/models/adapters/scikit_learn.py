"""scikit-learn's fitted models, pipelines and searches."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from statpress.errors import StatpressError
from statpress.exhibits.numbers import counted, listed, num, percent
from statpress.exhibits.plots.plot import Plot, beside
from statpress.exhibits.table import FormattedTable
from statpress.exhibits.tabulate import table
from statpress.models.adapters import classification, searches
from statpress.models.adapters.coefficients import exponentiated, terms_plot
from statpress.models.adapters.statsmodels_checks import UntrustedFit
from statpress.models.arguments import check_choice
from statpress.models.formula.columns import Data, as_frame
from statpress.models.formula.design import Design
from statpress.models.formula.encoding import INTERCEPT, level_text
from statpress.models.plots.effects import Effects
from statpress.models.regression.fit_plots import design_effects, observed_against_fitted
from statpress.models.regression.inference import estimate, terms_table
from statpress.models.regression.model import Model
from statpress.numerics.arrays import Floats

PlotKind = Literal["fit", "terms", "confusion", "roc", "search"]
# These steps pick or encode columns themselves, so they need them as they are in the table.
_TAKE_COLUMNS = {"ColumnTransformer", "OneHotEncoder", "OrdinalEncoder", "TargetEncoder"}


def estimator_name(model: Any) -> str:
    """Name the estimator, or the last step of a pipeline."""
    return type(_steps(model)[-1]).__name__


def features(model: Any, design: Design, matrix: Floats, rows: pd.DataFrame) -> Any:
    """What the estimator takes for some `rows`: as a rule, their `matrix` less the intercept."""
    if _TAKE_COLUMNS.isdisjoint(type(each).__name__ for each in model.get_params().values()):
        return matrix[:, int(design.intercept) :]
    if not all(variable.is_column for variable in design.formula.variables):
        cause = "this pipeline takes the table's own columns, so the formula can't transform them"
        raise StatpressError(cause, "list plain columns, and transform them in the pipeline")
    return rows[design.formula.inputs]


def _steps(model: Any) -> list[Any]:
    """The steps of a pipeline, or of the one that a search chose."""
    model = getattr(model, "best_estimator_", model)
    if not hasattr(model, "steps"):
        return [model]
    *first, last = (step for _, step in model.steps if step not in (None, "passthrough"))
    return [*first, *_steps(last)]


@dataclass(frozen=True, eq=False, repr=False)
class EstimatorFit(Model):
    """A fitted scikit-learn `estimator`, and perhaps rows to score it on."""

    estimator: Any
    _x: Any = None
    _y: Any = None
    _design: Design | None = None
    ratios: bool = False

    @classmethod
    def read(cls, estimator: Any, *data: Any) -> "EstimatorFit":
        last, name = _steps(estimator)[-1], estimator_name(estimator)
        if not any(key.endswith("_") and key[0] != "_" for key in vars(last) | vars(estimator)):
            raise StatpressError(f"this {name} is not fitted", "call its .fit(X, y)")
        steps, most = getattr(last, "n_iter_", None), getattr(last, "max_iter", None)
        if hasattr(last, "coef_") and steps is not None and 0 < (most or 0) <= np.max(steps):
            hint = "scale the predictors, or raise max_iter"
            raise UntrustedFit(f"this {name} didn't converge in {most} steps", hint)
        if data and (len(data) != 2 or np.shape(data[1])[:1] != np.shape(data[0])[:1]):
            raise StatpressError("the data are not X and y", "pass both, with the same rows")
        if data and np.ndim(np.squeeze(data[1])) != 1:
            raise StatpressError("y has several columns", "fit a model to each")
        x, y = data or (None, None)
        if isinstance(x, pd.DataFrame) and isinstance(y, pd.Series) and not x.index.equals(y.index):
            hint = "take them from the same rows, or add .to_numpy() to pair them by position"
            raise StatpressError("X and y differ in their row labels", hint)
        fit = cls(estimator, x, y)
        if not (data or hasattr(estimator, "cv_results_") or hasattr(last, "coef_")):
            hint = "pass rows to score it on, as in sp.result(model, X, y)"
            raise StatpressError(f"a {name} has no coefficients to show", hint)
        return fit

    @classmethod
    def of_design(cls, estimator: Any, design: Design) -> "EstimatorFit":
        x = features(estimator, design, design.matrix, design.frame.iloc[design.kept])
        return cls(estimator, x, design.observed, design)

    def with_ratios(self) -> "EstimatorFit":
        if not self._name.startswith(("Logistic", "Poisson")):
            cause = f"the coefficients of {self._name} aren't logarithms of ratios"
            raise StatpressError(cause, "ratios need a logistic or a Poisson regression")
        return replace(self, ratios=True)

    @property
    def description(self) -> str:
        *before, last = _steps(self.estimator)
        after = f", after {listed([type(s).__name__ for s in before], 'and')}" if before else ""
        return f"{' '.join(repr(last).split())}{after}."

    @property
    def coef(self) -> "pd.Series[float]":
        return self._terms.set_index("term")["estimate"]

    def predict(self, data: Data) -> "pd.Series[Any]":
        """Predict each row of a table, through the formula if the model was fitted by one."""
        rows = as_frame(data)
        return pd.Series(self.estimator.predict(self._features(rows)), rows.index, name="fitted")

    def tidy(self) -> pd.DataFrame:
        """A search's candidates, or the coefficients, or else each row's prediction."""
        if hasattr(self.estimator, "cv_results_"):
            return searches.candidates(self.estimator)
        return self._terms.copy() if len(self._terms) else self._scored.copy()

    def glance(self) -> pd.DataFrame:
        row: dict[str, Any] = dict(getattr(self.estimator, "best_params_", {}))
        if row:
            row["score"] = self.estimator.best_score_
        row["n_features"] = getattr(self.estimator, "n_features_in_", None)
        if self._x is not None:
            y, fitted = (self._scored[name].to_numpy() for name in ("observed", "fitted"))
            row["n"] = len(y)
            if self._classes is None:
                mse = np.mean((y - fitted) ** 2)
                row |= {"r2": 1 - mse / y.var(), "mse": mse}
            else:
                row["accuracy"] = np.mean(y == fitted)
                if len(self._classes) == 2 and self._curves:
                    row["auc"] = classification.area(*self._curves.values())
        return pd.DataFrame([row])

    def confusion(self) -> pd.DataFrame:
        """Count the scored rows by their observed class, down, and their predicted one, across."""
        return classification.confusion(*self._classified)

    def roc(self) -> pd.DataFrame:
        """The ROC curve of the second of two classes, or of each class against the others."""
        return (
            pd.concat(self._require_curves(), names=["class"])
            .reset_index("class")
            .reset_index(drop=True)
        )

    def outcomes(self) -> pd.DataFrame | None:
        if self._x is None or self._classes is None:
            return None if self._x is None else self._scored.astype(float)
        codes = pd.Index(self._classes).get_indexer(self._scored["observed"])
        rows = pd.DataFrame({"observed": codes.astype(float)})
        return rows.assign(fitted=self._mean(self._x)) if self._has_mean else rows

    def summary(self) -> FormattedTable:
        notes, row = [self.description], self.glance().iloc[0]
        rows = f"On {counted(row.get('n', 0), 'row')}"
        if "r2" in row:
            notes.append(f"{rows}: R² {num(row['r2'], 4)}, MSE {estimate(row['mse'])}.")
        elif "accuracy" in row:
            area = f", area under the ROC curve {num(row['auc'], 3)}" if "auc" in row else ""
            notes.append(f"{rows}: accuracy {percent(row['accuracy'], 1)}{area}.")
        title = self._name + (f": {self._design.formula.text}" if self._design else "")
        if hasattr(self.estimator, "cv_results_"):
            return searches.search_table(self.estimator, notes)
        if len(self._terms):
            if len(_steps(self.estimator)) > 1:
                notes[0] += " The estimates are for the predictors as those steps leave them."
            if self._classes is not None and len(self._classes) == 2:
                notes[0] += f" A larger estimate favours {level_text(self._classes[1])}."
            return terms_table(self._terms, title, notes, estimate=self._heading)
        if self._classes is not None:
            return table(self.confusion(), title=title, notes=notes)
        scores = self.glance()[["n", "r2", "mse"]].set_axis(["Rows", "R²", "MSE"], axis=1)
        return table(scores, title=title, notes=notes[:1])

    def curve(self) -> Plot | None:
        return self._effects.curve() if self._effects else None

    def plot(
        self, kind: PlotKind | None = None, *, by: str | None = None, x: str | None = None
    ) -> Plot:
        """Draw the "fit", the "terms", a "search", or a classifier's "confusion" or "roc".

        By default a classifier that has rows to score gets both of the last two.
        """
        plots: dict[str, Callable[[], Plot]] = {
            "fit": lambda: self._fit_plot(x, by),
            "terms": self._terms_plot,
            "confusion": lambda: classification.confusion_plot(*self._classified),
            "roc": lambda: classification.roc_plot(self._require_curves()),
            "search": lambda: searches.search_plot(self.estimator),
        }
        if not hasattr(self.estimator, "cv_results_"):
            del plots["search"]
        if kind or by or x:
            check_choice(kind or "fit", plots, "plot")
            return plots[kind or "fit"]()
        if self._x is None:
            return plots.get("search", plots["terms"])()
        if self._classes is None:
            return plots["fit"]()
        return beside(plots["confusion"](), *([plots["roc"]()] if self._curves else []))

    @property
    def _name(self) -> str:
        return estimator_name(self.estimator)

    @property
    def _heading(self) -> str:
        return (
            ("Rate ratio" if self._classes is None else "Odds ratio") if self.ratios else "Estimate"
        )

    @property
    def _classes(self) -> Any:
        return getattr(self.estimator, "classes_", None)

    @property
    def _has_mean(self) -> bool:
        """Whether a row gets one number: a mean, or the second class's probability."""
        return self._classes is None or (
            len(self._classes) == 2 and hasattr(self.estimator, "predict_proba")
        )

    def _mean(self, x: Any) -> Floats:
        if self._classes is None:
            return np.ravel(self.estimator.predict(x))
        return np.asarray(self.estimator.predict_proba(x)[:, 1])

    def _features(self, rows: pd.DataFrame) -> Any:
        if design := self._design:
            return features(self.estimator, design, design.matrix_for(rows), rows)
        names = getattr(self.estimator, "feature_names_in_", None)
        return rows.to_numpy() if names is None else rows[names]

    @cached_property
    def _terms(self) -> pd.DataFrame:
        *before, last = _steps(self.estimator)
        if not hasattr(last, "coef_"):
            return pd.DataFrame({"term": [], "estimate": []})
        slopes = np.atleast_2d(last.coef_)
        names = getattr(self.estimator, "feature_names_in_", None)
        if names is None and self._design:
            names = self._design.names[self._design.intercept :]
        for step in before:
            names = (
                step.get_feature_names_out(names)
                if hasattr(step, "get_feature_names_out")
                else None
            )
        if names is None or len(names) != slopes.shape[1]:
            names = [f"x{at}" for at in range(slopes.shape[1])]
        if getattr(last, "fit_intercept", True):
            slopes = np.column_stack([np.broadcast_to(last.intercept_, len(slopes)), slopes])
            names = [INTERCEPT, *names]
        if len(slopes) > 1:
            has_classes = (
                self._classes is not None
                and len(self._classes) == len(slopes)
                and self._name != "SVC"
            )
            rows = map(level_text, self._classes) if has_classes else range(1, len(slopes) + 1)
            names = [f"{row}: {name}" for row in rows for name in names]
        frame = pd.DataFrame({"term": list(map(str, names)), "estimate": slopes.ravel()})
        return exponentiated(frame) if self.ratios else frame

    @cached_property
    def _scored(self) -> pd.DataFrame:
        if self._x is None:
            hint = "pass them, as in sp.result(model, X, y)"
            raise StatpressError("a scikit-learn model keeps no rows to score it on", hint)
        columns = {
            "observed": np.ravel(self._y),
            "fitted": np.ravel(self.estimator.predict(self._x)),
        }
        return pd.DataFrame(columns, self._y.index if isinstance(self._y, pd.Series) else None)

    @property
    def _classified(self) -> tuple[Any, Any, Any]:
        """The observed and the predicted classes, and every class that either could hold."""
        if self._classes is None:
            raise StatpressError(f"{self._name} is not a classifier", 'use plot("fit")')
        observed, fitted = (self._scored[name].to_numpy() for name in ("observed", "fitted"))
        return observed, fitted, pd.unique(np.concatenate([self._classes, observed]))

    @cached_property
    def _curves(self) -> dict[str, pd.DataFrame]:
        observed, model = self._classified[0], self.estimator
        score = getattr(model, "predict_proba", None) or getattr(model, "decision_function", None)
        if score is None:
            return {}
        scores = np.reshape(score(self._x), (len(observed), -1)).T
        pairs = zip(self._classes[::-1], scores[::-1], strict=False)
        return {
            level_text(name): classification.roc(observed == name, own)
            for name, own in list(pairs)[: 1 if len(self._classes) == 2 else None][::-1]
            if 0 < np.mean(observed == name) < 1
        }

    def _require_curves(self) -> dict[str, pd.DataFrame]:
        if not self._curves:
            hint = "it needs a model that scores the classes, and rows of more than one"
            raise StatpressError("there is no ROC curve", hint)
        return self._curves

    @cached_property
    def _effects(self) -> Effects | None:
        if self._x is None or not self._has_mean or hasattr(self._x, "toarray"):
            return None
        y, name = self._scored["observed"].to_numpy(), str(getattr(self._y, "name", None) or "y")
        if self._classes is not None:
            y = y == self._classes[1]
            name = f"Probability of {name} = {level_text(self._classes[1])}"
        if self._design:
            own = design_effects(self._design, self._name, np.asarray)
            inputs, factors = own.inputs, own.factors
        else:
            inputs = (
                self._x if hasattr(self._x, "columns") else pd.DataFrame(self._x).add_prefix("x")
            )
            factors = frozenset(k for k in inputs.columns if inputs[k].dtype.kind not in "fiu")
        return Effects(inputs, factors, y.astype(float), name, self._name, self._mean_at)

    def _mean_at(self, rows: pd.DataFrame) -> Floats:
        return self._mean(self._features(rows))

    def _fit_plot(self, x: str | None, by: str | None) -> Plot:
        effects, rows = self._effects, self._scored
        if effects and (x or by or effects.is_whole_in_one_plot or self._classes is not None):
            return effects.plot(x, by)
        if self._classes is not None:
            raise StatpressError("this classifier has no one probability", 'use plot("confusion")')
        observed = rows["observed"].rename(getattr(self._y, "name", None) or "y")
        return observed_against_fitted(observed, rows["fitted"].to_numpy(), self._name)

    def _terms_plot(self) -> Plot:
        if not len(self._terms):
            raise StatpressError(f"a {self._name} has no coefficients", 'use plot("fit")')
        subject = f"The {self._heading.lower()}s of {self._name}"
        return terms_plot(self._terms, subject, self._heading, ratios=self.ratios)
