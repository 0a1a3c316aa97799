"""`for-each` makes a page for each value, and an index."""

import re

import pytest

from tests.courses import files_of, words

REPORT = """\
---
title: Sales in {{ params.region }}
for-each: {region: %s}
---
```{python}
#| label: fig-sales
#| fig-cap: Sales.
#| echo: false
import statpress as sp
sp.ecdf([1, len(str(params.region))]).plot()
```
## Draw
[Top](#draw), @fig-sales, draw {{ sp.rng("a").integers(10**9) | plain }}.
"""


def draw(course, name):
    return re.search(r"draw (\d+)", words(course.html(name)))[1]


def test_each_value_has_its_page_draw_and_formats_under_an_index(course):
    course.page(REPORT % "[north, south]", "a/b.md")
    course.page("See [](a/b.md) and [](a/b/south.html).")
    course.settings('nav = ["page.md", "a/b.md"]\nshare = ["hidden-cells"]')
    site = course.build(formats=("html", "pdf", "ipynb")).site
    files = files_of(course.site)
    assert {f"a/b/south.{suffix}" for suffix in ("html", "pdf", "ipynb")} <= files.keys()
    assert b"south" in files["a/b/south.ipynb"]
    assert "See B and Sales in south." in words(course.html())
    assert re.findall(
        r'<li>\s*<a href="(.*?)">', course.html("a/b.html").split("<article>")[1]
    ) == [
        "b/north.html",
        "b/south.html",
    ]
    assert re.search(r'href="(south.html)?#draw">Top', course.html("a/b/south.html"))
    index = site.contents.children[1]
    assert [entry.title for entry in index.children] == ["Sales in north", "Sales in south"]

    before = draw(course, "a/b/south.html")
    assert before != draw(course, "a/b/north.html")
    course.page(REPORT % "[west, south]", "a/b.md")
    assert list(course.build().runs) == ["handouts/a/b.md#west"]
    assert (
        draw(course, "a/b/south.html") == before and not (course.site / "a/b/north.html").exists()
    )


def test_values_from_a_table_get_safe_distinct_addresses_and_stay_text(course):
    values = ["North East", "north-east", "Zürich", "../../up", "index", "CON", "東京", "大阪"]
    values += ["<b>{{ 7*7 }}</b> *a*", "x" * 300]
    course.write("data/t.csv", "place,n\n" + "".join(f'"{v}",1\n' for v in values * 2))
    course.page(
        "---\ntitle: Weekly\nfor-each: {place: {data: t, column: place}}\n---\n{{ params.place }}"
    )
    _, *members = course.build().site.documents
    urls = [member.page.url for member in members]
    assert len(set(urls)) == len(values) and {"page/north-east.html", "page/zurich.html"} < set(
        urls
    )
    assert all(re.fullmatch(r"page/(?!index\.|con\.)[a-z0-9-]{1,70}\.html", url) for url in urls)
    for value, url in zip(values, urls, strict=True):
        assert f"Weekly: {value}" in words(course.html(url)) and value in words(course.html())


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("{a: [1], b: [2]}", "takes one parameter"),
        ("{a: north}", "needs a list"),
        ("{a: []}", "has 0 values"),
        ("{a: {data: t, column: plcae}}", "did you mean 'place'"),
        ("{a: {data: t, column: place}}", "has empty cells"),
        ("{a: {data: absent, column: place}}", "absent"),
        ("{a: [taken]}", "would both be page/taken.html"),
    ],
)
def test_a_mistake_is_named_at_its_line(course, setting, expected):
    course.write("data/t.csv", "place,n\nnorth,1\n,2\n")
    course.page("Text", "page/taken.md")
    message = str(course.error(f"---\ntitle: A\nfor-each: {setting}\n---\nText"))
    assert message.startswith("handouts/page.md:3") and expected in message


def test_an_unreleased_family_is_left_out_whole(course):
    course.page("---\nrelease: 2999-01-01T00:00Z\nfor-each: {a: [secret]}\n---\nText", "b.md")
    course.text("Home")
    assert not any(b"secret" in content for content in files_of(course.site).values())


def test_values_that_may_be_one_typed_in_two_ways_get_a_note(course):
    course.page("---\nfor-each: {site: [North Dune, South, north  dune]}\n---\nText.")
    (note,) = course.build().site.notices
    assert str(note).startswith("handouts/page.md:2: 'North Dune' and 'north  dune' differ only")
