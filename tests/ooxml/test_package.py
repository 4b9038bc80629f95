import random
import re

import pytest

from markitai.errors import MarkitaiError
from tests.ooxml.builders import (
    cell_styles,
    codes,
    docx,
    markdown,
    paragraph,
    pptx,
    rewrite,
    rows,
    shape,
    slide,
    worksheet,
    xlsx,
)
from tests.support import convert

SAMPLES = {
    "docx": lambda extra="": docx(paragraph("text") + extra),
    "pptx": lambda extra="": pptx(slide(shape("text", (1, 2, 3, 4), holder='idx="1"') + extra)),
    "xlsx": lambda extra="": xlsx(
        worksheet(rows(["text", 1], ["b", 2.5]), after=f'<mergeCell ref="A1:A2"/>{extra}'),
        styles=cell_styles("0%"),
    ),
}


def failure(path, config=None):
    with pytest.raises(MarkitaiError) as raised:
        convert(path, config)
    return raised.value


@pytest.mark.parametrize("kind", SAMPLES)
def test_nesting_is_read_up_to_the_limit_and_refused_past_it(kind):
    assert "text" in markdown(SAMPLES[kind]("<a>" * 400 + "</a>" * 400))
    for depth in (600, 5000):
        assert "max_element_depth" in failure(SAMPLES[kind]("<a>" * depth + "</a>" * depth)).message


def test_tables_nested_up_to_the_limit_are_read():
    filled = f"<w:tc>{paragraph('a')}</w:tc>"
    opening = f"<w:tbl><w:tr>{filled * 2}</w:tr><w:tr>{filled}<w:tc>"
    assert "deepest" in markdown(
        docx(opening * 165 + paragraph("deepest") + "</w:tc></w:tr></w:tbl>" * 165)
    )


@pytest.mark.parametrize("kind", SAMPLES)
def test_bombs_are_refused(kind):
    bomb = SAMPLES[kind](" " * 2_000_000)
    error = failure(bomb, {"limits": {"max_unpacked_bytes": 100_000_000}})
    assert (error.code, "zip bomb" in error.message) == ("LIMIT_EXCEEDED", True)
    assert (
        failure(SAMPLES[kind](), {"limits": {"max_unpacked_bytes": 500}}).code == "LIMIT_EXCEEDED"
    )


def test_entities_are_not_expanded(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("secret")
    declared = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'.encode()
    path = rewrite(
        docx(paragraph("seen&e;")),
        lambda name, data: declared + data if name == "word/document.xml" else data,
    )
    assert markdown(path) == "seen"


def test_damage_to_a_lesser_part_is_a_warning():
    result = convert(docx(paragraph("text"), styles="<w:style>"))
    assert (result.markdown.strip(), codes(result)) == ("text", ["damaged_part"])
    assert failure(docx("<w:p>")).code == "DAMAGED"


@pytest.mark.parametrize("kind", SAMPLES)
def test_mutated_files_end_in_a_result_or_a_coded_error(kind):
    chance = random.Random(kind)
    odd_values = [b'""', b'"-1"', b'"99999999999"', b'"nan"', b'"A0:XFE9"', b'"x"']

    def mutate(_, data):
        return re.sub(
            rb'(?<==)"(?!http)[^"]*"',
            lambda value: chance.choice(odd_values) if chance.random() < 0.08 else value[0],
            data,
        )

    outcomes = set()
    for attempt in range(60):
        path = rewrite(SAMPLES[kind](), mutate)
        if attempt % 3 == 0:
            data = bytearray(path.read_bytes())
            data[chance.randrange(len(data))] ^= 0xFF
            path.write_bytes(data)
        try:
            convert(path)
            outcomes.add("result")
        except MarkitaiError as error:
            outcomes.add(error.code)
    assert "result" in outcomes
    assert "CONVERSION_FAILED" not in outcomes
