"""The formats that have no scenario of their own: small, typical and ten times that."""

import json
import random
import subprocess
import time
from email.message import EmailMessage
from statistics import median

from bench import inputs
from bench.systems import Server, folder, programs

PAGES = (2, 50, 500)
_ROWS_ON_A_PAGE = 40
_SLIDE = (
    '<draw:page><draw:frame svg:x="1cm" svg:y="1cm" svg:width="24cm" svg:height="16cm">'
    "<draw:text-box>{}</draw:text-box></draw:frame></draw:page>"
)


def _slides(path, count):
    chance = random.Random(1)
    kinds = {"office": "office", "draw": "drawing", "text": "text", "svg": "svg-compatible"}
    namespaces = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{kind}:1.0"'
        for prefix, kind in kinds.items()
    )
    slides = "".join(
        _SLIDE.format("".join(f"<text:p>{inputs.sentence(chance)}</text:p>" for _ in range(6)))
        for _ in range(count)
    )
    path.write_text(
        f'<?xml version="1.0"?><office:document {namespaces} office:version="1.3" '
        'office:mimetype="application/vnd.oasis.opendocument.presentation"><office:body>'
        f"<office:presentation>{slides}</office:presentation></office:body></office:document>"
    )
    return path


def _saved_by_libreoffice(work, pages):
    sources = {
        inputs.docx(work / f"{pages}.docx", pages): ("doc", "rtf", "odt", "epub", "html"),
        inputs.xlsx(work / f"{pages}.xlsx", pages * _ROWS_ON_A_PAGE): ("xls", "ods"),
        _slides(work / f"{pages}.fodp", pages): ("pptx", "ppt", "odp"),
    }
    office = ["soffice", f"-env:UserInstallation={(work / 'profile').as_uri()}", "--headless"]
    for source, extensions in sources.items():
        for extension in extensions:
            command = [*office, "--convert-to", extension, "--outdir", work, source]
            subprocess.run(command, check=True, capture_output=True)
            yield source.with_suffix(f".{extension}")


def _texts(work, pages):
    chance = random.Random(1)
    lines = [inputs.sentence(chance) for _ in range(pages * _ROWS_ON_A_PAGE)]
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "office@example.org", "Tides"
    mail.set_content(prose := "\n\n".join(lines))
    cells = [{"cell_type": "markdown", "metadata": {}, "source": line} for line in lines]
    texts = {
        "md": prose,
        "txt": prose,
        "eml": mail.as_string(),
        "json": json.dumps([{"number": n, "note": line} for n, line in enumerate(lines)]),
        "xml": f"<notes>{''.join(f'<note>{line}</note>' for line in lines)}</notes>",
        "ipynb": json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}),
    }
    for extension, text in texts.items():
        (path := work / f"{pages}.{extension}").write_text(text)
        yield path


def formats(work, corpora):
    sizes = [[*_saved_by_libreoffice(work, pages), *_texts(work, pages)] for pages in PAGES]
    for paths in zip(*sizes, strict=True):
        what = f"{paths[0].suffix[1:]} of {', '.join(map(str, PAGES))} pages, MCP"
        for name, program in programs().items():
            with folder() as home, Server([*program, "mcp"], home) as server:
                time.sleep(1)
                yield what, name, ", ".join(_milliseconds(server, path) for path in paths) + " ms"


def _milliseconds(server, path):
    try:
        took = [server.timed("convert_document", path=path) for _ in range(6)]
    except RuntimeError:
        return "refuses"
    return f"{1000 * median(took[1:]):,.1f}"
