import csv
import errno
import hashlib
import io
import json

import numpy as np
import pytest

from statpress.assign.pipeline import assign
from statpress.build.options import BuildOptions
from statpress.errors import BuildError, StatpressError
from statpress.support import processes
from tests.courses import REPOSITORY, files_of, statpress, words
from tests.pdfs import links_of, pages_of, text_of

QUIZ = """
---
draft: true
params: {n: 6}
---
```{python}
#| echo: false
import pandas as pd, statpress as sp
mine = pd.DataFrame(sp.rng("mine").integers(100, size=(params.n, 2)), columns=["x", "y"])
sp.download(mine, "mine.csv")
```
::: exercise
Find the slope.

::: solution
It is {{ answer("slope", sp.ols("y ~ x", mine).coef["x"], tolerance=0.05) | num(3) }}.
:::
:::
"""
DRAW = "```{python}\nimport statpress as sp\nn = int(sp.rng('n').integers(%d))\n%s\n```\n{{ n }}\n"


class Assignment:
    def __init__(self, course):
        self.course, self.folder = course, course.root / "assignments" / "quiz"
        course.settings("seed = 5")
        course.page(QUIZ, "quiz.md")

    def run(self, *ids, force=False, handout="quiz", **options):
        roster = self.course.write("roster.csv", "id\n" + "\n".join(ids))
        # The single file is quicker to make than a PDF.
        options = BuildOptions(course=self.course.root, **{"formats": ("standalone",)} | options)
        return assign(handout, roster, None, force, options, lambda *_: None)

    def refusal(self, *ids, **options):
        """The error's text, once it is known that no file has changed."""
        before = files_of(self.course.root / "assignments")
        with pytest.raises((BuildError, StatpressError)) as failure:
            self.run(*ids, **options)
        assert files_of(self.course.root / "assignments") == before
        return str(failure.value)

    def table(self, name):
        return list(csv.DictReader(io.StringIO((self.folder / name).read_text("utf-8-sig"))))

    def words(self, name):
        return words((self.folder / name).read_text("utf-8").partition("<main")[2])


@pytest.fixture
def quiz(course):
    return Assignment(course)


def test_each_key_is_right_for_the_data_on_that_students_paper(quiz):
    summary = quiz.run("s02", "007", "../=1+1", formats=("pdf",))
    rows, slopes = quiz.table("key.csv"), []
    assert [row["id"] for row in rows] == ["s02", "007", "../=1+1"]
    for row, stem in zip(rows, ["s02", "007", "1-1_*"], strict=True):
        (paper,) = (quiz.folder / "papers").glob(f"{stem}.pdf")
        x, y = np.loadtxt(paper.with_suffix(".mine.csv"), delimiter=",", skiprows=1).T
        slopes.append(slope := np.polyfit(x, y, 1)[0])
        assert float(row["slope"]) == pytest.approx(slope)
        said = f"It is {slope:.3f}".replace("-", "−")
        assert said in text_of(quiz.folder / "keys" / paper.name)
        assert "It is" not in text_of(paper) and all(row["id"] in p for p in pages_of(paper))
    assert len(set(slopes)) == 3 and quiz.table("tolerances.csv")[0]["slope"] == "0.05"
    printed = summary.partition("\nslope")[2].replace("−", "-").split()[:4]
    expected = [min(slopes), np.median(slopes), max(slopes), np.std(slopes, ddof=1)]
    assert list(map(float, printed)) == pytest.approx(expected, rel=1e-3)
    assert "No two papers are the same." in summary


def test_a_paper_depends_on_no_other_student(quiz, tmp_path):
    plot = "```{python}\nsp.ecdf(mine.x).plot()\n```"
    quiz.course.page(QUIZ + plot, "quiz.md")
    quiz.run("s01", "s02", "s03", formats=("pdf", "standalone"), jobs=2)
    first = files_of(quiz.folder)
    quiz.run("s04", "s02", formats=("pdf", "standalone"), jobs=1, output=tmp_path / "again")
    again = files_of(tmp_path / "again")
    own = [name for name in first if "s02" in name]
    assert len(own) == 5 and all(first[name] == again[name] for name in own)

    summary = quiz.run("s04", "s02")
    assert "their files are kept: s01 and s03" in summary
    assert all((quiz.folder / name).read_bytes() == first[name] for name in first if "/" in name)
    assert [row["id"] for row in quiz.table("key.csv")] == ["s04", "s02"]


