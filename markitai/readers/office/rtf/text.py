"""An RTF file's groups as blocks."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property

from markitai import document
from markitai.context import Context
from markitai.document import Aside, Block, Math, Note, NoteRef, Paragraph, Span
from markitai.readers.office.flow import UNKNOWN, Bookmarks, Entry, is_blank, once_each
from markitai.readers.office.rtf import definitions, objects
from markitai.readers.office.rtf.syntax import Group
from markitai.readers.office.word_tables import CellShape, Story
from markitai.readers.ooxml.fields import Fields
from markitai.readers.ooxml.lists import Depth
from markitai.readers.ooxml.symbols import drawn_text, is_monospaced, is_symbol_font
from markitai.readers.ooxml.visibility import LARGEST_UNREADABLE, WHITE, blends_in, warn_invisible

type Settings = dict[bytes, int]

_STYLE_BITS = {
    b"b": document.BOLD, b"i": document.ITALIC, b"strike": document.STRIKE,
    b"striked": document.STRIKE, b"super": document.SUPERSCRIPT, b"sub": document.SUBSCRIPT,
}  # fmt: skip
_CHARACTER = frozenset([*_STYLE_BITS, *b"v deleted f fs cf cb highlight chcbpat chshdng".split()])
_PARAGRAPH = frozenset(b"s outlinelevel ls ilvl li intbl itap cbpat shading".split())
_ROW = frozenset(b"trowd trleft trhdr cellx clmrg clvmrg clcbpat clshdng ts".split())
_BREAKS = frozenset(b"par sect page cell nestcell row nestrow".split())
_OTHER = b"titlepg facingp plain pard nosupersub shpfblwtxt chpgn".split()
WORDS = _CHARACTER.union(_PARAGRAPH, _ROW, _BREAKS, _OTHER, definitions.WORDS, objects.WORDS)
# The text of a left or first page's header is kept after its option is turned off.
_MARGIN_SWITCHES = {b"l": b"facingp", b"f": b"titlepg"}
_NO_TEXT = frozenset(
    b"fonttbl colortbl stylesheet info listtable listoverridetable revtbl filetbl xe tc tcn "
    b"nonesttables shprslt fldinst sp pn ftnsep ftnsepc ftncn aftnsep aftnsepc aftncn "
    b"template nextfile private txe rxe bkmkend atnid formfield".split()
)
# Marked as ignorable for old readers, but they hold content.
_TRANSPARENT = frozenset(b"shppict shpgrp shp ud do cs fldrslt".split())


@dataclass(slots=True)
class _RowDefinition:
    shapes: list[CellShape] = field(default_factory=list)
    painted: list[bool] = field(default_factory=list)
    settings: Settings = field(default_factory=dict)


@dataclass(slots=True)
class _Reading:
    """The state of one story."""

    paper: str
    in_margin: bool
    fields: Fields
    story: Story = field(default_factory=Story)
    entry: Entry = field(default_factory=lambda: Entry([]))
    row: _RowDefinition = field(default_factory=_RowDefinition)
    character: Settings = field(default_factory=dict)
    paragraph: Settings = field(default_factory=dict)
    carried: Settings = field(default_factory=dict)  # from a group that ended mid-paragraph


class TextReader:
    def __init__(self, root: Group, context: Context) -> None:
        self.root, self.context = root, context
        self.tables = definitions.Definitions(root)
        self.now = _Reading(WHITE, False, Fields(drops_page_numbers=False))
        self.notes: list[Block] = []
        self.margins: dict[bytes, list[list[Block]]] = {b"header": [], b"footer": []}
        self._comment_author = ""
        self._bookmarks = Bookmarks()
        self._look = cache(self._resolve_look)
        self._has_invisible = False

    def read(self) -> list[Block]:
        body = self._story(self.root, WHITE)
        self._bookmarks.resolve()
        if self._has_invisible:
            warn_invisible(self.context)
        seen: set[str] = set()
        headers, footers = (once_each(margins, seen) for margins in self.margins.values())
        return [*headers, *body, *footers, *self.notes]

    def _story(self, group: Group, paper: str, *, in_margin: bool = False) -> list[Block]:
        outer, in_margin = self.now, in_margin or self.now.in_margin
        self.now = _Reading(paper, in_margin, Fields(drops_page_numbers=in_margin))
        self._content(group)
        if self.now.entry.inlines or self.now.entry.attached:
            self._end_paragraph(0)
        inner, self.now = self.now, outer
        return inner.story.finish(is_body=group is self.root)

    def _content(self, group: Group) -> None:
        now = self.now
        character, paragraph = now.character, now.paragraph
        now.character = character.copy()
        for node in group:
            if type(node) is tuple:
                word, number = node
                if word in _CHARACTER:
                    now.character[word] = 1 if number is None else number
                elif word in _PARAGRAPH:
                    now.paragraph = now.paragraph | {word: 1 if number is None else number}
                else:
                    self._control(word, number or 0)
            elif type(node) is str:
                self._text(node)
            elif type(node) is Group:
                if handler := _DESTINATIONS.get(node.name):
                    handler(self, node)
                elif node.name in _TRANSPARENT or not (node.optional or node.name in _NO_TEXT):
                    self._content(node)
        if now.entry.inlines and now.paragraph is not paragraph:
            now.carried = now.paragraph
        now.character, now.paragraph = character, paragraph

    def _control(self, word: bytes, number: int) -> None:
        now = self.now
        if word == b"plain":
            now.character = {}
        elif word == b"pard":
            now.paragraph, now.carried = {}, {}
        elif word == b"nosupersub":
            now.character |= {b"super": 0, b"sub": 0}
        elif word in _BREAKS:
            self._break(word)
        elif word == b"trowd":
            now.row = _RowDefinition()
        elif word == b"cellx":
            row = now.row
            left = row.shapes[-1].right if row.shapes else row.settings.get(b"trleft", 0)
            joins = (row.settings.pop(name, None) is not None for name in (b"clmrg", b"clvmrg"))
            row.shapes.append(CellShape(left, number, *joins))
            row.painted.append(
                bool(row.settings.pop(b"clcbpat", 0) | row.settings.pop(b"clshdng", 0))
            )
        elif word in _ROW:
            now.row.settings[word] = number
        elif word == b"chpgn":
            now.fields.dropped_page_number = now.in_margin

    def _depth(self) -> int:
        paragraph = self.now.carried or self.now.paragraph
        return paragraph.get(b"itap") or int(b"intbl" in paragraph)

    def _break(self, word: bytes) -> None:
        now = self.now
        depth = max(self._depth(), 2) if word.startswith(b"nest") else 1
        if word.endswith(b"cell"):
            self._end_paragraph(depth)
            now.story.end_cell(depth)
        elif word.endswith(b"row"):
            if not is_blank(now.entry.inlines):
                self._end_paragraph(depth)
            now.story.end_row(depth, now.row.shapes, is_header=b"trhdr" in now.row.settings)
        elif not self._is_gone() and (word == b"par" or now.entry.inlines):
            self._end_paragraph(self._depth())

    def _end_paragraph(self, depth: int) -> None:
        now = self.now
        entry, settings = now.entry, now.carried or now.paragraph
        now.entry, now.carried = Entry([]), {}
        entry.style, entry.heading = self.tables.styles.get(settings.get(b"s", 0), ("", 0))
        if b"outlinelevel" in settings:
            entry.heading = max(min(settings[b"outlinelevel"], 9) + 1, 0) % 10
        entry.lost_page_number = now.fields.dropped_page_number
        now.fields.dropped_page_number = False
        level = min(max(settings.get(b"ilvl", 0), 0), 8)
        indent, use = settings.get(b"li", 0) / 20, settings.get(b"ls") or settings.get(b"pn")
        if use:
            counted = self.tables.label(use, level)
            # Word counts anew, and not every producer keeps the written labels up to date.
            if entry.label is None or (entry.label.isascii() and self.tables.defines(use, level)):
                entry.label = counted
        elif entry.label is None:
            self.tables.end_old_lists()
        entry.depth = Depth(level, indent, settings.get(b"ls") or indent)
        now.story.flow(depth).add(entry)

    def _is_gone(self) -> bool:
        return bool(self.now.character.get(b"deleted") or self.now.character.get(b"v"))

    def _text(self, text: str) -> None:
        now = self.now
        settings = now.character
        if settings.get(b"deleted"):
            return
        if settings.get(b"v") or (self._is_unreadable(settings) and not text.isspace()):
            self._has_invisible |= not text.isspace()
            return
        style, size, symbol_font = self._look(*settings.items())
        span = Span(drawn_text(text, symbol_font) if symbol_font else text, style, now.fields.link)
        if span.link:
            self._bookmarks.follow(span)
        now.entry.inlines.append(span)
        if size > now.entry.size:
            now.entry.size = size

    def _resolve_look(self, *changes: tuple[bytes, int]) -> tuple[int, int, str]:
        """The style and size of a run, and its font if that is one of symbols."""
        settings = dict(changes)
        font = self.tables.fonts.get(settings.get(b"f", -1), "")
        style = document.CODE * is_monospaced(font)
        for word, bit in _STYLE_BITS.items():
            style |= bit if settings.get(word) else 0
        return style, settings.get(b"fs", 24), font if is_symbol_font(font) else ""

    def _is_unreadable(self, settings: Settings) -> bool:
        if 0 < settings.get(b"fs", 24) <= 2 * LARGEST_UNREADABLE:
            return True
        ink = b"cf" in settings and self.tables.colour(settings[b"cf"])
        return bool(ink) and blends_in(str(ink), self._background())

    def _background(self) -> str:
        now = self.now
        settings = now.paragraph | now.character
        if settings.get(b"shading") or settings.get(b"chshdng"):
            return UNKNOWN
        for word in (b"highlight", b"chcbpat", b"cb", b"cbpat"):
            if settings.get(word):
                return self.tables.colour(settings[word]) or UNKNOWN
        depth, column = self._depth(), now.story.column()
        is_bare = now.row.painted[column : column + 1] == [False] and b"ts" not in now.row.settings
        return now.paper if not depth or (depth == 1 and is_bare) else UNKNOWN

    def _marker(self, group: Group) -> None:
        """The list label as its writer showed it, for readers that cannot count."""
        label = group.text().strip()
        fonts = (
            self.tables.fonts.get(one.controls().get(b"f") or -1, "")
            for one in (group, *group.groups())
        )
        is_bullet = (
            label == "o" or not re.search(r"[^\W_]", label) or any(map(is_symbol_font, fonts))
        )
        if label:
            self.now.entry.label = "" if is_bullet else label

    def _old_list(self, group: Group) -> None:
        self.now.paragraph = self.now.paragraph | {b"pn": self.tables.add_old_list(group)}

    def _field(self, group: Group) -> None:
        fields, instruction = self.now.fields, group.find(b"fldinst")
        fields.mark("begin", objects.form_value(instruction.find(b"formfield")))
        fields.instruct(instruction.text())
        own_text, result = fields.mark("separate"), next(group.groups(b"fldrslt"), Group())
        if own_text and (fields.hides_text or not result.text()):
            self._text(own_text)
        elif not fields.hides_text:
            self._content(group)
        fields.mark("end")

    def _bookmark(self, group: Group) -> None:
        self._bookmarks.add(group.own_text().strip(), self.now.entry)

    def _footnote(self, group: Group) -> None:
        if not self._is_gone():
            note = Note(str(len(self.notes) + 1), [])
            self.notes.append(note)
            note.blocks = self._story(group, WHITE)
            self.now.entry.inlines.append(NoteRef(note.key))

    def _note_author(self, group: Group) -> None:
        self._comment_author = group.own_text().strip()

    def _comment(self, group: Group) -> None:
        if not self.now.character.get(b"deleted") and (blocks := self._story(group, UNKNOWN)):
            self.now.entry.attached.append(Aside("comment", blocks, self._comment_author))

    @cached_property
    def _settings(self) -> set[bytes]:
        return {word for group in (self.root, *self.root.groups()) for word in group.controls()}

    def _margin(self, group: Group) -> None:
        switch = _MARGIN_SWITCHES.get(group.name[6:])
        if switch and switch not in self._settings:
            return
        self.margins[group.name[:6]].append(self._story(group, self.now.paper, in_margin=True))

    def _picture(self, group: Group) -> None:
        if self._is_gone() or self.now.in_margin or not (data := objects.picture_file(group)):
            return
        alt = objects.shape_properties(group.find(b"picprop")).get("wzDescription", Group())
        if picture := self.context.picture(data, alt.text()):
            picture.link = self.now.fields.link
            self.now.entry.inlines.append(picture)

    def _shape(self, group: Group) -> None:
        properties = objects.shape_properties(group)
        if properties.get("fHidden", Group()).text() == "1" or self._is_gone():
            self._has_invisible |= bool(group.find(b"shptxt")) and not self._is_gone()
            return
        if group.controls().get(b"shpfblwtxt"):
            self.now.paper = UNKNOWN
        if "pib" in properties:
            self._picture(properties["pib"].find(b"pict"))
        if "gtextUNICODE" in properties:
            self.now.entry.attached.append(Paragraph([properties["gtextUNICODE"].text()]))
        self._content(group)

    def _text_box(self, group: Group) -> None:
        self.now.entry.attached += self._story(group, UNKNOWN)

    def _backdrop(self, group: Group) -> None:
        fill = objects.shape_properties(group.find(b"shpinst")).get("fillColor")
        if fill and fill.text() != str(0xFFFFFF):
            self.now.paper = UNKNOWN

    def _unicode_version(self, group: Group) -> None:
        self._content(group.find(b"ud"))

    def _inner_row(self, group: Group) -> None:
        outer = self.now.row
        self._content(group)
        self.now.row = outer

    def _object(self, group: Group) -> None:
        from markitai.readers.office.embedded import as_equation, object_blocks

        if self._is_gone():
            return
        blocks = object_blocks(objects.object_data(group), self.context)
        if equation := as_equation(blocks):
            self.now.entry.inlines.append(equation)
        elif blocks:
            self.now.entry.attached += blocks
        else:
            self._content(next(group.groups(b"result"), Group()))

    def _equation(self, group: Group) -> None:
        from markitai.readers.office.rtf.equations import equation

        if not self._is_gone() and (source := equation(group)):
            self.now.entry.inlines.append(Math(source, bool(group.find(b"moMathPara"))))


_DESTINATIONS: dict[bytes, Callable[[TextReader, Group], None]] = {
    b"listtext": TextReader._marker,
    b"pntext": TextReader._marker,
    b"pn": TextReader._old_list,
    b"field": TextReader._field,
    b"bkmkstart": TextReader._bookmark,
    b"footnote": TextReader._footnote,
    b"atnauthor": TextReader._note_author,
    b"annotation": TextReader._comment,
    b"pict": TextReader._picture,
    b"shpinst": TextReader._shape,
    b"shptxt": TextReader._text_box,
    b"dptxbxtext": TextReader._text_box,
    b"background": TextReader._backdrop,
    b"upr": TextReader._unicode_version,
    b"nesttableprops": TextReader._inner_row,
    b"object": TextReader._object,
    b"mmath": TextReader._equation,
    **{
        side + pages: TextReader._margin
        for side in (b"header", b"footer")
        for pages in (b"", b"l", b"r", b"f")
    },
}
