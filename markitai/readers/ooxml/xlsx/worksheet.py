"""One worksheet, read whole or in shares that different cores take."""

from itertools import islice
from typing import NamedTuple

from markitai.context import Context
from markitai.readers.ooxml.names import TRUE, R, integer
from markitai.readers.ooxml.package import Element, Package
from markitai.readers.ooxml.visibility import warn_invisible
from markitai.readers.ooxml.xlsx.cells import CellReader, Cells
from markitai.readers.ooxml.xlsx.scanning import (
    Irregular,
    plain_records,
    rewritten_records,
)
from markitai.readers.ooxml.xlsx.strings import SharedStrings
from markitai.readers.ooxml.xlsx.styles import Styles
from markitai.readers.ooxml.xlsx.values import Shows
from markitai.readers.sheets import warn_of_bare_formulas
from markitai.readers.sheets.margins import margin_texts
from markitai.readers.sheets.model import Area, Chunk, Sheet, parse_area
from markitai.source import Source

_EVERYWHERE = Area(0, 0, 1 << 30, 1 << 30)
_WIDEST = 16_384
_LARGEST_LINKED_AREA = 1000  # cells
_MOST_LINKED_CELLS = 100_000  # past this, only the first cell of an area is linked


class Workbook(NamedTuple):
    """What is needed to read any of its sheets, in any process."""

    source: Source
    main: str
    strings: SharedStrings
    date1904: bool
    stores_zeros: bool  # in place of the results of formulas


class Layout(NamedTuple):
    """What a sheet says before and after its cells."""

    hidden_columns: set[int]
    merges: list[Area]
    links: dict[tuple[int, int], str]
    restyled: list[Area]  # by conditional formats, or by a picture behind the cells
    margins: list[str]


class Share(NamedTuple):
    workbook: Workbook
    part: str
    spooled: bool
    share: tuple[int, int] = (0, 1)  # see `plain_records`
    restyled: tuple[Area, ...] = ()


def read_share_apart(task: Share, context: Context) -> tuple[Cells, Layout | None] | None:
    """None if the sheet cannot be read in shares."""
    with Package(task.workbook.source, context) as package:
        try:
            return _scan(package, Styles(package, task.workbook.main), task, plain=True)
        except Irregular:
            return None


def read_whole(package: Package, styles: Styles, task: Share) -> tuple[Cells, Layout | None]:
    try:
        return _scan(package, styles, task, plain=True)
    except Irregular:
        return _scan(package, styles, task, plain=False)


def fill_sheet(
    sheet: Sheet,
    shares: list[tuple[Cells, Layout | None]],
    package: Package,
    styles: Styles,
    task: Share,
) -> None:
    layout = shares[0][1] or Layout(set(), [], {}, [], [])
    restyled = tuple(
        area
        for area in layout.restyled + sheet.tables
        if any(cells.unseen and _overlap(area, cells.unseen) for cells, _ in shares)
    )
    if restyled:  # only known once the cells have been read
        shares = [read_whole(package, styles, task._replace(restyled=restyled))]
    sheet.hidden_columns, sheet.merges, sheet.links = layout[:3]
    sheet.margins = layout.margins
    place = f"sheet {sheet.name}"
    for cells, _ in shares:
        sheet.lines += cells.lines
        sheet.links |= cells.links
        if cells.unseen or cells.blanked:
            warn_invisible(package.context, place)
        if cells.lost_strings:
            package.context.warn(
                "damaged_sheet", "The text of some cells is missing from the file", place
            )
        if cells.has_bare_formulas:
            warn_of_bare_formulas(package.context, place)
    sheet.lines.sort(key=lambda entry: entry.first if isinstance(entry, Chunk) else entry[0])


def _overlap(one: Area, other: Area) -> bool:
    rows = one.top <= other.bottom and other.top <= one.bottom
    return rows and one.left <= other.right and other.left <= one.right


def _scan(
    package: Package, styles: Styles, task: Share, *, plain: bool
) -> tuple[Cells, Layout | None]:
    around: list[Element] = []
    if plain:
        blocks = plain_records(package, task.part, "sheetData", "row", around, task.share)
    else:
        blocks = rewritten_records(package, task.part, "row", around)
    with task.workbook.strings.opened() as strings:
        shows = Shows(styles, strings, task.workbook.date1904)
        reader = CellReader(package, shows, task.spooled, list(task.restyled))
        if task.workbook.stores_zeros:
            blocks = (block.replace("</f><v>0</v>", "</f>") for block in blocks)
        cells = reader.read(blocks, numbered=task.share[1] > 1)
    return cells, _layout(package, task.part, around[0]) if around else None


def _layout(package: Package, part: str, root: Element) -> Layout:
    found = Layout(set(), [], {}, [], [])
    for column in root.iter("{*}col"):
        if column.get("hidden") in TRUE or column.get("width") == "0":
            first, last = integer(column.get("min"), 1), integer(column.get("max"))
            found.hidden_columns.update(range(max(first - 1, 0), min(last, _WIDEST)))
    found.merges.extend(
        filter(None, (parse_area(m.get("ref", "")) for m in root.iter("{*}mergeCell")))
    )
    for link in root.iter("{*}hyperlink"):
        address, area = package.address(part, link.get(R + "id")), parse_area(link.get("ref", ""))
        if address and area:
            address += f"#{anchor}" if (anchor := link.get("location")) else ""
            rows, columns = range(area.top, area.bottom + 1), range(area.left, area.right + 1)
            cells = ((row, column) for row in rows for column in columns)
            room = max(_MOST_LINKED_CELLS - len(found.links), 1)
            found.links.update(
                dict.fromkeys(islice(cells, min(room, _LARGEST_LINKED_AREA)), address)
            )
    for rules in root.iter("{*}conditionalFormatting"):
        areas = rules.get("sqref") or rules.findtext("{*}sqref", "")
        found.restyled.extend(parse_area(area) or _EVERYWHERE for area in areas.split())
    if root.find("{*}picture") is not None:
        found.restyled.append(_EVERYWHERE)
    for margin in root.iterfind("{*}headerFooter/*"):
        found.margins.extend(margin_texts(margin.text or ""))
    return found
