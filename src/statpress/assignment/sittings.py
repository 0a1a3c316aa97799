"""Runs the page twice for each student, as the paper and as the key, a few students at a time."""

import importlib
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from statpress import workers
from statpress.assignment.press import Copy, Press, install, print_pickled
from statpress.assignment.roster import Student
from statpress.crew import Crew
from statpress.errors import BuildError, Place, StatpressError
from statpress.pages.document import Document
from statpress.pages.interpreter import configure_matplotlib
from statpress.runner import Job, Rejection, page_task, preload, run_page
from statpress.workers import Scheduler, Worker

# Importing these changes nothing that a page could see, and starts no thread.
_SHAREABLE = {"formulaic", "matplotlib", "numpy", "pandas", "scipy", "statpress"}


class Run(NamedTuple):
    """`attempt` is the draw that the page accepted."""

    attempt: int
    document: bytes


def rehearse(key: Job, student: Student) -> Document:
    """One student's key. It shows a page's faults early, and which libraries every run needs."""
    outcomes: list[Any] = []
    scheduler = Scheduler(1)
    preload([key.page] * 2, 1)
    _submit(_for(key, student, 0), _run_noting_imports, outcomes.append, scheduler)
    scheduler.wait()
    document, modules = _checked(outcomes[0], student)
    if workers.START_METHOD == "fork":
        configure_matplotlib()
        for name in modules:
            with suppress(ImportError):
                importlib.import_module(name)
    assert isinstance(document, Document)
    return document


def print_all(
    jobs: tuple[Job, Job],
    students: Sequence[Student],
    press: Press,
    at_once: int,
    done: Callable[[Copy], None],
) -> None:
    """Stops at the first student whose paper or key fails."""
    scheduler, waiting = Scheduler(at_once), iter(students)
    preload([jobs[1].page], at_once)
    with Crew(partial(install, press)) as crew:
        for _ in range(at_once):
            _Sittings(*jobs, waiting, scheduler, crew, done).next_student()
        scheduler.wait()


class _Sittings(NamedTuple):
    """One student after another, so that memory holds only those in hand."""

    paper: Job
    key: Job
    students: Iterator[Student]
    scheduler: Scheduler
    crew: Crew
    done: Callable[[Copy], None]

    def next_student(self) -> None:
        if student := next(self.students, None):
            job = _for(self.paper, student, 0)
            _submit(job, _run, partial(self._after_paper, student), self.scheduler)

    def _after_paper(self, student: Student, outcome: Any) -> None:
        paper = _checked(outcome, student)
        job = _for(self.key, student, paper.attempt)
        _submit(job, _run, partial(self._after_key, student, paper), self.scheduler)

    def _after_key(self, student: Student, paper: Run, outcome: Any) -> None:
        arguments = student, paper.attempt, paper.document, _checked(outcome, student).document
        receive, place = partial(self._after_printing, student), Place(self.key.page.name)
        self.scheduler.waiting.append(self.crew.task(print_pickled, arguments, receive, place))

    def _after_printing(self, student: Student, outcome: Any) -> None:
        self.done(_checked(outcome, student))
        self.next_student()


def _for(job: Job, student: Student, attempt: int) -> Job:
    return replace(job, draw=replace(job.draw, student=student.id, attempt=attempt))


def _submit(
    job: Job, function: Callable[[Job], Any], receive: Callable[[Any], None], scheduler: Scheduler
) -> None:
    def finish(outcome: Any, worker: Worker) -> None:
        worker.stop()
        receive(outcome)

    scheduler.waiting.append(page_task(job, function, finish, scheduler))


def _checked(outcome: Any, student: Student) -> Any:
    if not isinstance(outcome, StatpressError | BuildError):
        return outcome
    errors = outcome.errors if isinstance(outcome, BuildError) else [outcome]
    raise BuildError(replace(e, cause=f"{e.cause} (for the student {student.id})") for e in errors)


def _run(job: Job) -> Run | Rejection:
    outcome = run_page(job)
    if isinstance(outcome, Rejection):
        return outcome
    return Run(job.draw.attempt, pickle.dumps(outcome))


def _run_noting_imports(job: Job) -> tuple[Document, list[str]] | Rejection:
    before = set(sys.modules)
    outcome = run_page(job)
    if isinstance(outcome, Rejection):
        return outcome
    imported = [name for name in sys.modules if name not in before]
    return outcome, [name for name in imported if name.partition(".")[0] in _SHAREABLE]
