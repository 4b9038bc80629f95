"""Office formats store lists as flat paragraphs with levels; this nests and numbers them."""

import re
from typing import NamedTuple

from markitai.document import Block, Item, ListBlock

CHECK_BOXES = {"☐": False, "☒": True, "☑": True}
UNMARKED = " "  # a blank bullet, which is how an item gets a further paragraph

_SAME_INDENT = 5  # points
_DEEPEST = 12
_MARKDOWN_NUMBER = re.compile(r"(0|[1-9][0-9]{0,8})[.)]?")
_ROMAN = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"),
    (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip
_LATIN = "abcdefghijklmnopqrstuvwxyz"
_CYRILLIC = "абвгдежзиклмнопрстуфхцчшщыэюя"
_CIRCLED = "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"
_KATAKANA = (
    "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン"
)
# After its last letter, an alphabet goes on with "aa", "bb".
_ALPHABETS = {
    "lowerLetter": _LATIN,
    "upperLetter": _LATIN.upper(),
    "russianLower": _CYRILLIC,
    "russianUpper": _CYRILLIC.upper(),
    "chicago": "*†‡§",
    "aiueo": _KATAKANA,
    "aiueoFullWidth": _KATAKANA,
    "ganada": "가나다라마바사아자차카타파하",
    "chosung": "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
    "hebrew2": "אבגדהוזחטיכלמנסעפצקרשת",
    "arabicAlpha": "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
}
_SERIES = {
    "decimalEnclosedCircle": _CIRCLED,
    "decimalEnclosedCircleChinese": _CIRCLED,
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "cardinalText": "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve".split(),  # noqa: SIM905
    "ordinalText": "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth".split(),  # noqa: SIM905
}
_HAN_COUNTING = ("chineseCounting", "japaneseCounting", "taiwaneseCounting", "ideographDigital")


class Depth(NamedTuple):
    level: int
    indent: float = 0  # points from the margin to the text
    list_id: object = None  # levels of different lists cannot be compared, so their indents are

    def below(self, other: Depth) -> int:
        """Positive if this is deeper than the other, negative if it is shallower."""
        shift = self.indent - other.indent
        if abs(shift) > _SAME_INDENT and self.list_id != other.list_id:
            return 1 if shift > 0 else -1
        return self.level - other.level


class ListBuilder:
    """Adds items to `blocks`. Any other block added there ends the lists that are open."""

    def __init__(self, blocks: list[Block]) -> None:
        self._blocks = blocks
        self._open: list[tuple[Depth, ListBlock]] = []

    def add(self, depth: Depth, label: str, content: list[Block]) -> None:
        """`label` is the marker as shown, such as "3." or "(b)", or "" for a bullet."""
        if label == UNMARKED and (holder := self.holder(depth.indent)) is not self._blocks:
            holder += content
            return
        counted = _MARKDOWN_NUMBER.fullmatch(label)
        number = int(counted[1]) if counted else None
        checked = CHECK_BOXES.get(label)
        item = Item(content, "" if counted or checked is not None else label.strip(), checked)
        lists = self._still_open()
        while lists and depth.below(lists[-1][0]) < 0:
            lists.pop()
        if lists and (depth.below(lists[-1][0]) == 0 or len(lists) >= _DEEPEST):
            sibling = lists.pop()[1]
            if number == (None if sibling.start is None else sibling.start + len(sibling.items)):
                sibling.items.append(item)
                lists.append((depth, sibling))
                return
        block = ListBlock([item], number)
        (lists[-1][1].items[-1].blocks if lists else self._blocks).append(block)
        lists.append((depth, block))

    def holder(self, indent: float) -> list[Block]:
        """Where an unmarked paragraph goes: into the item whose text it lines up with, if any."""
        lists = self._still_open()
        for position in reversed(range(len(lists))):
            depth, block = lists[position]
            if abs(indent - depth.indent) <= _SAME_INDENT < indent:
                del lists[position + 1 :]
                return block.items[-1].blocks
        return self._blocks

    def _still_open(self) -> list[tuple[Depth, ListBlock]]:
        if self._open and self._blocks[-1] is not self._open[0][1]:
            self._open.clear()
        return self._open


def spell_number(number: int, system: str) -> str:
    """`system` is a Word number format (ECMA-376 17.18.59); unknown ones count in digits."""
    if system == "decimal" or not 0 < number < 4000:
        return "" if system in ("none", "bullet") else str(number)
    if letters := _ALPHABETS.get(system):
        repeats, position = divmod(number - 1, len(letters))
        return letters[position] * (repeats + 1)
    if number <= len(series := _SERIES.get(system, "")):
        return series[number - 1]
    if system.endswith("Roman"):
        return _roman(number).upper() if system == "upperRoman" else _roman(number)
    if system.startswith(_HAN_COUNTING) and number < 100:
        tens, ones = divmod(number, 10)
        digits = ["", *"一二三四五六七八九"]
        return (digits[tens] if tens > 1 else "") + ("十" if tens else "") + digits[ones]
    if system == "ordinal":
        endings = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
        return f"{number}{endings.get(number % 10, 'th')}"
    return {"decimalZero": f"{number:02}", "none": "", "bullet": ""}.get(system, str(number))


def _roman(number: int) -> str:
    spelled = ""
    for value, letters in _ROMAN:
        count, number = divmod(number, value)
        spelled += letters * count
    return spelled
