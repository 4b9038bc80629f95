import subprocess
import sys
from collections import Counter

import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from markitai.document import SUPERSCRIPT, Span
from markitai.layout.page import Line, Page, Run, Shape
from markitai.layout.tables import Proposal, find_tables
from markitai.readers.pdf.accurate import consult_model
from scripts.table_rows.samples import make_sample, print_samples
from tests.tables.sheets import HARVEST, PROSE, Sheet, texts


@pytest.mark.parametrize("levels", [[], [116], [100, 116, 180], range(100, 181, 16)])
def test_level_rules_are_optional(tmp_path, levels):
    sheet = Sheet()
    sheet.text(72, 80, PROSE)
    sheet.rows(HARVEST)
    sheet.text(72, 205, PROSE)
    for y in levels:
        sheet.rule(72, y, 472, y)
    assert sheet.tables(tmp_path) == [HARVEST]


def test_lattice(tmp_path):
    sheet = Sheet()
    sheet.lattice(HARVEST)
    assert sheet.tables(tmp_path) == [HARVEST]


def test_hairlines_with_room_for_a_miter_are_not_boxes(tmp_path):
    sheet = Sheet()
    sheet.rows(HARVEST)
    for y in range(100, 181, 16):
        sheet.page.draw_line((72, y), (472, y + 0.05))
    for x in range(72, 473, 100):
        sheet.page.draw_line((x, 100), (x + 0.05, 180))
    (found,) = find_tables(sheet.pages(tmp_path)[0])
    assert [round(edge) for edge in found.columns] == [72, 172, 272, 372, 472]
    assert texts(found) == HARVEST


@pytest.mark.parametrize("width", [2, 3, 4])
def test_thick_rules_part_cells_at_their_middle(tmp_path, width):
    sheet = Sheet()
    sheet.rows(HARVEST)
    for y in range(100, 181, 16):
        sheet.page.draw_line((72, y), (472, y), width=width, lineJoin=1)
    for x in range(72, 473, 100):
        sheet.page.draw_line((x, 100), (x, 180), width=width, lineJoin=1)
    (found,) = find_tables(sheet.pages(tmp_path)[0])
    assert [round(edge) for edge in found.columns] == [72, 172, 272, 372, 472]
    assert texts(found) == HARVEST


def test_a_table_to_fill_in_keeps_its_blank_cells(tmp_path):
    rows = [["Sample", "Mass", "Colour"], ["Clay", "", ""], ["", "", ""], ["Sand", "", ""]]
    sheet = Sheet()
    sheet.lattice(rows)
    assert sheet.tables(tmp_path) == [rows]


def test_missing_rules_merge_cells(tmp_path):
    sheet = Sheet()
    sheet.rows([["Farm", "Yield", ""], ["", "Early", "Late"], ["Glebe", "1", "2"], ["", "3", "4"]])
    for y, left in (100, 72), (116, 172), (132, 72), (148, 172), (164, 72):
        sheet.rule(left, y, 372, y)
    for x, top in (72, 100), (172, 100), (272, 116), (372, 100):
        sheet.rule(x, top, x, 164)
    (found,) = find_tables(sheet.pages(tmp_path)[0])
    assert found.table.rows[0][1].colspan == 2
    assert found.table.rows[1] == ["", "Early", "Late"]
    assert found.table.rows[2][0].rowspan == 2


def test_wrapped_cells_stay_in_their_row(tmp_path):
    lines = [
        ["Task", "Method", "Hours"],
        ["Pruning", "Cut back to an outward", "12"],
        ["", "bud in late winter", ""],
        ["Grafting", "Whip and tongue", "30"],
        ["Thinning", "Leave one fruit on each", "8"],
        ["", "spur after the drop", ""],
    ]
    sheet = Sheet()
    sheet.rows(lines, step=130, pitch=12)
    assert sheet.tables(tmp_path) == [
        [
            lines[0],
            ["Pruning", "Cut back to an outward bud in late winter", "12"],
            lines[3],
            ["Thinning", "Leave one fruit on each spur after the drop", "8"],
        ]
    ]


