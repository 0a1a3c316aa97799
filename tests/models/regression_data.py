"""Small tables that the regression tests share."""

import numpy as np
import pandas as pd


def five_points():
    """Its least-squares line is 2.2 + 0.6x."""
    return pd.DataFrame({"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]})


def survey(n=40):
    generator = np.random.default_rng(n)
    frame = pd.DataFrame(
        {
            "a": generator.uniform(1, 9, n),
            "b": generator.normal(50, 10, n),
            "c": generator.normal(size=n),
            "g": np.resize(["north", "south", "west"], n),
            "w": generator.uniform(0.5, 3, n),
        },
        index=[f"r{row}" for row in range(n)],
    )
    noise = generator.normal(size=n) * frame["a"] / 3
    return frame.assign(y=20 + 2 * frame["a"] - frame["b"] / 9 + (frame["g"] == "west") + noise)
