import csv
import io
import pickle
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from markitai import readers
from markitai.context import Context
from markitai.document import Table, plain_text
from markitai.options import Options
from markitai.source import Source


def read(content):
    data = content.encode() if isinstance(content, str) else content
    source = Source("a.csv", data=data, format="csv")
    return readers.read(source, Context(Options(), Path(), Path())).blocks


def outline(content):
    return [
        [" / ".join(row) for row in block.rows]
        if isinstance(block, Table)
        else plain_text(block.inlines)
        for block in read(content)
    ]


def test_values_stay_as_typed(body):
    text = 'code,sign\r\n007,"In | *Out*"\r\n1.10,"two\r\nlines"\r\n'
    assert body("a.csv", text) == (
        "| code | sign |\n| --- | --- |\n| 007 | In \\| \\*Out\\* |\n| 1.10 | two<br>lines |"
    )


@pytest.mark.parametrize(
    "text",
    [
        "name;price\nTea, green;1,5\nRice;2,25\n",
        "name\tprice\rTea, green\t1,5\rRice\t2,25",
        "name|price\nTea, green|1,5\nRice|2,25\n",
        'name, price\n"Tea, green", "1,5"\nRice, "2,25"\n',
        "\ufeffsep=:\nname:price\nTea, green:1,5\nRice:2,25\n",
        "\n;;\nname;price;\n\nTea, green;1,5;\n ; ;\nRice;2,25;\n\x1a",
        "```csv\nname;price\nTea, green;1,5\nRice;2,25\n```\n",
    ],
)
def test_every_way_of_saving_gives_the_same_table(text):
    assert outline(text) == [["name / price", "Tea, green / 1,5", "Rice / 2,25"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sales\na,b\n1,2\n", ["Sales", ["a / b", "1 / 2"]]),
        ("Sales,,\n,,\na,b,c\n1,2,3\n", ["Sales", ["a / b / c", "1 / 2 / 3"]]),
        (
            "Sales, 2024\nitem;sum\nTea;1,5\nRice;2,5\n",
            ["Sales, 2024", ["item / sum", "Tea / 1,5", "Rice / 2,5"]],
        ),
        ("Account;12\n\na;b;c\n1;2;3\n", ["Account; 12", ["a / b / c", "1 / 2 / 3"]]),
        ("# by us, today, here\na,b\n1,2\n", ["# by us, today, here", ["a / b", "1 / 2"]]),
        ("#,name\n1,Ann\n", [["# / name", "1 / Ann"]]),
        (",a,b\n0,1,2\n", [[" / a / b", "0 / 1 / 2"]]),
        ("name,\nAnn,3\n", [["name / ", "Ann / 3"]]),
        ("a,b\n1\n1,2,3\n", [["a / b", "1", "1 / 2 / 3"]]),
        ("price\n1,5\n2,25\n", [["price", "1,5", "2,25"]]),
        ('name\n"Lee, Ann"\nBo\n', [["name", "Lee, Ann", "Bo"]]),
        ("1,5;2,5\n3,5;4,5\n", [["1,5 / 2,5", "3,5 / 4,5"]]),
        ("id,tags\n1,a;b;c\n2,d;e;f\n", [["id / tags", "1 / a;b;c", "2 / d;e;f"]]),
        ('a,b\n1,"open\n2,x\n', [["a / b", '1 / "open', "2 / x"]]),
        ('a\tb\n"Hi" there\t5" nail\n', [["a / b", '"Hi" there / 5" nail']]),
        ('a,b\n"say \\"x\\", y",2\n', [["a / b", 'say "x", y / 2']]),
    ],
)
def test_titles_headers_and_odd_rows(text, expected):
    assert outline(text) == expected


