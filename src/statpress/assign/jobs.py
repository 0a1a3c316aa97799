"""Runs the page for each student in processes of their own, a few students at a time."""

import gc
import pickle
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

from statpress.assign.roster import Student
from statpress.build.page_job import Job, Rejection, fill, next_draw, run_page
from statpress.build.preload import preload_modules, preloaded, spare_worker
from statpress.document.document import Document
from statpress.document.nodes import Template, Value
from statpress.errors import BuildError, ErrorList, SourceLocation, StatpressError
from statpress.execute import jinja
from statpress.execute.program import Results, program
from statpress.execute.written_files import WriteJournal
from statpress.readers.markdown.template_source import value_template
from statpress.support.processes import Progress, Scheduler, Task, Worker
from statpress.support.worker_pool import WorkerPool

Made = TypeVar("Made")
# Takes a student, the draw that was accepted, and the Document of each of their jobs.
Render = Callable[[Student, int, list[Document]], Made]


class _Run(NamedTuple):
    """One run's pickled Document, the draw that it accepted, and the modules that it imported."""

    document: bytes
    attempt: int
    wrote_files: bool
    modules: list[str]


class _CollisionError(Exception):
    """A page wrote a file while another student's run may have been using it."""


def first_run(job: Job) -> Document:
    """Runs one job before all others, to find errors early and to preload what it imports."""
    next(preloaded([job.page], at_once=0))
    runs: list[_Run] = []
    scheduler = Scheduler(1)
    _submit(job, runs.append, scheduler)
    # A fork server must not start until this run has shown what to preload.
    scheduler.waiting[0].acquire = partial(Worker, for_pages=False)
    scheduler.wait()
    with warnings.catch_warnings(action="ignore"):
        preload_modules(runs[0].modules)
    document: Document = pickle.loads(runs[0].document)
    _warm_up(job)
    return document


def _warm_up(job: Job) -> None:
    """Does once what every run would begin by doing. None of it is the author's code."""
    for step in program(job.page):
        if isinstance(step, Value | Template):
            jinja.compiled((value_template(step) if isinstance(step, Value) else step).source)
    fill(job, Results(), ErrorList())
    gc.freeze()


def render_all(
    jobs: Callable[[Student], Sequence[Job]],
    students: Sequence[Student],
    render: Render[Made],
    at_once: int,
    progress: Progress,
) -> list[Made]:
    """Runs each student's jobs on one draw, and renders them. Stops at the first that fails.

    `render` is called in workers that serve many students.
    """
    made: dict[Student, Made] = {}

    def done(student: Student, outcome: Made) -> None:
        made[student] = outcome
        progress(student.id, len(made), len(students))

    WriteJournal(jobs(students[0])[0].course.root).reset()
    scheduler = Scheduler(at_once)
    progress("", 0, len(students))
    try:
        with WorkerPool(partial(_install, render)) as pool:
            queue = _StudentQueue(jobs, iter(students), scheduler, pool, done)
            for _ in range(at_once):
                queue.next_student()
            scheduler.wait()
    except _CollisionError:
        return render_all(jobs, students, render, 1, progress)
    return [made[student] for student in students]


@dataclass(frozen=True)
class _StudentQueue:
    """Takes one student after another, so that memory holds only those in hand."""

    jobs: Callable[[Student], Sequence[Job]]
    students: Iterator[Student]
    scheduler: Scheduler
    pool: WorkerPool
    done: Callable[[Student, Any], None]

    def next_student(self) -> None:
        if student := next(self.students, None):
            self._advance(student, self.jobs(student), [])

    def _advance(self, student: Student, jobs: Sequence[Job], runs: list[_Run]) -> None:
        def receive(outcome: Any) -> None:
            self.done(student, _checked(outcome, student.id))
            self.next_student()

        attempt = runs[-1].attempt if runs else 0
        for job in jobs[len(runs) :][:1]:
            job = replace(job, draw=replace(job.draw, attempt=attempt))
            _submit(job, lambda run: self._advance(student, jobs, [*runs, run]), self.scheduler)
            return
        arguments = (student, attempt, [run.document for run in runs])
        location = SourceLocation(jobs[0].page.name)
        self.scheduler.waiting.append(self.pool.task(_render, arguments, receive, location))


def _submit(job: Job, receive: Callable[[_Run], None], scheduler: Scheduler) -> None:
    def finish(outcome: Any, worker: Worker) -> None:
        worker.stop()
        if isinstance(outcome, Rejection):
            return _submit(_checked(next_draw(job, outcome), job.draw.student), receive, scheduler)
        run = _checked(outcome, job.draw.student)
        if run.wrote_files and scheduler.jobs > 1:
            raise _CollisionError
        return receive(run)

    arguments, location = (job, scheduler.jobs == 1), SourceLocation(job.page.name)
    scheduler.waiting.append(Task(_run, arguments, finish, location, spare_worker, job.timeout))


def _checked(outcome: Any, id: str) -> Any:
    if not isinstance(outcome, StatpressError | BuildError):
        return outcome
    errors = outcome.errors if isinstance(outcome, BuildError) else [outcome]
    raise BuildError(replace(e, cause=f"{e.cause} (for the student {id})") for e in errors)


def _run(job: Job, alone: bool) -> _Run | Rejection:
    if alone:
        WriteJournal(job.course.root).reset()
    before = set(sys.modules)
    outcome = run_page(job)
    if isinstance(outcome, Rejection):
        return outcome
    modules = [name for name in sys.modules if name not in before]
    return _Run(pickle.dumps(outcome), job.draw.attempt, bool(outcome.written), modules)


_installed: list[Render[Any]] = []


def _install(render: Render[Any]) -> None:
    _installed.append(render)


def _render(student: Student, attempt: int, documents: list[bytes]) -> Any:
    """Renders documents that came pickled, which spares the parent their cost."""
    made = _installed[0](student, attempt, list(map(pickle.loads, documents)))
    # Figures are cycles, and would pile up between the collector's own rare visits.
    gc.collect(0)
    return made
