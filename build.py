"""Builds the course in this folder. It takes the options of `statpress build`; see --help."""

import sys
from pathlib import Path

if __name__ == "__main__":
    if __spec__ and __spec__.name == "build":
        sys.exit("`python -m build` found this course's build.py. To make a wheel, run `uv build`.")
    try:
        from statpress.__main__ import main
    except ModuleNotFoundError as error:
        sys.exit(f"{error}. Install statpress first: the README gives the command.")
    main("build", course=Path(__file__).parent)
