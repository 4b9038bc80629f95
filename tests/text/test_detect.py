import io
import random
import struct
import zipfile
from pathlib import Path

import pytest

from markitai.context import Context
from markitai.errors import MarkitaiError
from markitai.options import Options
from markitai.readers import READERS
from markitai.source import Source
from markitai.sources.detect import EXTENSIONS, SOURCE_CODE, detect

PDF = b"%PDF-1.7\n1 0 obj\n"
NOISE = random.Random(1).randbytes(3000)
MAIL = b"MIME-Version: 1.0\nContent-Type: multipart/related; boundary=x\n\n--x\n"
FREE, END = 0xFFFFFFFF, 0xFFFFFFFE


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def ole(stream_name):
    """The smallest compound file: a header, one sector of allocations and one of entries."""

    def entry(name, kind, child):
        encoded = f"{name}\0".encode("utf-16-le")
        return struct.pack(
            "<64sHBBIII36xIQ", encoded, len(encoded), kind, 1, FREE, FREE, child, END, 0
        )

    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H6x10I", 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, END, 0, END, 0, 0
    )
    allocations = struct.pack("<2I", 0xFFFFFFFD, END)
    entries = entry("Root Entry", 5, 1) + entry(stream_name, 2, FREE)
    return header.ljust(512, b"\xff") + allocations.ljust(512, b"\xff") + entries.ljust(512, b"\0")


DOCX = zipped({"[Content_Types].xml": "", "word/document.xml": ""})


def detected(name, data, media_type=None):
    context = Context(Options(), Path(), Path())
    source = detect(Source(name, data=data, media_type=media_type), context)
    return source.format, [notice.code for notice in context.notices]


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("a.txt", PDF, "pdf"),
        ("a.docx", PDF, "pdf"),
        ("a.pdf", DOCX, "docx"),
        ("a.doc", DOCX, "docx"),
        ("a.zip", DOCX, "docx"),
        ("a.docx", ole("WordDocument"), "doc"),
        ("a.doc", b"{\\rtf1 a}", "rtf"),
        ("a.doc", MAIL, "eml"),
        ("a.csv", ole("Workbook"), "xls"),
        ("a.xlsx", zipped({"xl/workbook.bin": ""}), "xlsb"),
        ("a.xls", b"<table><tr><td>1</td></tr></table>", "html"),
        ("a.xls", b'<?xml version="1.0"?><!-- x -->\n<html></html>', "html"),
        ("a.xls", b"a\tb\n1\t2\n", "csv"),
        ("a.xls", "a\tb\n1\t2\n".encode("utf-16"), "csv"),
        ("a.pdf", b"<!DOCTYPE html><title>Sign in</title>", "html"),
        ("a.pdf", b"\x89PNG\r\n\x1a\n", "image"),
        ("a.pdf", b"Words that run on. " * 20, "text"),
    ],
)
def test_content_overrules_the_extension_with_a_warning(name, data, expected):
    assert detected(name, data) == (expected, ["format_mismatch"])


@pytest.mark.parametrize(
    ("name", "data", "media_type", "expected"),
    [
        ("download", PDF, "application/octet-stream", "pdf"),
        ("A.PDF", b"junk\n" + PDF, None, "pdf"),
        ("a.txt", b"A PDF begins with %PDF-1.7.", None, "text"),
        ("a.csv", b"BMI,age\n21,30\n", None, "csv"),
        ("a.csv", b"a,b\n", "application/vnd.ms-excel", "csv"),
        ("a.csv", b"a,b\n", "text/html", "csv"),
        ("a.md", b"# A", "text/plain", "markdown"),
        ("a.md", b"<!doctype html><p>", "text/html", "html"),
        ("a.md", b'<p align="center">', None, "markdown"),
        ("a.php", b"<div>a</div>", "text/html", "html"),
        ("a.php", b"<html><?php ?>", None, "code"),
        ("items", b"42", "application/problem+json", "json"),
        ("items", b'[{"a": 1}]', None, "json"),
        ("a.xml", b"<rss></rss>", None, "feed"),
        ("a.xml", b"<feedback></feedback>", None, "xml"),
        ("run", b"#!/bin/sh\n", None, "code"),
        ("memo", b"From: A\nTo: B\n\nHello", None, "text"),
        ("a.docx", ole("EncryptedPackage"), None, "encrypted"),
        ("mail", ole("__properties_version1.0"), None, "msg"),
        ("a", zipped({"mimetype": "application/vnd.oasis.opendocument.text"}), None, "odt"),
        ("a", zipped({"mimetype": "application/epub+zip"}), None, "epub"),
        ("a.zip", zipped({"inner.docx": DOCX}), None, "zip"),
        ("a.numbers", zipped({"Index/Document.iwa": ""}), None, "numbers"),
    ],
)
def test_formats_found_without_a_warning(name, data, media_type, expected):
    assert detected(name, data, media_type) == (expected, [])


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.docx", DOCX[:-30]),
        ("a.doc", ole("WordDocument")[:600]),
        ("a.docx", NOISE),
        ("a.pdf", b"Not found"),
    ],
)
def test_broken_documents_are_damaged(name, data):
    with pytest.raises(MarkitaiError, match="damaged") as raised:
        detected(name, data)
    assert raised.value.code == "DAMAGED"


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.xyz", NOISE), ("a.txt", NOISE), ("a.key", zipped({"Index/Document.iwa": ""}))],
)
def test_unknown_binary_is_unsupported(name, data):
    with pytest.raises(MarkitaiError, match=rf"Unsupported format \(\{name[1:]}\)") as raised:
        detected(name, data)
    assert raised.value.code == "UNSUPPORTED_FORMAT"


def test_every_extension_has_one_reader():
    assert set(EXTENSIONS.values()) <= READERS.keys()
    assert not EXTENSIONS.keys() & SOURCE_CODE.keys()
