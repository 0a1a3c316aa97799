"""Gets built-in plots drawn: from the cache, or by workers that import matplotlib meanwhile."""

from typing import TYPE_CHECKING, Any

from statpress.cache import Cache, code_version, fingerprint
from statpress.crew import Crew
from statpress.errors import Place, StatpressError
from statpress.workers import Scheduler, Task

if TYPE_CHECKING:
    from statpress.exhibits.sheet import Sheet
    from statpress.pages.document import Document

# Another worker must first import matplotlib, which takes as long as drawing this many sheets.
WORTH_A_WORKER = 20


class Painter(Crew):
    """Add a worker early, and it warms up while the parent imports what the pages need."""

    def __init__(self) -> None:
        super().__init__(_warm_up)
        self.cache = Cache(None)
        self._drawn: dict[str, str | StatpressError | None] = {}

    def begin(self, cache: Cache) -> None:
        self.cache, self._drawn = cache, {}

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

    def _task(self, sheet: "Sheet", key: str, place: Place, scheduler: Scheduler) -> Task:
        def receive(drawn: Any) -> None:
            self._drawn[key] = drawn
            if isinstance(drawn, str):
                self.cache.put(key, drawn.encode())

        def has_backlog() -> bool:
            return len(scheduler.waiting) >= WORTH_A_WORKER

        return self.task(_draw, (sheet, place), receive, place, has_backlog)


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
