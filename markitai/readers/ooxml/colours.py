"""DrawingML colours as six hex digits. None stands for anything that is not one known colour."""

from markitai.readers.ooxml.names import A, attribute, child, integer, local_name
from markitai.readers.ooxml.package import Element, Package
from markitai.readers.ooxml.visibility import BLACK, WHITE

TRANSPARENT = ""
FILLS = tuple(
    A + name for name in ("noFill", "solidFill", "gradFill", "blipFill", "pattFill", "grpFill")
)
_USUAL_ROLES = {"bg1": "lt1", "tx1": "dk1", "bg2": "lt2", "tx2": "dk2"}
_FAINTEST = 3000  # opacity, in thousandths of a percent


class Palette:
    """The theme of one part, read when a colour first needs it."""

    def __init__(self, package: Package, part: str, roles: Element | None = None) -> None:
        self._package, self._part = package, part
        self._roles = _USUAL_ROLES if roles is None else {str(k): str(v) for k, v in roles.items()}
        self._scheme: dict[str, str | None] | None = None

    def named(self, role: str) -> str | None:
        if self._scheme is None:
            self._scheme = {}
            theme = self._package.related_xml(self._part, "theme")
            scheme = child(theme, A + "themeElements", A + "clrScheme")
            if scheme is not None:
                self._scheme = {local_name(entry): self.colour(entry) for entry in scheme}
            else:
                self._scheme = {"lt1": WHITE, "dk1": BLACK}
        return self._scheme.get(self._roles.get(role, role))

    def fill(self, fill: Element) -> str | None:
        if fill.tag == A + "noFill":
            return TRANSPARENT
        return self.colour(fill) if fill.tag == A + "solidFill" else None

    def colour(self, holder: Element) -> str | None:
        if not len(holder):
            return None
        colour = holder[0]
        if len(colour):  # made lighter, darker or translucent
            opacity = attribute(child(colour, A + "alpha"), "val")
            return TRANSPARENT if opacity == "0%" or integer(opacity, 10**5) < _FAINTEST else None
        value = colour.get("lastClr") or colour.get("val", "")
        if colour.tag == A + "schemeClr":
            return self.named(value)
        return {"white": WHITE, "black": BLACK}.get(value, value or None)