@pytest.mark.parametrize(
    ("encoding", "rows"),
    [
        ("cp1250", ["imię;miasto", "Michał;Łódź"]),
        ("cp1251", ["имя;город", "Иван;Москва"]),
        ("cp1252", ["name;city", "José;Málaga"]),
        ("cp1252", ["name;note", "Ann;It’s fine", "Bob;don’t know…"]),
        ("cp1252", ["name;price", "Ann;€5", "Bob;£3"]),
        ("iso8859-2", ["imię;miasto", "Łukasz Wąsik;Świnoujście"]),
        ("mac_roman", ["Name;Ort", "Jürgen Müller;Köln"]),
        ("cp850", ["Prénom;Ville", "Hélène;Besançon"]),
        ("cp866", ["имя;город", "Иван;Москва"]),
        ("cp932", ["番号;品名", "①;りんご"]),
        ("utf-16", ["name;city", "José;東京"]),
        ("utf-16-le", ["name;city", "José;東京"]),
    ],
)
def test_encodings(encoding, rows):
    assert outline("\r\n".join(rows).encode(encoding)) == [
        [row.replace(";", " / ") for row in rows]
    ]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1251", "Иван Петров"),
        ("cp1250", "Paweł Dąbrowski"),
        ("cp932", "山田太郎"),
        ("utf-8", "é"),
    ],
)
def test_a_few_names_among_much_english_decide_the_encoding(encoding, name):
    english = "John Smith,standard delivery for the customer\n" * 500
    text = f"name,note\n{english}{name},pending\n{english}"
    assert outline(text.encode(encoding))[0][501] == f"{name} / pending"


def test_the_encoding_option_decides(body, failure):
    assert body("a.csv", "é,b".encode("cp850"), encoding="cp850").startswith("| é | b |")
    assert failure("a.csv", "a,b", encoding="base64").code == "INVALID_ARGUMENT"


def test_a_large_file_streams_and_its_last_rows_count():
    filler = "1;" + "x" * 200
    text = "Title\na;b\n" + f"{filler}\n\n" * 6000 + '"open;2\nИван Петров;Москва;Россия\n'
    title, table = pickle.loads(pickle.dumps(read(text.encode("cp1251"))))
    rows = list(table.rows)
    assert not isinstance(table.rows, list)
    assert (title.inlines, table.width, len(rows)) == (["Title"], 3, 6003)
    assert rows[-2:] == [['"open', "2"], ["Иван Петров", "Москва", "Россия"]]
    assert list(table.rows) == rows


def test_a_table_of_padding_is_refused(failure):
    assert failure("a.csv", "a," * 50_000 + "\n" + "a,b\n" * 50_000).code == "LIMIT_EXCEEDED"


@given(
    st.sampled_from(",;\t|"),
    st.lists(
        st.lists(st.text('aé1 ,;|"\n', max_size=5).map("v{}".format), min_size=3, max_size=3),
        max_size=6,
    ),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_csv_writer_saves_is_read_back(separator, rows, quoting):
    rows = [["one", "two", "three"], *rows]
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator, quoting=quoting).writerows(rows)
    assert read(saved.getvalue()) == [Table(rows, width=3)]


@given(
    st.lists(
        st.sampled_from(["x", ",", ",", '"', '"q"', "\n", "\n", '"a,\n,,b"', " "]), max_size=14
    )
)
def test_streaming_gives_the_same_table(pieces):
    text = "a,b\n" + "1,2\n" * 70 + "".join(pieces)
    (whole,) = read(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("markitai.readers.csv._IN_MEMORY_BYTES", 0)
        patch.setattr("markitai.readers.csv._SAMPLE_CHARS", 3)
        (streamed,) = read(text)
    assert (list(streamed.rows), streamed.width) == (whole.rows, whole.width)


def test_a_comment_that_splits_like_a_row_is_not_the_header():
    assert outline("# ---\n# Visits, all users\n# ---\n\nPage,Views\n/a,3\n") == [
        "# ---",
        "# Visits, all users",
        "# ---",
        ["Page / Views", "/a / 3"],
    ]
    assert outline("# made today\n# x,y\n1,2\n") == ["# made today", ["# x / y", "1 / 2"]]
