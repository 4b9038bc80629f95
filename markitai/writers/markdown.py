"""Blocks as GitHub-flavoured Markdown."""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from markitai.document import (
    BOLD,
    Aside,
    Block,
    Cell,
    Code,
    Heading,
    Inline,
    Item,
    ListBlock,
    Math,
    Note,
    PageStart,
    Paragraph,
    Picture,
    Quote,
    Rule,
    Table,
    Verbatim,
)
from markitai.options import Options
from markitai.result import PagePosition
from markitai.writers import escaping
from markitai.writers.anchors import heading_targets
from markitai.writers.inlines import InlineWriter
from markitai.writers.tables import join_cell_lines, table_lines

# Stands where a page starts until the text has its final indentation and can be measured.
_PAGE = "\0"
_TABLE_PARTS_PER_PIECE = 4
_PIECE_CHARS = 10_000
_DEFAULTS = Options()


def to_markdown(
    blocks: Sequence[Block], options: Options = _DEFAULTS, folder: Path | None = None
) -> str:
    return "".join(MarkdownWriter(blocks, options, folder).pieces())


class MarkdownWriter:
    """Writes one body. Pictures are linked relative to `folder`, or by file:// without one."""

    def __init__(
        self,
        blocks: Sequence[Block],
        options: Options,
        folder: Path | None,
        assets_dir: Path | None = None,
    ) -> None:
        self.pages: list[PagePosition] = []
        self.assets: dict[Path, None] = {}
        self.cited: set[Path] = set()  # page images
        self.length = 0
        self._blocks, self._output, self._folder = blocks, options.output, folder
        self._assets_dir = assets_dir
        self._obsidian = options.output.profile == "obsidian"
        self._escape = escaping.escape_for_obsidian if self._obsidian else escaping.escape
        self._inlines = InlineWriter(
            self._link, self._picture, self._note_reference, self._escape
        ).write
        self._unmeasured: deque[PageStart] = deque()
        self._referenced: set[str] = set()
        self._targets: dict[str, str] | None = None

    def pieces(self) -> Iterator[str]:
        """The body in parts, so that a huge table is never one string."""
        gathered, size = [], 0
        for piece in self._sequence(self._blocks):
            gathered.append(piece)
            if (size := size + len(piece)) > _PIECE_CHARS:
                yield self._measure("".join(gathered))
                gathered, size = [], 0
        yield self._measure("".join(gathered))
        if self.length:
            yield self._measure("\n")
        self._blocks = ()  # this object is in a cycle, and would keep them until a collection

    def cite(self, screenshot: Path, label: str) -> str:
        self.cited.add(screenshot)
        return f"<!-- ![{label}]({self._address(screenshot).replace('--', '-%2D')}) -->"

    def _measure(self, piece: str) -> str:
        if _PAGE not in piece:
            self.length += len(piece)
            return piece
        first, *others = parts = piece.split(_PAGE)
        self.length += len(first)
        for part in others:
            page = self._unmeasured.popleft()
            self.pages.append(
                PagePosition(page.number, page.unit, page.label, self.length, page.ocr)
            )
            self.length += len(part)
        return "".join(parts)

    def _sequence(self, blocks: Iterable[Block], *, in_item: bool = False) -> Iterator[str]:
        previous: Block | None = None
        carried = ""  # page starts that show nothing wait for the next block
        other_marker = False
        for block in blocks:
            gap = "\n\n" if previous else ""
            if isinstance(block, Paragraph):
                text = self._paragraph(block.inlines)
            elif isinstance(block, Table):
                pieces = self._table(block)
                text = next(pieces, "")
                if text.strip(_PAGE):
                    yield gap + carried + text
                    yield from pieces
                    previous, carried = block, ""
                    continue
            elif isinstance(block, ListBlock):
                # Two lists in a row are one list, unless their markers differ.
                follows_like = isinstance(previous, ListBlock) and (
                    (previous.start is None) == (block.start is None)
                )
                switch = follows_like and not other_marker
                text = self._list(block, other_marker=switch)
                other_marker = switch if text.strip(_PAGE) else other_marker
                if in_item and isinstance(previous, Paragraph) and text[:2] in ("- ", "1."):
                    gap = "\n" if text[2:3] != "\n" and text != "1." else gap
            elif isinstance(block, Rule):
                text = "---" if previous and not isinstance(previous, Rule) else ""
            else:
                text = self._block(block)
            if text.strip(_PAGE):
                yield gap + carried + text
                previous, carried = block, ""
            else:
                carried += text
        yield carried

    def _nested(self, blocks: Iterable[Block], *, in_item: bool = False) -> str:
        return "".join(self._sequence(blocks, in_item=in_item))

    def _block(self, block: Block) -> str:
        match block:
            case Heading():
                return self._heading(block)
            case PageStart():
                return self._page_start(block)
            case Code():
                return self._code(block)
            case Quote():
                return _quote(self._nested(block.blocks))
            case Aside():
                return self._aside(block)
            case Note():
                return self._note(block)
            case Verbatim():
                return block.markdown.replace(_PAGE, "\ufffd").strip("\n").rstrip()
        raise TypeError(f"not a block: {block!r}")

    # Pages

    def _marker(self, page: PageStart) -> str:
        comments = []
        if self._output.profile == "rag" and page.unit == "page":
            comments.append(f"<!-- page: {page.number} -->")
        elif self._output.page_markers and page.unit != "sheet":
            comments.append(f"<!-- {page.unit.title()} number: {page.number} -->")
            label = re.sub(r"[^\w .]+", "-", page.label)
            if page.unit == "page" and label not in ("", str(page.number)):
                comments.append(f"<!-- Page label: {label} -->")
        if page.screenshot:
            comments.append(self.cite(page.screenshot, f"{page.unit.title()} {page.number}"))
        return " ".join(comments)

    def _page_start(self, page: PageStart) -> str:
        self._unmeasured.append(page)
        return _PAGE + self._marker(page)

    def _running_on(self, inlines: Sequence[Inline]) -> str:
        """A paragraph that has page starts inside."""
        cuts = [(at, page) for at, page in enumerate(inlines) if isinstance(page, PageStart)]
        if not any(self._marker(page) for _, page in cuts):
            text = _paragraph_lines(self._inlines(inlines))
            for at, _ in reversed(cuts):
                offset = len(_paragraph_lines(self._inlines(inlines[:at])))
                offset += text[offset : offset + 1] == " "
                text = text[:offset] + _PAGE + text[offset:]
            self._unmeasured.extend(page for _, page in cuts)
            return text
        above, text, start = "", "", 0
        for at, page in [*cuts, (len(inlines), None)]:
            text += self._inlines(inlines[start:at], alone=False)
            if page and text:
                text += f" {self._page_start(page)} "
            elif page:  # a comment that starts a line would swallow the rest of it
                marker = self._page_start(page)
                above += marker if marker == _PAGE else f"{marker}\n\n"
            start = at + 1
        return above + _paragraph_lines(text.rstrip())

    # Text

    def _paragraph(self, inlines: Sequence[Inline]) -> str:
        if len(inlines) != 1 or type(inlines[0]) is not str:
            kinds = set(map(type, inlines))
            if PageStart in kinds:
                return self._running_on(inlines)
            if Math in kinds and (latex := _display_formula(inlines)):
                return f"$$\n{latex}\n$$"
        return _paragraph_lines(self._inlines(inlines))

    def _heading(self, heading: Heading) -> str:
        above = self._nested(page for page in heading.inlines if isinstance(page, PageStart))
        text = self._inlines(heading.inlines, without=BOLD)
        if not text:
            return above
        text = " ".join(filter(None, map(str.strip, text.split("\n"))))
        if text.endswith("#"):
            text = re.sub(r"(?<![^ \t])(?=#+$)", r"\\", text)
        gap = "\n\n" if above.strip(_PAGE) else ""
        return f"{above}{gap}{'#' * min(max(heading.level, 1), 6)} {text}"

    def _code(self, code: Code) -> str:
        text = escaping.without_controls(code.text)
        fence = escaping.fence_for(text, 3)
        opening = fence + re.sub(r"[^\w+#.-]", "", code.language)
        if code.page_starts:
            lines = text.split("\n")
            for line, page in sorted(code.page_starts.items()):
                marker = self._page_start(page)
                if marker != _PAGE:
                    marker = f"{fence}\n\n{marker}\n\n{opening}\n"
                line = min(line, len(lines) - 1)
                lines[line] = marker + lines[line]
            text = "\n".join(lines)
        text = text.strip("\n")
        return f"{opening}\n{text}\n{fence}" if text.strip() else ""

    def _list(self, block: ListBlock, *, other_marker: bool) -> str:
        bullet, stop = ("*", ")") if other_marker else ("-", ".")
        number = min(max(block.start or 0, 0), 999_999_999 - len(block.items))
        lines = []
        carried = ""
        for item in block.items:
            marker = bullet if block.start is None else f"{number}{stop}"
            number += 1
            text = carried + self._nested(_labelled(item), in_item=True)
            carried = ""
            if text.strip(_PAGE):
                box = "" if item.checked is None else "[x] " if item.checked else "[ ] "
                lines.append(f"{marker} {box}{_indent(text, len(marker) + 1)}")
            elif block.start is None:
                carried = text
            else:
                lines.append(marker + text)
        return "\n".join(lines) + carried

    def _aside(self, aside: Aside) -> str:
        body = self._nested(aside.blocks)
        title = escaping.escape(" ".join(aside.title.split()))
        if not body.strip(_PAGE):
            return body + _quote(_paragraph_lines(title)) if aside.kind != "comment" else body
        label = _aside_label(aside)
        if self._obsidian:
            kind = {"comment": "quote", "notes": "note"}.get(aside.kind, aside.kind)
            kind = re.sub(r"\W", "", kind) or "note"
            return _quote(f"[!{kind}] {escaping.escape(label)}\n{body}")
        if aside.kind == "notes":
            return f"### Notes:\n\n{body}"
        return _quote(f"**{escaping.escape(label)}:**\n\n{body}")

    def _note_reference(self, key: str) -> str:
        self._referenced.add(key)
        return f"[^{_note_label(key)}]"

    def _note(self, note: Note) -> str:
        body = self._nested(note.blocks)
        if note.key not in self._referenced:
            return body  # renderers drop a footnote that nothing refers to
        return f"[^{_note_label(note.key)}]: {_indent(body, 4)}"

    # Tables

    def _table(self, table: Table) -> Iterator[str]:
        waiting = deque(sorted(table.page_starts.items()))
        header = ""
        lines: list[str] = []
        for row, line in table_lines(table, self._flat_cell, obsidian=self._obsidian):
            markers = []
            while waiting and waiting[0][0] <= row:
                markers.append(self._page_start(waiting.popleft()[1]))
            if not header:
                header = line
                lines.append("".join(m if m == _PAGE else f"{m}\n\n" for m in markers) + line)
            elif not markers:
                lines.append(line)
            elif set(markers) == {_PAGE}:
                lines.append("".join(markers) + line)
            else:  # a comment ends a table, so the next page gets one of its own
                lines.append(f"\n{' '.join(markers)}\n\n{header}\n{line}")
            if len(lines) > _TABLE_PARTS_PER_PIECE:
                yield "\n".join(lines)
                lines = [""]
        rest = self._nested(page for _, page in waiting)
        yield "\n".join(lines) + ("\n\n" if header and rest.strip(_PAGE) else "") + rest

    def _flat(self, blocks: Iterable[Block]) -> str:
        """Blocks as lines of inline Markdown, which is all that a cell can hold."""
        lines = []
        for block in blocks:
            match block:
                case Paragraph() | Heading():
                    lines.append(self._inlines(block.inlines, alone=False))
                case ListBlock():
                    for number, item in enumerate(block.items, block.start or 0):
                        marker = "" if item.label else "-" if block.start is None else f"{number}."
                        box = "" if item.checked is None else "☑ " if item.checked else "☐ "
                        lines.append(f"{marker} {box}{self._flat(_labelled(item))}")
                case Code():
                    code = filter(str.strip, block.text.split("\n"))
                    lines += (escaping.code_span(line.strip()) for line in code)
                case Table():
                    for row in block.rows:
                        lines.append(" | ".join(self._flat_cell(cell, False) for cell in row))
                case Aside():
                    label = escaping.escape(_aside_label(block))
                    lines.append(f"{label}: {self._flat(block.blocks)}")
                case Quote() | Note():
                    lines.append(self._flat(block.blocks))
                case Verbatim():
                    lines.append(escaping.escape(block.markdown))
        return "\n".join(lines)

    def _flat_cell(self, cell: str | Cell, alone: bool = True) -> str:
        if isinstance(cell, str):
            return join_cell_lines(self._escape(cell, alone=alone))
        only = cell.blocks[0] if len(cell.blocks) == 1 else None
        if isinstance(only, Paragraph):
            return join_cell_lines(self._inlines(only.inlines, alone=alone))
        return join_cell_lines(self._flat(cell.blocks))

    # Targets

    def _link(self, target: str) -> str | None:
        if target.startswith("file:") and self._assets_dir:
            asset = self._assets_dir / target.rpartition("/")[2]
            if target == asset.as_uri() and asset.is_file():
                self.assets[asset] = None
                return self._address(asset)
        if not target.startswith("#"):
            return escaping.destination(target) or None
        if self._targets is None:
            self._targets = heading_targets(self._blocks, obsidian=self._obsidian)
        found = self._targets.get(target[1:])
        return escaping.destination(f"#{found}") if found else None

    def _picture(self, picture: Picture) -> str:
        if self._output.text_only:
            return ""
        alt = " ".join(escaping.without_controls(picture.alt).split())
        if picture.path:
            self.assets[picture.path] = None
            address: str | None = self._address(picture.path)
            if self._obsidian and self._output.wikilinks and self._folder:
                alt = re.sub(r"[\[\]|<>`]|^\d+(x\d+)?$", "", alt)  # digits would be a size
                return f"![[{address}|{alt}]]" if alt else f"![[{address}]]"
        else:
            address = escaping.destination(picture.url or "")
        label = escaping.escape_label(alt)
        label = "\\" + label if label.startswith("^") else label
        return f"![{label}]({address})" if address else escaping.escape(alt)

    def _address(self, path: Path) -> str:
        if self._folder is None:
            return path.as_uri()
        relative = os.path.relpath(path, self._folder).replace(os.sep, "/")
        return escaping.destination(re.sub("[%#?:]", lambda m: f"%{ord(m[0]):X}", relative)) or ""


