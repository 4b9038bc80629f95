"""Measures of how regular a grid is."""

from functools import cached_property

from markitai.document import BOLD
from markitai.layout.tables.drawing import length
from markitai.layout.tables.grid import Grid
from markitai.layout.tables.pieces import MARKER, Piece, TextRow, line_up
from markitai.layout.tables.screening import share

_SAMPLED_ROWS = 30


class Tally:
    """Taken from the first rows only, so that a long table costs no more than a short one."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.cells = grid.cells[:_SAMPLED_ROWS]
        self.text_rows = [row for band in grid.bands[:_SAMPLED_ROWS] for row in band.rows]
        self.pieces = [piece for row in self.text_rows for piece in row]
        rows = [[bool(cell.pieces) for cell in dict.fromkeys(row)] for row in self.cells]
        self.rows = [row for row in rows if any(row)]  # whether each cell has text
        full = [row for row in self.rows if sum(row) > 1]
        self.full_rows = len(full)
        body = full if len(full) > len(self.rows) / 2 else self.rows  # less the labels of groups
        self.filled = sum(map(sum, body)) / max(1, sum(map(len, body)))
        width = grid.box[2] - grid.box[0]
        self.ruled = sum(length(band.rules) > 0.6 * width for band in grid.bands[1:])

    @cached_property
    def texts(self) -> list[list[str]]:
        """Of each column's cells, without the blank ones."""
        return [
            [row[column].text for row in self.cells if row[column].pieces]
            for column in range(self.grid.width)
        ]

    @cached_property
    def main_columns(self) -> list[list[Piece]]:
        """Without stray labels and the markers of lists."""
        columns: list[list[Piece]] = [[] for _ in range(self.grid.width)]
        for piece in self.pieces:
            if not MARKER.fullmatch(piece.text):
                columns[piece.first].append(piece)
        least = min(len(self.cells), max(map(len, columns))) / 3
        return [column for column in columns if len(column) > least]

    @cached_property
    def is_walled_through(self) -> bool:
        grid = self.grid
        height = grid.box[3] - grid.box[1]
        return any(
            at in grid.walls and end - start > 0.7 * height for at, start, end in grid.drawing.down
        )

    @cached_property
    def has_bold_header(self) -> bool:
        def is_bold(row: TextRow) -> bool:
            return all(piece.runs[0].style & BOLD for piece in row)

        first = self.text_rows[0]
        body = [row for row in self.text_rows[2:8] if len(row) > 1]
        return is_bold(first) and first[-1].first > 0 and share(map(is_bold, body)) < 0.5

    @cached_property
    def alignment(self) -> float:
        """The share of pieces that line up with another in their column: left, right or centre."""
        flags = []
        body = self.cells[self.grid.header_rows :]
        for column in range(self.grid.width):
            cells = dict.fromkeys(row[column] for row in (body if len(body) > 1 else self.cells))
            pieces = [piece for cell in cells for piece in cell.pieces]
            flags += [
                any(line_up(piece, other) for other in pieces[max(0, index - 3) : index + 4])
                for index, piece in enumerate(pieces)
            ]
        return share(flags)

    @cached_property
    def is_solid(self) -> bool:
        """So full, even and closely set that nothing drawn around it makes it a chart."""
        grid = self.grid
        inked = len(grid.text_rows) * self.pieces[0].size / (grid.box[3] - grid.box[1] + 1)
        return (
            self.full_rows > 2
            and self.filled > 0.85
            and inked > 0.3
            and (self.ruled > 0 or grid.width > 2)
            and self.alignment > 0.9
        )
