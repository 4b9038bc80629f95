"""Whether artwork may lie behind text that has the page's colour, as on a cover.

Pages are not laid out here, so this errs towards keeping the text.
"""

from markitai.readers.ooxml.docx.drawings import shape_fill
from markitai.readers.ooxml.docx.styles import shading_colour
from markitai.readers.ooxml.names import TRUE, W, attribute, child, integer, local_name
from markitai.readers.ooxml.package import Element, Package
from markitai.readers.ooxml.visibility import WHITE

_VML_SHAPES = [
    "{urn:schemas-microsoft-com:vml}" + name for name in ("shape", "rect", "roundrect", "oval")
]
_REACH = 30  # paragraphs, about a page
_TALL = 2_000_000  # EMU; a header's picture this tall reaches under the text


class Backdrops:
    def __init__(self, package: Package, main: str, body: Element) -> None:
        headers = map(package.optional_xml, package.related(main, "header"))
        self._on_every_page = any(
            integer(attribute(child(anchor, "{*}extent"), "cy")) > _TALL and _has_artwork(anchor)
            for header in headers
            if header is not None
            for anchor in header.iter("{*}anchor")
        )
        self._body = body
        self._artwork: dict[Element, bool] = {}
        holders = {
            paragraph
            for shape in body.iter("{*}anchor", *_VML_SHAPES)
            if shape.get("behindDoc") in TRUE or "z-index:-" in shape.get("style", "")
            if _has_artwork(shape)
            for paragraph in shape.iterancestors(W + "p")
        }
        paragraphs = list(body.iter(W + "p")) if holders else []
        self._covered = {
            near
            for position, paragraph in enumerate(paragraphs)
            if paragraph in holders
            for near in paragraphs[max(0, position - _REACH) : position + _REACH]
        }

    def may_be_behind(self, run: Element) -> bool:
        ancestors = list(run.iterancestors())
        if self._on_every_page or not self._covered.isdisjoint(ancestors):
            return True
        part = ancestors[-1]
        # A text box or a header can lie on any artwork of its part.
        if part is self._body and not any(box.tag == W + "txbxContent" for box in ancestors):
            return False
        if part not in self._artwork:
            self._artwork[part] = _has_artwork(part)
        return self._artwork[part]


def _has_artwork(root: Element) -> bool:
    for element in root.iter("{*}blip", "{*}imagedata", "{*}wsp", W + "shd", *_VML_SHAPES):
        name = local_name(element)
        colour = shading_colour(element) if name == "shd" else shape_fill(element)
        if name in ("blip", "imagedata") or colour not in ("", WHITE):
            return True
    return False
