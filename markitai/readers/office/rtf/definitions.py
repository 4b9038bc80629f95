"""The tables at the head of an RTF file: fonts, colours, styles and lists."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from markitai.readers.office.numbering import SYSTEMS, ListUse
from markitai.readers.office.rtf.syntax import Group
from markitai.readers.ooxml.counting import Counter, Level

_OLD_SYSTEMS = {
    b"pnlvlblt": "bullet", b"pnlvlcont": "none", b"pnucltr": "upperLetter",
    b"pnlcltr": "lowerLetter", b"pnucrm": "upperRoman", b"pnlcrm": "lowerRoman",
    b"pndec": "decimal",
}  # fmt: skip
WORDS = [
    *b"f red green blue s outlinelevel listid ls levelnfc levelstartat levellegal pnstart".split(),
    *b"listoverridestartat sbasedon".split(),
    *_OLD_SYSTEMS,
]


class Definitions:
    def __init__(self, root: Group) -> None:
        self.fonts: dict[int, str] = {}
        self.colours: list[str] = []  # "" for the automatic one
        self.styles: dict[int, tuple[str, int]] = {}  # name and heading level
        self._lists: dict[int | None, list[Level]] = {}
        self._uses: dict[int | None, Group] = {}
        self._counters: defaultdict[int, Counter] = defaultdict(Counter)
        self._old_lists: dict[Level, int] = {}
        self._old_counters: defaultdict[int, Counter] = defaultdict(Counter)
        for table in root.groups():
            if table.name == b"fonttbl":
                for entry in (table, *table.groups()):
                    self.fonts |= _fonts(entry)
            elif table.name == b"colortbl":
                self.colours = list(_colours(table))
            elif table.name == b"stylesheet":
                for entry in table.groups():
                    if not entry.optional:
                        self._add_style(entry)
            elif table.name == b"listtable":
                for entry in table.groups(b"list"):
                    levels = list(map(_level, entry.groups(b"listlevel")))
                    self._lists[entry.controls().get(b"listid")] = levels
            elif table.name == b"listoverridetable":
                self._uses = {use.controls().get(b"ls"): use for use in table.groups()}
        self._use = cache(self._resolve_use)

    def _add_style(self, entry: Group) -> None:
        controls, name = entry.controls(), re.split("[;,]", entry.own_text())[0].strip().lower()
        if numbered := re.fullmatch(r"heading ([1-9])", name):
            level = int(numbered[1])
        elif (outline := controls.get(b"outlinelevel")) is not None:
            level = outline + 1 if 0 <= outline < 9 else 0
        else:
            level = self.styles.get(controls.get(b"sbasedon") or -1, ("", 0))[1]
        self.styles[controls.get(b"s") or 0] = name, level

    def colour(self, index: int) -> str:
        return self.colours[index] if 0 <= index < len(self.colours) else ""

    def add_old_list(self, group: Group) -> int:
        """Word 6 and WordPad describe a list where it is used. Gives a number for `label`."""
        controls = group.controls()
        system = next((name for word, name in _OLD_SYSTEMS.items() if word in controls), "none")
        before, after = (group.find(word).own_text() for word in (b"pntxtb", b"pntxta"))
        template = "" if system == "none" else f"{before}\0{after}"
        level = Level(system, template, controls.get(b"pnstart") or 1)
        use = self._old_lists.setdefault(level, -1 - len(self._old_lists))
        self._lists[use] = [level]
        return use

    def end_old_lists(self) -> None:
        self._old_counters.clear()

    def label(self, use: int, level: int) -> str | None:
        """Count a list paragraph."""
        if use < 0:
            return self._old_counters[use].label(self._lists.get(use, []), 0)
        return self._use(use).label(self._counters, level)

    def defines(self, use: int, level: int) -> bool:
        return use > 0 and level < len(self._use(use).levels)

    def _resolve_use(self, number: int) -> ListUse:
        entry = self._uses.get(number, Group())
        identifier = entry.controls().get(b"listid") or 0
        use = ListUse(identifier, list(self._lists.get(identifier, ())), {})
        for index, change in enumerate(entry.groups(b"lfolevel")):
            controls, shape = change.controls(), change.find(b"listlevel")
            start = (controls | shape.controls()).get(b"levelstartat")
            restarts = b"listoverridestartat" in controls
            use.override(index, _level(shape) if shape else None, start if restarts else None)
        return use


def _fonts(entry: Group) -> dict[int, str]:
    names: dict[int, str] = {}
    number = None
    for node in entry:
        if type(node) is tuple and node[0] == b"f":
            number = node[1]
        elif type(node) is str and number is not None:
            names[number] = names.get(number, "") + node
    return {number: name.strip("; ") for number, name in names.items()}


def _colours(table: Group) -> Iterator[str]:
    channels: dict[bytes, int] = {}
    for node in table:
        if type(node) is tuple:
            channels[node[0]] = (node[1] or 0) & 255
        for _ in range(node.count(";") if type(node) is str else 0):
            rgb = bytes(channels.get(name, 0) for name in (b"red", b"green", b"blue"))
            yield rgb.hex() if b"red" in channels else ""
            channels = {}


def _level(level: Group) -> Level:
    controls, text = level.controls(), level.find(b"leveltext").own_text()
    return Level(
        SYSTEMS.get(controls.get(b"levelnfc") or 0, "decimal"),
        text[1 : 1 + ord(text[0])] if text else "",
        controls.get(b"levelstartat", 1) or 0,
        bool(controls.get(b"levellegal")),
    )
