import gzip
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure

import statpress as sp
from statpress.exhibits.language import use_language
from statpress.exhibits.marks import Bars, Bins, Heatmap, Line, Points
from statpress.exhibits.plots.drawing import draw_panel_frames
from statpress.exhibits.plots.panel_frames import panel_frames
from statpress.exhibits.plots.svg import inline, size, to_svg
from statpress.exhibits.plots.user_figure import render_figure

SVG = "{http://www.w3.org/2000/svg}"


def plot(*marks, **options):
    return sp.Plot([sp.Panel(marks, **options)], "alt")


def drawn(figure):
    ((frames,),) = panel_frames(figure)
    return draw_panel_frames(frames)


def texts(svg):
    return {text.text: text for text in ElementTree.fromstring(svg).iter(f"{SVG}text")}


def test_a_point_is_drawn_where_its_ticks_say():
    svg = drawn(plot(Points([20], [0.5]), x_limits=(0, 40), y_limits=(0, 1)))
    point = [
        use
        for use in ElementTree.fromstring(svg).iter(f"{SVG}use")
        if "#0072b2" in use.get("style")
    ]
    assert float(point[0].get("x")) == pytest.approx(float(texts(svg)["20"].get("x")), abs=0.2)


@pytest.mark.parametrize(
    ("values", "log", "some"),
    [
        ([0, 3e6], False, {"0", "0.5M", "3M"}),
        ([-0.3, 0.3], False, {"−0.2", "0.0"}),
        ([2000, 2020], False, {"2000", "2010"}),
        ([1e9, 1e9 + 4], False, {"1,000,000,002"}),
        ([0.01, 100], True, {"0.01", "1", "100"}),
        ([1e-8, 1e-4], True, {"10⁻⁸", "10⁻⁴"}),
    ],
)
def test_ticks_are_round_and_readable(values, log, some):
    assert some <= texts(drawn(plot(Line(values, [5, 6]), x_log=log))).keys()


def test_end_labels_keep_their_order_and_never_overlap():
    lines = [Line([0, 1], [0, 1 + k / 1000], end_label=f"line {k}") for k in range(5)]
    labels = texts(drawn(plot(*lines)))
    assert (np.diff([float(labels[f"line {k}"].get("y")) for k in range(5)]) < -13).all()


def test_a_million_points_stay_small():
    x, y = np.random.default_rng(0).normal(size=(2, 10**6))
    svg = drawn(plot(Points(x, y)))
    assert "<image" in svg and len(svg) < 100_000 and len(gzip.compress(svg.encode())) < 60_000


def test_an_authors_own_crowd_of_points_stays_small():
    figure = Figure(figsize=(7, 4.2))
    figure.subplots().scatter(*np.random.default_rng(0).random((2, 200_000)), s=0.1, alpha=0.3)
    assert len(render_figure(figure).svg) < 250_000


def test_a_plot_keeps_the_data_that_it_was_given():
    x = np.array([1.0, 2.0])
    line = Line(x, x)
    x[:] = 0
    assert line.x.tolist() == [1, 2]


def test_a_slider_is_one_drawing_whose_axes_hold_every_frame():
    slider = sp.slider(
        lambda k: plot(Points([0], [0]), Line([0, 1], [0, k])), [1, 10, 100], label="k", start=10
    )
    svg = drawn(slider)
    layers = [
        (g.get("data-frames"), g.get("display"))
        for g in ElementTree.fromstring(svg).iter()
        if g.get("data-frames")
    ]
    assert layers == [("0", "none"), ("1", None), ("2", "none")]
    assert "100" in texts(svg)


def test_an_authors_own_frames_share_their_limits():
    def draw(k):
        figure = Figure()
        figure.subplots().plot([0, 1], [0, k])
        return figure

    first, second = sp.slider(draw, [1, 100], label="k").frames
    assert first.alt == second.alt and "105" in first.alt


def test_shared_axes_hold_every_panel_and_bars_start_at_zero():
    first, second = sp.beside(plot(Bins([0, 1], [2])), plot(Bins([5, 9], [1])), share=True).panels
    assert first.x_limits == second.x_limits and first.x_limits[0] < 0 < 9 < first.x_limits[1]
    assert second.y_limits[0] == 0 and second.y_limits[1] >= 2


def test_named_bars_share_their_axis_too():
    first, second = sp.beside(plot(Bars(["a"], [1])), plot(Bars(["b"], [9])), share=True).panels
    assert first.x_limits == second.x_limits and first.x_limits[0] <= 0 < 9 < first.x_limits[1]


def test_a_missing_cell_is_not_shaded_like_the_least():
    grid = plot(Heatmap([[1, np.nan, 2]], ["r"], list("abc"))).figure().axes[0].collections[0]
    least, missing, greatest = grid.get_array()[0, :, 3]
    assert 0 == missing < least < greatest


def test_inlining_themes_colours_but_leaves_text_alone():
    svg = inline(drawn(plot(Line([0, 1], [0, 1]), x_label='fill: #0072b2 id="a"')), "p", 'a "b"')
    assert "stroke: var(--blue)" in svg and 'aria-label="a &quot;b&quot;"' in svg
    assert '>fill: #0072b2 id="a"<' in svg and 'clip-path="url(#p-' in svg


