import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from markitai import readers
from markitai.context import Context
from markitai.document import Paragraph, Picture
from markitai.errors import MarkitaiError
from markitai.ocr import read_text
from markitai.source import Source
from tests.ocr.drawing import HEIC, OCR, SENTENCE, body, codes, png, saved, scan
from tests.support import convert, options

PROSE = (
    "Harbour records show that the number of ships rose in every year of the decade, while the "
    "time that each one spent at the quay fell by half."
)


@pytest.mark.parametrize("extension", ["png", "jpg", "gif", "bmp", "tiff", "webp", "avif"])
def test_every_picture_type_is_read(tmp_path, extension):
    result = convert(saved(scan(SENTENCE), tmp_path / f"a.{extension}"), OCR)
    assert (body(result), result.warnings) == (SENTENCE, [])


def test_heic_is_read(tmp_path):
    (tmp_path / "a.heic").write_bytes(HEIC)
    assert body(convert(tmp_path / "a.heic", OCR)) == "HEIC works"


def logo(image):
    layer = transparent(image, "white")
    ImageDraw.Draw(layer).ellipse((10, 75, 60, 125), "navy")
    return layer


def transparent(image, ink):
    layer = Image.new("RGBA", image.size, ink)
    layer.putalpha(ImageOps.invert(image.convert("L")))
    return layer


@pytest.mark.parametrize(
    "change",
    [
        lambda image: image.convert("1", dither=Image.Dither.NONE),
        lambda image: image.convert("CMYK"),
        lambda image: Image.fromarray(np.asarray(image.convert("L"), np.uint16) * 200 + 9000),
        lambda image: transparent(image, "black"),
        lambda image: transparent(image, "white"),
        logo,
        ImageOps.invert,
        lambda image: ImageOps.colorize(image.convert("L"), (255, 0, 0), (0, 130, 0)),
    ],
    ids=[
        "1-bit",
        "CMYK",
        "16-bit",
        "dark on clear",
        "light on clear",
        "logo",
        "negative",
        "red on green",
    ],
)
def test_pixel_formats(tmp_path, change):
    assert (
        body(convert(saved(change(scan(SENTENCE, dpi=220)), tmp_path / "a.tiff"), OCR)) == SENTENCE
    )


@pytest.mark.parametrize("degrees", [90, 180, 270, -7, 184])
def test_turned_and_skewed_pages(tmp_path, degrees):
    image = scan(PROSE, height=75).rotate(degrees, Image.BICUBIC, expand=True, fillcolor="white")
    assert body(convert(saved(image, tmp_path / "a.png"), OCR)) == PROSE


@pytest.mark.parametrize("extension", ["jpg", "tiff"])
def test_exif_orientation_is_applied(tmp_path, extension):
    exif = Image.Exif()
    exif[0x0112] = 2  # mirrored, which no search for the right way up could undo
    path = saved(ImageOps.mirror(scan(SENTENCE)), tmp_path / f"a.{extension}", exif=exif)
    assert body(convert(path, OCR)) == SENTENCE


