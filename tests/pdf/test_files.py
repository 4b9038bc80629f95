import random
import re

import pymupdf
import pytest

from markitai import context
from markitai.document import Picture, page_starts, walk_inlines
from markitai.errors import MarkitaiError
from tests.pdf.pages import PROSE, append_content, new_pdf, picture, prose, put, reading
from tests.support import convert, make_pdf

NAMES = ["Amber", "Birch", "Cedar", "Dogwood", "Elder", "Fir", "Gorse", "Hazel"]


def book():
    pdf = new_pdf(len(NAMES))
    for page, name in zip(pdf, NAMES, strict=True):
        put(page, 40, "Harbour Yearbook", size=9)
        put(page, 200, f"{name} grows here.")
        put(page, 810, f"Page {page.number + 1} of 8", size=9)
    return pdf


def locked(**passwords):
    return book().tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, **passwords)


def test_a_selection_of_pages_loses_its_running_headers_too():
    result = reading(book(), pages="2,7")
    assert result.markdown == "Birch grows here.\n\nGorse grows here."
    assert [start.number for start in page_starts(result.document.blocks)] == [2, 7]
    assert result.document.page_count == 8


def test_printed_page_numbers():
    pdf = book()
    pdf.set_page_labels(
        [
            {"startpage": 0, "style": "r"},
            {"startpage": 2, "style": "D", "firstpagenum": 3},
            {"startpage": 6, "style": "D", "prefix": "A-"},
        ]
    )
    labels = [start.label for start in page_starts(reading(pdf).document.blocks)]
    assert labels == ["i", "ii", "", "", "", "", "A-1", "A-2"]


@pytest.mark.parametrize("password", [None, "wrong"])
def test_a_locked_file_asks_for_its_password(password):
    with pytest.raises(MarkitaiError, match="password") as caught:
        reading(locked(user_pw="größe"), password=password)
    assert caught.value.code == "PASSWORD_REQUIRED"


def test_a_decrypted_file_is_confidential():
    result = reading(locked(user_pw="größe"), password="größe")
    assert "Hazel grows here." in result.markdown
    assert result.document.confidential


def test_restrictions_alone_need_no_password():
    result = reading(locked(owner_pw="owner"))
    assert "Hazel grows here." in result.markdown
    assert not result.document.confidential


def test_a_file_without_its_index_is_recovered():
    data = book().tobytes()
    result = reading(data[: data.rindex(b"\nxref")])
    assert "Hazel grows here." in result.markdown
    assert "damaged" in result.warnings


def test_a_broken_page_is_named_and_the_others_are_read():
    pdf = book()
    stream = pdf[2].get_contents()[1]
    pdf.update_stream(stream, b"\x78\x9c not deflated at all", compress=False)
    pdf.xref_set_key(stream, "Filter", "/FlateDecode")
    result = reading(pdf)
    assert "Dogwood grows here." in result.markdown
    assert result.warnings["damaged"].places == (3,)


def test_mutated_files_end_in_a_result_or_a_typed_error():
    original = book().tobytes()
    generator = random.Random(3)
    outcomes = set()
    for _ in range(40):
        data = bytearray(original[: generator.choice([60, 900, len(original), len(original)])])
        for _ in range(30):
            data[generator.randrange(len(data))] = generator.randrange(256)
        try:
            outcomes.add("text" if reading(bytes(data)).markdown else "nothing")
        except MarkitaiError as error:
            outcomes.add(error.code)
    assert outcomes == {"text", "DAMAGED"}


@pytest.mark.parametrize(("pages", "points_to_batches"), [(3, False), (30, True)])
def test_scanned_pages_are_named(pages, points_to_batches):
    pdf = new_pdf(pages)
    prose(pdf[0], 100)
    pdf[1].insert_image(pdf[1].rect, stream=picture(), keep_proportion=False)
    warning = reading(pdf).warnings["scanned_pages"]
    assert warning.places == (2,)
    assert "`ocr: true`" in warning.text()
    assert ("batch_convert" in warning.text()) == points_to_batches
    assert "batch_convert" not in warning.text("cli")


def test_undecodable_text_is_named_and_left_out():
    pdf = new_pdf()
    pdf[0].insert_font("embedded", fontbuffer=pymupdf.Font("tiro").buffer)
    put(pdf[0], 100, PROSE[:60], font="embedded")
    pdf.xref_set_key(pdf[0].get_fonts()[0][0], "ToUnicode", "null")
    result = reading(pdf)
    assert result.warnings["undecodable_text"].places == (1,)
    assert result.markdown == ""