def test_labels_outside_the_rules_belong_to_their_figures(tmp_path):
    rows = [["", "2023", "2024"], ["Sales", "1,200", "1,350"], ["Costs", "800", "910"]]
    rows += [["Tax", "100", "110"], ["Profit", "300", "330"]]
    sheet = Sheet()
    sheet.rows(rows)
    for y in 116, 164, 180:
        sheet.rule(172, y, 372, y)
    assert sheet.tables(tmp_path) == [rows]


def test_a_heading_parts_two_tables_of_one_width(tmp_path):
    sheet = Sheet()
    sheet.text(72, 212, "The year before", "hebo", 12)
    for top in 100, 230:
        sheet.rows(HARVEST, top)
        for y in top, top + 16, top + 80:
            sheet.rule(72, y, 472, y)
    assert sheet.tables(tmp_path) == [HARVEST, HARVEST]


def test_typewritten_table_with_leaders(tmp_path):
    sheet = Sheet()
    typed = ["Crop          Area  Tons", "-" * 24, "Apples.......  120   3.4"]
    typed += ["Pears........   85   1.2", "Plums........   40   0.7"]
    sheet.rows([[line] for line in typed], pitch=12, font="cour")
    assert sheet.tables(tmp_path) == [
        [
            ["Crop", "Area", "Tons"],
            ["Apples", "120", "3.4"],
            ["Pears", "85", "1.2"],
            ["Plums", "40", "0.7"],
        ]
    ]


def test_a_raised_mark_does_not_become_a_digit(tmp_path):
    sheet = Sheet()
    sheet.lattice([HARVEST[0], ["North slope", "Russet", "", "3.4"], HARVEST[4]])
    sheet.text(276, 128, "120")
    sheet.text(292.8, 124.5, "3", size=6)
    (found,) = find_tables(sheet.pages(tmp_path)[0])
    assert found.table.rows[1][2].blocks[0].inlines == ["120", Span("3", SUPERSCRIPT)]


def bar_chart(sheet):
    for step in range(5):
        sheet.rule(100, 100 + 30 * step, 400, 100 + 30 * step)
        sheet.text(78, 103 + 30 * step, str(80 - 20 * step))
    for index, height in enumerate([110, 50, 80, 20]):
        x = 120 + 70 * index
        sheet.page.draw_rect((x, 220 - height, x + 30, 220), color=None, fill=(0.2, 0.4, 0.8))
        sheet.text(x + 8, 216 - height, str(round(height * 2 / 3)))
        sheet.text(x, 235, f"Q{index + 1}")


def contents(sheet):
    titles = ["Soil", "Planting", "Pruning", "Picking", "Storing"]
    sheet.rows([[f"1.{n}", title, str(4 * n)] for n, title in enumerate(titles, 1)])


def numbered_list(sheet):
    sheet.rows([[f"{n}.", "Pick the fruit and lay it in trays"] for n in range(1, 6)], step=25)


def listing(sheet):
    sheet.text(72, 80, PROSE)
    sheet.page.draw_rect((72, 98, 472, 185))
    sheet.rows(HARVEST, font="cour")


def columns_of_prose(sheet):
    sheet.page.draw_rect((72, 96, 540, 350))
    sheet.rows([["and then the pickers work down the slope to"] * 2] * 20, step=230, pitch=12)


def form(sheet):
    sheet.rows([["Name:", "Ada Finch", "Date:", "3 May"], ["Farm:", "Glebe", "Plot:", "7"]] * 2)


@pytest.mark.parametrize(
    "draw", [bar_chart, contents, numbered_list, listing, columns_of_prose, form]
)
def test_lookalikes_are_not_tables(tmp_path, draw):
    sheet = Sheet()
    draw(sheet)
    assert sheet.tables(tmp_path) == []


def line_at(x, y, text, size=10):
    box = (x, y, x + 0.5 * size * len(text), y + size)
    return Line(box, [Run(box, text, size)], text)


