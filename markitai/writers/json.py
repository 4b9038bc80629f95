"""The document as data, for `-f json`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from markitai.document import (
    Block,
    Cell,
    Code,
    Document,
    Heading,
    PageStart,
    Paragraph,
    Picture,
    Row,
    Table,
    Verbatim,
    cell_text,
    child_blocks,
    page_starts,
    plain_text,
    walk_inlines,
)
from markitai.options import Options
from markitai.result import Result, Usage
from markitai.source import Source
from markitai.version import __version__

_LONGEST_REPEATED = 300  # as in Markdown: a merged cell's long text is not multiplied


def document_as_json(
    document: Document,
    result: Result,
    source: Source,
    options: Options,
    *,
    base_markdown: str,
    llm_markdown: str | None,
) -> dict[str, Any]:
    content = _Content(document.blocks, with_pictures=not options.output.text_only)
    usage = result.usage or Usage()
    return {
        "schema_version": "1.0",
        "tool": {"name": "markitai", "version": __version__},
        "source": {
            "kind": "url" if source.url else "file",
            "path": None if source.url else _path(source.path),
            "url": source.url,
            "name": source.name,
            "type": source.format or source.extension,
            "size": source.size,
            "sha256": source.digest(),
        },
        "status": "skipped" if result.skip_reason else "completed",
        "skip_reason": result.skip_reason,
        "title": document.title,
        "properties": document.metadata,
        "markdown": {"base": base_markdown, "llm": llm_markdown},
        "text": "".join(content.text).strip(),
        "pages": list(_pages(document, result, content)),
        "images": content.images,
        "tables": content.tables,
        "notices": [
            {
                "code": notice.code,
                "level": "warning",
                "message": notice.text(options.caller),
                "items": list(map(str, notice.places)),
            }
            for notice in result.notices
        ],
        "usage": usage.as_json()
        | {
            "cost_complete": usage.pricing()["cost_status"] == "complete",
            "models": list(usage.by_model),
        },
        "timings": {"duration_s": round(result.duration_s, 3)},
        "outputs": {
            "markdown": _path(result.markdown_file if llm_markdown is None else result.base_file),
            "llm_markdown": None if llm_markdown is None else _path(result.markdown_file),
            "assets": list(map(str, result.assets)),
            "screenshots": list(map(str, result.screenshots)),
        },
    }


def _path(path: Path | None) -> str | None:
    return str(path) if path else None


def _pages(document: Document, result: Result, content: _Content) -> Iterator[dict[str, Any]]:
    screenshots = {page.number: page.screenshot for page in page_starts(document.blocks)}
    images = defaultdict(list)
    for image in content.images:
        images[image["page"]].append(image["path"])
    offsets = pairwise([*(page.offset for page in result.pages), len(result.markdown)])
    for page, (start, end) in zip(result.pages, offsets, strict=True):
        yield {
            "number": page.number,
            "unit": page.unit,
            "label": page.label or None,
            "text": "".join(content.page_text[page.number]).strip(),
            "markdown": result.markdown[start:end].strip(),
            "images": images[page.number],
            "screenshot": _path(screenshots.get(page.number)),
        }


class _Content:
    """Plain text, pictures and tables, each with the page that it is on."""

    def __init__(self, blocks: Iterable[Block], *, with_pictures: bool) -> None:
        self.text: list[str] = []
        self.page_text: defaultdict[int | None, list[str]] = defaultdict(list)
        self.images: list[dict[str, Any]] = []
        self.tables: list[dict[str, Any]] = []
        self._page: int | None = None
        self._with_pictures = with_pictures
        self._read(blocks)

    def _add(self, text: str) -> None:
        self.text.append(text)
        self.page_text[self._page].append(text)

    def _read(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            if isinstance(block, PageStart):
                self._page = block.number
            elif isinstance(block, Paragraph | Heading):
                for inline in block.inlines:
                    if isinstance(inline, PageStart):
                        self._page = inline.number
                    elif isinstance(inline, Picture):
                        self._picture(inline)
                    else:
                        self._add(plain_text([inline]))
                self._add("\n\n" if plain_text(block.inlines) else "")
            elif isinstance(block, Code):
                for at, line in enumerate(block.text.rstrip("\n").split("\n")):
                    self._turn(block.page_starts.get(at))
                    self._add(line + "\n")
                self._add("\n")
            elif isinstance(block, Table):
                self._table(block)
            elif isinstance(block, Verbatim):
                self._add(block.markdown + "\n\n")
            else:
                for children in child_blocks(block):
                    self._read(children)

    def _turn(self, page: PageStart | None) -> None:
        self._page = page.number if page else self._page

    def _picture(self, picture: Picture) -> None:
        if self._with_pictures:
            self.images.append(
                {
                    "path": _path(picture.path) or picture.url,
                    "alt": picture.alt,
                    "description": picture.description or None,
                    "text": picture.text or None,
                    "page": self._page,
                }
            )

    def _table(self, table: Table) -> None:
        self._turn(table.page_starts.get(0))
        page, grid = self._page, []
        for at, (row, values) in enumerate(_values(table)):
            self._turn(table.page_starts.get(at))
            self._add("\t".join(cell_text(cell).replace("\n", " ") for cell in row) + "\n")
            for cell in row:
                for inline in walk_inlines(cell.blocks) if isinstance(cell, Cell) else ():
                    if isinstance(inline, Picture):
                        self._picture(inline)
            grid.append(values)
        self._add("\n")
        if grid:
            count = max(table.header_rows, 1)
            columns = zip(*grid[:count], strict=False)
            header = [" ".join(dict.fromkeys(filter(None, column))) for column in columns]
            self.tables.append({"page": page, "header": header, "rows": grid[count:]})


def _values(table: Table) -> Iterator[tuple[Row, list[str]]]:
    """A merged cell's value is repeated downwards, and across in the header."""
    width = table.width or max(map(len, table.rows), default=0)
    covered: dict[tuple[int, int], str] = {}
    for at, row in enumerate(table.rows):
        values = [*map(cell_text, row), *[""] * (width - len(row))]
        for column, cell in enumerate(row):
            if isinstance(cell, Cell) and len(values[column]) <= _LONGEST_REPEATED:
                across = min(cell.colspan, width) if at < max(table.header_rows, 1) else 1
                for down in range(min(cell.rowspan, 10_000)):
                    covered |= {(at + down, column + n): values[column] for n in range(across)}
        if covered:
            values = [covered.pop((at, column), value) for column, value in enumerate(values)]
        yield row, values
