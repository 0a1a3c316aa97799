"""Common slips get a message that says what to do."""

import pytest

from tests.courses import statpress


@pytest.mark.parametrize(
    ("page", "settings", "expected"),
    [
        ("x", '[theme]\ncolour = "navy"', ["course.toml:3", 'write a code such as "#1f4e79"']),
        ("---\ntitle: A\ndate: 2027-02-30\n---", "", ["page.md:3", "there is no day 2027-02-30"]),
        (
            "$$\na \\\\\nc = \\frac{1{2} \\\\\nd \\\\\ne\n$$",
            "",
            ["page.md:3", "a { is never closed", r"`c = \frac{1{2} \\`"],
        ),
        ("[a](week/)", "", ["handouts/week is a folder"]),
        ('{% include "_a.md" %}', "", ["page.md:1", "{{< include _FILE.md >}}"]),
        ("Text\n{% include _a.md %}", "", ["page.md:2", "{{< include _FILE.md >}}"]),
        ("$$\na \\\\\n\\left( b \\\\\nc\n$$", "", ["page.md:3", r"a \left has no \right"]),
        ("---\nsolution-after: 2027-01-18\n---", "", ["did you mean 'solutions-after'? If not"]),
        ("{% for n in [1] %}\n::: note\nA\n:::", "", ["page.md:1", "block is left open"]),
        ("```{python}\nsp.data\n```", "", ["page.md:2", "`import statpress as sp`"]),
        ("```python\nn = 1\n```\n{{ n }}", "", ["page.md:4", "a cell opens ```{python}"]),
        ("x", "[theme]\nnav = ['page']", ["course.toml:3", "move it above the first [table]"]),
        ("x", "[words]\nnav = ['page']", ["course.toml:3", "move it above the first [table]"]),
        ("x", "[data.a]\nfile = 'a.csv'", ["course.toml:3", "'path'"]),
    ],
)
def test_an_error(course, page, settings, expected):
    course.settings(settings)
    course.page("x", "week/a.md")
    message = str(course.error(page))
    assert [part for part in expected if part not in message] == []


def test_what_would_do_nothing_gets_a_note(course):
    course.settings('[params]\nseed = 1\nnav = ["page"]')
    course.page("x")
    blocks = "{% block fotter %}{% endblock %}\n"
    blocks += "{% block footer %}{% block mine %}{% endblock %}{% endblock %}"
    course.write("templates/page.html", '{% extends "theme/page.html" %}\n' + blocks)
    misplaced, misspelt = sorted(map(str, course.build().site.notices))
    assert misplaced.startswith("course.toml:4: `nav` is below [params]")
    assert misspelt.startswith("templates/page.html:2") and "did you mean 'footer'" in misspelt


def test_a_setting_among_the_macros_gets_a_note(course):
    course.settings('[macros]\nsolutions = "show"')
    course.page("x")
    (note,) = course.build().site.notices
    assert str(note).startswith("course.toml:3: `solutions` is below [macros]")


def test_the_command_says_what_it_makes_and_withholds_from_any_of_the_courses_folders(course):
    course.page("---\nformat: slides\narchive: true\n---\n## A\n::: notes\nPause.\n:::")
    course.page("---\ndraft: true\n---\nSoon.", "draft.md")
    course.page("::: solution\nIt is.\n:::", "other.md")
    done = statpress("build", "--archive", "--format", "html,pdf", cwd=course.root / "handouts")
    assert "[1/1] handouts/page.md as PDF" in done.stdout, done.stderr
    assert "the course's book as PDF" in done.stdout and "Kept 1 dated copy" in done.stdout
    assert "1 solution withheld" in done.stdout and "1 speaker note withheld" in done.stdout
    assert course.run("build", "--drafts").returncode == 2
    course.run("build", "--drafts", "--solutions")
    assert "Soon." in course.html("draft.html", "site-solutions")
