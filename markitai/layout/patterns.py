"""What list markers, captions and sentences look like."""

import re

BULLETS = "•●○◦▪▫■□◆◇❖►▶▸‣⁃∙·・➢➤➔✓✔✦★⚫◼◾♦♣◊➔⇒⮚☐☑☒"
DASHES = "–—−*-"  # the hyphen is last, to be literal at the end of a character class
_COUNTER = r"(?:\d{1,3}|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5})"
MARKER = re.compile(
    rf"(?:([{BULLETS}\ue000-\uf8ff])\s*|([{DASHES}]|{_COUNTER}[.)]|\({_COUNTER}\)|\[\d{{1,3}}\])\s+"
    r"|([①-⑳]|\d{1,2}[、．](?!\d)|（\d{1,2}）)\s*)(?=\S)"
)
LONE_MARKER = re.compile(
    rf"[{BULLETS}o§\ue000-\uf8ff{DASHES}]|{_COUNTER}[.)]|\({_COUNTER}\)|\[\w{{1,8}}\]"
    r"|(?:\d{1,2}|[A-Z])(?:\.\d{1,2})+\.?"
)
SECTION_NUMBER = re.compile(
    r"(?:((?:\d{1,2}|[A-Z])(?:\.\d{1,2})+)\.?\s*|(\d{1,2})\.?\s+|([IVX]{1,5}|[A-Z])\.\s+)(?=[^\s\d%])"
)
DIVISION = re.compile(
    r"(?i:chapter|part|appendix|annex|section|article|unit|lesson|module|kapitel|teil|anhang"
    r"|chapitre|partie|annexe|cap[ií]tulo|capitolo|глава)\s+(?:\d+|[IVXLC]+|[A-Z])\b"
    r"|第\s*[\d一二三四五六七八九十百]+\s*[章部节節編篇条條]|[付附][録录]\s*[A-Z]"
)
CAPTION = re.compile(
    r"\W{0,2}(?i:fig(?:ure|ura|\.)?|tab(?:le|elle|leau|la|\.)|chart|diagram|graph|photo|plate|map"
    r"|exhibit|listing|image|illustration|abb(?:ildung|\.)|рис(?:унок|\.)|таблица|[図图圖表])"
    r"(?:\s*(?:[A-Z]{1,2}[-.]?)?(?:\d|[IVX]+\b)|:)"
)
SOURCE_NOTE = re.compile(r"(?i:sources?|notes?|quelle|fuente)\s*[:：]")
MATH_FONT = re.compile(r"^(?:CM(?:MI|SY|EX|BSY)|MS[AB]M|MTMI|MTSY|r?[tp]x(?:mi|sy))|Math")
FORMULA_NUMBER = re.compile(r"\((?:[A-Z]\.)?\d{1,3}(?:\.\d{1,3})*[a-z]?\)")
CONTENTS = re.compile(
    r"(?i)(?:table of |brief )?contents?|list of (?:figures|tables)|index|inhalt(?:sverzeichnis)?"
    r"|sommaire|table des matières|[ií]ndice|содержание|目\s*[次录錄]"
)
CONTINUED = re.compile(
    r"(?i)(?:^|[(\[—–,-] ?)(?:continued|cont(?:[’']?d|\.)|fortsetzung|suite|续|続き)"
    r"(?: (?:on|from) (?:the )?(?:next|previous) page)?[.)\]]*$"
)
# A grave is usually a backtick, so it counts only inside a word or as French "à".
LOOSE_ACCENT = re.compile(r"[´¨ˆ˜¯˘˙˚˝ˇ¸˛]|`(?:(?<=[a-z]`)[a-zı]|a )")
PAGE_NUMBER = re.compile(r"\d{1,4}|[ivxl]{1,7}")
SPACED_DOTS = re.compile(r"\.(?: \.){3,}")
ENTRY = re.compile(r"(?:[.·…] ?){4}\s*(?:\d{1,4}|[ivxl]{1,7})(?:, ?\d+)*$")

_CLOSERS = "\"'”’»)]）」』 0123456789"
_STOPS = tuple(".!?:。！？：؟…")


def ends_sentence(text: str) -> bool:
    """Closing quotes and a footnote's number may follow the stop."""
    bare = text.rstrip(_CLOSERS)
    return bare.endswith(_STOPS) and not (text[-1].isdigit() and bare[-2:-1].isdigit())


def is_unspaced(character: str) -> bool:
    """Whether it belongs to a script that sets no spaces between words."""
    return character >= "\u0e00" and (
        "\u2e80" <= character <= "\u9fff"
        or "\uf900" <= character <= "\ufaff"
        or "\uff00" <= character <= "\uffef"
        or character <= "\u0eff"
    )


RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


def has_loose_accents(text: str) -> bool:
    """A search for each mark is many times quicker than the pattern."""
    return any(map(text.__contains__, "`´¨ˆ˜¯˘˙˚˝ˇ¸˛")) and bool(LOOSE_ACCENT.search(text))


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and bool(RIGHT_TO_LEFT.search(text))


def is_right_to_left(text: str) -> bool:
    if text.isascii() or not RIGHT_TO_LEFT.search(text):
        return False
    return 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))
