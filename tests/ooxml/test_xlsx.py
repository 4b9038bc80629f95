import pickle
import re
from pathlib import Path
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from markitai import context, readers
from markitai.document import Table
from markitai.errors import MarkitaiError
from markitai.readers.ooxml import xlsx as reader
from markitai.readers.ooxml.xlsx import cells, scanning, strings
from markitai.source import Source
from tests.ooxml.builders import (
    CHART_FRAME,
    CHART_MARKDOWN,
    cell,
    cell_styles,
    chart,
    codes,
    line,
    markdown,
    rewrite,
    rows,
    worksheet,
    xlsx,
    xml,
)
from tests.support import convert, options

HEADER = rows(["Name", "Value"])


def body(path):
    """Without the sheet's heading and the tables' rules."""
    return [line for line in markdown(path).splitlines()[1:] if line and "---" not in line]


def second_row(*cells, **workbook):
    return xlsx(worksheet(f'{HEADER}<row r="2">{"".join(cells)}</row>'), **workbook)


def read(path):
    here = context.Context(options(), Path("assets").resolve(), Path("scratch").resolve())
    return readers.read(Source(path.name, path), here)


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ('<c r="B2"><v>0.30000000000000004</v></c>', "0.3"),
        ('<c r="B2"><v>1234567890123451</v></c>', "1234567890123451"),
        ('<c r="B2" s="1"><v>45257</v></c>', "27 Nov 2023"),
        ('<c r="B2" s="1" t="d"><v>2023-11-27T00:00:00Z</v></c>', "27 Nov 2023"),
        ('<c r="B2" t="b"><v>1</v></c>', "TRUE"),
        ('<c r="B2" t="e"><v>#DIV/0!</v></c>', "#DIV/0!"),
        ('<c r="B2" t="s"><v>0</v></c>', "R&D<br>lab"),
        ('<c r="B2" t="s"><v>1</v></c>', "東京"),
        ('<c r="B2"><f>1+1</f><v>2</v></c>', "2"),
        ('<c r="B2" t="str"><f>""</f><v></v></c><c r="B2"><v>0</v></c>', "0"),
        ('<c t="s" r="B2"><v>1</v></c>', "東京"),
        ("<c><v>5</v></c>", "5"),
        (
            '<c r="B2"><f>HYPERLINK("https://example.org/","go")</f></c>',
            "[go](https://example.org/)",
        ),
    ],
)
def test_cells_read_as_displayed(markup, shown):
    shared = [
        "<t>R&amp;D_x000D_\nlab</t>",
        "<r><t>東</t></r><r><t>京</t></r><rPh><t>とう</t></rPh>",
    ]
    path = second_row(cell("A2", "x"), markup, styles=cell_styles("d mmm yyyy"), strings=shared)
    assert body(path)[1] == f"| x | {shown} |"


def test_the_1904_date_system():
    settings = '<workbookPr date1904="1"/>'
    path = second_row(
        cell("A2", "x"), cell("B2", 1, 1), styles=cell_styles("yyyy-mm-dd"), settings=settings
    )
    assert body(path)[1] == "| x | 1904-01-02 |"


def test_formulas_with_no_result_are_shown_as_they_apply_to_their_cell():
    data = (
        f'<row r="2">{cell("A2", 1)}'
        '<c r="B2"><f t="shared" ref="B2:B3" si="0">A2+$A$2&amp;"A2"</f></c></row>'
        f'<row r="3">{cell("A3", 2)}<c r="B3"><f t="shared" si="0"/><v/></c></row>'
    )
    path = xlsx(worksheet(HEADER + data))
    assert [row[1] for row in read(path).blocks[-1].rows] == [
        "Value",
        '=A2+$A$2&"A2"',
        '=A3+$A$2&"A2"',
    ]
    assert codes(convert(path)) == ["formula_not_calculated"]


@pytest.mark.parametrize(
    ("settings", "shown"),
    [('<calcPr calcId="124519" fullCalcOnLoad="1"/>', "=A2*3"), ('<calcPr calcId="191029"/>', "0")],
)
def test_the_zero_that_a_library_stores_for_a_result_is_no_result(settings, shown):
    data = f'<row r="2">{cell("A2", 0)}<c r="B2"><f>A2*3</f><v>0</v></c></row>'
    assert markdown(xlsx(worksheet(HEADER + data), settings=settings)).endswith(f"| 0 | {shown} |")


