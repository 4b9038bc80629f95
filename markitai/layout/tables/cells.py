"""A grid as the document's table."""

from itertools import pairwise

from markitai.document import SUBSCRIPT, SUPERSCRIPT, Cell, Inline, Paragraph, Span, Table
from markitai.layout.hyphens import Vocabulary
from markitai.layout.inlines import BREAK
from markitai.layout.page import FoundTable, Line
from markitai.layout.patterns import MARKER, is_right_to_left, is_unspaced
from markitai.layout.tables.grid import Area, Grid
from markitai.layout.tables.pieces import Piece, in_rows

_KEPT_STYLES = SUPERSCRIPT | SUBSCRIPT  # without them, 12 with a note 3 would read 123


def vocabulary_of(lines: list[Line]) -> Vocabulary | None:
    """None if the page's words are not hyphenated, so that a hyphen is the author's own."""
    texts = [line.text for line in lines]
    hyphenated = sum(text[-1:] == "-" and text[-2:-1].islower() for text in texts) > 3
    return Vocabulary(texts) if hyphenated else None


def to_table(grid: Grid, lines: list[Line], vocabulary: Vocabulary | None) -> FoundTable:
    """Each level of a header stays a row, as it is printed; a group's heading spans its columns."""
    kept = _kept_columns(grid)
    rows: list[list[str | Cell]] = []
    for number, areas in enumerate(grid.cells):
        row: list[str | Cell] = []
        for column in kept:
            area = areas[column]
            if not area.pieces or area.top != number or area.first != column:
                row.append("")
                continue
            inlines = _inlines(area, vocabulary)
            rowspan = 1 if number < grid.header_rows else area.bottom - number + 1
            colspan = 1
            # A lone title in the first row heads no columns, and must not be repeated in each.
            if area.last > column and (number or grid.header_rows > 1):
                colspan = sum(column <= other <= area.last for other in kept)
            if rowspan == colspan == len(inlines) == 1 and isinstance(inlines[0], str):
                row.append(inlines[0])
            else:
                row.append(Cell([Paragraph(inlines)], rowspan, colspan))
        rows.append(row)
    edges = [grid.edges[0], *(grid.edges[column] for column in kept[1:]), grid.edges[-1]]
    return FoundTable(grid.box, Table(rows), edges, lines)


def _kept_columns(grid: Grid) -> list[int]:
    """Those in which a text starts, and blank ones between rules that have room for one."""
    room = 3 * grid.text_rows[0][0].size
    return [
        column
        for column, (left, right) in enumerate(pairwise(grid.edges))
        if any(row[column].pieces and row[column].first == column for row in grid.cells)
        or (right - left > room and (left in grid.walls or right in grid.walls))
    ]


def _inlines(area: Area, vocabulary: Vocabulary | None) -> list[Inline]:
    pieces = area.pieces
    joints = [""]
    if len(pieces) > 1:
        step = -1 if is_right_to_left(area.text) else 1
        pieces = [piece for row in in_rows(pieces) for piece in row[::step]]
        joints = [*(_joint(*pair) for pair in pairwise(pieces)), ""]
    inlines: list[Inline] = []
    plain = ""
    for piece, joint in zip(pieces, joints, strict=True):
        if not any(run.link or run.style & _KEPT_STYLES for run in piece.runs):
            plain += piece.text
        else:
            for run in piece.runs:
                style = run.style & _KEPT_STYLES
                if style or run.link:
                    inlines += filter(None, (plain, Span(run.text, style, run.link)))
                    plain = ""
                else:
                    plain += run.text
        if joint != BREAK:
            plain = plain.removesuffix("\xad") + joint
        elif plain and vocabulary:
            plain = plain[:-1] + BREAK
    if plain:
        inlines.append(plain)
    if vocabulary and BREAK in joints:
        vocabulary.mend(inlines)
    return inlines


def _joint(before: Piece, after: Piece) -> str:
    end, start = before.text[-1], after.text[0]
    if after.middle - before.middle < 0.4 * after.size:
        return " "
    if end in "-‐" and before.text[-2:-1].isalnum():
        return BREAK if before.text[-2].isalpha() and start.isalpha() else ""
    if end == "\xad" or (is_unspaced(end) and is_unspaced(start)):
        return ""
    parted = after.middle - before.middle > 2 * after.size
    return "\n" if parted or MARKER.match(after.text) else " "
