"""Read a document's text in bounded parts, which add up to the whole."""

import json
import re
from collections.abc import Iterator
from typing import Any

from markitai.context import parse_pages
from markitai.errors import MarkitaiError, nearest
from markitai.library.budget import Budget, Reply, as_json, cursor_for, read_cursor
from markitai.library.stored import Code, Page, Stored
from markitai.library.structure import closes
from markitai.limits import Limits

type Span = tuple[int, int]

_MOST_SPANS = 200  # a cursor lists those that remain
_PAGE_STARTS_SHOWN = 60
_WARNINGS_SHOWN = 5
_LANGUAGE_ALIASES = {
    alias: names.split()[0]
    for names in (
        "python py python3",
        "javascript js",
        "typescript ts",
        "bash sh shell zsh",
        "yaml yml",
        "markdown md",
        "cpp c++",
        "csharp c# cs",
        "ruby rb",
        "rust rs",
        "go golang",
    )
    for alias in names.split()
}


def read(
    document: Stored,
    budget: Budget,
    pages: str | None = None,
    lines: str | None = None,
    cursor: str | None = None,
) -> Reply:
    if pages and lines:
        raise MarkitaiError("INVALID_ARGUMENT", "pages and lines were both given.", "Pass one.")
    if cursor:
        return read_spans(document, cursor_spans(document, cursor), budget)
    if pages:
        spans = _joined([(page.start, page.end) for page in chosen_pages(document, pages)])
    else:
        spans = _line_spans(document, lines) if lines else [(document.body, document.length)]
    return read_spans(document, spans, budget) | totals(document)


def totals(document: Stored) -> Reply:
    reply: Reply = {"total_chars": document.length - document.body, "total_lines": document.lines}
    if document.facts["page_count"]:
        reply["page_count"] = document.facts["page_count"]
    return reply | warnings_of(document)


def warnings_of(document: Stored) -> Reply:
    warnings = [warning[:400] for warning in document.facts.get("warnings", ())]
    if len(warnings) > _WARNINGS_SHOWN:
        warnings[_WARNINGS_SHOWN:] = [f"And {len(warnings) - _WARNINGS_SHOWN} more warnings."]
    return {"warnings": warnings} if warnings else {}


def cursor_spans(document: Stored, cursor: str) -> list[Span]:
    numbers = [min(number, document.length) for number in read_cursor(cursor, document.length)]
    return [
        (start, max(start, end)) for start, end in zip(numbers[::2], numbers[1::2], strict=True)
    ]


def read_spans(document: Stored, spans: list[Span], budget: Budget, room: float = 1) -> Reply:
    """`room` is the share of the budget that is left."""
    first = position = spans[0][0]
    reply: Reply = {"markdown": ""} | document.cite(first)
    piece = document.piece_at(first)
    if piece.header is not None and first > piece.header:
        header = document.table_header(piece)
        reply["table_header"] = header[: budget.fitting(header, 0.5)]
        room -= budget.share(reply["table_header"])
    parts: list[str] = []
    begun: list[Page] = []
    while spans:
        start, end = spans[0]
        text = document.text(start, min(end, start + budget.most_chars))
        size = budget.fitting(text, room)
        if start + size < end:
            if parts:
                break
            text = text[: _break_in(document, start, text[:size])]
        elif parts and budget.share(text) > room:
            break
        parts.append(text)
        room -= budget.share(text)
        position = start + len(text)
        begun += document.pages(start, position)
        if position < end:
            spans = [(position, end), *spans[1:]]
            break
        spans = spans[1:]
    reply["markdown"] = "".join(parts)
    reply["end_line"] = document.line_at(max(position - 1, first))
    if begun := [page for page in begun if first < page.start < page.end][:_PAGE_STARTS_SHOWN]:
        reply["page_starts"] = {str(page.name): document.line_at(page.start) for page in begun}
    numbers = [number for span in spans for number in span]
    return reply | {"next_cursor": cursor_for(document.length, *numbers) if spans else None}


def _break_in(document: Stored, start: int, text: str) -> int:
    """Where to stop: between blocks, else between lines, sentences or words."""
    least = len(text) // 4
    end = len(text)
    while (at := text.rfind("\n\n", least, end)) >= 0:
        last_line = text.rfind("\n", 0, at) + 1
        if code := document.code_at(start + at + 1):
            end = max(code.start - start, 0)
        elif text.startswith("#", last_line):  # a heading belongs with what follows
            end = last_line
        else:
            return at + 2
    headings = re.match(r"(?:#{1,6} .*\n+)+(?=[^#])", text)
    first_line = headings.end() if headings else 0
    for mark in ("\n", "。", ". ", " "):
        if (at := text.rfind(mark, first_line if mark == "\n" else least)) > 0:
            return at + len(mark)
    return len(text)


