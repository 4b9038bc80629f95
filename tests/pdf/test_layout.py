import pickle
import re
import subprocess
import textwrap
from collections import Counter

import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from markitai.document import Heading, PageStart, Picture, page_starts, plain_text, walk_inlines
from markitai.layout.assembly import assemble
from markitai.layout.composition import lay_out
from markitai.layout.hyphens import Vocabulary
from markitai.layout.inlines import BREAK
from markitai.layout.page import Line, Page, Run
from markitai.writers.markdown import to_markdown
from tests.pdf.pages import PROSE, append_content, new_pdf, picture, prose, put, reading

OTHER = (
    "Dredging goes on through the winter months, when fewer ships call and the channel can be "
    "closed for a day at a time without much complaint from the owners."
)


def headings(pdf):
    blocks = reading(pdf).document.blocks
    return [(b.level, plain_text(b.inlines)) for b in blocks if isinstance(b, Heading)]


@pytest.mark.parametrize("columns", [2, 3])
def test_columns_painted_across_the_gutter_are_read_one_by_one(columns):
    texts = [PROSE, OTHER, PROSE.replace("harbour", "customs")][:columns]
    wrapped = [textwrap.wrap(text, 28) for text in texts]
    pdf = new_pdf()
    for row in range(8):
        for column, rows in enumerate(wrapped):
            put(pdf[0], 200 + 14 * row, *rows[row : row + 1], x=50 + 175 * column)
    assert reading(pdf).markdown == "\n\n".join(texts)


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_rotated_pages(rotation):
    pdf = new_pdf()
    prose(pdf[0], 100)
    prose(pdf[0], 160, OTHER)
    pdf[0].set_rotation(rotation)
    assert reading(pdf).markdown == f"{PROSE}\n\n{OTHER}"


def test_a_paragraph_runs_on_past_the_footer_and_holds_the_page_start():
    pdf = new_pdf(2)
    rows = textwrap.wrap(PROSE, 50)
    for page in pdf:
        put(page, 40, "Harbour Yearbook", size=9)
        put(page, 810, str(page.number + 41), x=300)
    put(pdf[0], 740, *rows[:2])
    put(pdf[1], 100, *rows[2:])
    result = reading(pdf)
    assert result.markdown == PROSE
    assert PageStart(2) in result.document.blocks[1].inlines


def test_a_header_that_names_the_section_goes_and_the_heading_stays():
    pdf = new_pdf(4)
    names = ["Tides", "Pilots", "Cargo", "Lights"]
    for page, name in zip(pdf, names, strict=True):
        put(page, 40, name, size=9, font="hebo")
        put(page, 40, str(page.number + 1), x=500, size=9)
        put(page, 100, name, size=16, font="hebo")
        prose(page, 140)
    assert reading(pdf).markdown == "\n\n".join(f"# {name}\n\n{PROSE}" for name in names)


def sections(*titles):
    pdf = new_pdf()
    for index, (text, size) in enumerate(titles):
        put(pdf[0], 100 + 90 * index, text, size=size, font="hebo")
        prose(pdf[0], 110 + 90 * index)
    return pdf


def test_levels_follow_size():
    pdf = sections(("Harbour", 22), ("Tides", 15), ("Neaps", 11), ("Pilots", 15))
    assert headings(pdf) == [(1, "Harbour"), (2, "Tides"), (3, "Neaps"), (2, "Pilots")]


def test_levels_follow_numbering_where_the_type_is_the_same():
    pdf = sections(("1 Tides", 13), ("1.1 Neaps", 13), ("1.1.1 Range", 13), ("2 Pilots", 13))
    assert [level for level, _ in headings(pdf)] == [1, 2, 3, 1]


def test_the_outline_names_headings_that_look_like_text():
    pdf = new_pdf()
    for y, title in (200, "about tides"), (300, "about neaps"):
        put(pdf[0], y, title)
        prose(pdf[0], y + 20)
    assert headings(pdf) == []
    pdf.set_toc([[1, "about tides", 1], [2, "about neaps", 1]])
    assert headings(pdf) == [(1, "about tides"), (2, "about neaps")]


