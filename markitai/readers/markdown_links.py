"""Changes to the links of Markdown input that leave the rest of its text alone."""

import re
from collections.abc import Callable
from html import unescape

from markitai.writers.escaping import destination

_CODE_SPAN = r"(?P<code>(?<![`\\])(?P<ticks>`+)(?!`)(?:.|\n(?!\n)){1,2000}?(?<!`)(?P=ticks)(?!`))"
_ADDRESS = r"<[^<>\n]*>|(?:[^\s()]|\((?:[^()\n]|\([^()\n]*\))*\))+"
_TITLE = r"""(?:\s+(?:"[^"\n]*"|'[^'\n]*'))?"""
_LINK = (
    rf"(?<![!\\])\[(?P<label>[^\[\]]{{0,500}})\]\(\s*(?P<simple>{_ADDRESS}){_TITLE}\s*\)"
    rf"|(?:\]\(|(?m:^)[ >]*\[[^^\]][^\]\n]{{0,500}}\]:)\s*(?P<other>{_ADDRESS})"
    r"|(?<!\\)<(?P<bare>\w+:[^\s<>]*)>"
    r"""|(?i:\s(?:href|src|action)\s*=\s*)(?P<attribute>"[^"]*"|'[^']*'|[^\s>]+)"""
)
# It starts at a sign and looks back, which is far quicker than trying every letter.
_SUSPECT = re.compile(
    r"[:&](?i:(?<=script:)|(?<=data:)|(?<=blob:)|(?<=\\:)|(?<=&)(?:#|colon;|tab;|newline;))"
)
_PICTURE_DATA = re.compile(r"(?i)data:image/")


def without_script_links(markdown: str) -> str:
    """A link that would run a script becomes its text, or else leads nowhere."""
    if not _SUSPECT.search(markdown):
        return markdown
    return replace_outside_code(_LINK, _disarmed, markdown)


def _disarmed(match: re.Match[str]) -> str:
    kind = next(name for name in ("simple", "other", "bare", "attribute") if match[name])
    address = unescape(match[kind].strip("<>\"'").replace("\\", ""))
    if destination(address) is not None or (kind != "simple" and _PICTURE_DATA.match(address)):
        return match[0]
    if kind == "simple":
        return match["label"]
    if kind == "bare":
        return "\\" + match[0]
    return match[0].removesuffix(match[kind]) + ('"#"' if kind == "attribute" else "#")


def replace_outside_code(
    pattern: str, replace: Callable[[re.Match[str]], str], markdown: str
) -> str:
    from markdown_it import MarkdownIt

    def visit(match: re.Match[str]) -> str:
        return match[0] if match["code"] else replace(match)

    either = re.compile(f"{_CODE_SPAN}|{pattern}")
    lines = re.split(r"(?<=\n)", markdown)
    parts: list[str] = []
    done = 0
    for token in MarkdownIt("commonmark").disable("inline").parse(markdown):
        if token.type in ("fence", "code_block") and token.map:
            start, end = token.map
            parts += (either.sub(visit, "".join(lines[done:start])), *lines[start:end])
            done = end
    return "".join([*parts, either.sub(visit, "".join(lines[done:]))])
