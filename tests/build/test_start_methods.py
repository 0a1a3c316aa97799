"""macOS and Windows start workers in their own ways, and get the same bytes."""

import multiprocessing

import pytest

from tests.courses import files_of

PAGE = """
    ```{python}
    import random, numpy as np, scipy.stats, statpress as sp
    print(random.random(), np.random.default_rng().random(), {"ash", "elm", "oak"})
    sp.ecdf(sp.data("t").a).plot()
    ```
    """
BUILD = """
from statpress.support import processes
processes.START_METHOD = {!r}
from statpress.cli.commands import cli
cli(["build", "--jobs", "1", "--output", "other"])
"""


@pytest.mark.parametrize("method", sorted({*multiprocessing.get_all_start_methods()} - {"fork"}))
def test_each_way_of_starting_workers_gives_the_same_site_and_is_remembered(course, method):
    for name in ("a.md", "b.md"):
        course.page(PAGE, name)
    course.write("data/t.csv", "a\n1\n2\n")
    assert "2 pages in" in course.python(BUILD.format(method)).stdout
    assert "(2 reused)" in course.python(BUILD.format(method)).stdout
    course.write("data/t.csv", "a\n1\n3\n")
    assert "2 pages in" in course.python(BUILD.format(method)).stdout
    course.run("build", "--no-cache")
    assert files_of(course.site) == files_of(course.root / "other")
