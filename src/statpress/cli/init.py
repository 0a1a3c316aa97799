"""`statpress init`: a small working course, and the files that publish it."""

import json
import os
import re
import secrets
import sys
from pathlib import Path

from statpress.cli import json_schema
from statpress.cli.existing_pages import ExistingPages, existing_pages
from statpress.cli.lockfile import REQUIREMENTS, pinned_files
from statpress.course.folder import SOURCE_FOLDERS
from statpress.course.settings import FILE, machine_timezone
from statpress.errors import SourceLocation, StatpressError
from statpress.support.archives import package_files

STARTER = Path(__file__).parent / "starter"
WORKFLOW = ".github/workflows/pages.yml"
PUSHING_WORKFLOW = ".github/workflows/publish.yml"
IGNORED = ".gitignore"


def init_course(folder: Path, site: str = "") -> str:
    """Writes the starter's missing files, and returns what to tell the author.

    `site` names the repository that the site is pushed to, if it isn't the course's own.
    """
    if site and not re.fullmatch(r"[\w-]+/[\w.-]+", site, re.ASCII):
        raise StatpressError(f"{site!r} is not a repository's name", "write it as OWNER/NAME")
    try:
        imported = existing_pages(folder)
        files = _files(folder, imported, site)
        kept = [name for name in files if os.path.lexists(folder / name)]
        written = {name: content for name, content in files.items() if name not in kept}
        for name, content in written.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("xb") as file:
                file.write(content)
        unignored = _unignored(folder / IGNORED, files[IGNORED])
    except OSError as error:
        cause = f"the course can't be started here: {error.strerror}"
        hint = "choose a folder that you can write to, then run this again"
        raise StatpressError(cause, hint, SourceLocation(str(error.filename or folder))) from None

    lines = [f"wrote {name}" for name in written] + [f"kept your {name}" for name in kept]
    if (
        imported
        and FILE in kept
        and "execute-dir" not in (folder / FILE).read_text(errors="replace")
    ):
        lines += [
            "",
            f"To build these pages as their own tool does, put this at the top of {FILE}:",
        ]
        lines += [
            f"  {line}" for line in imported.settings.splitlines() if not line.startswith("#")
        ]
    elif imported and FILE in written:
        lines += ["", f"Your pages stay where they are, and {FILE} says how they are read."]
    if unignored:
        lines += ["", f"Add these to your {IGNORED}, so that no key or roster is committed:"]
        lines += [f"  {pattern}" for pattern in unignored]
    where = f'"{folder}"' if re.search(r"[^\w./\\:-]", str(folder)) else folder
    lines += [
        "",
        f"Preview the course as you edit:  statpress serve {where}",
        f"Build its site:                  statpress build {where}",
        f"To publish, follow the steps at the top of {PUSHING_WORKFLOW}."
        if PUSHING_WORKFLOW in files
        else "To publish, push it to GitHub, and under Settings > Pages choose GitHub Actions.",
    ]
    if site and (folder / WORKFLOW).exists():
        lines.append(f"Delete {WORKFLOW}, which publishes from this repository itself.")
    return "\n".join(lines)


def _files(folder: Path, imported: ExistingPages | None, site: str) -> dict[str, bytes]:
    files = dict(package_files(STARTER))
    sample = [name for name in files if name.partition("/")[0] in SOURCE_FOLDERS]
    if imported or _has_a_course(folder) or any(os.path.lexists(folder / name) for name in sample):
        files = {name: content for name, content in files.items() if name not in sample}
    workflow = PUSHING_WORKFLOW if site or (folder / PUSHING_WORKFLOW).exists() else WORKFLOW
    if workflow == PUSHING_WORKFLOW:
        del files[WORKFLOW]
        files[workflow] = STARTER.with_name("publish.yml").read_bytes()
    zone = machine_timezone() or ""
    blanks = {
        "SITE": site,
        "TITLE": json.dumps((imported and imported.title) or _title(folder), ensure_ascii=False),
        # Whoever knows the seed can work out every student's paper.
        "SEED": str(secrets.randbits(63)),
        "TIMEZONE": json.dumps(zone),
        # A workflow's schedule takes only a name with a region.
        "ZONE": json.dumps(zone if "/" in zone else "Etc/UTC"),
        "PYTHON": f"{sys.version_info.major}.{sys.version_info.minor}",
    }
    for name in (FILE, workflow):
        text = re.sub(r"%([A-Z]+)%", lambda blank: blanks[blank[1]], files[name].decode())
        files[name] = text.encode()
    files[FILE] = (
        files[FILE].replace(b"\n\n", f"\n\n{imported.settings}\n".encode(), 1)
        if imported
        else files[FILE]
    )
    files[json_schema.FILE] = json_schema.json_schema()
    # A wheel that the author's own requirements don't name would only be litter.
    return files | ({REQUIREMENTS: b""} if (folder / REQUIREMENTS).exists() else pinned_files())


def _has_a_course(folder: Path) -> bool:
    """Whether the folder holds an author's own course, which sample pages must stay out of."""
    return (folder / FILE).exists() or any((folder / "handouts").glob("[!.]*"))


def _title(folder: Path) -> str:
    name = "".join(filter(str.isprintable, folder.resolve().name))
    words = " ".join(re.split(r"[-_\s]+", name)).strip()
    return words[:1].upper() + words[1:] or "Statistics"


def _unignored(path: Path, ours: bytes) -> list[str]:
    present = path.read_bytes().split()
    patterns = [line for line in ours.splitlines() if line and not line.startswith(b"#")]
    return [pattern.decode() for pattern in patterns if pattern not in present]
