"""Markdown: its text stays as it is, and its frontmatter becomes the document's metadata."""

import re
from collections.abc import Callable
from typing import Any

from markitai.context import Context
from markitai.document import Block, Document, Heading, Verbatim, plain_text
from markitai.readers.markdown_links import without_script_links
from markitai.readers.text import decode, too_deep
from markitai.source import Source

_FRONTMATTER = re.compile(
    r"(?sm)\s*(?:---[ \t]*\n(.*?)^(?:---|\.\.\.)|\+\+\+\n(.*?)^\+\+\+)[ \t]*$"
)
_OPENING_HEADING = re.compile(r"\s*(?:# +(\S.*)|(\S.*)\n=+ *$)", re.MULTILINE)


def read(source: Source, context: Context) -> Document:
    text = decode(source, context)
    metadata: dict[str, Any] = {}
    if match := _FRONTMATTER.match(text):
        fields = _frontmatter(match, source, context)
        if isinstance(fields, dict):  # otherwise the dashes were rules
            metadata, text = fields, text[match.end() :]
    title = metadata.get("title")
    title = str(metadata.pop("title")) if isinstance(title, str | int | float) else ""
    text = without_script_links(text.strip("\n"))
    blocks: list[Block] = [Verbatim(text)] if text.strip() else []
    return Document(blocks, title=title or opening_heading(text), metadata=metadata)


def _frontmatter(match: re.Match[str], source: Source, context: Context) -> Any:
    if match[1] is None:
        return _toml(match[2], source, context)
    from markitai.readers import yaml

    try:
        return yaml.load(match[1], source.name, context.options.limits) if match[1] else {}
    except yaml.InvalidYaml:
        if re.match(r"[\w-]+:", match[1]):
            message = f"The frontmatter of {source.name} is not valid YAML, so it stays in the text"
            context.warn("malformed", message)
        return None


def _toml(text: str, source: Source, context: Context) -> Any:
    import json
    import tomllib

    try:
        return json.loads(json.dumps(tomllib.loads(text), default=lambda date: date.isoformat()))
    except ValueError:
        return None
    except RecursionError:
        raise too_deep(source.name, context.options.limits) from None


def opening_heading(markdown: str) -> str:
    match = _OPENING_HEADING.match(markdown)
    if not match:
        return ""
    title = (match[1] or match[2]).strip()
    if re.search(r"[*_`\[<\\&#~]", title):
        heading = parse_blocks(f"# {title}", None)[0]
        title = plain_text(heading.inlines).strip() if isinstance(heading, Heading) else title
    return title


def parse_blocks(
    markdown: str,
    context: Context | None,
    resolve_picture: Callable[[str], bytes | None] | None = None,
) -> list[Block]:
    """Markdown as real blocks. Without a context, a block of HTML stays `Verbatim`."""
    from markitai.readers.markdown_tree import TreeReader

    return TreeReader(context, resolve_picture).read(markdown)
