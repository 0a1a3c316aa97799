"""Writes a page as a notebook's cells: its prose, and all the code that it ran."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any

from statpress.document.document import Document
from statpress.document.nodes import Cell, Content, Heading, Maths, Paragraph, Question, find
from statpress.exhibits.language import use_language
from statpress.maths.mathml import tex_definition
from statpress.writers.html.assets import data_url
from statpress.writers.ipynb.markdown import (
    ATTACHMENT,
    CELL,
    MarkdownWriter,
    attachment,
)
from statpress.writers.ipynb.setup_cell import DRAWS
from statpress.writers.site import Site

Json = dict[str, Any]


def page_cells(site: Site, document: Document) -> list[Json]:
    page, code, switches = document.page, [], dict(_question_switches(document))

    def stand_in(cell: Cell | None) -> str:
        if cell is None:
            code.append(code_cell(""))
        else:
            is_live = page.is_live(cell)
            if not cell.code or not (is_live or cell.options.shows_code):
                return ""
            # A cell that isn't run is usually one with gaps to fill in.
            source = switches.get(cell, "") + cell.code
            code.append(code_cell(source, may_fail=cell.options.error or not is_live))
        return f"{CELL}{len(code) - 1}{CELL}"

    def address(target: str) -> str:
        is_here = target.partition("#")[0] == page.url
        return site.absolute(target) if "html" in site.formats and not is_here else ""

    writer = MarkdownWriter(site.words(document), stand_in, address)
    opening: list[Content] = [
        Heading(1, children=document.title),
        Paragraph(children=document.description),
    ]
    with use_language(site.language(document)):
        text = writer.body([*opening, *document.body]).lstrip()
    if definitions := " ".join(_macros(site, document)):
        text = text.replace("\n\n", f"\n\n${definitions}$\n\n", 1)
    cells = []
    for index, piece in enumerate(text.split(CELL)):
        if index % 2:
            cells.append(code[int(piece)])
        elif piece.strip():
            cells.append(_markdown_cell(piece, document))
    return cells


def code_of(cells: list[Json]) -> list[str]:
    return [cell["source"] for cell in cells if cell["cell_type"] == "code"]


def _question_switches(document: Document) -> Iterator[tuple[Cell, str]]:
    """Yields the lines that give a question from a bank its own streams, and the page its back."""
    drawing = {
        question.name
        for question in document.find(Question)
        if any(stream.startswith(f"{question.name}: ") for stream in document.streams)
        and any(DRAWS.search(cell.code) for cell in find([question], Cell))
    }
    current = ""
    for node, within in document.walk() if drawing else ():
        if isinstance(node, Cell) and document.page.is_live(node):
            names = (outer.name for outer in within if isinstance(outer, Question))
            if (name := next((name for name in names if name in drawing), "")) != current:
                yield node, f"import statpress.jupyter; statpress.jupyter.question({name!r})\n"
            current = name


def code_cell(source: str, *, may_fail: bool = False) -> Json:
    metadata = {"tags": ["raises-exception"]} if may_fail else {}
    return {
        "cell_type": "code",
        "execution_count": None,
        "metadata": metadata,
        "outputs": [],
        "source": source,
    }


def _markdown_cell(text: str, document: Document) -> Json:
    # What follows a cell within a list is indented, which would now make it a listing.
    source = textwrap.dedent(text.strip("\n")).strip()
    cell: Json = {"cell_type": "markdown", "metadata": {}, "source": source}
    for address, content in document.files.items():
        if f"({ATTACHMENT}{attachment(address)})" in source:
            kind, _, encoded = data_url(address, content)[len("data:") :].partition(";base64,")
            cell.setdefault("attachments", {})[attachment(address)] = {kind: encoded}
    return cell


def _macros(site: Site, document: Document) -> Iterator[str]:
    """Yields the definitions of the course's macros that this page uses."""
    unused = {name.lstrip("\\"): tex for name, tex in site.course.settings.macros.items()}
    waiting = [maths.tex for maths in document.find(Maths)]
    while waiting:
        for name in re.findall(r"\\([A-Za-z]+)", waiting.pop()):
            if (tex := unused.pop(name, None)) is not None:
                waiting.append(tex)
                yield tex_definition(name, tex)
