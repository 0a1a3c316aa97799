import gzip
import io
import re
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

PAGES = [
    "index",
    "sampling",
    "ridge",
    "cross-validation",
    "density",
    "inference",
    "assignment",
    "quiz",
    "404",
]
OTHERS = ["index", "unit/everything", "unit/everything.standalone"]
UNFOLD = "document.querySelectorAll('details').forEach(fold => fold.open = true)"
WCAG_21_AA = {
    "runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "best-practice"],
    "resultTypes": ["violations"],
    "preload": False,
}


@pytest.fixture(params=[*(("sample", n) for n in PAGES), *(("other", n) for n in OTHERS)], ids=str)
def where(request, sample_site, other_site):
    site, name = request.param
    return {"sample": sample_site, "other": other_site}[site], f"{name}.html"


@pytest.mark.parametrize(("scheme", "width"), [("light", 1360), ("dark", 360)])
def test_axe_finds_no_violation_and_nothing_overflows(visit, where, node_modules, scheme, width):
    page = visit(*where, color_scheme=scheme, width=width, disk=scheme == "dark")
    # The figures' tables are all alike, and checking every cell's contrast is slow.
    page.evaluate(
        "document.querySelectorAll('.numbers').forEach((fold, index) => index && fold.remove())"
    )
    page.evaluate(UNFOLD)
    page.evaluate((node_modules / "axe-core" / "axe.min.js").read_text(encoding="utf-8"))
    found = page.evaluate("rules => axe.run(rules).then(result => result.violations)", WCAG_21_AA)
    assert [(rule["id"], rule["nodes"][0]["html"][:200]) for rule in found] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_every_page_is_valid_html(sample_site, other_site, node_modules):
    if not shutil.which("java"):
        pytest.skip("put java on PATH")
    checker = ["java", "-jar", node_modules / "vnu-jar/build/dist/vnu.jar", "--errors-only"]
    # The checker doesn't know this property of SVG.
    checker += ["--filterpattern", ".*vector-effect.*"]
    done = subprocess.run(
        [*checker, "--skip-non-html", sample_site, other_site], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("name", PAGES[1:5])
def test_on_a_phone_a_handout_is_light_legible_and_still(visit, sample_site, name):
    page = visit(sample_site, f"{name}.html", width=360)
    weight = sum(
        len(gzip.compress((sample_site / file).read_bytes())) for file in set(page.requested)
    )
    assert weight < 300_000
    assert not any("search" in file for file in page.requested)

    smallest = page.evaluate("""Math.min(...[...document.querySelectorAll("svg text")].map(
        text => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a))""")
    assert smallest >= 10

    boxes = "[...document.querySelectorAll('figure')].map(figure => figure.offsetHeight)"
    before = page.evaluate(boxes)
    for slider in page.locator("input[type=range]").all():
        slider.press("End")
    assert page.evaluate(boxes) == before


@pytest.mark.parametrize("width", [360, 1360])
def test_a_figure_has_its_full_size_before_scripts_and_fonts_arrive(visit, sample_site, width):
    page = visit(sample_site, "ridge.html", width=width)
    sizes = "[...document.querySelectorAll('.panel svg')].map(svg => svg.clientHeight)"
    loaded = page.evaluate(sizes)
    page.route(re.compile(r"\.(woff2|js)"), lambda route: route.fulfill(body=""))
    page.reload()
    assert len(loaded) > 8 and page.evaluate(sizes) == loaded


def test_the_first_key_press_offers_to_skip_to_the_text(visit, sample_site):
    page = visit(sample_site, "ridge.html")
    page.keyboard.press("Tab")
    assert page.locator(":focus").inner_text() == "Skip to the text"
    assert page.locator(":focus").bounding_box()["y"] >= 0
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    assert page.locator("main :focus").count() == 1


def test_figures_follow_the_theme_which_a_reader_can_switch(visit, sample_site):
    page = visit(sample_site, "density.html", color_scheme="light")
    fill = "getComputedStyle(document.querySelector('.panel text[style*=ink]')).fill"
    assert page.evaluate(fill) == "rgb(35, 39, 46)"
    page.get_by_label("Light or dark").click()
    page.reload()
    assert page.evaluate(fill) == "rgb(228, 230, 234)"


@pytest.mark.parametrize("scripts", [True, False])
def test_print_shows_what_was_folded(visit, other_site, scripts):
    page = visit(other_site, "unit/everything.html", java_script_enabled=scripts, width=720)
    page.emulate_media(media="print")
    assert (
        page.get_by_text("Folded.").is_visible() and page.locator(".solution p").first.is_visible()
    )
    right = max(
        box.bounding_box()["x"] + box.bounding_box()["width"]
        for box in page.locator("samp, td").all()
    )
    assert right <= 720


BLACK_SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="60" height="30"><text y="20">Logo</text></svg>'
)
OWN_COLOURS = f"""
An ![image](black.svg) in a line, and <span class="case" style="color: navy">navy words</span>.

<div class="case" style="background: #eef">A pale box</div>
<div style="background: navy"><span class="case" style="color: white">A dark box</span></div>
<div>{BLACK_SVG}</div>

```{{python}}
import matplotlib.pyplot as plt, pandas as pd
plt.bar([1, 2], [3, 4], color="k"); plt.title("Counts", color="black"); plt.show()
plt.imshow([[9, 1]], cmap="Blues"); plt.axis("off")
plt.text(0, 0, "nine", color="white"); plt.text(1, 0, "one"); plt.show()
plt.pie([1], autopct="all", colors=["#c98a00"]); plt.show()
plt.plot([1, 2]); plt.title("Navy", color="navy"); plt.show()
pd.DataFrame({{"a": [1, 5]}}).style.highlight_max()
```
"""


