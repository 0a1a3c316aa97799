"""The nodes of a page's tree, modelled on Pandoc's. Text is a plain `str`, never markup."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, TypeVar

from statpress.course.answers import Answer
from statpress.course.settings import CellDefaults
from statpress.document.block_kinds import WITHHELD_KINDS
from statpress.errors import SourceLocation
from statpress.exhibits.plots.plot import Plot
from statpress.exhibits.plots.slider import Slider
from statpress.exhibits.plots.user_figure import UserFigure
from statpress.exhibits.table import FormattedTable

# Once links are resolved, an address within the site is this and the path from its top.
SITE = "site:"
ADDRESSES = ("href", "src", "srcset", "poster", "data")
# What counts the items of a list such as (a), (b), by its style.
COUNTERS = {
    "a": list("abcdefgh"),
    "A": list("ABCDEFGH"),
    "i": ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"],
}

Tree = TypeVar("Tree")
Alignment = Literal["", "left", "center", "right"]
Style = Literal[
    "plain", "emphasis", "strong", "strikeout", "underline", "subscript", "superscript", "mark",
    "smallcaps",
]  # fmt: skip


@dataclass(eq=False)
class Node:
    """Anything in the tree but text.

    `attributes` have HTML's names. Those that hold values wait in `computed` until the page runs.
    """

    _: KW_ONLY
    children: list["Content"] = field(default_factory=list)
    location: SourceLocation | None = None
    label: str = ""
    number: str = ""
    attributes: dict[str, str] = field(default_factory=dict)
    computed: dict[str, list["Content"]] = field(default_factory=dict)

    def branches(self) -> list[list["Content"]]:
        """Returns the lists of content that the node holds, in reading order."""
        return [self.children]


@dataclass(eq=False)
class Captioned(Node):
    caption: list["Content"] = field(default_factory=list, kw_only=True)

    def branches(self) -> list[list["Content"]]:
        return [self.caption, self.children]


class Paragraph(Node):
    pass


@dataclass(eq=False)
class Heading(Node):
    level: int


class BlockQuote(Node):
    pass


@dataclass(eq=False)
class List(Node):
    """A list of items. Bullets have no `style`; a `tight` list has no space between items."""

    style: str = ""
    start: int = 1
    tight: bool = False
    # Whether a slide shows its items one by one.
    incremental: bool = field(default=False, kw_only=True)


class ListItem(Node):
    pass


@dataclass(eq=False)
class Choice(List):
    """The lettered options of a choice. Only an edition with solutions has `answer` and `feedback`.

    The feedback is shared with the solution that lists it, so it is no branch of this node.
    """

    multiple: bool = False
    is_computed: bool = False
    answer: Answer | None = None
    feedback: list[list["Content"]] = field(default_factory=list)

    def options(self) -> Iterator[tuple[str, ListItem, list["Content"]]]:
        """Yields each option's letter, its item and its feedback."""
        items = (child for child in self.children if isinstance(child, ListItem))
        for index, item in enumerate(items):
            yield chr(ord("a") + index), item, self.feedback[index] if self.feedback else []


class DefinitionList(Node):
    pass


class Term(Node):
    pass


class Definition(Node):
    pass


class ThematicBreak(Node):
    pass


class PageBreak(Node):
    pass


@dataclass(eq=False)
class CodeBlock(Node):
    """A listing, or the code that a cell shows."""

    source: str
    language: str = ""
    fold: Literal["none", "closed", "open"] = "none"
    summary: str = ""


class Table(Node):
    """A table of rows, typed in Markdown or HTML."""

    def rows(self) -> list["TableRow"]:
        rows = [child for child in self.children if isinstance(child, TableRow)]
        return sorted(rows, key=lambda row: not row.is_head)


@dataclass(eq=False)
class TableRow(Node):
    is_head: bool = False

    def cells(self) -> list["TableCell"]:
        return [child for child in self.children if isinstance(child, TableCell)]


@dataclass(eq=False)
class TableCell(Node):
    is_heading: bool = False
    align: Alignment = ""
    rows: int = 1
    columns: int = 1


@dataclass(eq=False)
class CaptionedTable(Captioned):
    """A table that can be numbered: computed `content`, or else its children."""

    content: FormattedTable | None = None


@dataclass(eq=False)
class Figure(Captioned):
    """A figure: drawn `content`, or else its children. Without `alt`, the content's own is used."""

    content: Plot | Slider | UserFigure | None = None
    alt: str = ""
    word: Literal["figure", "listing"] = "figure"

    def frames(self) -> tuple[Sequence[Plot | UserFigure], int]:
        """Returns the frames, of which a still has one, and which of them shows at first."""
        if isinstance(self.content, Slider):
            return self.content.frames, self.content.start
        return [self.content] if self.content else [], 0