def test_a_fax_has_its_pixels_made_square(tmp_path):
    image = scan(SENTENCE, dpi=204)
    fax = image.resize((image.width, image.height // 2))
    assert body(convert(saved(fax, tmp_path / "a.tiff", dpi=(204, 98)), OCR)) == SENTENCE


def test_tiff_pages_are_numbered_and_can_be_picked(tmp_path):
    first, *others = (scan(f"This page is about {topic}.") for topic in ("cats", "dogs", "mice"))
    blank = Image.new("RGB", first.size, "white")
    path = saved(first, tmp_path / "a.tif", save_all=True, append_images=[*others, blank])
    result = convert(path, OCR, pages="2-")
    assert body(result) == "This page is about dogs.\n\nThis page is about mice."
    assert [(page.number, page.ocr) for page in result.pages] == [(2, True), (3, True), (4, True)]
    assert result.page_count == 4
    assert [(notice.code, notice.places) for notice in result.notices] == [("ocr_no_text", (4,))]


def test_a_scan_gets_headings_lists_and_ruled_tables(tmp_path):
    cell = '<td style="border: 1px solid black; padding: 4px 14px">{}</td>'.format
    rows = [("Port", "Ships", "Cranes"), ("Oslo", 120, 1), ("Riga", 85, 7), ("Cork", 40, 3)]
    table = "".join(f"<tr>{''.join(map(cell, row))}</tr>" for row in rows)
    html = (
        f"<h2>Harbour report</h2><p>{PROSE}</p>"
        "<ul><li>Ferries came daily</li><li>Tankers came weekly</li></ul>"
        f'<table style="border-collapse: collapse">{table}</table>'
    )
    assert body(convert(saved(scan(html, 320, 300), tmp_path / "a.png"), OCR)) == (
        f"# Harbour report\n\n{PROSE}\n\n- Ferries came daily\n- Tankers came weekly\n\n"
        "| Port | Ships | Cranes |\n| --- | --- | --- |\n"
        "| Oslo | 120 | 1 |\n| Riga | 85 | 7 |\n| Cork | 40 | 3 |"
    )


def test_code_keeps_its_lines_and_indentation(tmp_path):
    code = (
        "function add(a, b) {\n  if (a > b) {\n    console.log(a);\n  }\n  return a + b;\n}"
        "\n\nconst total = add(1, 2);"
    )
    image = ImageOps.invert(scan(f"<p>{SENTENCE}</p><pre>{code}</pre>", height=190))
    text = body(convert(saved(image, tmp_path / "a.png"), OCR))
    assert text == f"{SENTENCE}\n\n```\n{code}\n```"


def test_typewritten_prose_is_not_code(tmp_path):
    prose = "Send the part(s) by Monday, and mark the box(es) that you want us to return."
    image = scan(f'<p style="font-family: monospace">{prose}</p>')
    assert body(convert(saved(image, tmp_path / "a.png"), OCR)) == prose


@pytest.mark.parametrize(
    "text",
    [
        "The AI model and the OpenAI CLI are used by Al Jazeera and Henry III.",
        "An alloy of Al and Cu will dissolve in HCl, as in Table III.",
    ],
)
def test_capital_i_is_told_from_small_l(tmp_path, text):
    image = scan(f'<p style="font-family: sans-serif">{text}</p>', 440, 50)
    assert body(convert(saved(image, tmp_path / "a.png"), OCR)) == text


def test_small_print_on_a_large_screen_is_found(tmp_path):
    screen = Image.new("RGB", (3840, 2160), "white")
    screen.paste(scan(PROSE, height=75, dpi=80), (2000, 900))
    assert body(convert(saved(screen, tmp_path / "a.png"), OCR)) == PROSE


def test_dotted_lines_are_neither_text_nor_a_foreign_script(tmp_path):
    image = scan(f"{SENTENCE}<br>{'.' * 85}<br>{'-' * 65}", height=75)
    result = convert(saved(image, tmp_path / "a.png"), OCR)
    assert (body(result), result.warnings) == (SENTENCE, [])


def test_an_illustration_is_cut_out(tmp_path):
    image = scan(PROSE, height=240)
    for step in range(8):
        ImageDraw.Draw(image).ellipse((150 + 20 * step, 200, 330 + 20 * step, 420), None, "red", 3)
    result = convert(saved(image, tmp_path / "a.png"), OCR)
    [asset] = result.assets
    assert body(result) == f"{PROSE}\n\n![](.markitai/assets/{asset.name})"
    assert Image.open(asset).size == pytest.approx((320, 220), abs=6)


def test_a_very_long_line_is_read_in_parts(tmp_path):
    text = " ".join([SENTENCE] * 5)
    assert body(convert(saved(scan(text, 1500, 30), tmp_path / "a.png"), OCR)) == text


@pytest.mark.parametrize(
    "text", ["这份报告介绍了港口的年度运营情况", "Où est le café près de l'hôtel déjà fermé"]
)
def test_built_in_scripts_need_no_setting(tmp_path, text):
    result = convert(saved(scan(text, dpi=200), tmp_path / "a.png"), OCR)
    assert (body(result), result.warnings) == (text, [])


@pytest.mark.parametrize(
    "text",
    [
        "Внести изменения в договор можно только с согласия обеих сторон.",
        "이 보고서는 항구의 연간 운영 현황을 자세히 설명합니다.",
        "يشرح هذا التقرير حالة التشغيل السنوية للميناء بالتفصيل",
        "รายงานฉบับนี้อธิบายการดำเนินงานประจำปีของท่าเรือ",
        "यह रिपोर्ट बंदरगाह के वार्षिक संचालन का विवरण देती है",
        "Η έκθεση αυτή περιγράφει την ετήσια λειτουργία του λιμανιού.",
        "Người dân được hưởng lợi từ hoạt động của cảng biển.",
    ],
    ids=["Cyrillic", "Korean", "Arabic", "Thai", "Devanagari", "Greek", "Vietnamese"],
)
def test_a_script_that_the_recogniser_lacks_is_reported(tmp_path, text):
    result = convert(saved(scan(text, 420), tmp_path / "a.png"), OCR)
    assert "ocr_script" in codes(result)
    assert "ocr_lang" in result.warnings[0]


@pytest.mark.parametrize(
    ("read", "lost"),
    [("", "Привет, мир"), ("", "안녕하세요"), (f"{PROSE} {PROSE}", "Внести изменения в договор")],
    ids=["two words", "one word", "one line among many"],
)
def test_a_little_of_such_a_script_is_reported_too(tmp_path, read, lost):
    result = convert(saved(scan(f"{read}<p>{lost}</p>", height=150), tmp_path / "a.png"), OCR)
    assert (body(result), codes(result)[0]) == (read, "ocr_script")


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (200, 200)])
def test_a_blank_picture_warns(tmp_path, size):
    result = convert(saved(Image.new("L", size, 255), tmp_path / "a.png"), OCR)
    assert (body(result), codes(result)[0]) == ("", "ocr_no_text")


