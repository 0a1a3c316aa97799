"""A formula and a table, turned into the response and the matrix that every model fits."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import pandas as pd

from statpress.errors import StatpressError
from statpress.exhibits import english
from statpress.exhibits.numbers import counted
from statpress.models.formula.columns import (
    Columns,
    Data,
    as_frame,
    column_names,
    complete_rows,
    holds_truths,
    read_columns,
    refuse_numbers_as_text,
    require_finite,
)
from statpress.models.formula.encoding import Encoder, computed
from statpress.models.formula.parse import Formula, parse_formula
from statpress.models.formula.transforms import FACTOR_FUNCTIONS, TransformState, Variable
from statpress.numerics.arrays import Floats, Indices, frozen

CURVE_POINTS = 200


@dataclass(frozen=True, eq=False)
class Design:
    """A model's response and design matrix.

    `matrix` has a column for each of `names`, the intercept's first if there is one.

    Its rows are those of `frame` at the positions `kept`: the ones with no missing value in any
    column that the model uses. A response that is categories holds their positions in `classes`.
    """

    response: Floats
    matrix: Floats
    names: tuple[str, ...]
    kept: Indices
    frame: pd.DataFrame
    columns: Columns
    encoder: Encoder
    classes: tuple[Any, ...] = ()

    @property
    def formula(self) -> Formula:
        return self.encoder.formula

    @property
    def response_name(self) -> str:
        return self.formula.response.label

    @property
    def intercept(self) -> bool:
        return self.formula.intercept

    @property
    def n(self) -> int:
        return len(self.response)

    @property
    def dropped(self) -> int:
        return len(self.frame) - self.n

    @property
    def index(self) -> "pd.Index[Any]":
        return self.frame.index[self.kept] if self.dropped else self.frame.index.copy()

    @property
    def observed(self) -> "pd.Series[Any]":
        """The response by row label, as its classes if it has them."""
        y = np.array(self.classes)[self.response.astype(int)] if self.classes else self.response
        return pd.Series(y, self.index, name=self.response_name)

    @property
    def rows_note(self) -> str:
        """How many rows were used and dropped, for a display."""
        used = counted(self.n, "row")
        if not self.dropped:
            return f"{used}."
        return f"{used}, after dropping {counted(self.dropped, 'row')} with missing values."

    @property
    def only_predictor(self) -> str | None:
        """The column that all the terms come from, if it is one and numeric."""
        inputs = self.formula.inputs
        factors = [each for each, levels in self.encoder.levels.items() if levels is not None]
        numeric = all(each.function == "cut" for each in factors)
        if len(inputs) == 1 and numeric and isinstance(self.columns[inputs[0]], np.ndarray):
            return None if holds_truths(self.frame, inputs[0]) else inputs[0]
        return None

    @property
    def term_columns(self) -> dict[str, range]:
        """The matrix's columns for each term but the intercept."""
        ends = accumulate(self.encoder.widths, initial=int(self.intercept))
        names = (":".join(map(str, term)) for term in self.formula.terms)
        return {name: range(*span) for name, span in zip(names, pairwise(ends), strict=True)}

    def part(self, rows: Indices | slice, formula: Formula | None = None) -> "Design":
        """The design of some of its rows, perhaps for another formula."""
        wanted = np.full(len(self.frame), np.nan)
        wanted[self.kept[rows]] = 1
        return build_design(formula or self.formula, self.frame, also_needed=[wanted])

    def curve(self) -> tuple[Floats, Floats]:
        """Points across the range of `only_predictor`, and the matrix at them."""
        (name,) = self.formula.inputs
        x = np.linspace(self.columns[name].min(), self.columns[name].max(), CURVE_POINTS)
        # Between the rows, `cut` may have an interval that holds none of them.
        with suppress(StatpressError):
            self._require_row_by_row()
            matrix = self.encoder.encode({name: x}, len(x))[1]
            defined = np.isfinite(matrix).all(axis=1)
            return x[defined], matrix[defined]
        order = np.argsort(self.columns[name])
        return self.columns[name][order], self.matrix[order]

    def matrix_for(self, data: Data) -> Floats:
        """The matrix for other rows. A row with a missing value is all NaN."""
        self._require_row_by_row()
        frame = as_frame(data)
        columns = read_columns(frame, self.formula.inputs)
        complete = complete_rows(columns.values(), len(frame))
        matrix = np.full((len(frame), len(self.names)), np.nan)
        if complete.any():
            encoded = self.encoder.encode(_rows_of(columns, complete), int(complete.sum()))[1]
            _require_finite_columns(self.names, encoded, frame.index[complete])
            matrix[complete] = encoded
        return matrix

    @property
    def stateful_variables(self) -> set[Variable]:
        """The variables whose values depend on which rows were fitted, such as `scale(x)`."""
        self._require_row_by_row()
        return {
            variable
            for (variable, _), state in self.encoder.memory.items()
            if not isinstance(state, dict) or set(state) - {"has reference"}
        }

    def learnt_from(self, rows: Indices) -> TransformState:
        """What the transforms learn if they see only `rows`."""
        memory: TransformState = {}
        for variable in self.stateful_variables:
            variable.evaluate({name: self.columns[name][rows] for name in variable.columns}, memory)
        return memory

    def training_matrix(self, rows: Indices) -> Floats:
        """The matrix of all the rows, with transforms that have seen only `rows`."""
        return self.matrix_with(self.learnt_from(rows)) if self.stateful_variables else self.matrix

    def matrix_with(self, memory: TransformState) -> Floats:
        """The matrix of all the rows, with transforms that have learnt `memory`."""
        encoder = Encoder(self.formula, self.encoder.levels, memory)
        names, matrix = encoder.encode(self.columns, self.n)
        _require_finite_columns(names, matrix, self.index)
        return matrix

    @cached_property
    def _is_row_by_row(self) -> bool:
        """Test on half the rows, backwards, where ranks and running sums come out differently."""
        if all(variable.is_column for variable in self.formula.variables):
            return True
        rows = np.arange(self.n)[::-2][:CURVE_POINTS]
        again = self.encoder.encode(_rows_of(self.columns, rows), len(rows))[1]
        first = self.matrix[rows]
        return bool((np.abs(again - first) <= 1e-9 * np.abs(self.matrix).max(axis=0)).all())

    def _require_row_by_row(self) -> None:
        if not self._is_row_by_row:
            raise StatpressError(
                f"a term of {self.formula.text!r} depends on the other rows, as a rank does, "
                "so it has no value for a new row",
                "compute that term as a column of the data first",
            )


