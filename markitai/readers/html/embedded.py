"""Content that a page carries as JSON for its scripts to show: forum threads and article bodies."""

import json
from collections.abc import Iterator
from html import escape
from typing import Any

from markitai.readers.html.dom import Tree, attribute

Record = dict[str, Any]


def load_json(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except ValueError, RecursionError:
        return None


def linked_data(tree: Tree) -> list[Record]:
    """The page's schema.org records."""
    scripts = (s for s in tree.tags("script") if "ld+json" in attribute(s, "type"))
    return [record for script in scripts for record in _records(load_json(script.text()))]


def _records(value: Any) -> Iterator[Record]:
    for item in as_list(value):
        if isinstance(item, dict):
            yield item
            yield from _records(item.get("@graph") or item.get("mainEntity"))


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def thread_html(tree: Tree) -> str:
    """The posts of a Discourse topic, which its pages preload."""
    holder = tree.css_first("#data-preloaded") if b"data-preloaded" in tree.raw_html else None
    preloaded = holder and load_json(attribute(holder, "data-preloaded") or holder.text())
    if not isinstance(preloaded, dict):
        return ""
    for key, value in preloaded.items():
        match load_json(value) if key.startswith("topic_") and isinstance(value, str) else None:
            case {"title": title, "post_stream": {"posts": list(posts)}}:
                return f"<h1>{escape(str(title))}</h1>" + "".join(
                    f"<dt>{escape(str(post.get('username') or ''))}</dt><div>{post['cooked']}</div>"
                    for post in posts
                    if isinstance(post, dict) and post.get("cooked") and not post.get("hidden")
                )
    return ""


def body_html(records: list[Record]) -> str:
    """The longest text that the records give, with any answers or comments under it."""
    return max(map(_record_html, records), key=len, default="")


def _record_html(record: Record) -> str:
    text = record.get("articleBody") or record.get("text")
    if not text and record.get("@type") in ("Product", "ProductGroup", "JobPosting"):
        text = record.get("description")
    if not isinstance(text, str):
        return ""
    if "</" not in text:
        text = "".join(f"<p>{line.replace('<', '&lt;')}</p>" for line in text.splitlines())
    replies = [
        reply
        for key in ("acceptedAnswer", "suggestedAnswer", "comment")
        for reply in as_list(record.get(key))
        if isinstance(reply, dict)
    ]
    return f"<div>{text}</div>" + "".join(map(_record_html, replies))
