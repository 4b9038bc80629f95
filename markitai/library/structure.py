"""Cut Markdown into passages, and note its headings, code and page markers, in one pass.

A full parser would need the whole text in memory, and fifty times as long.
"""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

_ENOUGH = 500  # characters: the next block starts a new passage
_FULL = 1500  # so does the next line
_LONGEST_TITLE = 300

_ATX = re.compile(r" {0,3}(#{1,6})(?:[ \t]+(.*))?$")
_UNDERLINE = re.compile(r" {0,3}(?:=+|-+)[ \t]*$")
_RULE = re.compile(r" {0,3}([-*_])[ \t]*(?:\1[ \t]*){2,}$")
_ITEM = r"(?:[-*+]|\d{1,9}[.)]|\[\^[^\]]+\]:)[ \t]+"
_LIST_ITEM = re.compile(rf" {{0,3}}{_ITEM}")
_FENCE = re.compile(rf"([ \t>]*(?:{_ITEM})?)(`{{3,}}+(?!.*`)|~{{3,}})[ \t]*[{{.]*([\w+#.-]*)")
_DELIMITER_ROW = re.compile(r" {0,3}\|? *+:?-++:? *+(?:\| *+:?-++:? *+)*+\|? *$")
_PAGE_MARKER = re.compile(r"<!-- (?:page|(Page|Slide) number): (\d{1,9}) -->")
_MAY_BEGIN_BLOCK = re.compile(r"[-#=_+~>|:<\d\s]|```|\*[*\s]*[ \t\n]|\*+$|\[\^")
_BREAKS = ("。", ". ", " ")
_INLINE = re.compile(
    r"\\([!-/:-@\[-`{-~])|(`+)(.+?)\2|<!--.*?-->|</?(?:a|b|i|u|em|strong|span|su[bp]|br|img)\b[^>]*>"
    r"|\[\^[^\]]*\]|\]\([^)]*\)|!?\[(?=.*\]\()|(?<! )\*+|\*++(?! )|~~|(?<!\w)_+(?=\w.*_\b)"
    r"|(?<=[^\W_])_+(?!\w)| \{#[^}]*\}$"
)


class Passage(NamedTuple):
    start: int  # in characters, like every position here
    line: int
    text: str
    opens_section: bool
    table: int | None  # the start of the passage that begins with its table's header


@dataclass(slots=True)
class Heading:
    start: int
    line: int
    level: int
    path: tuple[str, ...]  # its own title comes last
    end: int = 0


@dataclass(slots=True)
class CodeBlock:
    start: int
    line: int
    language: str
    fence: str  # empty if it is indented
    margin: str  # what comes before the fence on its line
    end: int = 0


