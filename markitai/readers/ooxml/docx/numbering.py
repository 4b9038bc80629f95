"""The numbers that Word shows before list items and headings (ECMA-376 17.9)."""

import re
from typing import NamedTuple

from markitai.readers.ooxml.counting import LEVELS, Counter, Level
from markitai.readers.ooxml.docx.styles import VAL, Format, Styles, left_indent
from markitai.readers.ooxml.lists import Depth
from markitai.readers.ooxml.names import FALSE, W, attribute, child, integer
from markitai.readers.ooxml.package import Element, Package

_PLACEHOLDER = re.compile(r"%([1-9])")
_INDENT = W + "ind"
_LEVEL_SETTINGS = {
    W + name: name for name in ("numFmt", "lvlText", "start", "isLgl", "lvlRestart", "pStyle")
}
_LONGEST_TEMPLATE = 200
_USUAL_STEP = 36  # points of indent for each level


class _List(NamedTuple):
    counter: Counter  # shared by the lists of one definition
    levels: list[Level]
    styles: dict[str, int]  # the level that a paragraph style stands for
    restarts: set[int]  # levels that start again when this list first uses them


class Numbering:
    def __init__(self, package: Package, part: str, styles: Styles) -> None:
        self._styles = styles
        self._instances: dict[str | None, Element] = {}
        self._definitions: dict[str | None, Element] = {}
        root = package.related_xml(part, "numbering")
        for entry in () if root is None else root:
            if entry.tag == W + "num":
                self._instances[entry.get(W + "numId")] = entry
            else:
                self._definitions[entry.get(W + "abstractNumId")] = entry
        self._lists: dict[str, _List] = {}
        self._counters: dict[str, Counter] = {}

    def advance(self, paragraph: Format) -> tuple[Depth, str] | None:
        """Count a paragraph, and give its depth and label: "" for a bullet. None if unmarked."""
        found = self._lists.get(paragraph.list_id) or self._load(paragraph.list_id)
        index = paragraph.list_level
        if index is None:
            index = found.styles.get(paragraph.style, 0)
        for due in [due for due in found.restarts if due <= index]:
            found.restarts.remove(due)
            # A level that is skipped counts as used once.
            found.counter.restart(due, found.levels[due].start + (due < index))
        label = found.counter.label(found.levels, index)
        if label is None:
            return None
        indent = found.levels[index].indent
        if paragraph.indent is not None and (paragraph.indent_overrides_list or not indent):
            indent = paragraph.indent
        return Depth(index, indent or _USUAL_STEP * (index + 1), paragraph.list_id), label

    def _load(self, list_id: str) -> _List:
        instance = self._instances.get(list_id)
        key = attribute(child(instance, W + "abstractNumId"), VAL)
        if link := attribute(child(self._definitions.get(key), W + "numStyleLink"), VAL):
            for style in self._styles.chain(link):
                linked = attribute(child(style, W + "pPr", W + "numPr", W + "numId"), VAL)
                key = attribute(child(self._instances.get(linked), W + "abstractNumId"), VAL, key)
        counter = self._counters.setdefault(key, Counter())
        found = self._lists[list_id] = _List(counter, [Level()] * LEVELS, {}, set())
        for holder in (self._definitions.get(key), instance):
            for level in () if holder is None else holder.iter(W + "lvl"):
                _read_level(level, found)
        for start in () if instance is None else instance.iter(W + "startOverride"):
            index = integer(attribute(start.getparent(), W + "ilvl")) % LEVELS
            found.levels[index] = found.levels[index]._replace(start=integer(start.get(VAL)))
            found.restarts.add(index)
        return found


def _read_level(level: Element, found: _List) -> None:
    index = integer(level.get(W + "ilvl")) % LEVELS
    settings: dict[str, str] = {}
    indent = None
    # A custom number format comes before its fallback, so the last one is the plain one.
    for setting in level.iter():
        if (tag := setting.tag) == _INDENT:
            indent = left_indent(setting)
        elif tag in _LEVEL_SETTINGS:
            settings[_LEVEL_SETTINGS[tag]] = setting.get(VAL, "")
    template = settings.get("lvlText", "")[:_LONGEST_TEMPLATE]
    found.levels[index] = Level(
        settings.get("numFmt", "decimal"),
        _PLACEHOLDER.sub(lambda number: chr(int(number[1]) - 1), template),
        integer(settings.get("start")),
        settings.get("isLgl", "0") not in FALSE,
        integer(settings.get("lvlRestart"), LEVELS),
        indent or 0,
    )
    if style := settings.get("pStyle"):
        found.styles[style] = index
