"""Gets built-in plots drawn: from the cache, or by workers that import matplotlib meanwhile."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from statpress.cache import Cache, code_version, fingerprint
from statpress.errors import Place, StatpressError
from statpress.workers import Scheduler, Task, Worker

if TYPE_CHECKING:
    from statpress.exhibits.sheet import Sheet
    from statpress.pages.document import Document

# Another worker must first import matplotlib, which takes as long as drawing this many sheets.
WORTH_A_WORKER = 14


class Painter:
    def __init__(self) -> None:
        self.cache = Cache(None)
        self._drawn: dict[str, str | StatpressError | None] = {}
        self._idle: list[Worker] = []
        self._busy = 0

    def warm_up(self) -> None:
        """Starts a worker now, while the parent is still importing what the pages need."""
        self._idle.append(Worker(_warm_up))

    def begin(self, cache: Cache) -> None:
        self.cache, self._drawn, self._busy = cache, {}, 0
        self._idle = [worker for worker in self._idle if worker.is_alive()]

    def order(self, document: "Document", scheduler: Scheduler) -> None:
        """Has the document's plots drawn while other pages run."""
        for sheet, place in document.sheets():
            key = _key(sheet)
            if key not in self._drawn:
                cached = self.cache.get(key)
                self._drawn[key] = cached.decode() if cached else None
                if not cached:
                    scheduler.waiting.append(self._task(sheet, key, place, scheduler))

    def failures(self) -> list[StatpressError]:
        return [drawn for drawn in self._drawn.values() if isinstance(drawn, StatpressError)]

    def svg(self, sheet: "Sheet") -> str:
        """One that was never ordered is drawn here and now."""
        key = _key(sheet)
        if not isinstance(drawn := self._drawn.get(key), str):
            self._drawn[key] = drawn = _draw(sheet, None)
        return drawn

    def stop(self) -> None:
        while self._idle:
            self._idle.pop().stop()

    def _task(self, sheet: "Sheet", key: str, place: Place, scheduler: Scheduler) -> Task:
        def hire() -> Worker | None:
            if not self._idle and self._busy and len(scheduler.waiting) < WORTH_A_WORKER:
                return None
            self._busy += 1
            return self._idle.pop(0) if self._idle else Worker()

        def finish(drawn: Any, worker: Worker) -> None:
            self._busy -= 1
            self._idle += [worker] if worker.is_alive() else []
            self._drawn[key] = drawn
            if isinstance(drawn, str):
                self.cache.put(key, drawn.encode())

        return Task(_draw, (sheet, place), finish, place, hire)


@contextmanager
def painting() -> Iterator[Painter]:
    painter = Painter()
    try:
        yield painter
    finally:
        painter.stop()


def _key(sheet: "Sheet") -> str:
    return fingerprint(code_version(("exhibits", "fonts"), ("matplotlib", "numpy")), sheet)


def _warm_up() -> None:
    from statpress.exhibits.plot import Panel
    from statpress.exhibits.sheet import Sheet

    _draw(Sheet([Panel([], x_label="x")], 0, wide=True), None)


def _draw(sheet: "Sheet", place: Place | None) -> str:
    from statpress.exhibits.drawing import draw_sheet

    try:
        return draw_sheet(sheet)
    except (ValueError, TypeError, KeyError) as error:
        hint = "check that each mark's arrays have matching lengths and finite limits"
        raise StatpressError(f"this plot can't be drawn: {error}", hint, place) from None
