"""MyST's directives, each read as the nodes that mean the same."""

import csv
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from statpress.course.classes import looks_secret
from statpress.course.project import as_list, nested
from statpress.course.schema import SettingsText
from statpress.document import nodes
from statpress.document.block_kinds import BLOCK_KINDS
from statpress.document.nodes import CodeBlock, Div
from statpress.errors import SourceLocation, StatpressError
from statpress.readers.cells import in_solution_if_tagged
from statpress.readers.front_matter import parse_mapping
from statpress.readers.markdown.fences import add_formula, add_listing, add_raw
from statpress.readers.markdown.rules.myst import label_of
from statpress.readers.markdown.rules.shortcodes import video
from statpress.readers.visibility import FORMATS

if TYPE_CHECKING:
    from statpress.readers.markdown.reader import MarkdownReader

DIRECTIVE = re.compile(r"\{([A-Za-z][\w:-]*)\} *(.*)")
_OPTIONS = re.compile(
    r"-{3,} *\n(.*?)^-{3,} *$\n?|(?: *\n)?(?: *:[\w-]+:(?:[ \t].*?)?$\n?)*", re.S | re.M
)
_OPTION = re.compile(r"(?m)^ *:([\w-]+):[ \t]*(.*)")
# The kind of block that each of these opens. What follows the name is its title.
_BLOCKS = {
    **{kind: kind for kind in BLOCK_KINDS},
    **dict.fromkeys(["admonition", "seealso", "dropdown", "toggle"], "note"),
    **dict.fromkeys(["danger", "error"], "warning"),
    **dict.fromkeys(["margin", "sidebar", "aside"], "margin"),
    **dict.fromkeys(["tab-item", "tabbed"], "tab"),
    **dict.fromkeys(["grid-item", "grid-item-card"], "column"),
    **dict.fromkeys(["card", "topic", "rubric", "glossary", "centered", "grid", "panels"], ""),
    **dict.fromkeys(["epigraph", "pull-quote", "blockquote", "highlights"], "quote"),
    "attention": "important",
    "observation": "remark",
    "criterion": "property",
    "tab-set": "tabs",
    "table": "table",
    "list-table": "list-table",
    "figure-md": "figure",
}
_ADMONITIONS = ("note", "tip", "hint", "important", "warning", "caution")
# These only steer Sphinx, or repeat what the menu has.
_UNSHOWN = ("index", "toctree", "tableofcontents", "toc", "contents", "nb-exec-table", "meta")


@dataclass
class Directive:
    """`location` is the first line of its `body`."""

    name: str
    argument: str
    options: dict[str, Any]
    body: str
    opening: SourceLocation
    location: SourceLocation

    def text(self, *names: str) -> str:
        return next((str(self.options[n]).strip() for n in names if self.options.get(n)), "")

    @property
    def label(self) -> str:
        return label_of(self.text("label", "name"))

    @property
    def classes(self) -> list[str]:
        return re.findall(r"[\w-]+", self.text("class"))


def is_directive(name: str) -> bool:
    name = re.sub("^prf:|-(start|end)$", "", name.lower())
    return name in _BLOCKS or name in _READERS or name in _UNSHOWN


def read_directive(
    reader: "MarkdownReader", info: str, text: str, location: SourceLocation
) -> None:
    name, argument = DIRECTIVE.findall(info)[0]
    head = _OPTIONS.match(text)
    assert head
    options = {key: value.strip() or True for key, value in _OPTION.findall(head[0])}
    if head[1] is not None:
        options = parse_mapping(SettingsText(head[1], location.down(2)))
    below = location.down(1 + head[0].count("\n"))
    directive = Directive(name.lower(), argument, options, text[head.end() :], location, below)
    if directive.name in _UNSHOWN:
        return
    if directive.name.endswith("-end"):
        reader.close(location)
        return
    classes = reader.visibility.classes
    marks = [*directive.classes, *([] if is_directive(name) else [name])]
    marks += [key for key in options if key != "hidden" and looks_secret(key)]
    is_solution = any(m.lower() == "solution" or classes.withholds(m, location) for m in marks)
    around = Div("solution" if is_solution else "", location=location)
    around.condition = "hidden" if options.get("hidden") else ""
    if directive.name.endswith("-start"):
        div = _block_of(directive)
        reader.open(replace(div, kind=around.kind or div.kind, condition=around.condition))
        return
    reader.open(around)
    with reader.errors.collecting():
        _READERS.get(directive.name, _block if is_directive(name) else _unknown)(reader, directive)
    reader.close(location)


