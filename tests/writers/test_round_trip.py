"""GitHub's own parser must find in our Markdown the text and structure that went in."""

import re

import cmarkgfm
import yaml
from cmarkgfm.cmark import Options
from hypothesis import example, given, settings
from hypothesis import strategies as st
from lxml import html

from markitai import document as d
from markitai.writers.frontmatter import frontmatter
from markitai.writers.markdown import to_markdown

FRAGMENTS = [
    *"ab1 *_`~[]()<>!#&\\|-+=.:$^\"'é中，€\n\t",
    *["  ", "**", "__", "~~~", "```", "1. ", "2) ", "- ", "> ", "# ", "---", "&amp;", "&#35;"],
    *["<b>", "<!--", "](x)", "[^1]", "[x] ", "[a]: b", "http://a.io/", "www.a.io", "a@b.io"],
]
TAGS = {
    "strong": d.BOLD, "b": d.BOLD, "em": d.ITALIC, "i": d.ITALIC, "del": d.STRIKE, "s": d.STRIKE,
    "code": d.CODE, "sup": d.SUPERSCRIPT, "sub": d.SUBSCRIPT,
}  # fmt: skip
LINKS = ["https://x.org/a", "https://x.org/b"]

texts = st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=6).map("".join)
styles = st.sampled_from([0, 1, 2, 3, 4, 5, 7, 8, 9, 10, 16, 17, 32])
spans = st.builds(d.Span, texts, styles, st.sampled_from([None, None, *LINKS]))
visible = st.lists(texts | spans, min_size=1, max_size=5).filter(lambda i: d.plain_text(i).strip())
paragraphs = st.builds(d.Paragraph, visible)
cells = texts.filter(str.strip) | st.builds(d.Cell, st.lists(paragraphs, min_size=1, max_size=1))
leaves = st.one_of(
    paragraphs,
    st.builds(d.Heading, st.integers(1, 6), visible),
    st.builds(d.Code, texts.filter(str.strip)),
    st.builds(d.Table, st.lists(st.lists(cells, min_size=2, max_size=2), min_size=1, max_size=3)),
)


def containers(inner):
    some = st.lists(inner, min_size=1, max_size=3)
    items = st.lists(st.builds(d.Item, some), min_size=1, max_size=3)
    starts = st.sampled_from([None, 1, 9])
    return st.builds(d.Quote, some) | st.builds(d.ListBlock, items, starts)


def render(markdown):
    page = cmarkgfm.markdown_to_html_with_extensions(
        markdown,
        options=Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES,
        extensions=["table", "strikethrough", "autolink", "tasklist"],
    )
    return html.fragment_fromstring(page, create_parent="div")


def letters(text, style, link):
    return [(letter, style, link) for letter in re.sub(r"\s", "", text or "")]


def expected_inlines(inlines, without=0):
    spans = [d.Span(inline) if isinstance(inline, str) else inline for inline in inlines]
    return [x for span in spans for x in letters(span.text, span.style & ~without, span.link)]


def expected(block):
    match block:
        case str():
            return expected_inlines([block])
        case d.Cell():
            return expected_inlines(block.blocks[0].inlines)
        case d.Paragraph():
            return "p", expected_inlines(block.inlines)
        case d.Heading():
            return f"h{block.level}", expected_inlines(block.inlines, d.BOLD)
        case d.Code():
            return "pre", significant(block.text)
        case d.Table():
            return "table", [[expected(cell) for cell in row] for row in block.rows]
        case d.Quote():
            return "blockquote", [expected(inner) for inner in block.blocks]
    return block.start, [[expected(inner) for inner in item.blocks] for item in block.items]


def significant(code):
    return [line for line in code.split("\n") if line.strip()]


def found_inlines(element, style=0, link=None):
    assert element.tag in (*TAGS, "a", "br", "p", "td", "th") or re.fullmatch(r"h\d", element.tag)
    style |= TAGS.get(element.tag, 0)
    if element.get("href") in LINKS:
        link = element.get("href")
    found = letters(element.text, style, link)
    for child in element:
        found += found_inlines(child, style, link) + letters(child.tail, style, link)
    return found


def found_blocks(parent):
    """In a tight list, paragraphs have no element of their own."""
    blocks, loose = [], html.Element("p")
    loose.text = parent.text
    for child in [*parent, None]:
        if child is not None and child.tag in (*TAGS, "a", "br"):
            loose.append(child)
            continue
        if inlines := found_inlines(loose):
            blocks.append(("p", inlines))
        if child is not None:
            blocks.append(found(child))
            loose = html.Element("p")
            loose.text = child.tail
    return blocks


def found(element):
    match element.tag:
        case "pre":
            return "pre", significant(element.text_content())
        case "table":
            return "table", [[found_inlines(cell) for cell in row] for row in element.iter("tr")]
        case "blockquote":
            return "blockquote", found_blocks(element)
        case "ul" | "ol":
            start = int(element.get("start", 1)) if element.tag == "ol" else None
            return start, [found_blocks(item) for item in element]
    return element.tag, found_inlines(element)


def check(blocks):
    markdown = to_markdown(blocks)
    assert found_blocks(render(markdown)) == [expected(block) for block in blocks], markdown


@settings(max_examples=1000)
@given(paragraphs)
@example(d.Paragraph(["www.a.io\xa0<b> ", d.Span("a\\", d.ITALIC), " b"]))
@example(d.Paragraph(["a ", d.Span("b", d.BOLD), ", ", d.Span("c ", d.ITALIC), "d"]))
@example(d.Paragraph([d.Span("a ** ", d.BOLD)]))
@example(d.Paragraph([d.Span("!a", link=LINKS[0])]))
@example(d.Paragraph(["http://a.io/[", d.Span("a", link=LINKS[0])]))
def test_styled_text_survives(paragraph):
    check([paragraph])


@settings(max_examples=200)
@given(st.lists(st.recursive(leaves, containers, max_leaves=6), max_size=3))
def test_structure_survives(blocks):
    check(blocks)


@given(st.dictionaries(st.text(min_size=1) | texts, st.text() | texts | st.integers(), min_size=1))
def test_frontmatter_values_stay_what_they_were(metadata):
    text = frontmatter(metadata)
    assert text.startswith("---\n")
    assert yaml.safe_load(text[4:].partition("\n---\n")[0] + "\n") == metadata
