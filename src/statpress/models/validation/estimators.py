"""A scikit-learn estimator and a grid of its settings, fitted to the rows of a formula."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from statpress.errors import StatpressError, suggest
from statpress.models.adapters.scikit_learn import EstimatorFit, estimator_name, features
from statpress.models.formula.design import Design
from statpress.models.validation.losses import Loss, read_loss
from statpress.numerics.arrays import Floats, Indices

Grid = Mapping[str, Iterable[Any]]

# Settings whose larger values give a simpler model, and those whose smaller values do.
_LARGER = "alpha ccp_alpha min_impurity_decrease min_samples_leaf min_samples_split n_neighbors"
_SMALLER = "C degree gamma k max_depth max_leaf_nodes n_components n_estimators n_knots"
_SIMPLER = dict.fromkeys(_LARGER.split(), 1) | dict.fromkeys(_SMALLER.split(), -1)


@dataclass(frozen=True, eq=False)
class EstimatorGrid:
    """An unfitted `model`, the values to try for each of its settings in `axes`, and a `loss`."""

    model: Any
    axes: dict[str, list[Any]]
    loss: Loss
    classifies: bool

    @classmethod
    def read(cls, model: Any, grid: Grid | None, loss: str | None) -> "EstimatorGrid":
        if isinstance(model, type) or not all(hasattr(model, m) for m in ("get_params", "fit")):
            hint = "pass one that is made but not fitted, such as model=KNeighborsRegressor()"
            raise StatpressError(f"{model!r} is not a scikit-learn estimator", hint)
        from sklearn.base import clone, is_classifier

        settings = (model := clone(model)).get_params()
        # Otherwise a tree would draw on the global generator, and differ from call to call.
        unseeded = [k for k, v in settings.items() if k.endswith("random_state") and v is None]
        model.set_params(**dict.fromkeys(unseeded, 0))
        if grid is not None and not isinstance(grid, Mapping):
            raise StatpressError("grid is not a dictionary", 'write grid={"n_neighbors": [1, 5]}')
        axes = {}
        for name, given in (grid or {}).items():
            if name not in settings:
                hint = suggest(name, [k for k in settings if k.endswith(f"__{name}")] or settings)
                raise StatpressError(f"{estimator_name(model)} has no setting {name!r}", hint)
            several = (
                given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
            )
            axes[name] = [each.item() if isinstance(each, np.generic) else each for each in several]
            if not axes[name]:
                raise StatpressError(f"the grid has no values for {name}", "list one or more")
        return cls(model, axes, read_loss(loss, is_classifier(model)), is_classifier(model))

    @cached_property
    def points(self) -> list[dict[str, Any]]:
        return [dict(zip(self.axes, each, strict=True)) for each in product(*self.axes.values())]

    def simplicity(self) -> Floats | None:
        """Rank the points, if one setting varies and it is known which way is simpler."""
        varied = [name for name, values in self.axes.items() if len(values) > 1]
        if len(varied) != 1 or not (way := _SIMPLER.get(varied[0].rpartition("__")[2])):
            return None
        values = [np.inf if value is None else value for value in self.axes[varied[0]]]
        if any(isinstance(value, str) for value in values):
            return None
        return np.asarray(way * np.argsort(np.argsort(values)), dtype=float)

    def inputs(self, design: Design, matrix: Floats) -> Any:
        """What the estimator is given for each of the design's rows."""
        return features(self.model, design, matrix, design.frame.iloc[design.kept])

    def fitted(self, design: Design, inputs: Any, rows: Indices, point: int) -> Any:
        from sklearn.base import clone

        y = design.response[rows]
        y = np.array(design.classes)[y.astype(int)] if self.classifies else y
        with self._naming(point, len(rows)):
            settings = clone(self.points[point], safe=False)
            return clone(self.model).set_params(**settings).fit(inputs.take(rows, axis=0), y)

    def predicted(self, design: Design, fitted: Any, inputs: Any, point: int) -> Floats:
        """A column of predictions, or one of probabilities for each class: 0 or 1 for 0-1 loss."""
        with self._naming(point):
            if not self.classifies:
                return np.asarray(fitted.predict(inputs), dtype=float).reshape(-1, 1)
            classes = np.array(design.classes)
            if self.loss.name == "0-1":
                return np.asarray(fitted.predict(inputs)[:, None] == classes, dtype=float)
            # A class that the fitted rows lack has no probability.
            return np.asarray(fitted.predict_proba(inputs) @ (fitted.classes_[:, None] == classes))

    def result(self, design: Design, point: int) -> EstimatorFit:
        inputs = self.inputs(design, design.matrix)
        return EstimatorFit.of_design(
            self.fitted(design, inputs, np.arange(design.n), point), design
        )

    @contextmanager
    def _naming(self, point: int, rows: int = 0) -> Iterator[None]:
        try:
            yield
        except (ValueError, TypeError, AttributeError) as error:
            settings = ", ".join(f"{name}={value!r}" for name, value in self.points[point].items())
            work = f"be fitted to {rows} rows" if rows else "predict"
            cause = f"{estimator_name(self.model)}({settings}) can't {work}: {error}"
            raise StatpressError(cause, "change the grid, the model or the loss") from None


def grid_table(axes: Mapping[str, list[Any]]) -> pd.DataFrame:
    """List every combination, with each value as it was given: pandas would make None a NaN."""
    combinations = list(product(*axes.values()))
    columns = {}
    for at, (name, values) in enumerate(axes.items()):
        is_mixed = len({float if type(value) is int else type(value) for value in values}) > 1
        columns[name] = pd.Series([c[at] for c in combinations], dtype=object if is_mixed else None)
    return pd.DataFrame(columns, pd.RangeIndex(len(combinations)))