def test_sheets_are_picked_by_name():
    path = xlsx(
        {name: worksheet(rows([name.lower()])) for name in ("One", "Two", "Old")}, hidden=["Old"]
    )
    result = convert(path, sheets=["old", "Two"])
    assert result.markdown.strip() == "## Two\n\ntwo\n\n## Old (hidden)\n\nold"
    assert [(page.number, page.label) for page in result.pages] == [(2, "Two"), (3, "Old")]
    with pytest.raises(MarkitaiError, match='"One", "Two", "Old"') as failure:
        convert(path, sheets=["Three"])
    assert failure.value.code == "INVALID_ARGUMENT"


def test_merges_links_and_hidden_rows_and_columns():
    data = rows(["Bed", "Crop", "Cost"], ["East", "Leek", 1], [None, "Kale", 2])
    path = xlsx(
        worksheet(
            data.replace('r="3">', 'r="3" hidden="1">'),
            '<cols><col min="3" max="3" hidden="1"/></cols>',
            '<mergeCells><mergeCell ref="A2:A3"/></mergeCells>'
            '<hyperlinks><hyperlink ref="B2" r:id="a"/></hyperlinks>'
            '<headerFooter><oddFooter>&amp;L&amp;"Arial"R&amp;&amp;D&amp;RPage &amp;P'
            "</oddFooter></headerFooter>",
        ),
        links={"xl/sheet1.xml": [("a", "hyperlink", "https://example.org/")]},
    )
    assert body(path) == [
        "| Bed | Crop | Cost (hidden) |  |",
        "| East | [Leek](https://example.org/) | 1 |  |",
        "| East | Kale | 2 | (hidden) |",
        "R&D",
    ]


def test_comments_text_boxes_and_charts():
    def anchor(row, content):
        start = f"<xdr:from><xdr:row>{row}</xdr:row></xdr:from>"
        return f"<xdr:twoCellAnchor>{start}{content}</xdr:twoCellAnchor>"

    note = (
        "<authors><author>Reviewer</author></authors>"
        '<comment ref="B1" authorId="0"><text><t>Reviewer:\nNet?</t></text></comment>'
    )
    box = f"<xdr:sp><xdr:txBody>{line('Boxed')}</xdr:txBody></xdr:sp>"
    drawings = anchor(9, f"<xdr:graphicFrame>{CHART_FRAME}</xdr:graphicFrame>") + anchor(4, box)
    text = markdown(
        xlsx(
            worksheet(HEADER),
            links={
                "xl/sheet1.xml": [
                    ("n", "comments", "notes.xml"),
                    ("d", "drawing", "xl/drawing.xml"),
                ],
                "xl/drawing.xml": [("chart", "chart", "chart.xml")],
            },
            parts={
                "notes.xml": xml("comments", note),
                "xl/drawing.xml": xml("xdr:wsDr", drawings),
                "chart.xml": chart(),
            },
        )
    )
    assert text.count("Reviewer") == 1
    assert text.endswith(f"> B1: Net?\n\nBoxed\n\n{CHART_MARKDOWN}")


WHITE = '<color rgb="FFFFFFFF"/>'
LOOKS = cell_styles(
    (1, 0),
    (2, 0),
    ";;;",
    (1, 1),
    fonts=("", WHITE, '<sz val="1"/>'),
    fills=("", '<patternFill patternType="solid"><fgColor rgb="FF002060"/></patternFill>'),
)


@pytest.mark.parametrize("style", [1, 2, 3])
def test_invisible_cells_are_left_out_with_a_warning(style):
    path = second_row(cell("A2", 1), cell("B2", "secret", style), styles=LOOKS)
    assert body(path)[1] == "| 1 |  |"
    assert codes(convert(path)) == ["hidden_text"]


def test_a_run_has_its_own_colour():
    runs = '<r><rPr><color rgb="FF000000"/></rPr><t>seen</t></r>'
    runs += f"<r><rPr>{WHITE}</rPr><t>secret</t></r>"
    both = '<c r="A2" t="s"><v>0</v></c><c r="B2" s="1" t="s"><v>0</v></c>'
    assert body(second_row(both, styles=LOOKS, strings=[runs]))[1] == "| seen | seen |"


def test_white_text_stays_on_a_fill_or_under_a_conditional_format():
    data = f'<row r="1">{cell("A1", "filled", 4)}{cell("B1", "ruled", 1)}</row>'
    path = xlsx(worksheet(data, after='<conditionalFormatting sqref="B1:B9"/>'), styles=LOOKS)
    assert (body(path), codes(convert(path))) == (["| filled | ruled |"], [])


