"""Small scans, drawn on the spot."""

import io

import pymupdf

OCR = {"ocr": {"enabled": True}}
SENTENCE = "The quick brown fox jumps over 1,250 lazy dogs."


def scan(html, width=300, height=60, dpi=150):
    page = pymupdf.open().new_page(width=width, height=height)
    page.insert_htmlbox(page.rect + (8, 8, -8, -2), html)  # noqa: RUF005
    return page.get_pixmap(dpi=dpi).pil_image()


def png(image):
    data = io.BytesIO()
    image.save(data, "PNG")
    return data.getvalue()


def saved(image, path, **settings):
    image.save(path, **settings)
    return path


def scanned_pdf(path, *images, **settings):
    pdf = pymupdf.open()
    for image in images:
        page = pdf.new_page(width=image.width * 72 / 150, height=image.height * 72 / 150)
        page.insert_image(page.rect, stream=png(image))
    pdf.save(path, **settings)
    return path


def codes(result):
    return [notice.code for notice in result.notices]


def body(result):
    return result.markdown.strip()