def _block_of(directive: Directive) -> Div:
    name = directive.name.removeprefix("prf:").removesuffix("-start")
    styled = (kind for kind in directive.classes if name == "admonition" and kind in _ADMONITIONS)
    div = Div(
        next(styled, _BLOCKS.get(name, "")), label=directive.label, location=directive.opening
    )
    # What follows a solution's name is the label of its exercise.
    has_title = directive.argument and name not in ("solution", "grid", "figure-md")
    div.caption = [directive.argument] if has_title else []
    div.label = directive.argument if name == "figure-md" else div.label
    folds = {"dropdown", "toggle"} & {name, *directive.classes}
    div.folded = bool(folds) and directive.text("open").lower() != "true"
    div.attributes = {"header-rows": directive.text("header-rows")} if name == "list-table" else {}
    return div


def _block(reader: "MarkdownReader", directive: Directive) -> None:
    div = _block_of(directive)
    if directive.name in _ADMONITIONS and div.caption and not directive.body.strip():
        div.caption = []
        directive = replace(directive, body=directive.argument, location=directive.opening)
    _read_within(div, reader, directive)


def _read_within(div: Div, reader: "MarkdownReader", directive: Directive) -> None:
    reader.open(replace(div, location=directive.opening))
    reader.feed(directive.body, directive.location)
    reader.close(directive.opening)


def _unknown(reader: "MarkdownReader", directive: Directive) -> None:
    cause = f"the directive `{directive.name}` is not supported"
    is_prose = directive.name not in ("mermaid", "graphviz", "tikz", "eval-rst")
    may_hide = not is_prose and re.search(
        r"(?m)^ *\.\. +(?:only|ifconfig|solution|[^:]*$)", directive.body
    )
    fallback = "" if may_hide else "its content is shown as it is"
    reader.errors.append(StatpressError(cause, "", directive.opening, fallback=fallback))
    if is_prose:
        _block(reader, directive)
    else:
        reader.add(CodeBlock(directive.body, label=directive.label, location=directive.opening))


def _division(reader: "MarkdownReader", directive: Directive) -> None:
    """Reads `div` or `container`, whose argument is its classes."""
    names = directive.argument.split()
    is_withheld = any(reader.visibility.classes.withholds(n, directive.opening) for n in names)
    _read_within(Div("solution" if is_withheld else "", label=directive.label), reader, directive)


def _only(reader: "MarkdownReader", directive: Directive) -> None:
    *negation, name = directive.argument.split() or [""]
    div = Div("")
    if negation not in ([], ["not"]) or name not in ("html", "latex"):
        if name not in reader.visibility.classes.decisions or negation:
            cause = f"`{directive.argument}` is a condition that statpress can't judge"
            hint = f'under [classes] in course.toml, put `{name} = "withhold"` or `{name} = "show"`'
            raise StatpressError(cause, hint, directive.opening)
        div.kind = (
            "solution" if reader.visibility.classes.withholds(name, directive.opening) else ""
        )
    else:
        formats = frozenset(["pdf"]) if name == "latex" else FORMATS - {"pdf"}
        div.formats = FORMATS - formats if negation else formats
    _read_within(div, reader, directive)


def _code_cell(reader: "MarkdownReader", directive: Directive) -> None:
    options, text = directive.options, directive.body.strip("\n")
    if path := directive.text("load"):
        text = reader.read_included(path, directive.opening)[1]
    tags = options.get("tags", "")
    figure = nested(options, ("mystnb", "figure")) or nested(options, ("render", "figure")) or {}
    given = {
        "tags": re.findall(r"[\w-]+", " ".join(map(str, as_list(tags)))),
        "label": label_of(str(figure.get("name") or directive.label)),
        "fig-cap": str(figure.get("caption") or directive.text("caption")),
        "fig-alt": nested(options, ("mystnb", "image", "alt")),
    }
    start = directive.location.down(len(directive.body) - len(directive.body.lstrip("\n")))
    cell = reader.cells.read(text, start, {key: value for key, value in given.items() if value})
    if re.fullmatch(r"i?python[23]?|pycon|none|", directive.argument.strip().lower()):
        reader.add(in_solution_if_tagged(cell))
    elif cell.options.shows_code:
        cause = f"`{{{directive.argument}}}` cells are not run"
        reader.errors.append(StatpressError(cause, "", start, "", "their code is only listed"))
        reader.add(in_solution_if_tagged(cell, CodeBlock(cell.code, directive.argument)))


def _listing(reader: "MarkdownReader", directive: Directive) -> None:
    source, language = directive.body, directive.argument
    if directive.name == "literalinclude":
        source, language = _included(reader, directive)[1], directive.text("language")
    listing = CodeBlock(source.strip("\n"), language, location=directive.opening)
    add_listing(reader, listing, directive.label, directive.text("caption"))


