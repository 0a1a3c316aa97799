"""A page is read and filled again only when something that it is made from has changed."""

import os
from datetime import UTC, datetime

import pytest

from tests.courses import Course, files_of

PAGE = """
    ---
    solutions-after: 2027-03-01T00:00Z
    date: today
    params: {n: 1}
    ---
    {{< include _part.md >}}

    {{< draw 1 from _bank >}}

    $\\R$ is {{ params.n }}, on {{< var day >}}.

    ::: solution
    Seventeen.
    :::
    """
FILES = {
    "handouts/page.md": PAGE,
    "handouts/_part.md": "Part one.",
    "handouts/_bank/b.md": "Question b.",
    "_quarto.yml": "project: {type: website}",
    "_variables.yml": "day: Monday",
}
SETTINGS = "[macros]\nR = 'x'"
WINTER, SPRING = datetime(2027, 1, 1, tzinfo=UTC), datetime(2027, 4, 1, tzinfo=UTC)


@pytest.fixture
def built(course):
    course.settings(SETTINGS)
    for name, text in FILES.items():
        course.write(name, text)
    for _ in range(2):
        course.build(now=WINTER)
    return course


def test_an_edit_to_one_page_leaves_the_others_unread(built, monkeypatch):
    before = built.html()
    for step in ("read_page", "fill"):
        monkeypatch.setattr(f"statpress.build.remembered_pages.{step}", None)
    built.build(now=WINTER)
    assert built.html() == before


def same_size_and_time(course):
    path = course.root / "handouts/_part.md"
    before = path.stat()
    path.write_text("Part two.")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def another_question(course):
    (course.root / "handouts/_bank/b.md").rename(course.root / "handouts/_bank/a.md")
    course.page("Question a.", "_bank/a.md")


@pytest.mark.parametrize(
    ("edit", "options", "expected"),
    [
        (same_size_and_time, {}, "Part two."),
        (another_question, {}, "Question a."),
        (lambda course: course.write("_variables.yml", "day: Friday"), {}, "on Friday"),
        (lambda course: course.settings(SETTINGS.replace("x", "y")), {}, "y is 1"),
        (lambda course: None, {"params": {"n": 2}}, "x is 2"),
        (lambda course: None, {"now": SPRING}, "Seventeen"),
    ],
)
def test_a_change_to_anything_that_it_is_made_from_shows(built, edit, options, expected):
    first, options = files_of(built.site), {"now": WINTER} | options
    edit(built)
    assert expected in built.text(**options)
    warm = files_of(built.site)
    built.build(cache=False, **options)
    assert files_of(built.site) == warm != first


def test_a_solution_that_was_shown_is_withheld_again(built):
    assert "Seventeen" in built.text(now=SPRING)
    assert "Seventeen" not in built.text(now=WINTER)


def test_an_error_is_reported_every_time(built):
    built.page("$\\nonsense$ {{< include _gone.md >}}\n\n::: note", "other.md")
    assert list(map(str, built.errors())) == list(map(str, built.errors())) != []


def test_a_course_among_the_libraries_is_never_stale(tmp_path):
    course = Course(tmp_path / "site-packages" / "course")
    assert [course.text(text) for text in ("One.", "Two.")] == ["One.", "Two."]
