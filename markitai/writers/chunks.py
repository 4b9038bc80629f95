"""A document as chunks for retrieval: Markdown cut at headings, then blocks, rows and sentences."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from markitai.document import (
    Aside,
    Block,
    Code,
    Document,
    Heading,
    ListBlock,
    Note,
    PageStart,
    Quote,
    Table,
    Verbatim,
    plain_text,
)
from markitai.options import Options
from markitai.writers.markdown import MarkdownWriter
from markitai.writers.tokens import estimate_tokens

_VERSION = 1
_SMALLEST = 16  # tokens
_PAGE = "\0"  # the Markdown writer's mark of a page start
# Where text may be cut, best first. Nothing is consumed, so the parts add up to the whole.
_CUTS = [
    re.compile(cut)
    for cut in (r"(?<=\n)(?=\S)", r"(?<=\n)", r"(?<=[.!?] )|(?<=[。！？])", r"(?<= )(?! )")
]


class _Atom(NamedTuple):
    """Text that stays together."""

    text: str
    gap: str = "\n\n"  # before it, within a chunk
    opening: str = ""  # before it, if it starts a chunk: a table's header, a code fence
    closing: str = ""  # after it, if it ends a chunk
    heading: tuple[int, str] | None = None
    cut: bool = False  # a slide or sheet starts here


@dataclass(slots=True)
class _Chunk:
    parts: list[str] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    pages: dict[int, None] = field(default_factory=dict)
    tokens: int = 0
    closing: str = ""
    has_body: bool = False


def chunk_lines(
    document: Document, options: Options, *, source: str, folder: Path | None
) -> Iterator[str]:
    """One JSON object for each chunk. An id depends on the chunk alone, not on its position."""
    cutter = _Cutter(document.blocks, options, folder)
    seen: Counter[bytes] = Counter()
    for chunk in _pack(cutter):
        text = ("".join(chunk.parts) + chunk.closing).strip("\n").rstrip()
        identity = sha256(json.dumps([source, chunk.headings, text]).encode()).digest()
        seen[identity] += 1
        line = {
            "version": _VERSION,
            "id": sha256(identity + b"%d" % seen[identity]).hexdigest()[:24],
            "text": text,
            "headings": chunk.headings,
            "pages": list(chunk.pages),
            "source": source,
            "tokens": estimate_tokens(text),
        }
        # Some readers of JSON Lines split at these too.
        encoded = json.dumps(line, ensure_ascii=False)
        yield re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", encoded)


def _pack(cutter: _Cutter) -> Iterator[_Chunk]:
    chunk = _Chunk()
    path: list[tuple[int, str]] = []
    page = None
    for atom in cutter.atoms():
        text = atom.text.replace(_PAGE, "")
        tokens = estimate_tokens(atom.gap + text)
        full = chunk.tokens + tokens + estimate_tokens(atom.closing) > cutter.size
        if chunk.parts and (full or atom.cut or (atom.heading and chunk.has_body)):
            yield chunk
            chunk = _Chunk()
        for at, part in enumerate(atom.text.split(_PAGE)):
            page = cutter.next_page() if at else page
            if page is not None and part.strip():
                chunk.pages[page] = None
        if not text.strip() and not (chunk.parts and atom.gap != "\n\n"):
            continue
        if atom.heading:
            path = [*(above for above in path if above[0] < atom.heading[0]), atom.heading]
        chunk.tokens += tokens if chunk.parts else estimate_tokens(atom.opening + text)
        chunk.parts += (atom.gap if chunk.parts else atom.opening, text)
        chunk.headings, chunk.closing = [title for _, title in path], atom.closing
        chunk.has_body |= not atom.heading
    if chunk.parts:
        yield chunk


class _Cutter(MarkdownWriter):
    """Writes block by block, with the whole document's links and notes, and no page comments."""

    def __init__(self, blocks: Sequence[Block], options: Options, folder: Path | None) -> None:
        super().__init__(blocks, options, folder)
        self.size = max(options.output.chunk_tokens, _SMALLEST)

    def _marker(self, page: PageStart) -> str:
        return ""

    def next_page(self) -> int:
        return self._unmeasured.popleft().number

    def atoms(self) -> Iterator[_Atom]:
        for block in self._blocks:
            yield from self._atoms(block)

    def _atoms(self, block: Block) -> Iterator[_Atom]:
        if isinstance(block, Table):
            pieces = self._sequence([block])
            yield from self._rows(line for piece in pieces for line in piece.split("\n") if line)
            return
        text = self._nested([block])
        if isinstance(block, PageStart):
            yield _Atom(text, cut=block.unit != "page")
        elif isinstance(block, Verbatim):
            yield from self._typed(text)
        elif isinstance(block, Heading) and estimate_tokens(text) <= self.size:
            title = " ".join(plain_text(block.inlines).split())
            yield _Atom(text, heading=(block.level, title) if title else None)
        elif estimate_tokens(text) <= self.size:
            yield _Atom(text)
        elif isinstance(block, Code):
            yield from self._fenced(text)
        elif len(parts := _parts(block)) > 1:
            self._unmeasured.clear()  # the parts will announce those pages again
            for at, part in enumerate(parts):
                for atom in self._atoms(part):
                    tight = at and isinstance(part, ListBlock) and atom.gap == "\n\n"
                    yield atom._replace(gap="\n") if tight else atom
        else:
            yield from self._prose(text)

    def _prose(self, text: str) -> Iterator[_Atom]:
        for at, part in enumerate(_split(text, self.size)):
            yield _Atom(part, gap="" if at else "\n\n")

    def _rows(self, lines: Iterator[str]) -> Iterator[_Atom]:
        header = "\n".join(islice(lines, 2))
        opening = header.replace(_PAGE, "") + "\n"
        room = max(self.size - estimate_tokens(opening), self.size // 2)
        first = True
        for line in lines:
            # Only a row that no chunk could hold is cut.
            parts = [line] if estimate_tokens(line) <= self.size else list(_split(line, room))
            for at, part in enumerate(parts):
                yield _Atom(f"{header}\n{part}") if first else _Atom(part, "\n"[at:], opening)
                first = False
        if first:
            yield _Atom(header)

    def _fenced(self, text: str) -> Iterator[_Atom]:
        first, *lines = text.split("\n")
        fence = re.match(r"\s*(`+|~+)", first)
        if not fence or len(lines) < 2:
            yield from self._prose(text)
            return
        opening, closing = f"{first}\n", f"\n{fence[1]}"
        room = max(self.size - estimate_tokens(opening + closing) - 2, self.size // 2)
        lines = lines[:-1] if lines[-1].strip().startswith(fence[1]) else lines
        parts = [("\n"[at:], part) for line in lines for at, part in enumerate(_split(line, room))]
        atoms = [_Atom(part, gap, opening, closing) for gap, part in parts]
        atoms[0] = _Atom(opening + atoms[0].text, closing=closing)
        atoms[-1] = atoms[-1]._replace(text=atoms[-1].text + closing, closing="")
        yield from atoms

    def _typed(self, markdown: str) -> Iterator[_Atom]:
        """Markdown that was the input is cut between its own blocks."""
        from markdown_it import MarkdownIt

        tokens = MarkdownIt("commonmark").enable("table").disable("inline").parse(markdown)
        lines = markdown.split("\n")
        tops = [(at, t, t.map) for at, t in enumerate(tokens) if t.level == 0 and t.map]
        done = 0
        for at, token, (start, end) in tops:
            yield from self._prose("\n".join(lines[done:start]).strip("\n"))  # link definitions
            text, done = "\n".join(lines[start:end]).strip("\n"), end
            if token.type == "table_open":
                yield from self._rows(iter(text.split("\n")))
            elif estimate_tokens(text) > self.size:
                yield from self._fenced(text) if token.type == "fence" else self._prose(text)
            elif token.type == "heading_open":
                yield _Atom(text, heading=(int(token.tag[1]), tokens[at + 1].content))
            else:
                yield _Atom(text)
        yield from self._prose("\n".join(lines[done:]).strip("\n"))


def _parts(block: Block) -> list[Block]:
    """A container as smaller blocks. What follows its first child stands on its own."""
    if isinstance(block, ListBlock) and len(block.items) > 1:
        return [
            ListBlock([item], None if block.start is None else block.start + at)
            for at, item in enumerate(block.items)
        ]
    if isinstance(block, ListBlock) and block.items:
        item = block.items[0]
        return [replace(block, items=[replace(item, blocks=item.blocks[:1])]), *item.blocks[1:]]
    if isinstance(block, Quote | Aside | Note):
        keep = 0 if any(isinstance(first, Table | Code) for first in block.blocks[:1]) else 1
        return [replace(block, blocks=block.blocks[:keep]), *block.blocks[keep:]]
    return [block]


def _split(text: str, size: int, level: int = 0) -> Iterable[str]:
    if estimate_tokens(text) < size:
        return [text]
    if level == len(_CUTS):
        step = size * 3 if text.isascii() else size // 2
        return (text[at : at + step] for at in range(0, len(text), step))
    parts = filter(None, _CUTS[level].split(text))
    return chain.from_iterable(_split(part, size, level + 1) for part in parts)
