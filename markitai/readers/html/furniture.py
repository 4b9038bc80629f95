"""What belongs to a site rather than to a page, as far as plain rules can tell."""

import re

from markitai.readers.html.dom import Node, Tree, attribute
from markitai.readers.html.prepare import Prepared
from markitai.readers.html.segments import COUNTS_PER_SEGMENT, Segments

_SITE_PARTS = re.compile(
    r"^nav\b|navigation|navbar|\bnav\b|menu|cookie|consent|sidebar|breadcrumb|masthead"
    r"|site-?(?:head|foot)|advert|newsletter|related|shar(?:e|ing)|social",
    re.I,
)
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
    for name, box in zip(segments.names[1:], segments.boxes[1:], strict=True):
        if _SITE_PARTS.search(name) and box.css_first(f"{_LEADS_AWAY}, button"):
            return True
    body = page.body
    away = body.css(_LEADS_AWAY)
    is_framed = body.css_first("body > header a, body > footer a")
    if len(away) >= 2 and is_framed and body.css_first("main, article, [role=main]"):
        return True
    linked = segments.counts[::COUNTS_PER_SEGMENT]
    link_lines = sum(n >= 0.8 * len(text) for n, text in zip(linked, segments.texts, strict=True))
    is_styled = bool(page.scripts) or not page.is_self_contained
    return is_styled and min(link_lines, len(away)) >= max(_MANY_LINKS, len(linked) / 10)
