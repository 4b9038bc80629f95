"""Find and rank passages.

Candidates are the passages with the rarest of the query's words. They come from the word index,
or from a scan of documents that it lacks, and are then scored on their text and context.
"""

import heapq
import json
import math
import re
import sqlite3
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from markitai.library.intake import ALL_INDEXED
from markitai.library.store import DOCUMENT_SHIFT, POSITION_MASK, StoreLost, id_range
from markitai.library.stored import Piece, Stored
from markitai.library.terms import Term, certain_words, searchable, visible

_CANDIDATES = 80
_MANY_CANDIDATES = 3000  # commoner words then only add to those that are known
_USUAL_CHARS = 700
_SATURATION = 1.2
_NAVIGATION = re.compile(r"(?:\. ?){6}[^\n]{0,200}\n|\]\(#[^)\s]{0,300}+\) *\n")
_INDEX_ENTRY = re.compile(r",(?<=[^\d\s],) \d{1,3}(?:[-–,] ?\d{1,4})* *\n")
_UNIT_END = re.compile(r"\n\s*|[.!?]\s+(?=\D\D)|[。！？]")
_LINE_END = re.compile(r"\n")


class Shelf:
    """The documents to search in one store."""

    def __init__(self, database: sqlite3.Connection, digests: Sequence[str]) -> None:
        self._database = database
        rows = database.execute(
            "SELECT number, digest, passages, indexed_to FROM documents "
            "WHERE digest IN (SELECT value FROM json_each(?)) ORDER BY number",
            [json.dumps(digests)],
        ).fetchall()
        if len(rows) < len(digests):
            raise StoreLost("a document was evicted")
        self.size: int = sum(row[2] for row in rows)
        self._digests = {row[0]: row[1] for row in rows}
        self._indexed = [row[0] for row in rows if row[3] == ALL_INDEXED]
        self._unindexed = [row[0] for row in rows if row[3] != ALL_INDEXED]
        self._open: dict[int, Stored] = {}

    @property
    def lacks_index(self) -> bool:
        return bool(self._unindexed)

    def document(self, passage: int) -> tuple[str, Stored]:
        number = passage >> DOCUMENT_SHIFT
        if number not in self._open:
            self._open[number] = Stored(self._database, self._digests[number])
        return self._digests[number], self._open[number]

    def postings(self, terms: Sequence[Term]) -> list[list[int]]:
        """For each term, the ids of the passages that have it."""
        found = [self._matching(term.expression) for term in terms]
        for number in self._unindexed:
            every = "SELECT id, text FROM passages WHERE id BETWEEN ? AND ?"
            rows = self._database.execute(every, id_range(number))
            while batch := [(at, visible(text), text) for at, text in rows.fetchmany(500)]:
                for ids, term in zip(found, terms, strict=True):
                    # One letter is found far faster than two, and the last in order is the rarer.
                    letter, stem, find = max(term.stem), term.stem, term.pattern.search
                    ids += [
                        at
                        for at, folded, text in batch
                        if letter in folded
                        and stem in folded
                        and (find(folded) or find(searchable(text)))
                    ]
        return found

    def maybe_containing(self, literal: str) -> Iterator[int]:
        """Every passage with this text, and some without."""
        # LIKE knows the case of ASCII only, and markup may stand between the words.
        runs = re.findall(r"[a-zA-Z0-9]+|[\u3041-\u9fff]+", literal)[:8]
        like = f"%{'%'.join(runs)}%"
        scanned = list(self._digests)
        if expression := certain_words(literal):
            yield from self._matching(expression)
            scanned = self._unindexed
        for number in scanned:
            alike = "SELECT id FROM passages WHERE id BETWEEN ? AND ? AND text LIKE ?"
            yield from (row[0] for row in self._database.execute(alike, [*id_range(number), like]))

    def _matching(self, expression: str) -> list[int]:
        if not (numbers := self._indexed):
            return []
        query = "SELECT group_concat(rowid) FROM words(?) WHERE rowid BETWEEN ? AND ?"
        values = [expression, id_range(numbers[0])[0], id_range(numbers[-1])[1]]
        if numbers[-1] - numbers[0] >= len(numbers):
            query += f" AND rowid >> {DOCUMENT_SHIFT} IN (SELECT value FROM json_each(?))"
            values.append(json.dumps(numbers))
        ids: list[int] = json.loads(
            f"[{self._database.execute(query, values).fetchone()[0] or ''}]"
        )
        return ids


