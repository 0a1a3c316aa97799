"""Sets a page's formulas, with their values in them."""

import re
from collections.abc import Sequence, Set
from dataclasses import replace

from statpress.course.folder import Course
from statpress.document.nodes import Cell, Content, Maths, Value, is_solution, plain_text, walk
from statpress.document.page import Page
from statpress.errors import ErrorList, SourceLocation, StatpressError
from statpress.maths.mathml import DEFINITION, Typesetter, as_typed
from statpress.maths.values import fill_values

_DOUBLE_BRACES = re.compile(r"(\\[A-Za-z]+ *|[_^}])?\{\{([^{}]*)\}\}")


def typeset_formulas(
    content: Sequence[Content], page: Page, course: Course, names: Set[str], errors: ErrorList
) -> None:
    """Sets each formula in order. A command that a solution defines is seen only by solutions."""
    settings = course.settings.macros, course.origin.find(("macros",))
    outside, inside = Typesetter(*settings), Typesetter(*settings)
    for maths, within in list(walk(content)):
        if not isinstance(maths, Maths):
            continue
        assert maths.location
        parts = [
            plain_text([part]) or "1" if isinstance(part, Value) else part for part in maths.parts
        ]
        tex, in_solution = fill_values(parts), any(map(is_solution, within))
        with errors.collecting():
            if page.dialect == "md" and not any(isinstance(outer, Cell) for outer in within):
                _check_braces(" ".join(parts[::2]), names, maths.location)
            try:
                formula = (inside if in_solution else outside).typeset(
                    tex, maths.location, display=maths.display, label=maths.label
                )
            except StatpressError as error:
                errors.append(replace(error, fallback="it is shown as TeX"))
                formula, in_solution = as_typed(tex, maths.display, maths.label), True
            maths.tex, maths.mathml, maths.label = formula.tex, formula.mathml, formula.label
            lines = (
                Maths([], False, label=label, location=maths.location)
                for label in formula.line_labels
            )
            maths.children = [formula.text, *lines]
            if not in_solution and DEFINITION.search(tex):
                inside.typeset(tex, maths.location, display=maths.display)


def _check_braces(tex: str, names: Set[str], location: SourceLocation) -> None:
    """Refuses `{{ x }}` in a formula, which would be set as letters without complaint."""
    for found in _DOUBLE_BRACES.finditer(tex):
        command, inside = found.groups()
        name = inside.strip()
        is_code = re.search(r"[a-z_]\w(\.[a-z_]|\[[\"'])|\| *(num|sig|round)\b", name)
        # Two braces are also TeX, as in \frac{{a}}{b}.
        is_variable = name in names and name != inside and (len(name) > 1 or not command)
        is_spaced = inside.startswith(" ") and inside.endswith(" ") and not command
        is_sum = is_spaced and "\\" not in name and re.search(r"[*/]|\w\w\(", name)
        is_variable |= bool(is_sum and names & set(re.findall(r"\w+", name)))
        if is_code or is_variable or (name in names and len(name) > 2):
            cause = f"{{{{{inside}}}}} would be set as letters"
            hint = rf"inside maths, write \val{{{name}}}"
            raise StatpressError(cause, hint, location.down(tex.count("\n", 0, found.start())))
