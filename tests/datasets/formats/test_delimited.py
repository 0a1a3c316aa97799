import pytest

CLEAN = "town,people,area\nSão Paulo,1200,15.5\nKöln,340,4.25\nNew York,880,7.75\n"
TABLE = {
    "town": ["São Paulo", "Köln", "New York"],
    "people": [1200, 340, 880],
    "area": [15.5, 4.25, 7.75],
}
QUOTED = CLEAN.replace("São Paulo", '"São Paulo"').replace("New York", '"New York"')


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN + "\x1a",
        *(CLEAN.replace("\n", end) for end in ["\r\n", "\r", "\r\r\n", "\n\n", ",\n", ",,,\n"]),
        *(CLEAN.replace(",", mark) for mark in [";", "\t", "|", ", ", " , ", " ; ", "\u00a0,"]),
        *(CLEAN.replace(",", mark).replace(".", ",") for mark in [";", "\t", "|"]),
        *(QUOTED.replace(",", gap) for gap in [" ", "   ", " \t", ", "]),
        QUOTED.replace(",", " ").replace(".", ","),
        CLEAN.replace(",", "   "),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "'" + CLEAN.rstrip().replace(",", "','").replace("\n", "'\n'") + "'",
        "```csv\n" + CLEAN + "```\n",
        "| town | people | area |\n|:--|---:|---|\n"
        + "".join(f"| {line.replace(',', ' | ')} |\n" for line in CLEAN.splitlines()[1:]),
        CLEAN.replace("ö", "o\u0308").replace("New York", "New\u00a0York"),
        *(CLEAN.encode(name) for name in ["utf-8-sig", "utf-16", "cp1252"]),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
    ],
)
def test_every_way_of_saving_gives_the_same_table(read, content):
    assert read(content) == TABLE


@pytest.mark.parametrize("word", ["背夺淮夹", "a − b", "€", "±°§¶", "Зобе"])
def test_a_little_utf8_is_not_taken_for_windows_1252(read, word):
    assert read(f"a,b\n{word},1\nx,2\n")["a"] == [word, "x"]


def test_other_encodings_are_named(read, refusal):
    content = "town,n\nŁódź,1\n".encode("cp1250")
    assert read(content, encoding="cp1250")["town"] == ["Łódź"]
    assert refusal(content, encoding="utf-8").location.line == 2
    assert read(CLEAN.replace("Köln", "Köln\0"), encoding="utf-8") == TABLE
    assert "no encoding" in refusal(content, encoding="klingon").cause
    assert "encoding=" in refusal(CLEAN.encode("utf-16-le")).hint


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("x\n1,5\n2,25\n3\n", {"x": [1.5, 2.25, 3]}),
        ("x,y\n1,5\n2,25\n", {"x": [1, 2], "y": [5, 25]}),
        ("body mass\n1\n2\n", {"body mass": [1, 2]}),
        ("mass, kg\n1.5\n2.5\n3.5\n", {"mass, kg": [1.5, 2.5, 3.5]}),
        ("name\nAda King\nLi Wei\n", {"name": ["Ada King", "Li Wei"]}),
        ("a,b\nx;y,1\nz;w,2\n", {"a": ["x;y", "z;w"], "b": [1, 2]}),
        ("a, b;c\nBo, Al;1,5\nCy, Di;2\n", {"a, b": ["Bo, Al", "Cy, Di"], "c": [1.5, 2]}),
        (
            "car name\tn\nModel 3\t1\nMazda 6\t2\n",
            {"car name": ["Model 3", "Mazda 6"], "n": [1, 2]},
        ),
        ("car name,n\nModel 3,1\nMazda 6,2\n", {"car name": ["Model 3", "Mazda 6"], "n": [1, 2]}),
        ("x,y\n1,2\n", {"x": [1], "y": [2]}),
        ('a,b\n"one\r\ntwo",1\n5" nail,2\n', {"a": ["one\ntwo", '5" nail'], "b": [1, 2]}),
    ],
)
def test_separators_that_could_be_mistaken(read, content, expected):
    assert read(content) == expected


def test_a_separator_can_be_named(read):
    assert read("a~b\n1~2\n", separator="~") == {"a": [1], "b": [2]}


