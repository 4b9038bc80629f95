import base64
import os
import zipfile

import pymupdf
import pytest
from PIL import Image

from markitai.ocr import pages
from tests.ocr.drawing import OCR, SENTENCE, body, codes, png, scan, scanned_pdf
from tests.support import convert

TYPED = "Typed text, which is exact, stays as it is: l1I O0."


def stored_pages(home):
    return list(home.glob("py-cache/ocr/*/*.json"))


def stored_pictures(result):
    return list(result.output_dir.glob(".markitai/assets/*"))


def test_each_page_is_read_in_the_way_that_it_needs(tmp_path):
    pdf = pymupdf.open(scanned_pdf(tmp_path / "scan.pdf", scan(SENTENCE)))
    pdf.new_page().insert_text((72, 200), TYPED)
    pdf.save(tmp_path / "a.pdf")
    result = convert(tmp_path / "a.pdf", OCR)
    assert (body(result), result.warnings) == (f"{SENTENCE}\n\n{TYPED}", [])
    assert [page.ocr for page in result.pages] == [True, False]


def test_routing_can_be_switched_off(tmp_path):
    pdf = pymupdf.open()
    pdf.new_page(width=300, height=60).insert_text((10, 30), SENTENCE)
    pdf.save(tmp_path / "a.pdf")
    result = convert(tmp_path / "a.pdf", {"ocr": {"enabled": True, "per_page_routing": False}})
    assert (body(result), result.pages[0].ocr) == (SENTENCE, True)


def test_a_figure_is_read_and_the_text_around_it_kept(tmp_path):
    pdf = pymupdf.open()
    page = pdf.new_page()
    page.insert_text((72, 200), TYPED)
    page.insert_image((72, 240, 372, 300), stream=png(scan(SENTENCE)))
    pdf.save(tmp_path / "a.pdf")
    result = convert(tmp_path / "a.pdf", OCR)
    assert body(result) == f"{TYPED}\n\n![](.markitai/assets/{result.assets[0].name})\n\n{SENTENCE}"


def test_an_existing_ocr_layer_is_kept_and_not_doubled(tmp_path, ocr_home):
    pdf = pymupdf.open(scanned_pdf(tmp_path / "scan.pdf", scan(SENTENCE)))
    pdf[0].insert_text((9, 22), SENTENCE.replace("fox", "cat"), fontsize=12, render_mode=3)
    pdf.save(tmp_path / "a.pdf")
    text = body(convert(tmp_path / "a.pdf", OCR))
    assert (text.count("quick brown cat"), text.count("fox"), stored_pages(ocr_home)) == (1, 0, [])


def test_a_stamp_on_a_scan_does_not_pass_for_its_text(tmp_path):
    pdf = pymupdf.open(scanned_pdf(tmp_path / "scan.pdf", scan(SENTENCE, 500, 300)))
    stamp = "Downloaded from the archive on a Monday. " * 4
    pdf[0].insert_text((9, 290), stamp, fontsize=6)
    pdf.save(tmp_path / "a.pdf")
    result = convert(tmp_path / "a.pdf", OCR)
    assert (SENTENCE in result.markdown, result.markdown.count("Downloaded")) == (True, 4)
    assert stored_pictures(result) == []


def test_undecodable_text_is_read_from_its_pixels(tmp_path):
    pdf = pymupdf.open()
    page = pdf.new_page(width=300, height=60)
    page.insert_font("F", fontbuffer=pymupdf.Font("helv").buffer)
    page.insert_text((10, 30), SENTENCE, fontname="F")
    pdf.xref_set_key(page.get_fonts()[0][0], "ToUnicode", "null")
    pdf.save(tmp_path / "a.pdf")
    assert "undecodable_text" in codes(convert(tmp_path / "a.pdf"))
    assert body(convert(tmp_path / "a.pdf", OCR)) == SENTENCE


def test_a_page_full_of_photographs_keeps_them(tmp_path):
    pdf = pymupdf.open()
    page = pdf.new_page(width=200, height=100)
    for left, gradient in (2, Image.radial_gradient), (102, Image.linear_gradient):
        page.insert_image((left, 2, left + 96, 98), stream=png(gradient("L")))
    pdf.save(tmp_path / "a.pdf")
    assert len(convert(tmp_path / "a.pdf", OCR).assets) == 2