def refusal(path, config=None):
    with pytest.raises(MarkitaiError) as raised:
        convert(path, config)
    return raised.value


def test_a_picture_needs_ocr_or_a_model(tmp_path):
    error = refusal(saved(scan(SENTENCE), tmp_path / "a.png"))
    assert error.code == "NEEDS_OCR"
    assert "ocr" in error.hint and "llm" in error.hint


@pytest.mark.parametrize("config", [None, OCR])
@pytest.mark.parametrize("extension", ["png", "jpg", "tiff"])
def test_a_cut_off_picture_is_damaged(tmp_path, config, extension):
    path = saved(scan(SENTENCE), tmp_path / f"a.{extension}")
    path.write_bytes(path.read_bytes()[:1500])
    assert refusal(path, config).code == "DAMAGED"


def test_too_many_pixels_are_refused(tmp_path):
    error = refusal(saved(scan(SENTENCE), tmp_path / "a.png"), OCR | {"limits": {"max_pixels": 99}})
    assert (error.code, "max_pixels" in error.message) == ("LIMIT_EXCEEDED", True)


def test_a_model_is_given_even_a_tiny_picture(tmp_path):
    data = png(Image.new("RGB", (8, 8), "red"))
    context = Context(options({"llm": {"enabled": True}}), tmp_path, tmp_path / "scratch")
    [block] = readers.read(Source("a.png", data=data), context).blocks
    [stored] = tmp_path.glob("*.png")
    assert (block, stored.read_bytes()) == (Paragraph([Picture(stored)]), data)


def test_plain_text_of_one_picture(tmp_path):
    context = Context(options(), tmp_path, tmp_path / "scratch")
    assert read_text(png(scan("<p>2 * 3 is [six]</p>")), context) == "2 * 3 is [six]"


@pytest.mark.parametrize("size", range(8, 15))
def test_thin_letters_that_repeat_are_all_read(tmp_path, size):
    text = "A million little filters will still illuminate the parallel hall."
    image = scan(f'<p style="font-family: sans-serif; font-size: {size}px">{text}</p>', 520, 50)
    assert body(convert(saved(image, tmp_path / "a.png"), OCR)) == text
