"""Starts, schedules and kills worker processes. The parent has no threads, so it can fork."""

import math
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any

from statpress.errors import BuildError, SourceLocation, StatpressError

# On macOS only a process that has touched no system library may fork, and Windows has no fork.
START_METHOD = {"linux": "fork", "win32": "spawn"}.get(sys.platform, "forkserver")
PRELOADED = "STATPRESS_PRELOADED"

MOST_OVERDUE = 8
# Hears of each thing as it is finished: its name, how many are done, and how many there are.
Progress = Callable[[str, int, int], None]

_parent: Connection | None = None


def no_progress(name: str, done: int, total: int) -> None:
    """Reports nothing."""


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def report(location: SourceLocation) -> None:
    """Tells the parent where this worker has got to, which restarts its time limit."""
    if _parent:
        _parent.send(("at", location))


def preload_in_server(names: Sequence[str], loader: str) -> None:
    """Has the fork server, if it is yet to start, import `loader`, which imports the names."""
    if START_METHOD == "forkserver":
        os.environ[PRELOADED] = " ".join(names)
        multiprocessing.set_forkserver_preload([loader])


def start_context(for_pages: bool) -> Any:
    """Keeps the fork server for pages, so that it starts only once their imports are known."""
    is_spawned = START_METHOD == "forkserver" and not for_pages
    return multiprocessing.get_context("spawn" if is_spawned else START_METHOD)


class Worker:
    """A process that calls the functions it is sent, after `warm_up`."""

    def __init__(self, warm_up: Callable[[], object] | None = None, for_pages: bool = True) -> None:
        context = start_context(for_pages)
        self.connection, theirs = context.Pipe()
        inherited = self.connection if START_METHOD == "fork" else None
        self._process = context.Process(target=_worker_loop, args=(theirs, inherited, warm_up))
        self._process.start()
        theirs.close()

    def stop(self) -> None:
        """Kills the worker, and every process that it started."""
        if not self.connection.closed:
            self._process.kill()
            _kill_group(self._process.pid)
            self.connection.close()

    def is_alive(self) -> bool:
        return not self.connection.closed and bool(self._process.is_alive())

    def exit_reason(self) -> str:
        self._process.join(1)
        code = self._process.exitcode or 0
        return (
            f"was killed by {signal.Signals(-code).name}"
            if code < 0
            else f"exited with status {code}"
        )


def _worker_loop(connection: Connection, parents_end: Connection | None, warm_up: Any) -> None:
    global _parent
    _parent = connection
    if parents_end:
        parents_end.close()
    _die_with_parent()
    # Ctrl-C is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if warm_up:
        warm_up()
    try:
        while True:
            function, arguments = connection.recv()
            try:
                connection.send(("done", function(*arguments)))
            except (StatpressError, BuildError) as error:
                connection.send(("done", error))
            except Exception:
                connection.send(("crashed", traceback.format_exc()))
    except (EOFError, OSError):
        _kill_group(os.getpid())
        os._exit(0)


def _die_with_parent() -> None:
    """Starts a process group, which is killed as soon as the parent ends, however it ends."""
    parent: Any = multiprocessing.parent_process()
    if sys.platform != "win32":
        os.setpgid(0, 0)
    if sys.platform == "linux":
        import fcntl

        # The kernel sends the signal when the parent's pipe closes, even amid a long call in C.
        fcntl.fcntl(parent.sentinel, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(parent.sentinel, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(parent.sentinel, fcntl.F_SETFL, os.O_ASYNC)
    else:
        threading.Thread(target=_watch_parent, args=(parent,), daemon=True).start()
    if not parent.is_alive():
        os._exit(0)


def _watch_parent(parent: Any) -> None:
    parent.join()
    _kill_group(os.getpid())
    os._exit(0)


def _kill_group(leader: int) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


@dataclass(eq=False)
class Task:
    """A call to make in a worker.

    `acquire` gives the worker to use, or None to wait. `finish` gets the function's value, or
    the error that it raised, and the worker, which is then its to stop or to keep.
    """

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    finish: Callable[[Any, Worker], None]
    location: SourceLocation
    acquire: Callable[[], Worker | None] = Worker
    timeout: float = math.inf
    deadline: float = math.inf
    started: float = math.inf


class Scheduler:
    """Runs at most `jobs` tasks at a time. A task's `finish` may add more.

    One that has run for longer than `patience` gives up its place, up to `MOST_OVERDUE` of them.
    """

    def __init__(self, jobs: int) -> None:
        self.jobs, self.patience = jobs, math.inf
        self.waiting: deque[Task] = deque()
        self._running: dict[Any, tuple[Task, Worker]] = {}

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        """Drops whatever hasn't finished."""
        self.waiting.clear()
        while self._running:
            self._running.popitem()[1][1].stop()

    def wait(self) -> None:
        """Runs tasks until none is left, and drops them all if one's `finish` raises."""
        with self:
            self.run()

    def run(self, tick: Callable[[], None] | None = None) -> None:
        """Runs tasks until none is left, and calls `tick` often meanwhile."""
        while self.waiting or self._running:
            self.start()
            soonest = min(task.deadline for task, _ in self._running.values())
            # A worker that dies while its own children hold the pipe is noticed by polling.
            seconds = min(0.02 if tick else 1, max(0, soonest - time.monotonic()))
            ready = wait(list(self._running), seconds)
            for connection in list(self._running):
                self._poll(connection, connection in ready)
            if tick and (self.waiting or self._running):
                tick()

    def cancel(self, task: Task) -> None:
        with suppress(ValueError):
            self.waiting.remove(task)
        for connection in [c for c, (other, _) in self._running.items() if other is task]:
            self._running.pop(connection)[1].stop()

    def start(self) -> None:
        """Starts as many of the waiting tasks as there is room for."""
        since = time.monotonic() - self.patience
        overdue = sum(task.started < since for task, _ in self._running.values())
        while self.waiting and len(self._running) < self.jobs + min(overdue, MOST_OVERDUE):
            worker = self.waiting[0].acquire()
            if worker is None:
                return
            task = self.waiting.popleft()
            task.started = time.monotonic()
            task.deadline = task.started + task.timeout + (0 if START_METHOD == "fork" else 60)
            self._running[worker.connection] = task, worker
            worker.connection.send((task.function, task.arguments))

    def _poll(self, connection: Any, is_ready: bool) -> None:
        task, worker = self._running[connection]
        content: Any
        try:
            status, content = connection.recv() if is_ready else ("none", None)
        except (EOFError, OSError):
            status, content = "died", None
        if status == "at":
            task.location, task.deadline = content, time.monotonic() + task.timeout
            return
        if status == "crashed":
            hint = "this is a fault in statpress, not in your course; please report it"
            content = StatpressError("statpress failed here", hint, task.location, content)
        elif status == "died" or (status == "none" and not worker.is_alive()):
            hint = "look for os._exit, a crash in a library, or more data than memory holds"
            content = StatpressError(f"Python {worker.exit_reason()} here", hint, task.location)
        elif status == "none":
            if time.monotonic() < task.deadline:
                return
            hint = "if it needs longer, raise `timeout` in the front matter or in course.toml"
            content = StatpressError(
                f"this was still running after {task.timeout:g} s", hint, task.location
            )
        if status != "done":
            worker.stop()
        del self._running[connection]
        task.finish(content, worker)
