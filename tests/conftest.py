import os
from pathlib import Path

import pytest

from tests.courses import Course


@pytest.fixture(scope="session")
def reference_data():
    """The folder of other people's data files, which are not part of this repository."""
    folder = os.environ.get("STATPRESS_REFERENCE")
    if not folder:
        pytest.skip("set STATPRESS_REFERENCE to the folder that holds the reference data/")
    return Path(folder).resolve() / "data"


@pytest.fixture
def course(tmp_path):
    """An empty course in a temporary folder."""
    return Course(tmp_path / "course")
