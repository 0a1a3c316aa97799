import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.courses import files_of

SECOND = timedelta(seconds=1)


def quiet(code):
    return f"```{{python}}\n#| echo: false\n{code}\n```\n"


def solution(inside):
    return f"::: solution\n{inside}\n:::\n"


@pytest.mark.parametrize(
    "hidden",
    [
        "::: solution\nSECRET\n:::",
        ":::Solution\nSECRET\n:::",
        "1. ```python\n   x\n   ```\n\n::: solution\nSECRET\n:::\n\n2. ```python\n   y\n   ```",
        "Type \\<!-- to begin.\n\n::: solution\nSECRET\n:::\n\nEnd with -->",
        "::: solution\nSee.[^a]\n:::\n\n[^a]: It is {{ 'SEC' ~ 'RET' }}.",
        ":::: {.solution}\nSECRET\n::::",
        "::: { .solution }\nSECRET\n::: ",
        "::: {#sol-one}\nSECRET\n:::",
        "::: solution SECRET title\n:::",
        "- item\n\n\t::: solution\n\tSECRET\n\t:::",
        '::: {.content-visible when-profile="solutions"}\nSECRET\n:::',
        '::: {.content-hidden unless-profile="solutions"}\nSECRET\n:::',
        "```{python}\n#| tags: [solution]\nprint('SECRET')\n```",
    ],
)
def test_solutions_are_withheld_unless_asked_for(course, hidden):
    assert "SECRET" in course.text(hidden, solutions=True)
    course.build()
    assert not any(b"SECRET" in content for content in files_of(course.site).values())


@pytest.mark.parametrize(
    ("typed", "line"),
    [
        ("::: soluton\nSECRET\n:::", 1),
        ("::: answer\nSECRET\n:::", 1),
        ("::: {.solution .note}\nSECRET\n:::", 1),
        ("::: exercise\n::: solution\nSECRET\n:::", 1),
        (":: solution\nSECRET", 1),
        ("Text ::: solution\nSECRET", 1),
        ("> ::: solution\n> SECRET", 1),
        ("SECRET\n:::", 2),
        ("<!-- exam -->\n---\ndraft: true\n---\nSECRET", 3),
        ("<!-- BEGIN SOLUTION -->\nSECRET\n<!-- END SOLUTION -->", 1),
        ('<div class="solution">SECRET</div>', 1),
        ("```{python}\nx = 'SECRET'  # SOLUTION\n```", 2),
        ("::: exercise points=2\n:::", 1),
        ("::: exercise {pionts=2}\n:::", 1),
        ('::: {.content-hidden when-profile="studnet"}\nSECRET\n:::', 1),
        ("```\ncode\n::: solution\n```{python}\nSECRET\n```\n:::", 1),
        ("```{python}\n### BEGIN SOLUTION\nSECRET = 1\n```", 2),
        ("```{python}\n#| tags: [soluton]\nSECRET = 1\n```", 2),
        ("---\ndraft: true\n\nSECRET", 1),
        ("---\ntitle: A\nsolution-after: 2099-01-01\n---", 3),
        ("---\nrelease: next week\n---", 2),
        ("---\ndraft: yes\n---", 2),
    ],
)
def test_a_slip_fails_closed(course, typed, line):
    course.page(typed)
    assert course.errors()[0].location == ("handouts/page.md", line)
    assert not course.site.exists()


def test_a_withheld_solution_never_runs(course):
    assert course.text("Shown\n" + solution(quiet("1 / 0") + "{{ undefined }}")) == "Shown"


def test_numbers_and_draws_outside_solutions_are_the_same_in_both_editions(course):
    def part(name):
        table = quiet(f"#| tbl-cap: {name}\npd.DataFrame({{'a': [sp.rng('{name}').random()]}})")
        return (
            f"## Part\n{table}$${name}$$ {{#eq-{name}}}\n\n"
            f"Note[^{name}]\n\n[^{name}]: {name}\n\n::: example\n{name}\n:::\n"
        )

    setup = quiet("import pandas as pd, statpress as sp")
    course.page(setup + part("a") + solution(part("b")) + part("c") + "@eq-c")
    student, instructor = course.article(), course.article(solutions=True)
    assert "Table S1" in instructor and "Table 2" in student
    without = re.sub(r'<details class="box solution">.*?</details>', "", instructor, flags=re.S)
    assert without.split() == student.split()


