import os

# Before NumPy is imported. Its threads would spin against those of the other test processes.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
# Otherwise each of the many processes that the tests start would compile statpress again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

import shutil
from pathlib import Path

import pytest
from filelock import FileLock

from tests.courses import REPOSITORY, Course, build_sample


@pytest.fixture(scope="session")
def reference_data():
    """The folder of other people's data files, which are not part of this repository."""
    folder = os.environ.get("STATPRESS_REFERENCE")
    if not folder:
        pytest.skip("set STATPRESS_REFERENCE to the folder that holds the reference data/")
    return Path(folder).resolve() / "data"


@pytest.fixture(scope="session")
def node_modules():
    folder = REPOSITORY / ".ci" / "node_modules"
    if not folder.is_dir():
        pytest.skip("run `npm install --prefix .ci` for axe-core, vnu and CommonMark's examples")
    return folder


@pytest.fixture(scope="session")
def pandoc():
    if not shutil.which("pandoc"):
        pytest.skip("put pandoc on PATH")


@pytest.fixture
def course(tmp_path):
    """An empty course in a temporary folder."""
    return Course(tmp_path / "course")


@pytest.fixture(scope="session")
def sample_site(tmp_path_factory):
    """The sample course in every format, built once however many processes run the tests."""
    folder = tmp_path_factory.getbasetemp()
    site = (folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder) / "sample-site"
    with FileLock(site.with_suffix(".lock")):
        if not site.exists():
            build_sample(site, "--no-cache")
    return site
