"""Pictures, text boxes, charts and SmartArt in a run, as DrawingML or as the older VML."""

from collections.abc import Callable, Iterable

from markitai.document import Block, Paragraph, Picture
from markitai.readers.ooxml.docx.styles import UNKNOWN
from markitai.readers.ooxml.graphics import Graphics, alt_text, plain_paragraphs
from markitai.readers.ooxml.names import (
    ALTERNATE_CONTENT,
    TRUE,
    A,
    R,
    attribute,
    child,
    chosen_branch,
    local_name,
)
from markitai.readers.ooxml.package import Element
from markitai.readers.ooxml.visibility import WHITE, warn_embedded, warn_invisible

_NAMED = dict.fromkeys(("bg1", "lt1", "white"), WHITE)
_WITHOUT_CONTENT = {
    "positionH", "positionV", "wrapTight", "wrapThrough", "xfrm", "prstGeom", "custGeom", "ln",
    "style", "bodyPr", "extLst", "shapetype", "cNvGraphicFramePr", "cNvPicPr",
}  # fmt: skip


class Drawings:
    def __init__(
        self,
        graphics: Graphics,
        part: str,
        read_story: Callable[[str, Element, str], list[Block]],
    ) -> None:
        self.pictures: list[Picture] = []
        self.blocks: list[Block] = []
        self._graphics, self._part, self._read_story = graphics, part, read_story
        self._alt = ""
        self._link: str | None = None

    def read(self, elements: Iterable[Element], link: str | None) -> None:
        package = self._graphics.package
        for element in elements:
            name = local_name(element)
            if name in _WITHOUT_CONTENT:
                continue
            if name in ("docPr", "cNvPr"):
                if name == "docPr" and element.get("hidden") in TRUE:
                    warn_invisible(package.context, "a hidden shape")
                    return
                self._alt = self._alt or alt_text(element)
                click = attribute(child(element, A + "hlinkClick"), R + "id")
                self._link = self._link or package.address(self._part, click)
            elif name in ("blip", "imagedata"):
                alt = self._alt or alt_text(element.getparent())
                if picture := self._graphics.picture(self._part, element, alt):
                    picture.link = self._link or link
                    self.pictures.append(picture)
                self._alt, self._link = "", None
            elif name == "txbxContent":
                self.blocks += self._read_story(self._part, element, _fill_behind(element))
            elif name == "txBody":
                self.blocks += plain_paragraphs(element)
            elif name == "textpath":  # WordArt
                if text := element.get("string"):
                    self.blocks.append(Paragraph([text]))
            elif name == "OLEObject":
                warn_embedded(package.context)
            elif name == "graphicData" and (framed := self._graphics.framed(self._part, element)):
                self.blocks += framed
            elif element.tag == ALTERNATE_CONTENT:
                self.read(chosen_branch(element), link)
            elif len(element):
                self.read(element, link)


def _fill_behind(content: Element) -> str:
    box = content.getparent()
    shape = None if box is None else box.getparent()
    return "" if shape is None else shape_fill(shape)


def shape_fill(shape: Element) -> str:
    """The colour of a DrawingML or VML shape, or "" if it is see-through."""
    properties = child(shape, "{*}spPr")
    if properties is None:
        if shape.get("filled") in ("f", "false"):
            return ""
        named = shape.get("fillcolor", "white").partition(" ")[0].lstrip("#")
        return UNKNOWN if child(shape, "{*}fill") is not None else _NAMED.get(named, named)
    if child(properties, A + "noFill") is not None:
        return ""
    colour = child(properties, A + "solidFill", "*")
    if colour is None or len(colour):
        return UNKNOWN
    return _NAMED.get(colour.get("val", ""), colour.get("val", UNKNOWN))
