"""MuPDF's spans become the runs and lines that layout works on."""

import re
import unicodedata

from pymupdf import mupdf

from markitai.document import BOLD, SUPERSCRIPT
from markitai.layout.boxes import bounds
from markitai.layout.page import Line, Run
from markitai.layout.patterns import is_unspaced
from markitai.layout.rows import ASCENT, DESCENT, mark_scripts
from markitai.readers.pdf.fonts import decode_glyph_codes, decode_symbols, font_style
from markitai.readers.pdf.painting import Raw
from markitai.readers.pdf.vertical import with_vertical_text_joined

_FAKE_BOLD = mupdf.FZ_STEXT_FILLED | mupdf.FZ_STEXT_STROKED
_UNMAPPED = mupdf.FZ_STEXT_UNICODE_IS_CID
_SUPERIOR_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_NEEDS_CARE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u0300-\u036f\u200b\u2e80-\u2fdf\u3099\u309a"
    "\uf020-\uf0ff\ufb00-\ufdff\ufe70-\ufeff\ud800-\udfff\U000e0000-\U000e007f]"
)
_UNPRINTED = re.compile("[\x00-\x1f\x7f-\x9f\u200b\ufeff\ud800-\udfff\U000e0000-\U000e007f]")
# Ligatures, Arabic presentation forms, and radicals that fonts share with ideographs.
_GLYPH_VARIANTS = re.compile("[\u2e80-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]+")


def read_lines(texts: list[Raw]) -> list[Line]:
    lines = []
    for block in texts:
        for raw in block["lines"]:
            if line := _read_line(raw):
                lines.append(line)
    return _without_overprints(with_vertical_text_joined(lines))


def clean_text(text: str, font: str = "") -> str:
    if not _NEEDS_CARE.search(text):
        return text
    text = _UNPRINTED.sub("", decode_symbols(text, font).replace("\t", " "))
    text = _GLYPH_VARIANTS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return unicodedata.normalize("NFC", text)


def span_size(span: Raw) -> float:
    """A Type 3 font scales its glyphs as it likes, so its nominal size may mean nothing."""
    size: float = span["size"]
    if size < 3 or span["font"].startswith("Type3"):
        height: float = span["bbox"][3] - span["bbox"][1]
        if not 0.5 * height < size < 2 * height:
            return height
    return size


def _read_line(raw: Raw) -> Line | None:
    upright = raw["dir"][0] > 0.98
    runs = []
    # MuPDF starts a span at each wide space that it infers; this loop is the reader's hottest.
    first = last = kind = None
    text = ""
    for span in raw["spans"]:
        more = span["text"]
        if more != " " and more.strip(" "):
            own = span["font"], span["size"], span["color"], span["origin"][1], span["char_flags"]
            if own != kind:
                if first and last:
                    runs.append(_run(first, last, text, upright))
                first, kind, text = span, own, ""
            last = span
        text += more
    if not (first and last):
        return None
    runs.append(_run(first, last, text, upright))
    _trim(runs)
    if len(runs) == 1:
        run = runs[0]
        return Line(run.box, runs, run.text, upright) if run.text.strip() else None
    runs = [run for run in runs if run.text]
    if not (upright and runs):
        text = "".join([run.text for run in runs])
        return Line(raw["bbox"], runs, text, upright=False) if text.strip() else None
    _mend_joints(runs)
    _, top, _, bottom = mark_scripts(runs).box
    lefts, _, rights, _ = zip(*[run.box for run in runs], strict=True)
    text = "".join([run.text for run in runs]).rstrip()
    return Line((min(lefts), top, max(rights), bottom), runs, text) if text else None


def _run(first: Raw, last: Raw, text: str, upright: bool) -> Run:
    font, size, flags = first["font"], first["size"], first["char_flags"]
    if size < 3 or font[:5] == "Type3":
        size = span_size(first)
    style = font_style(font, first["flags"])
    if flags & _FAKE_BOLD == _FAKE_BOLD:
        style |= BOLD
    if upright:
        y = first["origin"][1]
        box = (first["bbox"][0], y - ASCENT * size, last["bbox"][2], y + DESCENT * size)
    else:
        box = bounds((first["bbox"], last["bbox"]))
    if flags & _UNMAPPED:
        text = decode_glyph_codes(text, font)
    elif not (text.isascii() and text.isprintable()):
        text = clean_text(text, font)
    return Run(box, text, size, style, font, first["color"])


def _mend_joints(runs: list[Run]) -> None:
    """Add the spaces that MuPDF infers only after Latin letters, and find superior figures."""
    previous = None
    for run in runs:
        text, (left, _, right, _) = run.text, run.box
        if len(text) < 6 and (digits := text.strip()).isdigit():
            # Fonts have glyphs for raised digits, which are set at full size on the baseline.
            plain = digits.translate(_SUPERIOR_DIGITS)
            if plain != digits or right - left < 0.35 * run.size * len(digits):
                run.text = text.replace(digits, plain)
                run.style |= SUPERSCRIPT
        if previous and left - previous.box[2] > 0.17 * run.size:
            end = previous.text[-1]
            if end != " " and text[0] != " " and not (is_unspaced(end) and is_unspaced(text[0])):
                previous.text += " "
        previous = run


def _trim(runs: list[Run]) -> None:
    """Drop the spaces at a line's ends. Those in front may be a listing's indentation."""
    runs[-1].text = runs[-1].text.rstrip()
    first = runs[0]
    if first.text[:1].isspace():
        text = first.text.lstrip()
        left, top, right, bottom = first.box
        advance = (right - left) / len(first.text)
        if advance < 0.58 * first.size:  # a proportional font, where spaces are narrow
            advance = min(advance, 0.27 * first.size)
        first.box = (left + advance * (len(first.text) - len(text)), top, right, bottom)
        first.text = text


def _without_overprints(lines: list[Line]) -> list[Line]:
    """Shadows and poor man's bold paint the same text twice, slightly apart."""
    if len({line.text for line in lines}) == len(lines):
        return lines
    seen: dict[str, Line] = {}
    kept = []
    for line in lines:
        twin = seen.get(line.text)
        reach = 0.2 * line.runs[0].size
        if not twin or max(abs(twin.box[0] - line.box[0]), abs(twin.box[1] - line.box[1])) > reach:
            seen[line.text] = line
            kept.append(line)
    return kept
