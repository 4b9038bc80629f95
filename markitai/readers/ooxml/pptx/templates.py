"""What a slide inherits from its layout and master."""

from functools import cached_property
from typing import NamedTuple

from markitai.readers.ooxml.colours import FILLS, Palette
from markitai.readers.ooxml.names import A, P, attribute, child, children, integer
from markitai.readers.ooxml.package import Element, Package
from markitai.readers.ooxml.slides import Box
from markitai.readers.ooxml.visibility import WHITE

TITLES = ("title", "ctrTitle")
FURNITURE = ("dt", "ftr", "hdr", "sldNum", "sldImg")


class Placeholder(NamedTuple):
    kind: str
    key: str


class Inheritance(NamedTuple):
    shapes: list[Element]  # the master's, then the layout's
    list_styles: list[Element]
    box: Box | None


def placeholder_of(shape: Element) -> Placeholder | None:
    mark = child(shape[0], P + "nvPr", P + "ph") if len(shape) else None
    return None if mark is None else Placeholder(mark.get("type", "obj"), mark.get("idx", "0"))


def transform_of(shape: Element) -> Element | None:
    for element in children(shape)[1:3]:
        if element.tag == P + "xfrm":
            return element
        if len(element) and element[0].tag == A + "xfrm":
            return element[0]
    return None


def box_of(transform: Element | None, first: int = 0) -> Box | None:
    """A group's transform has a second box, for its children's coordinates, at 2."""
    if transform is None or len(transform) < first + 2:
        return None
    offset, extent = transform[first], transform[first + 1]
    left, top, width, height = (
        max(-(2**50), min(integer(value), 2**50))
        for value in (offset.get("x"), offset.get("y"), extent.get("cx"), extent.get("cy"))
    )
    if not first and 45 < integer(transform.get("rot")) // 60_000 % 180 < 135:
        shift = (width - height) // 2
        left, top, width, height = left + shift, top - shift, height, width
    return Box(left, top, left + width, top + height)


def own_fill(shape: Element) -> Element | None:
    """Its fill, or its style's reference to one."""
    properties = child(shape, "{*}spPr")
    fill = None if properties is None else next(properties.iterchildren(*FILLS), None)
    if fill is not None:
        return fill
    reference = child(shape, "{*}style", A + "fillRef")
    return reference if attribute(reference, "idx", "0") != "0" else None


class Template:
    """A layout or a master. It is parsed only if a slide needs something from it."""

    def __init__(self, package: Package, part: str, master: Template | None) -> None:
        self.package, self.part, self.master = package, part, master
        self._inheritances: dict[Placeholder, Inheritance] = {}

    @cached_property
    def root(self) -> Element | None:
        return self.package.optional_xml(self.part)

    @cached_property
    def placeholders(self) -> list[tuple[Placeholder, Element]]:
        shapes = () if self.root is None else self.root.iter(P + "sp")
        return [(mark, shape) for shape in shapes if (mark := placeholder_of(shape))]

    @cached_property
    def palette(self) -> Palette:
        master = self.master or self
        roles = child(self.root, P + "clrMapOvr", A + "overrideClrMapping")
        if roles is None and self.master:
            return master.palette
        return Palette(
            self.package, master.part, child(self.root, P + "clrMap") if roles is None else roles
        )

    def inheritance(self, mark: Placeholder) -> Inheritance:
        if mark not in self._inheritances:
            self._inheritances[mark] = self._inherit(mark)
        return self._inheritances[mark]

    def background(self, slide: Element, palette: Palette) -> str | None:
        for root in (slide, self.root, self.master.root if self.master else None):
            if (found := child(root, P + "cSld", P + "bg", "*")) is None:
                continue
            if found.tag == P + "bgRef":  # a theme's first background is plain, the others are not
                return palette.colour(found) if found.get("idx") == "1001" else None
            return palette.fill(found[0]) if len(found) else None
        return palette.named("bg1") or WHITE

    def _inherit(self, mark: Placeholder) -> Inheritance:
        family = _family(mark.kind)
        alike = [entry for entry in self.placeholders if _family(entry[0].kind) == family]
        same = [entry for entry in alike if entry[0].key == mark.key]
        matches = same or [
            entry for entry in alike if entry[0].kind == mark.kind or not self.master
        ]
        if self.master:
            above = self.master.inheritance(matches[0][0] if matches else mark)
        else:
            name = {"title": "titleStyle", "body": "bodyStyle"}.get(family, "otherStyle")
            style = child(self.root, P + "txStyles", P + name)
            above = Inheritance([], [] if style is None else [style], None)
        if not matches:
            return above
        shape = matches[0][1]
        style = child(shape, P + "txBody", A + "lstStyle")
        return Inheritance(
            [*above.shapes, shape],
            above.list_styles if style is None else [*above.list_styles, style],
            box_of(transform_of(shape)) or above.box,
        )


def _family(kind: str) -> str:
    return "title" if kind in TITLES else kind if kind in FURNITURE else "body"
