"""What floats over a sheet: comments, text boxes, pictures and charts."""

from collections.abc import Iterator
from dataclasses import dataclass

from markitai.context import Context
from markitai.document import Block, Paragraph
from markitai.readers.office import art
from markitai.readers.office.compound import u16
from markitai.readers.office.xls.charts import Chart, Lookup
from markitai.readers.office.xls.records import END, STARTS, characters
from markitai.readers.office.xls.workbook import Workbook
from markitai.readers.ooxml.visibility import warn_invisible
from markitai.readers.sheets import Comment, Sheet

_DRAWING, _OBJECT, _OBJECT_TEXT, _NOTE = 0x00EC, 0x005D, 0x01B6, 0x001C
_COMMENT_OBJECT, _OLD_TEXT_BOX = 0x19, 6


@dataclass(slots=True)
class _Object:
    kind: int
    number: int
    text: str = ""
    chart: Chart | None = None


class Drawings:
    """Each shape's record is followed by an object, which has its text or chart."""

    def __init__(self, book: Workbook, sheet: Sheet, context: Context) -> None:
        self.book, self.sheet, self.context = book, sheet, context
        self.is_chart_sheet = False
        self._drawing = bytearray()
        self._objects: list[_Object] = []
        self._notes: list[bytes] = []

    def add(self, kind: int, data: bytes, more: list[bytes]) -> None:
        if self.book.version < 8:
            self._add_old(kind, data)
        elif kind == _DRAWING:
            self._drawing += b"".join([data, *more])
        elif kind == _OBJECT:
            self._objects.append(_Object(u16(data, 4), u16(data, 6)))
            self._drawing += b"".join(more)  # Excel continues the drawing after any record
        elif kind == _OBJECT_TEXT and self._objects:
            text, formats = "", u16(data, 12)
            for part in more:
                if len(text.encode("utf-16-le")) < 2 * u16(data, 10):
                    text += characters(part, 0, len(part))
                elif formats > 0:
                    formats -= len(part)
                else:
                    self._drawing += part
            self._objects[-1].text = text
        elif kind == _NOTE:
            self._notes.append(data)

    def _add_old(self, kind: int, data: bytes) -> None:
        comments = self.sheet.comments
        if kind == _NOTE and u16(data) == 0xFFFF and comments:
            text = comments[-1].text + self.book.text(data, 4)
            comments[-1] = comments[-1]._replace(text=text)
        elif kind == _NOTE:
            comments.append(Comment(u16(data), u16(data, 2), "", self.book.text(data, 4)))
        elif kind == _OBJECT and len(data) > 70 and u16(data, 4) == _OLD_TEXT_BOX:
            start = 70 + u16(data, 26)
            if self.book.version == 5 and u16(data, 30):  # its name comes first
                start += (data[70] + 2) & ~1
            text = data[start : start + u16(data, 44)].decode(self.book.encoding, "replace")
            self.sheet.drawings.append((u16(data, 14), _paragraphs(text)))

    def read_chart(self, records: Iterator[tuple[int, bytes, list[bytes]]]) -> None:
        chart, inner, depth = Chart(self.book), Drawings(self.book, self.sheet, self.context), 1
        for kind, data, more in records:
            depth += (kind in STARTS) - (kind == END)
            if not depth:
                break
            chart.add(kind, data)
            inner.add(kind, data, more)
        if not self._objects:
            self.is_chart_sheet = True
            self._objects.append(_Object(0, 0))
        self._objects[-1].chart = chart
        self._objects[-1].text = "\n".join(item.text for item in inner._objects)

    def place(self, lookup: Lookup) -> None:
        texts = {item.number: item.text for item in self._objects if item.kind == _COMMENT_OBJECT}
        for note in self._notes:
            if text := texts.get(u16(note, 6)):
                author = self.book.text(note, 8)
                self.sheet.comments.append(Comment(u16(note), u16(note, 2), author, text))
        shapes = [
            (u16(top.part(art.ANCHOR).data.ljust(8, b"\0"), 6), top.hidden, shape)
            for top in art.shapes(art.record_at(bytes(self._drawing), 0))
            for shape in top.flatten()
            if art.CLIENT_DATA in shape.parts
        ]
        nowhere = (0xFFFF, False, art.Shape(art.NOTHING))
        shapes += [nowhere] * (len(self._objects) - len(shapes))
        for item, (row, hidden, shape) in zip(self._objects, shapes, strict=False):
            if item.kind == _COMMENT_OBJECT:
                continue
            if not (hidden or shape.hidden):
                plotted = item.chart.blocks(lookup) if item.chart else []
                self.sheet.drawings.append((row, plotted + self._blocks(item, shape)))
            elif item.text:
                warn_invisible(self.context, f"sheet {self.sheet.name}")

    def _blocks(self, item: _Object, shape: art.Shape) -> list[Block]:
        blocks = _paragraphs(item.text or shape.text(art.WORD_ART))
        data = art.stored_picture(self.book.pictures, shape.numbers.get(art.PICTURE, 0), b"")
        if data and (picture := self.context.picture(data, shape.text(art.DESCRIPTION))):
            blocks.append(Paragraph([picture]))
        return blocks


def _paragraphs(text: str) -> list[Block]:
    return [Paragraph([line]) for line in text.splitlines() if line.strip()]