class Scanner:
    """Run through `passages`; the lists are complete afterwards."""

    def __init__(self) -> None:
        self.headings: list[Heading] = []
        self.code: list[CodeBlock] = []
        self.markers: list[tuple[int, str, str, int]] = []  # number, unit, label, start
        self.length = 0
        self.lines = 0
        self._ready: list[Passage] = []
        self._pending: list[str] = []
        self._start, self._line = 0, 1  # of what is pending
        self._opens_section = False
        self._table: int | None = None
        self._open_headings: list[Heading] = []
        self._open_code: CodeBlock | None = None
        self._paragraph = 0  # lines so far; negative if no underline can make it a heading
        self._in_list = self._in_comment = False

    def passages(self, frontmatter: str, lines: Iterable[str]) -> Iterator[Passage]:
        """A very long line may come in several pieces."""
        self._pending, self.length = [frontmatter], len(frontmatter)
        self.lines = frontmatter.count("\n")
        self._cut()
        continued = False
        for line in lines:
            self.lines += not continued
            if line == "\n" and self._table is None and not self._open_code:  # half of all lines
                self._pending.append(line)
                self.length += 1
                self._paragraph, continued = 0, False
                continue
            if self._table is not None and (continued or line[0] == "|"):
                if self.length - self._start > _FULL and len(self._pending) != 2:
                    self._cut()
            elif not (
                continued or (self._open_code and self._continues_code(self._open_code, line))
            ):
                self._classify(line)
            end = self.length + len(line)
            if end - self._start > _FULL and self._table is None:
                self._add_long(line)
            else:
                self._pending.append(line)
                self.length = end
            continued = line[-1] != "\n"
            if self._ready:
                yield from self._ready
                self._ready.clear()
        self._cut()
        for heading in self._open_headings:
            heading.end = self.length
        if self._open_code and self._open_code.fence:
            self._open_code.end = self.length
        yield from self._ready

    def _add_long(self, line: str) -> None:
        if self.length - self._start > _ENOUGH:
            self._cut()
        at = 0
        while len(line) - at > _FULL and not (line[0] == "|" or self._opens_heading()):
            places = (line.rfind(mark, at + _ENOUGH, at + _FULL) + len(mark) for mark in _BREAKS)
            end = next((place for place in places if place > at + _ENOUGH), at + _FULL)
            self._pending.append(line[at:end])
            self.length += end - at
            self._cut()
            at = end
        self._pending.append(line[at:])
        self.length += len(line) - at

    def _opens_heading(self) -> bool:
        return self._opens_section and not self._pending

    def _cut(self, keep: int = 0) -> None:
        """End the passage, but for its last `keep` lines."""
        count = len(self._pending) - keep
        if text := "".join(self._pending[:count]):
            passage = Passage(self._start, self._line, text, self._opens_section, self._table)
            self._ready.append(passage)
            self._start += len(text)
            self._line += text.count("\n")
        del self._pending[:count]
        self._opens_section = False

    def _classify(self, line: str) -> None:
        text = line.lstrip(" \t")
        if not text or text.isspace():
            self._paragraph = 0
            self._leave_table()
            return
        if "<!--" in line or self._in_comment:
            for marker in _PAGE_MARKER.finditer(line):
                unit = (marker[1] or "page").lower()
                self.markers.append((int(marker[2]), unit, "", self.length + marker.start()))
            if self._in_comment or text.startswith("<!--"):
                self._in_comment, self._paragraph = "-->" not in line, 0
                return
        if not self._paragraph and self._table is None:
            self._in_list = self._in_list and line[0] in " \t"
            if self.length - self._start > _ENOUGH:
                self._cut()
            if line.startswith(("    ", "\t")) and not self._in_list:
                self._begin_code(CodeBlock(self.length, self.lines, "", "", "    "), line)
                return
        if not (_MAY_BEGIN_BLOCK.match(text) and self._begins_block(line)):
            self._paragraph += -1 if self._paragraph < 0 or self._in_list else 1

    def _begins_block(self, line: str) -> bool:
        if "#" in line[:4] and (match := _ATX.match(line)):
            title = (match[2] or "").strip()
            bare = title.rstrip("#")
            self._heading(len(match[1]), bare if bare[-1:] in " \t" else title, 0)
        elif (match := _FENCE.match(line)) and (self._in_list or not line.startswith("    ")):
            self._leave_table()
            self._in_list = (self._in_list and line[0] in " \t") or bool(match[1].strip(" \t>"))
            self._begin_code(CodeBlock(self.length, self.lines, match[3], match[2], match[1]), line)
        elif self._table is not None and not (_LIST_ITEM.match(line) or line[0] == ">"):
            return True
        elif self._paragraph and "|" in line and self._is_delimiter_row(line):
            self._cut(keep=1)
            self._table = self._start
        elif 0 < self._paragraph <= len(self._pending) and _UNDERLINE.match(line):
            title = " ".join(self._pending[-self._paragraph :])
            self._heading(1 if "=" in line else 2, title, self._paragraph)
        elif _RULE.match(line):
            self._in_list = False
        elif (item := _LIST_ITEM.match(line)) or line.lstrip()[0] in "><":
            self._leave_table()
            self._in_list = self._in_list or bool(item)
            self._paragraph = -1
            return True
        else:
            return False
        self._paragraph = 0
        return True

    def _is_delimiter_row(self, line: str) -> bool:
        return "|" in self._pending[-1] and bool(_DELIMITER_ROW.match(line))

    def _leave_table(self) -> None:
        if self._table is not None:
            self._cut()
            self._table = None

    def _heading(self, level: int, markdown: str, lines_above: int) -> None:
        self._leave_table()
        self._in_list = False
        if not (title := plain_title(markdown)):
            return
        self._cut(keep=lines_above)
        self._opens_section = True
        parents = self._open_headings
        while parents and parents[-1].level >= level:
            parents.pop().end = self._start
        path = (*(parents[-1].path if parents else ()), title)
        parents.append(Heading(self._start, self._line, level, path))
        self.headings.append(parents[-1])

    def _begin_code(self, block: CodeBlock, line: str) -> None:
        block.end = self.length + len(line)
        self.code.append(block)
        self._open_code = block

    def _continues_code(self, block: CodeBlock, line: str) -> bool:
        if not block.fence:
            if not line.strip():
                return True
            inside = line.startswith(("    ", "\t"))
        elif ">" in block.margin:
            inside = line.lstrip().startswith(">")
        else:
            inside = not self._in_list or line[0].isspace()
        if inside:
            block.end = self.length + len(line)
        if not inside or (block.fence in line and closes(block.fence, block.margin, line)):
            self._open_code = None
        return inside


def closes(fence: str, margin: str, line: str) -> bool:
    text = line.lstrip(" \t>" if ">" in margin else " \t")
    return (
        bool(fence)
        and text.startswith(fence)
        and not text.rstrip().strip(fence[0])
        and len(line) - len(text) < len(margin) + 4
    )


def plain_title(markdown: str) -> str:
    text = _INLINE.sub(lambda match: match[1] or match[3] or "", markdown[:2000])
    return " ".join(html.unescape(text).split())[:_LONGEST_TITLE]
