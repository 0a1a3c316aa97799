"""Builds the preview after each edit, and shows finished pages while others still run."""

import json
import os
import time
import traceback
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import Any, Protocol

import click

from statpress.build.figure_renderer import FigureRenderer
from statpress.build.options import BuildOptions
from statpress.build.page_runner import PageRunner
from statpress.build.pipeline import Build, Report
from statpress.build.preload import preloaded
from statpress.course.folder import PAGE_SUFFIXES, RECORD
from statpress.document.document import Document
from statpress.document.nodes import copy_tree
from statpress.errors import BuildError, ErrorList, StatpressError, as_build_error
from statpress.execute.inputs import Inputs
from statpress.execute.observer import observing
from statpress.execute.written_files import WriteJournal
from statpress.serve.edits import Edits
from statpress.serve.state import PreviewState

# Seconds after which a page that is still running holds up no other.
PATIENCE = 1.0


class Console(Protocol):
    """Reports how each build went."""

    def summary(self, report: Report, seconds: float, told: set[str]) -> None: ...
    def failure(self, error: BuildError, outcome: str) -> None: ...


class _EditedError(BaseException):
    """Ends a build that an edit has outdated."""


class PreviewBuilder:
    """`server` sends changed paths and the address in view, and is sent each new state."""

    def __init__(
        self, options: BuildOptions, renderer: FigureRenderer, server: Any, console: Console
    ) -> None:
        self._options, self._renderer = options, renderer
        self._server, self._console = server, console
        self._runner = PageRunner(options.jobs, self._tick)
        self._runner.scheduler.patience = PATIENCE
        self._journal, self._edits = WriteJournal(options.course), Edits(options.course)
        self._state, self._told = PreviewState(), set[str]()
        self._files: dict[str, bytes] = {}
        self._changed: list[str] = []
        self._deferred: set[Path] = set()
        self._written: set[str] = set()
        self._shown: Collection[str] = ()
        self._next_showing = 0.0

    def follow_edits(self) -> None:
        with self._runner.scheduler:
            # Its first message says that it is watching.
            while isinstance(message := self._server.recv(), str):
                self._runner.put_first(message)
            while True:
                self._build_once()
                while not self._changed:
                    self._changed = self._edited(0.05)
                click.echo(
                    f"Changed: {', '.join(self._changed[:5])}{', …' if self._changed[5:] else ''}"
                )
                # An edit to anything but a page's words may outdate any run.
                if self._journal.names() or not all(
                    n.endswith(PAGE_SUFFIXES) for n in self._changed
                ):
                    self._runner.cancel(list(self._runner.tasks))

    def _build_once(self) -> None:
        started, read = time.time(), Inputs()
        self._written |= self._journal.names()
        self._changed, self._shown, self._next_showing = [], (), time.monotonic() + PATIENCE
        self._send(running=None)
        self._edits.sees_all, failure = False, None
        try:
            with as_build_error(), self._journal.from_clean():
                with observing(read, states=False):
                    self._build = Build(self._options, self._renderer, self._runner)
                documents = self._build.run()
                with observing(read, states=False):
                    report = self._show(documents, self._build.errors, ())
                self._build.errors.raise_if_any()
            self._console.summary(report, time.time() - started, self._told)
        except _EditedError:
            return
        except BuildError as error:
            failure = error
        except Exception:
            hint = "this is a fault in statpress, not in your course; please report it"
            failure = BuildError(
                [StatpressError("statpress failed", hint, None, traceback.format_exc())]
            )
        if failure:
            self._runner.cancel(list(self._runner.tasks))
            self._send(build=os.urandom(8).hex(), running={}, errors=self._by_page(failure.errors))
            self._console.failure(failure, "the preview is waiting for an edit")
        runs = self._runner.runs.values()
        # The builder lists folders only to find pages, whose files are known by their names.
        inputs = {one for one in read.seen if one[0] != "folder"} | self._runner.remembered.seen
        sees_all = not failure and not any(run.inputs.obstacle for run in runs)
        self._edits.follow(inputs, sees_all, self._written | self._journal.names())
        self._written = set()
        self._take_deferred(started)
        if not failure and not self._changed and not self._server.poll():
            # The next edit to a cell should not wait for imports.
            list(preloaded([job.page for job in self._build.jobs], at_once=0))

    def _take_deferred(self, started: float) -> None:
        """Judges what changed during the build, of which pages may have written some."""
        ended, root = time.time(), self._options.course
        changed = self._edits.among(self._deferred | self._paths(0.05 if self._runner.runs else 0))
        earlier, self._deferred = self._edits.echoes, set()
        # A library can write a file unseen. One that changes in each build would set off the next.
        self._edits.echoes = {name for name in changed if started < _saved(root / name) < ended}
        repeated = {name for name in self._edits.echoes & earlier if not self._edits.is_input(name)}
        self._changed = [name for name in changed if name not in repeated]

    def _tick(self) -> None:
        """While pages run: heeds edits, says where each page is, and shows those that are done."""
        paths = self._paths(0)
        written = self._written | self._journal.names() if paths else ()
        pages = {self._options.course / name for name in written}
        sources = {
            p
            for p in paths - pages
            if p.suffix in (*PAGE_SUFFIXES, ".py", ".toml") or self._edits.is_input(str(p))
        }
        self._deferred |= paths - sources
        if changed := self._edits.among(sources):
            self._changed = changed
            raise _EditedError
        outcomes = self._runner.outcomes
        lines = {
            job.page.name: task for job, task in self._runner.tasks.values() if task.started < inf
        }
        waiting = [job.page for job in self._build.jobs if job.page.name not in outcomes]
        if waiting and len(outcomes) > len(self._shown) and time.monotonic() > self._next_showing:
            began, errors = time.monotonic(), ErrorList(self._build.errors)
            documents = copy_tree(self._runner.documents(self._build.jobs, errors))
            with suppress(BuildError, StatpressError):
                self._show(documents, errors, [page.url for page in waiting])
            self._shown = set(outcomes)
            self._next_showing = time.monotonic() + 3 * (time.monotonic() - began)
        unshown = (job.page for job in self._build.jobs if job.page.name not in self._shown)
        running = {p.url: str(lines[p.name].location) if p.name in lines else "" for p in unshown}
        if running != self._state.running:
            self._send(running=running)

    def _show(
        self, documents: Sequence[Document], errors: ErrorList, waiting: Collection[str]
    ) -> Report:
        """Publishes the pages that are sound. The others stay as they were, or are absent."""
        site, files = self._build.write(documents, errors)
        by_page = self._by_page(errors)
        urls = {document.page.url for document in documents}
        gone, new = self._urls(self._files) - files.keys(), urls - self._files.keys()
        renamed = dict.fromkeys(gone, min(new)) if len(gone) == len(new) == 1 and not errors else {}
        if errors or waiting:
            unsound = {*by_page, *waiting}
            files = self._files | {
                name: data for name, data in files.items() if name not in unsound
            }
            files[RECORD] = json.dumps({"files": sorted(files)}).encode()
        report = self._build.publish(site, files)
        self._files, edition = files, replace(self._build.edition, drafts=False)
        self._send(
            build=os.urandom(8).hex(),
            errors=by_page,
            running=dict.fromkeys(waiting, ""),
            drafts=frozenset(d.page.url for d in documents if not edition.includes(d.page)),
            renamed={
                old: url for old, url in (self._state.renamed | renamed).items() if old not in files
            },
        )
        return report

    @staticmethod
    def _urls(files: Collection[str]) -> set[str]:
        return {name for name in files if name.endswith(".html") and not name.startswith("files/")}

    def _by_page(self, errors: Sequence[StatpressError]) -> dict[str, str]:
        pages = self._build.pages if errors and hasattr(self, "_build") else []
        urls = {name: page.url for page in pages for name in (*page.source_locations(), page.name)}
        found: dict[str, list[StatpressError]] = {}
        for error in errors:
            file = error.location.file if error.location else ""
            found.setdefault(urls.get(file) or urls.get(file.partition("#")[0], ""), []).append(
                error
            )
        return {url: str(BuildError(own)) for url, own in found.items()}

    def _edited(self, seconds: float) -> list[str]:
        return self._edits.among(self._paths(seconds))

    def _paths(self, seconds: float) -> set[Path]:
        """Returns the paths that have changed, after waiting this long for one."""
        paths = self._edits.outside()
        while self._server.poll(0 if paths else seconds):
            if isinstance(message := self._server.recv(), str):
                self._runner.put_first(message)
                break
            paths |= message
        return paths

    def _send(self, **changes: Any) -> None:
        self._state = replace(self._state, **changes)
        self._server.send(self._state)


def _saved(path: Path) -> float:
    with suppress(OSError):
        return path.stat().st_mtime
    return 0
