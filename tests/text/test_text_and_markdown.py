import pytest

from markitai.document import (
    BOLD,
    CODE,
    SUPERSCRIPT,
    Aside,
    Cell,
    Code,
    Heading,
    Item,
    ListBlock,
    Math,
    Note,
    NoteRef,
    Paragraph,
    Picture,
    Quote,
    Rule,
    Span,
    Table,
    Verbatim,
)
from markitai.errors import MarkitaiError
from markitai.readers.markdown import parse_blocks


def test_plain_text_keeps_its_lines_and_stays_text(body):
    text = "# not a *heading*\r\nsecond line\r\n\r\n    Indented start\r\nof prose\r\n"
    assert parse_blocks(body("a.txt", text), None) == [
        Paragraph(["# not a *heading*", "\n", "second line"]),
        Paragraph(["Indented start", "\n", "of prose"]),
    ]


@pytest.mark.parametrize("text", ["name    size\nab      12", "if a:\n    b()"])
def test_spacing_that_carries_meaning_is_fenced(body, text):
    assert body("a.txt", text) == f"```text\n{text}\n```"


def test_markdown_keeps_its_text_and_its_frontmatter(convert):
    text = "Setext\n======\n\n* a   \n* <b>b</b>\n"
    front = "---\ntitle: 1984\nversion: 1.10\nby: {names: [no, 7], on: 2024-01-05}\n---\n"
    result = convert("a.md", front + text)
    assert (result.markdown, result.title) == (text, "1984")
    assert result.frontmatter["version"] == "1.10"
    assert result.frontmatter["by"] == {"names": ["no", 7], "on": "2024-01-05"}


def test_toml_frontmatter(convert):
    result = convert("a.md", '+++\ntitle = "T"\ndate = 2024-01-05\n+++\nText\n')
    assert (result.title, result.frontmatter["date"], result.markdown) == (
        "T",
        "2024-01-05",
        "Text\n",
    )


@pytest.mark.parametrize(
    "text", ["---\nJust words\n---\nMore", "---\na: [b\n---\nMore", "---\n# Part\n---\nMore"]
)
def test_dashes_around_anything_else_stay_in_the_text(body, text):
    assert body("a.md", text) == text


def test_an_opening_heading_is_the_title(convert):
    assert convert("a.md", "# The *real* [title](x)\n").title == "The real title"


@pytest.mark.parametrize(
    ("markdown", "block"),
    [
        ("## A **b**", Heading(2, ["A ", Span("b", BOLD)])),
        ("[`a`](u) x<sup>2</sup>", Paragraph([Span("a", CODE, "u"), " x", Span("2", SUPERSCRIPT)])),
        ("List<T> $5 or $6", Paragraph(["List", "<T>", " $5 or $6"])),
        ("$x$[^a]\n\n[^a]: N", Paragraph([Math("x"), NoteRef("a")])),
        ("[^a]: N", Note("a", [Paragraph(["N"])])),
        ("$$\nx\n$$", Paragraph([Math("x", display=True)])),
        ("[![a](p.png)](u)", Paragraph([Picture(url="p.png", alt="a", link="u")])),
        ("3. [x] a", ListBlock([Item([Paragraph(["a"])], checked=True)], 3)),
        ("```py x\na\n```", Code("a", "py")),
        ("> ***", Quote([Rule()])),
        ("> [!TIP] T\n> a", Aside("tip", [Paragraph(["a"])], "T")),
        (
            "|a|b|\n|-|-|\n|1<br>2|`c`|",
            Table([["a", "b"], ["1\n2", Cell([Paragraph([Span("c", CODE)])])]]),
        ),
        ("<div>a</div>", Verbatim("<div>a</div>")),
    ],
)
def test_parse_blocks(markdown, block):
    assert parse_blocks(markdown, None)[0] == block


def test_nesting_that_the_parser_would_drop_is_refused():
    with pytest.raises(MarkitaiError, match="nested too deeply"):
        parse_blocks(">" * 600 + " a", None)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ('See [this](javascript:go(1) "Title") now', "See this now"),
        ("[this](<JaVa&#115;cript:go()>)", "this"),
        ("[![a](a.png)](javascript:go())", "[![a](a.png)](#)"),
        ("[this][1]\n\n[1]: javascript:go()", "[this][1]\n\n[1]: #"),
        ("<javascript:go()>", "\\<javascript:go()>"),
        ("<a href='vbscript:go()'>this</a>", '<a href="#">this</a>'),
        ("`[a](javascript:go())`\n\n```\n[a](javascript:go())\n```", None),
        ("![a](data:image/png;base64,AAAA) [JavaScript: a guide](https://example.org)", None),
    ],
)
def test_markdown_loses_only_links_that_run_scripts(body, typed, expected):
    assert body("a.md", typed) == (expected or typed)


def test_blank_lines_around_code_and_colour_codes_in_subtitles_are_dropped(body):
    assert body("a.log", " \n  one\ntwo\n   \n") == "```log\n  one\ntwo\n```"
    assert body("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\n\x1b[32mHi\x1b[0m") == "(00:01) Hi"
