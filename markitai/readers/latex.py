"""LaTeX through pylatexenc. Nothing is run or included; maths stays LaTeX."""

import logging
import re
import textwrap
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Any, TypeIs

from pylatexenc import latex2text, latexwalker, macrospec

from markitai.context import Context
from markitai.document import (
    BOLD,
    CODE,
    ITALIC,
    STRIKE,
    SUBSCRIPT,
    SUPERSCRIPT,
    Block,
    Cell,
    Code,
    Document,
    Heading,
    Inline,
    Item,
    ListBlock,
    Math,
    Note,
    NoteRef,
    Paragraph,
    Picture,
    Quote,
    Row,
    Span,
    Table,
    plain_text,
    walk_inlines,
)
from markitai.readers.code import fenced, warn_of_unparsed
from markitai.readers.latex_macros import Expander
from markitai.readers.text import decode, too_deep
from markitai.source import Source

Node = Any  # pylatexenc has no types
Piece = Inline | Block | None  # None ends a paragraph

_SECTIONS = (
    "part",
    "chapter",
    "section",
    "subsection",
    "subsubsection",
    "paragraph",
    "subparagraph",
)
_STYLES = {
    "textbf": BOLD, "emph": ITALIC, "textit": ITALIC, "textsl": ITALIC, "texttt": CODE,
    "sout": STRIKE, "textsuperscript": SUPERSCRIPT, "textsubscript": SUBSCRIPT,
}  # fmt: skip
_SWITCHES = {
    "bf": BOLD,
    "bfseries": BOLD,
    "em": ITALIC,
    "it": ITALIC,
    "itshape": ITALIC,
    "tt": CODE,
}
_REFERENCES = (
    "cite",
    "citep",
    "citet",
    "autocite",
    "parencite",
    "textcite",
    "ref",
    "eqref",
    "autoref",
    "cref",
    "Cref",
    "pageref",
)
_FRONT = ("title", "subtitle", "author", "affil", "institute", "date")
# Macros that print nothing, with their arguments in pylatexenc's notation.
_SILENT = {
    "documentclass": "[{", "usepackage": "[{", "label": "{", "vspace": "*{", "hspace": "*{",
    "setlength": "{{", "setcounter": "{{", "addtocounter": "{{", "pagestyle": "{", "index": "{",
    "thispagestyle": "{", "bibliographystyle": "{", "cline": "{", "cmidrule": "[{", "color": "[{",
    "rowcolor": "[{", "cellcolor": "[{", "addcontentsline": "{{{", "maketitle": "", "today": "",
    "phantom": "{", "rule": "[{{", "hline": "", "newenvironment": "*{[[{{", "newtheorem": "*{[{[",
    "definecolor": "{{{", "hypersetup": "{", "lstset": "{", "xspace": "",
}  # fmt: skip
# Of these, the last argument is the text.
_ARGUMENTS = {
    "href": "{{", "url": "{", "footnote": "[{", "thanks": "{", "caption": "*[{", "item": "[",
    "bibitem": "[{", "includegraphics": "*[{", "multicolumn": "{{{", "multirow": "[{{{",
    "textcolor": "[{{", "resizebox": "*{{{", "scalebox": "{{", "parbox": "[{{",
    "ensuremath": "{", "frametitle": "{", "input": "{", "include": "{",
    "bibliography": "{", **dict.fromkeys(_SECTIONS, "*[{"), **dict.fromkeys(_STYLES, "{"),
    **dict.fromkeys(_REFERENCES, "*[[{"), **dict.fromkeys(_FRONT, "[{"),
}  # fmt: skip
_TABLES = {"tabular": "[{", "tabular*": "{[{", "tabularx": "{[{", "longtable": "[{"}
_LISTS = {"itemize": "[", "enumerate": "[", "description": "[", "thebibliography": "{"}
_BOXES = {
    "minipage": "[{",
    "subfigure": "[{",
    "wrapfigure": "[{{",
    "multicols": "{",
    "column": "{",
    "frame": "[",
}
_MATHS = re.compile(r"(equation|align|alignat|gather|multline|eqnarray|flalign|displaymath)\*?")
_VERBATIM = re.compile(
    r"(?s)\\begin\{(verbatim|Verbatim|lstlisting|minted|comment|tikzpicture)\}(.*?)(?:\\end\{\1\}|\Z)"
)
_ADDRESS = re.compile(r"\\(?:url|href)\{[^{}\s]*\}")
_WORDS = {"\\": "\n", "newline": "\n", "and": ", ", "LaTeX": "LaTeX", "TeX": "TeX"}


