"""What one edition of a course holds. Withheld solutions are dropped here, before anything runs."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from statpress.course.context import Draw
from statpress.course.folder import Course
from statpress.course.formats import FORMATS
from statpress.course.settings import machine_timezone
from statpress.document.nodes import (
    Bank,
    Cell,
    Content,
    Div,
    FormatSpecific,
    Question,
    Template,
    find,
    is_solution,
    walk,
)
from statpress.document.page import Page
from statpress.errors import SourceLocation, StatpressError


@dataclass(frozen=True)
class Edition:
    """`solutions` is True for the instructor, False for a paper, or None for pages to decide."""

    course: Course
    now: datetime
    solutions: bool | None = None
    drafts: bool = False
    # Whether content that is hidden beside solutions stays, as on a key.
    as_for_students: bool = False
    formats: Collection[str] = tuple(FORMATS)
    student: str = ""

    def local(self, moment: datetime) -> datetime:
        """The moment on the course's clock, or as it was given if the course has no zone."""
        if not self.course.settings.timezone:
            return moment
        zone = self.course.timezone()
        return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)

    def pending(self, page: Page) -> dict[str, datetime]:
        """The page's `release` and `solutions_after` times that are still to come, by name."""
        times = {"release": page.front.release, "solutions_after": page.front.solutions_after}
        return {
            name: moment
            for name, moment in times.items()
            if moment
            and self._timestamp(moment, page.front_locations[name])
            > self._timestamp(self.now, SourceLocation("--now"))
        }

    def _timestamp(self, moment: datetime, location: SourceLocation) -> float:
        if moment.tzinfo:
            return moment.timestamp()
        if not self.course.settings.timezone:
            line = f'timezone = "{machine_timezone() or "America/New_York"}"'
            hint = f"put `{line}` at the top of course.toml, or the zone that your students are in"
            raise StatpressError("this date or time needs a time zone", hint, location)
        # When the clocks change, a time can be read in two ways. The later gives nothing away.
        return max(self.local(moment).replace(fold=fold).timestamp() for fold in (0, 1))

    def includes(self, page: Page) -> bool:
        if page.front.draft and not self.drafts:
            return False
        return "release" not in self.pending(page) or self.drafts

    def shows_solutions(self, page: Page) -> bool:
        if self.solutions is not None:
            return self.solutions
        if page.front.solutions_after:
            return "solutions_after" not in self.pending(page)
        return (page.front.solutions or self.course.settings.solutions) == "show"

    def cut(self, page: Page) -> Page:
        """Returns the page with only what this edition may show."""
        notices, solutions = list(page.notices), self.shows_solutions(page)
        withheld = Counter[str]()
        dropped = {"hidden", "unsolved" if solutions and not self.as_for_students else "hidden"}
        shows = {"solution": solutions, "notes": self.solutions and not self.as_for_students}
        draw, drawn = Draw(self.course.settings.seed, page.id, self.student), set[str]()

        def kept(content: list[Content]) -> Iterator[Content]:
            for node in content:
                if isinstance(node, str):
                    yield node
                elif isinstance(node, Bank):
                    yield from kept(_drawn(node, draw, drawn))
                elif not isinstance(node, Div):
                    yield replace(node, children=[*kept(node.children)])
                elif not shows.get(node.kind, True):
                    withheld[node.kind] += 1
                    if node.notice:
                        notices.append(StatpressError(node.notice, "", node.location))
                elif node.condition not in dropped:
                    withheld.update(["solution"] if not solutions and _has_ticks(node) else [])
                    yield from self._for_formats(replace(node, children=[*kept(node.children)]))

        body = list(kept(page.body))
        if page.front.date in ("today", "now"):
            page = replace(page, front=replace(page.front, date=str(self.local(self.now).date())))
        return replace(
            page,
            body=body,
            notices=notices,
            withheld=withheld,
            shows_solutions=solutions,
            draw=draw,
        )

    def _for_formats(self, div: Div) -> list[Content]:
        built = {"html" if name == "standalone" else name for name in self.formats}
        formats = built if div.formats is None else built & div.formats
        if div.condition == "silent" or not formats:
            # As in Quarto, the rest of the page may need what these cells compute.
            cells = (node for node, within in walk([div]) if not any(map(is_solution, within)))
            return [
                replace(cell, options=replace(cell.options, include=False), children=[])
                for cell in cells
                if isinstance(cell, Cell)
            ]
        content: list[Content] = (
            [div] if div.kind or div.label or div.caption or div.attributes else div.children
        )
        return (
            content if formats == built else [FormatSpecific(frozenset(formats), children=content)]
        )


def _drawn(bank: Bank, draw: Draw, taken: set[str]) -> list[Content]:
    """Returns the questions that rank first, so that a new one changes as few papers as it can."""
    blocks = dict(zip(bank.names, (c for c in bank.children if isinstance(c, Div)), strict=False))
    ranked = sorted(blocks.keys() - taken, key=lambda name: draw.entropy(f"draw {name}"))
    taken.update(names := ranked[: bank.count])
    return [Question(name=n, children=blocks[n].children, location=bank.location) for n in names]


def _has_ticks(div: Div) -> bool:
    """Whether a block has a choice's ticks, which are taken off once any that are computed are."""
    templates = find(div.children, Template) if div.kind == "exercise" else ()
    texts = (text for template in templates for text in (template.source, *template.texts))
    return div.kind == "choice" or any(re.search(r"\[(?:[xX]\]|\Z)", text) for text in texts)
