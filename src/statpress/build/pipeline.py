"""A build, from top to bottom: load, read, choose the edition, run, resolve, write, publish."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from statpress.build.archive import Archive
from statpress.build.data_checks import outdated_data, unread_data
from statpress.build.families import with_families
from statpress.build.figure_renderer import FigureRenderer
from statpress.build.options import BuildOptions
from statpress.build.output_folder import OutputFolder
from statpress.build.page_ids import shared_draws
from statpress.build.page_job import Job, Run
from statpress.build.page_runner import PageRunner
from statpress.build.remembered_pages import remembered_page
from statpress.course.context import Draw
from statpress.course.feeds import with_feeds
from statpress.course.folder import STATE_FOLDER, Course, course_root, load_course
from statpress.course.params import check_declared, resolve
from statpress.course.schema import merged
from statpress.document.document import Document
from statpress.document.edition import Edition
from statpress.document.nodes import copy_tree
from statpress.document.page import Page
from statpress.errors import (
    BuildError,
    ErrorList,
    SourceLocation,
    as_build_error,
)
from statpress.execute.file_access import rewritten_sources
from statpress.execute.inputs import is_library
from statpress.execute.written_files import WriteJournal
from statpress.readers.pages import read_pages
from statpress.resolve.links import link
from statpress.resolve.navigation import navigation
from statpress.support.cache import Cache
from statpress.support.processes import Progress, Scheduler, no_progress
from statpress.writers.formats import write_site
from statpress.writers.site import Site


@dataclass(frozen=True)
class Report:
    """`runs` has the pages that ran, by name. The others' results were remembered."""

    site: Site
    edition: Edition
    output: OutputFolder
    pages: Sequence[Page]
    runs: Mapping[str, Run]
    size: int
    # How many dated copies were kept, if that was asked for.
    copies: int | None


@as_build_error()
def build(options: BuildOptions, renderer: FigureRenderer, progress: Progress) -> Report:
    """Builds the site, or raises BuildError with every fault and leaves the output as it was."""
    runner = PageRunner(options.jobs)
    with WriteJournal(course_root(options.course)).from_clean(), runner.scheduler:
        steps = Build(options, renderer, runner, progress)
        documents = steps.run()
        if options.archive and not steps.errors and any(d.page.front.archive for d in documents):
            steps.archive_changed(documents)
        site, files = steps.write(documents, steps.errors)
        steps.errors += site.notices if options.strict and not steps.errors else []
        steps.errors.raise_if_any()
        steps.archive.save()
        return steps.publish(site, files)


class Build:
    """The steps of one build. Making it loads the course, reads it and chooses the edition."""

    def __init__(
        self,
        options: BuildOptions,
        renderer: FigureRenderer,
        runner: PageRunner,
        progress: Progress = no_progress,
    ) -> None:
        self.errors, self._options = ErrorList(), options
        self._renderer, self._runner, self._progress = renderer, runner, progress

        course = load_course(options.course, options.profile, options.data)
        course = replace(course, executes=options.execute)
        self.output = OutputFolder.for_course(options.output_folder(course.root), course)
        self.course = with_feeds(course, options.offline, options.cache, runner.feeds)
        self._cache = course_cache(course, options)
        renderer.begin(self._cache)

        self._formats = options.formats or course.settings.formats
        if "docx" in self._formats:
            # Before any page runs, which may take minutes.
            resolve_name("statpress.writers.docx.pandoc:find_pandoc")()
        solutions, now = options.solutions or None, options.moment()
        self.edition = Edition(self.course, now, solutions, options.drafts, formats=self._formats)
        read = partial(remembered_page, self._cache)
        pages = read_pages(self.course, self.errors, options.drafts, read)
        self.pages = with_families(pages, self.edition, self.errors)
        self.jobs = plan(self.edition, self.pages, options.params, self.errors)
        included = {job.page.url for job in self.jobs}
        self.archive = Archive(
            self.course, [p for p in self.pages if p.url in included], self.errors
        )

    def run(self) -> list[Document]:
        draw = partial(self._renderer.submit, scheduler=self._runner.scheduler)
        documents = self._runner.run(self.jobs, self._cache, draw, self._progress, self.errors)
        self.errors += [*rewritten_sources(documents), *shared_draws(documents)]
        self.errors += outdated_data(self.course, documents, self.edition.now)
        self.errors += [] if self.errors else unread_data(self.course, documents)
        return documents

    def write(
        self, documents: Sequence[Document], errors: ErrorList
    ) -> tuple[Site, dict[str, bytes]]:
        """Resolves the documents, which alters them, and writes each format into memory."""
        site = self._resolve(documents, self._formats, errors)
        self.archive.add_to(site)
        return site, write_site(site, errors)

    def archive_changed(self, documents: Sequence[Document]) -> None:
        """Adds a copy of each archived page that has changed, without altering the documents."""
        site = self._resolve(copy_tree(documents), ("standalone",), self.errors)
        self.errors.raise_if_any()
        self.archive.add_changed(site)

    def _resolve(
        self, documents: Sequence[Document], formats: Sequence[str], errors: ErrorList
    ) -> Site:
        course, cache = self.course, self._cache
        absent = course.absent_pages([document.page.path for document in documents])
        unread = _text_of(absent - {page.path for page in self.pages})
        link(course, documents, absent, errors, unread, formats, cache)
        contents = navigation(course, documents, absent, errors)
        if undrawn := self._renderer.failures():
            raise BuildError([*errors, *undrawn])
        url, draw = self._options.url or course.settings.url, self._renderer.svg
        workers = Scheduler(self._options.jobs)
        return Site(
            course, contents, formats, url, self.edition, draw, cache, workers, self._progress
        )

    def publish(self, site: Site, files: Mapping[str, bytes]) -> Report:
        self.output.publish(files)
        self._cache.trim()
        size, runs = sum(map(len, files.values())), self._runner.runs
        copies = len(self.archive.new) if self._options.archive else None
        return Report(site, self.edition, self.output, self.pages, runs, size, copies)


def course_cache(course: Course, options: BuildOptions) -> Cache:
    # Files among the installed libraries are not observed.
    is_usable = options.cache and not is_library(str(course.root))
    return Cache(course.root / STATE_FOLDER / "cache" if is_usable else None)


def plan(
    edition: Edition, pages: Sequence[Page], given: Mapping[str, Any], errors: ErrorList
) -> list[Job]:
    """Returns a job for each page of the edition, with its parameters settled."""
    course = edition.course
    declared = {page.name: merged(course.settings.params, page.front.params) for page in pages}
    with errors.collecting():
        in_profile = course.origin.find(("profiles", course.profile or "", "params"))
        # A page that can't be read may be the one that declares a parameter.
        if len({page.path for page in pages}) == len(course.page_files()) and all(
            page.runnable for page in pages
        ):
            check_declared(course.profile_params, declared.values(), in_profile)
            check_declared(given, declared.values(), SourceLocation("-P"))
    overrides = merged(course.profile_params, given)
    jobs = []
    for page in pages:
        with errors.collecting():
            if edition.includes(page):
                params = resolve(declared[page.name], overrides)
                dict.update(params, page.own_params)
                draw = Draw(course.settings.seed, page.id)
                jobs.append(Job(course, edition.cut(page), params, draw))
    return jobs


def _text_of(paths: set[Path]) -> str:
    readable = (path for path in sorted(paths) if path.is_file())
    return "\n".join(path.read_text(errors="replace") for path in readable)
