"""Letters set far apart come with a space after each. Only wider gaps are between words."""

import re
from itertools import pairwise
from statistics import median

from markitai.document import CODE
from markitai.readers.pdf.fonts import font_style
from markitai.readers.pdf.painting import Painting, Raw, line_text

_SPACED_OUT = re.compile(r"\n(?:[^\W\d] {1,3}){4}\w(?: {1,3}\S)* ?(?=\n)")


def close_up_letters(painting: Painting) -> None:
    spaced = {text.strip() for text in _SPACED_OUT.findall(f"\n{painting.text}")}
    if not spaced:
        return
    details = painting.details()
    for block in painting.texts:
        for line, detail in zip(block["lines"], details[block["number"]], strict=True):
            first = line["spans"][0]
            is_code = font_style(first["font"], first["flags"]) & CODE
            if line_text(line).strip() in spaced and line["dir"][0] > 0.98 and not is_code:
                _close_up(line, detail)


def _close_up(line: Raw, detail: Raw) -> None:
    glyphs = [glyph for span in detail["spans"] for glyph in span["chars"] if glyph["c"] != " "]
    gaps = [later["bbox"][0] - earlier["bbox"][2] for earlier, later in pairwise(glyphs)]
    first = line["spans"][0]
    widest = median(gaps) + 0.2 * first["size"]
    text = glyphs[0]["c"] + "".join(
        " " * (gap > widest) + glyph["c"] for gap, glyph in zip(gaps, glyphs[1:], strict=True)
    )
    # Evenly spaced small letters may be an alphabet or a row of variables.
    if text[0].isupper() or " " in text:
        line["spans"] = [first | {"text": text, "bbox": line["bbox"]}]
