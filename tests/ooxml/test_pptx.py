import pytest
from hypothesis import given
from hypothesis import strategies as st

from markitai.readers.ooxml.slides import Box, reading_order
from tests.ooxml.builders import (
    CHART_FRAME,
    CHART_MARKDOWN,
    chart,
    codes,
    equation_object,
    line,
    markdown,
    png,
    pptx,
    shape,
    slide,
    xml,
)
from tests.support import convert

WHITE = '<a:rPr><a:solidFill><a:srgbClr val="FFFFFF"/></a:solidFill></a:rPr>'
DARK = '<a:solidFill><a:srgbClr val="002060"/></a:solidFill>'
ANYWHERE = (100, 300, 200, 100)


def title(text):
    return shape(text, holder='type="title"')


def frame(graphic):
    identity = '<p:nvGraphicFramePr><p:cNvPr id="2"/></p:nvGraphicFramePr>'
    return f"<p:graphicFrame>{identity}{graphic}</p:graphicFrame>"


def words(*shapes):
    return " ".join(markdown(pptx(slide(title("T") + "".join(shapes)))).split()[2:])


def test_bullets_are_inherited_numbered_and_switched_off():
    numbered = '<a:pPr lvl="1"><a:buAutoNum type="alphaLcParenR"/></a:pPr>'
    body = (
        line("Lead", "<a:pPr><a:buNone/></a:pPr>")
        + line("Pack")
        + line("socks", numbered)
        + line("hat", numbered)
    )
    assert markdown(pptx(slide(shape(body, holder='idx="1"') + title("Trip")))) == (
        "## Trip\n\nLead\n\n- Pack\n  - a) socks\n  - b) hat"
    )


def test_headed_columns_are_read_one_after_the_other():
    assert (
        words(
            shape("foot", (0, 900, 1000, 50)),
            shape("d", (550, 300, 400, 500)),
            shape("c", (550, 200, 400, 80)),
            shape("b", (50, 300, 400, 500)),
            shape("a", (50, 200, 400, 80)),
            shape("lead", (0, 100, 1000, 50)),
        )
        == "lead a b c d foot"
    )


def test_labels_are_read_with_what_is_beside_them():
    labels = shape("1", (50, 200, 100, 100)), shape("2", (50, 350, 100, 100))
    assert (
        words(*labels, shape("a", (200, 200, 700, 100)), shape("b", (200, 350, 700, 100)))
        == "1 a 2 b"
    )


def test_a_group_places_its_members_on_the_slide():
    transform = (
        '<a:off x="0" y="200"/><a:ext cx="500" cy="100"/>'
        '<a:chOff x="9000" y="9000"/><a:chExt cx="50" cy="10"/>'
    )
    group = (
        f"<p:grpSp><p:nvGrpSpPr><p:cNvPr/></p:nvGrpSpPr><p:grpSpPr><a:xfrm>{transform}</a:xfrm>"
        f"</p:grpSpPr>{shape('inside', (9000, 9000, 50, 10))}</p:grpSp>"
    )
    assert words(shape("below", (0, 600, 500, 100)), group) == "inside below"


@given(st.lists(st.tuples(*[st.integers(0, 40)] * 4), max_size=14))
def test_reading_order_keeps_every_shape_once(corners):
    shapes = [(Box(x, y, x + w, y + h), n) for n, (x, y, w, h) in enumerate(corners)]
    assert sorted(reading_order(shapes)) == list(range(len(shapes)))


def test_large_type_at_the_top_is_the_title():
    large = shape(line("Harbour", "", '<a:rPr sz="4000"/>'), (0, 0, 900, 100))
    assert markdown(pptx(slide(shape("text", ANYWHERE) + large))) == "## Harbour\n\ntext"


def test_tables_and_charts():
    def cell(text, attributes=""):
        return f"<a:tc {attributes}><a:txBody>{line(text)}</a:txBody></a:tc>"

    rows = (
        cell("a") + cell("b"),
        cell("c", 'rowSpan="2"') + cell("1"),
        cell("", 'vMerge="1"') + cell("2"),
    )
    grid = "".join(f"<a:tr>{row}</a:tr>" for row in rows)
    table = f"<a:graphic><a:graphicData><a:tbl>{grid}</a:tbl></a:graphicData></a:graphic>"
    path = pptx(
        slide(frame(table) + frame(CHART_FRAME)),
        links=[("chart", "chart", "chart.xml")],
        parts={"chart.xml": chart()},
    )
    assert markdown(path) == (
        f"## Slide 1\n\n| a | b |\n| --- | --- |\n| c | 1 |\n| c | 2 |\n\n{CHART_MARKDOWN}"
    )


