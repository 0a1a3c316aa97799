import re
import shutil
from pathlib import Path

import matplotlib
import pypdfium2
import pytest
from pypdf import PdfReader

from statpress.writers.pdf import site_pdfs
from tests.courses import files_of
from tests.pdfs import boxes_of, letters_of, links_of, pages_of, png, tags_of, text_of

HOSTILE = [
    '#panic("x")',
    "]) $x^2$ *b* _i_ `c` <l> @r",
    "// = - + /* \\u{41} \\",
    '"quoted" -- ~ #{ read("course.toml") }',
]


def build(course, text=None, **options):
    if text is not None:
        course.page(text)
    report = course.build(**{"formats": ("pdf",)} | options)
    course.notices = [str(n) for document in report.site.documents for n in document.notices]
    return report.output.path / "page.pdf"


def assert_within_margins(pdf):
    for character, (width, height), (left, bottom, right, top) in boxes_of(pdf):
        assert left > 75 and right < width - 75, character
        assert bottom > 30 and top < height - 30, character


def test_every_kind_of_block_is_printed_and_tagged(course):
    course.write("handouts/dot.png", png("red"))
    pdf = build(
        course,
        """
        ---
        title: On *lines*
        author: s01
        language: de
        ---
        ## Least squares
        Plain, **bold**, `code` and a note.[^n] See @fig-fit and $a^2$.

        [^n]: The note's text.

        3. third
           - inner
        4. fourth

        > Quoted.

        ![A red dot](dot.png)

        | left | right |
        |---|--:|
        | one | 1.5 |

        ::: theorem Gauss
        Best.
        :::
        ```{python}
        #| label: fig-fit
        #| fig-cap: The fit.
        #| fig-alt: A rising line.
        import pandas as pd, statpress as sp
        print("printed")
        sp.ols("y ~ x", pd.DataFrame({"x": [1, 2, 3], "y": [1, 3, 4]})).plot()
        ```
        """,
    )
    text = text_of(pdf)
    for words in [
        "On lines",
        "Plain, bold, code and a note.",
        "The note’s text.",
        "3. third • inner 4. fourth",
        "Quoted.",
        "one 1.5",
        "Satz 1 Gauss Best.",
        'print("printed")',
        "Abbildung 1. The fit.",
    ]:
        assert words in text
    tags = list(tags_of(pdf))
    assert {("Figure", "A rising line."), ("Figure", "A red dot"), ("Formula", "a^2")} <= set(tags)
    assert {"H1", "L", "Table", "TH", "Note"} <= {kind for kind, _ in tags}
    reader = PdfReader(pdf)
    assert (reader.metadata.title, reader.metadata.author) == ("On lines", "s01")
    assert reader.trailer["/Root"]["/Lang"] == "de"
    assert b"pdfuaid" in reader.trailer["/Root"]["/Metadata"].get_data()
    # The dot is the only raster image, so the plot is drawn in vectors.
    assert sum(len(page.images) for page in reader.pages) == 1
    assert (round(reader.pages[0].mediabox.width), round(reader.pages[0].mediabox.height)) == (
        595,
        842,
    )


def test_text_from_data_is_never_obeyed(course):
    course.settings('paper = "letter"')
    pdf = build(
        course,
        f"""
        ---
        title: "{{{{ texts[0] }}}}"
        ---
        ```{{python}}
        #| echo: false
        #| tbl-cap: "{{{{ texts[1] }}}}"
        import pandas as pd, statpress as sp
        texts = {HOSTILE!r}
        print(*texts, sep="\\n")
        display(pd.DataFrame({{texts[3]: texts}}))
        sp.Plot([sp.Panel([sp.marks.Points([1], [1], label=texts[2])], x_label=texts[0])], alt="a")
        ```
        {{% for text in texts %}}
        {{{{ text }}}}
        {{% endfor %}}

        $\\val{{texts[1]}}$
        """,
    )
    letters = letters_of(pdf)
    assert [letters.count(text.replace(" ", "")) for text in HOSTILE] == [5, 5, 4, 4]
    assert tuple(PdfReader(pdf).pages[0].mediabox[2:]) == (612, 792)


def test_wide_and_long_things_fit_the_page(course):
    course.write("handouts/tall.png", png("blue", (20, 900)))
    pdf = build(
        course,
        f"""
        {"m" * 150} and `{"c" * 150}`

        ![Tall](tall.png){{width=100%}}

        $${"+".join(f"a_{{{n}}}" for n in range(60))}$$ {{#eq-long}}

        ::: exercise
        ```{{python}}
        import pandas as pd, statpress as sp
        line = "{"x" * 300}END"
        display(pd.DataFrame({{f"column{{n}}": [7000 + n] for n in range(30)}}, index=["only"]))
        display(pd.DataFrame({{"words": ["many words " * 40], "word": ["W" * 90], "n": [5]}}))
        sp.table(pd.DataFrame({{"heading": range(100, 160)}}), index=False)
        ```
        :::
        """,
    )
    assert_within_margins(pdf)
    letters = letters_of(pdf)
    assert "x" * 300 + "END" in letters and "m" * 150 in letters and "a59" in letters
    assert all(f"column{n}" in letters and str(7000 + n) in letters for n in range(30))
    with_rows = [page for page in pages_of(pdf) if re.search(r"1\d\d 1\d\d", page)]
    assert len(with_rows) > 1
    assert all(re.search(r"heading 1\d\d", page) for page in with_rows)


