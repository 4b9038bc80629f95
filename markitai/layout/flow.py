"""Pieces become blocks, and what a column or a page cut in two is joined again."""

from collections import deque
from itertools import islice

from markitai.document import (
    BOLD,
    ITALIC,
    Block,
    Code,
    Heading,
    Inline,
    Note,
    PageStart,
    Paragraph,
    Span,
)
from markitai.layout.hyphens import Vocabulary
from markitai.layout.inlines import BREAK, without_style, wrapped
from markitai.layout.listings import listing_lines, with_listings_joined
from markitai.layout.lists import Lists, drop_false_markers
from markitai.layout.page import FoundTable
from markitai.layout.patterns import CONTINUED, ends_sentence, is_unspaced
from markitai.layout.pieces import LaidPage, Piece
from markitai.layout.tables import join_across_pages

_FLOATS = ("picture", "caption", "labels", "table")
_MOST_SKIPPED = 12  # pieces of a sidebar or a figure between the halves of a paragraph


class Flow:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._blocks: list[Block] = []
        self._lists = Lists(self._blocks)
        self._waiting: list[PageStart] = []  # not placed until it is known what goes on
        self._deferred: list[Block] = []  # notes and comments, which wait for a list to end
        self._last: Piece | None = None
        self._paragraph: tuple[Piece, Paragraph, list[Block]] | None = None  # the latest prose
        self._listings: list[tuple[Code, list[str]]] = []  # each with its lines
        self._listing_left = 0.0
        self._table: FoundTable | None = None
        self._entries: Paragraph | None = None
        self._note: tuple[Piece, Paragraph] | None = None
        self._keys: set[str] = set()
        self._hyphenated: dict[int, list[Inline]] = {}  # by id, so that each is mended once
        self._number = -1

    def add_page(self, page: LaidPage) -> None:
        if page.start.number != self._number + 1:
            self._last = self._paragraph = self._note = None
        self._number = page.start.number
        self._waiting.append(page.start)
        self._lists.turn()
        pieces = [piece for piece in page.pieces if piece.kind not in ("note", "margin", "turned")]
        drop_false_markers(pieces)
        self._drop_continuation_notices(pieces)
        pending = deque(with_listings_joined(pieces))
        self._resume_paragraph(pending)
        while pending:
            self._add(pending.popleft())
            while self._paragraph and self._paragraph[0] is self._last:
                if not self._resume_paragraph(pending):
                    break
        self._place_starts(self._lists.innermost())
        self._add_notes(page)
        self._deferred += page.comments

    def finish(self) -> list[Block]:
        self._blocks += self._deferred
        for code, lines in self._listings:
            code.text = "\n".join(lines)
        for inlines in self._hyphenated.values():
            self._vocabulary.mend(inlines)
        return self._blocks

    def _drop_continuation_notices(self, pieces: list[Piece]) -> None:
        """Such a line would keep the halves of a table apart."""
        after_table = self._last and self._last.table
        if after_table and len(pieces) > 1 and pieces[1].table and _says_continued(pieces[0]):
            del pieces[0]
        if len(pieces) > 1 and pieces[-2].table and _says_continued(pieces[-1]):
            del pieces[-1]

    def _place_starts(self, home: list[Block]) -> None:
        if home is self._blocks and self._deferred:
            home += self._deferred
            self._deferred = []
        if self._waiting:
            home += self._waiting
            self._waiting = []

    def _add(self, piece: Piece) -> None:
        last, self._last = self._last, piece
        if last and piece.box[3] < last.box[1]:
            self._lists.turn()
        if piece.level:
            self._add_heading(piece)
        elif piece.table:
            self._add_table(piece.table, follows_table=bool(last and last.table))
        elif piece.code:
            self._add_listing(piece, follows_listing=bool(last and last.code and not last.level))
        elif piece.kind == "entry":
            self._add_entry(piece, follows_entry=bool(last and last.kind == "entry"))
        else:
            self._add_paragraph(piece)

    def _add_heading(self, piece: Piece) -> None:
        self._lists.close()
        self._place_starts(self._blocks)
        self._paragraph = None
        inlines = without_style(piece.inlines, BOLD | ITALIC)
        inlines = [each.replace("\n", " ") if isinstance(each, str) else each for each in inlines]
        self._watch_hyphens(piece, inlines)
        self._blocks.append(Heading(piece.level, inlines, piece.anchor))

    def _add_table(self, found: FoundTable, *, follows_table: bool) -> None:
        earlier = self._table if follows_table and len(self._waiting) == 1 else None
        if earlier and join_across_pages(earlier, found, self._waiting[0]):
            self._waiting = []
            return
        self._lists.close()
        self._place_starts(self._blocks)
        self._blocks.append(found.table)
        self._table = found

    def _add_listing(self, piece: Piece, *, follows_listing: bool) -> None:
        self._paragraph = None
        if follows_listing and len(self._waiting) == 1:
            code, lines = self._listings[-1]
            if not 0 <= piece.box[0] - self._listing_left < 20 * piece.hang:
                self._listing_left = piece.box[0]
            code.page_starts[len(lines)] = self._waiting.pop()
            lines += listing_lines(piece, self._listing_left)
            return
        home = self._lists.home_of(piece)
        self._place_starts(home)
        self._listing_left = piece.box[0]
        self._listings.append((Code(""), listing_lines(piece, self._listing_left)))
        home.append(self._listings[-1][0])

    def _add_entry(self, piece: Piece, *, follows_entry: bool) -> None:
        self._lists.close()
        self._paragraph = None
        if not (follows_entry and self._entries) or self._waiting:
            self._place_starts(self._blocks)
            self._entries = Paragraph([])
            self._blocks.append(self._entries)
        else:
            self._entries.inlines.append("\n")
        self._entries.inlines += piece.inlines
        self._watch_hyphens(piece, self._entries.inlines)

    def _add_paragraph(self, piece: Piece) -> None:
        if piece.marker and piece.kind == "text":
            self._place_starts(self._lists.innermost())
            paragraph = self._lists.add_item(piece)
            home = self._lists.innermost()
        else:
            home = self._lists.home_of(piece)
            self._place_starts(home)
            paragraph = Paragraph(piece.inlines)
            home.append(paragraph)
        self._watch_hyphens(piece, paragraph.inlines)
        latest = self._paragraph[0] if self._paragraph else None
        interrupts = latest and _is_unfinished(latest) and _is_aside(piece, latest)
        if piece.kind == "text" and not interrupts:
            self._paragraph = piece, paragraph, home

    def _resume_paragraph(self, pending: deque[Piece]) -> bool:
        """Take from `pending` the rest of the latest paragraph, if it is next but for floats."""
        if not self._paragraph or not self._paragraph[0].runs_on:
            return False
        earlier, paragraph, home = self._paragraph
        for index, later in enumerate(islice(pending, _MOST_SKIPPED)):
            is_adjacent = index == 0 and self._last is earlier
            if _continues(earlier, later, is_adjacent=is_adjacent, new_page=bool(self._waiting)):
                break
            if later.kind not in _FLOATS and not _is_aside(later, earlier):
                return False
        else:
            return False
        del pending[index]
        if not self._waiting and len(earlier.text) < len(later.text):
            for _ in range(index):  # a float goes to the nearer end of the paragraph
                self._add(pending.popleft())
        if home is self._blocks and self._last is not earlier:
            _move_to_end(home, paragraph)  # which also keeps floats on their own page
        _join(paragraph.inlines, later, self._waiting)
        self._hyphenated[id(paragraph.inlines)] = paragraph.inlines
        self._waiting = []
        self._paragraph, self._last = (later, paragraph, home), later
        return True

    def _add_notes(self, page: LaidPage) -> None:
        keys = {}
        for piece in page.pieces:
            if piece.kind in ("margin", "turned"):
                self._deferred.append(Paragraph(piece.inlines))
                self._watch_hyphens(piece, piece.inlines)
            if piece.kind != "note":
                continue
            if not piece.marker and self._note and _carries_on(self._note[0], piece):
                paragraph = self._note[1]
                _join(paragraph.inlines, piece, [])
                self._hyphenated[id(paragraph.inlines)] = paragraph.inlines
            else:
                paragraph = Paragraph(piece.inlines)
                self._watch_hyphens(piece, paragraph.inlines)
                if piece.marker:
                    key = keys[piece.marker] = self._new_key(piece.marker)
                    self._deferred.append(Note(key, [paragraph]))
                else:
                    self._deferred.append(paragraph)
            self._note = piece, paragraph
        for reference in page.note_refs:
            reference.key = keys[reference.key]

    def _new_key(self, mark: str) -> str:
        """Numbering may restart with each chapter or page."""
        key = mark if mark.isalnum() else "note"
        if key in self._keys:
            key = f"{key}-p{self._number}"
        while key in self._keys:
            key += "b"
        self._keys.add(key)
        return key

    def _watch_hyphens(self, piece: Piece, inlines: list[Inline]) -> None:
        if BREAK in piece.text:
            self._hyphenated[id(inlines)] = inlines


