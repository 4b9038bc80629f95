"""Symbol fonts draw other characters than the ones stored; these are the ones that they draw."""

from functools import cache, lru_cache

# Runs of characters by the code of the first.
_FONTS = {
    "symbol": {
        0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
        0x60: "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
        0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉",
        0xD0: "∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",
        0xF1: "⟩∫",
    },
    "wingdings": {
        0x20: " ✏✂✁",
        0x28: "☎✆✉✉",
        0x36: "⌛⌨",
        0x3E: "✇✍✍✌👌👍👎☜☞☝☟✋☺😐☹💣☠⚐⚑✈☼💧❄✝✞",
        0x6C: "●❍■□◻❑❒⬧⧫◆❖⬥⌧",
        0x80: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿",
        0x9E: "·•▪○○○◉◎○▪☐",
        0xAA: "✦★✶✴✹✵",
        0xD7: "⮘➢",
        0xDF: "←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⬄⇳",
        0xFB: "✗✓☒☑",
    },
    "wingdings 2": {0x4F: "✗✓☒☑☒☒", 0x97: "•●○", 0xA3: "☐"},
    "webdings": {0x61: "✓", 0x63: "☐", 0x72: "✗"},
}
_PRIVATE_USE = 0xF000  # where Windows puts a symbol font's characters
_MONOSPACED = ("courier", "consolas", "menlo", "monaco", "lucida console", "inconsolata")


def is_symbol_font(font: str) -> bool:
    return font.lower() in _FONTS


@lru_cache(maxsize=256)
def is_monospaced(font: str) -> bool:
    name = font.lower()
    return name.startswith(_MONOSPACED) or not {"mono", "code"}.isdisjoint(name.split())


def drawn_text(text: str, font: str, *, private_only: bool = False) -> str:
    """With `private_only`, ordinary letters are known to be set in another font."""
    table = _translation(font.lower(), private_only)
    return text.translate(table) if table else text


@cache
def _translation(font: str, private_only: bool) -> dict[int, str]:
    return {
        base + first + offset: character
        for first, characters in _FONTS.get(font, {}).items()
        for offset, character in enumerate(characters)
        for base in ((_PRIVATE_USE,) if private_only else (0, _PRIVATE_USE))
    }
