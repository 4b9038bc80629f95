"""A document's outline, and its sections by name."""

import re
from difflib import get_close_matches
from functools import lru_cache

from markitai.errors import MarkitaiError
from markitai.library.budget import Budget, Reply, as_json, cursor_for, read_cursor
from markitai.library.reading import cursor_spans, read_spans, totals
from markitai.library.stored import PATH_SEPARATOR, Section, Stored
from markitai.library.structure import plain_title
from markitai.library.terms import fold

_LISTED = Budget(2500)  # of the headings that match too
_DEEPEST = 6
_ENTRY_FIELDS = '{"level":1,"title":"","line":1234,"page":123,"chars":1234},'
_NUMBERING = re.compile(
    r"(?:(?:chapter|section|part|appendix|annex|kapitel|chapitre|capitulo|глава)"
    r" (?:[\d.]+|[ivxlc]+|[a-z])\b|第\s*[\d一二三四五六七八九十百]+\s*[章节節部]"
    r"|[一二三四五六七八九十]+、"
    r"|§? ?\(?(?:[a-z]\.)?\d+(?:\.\d+)*(?![a-z\d])|\(?(?:[ivx]+|[a-z])[.)] )"
)


def outline(
    document: Stored, budget: Budget, depth: int | None = None, cursor: str | None = None
) -> Reply:
    """Without a depth, it is the greatest whose outline fits in one reply."""
    sections = document.sections()
    reply: Reply = {"total_headings": len(sections)}
    if cursor:
        depth, skip = read_cursor(cursor, document.length, 2)
    else:
        reply |= totals(document)
        skip, depth = 0, depth or _depth_that_fits(sections, budget)
    chosen = [section for section in sections if section.level <= depth]
    if sections and not chosen:  # a document may start at any level
        top = min(section.level for section in sections)
        chosen = [section for section in sections if section.level == top]
    if len(chosen) < len(sections):
        reply |= {"depth": depth, "deeper_headings": len(sections) - len(chosen)}
    shown, more = budget.take((_entry(document, section) for section in chosen[skip:]), reply)
    following = cursor_for(document.length, depth, skip + len(shown)) if more else None
    return {"headings": shown} | reply | {"next_cursor": following}


def _depth_that_fits(sections: list[Section], budget: Budget) -> int:
    used, count = 0.0, 0
    for level in range(1, _DEEPEST + 1):
        titles = [section.path[-1] for section in sections if section.level == level]
        used += budget.share("".join(titles) + _ENTRY_FIELDS * len(titles))
        if used > 0.95 and titles:
            return level - 1 if count > 2 else level
        count += len(titles)
    return _DEEPEST


def _entry(document: Stored, section: Section) -> Reply:
    page = document.page_at(section.start)
    return {
        "level": section.level,
        "title": section.path[-1],
        "line": section.line,
        **({page.unit: page.name} if page else {}),
        "chars": section.end - section.start,
    }


def section(document: Stored, budget: Budget, heading: str, cursor: str | None = None) -> Reply:
    if cursor:
        return read_spans(document, cursor_spans(document, cursor), budget)
    sections = document.sections()
    found = _matching(sections, heading)
    if not found:
        raise _miss(sections, heading)
    first = found[0]
    beside: Reply = {"section_chars": first.end - first.start}
    if len(found) > 1:
        listed, _ = _LISTED.take((document.cite(match.start) for match in found), {})
        note = 'This is the first match. For another, pass "Parent > Child" or read lines.'
        beside |= {"total_matches": len(found), "matches": listed, "note": note}
    room = 1 if budget.max_chars else 1 - budget.share(as_json(beside))
    return read_spans(document, [(first.start, first.end)], budget, room) | beside


def _matching(sections: list[Section], heading: str) -> list[Section]:
    """Those that match in the strictest way that any does."""
    heading = heading.strip()
    readings = [[heading]] + [
        heading.split(mark) for mark in (PATH_SEPARATOR, ">") if mark in heading
    ]
    readings = [[plain_title(re.sub(r"^\s*#+ ", "", name)) for name in names] for names in readings]
    for strictness in range(4):
        for *parents, title in readings:
            wanted = _key(title, strictness)
            found = [
                section
                for section in sections
                if wanted
                and _key(section.path[-1], strictness) == wanted
                and _lies_under(section.path[:-1], parents)
            ]
            if found:
                whole_path = [each for each in found if each.path == [*parents, title]]
                return whole_path if parents and whole_path else found
    number = heading.casefold().rstrip(".")
    return [section for section in sections if number and _number(section.path[-1]) == number]


def _lies_under(ancestors: list[str], parents: list[str]) -> bool:
    remaining = iter(ancestors)
    return all(any(_is_like(ancestor, parent) for ancestor in remaining) for parent in parents)


def _is_like(title: str, asked: str) -> bool:
    if _key(title, 2) == _key(asked, 2) or _number(title) == asked.casefold():
        return True
    return not _number(asked) and _key(title, 3) == _key(asked, 3)


@lru_cache(maxsize=8192)
def _key(title: str, strictness: int) -> str:
    """From 0 to 3: without case, then numbering, punctuation instead, and then both."""
    title = fold(title)
    if strictness % 2 and (numbering := _NUMBERING.match(title)):
        title = title[numbering.end() :].lstrip(" .):-–—")
    return re.sub(r"[\W_]+", "", title) if strictness > 1 else title


def _number(title: str) -> str:
    numbering = _NUMBERING.match(title.casefold())
    return numbering[0].rstrip(". ") if numbering else ""


def _miss(sections: list[Section], heading: str) -> MarkitaiError:
    if not sections:
        hint = "Search it, or read it by pages or lines."
        return MarkitaiError("NOT_FOUND", "This document has no headings.", hint)
    wanted = _key(plain_title(heading.rpartition(">")[2]), 1)
    by_key = {_key(section.path[-1], 1): section for section in reversed(sections)}
    near = sorted((key for key in by_key if wanted and wanted in key), key=len)[:5]
    near += get_close_matches(wanted, list(by_key)[-5000:], n=3, cutoff=0.4)
    names = [f'"{PATH_SEPARATOR.join(by_key[key].path[-2:])}"' for key in dict.fromkeys(near)]
    hint = f"The nearest are {', '.join(names[:5])}." if names else "Look at the outline."
    return MarkitaiError("NOT_FOUND", f'No heading matches "{heading[:200]}".', hint)
