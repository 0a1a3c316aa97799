"""The same inputs give the same bytes, whatever was cached and wherever they are built."""

import os
import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

from statpress import cache
from statpress.errors import BuildError
from tests.courses import Course, files_of

# Every source has one digit that reaches the site, so an edit can keep the file's size.
SOURCES = {
    "course.toml": 'title = "Course"\nseed = DIGIT\n',
    "data/points.csv": "x,y\n1,2\n2,DIGIT\n3,4\n4,9\n",
    "analyses/scale.py": "FACTOR = 1DIGIT\n",
    "templates/page.html": (
        '{% extends "theme/page.html" %}{% block footer %}Term DIGIT{% endblock %}'
    ),
    "templates/static/extra.css": "p { order: DIGIT }",
    "handouts/_note.md": "Note DIGIT.\n",
    "handouts/plan.svg": "<svg><text>DIGIT</text></svg>",
    "handouts/text.md": "Text DIGIT. ![The plan](plan.svg)\n\n{{< include _note.md >}}\n",
    "handouts/plot.md": """
        ```{python}
        import statpress as sp
        from analyses.scale import FACTOR
        y = sp.data("points")["y"] * FACTOR + DIGIT
        sp.ecdf(y).plot()
        ```
        The sum is {{ y.sum() }}, and the draw {{ sp.rng("draw").integers(10**9) }}.
        """,
}
RENAMED = {
    "data/points.csv": "data/points.txt",
    "analyses/scale.py": "analyses/scale/__init__.py",
    "templates/page.html": "templates/unused.html",
    "handouts/text.md": "handouts/text.qmd",
    "handouts/plot.md": "handouts/week/plot.md",
}


def write_source(course, name, digit, at=None):
    """Always with the same modification time."""
    path = course.write(at or name, SOURCES[name].replace("DIGIT", str(digit)))
    os.utime(path, (1e9, 1e9))


def write_course(course):
    for name in SOURCES:
        write_source(course, name, 1)
    return course


def outcome(course, **options):
    try:
        course.build(**options)
    except BuildError as failure:
        return [
            (error.place, error.cause.replace(str(course.root), "")) for error in failure.errors
        ]
    return files_of(course.site)


def clean_outcome(course, folder):
    clean = Course(folder)
    shutil.rmtree(folder)
    built = shutil.ignore_patterns("site", ".statpress", "__pycache__")
    shutil.copytree(course.root, folder, ignore=built)
    return outcome(clean, cache=False)


class Editing(RuleBasedStateMachine):
    """After each change, the course is built over its last build, and afresh in a new folder."""

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.course = write_course(Course(self.folder / "course"))
        self.places = {name: name for name in SOURCES}
        self.digits = dict.fromkeys(SOURCES, 1)
        self.last_good = outcome(self.course)

    def check(self):
        cached = outcome(self.course)
        assert cached == clean_outcome(self.course, self.folder / "clean")
        self.last_good = cached if isinstance(cached, dict) else self.last_good
        assert files_of(self.course.site) == self.last_good

    def write(self, name):
        write_source(self.course, name, self.digits[name], self.places[name])
        self.check()

    @rule(name=st.sampled_from(list(SOURCES)), step=st.sampled_from([1, 2]))
    def edit(self, name, step):
        self.digits[name] = (self.digits[name] + step) % 3
        self.write(name)

    @rule(name=st.sampled_from(list(RENAMED)))
    def rename(self, name):
        (self.course.root / self.places[name]).unlink()
        self.places[name] = RENAMED[name] if self.places[name] == name else name
        self.write(name)

    @rule(name=st.sampled_from(list(SOURCES)))
    def delete_and_add_again(self, name):
        (self.course.root / self.places[name]).unlink()
        self.check()
        self.write(name)

    @precondition(lambda self: (self.course.root / ".statpress").exists())
    @rule(length=st.sampled_from([0, 32, 200]))
    def damage_the_cache(self, length):
        for entry in (self.course.root / ".statpress" / "cache").iterdir():
            entry.write_bytes(entry.read_bytes()[:length])
        self.check()

    def teardown(self):
        shutil.rmtree(self.folder)


@pytest.fixture(autouse=True, scope="module")
def _with_matplotlib_loaded():
    """So that each build's workers inherit it."""
    import statpress.exhibits.drawing  # noqa: F401


TestEditing = Editing.TestCase
TestEditing.settings = settings(
    max_examples=2,
    stateful_step_count=10,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)


def test_every_source_reaches_the_site_though_size_and_time_stay(course):
    seen = [outcome(write_course(course))]
    for name in SOURCES:
        write_source(course, name, 2)
        seen.append(outcome(course))
        assert isinstance(seen[-1], dict)
        assert seen[-1] not in seen[:-1], name


def test_same_bytes_from_any_folder_with_any_jobs_zone_and_locale(tmp_path):
    page = """
        ```{python}
        import matplotlib.pyplot as plt
        print({"ash", "birch", "cedar", "elm", "fir", "oak"})
        plt.plot([1, 2], [3, 5]);
        ```
        """
    one, other = (write_course(Course(tmp_path / name)) for name in ("a", "é b/deeper"))
    for course in (one, other):
        course.page(page, "own.md")
    formats = ("--format", "html,standalone,pdf,ipynb", "--url", "https://example.org/course")
    assert one.run("build", "--jobs", 1, *formats).returncode == 0
    options = ("--jobs", 4, "--no-cache", "--now", "2001-01-01")
    assert other.run("build", *options, *formats, TZ="Asia/Tokyo", LC_ALL="C").returncode == 0
    assert files_of(one.site) == files_of(other.site)


def test_a_page_that_asks_for_the_time_gets_the_builds(course, monkeypatch):
    footer = "{% block footer %}Built {{ now.isoformat() }}{% endblock %}"
    course.write("templates/page.html", '{% extends "theme/page.html" %}' + footer)
    course.page("Text.")
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1000000000")
    course.build()
    assert "Built 2001-09-09T01:46:40+00:00" in course.html()
    course.build(now=datetime(2020, 2, 3, tzinfo=UTC))
    assert "Built 2020-02-03T00:00:00+00:00" in course.html()


def test_a_cache_whose_entries_are_swapped_or_whose_folder_is_a_file(tmp_path):
    folder = tmp_path / "state" / "cache"
    kept = cache.Cache(folder)
    kept.put("a", b"first")
    kept.put("b", b"second")
    assert kept.get("a") == b"first"
    shutil.copy(folder / "a", folder / "b")
    assert kept.get("b") is None
    shutil.rmtree(folder)
    folder.write_bytes(b"")
    blocked = cache.Cache(folder)
    blocked.put("a", b"first")
    blocked.trim()
    assert blocked.get("a") is None


def test_a_large_cache_is_cut_back_to_what_the_build_used(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MOST_ENTRIES", 4)
    for key in "abcde":
        cache.Cache(tmp_path / "cache").put(key, b"old")
    kept = cache.Cache(tmp_path / "cache")
    kept.get("a")
    kept.put("f", b"new")
    kept.trim()
    assert sorted(path.name for path in (tmp_path / "cache").iterdir()) == ["a", "f"]
