"""`statpress init`, and the pins that it writes."""

import base64
import csv
import hashlib
import json
import shutil
import statistics
import subprocess
import tomllib
import zipfile
from importlib.metadata import PathDistribution, version

import pytest
from packaging.requirements import Requirement

from statpress.cli import lockfile
from statpress.cli.init import init_course
from statpress.errors import StatpressError
from tests.courses import Course, files_of, statpress, words
from tests.readers.test_imported import markdown, notebook

COMMIT = "0123456789abcdef0123456789abcdef01234567"
PUBLISHING = {
    ".gitignore",
    ".gitattributes",
    "course.schema.json",
    ".github/workflows/pages.yml",
    ".github/requirements.txt",
}


def settings_of(folder):
    return tomllib.loads((folder / "course.toml").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    folder = tmp_path_factory.mktemp("init") / "new" / "stats-101"
    run = statpress("init", folder)
    assert (run.returncode, run.stderr) == (0, "")
    return folder


def test_a_new_course_builds_without_a_note_and_is_right(started, tmp_path):
    course = Course(tmp_path)
    shutil.copytree(started, tmp_path, dirs_exist_ok=True)
    assert not any(document.notices for document in course.build().site.documents)
    with (started / "data" / "seedlings.csv").open() as file:
        rows = [(float(row["light"]), float(row["height"])) for row in csv.DictReader(file)]
    page = words(course.html("fitting-a-line.html"))
    assert f"{statistics.linear_regression(*zip(*rows, strict=True)).slope:.2f} cm taller" in page
    assert "made up" in page

    tables = json.loads((course.site / "statpress-build.json").read_bytes())["pages"]
    few = [map(float, row) for row in tables["fitting-a-line.html"]["tables"]["table"]["rows"]]
    printed = page.partition("The slope is ")[2].split()[0].replace("−", "-")
    slope = statistics.linear_regression(*zip(*few, strict=True)).slope
    assert float(printed) == pytest.approx(slope, abs=0.00501)


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("stats-101", "Stats 101"),
        ("été %SEED% 'ANOVA' 📈", "Été %SEED% 'ANOVA' 📈"),
        ("_", "Statistics"),
    ],
)
def test_each_course_has_its_own_title_and_seed(started, tmp_path, name, title):
    init_course(tmp_path / name)
    assert settings_of(tmp_path / name)["title"] == title
    assert settings_of(tmp_path / name)["seed"] != settings_of(started)["seed"]


def test_a_new_course_takes_the_machines_time_zone(tmp_path):
    statpress("init", tmp_path, TZ="America/Chicago")
    assert settings_of(tmp_path)["timezone"] == "America/Chicago"


def test_a_second_init_changes_nothing(started):
    before = files_of(started)
    assert "wrote" not in init_course(started)
    assert files_of(started) == before


@pytest.mark.parametrize("own", ["handouts/mine.md", "data/seedlings.csv", "course.toml"])
def test_an_authors_files_are_kept_and_get_no_sample_pages(tmp_path, own):
    course = Course(tmp_path)
    (tmp_path / "course.toml").unlink()
    course.write(own, "# mine")
    course.write(".gitignore", "/site/\n")
    said = init_course(tmp_path)
    files = files_of(tmp_path)
    assert (files[own], files[".gitignore"]) == (b"# mine", b"/site/\n")
    assert {name for name in files if ".whl" not in name} == {own, "course.toml", *PUBLISHING}
    assert "\n  /assignments/\n" in said
    assert "\n  /site/\n" not in said


def test_a_quarto_project_keeps_its_pages(course):
    (course.root / "course.toml").unlink()
    course.write("_quarto.yml", "website:\n  title: Last year's notes\n")
    course.write("page.qmd", "Still here.")
    init_course(course.root)
    assert course.text() == "Still here."


