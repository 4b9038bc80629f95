"""Lone marks that the detector overlooks: bullets, single digits in tables, and drop caps."""

import numpy as np

from markitai.layout.boxes import grown, overlap
from markitai.layout.page import Box
from markitai.ocr.detect import Strip
from markitai.ocr.networks import Recognizer
from markitai.ocr.pixels import Pixels
from markitai.ocr.reading import TextLine
from markitai.ocr.recognize import cut_out, transcribe

_SURE = 0.9


def read_stray(
    box: Box, pixels: Pixels, lines: list[TextLine], recognizer: Recognizer
) -> TextLine | None:
    """Only a mark that keeps step with the text counts: the rest is dirt."""
    left, top, right, bottom = box
    width, height = right - left, bottom - top
    row = [
        line
        for line in lines
        if top < line.baseline - 0.2 * line.size and line.baseline - 0.45 * line.size < bottom
    ]
    if not row:
        return None
    line = min(row, key=lambda line: abs(line.words[0][0] - right))
    start, line_top, _, line_bottom, _ = line.words[0]
    indent, tallness = (start - right) / line.size, height / line.size

    def character() -> str:
        # Alone on blank paper, or the letters beside it would be read too.
        mark = pixels[
            max(0, round(top) - 1) : round(bottom) + 1, max(0, round(left) - 1) : round(right) + 1
        ]
        margin = round(height / 3)
        alone = np.pad(mark, margin, constant_values=mark.max())
        rows, columns = alone.shape
        found = transcribe(
            cut_out(alone, Strip(columns / 2, rows / 2, columns, rows, 0)), recognizer
        )
        return found.text if found.confidence >= _SURE else ""

    if 0.7 < width / height < 1.4 and 0.18 < tallness < 0.55 and 0.2 < indent < 3:
        return TextLine([(left, line_top, right, line_bottom, "•")], line.size, 0, _SURE)
    is_apart = not any(overlap(grown(each.box, each.size), box) for each in row)
    if 0.5 < tallness < 1.1 and is_apart and (digit := character()).isdecimal():
        return TextLine([(left, line_top, right, line_bottom, digit)], line.size, 0, _SURE)
    if tallness > 1.4 and 0 < indent < 1.2 and (letter := character()).isalpha():
        size = height / 0.7
        word = left, bottom - 0.8 * size, right, bottom + 0.2 * size, letter.upper()
        return TextLine([word], size, 0, _SURE)
    return None
