"""A page's program, which is its cells, expressions and statements in order, and its results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from statpress.course.answers import Answer
from statpress.course.context import DataUse
from statpress.document.nodes import (
    Captioned,
    Cell,
    Content,
    Div,
    Maths,
    Question,
    Template,
    Value,
    is_solution,
)
from statpress.document.page import Page
from statpress.errors import ErrorList
from statpress.execute.bundles import Output
from statpress.readers.markdown.template_source import Expansion, without_line_ends


class SolutionEdge(NamedTuple):
    solution: Div
    is_start: bool


class QuestionEdge(NamedTuple):
    """Where the question of this name starts, or with no name, where one ends."""

    question: Question
    name: str


Step = Cell | Value | Template | SolutionEdge | QuestionEdge
# A cell's outputs, a value's or template's Markdown, a solution's answers, or None if not run.
StepResult = list[Output] | Expansion | list[Answer] | None


@dataclass
class Results:
    """All that a run gave, which holds no object of the author's.

    `printed` has each value of the prose, as (expression, text), and `names` the variables.
    `seconds` is what each step took, less its imports, and `uncached` why one with
    `cache: true` must run every time. `rejection` is why the draw won't do, as the step
    `rejected_at` found.
    """

    steps: list[StepResult] = field(default_factory=list)
    printed: list[tuple[str, str]] = field(default_factory=list)
    errors: ErrorList = field(default_factory=ErrorList)
    names: frozenset[str] = frozenset()
    data: list[DataUse] = field(default_factory=list)
    streams: dict[str, int] = field(default_factory=dict)
    read: frozenset[str] = frozenset()
    written: frozenset[str] = frozenset()
    seconds: dict[int, float] = field(default_factory=dict)
    uncached: dict[int, str] = field(default_factory=dict)
    rejection: str | None = None
    rejected_at: int = 0


def program(page: Page) -> list[Step]:
    """Returns the page's steps. A title comes after what it heads, and so can use its values."""
    return list(_steps([*page.body, *page.title, *page.description], page, in_solution=False))


def _steps(content: Sequence[Content], page: Page, in_solution: bool) -> Iterator[Step]:
    for node in content:
        if isinstance(node, str):
            continue
        inner = [part for parts in node.computed.values() for part in parts] + node.children
        if isinstance(node, Value | Template):
            yield node
        elif isinstance(node, Cell):
            if page.runs(node) or node.is_invalid:
                yield node
            if node.options.include and node.options.output and (page.runs(node) or node.stored):
                inner = [part for texts in node.texts.values() for text in texts for part in text]
        elif isinstance(node, Maths):
            inner = list(node.parts)
        elif isinstance(node, Captioned):
            inner += node.caption
        if isinstance(node, Div) and is_solution(node) and not in_solution:
            yield SolutionEdge(node, is_start=True)
            yield from _steps(inner, page, in_solution=True)
            yield SolutionEdge(node, is_start=False)
        elif isinstance(node, Question):
            yield QuestionEdge(node, node.name)
            yield from _steps(inner, page, in_solution)
            yield QuestionEdge(node, "")
        else:
            yield from _steps(inner, page, in_solution)


def has_code(page: Page) -> bool:
    """Whether running the page would evaluate anything."""
    is_code = (not isinstance(step, SolutionEdge | QuestionEdge) for step in program(page))
    return page.runnable and page.evaluates and any(is_code)


def code_of(step: Step) -> str:
    match step:
        case Cell():
            return step.code
        case Value():
            return step.expression
        case Template():
            return "\n".join([*step.statements, *map(code_of, step.values)])
    return ""


def signature(page: Page) -> list[object]:
    """Returns what a run depends on, without the words around it or the lines that it is on."""

    def essence(step: Step) -> object:
        match step:
            case Cell(options=options):
                return (
                    step.code,
                    step.is_invalid,
                    options.error,
                    options.cache,
                    options.fig_width,
                    options.fig_height,
                    step.carried,
                )
            case Value():
                return step.expression, step.is_python
            case Template():
                return without_line_ends(step.source), list(map(essence, step.values))
        return step[1]

    return [(page.runnable, page.evaluates, page.is_imported), *map(essence, program(page))]
