"""The inside of a paragraph: text, links, fields, notes and what is anchored there."""

from collections.abc import Callable

from markitai.document import CODE, Aside, Block, Inline, Math, NoteRef, Span
from markitai.readers.ooxml.docx.drawings import Drawings
from markitai.readers.ooxml.docx.parts import Parts
from markitai.readers.ooxml.docx.styles import VAL, VANISHED, Look
from markitai.readers.ooxml.fields import Fields
from markitai.readers.ooxml.names import (
    ALTERNATE_CONTENT,
    FALSE,
    M,
    R,
    W,
    attribute,
    child,
    children,
    chosen_branch,
    integer,
    local_name,
)
from markitai.readers.ooxml.package import Element
from markitai.readers.ooxml.symbols import drawn_text
from markitai.readers.ooxml.visibility import LARGEST_UNREADABLE, blends_in, warn_invisible

# Reads the blocks in an element of some part, on a background of some colour.
type ReadStory = Callable[[str, Element, str], list[Block]]

_RUN, _TEXT, _RUN_PROPERTIES = W + "r", W + "t", W + "rPr"
_TINY = 2 * LARGEST_UNREADABLE
_CHARACTERS = {
    W + "tab": "\t",
    W + "ptab": "\t",
    W + "br": "\n",
    W + "cr": "\n",
    W + "noBreakHyphen": "-",
    W + "softHyphen": "",
    W + "lastRenderedPageBreak": "",
}
# Deleted under tracking, or with no content.
_PASSED_OVER = {
    W + name for name in ("pPr", "proofErr", "bookmarkEnd", "del", "moveFrom", "sdtPr", "sdtEndPr")
}


