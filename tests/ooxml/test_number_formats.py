import csv
import subprocess
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from markitai.readers.sheets.number_formats import fixed_point, formatter, text_pattern
from tests.ooxml.builders import cell, cell_styles, worksheet, xlsx

NUMBERS = [0, 0.5, 1.125, 2.5, -3.25, 0.042, 731, 2750.5, -1234567.891, 45257.69]
DATES = [61, 366.25, 45257.6875, 45291.5]
NUMBER_CODES = [
    "0", "0.00", "#,##0", "#,##0.00", "0%", "0.0%", "00000", "#.##", "0.0#", "000-0000",
    '"£"#,##0.00', "[$€-407] #,##0.00", '#,##0.0,"K"', '0.00,,"M"', "0.00E+00", "##0.0E+0",
    "#,##0.00;[Red](#,##0.00)", '0.0;-0.0;"nil"', "+0;-0;0", r"0.0\x", 'General" kg"',
    '_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_);_(@_)', "# ?/?", "# ??/??", "# ?/8",
    '[&gt;1000]0.0,"k";[&lt;0]-0;0', "(000) 000-0000",
]  # fmt: skip
DATE_CODES = [
    "yyyy-mm-dd", "d mmm yy", "dddd, mmmm d, yyyy", "m/d/yy h:mm", "h:mm:ss AM/PM", "mm:ss",
    "[h]:mm", "[mm]:ss", "hh:mm:ss.00", 'yyyy"年"m"月"d"日"', "[$-409]mmm-yy;@", "dd.mm.yyyy",
]  # fmt: skip


def test_numbers_read_as_libreoffice_shows_them(libreoffice, tmp_path):
    grid = [(code, NUMBERS) for code in NUMBER_CODES] + [(code, DATES) for code in DATE_CODES]
    data = "".join(
        f"<row>{''.join(cell(f'{chr(65 + x)}{y}', n, y) for x, n in enumerate(numbers))}</row>"
        for y, (_, numbers) in enumerate(grid, 1)
    )
    path = xlsx(worksheet(data), styles=cell_styles(*(code for code, _ in grid)))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    export = ["--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76", "--outdir", tmp_path]
    subprocess.run(
        [libreoffice, profile, "--headless", *export, path], check=True, capture_output=True
    )
    with (tmp_path / "sample.csv").open(encoding="utf-8") as exported:
        differences = [
            (code, number, ours, theirs)
            for (code, numbers), row in zip(grid, csv.reader(exported), strict=True)
            for number, theirs in zip(numbers, row, strict=False)
            if (ours := formatter(unescape(code))(number)).replace(" ", "")
            != theirs.replace(" ", "")
        ]
    assert not differences, str(differences)


@pytest.mark.parametrize(
    ("code", "number", "shown"),
    [
        ("General", 1e-7, "0.0000001"),
        ("General", 1.5e30, "1.5E+30"),
        ("0.0", -0.01, "0.0"),
        ("0.00", 1.005, "1.01"),
        ("[>9]0.0;0", -3, "-3"),
        ("yyyy-mm-dd", 59, "1900-02-28"),
        ("yyyy-mm-dd", 1e12, "1000000000000"),
        ("h:mm:ss", 0.49999999, "12:00:00"),
        ("[h]:mm", -1.5, "-36:00"),
    ],
)
def test_edges(code, number, shown):
    assert formatter(code)(number) == shown


def test_text_takes_the_fourth_section():
    assert "x".join(text_pattern('0;0;0;"No. "@')) == "No. x"
    assert text_pattern("0.00") is None


@given(st.text('0#?.,%E+-/ ;"\\[]<=1ymdhs@_*AM', max_size=14), st.floats())
def test_any_code_displays_any_number(code, number):
    assert isinstance(formatter(code)(number), str)


@given(
    st.sampled_from(["0", "0.00", "#,##0.0", "0.0%", '"$"#,##0.00']),
    st.lists(st.floats(-1e9, 1e9) | st.integers(0, 9999).map(lambda n: n / 1000), max_size=5),
)
def test_many_at_once_agree_with_one_by_one(code, numbers):
    assert fixed_point(code)(numbers) == list(map(formatter(code), numbers))
