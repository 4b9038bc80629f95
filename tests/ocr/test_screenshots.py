import io
import zipfile

import numpy as np
import pytest
from PIL import Image

from markitai.context import Context
from markitai.errors import MarkitaiError
from markitai.passes import libreoffice as office
from markitai.passes.screenshots import render_page
from markitai.source import Source
from tests.ocr.drawing import codes, png, saved
from tests.support import convert, make_pdf, options, web_server

SHOTS = {"screenshot": {"enabled": True}}


def open_document(path, kind, content, styles=""):
    media_type = f"application/vnd.oasis.opendocument.{kind}"
    prefix = "urn:oasis:names:tc:opendocument:xmlns"
    spaces = "".join(
        f' xmlns:{name}="{prefix}:{space}:1.0"'
        for name, space in {
            "office": "office", "text": "text", "style": "style", "draw": "drawing",
            "svg": "svg-compatible", "presentation": "presentation",
        }.items()
    )  # fmt: skip
    with zipfile.ZipFile(path, "w") as package:
        package.writestr("mimetype", media_type)
        package.writestr(
            "META-INF/manifest.xml",
            f'<m:manifest xmlns:m="{prefix}:manifest:1.0">'
            f'<m:file-entry m:full-path="/" m:media-type="{media_type}"/>'
            '<m:file-entry m:full-path="content.xml" m:media-type="text/xml"/></m:manifest>',
        )
        package.writestr(
            "content.xml",
            f'<office:document-content{spaces} xmlns:xlink="http://www.w3.org/1999/xlink">'
            f"<office:automatic-styles>{styles}</office:automatic-styles><office:body>"
            f"<office:{kind}>{content}</office:{kind}></office:body></office:document-content>",
        )
    return path


def letter(folder, content="<text:p>Hello</text:p>"):
    return open_document(folder / "a.odt", "text", content)


def test_picked_pdf_pages_are_drawn_and_cited(tmp_path):
    make_pdf(tmp_path / "a.pdf", ["One", "Two", "Three"])
    result = convert(tmp_path / "a.pdf", SHOTS, pages="2-3")
    assert [path.name for path in result.screenshots] == [
        "a.pdf.page0002.jpg",
        "a.pdf.page0003.jpg",
    ]
    assert "<!-- ![Page 2](.markitai/screenshots/a.pdf.page0002.jpg) -->" in result.markdown
    assert Image.open(result.screenshots[0]).width in range(1200, 1300)


def test_one_page_is_drawn_on_request(tmp_path):
    red, blue = (Image.new("RGB", (60, 60), colour) for colour in ("red", "blue"))
    path = saved(red, tmp_path / "a.tiff", save_all=True, append_images=[blue])
    source, context = Source(path.name, path), Context(options(), tmp_path, tmp_path / "scratch")
    drawn = Image.open(io.BytesIO(render_page(source, context, 2)))
    assert (drawn.format, drawn.getpixel((9, 9))) == ("JPEG", pytest.approx((0, 0, 255), abs=4))
    for number in 0, -1, 3:
        with pytest.raises(MarkitaiError, match="pages"):
            render_page(source, context, number)


def test_hidden_slides_keep_the_numbering(tmp_path, libreoffice):
    hidden = (
        '<style:style style:name="off" style:family="drawing-page">'
        '<style:drawing-page-properties presentation:visibility="hidden"/></style:style>'
    )
    slides = "".join(
        f'<draw:page {style}><draw:frame svg:width="9cm" svg:height="3cm"><draw:text-box>'
        "<text:p>Words</text:p></draw:text-box></draw:frame></draw:page>"
        for style in ('draw:style-name="off"', "")
    )
    result = convert(open_document(tmp_path / "a.odp", "presentation", slides, hidden), SHOTS)
    assert len(result.screenshots) == 2
    assert "<!-- ![Slide 2](.markitai/screenshots/a.odp.page0002.jpg) -->" in result.markdown


def test_linked_pictures_are_not_loaded(tmp_path, libreoffice):
    red = Image.new("RGB", (60, 60), "red")
    with web_server({"/red.png": ("image/png", png(red))}) as url:
        frames = "".join(
            '<text:p>Linked<draw:frame text:anchor-type="as-char" svg:width="5cm" svg:height="5cm">'
            f'<draw:image xlink:href="{address}" xlink:type="simple"/></draw:frame></text:p>'
            for address in (f"{url}/red.png", saved(red, tmp_path / "red.png").as_uri())
        )
        [screenshot] = convert(letter(tmp_path, frames), SHOTS).screenshots
    pixels = np.asarray(Image.open(screenshot))
    assert ((pixels[..., 0] > 200) & (pixels[..., 1] < 60)).mean() < 0.005


def test_a_slow_libreoffice_is_stopped(tmp_path, libreoffice):
    result = convert(letter(tmp_path), SHOTS | {"limits": {"worker_stall_seconds": 0.2}})
    assert (result.markdown.strip(), codes(result)) == ("Hello", ["screenshot_skipped"])
    assert "did not finish" in result.warnings[0]


def test_without_libreoffice_there_is_a_warning(tmp_path, monkeypatch):
    monkeypatch.setattr(office, "find_libreoffice", lambda: None)
    result = convert(letter(tmp_path), SHOTS)
    assert (result.markdown.strip(), result.screenshots) == ("Hello", [])
    assert office.install_command() in result.warnings[0]
