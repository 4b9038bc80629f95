"""Answer a search over stored documents."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from itertools import chain, islice
from typing import NamedTuple
from zlib import crc32

from markitai.errors import MarkitaiError
from markitai.library import ranking
from markitai.library.budget import SEARCH_CHARS, Budget, Reply, cursor_for, read_cursor
from markitai.library.excerpts import excerpt
from markitai.library.ranking import Found, Query, Shelf
from markitai.library.reading import metadata, warnings_of
from markitai.library.store import Held, Store
from markitai.library.stored import Stored
from markitai.library.terms import query_terms

# By rank: later results are less likely, so more of them, shorter, serve better.
_EXCERPT_CHARS = (1100, 600, 450, 330)
_LONGEST_QUERY = 1000
_LITERALS_RANKED = 200  # later ones keep the order of the text
_COPIES_NAMED = 3


class Request(NamedTuple):
    query: str
    exact: bool = False
    tag: str | None = None
    cursor: str | None = None
    max_chars: int | None = None

    def check(self) -> None:
        if not 0 < len(self.query.strip()) <= _LONGEST_QUERY:
            message = f"query must have 1 to {_LONGEST_QUERY:,} characters."
            raise MarkitaiError("INVALID_ARGUMENT", message, "Pass a few words or a question.")


def search(request: Request, files: Mapping[str, Held], status: Reply) -> tuple[Reply, bool]:
    """The reply, which has `status` too; and whether any text had to be scanned."""
    names: dict[str, list[str]] = {}
    by_store: dict[Store, list[str]] = {}
    for name, held in files.items():
        if held.digest not in names:
            by_store.setdefault(held.store, []).append(held.digest)
        names.setdefault(held.digest, []).append(name)
    with ExitStack() as stack:
        shelves, searched = [], 0
        for store in sorted(by_store, key=id):  # one order, as private stores are locked
            database = stack.enter_context(store.reading())
            digests = by_store[store]
            if request.tag:
                digests = [d for d in digests if _has_tag(Stored(database, d), request.tag)]
            if len(files) == 1 and digests and not request.cursor:
                status = warnings_of(Stored(database, digests[0])) | status
            searched += sum(len(names[digest]) for digest in digests)
            shelves.append(Shelf(database, digests))
        reply = _answer(request, shelves, names, {"documents": searched} | status)
        return reply, any(shelf.lacks_index for shelf in shelves)


def _answer(
    request: Request, shelves: list[Shelf], names: Mapping[str, list[str]], reply: Reply
) -> Reply:
    check = crc32(ascii(request[:3]).encode()) % 1000
    skip = read_cursor(request.cursor, check, 1)[0] if request.cursor else 0
    budget = Budget(request.max_chars or SEARCH_CHARS)
    sizes = [max(min(size, budget.most_chars // 4), 60) for size in _EXCERPT_CHARS]
    terms = [] if request.exact else query_terms(request.query)
    hits: Iterator[Reply]
    if terms:
        query, best, others = ranking.ranked(shelves, terms)
        hits = (
            _hit(found, query, names, sizes[min(rank, len(sizes) - 1)])[0]
            for rank, found in enumerate(best[skip:], skip)
        )
        if query.absent and not skip:
            reply["words_not_found"] = query.absent[:10]
    else:
        matches = ranking.literal_matches(shelves, request.query.strip())
        hits, others = islice(_literal_hits(matches, names, sizes[-1]), skip, None), False
    cut_short = "More passages match, less well. Add words, or use `exact: true` to list them all."
    results, more = budget.take(hits, {"results": [], "note": cut_short * others} | reply)
    if others and not more:
        reply["note"] = cut_short
    following = cursor_for(check, skip + len(results)) if more else None
    return {"results": results} | reply | {"next_cursor": following}


def _literal_hits(
    matches: Iterable[Found], names: Mapping[str, list[str]], size: int
) -> Iterator[Reply]:
    matches = iter(matches)
    first = sorted(islice(matches, _LITERALS_RANKED), key=lambda found: -found.score)
    shown: dict[tuple[str, int], int] = {}  # how far each passage has been shown
    for found in chain(first, matches):
        assert found.match
        passage = found.digest, found.piece.start
        if found.piece.start + found.match[1] > shown.get(passage, 0):
            hit, shown[passage] = _hit(found, None, names, size)
            yield hit


def _hit(
    found: Found, query: Query | None, names: Mapping[str, list[str]], size: int
) -> tuple[Reply, int]:
    part = excerpt(found, query, size)
    name, *copies = names[found.digest]
    hit = {"file": name, **found.document.cite(part.focus), "markdown": part.markdown}
    if part.columns_left_out:
        hit["columns_left_out"] = part.columns_left_out
    if copies:
        hit["same_text_in"] = copies[:_COPIES_NAMED]
    return hit, part.end


def _has_tag(document: Stored, tag: str) -> bool:
    wanted = tag.strip().lstrip("#").casefold()
    frontmatter = document.frontmatter
    if wanted not in frontmatter.casefold():
        return False
    try:
        fields = metadata(frontmatter)
    except MarkitaiError:
        return False
    for value in filter(None, map(fields.get, ("tags", "tag", "keywords"))):
        tags = value if isinstance(value, list) else str(value).replace(";", ",").split(",")
        if wanted in (str(each).strip().lstrip("#").casefold() for each in tags):
            return True
    return False
