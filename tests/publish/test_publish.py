"""`statpress publish`, against local bare repositories."""

import subprocess

import pytest

from statpress.build.options import BuildOptions
from statpress.errors import BuildError, StatpressError
from statpress.publish.pipeline import publish
from tests.courses import Course, files_of

EXERCISE = "It is {{ %d }}.\n\n::: exercise\nAdd.\n\n::: solution\nSeventeen.\n:::\n:::\n"


def git(folder, *arguments):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
    return subprocess.check_output(["git", "-C", folder, *identity, *arguments])


class Remote:
    def __init__(self, folder):
        self.path, self.clone = folder / "site.git", Course(folder / "clone")
        git(folder, "init", "--bare", self.path)
        (self.clone.root / "course.toml").unlink()
        git(self.clone.root, "init")

    def commit(self, files):
        for name, content in files.items():
            self.clone.write(name, content)
        git(self.clone.root, "add", "--all")
        git(self.clone.root, "commit", "--message", "By hand")
        git(self.clone.root, "push", "--force", self.path, "HEAD:refs/heads/gh-pages")

    def files(self):
        names = git(self.path, "ls-tree", "-r", "-z", "--name-only", "gh-pages").decode()
        return {n: git(self.path, "show", f"gh-pages:{n}") for n in names.split("\0")[:-1]}

    def refs(self):
        return git(self.path, "for-each-ref")

    def publish(self, course, meanwhile=lambda: None, **options):
        def build(chosen):
            course.build(output=chosen.output, cache=chosen.cache, solutions=chosen.solutions)
            meanwhile()

        said, given = [], BuildOptions(course=course.root, solutions=True)
        publish(given, str(self.path), "gh-pages", build, said.append, **options)
        return "\n".join(said)


@pytest.fixture
def remote(tmp_path):
    return Remote(tmp_path)


def test_the_command_pushes_the_students_site_and_nothing_else(course, remote, tmp_path):
    course.page(EXERCISE % 1 + "\n[Data](é.csv)")
    course.write("handouts/é.csv", b"a\r\n1\r\n")
    (tmp_path / "ignored").write_text("*.html\n")
    settings = f"[core]\nautocrlf = true\nexcludesFile = {tmp_path.as_posix()}/ignored\n"
    (tmp_path / "config").write_text(settings + "[commit]\ngpgsign = true\n")
    git(course.root, "init")
    git(course.root, "remote", "add", "site", "../site.git")
    assert course.run("publish", "--remote", "site", "--now", "2099-01-01").returncode == 2
    done = course.run("publish", "--remote", "site", GIT_CONFIG_GLOBAL=tmp_path / "config")
    assert "first version" in done.stdout and "Published to" in done.stdout, done.stderr
    assert not course.site.exists()
    course.build()
    assert remote.files() == files_of(course.site) | {".nojekyll": b""}


def test_a_withdrawn_solution_leaves_the_history_and_the_owners_files_stay(course, remote):
    own = {"README.md": b"Read", "LICENSE": b"Free", "CNAME": b"example.org"}
    remote.commit(own)
    course.page("---\nsolutions: show\n---\n" + EXERCISE % 1)
    remote.publish(course)
    assert b"Seventeen" in remote.files()["page.html"]
    course.page(EXERCISE % 2)
    before = remote.refs()
    assert "It is …: 1 → 2" in remote.publish(course, dry_run=True) and remote.refs() == before
    remote.publish(course)
    assert b"Seventeen" not in git(remote.path, "log", "--all", "--patch", "--text")
    assert git(remote.path, "rev-list", "--all", "--count") == b"1\n"
    assert own.items() <= remote.files().items()
    before = remote.refs()
    assert "already" in remote.publish(course) and remote.refs() == before


@pytest.mark.parametrize("name", ["course.toml", "index.html", "docs/README.md", "README.Rmd"])
def test_a_branch_with_other_files_is_refused(course, remote, name):
    remote.commit({"README.md": "Read", name: "Mine"})
    before = remote.refs()
    course.page("Text")
    with pytest.raises(StatpressError, match=f"holds {name}, which statpress didn't write"):
        remote.publish(course)
    assert remote.refs() == before


@pytest.mark.parametrize("is_new", [True, False])
def test_a_push_made_meanwhile_is_not_lost(course, remote, is_new):
    if not is_new:
        remote.commit({"README.md": "One"})
    course.page("Text")
    with pytest.raises(StatpressError, match="someone else has pushed meanwhile"):
        remote.publish(course, lambda: remote.commit({"README.md": "Two"}))
    assert remote.files() == {"README.md": b"Two"}


def test_a_failed_build_pushes_nothing(course, remote):
    course.page("{{ 1 / 0 }}")
    with pytest.raises(BuildError):
        remote.publish(course)
    assert remote.refs() == b""


@pytest.mark.parametrize(
    "address", ["absent.git", "--upload-pack=touch made", "file://me:hush@/no"]
)
def test_a_remote_that_cant_be_read_is_an_error(course, address):
    course.page("Text")
    done = course.run("publish", f"--remote={address}")
    assert done.returncode == 1 and "this can't be read" in done.stderr
    assert "hush" not in done.stderr and not (course.root / "made").exists()
