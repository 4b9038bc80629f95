"""Small drawn marks that belong to text: bullets and underlines."""

from bisect import bisect_left, bisect_right
from dataclasses import replace

from markitai.layout.boxes import bounds
from markitai.layout.page import Box, Page
from markitai.layout.patterns import MARKER
from markitai.layout.pieces import Piece
from markitai.layout.rows import Row


def add_drawn_bullets(page: Page, rows: list[Row]) -> None:
    """Browsers draw a list's bullets as paths, and slides often as tiny pictures."""
    boxes = _with_rings_closed([shape.box for shape in page.shapes])
    boxes += (figure.box for figure in page.figures)
    dots = sorted(filter(_is_dot, boxes), key=lambda box: box[1])
    tops = [box[1] for box in dots]
    for row in rows if dots else ():
        left, top, _, bottom = row.box
        size = row.look.size
        for dot in dots[bisect_left(tops, top) : bisect_right(tops, bottom - 0.35 * size)]:
            fits = dot[3] < bottom and dot[2] - dot[0] < 0.75 * size
            if fits and 0.2 * size < left - dot[2] < 2 * size and not MARKER.match(row.text):
                row.runs = [replace(row.runs[0], text="• ", style=0, link=None), *row.runs]
                row.text, row.hang, row.box = f"• {row.text}", left, (dot[0], *row.box[1:])
                break


def _with_rings_closed(boxes: list[Box]) -> list[Box]:
    """A hollow bullet comes as a chain of tiny strokes."""
    closed: list[Box] = []
    end = None
    for box in boxes:
        is_tiny = box[2] - box[0] < 2 and box[3] - box[1] < 2
        if is_tiny and end and abs(box[0] - end[0]) < 2 and abs(box[1] - end[1]) < 2:
            closed[-1] = bounds((closed[-1], box))
        else:
            closed.append(box)
        end = box if is_tiny else None
    return closed


def _is_dot(box: Box) -> bool:
    width, height = box[2] - box[0], box[3] - box[1]
    return 2 < width < 14 and abs(width - height) < 0.25 * width


def find_underlined(page: Page, pieces: list[Piece]) -> None:
    short = [piece for piece in pieces if piece.kind == "text" and piece.rows == 1]
    rules = [s.box for s in page.shapes if s.box[3] - s.box[1] < 2.5] if short else []
    for piece in short if 0 < len(rules) < 500 else ():
        left, _, right, bottom = piece.box
        slack = piece.look.size
        piece.underlined = any(
            abs(rule[1] - bottom) < 0.3 * slack
            and abs(rule[2] - right) < slack
            and left - slack < rule[0] < piece.hang + slack
            for rule in rules
        )