def formula_for(formula: object, frame: pd.DataFrame) -> Formula:
    if not isinstance(formula, str):
        raise StatpressError(
            f"the formula must be text, but this is a {type(formula).__name__}",
            'pass the formula first and then the table, as in ("y ~ x", data)',
        )
    return parse_formula(formula, column_names(frame))


def build_design(
    formula: str | Formula, data: Data, *, also_needed: Sequence[Any] = (), classify: bool = False
) -> Design:
    """Build the design. Missing values in `also_needed`, such as weights, also drop a row.

    With `classify`, the response is taken as categories.
    """
    frame = as_frame(data)
    parsed = formula if isinstance(formula, Formula) else formula_for(formula, frame)
    columns = read_columns(frame, parsed.columns)
    kept = np.flatnonzero(complete_rows([*columns.values(), *also_needed], len(frame)))
    if not len(kept):
        empty = [repr(name) for name, values in columns.items() if pd.isna(values).all()]
        cause = (
            f"{english.listed(empty)} has no values" if empty else "every row has a missing value"
        )
        raise StatpressError(
            f"there are no rows to fit: {cause if len(frame) else 'the data is empty'}",
            "check how the table was read and filtered",
        )
    index, whole = frame.index, columns
    if len(kept) < len(frame):
        columns, index = _rows_of(columns, kept), index[kept]
    _check_inputs(
        parsed.variables if classify else [parsed.response, *parsed.variables], columns, index
    )

    response = _before_dropping(parsed.response, whole, kept, {})
    classes: tuple[Any, ...] = ()
    if classify and response.ndim == 1:
        if isinstance(response, np.ndarray) and (response % 1 == 0).all():
            response = response.astype(bool if holds_truths(frame, parsed.response.label) else int)
        factor = pd.Categorical(response).remove_unused_categories()
        response, classes = factor.codes.astype(float), tuple(factor.categories)
    if not isinstance(response, np.ndarray) or response.ndim != 1:
        raise StatpressError(
            f"the response {parsed.response} is not one column of numbers",
            f'for two categories, write I({parsed.response} == "...")',
        )
    require_finite(parsed.response.label, response, index)
    encoder = Encoder(parsed, _truth_levels(parsed, frame))
    values = {v: _before_dropping(v, whole, kept, encoder.memory) for v in parsed.variables}
    names, matrix = encoder.assemble(values, len(kept))
    _require_finite_columns(names, matrix, index)
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise StatpressError(f"two terms are both called {twice!r}", "rename that column")
    arrays = frozen(response.copy()), frozen(matrix)
    return Design(*arrays, tuple(names), kept, frame, columns, encoder, classes)


def _before_dropping(
    variable: Variable, whole: Columns, kept: Indices, memory: TransformState
) -> Any:
    """Compute a variable on every row that has its columns, as R does; then take the kept rows.

    If the other rows spoil it, as the logarithm of zero spoils a mean, it sees only the kept ones.
    """
    columns = {name: whole[name] for name in variable.columns}
    count = len(columns[variable.columns[0]])
    if len(kept) == count:
        return computed(variable, columns, memory, count)
    rows = np.flatnonzero(complete_rows(columns.values(), count))
    if len(rows) > len(kept) and not variable.is_column:
        with suppress(StatpressError):
            learnt: TransformState = {}
            values = computed(variable, _rows_of(columns, rows), learnt, len(rows))
            values = values[rows.searchsorted(kept)]
            if not isinstance(values, np.ndarray) or np.isfinite(values).all():
                memory.update(learnt)
                return values
    return computed(variable, _rows_of(columns, kept), memory, len(kept))


def _truth_levels(formula: Formula, frame: pd.DataFrame) -> dict[Variable, "pd.Index[Any] | None"]:
    """Give true/false columns both levels where R does; elsewhere a 0/1 column does as well."""
    by_name = dict(zip(column_names(frame), frame.dtypes, strict=True))
    return {
        variable: pd.Index([0.0, 1.0], dtype=object)
        for variable in formula.variables
        if variable.is_column
        and by_name[variable.columns[0]].kind == "b"
        and formula.lacks_margin(variable)
    }


def _rows_of(columns: Columns, rows: Any) -> Columns:
    return {name: values[rows] for name, values in columns.items()}


def _check_inputs(variables: list[Variable], columns: Columns, index: "pd.Index[Any]") -> None:
    for variable in variables:
        expects_text = variable.function in FACTOR_FUNCTIONS or {"'", '"'} & set(variable.code)
        for name in () if expects_text else variable.columns:
            refuse_numbers_as_text(name, columns[name], index)
            # A transform such as scale() would spread one infinity over every row.
            if not variable.is_column and isinstance(columns[name], np.ndarray):
                require_finite(name, columns[name], index)


def _require_finite_columns(names: Sequence[str], matrix: Floats, index: "pd.Index[Any]") -> None:
    for name, column in zip(names, matrix.T, strict=True):
        require_finite(name, column, index)
