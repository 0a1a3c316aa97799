"""Kernel density estimates."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statpress.errors import StatpressError
from statpress.exhibits import english
from statpress.exhibits.marks import Line, Rug
from statpress.exhibits.numbers import finely, plain, sig
from statpress.exhibits.plots.plot import Panel, Plot
from statpress.exhibits.table import Column, FormattedTable
from statpress.models.arguments import check_choice, positive
from statpress.models.distributions.sample import Estimate, Sample, as_numbers, at_each, read_sample
from statpress.numerics.arrays import Floats
from statpress.numerics.density.bandwidths import RULES
from statpress.numerics.density.kernels import KERNELS, density_function, mirror_images

RULE_TITLES = {
    "sj": "Sheather-Jones",
    "scott": "Scott's rule",
    "silverman": "Silverman's rule",
    "lscv": "least-squares cross-validation",
    "rounding": "the rounding of the values, which Sheather-Jones would draw as spikes",
}
CURVE_POINTS = 512


def kde(
    x: ArrayLike,
    bandwidth: float | str | None = None,
    kernel: str = "gaussian",
    *,
    half_width: float | None = None,
    bounds: tuple[float | None, float | None] = (None, None),
) -> "Kde":
    """Estimate a density as the mean of one kernel centred on each value.

    Parameters
    ----------
    x : array_like
        Missing values are left out and counted.
    bandwidth : float or {"sj", "scott", "silverman", "lscv"}, optional
        The kernel's SD, or a rule for it. The default is "sj", but wide enough to hide rounding.
    kernel : {"gaussian", "truncated", "epanechnikov", "triangular", "biweight", "uniform"}
    half_width : float, optional
        Instead of a bandwidth, where a kernel of finite support ends.
    bounds : pair of float or None
        Smoothing spills mass past limits, such as zero for a price. `(0, None)` reflects it back,
        which also makes the curve level at the bound, whatever the truth is there.

    Returns
    -------
    Kde

    Examples
    --------
    >>> import statpress as sp
    >>> round(sp.kde([0], bandwidth=1)(0), 4)
    0.3989
    """
    sample = read_sample(x)
    check_choice(kernel, KERNELS, "kernel")
    shape = KERNELS[kernel]
    rule = None
    if half_width is not None:
        if bandwidth is not None:
            raise StatpressError(
                "both bandwidth and half_width are given", "either one fixes the other"
            )
        if not shape.shape:
            raise StatpressError(
                "the Gaussian kernel never ends, so it has no half-width",
                'give its bandwidth, or use kernel="truncated"',
            )
        half_width = positive(half_width, "half_width")
        bandwidth = half_width / shape.reach(1)
    else:
        if bandwidth is None or isinstance(bandwidth, str):
            rule, bandwidth = _by_rule(sample, bandwidth)
        bandwidth = positive(bandwidth, "bandwidth")
        half_width = shape.reach(bandwidth) if shape.shape else math.inf
    return Kde(sample, kernel, bandwidth, half_width, rule, _support(sample, bounds, bandwidth))


@dataclass(frozen=True, eq=False, repr=False)
class Kde(Estimate):
    """A kernel density estimate. Call it for the density at each point.

    `half_width` is infinite for the Gaussian, and `rule` is None for a given bandwidth.
    """

    kernel: str
    bandwidth: float
    half_width: float
    rule: str | None
    bounds: tuple[float, float]

    def __call__(self, points: ArrayLike) -> Any:
        return at_each(points, self._density)

    def tidy(self) -> pd.DataFrame:
        """The curve that `plot` draws."""
        x = self._curve_points()
        return pd.DataFrame({"x": x, "density": self._density(x)})

    def plot(self, rug: bool = True) -> Plot:
        """The curve, over a tick for each observation."""
        x = self._curve_points()
        y = self._density(x)
        start, end, mode = (finely(at, x[-1] - x[0]) for at in (x[0], x[-1], self._mode(x, y)))
        alt = (
            f"A density estimate from {self._sample.phrase}, with the {KERNELS[self.kernel].title} "
            f"kernel and a bandwidth of {sig(self.bandwidth)}. The curve runs from {start} to "
            f"{end} and is highest near {mode}, at {sig(y.max())}."
        )
        marks = [Line(x, y), *([Rug(self._sample.values, colour="ink")] if rug else [])]
        panel = Panel(marks, x_label=self._sample.label, y_label="Density", y_limits=(0, None))
        return Plot([panel], alt)

    def summary(self) -> FormattedTable:
        facts = {"Kernel": KERNELS[self.kernel].title, "Bandwidth (SD)": sig(self.bandwidth, 4)}
        if math.isfinite(self.half_width):
            facts["Half-width"] = sig(self.half_width, 4)
        if self.rule:
            facts["Chosen by"] = RULE_TITLES[self.rule]
        if limits := [plain(bound) for bound in self.bounds if math.isfinite(bound)]:
            facts["Reflected at"] = " and ".join(limits)
        columns = [Column("", list(facts), names_rows=True), Column("Value", list(facts.values()))]
        notes = self._sample.notes
        if self.bandwidth < _least_bandwidth(self._sample):
            notes.append(
                "The bandwidth is finer than the rounding of the values, hence the spikes."
            )
        return FormattedTable(columns, f"Density estimate from {self._sample.phrase}", notes)

    @cached_property
    def _unbounded(self) -> Callable[[Floats], Floats]:
        kernel = KERNELS[self.kernel]
        width = self.half_width if kernel.shape else self.bandwidth
        return density_function(self._sample.values, kernel, width)

    def _density(self, points: Floats) -> Floats:
        sample, reach = self._sample, KERNELS[self.kernel].reach(self.bandwidth)
        low, high = self.bounds
        # Leaving out the points that no kernel reaches keeps infinities out of the sums.
        live = (points >= max(low, sample.low - 2 * reach)) & (
            points <= min(high, sample.high + 2 * reach)
        )
        images = mirror_images(points[live], low, high, reach)
        heights = np.zeros(len(points))
        heights[live] = self._unbounded(images.ravel()).reshape(images.shape).sum(axis=0)
        return heights

    def _curve_points(self) -> Floats:
        sample = self._sample
        room = min(3.5 * self.bandwidth, 1.25 * self.half_width)
        start, stop = np.clip([sample.low - room, sample.high + room], *self.bounds)
        x = np.linspace(start, stop, CURVE_POINTS)
        fine = self.bandwidth / 4
        if x[1] - x[0] > fine:
            # An even grid would step over narrow bumps, so add points where the data is.
            near = np.rint(sample.outline(CURVE_POINTS // 2) / fine)[:, None] + np.arange(-16, 17)
            x = np.union1d(x, np.clip(near * fine, start, stop))
        return x

    def _mode(self, x: Floats, y: Floats) -> float:
        """The middle of the top of the curve, rounded to what the bandwidth can resolve."""
        top = x[y >= y.max() * (1 - 1e-9)]
        return round(float(top[len(top) // 2]), -math.floor(math.log10(self.bandwidth / 2)))


def _by_rule(sample: Sample, rule: str | None) -> tuple[str, float]:
    check_choice("sj" if rule is None else rule, RULES, "bandwidth rule")
    sample.require_spread("a bandwidth", "give the bandwidth as a number")
    bandwidth = RULES[rule or "sj"](sample.ordered)
    # At 0.7 of the step, the ripple from one value to the next is about 0.01% of the height.
    if rule is None and bandwidth < (least := 1.4 * _least_bandwidth(sample)):
        return "rounding", least
    return rule or "sj", bandwidth


def _least_bandwidth(sample: Sample) -> float:
    """Half the rounding step: a narrower kernel draws each repeated value as a spike."""
    is_tied = 2 * np.count_nonzero(np.diff(sample.ordered)) < len(sample)
    return sample.lattice.step / 2 if is_tied and sample.lattice else 0


def _support(
    sample: Sample, bounds: tuple[float | None, float | None], bandwidth: float
) -> tuple[float, float]:
    given = as_numbers(bounds, "bounds")
    if given.shape != (2,) or given[0] >= given[1]:
        raise StatpressError(
            f"bounds are a lower and then a higher limit, but these are {bounds!r}",
            "None leaves a side open, as in bounds=(0, None)",
        )
    low, high = np.where(np.isnan(given), [-np.inf, np.inf], given).tolist()
    if sample.low < low or sample.high > high:
        outside = sample.low if sample.low < low else sample.high
        raise StatpressError(
            f"the value {english.plain(outside)} lies outside the bounds {bounds!r}",
            "widen the bounds, or filter the values first",
        )
    if bandwidth > 100 * (high - low):
        raise StatpressError(
            f"a bandwidth of {english.plain(bandwidth)} is over 100 times "
            "the distance between the bounds",
            "the bandwidth is in the units of the data",
        )
    return low, high
