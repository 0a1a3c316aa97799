import json
import re
import zipfile

import pytest

from tests.courses import files_of

IPYNB = {"formats": ("html", "ipynb")}


def cell(code):
    return f"```{{python}}\n{code}\n```\n"


def stored(source, *tags):
    cells = [{"cell_type": "code", "source": source, "metadata": {"tags": tags}, "outputs": []}]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4})


def carried(course, folder="site"):
    archive = zipfile.ZipFile(course.root / folder / "page.zip")
    names = [name for name in archive.namelist()[1:] if not name.endswith(".whl")]
    return {name.removeprefix("page/"): archive.read(name) for name in names}


def needs(error):
    return [line.partition(": ")[0] for line in error.trace.splitlines()]


@pytest.mark.parametrize(
    ("name", "text", "settings"),
    [
        ("page.md", cell("#| include: false\nSECRET = 1"), ""),
        ("page.md", "::: exercise\n" + cell("#| echo: false\nSECRET = 1") + ":::", ""),
        ("page.md", cell("SECRET = 1"), "[cells]\necho = false"),
        ("page.qmd", "---\nexecute: {echo: false}\n---\n" + cell("SECRET = 1"), ""),
        ("page.ipynb", stored("SECRET = 1", "remove-cell"), ""),
        ("page.ipynb", stored("SECRET = 1", "remove_input"), ""),
    ],
)
def test_a_hidden_cell_is_carried_only_if_shared(course, name, text, settings):
    course.settings(settings)
    assert needs(course.error(text, name, **IPYNB)) == ["hidden-cells"]
    assert not course.site.exists()
    course.settings(f"share = ['hidden-cells']\n{settings}")
    course.build(**IPYNB)
    assert "SECRET" in course.html("page.ipynb")


def test_a_hidden_cell_that_never_runs_is_left_out(course):
    course.page(cell("#| include: false\n#| eval: false\nSECRET = 1") + cell("x = 1"))
    course.build(**IPYNB)
    assert "x = 1" in course.html("page.ipynb") and "SECRET" not in course.html("page.ipynb")


@pytest.fixture
def needy(course):
    course.write("analyses/__init__.py", '"""SECRET plans."""\n')
    course.write("analyses/make.py", "from analyses import truth")
    course.write("analyses/truth.py", "SLOPE = 4")
    course.write("data/marks.csv", "name,x\nA,1\n")
    course.write("data/notes, 2.txt", "Notes")
    course.body = cell(
        "import statpress as sp, analyses.make\nt = sp.data('marks')\nopen('data/notes, 2.txt')"
    )
    return course


def test_every_page_is_told_what_it_needs_and_the_line_given_is_enough(needy):
    needy.page("---\nshare: analyses/make.py\n---\n" + needy.body)
    needy.page(cell("#| echo: false\n1"), "second.md")
    first, second = needy.errors(**IPYNB)
    assert needs(first) == ["data/marks.csv", "analyses/truth.py", "data/notes, 2.txt"]
    assert first.location == ("handouts/page.md", 2)
    assert second.trace == "hidden-cells: the code at handouts/second.md:3"

    needy.page(f"---\n{re.findall('`(.*?)`', first.hint)[0]}\n---\n{needy.body}")
    needy.settings(re.findall("`(.*?)`", second.hint)[1])
    needy.build(**IPYNB)
    files = carried(needy)
    assert files.pop("analyses/__init__.py") == b""
    assert files.keys() == {*needs(first), "analyses/make.py"}


def test_one_pages_share_is_not_anothers(needy):
    needy.page("---\nshare: [analyses, data]\n---\n" + needy.body)
    assert needy.error(needy.body, "other.md", **IPYNB).location.file == "handouts/other.md"


def test_a_package_with_code_of_its_own_must_be_named(course):
    course.write("analyses/__init__.py", '"""Doc."""\nSLOPE = 4\n"""End."""')
    assert needs(course.error(cell("import analyses"), **IPYNB)) == ["analyses/__init__.py"]


