"""Pages that scripts have yet to fill, wholly or in part."""

import re

from markitai.readers.html.dom import Node, attribute
from markitai.readers.html.plain import is_plain
from markitai.readers.html.prepare import Prepared
from markitai.readers.html.segments import Segments
from markitai.readers.html.walls import ALMOST_EMPTY, SHORT_PAGE

_MOUNT_POINTS = "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, app-root, [ng-view], [ui-view]"
_WAITING = re.compile(r"(?:loading|please wait|fetching)\b.{0,40}", re.I)
_ASKS_FOR_SCRIPTS = re.compile(
    r"(?:enable|requires?|needs?|turn on) javascript|javascript (?:is|must)", re.I
)
_WRITES_PAGE = re.compile(
    r"innerHTML|textContent|innerText|append(?:Child)?\(|insert(?:Adjacent|Row)|document\.write"
    r"|replaceChildren|\.(?:html|text|load)\([^)]"
)
_TEMPLATE_SLOT = re.compile(r"\{\{\s*[\w.$]+\s*\}\}")
_LOOKED_UP = re.compile(r"""(?:getElementById\(\s*["'`]|(?:querySelector|\$)\(\s*["'`]#)([\w-]+)""")
_SLOTS = ("div", "section", "ul", "ol", "tbody", "table", "p", "pre")
_NOT_CONTENT = re.compile(
    r"comment|disqus|fb-root|\bads?\b|search|toc|overlay|modal|menu|nav|year|clear|top|icon|cookie",
    re.I,
)


def needs_scripts(page: Prepared, segments: Segments, prose_length: int) -> bool:
    """Whether the page, or a real part of it, is still to be built. Ask before pruning."""
    if not page.scripts:
        return False
    body, texts = page.body, segments.texts
    inline = [code for script in page.scripts if len(code := script.text()) < 100_000]
    sources = [source for script in page.scripts if (source := attribute(script, "src"))]
    writing = " ".join(filter(_WRITES_PAGE.search, inline))
    may_change = sources or writing or any("location" in code for code in inline)
    if prose_length < ALMOST_EMPTY and (may_change or not texts):
        return True
    is_short = prose_length < SHORT_PAGE
    if is_short and any(_ASKS_FOR_SCRIPTS.search(t) or _TEMPLATE_SLOT.search(t) for t in texts):
        return True
    slots = body.css(f"main, [role=main], {_MOUNT_POINTS}") if prose_length < 4 * SHORT_PAGE else []
    if any(map(_is_unfilled, slots)):
        return True
    is_simple = is_plain(page, segments)
    if (is_short or is_simple) and any(map(_WAITING.fullmatch, texts)):
        return True
    if is_simple:
        return _has_open_slot(body, writing, has_own_script=any("//" not in s for s in sources))
    content = body.css_first("main, article") or (body if is_short else None)
    filled = set(_LOOKED_UP.findall(writing))
    return content is not None and any(
        slot.tag in _SLOTS
        and (slot.id in filled or slot.tag in ("tbody", "table"))
        and _is_unfilled(slot)
        for slot in content.css("[id]")
    )


def _has_open_slot(body: Node, writing: str, *, has_own_script: bool) -> bool:
    """A plain page has no empty elements for show, so one with a name is waiting for content."""
    mentioned = set(re.findall(r"[\w-]+", writing))
    for slot in body.css("[id], [class], tbody"):
        names = [slot.id or "", *attribute(slot, "class").split()]
        if slot.tag not in (*_SLOTS, "span", "td") or _NOT_CONTENT.search(" ".join(names)):
            continue
        is_target = not mentioned.isdisjoint(names) or (slot.tag == "tbody" and writing)
        may_be_target = has_own_script and slot.tag != "span" and (slot.id or slot.tag == "tbody")
        if (is_target or may_be_target) and _is_unfilled(slot):
            return True
    return False


def _is_unfilled(slot: Node) -> bool:
    text = slot.text(strip=True)
    return not slot.css_first("img") and (not text or _WAITING.fullmatch(text) is not None)
