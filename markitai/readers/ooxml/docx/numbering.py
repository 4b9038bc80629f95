"""The numbers that Word shows before list items and headings (ECMA-376 17.9)."""

import re
from typing import NamedTuple

from markitai.readers.ooxml.docx.styles import VAL, Format, Styles, left_indent
from markitai.readers.ooxml.lists import Depth, spell_number
from markitai.readers.ooxml.names import FALSE, W, attribute, child, integer
from markitai.readers.ooxml.package import Element, Package

_PLACEHOLDER = re.compile(r"%([1-9])")


class _Level(NamedTuple):
    system: str = "bullet"
    template: str = "•"
    start: int = 1
    indent: float | None = None
    style: str = ""
    restart_below: int = 9  # only levels above this one make it count from the start again
    legal: bool = False  # outer levels are shown in digits


class _List(NamedTuple):
    definition: str  # lists with the same definition share their counters
    levels: dict[int, _Level]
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
        self._counters: dict[str, dict[int, int]] = {}

    def advance(self, paragraph: Format) -> tuple[Depth, str] | None:
        """Count a paragraph, and give its depth and label: "" for a bullet. None if unmarked."""
        found = self._lists.get(paragraph.list_id) or self._load(paragraph.list_id)
        index = paragraph.list_level
        if index is None:
            styled = (at for at, level in found.levels.items() if level.style == paragraph.style)
            index = next(styled, 0) if paragraph.style else 0
        level = found.levels.get(index) or _Level()
        label = "" if level.system == "bullet" else self._count(found, index, level)
        if not label and (level.system != "bullet" or not level.template.strip()):
            return None
        own = paragraph.indent_overrides_list or level.indent is None
        indent = paragraph.indent if own else level.indent
        return Depth(
            index, 36 * (index + 1) if indent is None else indent, paragraph.list_id
        ), label

    def _count(self, found: _List, index: int, level: _Level) -> str:
        counters = self._counters.setdefault(found.definition, {})
        for outer in range(index):
            if outer not in counters or outer in found.restarts:
                found.restarts.discard(outer)
                counters[outer] = found.levels.get(outer, _Level()).start
        if index in found.restarts:
            found.restarts.discard(index)
            counters.pop(index, None)
        counters[index] = counters.get(index, level.start - 1) + 1
        for inner in [inner for inner in counters if inner > index]:
            if index < found.levels.get(inner, level).restart_below:
                del counters[inner]

        def number(placeholder: re.Match[str]) -> str:
            at = int(placeholder[1]) - 1
            shown = found.levels.get(at, level)
            system = "decimal" if level.legal and at < index else shown.system
            return spell_number(counters.get(at, shown.start), system)

        return _PLACEHOLDER.sub(number, level.template).strip()

    def _load(self, list_id: str) -> _List:
        instance = self._instances.get(list_id)
        key = attribute(child(instance, W + "abstractNumId"), VAL)
        if link := attribute(child(self._definitions.get(key), W + "numStyleLink"), VAL):
            for style in self._styles.chain(link):
                linked = attribute(child(style, W + "pPr", W + "numPr", W + "numId"), VAL)
                key = attribute(child(self._instances.get(linked), W + "abstractNumId"), VAL, key)
        found = self._lists[list_id] = _List(key, {}, set())
        if (definition := self._definitions.get(key)) is not None:
            for level in definition.iterchildren(W + "lvl"):
                found.levels[integer(level.get(W + "ilvl"))] = _read_level(level)
        for override in () if instance is None else instance.iterchildren(W + "lvlOverride"):
            index = integer(override.get(W + "ilvl"))
            if (replacement := child(override, W + "lvl")) is not None:
                found.levels[index] = _read_level(replacement)
            if start := attribute(child(override, W + "startOverride"), VAL):
                found.levels[index] = found.levels.get(index, _Level())._replace(
                    start=integer(start)
                )
                found.restarts.add(index)
        return found


def _read_level(level: Element) -> _Level:
    settings: dict[str, str] = {}
    indent = None
    # A custom number format comes before its fallback, so the last one is the plain one.
    for setting in level.iter():
        if setting.tag == W + "ind":
            indent = left_indent(setting)
        else:
            settings[setting.tag] = setting.get(VAL, "")
    return _Level(
        settings.get(W + "numFmt", "decimal"),
        settings.get(W + "lvlText", "")[:200] or ("•" if W + "lvlPicBulletId" in settings else ""),
        integer(settings.get(W + "start")),
        indent,
        settings.get(W + "pStyle", ""),
        integer(settings.get(W + "lvlRestart"), 9),
        settings.get(W + "isLgl", "0") not in FALSE,
    )
