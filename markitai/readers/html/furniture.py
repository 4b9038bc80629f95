"""What belongs to a site rather than to a page, as far as plain rules can tell."""

import re

from markitai.readers.html.dom import Node, Tree, attribute, text_of
from markitai.readers.html.prepare import Prepared
from markitai.readers.html.segments import Segments

_SITE_PARTS = re.compile(
    r"^nav\b|navigation|navbar|\bnav\b|menu|cookie|consent|sidebar|breadcrumb|masthead"
    r"|site-?(?:head|foot)|advert|newsletter|related|shar(?:e|ing)|social",
    re.I,
)
_SURE_PART = re.compile(r"nav|cookie|consent|breadcrumb|masthead|site|advert", re.I)
_MENU = re.compile(r"(?:^|[\s_-])(?:sub|mega)?(?:menu|nav|navbar|navigation)(?:$|[\s_-])")
_LEADS_AWAY = 'a[href]:not([href^="#"], [href^="mailto:"])'
_MANY_LINKS = 8


def remove_menus(tree: Tree) -> bool:
    """Menus are half of a usual page, and dropping them first spares every later step."""
    found = False
    for tag in ("nav", "footer", "header", "ul"):
        for node in tree.tags(tag):
            if (tag != "ul" or _MENU.search(attribute(node, "class"))) and _is_menu(node):
                node.decompose()  # with its descendants, which are then quick to pass over
                found = True
    return found


def _is_menu(node: Node) -> bool:
    links = node.css("a")
    if len(links) < _MANY_LINKS or attribute(links[len(links) // 2], "href")[:1] == "#":
        return False
    # An element that was never closed may have swallowed the content.
    return len(node.text(strip=True)) < 60 * len(links) and not node.css_first("h1, main")


def has_furniture(page: Prepared, segments: Segments) -> bool:
    """Whether a saved file is a page of a site, rather than a report, a letter or a book."""
    if _has_named_parts(segments):
        return True
    body, linked, texts = page.body, segments.linked, segments.texts
    away = body.css(_LEADS_AWAY)
    top = segments.starts[segments.tags.index("h1")] if "h1" in segments.tags else 0
    above = " ".join(texts[:top])
    if len(away) > 2 and 2 * sum(linked[:top]) > len(above) and text_of(away[2]) in above:
        return True
    is_framed = body.css_first("body > header a, body > footer a")
    if len(away) >= 2 and is_framed and body.css_first("main, article, [role=main]"):
        return True
    link_lines = sum(n >= 0.8 * len(text) for n, text in zip(linked, texts, strict=True))
    is_styled = bool(page.scripts) or not page.is_self_contained
    return is_styled and min(link_lines, len(away)) >= max(_MANY_LINKS, len(linked) / 10)


def _has_named_parts(segments: Segments) -> bool:
    """Reports have a "sidebar" or a "market-share" too, so a name needs links or buttons."""
    linked, parts = segments.linked, set()
    for box, name in enumerate(segments.names):
        if box and (part := _SITE_PARTS.search(name)):
            start, end, node = segments.starts[box], segments.ends[box], segments.boxes[box]
            is_links = 2 * sum(linked[start:end]) > sum(map(len, segments.texts[start:end]))
            if (is_links and node.css_first(_LEADS_AWAY)) or node.css_first("button"):
                parts.add(part[0])
                is_top_menu = start == 0 and len(node.css(_LEADS_AWAY)) > 1
                if is_top_menu or _SURE_PART.search(name) or len(parts) > 2:
                    return True
    return False
