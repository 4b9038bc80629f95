"""One document, saved by LibreOffice in each format of its kind, gives one result."""

import re
import struct

import pytest

from tests.containers import samples
from tests.containers.builders import compound, save_as, zipped
from tests.containers.test_odf import STYLES, listed

TEXT = """\
Harbour office

# Tides

Boats sail **daily** over 4 km<sup>2</sup> of 海 and 𝄞.[^1]

Seen.

> Check this.

Banner

## Steps

1. Cast off
   - Bow line
2. Steer

See [the chart](https://example.org/a?b=1) and [the top](#tides).

Boxed

| Port | High | Low |
| --- | --- | --- |
| North | 6 | 1 |
| North | closed |  |

So $\\frac{a}{\\sqrt{b^{2}}}$ holds.

![](picture)

[^1]: Weather allowing."""

SHEETS = f"""\
## Catch

| Fish | Share | Note |  |
| --- | --- | --- | --- |
| Cod | 12.5% |  |  |
| Łosoś | -200.0% | [source](https://example.org/) |  |
| Eel | 100.0% |  | (hidden) |

> A3: Recount.

## Draft (hidden)

{samples.LONG_TEXT}"""

SLIDES = """\
## Tides

1. Cast off
   - Bow line
2. Steer

[Second](https://example.org/)

> Check this.

### Notes:

Speak up.

## Slide 2 (hidden)

| Port | High |
| --- | --- |
| North | 6 |

![](picture)"""


def comparable(result):
    """Without asset names, and without a comment's label, which must name its author."""
    markdown = re.sub(r"> \*\*Comment\b.*Editor.*\n>\n", "", result.markdown.strip())
    return re.sub(r"\.markitai/assets/\w+\.png", "picture", markdown)


@pytest.mark.parametrize(
    ("extension", "expected"),
    [
        *((extension, TEXT) for extension in ("doc", "rtf", "odt")),
        *((extension, SHEETS) for extension in ("xls", "ods")),
        *((extension, SLIDES) for extension in ("ppt", "odp")),
    ],
    ids=lambda value: value[:3],
)
def test_everything_visible_comes_out_in_place(convert, saved_as, extension, expected):
    result = convert(*saved_as(extension))
    assert comparable(result) == expected
    assert {notice.code for notice in result.notices} == {"hidden_text"}


@pytest.mark.parametrize("extension", ["xls", "ods"])
def test_sheets_are_picked_by_name(convert, failure, saved_as, extension):
    result = convert(*saved_as(extension), sheets=["draft"])
    assert result.markdown.startswith("## Draft")
    assert [(page.number, page.label) for page in result.pages] == [(2, "Draft")]
    assert "Catch" in failure(*saved_as(extension), sheets=["Budget"]).message


@pytest.mark.parametrize("extension", ["ppt", "odp"])
def test_slides_are_picked_by_number(convert, saved_as, extension):
    result = convert(*saved_as(extension), pages="2")
    assert result.markdown.startswith("## Slide 2")
    assert ([page.number for page in result.pages], result.page_count) == ([2], 2)


def test_separate_lists_in_a_doc_nest_by_their_indents(body, libreoffice, tmp_path):
    content = listed("near", "a") + listed("far", "b") + listed("near", "c")
    (tmp_path / "a.fodt").write_text(samples.flat("text", STYLES, content), encoding="utf-8")
    saved = save_as(libreoffice, tmp_path / "a.fodt", "doc")
    assert body(saved.name, saved.read_bytes()) == "- a\n  - b\n- c"


def test_a_workbook_embedded_in_a_document_shows_its_cells(body):
    def record(kind, data):
        return struct.pack("<HH", kind, len(data)) + data

    texts = [record(0x204, struct.pack("<4H", 0, n, 0, 1) + b"ab"[n : n + 1]) for n in (0, 1)]
    numbers = [record(0x203, struct.pack("<3Hd", 1, n, 0, n + 0.5)) for n in (0, 1)]
    sheet = b"".join([record(0x409, bytes(6)), *texts, *numbers, record(0x0A, b"")])
    table = "| a | b |\n| --- | --- |\n| 0.5 | 1.5 |"
    assert body("bare.xls", sheet) == f"## Sheet1\n\n{table}"
    stored = compound({"Book": sheet}).hex()
    assert body("a.rtf", rf"{{\rtf1{{\object{{\*\objdata {stored}}}{{\result x}}}}}}") == table


