"""What lies on a sheet beside its cells: comments, declared tables, text boxes and charts."""

from collections.abc import Iterable

from markitai.document import Block, Paragraph
from markitai.readers.ooxml.colours import Palette
from markitai.readers.ooxml.graphics import Graphics, alt_text, plain_lines
from markitai.readers.ooxml.names import (
    ALTERNATE_CONTENT,
    TRUE,
    A,
    R,
    attribute,
    child,
    chosen_branch,
    integer,
    local_name,
)
from markitai.readers.ooxml.package import Element, Package
from markitai.readers.ooxml.visibility import blends_in, warn_invisible
from markitai.readers.sheets.model import Comment, Sheet, parse_area

_BELOW_ALL = 1 << 30


def add_related_parts(package: Package, part: str, sheet: Sheet) -> None:
    """Binary workbooks keep their drawings and threaded comments as XML too."""

    def roots(kind: str) -> list[tuple[str, Element]]:
        names = (name for name in package.related(part, kind) if not name.endswith(".bin"))
        return [(name, root) for name in names if (root := package.optional_xml(name)) is not None]

    sheet.tables += filter(None, (parse_area(root.get("ref", "")) for _, root in roots("table")))
    for _, root in roots("comments"):
        sheet.comments += _notes(root)
    if threads := [c for _, root in roots("threadedComment") for c in _threads(package, root)]:
        # Each thread has a note too, which only tells older programs that they cannot show it.
        threaded = {comment[:2] for comment in threads}
        sheet.comments = [note for note in sheet.comments if note[:2] not in threaded] + threads
    for name, root in roots("drawing"):
        _Drawing(package, name, sheet).add(root)
    if package.related(part, "oleObject") or package.related(part, "package"):
        message = "An object embedded in a sheet was left out"
        package.context.warn("embedded_object", message, f"sheet {sheet.name}")


def _notes(root: Element) -> Iterable[Comment]:
    authors = dict(enumerate(author.text or "" for author in root.iter("{*}author")))
    for note in root.iter("{*}comment"):
        pieces = (*note.iterfind("{*}text/{*}t"), *note.iterfind("{*}text/{*}r/{*}t"))
        text = "".join(piece.text or "" for piece in pieces).replace("_x000D_", "")
        if (area := parse_area(note.get("ref", ""))) and text.strip():
            yield Comment(area.top, area.left, authors.get(integer(note.get("authorId")), ""), text)


def _threads(package: Package, root: Element) -> Iterable[Comment]:
    people = package.related_xml(package.main_part("xl/workbook.xml"), "person")
    names = {} if people is None else {p.get("id"): p.get("displayName", "") for p in people}
    for comment in root:
        if area := parse_area(comment.get("ref", "")):
            author = names.get(comment.get("personId"), "")
            yield Comment(area.top, area.left, author, comment.findtext("{*}text", ""))


class _Drawing:
    def __init__(self, package: Package, part: str, sheet: Sheet) -> None:
        self._package, self._part, self._sheet = package, part, sheet
        self._graphics = Graphics(package)
        self._palette = Palette(package, package.main_part("xl/workbook.xml"))
        self._place = f"sheet {sheet.name}"

    def add(self, root: Element) -> None:
        placed = []
        for anchor in root:
            start = next(anchor.iter("{*}from"), None)
            row = _BELOW_ALL if start is None else integer(start.findtext("{*}row"))
            column = 0 if start is None else integer(start.findtext("{*}col"))
            placed.append((row, column, self._blocks([anchor])))
        placed.sort(key=lambda entry: entry[:2])
        self._sheet.drawings += ((row, blocks) for row, _, blocks in placed if blocks)

    def _blocks(self, elements: Iterable[Element]) -> list[Block]:
        blocks: list[Block] = []
        for element in elements:
            name = local_name(element)
            identity = child(element, "*", "{*}cNvPr")
            if attribute(identity, "hidden") in TRUE and not _is_control(identity):
                if plain_lines(element):
                    warn_invisible(self._package.context, self._place)
            elif name == "sp":
                blocks += self._text_box(element, identity)
            elif name == "pic":
                blip = next(element.iter(A + "blip"), None)
                picture = (
                    None
                    if blip is None
                    else self._graphics.picture(self._part, blip, alt_text(identity))
                )
                if picture:
                    picture.link = self._click_address(identity)
                    blocks.append(Paragraph([picture]))
            elif name == "graphicFrame":
                for data in element.iter(A + "graphicData"):
                    blocks += self._graphics.framed(self._part, data)
            elif element.tag == ALTERNATE_CONTENT:
                blocks += self._blocks(chosen_branch(element))
            elif name == "grpSp" or name.endswith("Anchor"):
                blocks += self._blocks(element)
        return blocks

    def _click_address(self, identity: Element | None) -> str | None:
        click = child(identity, A + "hlinkClick")
        return self._package.address(self._part, attribute(click, R + "id"))

    def _text_box(self, shape: Element, identity: Element | None) -> list[Block]:
        from markitai.readers.ooxml.text import TextReader, link_whole

        def blends(ink: str) -> bool:
            fill = child(shape, "{*}spPr", A + "solidFill")
            return fill is not None and blends_in(ink, self._palette.fill(fill))

        body = child(shape, "{*}txBody")
        reader = TextReader(self._package, self._part, self._palette, self._place)
        blocks = [] if body is None else reader.blocks(body, (), blends)
        link_whole(blocks, self._click_address(identity))
        return blocks


def _is_control(identity: Element | None) -> bool:
    """A button or check box is marked hidden here because an older part draws it."""
    return identity is not None and next(identity.iter("{*}compatExt"), None) is not None