def test_nested_lists():
    pdf = new_pdf()
    items = [(72, "3.", "Moor"), (96, "a)", "bow"), (96, "b)", "stern"), (72, "4.", "Report")]
    for index, (x, marker, text) in enumerate(items):
        put(pdf[0], 100 + 15 * index, marker, x=x)
        put(pdf[0], 100 + 15 * index, text, x=x + 22)
    assert reading(pdf).markdown == "3. Moor\n   - a) bow\n   - b) stern\n4. Report"


def test_a_listing_keeps_its_shape_across_pages():
    pdf = new_pdf(2)
    prose(pdf[0], 600)
    put(pdf[0], 700, "def tide(hour):", "    level = table[hour]", "", "    if level:", font="cour")
    put(pdf[1], 200, "return level", x=72 + 8 * 6.6, font="cour")
    prose(pdf[1], 230, OTHER)
    code = reading(pdf).document.blocks[2]
    assert code.text == (
        "def tide(hour):\n    level = table[hour]\n\n    if level:\n        return level"
    )
    assert code.page_starts == {4: PageStart(2)}


def test_styles_scripts_and_links():
    pdf = new_pdf()
    html = (
        'Keep <b>bold</b>, <i>italic</i>, <code>code</code> and H<sub>2</sub>O in the <a style="'
        'color:black" href="https://example.org/a">tide table</a> for the rest of the year.'
    )
    pdf[0].insert_htmlbox((72, 200, 560, 300), html)
    assert reading(pdf).markdown == (
        "Keep **bold**, *italic*, `code` and H<sub>2</sub>O in the "
        "[tide table](https://example.org/a) for the rest of the year."
    )


def test_a_link_within_the_file_points_at_the_heading():
    pdf = sections(("Tides", 16), ("Pilots", 16))
    put(pdf[0], 400, "See the later section for more.")
    [area] = pdf[0].search_for("later section")
    target = pymupdf.Point(72, 172)
    pdf[0].insert_link({"kind": pymupdf.LINK_GOTO, "from": area, "page": 0, "to": target})
    assert reading(pdf).markdown.endswith("See the [later section](#pilots) for more.")


def test_footnotes_that_restart_get_keys_of_their_own():
    pdf = new_pdf(2)
    for page, note in zip(pdf, ["Since the flood.", "Except on Sundays."], strict=True):
        page.insert_htmlbox((72, 200, 520, 300), f"{PROSE}<sup>1</sup>")
        page.insert_htmlbox((72, 740, 520, 780), f'<p style="font-size:9px"><sup>1</sup> {note}')
    assert reading(pdf).markdown == (
        f"{PROSE}[^1]\n\n[^1]: Since the flood.\n\n{PROSE}[^1-p2]\n\n[^1-p2]: Except on Sundays."
    )


@pytest.mark.parametrize(
    ("broken", "elsewhere", "mended"),
    [
        ("measure|ment", "", "measurement"),
        ("salt|glazed", "a salt-glazed jar", "salt-glazed"),
        ("self|contained", "", "self-contained"),
        ("evidence|based", "", "evidence-based"),
        ("Anglo|Saxon", "", "Anglo-Saxon"),
        ("with|out", "with it, out there", "without"),
        ("Ein|und Ausgabe", "", "Ein- und Ausgabe"),
        ("state-of|the-art", "", "state-of-the-art"),
        ("steam|driven", "", "steam-driven"),
        ("river|side", "the riverside", "riverside"),
    ],
)
def test_hyphens_at_line_ends(broken, elsewhere, mended):
    text = broken.replace("|", BREAK)
    assert Vocabulary([text, elsewhere]).mended(text) == mended


def test_loose_accents_and_drawn_underscores_are_whole():
    pdf = new_pdf()
    back = b"[(Poincar) -100 (\\264) 450 (e in Ka) 450 (\\250) -100 (utokeino, 5\\264 high)] TJ"
    append_content(pdf[0], b"BT /helv 11 Tf 72 742 Td " + back + b" ET")
    put(pdf[0], 200, "size")
    put(pdf[0], 200, "t", x=97)
    pdf[0].draw_rect((92.5, 199.6, 96.5, 200), fill=(0, 0, 0), color=None)
    assert reading(pdf).markdown == "Poincaré in Käutokeino, 5´ high\n\nsize_t"