def test_a_refusal_says_when_only_the_words_differ(quiz):
    quiz.run("s01")
    quiz.course.page(QUIZ + "\nGood luck.", "quiz.md")
    assert "only the wording differs" in quiz.refusal("s01")
    for numbers in ("Use {{ params.n + 1 }} rows.", "Use 7 rows.", "Use {{ 'all' }} rows."):
        quiz.course.page(f"{QUIZ}\n{numbers}", "quiz.md")
        assert "wording" not in quiz.refusal("s01")


def test_a_different_paper_needs_force(quiz):
    quiz.run("s01", "s02", formats=("pdf",))
    quiz.course.settings("seed = 6")
    message = quiz.refusal("s01", "s02", "s03", formats=("pdf",))
    assert "would come out differently" in message and "change in seed" in message
    assert "--force" in message and "is the same" not in message

    # In another format the old papers would stay, beside a key.csv that is wrong for them.
    quiz.course.page(QUIZ.replace('sp.download(mine, "mine.csv")', "mine"), "quiz.md")
    assert "papers/s01." in quiz.refusal("s01", "s02")
    quiz.run("s01", "s02", force=True)
    assert list(files_of(quiz.folder / "papers")) == ["s01.html", "s02.html"]


def test_a_key_is_corrected_freely_but_an_edited_file_is_kept(quiz):
    quiz.run("s01")
    quiz.course.page(QUIZ.replace("It is", "The slope is"), "quiz.md")
    quiz.run("s01")
    assert "The slope is" in quiz.words("keys/s01.html")
    with (quiz.folder / "key.csv").open("a") as file:
        file.write("my marks")
    assert "key.csv would be replaced" in quiz.refusal("s01")


def test_a_failure_for_one_student_names_them_and_changes_nothing(quiz):
    quiz.run("s01", "s02")
    quiz.course.page("Other.\n```{python}\nassert student != 's02', 'no'\n```", "quiz.md")
    message = quiz.refusal("s01", "s02", force=True)
    assert message.startswith("handouts/quiz.md:3") and "for the student s02" in message


def test_a_rejected_draw_gets_the_next_on_both_paper_and_key(quiz):
    def draw(student, attempt):
        recipe = json.dumps([5, "quiz", "n", student, attempt]).encode()
        return np.random.default_rng(int(hashlib.sha256(recipe).hexdigest(), 16)).integers(1000)

    solution = "::: solution\n{{ answer('n', n) }}\n:::"
    quiz.course.page(DRAW % (1000, "sp.require(n < 300)") + solution, "quiz.md")
    summary = quiz.run("s01", "s02", "s03")
    attempts = []
    for row in quiz.table("key.csv"):
        attempts.append(next(n for n in range(100) if draw(row["id"], n) < 300))
        assert float(row["n"]) == draw(row["id"], attempts[-1])
        assert f") {float(row['n']):.0f}" in quiz.words(f"papers/{row['id']}.html")
    assert sum(attempts) > 1 and f"rejected {sum(attempts)} draws" in summary


def test_identical_papers_are_reported_though_each_prints_its_id(quiz):
    quiz.course.page(DRAW % (1, "n = student < 's03'") + "For {{ student }}.", "quiz.md")
    assert "Identical papers: s01 and s02." in quiz.run("s01", "s02", "s03")


def test_a_solution_that_alters_the_rest_through_a_module_is_caught(quiz):
    quiz.course.write("analyses/state.py", "seen = []")
    quiz.course.page(
        "```{python}\nfrom analyses import state\n```\n"
        "::: solution\n```{python}\nstate.seen.append(1)\n```\n:::\n"
        "```{python}\nprint(len(state.seen))\n```",
        "quiz.md",
    )
    message = quiz.refusal("s01")
    assert message.startswith("handouts/quiz.md:10") and "the key differs from the paper" in message


