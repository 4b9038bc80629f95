"""What the obsidian and okf profiles ask of frontmatter, file names and a batch's index."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, unquote

from markitai.document import Document, Heading, Inline, Item, ListBlock, Paragraph, Span, Verbatim
from markitai.options import Options
from markitai.version import __version__
from markitai.writers.anchors import heading_targets
from markitai.writers.markdown import to_markdown

_OKF_RESERVED = ("index", "log")
# Obsidian 1.4 deprecated the singular names.
_LIST_PROPERTIES = {"tag": "tags", "alias": "aliases", "cssclass": "cssclasses"}
_UNLINKABLE = re.compile(r"[#|^:\[\]]+|%{2,}")
_HEADING_LINK = r"\]\(#(?P<slug>[^\s()]{1,300})\)"


def apply_profile(document: Document, options: Options) -> None:
    """The Markdown writer does the rest: page comments, embeds, callouts and heading links."""
    if options.output.profile == "obsidian":
        document.metadata = _properties(document.metadata)
        document.blocks = [
            Verbatim(_relinked(block.markdown)) if isinstance(block, Verbatim) else block
            for block in document.blocks
        ]
    elif options.output.profile == "okf":
        document.metadata = _concept(document.metadata)


def safe_stem(stem: str, options: Options) -> str:
    """`stem` is the name less ".md", and is already safe for the file system."""
    if options.output.profile == "obsidian":
        # A vault does not show a file whose name starts with a dot.
        return _UNLINKABLE.sub("-", stem).lstrip(". ") or "Untitled"
    if options.output.profile == "okf" and stem.lower() in _OKF_RESERVED:
        return f"{stem}-page"
    return stem


def okf_index(entries: Iterable[tuple[str, str, str]]) -> str:
    """A bundle's root index.md, from each file's relative path, title and description."""
    folders: defaultdict[str, list[Item]] = defaultdict(list)
    for path, title, description in sorted(entries):
        folder, _, name = path.rpartition("/")
        line: list[Inline] = [Span(" ".join(title.split()) or name, link=quote(path))]
        line += [f" - {' '.join(description.split())}"] if description.strip() else []
        folders[folder].append(Item([Paragraph(line)]))
    sections = (
        to_markdown([Heading(1, [folder or "Documents"]), ListBlock(items)])
        for folder, items in sorted(folders.items() or [("", [])])
    )
    return '---\nokf_version: "0.2"\n---\n\n' + "\n".join(sections)


def _relinked(markdown: str) -> str:
    """Markdown input keeps its text, but Obsidian finds a heading by its words, not its slug."""
    if "](#" not in markdown:
        return markdown
    from markitai.readers.markdown import parse_blocks
    from markitai.readers.markdown_links import replace_outside_code

    targets = heading_targets(parse_blocks(markdown, None), obsidian=True)

    def relink(match: re.Match[str]) -> str:
        target = targets.get(unquote(match["slug"]))
        return f"](#{quote(target)})" if target else match[0]

    return replace_outside_code(_HEADING_LINK, relink, markdown)


def _concept(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """Open Knowledge Format 0.2, sections 4.1 and 5.2. A type that the author gave stays."""
    kind = metadata.get("type")
    concept: dict[str, Any] = {"type": "Document"}
    for key, value in metadata.items():
        if key == "markitai_processed":
            moment = datetime.fromisoformat(value).astimezone(UTC)
            at = moment.strftime("%Y-%m-%dT%H:%M:%SZ")
            concept["generated"] = {"by": f"markitai/{__version__}", "at": at}
        elif key == "source" and "resource" not in metadata:
            concept["resource"] = value
        elif key == "tags":
            concept[key] = _as_list(value)
        elif key == "description" and isinstance(value, str):
            concept[key] = " ".join(value.split())
        elif key != "type":
            concept[key] = value
    if kind and str(kind).strip():
        concept["type"] = kind if isinstance(kind, str) else ", ".join(_as_list(kind))
    return concept


def _properties(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """Obsidian's properties are scalars and flat lists."""
    properties: dict[str, Any] = {}
    for key, value in _flattened(metadata):
        key = _LIST_PROPERTIES.get(key, key)
        if key in _LIST_PROPERTIES.values():
            items = _as_list(value)
            items = list(filter(None, map(_tag, items))) if key == "tags" else items
            value = list(dict.fromkeys(properties.get(key, []) + items))
        elif isinstance(value, list):
            value = [_as_text(item) if isinstance(item, list | dict) else item for item in value]
        properties[key] = value
    return properties


def _flattened(mapping: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in mapping.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _as_list(value: Any) -> list[str]:
    items = value.split(",") if isinstance(value, str) else value
    items = items if isinstance(items, list) else [items]
    return [text for item in items if item is not None and (text := _as_text(item).strip())]


def _as_text(value: Any) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def _tag(text: str) -> str:
    """Letters, digits, "_", "-" and "/", and not digits alone."""
    text = re.sub(r"(?<=\w)#", "-sharp", text.replace("++", "pp"))
    kept = (c if c in "_/" or unicodedata.category(c)[0] in "LMN" else " " for c in text)
    parts = ("-".join(part.split()) for part in "".join(kept).split("/"))
    tag = "/".join(filter(None, parts))
    return f"_{tag}" if tag.isdigit() else tag