def test_long_names_wrap_and_any_value_can_be_a_name():
    name = "Not at all satisfied with the care received during the last stay in hospital"
    lines = texts(drawn(plot(Bars([name, 2019, None], [3, 2, 1]))))
    assert name in " ".join(lines) and max(map(len, lines)) < 35 and "2019" in lines


def test_a_slider_starts_at_a_value_that_differs_only_by_rounding():
    values = np.arange(0.1, 0.6, 0.1)
    assert sp.slider(lambda x: plot(Points(x, x)), values, label="h", start=0.3).start == 2


def test_alt_text_tells_close_values_apart():
    x = [100.1, 100.2, 100.25, 100.4]
    assert "0 at 100.1 and reaches 1 at 100.4. The median is 100.23." in sp.ecdf(x).plot().alt
    assert "bar, from 100 to 100.3," in sp.histogram(x, bins=[100, 100.3, 100.6]).plot().alt


def test_a_plot_is_drawn_in_the_language_that_it_was_made_in():
    def make():
        return plot(Line([0, 1], [0, 3e9]))

    with use_language("de"):
        german = make().labelled(title="Titel")
    assert {"0,2", "3×10⁹"} <= texts(drawn(german)).keys()
    assert {"0.2", "3bn"} <= texts(drawn(make())).keys()
    assert "0,2" in [label.get_text() for label in german.figure().axes[0].get_xticklabels()]


def test_the_same_plot_on_pages_of_two_languages(course):
    cell = """
        ```{python}
        import matplotlib.pyplot as plt, statpress as sp
        def draw(k):
            return sp.Plot([sp.Panel([sp.marks.Line([0, 1], [0, 1.375])])], "alt")
        display(sp.slider(draw, [0.125, 0.625], label="k"))
        plt.plot([0, 0.5], ["1.7", "1.9"])
        ```
        """
    for language, sign in [("en", "."), ("de", ",")]:
        course.settings(f'language = "{language}"')
        html = course.article(cell)
        # A tick, a slider's value, a table's cell, and a tick of the author's own figure.
        assert all(f">{n.replace('.', sign)}<" in html for n in ("0.8", "0.625", "1.375", "0.3"))
        assert ">1.7<" in html


def test_a_seaborn_objects_plot_is_shown_once_and_described(course):
    html = course.article("""
        ```{python}
        import matplotlib.pyplot as plt, seaborn.objects as so
        rows = {"dose": [1, 2], "effect": [3, 5]}
        so.Plot(rows, x="dose", y="effect").add(so.Dot())
        ```
        ```{python}
        so.Plot(rows, x="effect", y="dose").add(so.Line()).on(plt.subplots()[1])
        ```
        """)
    assert html.count('role="img"') == 2
    assert "points showing effect" in html and "lines showing dose" in html


def test_an_authors_figure_is_trimmed_to_what_matplotlib_finds():
    def make():
        axes = Figure().subplots()
        axes.plot([0, 1], label="A legend beside the axes")
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
        return axes.figure

    expected = size(to_svg(make(), bbox_inches="tight"))
    assert size(render_figure(make()).svg) == pytest.approx(expected, abs=3)


@pytest.mark.parametrize(
    "mark",
    [
        sp.marks.Band([0, 1], [0, 1], [2, 3]),
        sp.marks.Band([0, 1, 2], [0, 1, 1], [2, 3, 3], step=True),
        Bins([0, 1], [1]),
        Bars(["a"], [1]),
        Heatmap([[1]], ["a"], ["b"]),
    ],
)
def test_no_area_is_written_as_a_marker(mark):
    # A phone stretches a plot but not its markers, so such an area would leave its place.
    svg = drawn(plot(mark))
    assert "fill: #0072b2" in svg and "<use" not in svg


def test_an_axis_of_counts_has_whole_ticks():
    assert texts(drawn(plot(Line([0, 1, 2], [7, 8, 9])))).keys() == set("012789")
    assert "0.5" in texts(drawn(plot(Line([0, 1.2, 2], [7, 8, 9]))))


def test_a_legend_of_long_labels_fits_a_matplotlib_figure():
    labels = [f"Null distribution number {k} of the three" for k in range(3)]
    figure = plot(*(Line([0, 1], [0, 1], label=label) for label in labels)).figure()
    assert figure.legends[0].get_window_extent().width < figure.bbox.width


@pytest.mark.parametrize("weeks", [3, 6, 9])
def test_ticks_of_weekly_data_are_even_and_fall_on_its_dates(weeks):
    days = np.datetime64("2026-11-18") + 7 * np.arange(weeks)
    labels = [text for text in texts(drawn(plot(Line(days, range(weeks))))) if "-" in text]
    ticks = np.array(labels, "datetime64[D]")
    assert len(ticks) > 2 and np.isin(ticks, days).all() and len(set(np.diff(ticks))) == 1
