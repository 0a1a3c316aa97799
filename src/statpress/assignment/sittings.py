"""Runs the page twice for each student, as the paper and as the key, a few students at a time."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from statpress.assignment.press import Copy, Press, install, print_pickled
from statpress.assignment.roster import Student
from statpress.crew import Crew
from statpress.errors import BuildError, Place, StatpressError
from statpress.runner import Job, Rejection, page_task, run_page
from statpress.workers import Scheduler, Worker


class Run(NamedTuple):
    """`attempt` is the draw that the page accepted."""

    attempt: int
    document: bytes


def print_all(
    jobs: tuple[Job, Job],
    students: Sequence[Student],
    press: Press,
    at_once: int,
    done: Callable[[Copy], None],
) -> None:
    """Stops at the first student whose paper or key fails."""
    scheduler, waiting = Scheduler(at_once), iter(students)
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
            job = job_for(self.paper, student, 0)
            submit(job, _run, partial(self._after_paper, student), self.scheduler)

    def _after_paper(self, student: Student, outcome: Any) -> None:
        paper = checked(outcome, student)
        job = job_for(self.key, student, paper.attempt)
        submit(job, _run, partial(self._after_key, student, paper), self.scheduler)

    def _after_key(self, student: Student, paper: Run, outcome: Any) -> None:
        arguments = student, paper.attempt, paper.document, checked(outcome, student).document
        receive, place = partial(self._after_printing, student), Place(self.key.page.name)
        self.scheduler.waiting.append(self.crew.task(print_pickled, arguments, receive, place))

    def _after_printing(self, student: Student, outcome: Any) -> None:
        self.done(checked(outcome, student))
        self.next_student()


def job_for(job: Job, student: Student, attempt: int) -> Job:
    return replace(job, draw=replace(job.draw, student=student.id, attempt=attempt))


def submit(
    job: Job, function: Callable[[Job], Any], receive: Callable[[Any], None], scheduler: Scheduler
) -> None:
    def finish(outcome: Any, worker: Worker) -> None:
        worker.stop()
        receive(outcome)

    scheduler.waiting.append(page_task(job, function, finish, scheduler))


def checked(outcome: Any, student: Student) -> Any:
    if not isinstance(outcome, StatpressError | BuildError):
        return outcome
    errors = outcome.errors if isinstance(outcome, BuildError) else [outcome]
    raise BuildError(replace(e, cause=f"{e.cause} (for the student {student.id})") for e in errors)


def _run(job: Job) -> Run | Rejection:
    outcome = run_page(job)
    if isinstance(outcome, Rejection):
        return outcome
    return Run(job.draw.attempt, pickle.dumps(outcome))
