"""A build, from top to bottom: load, parse, choose the edition, run, link, write, publish."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from statpress.cache import Cache
from statpress.course.current import Draw
from statpress.course.feeds import with_feeds
from statpress.course.folder import STATE_FOLDER, Course, load_course
from statpress.course.params import check_declared, resolve
from statpress.course.schema import merged
from statpress.errors import Faults, Place, StatpressError, as_build_error, suggest
from statpress.options import Options
from statpress.output import OutputFolder
from statpress.pages.blocks import Page
from statpress.pages.document import Document
from statpress.pages.edition import Edition
from statpress.pages.file_use import rewritten_sources
from statpress.pages.linking import link
from statpress.pages.navigation import navigation
from statpress.pages.reading import read_pages
from statpress.painter import Painter
from statpress.runner import Job, Progress, Runner
from statpress.workers import Scheduler
from statpress.writers.formats import write_site
from statpress.writers.site import Site


@dataclass(frozen=True)
class Report:
    site: Site
    edition: Edition
    output: OutputFolder
    pages: Sequence[Page]
    size: int


@as_build_error()
def build(
    options: Options, painter: Painter, progress: Progress, runner: Runner | None = None
) -> Report:
    """Raises BuildError with every fault found, and then the output folder is as it was."""
    faults, runner, scheduler = Faults(), runner or Runner(), Scheduler(options.jobs)

    course = load_course(options.course, options.profile, options.data)
    output = OutputFolder.for_course(options.output_folder(course.root), course)
    course = with_feeds(course, options.offline, options.cache, runner.feeds)
    cache = Cache(course.root / STATE_FOLDER / "cache" if options.cache else None)
    painter.begin(cache)

    pages = read_pages(course, faults, options.drafts)
    edition = Edition(course, options.moment(), options.solutions or None, options.drafts)
    jobs = plan(edition, pages, options.params, faults)

    draw = partial(painter.order, scheduler=scheduler)
    documents = runner.run(jobs, scheduler, draw, progress, faults)
    faults += [*painter.failures(), *rewritten_sources(documents)]
    faults += [] if faults else _unread_data(course, documents)

    absent = set(course.page_files()) - {document.page.path for document in documents}
    link(course, documents, absent, faults)
    with faults.collecting():
        contents = navigation(course, documents, absent)
    faults.raise_if_any()

    formats = options.formats or course.settings.formats
    url = options.url or course.settings.url
    site = Site(course, contents, formats, url, edition, painter.svg, cache, scheduler)
    files = write_site(site)

    output.publish(files)
    cache.trim()
    return Report(site, edition, output, pages, sum(map(len, files.values())))


def plan(
    edition: Edition, pages: Sequence[Page], given: Mapping[str, Any], faults: Faults
) -> list[Job]:
    """A job for each page of the edition, with its solutions dropped and its parameters settled."""
    course = edition.course
    declared = {page.name: merged(course.settings.params, page.front.params) for page in pages}
    if not faults:
        in_profile = course.origin.find(("profiles", course.profile or "", "params"))
        check_declared(course.profile_params, declared.values(), in_profile)
        check_declared(given, declared.values(), Place("-P"))
    overrides = merged(course.profile_params, given)
    jobs = []
    for page in filter(edition.includes, pages):
        with faults.collecting():
            params = resolve(declared[page.name], overrides)
            jobs.append(Job(course, edition.cut(page), params, Draw(course.settings.seed, page.id)))
    return jobs


def _unread_data(course: Course, documents: Sequence[Document]) -> list[StatpressError]:
    """A misspelt `--data` would quietly build with the usual table."""
    used = sorted({use.name for document in documents for use in document.data})
    return [
        StatpressError(f"no page reads a data set {name!r}", suggest(name, used), Place("--data"))
        for name in course.replaced_data
        if name not in {*used, *course.data_names()}
    ]
