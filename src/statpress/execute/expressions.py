"""Evaluates the values and templates of prose, over a page's namespace."""

import re
import sys
import traceback
from functools import partial
from typing import Any

from jinja2 import TemplateSyntaxError
from markupsafe import Markup

from statpress.document.nodes import Template, Value
from statpress.errors import SourceLocation, StatpressError, suggest
from statpress.execute import jinja
from statpress.execute.kernel import Kernel
from statpress.readers.markdown.reader import clean
from statpress.readers.markdown.template_source import (
    PRINTED_VALUE,
    Expansion,
    printed_value,
    value_template,
)


class Evaluator:
    """Adds each value's expression and text to `printed`, and leaves its index in the Markdown."""

    def __init__(self, kernel: Kernel, printed: list[tuple[str, str]]) -> None:
        self._kernel, self._printed = kernel, printed
        # What `{% set %}` and `{% macro %}` have defined, which later prose can use.
        self.defined: dict[str, Any] = {}

    def expand(self, node: Value | Template) -> Expansion:
        template = value_template(node) if isinstance(node, Value) else node
        location, namespace = node.location, self._kernel.namespace
        assert location
        _check_names(template, namespace, location)
        try:
            compiled = jinja.compiled(template.source)
        except TemplateSyntaxError as error:
            raise _syntax_error(error, location) from None
        functions = {
            "_prose": partial(self._in_prose, template.values),
            "_maths": partial(self._in_maths, template.values),
            "_python": lambda index: eval(template.values[index].expression.strip(), namespace),
        }
        try:
            module = compiled.make_module(namespace | self.defined | functions)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            line = next((f.lineno or 1 for f in frames if f.filename == "<template>"), 1)
            where = location.down(compiled.get_corresponding_lineno(line) - 1)
            raise self._kernel.explain(error, where) from None
        self.defined |= {k: v for k, v in vars(module).items() if not k.startswith("_")}
        return Expansion(str(module), [0])

    def _in_prose(self, values: list[Value], index: int, value: Any) -> Markup:
        if values[index].is_python and hasattr(value, "_repr_markdown_"):
            value = jinja.AsMarkdown(value._repr_markdown_())
        if tex := _symbolic(value):
            value = jinja.AsMarkdown(f"\\({tex}\\)")
        if isinstance(value, jinja.AsMarkdown):
            return Markup(clean(value))
        # A macro's output is Markup, and is the author's own Markdown.
        if isinstance(value, Markup):
            return value
        return Markup(printed_value(self._print(values[index], value), in_maths=False))

    def _in_maths(self, values: list[Value], index: int, value: Any) -> Markup:
        if tex := _symbolic(value):
            return Markup(f"{{{tex}}}")
        if isinstance(value, Markup):
            value = PRINTED_VALUE.sub(lambda found: self._printed[int(found[1])][1], str(value))
        return Markup(printed_value(self._print(values[index], value), in_maths=True))

    def _print(self, node: Value, value: Any) -> int:
        text, expression = jinja.printed(value), " ".join(node.expression.split())
        if re.search(r"\bnan\b", text) and re.search(r"format|%|~|\bstr|\bf[\"']", expression):
            raise StatpressError(f"the text {text!r} holds a value that is not a number")
        self._printed.append((expression, text))
        return len(self._printed) - 1


def _symbolic(value: Any) -> str:
    """Returns the TeX of a SymPy expression or matrix, and nothing for any other value."""
    sympy = sys.modules.get("sympy")
    is_symbolic = sympy and isinstance(value, sympy.Basic | sympy.MatrixBase)
    is_plain = sympy and isinstance(value, sympy.Float | sympy.Integer)
    return clean(sympy.latex(value)) if sympy and is_symbolic and not is_plain else ""


def _check_names(template: Template, namespace: dict[str, Any], location: SourceLocation) -> None:
    for name in sorted(namespace.keys() & {"true", "false", "none", "self"}):
        code = [*template.statements, *(v.expression for v in template.values if not v.is_python)]
        if re.search(rf"(?<![\w.\"']){name}\b", " ".join(code)):
            cause = f"in prose, `{name}` is Jinja's own word and not your variable"
            raise StatpressError(cause, "give the variable another name", location)


def _syntax_error(error: TemplateSyntaxError, location: SourceLocation) -> StatpressError:
    message = error.message or ""
    hint = "prose takes Jinja expressions, not all of Python; work the value out in a cell"
    if unknown := re.match(r"No filter named '(\w+)'", message):
        hint = suggest(unknown[1], [*jinja.FILTERS, "listed", "markdown", "round", "length"])
    elif "end of template" in message or "unknown tag 'e" in message:
        message = "a {% %} block is left open, or an end closes none"
        hint = "a block must end before the next cell or ::: line"
    return StatpressError(f"this can't be read: {message}", hint, location.down(error.lineno - 1))