def test_far_and_empty_cells_add_nothing():
    data = (
        HEADER
        + f'<row r="2">{cell("A2", "a")}{cell("XFD2", 1)}</row>'
        + '<row r="1048576"><c r="A1048576" s="0"/></row>'
    )
    sheet = worksheet(data, '<dimension ref="A1:XFD1048576"/>', '<mergeCell ref="A3:XFD1048576"/>')
    assert body(xlsx(sheet)) == ["| Name | Value |  |", "| a |  | 1 |"]


def test_a_damaged_sheet_costs_only_itself():
    result = convert(xlsx({"Bad": worksheet("<row><c>"), "Good": worksheet(rows(["fine"]))}))
    assert (result.markdown.strip(), codes(result)) == ("## Good\n\nfine", ["damaged_sheet"])


VALUES = st.one_of(
    st.none(),
    st.integers(-999, 10**16),
    st.floats(-1e6, 1e6),
    st.text("ab &<>\"'\né_x0", max_size=6).map(escape),
)
RESPELLINGS = [
    lambda data: data.replace(b"<sheetData>", b"<sheetData><!-- only the parser reads this -->"),
    lambda data: re.sub(rb'(r="[A-Z]\d+") (s="\d")', rb"\2 \1", data),
    lambda data: re.sub(rb"<(/?)(?=\w)", rb"<\1x:", data).replace(b"xmlns=", b"xmlns:x="),
    lambda data: re.sub(rb"(?=<(?:c|v|is|row)\b|</(?:c|row)>)", b"\n  ", data),
    lambda data: data.decode().encode("utf-16"),
]


@settings(max_examples=30)
@given(st.lists(st.lists(VALUES, min_size=3, max_size=3), min_size=1, max_size=5))
def test_the_scans_agree_with_the_parser(grid):
    data = rows(*grid * 3).replace('s="0"><v>', 's="1"><v>', 4)

    def blocks(respell=None):
        path = xlsx(worksheet(data), styles=cell_styles("#,##0.00"))
        if respell:
            rewrite(path, lambda name, part: respell(part) if "sheet1" in name else part)
        return read(path).blocks

    expected = blocks()
    assert [blocks(respell) for respell in RESPELLINGS] == [expected] * len(RESPELLINGS)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cells, "_WORTH_A_PATTERN", 0)
        assert blocks() == expected


@pytest.mark.parametrize("cores", [1, 3])
def test_a_huge_sheet_streams_from_disk(monkeypatch, cores):
    monkeypatch.setattr(context.host, "cores", cores)
    monkeypatch.setattr(scanning, "BLOCK_SIZE", 8000)
    monkeypatch.setattr(cells, "_WORTH_A_PATTERN", 4000)
    monkeypatch.setattr(strings, "_IN_MEMORY_BYTES", 1000)
    monkeypatch.setattr(reader, "_IN_MEMORY_BYTES", 0)
    monkeypatch.setattr(reader, "_SHARE_BYTES", 20_000)
    numbers = range(4, 2000)
    data = rows(["Report"], [], ["Name", "Share"]) + "".join(
        f'<row r="{n}"><c r="A{n}" t="s"><v>{n}</v></c>'
        f"{cell(f'B{n}', n / 1000, int(n != 900))}</row>"
        for n in numbers
    )
    path = xlsx(
        worksheet(data, after='<mergeCell ref="A1500:A1501"/>'),
        styles=cell_styles("0.0%"),
        strings=[f"<t>név {n}</t>" for n in range(2000)],
    )
    *_, title, table = read(path).blocks
    expected = [["Name", "Share"]] + [
        [f"név {n - (n == 1501)}", "0.9" if n == 900 else f"{n / 10}%"] for n in numbers
    ]
    assert title.inlines == ["Report"]
    assert isinstance(table, Table) and not isinstance(table.rows, list)
    assert list(table.rows) == list(pickle.loads(pickle.dumps(table.rows))) == expected


def test_the_blanks_before_far_cells_count_as_unpacked():
    path = xlsx(worksheet("".join(f"<row>{cell(f'XFD{n}', n)}</row>" for n in range(1, 100))))
    with pytest.raises(MarkitaiError, match="max_unpacked_bytes"):
        convert(path, {"limits": {"max_unpacked_bytes": 1_000_000}})


def test_missing_shared_strings_are_reported():
    assert codes(convert(second_row('<c r="A2" t="s"><v>3</v></c>'))) == ["damaged_sheet"]
