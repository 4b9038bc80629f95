"""The records of Excel 2 to 2003, [MS-XLS] 2.1.4, and the strings inside them."""

import struct
from collections.abc import Iterator

from markitai.readers.office.compound import u16, u32, utf16

STARTS = {0x0009: 2, 0x0209: 3, 0x0409: 4, 0x0809: 8}  # record to format version
END, _CONTINUE = 0x000A, 0x003C
_HEADER = struct.Struct("<HH")


def substream(stream: bytes, position: int) -> Iterator[tuple[int, bytes, list[bytes]]]:
    """Each record's kind, data and continuations, up to the end of the part that starts here."""
    unpack, last, depth = _HEADER.unpack_from, len(stream) - 4, 0
    none: list[bytes] = []
    while position <= last:
        kind, length = unpack(stream, position)
        data = stream[position + 4 : (position := position + 4 + length)]
        more = none
        while position <= last and stream[position] == _CONTINUE and not stream[position + 1]:
            length = u16(stream, position + 2)
            more = [] if more is none else more
            more.append(stream[position + 4 : (position := position + 4 + length)])
        yield kind, data, more
        if kind in STARTS:
            depth += 1  # a chart lies within its sheet
        elif kind == END and (depth := depth - 1) <= 0:
            return


def characters(data: bytes, offset: int, count: int) -> str:
    """Text after a flag that says whether each character has one byte or two."""
    if not count:
        return ""
    flags = data[offset]
    offset += 1 + (2 if flags & 8 else 0) + (4 if flags & 4 else 0)
    if flags & 1:
        return utf16(data[offset : offset + 2 * count])
    return data[offset : offset + count].decode("latin-1")


def continued_strings(parts: list[bytes], position: int) -> list[str]:
    """Strings that run across records, where each break inside one repeats the width flag."""
    data, strings = b"".join(parts), []
    breaks = [len(data)]
    for part in parts[:0:-1]:
        breaks.append(breaks[-1] - len(part))
    size = len(data)
    while position + 3 <= size:
        count, flags = data[position] | data[position + 1] << 8, data[position + 2]
        position += 3
        trailer = 0
        if flags & 8:
            trailer, position = 4 * u16(data, position), position + 2
        if flags & 4:
            trailer, position = trailer + u32(data, position), position + 4
        while len(breaks) > 1 and breaks[-1] < position:
            breaks.pop()
        width = 1 + (flags & 1)
        if (end := position + count * width) <= breaks[-1]:
            chunk = data[position:end]
            strings.append(utf16(chunk) if flags & 1 else chunk.decode("latin-1"))
            position = end + trailer
            continue
        units = b""  # decoded as a whole, since a break may fall inside a surrogate pair
        while True:
            taken = max(min(count, (breaks[-1] - position) // width), 0)
            chunk = data[position : (position := position + taken * width)]
            units += chunk if width == 2 else chunk.decode("latin-1").encode("utf-16-le")
            count -= taken
            if not count or breaks[-1] >= size:
                break
            position = breaks.pop() + 1
            width = 1 + (data[position - 1] & 1)
        strings.append(utf16(units))
        position += trailer
    return strings
