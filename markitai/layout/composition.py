"""Everything that can be settled by looking at one page."""

from dataclasses import replace

from markitai.document import CODE, Aside, PageStart, Paragraph, Picture
from markitai.layout.boxes import area, grown, holds_middle, overlap
from markitai.layout.charts import take_charts
from markitai.layout.crossrefs import inner_links
from markitai.layout.footnotes import find_notes, note_marks, refer_to_notes
from markitai.layout.formulas import with_formulas_joined
from markitai.layout.inlines import BREAK
from markitai.layout.order import in_reading_order
from markitai.layout.ornaments import add_drawn_bullets, find_underlined
from markitai.layout.page import Box, Figure, FoundTable, Line, Page
from markitai.layout.paragraphs import build_paragraphs
from markitai.layout.patterns import CONTENTS, PAGE_NUMBER, is_right_to_left
from markitai.layout.pieces import LaidPage, Piece
from markitai.layout.rows import Row, build_rows, look_of
from markitai.layout.tables import find_tables

_AS_ALT_TEXT = str.maketrans("[]\n", "() ", BREAK)


def lay_out(page: Page, tables: list[FoundTable] | None = None) -> LaidPage:
    tables = find_tables(page) if tables is None else tables
    _unmark_typewriting(page.lines)
    tables = [table for table in tables if not _lists_contents(table, page)]
    taken = {id(line) for table in tables for line in table.lines}
    places = {id(line): place for place, line in enumerate(page.lines)}
    free = [(place, line) for place, line in enumerate(page.lines) if id(line) not in taken]
    rows = build_rows(with_formulas_joined([(place, line) for place, line in free if line.upright]))
    turned = [
        Row(line.box, line.runs, line.text, look_of(line.runs), place)
        for place, line in free
        if not line.upright
    ]
    pieces, rest = take_charts(page, rows + turned)
    is_turned = set(map(id, turned))
    rows = [row for row in rest if id(row) not in is_turned]
    add_drawn_bullets(page, rows)
    marks = note_marks(rows)
    paragraphs = build_paragraphs(rows, marks, ocr=page.ocr)
    pieces += (piece for piece in paragraphs if piece.text != "•")  # alone it is an ornament
    find_underlined(page, pieces)
    pieces += (_table_piece(table, places) for table in tables)
    find_notes(page, pieces, marks)
    pieces += [_picture_piece(figure, rows) for figure in page.figures if figure.picture]
    pieces = _ordered(page, pieces)
    pieces += (
        Piece("turned", row.box, row.text, [row.text], row.look)
        for row in rest
        if id(row) in is_turned
    )
    _caption_pictures(pieces)
    _record_votes(pieces, page.headings)
    comments = [
        Aside("comment", [Paragraph([comment.text])], comment.author) for comment in page.comments
    ]
    start = PageStart(page.number, ocr=page.ocr)
    references = refer_to_notes(pieces)
    return LaidPage(
        start, page.width, page.height, pieces, references, comments, inner_links(pieces)
    )


def _unmark_typewriting(lines: list[Line]) -> None:
    """A page of prose in a monospaced font is no listing."""
    typed = [line.text for line in lines if line.runs[0].style & CODE]
    if len(typed) > 0.85 * len(lines):
        text = " ".join(typed)
        if sum(map(text.count, "=(){}[]<>_;#$\\|")) < 0.012 * len(text):
            for line in lines:
                for run in line.runs:
                    run.style &= ~CODE


def _lists_contents(table: FoundTable, page: Page) -> bool:
    """Titles with rising page numbers, under a heading that says so."""
    if len(table.columns) > 4 or not any(CONTENTS.fullmatch(line.text) for line in page.lines):
        return False
    last = [line.text for line in table.lines if line.box[0] >= table.columns[-2] - 2]
    return bool(last) and sum(bool(PAGE_NUMBER.fullmatch(text)) for text in last) > 0.7 * len(last)


def _table_piece(table: FoundTable, places: dict[int, int]) -> Piece:
    painted = [places[id(line)] for line in table.lines if id(line) in places]
    # Its first rows are enough to tell whether it carries on the table of the page before.
    head = sorted(table.lines, key=lambda line: line.box[1])[: 7 * len(table.columns)]
    piece = Piece("table", table.box, rows=len(table.lines), table=replace(table, lines=head))
    if table.lines:
        piece.look = look_of(table.lines[len(table.lines) // 2].runs)._replace(style=0)
    piece.painted = (min(painted), max(painted)) if painted else None
    return piece


def _picture_piece(figure: Figure, rows: list[Row]) -> Piece:
    left, top, right, _ = box = figure.box
    is_backdrop = sum(holds_middle(box, row.box) for row in rows) > 2
    box = (left, top, left + 1, top + 1) if is_backdrop else grown(box, -min(3, (right - left) / 4))
    return Piece("picture", box, inlines=[figure.picture] if figure.picture else [])


def _ordered(page: Page, pieces: list[Piece]) -> list[Piece]:
    """Notes follow the text of every column, and come before the footer."""
    right_to_left = is_right_to_left("".join([piece.text[:40] for piece in pieces]))
    notes = [piece for piece in pieces if piece.kind == "note"]
    parts = [pieces]
    if notes:
        foot = max(note.box[3] for note in notes)
        others = [piece for piece in pieces if piece.kind != "note"]
        parts = [
            [piece for piece in others if piece.box[1] < foot],
            notes,
            [piece for piece in others if piece.box[1] >= foot],
        ]
        for piece in parts[2]:
            if piece.kind == "text" and piece.rows < 3:
                piece.kind = "margin"
    return [
        piece
        for part in parts
        for piece in in_reading_order(part, page.height, right_to_left=right_to_left, ocr=page.ocr)
    ]


def _caption_pictures(pieces: list[Piece]) -> None:
    """A picture with no description of its own takes the first sentence of its caption."""
    captions = [piece for piece in pieces if piece.kind == "caption" and piece.text[0] != "S"]
    for piece in pieces if captions else ():
        picture = piece.inlines[0] if piece.kind == "picture" else None
        if isinstance(picture, Picture) and not picture.alt:
            near = [caption for caption in captions if overlap(grown(piece.box, 30), caption.box)]
            if near:
                text = max(near, key=lambda caption: caption.box[1]).text
                end = text.find(". ", 16)
                picture.alt = text[: end if end > 0 else None].translate(_AS_ALT_TEXT)


def _record_votes(pieces: list[Piece], votes: list[tuple[Box, int]]) -> None:
    for piece in pieces if votes else ():
        shares = [(overlap(box, piece.box), vote) for box, vote in votes]
        if piece.kind == "text" and sum(share for share, _ in shares) > 0.5 * area(piece.box):
            piece.vote = max(vote for share, vote in shares if share)
