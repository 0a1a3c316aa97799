"""A linked course, with all that its writers need."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote

from statpress.course.folder import Course
from statpress.course.translations import Words, words_for
from statpress.document.document import Document
from statpress.document.edition import Edition
from statpress.errors import StatpressError
from statpress.exhibits.plots.panel_frames import PanelFrames
from statpress.resolve.navigation import Entry
from statpress.support.cache import Cache
from statpress.support.processes import Progress, Scheduler, no_progress


class SiteFile(NamedTuple):
    """A file to write. If it is another format of a `page`, that page links to it by `title`."""

    name: str
    content: bytes
    page: str = ""
    title: str = ""


class NavigationLink(NamedTuple):
    title: str
    url: str


@dataclass(frozen=True)
class Site:
    """What writers work from. `url` is the published address, and `draw` gives a panel's SVG."""

    course: Course
    contents: Entry
    formats: Sequence[str]
    url: str
    edition: Edition
    draw: Callable[[PanelFrames], str]
    cache: Cache
    scheduler: Scheduler
    progress: Progress = no_progress
    format_links: dict[str, list[NavigationLink]] = field(default_factory=dict)
    # Pages' earlier copies, by address.
    archived: dict[str, bytes] = field(default_factory=dict)

    @cached_property
    def documents(self) -> list[Document]:
        """Returns the documents in reading order."""
        return list(self.contents.documents())

    @property
    def notices(self) -> list[StatpressError]:
        own = (notice for document in self.documents for notice in document.notices)
        return list({str(notice): notice for notice in [*self.course.notices, *own]}.values())

    def language(self, document: Document | None) -> str:
        return (document and document.page.front.language) or self.course.settings.language

    def words(self, document: Document | None) -> Words:
        return words_for(self.course, self.language(document))

    def absolute(self, address: str) -> str:
        """Returns a file's published address, or nothing while the site's is unknown."""
        address = re.sub(r"(^|/)index\.html(?=#|$)", r"\1", address)
        return f"{self.url.rstrip('/')}/{quote(address, safe='/#')}" if self.url else ""
