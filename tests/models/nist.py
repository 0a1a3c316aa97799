"""NIST's Statistical Reference Datasets for linear regression, and digits of agreement."""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import statpress as sp

SETS = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"]
SETS += [f"Wampler{number}" for number in range(1, 6)]


def digits(found, certified):
    """The fewest correct significant digits, of the 15 certified; decimals, where that is zero."""
    error = np.abs(found - certified) / np.where(certified == 0, 1, np.abs(certified))
    return float(-np.log10(max(np.max(error), 1e-15)))


def digits_on(path):
    lines = path.read_text().splitlines()
    header = "\n".join(lines[:60])
    estimates, errors = np.array(re.findall(r"(?m)^ +B\d+ +(\S+) +(\S+)", header), dtype=float).T
    sigma = float(re.search(r"Residual\s+Standard Deviation +(\S+)", header)[1])
    rows = np.loadtxt(lines[60:])
    data = pd.DataFrame(rows[:, 1:]).add_prefix("x").assign(y=rows[:, 0])
    if "B0" not in header:
        formula = "y ~ 0 + x0"
    else:
        formula = "y ~ ." if rows.shape[1] > 2 else f"y ~ poly(x0, {len(estimates) - 1}, raw=True)"
    fit = sp.ols(formula, data)
    pairs = {"coef": (fit.coef, estimates), "se": (fit.se, errors), "sigma": (fit.sigma, sigma)}
    return {name: digits(np.array(a), np.array(b)) for name, (a, b) in pairs.items()}


if __name__ == "__main__":
    print("| Set | Coefficients | Standard errors | σ |\n|---|---|---|---|")
    for name in SETS:
        found = digits_on(Path(sys.argv[1], f"{name}.dat")).values()
        print(f"| {name} | {' | '.join(f'{each:.1f}' for each in found)} |")
