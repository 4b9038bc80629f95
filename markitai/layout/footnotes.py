"""Small print at the foot of a column, and the superscripts that refer to it."""

import re

from markitai.document import SUPERSCRIPT, Inline, NoteRef, Span, plain_text
from markitai.layout.inlines import without_prefix
from markitai.layout.page import Page
from markitai.layout.pieces import Piece
from markitai.layout.rows import Row

_MARK = re.compile(r"\d{1,3}(?!\d)|[*∗†‡§¶]{1,3}|[a-z](?= )")


def note_marks(rows: list[Row]) -> set[str]:
    return {
        mark
        for row in rows
        for run in row.runs[1:]
        if run.style & SUPERSCRIPT
        for mark in _marks_in(run.text)
    }


def _marks_in(superscript: str) -> list[str]:
    return superscript.replace(",", " ").strip("()[] ").split()


def find_notes(page: Page, pieces: list[Piece], marks: set[str]) -> None:
    """Turn the pieces that are footnotes, or carry one on, into notes."""
    texts = [piece for piece in pieces if piece.kind in ("text", "caption")]
    if not texts:
        return
    prose = [piece for piece in texts if len(piece.text) > 130 and piece.box[1] < 0.7 * page.height]
    upper = [piece for piece in texts if piece.box[1] < 0.6 * page.height] or texts
    body = max(
        piece.look.size for piece in prose or [max(upper, key=lambda piece: len(piece.text))]
    )
    small = [piece for piece in texts if piece.look.size < 0.95 * body]
    larger = [piece for piece in pieces if piece.look.size >= 0.95 * body or piece.table]
    lowest = [
        piece
        for piece in small
        if piece.box[1] > 0.25 * page.height
        and not any(_is_under(other, piece) and not _is_footer(other, page) for other in larger)
    ]
    notes = []
    for piece in lowest:
        first = piece.inlines[0]
        is_raised = isinstance(first, Span) and bool(first.style & SUPERSCRIPT)
        match = _MARK.match(plain_text([first]) + " ")
        rest = piece.text[match.end() :] if match else ""
        if not match or len(rest) < 3:
            continue
        if match[0] not in marks and match[0].isdigit() and _raise_mark(match[0], larger):
            marks.add(match[0])
        if is_raised or (match[0] in marks and (len(piece.inlines) > 1 or not rest[0].islower())):
            piece.kind, piece.marker = "note", match[0] if match[0] in marks else ""
            notes.append(piece)
    for piece in lowest:
        if piece.kind != "note" and _goes_with_notes(piece, notes, page):
            piece.kind, piece.marker = "note", ""


def _raise_mark(mark: str, pieces: list[Piece]) -> bool:
    """Find a number glued to the end of a word or a sentence. Nothing else may show it raised."""
    glued = re.compile(
        rf"(?:^|。|[a-z]{{3}}|[^\W\d][.,;:]|[”’\")\]]\.?|\d{{4}}\.){mark}(?![\w.,]?\w)"
    )
    for piece in pieces:
        for index, inline in enumerate(piece.inlines if mark in piece.text else ()):
            # Set off by a link or by the style before it.
            is_alone = index and plain_text([inline]) == mark
            if is_alone and re.search(
                r"[^\s\d=+−×/(\[^_-]$", plain_text([piece.inlines[index - 1]])
            ):
                piece.inlines[index] = Span(mark, SUPERSCRIPT)
                return True
            if (
                isinstance(inline, str)
                and (match := glued.search(inline))
                and match.end() + index > len(mark)
            ):
                before, after = inline[: match.end() - len(mark)], inline[match.end() :]
                piece.inlines[index : index + 1] = filter(
                    None, (before, Span(mark, SUPERSCRIPT), after)
                )
                return True
    return False


def _is_under(lower: Piece, upper: Piece) -> bool:
    return (
        lower.box[1] > upper.box[1] and lower.box[0] < upper.box[2] and upper.box[0] < lower.box[2]
    )


def _is_footer(piece: Piece, page: Page) -> bool:
    return piece.rows < 3 and piece.box[1] > 0.85 * page.height


def _goes_with_notes(piece: Piece, notes: list[Piece], page: Page) -> bool:
    if piece.kind != "text" or len(piece.text) < 5:
        return False
    for note in notes:
        if abs(note.look.size - piece.look.size) < 0.2:
            gap = max(note.box[1] - piece.box[3], piece.box[1] - note.box[3])
            if gap < 0.9 * piece.look.size:
                return True
    return False


def refer_to_notes(pieces: list[Piece]) -> list[NoteRef]:
    """Replace the superscripts that have a note. A note that none refers to keeps its mark."""
    notes = {piece.marker: piece for piece in pieces if piece.kind == "note" and piece.marker}
    references: list[NoteRef] = []
    if notes:
        for piece in pieces:
            if piece.kind not in ("note", "code") and len(piece.inlines) > 1:
                piece.inlines = _with_references(piece.inlines, notes, references)
    cited = {reference.key for reference in references}
    for piece in pieces:
        if piece.kind == "note" and piece.marker:
            if piece.marker in cited and notes[piece.marker] is piece:
                length = len(piece.marker)
                length += piece.text[length : length + 2] in (". ", ") ")
                piece.inlines = without_prefix(piece.inlines, length)
            else:
                piece.marker = ""
    return references


def _with_references(
    inlines: list[Inline], notes: dict[str, Piece], references: list[NoteRef]
) -> list[Inline]:
    replaced = inlines[:1]
    for inline in inlines[1:]:
        raised = inline.text if isinstance(inline, Span) and inline.style & SUPERSCRIPT else ""
        marks = _marks_in(raised)
        if marks and all(mark in notes for mark in marks) and not _is_exponent(replaced):
            if replaced and isinstance(replaced[-1], str):
                replaced[-1] = replaced[-1].rstrip(" ")
            found = [NoteRef(mark) for mark in marks]
            references += found
            replaced += found
        else:
            replaced.append(inline)
    return replaced


def _is_exponent(before: list[Inline]) -> bool:
    """Whether a superscript follows a lone letter or a unit of length, as in x² and km²."""
    last = before[-1] if before else None
    text = last.text if isinstance(last, Span) else last if isinstance(last, str) else ""
    word = text.rpartition(" ")[2]
    return word in ("m", "km", "cm", "mm", "ft") or (len(word) == 1 and word.islower())