def test_a_figure_in_an_enclosed_pdf_is_read_once(tmp_path):
    pdf = pymupdf.open()
    page = pdf.new_page()
    page.insert_text((72, 200), TYPED)
    page.insert_image((72, 240, 372, 300), stream=png(scan(SENTENCE)))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.pdf", pdf.tobytes())
    result = convert(tmp_path / "a.zip", OCR)
    assert (result.markdown.count(SENTENCE), result.warnings) == (1, [])


@pytest.mark.parametrize(("text_only", "widths"), [(False, [100]), (True, [])])
def test_a_picture_is_read_at_full_size_however_it_is_stored(tmp_path, text_only, widths):
    picture = base64.b64encode(png(scan(SENTENCE))).decode()
    (tmp_path / "a.html").write_text(f'<p>See <img src="data:image/png;base64,{picture}"></p>')
    config = OCR | {"image": {"max_width": 100}, "output": {"text_only": text_only}}
    result = convert(tmp_path / "a.html", config)
    assert SENTENCE in result.markdown
    assert [Image.open(path).width for path in stored_pictures(result)] == widths


@pytest.fixture
def readings(monkeypatch):
    """Counts the pages that are really recognised; a page past `limit` is interrupted."""

    def counted(*arguments):
        if counted.count == counted.limit:
            raise KeyboardInterrupt
        counted.count += 1
        return original(*arguments)

    original, counted.count, counted.limit = pages.read_pixels, 0, None
    monkeypatch.setattr(pages, "read_pixels", counted)
    return counted


def test_an_interrupted_conversion_continues_where_it_stopped(tmp_path, readings):
    texts = [f"This page is about {topic}." for topic in ("cats", "dogs", "mice")]
    path = scanned_pdf(tmp_path / "a.pdf", *map(scan, texts))
    readings.limit = 2
    with pytest.raises(KeyboardInterrupt):
        convert(path, OCR)
    readings.limit = None
    assert (body(convert(path, OCR)), readings.count) == ("\n\n".join(texts), 3)


def test_the_store_follows_the_cache_settings(tmp_path, ocr_home, readings):
    path = scanned_pdf(tmp_path / "a.pdf", scan(SENTENCE))
    convert(path, OCR | {"cache": {"enabled": False}})
    convert(path, OCR | {"cache": {"max_size_bytes": 100}})
    assert stored_pages(ocr_home) == []
    for _ in range(2):
        convert(path, OCR | {"cache": {"no_cache": True}})
    [entry] = stored_pages(ocr_home)
    assert readings.count == 4
    assert os.name == "nt" or entry.parent.stat().st_mode & 0o777 == 0o700
    entry.write_text("[1, 2")
    assert (body(convert(path, OCR)), readings.count) == (SENTENCE, 5)


def test_a_decrypted_scan_is_not_stored(tmp_path, ocr_home):
    locks = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "user_pw": "a", "owner_pw": "b"}
    path = scanned_pdf(tmp_path / "a.pdf", scan(SENTENCE), **locks)
    assert (body(convert(path, OCR, password="a")), stored_pages(ocr_home)) == (SENTENCE, [])


def test_a_picture_in_a_document_is_followed_by_its_text_once(tmp_path):
    picture = base64.b64encode(png(scan(SENTENCE))).decode()
    mail = (
        "Subject: Scan\nMIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n"
        "--b\nContent-Type: text/html\n\n"
        '<p><img src="cid:1"></p><p>Between</p><p><img src="cid:1"></p>\n'
        "--b\nContent-Type: image/png\nContent-ID: <1>\nContent-Transfer-Encoding: base64\n\n"
        f"{picture}\n--b--\n"
    )
    (tmp_path / "a.eml").write_text(mail)
    result = convert(tmp_path / "a.eml", OCR)
    link = f"![](.markitai/assets/{result.assets[0].name})"
    assert f"{link}\n\n{SENTENCE}\n\nBetween\n\n{link}" in result.markdown
    assert result.markdown.count(SENTENCE) == 1