def test_an_objects_html_and_a_sliders_first_frame_are_shown(course):
    pdf = build(
        course,
        """
        ```{python}
        #| echo: false
        import statpress as sp
        class Report:
            def _repr_html_(self):
                return ("<style>td {color: red}</style><table><tr><th rowspan=2>both<td>upper"
                        "<tr><td>lower</table>"
                        "<svg viewBox='0 0 90 20'><text y='15'>drawn</text></svg>")
        def frame(n):
            return sp.Plot([sp.Panel([sp.marks.Note(1, 1, f"note{n}")])], alt=f"alt{n}"), f"said{n}"
        display(Report(), sp.slider(frame, [1, 2, 3], label="Size", start=2))
        ```
        """,
    )
    text = text_of(pdf)
    assert "both upper lower" in text and "drawn" in text and "color" not in text
    assert re.findall(r"(?:note|said|Size )\d", text) == ["note2", "Size 2", "said2"]
    assert ("Figure", "alt2") in tags_of(pdf)


def test_room_is_left_for_an_answer_only_where_no_solution_is_shown(course):
    def gap(**options):
        pdf = build(course, **options)
        tops = {character: box[3] for character, _, box in boxes_of(pdf)}
        return tops["Q"] - tops["Z"]

    course.page("::: exercise {space=10}\nQ\n:::\n::: solution\nyes\n:::\nZ")
    # Ten lines, at the 7 mm of ruled paper.
    assert gap() > 198 > gap(solutions=True)


def test_the_book_has_contents_and_every_page_and_the_site_links_to_each_pdf(course):
    course.settings('url = "https://example.org/c/"')
    course.page("# First\n## Alpha\nSee @eq-far and [far](https://example.org/far).")
    course.page("# Second\n## Beta\n$$x$$ {#eq-far}", "week 2/b.md")
    pdf = build(course, formats=("html", "pdf"))
    assert links_of(pdf) == [
        "https://example.org/c/week%202/b.html#eq-far",
        "https://example.org/far",
    ]

    book = course.site / site_pdfs.BOOK
    cover, contents, first, second = pages_of(book)
    assert "Test course" in cover and "See Equation (1) in “Second”" in first and "Beta" in second
    listed = re.findall(r"(\w[\w ]*?)[. ]*\. (\d)", contents.partition("Contents ")[2])
    assert listed == [
        ("First", "3"),
        ("Alpha", "3"),
        ("Week 2", "4"),
        ("Second", "4"),
        ("Beta", "4"),
    ]
    assert [link for link in links_of(book) if link != "within"] == ["https://example.org/far"]
    assert f'href="{site_pdfs.BOOK}"' in course.html("index.html")
    assert 'href="b.pdf"' in course.html("week 2/b.html")


def test_the_bytes_are_the_same_cached_or_not_and_follow_an_edit(course, tmp_path, monkeypatch):
    build(course, "One $x$.", jobs=2)
    first = files_of(course.site)
    build(course, cache=False, jobs=1, output=tmp_path / "elsewhere")
    assert files_of(tmp_path / "elsewhere") == first
    assert b"CreationDate" not in first["page.pdf"]
    with monkeypatch.context() as patched:
        patched.setattr(site_pdfs, "compile_pdf", None)
        build(course)
    assert files_of(course.site) == first
    assert "Two" in text_of(build(course, "Two $x$."))


def test_a_character_without_a_font_is_named_until_the_course_has_one(course):
    for _ in ("compiled", "cached"):
        build(course, "The letter ᚠ and ⴰ.")
        (notice,) = course.notices
        assert "handouts/page.md" in notice and "TIFINAGH LETTER YA" in notice
    font = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    (course.root / "templates" / "fonts").mkdir(parents=True)
    shutil.copy(font, course.root / "templates" / "fonts")
    assert "ⴰ" in text_of(build(course))
    (notice,) = course.notices
    assert "RUNIC" in notice and "TIFINAGH" not in notice


@pytest.mark.parametrize(
    "typed",
    [
        "![a](a.png){height=1in}",
        '<img src="a.png" height="96">',
        'So <img src="a.png" style="width: 2in">.',
    ],
)
def test_an_image_has_the_size_that_was_asked_for(course, typed):
    course.write("handouts/a.png", png("red", (400, 200)))
    page = pypdfium2.PdfDocument(build(course, typed))[0]
    (image,) = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
    left, bottom, right, top = image.get_bounds()
    assert (right - left, top - bottom) == pytest.approx((144, 72), abs=0.5)


def test_a_diagram_whose_labels_are_html_is_reported(course):
    label = '<foreignObject width="9" height="9">Outcome</foreignObject>'
    course.write(
        "handouts/a.svg", f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9">{label}</svg>'
    )
    build(course, "![A diagram](a.svg)")
    assert "can't show the text of a.svg" in course.notices[0]


def test_an_image_that_cannot_be_printed_is_reported(course):
    course.write("handouts/old.bmp", b"BM" + bytes(60))
    assert "[A chart]" in text_of(build(course, "Text.\n\n![A chart](old.bmp)"))
    assert course.notices[0].startswith("handouts/page.md:3: the PDF can't show the image old.bmp")

    course.write("handouts/cut.png", png("red")[:40])
    error = course.error("![A chart](cut.png)", formats=("pdf",))
    assert error.location.file == "handouts/page.md" and "image" in error.cause


@pytest.mark.parametrize("name", ["sampling", "ridge", "cross-validation", "density", "inference"])
def test_the_sample_handouts_fit_their_pages(sample_site, name):
    pdf = sample_site / f"{name}.pdf"
    assert_within_margins(pdf)
    assert b"pdfuaid" in pdf.read_bytes()
