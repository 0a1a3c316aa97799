import csv
import io
import shutil
import zipfile

import numpy as np
import openpyxl
import pytest

from statpress.assign.pipeline import assign
from statpress.build.options import BuildOptions
from statpress.errors import StatpressError
from statpress.mark.pipeline import MarkOptions, mark
from tests.courses import Course, files_of, words
from tests.pdfs import pages_of, text_of

QUIZ = """
---
title: Spread
---
```{python}
#| echo: false
import pandas as pd, statpress as sp
x = pd.Series(sp.rng("x").normal(50, 9, size=5).round(1), name="x")
sp.download(x.to_frame(), "x.csv")
```
For {{ student.name }}.

::: exercise {points=4}
::: solution
{{ answer("var", x.var(), label="Sample variance", mistakes=[(x.var(ddof=0), "Use n − 1.")]) }}
{{ answer("span", (x.min(), x.max()), label="Range") }}
:::
:::

::: exercise {points=1}
::: choice {shuffle=true}
- [x] Median
- [ ] Mean
  > One outlier moves it.
- [ ] Maximum
:::
:::
"""
IDS = ["001", "002", "003", "004"]
WORKSHEET = (
    '\ufeffIdentifier,"Full name","ID number","Email address",Status,Grade,"Maximum Grade",'
    '"Last modified (grade)"\r\n'
) + "".join(
    f'"Participant 7{id[-1]}","Zoë_{id}",{id},s{id}@example.org,"a,\nb",,10.00,-\r\n' for id in IDS
)


class Class:
    """Papers for four students, and their answers as worked out from their own data files."""

    def __init__(self, course):
        self.course, self.folder = course, course.root / "assignments" / "quiz"

    def assign(self, roster, **options):
        options = BuildOptions(course=self.course.root, **{"formats": ("standalone",)} | options)
        is_roster = not isinstance(roster, int)
        return assign("quiz", roster, None, False, options, lambda *_: None, pack=is_roster)

    def x(self, id):
        return np.loadtxt(self.folder / f"papers/{id}.x.csv", skiprows=1)

    def letter(self, id, option):
        paper = words((self.folder / f"papers/{id}.html").read_text("utf-8"))
        return paper[paper.index(f".{option}") - 1]

    def right(self, id):
        x = self.x(id)
        return [f"{x.var(ddof=1):.3g}", f"({x.min()}, {x.max()})", self.letter(id, "Median")]

    def mark(self, rows, **options):
        csv.writer(text := io.StringIO()).writerows(rows)
        path = self.course.write("responses.csv", text.getvalue().encode())
        return mark("quiz", path, MarkOptions(course=self.course.root, **options))

    def table(self, name="marks.csv"):
        return list(csv.reader(io.StringIO((self.folder / name).read_text("utf-8-sig"))))

    def totals(self):
        return {row[0]: row[-1] for row in self.table()[1:]}


@pytest.fixture(scope="module")
def assigned(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("assigned"))
    course.settings("seed = 3")
    course.page(QUIZ, "quiz.md")
    Class(course).assign(course.write("worksheet.csv", WORKSHEET.encode()))
    return course.root


@pytest.fixture
def quiz(assigned, course):
    shutil.copytree(assigned, course.root, dirs_exist_ok=True)
    return Class(course)


def test_the_pack_gives_each_participant_their_own_files(quiz):
    archive, given = zipfile.ZipFile(quiz.folder / "moodle-papers.zip"), {}
    for entry in archive.namelist():
        # Moodle's rule: five parts, of which the second is the participant.
        _, participant, kind, plugin, name = entry.split("_", 4)
        assert (kind, plugin) == ("assignsubmission", "file")
        assert archive.read(entry) == (quiz.folder / "papers" / name).read_bytes()
        given.setdefault(participant, set()).add(name)
    assert given == {f"7{id[-1]}": {f"{id}.html", f"{id}.x.csv"} for id in IDS}
    paper = words((quiz.folder / "papers/002.html").read_text("utf-8"))
    assert "For Zoë_002." in paper and "002.x.csv" in paper
    with pytest.raises(StatpressError, match="grading worksheet"):
        quiz.assign(quiz.course.write("roster.csv", "id,name\ns01,A\n"))


