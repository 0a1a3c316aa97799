"""Turns one student's two Documents into files. It runs in workers that serve many students."""

import hashlib
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from statpress.assign.keys import PaperKey
from statpress.assign.roster import Student
from statpress.build.compare import check_alike, digest, numbers_digest, showing
from statpress.build.figure_renderer import draw
from statpress.course.folder import Course
from statpress.document.document import Document
from statpress.document.edition import Edition
from statpress.document.nodes import SITE, Link, plain_text
from statpress.document.questions import exercises, numbered_answers
from statpress.errors import ErrorList, SourceLocation, StatpressError
from statpress.exhibits.plots.panel_frames import PanelFrames
from statpress.resolve.links import link
from statpress.resolve.navigation import Entry
from statpress.support.atomic import writing
from statpress.support.cache import Cache, fingerprint
from statpress.support.processes import Scheduler
from statpress.writers.docx.files import word_source
from statpress.writers.docx.pandoc import compile_docx
from statpress.writers.html.website import PageWriter
from statpress.writers.ipynb.personal import personal_notebook
from statpress.writers.pdf.compiler import compile_pdf
from statpress.writers.pdf.sources import handout
from statpress.writers.site import Site

PAPERS, KEYS = "papers", "keys"
# Enough to keep a figure that is on every paper, among those that are each student's own.
DRAWINGS_KEPT = 64


@dataclass(frozen=True)
class StudentFiles:
    """What one student gets. `files` maps a path in the assignment's folder to its SHA-256."""

    student: Student
    attempt: int
    digest: str
    numbers: str
    key: PaperKey
    files: dict[str, str]
    notices: Sequence[str]


@dataclass(frozen=True)
class Surroundings:
    """The course, as far as one page needs it in order to be linked and written alone."""

    course: Course
    now: datetime
    neighbours: Sequence[Document]

    def link(self, document: Document) -> None:
        errors, documents = ErrorList(), [document, *self.neighbours]
        link(self.course, documents, self._absent - {document.page.path}, errors)
        errors.raise_if_any()

    def site(self, *, solutions: bool) -> Site:
        settings, edition = self.course.settings, Edition(self.course, self.now, solutions)
        contents, url = Entry(settings.title), settings.url
        return Site(self.course, contents, ["html"], url, edition, _draw, Cache(None), Scheduler(1))

    @cached_property
    def _absent(self) -> set[Path]:
        return self.course.absent_pages([other.page.path for other in self.neighbours])


@dataclass(frozen=True)
class PaperRenderer:
    """Files wait in `staging` until every student's are known to be good.

    The "students" of an exam are its versions.
    """

    surroundings: Surroundings
    formats: Sequence[str]
    staging: Path
    is_exam: bool

    def __call__(self, student: Student, attempt: int, documents: list[Document]) -> StudentFiles:
        paper, key = documents
        shown = showing(paper)
        check_alike(shown, showing(key))
        worth = sum(exercise.worth for exercise in exercises(key.body))
        files = {}
        for folder, document in [(PAPERS, paper), (KEYS, key)]:
            self.surroundings.link(document)
            for suffix, content in self._files(document, student, folder, worth, paper):
                name = f"{folder}/{student.stem}.{suffix}"
                with writing("the papers", self.staging.parent):
                    (self.staging / name).write_bytes(content)
                files[name] = hashlib.sha256(content).hexdigest()
        answers = numbered_answers(key.body)
        return StudentFiles(
            student,
            attempt,
            digest(paper, shown, f"{student.id} {student.name}"),
            numbers_digest(paper, shown),
            PaperKey(answers, worth, student.name, student.aliases, student.participant),
            files,
            [str(notice) for notice in [*key.notices, *paper.notices]],
        )

    def _files(
        self, document: Document, student: Student, folder: str, worth: float, paper: Document
    ) -> Iterator[tuple[str, bytes]]:
        site, writer = self._editions[folder]
        offered = _downloads(document)
        if "ipynb" in self.formats:
            data = {name: document.files[address] for name, address in offered.items()}
            yield "ipynb", personal_notebook(site, document, student.id, student.name, data)
        for name, address in offered.items():
            if document is paper or address not in paper.files:
                yield name, document.files[address]
        _call_files_by_name(document, student.stem)

        mark = f"{site.words(document)['version']} {student.id}" if self.is_exam else student.id
        front = document.page.front
        byline = " · ".join(filter(None, [front.date, mark]))
        document.page = replace(document.page, front=replace(front, date=byline))
        total = worth if self.is_exam and document is paper else None
        location = SourceLocation(document.page.name)
        if "pdf" in self.formats:
            pdf = compile_pdf(handout(site, document, mark, total))
            document.notices += pdf.notices(location)
            yield "pdf", pdf.content
        if "docx" in self.formats:
            word = compile_docx(word_source(site, document, total))
            document.notices += word.notices(location)
            yield "docx", word.content
        if writer:
            yield "html", writer.standalone(document)

    @cached_property
    def _editions(self) -> dict[str, tuple[Site, PageWriter | None]]:
        sites = {name: self.surroundings.site(solutions=name == KEYS) for name in (PAPERS, KEYS)}
        is_wanted = "standalone" in self.formats
        return {name: (s, PageWriter(s) if is_wanted else None) for name, s in sites.items()}


_drawings: OrderedDict[str, str] = OrderedDict()


def _draw(sheet: PanelFrames) -> str:
    key = fingerprint(sheet)
    _drawings[key] = _drawings.pop(key, "") or draw(sheet)
    if len(_drawings) > DRAWINGS_KEPT:
        _drawings.popitem(last=False)
    return _drawings[key]


def _downloads(document: Document) -> dict[str, str]:
    """Returns the address of each file that a page offers or links to, by its name."""
    offered: dict[str, str] = {}
    for part, within in document.walk():
        if isinstance(part, Link):
            address = part.attributes.get("href", "").removeprefix(SITE)
            name = address.rpartition("/")[2]
            if address in document.files and offered.setdefault(name, address) != address:
                location = next(
                    (at.location for at in (part, *reversed(within)) if at.location), None
                )
                hint = "give each a name of its own"
                raise StatpressError(f"two downloads are called {name}", hint, location)
    return offered


def _call_files_by_name(document: Document, stem: str) -> None:
    """Makes a link that reads `data.csv` read `ID.data.csv`, which is what the student receives."""
    for part in document.find(Link):
        address = part.attributes.get("href", "").removeprefix(SITE)
        name = address.rpartition("/")[2]
        if address in document.files and plain_text(part.children) == name:
            part.children = [f"{stem}.{name}"]
            part.attributes["download"] = f"{stem}.{name}"
