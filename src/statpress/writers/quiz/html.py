"""Writes nodes as HTML that reads well on a learning platform, which has none of our styles."""

import re
from collections.abc import Callable, Sequence
from html import escape
from urllib.parse import quote

from statpress.course.answers import Answer
from statpress.document import nodes as tree
from statpress.document.document import Document
from statpress.document.nodes import Content
from statpress.resolve.numbering import RESERVED
from statpress.writers.captions import div_heading, points
from statpress.writers.html.body import HtmlWriter
from statpress.writers.html.figures import FigureWriter
from statpress.writers.quiz.macros import Macros
from statpress.writers.site import Site
from statpress.writers.stills import make_still
from statpress.writers.tags import legal

_CELL = re.compile(r"<(t[dh])\b([^<>]*)>")
_BOX = "margin: 1em 0; padding-left: 0.8em; border-left: 3px solid #ccc"


class QuizHtml(HtmlWriter):
    """Writes one variant, and gathers the `files` that it has shown or linked to, by address.

    `cite` returns the URL for a file's address. `replace` may return HTML to write in place of a
    node. `display` has the delimiters of a displayed formula.
    """

    def __init__(
        self,
        site: Site,
        document: Document,
        cite: Callable[[str], str],
        display: tuple[str, str],
    ) -> None:
        def address(target: str) -> str:
            if target not in document.files:
                return "" if target.startswith(f"{document.page.url}#") else site.absolute(target)
            self.files[target] = document.files[target]
            return self.cite(target)

        self.words, self.files, self.cite = site.words(document), dict[str, bytes](), cite
        self.replace: Callable[[Content], str | None] = lambda _: None
        figures = FigureWriter(site.draw, self.words)
        super().__init__(address, figures, self.words, site.cache, document.files)
        self._site, self._document, self._display = site, document, display
        # The question must owe nothing to a solution: neither a command nor a cited work.
        everywhere, outside = (Macros(site.course.settings.macros) for _ in range(2))
        self._tex, self._cited = dict[tree.Maths, str](), set[str]()
        for node, within in document.walk():
            is_open = not any(map(tree.is_solution, within))
            if isinstance(node, tree.Maths):
                tex = everywhere.expand(node.tex)
                self._tex[node] = outside.expand(node.tex) if is_open else tex
            elif isinstance(node, tree.Citation) and is_open:
                self._cited |= {f"{RESERVED}cite-{key}" for _, key, _ in node.items}

    def field(self, nodes: Sequence[Content]) -> tuple[str, dict[str, bytes]]:
        """Returns the HTML of one field of a question, and the files that it needs."""
        self.files = {}
        return self.nodes(nodes), self.files

    def prompt(self, answer: Answer) -> str:
        return escape(answer.caption(self.words))

    def _node(self, node: Content) -> str:
        if (html := self.replace(node)) is not None:
            return html
        match node:
            case tree.Maths():
                tag = rf" \qquad ({node.number})" if node.number else ""
                start, end = self._display if node.display else (r"\(", r"\)")
                tex = re.sub(r"(?<!\\)%.*", "", self._tex.get(node, node.tex)).strip()
                if node.display and "\\\\" in tex and r"\begin" not in tex:
                    layout = "aligned" if "&" in tex else "gathered"
                    tex = rf"\begin{{{layout}}}{tex}\end{{{layout}}}"
                # An environment of several lines allows nothing after it.
                is_last = re.search(r"\\end\{(align|gather|equation|multline)\*?\}\Z", tex)
                return escape(f"{start}{tex}{'' if is_last else tag}{end}", False) if tex else ""
            case tree.Heading() if node.label == f"{RESERVED}references" and not self._cited:
                return ""
            case tree.List() if node.attributes.get("class") == "references":
                works = tree.find(node.children, tree.ListItem)
                return "".join(
                    f"<p>{self.nodes(w.children)}</p>" for w in works if w.label in self._cited
                )
            case tree.Choice():
                return self._list(node)
            case tree.Footnote():
                return f" <small>({self.nodes(node.children, tight=True).strip()})</small>"
            case tree.Chart():
                return self.nodes(node.children)
            case tree.Heading():
                return f"<h4>{self.nodes(node.children)}</h4>"
            case tree.CodeBlock():
                return f"<pre>{escape(node.source, False)}</pre>"
            case tree.Figure():
                make_still(node, self._document, self._site.draw)
            case tree.Image():
                node.attributes.setdefault("style", "max-width: 100%; height: auto")
            case tree.CaptionedTable():
                html = re.sub(r'<caption class="unseen">.*?</caption>', "", super()._node(node))
                return _CELL.sub(_padded, html)
            case tree.Div() if node.kind:
                return self._box(node)
        return super()._node(node)

    def _box(self, div: tree.Div) -> str:
        name, title = map(self.nodes, div_heading(div, self.words))
        worth = points(div, self.words)
        heading = " ".join(filter(None, [f"<b>{name}</b>", title, worth and f"({escape(worth)})"]))
        inner = self.nodes(div.children)
        if div.kind == "hint":
            return f"<details><summary>{heading}</summary>{inner}</details>"
        return f'<div style="{_BOX}"><p>{heading}</p>{inner}</div>'


def _padded(cell: re.Match[str]) -> str:
    is_number = re.search(r'class="[^"]*\bnum|text-align: right', cell[2])
    style = f"padding: 0.15em 0.7em; text-align: {'right' if is_number else 'left'}"
    others = re.sub(r' style="[^"]*"', "", cell[2])
    return f'<{cell[1]}{others} style="{style}">'


def file_path(address: str) -> str:
    """Returns a file's place in an export: a folder named by its content, and its own name."""
    return address.removeprefix("files/")


def file_url(base: str, address: str) -> str:
    return f"{base}/{quote(file_path(address))}"


def xml_text(text: str) -> str:
    return escape(legal(text))


def number_text(number: float) -> str:
    """Writes a number in ASCII, with no more digits than were meant."""
    return f"{number + 0.0:.15g}".replace("e+", "e")
