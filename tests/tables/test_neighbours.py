"""Tables with few marks of their own, and with other things close by."""

import textwrap

import pytest

from markitai.layout.tables import Proposal, find_tables
from tests.tables.sheets import HARVEST, PROSE, Sheet, texts

PRICES = [["Variety", "2021", "2022"], ["Russet", "1.20", "1.35"], ["Codlin", "0.90", "0.95"]]
WAGES = [["Task", "May", "June", "July"], ["Thinning", "12", "14", "9"], ["Mowing", "7", "8", "11"]]


def typewrite(sheet, lines):
    for number, line in enumerate(lines):
        sheet.text(72, 80 + 12 * number, line, "cour")


def typed(rows, gap):
    return [gap.join([row[0].ljust(9), *(cell.rjust(5) for cell in row[1:])]) for row in rows]


@pytest.mark.parametrize("dash", "-_=")
@pytest.mark.parametrize("gap", ["  ", " | "])
def test_typewritten_tables_under_one_another(tmp_path, dash, gap):
    lines = ["The fruit is sold by weight.  Prices rose.  So did the wages.", ""]
    for title, rows in ("Prices", PRICES), ("Hours worked", WAGES):
        head, *body = typed(rows, gap)
        rule = dash * len(head)
        lines += [title, rule, head, rule, *body, rule, ""]
    sheet = Sheet()
    typewrite(sheet, lines)
    assert sheet.tables(tmp_path) == [PRICES, WAGES]


def test_a_typewritten_table_takes_the_lines_of_its_page(tmp_path):
    sheet = Sheet()
    typewrite(sheet, ["Table 1.  Prices", "", *typed(PRICES, " | ")])
    (page,) = sheet.pages(tmp_path)
    (found,) = find_tables(page)
    assert list(map(id, found.lines)) == list(map(id, page.lines[1:]))


def test_monospaced_cells_under_bold_headings(tmp_path):
    rows = [["Family", "Link"], ["binomial", "logit"], ["gaussian", "identity"], ["gamma", "log"]]
    sheet = Sheet()
    sheet.text(72, 80, PROSE)
    sheet.rows(rows[:1], font="hebo")
    sheet.rows(rows[1:], top=116, font="cour")
    assert sheet.tables(tmp_path) == [rows]


def test_other_columns_make_another_table(tmp_path):
    sheet = Sheet()
    sheet.rows(PRICES, step=110)
    sheet.text(76, 164, "Hours")
    sheet.rows(WAGES, top=170, step=82)
    assert sheet.tables(tmp_path) == [PRICES, WAGES]


def test_the_label_of_a_group_does_not(tmp_path):
    rows = [*PRICES, ["Pears", "", ""], ["Warden", "2.10", "2.15"], ["Comice", "2.40", "2.60"]]
    sheet = Sheet()
    sheet.rows(rows)
    assert sheet.tables(tmp_path) == [rows]


def test_two_captions_part_tables_side_by_side(tmp_path):
    sheet = Sheet()
    for left, caption, rows in (72, "Table 1. Prices", PRICES), (290, "Table 2. Hours", WAGES):
        sheet.text(left + 4, 94, caption)
        sheet.rows(rows, left=left, step=60)
    assert sheet.tables(tmp_path) == [PRICES, WAGES]


def test_prose_beside_a_table_is_not_its_column(tmp_path):
    sheet = Sheet()
    sheet.text(72, 80, PROSE)
    sheet.rows([[line] for line in textwrap.wrap(PROSE.lower() * 2, 28)[:5]], left=68)
    sheet.rows(HARVEST, left=230, step=75)
    assert sheet.tables(tmp_path) == [HARVEST]


def test_one_row_of_figures_under_a_ruled_header(tmp_path):
    sheet = Sheet()
    sheet.rows(WAGES[:2])
    sheet.rule(72, 116, 472, 116)
    assert sheet.tables(tmp_path) == [WAGES[:2]]


def test_a_worksheet_between_two_rules(tmp_path):
    rows = [
        ["Variety", "Weight", "Taste"],
        *([name, "", ""] for name in ("Russet", "Codlin", "Pippin")),
    ]
    sheet = Sheet()
    sheet.rows(rows[:1], font="hebo")
    sheet.rows(rows[1:], top=116)
    for y in 100, 166:
        sheet.rule(72, y, 372, y)
    assert sheet.tables(tmp_path) == [rows]


def test_cells_may_hold_lists(tmp_path):
    sheet = Sheet()
    sheet.rows([["Variety", "Uses", "Faults"]], font="hebo")
    sheet.rule(72, 116, 372, 116)
    for top, name in (118, "Russet"), (152, "Codlin"):
        sheet.rows([[name, "- Cider", "- Scab"], ["", "- Sauce", "- Canker"]], top=top, pitch=12)
    cells = ["- Cider - Sauce", "- Scab - Canker"]
    (table,) = sheet.tables(tmp_path)
    assert [[" ".join(cell.split()) for cell in row] for row in table[1:]] == [
        ["Russet", *cells],
        ["Codlin", *cells],
    ]


def test_gaps_between_shaded_cells_are_rules(tmp_path):
    rows = [["Variety", "Weight"], ["Russet", ""], ["Codlin", ""]]
    sheet = Sheet()
    for x in 72, 172:
        for y in 100, 118, 136:
            sheet.page.draw_rect((x, y, x + 98, y + 16), color=None, fill=(0.85, 0.85, 0.9))
    sheet.rows(rows, pitch=18)
    assert sheet.tables(tmp_path) == [rows]


def test_tall_stripes_with_gaps_do_not_cut_a_table(tmp_path):
    sheet = Sheet()
    for y in 100, 180, 260:
        for x in range(72, 472, 100):
            sheet.page.draw_rect((x, y, x + 99, y + 40), color=None, fill=(0.85, 0.85, 0.9))
    sheet.rows(HARVEST, top=110, pitch=40)
    assert sheet.tables(tmp_path) == [HARVEST]


def test_a_heading_that_starts_where_a_column_ends_hides_no_gutter(tmp_path):
    sheet = Sheet()
    sheet.text(176 + 22.4, 96, "Price in pounds for each pound")
    sheet.rows([PRICES[0], *[["Russet", "1200", "1350"]] * 3])
    (table,) = sheet.tables(tmp_path)
    assert table[-1] == ["Russet", "1200", "1350"]


def test_a_model_does_not_join_ruled_tables_side_by_side(tmp_path):
    sheet = Sheet()
    for left, rows in (72, PRICES), (290, WAGES):
        sheet.rows(rows, left=left, step=60)
        for y in 100, 116, 150:
            sheet.rule(left, y, left + 60 * len(rows[0]), y)
    (page,) = sheet.pages(tmp_path)
    tables = find_tables(page, proposed=[Proposal((72, 100, 530, 150))])
    assert sorted(map(texts, tables)) == [WAGES, PRICES]


def test_a_model_decides_doubtful_rows(tmp_path):
    rows = [["Variety", "Use"], ["Russet", "Dessert apple"], ["Codlin", "Sauce"], ["", "Cider"]]
    sheet = Sheet()
    sheet.rows(rows, pitch=12)
    (page,) = sheet.pages(tmp_path)

    def last_row(*edges):
        (found,) = find_tables(page, proposed=[Proposal((72, 100, 300, 152), edges)])
        return texts(found)[-1]

    assert last_row(114, 126, 138) == ["", "Cider"]
    assert last_row(114, 126) == ["Codlin", "Sauce Cider"]
