"""Tail areas and quantiles of t and F. scipy is slow to import, so it waits until it is needed."""

import numpy as np

from statpress.errors import StatpressError
from statpress.numerics.arrays import Floats


def t_p_values(t: Floats, df: int) -> Floats:
    from scipy.special import stdtr

    return np.asarray(2 * stdtr(df, -np.abs(t)))


def f_p_value(f: float, df_model: int, df_resid: int) -> float:
    from scipy.special import fdtrc

    return float(fdtrc(df_model, df_resid, f))


def t_multiplier(level: float, df: int) -> float:
    """How many standard errors a two-sided interval reaches on each side."""
    from scipy.special import stdtrit

    if not 0 < level < 1:
        raise StatpressError(f"the level is {level}", "give a share between 0 and 1, such as 0.95")
    return -float(stdtrit(df, (1 - level) / 2))
