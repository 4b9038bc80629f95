"""A short outline for a conversion's reply. It must cost next to nothing, so it skims."""

import re
from bisect import bisect_right

from markitai.library.budget import Reply, cursor_for
from markitai.library.structure import plain_title
from markitai.result import Result

_MOST_ENTRIES = 30
_LONGEST_TITLE = 70
_SKIMMED_CHARS = 6_000_000
_HEADING_OR_FENCE = re.compile(r"\n(?:(#{1,6}) (.*)|(```+|~~~+))")


def way_to_read_on(result: Result, preview_chars: int) -> Reply:
    length = result.body_offset + result.total_chars
    return {
        "outline": _outline(result),
        "next_cursor": cursor_for(length, result.body_offset + preview_chars, length),
        "read_on": "With markdown_file as `within` or `file`: search_docs finds passages, "
        "list_headings and get_section read by section, and read_document reads pages or goes on "
        "from next_cursor.",
    }


def _outline(result: Result) -> list[Reply]:
    pages = result.pages
    if pages and pages[0].unit == "sheet":
        return [{"level": 2, "title": p.label, "sheet": p.label} for p in pages[:_MOST_ENTRIES]]
    if result.format == "csv" or not result.markdown_file:
        return []
    with open(result.markdown_file, encoding="utf-8", errors="replace") as stream:
        head = stream.read(result.body_offset)
        text = "\n" + stream.read(_SKIMMED_CHARS)
    headings = _top_levels(_headings(text))
    entries = []
    line, counted = head.count("\n") + 1, 0
    for match in headings:
        line += text.count("\n", counted, match.start())
        counted = match.start()
        title = plain_title(match[2])[:_LONGEST_TITLE]
        entry = {"level": len(match[1]), "title": title, "line": line}
        if at := bisect_right(pages, match.start(), key=lambda page: page.offset):
            entry[pages[at - 1].unit] = pages[at - 1].number
        entries.append(entry)
    return entries


def _headings(text: str) -> list[re.Match[str]]:
    headings, fence = [], ""
    for match in _HEADING_OR_FENCE.finditer(text):
        if match[3]:
            fence = match[3] if not fence else "" if match[3].startswith(fence) else fence
        elif not fence:
            headings.append(match)
    return headings


def _top_levels(headings: list[re.Match[str]]) -> list[re.Match[str]]:
    chosen: list[re.Match[str]] = []
    for depth in range(1, 7):
        deeper = [match for match in headings if len(match[1]) <= depth]
        if len(deeper) > _MOST_ENTRIES and len(chosen) > 2:
            break
        chosen = deeper
    return chosen[:_MOST_ENTRIES]
