"""The examples of the manual. A fence with `file=` is a file; `shows=` is text on a page."""

import json
import os
import re
import runpy
import subprocess
import sysconfig
import tomllib
from dataclasses import fields

import jsonschema
import pytest

from statpress.cli.commands import cli
from statpress.cli.init import init_course
from statpress.course.settings import Settings
from statpress.document.nodes import CellOptions
from statpress.document.page import FrontMatter
from tests.courses import REPOSITORY, words

DOCS = REPOSITORY / "docs"
EXAMPLE = re.compile(r'^(`{3,})\w+ (file|shows)="?([^"\n]+)"?\n(.*?)^\1$', re.M | re.S)


def manual(name):
    return (DOCS / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "name", [p.name for p in sorted(DOCS.glob("*.md")) if EXAMPLE.search(manual(p.name))]
)
def test_the_examples_build_and_show_what_the_manual_says(course, name):
    if name in ("tutorial.md", "recipes.md"):
        (course.root / "course.toml").unlink()
        init_course(course.root)
    examples = EXAMPLE.findall(manual(name))
    for _, kind, path, text in examples:
        if kind == "file":
            course.write(path, text)
    for solutions in (True, False):
        report = course.build(solutions=solutions)
    assert len(report.site.documents) >= sum(
        bool(re.match(r"handouts/[a-z]", e[2])) for e in examples
    )
    for _, kind, path, text in examples:
        if kind == "shows":
            assert " ".join(text.split()) in words(course.html(path))


@pytest.mark.parametrize(
    "recipe",
    re.split(r"\n## (?=A |Homework|Publishing)", manual("recipes.md"))[1:],
    ids=lambda text: text[:12],
)
def test_each_recipe_makes_what_it_says(course, recipe):
    (course.root / "course.toml").unlink()
    init_course(course.root)
    for _, _, path, text in EXAMPLE.findall(recipe):
        course.write(path, text)
    steps = re.findall(r"(?s)```sh makes=(\S+)\n(.*?)```", recipe)
    assert steps
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    for made, commands in steps:
        for command in commands.splitlines():
            subprocess.run(
                command.split(), cwd=course.root, env=os.environ | {"PATH": path}, check=True
            )
        assert (course.root / made).stat().st_size


def test_the_generated_pages_are_current():
    for name, text in runpy.run_path(REPOSITORY / "tools/reference.py")["generated"]().items():
        assert manual(name) == text, "run python tools/reference.py"


def test_the_schema_takes_the_sample_course_and_refuses_slips():
    validator = jsonschema.Draft7Validator(json.loads(manual("course.schema.json")))
    validator.validate(tomllib.loads((REPOSITORY / "course.toml").read_text(encoding="utf-8")))
    assert validator.is_valid({"formats": "pdf", "execute-dir": "page"})
    for slip in (
        {"titel": "A"},
        {"paper": "a5"},
        {"profiles": {"a": {"theme": {"colour": "navy"}}}},
    ):
        assert not validator.is_valid(slip)


@pytest.mark.parametrize(
    ("schema", "name"),
    [(Settings, "settings.md"), (FrontMatter, "pages.md"), (CellOptions, "pages.md")],
)
def test_every_setting_is_in_the_manual(schema, name):
    keys = {field.name.replace("_", "-") for field in fields(schema)} - {"cells"}
    assert {key for key in keys if not re.search(rf"`\[?{key}[`\].]", manual(name))} == set()


def test_every_command_and_option_is_in_the_manual():
    whole = "".join(manual(path.name) for path in DOCS.glob("*.md"))
    for name, command in cli.commands.items():
        assert f"statpress {name}" in manual("settings.md")
        assert all(option in whole for p in command.params for option in p.opts if option[0] == "-")


@pytest.mark.parametrize(
    "path", [REPOSITORY / "README.md", *sorted(DOCS.glob("*.md"))], ids=lambda path: path.name
)
def test_links_lead_somewhere(path):
    prose = re.sub(r"(?ms)^(`{3,}).*?^\1$|`[^`\n]*`", "", path.read_text(encoding="utf-8"))
    for target, fragment in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        if fragment:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text(encoding="utf-8"))
            assert fragment in [
                re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
            ]
