import pytest

from markitai.readers.ooxml.docx import folding
from tests.ooxml.builders import (
    CHART_FRAME,
    CHART_MARKDOWN,
    chart,
    codes,
    docx,
    equation_object,
    markdown,
    paragraph,
    png,
    rewrite,
    run,
    xml,
)
from tests.support import convert

WHITE = '<w:color w:val="FFFFFF"/>'


def style(name, content="", kind="paragraph", key=None):
    return (
        f'<w:style w:type="{kind}" w:styleId="{key or name}"><w:name w:val="{name}"/>'
        f"{content}</w:style>"
    )


def styled(text, name):
    return paragraph(text, f'<w:pStyle w:val="{name}"/>')


def item(text, level=0, key=1):
    return paragraph(text, f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{key}"/></w:numPr>')


def numbering(*levels):
    """List 1, list 2 which goes on from it, and list 3 which starts again at 7."""
    defined = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{system}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for n, (system, text) in enumerate(levels)
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    return f'<w:abstractNum w:abstractNumId="0">{defined}</w:abstractNum>' + "".join(
        f'<w:num w:numId="{key}"><w:abstractNumId w:val="0"/>{extra}</w:num>'
        for key, extra in ((1, ""), (2, ""), (3, restart))
    )


def cell(content, properties=""):
    content = content if "<" in content else paragraph(content)
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{content}</w:tc>"


def table(*rows):
    cells = (
        "".join(c if c.startswith(("<w:tc>", "<w:trPr>")) else cell(c) for c in row) for row in rows
    )
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def field(instruction, result="", data=""):
    def mark(kind, inside=""):
        return f'<w:r><w:fldChar w:fldCharType="{kind}">{inside}</w:fldChar></w:r>'

    code = f"<w:r><w:instrText>{instruction}</w:instrText></w:r>"
    return mark("begin", data) + code + mark("separate") + (result and run(result)) + mark("end")


def drawing(content, attributes=""):
    return f"<w:r><w:drawing><wp:anchor {attributes}>{content}</wp:anchor></w:drawing></w:r>"


def text_box(content, fill="<a:noFill/>"):
    box = f"<wps:txbx><w:txbxContent>{content}</w:txbxContent></wps:txbx>"
    return drawing(f"<wps:wsp><wps:spPr>{fill}</wps:spPr>{box}</wps:wsp>")


def test_styles_are_resolved_by_name_and_through_their_bases():
    styles = (
        style("heading 2", key="berschrift2")
        + style("Mine", '<w:basedOn w:val="berschrift2"/>')
        + style("Loud", "<w:rPr><w:b/></w:rPr>", "character")
        + style("Quote")
        + style("Source Code")
    )
    loud = '<w:rStyle w:val="Loud"/>'
    body = (
        styled("Tides", "Mine")
        + paragraph(run("High", loud) + run(" water", f'{loud}<w:b w:val="0"/>'))
        + styled("Wait", "Quote")
        + styled("if a:", "Source Code")
        + styled("  b()", "Source Code")
    )
    assert markdown(docx(body, styles=styles)) == (
        "## Tides\n\n**High** water\n\n> Wait\n\n```\nif a:\n  b()\n```"
    )


def test_large_bold_lines_head_a_document_with_no_heading_styles():
    body = paragraph(run("Tides", '<w:b/><w:sz w:val="32"/>')) + paragraph(run("Mind", "<w:b/>"))
    assert markdown(docx(body + paragraph("Text."))) == "# Tides\n\n**Mind**\n\nText."


def test_lists_count_on_restart_and_nest():
    body = item("a") + item("b", 1) + paragraph("Pause") + item("c", key=2) + item("d", 1, 2)
    levels = numbering(("decimal", "%1."), ("lowerRoman", "%1.%2)"))
    assert markdown(docx(body + paragraph("Again") + item("e", key=3), numbering=levels)) == (
        "1. a\n   - 1.i) b\n\nPause\n\n2. c\n   - 2.i) d\n\nAgain\n\n7. e"
    )


def test_headings_show_their_numbers():
    numbered = '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>'
    path = docx(
        styled("Scope", "H") + styled("Terms", "H"),
        styles=style("heading 1", numbered, key="H"),
        numbering=numbering(("upperRoman", "Part %1")),
    )
    assert markdown(path) == "# Part I Scope\n\n# Part II Terms"


def test_typed_bullets_are_a_list():
    assert markdown(docx(paragraph("•\tone") + paragraph("• two"))) == "- one\n- two"


def test_merged_cells_keep_values_under_their_headers():
    down, more = '<w:vMerge w:val="restart"/>', "<w:vMerge/>"
    body = table(
        [cell("Harvest", '<w:gridSpan w:val="3"/>')],
        [cell("Bed", down), cell("Yield", '<w:gridSpan w:val="2"/>')],
        [cell("", more), "May", "June"],
        ["", "", ""],
        [cell("East", down), "1", "2"],
        [cell("", more), "3", "4"],
        ['<w:trPr><w:gridBefore w:val="2"/></w:trPr>', "5"],
        ["<w:trPr><w:del/></w:trPr>", "gone", "6", "7"],
    )
    assert markdown(docx(body)).splitlines() == [
        "Harvest",
        "",
        "| Bed | Yield<br>May | Yield<br>June |",
        "| --- | --- | --- |",
        "| East | 1 | 2 |",
        "| East | 3 | 4 |",
        "|  |  | 5 |",
    ]


def test_a_table_that_only_frames_another_is_unwrapped():
    body = table(["Prices"], [table(["a", "b"], ["1", "2"])])
    assert markdown(docx(body)) == "Prices\n\n| a | b |\n| --- | --- |\n| 1 | 2 |"


def test_tracked_changes_are_accepted():
    body = paragraph(
        run("It is ") + "<w:del><w:r><w:delText>not </w:delText></w:r></w:del>",
        "<w:rPr><w:del/></w:rPr>",
    ) + paragraph(
        f"<w:moveFrom>{run('old')}</w:moveFrom><w:ins>{run('new')}</w:ins>"
        + run(".", '<w:rPrChange w:id="1"><w:rPr><w:vanish/></w:rPr></w:rPrChange>')
    )
    assert markdown(docx(body)) == "It is new."


def test_links_fields_and_content_controls():
    ticked = "<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>"
    body = (
        paragraph(f'<w:hyperlink r:id="site">{run("site")}</w:hyperlink>')
        + paragraph(field(r'HYPERLINK "https://example.org/a" \l "b"', "field"))
        + paragraph(field(r"REF there \h", "below") + field(r"REF nowhere \h", " lost"))
        + f"<w:sdt><w:sdtContent>{paragraph(field('FORMCHECKBOX', data=ticked) + run(' Yes'))}"
        + "</w:sdtContent></w:sdt>"
        + styled('<w:bookmarkStart w:name="there"/>' + run("The end"), "Heading1")
    )
    assert markdown(docx(body, links=[("site", "hyperlink", "https://example.org/")])) == (
        "[site](https://example.org/)\n\n[field](https://example.org/a#b)\n\n"
        "[below](#the-end) lost\n\n☒ Yes\n\n# The end"
    )


def test_comments_follow_their_anchors_and_notes_come_last():
    marks = '<w:r><w:footnoteReference w:id="5"/><w:commentReference w:id="1"/></w:r>'
    text = markdown(
        docx(
            paragraph(run("Claim") + marks) + paragraph("Next"),
            footnotes=f'<w:footnote w:id="5">{paragraph("Source")}</w:footnote>',
            comments=f'<w:comment w:id="1" w:author="Reviewer">{paragraph("Sure?")}</w:comment>',
        )
    )
    claim, author, _, remark, after, note = filter(None, text.splitlines())
    assert (claim, remark, after, note) == ("Claim[^1]", "> Sure?", "Next", "[^1]: Source")
    assert "Reviewer" in author


def test_margins_appear_once_without_page_numbers():
    section = (
        '<w:sectPr><w:headerReference w:type="default" r:id="header"/>'
        '<w:footerReference w:type="default" r:id="footer"/></w:sectPr>'
    )
    path = docx(
        paragraph("One", section) + paragraph("Two") + section,
        header=paragraph("Draft"),
        footer=paragraph(run("Page ") + field("PAGE", "1")) + paragraph("Harbour office"),
    )
    assert markdown(path) == "Draft\n\nOne\n\nTwo\n\nHarbour office"


def test_a_text_box_is_read_once_after_its_paragraph():
    box = paragraph("Boxed")
    both = (
        f'<mc:AlternateContent><mc:Choice Requires="wps">{text_box(box)}</mc:Choice><mc:Fallback>'
        f"<w:r><w:pict><w:txbxContent>{box}</w:txbxContent></w:pict></w:r></mc:Fallback>"
        "</mc:AlternateContent>"
    )
    assert markdown(docx(paragraph(run("An") + both + run("chor")))) == "Anchor\n\nBoxed"


def test_pictures_are_stored_and_linked_files_are_not_read(tmp_path):
    (tmp_path / "secret.png").write_bytes(png())
    result = convert(
        docx(
            paragraph(drawing('<wp:docPr descr="A map"/><a:blip r:embed="in"/>'))
            + paragraph(drawing('<a:blip r:link="out"/>')),
            links=[
                ("in", "image", "word/a.png"),
                ("out", "image", (tmp_path / "secret.png").as_uri()),
            ],
            parts={"word/a.png": png()},
        )
    )
    assert result.markdown.strip() == f"![A map](.markitai/assets/{result.assets[0].name})"
    assert codes(result) == ["picture_skipped"]


def test_charts_and_smartart():
    points = '<dgm:pt modelId="0" type="doc"/>' + "".join(
        f'<dgm:pt modelId="{key}"><dgm:t><a:p><a:r><a:t>{key}</a:t></a:r></a:p></dgm:t></dgm:pt>'
        for key in ("Second", "Child", "First")
    )
    links = "".join(
        f'<dgm:cxn srcId="{parent}" destId="{key}" srcOrd="{order}"/>'
        for parent, key, order in ((0, "Second", 1), (0, "First", 0), ("First", "Child", 0))
    )
    path = docx(
        paragraph(
            drawing(CHART_FRAME)
            + drawing('<a:graphicData><dgm:relIds r:dm="art"/></a:graphicData>')
        ),
        links=[("chart", "chart", "chart.xml"), ("art", "diagramData", "art.xml")],
        parts={"chart.xml": chart(), "art.xml": xml("dgm:dataModel", points + links)},
    )
    assert markdown(path) == f"{CHART_MARKDOWN}\n\n- First\n  - Child\n- Second"


def math(**parts):
    return "".join(
        f"<m:{name}>{v if '<' in v else f'<m:r><m:t>{v}</m:t></m:r>'}</m:{name}>"
        for name, v in parts.items()
    )


@pytest.mark.parametrize(
    ("equation", "expected"),
    [
        (math(f=math(num="π", den="2x")), r"\frac{\pi}{2x}"),
        (math(sSup=math(e="ab", sup="2")), "{ab}^{2}"),
        (math(rad=math(deg="3", e="x")), r"\sqrt[3]{x}"),
        (math(nary=math(naryPr='<m:chr m:val="∑"/>', sub="i", e="x")), r"\sum_{i}{x}"),
        (math(d=math(dPr='<m:begChr m:val="{"/><m:endChr m:val=""/>', e="x")), r"\left\{x\right."),
        (math(func=math(fName="sin", e="θ")), r"\sin{\theta}"),
        (math(limLow=math(e="lim", lim="n→0")), r"\lim_{n\rightarrow 0}"),
        (math(m=math(mr=math(e="1") + math(e="5%"))), r"\begin{matrix}1 & 5\%\end{matrix}"),
    ],
)
def test_equations_become_latex(equation, expected):
    assert (
        markdown(docx(paragraph(run("So ") + f"<m:oMath>{equation}</m:oMath>")))
        == f"So ${expected}$"
    )


def test_symbol_fonts_show_what_they_draw():
    symbols = (
        run("m", '<w:rFonts w:ascii="Symbol"/>')
        + '<w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>'
    )
    assert markdown(docx(paragraph(symbols))) == "μ✓"


@pytest.mark.parametrize(
    "hidden",
    [
        run("secret", "<w:vanish/>"),
        run("secret", '<w:color w:val="FEFEFE"/>'),
        run("secret", '<w:sz w:val="2"/>'),
        run("secret", '<w:highlight w:val="black"/>'),
        run("secret", '<w:rStyle w:val="Ghost"/>'),
        text_box(paragraph(run("secret", WHITE))),
    ],
)
def test_invisible_text_is_left_out_with_a_warning(hidden):
    styles = style("Ghost", f"<w:rPr>{WHITE}</w:rPr>", "character")
    result = convert(docx(paragraph(run("Seen") + hidden), styles=styles))
    assert (result.markdown.strip(), codes(result)) == ("Seen", ["hidden_text"])
    assert "secret" not in result.warnings[0]


DARK = '<w:shd w:val="clear" w:fill="002060"/>'
DARK_FILL = '<a:solidFill><a:srgbClr val="002060"/></a:solidFill>'


@pytest.mark.parametrize(
    "body",
    [
        paragraph(run("Light", WHITE), DARK),
        table([cell(paragraph(run("Light", WHITE)), DARK)]),
        paragraph(text_box(paragraph(run("Light", WHITE)), DARK_FILL)),
        paragraph(drawing(f"<wps:wsp><wps:spPr>{DARK_FILL}</wps:spPr></wps:wsp>", 'behindDoc="1"'))
        + paragraph(run("Light", WHITE)),
    ],
)
def test_white_text_on_something_dark_stays(body):
    result = convert(docx(body))
    assert (result.markdown.strip(), codes(result)) == ("Light", [])


def test_a_colour_that_shows_on_shading_is_still_hidden_on_the_page():
    body = paragraph(run("Light", WHITE), DARK) + paragraph(run("secret", WHITE))
    assert markdown(docx(body)) == "Light"


def test_a_long_document_reads_the_same_as_its_parts():
    changed = '<w:b/><w:rPrChange w:id="1"><w:rPr><w:i/></w:rPr></w:rPrChange>'
    part = (
        styled("Part", "Heading1")
        + paragraph(run("a", changed) + run(" b", "<w:vanish/>"), "<w:rPr><w:del/></w:rPr>")
        + paragraph(run(" c", "<w:i/>"))
        + table(["x", "y"], [cell("z", '<w:gridSpan w:val="2"/>')])
    )
    count = folding._WORTH_FOLDING // len(part) + 1
    alone = markdown(docx(part))
    assert alone.startswith("# Part\n\n**a** *c*")
    assert markdown(docx(part * count)) == "\n\n".join([alone] * count)


def test_strict_documents():
    def strict(_, data):
        for family in (b"wordprocessingml", b"officeDocument"):
            usual = b"schemas.openxmlformats.org/%b/2006" % family
            data = data.replace(usual, b"purl.oclc.org/ooxml/%b" % family)
        return data

    body = paragraph(f'<w:hyperlink r:id="a">{run("site", "<w:b/>")}</w:hyperlink>')
    path = rewrite(docx(body, links=[("a", "hyperlink", "https://example.org/")]), strict)
    assert markdown(path) == "[**site**](https://example.org/)"


def test_an_imported_web_page_is_converted_in_place():
    path = docx(
        '<w:altChunk r:id="page"/>' + paragraph("After"),
        links=[("page", "aFChunk", "word/page.html")],
        parts={"word/page.html": "<html><body><p>Imported <b>text</b></p></body></html>"},
    )
    assert markdown(path) == "Imported **text**\n\nAfter"


def test_the_title_style_names_the_document():
    assert convert(docx(styled("Tide tables", "Title") + paragraph("Text"))).title == "Tide tables"


@pytest.mark.parametrize(
    ("bullet", "expected"), [(" ", "- a\n\n  b"), ("☐", "- a\n  - [ ] b"), ("☒", "- a\n  - [x] b")]
)
def test_a_blank_bullet_continues_an_item_and_a_box_makes_a_task(bullet, expected):
    levels = numbering(("bullet", "•"), ("bullet", bullet))
    second = '<w:numPr><w:ilvl w:val="1"/><w:numId w:val="2"/></w:numPr><w:ind w:left="720"/>'
    path = docx(item("a") + paragraph("b", second), numbering=levels)
    assert markdown(path) == expected


def test_an_equation_editor_object_is_latex_in_its_line():
    embedded = '<w:r><w:object><OLEObject ProgID="Equation.3" r:id="e"/></w:object></w:r>'
    path = docx(
        paragraph(run("So ") + embedded),
        links=[("e", "oleObject", "word/e.bin")],
        parts={"word/e.bin": equation_object()},
    )
    result = convert(path)
    assert (result.markdown.strip(), codes(result)) == ("So $x+1$", [])
