"""Draws small PDFs, and reads back the tables that are found in them."""

import pymupdf

from markitai.context import Context
from markitai.document import cell_text
from markitai.layout.tables import find_tables
from markitai.readers.pdf.extraction import extract_page
from tests.support import options

HARVEST = [
    ["Orchard", "Variety", "Trees", "Yield"],
    ["North slope", "Russet", "120", "3.4"],
    ["Mill field", "Bramley", "85", ""],
    ["Long acre", "Pippin", "", "2.9"],
    ["Glebe", "Codlin", "240", "7.1"],
]
PROSE = "The pickers start at the top of the slope and work down towards the lane, row by row."


class Sheet:
    def __init__(self):
        self.pdf = pymupdf.open()
        self.turn_over()

    def turn_over(self):
        self.page = self.pdf.new_page()

    def text(self, x, y, text, font="helv", size=10):
        self.page.insert_text((x, y), text, fontname=font, fontsize=size)

    def rule(self, *ends):
        self.page.draw_line(ends[:2], ends[2:], width=0.5)

    def rows(self, rows, top=100, left=72, step=100, pitch=16, font="helv"):
        for number, row in enumerate(rows):
            for column, text in enumerate(row):
                if text:
                    self.text(left + 4 + step * column, top + 12 + pitch * number, text, font)

    def lattice(self, rows, top=100, left=72, step=100, pitch=16):
        self.rows(rows, top, left, step, pitch)
        right, bottom = left + step * len(rows[0]), top + pitch * len(rows)
        for y in range(top, bottom + 1, pitch):
            self.rule(left, y, right, y)
        for x in range(left, right + 1, step):
            self.rule(x, top, x, bottom)

    def pages(self, folder):
        context = Context(options(), folder / "assets", folder / "scratch")
        self.pdf = pymupdf.open(stream=self.pdf.tobytes())
        return [extract_page(page, context) for page in self.pdf]

    def tables(self, folder):
        return [texts(found) for page in self.pages(folder) for found in find_tables(page)]


def texts(found):
    return [[cell_text(cell) for cell in row] for row in found.table.rows]
