"""Fields (ECMA-376 17.16): an instruction, then the result that Word last showed for it."""

import re
from dataclasses import dataclass
from itertools import pairwise

from markitai.readers.ooxml.symbols import drawn_text

_ARGUMENT = re.compile(r'"([^"]*)"?|(\S+)')
_PAGE_NUMBERS = ("PAGE", "NUMPAGES", "SECTIONPAGES")
_DEEPEST = 64
_LONGEST_EQUATION = 1000  # characters


@dataclass(slots=True)
class _Field:
    form_value: str  # what a form's check box or drop-down list shows
    instruction: str = ""
    kind: str = ""  # known once the instruction ends
    link: str | None = None
    is_dropped: bool = False


class Fields:
    """The fields that are open at one place in the text. They nest, and span paragraphs."""

    def __init__(self, *, drops_page_numbers: bool) -> None:
        self.link: str | None = None
        self.hides_text = False
        self.dropped_page_number = False
        self._open: list[_Field] = []
        self._drops_page_numbers = drops_page_numbers

    def instruct(self, text: str) -> None:
        if self._open and not self._open[-1].kind:
            self._open[-1].instruction += text

    def mark(self, kind: str | None, form_value: str = "") -> str:
        """Take a "begin", "separate" or "end", and give any text that the field draws itself."""
        drawn = ""
        if kind == "begin":
            self._open = [*self._open[-_DEEPEST:], _Field(form_value)]
        elif self._open:
            if not self._open[-1].kind:
                drawn = self._interpret(self._open[-1])
            if kind == "end":
                self._open.pop()
        self.link = next((field.link for field in reversed(self._open) if field.link), None)
        # The result of a field inside an instruction is part of that instruction.
        self.hides_text = any(field.is_dropped for field in self._open) or not all(
            field.kind for field in self._open[:-1]
        )
        return drawn

    def _interpret(self, field: _Field) -> str:
        kind, *arguments = [
            quoted or bare for quoted, bare in _ARGUMENT.findall(field.instruction)
        ] or [""]
        field.kind = kind = kind.upper() or "?"
        first = arguments[0] if arguments else ""
        if kind == "HYPERLINK":
            address, anchor = _address(arguments), _switch(arguments, r"\l")
            field.link = f"{address}#{anchor}" if anchor else address
        elif kind == "REF" and r"\h" in arguments:
            field.link = f"#{first}"
        elif kind == "PAGEREF":  # the Markdown has no pages to look up
            field.is_dropped = any(outer.kind == "TOC" for outer in self._open)
        elif kind in _PAGE_NUMBERS and self._drops_page_numbers:
            field.is_dropped = self.dropped_page_number = True
        elif kind in ("MACROBUTTON", "GOTOBUTTON"):
            return " ".join(arguments[1:])
        elif kind == "EQ":
            field.is_dropped = True
            return _typeset(field.instruction.strip()[2:])
        elif kind == "SYMBOL" and re.fullmatch("[0-9]{2,4}", first):
            return drawn_text(chr(int(first)), _switch(arguments, r"\f"))
        elif kind in ("FORMCHECKBOX", "FORMDROPDOWN"):
            field.is_dropped = bool(field.form_value)
            return field.form_value
        return ""


def _typeset(commands: str) -> str:
    """An EQ field has no result. It draws fractions, roots, and the readings of East Asian text."""
    text = re.sub(r'\\\*\s*(?:"[^"]*"|\S+)', "", commands[:_LONGEST_EQUATION])
    # Escaped separators are set aside as private characters, and put back at the end.
    text = re.sub(r"\\([(),;\\])", lambda sign: chr(0xE000 + ord(sign[1])), text)
    replaced = 1
    while replaced:
        text, replaced = re.subn(
            r"((?:\\[a-zA-Z]+ ?-?\d* ?|\\[][{}|])*+)\(([^()]*)\)", _typeset_command, text
        )
    return text.translate({0xE000 + ord(sign): sign for sign in "(),;\\"}).strip()


def _typeset_command(command: re.Match[str]) -> str:
    def enclosed(text: str) -> str:
        return f"\ue028{text}\ue029"

    name, parts = command[1][1:2].lower(), re.split("[,;]", command[2])
    if name == "o" and len(parts) > 1:  # the first is drawn over the second
        return parts[1] + (enclosed(parts[0]) if parts[0].strip().isalpha() else "")
    if name in ("f", "r"):
        terms = [
            part if part.isalnum() else enclosed(part) for part in map(str.strip, parts) if part
        ]
        return "/".join(terms) if name == "f" else "".join([*terms[:-1], "√", *terms[-1:]])
    return enclosed(command[2].replace(",", "\ue02c")) if name in ("", "b") else " ".join(parts)


def _address(arguments: list[str]) -> str:
    """Switches may come before it, and three of them take a value."""
    for before, argument in pairwise(["", *arguments]):
        if before not in (r"\l", r"\o", r"\t") and not re.fullmatch(r"\\\w", argument):
            return argument.replace("\\\\", "\\")
    return ""


def _switch(arguments: list[str], name: str) -> str:
    return arguments[arguments.index(name) + 1] if name in arguments[:-1] else ""
