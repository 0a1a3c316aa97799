"""Gets built-in plots drawn: from the cache, or by workers that import matplotlib meanwhile."""

from typing import TYPE_CHECKING, Any

from statpress.errors import SourceLocation, StatpressError
from statpress.support.cache import Cache, code_version, fingerprint
from statpress.support.processes import Scheduler, Task
from statpress.support.worker_pool import WorkerPool

if TYPE_CHECKING:
    from statpress.document.document import Document
    from statpress.exhibits.plots.panel_frames import PanelFrames

# Another worker must first import matplotlib, which takes as long as drawing this many panels.
WORTH_A_WORKER = 20


class FigureRenderer(WorkerPool):
    """Draws plots in workers. One added early warms up while the parent imports."""

    def __init__(self) -> None:
        super().__init__(_warm_up)
        self.cache = Cache(None)
        self._drawn: dict[str, str | StatpressError | None] = {}

    def begin(self, cache: Cache) -> None:
        self.cache, self._drawn = cache, {}

    def submit(self, document: "Document", scheduler: Scheduler) -> None:
        """Has the document's plots drawn while other pages run."""
        for frames, location in document.panel_frames():
            key = _key(frames)
            if key not in self._drawn:
                cached = self.cache.get(key)
                self._drawn[key] = cached.decode() if cached else None
                if not cached:
                    scheduler.waiting.append(self._task(frames, key, location, scheduler))

    def failures(self) -> list[StatpressError]:
        return [drawn for drawn in self._drawn.values() if isinstance(drawn, StatpressError)]

    def svg(self, frames: "PanelFrames") -> str:
        """The finished drawing. One that was never submitted is drawn in this process."""
        key = _key(frames)
        if not isinstance(drawn := self._drawn.get(key), str):
            self._drawn[key] = drawn = draw(frames)
        return drawn

    def _task(
        self, frames: "PanelFrames", key: str, location: SourceLocation, scheduler: Scheduler
    ) -> Task:
        def receive(drawn: Any) -> None:
            self._drawn[key] = drawn
            if isinstance(drawn, str):
                self.cache.put(key, drawn.encode())

        def has_backlog() -> bool:
            return len(scheduler.waiting) >= WORTH_A_WORKER

        return self.task(draw, (frames, location), receive, location, has_backlog)


def _key(frames: "PanelFrames") -> str:
    return fingerprint(code_version(("exhibits", "fonts"), ("matplotlib", "numpy")), frames)


def _warm_up() -> None:
    from statpress.exhibits.plots.panel_frames import PanelFrames
    from statpress.exhibits.plots.plot import Panel

    draw(PanelFrames([Panel([], x_label="x")], 0, wide=True))


def draw(frames: "PanelFrames", location: SourceLocation | None = None) -> str:
    """Returns a panel's SVG, drawn in this process."""
    from statpress.exhibits.plots.drawing import draw_panel_frames

    try:
        return draw_panel_frames(frames)
    except (ValueError, TypeError, KeyError) as error:
        hint = "check that each mark's arrays have matching lengths and finite limits"
        raise StatpressError(f"this plot can't be drawn: {error}", hint, location) from None
