"""What whole lines say about a table, before any is cut into cells. Every page pays for this."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from markitai.document import BOLD, CODE
from markitai.layout.page import Box, Line
from markitai.layout.tables.pieces import BULLET, MARKER, NUMBER

_LABEL = r"\s*[A-Z]{0,2}[-.]?\s?[\dIVX]+(?![a-z]{2})"
TABLE_CAPTION = re.compile(
    r"(?i:table|tab\.|tabel(?:le|la|a)?|tableau|tabla|exhibit|таблица|表)" + _LABEL
)
FIGURE_CAPTION = re.compile(
    r"\W{0,2}(?i:figur[ea]|fig\.|chart|graph|abb\.|abbildung|рис\.|图|図)" + _LABEL
)
CAPTION = re.compile(f"{TABLE_CAPTION.pattern}|{FIGURE_CAPTION.pattern}")
NOTE = re.compile(r"(?i)(?:sources?|notes?|quelle|fuente)\s?[:.]|[*†]\s?\w\w|注[：:]")
LEADER = re.compile(
    r"(?:[.·…] ?){4,}|…{2,}|(?<=\w)[-_]{4,}(?!\w)"
    r"|(?<=[a-z] )\.\.\.?$|(?<=\w) {0,2}\. \.(?: \.)?(?=  |$)"
)
SPACED = re.compile(r"\S {3,}\S|\d +[-–−$]?\d[\d.,]*%? +[-–−$]?\d|(?:\. ?){3} *[-–−$]?\d")
_CONTENTS_ENTRY = re.compile(r"\D\s*(?:[.·…] ?){3}\s*(?:\d{1,4}(?:, ?\d+)*|[ivxlc]{1,6})$")
_TYPED_RULE = re.compile(r"[+|┌├└]? ?[-−_=─━—═]{3}[-−_=─━—═+|┌┬┐├┼┤└┴┘ ]{3,}|[|│] [|│ ]*[|│]")
LONG = 30  # characters in a line that may be running text


def lines_within(lines: list[Line], box: Box) -> list[Line]:
    left, top, right, bottom = (2 * edge for edge in box)
    return [
        line
        for line in lines
        if top <= line.box[1] + line.box[3] <= bottom and left <= line.box[0] + line.box[2] <= right
    ]


def line_rows(lines: list[Line]) -> list[list[Line]]:
    """Lines by baseline, each row from left to right."""
    rows: list[list[Line]] = []
    reach = -1e9
    for line in sorted(lines, key=lambda line: line.box[1] + line.box[3]):
        _, top, _, bottom = line.box
        if top + bottom > reach:
            reach = top + bottom + 0.8 * line.runs[0].size
            rows.append([line])
        else:
            rows[-1].append(line)
    for row in rows:
        if len(row) > 1:
            row.sort(key=lambda line: line.box[0])
    return rows


def size_of(line: Line) -> float:
    runs = line.runs
    return (runs[0] if len(runs) == 1 else max(runs, key=lambda run: len(run.text))).size or 1.0


def is_typed_rule(text: str) -> bool:
    return _TYPED_RULE.fullmatch(text) is not None


def is_wordy(line: Line) -> bool:
    text = line.text
    if len(text) <= LONG and (len(text) <= LONG / 2 or text[7] < "\u2e80"):
        return False
    return "   " not in text and not (text[-1].isdigit() and SPACED.search(text))


def is_monospaced(row: list[Line]) -> bool:
    return all(line.runs[0].style & line.runs[-1].style & CODE for line in row)


def paragraphs(
    lines: list[Line], is_long: Callable[[Line], bool] = is_wordy
) -> Iterator[list[Line]]:
    """Long lines of about one width, each written right below the last."""
    run: list[Line] = []
    for line in lines:
        left, top, right, bottom = line.box
        if run:
            last_left, last_top, last_right, _ = run[-1].box
            height = bottom - top
            follows = 0.5 * height < top - last_top < 1.8 * height
            follows = follows and abs(left - last_left) < 3 * height
            if follows and abs(right - last_right) < 0.2 * (right - left) and is_long(line):
                run.append(line)
                continue
            if len(run) > 2:
                yield [*run, line] if follows and right < last_right else run
        run = [line] if is_long(line) else []
    if len(run) > 2:
        yield run


def is_parted(row: list[Line]) -> bool:
    """Whether a row may be cells: not a list's item, an entry of contents or columns of prose."""
    last = row[-1].text
    if len(row) == 1:
        return (
            ("  " in last or last[-1].isdigit())
            and SPACED.search(last) is not None
            and not _CONTENTS_ENTRY.search(last)
        )
    if len(row) == 2 and MARKER.fullmatch(row[0].text):
        return NUMBER.fullmatch(last) is not None
    if all(map(is_wordy, row)):
        return False
    tail = f"{row[-2].text[-12:]} {last[-24:]}"
    if (". ." in tail or ".." in tail or "……" in tail) and _CONTENTS_ENTRY.search(tail):
        return False
    return any(b.box[0] - a.box[2] > 0.5 * a.runs[0].size for a, b in pairwise(row))


def is_worksheet(rows: list[list[Line]]) -> bool:
    """Bold headings above a column of short labels, with the other columns left to fill in."""
    if not 2 < len(rows) < 30 or not all(line.runs[0].style & BOLD for line in rows[0]):
        return False
    head, body = rows[0], rows[1:]
    limit = head[1].box[0] if len(head) > 1 else (head[0].box[0] + head[0].box[2]) / 2
    begun = sum(len(row) > 1 or row[0].text[0].islower() for row in body)
    return 2 * begun <= len(body) and all(
        row[0].box[2] < limit and len(row[0].text) < 2 * LONG and not BULLET.match(row[0].text)
        for row in body
    )


def caption_of(box: Box, lines: list[Line]) -> str:
    """The start of a caption that stands just above or below a box."""
    left, top, right, bottom = box
    near = [
        (distance, line.text)
        for line in lines
        if top - 150 < line.box[1] < bottom + 80
        and CAPTION.match(line.text)
        and line.box[0] < right
        and line.box[2] > left - 100
        and (distance := max(0.5 * (top - line.box[3]), line.box[1] - bottom)) > -3
        and distance < 2.2 * line.runs[0].size
    ]
    return min(near)[1] if near else ""