class Found(NamedTuple):
    score: float
    digest: str
    document: Stored
    piece: Piece
    match: tuple[int, int] | None = None  # in the piece, of a literal


class Query:
    """Terms, with how much each says about a passage among those searched."""

    def __init__(self, terms: Sequence[Term], counts: Sequence[int], passages: int) -> None:
        self.terms = terms
        self.weights = [
            term.weight * math.log(1 + (passages - count + 0.5) / (count + 0.5))
            for term, count in zip(terms, counts, strict=True)
        ]
        places = sorted(range(len(terms)), key=lambda at: -self.weights[at])
        self.rarest_first = [terms[at] for at in places]
        words = (term for term, count in zip(terms, counts, strict=True) if not count)
        self.absent = [term.word for term in words if len(term.word) > 2]  # not letter pairs
        self._contexts: dict[str, frozenset[int]] = {}

    def present(self, context: str) -> frozenset[int]:
        """The places of the terms that a heading or table header has."""
        if context not in self._contexts:
            text = searchable(context)
            found = (at for at, term in enumerate(self.terms) if term.pattern.search(text))
            self._contexts[context] = frozenset(found)
        return self._contexts[context]

    def occurrences(self, folded: str) -> list[tuple[int, int]]:
        """Where a term is, and which; in the order of the text."""
        return sorted(
            (match.start(), at)
            for at, term in enumerate(self.terms)
            if term.stem in folded
            for match in term.pattern.finditer(folded)
        )

    def closeness(self, folded: str, occurrences: Sequence[tuple[int, int]]) -> float:
        """A sentence's or row's worth: its terms, more if in the query's form and order."""
        terms, weights = self.terms, self.weights
        worth = sum(weights[at] for at in {at for _, at in occurrences})
        as_asked = {at for start, at in occurrences if terms[at].is_as_asked(folded, start)}
        neighbours = {
            at
            for (start, at), (following, other) in pairwise(occurrences)
            if other == at + 1 and following - start <= len(terms[at].word) + 6
        }
        worth += sum(
            weights[at] * (0.5 if terms[at].lead or terms[at].tail else 0.1) for at in as_asked
        )
        return worth + 0.4 * sum(min(weights[at], weights[at + 1]) for at in neighbours)


def ranked(shelves: Sequence[Shelf], terms: Sequence[Term]) -> tuple[Query, list[Found], bool]:
    """The best passages, and whether others match too."""
    postings = [shelf.postings(terms) for shelf in shelves]
    counts = [sum(len(found[at]) for found in postings) for at in range(len(terms))]
    query = Query(terms, counts, sum(shelf.size for shelf in shelves))
    results, more = [], False
    for shelf, found in zip(shelves, postings, strict=True):
        scores = _rough_scores(query, found)
        more = more or len(scores) > _CANDIDATES
        for passage in _best(scores):
            digest, document = shelf.document(passage)
            piece = document.piece_at((passage & POSITION_MASK) >> 1)
            if piece.start >= document.body:
                score = _score(query, document, piece, opens_section=bool(passage & 1))
                results.append(Found(score, digest, document, piece))
    return query, sorted(results, key=lambda found: -found.score), more


def _rough_scores(query: Query, postings: list[list[int]]) -> dict[int, float]:
    scores: dict[int, float] = {}
    for weight, ids in sorted(zip(query.weights, postings, strict=True), key=lambda p: -p[0]):
        known = scores.keys() & ids
        if len(scores) < _MANY_CANDIDATES:
            scores = dict.fromkeys(ids, 0.0 + weight) | scores
        for passage in known:
            scores[passage] += weight
    return scores


