"""Lays out a cell's code and outputs as nodes, under its options."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

from statpress.course.translations import Words
from statpress.document.document import Document
from statpress.document.nodes import (
    SITE,
    Captioned,
    CaptionedTable,
    Cell,
    Chart,
    CodeBlock,
    Content,
    Figure,
    Group,
    HtmlElement,
    Image,
    Link,
    Paragraph,
    Printed,
    find,
    plain_text,
    walk,
)
from statpress.errors import ErrorList, StatpressError
from statpress.execute.bundles import ChartSpec, Glued, Output, Rich, Text
from statpress.exhibits.extras import Download, SourceCode
from statpress.exhibits.plots.slider import Slider
from statpress.exhibits.plots.user_figure import UserFigure
from statpress.exhibits.table import FormattedTable
from statpress.readers.html import raw_html
from statpress.readers.layout import in_rows

_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|^[^\n]*\r(?!\n)|[\x00-\x08\x0b-\x1f]", re.M)
_STAMP = re.compile(
    r"(?:Date|Time):((?:\s|</?t[dh]>)+)(\w+, \d\d \w+ \d{4}|(?:[\d-]{10} )?\d\d:\d\d(?::\d\d)?)"
)
_IMAGE_SUFFIXES = {
    "image/svg+xml": "svg",
    "image/png": "png",
    "image/jpeg": "jpg",
    "image/gif": "gif",
}


@dataclass
class CellLayout:
    cell: Cell
    document: Document
    read_markdown: Callable[[str], list[Content]]
    words: Words
    errors: ErrorList

    def nodes(self, outputs: list[Output] | None) -> list[Content]:
        """Returns what the page shows of the cell. One that was not run has no `outputs`."""
        options, shown = self.cell.options, list[Content]()
        if options.include and options.output and options.eval:
            shown = self.output_nodes(outputs or ())
            shown = self._captioned(shown, Figure, "fig", outputs is not None)
            shown = self._captioned(shown, CaptionedTable, "tbl", outputs is not None)
            self._describe(
                [figure for figure in find(shown, Figure) if not any(find(figure.children, Figure))]
            )
            if not any(
                isinstance(node, Captioned) and any(find(node.children, type(node)))
                for node in shown
            ):
                shown = self._in_rows(shown)
        if shown and options.output_fold:
            summary = HtmlElement("summary", True, children=[self.words["output"]])
            shown = [
                HtmlElement(
                    "details", True, attributes={"class": "code"}, children=[summary, *shown]
                )
            ]
        if shown and options.column == "margin":
            shown = [Group("margin", children=shown)]
        if options.shows_code and self.cell.code:
            shown.insert(0, self._listing())
        return shown

    def output_nodes(self, outputs: Sequence[Output]) -> list[Content]:
        shown = [node for output in outputs for node in self._nodes(output)]
        for node, _ in walk(shown):
            node.location = node.location or self.cell.location
        return shown

    def _listing(self) -> CodeBlock | Figure:
        cell, options = self.cell, self.cell.options
        code = CodeBlock(cell.code, "python", summary=options.code_summary)
        if options.echo == "fenced":
            typed = re.sub(r"(?m)^.*\becho: *fenced.*\n?", "", cell.typed_options).strip()
            code.source = "\n".join(filter(None, ["```{python}", typed, cell.code, "```"]))
        if options.code_line_numbers:
            code.attributes["code-line-numbers"] = str(options.code_line_numbers).lower()
        if options.code_fold:
            code.fold = "open" if options.code_fold == "show" else "closed"
        if not options.lst_label and not options.lst_cap:
            return code
        caption = cell.texts.get("lst_cap", [[]])[0]
        return Figure(
            word="listing",
            children=[code],
            caption=caption,
            label=options.lst_label,
            location=cell.location,
        )

    def _in_rows(self, shown: list[Content]) -> list[Content]:
        options = self.cell.options
        across, down = options.layout_ncol, options.layout_nrow
        return in_rows(
            shown, {"layout": options.layout, "layout-ncol": across, "layout-nrow": down}
        )

    def _nodes(self, output: Output) -> list[Content]:
        options = self.cell.options
        match output:
            case Text():
                text = _undated(_TERMINAL_CODES.sub("", "".join(output.parts))).strip("\n")
                if not text.strip() or (output.stream == "warning" and not options.warning):
                    return []
                if options.output == "asis" and output.stream == "output":
                    return self.read_markdown(text)
                return [Printed(text, output.stream)]
            case Rich(kind=""):
                cause = "this output is interactive in a way that only Jupyter can show"
                self.document.notices.append(StatpressError(cause, "", self.cell.location))
                return [Paragraph(children=[self.words["interactive"]])]
            case Rich():
                return self._rich(output)
            case ChartSpec():
                pictures = find(self._rich(output.picture) if output.picture else [], Image)
                still: list[Content] = [*pictures] or [
                    Paragraph(children=[self.words["interactive"]])
                ]
                chart = Chart(
                    output.library, output.spec, attributes={"alt": "A chart."}, children=still
                )
                return [Figure(children=[chart])]
            case Glued():
                return []
            case FormattedTable():
                return [CaptionedTable(output)]
            case SourceCode():
                return [CodeBlock(output.code, "python")]
            case Download():
                self.document.notices += [
                    StatpressError(note, "", self.cell.location) for note in output.notes
                ]
                href = SITE + self.document.add_file(output.name, output.content)
                link = Link(
                    attributes={"href": href, "download": output.name}, children=[output.name]
                )
                return [Paragraph(attributes={"class": "download"}, children=[link])]
        return [Figure(output)]

    def _rich(self, output: Rich) -> list[Content]:
        content = output.content
        if suffix := _IMAGE_SUFFIXES.get(output.kind):
            data = content.encode() if isinstance(content, str) else content
            source = SITE + self.document.add_file(f"figure.{suffix}", data)
            return [Figure(children=[Image(attributes={"src": source}, children=["A figure."])])]
        text = content if isinstance(content, str) else content.decode()
        if output.kind == "text/html":
            html = raw_html(_undated(text))
            html.location = self.cell.location
            return [CaptionedTable(children=[html]) if "<table" in text else html]
        if output.kind == "text/latex":
            inner = re.fullmatch(r"\s*\$+(?:\\displaystyle)?([^$]*)\$+\s*", text)
            text = f"$${inner[1]}$$" if inner else text if "$" in text else f"$${text}$$"
        return self.read_markdown(text)

    def _captioned(
        self, shown: list[Content], kind: type[Figure | CaptionedTable], prefix: str, has_run: bool
    ) -> list[Content]:
        """Puts the label and caption on the cell's figure or table. Several share a single one."""
        cell, option = self.cell, f"{prefix}_cap"
        captions, own = cell.texts.get(option, []), cell.texts.get(f"{prefix}_subcap", [])
        # MyST's labels have no prefix.
        is_ours = cell.options.label.startswith(f"{prefix}-") or (
            captions
            and not cell.options.label.startswith(("fig-", "tbl-"))
            and self.document.page.is_imported
        )
        label = cell.options.label if is_ours else ""
        found = [node for node in shown if isinstance(node, kind)]
        location = cell.option_locations.get("label" if label else option, cell.location)
        if (label or captions) and not found and has_run:
            noun = "figure" if prefix == "fig" else "table"
            hint = f"end the cell with the {noun}, or make it with display()"
            cause = f"this cell names a {noun} but shows none"
            fallback = "its output has the caption"
            self.errors.append(StatpressError(cause, hint, location, fallback=fallback))
            return (
                [kind(children=shown, caption=[*chain(*captions)], label=label, location=location)]
                if shown
                else shown
            )
        if not found or not (label or captions or own):
            return shown
        for number, (node, caption) in enumerate(
            zip(found, own or (captions[1:] and captions), strict=False), 1
        ):
            node.caption, node.label = caption, label and f"{label}-{number}"
        if captions[1:]:
            return shown
        target = kind(children=self._in_rows([*found])) if own or found[1:] else found[0]
        target.label, target.location, target.caption = label, location, [*chain(*captions)]
        return [target if node is found[0] else node for node in shown if node not in found[1:]]

    def _describe(self, figures: list[Figure]) -> None:
        location = self.cell.option_locations.get("fig_alt", self.cell.location)
        alts = [plain_text(text) for text in self.cell.texts.get("fig_alt", [[]])]
        for index, figure in enumerate(figures):
            figure.alt, content = alts[min(index, len(alts) - 1)], figure.content
            images = list(find(figure.children, Image))
            for image in images if figure.alt else ():
                image.children = [figure.alt]
            for chart in find(figure.children, Chart):
                chart.attributes["alt"] = figure.alt or "A chart."
            first = content.frames[0] if isinstance(content, Slider) else content
            if not figure.alt and (
                images or isinstance(first, UserFigure) or any(find([figure], Chart))
            ):
                how = "from its titles and labels" if content else "only as a figure"
                cause = f"this figure has no `fig-alt`, so it is described {how}"
                self.document.notices.append(StatpressError(cause, "", location))


def _undated(text: str) -> str:
    """Blanks the clock in a summary from statsmodels, with which no two builds would agree."""
    is_summary = "Dep. Variable:" in text or "Dependent Variable:" in text
    if not is_summary:
        return text
    return _STAMP.sub(lambda stamp: " " * len("Date:") + stamp[1] + " " * len(stamp[2]), text)