def test_cjk_rows_join_without_spaces():
    text = "港の事務所は灯台を通るすべての船を記録しています。" * 3
    pdf = new_pdf()
    put(pdf[0], 200, *textwrap.wrap(text, 30), font="japan")
    assert reading(pdf).markdown == text


def test_a_page_as_a_browser_prints_it(chromium, tmp_path):
    arabic = "السلام عليكم في عام 2024 مع Python الآن (لا بأس) والإنتاج."
    hebrew = "שלום עולם, זהו מבחן של 15 מילים."
    (tmp_path / "a.html").write_text(
        f'<meta charset="utf-8"><body style="font-family:DejaVu Sans"><p dir="rtl">{arabic}</p>'
        f'<p dir="rtl">{hebrew}</p><h1 style="font:inherit">plain heading</h1><p>{PROSE}</p>'
        "<ul><li>Costs <del>ten</del> nine pounds<ul><li>Nested</ul><li>Last</ul>"
        "<p>Harbour Office<br>12 Quay Street<br>Leith</p>",
        encoding="utf-8",
    )
    flags = ["--headless", "--no-sandbox", "--no-pdf-header-footer", "--print-to-pdf=a.pdf"]
    flags += ["--user-data-dir=profile", "--host-resolver-rules=MAP * ~NOTFOUND"]
    subprocess.run([chromium, *flags, "a.html"], cwd=tmp_path, check=True, capture_output=True)
    assert reading((tmp_path / "a.pdf").read_bytes()).markdown.split("\n\n") == [
        arabic,
        hebrew,
        "# plain heading",
        PROSE,
        "- Costs ~~ten~~ nine pounds\n  - Nested\n- Last",
        "Harbour Office  \n12 Quay Street  \nLeith",
    ]


def test_vertical_text_set_glyph_by_glyph():
    pdf = new_pdf()
    for column, text in enumerate(["港の事務所は灯台を", "通る船を記録する。"]):
        put(pdf[0], 200, *text, x=400 - 18 * column, font="japan")
    assert reading(pdf).markdown == "港の事務所は灯台を通る船を記録する。"


fragments = st.tuples(
    st.integers(0, 50),
    st.integers(15, 60),
    st.sampled_from([8, 10, 10, 16]),
    st.sampled_from([0, 0, 1, 8]),
    st.sampled_from(["{}", "• {}", "1. {}", "{} and so on " * 4 + "on", "Figure 1: {}", "{}."]),
)


@settings(max_examples=120)
@given(st.lists(st.lists(fragments, max_size=14), min_size=1, max_size=3))
def test_any_arrangement_keeps_every_word_and_every_page_start(arrangement):
    pages, words = [], Counter()
    for number, placed in enumerate(arrangement, 1):
        lines = []
        for index, (column, row, size, style, template) in enumerate(placed):
            word = f"zq{'abc'[number - 1]}{'abcdefghijklmn'[index]}"
            text = template.replace("{}", word)
            words[word] += text.count(word)
            box = (10 * column, 11 * row, 10 * column + size * len(text) / 2, 11 * row + size)
            lines.append(Line(box, [Run(box, text, size, style, "Serif")], text))
        pages.append(lay_out(Page(number, 600, 840, lines, list), tables=[]))
    blocks = assemble(pickle.loads(pickle.dumps(pages)))
    assert Counter(re.findall("zq..", to_markdown(blocks))) == words
    assert [start.number for start in page_starts(blocks)] == list(range(1, len(pages) + 1))


@pytest.mark.parametrize("y", [50, 72, 200, 800])
def test_a_page_of_one_repeated_line_keeps_it(y):
    pdf = new_pdf(6)
    for page in pdf:
        put(page, y, f"Finding {page.number + 1} holds")
    assert reading(pdf).markdown == "\n\n".join(f"Finding {n} holds" for n in range(1, 7))