@dataclass(eq=False)
class Group(Node):
    """Blocks that belong together. A page's list of cited works goes in one for "references".

    In a deck, an empty group stands where a "slide" begins or has a "pause". A "step" appears on a
    click, and a "footer" is its slide's own.
    """

    role: Literal["", "margin", "references", "slide", "pause", "step", "footer"] = ""


@dataclass(eq=False)
class Question(Group):
    """A question that was drawn from a bank. Its name is its folder's and its file's."""

    name: str = ""


@dataclass(eq=False)
class Columns(Node):
    """Groups side by side, with their shares of the width."""

    widths: list[float]


class Tabs(Node):
    """Tabs, of which a browser shows one at a time."""


class Tab(Captioned):
    pass


@dataclass(eq=False)
class FormatSpecific(Node):
    """Content that only some formats show. A deck's footer and logo are for "slides" alone."""

    formats: frozenset[str]


@dataclass(eq=False)
class Player(Node):
    """Another site's video or page, as a link to `href`. A click on it loads `frame` in place."""

    href: str
    frame: str


@dataclass(eq=False)
class Chart(Node):
    """An interactive chart, as JSON that the `script` at this address in the site draws.

    Its children stand in for it wherever no script runs.
    """

    library: Literal["plotly", "vega"]
    spec: str
    script: str = ""


@dataclass(eq=False)
class Glue(Node):
    """What a cell stored under a name, with MyST's `glue`. That takes its place."""

    name: str
    form: Literal["any", "text", "math"] = "any"
    number_format: str = ""


@dataclass(eq=False)
class Div(Captioned):
    """A `:::` block, of one of the block kinds. Its caption is its title.

    Until the page is filled, it may instead have a kind that lays out its content, or none.
    `space` is the lines that a printed exercise leaves for its answer. A `condition` drops it: if
    "hidden" always, if "silent" all but the running of its cells, and if "unsolved" wherever
    solutions are shown. `notice` is told to the author when the block is withheld.
    """

    kind: str
    points: float | None = None
    space: float | None = None
    folded: bool = False
    condition: Literal["", "hidden", "silent", "unsolved"] = ""
    formats: frozenset[str] | None = None
    notice: str = ""
    answers: list[Answer] = field(default_factory=list)
    flags: frozenset[str] = frozenset()

    @property
    def may_be_withheld(self) -> bool:
        return self.kind in WITHHELD_KINDS or bool(self.condition)


@dataclass(eq=False, kw_only=True)
class Bank(Div):
    """A block for each of a bank's questions, until the edition draws `count` of them."""

    count: int
    names: list[str]


@dataclass
class Carried:
    """What a student's notebook takes from a hidden cell. Running the cell gives the `code`.

    It takes the values of `names`, those of `tables` that are tables, and any written file that
    one of `texts` names.
    """

    texts: list[str]
    names: list[str] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)
    imports: list[str] = field(default_factory=list)
    code: str = ""


@dataclass(frozen=True, kw_only=True)
class CellOptions(CellDefaults):
    label: str = ""
    fig_cap: tuple[str, ...] = ()
    fig_subcap: tuple[str, ...] = ()
    fig_alt: tuple[str, ...] = ()
    tbl_cap: tuple[str, ...] = ()
    tbl_subcap: tuple[str, ...] = ()
    lst_cap: tuple[str, ...] = ()
    lst_label: str = ""
    layout: str | list[Any] = ""
    layout_ncol: int = 0
    layout_nrow: int = 0
    column: str = ""
    cache: bool = False
    code_line_numbers: bool | int | str = False
    output_location: Literal["default", "fragment", "slide", "column", "column-fragment"] = (
        "default"
    )
    tags: tuple[str, ...] = ()

    @property
    def shows_code(self) -> bool:
        return self.include and bool(self.echo)


@dataclass(eq=False)
class Cell(Node):
    """Code that runs. Once it has, its children are what the page shows of it.

    `location` is the first line of `code`. `texts` holds the captions and alt text, parsed, by
    their option. `stored` holds a notebook's saved outputs, which are shown in place of a run. A
    cell whose options can't be read `is_invalid`.
    """

    code: str
    options: CellOptions
    location: SourceLocation = field(kw_only=True)
    option_locations: dict[str, SourceLocation] = field(default_factory=dict)
    texts: dict[str, list[list["Content"]]] = field(default_factory=dict)
    typed_options: str = ""
    stored: Sequence[dict[str, Any]] | None = None
    execution_count: int = 0
    is_invalid: bool = False
    carried: Carried | None = None


@dataclass(eq=False)
class Printed(Node):
    text: str
    kind: Literal["output", "warning", "error"] = "output"


@dataclass(eq=False)
class Template(Node):
    """Prose that holds `{% %}` statements, as Jinja source. Its expansion takes its place.

    The source prints each of `values` and `texts` by its index, so it stays the same when words
    are edited. `code_lines` are its lines of indented code.
    """

    source: str
    values: list["Value"]
    code_lines: frozenset[int] = frozenset()
    statements: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    is_inline: bool = False


