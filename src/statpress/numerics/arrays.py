"""Array types, and the helpers that all the numerical code shares."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

# Half a megabyte of doubles: large enough to hide NumPy's overhead, small enough to stay in cache.
BLOCK = 1 << 16


def blocks(count: int, width: int, budget: int = BLOCK) -> Iterator[slice]:
    """Slices over `count` items of `width` numbers each, about `budget` numbers at a time."""
    step = max(1, budget // max(1, width))
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


def each_times(rows: Floats, owners: Indices, squares: Floats) -> Floats:
    """Each row times its owner's matrix. Rows with the same owner are best kept together."""
    products = np.empty(rows.shape)
    edges = [*np.flatnonzero(np.diff(owners, prepend=-1)).tolist(), len(rows)]
    for start, stop in pairwise(edges):
        products[start:stop] = rows[start:stop].dot(squares[owners[start]])
    return products


def keep_freed_memory() -> None:
    """Spares a loop over blocks the page faults that can double its time.

    glibc gives freed memory back to the system beyond twice the largest allocation it has seen
    freed. This one raises that limit, and is never touched, so it costs nothing.
    """
    np.empty(30 << 20, dtype=np.uint8)


def frozen(array: Floats) -> Floats:
    array.flags.writeable = False
    return array


def spaced(count: int, most: int) -> Indices:
    """Up to `most` evenly spaced positions among `count`, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
