"""The benchmarks' harness: median CPU times beside a peer's, printed as a Markdown table.

Import this module before numpy, because it limits the BLAS to one thread.
"""

import os
import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"


def median_seconds(work: Callable[[], object], *, repeats: int = 7, budget: float = 3.0) -> float:
    """The median CPU time of up to `repeats` runs, stopping once `budget` seconds are spent.

    The first run pays for imports and cold caches, so it counts only if it is the only one.
    """
    times: list[float] = []
    while len(times) <= repeats and sum(times) < budget:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return statistics.median(times[1:] or times)


@dataclass(frozen=True)
class Comparison:
    """Seconds for the same work. `target` is the ratio aimed at, if there is one."""

    work: str
    ours: float
    peer: str
    theirs: float
    target: float | None = None

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours

    def __str__(self) -> str:
        target = "" if self.target is None else f"{self.target:g}x"
        if self.target is not None and self.ratio < self.target:
            target += " (missed)"
        ratio = f"{self.ratio:.{0 if self.ratio >= 20 else 1}f}x"
        cells = [self.work, duration(self.ours), self.peer, duration(self.theirs), ratio, target]
        return f"| {' | '.join(cells)} |"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def report(comparisons: Iterable[Comparison]) -> None:
    """Prints each row as soon as it has been measured."""
    print("| Work | statpress | Peer | Peer's time | Ratio | Target |\n|---|---|---|---|---|---|")
    for comparison in comparisons:
        print(comparison, flush=True)