@pytest.mark.parametrize(
    ("before", "value", "after", "expected"),
    [
        ("from decimal import *", "Decimal(1) / 8", "getcontext().prec = 1", 0.125),
        ("import os\nos.visits = getattr(os, 'visits', 0) + 1", "os.visits", "", 1),
        ("import helper\nhelper.seen.append(0)", "len(helper.seen)", "", 1),
        ("import statpress as sp\nt = sp.data('t')\nt.x.array[0] += 1", "t.x[0]", "", 2),
    ],
)
def test_a_key_sees_nothing_that_another_run_left(quiz, before, value, after, expected):
    quiz.course.write("helper.py", "seen = []")
    quiz.course.write("data/t.csv", "x\n1\n5\n")
    quiz.course.page(
        f"```{{python}}\n{before}\n```\n"
        f"::: solution\n```{{python}}\nanswer('a', {value})\n```\n:::\n"
        f"```{{python}}\n{after}\n```",
        "quiz.md",
    )
    quiz.run("s01", "s02", "s03")
    assert [float(row["a"]) for row in quiz.table("key.csv")] == [expected] * 3


def test_a_table_that_the_page_writes_is_read_afresh_for_each_student(quiz):
    quiz.course.write("data/t.csv", "x\n0\n")
    quiz.course.page(
        "```{python}\nimport statpress as sp\nwith open('data/t.csv', 'w') as file:\n"
        "    print('x', student[1:], sep='\\n', file=file)\nt = sp.data('t')\n```\n"
        "::: solution\n{{ answer('a', t.x[0]) }}\n:::",
        "quiz.md",
    )
    quiz.run("s11", "s12", jobs=1)
    assert [float(row["a"]) for row in quiz.table("key.csv")] == [11, 12]


@pytest.mark.parametrize("writes", ["True", "student != 's0'"])
def test_a_file_that_the_page_writes_is_each_students_own(quiz, writes):
    quiz.course.write("mine.txt", "s0")
    quiz.course.page(
        "```{python}\nimport pathlib, time\nfile = pathlib.Path('mine.txt')\n"
        f"if {writes}: file.write_text(student)\ntime.sleep(0.05)\n```\n[Yours](../mine.txt)\n\n"
        f"::: solution\n```{{python}}\nanswer('a', file.read_text() if {writes} else 's0')\n"
        f"```\n:::",
        "quiz.md",
    )
    ids = [f"s{number}" for number in range(5)]
    assert "All the papers are identical" not in quiz.run(*ids, jobs=2)
    assert [row["a"] for row in quiz.table("key.csv")] == ids
    assert [(quiz.folder / f"papers/{id}.mine.txt").read_text() for id in ids[1:]] == ids[1:]


def test_a_setting_that_only_some_draws_change_needs_no_particular_order(quiz):
    quiz.course.page(
        "```{python}\nimport numpy as np\nprint(np.ones(1) / 3)\n"
        "if student == 'b': np.set_printoptions(precision=1)\n```\n::: solution\nYes.\n:::",
        "quiz.md",
    )
    quiz.run("a", "b")
    assert "0.33333333" in quiz.words("keys/b.html")


def test_a_paper_may_refer_to_other_pages_and_have_text_for_students_only(quiz):
    quiz.course.page("# Notes\n$$a$$ {#eq-a}\n\n$$b$$ {#eq-b}\n\nSee @eq-a.", "notes.md")
    quiz.course.page("```{python}\n1 / 0\n```", "broken.md")
    quiz.course.page(
        "---\nrelease: 2999-01-01T09:00Z\n---\n- Use @eq-b and [the notes](../notes.md).\n"
        "  ::: solution\n  Yes.\n  :::\n- Next.\n\n"
        '::: {.content-hidden when-profile="solutions"}\nWrite here.\n:::',
        "week/test.md",
    )
    quiz.run("s01", "s02", handout="handouts/week/test.md", output=quiz.folder)
    assert "Use Equation (2) in “Notes” and the notes. Next. Write here." in quiz.words(
        "papers/s02.html"
    )


def test_a_papers_files_lie_beside_it_and_only_pages_are_sought_on_the_site(quiz):
    quiz.course.settings("url = 'https://example.org/c'")
    quiz.course.write("handouts/sheet.txt", "formulas")
    quiz.course.page("Notes.", "notes.md")
    quiz.course.page(QUIZ + "[Sheet](sheet.txt) and [notes](notes.md)", "quiz.md")
    quiz.run("s01", formats=("pdf",))
    papers = files_of(quiz.folder / "papers")
    assert list(papers) == ["s01.mine.csv", "s01.pdf", "s01.sheet.txt"]
    assert list(files_of(quiz.folder / "keys")) == ["s01.pdf"]
    assert links_of(quiz.folder / "papers" / "s01.pdf") == ["https://example.org/c/notes.html"]


