"""The part of a passage that a search result shows."""

import re
from typing import NamedTuple

from markitai.library.ranking import Found, Query, units_of
from markitai.library.terms import searchable

_CELL_BORDER = re.compile(r"(?<!\\)\|")
_INNER_LINK = re.compile(r"\[((?:[^\[\]\\\n]|\\.)*)\]\(#[^)\s]*\)")
_STRAY_FENCE = re.compile(r"\A```+\n\n|\n\n```+\w*\n?\Z")  # of code that is not shown
_FIRST_COLUMNS = 6  # they tend to say what a row is about
_WIDER_TABLE = 600  # a table may be this much over, as its header says nothing new
_MOST_ROWS = 8
_LONGEST_CELL = 300


class Excerpt(NamedTuple):
    markdown: str
    focus: int  # the position of the best match
    end: int  # of what is shown
    columns_left_out: int = 0


def excerpt(found: Found, query: Query | None, size: int) -> Excerpt:
    piece = found.piece
    units = units_of(piece)
    if query:
        texts = [searchable(piece.text[start:end]) for start, end in units]
        worths = [query.closeness(text, query.occurrences(text)) for text in texts]
    else:
        assert found.match
        worths = [float(start <= found.match[0] < end) for start, end in units]
    if piece.header is not None:
        return _rows(found, query, units, worths, size)
    first = last = best = worths.index(max(worths))
    focus = units[best][0]
    if found.match:
        focus = found.match[0]
    elif query:  # a page may start in the middle of the sentence
        text = piece.text[slice(*units[best])].lower()
        places = (text.find(term.stem) for term in query.rarest_first)
        focus += next((place for place in places if place >= 0), 0)
    # An answer more often follows the words that were asked for than comes before them.
    while True:
        after = last + 1 < len(units) and units[last + 1][1] - units[first][0] <= size
        before = first > 0 and units[last][1] - units[first - 1][0] <= size
        lopsided = units[last][1] - units[best][1] > 2 * (units[best][0] - units[first][0])
        if after and not (before and (lopsided or worths[first - 1] > worths[last + 1])):
            last += 1
        elif before:
            first -= 1
        else:
            break
    start, end = units[first][0], units[last][1]
    if end - start > size:
        start = max(start, focus - size // 3)
        end = min(end, start + size)
    text = piece.text[start:end]
    if last == len(units) - 1 and end - start < size * 2 // 3:
        text += _continuation(found, size - len(text))
        end = start + len(text)
    shown = _INNER_LINK.sub(r"\1", _STRAY_FENCE.sub("", text)) if query else text
    return Excerpt(shown.strip("\n").rstrip(), piece.start + focus, piece.start + end)


def _continuation(found: Found, size: int) -> str:
    """What follows in the same section, such as the code that a sentence announces."""
    document, start = found.document, found.piece.start + len(found.piece.text)
    text = document.text(start, start + size)
    text = re.split(r"(?m)^#{1,6} ", text, maxsplit=1)[0]
    if len(text) < size:
        return text
    return text[: max(text.rfind("\n"), text.rfind(". "), text.rfind("。")) + 1]


def _rows(
    found: Found, query: Query | None, units: list[tuple[int, int]], worths: list[float], size: int
) -> Excerpt:
    piece = found.piece
    header = found.document.table_header(piece)
    first_row = 2 if piece.start == piece.header else 0
    places = sorted(range(first_row, len(units)), key=lambda at: -worths[at])
    best = worths[places[0]] if places else 0
    chosen: list[int] = []
    room = size - min(len(header), size // 2)
    for at in places:
        room -= units[at][1] - units[at][0]
        if chosen and (room < 0 or worths[at] < best * 0.75 or len(chosen) >= _MOST_ROWS):
            break
        chosen.append(at)
    focus = units[chosen[0]][0] if best else 0
    end = units[chosen[0]][1] if best else units[0][1]
    rows = [piece.text[slice(*units[at])].rstrip("\n") for at in sorted(chosen)]
    markdown, left_out = "\n".join([header, *rows]), 0
    if len(markdown) > (most := size + min(size, _WIDER_TABLE)):
        literal = piece.text[slice(*found.match)] if found.match else ""
        markdown, left_out = _narrowed(header.partition("\n")[0], rows, query, literal, most)
    return Excerpt(markdown, piece.start + focus, piece.start + end, left_out)


def _narrowed(
    header: str, rows: list[str], query: Query | None, literal: str, size: int
) -> tuple[str, int]:
    """A table too wide to show keeps the columns that match, the first ones, and what else fits."""
    lines = [_CELL_BORDER.split(line.strip().removeprefix("|")) for line in (header, *rows)]
    columns = [
        [line[at].strip() if at < len(line) else "" for line in lines]
        for at in range(max(map(len, lines)))
    ]

    def worth(at: int) -> float:
        cells = columns[at]
        if not any(cells[1:] or cells):
            return 0
        text = " ".join(cells)
        matched = sum(query.weights[term] for term in query.present(text)) if query else 0
        return 1 + matched + 100 * (at < _FIRST_COLUMNS) + 200 * bool(literal and literal in text)

    kept: dict[int, list[str]] = {}
    for at in sorted(filter(worth, range(len(columns))), key=lambda at: -worth(at)):
        cells = [
            _clipped(cell, query, literal, min(_LONGEST_CELL, size // 3)) for cell in columns[at]
        ]
        cells.insert(1, "-")
        cost = sum(len(cell) + 3 for cell in cells)
        if cost <= size or not kept:
            kept[at] = cells
            size -= cost
    table = zip(*(kept[at] for at in sorted(kept)), strict=True)
    left_out = sum(map(any, columns)) - len(kept)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in table), left_out


def _clipped(cell: str, query: Query | None, literal: str, size: int) -> str:
    if len(cell) <= size:
        return cell
    needles = [term.stem for term in query.rarest_first] if query else [literal.lower()]
    focus = next((at for needle in needles if (at := cell.lower().find(needle)) >= 0), 0)
    start = max(focus - size // 3, 0)
    return "…" * bool(start) + cell[start : start + size] + "…"
