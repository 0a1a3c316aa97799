import pytest

BODY = "name,x,y\na,1,2.5\nb,2,3.5\nc,4,1.5\n"
TABLE = {"name": ["a", "b", "c"], "x": [1, 2, 4], "y": [2.5, 3.5, 1.5]}


@pytest.mark.parametrize(
    "below",
    [
        "\n,,\n",
        "Source: a survey\n",
        "\nSource: a survey,,\n",
        "\nConfidential\n",
        ",,\nProbe failed at Q08,,\n",
        ",,\nNotes,,\n* provisional,,\nAll figures are rounded to one place,,\n",
        "(3 rows)\n",
        "These figures were collected by hand\n",
        "# the end\n",
    ],
)
def test_notes_below_are_passed_over(read, below):
    assert read(BODY + below) == TABLE


def test_a_footer_under_one_column_or_under_words(read):
    assert read("x\n1\n2\n\nSource: me\n") == {"x": [1, 2]}
    assert read("a,b\nx,y\nz,w\n\nMade in May\n") == {"a": ["x", "z"], "b": ["y", "w"]}


@pytest.mark.parametrize(
    "last",
    [
        "d,,",
        "New South Wales,,",
        "d,NA,NA",
        "\nd,NA,",
        "#4,,1",
        "Star Wars: A New Hope,,",
        "Note 9,,4",
        "*Di,,",
        "Jan van der Berg de la Haye,,",
        "Printed,,",
    ],
)
def test_a_last_row_with_little_in_it_is_still_data(read, last):
    assert read(BODY + last)["x"] == [1, 2, 4, None]


def test_blank_rows_and_comments_inside(read):
    assert read(BODY.replace("b,", "\n,,\n# checked\n# this, too, twice\nb,")) == TABLE


def test_a_short_line(read, refusal):
    content = BODY.replace("b,2,3.5", "b,2")
    error = refusal(content)
    assert (error.location.line, 'ragged="fill"' in error.hint) == (3, True)
    assert read(content, ragged="fill")["y"] == [2.5, None, 1.5]
    assert read(content, ragged="drop")["x"] == [1, 4]
    assert refusal(BODY + "d,5").location.line == 5
    assert refusal(BODY + "d").location.line == 5


@pytest.mark.parametrize("end", ["\n", ",\n"])
def test_a_long_line(read, refusal, end):
    content = BODY.replace("b,", "b, junior,").replace("\n", end)
    assert refusal(content).location.line == 3
    assert refusal(content, ragged="fill").location.line == 3
    assert read(content, ragged="drop")["x"] == [1, 4]


def test_unquoted_decimal_commas_are_not_taken_for_row_names(refusal):
    assert refusal("name,x\na,1,5\nb,2,5\nc,3,5\n").location.line in (1, 2)


def test_a_header_that_comes_again(read, refusal):
    error = refusal(BODY + "\ufeff" + BODY)
    assert (error.location.line, "repeated_header" in error.hint) == (5, True)
    assert read(BODY + BODY, repeated_header="drop")["x"] == [1, 2, 4] * 2
    assert read(BODY + BODY, last_line=4) == TABLE


@pytest.mark.parametrize("units", [",kg,m", ",$,-", "text,(kg),(m)", "-,-,-", ",–,--"])
def test_a_row_of_units(read, refusal, units):
    content = BODY.replace("\n", f"\n{units}\n", 1)
    assert "skip_lines=[2]" in refusal(content).hint
    assert read(content, skip_lines=[2]) == TABLE


def test_lines_are_counted_as_an_editor_counts_them(refusal):
    assert refusal('Title\n\nname,x\n"two\nlines",1\n\nb,2\nc,3,4\nd,5\n').location.line == 8


def test_one_table_among_several(read):
    content = "p;q\n1;2\n\n" + BODY + "\nr,s\n7,8\n"
    assert read(content, header_line=4, last_line=7) == TABLE


@pytest.mark.parametrize("content", ["", "\n \n", "x,y\n"])
def test_nothing_to_read(refusal, content):
    assert "no " in refusal(content).cause


def test_a_first_row_of_dashes_can_be_data(read):
    assert read("x,y\n-,-\n1,2\n3,5\n", missing=["-"])["x"] == [None, 1, 3]
    assert read("id,x\na,-\nb,2\nc,5\n")["x"] == [None, 2, 5]


def test_rows_below_a_blank_line_when_one_column_is_empty(read):
    assert read("note,x\n,1\n,2\n\n,5\n,9\n")["x"] == [1, 2, 5, 9]
    assert read("note,x\n,a\n,b\n\n,c\n,d\n")["x"] == list("abcd")
    assert read("x,note\na,\nb,\n\nc,\nd,\n")["x"] == list("abcd")


def test_a_column_of_words_goes_on_below_a_comment(read):
    assert read("name\nAl\nBo\n# checked\nCy\nDi\n")["name"][-2:] == ["Cy", "Di"]


@pytest.mark.parametrize(
    "below",
    [
        "Source: a survey,,",
        "These figures were collected by hand,,",
        "\nThe Bank, Annual Outlook, April 2016",
        "\nd,,",
        "\nNew South Wales,,",
        "\nd,absent,absent",
    ],
)
def test_a_note_with_the_shape_of_a_row_needs_a_decision(read, refusal, below):
    line = 5 + below.count("\n")
    error = refusal(BODY + below)
    assert (error.location.line, "last_line=4 for a note" in error.hint) == (line, True)
    assert read(BODY + below, last_line=4) == TABLE
    assert len(read(BODY + below, last_line=line, text=["x", "y"])["name"]) == 4


@pytest.mark.parametrize(
    "label", ["Other:", "End of term", "Exported", "*Di", "Source", "Note: late", "(a) one", "© Al"]
)
@pytest.mark.parametrize("gap", ["", "\n"])
def test_a_full_last_row_of_words_is_data(read, label, gap):
    assert read(f"a,b\nyes,p\nno,q\n{gap}{label},p\n")["a"] == ["yes", "no", label]


@pytest.mark.parametrize("last", ["Other:", "Printed", "It was far too long for me."])
def test_so_is_the_last_word_of_a_single_column(read, last):
    assert read(f"answer\nYes\nNo\n{last}\n")["answer"] == ["Yes", "No", last]


@pytest.mark.parametrize("last", ["Di van Berg", "*Di", "Exported,2024-01-31"])
def test_a_short_last_line_is_not_taken_for_a_note(refusal, last):
    assert refusal(BODY + last).location.line == 5


def test_short_lines_are_fine_where_the_columns_are_empty(read, refusal):
    expected = {"a": [1, 3, 5], "b": [2, 4, 7], "c": [None] * 3}
    assert read("a;b;c\n1;2;\n3;4\n5;7\n") == read("a,b,c\n1,2\n3,4\n5,7\n") == expected
    assert refusal("a,b,c\n1,2,9\n3,4\n5,7,\n").location.line == 3
    assert refusal("body mass age\n1 2\n3 4\n5 7\n", "t.txt").location.line == 2
