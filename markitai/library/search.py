"""Answer a search over stored documents."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from itertools import chain, islice
from typing import NamedTuple
from zlib import crc32

from markitai.errors import MarkitaiError
from markitai.library import ranking
from markitai.library.budget import SEARCH_CHARS, Budget, Reply, cursor_for, read_cursor
from markitai.library.excerpts import Excerpt, excerpt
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
_CUT_SHORT = "More passages match, less well. Add words, or use `exact: true` to list them all."
_OTHER_WORDS = "Search matches words, not meanings: try the author's likely words, or the outline."
_NO_DOCUMENTS = "There was nothing to search. Name a file, or a folder that has documents."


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
    if terms:
        query, best, others = ranking.ranked(shelves, terms)
        hits = _ranked_hits(best, query, names, sizes)
        if query.absent and reply["documents"] and not skip:
            reply["words_not_found"] = query.absent[:10]
    else:
        matches = ranking.literal_matches(shelves, request.query.strip())
        hits, others = _literal_hits(matches, names, sizes[-1]), False
    advice = _OTHER_WORDS * ("words_not_found" in reply)
    beside = {"results": [], "note": max(_CUT_SHORT * others, advice, key=len)} | reply
    results, more = budget.take(islice(hits, skip, None), beside)
    if not (results or skip):
        advice = _after_nothing(request, reply)
    if note := _CUT_SHORT if others and not more else advice:
        reply["note"] = note
    following = cursor_for(check, skip + len(results)) if more else None
    return {"results": results} | reply | {"next_cursor": following}


def _after_nothing(request: Request, reply: Reply) -> str:
    if reply["documents"]:
        return "Try a shorter text, or without exact." if request.exact else _OTHER_WORDS
    return "No document here has that tag." if request.tag else _NO_DOCUMENTS


def _ranked_hits(
    best: Iterable[Found], query: Query, names: Mapping[str, list[str]], sizes: list[int]
) -> Iterator[Reply]:
    """An excerpt may run on into the next passage, which is then not shown again."""
    shown: list[tuple[str, Excerpt]] = []
    for found in best:
        part = excerpt(found, query, sizes[min(len(shown), len(sizes) - 1)])
        earlier = (other for digest, other in shown if digest == found.digest)
        if not any(other.focus <= part.focus < other.end for other in earlier):
            shown.append((found.digest, part))
            yield _hit(found, part, names)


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
            part = excerpt(found, None, size)
            shown[passage] = part.end
            yield _hit(found, part, names)


def _hit(found: Found, part: Excerpt, names: Mapping[str, list[str]]) -> Reply:
    name, *copies = names[found.digest]
    hit = {"file": name, **found.document.cite(part.focus), "markdown": part.markdown}
    if part.columns_left_out:
        hit["columns_left_out"] = part.columns_left_out
    if copies:
        hit["same_text_in"] = copies[:_COPIES_NAMED]
    return hit


def _bare(tag: object) -> str:
    return str(tag).strip().lstrip("#").casefold()


def _has_tag(document: Stored, tag: str) -> bool:
    wanted, frontmatter = _bare(tag), document.frontmatter
    if wanted not in frontmatter.casefold():
        return False
    try:
        fields = metadata(frontmatter)
    except MarkitaiError:
        return False
    for value in filter(None, map(fields.get, ("tags", "tag", "keywords"))):
        tags = value if isinstance(value, list) else str(value).replace(";", ",").split(",")
        if any(f"{_bare(each)}/".startswith(f"{wanted}/") for each in tags):  # "a" covers "a/b"
            return True
    return False