def test_statements_keep_what_repeats_and_what_differs():
    pdf = new_pdf(4)
    names = ["Amber Ltd", "Birch Ltd", "Cedar Ltd", "Dogwood Ltd"]
    for page, name in zip(pdf, names, strict=True):
        put(page, 40, name, size=9)
        put(page, 40, f"Page {page.number + 1}", x=500, size=9)
        put(page, 90, f"Statement {page.number + 1} is due.")
        prose(page, 120)
    assert reading(pdf).markdown == "\n\n".join(
        f"{name}\n\nStatement {n} is due.\n\n{PROSE}" for n, name in enumerate(names, 1)
    )


@pytest.mark.parametrize(("y", "gap"), [(42, 20), (80, 40)])
def test_a_first_line_that_counts_the_pages_is_text(y, gap):
    pdf = new_pdf(4)
    for page in pdf:
        put(page, y, f"Page {page.number + 1} marker line")
        put(page, y + gap, *textwrap.wrap(PROSE, 60))
    assert reading(pdf).markdown.count("marker line") == 4


@pytest.mark.parametrize("label", ["Invoice 100{}", "PAGE-{}-MARKER", "Page {}"])
def test_the_line_that_tells_nearly_empty_pages_apart_stays(label):
    pdf = new_pdf(4)
    for number, page in enumerate(pdf, 1):
        put(page, 40, label.format(number))
        put(page, 200, "Payment is due within thirty days.")
    markdown = reading(pdf).markdown
    assert all(label.format(number) in markdown for number in range(1, 5))


def test_a_header_in_the_type_of_the_text_and_close_above_it_goes():
    pdf = new_pdf(3)
    for page in pdf:
        put(page, 40, "Journal of Tides")
        prose(page, 52, PROSE * 4)
    assert "Journal" not in reading(pdf).markdown


def test_a_logo_stays_once_so_that_its_file_is_linked():
    pdf = new_pdf(4)
    for page in pdf:
        page.insert_image((72, 20, 152, 68), stream=picture())
        prose(page, 200)
    assert reading(pdf).markdown.count("![") == 1


def test_the_parts_of_a_chapter_title_are_one_heading():
    pdf = new_pdf()
    put(pdf[0], 90, "CHAPTER", size=16, font="hebo")
    put(pdf[0], 140, "5 Harbours:", size=34, font="hebo")
    put(pdf[0], 175, "Tides and Pilots", size=24, font="hebo")
    prose(pdf[0], 220, PROSE * 3)
    assert reading(pdf).markdown.startswith("# CHAPTER 5 Harbours: Tides and Pilots\n")