def contrast(png):
    """WCAG's ratio between the lightest and the darkest pixel of a screenshot."""
    shades = np.asarray(Image.open(io.BytesIO(png)).convert("RGB")) / 255
    luminance = ((shades + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722]
    return (luminance.max() + 0.05) / (luminance.min() + 0.05)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_whatever_has_its_own_colours_can_be_read(visit, course, scheme):
    course.settings('[theme]\nlogo = "handouts/black.svg"')
    course.page(BLACK_SVG, "black.svg")
    course.page(OWN_COLOURS)
    page = visit(course.build().output.path, "page.html", color_scheme=scheme, disk=True)
    parts = page.locator(".case, img, article td, article text:text-matches('[a-z]')").all()
    assert len(parts) == 13
    for part in parts:
        part.scroll_into_view_if_needed()
        box = part.bounding_box()
        # Without the edge, where the page around a white patch would count as contrast.
        inner = {name: box[name] + (3 if name in "xy" else -6) for name in box}
        assert contrast(page.screenshot(clip=inner)) > 4.5, part.evaluate("e => e.outerHTML")


def test_a_figures_numbers_follow_its_slider_and_its_button(visit, sample_site):
    page = visit(sample_site, "ridge.html")
    numbers = page.locator("#fig-slider + .numbers")
    numbers.locator("summary").click()
    page.locator("#fig-slider input").press("End")
    # A penalty of 100 leaves 7 / 107 of the least-squares slope, 0.2113.
    assert re.search(r"This penalty\s+100\s+0.0138", numbers.inner_text())
    assert "(Penalty λ 100)" in numbers.inner_text() and "0.1643" not in numbers.inner_text()

    page = visit(sample_site, "sampling.html")
    numbers = page.locator("#fig-lines + .numbers")
    numbers.locator("summary").click()
    assert "53.72" in numbers.inner_text()
    page.locator("#fig-lines button").click()
    assert "53.72" not in numbers.inner_text() and numbers.locator("table:visible").count() == 3