def _paragraph_lines(markdown: str) -> str:
    if "\n" in markdown:
        markdown = "  \n".join(filter(None, map(str.strip, markdown.split("\n"))))
    return escaping.escape_block_starts(markdown)


def _display_formula(inlines: Sequence[Inline]) -> str:
    content = [inline for inline in inlines if not isinstance(inline, str) or inline.strip()]
    only = content[0]
    if len(content) > 1 or not isinstance(only, Math) or not only.display:
        return ""
    latex = escaping.formula(only.latex)
    # An empty group keeps a leading sign from starting a list where formulas are not understood.
    return latex if escaping.escape_block_starts(latex) == latex else "{}" + latex


def _labelled(item: Item) -> list[Block]:
    if not item.label:
        return item.blocks
    if item.blocks and isinstance(first := item.blocks[0], Paragraph):
        return [Paragraph([f"{item.label} ", *first.inlines]), *item.blocks[1:]]
    return [Paragraph([item.label]), *item.blocks]


def _aside_label(aside: Aside) -> str:
    title = " ".join(aside.title.split())
    if aside.kind == "comment":
        return f"Comment ({title})" if title else "Comment"
    return title.removesuffix(":") or aside.kind.capitalize() or "Note"


def _note_label(key: str) -> str:
    return re.sub(r"[^\w†‡§¶-]|_", lambda match: f"-{ord(match[0]):x}", key) or "note"


def _indent(text: str, width: int) -> str:
    return re.sub(r"\n(?!\n)", "\n" + " " * width, text) if "\n" in text else text


def _quote(text: str) -> str:
    if not text.strip(_PAGE):
        return text
    return "\n".join(f"> {line}" if line else ">" for line in text.split("\n"))
