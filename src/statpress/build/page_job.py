"""One run of one page: what it depends on, and what its process does."""

import pickle
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from statpress.course.context import Draw, PageContext
from statpress.course.folder import Course
from statpress.course.params import Params
from statpress.document.document import Document
from statpress.document.page import Page
from statpress.errors import BuildError, ErrorList, SourceLocation, StatpressError
from statpress.execute import observer
from statpress.execute.file_access import made_and_shown
from statpress.execute.fill import make_document
from statpress.execute.inputs import Inputs, are_current
from statpress.execute.program import Results, program, signature
from statpress.exhibits.language import use_language
from statpress.support import processes
from statpress.support.cache import Cache

MOST_ATTEMPTS = 100


@dataclass(frozen=True)
class Job:
    """Everything that a page's Document depends on, but for the files that its code reads."""

    course: Course
    page: Page
    params: Params
    draw: Draw

    @property
    def language(self) -> str:
        return self.page.front.language or self.course.settings.language

    @property
    def timeout(self) -> float:
        return self.page.front.timeout or self.course.settings.timeout


@dataclass(frozen=True)
class Rejection:
    reason: str
    location: SourceLocation | None = None


class PageFailure(BuildError):
    """A page's errors, with as much of its Document as could be made, so that it is checked too."""

    def __init__(self, errors: Iterable[StatpressError], document: Document) -> None:
        super().__init__(errors)
        self.document = document

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.errors, self.document)


@dataclass
class Run:
    """What a page's process gave. `stored` is its results as bytes, if they may be used again."""

    results: Results
    outcome: Document | PageFailure | Rejection | None = None
    inputs: Inputs = field(default_factory=Inputs)
    stored: bytes = b""

    @property
    def seconds(self) -> float:
        return sum(self.results.seconds.values())


def run_page(job: Job) -> Document | Rejection:
    """Runs a page, and remembers nothing. The process is good for no other page afterwards."""
    outcome = document_from(job, _results(job))
    if isinstance(outcome, PageFailure):
        raise outcome
    return outcome


def observe_run(job: Job, context: str, cache: Cache, environment: Mapping[str, str]) -> Run:
    """Runs a page, and notes its inputs. `context` hashes its settings and the installation."""
    inputs = Inputs(dict(observer.imported.seen))
    with observer.observing(inputs):
        results = _results(job, (context, cache, inputs, environment))
        observer.note_modules()
    own = inputs.seen.items() - observer.imported.seen.items()
    # A file that was edited during the run may have been read either way.
    is_settled = are_current({one: state for one, state in own if one[0] != "variable"}, {})
    is_sound = is_settled and not results.errors and not inputs.obstacle
    stored = pickle.dumps(results) if is_sound else b""
    return Run(results, document_from(job, results), inputs, stored)


def _results(
    job: Job, caching: tuple[str, Cache, Inputs, Mapping[str, str]] | None = None
) -> Results:
    # A build that runs nothing must not pay for these, which import pandas.
    from statpress.execute.cell_cache import CellCache
    from statpress.execute.kernel import Kernel
    from statpress.execute.run import run_program

    kernel = Kernel(PageContext(job.course, job.draw, building=True), job.params, job.page)
    cells = CellCache(kernel, signature(job.page), *caching) if caching else None
    with use_language(job.language):
        return run_program(job.page, kernel, processes.report, cells)


def fill(job: Job, results: Results, errors: ErrorList) -> Document:
    with use_language(job.language):
        return make_document(job.page, results, job.course, job.params, errors)


def document_from(
    job: Job, results: Results, fill: Callable[[Job, Results, ErrorList], Document] = fill
) -> Document | PageFailure | Rejection:
    """Returns the page with these results in it."""
    if results.rejection is not None:
        step = program(job.page)[results.rejected_at]
        return Rejection(results.rejection, getattr(step, "location", None))
    errors = ErrorList(results.errors)
    document = fill(job, results, errors)
    document.made = dict(made_and_shown(document, job.course.root))
    for name in sorted(results.read):
        with errors.collecting():
            job.course.check_spelling(job.course.root / name, SourceLocation(job.page.name))
    if errors:
        return PageFailure(errors, document)
    return Rejection(document.rejection) if document.rejection else document


def next_draw(job: Job, rejection: Rejection) -> Job | StatpressError:
    """Returns the job that follows a rejected one, or an error if too many have been."""
    if job.draw.attempt + 1 < MOST_ATTEMPTS:
        return replace(job, draw=replace(job.draw, attempt=job.draw.attempt + 1))
    cause = f"{MOST_ATTEMPTS} draws in a row were rejected: {rejection.reason}".rstrip(": ")
    location = rejection.location or SourceLocation(job.page.name)
    return StatpressError(cause, "ask less of a draw in require()", location)
