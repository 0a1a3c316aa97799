"""Jinja as prose uses it: over a page's namespace, with every printed value checked."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

from jinja2 import (
    Environment,
    StrictUndefined,
    Template,
    Undefined,
    UndefinedError,
    pass_eval_context,
)
from jinja2.filters import FILTERS as DEFAULT_FILTERS
from jinja2.utils import missing

from statpress.errors import StatpressError
from statpress.execute.jinja_parser import PythonicParser
from statpress.exhibits import numbers
from statpress.exhibits.language import number_symbols
from statpress.exhibits.plots.plot import Plot
from statpress.exhibits.result import Result
from statpress.exhibits.table import FormattedTable
from statpress.exhibits.text import python_scalar, value_text

FILTERS = {
    "num": numbers.num,
    "sig": numbers.sig,
    "plain": numbers.plain,
    "signed": numbers.signed,
    "percent": numbers.percent,
    "pvalue": numbers.pvalue,
    "counted": numbers.counted,
}
BUILTINS = (abs, enumerate, float, int, len, list, max, min, round, sorted, str, sum, zip)


class AsMarkdown(str):
    """Text that the author has asked, with `| markdown`, to have read as Markdown."""


class _Missing(StrictUndefined):
    """An undefined name whose error says where it was sought, so that we can suggest another."""

    def __init__(self, hint: Any = None, obj: Any = missing, name: Any = None, **rest: Any) -> None:
        def error(message: str) -> UndefinedError:
            failure = UndefinedError(message)
            vars(failure).update(obj=None if obj is missing else obj, name=name)
            return failure

        super().__init__(hint, obj, name, error)  # type: ignore[arg-type]


def printed(value: Any) -> str:
    """Returns a value as it reads in a sentence, or raises if no reader should be shown it."""
    if isinstance(value, str | Undefined):
        return str(value)
    value = python_scalar(value)
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        raise StatpressError(f"the value is {value}", "look for a missing value or `return`")
    if isinstance(value, Result | Plot | FormattedTable) or hasattr(value, "iloc"):
        hint = "pick one value from it, or show it as the last line of a cell"
        raise StatpressError(f"a whole {type(value).__name__} can't be printed in prose", hint)
    if callable(value):
        hint = 'call it with (), or if it is a column, write it as frame["name"]'
        raise StatpressError("this is a function, not a value", hint)
    if isinstance(value, list | tuple) or getattr(value, "shape", None):
        items = number_symbols().separator.join(map(printed, value))
        return f"({items})" if isinstance(value, tuple) else f"[{items}]"
    if re.search(r" at 0x[0-9a-fA-F]+>", str(value)):
        hint = "print one of its attributes, or pass it through `| list` or `| listed`"
        raise StatpressError(f"a {type(value).__name__} has no text to print", hint)
    return value_text(value)


def _listed(items: Iterable[Any], conjunction: str | None = None) -> str:
    return numbers.listed(map(printed, items), conjunction)


def _float_as_text(value: Any) -> Any:
    """Lets `~` and `join` write a float as prose does."""
    return printed(value) if isinstance(value, float) else value


@pass_eval_context
def _join(context: Any, items: Iterable[Any], *args: Any, **options: Any) -> Any:
    return DEFAULT_FILTERS["join"](context, map(_float_as_text, items), *args, **options)


def _number_from_text(value: Any) -> Any:
    """Keeps `2 * "3" | int` from repeating the text before it is read."""
    if isinstance(value, str):
        return float(value) if "." in value else int(value)
    return value


def _defined(function: Any) -> Any:
    """Lets an undefined name be reported as that, and not as a value of the wrong kind."""

    def checked(value: Any, *args: Any, **options: Any) -> Any:
        return function(str(value) if isinstance(value, Undefined) else value, *args, **options)

    return checked


@cache
def _environment() -> Environment:
    # Autoescaping is on only so that a macro's output is Markup, which marks it as the author's.
    environment = Environment(
        undefined=_Missing,
        autoescape=True,
        keep_trailing_newline=True,
        optimized=False,
    )
    environment.filters |= {name: _defined(function) for name, function in FILTERS.items()}
    environment.filters |= {"listed": _listed, "join": _join, "markdown": AsMarkdown}
    environment.filters |= {f.__name__: f for f in (_float_as_text, _number_from_text)}
    # Jinja's own turn NaN, and anything else that isn't a number, into zero.
    environment.filters |= {"int": int, "float": float}
    environment.filters |= {"e": printed, "escape": printed}
    environment.globals |= {function.__name__: function for function in BUILTINS}
    return environment


@lru_cache(maxsize=4096)
def compiled(source: str) -> Template:
    return _environment().from_string(PythonicParser(_environment(), source, FILTERS).parse())
