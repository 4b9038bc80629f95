"""OpenDocument as producers other than LibreOffice write it, and what only it can hold."""

import pytest

from tests.containers.builders import zipped
from tests.containers.samples import flat, package


def list_style(name, kind, attributes, indent):
    return (
        f'<text:list-style style:name="{name}">'
        f'<text:list-level-style-{kind} text:level="1" {attributes}>'
        f'<style:list-level-properties text:space-before="{indent}pt"/>'
        f"</text:list-level-style-{kind}></text:list-style>"
    )


def listed(style, text, inner=""):
    item = f"<text:list-item><text:p>{text}</text:p>{inner}</text:list-item>"
    return f'<text:list text:style-name="{style}">{item}</text:list>'


def sheet(*rows):
    lines = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    return package("spreadsheet", f'<table:table table:name="S">{lines}</table:table>')


STYLES = (
    list_style("near", "bullet", 'text:bullet-char="•"', 18)
    + list_style("far", "bullet", 'text:bullet-char="•"', 36)
    + list_style("done", "bullet", 'text:bullet-char="☒"', 18)
    + list_style("steps", "number", 'style:num-format="1" style:num-suffix="."', 36)
)
HEADING = '<text:h><text:bookmark text:name="a"/><text:bookmark text:name="b"/>Tides</text:h>'
CELL = "<table:table-cell><text:p>1</text:p></table:table-cell>"


@pytest.mark.parametrize(
    ("content", "markdown"),
    [
        (listed("near", "a") + listed("far", "b") + listed("near", "c"), "- a\n  - b\n- c"),
        (listed("near", "a", listed("steps", "b")), "- a\n  1. b"),
        (listed("done", "a"), "- [x] a"),
        ('<text:p text:style-name="Title">Tides</text:p>', "# Tides"),
        (
            f'{HEADING}<text:p><text:a xlink:href="#Tides%7Coutline">a</text:a>, '
            '<text:bookmark-ref text:ref-name="b">b</text:bookmark-ref></text:p>',
            "# Tides\n\n[a](#tides), [b](#tides)",
        ),
        ('<text:p text:style-name="Contents_20_1">Tides<text:tab/>3</text:p>', "- Tides"),
        (
            "<text:p><text:ruby><text:ruby-base>海</text:ruby-base>"
            "<text:ruby-text>umi</text:ruby-text></text:ruby></text:p>",
            "海(umi)",
        ),
        (
            '<draw:frame><draw:image xlink:href="https://example.org/a.png"/></draw:frame>',
            "![](https://example.org/a.png)",
        ),
    ],
)
def test_text(body, content, markdown):
    assert body("a.odt", package("text", content, STYLES)) == markdown


def test_slides_keep_links_on_shapes_and_the_masters_text_once(body):
    size = 'svg:width="9cm" svg:height="2cm"'
    click = '<presentation:event-listener xlink:href="https://example.org/"/>'
    page = (
        f'<draw:page draw:master-page-name="m"><draw:rect {size}><text:p>Go</text:p>'
        f"<office:event-listeners>{click}</office:event-listeners></draw:rect></draw:page>"
    )
    mark = f"<draw:rect {size}><text:p>Draft</text:p></draw:rect>"
    master = f'<style:master-page style:name="m">{mark}</style:master-page>'
    deck = zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.presentation",
            "content.xml": flat("presentation", "", 2 * page, master),
        }
    )
    link = "[Go](https://example.org/)"
    assert body("a.odp", deck) == f"## Slide 1\n\n{link}\n\nDraft\n\n## Slide 2\n\n{link}"


def test_a_formula_without_a_result_is_shown(convert):
    result = convert(
        "a.ods", sheet(CELL + '<table:table-cell table:formula="of:=SUM([.A1:.A2])"/>')
    )
    assert "| 1 | =SUM(A1:A2) |" in result.markdown
    assert [notice.code for notice in result.notices] == ["formula_not_calculated"]


def test_far_off_cells_are_refused_early(failure):
    gap = '<table:table-cell table:number-columns-repeated="16000"/>'
    error = failure("a.ods", sheet(*[gap + CELL] * 10), {"limits": {"max_unpacked_bytes": 10**7}})
    assert error.code == "LIMIT_EXCEEDED"