def test_headings_between_tables_are_not_the_body_type():
    pdf = new_pdf()
    titles = [f"Berths and moorings of the harbour in district {name}" for name in "ABCDEFG"]
    for index, title in enumerate(titles):
        top = 80 + 100 * index
        put(pdf[0], top, title, size=16)
        for cell in range(12):
            left, upper = 72 + 100 * (cell % 4), top + 10 + 18 * (cell // 4)
            pdf[0].draw_rect((left, upper, left + 100, upper + 18))
            put(pdf[0], upper + 13, f"q{cell}", x=left + 4)
    markdown = reading(pdf).markdown
    assert all(f"# {title}" in markdown for title in titles)


def test_items_of_one_width_are_not_one_paragraph():
    pdf = new_pdf()
    put(pdf[0], 100, "1. One", "2. Two", "3. Six")
    assert reading(pdf).markdown == "1. One\n2. Two\n3. Six"


def test_letters_set_far_apart_make_words():
    pdf = new_pdf()
    append_content(pdf[0], b"BT /helv 12 Tf 4 Tc 72 500 Td (Spaced out words) Tj ET")
    assert reading(pdf).markdown == "Spaced out words"


def test_a_linked_number_at_full_size_refers_to_its_footnote():
    pdf = new_pdf()
    prose(pdf[0], 100)
    put(pdf[0], 200, "The light was moved.7 Nobody was told.")
    [mark] = pdf[0].search_for("7")
    pdf[0].insert_link({"kind": pymupdf.LINK_GOTO, "from": mark, "page": 0})
    put(pdf[0], 760, "7See the minutes.", size=9)
    assert "moved.[^7] Nobody" in reading(pdf).markdown


def test_values_are_plain_text_beside_labels_in_larger_type():
    pdf = new_pdf()
    for y, label, kind, value in (
        (100, "Full name:", pymupdf.PDF_WIDGET_TYPE_TEXT, "Ada Byron"),
        (140, "Subscribe", pymupdf.PDF_WIDGET_TYPE_CHECKBOX, True),
    ):
        put(pdf[0], y, label, size=13)
        field = pymupdf.Widget()
        field.field_type, field.field_name, field.field_value = kind, label, value
        field.rect = pymupdf.Rect(180, y - 11, 300, y + 9)
        pdf[0].add_widget(field)
    assert reading(pdf).markdown == "Full name: Ada Byron\n\nSubscribe ☑"


@pytest.mark.parametrize("decode", ["[0 1]", "[1 0]"])
@pytest.mark.parametrize("kind", ["/ImageMask true", "/ColorSpace/DeviceGray"])
def test_a_picture_of_one_bit_looks_as_on_the_page(kind, decode):
    pdf = new_pdf()
    drawing = Image.new("1", (203, 120), 1)
    drawing.paste(0, (0, 0, 50, 30))
    xref = pdf[0].insert_image((72, 100, 275, 220), stream=picture((203, 120)))
    pdf.update_object(
        xref, f"<</Subtype/Image/Width 203/Height 120/BitsPerComponent 1{kind}/Decode{decode}>>"
    )
    pdf.update_stream(xref, drawing.tobytes())
    [stored] = [
        each for each in walk_inlines(reading(pdf).document.blocks) if type(each) is Picture
    ]
    shown = pymupdf.open("pdf", pdf.tobytes())[0].get_pixmap(colorspace="gray")
    with Image.open(stored.path) as image:
        for x, y in (10, 10), (190, 10), (10, 110):
            assert image.convert("L").getpixel((x, y)) == shown.pixel(72 + x, 100 + y)[0]


@pytest.mark.parametrize(
    "word",
    ["cost-effective", "state-of-the-art", "twenty-five", "mother-in-law", "machine-readable"],
)
def test_a_compound_keeps_the_hyphen_that_it_breaks_at(word):
    pdf = new_pdf()
    head, _, tail = word.rpartition("-")
    put(
        pdf[0],
        100,
        f"It was {head}-",
        f"{tail} in the view of the pilots and of the harbour office.",
    )
    assert f"It was {word} in the view" in reading(pdf).markdown


def test_columns_painted_row_by_row_with_short_paragraphs():
    left = ["Alpha one begins the left column with", "words that carry on for a little while"]
    left += ["and then come to a full stop here.", "", "Alpha two is the second paragraph"]
    left += ["that runs to the bottom and goes on"]
    right = ["into the right column, where it ends.", "", "Beta one starts a new thought on"]
    right += ["the right side and finishes it soon.", "", "Beta two is last."]
    pdf = new_pdf()
    for row, (first, second) in enumerate(zip(left, right, strict=True)):
        put(pdf[0], 100 + 14 * row, first)
        put(pdf[0], 100 + 14 * row, second, x=320)
    assert reading(pdf).markdown.split() == " ".join(left + right).split()


def test_a_watermark_on_both_of_two_pages_goes():
    pdf = new_pdf(2)
    for page in pdf:
        prose(page, 300)
        put(page, 500, "DRAFT", size=80, morph=(pymupdf.Point(300, 500), pymupdf.Matrix(45)))
    assert "DRAFT" not in reading(pdf).markdown


def test_a_byline_in_small_print_on_every_slide_stays_once():
    pdf = new_pdf(5)
    for page in pdf:
        prose(page, 200)
        put(page, 600, "Harbour Office, Leith", size=6)
    assert reading(pdf).markdown.count("Harbour Office, Leith") == 1


def test_narrow_prose_under_a_chart_is_not_its_labels():
    pdf = new_pdf()
    prose(pdf[0], 100)
    for step in range(6):
        pdf[0].draw_rect((100 + 24 * step, 380 - 20 * step, 120 + 24 * step, 400), fill=(0, 0, 1))
        put(pdf[0], 410, str(2010 + step), x=100 + 24 * step, size=7)
    rows = "Tonnage that was landed in", "each of the last six years, as", "reported by the pilots."
    put(pdf[0], 422, *rows, x=100, size=8)
    assert " ".join(rows) in reading(pdf).markdown
