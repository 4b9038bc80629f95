"""Bring a page to what a reader sees: no scripts or hidden text, formulas and notes marked."""

import re
import sys
from dataclasses import dataclass
from functools import cached_property

from markitai.limits import Limits
from markitai.readers.html import stylesheet
from markitai.readers.html.dom import (
    HEADINGS,
    Node,
    Tree,
    attribute,
    detach,
    element,
    replace,
    text_of,
)
from markitai.readers.html.formulas import mark_formulas
from markitai.readers.html.hidden import remove_hidden
from markitai.readers.html.notes import mark_notes

_TYPESETTER = re.compile(r"mathjax|katex", re.I)
_MARKUP = re.compile(r"<style.*|<[^<>]*>", re.S)
_ACCORDION = re.compile(r"accordion|faq|collapsible")
_CONTROL = re.compile(r"(?:show|read|see|view|open|close|toggle|load|hide)\b", re.I)
_FRAMES_PER_ELEMENT = 5


@dataclass
class Prepared:
    body: Node
    notes: dict[str, Node]
    scripts: list[Node]  # those that run
    max_depth: int
    has_checkboxes: bool
    is_self_contained: bool  # it links no style sheet or script
    is_whole: bool = True  # false once the main content has been picked

    @cached_property
    def has_tex(self) -> bool:
        """Whether a script would typeset the TeX in its text."""
        sources = (attribute(script, "src") for script in self.scripts)
        return any(map(_TYPESETTER.search, sources)) or self.body.css_matches(".math, .arithmatex")


def prepare(tree: Tree, limits: Limits) -> Prepared:
    needed = _FRAMES_PER_ELEMENT * limits.max_element_depth + 500
    sys.setrecursionlimit(max(sys.getrecursionlimit(), needed))
    body = tree.body or _frames_as_body(tree)
    _open_fallbacks(tree)
    scripts, sheets = [], []
    formulas = tree.tags("math")
    for script in tree.tags("script"):
        kind = attribute(script, "type")
        if kind.startswith("math/tex"):
            formulas.append(script)
            continue
        if "json" not in kind and "template" not in kind:
            scripts.append(script)
        detach(script)
    mark_formulas(formulas)
    for style in tree.tags("style"):
        if (
            stylesheet.applies(attribute(style, "media"))
            and (style.parent or style).tag != "noscript"
        ):
            sheets.append(style.text())
        detach(style)
    _open_shadow_roots(tree)
    notes = mark_notes(body, body.css('a[href^="#"]'))
    _label_tabs(body)
    is_unstyled = not any("stylesheet" in attribute(link, "rel") for link in tree.tags("link"))
    is_unstyled = is_unstyled and not any(attribute(script, "src") for script in scripts)
    pop_ups = {note.mem_id for note in notes.values()}  # a note may stay hidden until it is cited
    remove_hidden(
        body, "".join(sheets), pop_ups, has_scripts=bool(scripts), is_unstyled=is_unstyled
    )
    for note in notes.values():
        detach(note)
    _label_accordions(tree)
    has_checkboxes = any(attribute(field, "type") == "checkbox" for field in tree.tags("input"))
    return Prepared(body, notes, scripts, limits.max_element_depth, has_checkboxes, is_unstyled)


def _frames_as_body(tree: Tree) -> Node:
    """A frameset has no text of its own, but its frames' addresses lead to some."""
    body = tree.create_node("body")
    for frame in tree.tags("frame"):
        source, name = attribute(frame, "src"), attribute(frame, "name")
        body.insert_child(element(body, "iframe", src=source, title=name or "Frame"))
    return body


def _open_fallbacks(tree: Tree) -> None:
    """Parse what `noscript` holds, unless it repeats a lazy image or asks for scripts."""
    for fallback in tree.tags("noscript"):
        child, before = fallback.first_child, fallback.prev
        if child is None or not child.is_text_node or child.next is not None:
            continue
        markup = child.text_content or ""
        is_picture = "<img" in markup and not (before and before.tag == "img")
        text = _MARKUP.sub("", markup).strip()
        is_notice = len(text) < 300 and "javascript" in text.lower()
        if not is_notice and (is_picture or text):
            holder = element(fallback, "div")
            holder.inner_html = markup
            holder.strip_tags(["style", "iframe"])
            fallback.insert_child(holder)
        detach(child)


def _open_shadow_roots(tree: Tree) -> None:
    for template in tree.tags("template"):
        if "shadowrootmode" in template.attrs:
            holder = element(template, "div")
            holder.inner_html = (template.html or "").partition(">")[2].removesuffix("</template>")
            holder.strip_tags(["script", "style"])
            template.insert_before(holder)


def _label_accordions(tree: Tree) -> None:
    """A button that opens a section is that section's title, not a control."""
    for button in tree.tags("button"):
        attributes = button.attributes
        if button.parent is not None and button.parent.tag in HEADINGS:
            button.unwrap()
        elif "aria-controls" in attributes or _ACCORDION.search(attributes.get("class") or ""):
            title = text_of(button)
            if " " in title and not _CONTROL.match(title):
                replace(button, "dt", title)


def _label_tabs(body: Node) -> None:
    """Move each tab's name from the strip of tabs to the top of its panel."""
    panels = body.css("[role=tabpanel], .tabbed-block")
    if not panels:
        return
    tabs = body.css("[role=tab], .tabbed-labels > label")
    if len(tabs) != len(panels):
        by_panel = {attribute(tab, "aria-controls"): tab for tab in tabs}
        panels = [panel for panel in panels if panel.id and panel.id in by_panel]
        tabs = [by_panel[panel.id or ""] for panel in panels]
    for tab, panel in zip(tabs, panels, strict=True):
        name = text_of(tab)
        if (
            0 < len(name) <= 60
            and panel.first_child is not None
            and not tab.css_first("h2, h3, h4")
        ):
            panel.first_child.insert_before(element(panel, "dt", name))
            detach(tab)
