import pytest
from hypothesis import given
from hypothesis import strategies as st

from markitai.readers.sheets import BOLD_ROW, Sheet, parse_area, sheet_blocks
from markitai.writers.markdown import to_markdown


def laid_out(picture, merges=(), tables=()):
    """Rows are parted by "/" and cells by ","; a row that starts with "!" is bold."""
    lines = [
        (index, row.lstrip("!").split(","), BOLD_ROW * row.startswith("!"))
        for index, row in enumerate(picture.split("/"))
    ]
    areas = {"merges": list(map(parse_area, merges)), "tables": list(map(parse_area, tables))}
    parts = to_markdown(sheet_blocks(Sheet("S", 1, lines, **areas))).strip().split("\n\n")[1:]
    return [
        "/".join(row[2:-2].replace(" | ", ",") for row in part.splitlines() if "---" not in row)
        if part.startswith("|")
        else part
        for part in parts
    ]


NOTE = "All figures are provisional and may yet be revised by the auditors"


@pytest.mark.parametrize(
    ("picture", "parts"),
    [
        ("Title/Sub//a,b/x,1", ["Title", "Sub", "a,b/x,1"]),
        ("Title/a,b/x,1", ["Title", "a,b/x,1"]),
        ("//,,a,,b/,,x,,1", ["a,b/x,1"]),
        ("a,b/x,1//c,d/y,2", ["a,b/x,1", "c,d/y,2"]),
        ("a,b/x,1//Next/c,d/y,z", ["a,b/x,1", "Next", "c,d/y,z"]),
        ("!a,b/x,y//!c,d/z,w", ["a,b/x,y", "c,d/z,w"]),
        ("a,b/x,y//z,w/u,v", ["a,b/x,y/z,w/u,v"]),
        ("a,b/x,1//Total,1", ["a,b/x,1/Total,1"]),
        ("a,b/x,1//Rent,2000/y,2", ["a,b/x,1/Rent,2000/y,2"]),
        ("a,b,c/x,1,2//d,2023,2024/y,3,4", ["a,b,c/x,1,2", "d,2023,2024/y,3,4"]),
        ("a,b/x,1//,9", ["a,b/x,1/,9"]),
        ("a,b/x,1//Debts/y,2", ["a,b/x,1/Debts,/y,2"]),
        (f"a,b/x,1/{NOTE}", ["a,b/x,1", NOTE]),
        ("a,b,,c,d/x,1,,y,2/z,3", ["a,b/x,1/z,3", "c,d/y,2"]),
        ("a,b,,c,d/x,1,,y,2", ["a,b,c,d/x,1,y,2"]),
        ("Name/x/y", ["Name/x/y"]),
        (",b/x,1", [",b/x,1"]),
        ("a,Share/,of all/x,1", ["a,Share<br>of all/x,1"]),
    ],
)
def test_titles_notes_and_tables_are_told_apart(picture, parts):
    assert laid_out(picture) == parts


def test_a_merged_label_heads_the_columns_under_it():
    assert laid_out("a,Sales/,Q1,Q2/x,1,2", merges=["A1:A2", "B1:C1"]) == [
        "a,Sales<br>Q1,Sales<br>Q2/x,1,2"
    ]


def test_declared_tables_are_trusted():
    assert laid_out("a,b/x,y/c,d/z,w", tables=["A1:B2", "A3:B4"]) == ["a,b/x,y", "c,d/z,w"]


@given(st.lists(st.lists(st.sampled_from(["", "", "w{}w", "9{}9"]), max_size=7), max_size=12))
def test_every_cell_appears_exactly_once(grid):
    cells = [
        [kind.format(f"{y + 10}{x}") for x, kind in enumerate(row)] for y, row in enumerate(grid)
    ]
    text = " ".join(laid_out("/".join(map(",".join, cells))))
    assert all(text.count(cell) == 1 for row in cells for cell in row if cell)
