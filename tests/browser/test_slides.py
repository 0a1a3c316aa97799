"""Decks in Chromium: keys, controls, the speaker view, fitting and access."""

import gzip

import pytest

from tests.browser.test_access import WCAG_21_AA
from tests.courses import Course
from tests.pdfs import png

LECTURE = "ridge-lecture.html"
DECK = """
---
title: Every kind of slide
format: slides
footer: A [footer](page.md)
logo: tall.png
---
## Steps
One[^n]

. . .

Two

::: solution
Three
:::
::: notes
Say $x^2$ aloud.
:::

[^n]: A note.

## Slider
```{python}
#| fig-alt: A line.
import matplotlib.pyplot as plt, pandas as pd, statpress as sp

def line(k):
    figure, axes = plt.subplots()
    axes.plot([0, k])
    return figure, f"Slope {k}"

sp.slider(line, [1, 2, 3], label="Slope")
```

## Tabs
::: panel-tabset
### Short
Little
### Tall
![Tall](tall.png)
:::

## Lines
```{.python code-line-numbers="1|2"}
first = 1
second = 2
```

## Table {background-color="#123"}
```{python}
pd.DataFrame([[1234.5] * 8] * 9)
```

## Scrolls {.scrollable}
ITEMS

## Crowded
ITEMS
""".replace("ITEMS", "\n".join(["- An item"] * 30))

