"""Code listings: blank lines and indentation come back from where the lines are."""

from itertools import pairwise
from statistics import median_low

from markitai.layout.boxes import bounds
from markitai.layout.pieces import Piece


def with_listings_joined(pieces: list[Piece]) -> list[Piece]:
    joined: list[Piece] = []
    for piece in pieces:
        last = joined[-1] if joined else None
        if (
            last
            and last.code
            and piece.code
            and not (last.level or piece.level)
            and -piece.look.size < piece.box[1] - last.box[3] < 3 * piece.look.size
        ):
            last.code += piece.code
            last.box = bounds((last.box, piece.box))
        else:
            joined.append(piece)
    return joined


def listing_lines(piece: Piece, left: float) -> list[str]:
    rows, size = piece.code or [], piece.look.size
    steps = [lower[1] - upper[1] for upper, lower in pairwise(rows)]
    pitch = median_low([step for step in steps if 0.8 * size < step < 1.9 * size] or [1.2 * size])
    lines: list[str] = []
    for step, (x, _, text) in zip([0, *steps], rows, strict=True):
        lines += [""] * min(round(step / pitch) - 1, 2)
        lines.append(" " * round((x - left) / piece.hang) + text)
    return lines
