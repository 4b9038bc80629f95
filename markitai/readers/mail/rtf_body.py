"""The RTF body of an Outlook message, which often only wraps HTML."""

import struct

from markitai.context import Context
from markitai.readers.mail.message import Body
from markitai.readers.office.rtf.syntax import Group, parse

# The window's first contents, fixed by [MS-OXRTFCP] 2.1.2.1.
_PRESET = (
    rb"{\rtf1\ansi\mac\deff0\deftab720{\fonttbl;}{\f0\fnil \froman \fswiss \fmodern \fscript "
    rb"\fdecor MS Sans SerifSymbolArialTimes New RomanCourier{\colortbl\red0\green0\blue0"
    b"\r\n"
    rb"\par \pard\plain\f0\fs20\b\i\u\tab\tx"
)
_WINDOW = 4096


def rtf_body(compressed: bytes, context: Context) -> Body | None:
    """None where the RTF was only generated from the plain body."""
    if b"\\fromtext" in decompress(compressed[:200]):
        return None
    rtf = decompress(compressed)
    if b"\\fromhtml" not in rtf[:200]:
        return Body("rtf", rtf.decode("latin-1")) if rtf.startswith(b"{\\rtf") else None
    pieces: list[str] = []
    _unwrap(parse(rtf, {b"htmlrtf", b"par"}, "The body", context), pieces, rtf_only=False)
    return Body("html", "".join(pieces))


def decompress(data: bytes) -> bytes:
    if data[8:12] != b"LZFu":
        return data[16:]
    size = struct.unpack_from("<I", data, 4)[0]
    output = bytearray(_WINDOW) + _PRESET
    start, position, end = len(output), 16, len(data)
    while position < end:
        flags = data[position]
        position += 1
        for bit in (1, 2, 4, 8, 16, 32, 64, 128):
            if not flags & bit:
                output += data[position : position + 1]
                position += 1
                continue
            reference = int.from_bytes(data[position : position + 2])
            position += 2
            distance = (len(output) - (reference >> 4)) % _WINDOW
            if not distance or position > end:
                return bytes(output[start : start + size])
            length = (reference & 15) + 2
            at = len(output) - distance
            # A copy may overlap its own output, which then repeats.
            copied = output[at : at + length]
            output += copied if length <= distance else (copied * length)[:length]
    return bytes(output[start : start + size])


def _unwrap(group: Group, pieces: list[str], *, rtf_only: bool) -> None:
    """[MS-OXRTFEX] 2.2.3.2: the HTML is every `htmltag`, and all text not marked as RTF's own."""
    for node in group:
        if type(node) is Group:
            if node.name == b"htmltag":
                _unwrap(node, pieces, rtf_only=False)
            elif not node.optional and node.name not in (b"fonttbl", b"colortbl", b"stylesheet"):
                _unwrap(node, pieces, rtf_only=rtf_only)
        elif type(node) is tuple:
            if node[0] == b"htmlrtf":
                rtf_only = node[1] != 0
            elif node[0] == b"par" and not rtf_only:
                pieces.append("\n")
        elif type(node) is str and not rtf_only:
            pieces.append(node)
