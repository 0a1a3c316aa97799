import pytest

from tests.courses import REPOSITORY
from tools.manual_figures import PAGES, plots


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_each_example_gives_the_picture_that_the_page_describes(page, monkeypatch):
    monkeypatch.chdir(REPOSITORY)
    text = page.read_text("utf-8")
    found = list(plots(text))
    assert len(found) == text.count(".svg)")
    for example, plot in found:
        assert example["alt"] == plot.alt, "run tools/manual_figures.py"
