"""Makes a filled page's choices: takes the ticks off, shuffles, and records the right options."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from string import ascii_lowercase
from typing import NamedTuple

from statpress.course.answers import Answer, Mistake
from statpress.course.translations import Words
from statpress.document import nodes
from statpress.document.document import Document
from statpress.document.nodes import Choice, Content, Div, ListItem, Paragraph, Span, plain_text
from statpress.errors import ErrorList, StatpressError
from statpress.readers.choices import find_choices, options_of, take_tick
from statpress.support.cache import fingerprint


class _Option(NamedTuple):
    """`place` is its number in the source."""

    place: int
    is_right: bool
    item: ListItem
    feedback: list[Content]
    is_computed: bool

    @property
    def text(self) -> str:
        return _words(self.item.children)


@dataclass
class ChoiceMaker:
    """Works on one Document. Without its solutions, nothing is left that tells options apart."""

    document: Document
    words: Words
    errors: ErrorList

    def make_all(self) -> None:
        find_choices(self.document.body, self.errors)
        counts: Counter[str] = Counter()
        for node, within in list(self.document.walk()):
            if isinstance(node, Div) and node.kind == "choice":
                scope = "".join(one.name for one in within if isinstance(one, nodes.Question))
                counts[scope] += 1
                name, made = node.label or f"choice_{counts[scope]}", list[Content]()
                with self.errors.collecting():
                    made = self._make(node, within, name, f"choice {scope} {name}")
                siblings = within[-1].children if within else self.document.body
                siblings[siblings.index(node) : siblings.index(node) + 1] = made

    def _make(
        self, div: Div, within: tuple[nodes.AnyNode, ...], name: str, stream: str
    ) -> list[Content]:
        options = list(self._options(div))
        # Where a step has failed or was not run, its options and ticks are lacking.
        if not self.document.unfinished:
            self._check(div, options)
        if "shuffle" in div.flags:
            # Not one of the page's streams, which its notebook would have.
            draw = self.document.page.draw
            options.sort(key=lambda option: draw.entropy(f"{stream} {option.place}"))
        multiple = "multiple" in div.flags or sum(option.is_right for option in options) > 1
        choice = Choice("a", tight=True, multiple=multiple, label=div.label, location=div.location)
        choice.is_computed = any(option.is_computed for option in options)
        choice.children = [option.item for option in options]
        made: list[Content] = [c for c in div.children if not isinstance(c, nodes.List)]
        for cell in nodes.find(made, nodes.Cell):
            cell.children = [c for c in cell.children if not isinstance(c, nodes.List)]
        made[:0] = [Paragraph(children=div.caption)] if div.caption else []
        if multiple:
            made.append(Paragraph(children=[Span("emphasis", children=[self.words["choose-all"]])]))
        made.append(choice)
        if self.document.page.shows_solutions:
            choice.answer = _answer(name, options, multiple, div.points)
            choice.feedback = [option.feedback for option in options]
            solution = _solution_after(div, within)
            if solution is None:
                made.append(solution := Div("solution", location=div.location))
            # The answers of earlier choices come first, and typed ones last.
            earlier = sum(answer.kind != "typed" for answer in solution.answers)
            solution.answers.insert(earlier, choice.answer)
            solution.children.insert(earlier, nodes.Group(children=[*self._explanation(choice)]))
        return made

    def _options(self, div: Div) -> Iterator[_Option]:
        for place, item in enumerate(options_of(div), start=1):
            is_computed = any(_computed([c for c in item.children if not nodes.is_solution(c)]))
            if (is_right := take_tick(item)) is None and not self.document.unfinished:
                cause = "this option has no box"
                hint = "begin it with `[ ]`, or `[x]` if it's right"
                raise StatpressError(cause, hint, item.location or div.location)
            solutions = [c for c in item.children if isinstance(c, Div) and nodes.is_solution(c)]
            item.children = [child for child in item.children if child not in solutions]
            feedback = [node for solution in solutions for node in solution.children]
            # Feedback is shown beside its option, and nothing of it may go to the page's foot.
            nodes.rewrite(feedback, _note_in_brackets)
            yield _Option(place, bool(is_right), item, feedback, is_computed)

    def _check(self, div: Div, options: list[_Option]) -> None:
        if not 1 <= len(options) <= len(ascii_lowercase) or not any(o.is_right for o in options):
            hint = "list up to 26 options as `- [ ] text`, and a right one as `- [x] text`"
            raise StatpressError("this choice needs options, with one ticked", hint, div.location)
        seen: dict[str, _Option] = {}
        for option in options:
            if (first := seen.setdefault(_appearance(option), option)) is not option:
                cause = f"options {first.place} and {option.place} print alike"
                if not (first.is_computed or option.is_computed):
                    raise StatpressError(cause, "change one of them", div.location)
                self.document.rejection = f"{cause} at {div.location}"

    def _explanation(self, choice: Choice) -> Iterator[Content]:
        assert choice.answer
        right = Span("strong", children=[str(choice.answer.value)])
        yield Paragraph(children=[f"{self.words['right-answer']}: ", right])
        for letter, _, feedback in choice.options():
            if feedback:
                is_text = isinstance(first := feedback[0], Paragraph)
                opening = first.children if isinstance(first, Paragraph) else []
                yield Paragraph(children=[Span("strong", children=[f"{letter}."]), " ", *opening])
                yield from feedback[is_text:]


def _answer(name: str, options: list[_Option], multiple: bool, points: float | None) -> Answer:
    lettered = list(zip(ascii_lowercase, options, strict=False))
    return Answer(
        name,
        ", ".join(letter for letter, option in lettered if option.is_right),
        points=points,
        mistakes=tuple(
            Mistake(n, _words(option.feedback)) for n, option in lettered if option.feedback
        ),
        choices=tuple(option.text for option in options),
        options=tuple(map(_description, options)),
        kind="multiple" if multiple else "single",
    )


def _description(option: _Option) -> str:
    """Says which option this is, in words that hold for every draw."""
    fixed = [part for part in (option.item.children, option.feedback) if not any(_computed(part))]
    return f"option {option.place}: {next(filter(None, map(_words, fixed)), '')}".rstrip(": ")


def _solution_after(choice: Div, within: tuple[nodes.AnyNode, ...]) -> Div | None:
    """Returns the solution that follows a choice in its exercise, if no other part comes first."""
    exercise = next(
        (n for n in reversed(within) if isinstance(n, Div) and n.kind == "exercise"), choice
    )
    blocks = list(nodes.find(exercise.children, Div))
    later = blocks[blocks.index(choice) + 1 :] if choice in blocks else []
    # A later choice's feedback is no solution of the exercise.
    inner = [d for block in later if block.kind == "choice" for d in nodes.find([block], Div)]
    found = next((d for d in later if d.kind in ("solution", "exercise") and d not in inner), None)
    return found if found and found.kind == "solution" else None


def _note_in_brackets(node: nodes.AnyNode) -> list[Content]:
    if not isinstance(node, nodes.Footnote):
        return [node]
    runs = (c.children if isinstance(c, Paragraph) else [c] for c in node.children)
    return [" (", *(part for run in runs for part in run), ")"]


def _computed(content: list[Content]) -> Iterator[bool]:
    """Yields True for each value, which may be part of a formula, and each cell."""
    for node, _ in nodes.walk(content):
        yield any(
            isinstance(n, nodes.Value | nodes.Cell) for n in (node, *getattr(node, "parts", ()))
        )


def _appearance(option: _Option) -> str:
    inner = [node for node, _ in nodes.walk(option.item.children)]
    fields = ("content", "mathml", "source", "text", "html")
    details = [getattr(n, name) for n in inner for name in fields if hasattr(n, name)]
    sources = [node.attributes.get("src") for node in inner if "src" in node.attributes]
    return fingerprint(option.text, details, sources)


def _words(content: list[Content]) -> str:
    return " ".join(" ".join(plain_text([node]) for node in content).split())