def test_marks_feedback_and_statistics(quiz):
    slip = f"{quiz.x('002').var():.4g}"
    rows = [
        ["id", "var", "span", "choice_1"],
        ["001", *quiz.right("001")],
        ["002", slip, f"{quiz.x('002').min()} to 99", quiz.letter("002", "Mean")],
        ["003", f"{quiz.x('003').var():.3g}", "", "Median"],
        ["004", *quiz.right("004")[:2], "Mean"],
    ]
    summary = quiz.mark(rows)
    assert quiz.table() == [
        ["id", "var", "span_lower", "span_upper", "choice_1", "total"],
        ["001", "2", "1", "1", "1", "5"],
        ["002", "0", "1", "0", "0", "1"],
        ["003", "0", "0", "0", "1", "1"],
        ["004", "2", "1", "1", "0", "4"],
    ]
    feedback = (quiz.folder / "feedback/002.txt").read_text("utf-8-sig")
    assert all(text in feedback for text in ("1 / 5", slip, "Use n − 1.", "One outlier moves it."))
    assert f"Right answer: {quiz.letter('002', 'Median')}. Median" in feedback
    assert "Use n" not in (quiz.folder / "feedback/001.txt").read_text("utf-8-sig")

    _, var, _, _, choice = quiz.table("questions.csv")
    assert float(var[3]) == pytest.approx(np.corrcoef([2, 0, 0, 2], [3, 1, 1, 2])[0, 1], abs=1e-4)
    assert (var[2], var[4:], choice[4:]) == ("0.5", ["Use n − 1.", "2"], ["option 2: Mean", "2"])
    assert "Use n − 1. (2)" in summary
    ignored = (quiz.folder / ".gitignore").read_text().split()
    assert {f"/{path.name}" for path in quiz.folder.iterdir()} == set(ignored)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (
            "Timestamp|Email Address|What is the sample variance?|Give the range.|Choice 1",
            "2027/01/04 9:00|S{id}@Example.org|{0}|{1}|{2}",
        ),
        (
            "ID|Start time|Completion time|Email|Name|Total points|1a. S|Points - 1a. S|1b|2",
            "{other}|9:00|9:05|s{id}@example.org|Z|0|{0}|0|{1}|{2}",
        ),
        (
            "Last name|ID number|State|Grade/10.00|Question 1|Response 1|Response 2|Response 3",
            "Z|{number}|Finished|{other}|Why?|{0}|{1}|{2}",
        ),
        ("Q1|Q2|Student", "{0}; {1}|{2}|{id}"),
        ("Username|Response 1", "{id}|part 1: {0}; part 2: {1}; part 3: {2}"),
    ],
)
def test_forms_and_typed_sheets_are_read(quiz, header, row):
    rows = [
        row.format(*quiz.right(id), id=id, number=int(id), other=5 - int(id)).split("|")
        for id in IDS
    ]
    quiz.mark([["Week 3"], header.split("|"), *rows])
    assert quiz.totals() == dict.fromkeys(IDS, "5")


def test_nothing_is_scored_as_zero_unsaid(quiz):
    summary = quiz.mark(
        [
            ["id", "email", "var", "span", "choice_1"],
            ["001", "", "1", "", "a"],
            ["009", "", *quiz.right("001")],
            ["002", "", "about 3 or 4", *quiz.right("002")[1:]],
            ["001", "", *quiz.right("001")],
            ["003", "s004@example.org", *quiz.right("003")],
        ]
    )
    assert quiz.totals() == {"001": "5", "002": "3", "003": "", "004": ""}
    assert quiz.table()[2][1] == ""
    for said in ("line 3: 009", "line 5 replaces line 2", "line 4: 002, var: 'about 3 or 4'"):
        assert said in summary
    assert "are the students 003 and 004" in summary and "no marks (2):\n  003\n  004" in summary


def test_a_column_that_is_unclear_is_asked_for(quiz):
    rows = [["id", "Spread", "span"], ["001", *quiz.right("001")[:2]]]
    with pytest.raises(StatpressError, match=r"(?s)'var' and 'choice_1'.*--column"):
        quiz.mark(rows)
    quiz.mark(rows, columns={"var": "Spread", "choice_1": ""})
    assert quiz.table()[1] == ["001", "2", "1", "1", "4"]


def some_responses(quiz):
    header = ["id", "var", "span", "choice_1"]
    return [header, ["001", *quiz.right("001")], ["002", "0", *quiz.right("002")[1:]]]


CANVAS = (
    "Student;ID;SIS User ID;Section;Other (8)%s\n    Points Possible;;;;3,00%s\n"
    '"Ä; B";91;001;"S";1,50%s\nC;92;002;S;EX%s\nD;93;003;S;2,00%s\n'
)


@pytest.mark.parametrize(
    ("before", "after", "encoding"),
    [
        (
            WORKSHEET,
            WORKSHEET.replace('b",,', 'b",10,', 1).replace('b",,', 'b",6,', 1),
            "utf-8",
        ),
        (
            CANVAS % (";Spread (9)", ";7,50", ";", ";", ";4,00"),
            CANVAS % (";Spread (9)", ";7,50", ";7,5", ";4,5", ";4,00"),
            "cp1252",
        ),
        (CANVAS % (("",) * 5), CANVAS % (";Spread", ";5", ";5", ";3", ";"), "utf-16"),
    ],
)
def test_a_gradebook_changes_in_its_grades_alone(quiz, before, after, encoding):
    path = quiz.course.write("grades.csv", before.encode(encoding))
    quiz.mark(some_responses(quiz), gradebook=path)
    assert (quiz.folder / "gradebook.csv").read_bytes() == after.encode(encoding)
    assert path.read_bytes() == before.encode(encoding)


