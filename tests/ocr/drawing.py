"""Small scans, drawn on the spot."""

import base64
import io

import pymupdf

OCR = {"ocr": {"enabled": True}}
SENTENCE = "The quick brown fox jumps over 1,250 lazy dogs."
# "HEIC works". Our dependencies decode this format but cannot write it.
HEIC = base64.b64decode("""
    AAAAHGZ0eXBoZWl4AAAAAG1pZjFoZWl4bWlhZgAAAXZtZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAA
    AAAAAAAAACJpbG9jAAAAAERAAAEAAQAAAAABmgABAAAAAAAAAZAAAAAjaWluZgAAAAAAAQAAABVpbmZlAgAAAAABAABo
    dmMxAAAAAA5waXRtAAAAAAABAAAA9mlwcnAAAADWaXBjbwAAAHFodmNDAQQIAAAAn/gAAAAAHvAA/Pz4+AAADwNgAAEA
    F0ABDAH//wQIAAADAJ/4AAADAAAeugJAYQABACZCAQEECAAAAwCf+AAAAwAAHsDiBBy+W6uSmubAgAAADIAAAAMAhGIA
    AQAGRAHBc8GJAAAAE2NvbHJuY2x4AAEADQAGgAAAABRpc3BlAAAAAAAAAGwAAABAAAAAKGNsYXAAAABrAAAAAQAAACsA
    AAAB/////wAAAAL////rAAAAAgAAAA5waXhpAAAAAAEIAAAAGGlwbWEAAAAAAAAAAQABBYECAwWEAAABmG1kYXQAAAGM
    KAGuFqE36OxIc8YS6vxW/9xbGj5tWywl2GJ/f1HaVClWS47TLLiz54AI0229OkxUiqafvZhtzkIjLnzkGaXxGGc2ItVb
    FX9oW0HbbiYGSwbvKXdQFlF8Rj4zYcfKF/cZIkHdcwvK9wwWvAlU4UYMTDkMYuiZgXHzaQaUTk6Du1GPsNml4ECCeIVD
    bqjgQoUKru7wTxDQPUGB9AcP4JLdTSq5w9LjNsOEGWovZRIsT8UL5v1+BdgmKkfyfxF+f6LqNlqHlvCUsfd0u5e/eaUO
    zd6utaFLC8DVy5Ji57pjkjLoDZ8HWYlP37wCfGezKk7xRFtlMEFjFvarY+O10EWBSZNP4qi/Ol7QLoWE4yo5wSlvSwOc
    VS3pc+Gua8xHPkPt3WU1tL94mwxLwi7hF8pt1+jdQ5m/sx/lhDfnCFQo51Olxu/Ws1lFi7e6jrrkgQfJks8Ho0liPvr8
    L6puQXLNigrAG4FUOUd5i4x0CJuqzDo0Rbu7qhyhDTKpwdurvVmTVkakUH0X9gxvNtxg
""")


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
