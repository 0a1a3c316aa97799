"""A page as its author wrote it: its settings and its tree, before anything has run."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from statpress.course.context import Draw
from statpress.course.settings import CellDefaults, Language, Seconds, Solutions
from statpress.document.nodes import Cell, Content, find, walk
from statpress.errors import SourceLocation, StatpressError

HOME = "index.html"


@dataclass(frozen=True, kw_only=True)
class FrontMatter:
    """docs/pages.md describes each key."""

    title: str = ""
    description: str = ""
    author: str = ""
    date: str = ""
    id: str = ""
    order: float | None = None
    language: Language | None = None
    toc: bool = True
    template: str = "page.html"
    bibliography: tuple[str, ...] = ()
    csl: str = ""
    nocite: str = ""
    share: tuple[str, ...] = ()
    params: dict[str, Any] = field(default_factory=dict)
    for_each: dict[str, Any] = field(default_factory=dict)
    archive: bool = False
    cells: CellDefaults = field(default_factory=CellDefaults)
    execute: bool | None = None
    timeout: Seconds | None = None
    draft: bool = False
    release: datetime | None = None
    solutions: Solutions | None = None
    solutions_after: datetime | None = None


@dataclass(frozen=True, kw_only=True)
class DeckSettings:
    """The front matter that only a slide deck has. docs/slides.md describes each key."""

    footer: str = ""
    logo: str = ""
    incremental: bool = False
    smaller: bool = False
    scrollable: bool = False
    center: bool = False
    slide_number: bool | str = True
    slide_level: int = 2


@dataclass(frozen=True)
class Page:
    """A page's settings and tree. `name` is its source as messages call it, and `url` its address.

    `links` are its link definitions, and `attachments` the pictures inside a notebook. A page that
    can't be read well enough to run it is not `runnable`, though the rest of it is checked.
    """

    path: Path
    name: str
    url: str
    dialect: str
    front: FrontMatter
    title: list[Content]
    description: list[Content]
    body: list[Content]
    front_locations: dict[str, SourceLocation] = field(default_factory=dict)
    links: dict[str, Any] = field(default_factory=dict)
    attachments: dict[str, bytes] = field(default_factory=dict)
    notices: Sequence[StatpressError] = ()
    runnable: bool = True
    # How many blocks of each kind the edition has dropped.
    withheld: Counter[str] = field(default_factory=Counter)
    # The edition sets these two. The draw picks a bank's questions and shuffles options.
    shows_solutions: bool = False
    draw: Draw = field(default_factory=lambda: Draw(0))
    # Another tool's file, in which an error that has a fallback is only a note.
    is_imported: bool = False
    # False if no expression is evaluated, just as no cell is run.
    evaluates: bool = True
    deck: DeckSettings | None = None
    # One of a `for-each` family has its index's address, and the parameter that sets it apart.
    family: str = ""
    own_params: dict[str, Any] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return self.front.id or Path(self.url).stem

    @property
    def reading_url(self) -> str:
        """The address at which it reads as a page, which for a deck is not its own."""
        return self.url.removesuffix("html") + "handout.html" if self.deck else self.url

    def cells(self) -> Iterator[Cell]:
        return find(self.body, Cell)

    def source_locations(self) -> dict[str, SourceLocation]:
        """Returns a location in each file that the page is made of, by the file's name."""
        return {node.location.file: node.location for node, _ in walk(self.body) if node.location}

    def runs(self, cell: Cell) -> bool:
        return cell.stored is None and cell.options.eval and self.front.execute is not False

    def is_live(self, cell: Cell) -> bool:
        """Returns whether a cell runs, or ran before its notebook was saved."""
        return self.runs(cell) or (cell.stored is not None and cell.options.eval)


def title_from_name(name: str) -> str:
    words = name.replace("-", " ").replace("_", " ")
    return words[:1].upper() + words[1:]
