"""From the values of a formula's variables to the named columns of its matrix."""

import re
from dataclasses import dataclass, field
from typing import Any

import formulaic
import numpy as np
import pandas as pd

from statpress.errors import StatpressError, suggest
from statpress.models.formula.columns import Columns, plain_values
from statpress.models.formula.parse import Formula
from statpress.models.formula.transforms import FACTOR_FUNCTIONS, TransformState, Variable
from statpress.numerics.arrays import Floats

INTERCEPT = "Intercept"


@dataclass(frozen=True, eq=False)
class Encoder:
    """Learns levels and transforms from the first rows it is given, and then holds to them."""

    formula: Formula
    levels: dict[Variable, "pd.Index[Any] | None"] = field(default_factory=dict)
    memory: TransformState = field(default_factory=dict)
    # How many of the matrix's columns each of the formula's terms has.
    widths: list[int] = field(default_factory=list)

    def encode(self, columns: Columns, rows: int) -> tuple[list[str], Floats]:
        """Compute the variables, and return the matrix and its columns' names."""
        variables = self.formula.variables
        return self.assemble({v: computed(v, columns, self.memory, rows) for v in variables}, rows)

    def assemble(self, given: dict[Variable, Any], rows: int) -> tuple[list[str], Floats]:
        values = {each: self._coded(each, given[each]) for each in self.formula.variables}
        has_factor = any(self.levels[each] is not None for each in values)
        if has_factor or any(len(term) > 1 for term in self.formula.terms):
            return self._with_products_and_dummies(values, rows)
        # Plain columns need no coding, and formulaic takes seconds over thousands of them.
        self.widths[:] = [int(np.prod(block.shape[1:])) for block in values.values()]
        named = [(INTERCEPT, np.ones(rows))] if self.formula.intercept else []
        for variable, block in values.items():
            if block.ndim == 1:
                named.append((variable.label, block))
            else:
                named += [(f"{variable}[{at}]", column) for at, column in enumerate(block.T, 1)]
        return [name for name, _ in named], np.array([column for _, column in named]).T

    def _coded(self, variable: Variable, values: Any) -> Any:
        """Floats, or for a factor the position of each row's level."""
        numeric = isinstance(values, np.ndarray)
        if variable not in self.levels:
            self.levels[variable] = None if numeric else _levels_of(variable, values)
        levels = self.levels[variable]
        if levels is None:
            if not numeric:
                raise StatpressError(
                    f"{variable} held numbers when the model was fitted, but not here",
                    "convert it with pd.to_numeric",
                )
            return values
        rows, distinct = pd.factorize(values, use_na_sentinel=False)
        given = np.asarray(distinct, dtype=object)
        codes = levels.get_indexer(pd.Index(given, dtype=object))
        if (codes < 0).any():
            level = level_text(given[codes < 0][0])
            raise StatpressError(
                f"{variable} has the level {level!r}, which the fitted rows don't have",
                suggest(level, map(level_text, levels)),
            )
        return codes[rows]

    def _with_products_and_dummies(
        self, values: dict[Variable, Any], rows: int
    ) -> tuple[list[str], Floats]:
        """Products and dummy columns, less those that other terms already span."""
        variables = list(values)
        single, several = {}, {}
        for at, (variable, block) in enumerate(values.items()):
            if (levels := self.levels[variable]) is not None:
                single[f"v{at}"] = pd.Categorical.from_codes(block, pd.RangeIndex(len(levels)))
            elif block.ndim == 1:
                single[f"v{at}"] = block
            else:
                several[f"v{at}"] = dict(enumerate(block.T, 1))
        stand_ins = {
            each: f"C(v{at}, contr.poly)" if each.function == "ordered" else f"v{at}"
            for at, each in enumerate(variables)
        }
        terms = [":".join(map(stand_ins.__getitem__, term)) for term in self.formula.terms]
        matrix = formulaic.model_matrix(
            " + ".join([str(int(self.formula.intercept)), *terms]),
            pd.DataFrame(single, index=pd.RangeIndex(rows)),
            context=several,
            output="numpy",
            na_action="ignore",
        )
        spans = list(matrix.model_spec.term_indices.values())
        self.widths[:] = map(len, spans[self.formula.intercept :])

        def restore(match: re.Match[str]) -> str:
            variable = variables[int(match["variable"])]
            if (levels := self.levels[variable]) is None or match["level"] is None:
                return variable.label + (match["suffix"] or "")
            return f"{variable}[{match['contrast']}{level_text(levels[int(match['level'])])}]"

        stand_in = (
            r"(C\()?v(?P<variable>\d+)(, contr\.poly\))?"
            r"(?P<suffix>\[((?P<contrast>(T\.)?)(?P<level>\d+)|[.^]\w+)\])?"
        )
        names = [re.sub(stand_in, restore, name) for name in matrix.model_spec.column_names]
        return names, np.array(matrix, dtype=float, order="F")


def computed(variable: Variable, columns: Columns, memory: TransformState, rows: int) -> Any:
    """A variable's values: a float array, or a pandas array of text or categories."""
    values = variable.evaluate(columns, memory)
    if np.shape(values)[:1] != (rows,):
        raise StatpressError(
            f"{variable} doesn't give one value for each row", "use it inside I(), with a column"
        )
    if isinstance(values, np.ndarray) and values.dtype.kind in "fiub":
        values = np.asarray(values, dtype=float)
        return values[:, 0] if values.shape[1:] == (1,) else values
    series = pd.Series(values)
    if series.dtype.kind in "mMc":
        raise StatpressError(
            f"{variable} holds {series.dtype} values, not real numbers",
            "add a column of numbers, such as the days since a starting date",
        )
    return plain_values(series, variable.label)


def _levels_of(variable: Variable, values: Any) -> "pd.Index[Any]":
    levels = pd.Categorical(values).remove_unused_categories().categories.astype(object)
    if len(levels) == 1:
        raise StatpressError(
            f"{variable} is constant: it is {level_text(levels[0])!r} in every row",
            "remove it from the formula",
        )
    if len(levels) == len(values) > 2 and variable.function not in FACTOR_FUNCTIONS:
        raise StatpressError(
            f"{variable} is different text in every row, so it names the rows and predicts nothing",
            f'leave it out (as in "y ~ . - {variable}"), or make it the index',
        )
    return levels


def level_text(level: object) -> str:
    """Name a level of a factor. Whole numbers are held as floats."""
    return str(int(level) if isinstance(level, float) and level.is_integer() else level)