@pytest.mark.parametrize(
    ("inside", "after"),
    [
        ("x = 2", "{{ x }}"),
        ("del x", "{{ x }}"),
        ("items.append(1)", quiet("items")),
        ("alias.append(1)", "{{ items }}"),
        ("frame['b'] = 1", quiet("frame")),
        ("frame.loc[0, 'a'] = 9", quiet("total()")),
        ("array[0] = 5", "{{ array }}"),
        ("g.random()", "{{ g.random() }}"),
        ("np.random.rand()", ""),
        ("np.random.default_rng().random()", ""),
        ("frame.sample(1)", ""),
        ("fresh = 1", "{{ fresh }}"),
    ],
)
def test_a_solution_that_would_change_what_follows_is_an_error(course, inside, after):
    setup = quiet(
        "import numpy as np, pandas as pd, statpress as sp; x = 1; items = alias = []; "
        "frame = pd.DataFrame({'a': [1, 2]}); array = np.zeros(2); g = sp.rng('g'); "
        "total = lambda: frame.sum()"
    )
    error = course.error(setup + solution(quiet(inside)) + after, solutions=True)
    assert error.location == ("handouts/page.md", 8) and "solution" in error.cause


def test_solutions_share_their_names_and_may_reuse_ones_that_are_set_again(course):
    page = (
        quiet("import numpy as np\nx = 1")
        + solution(quiet("import numpy as np\nx = 2; y = 3"))
        + solution("{{ x }} {{ y }}")
        + quiet("x = 4")
        + "{{ x }}\n"
        + solution("{{ x }} {{ y }}")
    )
    assert course.text(page, solutions=True) == "Solution Solution2 3 4 Solution4 3"


def test_an_answer_gets_a_box_only_where_its_solution_is_shown(course):
    page = (
        "::: exercise Sum {points=2}\nAdd.\n" + solution("{{ answer('sum', 31.25, 0.1) }}") + ":::"
    )
    assert "[31.15,31.35]" in course.article(page, solutions=True)
    assert course.text() == "Exercise 1 Sum 2 pointsAdd."
    assert not any(b"31.25" in content for content in files_of(course.site).values())


def test_a_page_outranks_the_course_in_showing_solutions(course):
    course.settings('solutions = "show"')
    assert "SECRET" in course.text(solution("SECRET"))
    for front in ("solutions: withhold", "solutions-after: 2999-01-01T09:00Z"):
        assert "SECRET" not in course.text(f"---\n{front}\n---\n" + solution("SECRET"))


@pytest.mark.parametrize(
    ("typed", "moment"),
    [
        ("2027-02-01T09:00", datetime(2027, 2, 1, 14, tzinfo=UTC)),
        ("2027-07-01 9:00", datetime(2027, 7, 1, 13, tzinfo=UTC)),
        # The clocks skip the first of these, and show the second twice.
        ("2027-03-14T02:30", datetime(2027, 3, 14, 7, 30, tzinfo=UTC)),
        ("2027-11-07T01:30", datetime(2027, 11, 7, 6, 30, tzinfo=UTC)),
        ("2027-02-01T00:00", datetime(2027, 2, 1, 5, tzinfo=UTC)),
        ("2027-02-01 09:00:00", datetime(2027, 2, 1, 14, tzinfo=UTC)),
        ("2027-02-01T09:00:00+01:00", datetime(2027, 2, 1, 8, tzinfo=UTC)),
    ],
)
def test_release_times_are_read_on_the_courses_clock(course, typed, moment):
    course.settings('timezone = "America/New_York"')
    course.page(f"---\nrelease: {typed}\n---\n![](only.png)", "later.md")
    course.page(b"ONLY", "only.png")
    course.page(f"---\nsolutions-after: {typed}\n---\n[Next](later.md)\n" + solution("SECRET"))
    on_time = course.article(now=moment)
    assert "SECRET" in on_time and 'href="later.html"' in on_time
    assert course.article(now=moment - SECOND) == "<p>Next</p>"
    files = files_of(course.site)
    assert "later.html" not in files and b"ONLY" not in files.values()