def test_a_gradebook_may_have_a_row_that_groups_its_columns(quiz):
    path = quiz.course.write("grades.csv", "Student,Homework\nEmail,quiz\ns002@example.org,\n")
    quiz.mark(some_responses(quiz), gradebook=path)
    filled = (quiz.folder / "gradebook.csv").read_text()
    assert filled == "Student,Homework\nEmail,quiz\ns002@example.org,3\n"


def test_a_workbook_keeps_its_formulas(quiz):
    book = openpyxl.Workbook()
    for row in [["Email", "HW 2", "Sum"], ["s002@example.org", None, "=B2"], ["x", 1, "007"]]:
        book.active.append(row)
    book.create_sheet("Notes")["A1"] = "=1+1"
    book.save(path := quiz.course.root / "grades.xlsx")
    summary = quiz.mark(some_responses(quiz), gradebook=path, grade_column="hw 2")
    filled = openpyxl.load_workbook(quiz.folder / "gradebook.xlsx")
    assert list(filled.active.values)[1:] == [("s002@example.org", 3, "=B2"), ("x", 1, "007")]
    assert filled["Notes"]["A1"].value == "=1+1" and "not in the gradebook: 001" in summary


def test_the_keys_that_were_handed_out_count_and_may_be_corrected(quiz, tmp_path):
    rows = some_responses(quiz)
    quiz.course.page("---\ntitle: Since rewritten\n---", "quiz.md")
    quiz.folder = shutil.move(quiz.folder, tmp_path / "elsewhere")
    (quiz.folder / "tolerances.csv").write_text("id,var\n002,1e6\n")
    quiz.mark(rows, keys=quiz.folder)
    assert quiz.totals() == {"001": "5", "002": "5", "003": "", "004": ""}


def test_a_corrected_choice_is_read_in_any_capitals_or_refused(quiz):
    rows = [["id", "var", "span", "choice_1"], ["001", "", "", "c"]]
    (quiz.folder / "key.csv").write_text("id,choice_1\n001,C\n")
    quiz.mark(rows)
    assert quiz.totals() == {"001": "1"}
    (quiz.folder / "key.csv").write_text("id,choice_1\n001,Median\n")
    with pytest.raises(StatpressError, match="the letters of its options"):
        quiz.mark(rows)


def test_a_folder_from_the_first_release_is_marked_by_the_default_rule(course):
    course.page("Text.", "quiz.md")
    course.write("assignments/quiz/key.csv", "id,p,n,w\na,0.060612,738.0,ridge\nb,0.5,3.0,lasso\n")
    course.write("assignments/quiz/tolerances.csv", "id,p,n,w\na,0.0,0.0,0.0\nb,0.1,0.0,0.0\n")
    quiz = Class(course)
    summary = quiz.mark(
        [["id", "p", "n", "w"], ["a", ".0606", "738", "Lasso"], ["b", ".58", "3.001", "OLS"]]
    )
    assert quiz.table()[1:] == [["a", "1", "1", "0", "2"], ["b", "1", "0", "", "1"]]
    assert "b, w: 'OLS'" in summary


def test_marks_that_were_edited_are_kept(quiz):
    quiz.mark(rows := some_responses(quiz))
    quiz.mark(rows[:2])
    assert list(files_of(quiz.folder / "feedback")) == ["001.txt"]
    (quiz.folder / "marks.csv").write_text("mine")
    before = files_of(quiz.folder)
    with pytest.raises(StatpressError, match="--force"):
        quiz.mark(rows)
    assert files_of(quiz.folder) == before
    quiz.mark(rows, force=True)
    assert quiz.totals()["002"] == "3"


def test_an_exam_has_covers_and_one_key_and_is_marked_by_version(quiz):
    with pytest.raises(StatpressError, match="keys of a roster's papers"):
        quiz.assign(2)
    shutil.rmtree(quiz.folder)
    quiz.assign(2, formats=("pdf", "standalone"))
    cover, *rest = pages_of(quiz.folder / "papers/B.pdf")
    assert all(text in cover for text in ("Spread", "Version B", "Name", "Student ID", "5 points"))
    assert "Exercise" not in cover and "Exercise 1" in rest[0] and "Version B" in rest[0]
    sheet = text_of(quiz.folder / "key.pdf")
    assert all(f"{quiz.x(version).var(ddof=1):.6g}" in sheet for version in "AB")

    summary = quiz.mark(
        [
            ["Student ID", "Version", "1a", "1b", "2"],
            ["s1", "b", *quiz.right("B")],
            ["s2", "Version A", *quiz.right("B")[:2], "Median"],
            ["s3", "C", *quiz.right("A")],
        ]
    )
    assert quiz.totals() == {"s1": "5", "s2": "1"} and "s3 has the version 'C'" in summary


def test_the_command_marks(quiz):
    quiz.mark(some_responses(quiz))
    done = quiz.course.run("mark", "quiz", "responses.csv", "--gradebook", "worksheet.csv")
    assert done.returncode == 0 and "Marked 2 students" in done.stdout, done.stderr
    assert len(zipfile.ZipFile(quiz.folder / "moodle-feedback.zip").namelist()) == 2
