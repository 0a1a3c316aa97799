"""A page runs again whenever any of its inputs has changed, and only then."""

import os
import pickle
import random
import shutil
import sqlite3
import sys
from contextlib import closing
from datetime import date

import numpy as np
import pandas as pd
import pytest

from statpress.execute import inputs
from statpress.support import cache
from tests.courses import Course, files_of, words
from tests.previews import previewing
from tests.servers import serving


def cell(code, options=""):
    return f"```{{python}}\n{options}{code}\n```\n"


def ran(course, **options):
    return sorted(name.removeprefix("handouts/") for name in course.build(**options).runs)


def write(path, content):
    """Keeps the time, and with one digit the size, so that only the content tells."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)
    os.utime(path, (1e9, 1e9))


def table(n):
    return pd.DataFrame({"a": [n]})


def database(path, n):
    with closing(sqlite3.connect(path)) as connection:
        table(n).to_sql("t", connection, if_exists="replace")


def touch_files(folder, n):
    for number in range(n):
        write(folder / f"{number}.txt", "")


def retime(path, n):
    path.touch()
    os.utime(path, (n, n))


def text(name, content="{}"):
    return lambda at, n: write(at / name, content.format(n))


def files(at, n):
    touch_files(at / "d", n)


CSV = text("t.csv", "a\n{}\n")
# How code gets a number from the folder AT, how to set it, and whether the run is remembered.
WAYS = {
    "open": ("print(open(AT / 'n').read())", text("n"), True),
    "os.open": ("print(os.read(os.open(AT / 'n', os.O_RDONLY), 9).decode())", text("n"), True),
    "read_csv": ("print(pd.read_csv(AT / 't.csv').a[0])", CSV, True),
    "read_table": ("print(sp.read_table(AT / 't.csv').a[0])", CSV, True),
    "loadtxt": ("print(np.loadtxt(AT / 'n', int))", text("n"), True),
    "fromfile": ("print(np.fromfile(AT / 'n', int, sep=' ')[0])", text("n"), True),
    "np.load": (
        "print(np.load(AT / 'n.npy', mmap_mode='r')[0])",
        lambda at, n: np.save(at / "n.npy", [n]),
        True,
    ),
    "xlsx": (
        "print(sp.read_table(AT / 't.xlsx').a[0])",
        lambda at, n: table(n).to_excel(at / "t.xlsx", index=False),
        True,
    ),
    "exists": ("print(sum((AT / f'd/{i}.txt').exists() for i in range(9)))", files, True),
    "isfile": ("print(sum(os.path.isfile(AT / f'd/{i}.txt') for i in range(9)))", files, True),
    "failed open": (
        "n = 0\ntry:\n    while open(AT / f'd/{n}.txt'): n += 1\nexcept OSError:\n    print(n)",
        files,
        True,
    ),
    "glob": ("print(len(glob.glob(f'{AT}/*/*.txt')))", files, True),
    "rglob": ("print(len(list(AT.rglob('*.txt'))))", files, True),
    "walk": ("print(sum(len(names) for *_, names in os.walk(AT)))", files, True),
    "size": ("print(os.path.getsize(AT / 'n'))", lambda at, n: write(at / "n", "x" * n), True),
    "module": ("sys.path.append(str(AT))\nimport own\nprint(own.N)", text("own.py", "N={}"), True),
    "package": (
        "sys.path.append(str(AT))\nfrom own.inner import N\nprint(N)",
        text("own/inner.py", "N={}"),
        True,
    ),
    "failed import": (
        "sys.path.append(str(AT))\ntry:\n    import m2\n    print(2)\nexcept ImportError:\n"
        "    print(1)",
        lambda at, n: write(at / f"m{n}.py", ""),
        True,
    ),
    "thread": (
        "from concurrent.futures import ThreadPoolExecutor as Pool\n"
        "print(Pool().submit((AT / 'n').read_text).result())",
        text("n"),
        True,
    ),
    "variable": ("print(os.getenv('COURSE_N'))", None, True),
    "every variable": ("print(dict(os.environ)['COURSE_N'])", None, True),
    "mtime": ("print(int((AT / 'n').stat().st_mtime))", lambda at, n: retime(at / "n", n), False),
    "sqlite": (
        "import sqlite3\nprint(pd.read_sql('select a from t', sqlite3.connect(AT / 'db')).a[0])",
        lambda at, n: database(at / "db", n),
        False,
    ),
    "subprocess": (
        "import subprocess\ncode = f'print(open({str(AT / \"n\")!r}).read())'\n"
        "print(subprocess.check_output([sys.executable, '-c', code], text=True))",
        text("n"),
        False,
    ),
    "process pool": (
        "import multiprocessing as mp\nprint(mp.Pool().apply((AT / 'n').read_text))",
        text("n"),
        False,
    ),
    "pyarrow: read_parquet": (
        "print(pd.read_parquet(AT / 't.parquet').a[0])",
        lambda at, n: table(n).to_parquet(at / "t.parquet"),
        False,
    ),
    "pyarrow: read_table": (
        "print(sp.read_table(AT / 't.parquet').a[0])",
        lambda at, n: table(n).to_parquet(at / "t.parquet"),
        True,
    ),
    "pyarrow: csv": (
        "from pyarrow import csv\nprint(csv.read_csv(AT / 't.csv')['a'][0])",
        CSV,
        False,
    ),
    "pyarrow: engine": ("print(pd.read_csv(AT / 't.csv', engine='pyarrow').a[0])", CSV, True),
    "polars: scan": (
        "import polars\nprint(polars.scan_csv(AT / 't.csv').collect().item())",
        CSV,
        False,
    ),
}
PRELUDE = (
    "#| echo: false\nimport glob, os, pathlib, sys\n"
    "import numpy as np, pandas as pd, statpress as sp\nAT = pathlib.Path({!r})\n"
)


@pytest.mark.parametrize("way", WAYS)
def test_each_way_of_getting_an_input(course, tmp_path, monkeypatch, way):
    code, change, is_remembered = WAYS[way]
    (outside := tmp_path / "outside").mkdir()
    course.page(cell(PRELUDE.format(str(outside)) + code))
    for n in (1, 2):
        change(outside, n) if change else monkeypatch.setenv("COURSE_N", str(n))
        assert course.text() == str(n)
    assert ran(course) == ([] if is_remembered else ["page.md"])


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("import datetime\ndatetime.date.today()", "reads the clock"),
        ("from datetime import datetime as d\nd.now()", "reads the clock"),
        ("import pandas as pd\npd.Timestamp.today()", "reads the clock"),
        ("import pandas as pd\npd.Timestamp('now')", "reads the clock"),
        ("import numpy as np\nnp.datetime64('today')", "reads the clock"),
        ("from time import perf_counter as clock\nclock()", "reads the clock"),
        ("import time\ntime.strftime('%Y')", "reads the clock"),
        ("import timeit\ntimeit.timeit('1', number=1)", "uses timeit"),
        ("import os\nos.urandom(2)", "entropy"),
        ("import random\nrandom.seed()", "entropy"),
        ("import random\nrandom.Random().random()", "entropy"),
        ("import uuid\nuuid.uuid4()", "uses uuid"),
        ("import yaml", "uses yaml"),
        ("open('made.txt', 'w').close()", "writes a file"),
    ],
)
def test_a_page_with_an_input_that_cant_be_seen_runs_every_time(course, code, reason):
    course.page(cell(code))
    course.build()
    obstacle = course.build().runs["handouts/page.md"].inputs.obstacle
    assert obstacle and reason in obstacle


def test_a_url_is_fetched_in_every_build(course):
    with serving() as server:
        server.will(b"a\n1\n", b"a\n2\n")
        course.page(f"{cell('import pandas')}`{{python}} pandas.read_csv('{server.url}').a[0]`")
        assert [course.text()[-1] for _ in "ab"] == ["1", "2"]


def test_a_page_that_parses_dates_runs_again_on_another_day(course, monkeypatch):
    course.page(cell("import pandas as pd\npd.to_datetime('10:30')"))
    assert (ran(course), ran(course)) == (["page.md"], [])
    monkeypatch.setitem(inputs._STATES, "date", lambda _: str(date(2001, 1, 1)))
    assert ran(course) == ["page.md"]


def test_the_usual_libraries_dont_prevent_remembering_and_arent_imported_again(course, tmp_path):
    code = """
        ```{python}
        import seaborn, statpress as sp, statsmodels.formula.api as smf
        from sklearn.ensemble import RandomForestRegressor as Forest
        from sklearn.model_selection import cross_val_score
        t = sp.data("t")
        seaborn.scatterplot(t, x="x", y="y")
        display(smf.ols("y ~ x", t).fit().params, sp.ols("y ~ x", t).plot())
        cross_val_score(Forest(3), t[["x"]], t.y, cv=2, n_jobs=2)
        ```
        """
    course.page(code)
    course.write("data/t.csv", "x,y\n1,2\n2,5\n3,4\n4,9\n")
    # With no font cache, too.
    fresh = {"MPLCONFIGDIR": str(tmp_path / "matplotlib")}
    probe = "import sys\nfrom statpress.cli.commands import cli\n"
    probe += "cli(['build'], standalone_mode=False)\nprint(*sys.modules)"
    cold, warm = (course.python(probe, **fresh).stdout for _ in "ab")
    assert "1 page in" in cold and "1 page (1 reused)" in warm
    assert not {"pandas", "scipy", "matplotlib"} & set(warm.split())


def test_only_the_pages_that_an_edit_touches_run(course):
    reading = "---\nparams: {k: 1}\n---\nIt is `{python} open('data/n').read()` {{ params.k }}."
    course.page(reading, "a.md")
    course.page(cell("1 + 1"), "b.md")
    course.write("data/n", "1")
    assert (ran(course), ran(course)) == (["a.md", "b.md"], [])
    course.page(reading.replace("It is", "# New\n\nNow"), "a.md")
    course.page("Words\n\n" + cell("1 + 1", "#| echo: false\n"), "b.md")
    course.write("data/unread.csv", "a\n1\n")
    course.settings("")
    assert ran(course) == [] and words(course.html("a.html")).count("Now 1 1.")
    course.write("data/n", "2")
    assert ran(course) == ran(course, params={"k": 2}) == ["a.md"]
    assert ran(course, cache=False) == ["a.md", "b.md"]


def test_what_solutions_gave_never_reaches_students(course):
    solution = cell("print(6 * 7 * 10**4)")
    course.page(f"{cell('print(1)')}\n::: exercise\nAsk.\n\n::: solution\n{solution}:::\n:::")
    for _ in range(2):
        assert "420000" in course.text(solutions=True)
        course.build(formats=("html", "ipynb", "standalone"))
        assert not any(b"420000" in content for content in files_of(course.site).values())
    assert ran(course) == ran(course, solutions=True) == []


def test_an_entry_that_is_damaged_moved_or_foreign_is_never_loaded(course, tmp_path, monkeypatch):
    class Harmful:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "loaded"),)

    assert course.text("{{ 6 * 7 }}") == "42"
    folder = course.root / ".statpress/cache"
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(cache, "_secret", lambda: b"another user's key")
        for entry in list(folder.iterdir()):
            cache.Cache(folder).put(entry.name, pickle.dumps(Harmful()))
    assert ran(course) == ["page.md"] and not (tmp_path / "loaded").exists()
    for damage in (lambda old: old[:-1], lambda old: old.replace(b"42", b"43"), lambda _: b""):
        for entry in folder.iterdir():
            entry.write_bytes(damage(entry.read_bytes()))
        assert ran(course) == ["page.md"] and course.text() == "42"


def test_the_build_says_why_a_slow_page_ran_and_that_a_cell_can_be_cached(course):
    course.page(cell("import os, time\ntime.sleep(1.1)\nos.urandom(1)"), "a.md")
    course.page(cell("import time\ntime.sleep(2.1)"), "b.md")
    notes = course.run("build").stderr
    assert "a.md: this page runs in every build, because it draws from the system's" in notes
    assert "b.md:2: this cell is slow" in notes and "`#| cache: true`" in notes


SOURCES = {
    "prose": "handouts/_words.md",
    "cell": "handouts/_cell.md",
    "module": "analyses/scale.py",
    "data": "data/t.csv",
    "notebook's file": "handouts/n.txt",
    "outside": "../outside/n.txt",
    "editable": "../editable/own.py",
    "library": "../site-packages/library-1.dist-info/RECORD",
    "settings": "course.toml",
}
CONTENTS = {
    "prose": lambda n: "Words.\n\n" * n,
    "cell": lambda n: cell(f"shift = {n}"),
    "module": lambda n: f"FACTOR = {n}",
    "data": lambda n: f"a\n{n}\n",
    "editable": lambda n: f"N = {n}",
    "settings": lambda n: f'title = "T"\nseed = {n % 2}\n[params]\nk = {n}',
}
MAIN = """
    {{< include _words.md >}}

    {{< include _cell.md >}}

    ```{python}
    #| cache: true
    import os, random, warnings, own, statpress as sp
    from analyses.scale import FACTOR
    rng = sp.rng("draws")
    slow = sp.data("t").a[0] * FACTOR + shift + own.N, random.random(), rng.random()
    warnings.warn("careful")
    ```
    ```{python}
    #| error: true
    print(slow, rng.random(), random.random(), params.k, os.getenv("COURSE_N"))
    print(open("../outside/n.txt").read())
    1 / 0
    ```
    ::: exercise
    Ask.

    ::: solution
    It is {{ answer("a", slow[0] * 2) }}.
    :::
    :::
    """
NOTEBOOK = (
    '{"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [{"cell_type": "code", '
    '"metadata": {}, "outputs": [], "execution_count": 1, "source": "open(\'n.txt\').read()"}]}'
)


class Term:
    """A course with inputs of every kind, and the same one to build with nothing remembered."""

    def __init__(self, course, monkeypatch):
        self.course, self._monkeypatch = course, monkeypatch
        course.page(MAIN)
        course.page(NOTEBOOK, "notebook.ipynb")
        for kind in SOURCES:
            self.edit(kind, 1)
        for folder in ("editable", "site-packages"):
            monkeypatch.syspath_prepend(course.root.parent / folder)
        monkeypatch.setenv("PYTHONPATH", os.pathsep.join(filter(None, sys.path)))

    def edit(self, kind, n):
        if kind == "variable":
            self._monkeypatch.setenv("COURSE_N", str(n))
        else:
            write(self.course.root / SOURCES[kind], CONTENTS.get(kind, str)(n))
        inputs.software.cache_clear()

    def clean(self, **options):
        twin = Course(self.course.root.with_name("clean"))
        shutil.rmtree(twin.root)
        left_out = shutil.ignore_patterns(".statpress", "site*", "__pycache__")
        shutil.copytree(self.course.root, twin.root, ignore=left_out)
        return files_of(twin.build(cache=False, **options).output.path)


@pytest.mark.parametrize("seed", [1, 2])
def test_a_warm_build_has_a_clean_ones_bytes_after_any_edits(course, monkeypatch, seed):
    term, chance, reused = Term(course, monkeypatch), random.Random(seed), 0
    course.build()
    for kind in chance.sample([*SOURCES, "variable", "prose"], len(SOURCES) + 2):
        term.edit(kind, chance.randint(2, 9))
        options = {"solutions": chance.random() < 0.3}
        options["params"] = chance.choice([{}, {}, {}, {"k": 0}])
        report = course.build(**options)
        assert files_of(report.output.path) == term.clean(**options), kind
        assert kind != "library" or len(report.runs) == 1
        reused += not report.runs
    assert reused


def test_the_preview_has_a_clean_builds_pages_after_any_edits(course, monkeypatch):
    term, chance = Term(course, monkeypatch), random.Random(3)
    kinds = [kind for kind in SOURCES if kind != "library"]
    with previewing(course) as preview:
        for kind in chance.sample(kinds, len(kinds)):
            term.edit(kind, chance.randint(2, 9))
            for name, page in term.clean().items():
                if name in ("page.html", "notebook.html"):
                    main = page.decode().partition("<main")[2].partition("</main>")[0]
                    preview.wait_for(main, name, reading=str)


def test_a_page_without_code_is_not_run(course):
    course.page("::: exercise\nWhich?\n\n- [x] This\n- [ ] That\n\n::: solution\nSo.\n:::\n:::")
    assert not course.build(cache=False, solutions=True).runs
    assert "Right answer: a" in course.text(solutions=True)
