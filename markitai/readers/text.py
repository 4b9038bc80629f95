"""Plain text, and bytes as text for every reader of a text format."""

import io
import re
from typing import BinaryIO

from markitai.context import Context
from markitai.document import Block, Code, Document, Paragraph
from markitai.errors import MarkitaiError, limit_exceeded
from markitai.limits import Limits
from markitai.source import Source

_SAMPLE_BYTES = 1 << 14
# Whole lines of ASCII, and the middle of a long run of it.
_MERE_ASCII = rb"(?m)^(?!<\?xml)[\t\r -~]*\n|(?<=[ -~]{80})[ -~]+(?=[ -~]{80})"
_USUAL = """ascii utf-8 utf-8-sig utf-16 utf-16-be utf-16-le utf-32 utf-32-be utf-32-le big5hkscs
    cp932 cp949 euc_jis_2004 gb18030 iso2022_jp_2 cp874 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255
    cp1256 cp1257 cp1258 koi8-r koi8-u""".split()  # noqa: SIM905
# What Excel's "Macintosh" and "MS-DOS" CSV and older Unix tools write.
_OLDER = "mac-roman mac-cyrillic cp850 cp852 cp857 cp866 iso8859-2 iso8859-5 iso8859-7".split()  # noqa: SIM905
# A few quotes or signs fit many encodings about equally, and then the commonest is meant.
_ODDS: dict[str | None, float] = {"cp1252": 0.003, **dict.fromkeys(_OLDER, -0.003)}
_SURE = 0.1  # chardet's confidence; a few accented letters stay below it
_ENCODING_HINT = "If letters look wrong, name the encoding, such as `encoding: cp1250`."
_PARAGRAPH = re.compile(r"(?:^[^\S\n]*+\S.*\n?)++", re.MULTILINE)
_COLUMN_GAP = re.compile(r"\S(?:\t|   )[ \t]*+\S.*")
_INDENT = re.compile(r"\n([ \t]*)")
_TERMINAL_CODES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\))")


def read(source: Source, context: Context) -> Document:
    return Document(text_blocks(without_terminal_codes(decode(source, context))))


def text_blocks(text: str) -> list[Block]:
    """Paragraphs that keep their lines; those whose spacing carries meaning are fenced."""
    text = text.replace("\f", "\n\n")
    blocks: list[Block] = []
    for match in _PARAGRAPH.finditer(text):
        lines = match[0].rstrip()
        blocks.append(Code(lines, "text") if _is_laid_out(lines) else Paragraph([lines.lstrip()]))
    return blocks


def _is_laid_out(lines: str) -> bool:
    """Markdown would drop indentation and close up columns. An indented first line is prose."""
    if "  " not in lines and "\t" not in lines:
        return False
    first = len(lines) - len(lines.lstrip())
    indents = set(map(len, _INDENT.findall(lines)))
    stepped = len(indents) > 1 or max(indents, default=0) > first
    return stepped or len(_COLUMN_GAP.findall(lines)) > 1


def without_terminal_codes(text: str) -> str:
    return _TERMINAL_CODES.sub("", text) if "\x1b" in text else text


def decode(source: Source, context: Context) -> str:
    """The source's text, with "\\n" for every line end."""
    data = source.read()
    text = data.decode(encoding_of(io.BytesIO(data), source, context), "replace")
    if "\ufffd" in text:
        warn_of_lost_characters(source, context)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff").removesuffix("\x1a")  # DOS marked the end of a file


def encoding_of(stream: BinaryIO, source: Source, context: Context) -> str:
    if chosen := context.options.encoding:
        if not _is_text_encoding(chosen):
            raise MarkitaiError(
                "INVALID_ARGUMENT",
                f'"{chosen}" is not a known encoding.',
                "Pass one such as `encoding: utf-8` or `encoding: cp1251`.",
            )
        return chosen
    if source.charset and _is_text_encoding(source.charset):
        return source.charset
    import chardet

    guesses = chardet.detect_all(
        _sample(stream),
        ignore_threshold=True,
        include_encodings=_USUAL + _OLDER,
        max_bytes=_SAMPLE_BYTES - 4,  # tells it that the sample may end inside a character
        prefer_superset=True,
        compat_names=False,
    )
    guess = max(guesses, key=lambda each: each["confidence"] + _ODDS.get(each["encoding"], 0))
    encoding = guess["encoding"] or "utf-8"
    if guess["confidence"] < _SURE:
        message = f"{source.name} does not state its encoding, so it was guessed: {encoding}"
        context.warn("encoding_guessed", message, hint=_ENCODING_HINT)
    return encoding


def _sample(stream: BinaryIO) -> bytes:
    """The parts that tell encodings apart, wherever they lie. Much ASCII would drown them."""
    first = block = stream.read(_SAMPLE_BYTES) + stream.readline(_SAMPLE_BYTES)
    sample = b""
    while block and len(sample) < _SAMPLE_BYTES:
        if not (block.isascii() and sample[-1:].isascii()) or block.startswith(b"<?xml"):
            sample += re.sub(_MERE_ASCII, b"", block)
        block = stream.read(_SAMPLE_BYTES) + stream.readline(_SAMPLE_BYTES)
    return sample or first


def _is_text_encoding(name: str) -> bool:
    try:
        b"text".decode(name, "replace")
    except LookupError, ValueError:
        return False
    return True


def warn_of_lost_characters(source: Source, context: Context) -> None:
    message = f"{source.name} has characters that cannot be read, shown as \ufffd"
    context.warn("undecodable_text", message, hint=_ENCODING_HINT)


def too_deep(name: str, limits: Limits) -> MarkitaiError:
    what = f"{name} is nested too deeply"
    return limit_exceeded(what, "max_element_depth", limits.max_element_depth)