def test_notes_and_comments():
    notes = shape("Say hello", holder='type="body"') + shape("7", holder='type="sldNum"')
    text = markdown(
        pptx(
            slide(title("T")),
            links=[("n", "notesSlide", "notes.xml"), ("c", "comments", "comments.xml")],
            deck_links=[("a", "commentAuthors", "authors.xml")],
            parts={
                "notes.xml": slide(notes, tag="p:notes"),
                "comments.xml": xml(
                    "p:cmLst", '<p:cm authorId="0"><p:text>Shorter</p:text></p:cm>'
                ),
                "authors.xml": xml("p:cmAuthorLst", '<p:cmAuthor id="0" name="Reviewer"/>'),
            },
        )
    )
    assert "Reviewer" in text
    assert text.endswith("> Shorter\n\n### Notes:\n\nSay hello")


def test_pages_picks_slides_and_hidden_ones_are_marked():
    footer = shape("Internal", holder='type="ftr"')
    deck = pptx(
        slide(title("A")), slide(title("B") + footer, 'show="0"'), slide(title("C") + footer)
    )
    result = convert(deck, pages="2-")
    assert result.markdown.strip() == "## B (hidden)\n\nInternal\n\n## C"
    assert [(page.unit, page.number) for page in result.pages] == [("slide", 2), ("slide", 3)]
    assert result.page_count == 3


@pytest.mark.parametrize(
    "hidden",
    [
        shape(line("secret", "", WHITE), ANYWHERE),
        shape(line("secret", "", '<a:rPr sz="100"/>'), ANYWHERE),
        shape(line("secret", "", "<a:rPr><a:noFill/></a:rPr>"), ANYWHERE),
        shape(line("secret", "", f"<a:rPr>{DARK}</a:rPr>"), ANYWHERE, fill=DARK),
        shape("secret", ANYWHERE, identity='hidden="1"'),
        shape("secret", (2000, 0, 100, 100)),
    ],
)
def test_invisible_text_is_left_out_with_a_warning(hidden):
    result = convert(pptx(slide(title("T") + hidden)))
    assert (result.markdown.strip(), codes(result)) == ("## T", ["hidden_text"])


def test_white_text_on_something_dark_stays():
    light = line("light", "", WHITE)
    assert words(shape(light, ANYWHERE, fill=DARK)) == "light"
    assert words(shape("", (0, 0, 900, 900), fill=DARK), shape(light, ANYWHERE)) == "light"


def test_a_damaged_slide_costs_only_itself():
    result = convert(pptx("<p:sld", slide(title("B"))))
    assert result.markdown.strip() == "## B"
    assert "damaged_slide" in codes(result)


def test_the_masters_own_text_appears_once_where_it_is_drawn():
    slides = slide(title("A"), 'showMasterSp="0"'), slide(title("B")), slide(title("C"))
    deck = pptx(*slides, on_master=shape("Internal", ANYWHERE) + title("Click to edit"))
    assert markdown(deck) == "## A\n\n## B\n\nInternal\n\n## C"


@pytest.mark.parametrize(("top", "count"), [(900, 1), (400, 2)])
def test_a_logo_on_every_slide_appears_once(top, count):
    picture = shape("", (0, top, 90, 90), fill='<a:blipFill><a:blip r:embed="i"/></a:blipFill>')
    deck = pptx(
        slide(picture), slide(picture), links=[("i", "image", "a.png")], parts={"a.png": png()}
    )
    assert markdown(deck).count("![") == count


def test_an_equation_editor_object_is_latex():
    embedded = '<a:graphicData uri="x/ole"><p:oleObj progId="Equation.3" r:id="e"/></a:graphicData>'
    path = pptx(
        slide(title("T") + frame(f"<a:graphic>{embedded}</a:graphic>")),
        links=[("e", "oleObject", "ppt/e.bin")],
        parts={"ppt/e.bin": equation_object()},
    )
    assert markdown(path) == "## T\n\n$$\nx+1\n$$"
