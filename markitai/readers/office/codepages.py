"""Windows code pages, as Python codecs."""

import codecs
from functools import cache

# Where the name is not "cp" and the number, or where a superset reads more files right.
_CODECS = {
    936: "gb18030", 949: "cp949", 1200: "utf-16-le", 1201: "utf-16-be", 1361: "johab",
    10000: "mac-roman", 10001: "cp932", 10002: "cp950", 10006: "mac-greek", 10007: "mac-cyrillic",
    10008: "gb18030", 10029: "mac-latin2", 20127: "cp1252", 20866: "koi8-r", 20932: "euc-jp",
    21866: "koi8-u", 28591: "cp1252", 32768: "mac-roman", 32769: "cp1252", 50220: "iso2022-jp",
    50221: "iso2022-jp-ext", 50222: "iso2022-jp-ext", 50225: "iso2022-kr", 51932: "euc-jp",
    51949: "cp949", 52936: "hz", 54936: "gb18030", 65000: "utf-7", 65001: "utf-8",
}  # fmt: skip
# The `lfCharSet` of a Windows font.
CHARSET_PAGES = {
    0: 1252, 77: 10000, 78: 10001, 80: 10008, 81: 10002, 88: 10029, 89: 10007, 128: 932, 129: 949,
    130: 1361, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256,
    186: 1257, 204: 1251, 222: 874, 238: 1250, 254: 437, 255: 850,
}  # fmt: skip
_LANGUAGES = {
    874: (0x1E,), 932: (0x11,), 936: (0x04,), 949: (0x12,),
    1250: (0x05, 0x0E, 0x15, 0x18, 0x1A, 0x1B, 0x1C, 0x24),
    1251: (0x02, 0x19, 0x22, 0x23, 0x2F, 0x3F, 0x40, 0x44, 0x50), 1253: (0x08,),
    1254: (0x1F, 0x2C), 1255: (0x0D,), 1256: (0x01, 0x20, 0x29), 1257: (0x25, 0x26, 0x27),
    1258: (0x2A,),
}  # fmt: skip
_REGIONS = {0x0404: 950, 0x0C04: 950, 0x1404: 950, 0x0C1A: 1251}


@cache
def codec(page: int) -> str:
    name = _CODECS.get(page) or (f"iso8859-{page - 28590}" if 28591 < page < 28606 else f"cp{page}")
    try:
        return codecs.lookup(name).name
    except LookupError:
        return "cp1252"


def page_of_locale(locale: int) -> int:
    """The code page that Windows uses for 8-bit text under a locale identifier."""
    by_language = (page for page, languages in _LANGUAGES.items() if locale & 0x3FF in languages)
    return _REGIONS.get(locale & 0xFFFF) or next(by_language, 1252)