def test_the_key_is_safe_in_a_spreadsheet_and_its_columns_are_distinct(quiz):
    quiz.course.page(
        "::: solution\n{{ answer('@a', '=1+1') }} {{ answer('b', -2) }}\n:::", "quiz.md"
    )
    quiz.run("=cmd()")
    assert quiz.table("key.csv") == [{"id": "'=cmd()", "@a": "'=1+1", "b": "-2.0"}]
    quiz.course.page("::: solution\n{{ answer('a', 1) }} {{ answer('a', 2) }}\n:::", "quiz.md")
    assert "two columns called 'a'" in quiz.refusal("s01")


def test_the_record_has_the_seed_versions_and_data_and_git_ignores_it_all(quiz):
    data = quiz.course.write("data/cars.csv", "x\n1\n")
    quiz.course.page(DRAW % (9, "sp.data('cars')"), "quiz.md")
    quiz.course.write("assignments/quiz/.gitignore", "mine\n")
    quiz.run("s01")
    path = quiz.folder / "statpress-assignment.json"
    record = json.loads(path.read_bytes())
    assert record["inputs"]["seed"] == "5" and record["inputs"]["numpy"] == np.__version__
    assert record["inputs"]["data set cars"] == hashlib.sha256(data.read_bytes()).hexdigest()
    ignored = (quiz.folder / ".gitignore").read_text().split()
    assert {"mine", *(f"/{entry.name}" for entry in quiz.folder.iterdir())} == set(ignored)

    path.write_text(json.dumps(record | {"statpress-assignment": 2}))
    assert "later statpress" in quiz.refusal("s01")
    path.write_text("{")
    assert "damaged" in quiz.refusal("s01")


@pytest.mark.parametrize("output", ["site", "site/quiz", "handouts/quiz", "public/deep/quiz"])
def test_papers_never_go_where_they_might_be_published(quiz, output):
    quiz.course.write("public/statpress-build.json", "{}")
    assert "might be published" in quiz.refusal("s01", output=quiz.course.root / output)
    assert not (quiz.course.root / output).exists()


def test_parallel_tasks_get_each_students_own_draw(quiz):
    tasks = "Parallel(2)(delayed(lambda: sp.rng('n').integers(10**9))() for _ in 'ab')"
    code = f"from joblib import Parallel, delayed\nassert {tasks} == [n, n]"
    quiz.course.page(DRAW % (10**9, code), "quiz.md")
    assert "No two papers are the same." in quiz.run("s01", "s02")


def test_no_run_finds_a_file_that_another_wrote_and_none_is_left(quiz):
    log = quiz.course.write("log.txt", "mine")
    code = (
        "with open('log.txt', 'a') as log: log.write(student)\nopen('new.txt', 'x').close()\n"
        "sp.require(n < 3)\nsaid = open('log.txt').read()"
    )
    solution = "::: solution\n{{ answer('log', said) }}\n:::"
    quiz.course.page(DRAW % (9, code) + solution, "quiz.md")
    assert "rejected" in quiz.run("s01", "s02", "s03", jobs=2)
    assert [row["log"] for row in quiz.table("key.csv")] == ["mines01", "mines02", "mines03"]
    assert log.read_text() == "mine" and not (quiz.course.root / "new.txt").exists()


def test_pages_with_one_stem_share_neither_draws_nor_a_folder(quiz):
    quiz.run("s01")
    first, other = files_of(quiz.folder), "handouts/w2/quiz.md"
    for text in (QUIZ, "Nothing is drawn."):
        quiz.course.write(other, text)
        assert "`id: w2-quiz`" in quiz.refusal("s02", handout=other, force=True)
    assert "papers of handouts/quiz.md" in quiz.refusal("s02", handout=other, output=quiz.folder)
    quiz.course.write(other, QUIZ)
    assert "same numbers" in quiz.refusal("s01", output=quiz.folder.with_name("elsewhere"))

    quiz.course.write(other, QUIZ.replace("draft: true", "id: w2-quiz"))
    quiz.run("s01", handout=other)
    quiz.run("s01")
    assert files_of(quiz.folder) == first
    assert files_of(quiz.folder.with_name("w2-quiz"))["key.csv"] != first["key.csv"]


