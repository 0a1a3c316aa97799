"""Take the manual's screenshots from its own examples: `python tools/manual_screenshots.py`.

It needs the test extra, and chromium and pdftoppm on PATH.
"""

import io
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageChops, ImageOps
from playwright.sync_api import Browser, sync_playwright

DOCS = Path(__file__).parent.parent / "docs"
EXAMPLE = re.compile(r'^(`{3,})\w+ file="?([^"\n]+)"?\n(.*?)^\1$', re.M | re.S)


def course(folder: Path, name: str) -> Path:
    """Writes the example files of one page of the manual as a course."""
    root = folder / name
    files = {"course.toml": 'title = "Statistics 1"\nseed = 1\n'}
    files |= {path: text for _, path, text in EXAMPLE.findall((DOCS / name).read_text("utf-8"))}
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")
    return root


def run(root: Path, command: str) -> None:
    subprocess.run([sys.executable, "-m", "statpress", *command.split()], cwd=root, check=True)


def trimmed(png: bytes) -> Image.Image:
    """The picture without the blank space below its content."""
    image = Image.open(io.BytesIO(png)).convert("RGB")
    bottom = ImageChops.invert(image).getbbox()[3]
    return image.crop((0, 0, image.width, min(bottom + 24, image.height)))


def on_screen(browser: Browser, path: Path, slide: str = "") -> Image.Image:
    page = browser.new_page(viewport={"width": 680, "height": 382})
    page.goto(path.as_uri() + slide)
    page.add_style_tag(content=".neighbours { display: none !important }")
    page.wait_for_timeout(1000)
    return trimmed(page.screenshot(full_page=not slide))


def on_paper(*paths: Path) -> Image.Image:
    """The first page of each PDF without its foot, side by side."""
    command = ["pdftoppm", "-png", "-singlefile", "-scale-to-x", "560", "-scale-to-y", "-1"]
    pages = [trimmed(subprocess.check_output([*command, "-H", "720", path])) for path in paths]
    sheet = Image.new("RGB", (561 * len(pages) - 1, max(page.height for page in pages)), "silver")
    for number, page in enumerate(pages):
        sheet.paste("white", (561 * number, 0, 561 * number + 560, sheet.height))
        sheet.paste(page, (561 * number, 0))
    return sheet


def save(name: str, image: Image.Image) -> None:
    framed = ImageOps.expand(image, 1, "silver")
    framed.quantize(128, Image.Quantize.MAXCOVERAGE).save(
        DOCS / f"figures/{name}.png", optimize=True
    )


def take_all(folder: Path, browser: Browser) -> None:
    for name, command, file, slide in [
        ("tutorial", "build", "site/revision.html", ""),
        ("pages", "build", "site/pulse.html", ""),
        ("slides", "build", "site/lecture.html", "#/add-then-divide/0/2"),
        ("theme", "build", "site/means.html", ""),
        ("questions", "build --solutions", "site-solutions/spread.html", ""),
    ]:
        run(root := course(folder, f"{name}.md"), command)
        save(name, on_screen(browser, root / file, slide))

    run(root := folder / "tutorial.md", "build --format pdf")
    save("formats", on_paper(root / "site/revision.pdf"))

    root = course(folder, "assignments.md")
    (root / "class.csv").write_text("id\n1001\n")
    run(root, "assign quiz --roster class.csv")
    quiz = root / "assignments/quiz"
    save("assignments", on_paper(quiz / "papers/1001.pdf", quiz / "keys/1001.pdf"))

    root = course(folder, "recipes.md")
    (root / "handouts/lab.md").unlink()  # It reads the table that `init` writes.
    visits = (root / "data/visits.csv").read_text().splitlines(keepends=True)
    for lines, day in [(3, "2027-01-05"), (5, "2027-01-12")]:
        (root / "data/visits.csv").write_text("".join(visits[:lines]))
        run(root, f"build --archive --now {day}")
    save("reports", on_screen(browser, root / "site/weekly/north.html"))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        take_all(Path(scratch), chromium)