# For each slide with all its steps taken: how far anything passes its room, and the type's sizes.
MEASURE = """async () => {
  await Promise.all([...document.fonts].map((font) => font.load()));
  return Reveal.getSlides().map((slide, index) => {
    Reveal.slide(index, 0, 99);
    const article = slide.querySelector("article");
    const room = article.parentElement.getBoundingClientRect();
    const parts = [...article.querySelectorAll("p, li, img, table, pre, math, input, svg[role]")]
      .map((part) => part.getBoundingClientRect()).filter((box) => box.width);
    const labels = [...article.querySelectorAll("svg text")].filter((text) => text.getBBox().width)
      .map((text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a);
    return {
      id: slide.id,
      over: Math.max(room.bottom - innerHeight,
        ...parts.flatMap((box) => [box.bottom - room.bottom, box.right - room.right])),
      text: 16 * article.getBoundingClientRect().width / article.offsetWidth / Reveal.getScale(),
      label: Math.min(99, ...labels) / Reveal.getScale(),
    };
  });
}"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("deck"))
    course.write("handouts/tall.png", png("red", (300, 2000)))
    course.page(DECK)
    return course.build(solutions=True, formats=("html", "standalone"))


@pytest.fixture
def present(visit, built):
    def open_deck(name="page.html", site=None, size=(1280, 720), **options):
        page = visit(site or built.output.path, name, **options)
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.wait_for_function("Reveal.isReady()")
        page.evaluate("new Promise(requestAnimationFrame)")
        return page

    return open_deck


def current(page):
    return page.evaluate("Reveal.getCurrentSlide().id")


def test_keys_take_steps_and_each_slide_has_an_address(present):
    page = present("page.html#/steps")
    for key, text in [("PageDown", "Two"), ("Space", "Three")]:
        assert not page.get_by_text(text, exact=True).is_visible()
        page.keyboard.press(key)
        page.get_by_text(text, exact=True).wait_for()
    assert not page.locator("aside.notes").is_visible()
    page.keyboard.press("ArrowRight")
    page.wait_for_url("**#/slider")
    page.keyboard.press("o")
    page.get_by_role("heading", name="Tabs", include_hidden=True).wait_for()
    page.locator("#tabs").click()
    page.wait_for_url("**#/tabs")


def test_a_swipe_turns_the_page(present):
    page = present("page.html#/tabs", has_touch=True)
    session = page.context.new_cdp_session(page)
    for kind, places in [("Start", [900]), ("Move", [700]), ("Move", [500]), ("End", [])]:
        points = [{"x": x, "y": 60} for x in places]
        session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    page.wait_for_url("**#/lines")


def test_in_one_file_controls_keep_the_arrows_but_not_a_clickers_keys(present):
    page = present("page.standalone.html#/slider", disk=True)
    page.locator("input[type=range]").press("ArrowRight")
    assert (current(page), page.inner_text(".readout")) == ("slider", "Slope 2")
    page.keyboard.press("PageDown")
    assert (current(page), page.input_value("input[type=range]")) == ("tabs", "1")
    page.get_by_role("tab", name="Short").press("ArrowRight")
    assert current(page) == "tabs" and page.get_by_alt_text("Tall").is_visible()
    page.keyboard.press("PageDown")
    for expected in ("first = 1", "second = 2"):
        assert page.inner_text(".line.marked").strip() == expected
        page.keyboard.press("ArrowRight")
    assert page.requested == ["page.standalone.html"]


@pytest.mark.parametrize(("name", "disk"), [("page.html", False), ("page.standalone.html", True)])
def test_the_speaker_view_has_the_notes_and_works_the_audiences_slider(present, name, disk):
    page = present(f"{name}#/steps", disk=disk)
    shown = "#current-slide iframe"
    with page.expect_popup() as popup:
        page.keyboard.press("s")
    speaker = popup.value
    speaker.locator(".speaker-controls-notes math").wait_for()
    speaker.frame_locator(shown).locator("#steps.present").wait_for()
    assert current(page) == "steps"
    page.evaluate("Reveal.slide(2)")
    speaker.frame_locator(shown).locator(".present input").press("End")
    page.get_by_text("Slope 3", exact=True).wait_for()


@pytest.mark.parametrize("size", [(1280, 720), (1024, 768)])
def test_only_a_scrollable_slide_runs_on_and_the_build_names_the_illegible(present, built, size):
    found = present(size=size).evaluate(MEASURE)
    assert [slide["id"] for slide in found if slide["over"] > 3] == ["scrolls"]
    assert [slide["id"] for slide in found if slide["text"] < 19.9] == ["crowded"]
    assert [n.cause for n in built.site.notices] == [
        "slide 8, “Crowded”, can't fit at a legible size"
    ]


@pytest.mark.parametrize("size", [(1280, 720), (1024, 768)])
def test_the_sample_lecture_is_light_and_reads_from_the_back(present, sample_site, size):
    page = present(LECTURE, sample_site, size)
    page.evaluate("Reveal.getSlides().forEach((_, index) => Reveal.slide(index))")
    page.evaluate("document.fonts.ready")
    files = [(sample_site / name).read_bytes() for name in set(page.requested)]
    assert sum(len(gzip.compress(file)) for file in files) < 250_000
    found = page.evaluate(MEASURE)
    assert [s for s in found if s["over"] > 3 or s["text"] < 28 or s["label"] < 18] == []

    page.evaluate("Reveal.slide(2)")
    before = page.inner_text(".present .readout")
    page.get_by_role("button", name="Draw another sample").press("Space")
    assert page.evaluate("Reveal.getIndices().h") == 2
    assert page.inner_text(".present .readout") != before


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_violation_on_any_slide(present, sample_site, node_modules, scheme):
    for name, site in [("page.html", None), (LECTURE, sample_site)]:
        page = present(name, site, color_scheme=scheme)
        page.add_style_tag(content="* { transition: none !important }")
        page.evaluate((node_modules / "axe-core" / "axe.min.js").read_text(encoding="utf-8"))
        for index in range(page.evaluate("Reveal.getTotalSlides()")):
            page.evaluate("index => Reveal.slide(index, 0, 99)", index)
            found = page.evaluate("rules => axe.run(rules).then(r => r.violations)", WCAG_21_AA)
            assert [(rule["id"], rule["nodes"][0]["html"][:200]) for rule in found] == []


def test_without_javascript_every_slide_and_step_shows(visit, built):
    page = visit(built.output.path, "page.html", java_script_enabled=False)
    tops = [page.get_by_text(text, exact=True).bounding_box()["y"] for text in ("Two", "Crowded")]
    assert page.get_by_text("Three").is_visible() and tops[1] > tops[0] + 800
