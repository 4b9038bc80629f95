"""What all the text of one Word document shares."""

from functools import cached_property
from typing import TYPE_CHECKING

from markitai.document import CODE, Heading, Span
from markitai.readers.ooxml.docx.folding import parse_folded
from markitai.readers.ooxml.docx.numbering import Numbering
from markitai.readers.ooxml.docx.styles import UNKNOWN, Styles
from markitai.readers.ooxml.graphics import Graphics
from markitai.readers.ooxml.names import W, attribute, child
from markitai.readers.ooxml.package import Element, Package
from markitai.readers.ooxml.visibility import WHITE

if TYPE_CHECKING:
    from markitai.readers.ooxml.docx.backdrops import Backdrops


class Parts:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.main = package.main_part("word/document.xml")
        self.root, folded = parse_folded(package, self.main)
        self.styles = Styles(
            package.related_xml(self.main, "styles", without=b"w:latentStyles"), folded
        )
        self.graphics = Graphics(package)
        self.cited_notes: dict[tuple[str, str], str] = {}  # kind and id to label
        self.bookmarks: dict[str, Heading] = {}
        self.inner_links: list[Span] = []
        self.titles: list[Heading] = []
        self.has_headings = False
        self._notes: dict[str, tuple[str, dict[str | None, Element]]] = {}

    @cached_property
    def numbering(self) -> Numbering:
        return Numbering(self.package, self.main, self.styles)

    @cached_property
    def settings(self) -> Element | None:
        return self.package.related_xml(self.main, "settings")

    def notes(self, kind: str) -> tuple[str, dict[str | None, Element]]:
        """The part that has each "footnote", "endnote" or "comment", and those by id."""
        if kind not in self._notes:
            part = next(iter(self.package.related(self.main, f"{kind}s")), "")
            root = self.package.optional_xml(part)
            self._notes[kind] = part, {} if root is None else {n.get(W + "id"): n for n in root}
        return self._notes[kind]

    @cached_property
    def page_colour(self) -> str:
        background = child(self.root, W + "background")
        if background is not None and len(background):
            return UNKNOWN
        return attribute(background, W + "color", WHITE).replace("auto", WHITE)

    @cached_property
    def is_typewritten(self) -> bool:
        """Most of it is monospaced, so that font does not mark code."""
        typed = total = 0
        for run in self.root.iter(W + "r"):
            length = len(run[-1].text or "") if len(run) else 0
            total += length
            if (properties := child(run, W + "rPr")) is not None:
                typed += (
                    length
                    if self.styles.run_look(properties, self.styles.normal.look)[0] & CODE
                    else 0
                )
            if total > 20_000:
                break
        return total > 1000 and typed > 0.9 * total

    @cached_property
    def backdrops(self) -> Backdrops:
        from markitai.readers.ooxml.docx.backdrops import Backdrops

        return Backdrops(self.package, self.main, self.root)

    def paragraph_number(self, run: Element) -> int:
        return self._paragraph_numbers.get(next(run.iterancestors(W + "p"), run), 0)

    @cached_property
    def _paragraph_numbers(self) -> dict[Element, int]:
        return {paragraph: number for number, paragraph in enumerate(self.root.iter(W + "p"), 1)}