def chosen_pages(document: Stored, spec: str) -> list[Page]:
    """By number, or sheets by name."""
    pages = document.pages()
    if not pages:
        message = "This document has no pages, slides or sheets."
        raise MarkitaiError("INVALID_ARGUMENT", message, 'Use `lines: "1-200"` or a heading.')
    sheets = [page for page in pages if page.unit == "sheet"]
    if named := [page for page in sheets if page.label.casefold() == spec.strip().casefold()]:
        return named
    if sheets and re.search(r"[^\d\s,–-]", spec):
        names = [page.label for page in sheets]
        hint = nearest(spec, names) or f"The sheets are {', '.join(names[:30])}."
        raise MarkitaiError("NOT_FOUND", f'There is no sheet "{spec[:100]}".', hint)
    count = max(document.facts["page_count"] or 0, *(page.number for page in pages))
    numbers = set(parse_pages(spec, count))
    if chosen := [page for page in pages if page.number in numbers]:
        return chosen
    message = f"Page {spec[:100]} is not in this conversion."
    raise MarkitaiError("NOT_FOUND", message, "Read the original file instead.")


def _line_spans(document: Stored, spec: str) -> list[Span]:
    spans = []
    for part in spec.split(",")[: _MOST_SPANS + 1]:
        match = re.fullmatch(r"\s*(\d{0,12})\s*(?:([-–:])\s*(\d{0,12})\s*)?", part)
        first = int(match[1] or 1) if match and (match[1] or match[3]) else 0
        last = int(match[3] or 1 << 50) if match and match[2] else first
        if not 1 <= first <= min(last, document.lines):
            message = f'"{part[:50]}" is not a range within lines 1-{document.lines}.'
            raise MarkitaiError("INVALID_ARGUMENT", message, 'Pass them like `lines: "120-180"`.')
        spans.append((document.line_start(first), document.line_start(last + 1)))
    return _joined(spans)


def _joined(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    if len(joined) > _MOST_SPANS:
        message = f"That is more than {_MOST_SPANS} separate ranges."
        raise MarkitaiError("INVALID_ARGUMENT", message, "Ask for fewer at a time.")
    return joined


def code_blocks(
    document: Stored, budget: Budget, language: str | None = None, cursor: str | None = None
) -> Reply:
    start = read_cursor(cursor, document.length, 1)[0] if cursor else 0
    blocks = list(document.code_blocks())
    wanted = [b for b in blocks if not language or _language(b.language) == _language(language)]
    reply: Reply = {"total": len(wanted)}
    if not wanted:
        reply["languages"] = sorted({block.language for block in blocks} - {""})[:50]
    wanted = [block for block in wanted if block.start >= start]
    shown, more = budget.take((_code_block(document, block, budget) for block in wanted), reply)
    following = cursor_for(document.length, wanted[len(shown)].start) if more else None
    return {"blocks": shown} | reply | {"next_cursor": following}


def _language(name: str) -> str:
    return _LANGUAGE_ALIASES.get(name.lower(), name.lower())


def _code_block(document: Stored, block: Code, budget: Budget) -> Reply:
    text = document.text(block.start, min(block.end, block.start + budget.most_chars))
    size = budget.fitting(text, 0.7)
    entry: Reply = {"language": block.language} | document.cite(block.start)
    entry["end_line"] = document.line_at(block.end - 1)
    if block.start + size < block.end:
        text = text[: text.rfind("\n", 0, size) + 1 or size]
        entry["read_cursor"] = cursor_for(document.length, block.start + len(text), block.end)
    lines = text.removesuffix("\n").split("\n")
    if block.fence:
        lines = lines[1 : -1 if closes(block.fence, block.margin, lines[-1]) else None]
    quoted = ">" if ">" in block.margin else ""
    margin = re.compile(rf"[ {quoted}]{{0,{len(block.margin)}}}" if block.fence else r"\t| {0,4}")
    return entry | {"markdown": "\n".join(margin.sub("", line, count=1) for line in lines)}


def frontmatter(document: Stored, budget: Budget, cursor: str | None = None) -> Reply:
    skip = read_cursor(cursor, document.length, 1)[0] if cursor else 0
    fields = list(metadata(document.frontmatter).items())[skip:]
    shown, more = budget.take(_whole_fields(fields, budget), {})
    following = cursor_for(document.length, skip + len(shown)) if more else None
    return {"frontmatter": dict(shown), "next_cursor": following}


def _whole_fields(fields: list[tuple[str, Any]], budget: Budget) -> Iterator[tuple[str, Any]]:
    for name, value in fields:
        text = as_json(value)
        too_long = f"({len(text):,} characters: raise max_chars, or read from line 1)"
        yield name, value if budget.share(text) <= 1 else too_long


def metadata(frontmatter: str) -> dict[str, Any]:
    if not frontmatter:
        return {}
    import tomllib

    from markitai.readers import yaml

    text = frontmatter.strip().partition("\n")[2].rpartition("\n")[0]
    try:
        if frontmatter.startswith("+++"):
            fields = json.loads(json.dumps(tomllib.loads(text), default=lambda at: at.isoformat()))
        else:
            fields = yaml.load(text, "The frontmatter", Limits())
    except (yaml.InvalidYaml, ValueError, RecursionError) as error:
        message = f"The frontmatter is damaged: {' '.join(str(error).split())[:200]}."
        raise MarkitaiError("DAMAGED", message, 'Read it as text with `lines: "1-50"`.') from None
    return fields if isinstance(fields, dict) else {}
