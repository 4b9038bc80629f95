"""Excel workbooks and templates."""

from markitai import context as contexts
from markitai.context import Context
from markitai.document import Block, Document
from markitai.errors import MarkitaiError, damaged
from markitai.readers.ooxml.names import TRUE, R, attribute, child
from markitai.readers.ooxml.package import Element, Package
from markitai.readers.ooxml.xlsx.strings import read_shared_strings
from markitai.readers.ooxml.xlsx.styles import Styles
from markitai.readers.ooxml.xlsx.worksheet import (
    Share,
    Workbook,
    fill_sheet,
    read_share_apart,
    read_whole,
)
from markitai.readers.sheets import Sheet, pick_sheets, sheet_blocks
from markitai.source import Source

_IN_MEMORY_BYTES = 4 << 20  # of XML, for all sheets together
_SHARE_BYTES = 24 << 20  # less is read sooner than another core can start
_SMALL_SHEET_BYTES = 1 << 16


def read(source: Source, context: Context) -> Document:
    with Package(source, context) as package:
        main = package.main_part("xl/workbook.xml")
        root = package.xml(main)
        entries = root.findall("{*}sheets/{*}sheet")
        if not entries:
            raise damaged(source.name, "it lists no sheets")
        picked = pick_sheets([entry.get("name", "") for entry in entries], context)
        strings = read_shared_strings(
            package, next(iter(package.related(main, "sharedStrings")), "xl/sharedStrings.xml")
        )
        date1904 = attribute(child(root, "{*}workbookPr"), "date1904") in TRUE
        workbook, styles = (
            Workbook(source, main, strings, date1904, _stores_zeros(root)),
            Styles(package, main),
        )
        blocks: list[Block] = []
        failure: MarkitaiError | None = None
        room = _IN_MEMORY_BYTES
        for position in picked:
            entry = entries[position]
            hidden = entry.get("state", "visible") != "visible"
            sheet = Sheet(entry.get("name", ""), position + 1, hidden=hidden)
            part = package.target(main, entry.get(R + "id"))
            size = package.size(part or "")
            spooled = size > max(room, _SMALL_SHEET_BYTES)
            room -= 0 if spooled else size
            try:
                if part:  # a module of macros is listed as a sheet with no part
                    _read_sheet(package, styles, Share(workbook, part, spooled), sheet)
                elif entry.get(R + "id"):
                    raise damaged(source.name, f"its sheet {sheet.name} is missing")
            except MarkitaiError as error:
                if error.code != "DAMAGED":
                    raise
                failure = error
                context.warn("damaged_sheet", "A damaged sheet was left out", f"sheet {sheet.name}")
            else:
                blocks += sheet_blocks(sheet)
        if failure and not blocks:
            raise failure
        return Document(blocks, title=package.title(), page_count=len(entries))


def _stores_zeros(root: Element) -> bool:
    """XlsxWriter and its ports store 0 for every result, and ask Excel to calculate on opening."""
    settings = child(root, "{*}calcPr")
    return (
        attribute(settings, "calcId") == "124519" and attribute(settings, "fullCalcOnLoad") in TRUE
    )


def _read_sheet(package: Package, styles: Styles, task: Share, sheet: Sheet) -> None:
    if any(
        entry.kind not in ("hyperlink", "printerSettings")
        for entry in package.relationships(task.part).values()
    ):
        from markitai.readers.ooxml.xlsx.annotations import add_related_parts

        add_related_parts(package, task.part, sheet)
    count = min(contexts.host.cores, package.size(task.part) // _SHARE_BYTES)
    shares = []
    if count > 1:
        tasks = [task._replace(spooled=True, share=(index, count)) for index in range(count)]
        shares = [share for share in package.context.spread(read_share_apart, tasks) if share]
    # A formula filled down may be written out only in another share.
    if len(shares) < max(count, 1) or any(cells.has_bare_formulas for cells, _ in shares):
        shares = [read_whole(package, styles, task)]
    fill_sheet(sheet, shares, package, styles, task)