def as_if_by_an_earlier_statpress(quiz, **inputs):
    """Other bytes in s01's paper, another hash of what it shows, and another version."""
    paper, path = quiz.folder / "papers/s01.html", quiz.folder / "statpress-assignment.json"
    paper.write_bytes(handed_out := paper.read_bytes() + b"\n")
    record = json.loads(path.read_bytes())
    record["inputs"] |= {"statpress": "0.1.0", **inputs}
    record["students"]["s01"]["paper"] = "0" * 32
    record["students"]["s01"]["files"]["papers/s01.html"] = hashlib.sha256(handed_out).hexdigest()
    path.write_text(json.dumps(record))
    return handed_out


def test_an_upgrade_leaves_the_papers_that_are_out_as_they_are(quiz):
    quiz.run("s01", formats=("pdf", "standalone"))
    handed_out = as_if_by_an_earlier_statpress(quiz, typst="0.1")
    row, paper = quiz.table("key.csv")[0], quiz.folder / "papers/s01.html"
    assert "Kept 1 paper that an earlier statpress made" in quiz.run("s02", "s01")
    assert quiz.table("key.csv")[1] == row and paper.with_suffix(".pdf").exists()

    quiz.course.page(QUIZ.replace("It is", "The slope is"), "quiz.md")
    quiz.run("s01")
    assert paper.read_bytes() == handed_out and "The slope is" in quiz.words("keys/s01.html")
    quiz.course.page(QUIZ.replace("exercise", "exercise {points=3}"), "quiz.md")
    assert "would come out differently" in quiz.refusal("s01")
    assert "Kept" not in quiz.run("s01", force=True) and "3 points" in quiz.words(paper)


@pytest.mark.parametrize("change", ["page", "answer"])
def test_an_upgrade_hides_no_real_change(quiz, change, monkeypatch):
    page = DRAW % (9, "import os") + "::: solution\n{{ answer('a', os.getenv('A', '')) }}\n:::"
    quiz.course.page(page, "quiz.md")
    quiz.run("s01")
    as_if_by_an_earlier_statpress(quiz)
    if change == "page":
        quiz.course.page("More.\n" + page, "quiz.md")
    else:
        monkeypatch.setenv("A", "other")
    assert "would come out differently" in quiz.refusal("s01")


@pytest.mark.skipif(processes.START_METHOD != "fork", reason="workers must inherit the fault")
@pytest.mark.parametrize("call", ["pathlib.Path.write_bytes", "tempfile.mkdtemp"])
def test_a_full_disk_is_called_that(quiz, monkeypatch, call):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    quiz.run("s01")
    roster = quiz.course.write("roster.csv", "id\ns02")
    monkeypatch.setattr(quiz.course, "write", lambda *_: roster)
    monkeypatch.setattr(call, full)
    message = quiz.refusal("s02")
    assert "No space left" in message and "disk has room" in message and "fault" not in message


def test_a_misspelt_page_or_parameter_gets_a_hint(quiz):
    assert "did you mean 'quiz'" in quiz.refusal("s01", handout="quizz")
    assert "no page has a parameter 'm'" in quiz.refusal("s01", params={"m": 1})


def test_spawned_workers_make_the_same_files(quiz, tmp_path, monkeypatch):
    quiz.run("s01")
    monkeypatch.setattr(processes, "START_METHOD", "spawn")
    quiz.run("s01", output=tmp_path / "spawned")
    assert files_of(tmp_path / "spawned") == files_of(quiz.folder)


def test_the_command_assigns_the_sample_from_any_folder(tmp_path):
    (tmp_path / "class.csv").write_text("login\ns01\ns02\n")
    handout = REPOSITORY / "handouts" / "assignment.md"
    options = ["--roster", "class.csv", "--id-column", "login", "--output", "out"]
    done = statpress("assign", handout, *options, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "Wrote 2 papers" in done.stdout
    assert list(files_of(tmp_path / "out" / "keys")) == ["s01.pdf", "s02.pdf"]


def test_the_pages_that_a_paper_refers_to_are_not_run_again(quiz, monkeypatch):
    quiz.course.page("---\nfor-each: {k: [a]}\n---\n## Part {{ params.k }} {#sec-a}", "notes.md")
    quiz.course.page("---\ndraft: true\n---\nSee @sec-a.", "quiz.md")
    quiz.course.build()
    monkeypatch.setattr("statpress.build.page_runner.PageRunner._start", None)
    quiz.run("s01")
    assert "See “Part a” in “Notes: a”." in quiz.words("papers/s01.html")