def _best(scores: dict[int, float]) -> list[int]:
    """Among equals, those under a heading come first."""
    if len(scores) <= _CANDIDATES:
        return sorted(scores)
    least = heapq.nlargest(_CANDIDATES, scores.values())[-1]
    above = [passage for passage, score in scores.items() if score > least]
    equal = [passage for passage, score in scores.items() if score == least]
    equal = [passage for passage in equal if passage & 1] + [p for p in equal if not p & 1]
    return sorted((above + equal)[:_CANDIDATES])


def _score(query: Query, document: Stored, piece: Piece, *, opens_section: bool) -> float:
    folded = searchable(piece.text)
    occurrences = query.occurrences(folded)
    path = document.heading_path(piece.start)
    header = document.table_header(piece)
    ends = [match.end() for match in (_LINE_END if header else _UNIT_END).finditer(folded)]
    units: dict[int, list[tuple[int, int]]] = {}
    for occurrence in occurrences:
        units.setdefault(bisect_right(ends, occurrence[0]), []).append(occurrence)
    in_header = query.present(header + document.table_caption(piece))
    if piece.start == piece.header:
        units.pop(0, None)  # the header counts as the context of each row
    closeness, best = max(
        ((query.closeness(folded, unit), unit) for unit in units.values()), default=(0, [])
    )
    counts = [0.0] * len(query.terms)
    for _, at in best if header else occurrences:  # other rows are about other things
        counts[at] += 1
    for at in query.present(path[-1] if path else ""):
        counts[at] += 1.5 if opens_section else 1
    for at in query.present("\n".join(path[:-1])):
        counts[at] += 0.2
    for at in in_header:
        closeness += query.weights[at] * (at not in {other for _, other in best}) * 0.7
        counts[at] += 0.7
    damping = _SATURATION * (1 if header else 0.7 + 0.3 * len(folded) / _USUAL_CHARS)
    score = 0.6 * closeness + sum(
        weight * count * (1 + _SATURATION) / (count + damping)
        for weight, count in zip(query.weights, counts, strict=True)
    )
    return score * (0.3 if is_navigation(piece) else 1)


def is_navigation(piece: Piece) -> bool:
    """A table of contents or an index has every word and no answers."""
    text = piece.text
    entries = len(_INDEX_ENTRY.findall(text))
    entries *= entries > 4  # a few such lines may be dates or addresses
    if ". . ." in text or "...." in text or "](#" in text:
        entries += len(_NAVIGATION.findall(text))
    return entries * 2 > sum(map(bool, text.split("\n")))


def units_of(piece: Piece) -> list[tuple[int, int]]:
    """Where its rows, or its lines and sentences, start and end."""
    pattern = _UNIT_END if piece.header is None else _LINE_END
    ends = [match.end() for match in pattern.finditer(piece.text)]
    return list(pairwise(sorted({0, *ends, len(piece.text)})))


def literal_matches(shelves: Sequence[Shelf], literal: str) -> Iterator[Found]:
    """Every occurrence, in the order of the text. Case, line breaks and markup may differ."""
    markup = "".join(re.escape(mark) for mark in "\\*`" if mark not in literal)
    between = f"[{markup}]*+" if markup else ""
    spelt = {" ": rf"(?:[\s{markup}]|<br>)++", "\\": r"\\{1,2}"}
    letters = (spelt.get(letter) or re.escape(letter) for letter in " ".join(literal.split()))
    pattern = re.compile(between.join(letters), re.IGNORECASE)
    for shelf in shelves:
        for passage in shelf.maybe_containing(literal):
            digest, document = shelf.document(passage)
            piece = document.piece_at((passage & POSITION_MASK) >> 1)
            for match in pattern.finditer(piece.text) if piece.start >= document.body else ():
                in_heading = passage & 1 and "\n" not in piece.text[: match.start()]
                score = 2 if in_heading else 0 if is_navigation(piece) else 1
                yield Found(score, digest, document, piece, match.span())
