"""Whole builds beside Quarto's and MkDocs': `python -m benchmarks.builds PEERS [SECTION ...]`.

PEERS is the folder that holds the peers' `quarto/`, `mkdocs/`, `term/` and `data/`. It needs
`quarto` on PATH, and
 `pip install ipykernel jupyter-cache mkdocs-material markdown-exec psutil`. Times are
wall-clock medians of whole processes. Memory is the peak over a process and its children, with
shared pages counted once; it is sampled in a run of its own, so that sampling costs no time.
"""

import gzip
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

from benchmarks.timing import Comparison, duration, report

STATPRESS = shutil.which("statpress", path=Path(sys.executable).parent) or "statpress"
ENVIRONMENT = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"} | {
    "QUARTO_PYTHON": sys.executable,
    "MPLBACKEND": "agg",
}


@dataclass
class Command:
    """`prepare` runs before each timed run."""

    folder: Path
    words: list[str]
    prepare: Callable[[], object] = lambda: None

    def start(self) -> subprocess.Popen[bytes]:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(self.words, cwd=self.folder, env=ENVIRONMENT, **quiet)

    def once(self) -> float:
        self.prepare()
        started = time.perf_counter()
        if self.start().wait():
            raise SystemExit(f"{' '.join(self.words)} failed in {self.folder}")
        return time.perf_counter() - started

    def seconds(self, runs: int) -> float:
        self.once()
        return statistics.median(self.once() for _ in range(runs))

    def usage(self) -> tuple[float, float]:
        """Peak megabytes, and the mean number of the machine's cores that were busy."""
        self.prepare()
        peak, process = 0, self.start()
        psutil.cpu_percent()
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [parent := psutil.Process(process.pid), *parent.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
            time.sleep(0.05)
        return peak / 1e6, psutil.cpu_percent() / 100 * psutil.cpu_count()


def copy(peers: Path, source: Path, target: Path) -> Path:
    for folder, into in [(source, target), (peers / "data", target / "data")]:
        for file in filter(Path.is_file, folder.rglob("*")):
            (into / file.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, into / file.relative_to(folder))
    return target


def removing(folder: Path, *names: str) -> Callable[[], object]:
    return lambda: [shutil.rmtree(folder / name, ignore_errors=True) for name in names]


def editing(path: Path, pattern: str, replacement: str) -> Callable[[], str]:
    """Each call puts a new number into the file, and returns that."""
    numbers = iter(range(101, 999))

    def edit() -> str:
        number = str(next(numbers))
        text = path.read_text(encoding="utf-8")
        path.write_text(
            re.sub(pattern, replacement.format(number), text, count=1), encoding="utf-8"
        )
        return number

    return edit


@contextmanager
def preview(course: Path, page: str = "") -> Iterator[Callable[[Callable[[], str]], float]]:
    """Gives a function that times edits, from saving the file to having the new page."""
    words = [STATPRESS, "serve", "--port", "0"]
    with subprocess.Popen(
        words, cwd=course, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True
    ) as server:
        url = re.search(r"http://\S+", server.stdout.readline())[0]
        events = urllib.request.urlopen(url + "_statpress/events")

        def shown() -> bytes:
            html = urllib.request.urlopen(url + page).read()
            return html.partition(b"<main")[2].partition(b"</main>")[0]

        def until_differs(before: bytes) -> None:
            while shown() == before:
                events.readline(), events.readline()

        def until_rebuilt(edit: Callable[[], str]) -> float:
            time.sleep(0.5)
            before, started = shown(), time.perf_counter()
            edit()
            events.readline(), events.readline()
            until_differs(before)
            return time.perf_counter() - started

        while not server.stdout.readline().startswith("Built"):
            continue
        events.readline(), events.readline()
        try:
            yield lambda edit: statistics.median(until_rebuilt(edit) for _ in range(9))
        finally:
            server.kill()


def against_peers(peers: Path, scratch: Path) -> None:
    ours = copy(peers, Path(__file__).parent / "course", scratch / "ours")
    quarto, sources = (copy(peers, peers / "quarto", scratch / name) for name in ("quarto", "qmd"))
    mkdocs = copy(peers, peers / "mkdocs", scratch / "mkdocs")
    (sources / "course.toml").write_text('title = "Statistics handouts"')
    # Quarto renders one page as a PDF only outside a website project.
    single, ours_single = (
        scratch / "single",
        copy(peers, Path(__file__).parent / "course", scratch / "one"),
    )
    copy(peers, peers / "quarto", single).joinpath("_quarto.yml").unlink()
    (ours_single / "course.toml").write_text('title = "One handout"')
    for name in ("cv.md", "density.md"):
        (ours_single / "handouts" / name).unlink()

    def cold(folder: Path, *options: str) -> Command:
        return Command(
            folder, [STATPRESS, "build", *options], removing(folder, "site", ".statpress")
        )

    render = ["quarto", "render"]
    thaw = removing(quarto, "_site", "_freeze", ".quarto", ".jupyter_cache")
    builds = {
        "statpress": cold(ours),
        "statpress on the .qmd sources": cold(sources),
        "Quarto": Command(quarto, render, thaw),
        "MkDocs": Command(mkdocs, [sys.executable, "-m", "mkdocs", "build"]),
    }

    def rows() -> Iterator[Comparison]:
        mine, theirs = builds["statpress"].seconds(7), builds["Quarto"].seconds(3)
        yield Comparison("Cold build", mine, "Quarto", theirs, 12)
        yield Comparison("Cold build", mine, "MkDocs", builds["MkDocs"].seconds(5), 2.5)
        mine = builds["statpress on the .qmd sources"].seconds(5)
        yield Comparison("Cold build of Quarto's sources", mine, "Quarto", theirs, 6)
        mine, theirs = (
            Command(ours, [STATPRESS, "build"]).seconds(7),
            Command(quarto, render).seconds(3),
        )
        yield Comparison("Rebuild, nothing changed", mine, "Quarto, frozen", theirs, 6)

        page, qmd = ours / "handouts" / "index.md", quarto / "index.qmd"
        with preview(ours) as timed:
            prose = timed(editing(page, r"PROSEMARK\d*", "PROSEMARK{}"))
            parameter = timed(editing(page, r"l2: [\d.]+", "l2: 0.0{}"))
            data = timed(editing(ours / "data" / "cars_small.csv", r"Beat,\d+", "Beat,{}"))
        theirs = Command(quarto, render, editing(qmd, r"PROSEMARK\d*", "PROSEMARK{}")).seconds(3)
        yield Comparison("Prose edit, in `serve`", prose, "Quarto's rebuild", theirs, 20)
        theirs = Command(quarto, render, editing(qmd, r"ALPHA = [\d.]+", "ALPHA = 0.0{}")).seconds(
            3
        )
        yield Comparison("Parameter edit, in `serve`", parameter, "Quarto's rebuild", theirs, 10)
        yield Comparison("Data edit, in `serve`", data, "the same", theirs, 10)

        theirs = Command(
            single, [*render, "index.qmd", "--to", "typst", "--no-execute-daemon"]
        ).seconds(3)
        yield Comparison(
            "One PDF, cold",
            cold(ours_single, "--format", "pdf").seconds(5),
            "Quarto, Typst",
            theirs,
            3,
        )
        theirs = Command(ours, [sys.executable, "-c", "import pandas"]).seconds(9)
        yield Comparison(
            "`statpress --help`",
            Command(ours, [STATPRESS, "--help"]).seconds(9),
            "`import pandas`",
            theirs,
            2,
        )

    report(rows())
    print("\n| Cold build | Peak memory |\n|---|---|")
    for name, command in builds.items():
        print(f"| {name} | {command.usage()[0]:.0f} MB |", flush=True)
    print(f"\nThe first page, with all that it loads: {weight(ours / 'site'):.0f} kB gzipped")


def term(peers: Path, scratch: Path) -> None:
    """Twelve ordinary pages, three with a simulation. Both tools get the same edits."""
    ours, quarto = scratch / "term", scratch / "term-quarto"
    for folder in (ours, quarto):
        subprocess.run([sys.executable, peers / "term/make.py", folder], check=True)
    slow = ours / "week4.qmd"
    slow.write_text(
        slow.read_text().replace("from sklearn.ens", "#| cache: true\nfrom sklearn.ens")
    )

    def both(work: str, target: float, *edit: str) -> Comparison:
        def seconds(folder: Path, words: list[str], runs: int) -> float:
            prepare = editing(folder / edit[0], *edit[1:]) if edit else lambda: None
            return statistics.median(Command(folder, words, prepare).once() for _ in range(runs))

        mine = seconds(ours, [STATPRESS, "build"], 1 if work == "Cold build" else 5)
        return Comparison(work, mine, "Quarto", seconds(quarto, ["quarto", "render"], 1), target)

    def rows() -> Iterator[Comparison]:
        yield both("Cold build", 5.1)
        yield both("Nothing changed", 20)
        yield both("A prose edit on a slow page", 25, slow.name, r"This week\d*", "This week{}")
        below = (r'"Residual\d*"', '"Residual{}"')
        yield (edited := both("An edit below a slow cell with `cache: true`", 5, slow.name, *below))
        with preview(ours, "week4.html") as timed:
            mine = timed(editing(slow, below[0], '"Residual0{}"'))
        yield Comparison("The same edit, in `serve`", mine, "Quarto", edited.theirs, 20)
        yield both("A changed CSV, which Quarto misses", 2, "data/week1.csv", r"\n[^,]*", "\n0.{}")

    report(rows())


def weight(site: Path) -> float:
    """An upper bound: it counts every Latin text font, used or not."""
    fonts = [
        f"fonts/{name}.woff2"
        for name in ("serif", "serif-italic", "serif-bold", "sans", "sans-bold", "maths-common")
    ]
    files = [
        "index.html",
        *(f"assets/{name}" for name in ("theme.css", "theme.js", "icon.svg", *fonts)),
    ]
    return sum(len(gzip.compress((site / name).read_bytes())) for name in files) / 1000


def scaling(peers: Path, scratch: Path) -> None:
    def with_pages(count: int) -> Path:
        course = copy(peers, Path(__file__).parent / "course", scratch / f"pages-{count}")
        for path in list((course / "handouts").iterdir()):
            for number in range(1, count // 3):
                # Each page has its own numbers, so that no two share a figure.
                text = re.sub(
                    r'(sp\.data\("\w+"\))',
                    rf"\1.sample(frac=3, replace=True, random_state={number})",
                    path.read_text(),
                )
                path.with_stem(f"{path.stem}-{number}").write_text(text)
        return course

    def with_rows(count: int) -> Path:
        course = scratch / f"rows-{count}"
        for name in ("handouts", "data"):
            (course / name).mkdir(parents=True)
        (course / "course.toml").write_text('title = "Rows"')
        values = np.random.default_rng(0).normal(size=(count, 4)).cumsum(axis=1)
        np.savetxt(course / "data/t.csv", values, "%.5f", ",", header="a,b,c,y", comments="")
        calls = [
            "t",
            'sp.ols("y ~ a", t).plot()',
            'sp.cross_validate("y ~ a + b + c", t, l2=[0, 1, 10])',
        ]
        calls += [f"sp.{name}(t.y).plot()" for name in ("ecdf", "histogram", "kde")]
        code = f"import statpress as sp\nt = sp.data('t')\ndisplay({', '.join(calls)})"
        (course / "handouts/index.md").write_text(f"```{{python}}\n{code}\n```")
        return course

    print("\n| Cold build of | Time | Peak memory | Cores busy |\n|---|---|---|---|")
    courses = {f"{count} pages": with_pages(count) for count in (3, 30, 300)}
    courses |= {f"{count:,} rows": with_rows(count) for count in (10**4, 10**5, 10**6)}
    for name, course in courses.items():
        command = Command(course, [STATPRESS, "build"], removing(course, "site", ".statpress"))
        seconds = command.once() if name == "300 pages" else command.seconds(3)
        megabytes, cores = command.usage()
        print(f"| {name} | {duration(seconds)} | {megabytes:.0f} MB | {cores:.1f} |", flush=True)
    course = courses["300 pages"]
    edit = editing(course / "handouts/index.md", r"l2: [\d.]+", "l2: 0.0{}")
    for name in ("30 pages", "300 pages"):
        words = editing(courses[name] / "handouts/index.md", r"\n\Z", "\nAnd {}.\n")
        with preview(courses[name]) as time_of:
            print(f"| {name}, a prose edit in `serve` | {duration(time_of(words))} | | |")
    seconds = Command(course, [STATPRESS, "build"], edit).seconds(3)
    print(f"\n300 pages, after an edit to one page's code: {duration(seconds)}")


if __name__ == "__main__":
    sections = {"peers": against_peers, "term": term, "scaling": scaling}
    with tempfile.TemporaryDirectory() as folder:
        for section in sys.argv[2:] or sections:
            sections[section](Path(sys.argv[1]).resolve(), Path(folder))