def test_a_binary_workbook(body):
    def record(kind, *parts):
        data = b"".join(parts)
        head = bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7])
        return head + bytes([len(data)]) + data

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    def cell(kind, column, style, value):
        return record(kind, struct.pack("<II", column, style), value)

    def links(**targets):
        entries = (
            f'<Relationship Id="{kind}" Type="x/{kind}" Target="{target}"/>'
            for kind, target in targets.items()
        )
        return f"<Relationships>{''.join(entries)}</Relationships>"

    styles = [record(47, struct.pack("<4H", 0, number_format, 0, 0)) for number_format in (0, 10)]
    sheet = [
        *(record(0, bytes(12)), cell(7, 0, 0, bytes(4)), cell(6, 1, 0, text("Fresh"))),
        *(record(0, b"\1", bytes(11)), cell(2, 0, 1, struct.pack("<i", -25 << 2 | 3))),
        *(
            cell(4, 1, 0, b"\1"),
            record(494, struct.pack("<4I", 0, 0, 0, 0), text("hyperlink"), text("")),
        ),
    ]
    book = {
        "xl/workbook.bin": record(156, bytes(8), text("worksheet"), text("Catch")),
        "xl/_rels/workbook.bin.rels": links(
            worksheet="s.bin", styles="y.bin", sharedStrings="t.bin"
        ),
        "xl/_rels/s.bin.rels": links(hyperlink="https://example.org/"),
        "xl/t.bin": record(19, b"\0", text("Share")),
        "xl/y.bin": b"".join([record(43, bytes(20)), record(45, bytes(12)), record(617), *styles]),
        "xl/s.bin": b"".join(sheet),
    }
    assert body("a.xlsb", zipped(book)) == (
        "## Catch\n\n| [Share](https://example.org/) | Fresh |\n| --- | --- |\n| -25.00% | TRUE |"
    )


def repeated(content):
    cell = f'<table:table-cell table:number-columns-repeated="16384">{content}</table:table-cell>'
    row = f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>'
    return samples.package("spreadsheet", f'<table:table table:name="S">{row}</table:table>')


def test_repeated_cells_cost_nothing_when_empty_and_are_refused_when_filled(body, failure):
    assert body("a.ods", repeated("")) == "## S"
    assert failure("a.ods", repeated("<text:p>x</text:p>")).code == "LIMIT_EXCEEDED"


def test_a_list_goes_on_counting_after_a_paragraph(body):
    style = (
        '<text:list-style style:name="n">'
        '<text:list-level-style-number text:level="1" style:num-format="1"/></text:list-style>'
    )
    item = "<text:list-item><text:p>x</text:p></text:list-item>"
    content = "<text:p>between</text:p>".join(
        f'<text:list text:style-name="n" text:continue-numbering="{goes_on}">{item}</text:list>'
        for goes_on in ("false", "true", "false")
    )
    markdown = body("a.odt", samples.package("text", content, style))
    assert markdown.split("\n\nbetween\n\n") == ["1. x", "2. x", "1. x"]


def test_word_6(body):
    text = "Café\rkept gone\r".encode("cp1252")
    start = 0x300

    def page(bounds, entries, step):
        data, at = bytearray(512), 0x100
        struct.pack_into(f"<{len(bounds)}I", data, 0, *(start + bound for bound in bounds))
        for index, entry in enumerate(entries):
            data[4 * len(bounds) + index * step] = at // 2
            data[at : at + len(entry)], at = entry, at + 32
        data[-1] = len(entries)
        return data

    main = bytearray(0x400)
    struct.pack_into("<5H", main, 0, 0xA5DC, 101, 0, 0x0409, 0)
    struct.pack_into("<II", main, 0x18, start, start + len(text))
    struct.pack_into("<I", main, 0x34, len(text))
    main[start : start + len(text)] = text
    for part, number in ((12, 2), (13, 3)):
        at = 0x380 + 16 * number
        struct.pack_into("<II", main, 0x58 + 8 * part, at, 10)
        struct.pack_into("<IIH", main, at, start, start + len(text), number)
    struct.pack_into("<4H", main, 0x18A, 2, 3, 1, 1)
    main += page([0, 4, 9, 14, 15], [b"\2\x55\1", b"\0", b"\2\x41\1", b"\0"], 1)
    main += page([0, 5, 15], [b"\1\0\0", b"\x02\0\0\x0d\x0b"], 7)
    assert body("a.doc", compound({"WordDocument": bytes(main)})) == "**Café**\n\n- kept"


def test_a_paragraph_that_a_field_hides(body):
    hidden = '<text:p>gone<text:hidden-paragraph text:is-hidden="true"/></text:p>'
    assert body("a.odt", samples.package("text", f"{hidden}<text:p>kept</text:p>")) == "kept"
