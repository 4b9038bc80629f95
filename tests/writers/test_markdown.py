import pytest

from markitai import document as d
from markitai.options import Options, OutputOptions
from markitai.writers.markdown import MarkdownWriter, to_markdown


def text(*inlines):
    return d.Paragraph(list(inlines))


def cell(value, **spans):
    return d.Cell([text(value)], **spans)


def with_output(**settings):
    return Options(output=OutputOptions(**settings))


@pytest.mark.parametrize(
    "prose",
    [
        "snake_case_name and 2 * 3, see [12]",
        "From $5 to $10 in ~/notes, AT&T, a < b, C:\\Users",
        "1.5 million",
        "#hashtag",
    ],
)
def test_ordinary_text_gets_no_backslashes(prose):
    assert to_markdown([text(prose)]) == prose + "\n"


def test_bold_dashes_are_not_taken_for_a_rule():
    assert to_markdown([text("a\n", d.Span("---", d.BOLD), "\n---")]) == "a  \n**---**  \n\\---\n"


def test_dollars_that_could_be_a_formula_are_escaped():
    assert to_markdown([text("$HOME and $PATH")]) == "\\$HOME and \\$PATH\n"
    assert to_markdown([text("$5 for ", d.Math("x^2"))]) == "\\$5 for $x^2$\n"


def test_a_formula_cannot_end_its_span_or_carry_html():
    assert to_markdown([text(d.Math("a$ <img>\n\nb", display=True))]) == "$$\na\\$ < img> b\n$$\n"


def test_merged_cells_leave_each_value_under_its_header():
    rows = [
        [cell("Site", rowspan=2), cell("2026", colspan=2), ""],
        ["", "Q1", "Q2"],
        [cell("East", rowspan=2), "1", "2"],
        ["", cell("closed", colspan=2), ""],
    ]
    assert to_markdown([d.Table(rows, header_rows=2)]) == (
        "| Site | 2026<br>Q1 | 2026<br>Q2 |\n| --- | --- | --- |\n"
        "| East | 1 | 2 |\n| East | closed |  |\n"
    )


def test_footnotes_and_one_that_nothing_refers_to():
    blocks = [
        text("Claim", d.NoteRef("1"), "(x)"),
        d.Note("1", [text("Proof"), text("More")]),
        d.Note("2", [text("Stray")]),
    ]
    assert to_markdown(blocks) == "Claim[^1]\\(x)\n\n[^1]: Proof\n\n    More\n\nStray\n"


@pytest.mark.parametrize("target", ["javascript:alert(1)", " JaVa\nScript:x", "data:text/html,x"])
def test_links_that_run_scripts_are_dropped(target):
    assert to_markdown([text(d.Span("click", link=target))]) == "click\n"


def test_internal_links_lead_to_heading_slugs():
    blocks = [
        d.Heading(1, ["Set-up: Linux"]),
        d.Heading(1, ["Set-up: Linux"], anchor="_Toc2"),
        text(d.Span("second", link="#_Toc2"), " ", d.Span("nowhere", link="#gone")),
    ]
    assert to_markdown(blocks).endswith("[second](#set-up-linux-1) nowhere\n")
    assert "(#Set-up%20Linux)" in to_markdown(blocks, with_output(profile="obsidian"))


PAGED = [
    d.PageStart(1),
    text("One runs ", d.PageStart(2), "on."),
    d.Table([["h"], ["two"], ["three"]], page_starts={2: d.PageStart(3)}),
    d.Code("still three\nfour", page_starts={1: d.PageStart(4)}),
    d.ListBlock([d.Item([text("a")]), d.Item([d.PageStart(5), text("five")])]),
]


def test_page_positions_point_at_each_pages_first_text():
    writer = MarkdownWriter(PAGED, Options(), None)
    body = "".join(writer.pieces())
    starts = [body[page.offset :][:4] for page in writer.pages]
    assert starts == ["One ", "on.\n", "| th", "four", "five"]


def test_page_markers_never_break_a_table_or_code():
    assert to_markdown(PAGED[:4], with_output(page_markers=True)) == (
        "<!-- Page number: 1 -->\n\nOne runs <!-- Page number: 2 --> on.\n\n"
        "| h |\n| --- |\n| two |\n\n<!-- Page number: 3 -->\n\n| h |\n| --- |\n| three |\n\n"
        "```\nstill three\n```\n\n<!-- Page number: 4 -->\n\n```\nfour\n```\n"
    )


def test_obsidian_syntax_in_a_document_stays_text():
    blocks = [text("#tag %%gone%% ==x== #1"), d.Table([["#a"]])]
    assert to_markdown(blocks, with_output(profile="obsidian")) == (
        "\\#tag %\\%gone%\\% =\\=x=\\= #1\n\n| \\#a |\n| --- |\n"
    )


def test_a_long_table_is_written_in_pieces():
    table = d.Table([[str(number)] for number in range(5000)])
    pieces = list(MarkdownWriter([table], Options(), None).pieces())
    assert len(pieces) > 3
    assert "".join(pieces).split("\n")[2:-1] == [f"| {n} |" for n in range(1, 5000)]