@dataclass(eq=False)
class FootnoteDefinition(Node):
    """The text of `[^name]`, until it is moved to where it is called."""

    name: str


@dataclass(eq=False)
class RawHtml(Node):
    """An object's own HTML, or an author's script. Other formats show its `fallback`."""

    html: str
    fallback: list["Content"] = field(default_factory=list)


@dataclass(eq=False)
class HtmlElement(Node):
    """An author's HTML element that has no node of its own, such as `<details>`."""

    tag: str
    is_block: bool = False
    is_void: bool = False


@dataclass(eq=False)
class Span(Node):
    style: Style = "plain"


class Code(Node):
    """Code within a line."""


class LineBreak(Node):
    pass


class Link(Node):
    """A link to the address in its attribute `href`."""


class Image(Node):
    """The picture at its attribute `src`. Its children are its description."""


@dataclass(eq=False)
class Maths(Node):
    """A formula, as TeX and values by turns. Once it is set, its children are its plain text.

    If several of its lines have labels, an empty formula for each follows that text.
    """

    parts: list["str | Value"]
    display: bool
    tex: str = ""
    mathml: str = ""


@dataclass(eq=False)
class Value(Node):
    """An expression in prose, in Jinja's language or in Python. Its children are what it prints."""

    expression: str
    is_python: bool = False


@dataclass(eq=False)
class Reference(Node):
    """`@fig-one`. Resolving it sets `href`, and its text as children.

    The author's own `wording` has `%s` where the number goes.
    """

    target: str
    bare: bool = False
    wording: str = ""
    href: str = ""


@dataclass(eq=False)
class Citation(Node):
    """`[see @key, p. 3]`, as (before, key, after) triples. Its children are its text."""

    typed: str
    items: list[tuple[str, str, str]]
    bracketed: bool


@dataclass(eq=False)
class Footnote(Node):
    """A footnote, at the place that calls it. One with a `name` gets its text from a definition."""

    name: str = ""


Block = (
    Paragraph | Heading | BlockQuote | List | ListItem | DefinitionList | Term | Definition
    | ThematicBreak | PageBreak | CodeBlock | Table | TableRow | TableCell | CaptionedTable
    | Figure | Div | Cell | Printed | Template | FootnoteDefinition | Group | Columns | Tabs
    | Tab | Player | Chart
)  # fmt: skip
Inline = Span | Code | LineBreak | Link | Image | Maths | Value | Reference | Citation | Footnote
AnyNode = Block | Inline | RawHtml | HtmlElement | FormatSpecific | Glue
Content = str | AnyNode


def is_block(node: Content) -> bool:
    if isinstance(node, FormatSpecific):
        return any(map(is_block, node.children))
    if isinstance(node, RawHtml):
        return not node.html.startswith("<svg")
    return node.is_block if isinstance(node, HtmlElement) else isinstance(node, Block)


def is_solution(node: Content) -> bool:
    """Returns whether the node is a solution, or another block that is withheld as one is."""
    return isinstance(node, Div) and node.kind in WITHHELD_KINDS


def is_blank(node: Content) -> bool:
    """Returns whether the node shows nothing: spaces, or a formula that only defines commands."""
    if isinstance(node, Maths):
        return bool(node.tex) and not node.mathml
    return isinstance(node, str) and not node.strip(" \t\n")


def walk(
    nodes: Sequence[Content], within: tuple[AnyNode, ...] = ()
) -> Iterator[tuple[AnyNode, tuple[AnyNode, ...]]]:
    """Yields every node in reading order, each with the nodes that enclose it."""
    for node in nodes:
        if not isinstance(node, str):
            yield node, within
            for branch in node.branches():
                if branch:
                    yield from walk(branch, (*within, node))


def find(nodes: Sequence[Content], kind: type[Tree]) -> Iterator[Tree]:
    """Yields every node of one class, in reading order."""
    for node in nodes:
        if not isinstance(node, str):
            if isinstance(node, kind):
                yield node
            for branch in node.branches():
                if branch:
                    yield from find(branch, kind)


def rewrite(content: list[Content], change: Callable[[AnyNode], list[Content]]) -> None:
    """Puts what `change` returns in the place of each node, from the leaves upwards."""
    for node in content:
        for branch in [] if isinstance(node, str) else node.branches():
            rewrite(branch, change)
    content[:] = [
        new for old in content for new in ([old] if isinstance(old, str) else change(old))
    ]


def plain_text(nodes: Sequence[Content]) -> str:
    """Returns the words of some inline nodes, for titles, addresses and alt text."""
    shown = (node for node in nodes if not isinstance(node, Footnote))
    return "".join(node if isinstance(node, str) else plain_text(node.children) for node in shown)


def copy_tree(tree: Tree) -> Tree:
    """Returns a deep copy, several times as quickly as `copy.deepcopy`."""
    copy: Tree = pickle.loads(pickle.dumps(tree))
    return copy
