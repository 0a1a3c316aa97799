"""Runs each page in a process of its own, which isolates it and lets it be killed."""

import gc
import importlib
import re
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from statpress import workers
from statpress.course.current import Draw, Rejected, Sitting
from statpress.course.folder import Course
from statpress.course.params import Params
from statpress.errors import BuildError, Place, StatpressError
from statpress.pages import markup
from statpress.pages.blocks import Cell, Page, descend
from statpress.pages.composing import Composition
from statpress.pages.document import Document
from statpress.pages.interpreter import configure_matplotlib
from statpress.pages.kernel import Kernel
from statpress.pages.running import LiveRun, Replay
from statpress.workers import Scheduler, Task, Worker

MOST_ATTEMPTS = 100
# Importing these changes nothing that a page could see, so the parent can do it once for all.
_SHAREABLE = ("formulaic", "matplotlib", "scipy", "seaborn", "sklearn", "statsmodels")
_IMPORT = re.compile(rf"(?:\bimport|\bfrom|,) +((?:{'|'.join(_SHAREABLE)})(?:\.\w+)*)")

Outcome = Document | StatpressError | BuildError


@dataclass(frozen=True)
class Job:
    """Everything that a page's Document depends on, but for the files that its code reads."""

    course: Course
    page: Page
    params: Params
    draw: Draw


@dataclass(frozen=True)
class Rejection:
    reason: str


class Runner:
    """Gives each job a new process, and ends it with the job."""

    def submit(self, job: Job, scheduler: Scheduler, done: Callable[[Outcome], None]) -> None:
        def finish(outcome: Outcome, worker: Worker) -> None:
            worker.stop()
            done(outcome)

        scheduler.waiting.append(page_task(job, run_page, finish, scheduler))


def page_task(
    job: Job,
    function: Callable[[Job], Any],
    finish: Callable[[Any, Worker], None],
    scheduler: Scheduler,
) -> Task:
    """A task that starts again on the next draw, for as long as `function` returns a Rejection."""

    def retry_or_finish(outcome: Any, worker: Worker) -> None:
        if isinstance(outcome, Rejection) and job.draw.attempt + 1 < MOST_ATTEMPTS:
            worker.stop()
            again = replace(job, draw=replace(job.draw, attempt=job.draw.attempt + 1))
            scheduler.waiting.appendleft(page_task(again, function, finish, scheduler))
            return
        if isinstance(outcome, Rejection):
            cause = f"{MOST_ATTEMPTS} draws in a row were rejected: {outcome.reason}".rstrip(": ")
            outcome = StatpressError(cause, "ask less of a draw in require()", task.place)
        finish(outcome, worker)

    timeout = job.page.front.timeout or job.course.settings.timeout
    task = Task(function, (job,), retry_or_finish, Place(job.page.name), timeout=timeout)
    return task


_kept: LiveRun | None = None


def run_page(job: Job, keep: bool = False) -> Document | Rejection:
    """Call this once, in a process that is good for nothing else afterwards."""
    global _kept
    _kept = LiveRun(Kernel(Sitting(job.course, job.draw, building=True), job.params), keep)
    try:
        return Composition(job.page, _kept, workers.report).document()
    except Rejected as rejected:
        return Rejection(str(rejected))


def replay_page(job: Job) -> Document:
    """New prose over the cells that this process ran with `keep`."""
    assert _kept
    return Composition(job.page, Replay(_kept), workers.report).document()


def preload(pages: Sequence[Page], at_once: int) -> None:
    """Imports in the parent what its forks would otherwise each import for themselves."""
    if workers.START_METHOD != "fork":
        return
    configure_matplotlib()
    markup.warm_up()
    wanted: Counter[str] = Counter()
    for page in pages:
        cells = [block for block in descend(page.blocks) if isinstance(block, Cell)]
        code = "\n".join(cell.code for cell in cells if page.runs(cell))
        wanted.update(
            {*_IMPORT.findall(code), *(f"sp.{name}" for name in re.findall(r"\bsp\.(\w+)", code))}
        )
    # Pages that run side by side lose nothing by importing side by side.
    for name in sorted(
        name for name, count in wanted.items() if count > 1 or len(pages) > at_once * 4
    ):
        with suppress(ImportError, AttributeError):
            if name.startswith("sp."):
                getattr(sys.modules["statpress"], name[3:])
            else:
                importlib.import_module(name)
    # Collecting in a fork would touch, and so copy, every page of the parent's memory.
    gc.freeze()