class Runs:
    """Reads the paragraphs of one story, such as the body or a footnote, one after another."""

    def __init__(self, parts: Parts, part: str, read_story: ReadStory, *, in_margin: bool) -> None:
        self.background = ""  # of the paragraph being read; "" is the page
        self.legible = ""  # a colour known to show on it
        self.anchored: list[Block] = []  # text boxes and charts, which follow their paragraph
        self.comments: list[Block] = []
        self.bookmarks: list[str] = []
        self.largest_size = 0
        self.fields = Fields(drops_page_numbers=in_margin)
        self._parts, self._part, self._read_story = parts, part, read_story
        self._run_look = parts.styles.run_look
        self._in_margin = in_margin

    def read(
        self, elements: list[Element], look: Look, out: list[Inline], link: str | None = None
    ) -> None:
        fields = self.fields
        for element in elements:
            tag = element.tag
            if tag != _RUN:
                if tag not in _PASSED_OVER:
                    self._read_container(element, look, out, link)
                continue
            own = look
            for piece in children(element):
                tag = piece.tag
                if tag == _TEXT:
                    text = piece.text
                elif tag == _RUN_PROPERTIES:
                    own = self._run_look(piece, look)
                    continue
                elif (text := _CHARACTERS.get(tag)) is None:
                    text = self._read_special(piece, own, out, link)
                if not text or fields.hides_text:
                    continue
                bits, size, colour, shading, font = own
                is_doubtful = colour and (shading or colour != self.legible)
                if (is_doubtful or bits >= VANISHED or size <= _TINY) and self._is_hidden(
                    element, own
                ):
                    if not text.isspace():
                        warn_invisible(self._parts.package.context, self._place(element))
                    if bits >= VANISHED or not text.isspace():
                        continue
                if font:
                    text = drawn_text(text, font)
                if size > self.largest_size:
                    self.largest_size = size
                if bits & CODE and (look[0] & CODE or self._parts.is_typewritten):
                    bits ^= CODE
                if target := link or fields.link:
                    out.append(span := Span(text, bits, target))
                    if target[0] == "#":
                        self._parts.inner_links.append(span)
                elif bits:
                    out.append(Span(text, bits))
                elif out and type(last := out[-1]) is str and len(last) < 10_000:
                    out[-1] = last + text
                else:
                    out.append(text)

    def comment(self, key: str | None) -> None:
        part, comments = self._parts.notes("comment")
        if (comment := comments.pop(key, None)) is not None:
            blocks = self._read_story(part, comment, "")
            self.comments.append(Aside("comment", blocks, comment.get(W + "author", "")))

    def _is_hidden(self, run: Element, look: Look) -> bool:
        bits, size, colour, shading, _ = look
        if bits >= VANISHED or size <= _TINY:
            return True
        if shading:
            return blends_in(colour, shading)
        if not blends_in(colour, self.background or self._parts.page_colour):
            self.legible = colour
            return False
        return bool(self.background) or not self._parts.backdrops.may_be_behind(run)

    def _place(self, run: Element) -> str:
        if self._part != self._parts.main:
            return self._part.rpartition("/")[2].partition(".")[0]
        return f"paragraph {self._parts.paragraph_number(run)}"

    def _read_container(
        self, element: Element, look: Look, out: list[Inline], link: str | None
    ) -> None:
        name = local_name(element)
        if name == "bookmarkStart":
            self.bookmarks.append(element.get(W + "name", ""))
        elif name == "hyperlink":
            address = self._parts.package.address(self._part, element.get(R + "id")) or ""
            anchor = element.get(W + "anchor")
            self.read(
                children(element), look, out, f"{address}#{anchor}" if anchor else address or link
            )
        elif name == "fldSimple":
            self.fields.mark("begin")
            self.fields.instruct(element.get(W + "instr", ""))
            if drawn := self.fields.mark("separate"):
                out.append(drawn)
            else:
                self.read(children(element), look, out, link)
            self.fields.mark("end")
        elif name in ("oMath", "oMathPara"):
            from markitai.readers.ooxml.equations import latex

            for position, equation in enumerate(element.iter(M + "oMath")):
                if source := latex(equation):
                    out += ["\n"] * bool(position) + [Math(source, name == "oMathPara")]
        elif element.tag == ALTERNATE_CONTENT:
            self.read(chosen_branch(element), look, out, link)
        else:  # insertions, content controls, smart tags and the like
            self.read(children(element), look, out, link)

    def _read_special(self, piece: Element, look: Look, out: list[Inline], link: str | None) -> str:
        """Any text is returned, to be formatted like the rest of the run."""
        name = local_name(piece)
        if name == "fldChar":
            form = _form_value(piece[0]) if len(piece) else ""
            if drawn := self.fields.mark(piece.get(W + "fldCharType"), form):
                out.append(drawn)
        elif name == "instrText":
            self.fields.instruct(piece.text or "")
        elif name == "commentReference":
            self.comment(piece.get(W + "id"))
        elif look[0] >= VANISHED or self.fields.hides_text:
            return "".join(text.text or "" for text in piece.iter(_TEXT))  # to be warned of
        elif name in ("footnoteReference", "endnoteReference"):
            cited = self._parts.cited_notes
            key = (name.removesuffix("Reference"), piece.get(W + "id", ""))
            if key[1] in self._parts.notes(key[0])[1]:
                out.append(NoteRef(cited.setdefault(key, str(len(cited) + 1))))
        elif name == "object" and (equation := self._parts.graphics.equation(self._part, piece)):
            out.append(equation)
        elif name in ("drawing", "pict", "object"):
            drawings = Drawings(self._parts.graphics, self._part, self._read_story)
            drawings.read([piece], link or self.fields.link)
            if not self._in_margin:  # logos and rules
                out += drawings.pictures
            self.anchored += drawings.blocks
        elif name == "sym":
            return _symbol(piece)
        elif name == "ruby":
            self.read(piece.findall(W + "rubyBase"), look, out, link)
            reading = child(piece, W + "rt")
            return "" if reading is None else f"({''.join(map(str, reading.itertext(_TEXT)))})"
        elif piece.tag == ALTERNATE_CONTENT:
            return "".join(
                (inner.text or "")
                if inner.tag == _TEXT
                else self._read_special(inner, look, out, link)
                for inner in chosen_branch(piece)
            )
        return ""


def _symbol(symbol: Element) -> str:
    try:
        character = chr(int(symbol.get(W + "char", ""), 16))
    except ValueError, OverflowError:
        return ""
    drawn = drawn_text(character, symbol.get(W + "font", ""))
    return drawn if drawn.isprintable() else ""


def _form_value(form: Element | None) -> str:
    if (box := child(form, W + "checkBox")) is not None:
        states = [*box.iterchildren(W + "checked"), *box.iterchildren(W + "default")]
        return "☒" if states and states[0].get(VAL) not in FALSE else "☐"
    if (choices := child(form, W + "ddList")) is not None:
        entries = dict(enumerate(choices.iterchildren(W + "listEntry")))
        default = attribute(child(choices, W + "default"), VAL)
        chosen = integer(attribute(child(choices, W + "result"), VAL, default))
        return attribute(entries.get(chosen), VAL)
    return ""
