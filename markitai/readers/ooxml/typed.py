"""Structure that an author typed by hand instead of applying it."""

from markitai.document import Block, Code, Inline, Span, plain_text

_DASHES = "-–*"  # they start dialogue and sums too, so only a tab makes them bullets
_BULLETS = frozenset("•●▪■◦○‣➢·" + _DASHES)
_LONGEST_CODE = 100_000  # characters in one block, so that appending stays cheap


def without_typed_bullet(inlines: list[Inline]) -> list[Inline]:
    """The rest of a paragraph that starts with a bullet character, or nothing."""
    first = inlines[0]
    text = first.text if type(first) is Span else first
    if type(text) is not str or text[:1] not in _BULLETS:
        return []
    rest = plain_text(inlines)[1:]
    is_bullet = rest.rfind("\t") == 0 if text[0] in _DASHES else text[0] not in rest
    if not is_bullet or not rest[:1].isspace() or rest.isspace():
        return []
    return [
        Span(text[1:], first.style, first.link) if type(first) is Span else text[1:],
        *inlines[1:],
    ]


def add_code_line(line: str, blocks: list[Block]) -> None:
    line = line.replace("\xa0", " ")
    if blocks and type(last := blocks[-1]) is Code and len(last.text) < _LONGEST_CODE:
        last.text += f"\n{line}"
    else:
        blocks.append(Code(line))