@pytest.mark.parametrize("below", ["c,3\nd,4\n", 'c,3\n"d",4\n', ""])
def test_a_quote_left_open_is_found(refusal, below):
    error = refusal('name,x\na,1\n"b,2\n' + below)
    assert error.location.line == 3
    assert "quote" in error.cause


def test_a_downloaded_web_page_is_named(refusal):
    assert "web page" in refusal("<!DOCTYPE html>\n<html>1,2</html>").cause


@pytest.mark.parametrize("separator", [",", "\t", " "])
@pytest.mark.parametrize("rows", [2, 3500])
@pytest.mark.parametrize("word", ['5" nail', 'size 5"', 'say "hi", then go', "C:\\"])
def test_quotes_after_backslashes_as_r_writes_them(read, separator, rows, word):
    words = ["plain"] * rows + [word] + ["bolt"] * rows
    lines = [separator.join(['"' + each.replace('"', '\\"') + '"', '"x"', "1.5"]) for each in words]
    table = read("\n".join([separator.join(['"item"', '"kind"', '"length"']), *lines]))
    assert table["item"] == words


def wrapped(line):
    return '"' + line.replace('"', '""') + '"'


@pytest.mark.parametrize("end", ["\n", "\r\n", ";;\n"])
@pytest.mark.parametrize(
    "content",
    [CLEAN, QUOTED, "Towns\n" + CLEAN, CLEAN.replace(",", ", "), QUOTED.replace(",", " ")]
    + [CLEAN.replace(",", mark).replace(".", ",") for mark in ";\t"],
)
def test_lines_that_are_wholly_in_quotes(read, content, end):
    assert read("".join(wrapped(line) + end for line in content.splitlines())) == TABLE


def test_only_the_lines_with_quotes_are_in_quotes(read):
    lines = [wrapped(line) if '"' in line else line for line in QUOTED.splitlines()]
    assert read("\n".join(lines)) == TABLE


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["name", "King, Ada", "Wei, Li"], ["King, Ada", "Wei, Li"]),
        (["Last, first", "King, Ada", "Wei, Li"], ["King, Ada", "Wei, Li"]),
        (["full name", "Ada King", "Li Wei"], ["Ada King", "Li Wei"]),
        (["car name", "Model 3", "Mazda 6"], ["Model 3", "Mazda 6"]),
        (["tags", "a;b", "c;d", "e;f"], ["a;b", "c;d", "e;f"]),
        (["mass, kg", "1,5", "2,25"], [1.5, 2.25]),
        (["mass", "1,5", "2,25"], [1.5, 2.25]),
    ],
)
def test_one_column_in_quotes(read, cells, expected):
    assert read("\n".join(map(wrapped, cells))) == {cells[0]: expected}


@pytest.mark.parametrize(
    "lines",
    [["Home town", "New York", "Le Mans"], ["Car model", "Model 3", "Mazda 6"], ["a b c", "d e f"]],
)
def test_a_single_column_is_not_split_at_its_spaces(read, lines):
    assert read("\n".join(lines)) == {lines[0]: lines[1:]}


def test_a_text_file_is_split_at_spaces_if_that_gives_numbers(read):
    assert read("who x\nAl 3\nBo 6\n", "t.txt") == {"who": ["Al", "Bo"], "x": [3, 6]}
    assert read("Home town\nNew York\nLe Mans\n", "t.txt") == {"Home town": ["New York", "Le Mans"]}


@pytest.mark.parametrize("heading", ["Masse, kg", "Länge, in Metern", "Preis (netto, EUR)"])
def test_decimal_commas_under_a_heading_with_a_comma(read, heading):
    assert read(f"{heading}\n1,5\n2,25\n4,0\n") == {heading: [1.5, 2.25, 4]}


def test_a_comma_that_may_part_columns_or_digits_needs_a_decision(read, refusal):
    content = "size, net\n1,5\n2,25\n"
    assert 'separator=","' in refusal(content).hint
    assert read(content, separator=",") == {"size": [1, 2], "net": [5, 25]}
    assert read(content, decimal=",") == {"size, net": [1.5, 2.25]}


def test_a_git_lfs_pointer_is_named(refusal):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'ab' * 32}\nsize 99\n"
    assert "Git LFS" in refusal(pointer).cause
