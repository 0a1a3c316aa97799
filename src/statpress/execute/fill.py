"""Makes a page's Document, by putting the results of its program into its tree."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from statpress.course.folder import Course
from statpress.course.translations import words_for
from statpress.document import nodes
from statpress.document.document import Document
from statpress.document.nodes import AnyNode, Content, Value, copy_tree, find, plain_text
from statpress.document.page import HOME, Page, title_from_name
from statpress.errors import ErrorList, StatpressError, suggest
from statpress.execute.answers import complete_answers
from statpress.execute.bundles import Glued, Text, stored_outputs
from statpress.execute.cell_nodes import CellLayout
from statpress.execute.choices import ChoiceMaker
from statpress.execute.formulas import typeset_formulas
from statpress.execute.program import Results, SolutionEdge, Step, code_of, program
from statpress.readers.conventions import apply_conventions
from statpress.readers.markdown.reader import clean, read_generated
from statpress.readers.markdown.rules.values import PRINTED
from statpress.readers.markdown.template_source import PRINTED_VALUE, Expansion
from statpress.readers.slides import mark_slides

# A p-value that is only bounded, such as `< 0.001`.
_BOUND = re.compile(r"[<>]\s[01][.,]\d+\Z")
_UNKNOWN = "[…]"
_EQUALS = re.compile(r"(?<![<>!=])=\s*\Z")


def make_document(
    page: Page, results: Results, course: Course, params: dict[str, Any], errors: ErrorList
) -> Document:
    """Returns the Document. Where a step has no result, the rest is still made and checked."""
    title, description, body = copy_tree((page.title, page.description, page.body))
    document = Document(page, title, description, body, params, notices=list(page.notices))
    document.data, document.streams = results.data, results.streams
    document.read, document.written = results.read, results.written
    steps = program(replace(page, title=title, description=description, body=body))
    own = ErrorList()
    filler = _Filler(document, course, dict(zip(steps, results.steps, strict=False)), results, own)
    unrun = [
        cell for cell in find(body, nodes.Cell) if page.front.execute is False and not cell.stored
    ]
    failed = [step for step in steps if filler.by_step.get(step) is None]
    document.unfinished = "\n".join(filter(None, map(_typed, [*failed, *unrun])))

    parts = (body, title, description)
    for part in parts:
        part[:] = filler.filled(part)
    for part in parts:
        nodes.rewrite(part, filler.glued)
        _drop_equals_before_bounds(part)
    typeset_formulas([*body, *title, *description], page, course, results.names, own)
    _move_footnotes(document, own)
    ChoiceMaker(document, words_for(course, page.front.language), own).make_all()
    complete_answers(document, own)
    if page.deck:
        body[:] = mark_slides(body, page.deck)
    for part in parts:
        part[:] = apply_conventions(part)
    document.report(own, errors)

    if not title:
        name = course.settings.title if page.url == HOME else title_from_name(Path(page.url).stem)
        title += _take_title(body, page) or [name]
    formulas = [part for maths in document.find(nodes.Maths) for part in maths.parts]
    shown = [*document.find(Value), *(part for part in formulas if isinstance(part, Value))]
    document.values = [(value.expression, plain_text(value.children)) for value in shown]
    return document


def _typed(step: Step) -> str:
    if isinstance(step, nodes.Cell):
        return f"{step.options.label}\n{step.code}"
    return step.source if isinstance(step, nodes.Template) else code_of(step)


class _Filler:
    def __init__(
        self,
        document: Document,
        course: Course,
        by_step: dict[Any, Any],
        results: Results,
        errors: ErrorList,
    ) -> None:
        self._document, self._course, self.by_step, self._errors = document, course, by_step, errors
        self._printed = results.printed
        self._words = words_for(course, document.page.front.language)
        self._glued: dict[str, tuple[Glued, CellLayout]] = {}

    def filled(self, content: list[Content]) -> list[Content]:
        return [
            part
            for node in content
            for part in ([node] if isinstance(node, str) else self._node(node))
        ]

    def _node(self, node: AnyNode) -> list[Content]:
        result = self.by_step.get(node)
        if isinstance(node, nodes.Template | Value) and not self._document.page.evaluates:
            cause = "this is not computed, since none of the page's code is run"
            self._document.notices.append(StatpressError(cause, "", node.location))
            return [_UNKNOWN]
        if isinstance(node, nodes.Template):
            return self._read(result, node) if result else []
        if isinstance(node, Value):
            return self._value(node, result)
        if isinstance(node, nodes.Cell):
            self._cell(node, result)
            return [node]
        if isinstance(node, nodes.Maths):
            self._formula(node)
        if isinstance(node, nodes.Div):
            node.answers = self.by_step.get(SolutionEdge(node, is_start=False)) or []
        for name, parts in node.computed.items():
            node.attributes[name] = plain_text(self.filled(parts))
            if not all(value.children for value in find(parts, Value)):
                del node.attributes[name]
        node.label, node.computed = node.attributes.pop("id", node.label), {}
        for branch in node.branches():
            branch[:] = self.filled(branch)
        return [node]

    def _formula(self, maths: nodes.Maths) -> None:
        parts, maths.parts = maths.parts, maths.parts[:1]
        for value, after in zip(parts[1::2], parts[2::2], strict=True):
            assert isinstance(value, Value)
            shown = self._node(value)
            if inner := next(find(shown, nodes.Maths), None):
                # A symbolic value is part of the formula.
                maths.parts[-1] = f"{maths.parts[-1]}{{{inner.parts[0]}}}{after}"
            else:
                value.children = [plain_text(shown)]
                maths.parts += [value, after]

    def _value(self, value: Value, result: Expansion | None) -> list[Content]:
        if found := result and PRINTED_VALUE.fullmatch(result.text):
            index = found[1]
        elif value.expression.startswith(f" {PRINTED}"):
            index = value.expression.strip(f" {PRINTED}")
        else:
            # Markdown of one paragraph is part of the paragraph that the value stands in.
            blocks = self._read(result, value) if result else []
            is_inline = len(blocks) == 1 and isinstance(blocks[0], nodes.Paragraph)
            return blocks[0].children if is_inline and not isinstance(blocks[0], str) else blocks
        value.expression, text = self._printed[int(index)]
        value.children = [text]
        return [value]

    def _cell(self, cell: nodes.Cell, outputs: Any) -> None:
        if cell.stored and cell.options.eval:
            outputs = stored_outputs(cell.stored)
        if cell.carried and outputs:
            cell.carried.code, outputs = outputs[-1].code, outputs[:-1]
        cell.texts = {name: list(map(self.filled, texts)) for name, texts in cell.texts.items()}

        def read(text: str) -> list[Content]:
            return self._read(Expansion(clean(text), [0]), cell)

        layout = CellLayout(cell, self._document, read, self._words, self._errors)
        # MyST embeds a cell's outputs by its label.
        for output in [Glued(cell.options.label, outputs or [], ""), *(outputs or ())]:
            if isinstance(output, Glued):
                self._glued[output.name] = output, layout
        cell.children, cell.texts = layout.nodes(outputs), {}

    def glued(self, node: AnyNode) -> list[Content]:
        """Returns what a cell glued under the node's name, or any other node as it is."""
        if not isinstance(node, nodes.Glue):
            return [node]
        glued, layout = self._glued.get(node.name, (None, None))
        if not glued or not layout or not (glued.outputs or (glued.text and node.form == "text")):
            cause = f"no cell of this page has glued `{node.name}`"
            self._errors.append(
                StatpressError(cause, "", node.location, fallback="it is left open")
            )
            return [_UNKNOWN]
        if node.form == "text" or all(isinstance(output, Text) for output in glued.outputs):
            return [_as_text(glued.text or plain_text(layout.output_nodes(glued.outputs)), node)]
        shown = layout.output_nodes(glued.outputs)
        for maths in find(shown, nodes.Maths) if node.form == "math" else ():
            maths.label = node.label
        return shown

    def _read(self, expansion: Expansion, origin: AnyNode) -> list[Content]:
        page = self._document.page
        return self.filled(read_generated(expansion, origin, page, self._course, self._errors))


