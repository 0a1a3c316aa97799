"""The build record: the files that a build wrote, and the results that its pages show.

docs/reports.md describes the format. It is published, so it holds nothing that the pages withhold.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, TypeVar

import msgspec

from statpress.document import nodes as tree
from statpress.document.document import Document
from statpress.document.nodes import AnyNode, CaptionedTable, Content, Figure, Printed, plain_text
from statpress.exhibits.plots.legend import legend_entries
from statpress.exhibits.plots.panel_frames import panel_frames
from statpress.exhibits.plots.plot import Plot
from statpress.exhibits.plots.slider import Slider
from statpress.exhibits.plots.user_figure import UserFigure
from statpress.writers.site import Site

Item = TypeVar("Item")
CONTEXT_WORDS = 5


class DataRecord(msgspec.Struct):
    rows: int
    sha256: str


class TableRecord(msgspec.Struct):
    columns: list[str]
    rows: list[list[str]]
    notes: list[str]


class FigureRecord(msgspec.Struct):
    alt: str
    hash: str


class PageRecord(msgspec.Struct):
    """`files` has a hash of each image and download, and `text` one of all the page's words."""

    title: str = ""
    data: dict[str, DataRecord] = {}
    values: dict[str, str] = {}
    tables: dict[str, TableRecord] = {}
    figures: dict[str, FigureRecord] = {}
    printed: dict[str, str] = {}
    files: dict[str, str] = {}
    text: str = ""


class BuildRecord(msgspec.Struct, rename={"version": "statpress-record"}):
    version: Literal[1]
    files: list[str]
    pages: dict[str, PageRecord]


def record(site: Site, files: Sequence[str]) -> bytes:
    pages = {document.page.url: page_record(document, site) for document in site.documents}
    return (
        msgspec.json.format(msgspec.json.encode(BuildRecord(1, list(files), pages)), indent=1)
        + b"\n"
    )


def numbered(items: Iterable[tuple[str, Item]]) -> dict[str, Item]:
    """Returns the items by name, where the second of a name becomes `name #2`."""
    seen: Counter[str] = Counter()
    named = {}
    for name, value in items:
        seen[name] += 1
        named[name if seen[name] == 1 else f"{name} #{seen[name]}"] = value
    return named


def page_record(document: Document, site: Site) -> PageRecord:
    nodes = [node for node, _ in document.walk()]
    addresses = [address.split("/", 2) for address in document.files]
    return PageRecord(
        plain_text(document.title),
        {use.name: DataRecord(use.rows, use.sha256) for use in document.data},
        {name: plain_text([value]) for name, value in named_values(document).items()},
        {name: _table(table) for name, table in named_tables(document).items()},
        {name: _figure(figure, site) for name, figure in named_figures(document).items()},
        numbered(("output", node.text) for node in nodes if isinstance(node, Printed)),
        numbered((name, digest) for _, digest, name in addresses),
        _hash([plain_text(document.body), *map(_words, nodes)]),
    )


def named_values(document: Document) -> dict[str, tree.Value]:
    return numbered(_values([*document.title, " ", *document.description, " ", *document.body], []))


def named_tables(document: Document) -> dict[str, CaptionedTable]:
    return numbered(
        (_label(node, within) or "table", node)
        for node, within in document.walk()
        if isinstance(node, CaptionedTable)
        and not any(isinstance(child, CaptionedTable) for child in node.children)
    )


def named_figures(document: Document) -> dict[str, Figure]:
    return numbered(
        (_label(node, within) or "figure", node)
        for node, within in document.walk()
        if isinstance(node, Figure) and node.content
    )


def _label(node: AnyNode, within: Sequence[AnyNode]) -> str:
    """Returns a node's label, or that of the figure or table that it is one part of."""
    return node.label or "".join(outer.label for outer in within if type(outer) is type(node))


def _table(table: CaptionedTable) -> TableRecord:
    if table.content:
        columns = table.content.columns
        headings = [f"{column.group} {column.heading}".strip() for column in columns]
        cells = zip(*(column.cells for column in columns), strict=True)
        return TableRecord(headings, list(map(list, cells)), list(table.content.notes))
    first, *rest = list(_markup_rows(table)) or [[]]
    return TableRecord(first, rest, [])


def _markup_rows(table: CaptionedTable) -> Iterator[list[str]]:
    """Yields the rows of a table in Markdown, or in another library's HTML."""
    content = [node for raw in tree.find(table.children, tree.RawHtml) for node in raw.fallback]
    for row in tree.find(content or table.children, tree.TableRow):
        yield [plain_text(cell.children).strip() for cell in row.cells()]


def _values(content: Sequence[Content], before: list[str]) -> Iterator[tuple[str, tree.Value]]:
    """Yields each value under the words that come `before` it. Its expression may be a secret."""
    for node in content:
        if isinstance(node, str):
            before += node.split()
        elif isinstance(node, tree.Value):
            if plain_text([node]):
                yield " ".join([*before[-CONTEXT_WORDS:], "…"]), node
            before.append("…")
        else:
            # A TeX comment is not shown either.
            shown = [
                re.sub(r"(?<!\\)%.*", "", p) if isinstance(p, str) else p
                for p in getattr(node, "parts", ())
            ]
            for branch in [shown] if shown else node.branches():
                yield from _values(branch, [] if tree.is_block(node) else before)


def _figure(figure: Figure, site: Site) -> FigureRecord:
    """Records a hash of the drawing, and not of numbers whose last bits vary between machines."""
    content, (frames, start) = figure.content, figure.frames()
    shown = [frame.svg for frame in frames if isinstance(frame, UserFigure)]
    if isinstance(content, Plot | Slider):
        shown += [site.draw(sheet) for panel in panel_frames(content) for sheet in panel]
    shown = list(map(_with_ids_in_order, shown))
    for plot in (frame for frame in frames if isinstance(frame, Plot)):
        shown += [panel.title for panel in plot.panels]
        shown += [label for label, _ in legend_entries(plot)]
    if isinstance(content, Slider):
        shown += [content.label, str(start), *content.values, *content.readouts]
    return FigureRecord(figure.alt or frames[start].alt, _hash(shown))


def _with_ids_in_order(svg: str) -> str:
    """Renumbers the ids, which matplotlib makes from hashes of unrounded coordinates."""
    ids: dict[str, int] = {}
    pattern = r'( id="|href="#|url\(#)([^")]+)'
    return re.sub(pattern, lambda found: f"{found[1]}{ids.setdefault(found[2], len(ids))}", svg)


def _words(node: AnyNode) -> str:
    match node:
        case tree.Maths():
            return node.tex
        case tree.CodeBlock():
            return node.source
        case tree.RawHtml():
            return node.html
    return "".join(node for branch in node.branches() for node in branch if isinstance(node, str))


def _hash(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(filter(None, texts)).encode()).hexdigest()[:12]
