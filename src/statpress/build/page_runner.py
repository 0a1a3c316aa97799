"""Gets each page's Document: from a remembered run, or from a process of its own."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from statpress.build.page_job import (
    Job,
    PageFailure,
    Rejection,
    Run,
    document_from,
    fill,
    next_draw,
    observe_run,
)
from statpress.build.preload import preloaded, spare_worker
from statpress.build.remembered_pages import remembered_document
from statpress.build.remembered_runs import RememberedRuns
from statpress.build.solution_check import check_solutions, without_solutions
from statpress.datasets.remote.download_store import StoredDownload
from statpress.document.document import Document
from statpress.errors import BuildError, ErrorList, SourceLocation, StatpressError
from statpress.execute.file_access import dependent_pages
from statpress.execute.program import Results, has_code
from statpress.support.cache import Cache
from statpress.support.processes import Progress, Scheduler, Task, Worker

Outcome = Document | StatpressError | BuildError
Receive = Callable[[Outcome], None]
SLOW_PAGE = 1.0


class PageRunner:
    """Runs pages. One runner can serve many builds, and a run can outlast the one that began it.

    `outcomes` has this build's finished pages by name, and `runs` those that were not remembered.
    `tick` is called while pages run, and may raise to leave them running.
    """

    def __init__(self, jobs: int, tick: Callable[[], None] | None = None) -> None:
        self.scheduler, self.remembered, self._tick = Scheduler(jobs), RememberedRuns(), tick
        self.feeds: dict[str, StoredDownload] = {}
        self.outcomes: dict[str, Outcome] = {}
        self.runs: dict[str, Run] = {}
        self._first = ""
        self.tasks: dict[str, tuple[Job, Task]] = {}

    def run(
        self,
        jobs: Sequence[Job],
        cache: Cache,
        on_document: Callable[[Document], None],
        progress: Progress,
        errors: ErrorList,
    ) -> list[Document]:
        """Returns the Documents, the failed ones last. `on_document` hears of each at once."""
        self.remembered.begin(cache)
        self.outcomes, self.runs = {}, {}

        def receive(name: str, outcome: Outcome) -> None:
            self.outcomes[name] = outcome
            if isinstance(outcome, Document | PageFailure):
                on_document(outcome if isinstance(outcome, Document) else outcome.document)
            progress(name, len(self.outcomes), len(jobs))

        progress("", 0, len(jobs))
        self._run_all([(job, partial(receive, job.page.name)) for job in jobs])
        self._rerun_dependents(jobs, receive)
        self._check_solutions(jobs, errors)
        return self.documents(jobs, errors)

    def documents(self, jobs: Sequence[Job], errors: ErrorList) -> list[Document]:
        """Returns what there is of each page so far, so that the rest of it can be checked."""
        finished, others = [], []
        for job in jobs:
            outcome = self.outcomes.get(job.page.name)
            if isinstance(outcome, Document):
                finished.append(outcome)
                continue
            if isinstance(outcome, PageFailure):
                others.append(outcome.document)
            else:
                others.append(fill(job, Results(), errors))
            with errors.collecting():
                if outcome:
                    raise outcome
        return finished + others

    def put_first(self, url: str) -> None:
        """Has this page start before others, now and in later builds."""
        self._first, waiting = url, self.scheduler.waiting
        for job, task in self.tasks.values():
            if job.page.url == url and task in waiting:
                waiting.remove(task)
                waiting.appendleft(task)

    def cancel(self, keys: Sequence[str]) -> None:
        for key in keys:
            self.scheduler.cancel(self.tasks.pop(key)[1])

    def _run_all(self, requests: Sequence[tuple[Job, Receive]], fresh: bool = False) -> None:
        keyed = [(job, self.remembered.key(job), receive) for job, receive in requests]
        self.cancel(list(self.tasks.keys() - {key for _, key, _ in keyed}))
        # All are looked up first, on the files as no page has yet changed them.
        found = [self._known(job, key, fresh) for job, key, _ in keyed]
        waiting = [request for request, run in zip(keyed, found, strict=True) if not run]

        def urgency(index: int) -> float:
            job = waiting[index][0]
            seconds = self.remembered.seconds(job)
            return 1e9 if job.page.url == self._first else seconds if seconds > SLOW_PAGE else 0

        at_once = 0 if self._tick else self.scheduler.jobs
        for index in preloaded([job.page for job, _, _ in waiting], at_once, urgency):
            self._start(*waiting[index])
            self.scheduler.start()
        for (job, _, receive), run in zip(keyed, found, strict=True):
            if run:
                self._settle(job, run, receive)
        self.scheduler.run(self._tick)

    def _known(self, job: Job, key: str, fresh: bool) -> Run | None:
        """Returns the run of a page that needs no process: it has no code, or is remembered."""
        if not has_code(job.page):
            return Run(Results())
        return None if fresh else self.remembered.get(key)

    def _start(self, job: Job, key: str, receive: Receive) -> None:
        began_as = self.tasks[key][0] if key in self.tasks else job

        def finish(run: Any, worker: Worker) -> None:
            worker.stop()
            del self.tasks[key]
            if not isinstance(run, Run):
                return receive(run)
            self.remembered.put(job, key, run)
            self.runs[job.page.name] = run
            if began_as is not job:
                # The page's words have been edited meanwhile.
                run.outcome = None
            return self._settle(job, run, receive)

        if key not in self.tasks:
            memory = self.remembered
            arguments = (job, memory.context(job), memory.cache, memory.environment)
            location = SourceLocation(job.page.name)
            task = Task(observe_run, arguments, finish, location, spare_worker, job.timeout)
            self.tasks[key] = job, task
            self.scheduler.waiting.append(task)
        self.tasks[key][1].finish = finish

    def _settle(self, job: Job, run: Run, receive: Receive) -> None:
        """Passes on a run's Document or errors, or goes on to the next draw."""
        remembered = partial(remembered_document, self.remembered.cache)
        outcome = run.outcome or document_from(job, run.results, remembered)
        if not isinstance(outcome, Rejection):
            return receive(outcome)
        again = next_draw(job, outcome)
        if isinstance(again, StatpressError):
            return receive(again)
        key = self.remembered.key(again)
        found = self.remembered.get(key)
        return self._settle(again, found, receive) if found else self._start(again, key, receive)

    def _outcomes_of(self, jobs: Sequence[Job], fresh: bool = False) -> list[Outcome]:
        outcomes: dict[int, Outcome] = {}
        requests = [(job, partial(outcomes.__setitem__, at)) for at, job in enumerate(jobs)]
        self._run_all(requests, fresh)
        return [outcomes[index] for index in range(len(jobs))]

    def _finished(self) -> Mapping[str, Document]:
        return {name: one for name, one in self.outcomes.items() if isinstance(one, Document)}

    def _check_solutions(self, jobs: Sequence[Job], errors: ErrorList) -> None:
        """Compares each page that shows solutions with a run of it that lacks them."""
        documents = self._finished()
        pairs = [(job, without_solutions(job)) for job in jobs if job.page.name in documents]
        both = [(job, bare) for job, bare in pairs if bare]

        def run_again(pair: Sequence[Job]) -> list[Outcome]:
            return [self._outcomes_of([job], fresh=True)[0] for job in pair]

        for pair, bare in zip(both, self._outcomes_of([bare for _, bare in both]), strict=True):
            if isinstance(bare, Document):
                with errors.collecting():
                    check_solutions([documents[bare.page.name], bare], partial(run_again, pair))

    def _rerun_dependents(
        self, jobs: Sequence[Job], receive: Callable[[str, Outcome], None]
    ) -> None:
        """Runs pages that share files again, one at a time, for as long as that mends any."""
        by_name, working = {job.page.name: job for job in jobs}, -1
        while len(ran := self._finished()) > working:
            working = len(ran)
            for name in dependent_pages(list(by_name), ran):
                self._run_all([(by_name[name], partial(receive, name))], fresh=True)