def _as_text(text: str, glue: nodes.Glue) -> str:
    """Returns a value's `repr` as it reads in a sentence."""
    text = re.sub(r"^np\.\w+\((.*)\)$", r"\1", text.strip())
    text = re.sub(r"""(?s)^(['"])(.*)\1$""", r"\2", text)
    with suppress(ValueError):
        number = int(text) if glue.number_format.endswith("d") else float(text)
        return format(number, glue.number_format) if glue.number_format else text
    return text


def _drop_equals_before_bounds(content: list[Content]) -> None:
    """Makes `p = {{ p | pvalue }}` read "p < 0.001" where the value is a bound."""

    def words(content: list[Content]) -> Iterator[tuple[list[Any], int]]:
        for index, node in enumerate(content):
            if isinstance(node, nodes.Maths):
                yield node.parts, len(node.parts) - 1
            elif isinstance(node, Value) or (isinstance(node, str) and node.strip()):
                yield content, index
            elif not isinstance(node, str):
                for branch in node.branches():
                    yield from words(branch)
                if nodes.is_block(node):
                    yield [""], 0

    before, at = [""], 0
    for siblings, index in words(content):
        is_bound = isinstance(value := siblings[index], Value) and _BOUND.match(plain_text([value]))
        if is_bound and isinstance(before[at], str):
            before[at] = _EQUALS.sub("", before[at])
        before, at = siblings, index