def test_a_folder_that_cant_be_made(tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(StatpressError, match="can't be started here"):
        init_course(tmp_path / "file" / "course")


@pytest.mark.skipif(not shutil.which("git"), reason="git is not on PATH")
def test_git_ignores_what_is_private_and_nothing_else(started, tmp_path):
    course = Course(shutil.copytree(started, tmp_path / "course"))
    course.page("A lesson on rosters.", "roster-bias.md")
    course.write("data/grades.csv", "A data set about grades.")
    wanted = set(files_of(course.root))
    private = ["site/a.html", "site-solutions/a.html", ".statpress/a", ".site.statpress/a.html"]
    private += ["assignments/quiz/key.pdf", "roster.csv", "data/Class Roster.xlsx", "rosters/a.csv"]
    private += ["courseid_2_participants.csv", "Quiz (Responses).xlsx", "Grades-Quiz 1.csv"]
    for name in private:
        course.write(name, "private")
    subprocess.run(["git", "init", "-q"], cwd=course.root, check=True)
    command = ["git", "ls-files", "--others", "--exclude-per-directory=.gitignore"]
    listed = subprocess.check_output(command, cwd=course.root, text=True)
    assert set(listed.splitlines()) == wanted


def test_every_library_is_pinned_as_installed(started):
    _, statpress_itself, *lines = (started / lockfile.REQUIREMENTS).read_text().splitlines()
    assert statpress_itself.startswith("statpress @ git+") or (started / statpress_itself).is_file()
    pins = dict(line.split("==") for line in lines)
    for name in ("numpy", "matplotlib", "kiwisolver", "markupsafe", "httpcore"):
        assert pins[name] == version(name)
    assert not {"statpress", "pytest", "scikit-learn"} & set(pins)


@pytest.mark.parametrize(
    ("origin", "expected"),
    [
        ({"url": "https://example.org/a/b.git"}, f"https://example.org/a/b.git@{COMMIT}"),
        (
            {"url": "https://example.org/b", "subdirectory": "tool"},
            f"https://example.org/b@{COMMIT}#subdirectory=tool",
        ),
        ({"url": "https://token@example.org/b.git"}, None),
        ({"url": "ssh://git@example.org/b.git"}, None),
        ({"url": "https://localhost/b.git"}, None),
        ({"url": "file:///somewhere/b"}, None),
    ],
)
def test_a_git_origin_is_pinned_to_its_commit_if_a_runner_can_reach_it(origin, expected):
    vcs = {"vcs": "git", "commit_id": COMMIT, "requested_revision": "main"}
    line = lockfile.git_requirement(json.dumps(origin | {"vcs_info": vcs}))
    assert (line and Requirement(line).url) == (expected and f"git+{expected}")


@pytest.mark.parametrize("note", [None, '{"url": "https://example.org/a.whl", "archive_info": {}}'])
def test_any_other_origin_gets_a_sound_wheel(tmp_path, monkeypatch, note):
    git_requirement = lockfile.git_requirement
    monkeypatch.setattr(lockfile, "git_requirement", lambda _: git_requirement(note))
    init_course(tmp_path)
    (wheel,) = tmp_path.rglob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "unpacked")
        names = set(archive.namelist())
    packed = PathDistribution(next((tmp_path / "unpacked").glob("*.dist-info")))
    assert {file.as_posix() for file in packed.files} == names
    for file in filter(lambda file: file.hash, packed.files):
        digest = base64.urlsafe_b64decode(file.hash.value + "=")
        assert digest == hashlib.sha256(file.read_binary()).digest()
    assert [point.value for point in packed.entry_points] == ["statpress.__main__:main"]
    assert {
        "statpress/cli/starter/.gitignore",
        "statpress/writers/html/theme/templates/page.html",
    } <= names
    assert not any(name.endswith(".pyc") for name in names)


NOTEBOOK = notebook(markdown("Words"))


@pytest.mark.parametrize(
    ("files", "pages"),
    [
        ({"book/_quarto.yml": "", "book/a.md": "{{ a }}", "book/b.qmd": "", "NEWS.md": ""}, "a b"),
        ({"src/_toc.yml": "root: b\nchapters: [file: a]", "src/a.md": "", "src/b.md": ""}, "b a"),
        ({"myst.yml": "project: {toc: [file: w/a.md]}", "w/a.md": "", "b.md": ""}, "w/a"),
        (
            dict.fromkeys(["a.ipynb", "w/b.ipynb", "w/b_soln.ipynb", "Answers/c.ipynb"], NOTEBOOK),
            "a w/b",
        ),
        (
            {"source/ps/a.ipynb": notebook(markdown("A", metadata={"nbgrader": {}}))}
            | dict.fromkeys(["release/ps/a.ipynb", "submitted/s1/ps/a.ipynb"], NOTEBOOK),
            "a",
        ),
    ],
)
def test_pages_that_are_there_become_the_course_where_they_are(course, files, pages):
    (course.root / "course.toml").unlink()
    for name, text in files.items():
        course.write(name, text)
    init_course(course.root)
    urls = [document.page.url for document in course.build().site.documents]
    assert " ".join(urls).replace(".html", "") == pages
    assert settings_of(course.root)["execute-dir"] == "page"