def test_the_instructors_notebook_needs_no_share(needy):
    needy.page(needy.body)
    needy.build(solutions=True, **IPYNB)
    assert "analyses/truth.py" in carried(needy, "site-solutions")


def test_a_page_can_go_without_a_notebook(needy):
    needy.page("---\nshare: [analyses, marks, data]\n---\n" + needy.body)
    needy.build(**IPYNB)
    needy.page("---\nshare: no-notebook\n---\n" + needy.body)
    needy.page(cell("1"), "other.md")
    needy.build(**IPYNB)
    assert [name for name in files_of(needy.site) if name.endswith(("zip", "nb"))] == [
        "other.ipynb"
    ]
    assert "page.ipynb" not in needy.html()


@pytest.mark.parametrize(
    ("offer", "is_whole"),
    [
        ("[The table](../data/marks.csv)", True),
        (cell("sp.download(t, 'all')"), True),
        (cell("sp.download(t[['x']], 'some')"), False),
    ],
)
def test_a_file_that_the_page_offers_whole_needs_no_share(course, offer, is_whole):
    course.write("data/marks.csv", "name,x\nA,1\n")
    course.page(cell("import statpress as sp\nt = sp.data('marks')") + offer)
    if is_whole:
        course.build(**IPYNB)
        assert list(carried(course)) == ["data/marks.csv"]
    else:
        assert needs(course.error(**IPYNB)) == ["data/marks.csv"]


def test_sharing_a_file_doesnt_share_a_table_given_in_its_place(course, tmp_path):
    course.write("data/marks.csv", "x\n1\n")
    (real := tmp_path / "real.csv").write_text("x\n2\n")
    page = "---\nshare: data/marks.csv\n---\n" + cell("import statpress as sp\nsp.data('marks')")
    assert needs(course.error(page, data={"marks": real}, **IPYNB)) == ["marks"]


@pytest.mark.parametrize(
    ("entry", "meant"),
    [("hiden-cells", "hidden-cells"), ("data/mark.csv", "data/marks.csv"), ("", "choices")],
)
def test_a_misspelt_entry_is_an_error_with_a_suggestion(needy, entry, meant):
    error = needy.error(f"---\ntitle: A\nshare: ['{entry}']\n---", **IPYNB)
    assert error.location == ("handouts/page.md", 3) and meant in error.hint
    needy.settings(f"share = ['{entry}']")
    assert needy.error("Text", **IPYNB).location == ("course.toml", 2)


PARAMS = "---\nparams: {n: 5151, model: {k: 6161, slope: 4242}}\n---\n"


@pytest.mark.parametrize(
    "rest",
    [
        "The slope is positive: {{ params.model.slope > 0 }}.",
        cell("#params.model.slope\n'not all params, nor params.model'"),
        cell("def double(params): return 2 * params"),
        cell("params = [1]\nlen(params)"),
    ],
)
def test_only_the_parameters_that_code_names_are_carried(course, rest):
    course.page(PARAMS + cell("""x = f"{params.n}", params["model"].get("k", 1)""") + rest)
    course.build(**IPYNB)
    assert re.findall("5151|6161|4242", course.html("page.ipynb")) == ["5151", "6161"]


@pytest.mark.parametrize("use", ["len(params)", "params.values()", "params[chr(110)]"])
def test_parameters_used_as_a_whole_must_be_shared(course, use):
    error = course.error(PARAMS + cell(f"x = params.n, {use}"), **IPYNB)
    assert error.trace.startswith("all-params: model, since")
    course.settings("share = ['all-params']")
    course.build(**IPYNB)
    assert "4242" in course.html("page.ipynb")


def test_one_page_can_have_a_notebook_where_the_course_has_none(course):
    course.settings('share = "no-notebook"')
    course.page(cell("#| echo: false\nSECRET = 1"), "handout.md")
    course.page("---\nshare: notebook\n---\n" + cell("1 + 1"), "lab.md")
    course.build(**IPYNB)
    assert [path.name for path in course.site.glob("*.ipynb")] == ["lab.ipynb"]
