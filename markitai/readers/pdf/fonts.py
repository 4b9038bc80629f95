"""What a font's name and flags say about the text set in it."""

import re
from functools import lru_cache

import pymupdf

from markitai.document import BOLD, CODE, ITALIC
from markitai.layout.patterns import MATH_FONT

# Descriptors are often wrong or missing, so names count too. CM, EC and SF are TeX's families.
_BOLD = re.compile(
    r"(?i:bold|black|heavy|demi(?!light))|[-,.](?:Bd|Blk|Hv|Sb|Smbd|BI?$|Medi(?!um)|W[6-9])"
    r"|^(?:CM|EC|SF)(?:SS)?BX|^CMB\d|^SFSX|^Lin\w+[TO]BI?$"
)
_ITALIC = re.compile(
    r"(?i:ital|oblique|slant|kursiv)|(?:[-,.]|[a-z])It$|\.B?I$|^(?:CM|EC|SF)(?:BX)?(?:TI|SL)\d"
)
_MONOSPACED = re.compile(
    r"(?i:mono(?!type)|courier|consol|menlo|monaco|typewriter|lettergothic|nimbusmon)"
    r"|Code(?:Pro|-|$)|^(?:CM|EC|SF)(?:SL|I)?TT|^t1?xtt"
)
# CJK fonts are fixed-pitch by nature, and so is the font of Tesseract's text layers.
_FIXED_BUT_NOT_CODE = re.compile(
    r"(?i)mincho|gothic(?<!lettergothic)|song|sun|hei|kai|ming|batang|gulim|dotum|cjk|glyphless"
    r"|wenquanyi|^ipa|[^\x00-\x7f]"
)
_DINGBATS = re.compile(r"(?i)wingding|webding|dingbat")

_WINGDINGS = {0xA8: "☐", 0x6F: "☐", 0xFE: "☑", 0xFD: "☒", 0x78: "☒", 0xFC: "✓", 0xFB: "✗"}
_WINGDINGS |= {0xE0: "→", 0xE8: "→", 0xDF: "←", 0xE7: "←", 0x20: " "}
_SYMBOL = {code: chr(code) for code in range(0x20, 0x7F)}
_SYMBOL |= dict(zip(range(0x41, 0x5B), "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", strict=True))
_SYMBOL |= dict(zip(range(0x61, 0x7B), "αβχδεφγηιϕκλμνοπθρστυϖωξψζ", strict=True))
_SYMBOL |= dict(zip(range(0xA2, 0xBD), "′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…", strict=True))
_SYMBOL |= {0x2D: "−", 0xD6: "√", 0xD7: "⋅", 0xDE: "⇒", 0xE5: "∑", 0xF2: "∫", 0xCE: "∈"}
_LARGE_SYMBOLS = dict(enumerate("()[]⌊⌋⌈⌉{}⟨⟩|‖/\\()()[]⌊⌋⌈⌉{}⟨⟩/\\ )[]⌊⌋⌈⌉{}⟨⟩"))
_LARGE_SYMBOLS |= dict(zip(b"PQRSTXYZ[\\hinopqrs", "∑∏∫⋃⋂∑∏∫⋃⋂[]{}√√√√", strict=True))
_SYMBOL_PLANE = re.compile("[\uf020-\uf0ff]")


@lru_cache(maxsize=1024)
def font_style(name: str, flags: int) -> int:
    if MATH_FONT.search(name):
        return 0
    style = 0
    if flags & pymupdf.TEXT_FONT_BOLD or _BOLD.search(name):
        style |= BOLD
    if flags & pymupdf.TEXT_FONT_ITALIC or _ITALIC.search(name):
        style |= ITALIC
    fixed = flags & pymupdf.TEXT_FONT_MONOSPACED and not _FIXED_BUT_NOT_CODE.search(name)
    if fixed or _MONOSPACED.search(name):
        style |= CODE
    return style


def decode_symbols(text: str, font: str) -> str:
    """Windows puts the glyphs of symbol fonts in a private range, at their byte values."""
    if not _SYMBOL_PLANE.search(text):
        return text
    table = _SYMBOL if "symbol" in font.lower() and not _DINGBATS.search(font) else _WINGDINGS
    return _SYMBOL_PLANE.sub(lambda match: table.get(ord(match[0]) - 0xF000, "•"), text)


def decode_glyph_codes(codes: str, font: str) -> str:
    """For glyphs that the file maps to no character. Only TeX's large symbols have fixed codes."""
    table = _LARGE_SYMBOLS if re.search("(?i)cmex|MathExtension", font) else {0x20: " "}
    return "".join(table.get(ord(code), "" if len(table) > 1 else "\ufffd") for code in codes)
