"""Reading order: cut the page into bands and columns, again and again.

Where both cuts are possible, as in a grid, the order in which the file paints its text decides.
"""

from itertools import pairwise

from markitai.layout.boxes import bounds
from markitai.layout.pieces import Piece

_ACROSS, _DOWN = 0, 1
_DEEPEST = 40
_LOOK_AHEAD = 3  # bands; what is further down may have been painted at any time


def in_reading_order(
    pieces: list[Piece], height: float, *, right_to_left: bool, ocr: bool
) -> list[Piece]:
    bands = _split(pieces, _DOWN)
    head = bands.pop(0) if len(bands) > 1 and _is_margin(bands[0], bands[1], height) else []
    foot = bands.pop() if len(bands) > 1 and _is_margin(bands[-1], bands[-2], height) else []
    body = [piece for band in bands for piece in band]
    cutter = _Cutter(right_to_left, trusts_file=not ocr and not _is_interleaved(body))
    insets = _insets(body) if ocr else []
    body = [piece for piece in body if not any(piece is inset for inset in insets)]
    return [piece for part in (head, body, insets, foot) for piece in cutter.arrange(part, 0)]


def _insets(pieces: list[Piece]) -> list[Piece]:
    """A pull quote, picture or caption set across a gutter, with the columns flowing around it."""
    prose = [piece.box for piece in pieces if _is_prose([piece])]
    gutters = {
        round(left[2] + right[0]) / 2
        for left in prose
        for right in prose
        if 0 < right[0] - left[2] < 40 and left[1] < right[3] and right[1] < left[3]
    }

    def is_inset(piece: Piece) -> bool:
        left, top, right, bottom = piece.box
        beside = [box for box in prose if box[1] < (top + bottom) / 2 < box[3]]
        return any(
            any(box[0] < left and box[2] < x for box in beside)
            and any(box[2] > right and box[0] > x for box in beside)
            for x in gutters
            if left < x < right
        )

    return list(filter(is_inset, pieces))


def _is_margin(band: list[Piece], inner: list[Piece], height: float) -> bool:
    _, top, _, bottom = bounds(piece.box for piece in band)
    _, inner_top, _, inner_bottom = bounds(piece.box for piece in inner)
    is_apart = max(inner_top - bottom, top - inner_bottom) > 6
    is_outer = bottom < 0.11 * height or top > 0.89 * height
    return is_apart and is_outer and all(piece.rows < 3 for piece in band)


def _is_interleaved(pieces: list[Piece]) -> bool:
    """Whether columns were painted row by row, straight across the gutter."""
    spans = sorted(
        piece.painted
        for piece in pieces
        if piece.painted and piece.kind == "text" and (piece.rows > 1 or len(piece.text) > 25)
    )
    crossings = sum(later[0] < earlier[1] for earlier, later in pairwise(spans))
    return crossings > 0.25 * sum(first < last for first, last in spans)


def _split(pieces: list[Piece], axis: int) -> list[list[Piece]]:
    """Groups with clear space between them. Boxes may touch a little."""
    groups: list[list[Piece]] = []
    reach = -1e9
    for piece in sorted(pieces, key=lambda piece: piece.box[axis]):
        if piece.box[axis] > reach - 2.5:
            groups.append([piece])
        else:
            groups[-1].append(piece)
        reach = max(reach, piece.box[axis + 2])
    return groups


class _Cutter:
    def __init__(self, right_to_left: bool, *, trusts_file: bool) -> None:
        self._right_to_left = right_to_left
        self._trusts_file = trusts_file

    def arrange(self, pieces: list[Piece], depth: int) -> list[Piece]:
        if len(pieces) < 2:
            return pieces
        parts = self._sections(_split(pieces, _DOWN))
        if len(parts) == 1:
            parts = _split(pieces, _ACROSS)
            if self._right_to_left:
                parts.reverse()
        if len(parts) == 1 or depth > _DEEPEST:
            return self._untangle(pieces, depth)
        return [piece for part in parts for piece in self.arrange(part, depth + 1)]

    def _sections(self, bands: list[list[Piece]]) -> list[list[Piece]]:
        """Bands, with those reunited that only a chance gap in every column divides."""
        if all(len(band) == 1 for band in bands):
            return bands
        sections = [bands[0]]
        for index, band in enumerate(bands[1:], 1):
            section = sections[-1]
            columns = _split(section + band, _ACROSS) if len(section) < 400 else []
            if len(columns) > 1 and self._flows_down(
                section, bands[index : index + _LOOK_AHEAD], columns
            ):
                sections[-1] = section + band
            else:
                sections.append(band)
        return sections

    def _flows_down(
        self, section: list[Piece], below: list[list[Piece]], columns: list[list[Piece]]
    ) -> bool:
        gap = min(piece.box[1] for piece in below[0]) - max(piece.box[3] for piece in section)
        is_close = gap < 36
        is_prose = sum(map(_is_prose, columns)) > 1
        if not self._trusts_file:
            return is_prose and is_close
        above = _places(section)

        def painted_amid(band: list[Piece]) -> bool:
            return any(above[0] < place < above[-1] for place in _places(band))

        if not above:
            return False
        # A column that starts lower than its neighbour is painted before it.
        starts_lower = is_close and any(place < above[0] for place in _places(below[0]))
        if not any(map(painted_amid, below)):
            return starts_lower and (any(map(_is_prose, columns)) or len(below[0]) > 1)
        return is_close or painted_amid(below[0])

    def _untangle(self, pieces: list[Piece], depth: int) -> list[Piece]:
        """No straight cut exists: something juts into the text. Order the rest, then place it."""
        floats = [piece for piece in pieces if piece.kind in ("picture", "labels", "caption")]
        if not floats or len(floats) == len(pieces) or depth > _DEEPEST:
            if self._trusts_file and all(piece.painted for piece in pieces):
                return sorted(pieces, key=lambda piece: piece.painted or (0, 0))
            return sorted(pieces, key=lambda piece: (piece.box[1], piece.box[0]))
        floating = set(map(id, floats))
        ordered = self.arrange([piece for piece in pieces if id(piece) not in floating], depth + 1)
        for piece in sorted(floats, key=lambda piece: piece.box[1]):
            left, top, right, _ = piece.box
            above = [
                place
                for place, other in enumerate(ordered, 1)
                if other.box[1] <= top and other.box[0] < right and left < other.box[2]
            ]
            ordered.insert(max(above, default=0), piece)
        return ordered


def _places(pieces: list[Piece]) -> list[int]:
    return sorted([piece.painted[0] for piece in pieces if piece.painted])


def _is_prose(column: list[Piece]) -> bool:
    return any(len(piece.text) > 60 and piece.rows > 1 for piece in column)
