"""The unit of drawing and of caching: one panel of a figure, in each of its frames."""

from collections.abc import Sequence
from dataclasses import dataclass

from statpress.exhibits.plot import Panel


@dataclass(frozen=True, eq=False)
class Sheet:
    """A still has one frame. `wide` sheets have a row to themselves."""

    frames: Sequence[Panel]
    shown: int
    wide: bool
