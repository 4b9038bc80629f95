import pytest

from markitai.document import PageStart
from markitai.layout.tables import find_tables, join_across_pages
from tests.tables.sheets import HARVEST, Sheet, texts

MORE = [["Paddock", "Costard", "15", "0.4"], ["Warren", "Pearmain", "60", "1.8"]] * 2


def joined(folder, first, second, draw=Sheet.lattice, **layout):
    sheet = Sheet()
    draw(sheet, first, top=700)
    sheet.turn_over()
    draw(sheet, second, top=60, **layout)
    (earlier,), (later,) = map(find_tables, sheet.pages(folder))
    return earlier if join_across_pages(earlier, later, PageStart(2)) else None


@pytest.mark.parametrize("draw", [Sheet.lattice, Sheet.rows])
@pytest.mark.parametrize("header", [[], HARVEST[:1]])
def test_one_table_with_one_header(tmp_path, draw, header):
    table = joined(tmp_path, HARVEST, header + MORE, draw, left=100)
    assert texts(table) == HARVEST + MORE
    assert table.table.page_starts == {5: PageStart(2)}


def test_a_single_last_row(tmp_path):
    assert texts(joined(tmp_path, HARVEST, MORE[:1])) == HARVEST + MORE[:1]


@pytest.mark.parametrize("draw", [Sheet.lattice, Sheet.rows])
def test_a_column_that_is_blank_on_the_next_page(tmp_path, draw):
    more = [[name, "", trees, tons] for name, _, trees, tons in MORE]
    assert texts(joined(tmp_path, HARVEST, more, draw)) == HARVEST + more


def test_a_row_cut_by_the_page_break(tmp_path):
    first = [*HARVEST[:2], ["Glebe", "Codlin and a", "240", "7.1"]]
    table = joined(tmp_path, first, [["", "few crabs", "", ""], *MORE])
    assert texts(table) == [*HARVEST[:2], ["Glebe", "Codlin and a few crabs", "240", "7.1"], *MORE]


def test_a_table_with_another_header_is_another_table(tmp_path):
    assert joined(tmp_path, HARVEST, [["Barn", "Use", "Bays", "Age"], *MORE]) is None


def test_a_table_with_other_columns_is_another_table(tmp_path):
    assert joined(tmp_path, HARVEST, MORE, step=60) is None
