"""One run of the key before all the others. It shows a page's faults early, and what it needs.

Each run has a new process, which would import the same modules and compile the same patterns and
prose again. The parent does that once instead, and so runs none of the author's code.
"""

import gc
import importlib
import re
import sys
import warnings
from contextlib import suppress
from typing import Any, NamedTuple

from statpress import workers
from statpress.assignment.roster import Student
from statpress.assignment.sittings import checked, job_for, submit
from statpress.pages import jinja
from statpress.pages.document import Document
from statpress.preloading import preload
from statpress.runner import Job, Rejection, run_page
from statpress.workers import Scheduler

# Importing these changes nothing that a page could see.
_SHAREABLE = {"formulaic", "matplotlib", "numpy", "pandas", "scipy", "statpress", "encodings"}


class _Rehearsal(NamedTuple):
    document: Document
    modules: list[str]
    patterns: list[tuple[Any, ...]]
    prose: list[tuple[Any, ...]]


def rehearse(key: Job, student: Student) -> Document:
    outcomes: list[Any] = []
    scheduler = Scheduler(1)
    preload([key.page] * 2, 1)
    submit(job_for(key, student, 0), _run, outcomes.append, scheduler)
    scheduler.wait()
    rehearsal: _Rehearsal = checked(outcomes[0], student)
    if workers.START_METHOD == "fork":
        for name in rehearsal.modules:
            with suppress(ImportError), warnings.catch_warnings(action="ignore"):
                importlib.import_module(name)
        for arguments in rehearsal.patterns:
            re.compile(*arguments)
        for arguments in rehearsal.prose:
            jinja.compiled(*arguments)
        gc.freeze()
    return rehearsal.document


def _run(job: Job) -> _Rehearsal | Rejection:
    before = set(sys.modules)
    patterns, prose = _noting_calls(re, "_compile"), _noting_calls(jinja, "compiled")
    outcome = run_page(job)
    if isinstance(outcome, Rejection):
        return outcome
    modules = [n for n in sys.modules if n not in before and n.partition(".")[0] in _SHAREABLE]
    return _Rehearsal(outcome, modules, list(patterns), list(prose))


def _noting_calls(module: object, name: str) -> dict[tuple[Any, ...], None]:
    """The arguments of each call on a text from now on. The process is thrown away afterwards."""
    calls: dict[tuple[Any, ...], None] = {}
    function = getattr(module, name)

    def noted(*arguments: Any) -> Any:
        result = function(*arguments)
        if type(arguments[0]) is str:
            calls[arguments] = None
        return result

    setattr(module, name, noted)
    return calls
