"""Word's field instructions, as doc and RTF keep them."""

import re

from markitai.readers.ooxml.symbols import drawn_text

PAGE_NUMBERS = ("PAGE", "NUMPAGES", "SECTIONPAGES")
_WORD = re.compile(r'"([^"]*)"?|([^\s"]+)')


class Field:
    def __init__(self, instruction: str) -> None:
        self._words = [quoted or bare for quoted, bare in _WORD.findall(instruction)] or [""]
        self.kind = self._words[0].upper()

    def _after(self, switch: str) -> str:
        words = self._words
        return words[words.index(switch) + 1] if switch in words[:-1] else ""

    def link(self) -> str | None:
        """An address, or "#" and a bookmark."""
        if self.kind != "HYPERLINK":
            return None
        pairs = zip(self._words, self._words[1:], strict=False)
        valued = ("\\l", "\\o", "\\t", "\\*")
        plain = (w for before, w in pairs if before not in valued and not re.fullmatch(r"\\.", w))
        address, place = next(plain, "").replace("\\\\", "\\"), self._after("\\l")
        return f"{address}#{place}" if place else address or None

    def own_text(self) -> str:
        """What the few fields that store no result show."""
        if self.kind == "MACROBUTTON":
            return " ".join(self._words[2:])
        code = re.fullmatch(r"[1-9]\d{1,4}|0x[\da-fA-F]{2,4}", self._after(self._words[0]))
        if self.kind == "SYMBOL" and code:
            return drawn_text(chr(int(code[0], 0)), self._after("\\f"))
        return ""
