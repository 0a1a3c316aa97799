"""A page that holds very many of one thing, in each format, to show what grows fastest.

`python -m benchmarks.content [WORD ...]`. Times are wall-clock, of whole cold builds.
"""

from benchmarks.timing import duration  # isort: skip

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

FORMATS = ("html", "pdf", "docx", "ipynb")
SETTINGS = 'title = "Timing"\nshare = ["hidden-cells"]\nsolutions = "show"\n'
SENTENCE = "The *residuals* of a [good fit](https://example.org) show no pattern, and sum to zero. "
FRAME = "pd.DataFrame(np.random.default_rng(1).normal(size=({}, {}))).add_prefix('x')"
Files = dict[str, str]


def cell(code: str) -> str:
    return f"```{{python}}\n{code}\n```\n\n"


def page(text: str) -> Files:
    return {"page.md": text}


def repeated(text: str, before: str = "") -> Callable[[int], Files]:
    """Returns a maker of pages that have the text so many times, with its number for each @@."""
    return lambda count: page(before + "".join(text.replace("@@", str(n)) for n in range(count)))


def cited(count: int) -> Files:
    entry = "@book{k@@, author = {Surname@@, A.}, title = {Volume @@}, year = {1999}}\n"
    works = {"works.bib": repeated(entry)(count)["page.md"]}
    return works | repeated("As shown [@k@@].\n\n", "---\nbibliography: works.bib\n---\n")(count)


def notebook(count: int) -> Files:
    output = {"output_type": "stream", "name": "stdout", "text": "42\n"}
    code = {"cell_type": "code", "source": "print(42)", "outputs": [output], "metadata": {}}
    prose = {"cell_type": "markdown", "source": SENTENCE, "metadata": {}}
    return {"page.ipynb": json.dumps({"cells": [prose, code] * (count // 2)})}


def computed_table(rows: int, columns: int) -> Files:
    return page(IMPORTS + cell(f"sp.table({FRAME.format(rows, columns)}, max_rows={rows})"))


IMPORTS = cell("import numpy as np, pandas as pd, statpress as sp\nx = 1.5")
EXERCISE = (
    "::: exercise {points=2}\nWhat is {{ x }} + @@?\n\n"
    "::: solution\nIt is {{ answer('a@@', x + @@) }}.\n:::\n:::\n\n"
)
CHOICE = "::: exercise\nWhich is @@?\n\n- [x] This\n- [ ] That\n- [ ] Neither\n:::\n\n"
PLOT = cell("sp.histogram(np.random.default_rng(@@).normal(size=200)).plot()")
PYPLOT = cell("#| fig-alt: A line.\nplt.plot([0, @@]);")
ROW = "| Row @@ | 1.5 | 2.25 | north | 7 |\n"
LOOP = "{{% for n in range({}) %}}\n- Item {{{{ n * x }}}}\n{{% endfor %}}\n"
# What is repeated, how many times, and what makes its files.
WORKLOADS: list[tuple[str, int, Callable[[int], Files]]] = [
    ("paragraph", 1, repeated(SENTENCE)),
    ("paragraphs", 5000, repeated(SENTENCE * 3 + "\n\n")),
    ("formulas", 5000, repeated(r"So $\hat\beta_{@@} = \frac{\sum_i x_i y_i}{s_x^2}$." + "\n\n")),
    ("values in prose", 5000, repeated("It is {{ (x * @@) | num(2) }}.\n\n", IMPORTS)),
    ("items from a loop", 5000, lambda count: page(IMPORTS + LOOP.format(count))),
    ("sections with references", 1000, repeated("## Part @@ {#sec-a@@}\n\nSee @sec-a@@.\n\n")),
    ("footnotes", 1000, repeated("A claim.[^n@@]\n\n[^n@@]: Its source.\n\n")),
    ("cited works", 1000, cited),
    ("cells", 1000, repeated(cell("y = x + @@\nprint(y)"), IMPORTS)),
    ("stored notebook cells", 2000, notebook),
    ("exercises with answers", 500, repeated(EXERCISE, IMPORTS)),
    ("choices", 500, repeated(CHOICE)),
    ("built-in plots", 100, repeated(PLOT, IMPORTS)),
    ("matplotlib figures", 100, repeated(PYPLOT, cell("import matplotlib.pyplot as plt"))),
    ("rows of a computed table", 5000, lambda count: computed_table(count, 5)),
    ("columns of a computed table", 500, lambda count: computed_table(50, count)),
    ("rows of a typed table", 5000, repeated(ROW, "| a | b | c | d | e |\n" + "|--" * 5 + "|\n")),
    ("slides", 500, repeated(f"## Slide @@\n\n- {SENTENCE}\n\n", "---\nformat: slides\n---\n")),
    ("pages", 500, lambda count: {f"page-{n}.md": SENTENCE * 20 for n in range(count)}),
]


def write_course(folder: Path, files: Files) -> None:
    (folder / "handouts").mkdir()
    (folder / "course.toml").write_text(SETTINGS, encoding="utf-8")
    for name, text in files.items():
        (folder / "handouts" / name).write_text(text, encoding="utf-8")


def build_time(files: Files, format: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        write_course(Path(folder), files)
        command = [sys.executable, "-m", "statpress", "build", folder, "--format", format]
        started = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True)
        assert not done.returncode, done.stderr[:2000]
        return duration(time.perf_counter() - started)


def main(words: list[str]) -> None:
    print(f"| A course of | {' | '.join(FORMATS)} |\n|---|{'---|' * len(FORMATS)}")
    for name, count, make in WORKLOADS:
        if not words or any(word in name for word in words):
            times = (build_time(make(count), format) for format in FORMATS)
            print(f"| {count:,} {name} | {' | '.join(times)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
