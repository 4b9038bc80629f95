"""What every spreadsheet format shares: a grid of displayed cells becomes titles and tables."""

from collections.abc import Sequence

from markitai.context import Context
from markitai.document import Aside, Block, Heading, PageStart, Paragraph
from markitai.errors import MarkitaiError, nearest
from markitai.readers.sheets.model import (
    BOLD_ROW,
    HIDDEN_ROW,
    Area,
    Comment,
    Line,
    Sheet,
    column_letters,
    parse_area,
)
from markitai.readers.sheets.regions import find_regions
from markitai.readers.sheets.tables import HIDDEN_MARK, TableMaker, linked

__all__ = [
    "BOLD_ROW",
    "HIDDEN_ROW",
    "Area",
    "Comment",
    "Line",
    "Sheet",
    "parse_area",
    "pick_sheets",
    "sheet_blocks",
]


def pick_sheets(names: Sequence[str], context: Context) -> list[int]:
    """The positions, in workbook order, of the sheets that the `sheets` option names."""
    wanted = context.options.sheets
    if not wanted or context.depth:
        return list(range(len(names)))
    # Spreadsheet programs ignore case in sheet names, and spaces around one cannot be seen.
    loosely = {name.strip().casefold(): position for position, name in enumerate(names)}
    picked = set()
    for name in wanted:
        position = names.index(name) if name in names else loosely.get(name.strip().casefold())
        if position is None:
            listed = ", ".join(f'"{known}"' for known in names)
            raise MarkitaiError(
                "INVALID_ARGUMENT",
                f'There is no sheet named "{name}". The sheets are {listed}.',
                f"{nearest(name, names)} Name one of them in `sheets: ...`.".lstrip(),
            )
        picked.add(position)
    return sorted(picked)


def warn_of_bare_formulas(context: Context, place: str) -> None:
    context.warn(
        "formula_not_calculated",
        "Formulas that were saved without a result are shown as written",
        place,
        hint="Open the workbook in a spreadsheet program and save it to get their values.",
    )


def sheet_blocks(sheet: Sheet) -> list[Block]:
    """Its start and heading, then each title and table followed by its comments and drawings."""
    title = f"{sheet.name} {HIDDEN_MARK}" if sheet.hidden else sheet.name
    blocks: list[Block] = [PageStart(sheet.number, "sheet", sheet.name), Heading(2, [title])]
    comments = sorted(sheet.comments, key=lambda comment: comment[:2])
    floating = [(comment.row, [_comment_aside(comment)]) for comment in comments] + sheet.drawings
    floating.sort(key=lambda entry: entry[0])
    floating.reverse()
    tables = TableMaker(sheet)
    for rows, is_table in find_regions(sheet):
        while floating and floating[-1][0] < rows[0].index:
            blocks += floating.pop()[1]
        if is_table:
            blocks.append(tables.table(rows))
            continue
        for row in rows:
            inlines = linked(row.cells[row.left], sheet.links.get((row.index, row.left)))
            if row.flags & HIDDEN_ROW or row.left in sheet.hidden_columns:
                inlines.append(f" {HIDDEN_MARK}")
            blocks.append(Paragraph(inlines))
    for _, rest in reversed(floating):
        blocks += rest
    return blocks + [Paragraph([line]) for line in dict.fromkeys(sheet.margins)]


def _comment_aside(comment: Comment) -> Block:
    address = f"{column_letters(comment.column)}{comment.row + 1}"
    text = comment.text.strip()
    if comment.author:  # Excel types the author's name into a new comment
        text = text.removeprefix(f"{comment.author}:").strip()
    return Aside("comment", [Paragraph([f"{address}: {text}"])], comment.author)