def _move_footnotes(document: Document, errors: ErrorList) -> None:
    """Moves each footnote's text to its call, so that one which nothing calls is gone."""
    texts: dict[str, list[Content]] = {}
    for node, within in list(document.walk()):
        if isinstance(node, nodes.FootnoteDefinition):
            (within[-1].children if within else document.body).remove(node)
            if texts.setdefault(node.name, node.children) is not node.children:
                cause = f"the footnote `[^{node.name}]` has two texts"
                fallback = "the first is shown"
                errors.append(StatpressError(cause, "rename one", node.location, "", fallback))
    for call in list(document.find(nodes.Footnote)):
        if call.name in texts:
            call.children = copy_tree(texts[call.name])
        elif call.name and f"[^{call.name}]:" not in document.unfinished:
            cause = f"the footnote `[^{call.name}]` has no text"
            hint = suggest(call.name, texts) or f"add a line `[^{call.name}]: ...`"
            errors.append(StatpressError(cause, hint, call.location, "", "it is shown as typed"))
        for inner in find(call.children, nodes.Footnote):
            cause, hint = "a footnote can't have a footnote", "put its text in brackets"
            errors.append(StatpressError(cause, hint, inner.location, "", "it is in brackets"))
        nodes.rewrite(call.children, _in_brackets)
    for part in (document.title, document.description, document.body):
        nodes.rewrite(part, _typed_if_empty)


def _in_brackets(node: AnyNode) -> list[Content]:
    if not isinstance(node, nodes.Footnote):
        return [node]
    return [f"[^{node.name}]"] if node.name else [" (", *node.children, ")"]


def _typed_if_empty(node: AnyNode) -> list[Content]:
    return [f"[^{node.name}]"] if isinstance(node, nodes.Footnote) and not node.children else [node]


def _take_title(body: list[Content], page: Page) -> list[Content]:
    """Removes and returns the top-level heading that a page without a title may open with.

    Its label stays, on an empty group. Other tools let a badge or a cell come before it.
    """
    kind = nodes.Heading if page.is_imported or page.deck else object
    first = next((n for n in body if isinstance(n, kind) and not nodes.is_blank(n)), None)
    if not isinstance(first, nodes.Heading) or first.level != 1:
        return []
    body.remove(first)
    body[:0] = [nodes.Group(label=first.label, location=first.location)] if first.label else []
    return first.children
