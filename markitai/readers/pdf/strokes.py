"""Where a page's strokes really lie.

The text page gives a stroke's bounds with room for the longest possible miter, so a hairline
looks like a box twenty points high, and a path with one slanted segment like a single blot.
"""

from collections.abc import Iterator
from typing import Any

import pymupdf

from markitai.layout.page import Box, Shape

_THIN = 3.6  # bounds this narrow are close enough to the line in them
_THICKEST = 6.5  # such a straight line's bounds are too narrow to be a frame around text
_LEVEL = 1.0  # how far the ends of a straight rule may differ
_MOST_STROKES = 20_000  # a page with more is a map or a plot, and a second pass would be slow


def with_exact_strokes(pdf_page: pymupdf.Page, shapes: list[Shape]) -> list[Shape]:
    """Reads the page's paths a second time, but only if vague bounds could hide rules."""
    vague = [
        shape
        for shape in shapes
        if shape.stroked
        and shape.box[2] - shape.box[0] > _THIN
        and shape.box[3] - shape.box[1] > _THIN
    ]
    if len(vague) > _MOST_STROKES or (len(vague) < 2 and all(s.is_rectangle for s in vague)):
        return shapes
    if all(map(_is_thick_line, vague)):
        for shape in vague:
            shape.box = _middle_line(shape.box)
        return shapes
    strokes = list(_strokes(pdf_page))
    if pdf_page.rotation:
        turn = pdf_page.rotation_matrix
        for stroke in strokes:
            left, top, right, bottom = pymupdf.Rect(stroke.box) * turn
            stroke.box = left, top, right, bottom
    return [shape for shape in shapes if not shape.stroked] + strokes


def _is_thick_line(shape: Shape) -> bool:
    left, top, right, bottom = shape.box
    short, long = sorted((right - left, bottom - top))
    return shape.is_rectangle and short <= _THICKEST and long > 1.5 * short


def _middle_line(box: Box) -> Box:
    """A line's bounds reach equally far on all its sides."""
    left, top, right, bottom = box
    reach = min(right - left, bottom - top) / 2
    return (
        left + reach,
        top + reach,
        max(right - reach, left + reach),
        max(bottom - reach, top + reach),
    )


def _strokes(pdf_page: pymupdf.Page) -> Iterator[Shape]:
    clips: list[tuple[int, Box]] = [(-1, (-1e6, -1e6, 1e6, 1e6))]
    for path in pdf_page.get_cdrawings(extended=True):
        while clips[-1][0] >= path["level"]:
            clips.pop()
        clip = clips[-1][1]
        if path["type"] == "clip":
            clips.append((path["level"], _clipped(path["scissor"], clip)))
        elif path["type"] in ("s", "fs") and path.get("stroke_opacity"):
            red, green, blue = (round(255 * share) for share in path["color"] or (0, 0, 0))
            for box, straight in _parts(path):
                box = _clipped(box, clip)
                if box[0] <= box[2] and box[1] <= box[3]:
                    yield Shape(box, True, straight, red << 16 | green << 8 | blue)


def _parts(path: dict[str, Any]) -> list[tuple[Box, bool]]:
    """The level and upright segments of a path, and its bounds if it has any others."""
    parts: list[tuple[Box, bool]] = []
    bent = False
    for kind, *points in path["items"]:
        if kind == "re":
            corners = [points[0][:2], points[0][2:]]
        else:
            corners = points[0] if kind == "qu" else points
        xs, ys = zip(*corners, strict=True)
        box = left, top, right, bottom = min(xs), min(ys), max(xs), max(ys)
        square = kind == "qu" and all(min(x - left, right - x) < _LEVEL for x in xs)
        if kind == "re" or square or min(right - left, bottom - top) < _LEVEL:
            parts.append((box, True))
        elif max(right - left, bottom - top) > 12 or len(path["items"]) > 12:
            return [(path["rect"], False)]
        else:
            bent = True  # a rounded corner
    return [*parts, (path["rect"], False)] if bent else parts


def _clipped(box: Box, clip: Box) -> Box:
    """With a margin, because half of a border often lies outside the clip of its table."""
    return (
        max(box[0], clip[0] - 1),
        max(box[1], clip[1] - 1),
        min(box[2], clip[2] + 1),
        min(box[3], clip[3] + 1),
    )
