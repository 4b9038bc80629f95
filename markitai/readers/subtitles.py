"""SubRip and WebVTT as a transcript: each cue is a paragraph that opens with its start time."""

import html
import re

from markitai.context import Context
from markitai.document import Block, Document, Paragraph
from markitai.readers.text import decode, text_blocks, without_terminal_codes
from markitai.source import Source

_TIMING = re.compile(r"(?m)^[ \t]*((?:\d+:)?\d+:\d+)(?:[.,]\d+)? *-->.*\n?")
_VOICE = re.compile(r"<v(?:\.[\w.-]+)? ([^<>]+)>")
_STYLING = re.compile(r"(?i)</?(?:[biucv]|font|ruby|rt|lang)\b[^<>]*>|<[\d:.]+>|\{\\[^{}]*\}")
_NOT_SPOKEN = re.compile(r"(?:^\s*WEBVTT|\n\n(?:NOTE|STYLE|REGION))\b.*(?:\n.+)*")


def read(source: Source, context: Context) -> Document:
    text = without_terminal_codes(decode(source, context))
    opening, *cues = _TIMING.split(text)
    if not cues:
        return Document(text_blocks(text))
    is_vtt = opening.lstrip().startswith("WEBVTT")
    blocks: list[Block] = text_blocks(_spoken(opening, is_vtt=is_vtt, last=False))
    for index in range(0, len(cues), 2):
        if words := _spoken(cues[index + 1], is_vtt=is_vtt, last=index + 2 == len(cues)):
            blocks.append(Paragraph([f"({cues[index]}) {words}"]))
    return Document(blocks)


def _spoken(text: str, *, is_vtt: bool, last: bool) -> str:
    lines = text.split("\n")[: None if last else -1]
    # The line just above a timing is that cue's number or name.
    if lines and not last and (lines[-1].strip().isdecimal() or lines[-2:-1] == [""]):
        lines.pop()
    text = "\n".join(lines)
    text = _NOT_SPOKEN.sub("", text) if is_vtt else text
    text = html.unescape(_STYLING.sub("", _VOICE.sub(r"\1: ", text)))
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))
