import pytest
from numbers_parser import Document


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    document = Document(sheet_name="Catch", table_name="March")
    table = document.sheets[0].tables[0]
    for row, cells in enumerate([("Fish", "Share", "Count"), ("Cod", 0.125, 12)]):
        for column, value in enumerate(cells):
            table.write(row, column, value)
    table.set_cell_formatting("B2", "percentage", decimal_places=1)
    document.add_sheet("Other")
    path = tmp_path_factory.mktemp("numbers") / "a.numbers"
    document.save(path)
    return path.read_bytes()


def test_tables_are_shown_as_formatted(body, book):
    assert body("a.numbers", book) == (
        "## Catch\n\n### March\n\n| Fish | Share | Count |\n| --- | --- | --- |\n"
        "| Cod | 12.5% | 12 |\n\n## Other"
    )


def test_sheets_are_picked_whatever_the_file_is_called(body, book):
    assert body("download", book, sheets=["Other"]) == "## Other"
