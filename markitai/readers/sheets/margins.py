"""Excel's codes for a printed header or footer."""

import re

_SECTION = re.compile("&[LCR]")
_FIELD = re.compile("&[PNDTFAZ]")
_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|[A-Za-z])|_x000D_')


def margin_texts(codes: str) -> list[str]:
    """The printed header or footer, without the parts that only give a page, date or name."""
    lines = []
    for section in _SECTION.split(codes.replace("&&", "\0")):
        text = " ".join(_CODE.sub("", section).replace("\0", "&").split())
        if text and not (_FIELD.search(section) and len(text) < 12):
            lines.append(text)
    return lines