def test_a_jpeg_is_stored_unchanged_and_named_by_its_caption():
    pdf = new_pdf()
    jpeg = picture(kind="JPEG")
    pdf[0].insert_image((72, 100, 272, 220), stream=jpeg)
    put(pdf[0], 236, "Figure 1: The outer light")
    blocks = reading(pdf).document.blocks
    [stored] = [inline for inline in walk_inlines(blocks) if isinstance(inline, Picture)]
    assert stored.path.read_bytes() == jpeg
    assert stored.alt == "Figure 1: The outer light"


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_picture_is_stored_the_way_up_that_it_is_shown(turn):
    from PIL import Image

    pdf = new_pdf()
    area = pymupdf.Rect(100, 100, 300, 300)
    pdf[0].insert_image(area, stream=picture((200, 200)), rotate=turn)
    [stored] = walk_inlines(reading(pdf).document.blocks)
    shown = pdf[0].get_pixmap(clip=area)
    for point in (20, 20), (180, 20), (20, 180):
        assert abs(Image.open(stored.path).getpixel(point)[0] - shown.pixel(*point)[0]) < 10


def test_form_values_follow_their_labels():
    pdf = new_pdf()
    fields = [
        ("Vessel:", pymupdf.PDF_WIDGET_TYPE_TEXT, "Curlew"),
        ("Berth:", pymupdf.PDF_WIDGET_TYPE_COMBOBOX, "North"),
    ]
    for index, (label, kind, value) in enumerate(fields):
        put(pdf[0], 100 + 30 * index, label)
        widget = pymupdf.Widget()
        widget.rect = pymupdf.Rect(160, 88 + 30 * index, 300, 104 + 30 * index)
        widget.field_type, widget.field_name, widget.field_value = kind, label, value
        widget.choice_values = ["North", "South"]
        pdf[0].add_widget(widget)
    assert reading(pdf).markdown == "Vessel: Curlew\n\nBerth: North"


def test_comments_keep_their_author():
    pdf = new_pdf()
    prose(pdf[0], 100)
    pdf[0].add_text_annot((500, 100), "Which light?").set_info(title="Reviewer")
    *_, comment = reading(pdf).document.blocks
    assert (comment.kind, comment.title) == ("comment", "Reviewer")
    assert comment.blocks[0].inlines == ["Which light?"]


@pytest.mark.parametrize(
    ("declared", "title"), [("Tide tables", "Tide tables"), ("Microsoft Word - a.doc", "Harbour")]
)
def test_title(declared, title):
    pdf = new_pdf()
    pdf.set_metadata({"title": declared})
    put(pdf[0], 100, "Harbour", size=22)
    prose(pdf[0], 120)
    assert reading(pdf).document.title == title


def test_pages_are_found_when_their_list_was_cut_off():
    objects = ["<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
    for word in "First", "Second":
        content = f"BT /F 11 Tf 72 500 Td ({word} page survives.) Tj ET"
        objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
        objects.append(
            "<</Type/Page/Parent 9 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 1 0 R>>>>"
            f"/Contents {len(objects)} 0 R>>"
        )
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    result = reading(f"%PDF-1.4\n{body}9 0 obj\n<</Type/Pa".encode())
    assert result.markdown == "First page survives.\n\nSecond page survives."
    assert "damaged" in result.warnings


@pytest.mark.parametrize(
    "wrong_map", [b"2 beginbfrange <01><01><0068> <02><02><0069> endbfrange", b""]
)
def test_ligatures_that_map_to_one_letter_are_spelt_by_their_names(wrong_map):
    pdf = new_pdf()
    append_content(pdf[0], rb"BT /helv 11 Tf 72 500 Td (\001e Paci\002c) Tj ET")
    font = pdf[0].get_fonts()[0][0]
    pdf.xref_set_key(font, "Encoding", "<</Differences[1/T_h/fi]>>")
    if wrong_map:
        cmap = pdf.get_new_xref()
        pdf.update_object(cmap, "<<>>")
        codes = b"1 begincodespacerange <00><ff> endcodespacerange"
        pdf.update_stream(cmap, b"begincmap %s %s endcmap" % (codes, wrong_map))
        pdf.xref_set_key(font, "ToUnicode", f"{cmap} 0 R")
    assert reading(pdf).markdown == "The Pacific"


def test_a_large_picture_near_the_end_is_started_first_and_keeps_its_place(monkeypatch):
    pdf = book()
    pdf[6].insert_image((72, 300, 500, 700), stream=picture((1400, 1200), "JPEG"))
    alone, started = reading(pdf), []

    class TwoCores(context.Host):
        cores = 2

        def map(self, work, parts):
            started.extend(part.numbers for _, part, _ in parts)
            return super().map(work, parts)

    monkeypatch.setattr(context, "host", TwoCores())
    shared = reading(pdf)
    assert started == [[7], [1, 2], [3, 4], [5], [6], [8]]
    without_folders = [re.sub(r"\(\S+/", "(", each.markdown) for each in (alone, shared)]
    assert without_folders[0] == without_folders[1]
    assert "Gorse grows here.\n\n![" in shared.markdown


def test_a_file_that_changes_between_pages_gives_no_mixed_result(tmp_path, monkeypatch):
    path = make_pdf(tmp_path / "a.pdf", ["Old text."] * 3)

    class Saving(context.Host):
        def tick(self):
            path.write_bytes(book().tobytes())

    monkeypatch.setattr(context, "host", Saving())
    with pytest.raises(MarkitaiError, match="changed while it was being converted"):
        convert(path)
    assert not list(tmp_path.rglob("*.md"))