@cache
def _grammar() -> Any:
    logging.getLogger("pylatexenc").setLevel(logging.ERROR)  # it logs every fault that it forgives
    grammar = latexwalker.get_default_latex_context_db()
    grammar.add_context_category(
        "markitai",
        prepend=True,
        macros=[macrospec.MacroSpec(*entry) for entry in (_SILENT | _ARGUMENTS).items()],
        environments=[
            macrospec.EnvironmentSpec(*entry) for entry in (_TABLES | _LISTS | _BOXES).items()
        ],
    )
    return grammar


def _parse(text: str) -> list[Node]:
    return list(
        latexwalker.LatexWalker(text, _grammar(), tolerant_parsing=True).get_latex_nodes()[0]
    )


def read(source: Source, context: Context) -> Document:
    text = decode(source, context)
    try:
        return _Reader(text, context).document()
    except RecursionError:
        raise too_deep(source.name, context.options.limits) from None
    # What pylatexenc raises for a macro that lacks its arguments.
    except latexwalker.LatexWalkerError, TypeError, IndexError, AttributeError, ValueError:
        warn_of_unparsed(source, "a macro lacks its arguments", context)
        return fenced(text, "latex")


class _Reader:
    def __init__(self, text: str, context: Context) -> None:
        self._context = context
        self._listings: list[Code | None] = []
        text = _VERBATIM.sub(self._set_aside, text)
        text = _ADDRESS.sub(lambda url: re.sub(r"(?<!\\)%", r"\\%", url[0]), text)
        self._text = text = Expander(len(text), _ARGUMENTS | _SILENT).expand(text)
        self._levels = [name for name in _SECTIONS if re.search(rf"\\{name}\*?[\[{{]", text)]
        self._symbols = latex2text.LatexNodes2Text()
        self._front: dict[str, list[Inline]] = {}
        self._notes: list[Note] = []

    def document(self) -> Document:
        # Parsed apart, so that no trick in the preamble can swallow the body.
        *preamble, body = re.split(r"(?m)^([^%\n]*)\\begin\{document\}", self._text, maxsplit=1)
        self._blocks(_parse("".join(preamble)))  # for the title
        blocks = self._blocks(_parse(re.split(r"(?m)^[ \t]*\\end\{document\}", body)[0]))
        front: list[Block] = [
            Heading(1, inlines) if name == "title" else Paragraph(inlines)
            for name in _FRONT
            if (inlines := self._front.get(name))
        ]
        title = " ".join(plain_text(self._front.get("title", [])).split())
        return Document([*front, *blocks, *self._notes], title)

    def _set_aside(self, match: re.Match[str]) -> str:
        """Text that TeX's own rules do not apply to must not reach the parser."""
        kind, body = match.groups()
        language = "latex" if kind == "tikzpicture" else ""
        if kind in ("Verbatim", "lstlisting", "minted"):
            options, body = re.split(r"\n|\Z", body, maxsplit=1)
            named = re.search(r"language=\{?([\w+]+)|\{([\w+]+)\}\s*$", options)
            language = (named[1] or named[2]).lower() if named else ""
        code = Code(textwrap.dedent(body).strip("\n").rstrip(), language)
        self._listings.append(None if kind == "comment" else code)
        return (
            rf"\begin{{listing {len(self._listings) - 1}}}\end{{listing {len(self._listings) - 1}}}"
        )

    def _blocks(self, nodes: list[Node], style: int = 0) -> list[Block]:
        blocks: list[Block] = []
        for is_inline, pieces in groupby(self._pieces(nodes, style), _is_inline):
            if not is_inline:
                blocks += (piece for piece in pieces if piece and not _is_inline(piece))
            elif inlines := _tidied([piece for piece in pieces if _is_inline(piece)]):
                blocks.append(Paragraph(inlines))
        return blocks

    def _inlines(self, nodes: list[Node], style: int = 0) -> list[Inline]:
        return list(walk_inlines(self._blocks(nodes, style)))

    def _pieces(self, nodes: list[Node], style: int) -> Iterator[Piece]:
        self._context.tick()
        group_end = -1
        for node in filter(None, nodes):
            if isinstance(node, latexwalker.LatexCharsNode):
                for index, words in enumerate(re.split(r"\n[ \t]*\n", node.chars)):
                    yield from [None] * bool(index)
                    yield Span(re.sub(r"\s+", " ", words), style)
            elif isinstance(node, latexwalker.LatexGroupNode):
                if node.len > len("{A}"):  # longer neighbours are an unknown macro's arguments
                    yield from [Span(" ", style)] * (node.pos == group_end)
                    group_end = node.pos + node.len
                yield from self._pieces(node.nodelist, style)
            elif isinstance(node, latexwalker.LatexMathNode):
                latex = node.latex_verbatim().removeprefix(node.delimiters[0])
                math = _math(
                    latex.removesuffix(node.delimiters[1]).strip(), node.displaytype == "display"
                )
                yield Paragraph([math]) if math.display else math
            elif isinstance(node, latexwalker.LatexEnvironmentNode):
                yield None
                yield from self._environment(node)
            elif isinstance(node, latexwalker.LatexSpecialsNode):
                yield Span(
                    " " if node.specials_chars == "~" else self._symbols.node_to_text(node), style
                )
            elif _macro(node) in _SWITCHES:
                style |= _SWITCHES[node.macroname]
            elif _macro(node):
                yield from self._expand(node, style)

    def _expand(self, node: Node, style: int) -> Iterator[Piece]:
        name = node.macroname
        arguments = node.nodeargd.argnlist if node.nodeargd else []
        last = arguments[-1:]
        if name in _SECTIONS:
            level = self._levels.index(name) if name in self._levels else len(self._levels)
            yield Heading(min(level + 1 + ("title" in self._front), 6), self._inlines(last))
        elif name in _FRONT:
            earlier = self._front.setdefault(name, [])
            earlier += [", ", *self._inlines(last)] if earlier else self._inlines(last)
        elif name in ("footnote", "thanks"):
            self._notes.append(note := Note(str(len(self._notes) + 1), []))
            note.blocks = self._blocks(last)
            yield NoteRef(note.key)
        elif name in ("url", "href"):
            address = _source(arguments[0]).replace("\\", "")
            yield Span(
                address if name == "url" else plain_text(self._inlines(last)), style, address
            )
        elif name in _REFERENCES:
            notes = [plain_text(self._inlines([part])) for part in arguments[1:3] if part]
            yield f"[{', '.join(filter(None, [_source(last[0]), *notes]))}]"
        elif name in ("input", "include", "bibliography"):
            message = "Files that the document includes were not read"
            self._context.warn("include_skipped", message, _source(last[0]))
        elif name == "includegraphics":
            yield Picture(url=_source(last[0]))
        elif name == "ensuremath":
            yield Math(_source(last[0]))
        elif name == "verb":
            yield Span(node.nodeargd.verbatim_text, style | CODE)
        elif name == "frametitle":
            yield Heading(min(len(self._levels) + 2, 6), self._inlines(last))
        elif name in ("caption", "par"):
            yield from (None, *self._pieces(last, style), None)
        elif name in _ARGUMENTS:
            yield from self._pieces(last, style | _STYLES.get(name, 0))
        elif name not in _SILENT:
            symbol = _WORDS.get(name) or self._symbols.node_to_text(node)
            yield from [Span(symbol, style)] if symbol else self._pieces(last, style)
            if symbol.isalpha() and len(symbol) > 1 and node.macro_post_space:
                yield Span(" ", style)

    def _environment(self, node: Node) -> list[Block]:
        name = node.environmentname
        if name.startswith("listing "):
            return [code] if (code := self._listings[int(name.split()[1])]) else []
        if _MATHS.fullmatch(name):
            latex = node.latex_verbatim()
            if name.startswith(("equation", "displaymath")):
                latex = latex.partition("}")[2].rpartition("\\end")[0]
            return [Paragraph([_math(latex, True)])]
        if name in _TABLES:
            rows = [
                row
                for nodes in _split(node.nodelist, "\\", "tabularnewline")
                if (row := self._row(nodes))
            ]
            return [Table(rows)] if rows else []
        if name in _LISTS:
            opening, *entries = _split(node.nodelist, "item", "bibitem", keep=True)
            items = [self._item(entry) for entry in entries]
            listed = [ListBlock(items, 1 if name == "enumerate" else None)] if items else []
            return [*self._blocks(opening), *listed]
        blocks = self._blocks(node.nodelist)
        if name in ("quote", "quotation", "verse"):
            return [Quote(blocks)]
        if name in (
            "abstract",
            "theorem",
            "lemma",
            "proof",
            "definition",
            "corollary",
            "proposition",
        ):
            given = node.nodeargd.argnlist if node.nodeargd else []
            remark = plain_text(self._inlines(given))
            label = name.title() + (f" ({remark})" if remark else "")
            return [Paragraph([Span(label, BOLD)]), *blocks]
        return blocks

    def _item(self, nodes: list[Node]) -> Item:
        label = self._inlines(nodes[0].nodeargd.argnlist[-1:], BOLD)
        blocks = self._blocks(nodes[1:])
        if label and blocks and isinstance(blocks[0], Paragraph):
            blocks[0].inlines[:0] = [*label, " "]
        elif label:
            blocks.insert(0, Paragraph(label))
        return Item(blocks)

    def _row(self, nodes: list[Node]) -> Row:
        cells: list[str | Cell] = []
        for content in _split(nodes, "&"):
            across = next((node for node in content if _macro(node) == "multicolumn"), None)
            count = _source(across.nodeargd.argnlist[0]) if across else ""
            span = int(count) if re.fullmatch(r"[1-9]\d?", count) else 1
            blocks = self._blocks(content)
            cells += [Cell(blocks, colspan=span) if blocks else "", *[""] * (span - 1)]
        return cells if any(cells) else []


