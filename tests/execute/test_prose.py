import re
from datetime import datetime

import pytest

from tests.courses import words

SETUP = """\
```{python}
#| include: false
import numpy as np, pandas as pd
frame = pd.DataFrame({"price": [1.5, 2.5], "count": [1, 2]})
x, nan, nothing = np.float64(2.675), float("nan"), None
```
"""


def test_values_print_as_a_reader_expects(course):
    typed = {
        "{{ x | num(2) }}": "2.68",
        "{{ -0.001 | num(1) }}": "0.0",
        "{{ 0.1 + 0.2 }}": "0.3",
        "{{ 1294848.2 | num(0) }}": "1,294,848",
        "{{ 2027 }}": "2027",
        "{{ frame['count'].sum() }}": "3",
        "{{ frame.price.values }}": "[1.5, 2.5]",
        "{{ frame.price | listed }}": "1.5 and 2.5",
        "{{ len(frame) | counted('row') }}": "2 rows",
        "{{ 'never' if x > 3 }}!": "!",
        "{{ {'a': '}}'}['a'] }}": "}}",
        "`{python} [round(v) for v in frame.price]`": "[2, 2]",
        "{% raw %}{{ x }}{% endraw %} \\{{ x }}": "{{ x }} {{ x }}",
        "{{ '**b**' | markdown }}": "b",
    }
    assert course.text(SETUP + "\n\n".join(typed)) == " ".join(typed.values())


@pytest.mark.parametrize(
    "expression", ["-x**2", "(-x)**2", "2**3**2", "2**-x", "1 - x**2 / 2", "100 * x", "x - .5 * -x"]
)
def test_arithmetic_is_pythons_and_a_format_applies_to_all_of_it(course, expression):
    expected = f"{eval(expression, {'x': 1.5}):.3f}".replace("-", "−")
    page = "```{python}\n#| echo: false\nx = 1.5\n```\n"
    page += f"{{{{ {expression} | num(3) }}}} {{{{ 'a.5' + x | num(1) }}}}"
    assert course.text(page) == f"{expected} a.51.5"


def test_a_statsmodels_summary_loses_its_clock(course):
    code = "import statsmodels.api as sm\nfit = sm.OLS([1, 3, 2], [1, 2, 3]).fit()\n"
    text = course.text(
        f"```{{python}}\n{code}print(fit.summary(), fit.summary2())\nfit.summary()\n```"
    )
    assert text.count("R-squared") >= 3 and not re.search(r"\d\d:\d\d|Date:|Time:", text)


def test_a_page_may_ask_for_the_date(course):
    course.article("---\ndate: today\n---", now=datetime(2030, 5, 6))
    assert "2030-05-06" in course.html()


def test_prose_sees_the_namespace_as_it_stands_there(course):
    cell = "```{python}\n#| echo: false\n%s\n```\n"
    page = cell % "x = [1]" + "{{ x }}{% set y = 9 %}\n" + cell % "x.append(2)" + "{{ x }} {{ y }}"
    assert course.text(page) == "[1] [1, 2] 9"


def test_loops_and_macros_write_markdown(course):
    html = course.article(
        SETUP + "{% macro bold(v) %}**{{ v }}**{% endmacro %}\n| p |\n|---|\n"
        "{% for p in frame.price %}\n| {{ bold(p) }} |\n{% endfor %}\n"
    )
    assert html.count("<tr>") == 3 and "<strong>2.5</strong>" in html


@pytest.mark.parametrize(
    ("typed", "cause", "hint"),
    [
        ("{{ fram }}", "'fram' is undefined", "'frame'"),
        ("{{ fram | num(1) }}", "'fram' is undefined", "'frame'"),
        ("{{ frame.prise }}", "prise", "'price'"),
        ("{{ frame['Price'].mean() }}", "Price", "'price'"),
        ("{{ params.m }}", "'m'", ""),
        ("{{ nan }}", "nan", ""),
        ("{{ nan | num(2) }}", "nan", ""),
        ("{{ '%.2f' | format(nan) }}", "not a number", ""),
        ("{{ [1, nan] }}", "nan", ""),
        ("$\\val{1 / np.float64('inf') + nan}$", "nan", ""),
        ("{{ nan | int }}", "NaN", ""),
        ("{{ nothing }}", "None", ""),
        ("{{ frame.count }}", "function", '["name"]'),
        ("{{ frame }}", "DataFrame", "cell"),
        ("{{ frame.price | num }}", "Series", "one value"),
        ("{{ x | nun(2) }}", "nun", "'num'"),
        ("{{ x + }}", "can't be read", ""),
        ("{{ x", "never closed", ""),
        ("{% if x %}", "can't be read", "must end before"),
        ("a <!-- open\n\nb <!-- c -->", "never closed", ""),
        ("$b = {{ x }}$", "as letters", r"\val{x}"),
        ("{{ 1 / 0 }}", "ZeroDivisionError", ""),
        ("`{python} fram`", "fram", "'frame'"),
        ("{{ answer('a', 1) }}", "outside a solution", ""),
    ],
)
def test_what_no_reader_should_see_fails_on_its_line(course, typed, cause, hint):
    error = course.error(SETUP + "Some $$a\n+ b$$ text `c\nd` first.\n" + typed)
    assert error.location == ("handouts/page.md", 10)
    assert cause in error.cause and hint in error.hint


def test_a_variable_that_jinja_would_shadow_is_an_error(course):
    assert "`true`" in course.error("```{python}\ntrue = 3\n```\n{{ true }}").cause


def test_text_from_data_stays_text_everywhere(course):
    hostile = r"<script>alert(1)</script> **b** {{ 7*7 }} $x^2$ \alpha [a](b) | & @fig-x `c`"
    course.write("data/t.csv", f"{hostile},y\n{hostile},1\nplain,2\n")
    html = course.article("""
        ---
        title: About {{ name }}
        ---
        ```{python}
        #| echo: false
        #| tbl-cap: Of {{ name }}
        import statpress as sp
        t = sp.data("t", separator=",")
        name = t.columns[0]
        t
        ```
        Prose {{ name }}

        | {{ name }} |
        |---|
        | {{ t.iloc[0, 0] }} |

        ```{python}
        #| echo: false
        #| fig-alt: Alt {{ name }}
        bars = sp.Plot([sp.Panel([sp.marks.Bars(t[name], t["y"])])], "")
        sp.beside(bars, sp.plot("y ~ y2", t.assign(y2=[3, 4]), by=name))
        ```
    """)
    assert "<script>alert" not in course.html() and "<math" not in html and "<strong" not in html
    assert words(html).count(hostile) >= 9 and "x²" not in html
    assert f"About {hostile}" in words(course.html())


def test_only_md_pages_have_jinja(course):
    assert course.text("{{ 1 + 1 }} `{python} 1 + 1`", "page.qmd") == "{{ 1 + 1 }} 2"


def test_every_fault_of_a_build_is_reported_together(course):
    course.page("{{ one }}\n```{python}\n1\n```\n$\\nope$\n\n```{python}\n1 / 0\n```", "a.md")
    course.page("::: soluton\n:::", "b.md")
    course.page("[x](gone.md)\n\n![](gone.png)\n\n[fine](a.md) @fig-none", "c.md")
    assert sorted(str(error.location) for error in course.errors()) == [
        "handouts/a.md:1",
        "handouts/a.md:5",
        "handouts/a.md:8",
        "handouts/b.md:1",
        "handouts/c.md:1",
        "handouts/c.md:3",
        "handouts/c.md:5",
    ]
