"""Older typesetters paint an accent as a glyph of its own, before or after its letter."""

import unicodedata

from markitai.layout.patterns import LOOSE_ACCENT
from markitai.readers.pdf.painting import Painting, Raw, line_text, visible_glyphs

_COMBINING = dict(
    zip(
        "´`¨ˆ˜¯˘˙˚˝ˇ¸˛",
        "\u0301\u0300\u0308\u0302\u0303\u0304\u0306\u0307\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)


def attach_accents(painting: Painting) -> dict[str, str]:
    """Put each accent on the letter that it overlaps. Returns the words that changed."""
    changed: dict[str, str] = {}
    details = painting.details()
    for block in painting.texts:
        for line, detail in zip(block["lines"], details[block["number"]], strict=True):
            if LOOSE_ACCENT.search(before := line_text(line)):
                _attach(line, detail)
                changed.update(zip(before.split(), line_text(line).split(), strict=False))
    return {old: new for old, new in changed.items() if LOOSE_ACCENT.search(old)}


def _attach(line: Raw, detail: Raw) -> None:
    pairs = [
        pair
        for pair in zip(line["spans"], detail["spans"], strict=False)
        if pair[0]["text"].strip(" _")
    ]
    glyphs = [glyph for _, detailed in pairs for glyph in detailed["chars"]]
    for index, accent in enumerate(glyphs):
        if accent["c"] in _COMBINING:
            middle = (accent["bbox"][0] + accent["bbox"][2]) / 2
            for host in glyphs[max(index - 1, 0) : index + 2]:
                if (
                    host["c"].isalpha()
                    and host is not accent
                    and host["bbox"][0] < middle < host["bbox"][2]
                ):
                    letter = host["c"].replace("ı", "i") + _COMBINING[accent["c"]]
                    host["c"], accent["c"] = unicodedata.normalize("NFC", letter), ""
                    break
    for span, detailed in pairs:
        span["text"] = "".join([glyph["c"] for glyph in visible_glyphs(span, detailed)])
