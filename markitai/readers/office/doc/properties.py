"""Word's formatting, stored as lists of changes ("sprms"): [MS-DOC] 2.2.5 and 2.6."""

from markitai.readers.office.compound import u16

# Operands of up to four bytes are numbers; longer ones are bytes.
type Properties = dict[int, int | bytes]

# Of characters.
DELETED, FORM_DATA, BOLD, ITALIC, STRIKE, VANISHED = 0x0800, 0x0806, 0x0835, 0x0836, 0x0837, 0x083C
CAPITALS, SPECIAL, DOUBLE_STRIKE, POSITION, HIGHLIGHT = 0x083B, 0x0855, 0x2A53, 0x2A48, 0x2A0C
CHARACTER_STYLE, HALF_POINTS, FONT, SYMBOL, DATA_OFFSET = 0x4A30, 0x4A43, 0x4A4F, 0x6A09, 0x6A03
COLOUR_INDEX, COLOUR, OLD_SHADING, SHADING = 0x2A42, 0x6870, 0x4866, 0xCA71
OBJECT = 0x080A
TOGGLES = (BOLD, ITALIC, STRIKE, VANISHED, CAPITALS, DELETED)
# Of paragraphs.
STYLE, LIST_LEVEL, LIST, OUTLINE_LEVEL, INDENT = 0x4600, 0x260A, 0x460B, 0x2640, 0x840F
IN_TABLE, ROW_END, TABLE_DEPTH, INNER_CELL_END, INNER_ROW_END = (
    0x2416,
    0x2417,
    0x6649,
    0x244B,
    0x244C,
)
OLD_PARAGRAPH_SHADING, PARAGRAPH_SHADING, OVERFLOWS = 0x442D, 0xC64D, (0x6646, 0x6645, 0x646B)
OLD_NUMBERING, OLD_LIST_LEVEL = 0xC63E, 0x240D
# Of table rows.
CELLS, HEADER_ROW, TABLE_STYLE = 0xD608, 0x3404, 0x563A
CELL_SHADINGS = (0xD609, 0xD612, 0xD616, 0xD60C, 0xD670, 0xD660, 0xD62D, 0xD62E)

_TABS = 0xC615
_LOGICAL_INDENT = 0x845E  # Word 2000 writes both indents, and LibreOffice only this one
_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)  # by the top three bits; 0 means that a length follows

# Word 6 and 95 number the changes with one byte, which does not tell the operand's size.
_OLD_SIZES = {
    0: (0, 52, 83),
    1: (*range(4, 12), 13, 14, 24, 25, 29, 37, 44, 50, 51, 65, 66, 67, 71, 75, *range(85, 93), 94,
        98, 100, 102, 104, 117, 118, 185, 186),
    2: (2, 16, 17, 18, 19, 21, 22, 26, 27, 28, *range(30, 37), *range(38, 44), *range(45, 50), 69,
        72, 80, 93, 96, 97, 99, 101, 107, *range(109, 113), 182, 183, 184, 189, 195, 197, 198),
    3: (73, 95), 4: (20, 70, 192, 194, 196, 200), 5: (193, 199), 12: (187,),
}  # fmt: skip
_OLD_SIZE = {code: size for size, codes in _OLD_SIZES.items() for code in codes}
_OLD_CODES = {
    2: STYLE, 12: OLD_NUMBERING, 13: OLD_LIST_LEVEL, 17: INDENT, 24: IN_TABLE, 25: ROW_END,
    47: OLD_PARAGRAPH_SHADING, 65: DELETED, 80: CHARACTER_STYLE, 85: BOLD, 86: ITALIC, 87: STRIKE,
    91: CAPITALS, 92: VANISHED, 93: FONT, 98: COLOUR_INDEX, 99: HALF_POINTS, 104: POSITION,
    117: SPECIAL, 186: HEADER_ROW, 190: CELLS, 191: CELL_SHADINGS[0],
}  # fmt: skip


def number(properties: Properties, code: int, default: int = 0) -> int:
    value = properties.get(code, default)
    return value if isinstance(value, int) else default


def blob(properties: Properties, code: int) -> bytes:
    value = properties.get(code)
    return value if isinstance(value, bytes) else b""


def parse(changes: bytes) -> Properties:
    found: Properties = {}
    position, end = 0, len(changes)
    while position + 2 < end:
        code = changes[position] | changes[position + 1] << 8
        position += 2
        if size := _SIZES[code >> 13]:
            found[code] = int.from_bytes(changes[position : position + size], "little")
        else:
            if code == CELLS and position + 1 < end:
                size = max(u16(changes, position) - 1, 0)
                position += 1
            else:
                size = changes[position]
            position += 1
            if code == _TABS and size == 255 and position < end:
                added = position + 1 + 4 * changes[position]
                size = added + 1 + 3 * int.from_bytes(changes[added : added + 1]) - position
            found[code] = changes[position : position + size]
        position += size
    if _LOGICAL_INDENT in found:
        found[INDENT] = found[_LOGICAL_INDENT]
    return found


def parse_old(changes: bytes) -> Properties:
    found: Properties = {}
    position = 0
    while position + 1 < len(changes):
        code = changes[position]
        position += 1
        size = _OLD_SIZE.get(code, -1)
        value: int | bytes
        if size >= 0:
            value = int.from_bytes(changes[position : position + size], "little")
        else:
            width = 2 if code in (188, 190) else 1
            size = max(
                int.from_bytes(changes[position : position + width], "little") + 1 - width, 0
            )
            position += width
            value = changes[position : position + size]
        if code in _OLD_CODES:
            found[_OLD_CODES[code]] = value
        position += size
    return found


def apply(base: Properties, changes: Properties) -> Properties:
    """A toggle may say "as the style" (0x80) or "the opposite" (0x81)."""
    merged = base | changes
    for code in TOGGLES:
        if (value := number(changes, code)) >= 0x80:
            merged[code] = number(base, code) ^ (value & 1)
    if COLOUR_INDEX in changes and COLOUR not in changes:
        merged.pop(COLOUR, None)
    return merged
