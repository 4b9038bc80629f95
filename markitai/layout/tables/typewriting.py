"""Monospaced tables, whose columns are made of spaces and whose rules of dashes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from markitai.document import BOLD, CODE
from markitai.layout.boxes import bounds
from markitai.layout.page import Line
from markitai.layout.tables.cutting import Cutter
from markitai.layout.tables.drawing import Rule
from markitai.layout.tables.lines import (
    LEADER,
    SPACED,
    TABLE_CAPTION,
    caption_of,
    is_monospaced,
    is_typed_rule,
    is_wordy,
    paragraphs,
)
from markitai.layout.tables.pieces import TYPED

_CODE = re.compile(
    r"^(?:[>$#]+|\w+=?[>#])(?: |$)|[{}]$|\);$|<-|:=|\[\d*,\d*\]|\w\((?!s\))\S|[^\W_]_[^\W_]"
)
_GAP = re.compile(r"[^\s.?!:] {2}|\d\. {2}\d|[|│]")  # typists end a sentence with two spaces


def retyped(lines: list[Line], cutter: Cutter) -> dict[int, list[Line]]:
    """By the id of each monospaced line that is no listing: a line for each of its cells."""
    cells = {}
    for block in _typewritten(lines):
        prose = {id(line) for paragraph in paragraphs(block, _may_be_prose) for line in paragraph}
        for line in block:
            runs = [replace(run, style=run.style & ~CODE | TYPED) for run in line.runs]
            copy = [replace(line, runs=runs)]
            gapped = any(pattern.search(line.text) for pattern in (_GAP, SPACED, LEADER))
            cells[id(line)] = cutter.split(copy) if gapped and id(line) not in prose else copy
    return cells


def _may_be_prose(line: Line) -> bool:
    return is_wordy(line) and not is_typed_rule(line.text) and "|" not in line.text


def typed_rules(lines: list[Line]) -> list[Rule]:
    rules = []
    for line in lines:
        if is_typed_rule(line.text):
            left, top, right, bottom = line.box
            letter = (right - left) / len(line.text)
            rules += [
                ((top + bottom) / 2, left + letter * part.start(), left + letter * part.end())
                for part in re.finditer(r"\S{2,}", line.text)
            ]
    return rules


def _typewritten(lines: list[Line]) -> Iterator[list[Line]]:
    """Any other monospaced text in columns is a listing or a program's output."""
    typed = [line for line in lines if line.runs[0].style & line.runs[-1].style & CODE]
    if len(typed) < 3:
        return
    if any(TABLE_CAPTION.match(line.text) for line in typed) or (
        len(typed) > 0.9 * len(lines)
        and not any(is_wordy(line) and not is_monospaced([line]) for line in lines)
        and not _is_code(typed)
    ):
        yield typed
        return
    captions = [line for line in lines if TABLE_CAPTION.match(line.text)]
    before: list[Line] = []
    for monospaced, group in groupby(lines, key=lambda line: is_monospaced([line])):
        block = list(group)
        if monospaced and len(block) > 2 and _is_announced(block, before[-2:], captions):
            yield block
        before = block


def _is_announced(block: list[Line], before: list[Line], captions: list[Line]) -> bool:
    """By a caption, or by bold headings side by side."""
    headed = (
        len(before) == 2
        and abs(before[0].box[3] - before[1].box[3]) < 1
        and all(line.runs[0].style & BOLD and line.text[0].isalpha() for line in before)
    )
    captioned = captions and caption_of(bounds(line.box for line in block), captions)
    return bool(headed or captioned) and not _is_code(block)


def _is_code(lines: list[Line]) -> bool:
    return sum(bool(_CODE.search(line.text)) for line in lines) >= len(lines) / 20
