"""`archive: true` keeps dated copies, and the site shows those that it may."""

from datetime import datetime

import pytest

from tests.courses import files_of, words

PAGE = """\
---
archive: true
%s
---
```{python}
#| echo: false
import statpress as sp
total = sp.data("t").n.sum()
```
The total is {{ total }}.

::: exercise
Add.

%s
:::
"""
SOLUTION = "::: solution\nSeventeen.\n:::"


def on(course, day, rows, **options):
    course.write("data/t.csv", "n\n" + "".join(f"{n}\n" for n in rows))
    course.build(archive=True, now=datetime(2027, 1, day), **options)
    return sorted(name for name in files_of(course.root / "archive") if name.endswith(".html"))


def test_a_copy_is_kept_whenever_results_change_and_the_page_says_how(course):
    course.page(PAGE % ("", SOLUTION))
    assert on(course, 4, [1]) == on(course, 5, [1, 0]) == ["page/2027-01-04.html"]
    assert "What has changed" not in course.html()
    on(course, 11, [1, 2])
    assert on(course, 11, [1, 5])[1:] == ["page/2027-01-11-2.html", "page/2027-01-11.html"]
    assert course.text().endswith(
        "What has changed since 2027-01-11 The total is 6 (was 3). "
        "Dated copies 2027-01-11 (2) 2027-01-11 2027-01-04"
    )
    first = course.html("archive/page/2027-01-04.html")
    assert "The total is 1." in words(first) and "assets/" not in first
    assert 'Copy of 2027-01-04. <a href="../../page.html">' in first
    assert 'href="archive/page/2027-01-04.html"' in course.html()
    assert "Dated copies" not in course.html("archive/page/2027-01-11.html")

    archived = files_of(course.site)
    course.build(cache=False, now=datetime(2027, 1, 11))
    assert files_of(course.site) == archived
    assert not any(b"Seventeen" in data for data in files_of(course.root / "archive").values())


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (("solutions: show", SOLUTION), ("", SOLUTION.replace(".", ", reworded."))),
        (("", "Seventeen."), ("", SOLUTION)),
        (("", "Seventeen."), ("draft: true", "Seventeen.")),
    ],
    ids=["withheld again", "newly marked", "withdrawn"],
)
def test_a_copy_that_shows_what_is_now_withheld_leaves_the_site(course, before, after):
    course.page("Home", "index.md")
    course.page(PAGE % before)
    kept = on(course, 4, [1])
    assert "Seventeen" in course.html("archive/page/2027-01-04.html")
    course.page(PAGE % after)
    course.build(formats=("html", "standalone", "pdf"))
    assert not any(b"Seventeen" in data for data in files_of(course.site).values())
    assert (course.root / "archive" / kept[0]).exists()


def test_a_new_solution_hides_no_earlier_copy(course):
    course.page(PAGE % ("", ""))
    on(course, 4, [1])
    assert "2027-01-04" in course.text(PAGE % ("", SOLUTION), formats=("html", "pdf", "standalone"))


def test_each_of_a_family_has_its_own_copies(course):
    course.page(PAGE % ("for-each: {k: [a, b]}", ""))
    assert on(course, 4, [1]) == ["page/a/2027-01-04.html", "page/b/2027-01-04.html"]


def test_a_failed_build_and_the_instructors_edition_keep_nothing(course):
    course.page(PAGE % ("", "[Broken](link.md)"))
    course.write("data/t.csv", "n\n1\n")
    course.errors(archive=True)
    course.page(PAGE % ("", SOLUTION))
    assert course.run("build", "--archive", "--solutions").returncode == 2
    assert not (course.root / "archive").exists()


def test_a_damaged_record_is_named(course):
    course.page(PAGE % ("", ""))
    on(course, 4, [1])
    course.write("archive/page/2027-01-04.json", "{")
    assert str(course.error()).startswith("archive/page/2027-01-04.json: this record is damaged")


REPORT = """\
    ---
    archive: true
    language: %s
    ---
    ```{python}
    #| include: false
    import statpress as sp
    t = sp.data("t").assign(trap=["north", "south", "west"][: len(sp.data("t"))])
    ```
    Traps are emptied weekly. We have {{ t.n.sum() }} beetles, so
    $m = \\val{t.n.max()}$ in {{ 1 }} trap. That is all.

    ```{python}
    #| echo: false
    #| label: tbl-catch
    t[["trap", "n"]]
    ```
    ```{python}
    #| echo: false
    #| label: fig-catch
    sp.ecdf(t.n).plot()
    ```
    """


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        (
            "en",
            [
                "We have 14 (was 3) beetles, so m=8 (was 2) in 1 trap.",
                "Table 1, south, n: 5 (was 2)",
                "Table 1, row 3: west; 8 (new)",
                "Figure 1 has changed",
            ],
        ),
        (
            "de",
            [
                "We have 14 (zuvor 3) beetles, so m=8 (zuvor 2) in 1 trap.",
                "Tabelle 1, south, n: 5 (zuvor 2)",
                "Tabelle 1, Zeile 3: west; 8 (neu)",
                "Abbildung 1 hat sich geändert",
            ],
        ),
    ],
)
def test_changes_are_told_in_the_pages_own_sentences_and_language(course, language, expected):
    course.page(REPORT % language)
    on(course, 4, [1, 2])
    on(course, 11, [1, 5, 8])
    changes = course.html().partition('<h2 id="sp-changes"')[2].partition("</ul>")[0]
    assert list(map(words, changes.split("<li>")[1:])) == expected
