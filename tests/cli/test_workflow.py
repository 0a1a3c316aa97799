"""The publishing workflow: its form, its shell steps run for real, and the check that it makes."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from datetime import datetime

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from ruamel.yaml import YAML

from statpress.build.options import BuildOptions
from statpress.cli import lockfile
from statpress.cli.check_public import check_public
from statpress.cli.init import PUSHING_WORKFLOW, WORKFLOW, init_course
from statpress.errors import StatpressError
from tests.courses import REPOSITORY, files_of, statpress
from tests.servers import serving

EXERCISE = "::: exercise\nAdd.\n::: solution\nSeventeen.\n:::\n:::\n"


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not on PATH")


def workflow_of(folder):
    return YAML(typ="safe").load(folder / WORKFLOW)


@pytest.fixture
def started(tmp_path):
    init_course(tmp_path / "a course")
    return tmp_path / "a course"


class Runner:
    """Runs the build job's shell steps as GitHub does, in a new environment.

    That sees this one's libraries, so pip has only statpress to install, and needs no network.
    """

    def __init__(self, course, folder, url):
        self.course, self.summary, self.url = course, folder / "summary.md", url
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "env"], check=True)
        places = sysconfig.get_paths("venv", vars={"base": folder / "env"})
        self.libraries = folder / "env" / places["purelib"]
        (self.libraries / "outer.pth").write_text(sysconfig.get_path("purelib"))
        self.environment = os.environ | {
            "PATH": places["scripts"] + os.pathsep + os.environ["PATH"],
            "GITHUB_STEP_SUMMARY": str(self.summary),
            "PIP_NO_INDEX": "1",
        }

    def run(self, *names, private=False):
        """The named steps, by their first words. Returns the error of the one that fails."""
        self.summary.write_text("")
        values = {
            "${{ steps.pages.outputs.base_url }}": self.url,
            "${{ !github.event.repository.private }}": not private,
            None: True,
        }
        for step in workflow_of(self.course)["jobs"]["build"]["steps"]:
            if "run" in step and step["name"].startswith(names) and values[step.get("if")]:
                own = {name: values[value] for name, value in step.get("env", {}).items()}
                run = subprocess.run(
                    [shutil.which("bash"), "-e", "-c", step["run"]],
                    cwd=self.course,
                    env=self.environment | own,
                    capture_output=True,
                    encoding="utf-8",
                )
                if run.returncode:
                    return run.stderr
        return None


@needs("bash")
def test_the_shell_steps_from_a_first_deployment_to_a_withheld_solution(tmp_path, monkeypatch):
    monkeypatch.setattr(lockfile, "git_requirement", lambda _: None)
    course = tmp_path / "a course"
    init_course(course)
    with serving() as pages:
        runner = Runner(course, tmp_path, f"{pages.url}/course")
        assert runner.run("Install", "Stop", "Build", "List") is None
        assert (runner.libraries / "statpress" / "errors.py").is_file()
        assert "No earlier site" in runner.summary.read_text()
        site = files_of(course / "site")
        assert f"<loc>{pages.url}/course/</loc>".encode() in site["sitemap.xml"]
        assert not any("/." in f"/{name}" for name in site)

        pages.publish(shutil.move(course / "site", tmp_path / "published"), "/course")
        with (course / "data" / "seedlings.csv").open("a") as file:
            file.write("16,15.5\n")
        (course / "handouts" / "quiz.md").write_text(EXERCISE)
        assert "quiz.md has 1 withheld solution" in runner.run("Stop", "Build", "List")
        assert not (course / "site").exists()

        assert runner.run("Stop", "Build", "List", private=True) is None
        assert "… | 24 | 25 |" in runner.summary.read_text(encoding="utf-8")


@needs("actionlint")
def test_actionlint_accepts_the_workflows(started):
    files = [started / WORKFLOW, *(REPOSITORY / ".github" / "workflows").iterdir()]
    run = subprocess.run(["actionlint", *files], capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (0, "")


def test_triggers_and_permissions(started):
    workflow = workflow_of(started)
    build, archive, deploy = workflow["jobs"].values()
    assert set(workflow["on"]) == {"push", "schedule", "workflow_dispatch"}
    assert int(workflow["on"]["schedule"][0]["cron"].split()[0]) % 15
    assert workflow["concurrency"]["group"]
    assert workflow["permissions"] == {}
    assert build["permissions"] == {"contents": "read", "pages": "read"}
    assert deploy["permissions"] == {"pages": "write", "id-token": "write"}
    assert deploy["needs"] == ["build", "archive"]
    assert archive["permissions"] == {"contents": "write"} and "python" not in str(archive)
    assert not any("run" in step for step in deploy["steps"])
    assert not any("${{" in step.get("run", "") for step in build["steps"])
    assert build["steps"][1]["with"]["python-version"] == sysconfig.get_python_version()


@pytest.mark.parametrize(("site", "name"), [("", WORKFLOW), ("owner/site", PUSHING_WORKFLOW)])
def test_a_run_builds_the_latest_commit_with_its_large_files(tmp_path, site, name):
    # Without a ref, a queued run would miss the last run's copies, and fail to commit its own.
    init_course(tmp_path, site)
    checkout = YAML(typ="safe").load(tmp_path / name)["jobs"]["build"]["steps"][0]["with"]
    assert checkout == {"ref": "${{ github.ref }}", "lfs": True, "persist-credentials": False}


@pytest.mark.parametrize(("site", "name"), [("", WORKFLOW), ("owner/site", PUSHING_WORKFLOW)])
@pytest.mark.parametrize(
    ("here", "zone"),
    [("America/Chicago", "America/Chicago"), ("UTC", "Etc/UTC"), (None, "Etc/UTC")],
)
def test_the_daily_run_is_in_the_authors_morning(tmp_path, monkeypatch, site, name, here, zone):
    monkeypatch.setattr("statpress.cli.init.machine_timezone", lambda: here)
    init_course(tmp_path, site)
    schedule = YAML(typ="safe").load(tmp_path / name)["on"]["schedule"]
    assert schedule == [{"cron": "37 5 * * *", "timezone": zone}]


def test_this_repository_publishes_as_a_course_does(started):
    ours, theirs = workflow_of(REPOSITORY), workflow_of(started)
    for workflow in (ours, theirs):
        del workflow["jobs"]["build"]["steps"][1]["with"]["python-version"]
        del workflow["on"]["schedule"][0]["timezone"]
    assert ours == theirs


def test_this_repository_pins_every_dependency():
    _, itself, *lines = (REPOSITORY / lockfile.REQUIREMENTS).read_text().splitlines()
    pins = dict(line.split("==") for line in lines)
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert itself == "."
    for need in map(Requirement, project["dependencies"]):
        pin = pins.get(canonicalize_name(need.name))
        assert pin and pin in need.specifier, "docs/publishing.md says how to renew the pins"


def check(course, **options):
    return check_public(BuildOptions(course=course.root, now=datetime(2030, 6, 1), **options))


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        (EXERCISE, "has 1 withheld solution"),
        ("---\nsolutions-after: 2030-06-02T09:00\n---\n" + EXERCISE, "has 1 withheld solution"),
        ("---\nsolutions-after: 2030-06-01\n---\n" + EXERCISE, "has 1 withheld solution"),
        ('::: {.content-visible when-profile="solutions"}\nSeventeen.\n:::', "has 1 withheld"),
        ("---\ndraft: true\n---\nSeventeen.", "is a draft"),
        ("---\nrelease: 2030-06-02T09:00\n---\nSeventeen.", "is not yet released"),
    ],
)
def test_whatever_is_withheld_stops_a_public_repository_unless_intended(course, page, reason):
    course.settings('timezone = "UTC"')
    course.page(page)
    with pytest.raises(StatpressError) as caught:
        check(course)
    assert f"handouts/page.md {reason}" in str(caught.value)
    assert "public-solutions = true" in caught.value.hint
    assert "Seventeen" not in str(caught.value)
    course.settings("public-solutions = true")
    assert "may be public" in check(course)


@pytest.mark.parametrize(
    "front", ["solutions: show", "solutions-after: 2030-05-31T09:00\nrelease: 2030-05-01T09:00"]
)
def test_what_the_site_shows_anyway_stops_nothing(course, front):
    course.settings('timezone = "UTC"')
    course.page(f"---\n{front}\n---\n{EXERCISE}\n```{{python}}\nraise SystemExit\n```")
    assert "withholds nothing" in check(course)


@needs("bash")
@needs("actionlint")
def test_the_workflow_that_pushes_to_another_repository(tmp_path):
    course, site = tmp_path / "course", tmp_path / "github/owner/site.git"
    assert (
        PUSHING_WORKFLOW in init_course(course, "owner/site") and not (course / WORKFLOW).exists()
    )
    assert subprocess.run(["actionlint", course / PUSHING_WORKFLOW]).returncode == 0
    build, _, push = YAML(typ="safe").load(course / PUSHING_WORKFLOW)["jobs"].values()
    assert "secrets." not in str(build) and build["steps"][0]["with"]["lfs"]
    assert "checkout" not in str(push) and "statpress" not in str(push)

    subprocess.run(["git", "init", "--bare", site], check=True)
    # Both of GitHub's addresses lead to the local folder.
    (tmp_path / "config").write_text(
        f'[url "{tmp_path}/github/"]\n'
        "insteadOf = https://github.com/\ninsteadOf = git@github.com:\n"
    )
    for word in ("First", "Second"):
        (course / "handouts/index.md").write_text(word)
        (temporary := tmp_path / word).mkdir()
        environment = os.environ | {
            "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
            "GIT_CONFIG_GLOBAL": str(tmp_path / "config"),
            "GIT_ALLOW_PROTOCOL": "file",
            "RUNNER_TEMP": str(temporary),
            "SITE": "owner/site",
        }
        for step, folder in [
            (build["steps"][-4], course),
            (push["steps"][-1], temporary / "commit"),
        ]:
            subprocess.run(["bash", "-ec", step["run"]], cwd=folder, env=environment, check=True)
        assert word.encode() in subprocess.check_output(
            ["git", "-C", site, "show", "gh-pages:index.html"]
        )


@needs("bash")
def test_new_dated_copies_are_committed_by_a_job_of_their_own(started, tmp_path):
    def shell(script, folder):
        names = {"RUNNER_TEMP": tmp_path, "GITHUB_OUTPUT": tmp_path / "output"}
        environment = os.environ | names | {"GITHUB_WORKSPACE": folder}
        return subprocess.check_output(["bash", "-ec", script], cwd=folder, env=environment)

    jobs = workflow_of(started)["jobs"]
    pack, commit = jobs["build"]["steps"][-2]["run"], jobs["archive"]["steps"][-1]["run"]
    (started / "handouts/index.md").write_text("---\narchive: true\n---\n{{ 1 + 1 }}")
    shell(
        "git init; git add .; git -c user.name=T -c user.email=t@example.org commit -m A", started
    )
    shell("git clone --bare 'a course' origin.git; git clone origin.git second", tmp_path)
    shell(pack, started)
    assert not (tmp_path / "output").exists()
    statpress("build", "--archive", "--now", "2027-01-04", cwd=started)
    shell(pack, started)
    assert (tmp_path / "output").read_text() == "found=true\n"
    shell(commit, tmp_path / "second")
    committed = shell("git show --name-only --format=", tmp_path / "origin.git").split()
    assert committed == [b"archive/index/2027-01-04.html", b"archive/index/2027-01-04.json"]