def _math(latex: str, display: bool) -> Math:
    """Without comments, blank lines and the commands that maths renderers lack."""
    latex = re.sub(r"(?<!\\)%.*|\\label\{[^{}]*\}|\\(?:ensuremath|xspace)\b", "", latex)
    return Math(re.sub(r"\n\s*\n", "\n", latex.strip()), display)


def _macro(node: Node) -> str:
    return getattr(node, "macroname", "")


def _source(argument: Node) -> str:
    return str(argument.latex_verbatim()).removeprefix("{").removesuffix("}").strip()


def _split(nodes: list[Node], *marks: str, keep: bool = False) -> list[list[Node]]:
    parts: list[list[Node]] = [[]]
    for node in nodes:
        if (_macro(node) or getattr(node, "specials_chars", "")) in marks and (_macro(node) != "&"):
            parts.append([node] if keep else [])
        else:
            parts[-1].append(node)
    return parts


def _is_inline(piece: Piece) -> TypeIs[Inline]:
    return isinstance(piece, Inline.__value__)


def _tidied(pieces: list[Inline]) -> list[Inline]:
    """As TeX sets it: no space at either end, after a space or before a comma."""
    inlines: list[Inline] = []
    for piece in pieces:
        last = inlines[-1] if inlines else Span(" ")
        if isinstance(piece, Span) and isinstance(last, Span):
            if piece.text.startswith(", ") and inlines:
                last.text = last.text.rstrip(" ")
            elif last.text.endswith((" ", "\n")):
                piece.text = piece.text.lstrip(" " if inlines else " \n")
        if not isinstance(piece, Span) or piece.text:
            inlines.append(piece)
    while inlines and isinstance(inlines[-1], Span) and not inlines[-1].text.strip():
        inlines.pop()
    return inlines