def _says_continued(piece: Piece) -> bool:
    return piece.rows < 3 and bool(CONTINUED.search(piece.text))


def _is_unfinished(piece: Piece) -> bool:
    return piece.runs_on and not ends_sentence(piece.text)


def _is_aside(piece: Piece, prose: Piece) -> bool:
    """Smaller print, such as a sidebar's, does not end the prose around it."""
    return piece.kind == "text" and piece.look.size < 0.95 * prose.look.size


def _continues(earlier: Piece, later: Piece, *, is_adjacent: bool, new_page: bool) -> bool:
    if later.kind != "text" or later.level or later.marker:
        return False
    tolerance = 0.04 if earlier.look.font else 0.2
    if abs(later.look.size - earlier.look.size) > tolerance * earlier.look.size:
        return False
    start = later.text[0]
    after_abbreviation = is_adjacent and start.islower() and earlier.text[-1] == "."
    if ends_sentence(earlier.text) and not after_abbreviation:
        return False
    has_moved = new_page or later.box[1] < earlier.box[3] - earlier.look.size
    if start.islower():
        return (earlier.rows > 1 or len(earlier.text) > 30) and (has_moved or not is_adjacent)
    is_wide = len(earlier.text) > (20 if is_unspaced(start) else 30) * earlier.rows
    return (
        has_moved
        and is_wide
        and (earlier.rows > 1 or len(earlier.text) > 60)
        and later.indent < 0.7 * later.look.size
        and (later.rows > 1 or ends_sentence(later.text))
        and later.look.style == earlier.look.style
    )


def _carries_on(note: Piece, piece: Piece) -> bool:
    is_marked = piece.text[0].isdigit() or isinstance(piece.inlines[0], Span)
    return piece.text[0].islower() or not (ends_sentence(note.text) or is_marked)


def _join(inlines: list[Inline], later: Piece, starts: list[PageStart]) -> None:
    last = inlines[-1] if inlines else None
    rest = later.inlines
    if isinstance(last, str):
        inlines[-1] = last = wrapped(last, later.text)
        if last[-1:] == BREAK and isinstance(rest[0], str):  # a page never starts inside a word
            ending, space, remainder = rest[0].partition(" ")
            inlines[-1] = last + ending + space
            rest = [remainder, *rest[1:]] if remainder else rest[1:]
    elif isinstance(last, Span):
        text = wrapped(last.text, later.text, (last.style, last.link))
        last.text = text.rstrip()
        inlines += [" "] * text.endswith(" ")
    else:
        inlines.append(" ")
    inlines += [*starts, *rest]


def _move_to_end(blocks: list[Block], block: Block) -> None:
    for index in range(len(blocks) - 1, -1, -1):
        if blocks[index] is block:
            blocks.append(blocks.pop(index))
            return
        if isinstance(blocks[index], PageStart):
            return
