"""A test statistic's distribution if the null hypothesis holds, drawn with its tail shaded."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from statpress.exhibits.marks import Band, Bins, Line, Mark, Rule
from statpress.exhibits.numbers import plain
from statpress.exhibits.plots.plot import Panel, Plot
from statpress.models.regression.inference import p_phrase
from statpress.numerics.arrays import Floats

POINTS = 200


@dataclass(frozen=True, eq=False)
class Null:
    """A SciPy `distribution` called `name`, of the statistic called `axis`.

    A continuous one that is tested on both sides is symmetric.
    """

    distribution: Any
    name: str
    axis: str

    @property
    def is_discrete(self) -> bool:
        return hasattr(self.distribution, "pmf")

    def tail(self, observed: float, alternative: str) -> float:
        """The probability of a value as extreme as the observed one."""
        if self.is_discrete:
            values, chances = self._chances()
            return float(chances[self._is_extreme(values, observed, alternative)].sum())
        low, high = self.distribution.cdf(observed), self.distribution.sf(observed)
        return float({"less": low, "greater": high}.get(alternative, 2 * min(low, high)))

    def plot(self, observed: float, p: float, alternative: str) -> Plot:
        low, high = self.distribution.ppf([0.0005, 0.9995])
        label, width = f"As extreme as observed: {p_phrase(p)}", high - low
        # A statistic far out in the tail would squash the distribution into a spike.
        is_shown = low - 2 * width <= observed <= high + 2 * width
        if is_shown:
            mirror = 2 * self.distribution.median() - observed
            reach = [observed, mirror] if alternative == "two-sided" else [observed]
            low, high = min(low, min(reach) - width / 20), max(high, max(reach) + width / 20)
        first, last = self.distribution.support()
        draw = self._bars if self.is_discrete else self._curve
        marks = draw(max(low, first), min(high, last), observed, alternative, label)
        where = f"Observed: {statistic_name(observed)}"
        if is_shown:
            marks.append(Rule(x=observed, colour="ink", dash="solid", label=where))
        panel = Panel(
            marks,
            x_label=self.axis,
            y_label="Probability" if self.is_discrete else "Density",
            y_limits=(0, None),
            note="" if is_shown else f"{where}, far off the axis",
        )
        shaded = {"two-sided": "Both tails are", "less": "The lower tail is"}
        alt = (
            f"The null distribution of {self.axis}: {self.name}. The observed value is "
            f"{statistic_name(observed)}. {shaded.get(alternative, 'The upper tail is')} shaded, "
            f"for {p_phrase(p)}."
        )
        return Plot([panel], alt)

    def _curve(
        self, low: float, high: float, observed: float, alternative: str, label: str
    ) -> list[Mark]:
        # A density with no limit at zero is cut where it would flatten the rest.
        if self.distribution.pdf(low) > 20 * self.distribution.pdf(self.distribution.ppf(0.5)):
            low = self.distribution.ppf(0.15)
        x, middle = np.linspace(low, high, POINTS), self.distribution.median()
        marks: list[Mark] = [Line(x, self.distribution.pdf(x), label=self._label)]
        far = abs(observed - middle)
        tails = {"less": [(low, observed)], "greater": [(observed, high)]}
        for start, end in tails.get(alternative, [(low, middle - far), (middle + far, high)]):
            if (start := max(start, low)) < (end := min(end, high)):
                x = np.linspace(start, end, POINTS // 2)
                heights = self.distribution.pdf(x)
                marks.append(Band(x, 0 * x, heights, colour="orange", opacity=3, label=label))
        return marks

    def _bars(
        self, low: float, high: float, observed: float, alternative: str, label: str
    ) -> list[Mark]:
        values, chances = self._chances()
        extreme = self._is_extreme(values, observed, alternative)
        shown = (values >= low) & (values <= high)
        edges = np.append(values[shown], values[shown][-1] + 1) - 0.5
        return [
            Bins(edges, (chances * ~extreme)[shown], label=self._label),
            Bins(edges, (chances * extreme)[shown], colour="orange", label=label),
        ]

    @property
    def _label(self) -> str:
        return f"Null distribution: {self.name}"

    def _chances(self) -> tuple[Floats, Floats]:
        first, last = self.distribution.support()
        # Further from the mean than this, a count's probability is too small for a double.
        mean, reach = self.distribution.mean(), 40 * np.nan_to_num(self.distribution.std()) + 200
        values = np.arange(max(first, np.floor(mean - reach)), min(last, mean + reach) + 1.0)
        return values, self.distribution.pmf(values)

    def _is_extreme(self, values: Floats, observed: float, alternative: str) -> Any:
        """On both sides, the extreme counts are those no likelier than the observed one."""
        unlikely = self.distribution.pmf(values) <= self.distribution.pmf(observed) * (1 + 1e-7)
        return {"less": values <= observed, "greater": values >= observed}.get(
            alternative, unlikely
        )


def statistic_name(value: float) -> str:
    """Write a statistic to four digits, or whole if it is a count or a sum of ranks."""
    return plain(value, 12 if float(2 * value).is_integer() else 4)


def student(df: float) -> Null:
    from scipy import stats

    return Null(stats.t(df), f"t on {plain(df, 4)} df", "t")


def chi_squared(df: float) -> Null:
    from scipy import stats

    return Null(stats.chi2(df), f"χ² on {plain(df)} df", "χ²")


def f_distribution(top: float, bottom: float) -> Null:
    from scipy import stats

    return Null(stats.f(top, bottom), f"F on {plain(top)} and {plain(bottom)} df", "F")


def normal(axis: str = "z", mean: float = 0, sd: float = 1) -> Null:
    from scipy import stats

    return Null(stats.norm(mean, sd), "standard normal" if axis == "z" else "nearly normal", axis)