def _include(reader: "MarkdownReader", directive: Directive) -> None:
    name, text = _included(reader, directive)
    reader.feed_included(name, text, directive.opening)


def _included(reader: "MarkdownReader", directive: Directive) -> tuple[str, str]:
    """Returns a file's name, and the part of it that is asked for. The rest may be private."""
    name, text = reader.read_included(directive.argument, directive.opening)
    for key in directive.options.keys() & {"lines", "pyobject", "start-line", "end-line", "end-at"}:
        hint = "use :start-after: and :end-before:"
        raise StatpressError(f"`:{key}:` is not supported", hint, directive.opening)
    for key in ("start-after", "start-at", "end-before"):
        if mark := directive.text(key).strip("\"'"):
            before, found, after = text.partition(mark)
            if not found:
                raise StatpressError(f"{name} has no {mark!r}", "", directive.opening)
            text = (
                before if key == "end-before" else after if key == "start-after" else mark + after
            )
    return name, text


def _figure(reader: "MarkdownReader", directive: Directive) -> None:
    source = directive.argument.strip()
    sizes = {"width": directive.text("width", "figwidth"), "height": directive.text("height")}
    shown: nodes.AnyNode = nodes.Image(attributes={"src": source}, location=directive.opening)
    shown.attributes |= {name: size.replace(" ", "") for name, size in sizes.items() if size}
    shown.children = [directive.text("alt")] if directive.text("alt") else []
    if directive.name.startswith("glue") or source.startswith("#"):
        shown = nodes.Glue(source.lstrip("#"), location=directive.opening)
    is_bare = directive.name not in ("figure", "glue:figure") or not (
        directive.label or directive.body.strip()
    )
    reader.open(Div("" if is_bare else "figure", label=directive.label, location=directive.opening))
    if source:
        reader.add(nodes.Paragraph(children=[shown], location=directive.opening))
    reader.feed(directive.body, directive.location)
    reader.close(directive.opening)


def _math(reader: "MarkdownReader", directive: Directive) -> None:
    if directive.name == "glue:math":
        reader.add(
            nodes.Glue(
                directive.argument, "math", label=directive.label, location=directive.opening
            )
        )
        return
    tex = f"{directive.argument}\n{directive.body}".strip()
    # Sphinx aligns a formula's lines unasked.
    if "\\begin" not in tex.partition("&")[0] and re.search(r"(?<!\\)&", tex):
        tex = f"\\begin{{aligned}}{tex}\n\\end{{aligned}}"
    add_formula(reader, tex, directive.label, directive.opening)


def _csv_table(reader: "MarkdownReader", directive: Directive) -> None:
    path, header = directive.text("file"), directive.text("header")
    text = reader.read_included(path, directive.opening)[1] if path else directive.body
    lines = [*([header] if header else []), *text.strip().splitlines()]
    rows = ("* - " + "\n  - ".join(row) for row in csv.reader(lines, skipinitialspace=True) if row)
    options = {"header-rows": "1" if header else ""} | directive.options
    _block(reader, replace(directive, name="list-table", options=options, body="\n".join(rows)))


def _frame(reader: "MarkdownReader", directive: Directive) -> None:
    address = directive.argument.strip()
    if directive.name in ("youtube", "vimeo") and "/" not in address:
        address = f"https://{'youtu.be' if directive.name == 'youtube' else 'vimeo.com'}/{address}"
    player = video(address, directive.text("title"))
    player.location = directive.opening
    reader.add(player)
    reader.feed(directive.body, directive.location)


def _raw(reader: "MarkdownReader", directive: Directive) -> None:
    add_raw(reader, directive.argument.strip(), directive.body, directive.opening)


def _bibliography(reader: "MarkdownReader", directive: Directive) -> None:
    reader.add(nodes.Group("references", location=directive.opening))


_READERS: dict[str, Callable[["MarkdownReader", Directive], None]] = {
    **dict.fromkeys(["code", "code-block", "sourcecode", "literalinclude"], _listing),
    **dict.fromkeys(
        ["figure", "image", "embed", "glue", "glue:", "glue:any", "glue:figure"], _figure
    ),
    **dict.fromkeys(["math", "glue:math"], _math),
    **dict.fromkeys(["iframe", "video", "youtube", "vimeo"], _frame),
    **dict.fromkeys(["div", "container"], _division),
    **dict.fromkeys(["only", "ifconfig"], _only),
    "code-cell": _code_cell,
    "include": _include,
    "csv-table": _csv_table,
    "raw": _raw,
    "bibliography": _bibliography,
}
