"""Tell program code among recognised lines, so that layout keeps its breaks and indentation."""

import re
from itertools import pairwise
from statistics import median

from markitai.ocr.reading import TextLine

# Even spacing alone proves nothing: letters and receipts are typed that way too.
_CODE = re.compile(
    r"[a-z_][(\[](?!e?s\))|[{}]|\);|[a-z_] [-+:=!]?= |[a-z]_[a-z]|</[a-z]| --[a-z]"
    r"|^(?:\$ [a-z]|>>>|#!|import )"
)
_LEAST_PITCH = 0.54  # in font sizes; proportional type averages less
_WIDEST_STEP = 5  # in font sizes, which allows two blank lines


def find_listings(lines: list[TextLine]) -> list[list[int]]:
    """The indexes of each listing's lines. `lines` are in rows from the top."""
    pitches = [_pitch(line) for line in lines if len(line.text) > 7 and _CODE.search(line.text)]
    if len(pitches) < 2:
        return []
    pitch = median(pitches)
    runs: list[list[int]] = []
    for index, line in enumerate(lines):
        if line.sideways or not _is_on_grid(line, pitch):
            continue
        if runs and line.baseline - lines[runs[-1][-1]].baseline < _WIDEST_STEP * line.size:
            runs[-1].append(index)
        else:
            runs.append([index])
    return [
        run
        for run in runs
        if sum(bool(_CODE.search(lines[index].text)) for index in run) >= max(2, len(run) / 5)
        and pitch > _LEAST_PITCH * median(lines[index].size for index in run)
    ]


def _pitch(line: TextLine) -> float:
    """The width of a character. Spaces are left out, since several are read as one."""
    return sum(word[2] - word[0] for word in line.words) / sum(
        len(word[4]) - 0.25 for word in line.words
    )


def _is_on_grid(line: TextLine, pitch: float) -> bool:
    """Narrow marks at a word's ends, and one misread character, leave some slack."""
    spaces = [after[0] - before[2] for before, after in pairwise(line.words)]
    if spaces and median(spaces) < 0.9 * pitch:
        return False
    return all(
        abs((right - left) / pitch - len(text) + 0.25) < 1.1 + 0.06 * len(text)
        for left, _, right, _, text in line.words
    )