@pytest.mark.parametrize(
    ("day", "start", "end"),
    [
        ("2027-02-01", "2027-02-01T05:00Z", "2027-02-02T05:00Z"),
        ("'2027-11-07'", "2027-11-07T04:00Z", "2027-11-08T05:00Z"),
    ],
)
def test_a_page_opens_as_its_day_starts_and_its_solutions_as_it_ends(course, day, start, end):
    start, end = map(datetime.fromisoformat, (start, end))
    course.settings('timezone = "America/New_York"')
    course.page("Home", "index.md")
    course.page(f"---\nrelease: {day}\nsolutions-after: {day}\n---\nAsk\n" + solution("SECRET"))
    course.build(now=start - SECOND)
    assert not (course.site / "page.html").exists()
    assert course.text(now=start) == course.text(now=end - SECOND) == "Ask"
    assert "SECRET" in course.text(now=end)


@pytest.mark.parametrize("setting", ["release: 2001-02-01", "solutions-after: 2999-02-01 09:00:00"])
def test_a_time_without_a_zone_is_an_error(course, setting):
    course.page(f"---\ntitle: A\n{setting}\n---")
    for command in (["build"], ["build", "--solutions"], ["check-public"]):
        done = course.run(*command, TZ="Asia/Tokyo")
        assert done.returncode == 1 and "handouts/page.md:3: " in done.stderr
        assert '`timezone = "Asia/Tokyo"`' in done.stderr


@pytest.mark.parametrize("typed", ["14:00Z", "14:00:00Z", "14:00:00+00:00", "09:00:00-05:00"])
def test_a_time_with_an_offset_needs_no_zone_unless_now_does(course, typed):
    moment = datetime(2027, 2, 1, 14, tzinfo=UTC)
    course.page(f"---\nsolutions-after: 2027-02-01T{typed}\n---\n" + solution("SECRET"))
    assert "SECRET" in course.text(now=moment) and not course.text(now=moment - SECOND)
    assert course.error(now=datetime(2027, 2, 1, 15)).location.file == "--now"


def test_the_last_day_of_the_calendar_means_never(course):
    course.settings('timezone = "America/New_York"')
    assert not course.text("---\nsolutions-after: 9999-12-31\n---\n" + solution("SECRET"))


@pytest.mark.parametrize(("zone", "day"), [("", "2027-01-31"), ("Asia/Tokyo", "2027-02-01")])
def test_today_is_the_day_in_the_courses_zone_or_else_where_it_is_built(course, zone, day):
    course.settings(f'timezone = "{zone}"')
    course.page("---\ndate: today\n---")
    report = course.build(now=datetime.fromisoformat("2027-01-31T21:00-05:00"))
    assert report.site.documents[0].page.front.date == day


def test_front_matter_may_open_with_a_comment(course):
    course.page("---\n\n# not before May\nrelease: 2999-05-01T09:00Z\n---\nSECRET", "later.md")
    assert course.text("---\n\nA rule, then text\n\n---") == "A rule, then text"
    assert not (course.site / "later.html").exists()


def test_a_half_written_draft_stops_nothing(course):
    course.page("---\ndraft: true\n---\n::: unfinished", "draft.md")
    assert course.text("Done") == "Done" and not (course.site / "draft.html").exists()


def test_a_poor_draw_is_replaced_repeatably_up_to_a_bound(course):
    page = quiet(
        "import statpress as sp\nu = sp.rng('u').random()\nsp.require(u < %s, 'too big')\nu"
    )
    first = course.text(page % 0.1)
    assert float(first) < 0.1 and course.text() == first
    error = course.error(page % 0)
    assert "100 draws in a row were rejected: too big" in error.cause and error.location.line == 3
