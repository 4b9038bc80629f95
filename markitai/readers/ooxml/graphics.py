"""Pictures, charts and SmartArt, which all three formats hold in the same way."""

from dataclasses import replace

from markitai.document import Block, Math, Paragraph, Picture
from markitai.readers.ooxml.names import A, R, local_name
from markitai.readers.ooxml.package import Element, Package

_GENERATED_ALT_NOTES = ("Description automatically generated", "AI-generated content may be")


class Graphics:
    def __init__(self, package: Package) -> None:
        self.package = package
        self._stored: dict[str, Picture | None] = {}

    def picture(self, part: str, reference: Element, alt: str = "") -> Picture | None:
        """`reference` is a DrawingML `blip` or a VML `imagedata`."""
        package, options = self.package, self.package.context.options
        if options.output.text_only and not options.ocr.enabled:
            return None
        key = reference.get(R + "embed") or reference.get(R + "id") or reference.get(R + "link")
        name = package.target(part, key)
        if name is None:
            address = package.address(part, key) or ""
            if address.startswith(("http://", "https://")):
                return Picture(url=address, alt=alt)
            if address:
                package.context.warn(
                    "picture_skipped", "A picture kept in another file was left out"
                )
            return None
        if name not in self._stored:
            data = package.optional(name)
            self._stored[name] = package.context.picture(data) if data else None
        stored = self._stored[name]
        return stored and replace(stored, alt=alt)

    def framed(self, part: str, graphic_data: Element) -> list[Block]:
        """The chart or SmartArt that a `graphicData` refers to."""
        for reference in graphic_data:
            kind = local_name(reference)
            if kind == "chart" and (name := self.package.target(part, reference.get(R + "id"))):
                from markitai.readers.ooxml.charts import chart_blocks

                return chart_blocks(self.package, name)
            if kind == "relIds" and (name := self.package.target(part, reference.get(R + "dm"))):
                from markitai.readers.ooxml.smartart import smartart_blocks

                return smartart_blocks(self.package, name)
        return []

    def equation(self, part: str, holder: Element) -> Math | None:
        """One made with Equation Editor, which documents from before 2007 keep as an object."""
        for embedded in holder.iter("{*}OLEObject", "{*}oleObj"):
            if (embedded.get("ProgID") or embedded.get("progId", "")).startswith("Equation."):
                from markitai.readers.office.embedded import object_equation

                stored = self.package.optional(self.package.target(part, embedded.get(R + "id")))
                return object_equation(stored) if stored else None
        return None


def alt_text(properties: Element | None) -> str:
    if properties is None:
        return ""
    text = properties.get("descr") or properties.get("title") or properties.get("alt") or ""
    for note in _GENERATED_ALT_NOTES:
        text = text.partition(note)[0]
    # Some programs store the path that the picture came from.
    return "" if text[1:3] == ":\\" else " ".join(text.split())


def plain_lines(body: Element) -> list[str]:
    """The paragraphs of DrawingML text, without their formatting."""
    lines = (
        "".join(piece.text or " " * (piece.tag != A + "t") for piece in p.iter(A + "t", A + "br"))
        for p in body.iter(A + "p")
    )
    return [line.strip() for line in lines if line.strip()]


def plain_paragraphs(body: Element) -> list[Block]:
    return [Paragraph([line]) for line in plain_lines(body)]
