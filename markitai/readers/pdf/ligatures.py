"""Ligatures that would come out as one letter, though the font names their glyphs.

Ghostscript maps "fi" to "i", and without a map MuPDF reads the name "T_h" as "T".
"""

import re

import pymupdf
from pymupdf import mupdf

_ENTRY = re.compile(r"/([^/\s\]]+)|(\d+)")
_LIGATURE = re.compile(r"[A-Za-z](?:_[A-Za-z]){1,3}|ff?[il]|ff")
_ANY_LIGATURE = re.compile(r"/(?:[A-Za-z]_[A-Za-z]|f[fil])")
_ONE_LETTER = re.compile(rb"<([0-9a-f]{2})>\s*(?:<\1>\s*)?<00[4-7][0-9a-f]>", re.IGNORECASE)
_EMPTY_MAP = b"begincmap 1 begincodespacerange <00> <ff> endcodespacerange endcmap"


def mend_ligatures(pdf_page: pymupdf.Page, seen: set[int]) -> None:
    """Corrects the open document's maps, which must happen before MuPDF loads the fonts."""
    page = mupdf.ll_pdf_page_from_fz_page(pdf_page.this.m_internal)
    fonts = mupdf.ll_pdf_dict_gets(mupdf.ll_pdf_page_resources(page), "Font")
    for index in range(mupdf.ll_pdf_dict_len(fonts)):
        font = mupdf.ll_pdf_dict_get_val(fonts, index)
        if (number := mupdf.ll_pdf_to_num(font)) and number not in seen:
            seen.add(number)
            if mupdf.ll_pdf_dict_getp(font, "Encoding/Differences"):
                _mend_font(pdf_page.parent, number)


def _mend_font(pdf: pymupdf.Document, font: int) -> None:
    ligatures = _named_ligatures(pdf.xref_get_key(font, "Encoding/Differences")[1])
    if not ligatures:
        return
    kind, reference = pdf.xref_get_key(font, "ToUnicode")
    cmap = pdf.xref_stream(int(reference.split()[0])) if kind == "xref" else None
    if cmap:
        wrong = {int(code, 16) for code in _ONE_LETTER.findall(cmap)} & set(ligatures)
    else:
        cmap, wrong = _EMPTY_MAP, {code for code, name in ligatures.items() if "_" in name}
    if not wrong:
        return
    letters = {code: ligatures[code].replace("_", "").encode("utf-16-be") for code in wrong}
    pairs = " ".join(f"<{code:02x}> <{text.hex()}>" for code, text in letters.items())
    addition = f" {len(wrong)} beginbfchar {pairs} endbfchar endcmap".encode()  # the last wins
    mended = pdf.get_new_xref()
    pdf.update_object(mended, "<<>>")
    pdf.update_stream(mended, cmap.replace(b"endcmap", addition), compress=False)
    pdf.xref_set_key(font, "ToUnicode", f"{mended} 0 R")


def _named_ligatures(differences: str) -> dict[int, str]:
    ligatures = {}
    code = 0
    for name, start in _ENTRY.findall(differences) if _ANY_LIGATURE.search(differences) else ():
        if _LIGATURE.fullmatch(name) and code < 256:
            ligatures[code] = name
        code = int(start) if start else code + 1
    return ligatures