def test_recognised_text_with_uneven_boxes_and_no_fonts():
    lines = [
        line_at(72 + 100 * column + (row * 7 + column) % 3, 100 + 16 * row + column % 2, text)
        for row, cells in enumerate(HARVEST)
        for column, text in enumerate(cells)
        if text
    ]
    page = Page(1, 595, 842, lines, list, ocr=True)
    assert [texts(found) for found in find_tables(page)] == [HARVEST]


def test_prose_costs_no_words():
    def words():
        raise AssertionError("the words were asked for")

    lines = [line_at(x, y, PROSE[:45]) for x in (50, 310) for y in range(60, 700, 12)]
    assert find_tables(Page(1, 595, 842, lines, words)) == []


def test_numpy_is_not_imported():
    check = "import sys, markitai.layout.tables; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


CELLS = st.sampled_from(["", "7", "1,200", "3.4", "Glebe", "and so on", "$", "•", "(a)", "2020"])
RULES = st.tuples(st.booleans(), st.integers(0, 7), st.integers(0, 3), st.integers(1, 7))


@settings(max_examples=150)
@given(st.lists(st.lists(CELLS, min_size=2, max_size=5), min_size=2, max_size=7), st.lists(RULES))
def test_each_line_that_is_taken_is_in_one_cell(rows, rules):
    lines = [
        line_at(75 + 70 * column, 103 + 16 * row, text)
        for row, cells in enumerate(rows)
        for column, text in enumerate(cells)
        if text
    ]
    shapes = [
        Shape((72 + 70 * a, 100 + 16 * at, 72 + 70 * (a + b), 100 + 16 * at), True, True)
        if level
        else Shape((72 + 70 * at, 100 + 16 * a, 72 + 70 * at, 100 + 16 * (a + b)), True, True)
        for level, at, a, b in rules
    ]
    tables = find_tables(Page(1, 800, 842, lines, list, shapes))
    taken = [line for found in tables for line in found.lines]
    assert len(set(map(id, taken))) == len(taken)
    for found in tables:
        assert {len(row) for row in found.table.rows} == {len(found.columns) - 1}
        written = "".join(text for row in texts(found) for text in row)
        printed = "".join(line.text for line in found.lines)
        assert Counter("".join(written.split())) == Counter("".join(printed.split()))


def test_tables_printed_by_a_browser(tmp_path, chromium):
    samples = [make_sample(seed) for seed in range(100_000, 100_040)]  # not trained on
    print_samples(samples, tmp_path / "tables.pdf")
    sheet = Sheet()
    sheet.pdf = pymupdf.open(tmp_path / "tables.pdf")
    wanted, found = Counter(), Counter()
    for sample, page in zip(samples, sheet.pages(tmp_path), strict=True):
        wanted.update("".join("".join(p.text for p in row).split()) for row in sample.rows)
        for table in find_tables(page):
            found.update("".join("".join(row).split()) for row in texts(table))
    assert (wanted & found).total() > 0.8 * wanted.total()


def test_a_proposed_region_needs_less_proof(tmp_path):
    rows = [
        ["Russet", "Keeps until March in a cool loft"],
        ["Codlin", "Cooks to a froth and does not keep"],
    ] * 2
    sheet = Sheet()
    sheet.rows(rows)
    (page,) = sheet.pages(tmp_path)
    assert find_tables(page) == []
    proposed = [Proposal((72, 100, 400, 166))]
    assert [texts(found) for found in find_tables(page, proposed=proposed)] == [rows]


@pytest.mark.parametrize("turn", [0, 90])
def test_the_layout_model_sees_the_page_upright(tmp_path, turn):
    upright = Sheet()
    upright.text(72, 60, "The harvest", "hebo", 18)
    upright.rows([[PROSE]] * 3, top=70, left=68, pitch=12)
    upright.lattice(HARVEST, top=130)
    sheet = Sheet()
    sheet.page.show_pdf_page(sheet.page.rect, upright.pdf, rotate=turn)
    (page,) = sheet.pages(tmp_path)
    advice = consult_model(sheet.pdf[0], page)
    assert [texts(found) for found in advice.tables] == [HARVEST]
    title = next(line.box for line in page.lines if line.text == "The harvest")
    assert [pymupdf.Rect(box).intersects(title) for box in advice.headings] == [True]
