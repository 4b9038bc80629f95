"""Footnotes: links from a raised mark to a note further down the page."""

import re
from urllib.parse import unquote

from markitai.readers.html.dom import NOTE_REF, Node, ancestors, attribute, detach, replace, text_of

_DECLARED = re.compile(r"noteref|footnote|fnref")
_BACKWARD = re.compile(r"back|reverse|return")
_MARK = re.compile(r"[\[(]?\s*((?:note |nb |n )?\d{1,4}|[a-z]{1,2}|[*†‡§]{1,3})\s*[\])]?")
_HOLDERS = ("li", "aside", "p", "div", "dd", "tr", "dt")
_LONGEST_NOTE = 6000  # characters; a longer target is a section


def mark_notes(root: Node, page_links: list[Node]) -> dict[str, Node]:
    """Swap each note's marks for references. Returns the notes by key."""
    marks = [(link, label) for link in page_links if (label := _label(link))]
    if not marks:
        return {}
    targets: dict[str, tuple[int, Node]] = {}
    order: dict[int, int] = {}
    for place, node in enumerate(root.css("[id], a")):
        order[node.mem_id] = place
        targets.setdefault(node.id or attribute(node, "name"), (place, node))
    notes: dict[str, Node] = {}
    keys: dict[int, str] = {}
    for link, label in marks:
        place, target = targets.get(unquote(attribute(link, "href")[1:]), (-1, None))
        if target is None or place <= order.get(link.mem_id, place):
            continue
        note = _holder(target)
        if note is None or any(note.mem_id == above.mem_id for above in ancestors(link, 64)):
            continue
        if note.mem_id not in keys:
            key = label if label.isalnum() and label not in notes else f"n{len(notes) + 1}"
            keys[note.mem_id], notes[key] = key, note
            _strip_label(note, label)
        parent = link.parent
        raised = parent is not None and parent.tag == "sup" and _MARK.fullmatch(text_of(parent))
        replace(parent if parent and raised else link, NOTE_REF, key=keys[note.mem_id])
    return notes


def _label(link: Node) -> str:
    attributes = link.attributes
    hints = " ".join(attributes.get(name) or "" for name in ("class", "role", "epub:type", "rel"))
    is_mark = _DECLARED.search(hints) and not _BACKWARD.search(hints)
    is_raised = any(node and node.tag == "sup" for node in (link.parent, link.first_child))
    if not (is_mark or is_raised) and not (attributes.get("href") or "").startswith(
        ("#_ftn", "#_edn", "#fn")
    ):
        return ""
    mark = _MARK.fullmatch(text_of(link))
    return mark[1] if mark and attributes.get("href") != "#" else ""


def _holder(target: Node) -> Node | None:
    note = next((node for node in (target, *ancestors(target, 3)) if node.tag in _HOLDERS), None)
    if note is not None and note.tag == "dt":
        label, note = note, note.next
        while note is not None and note.tag != "dd":
            note = note.next
        if note is not None:
            note.insert_child(" ")
            detach(label)
    if note is None or note.css_first("h1, h2, h3, h4") or len(note.text()) > _LONGEST_NOTE:
        return None
    return note


def _strip_label(note: Node, label: str) -> None:
    """Remove the note's own number and its links back to the text."""
    for node in note.css('a[href^="#"], .mw-cite-backlink, .label, .backrefs'):
        text = text_of(node).strip("[]().\ufe0e\ufe0f ")
        hints = attribute(node, "class") + attribute(node, "role")
        if text == label or not any(map(str.isalnum, text)) or _BACKWARD.search(hints):
            detach(node)
    first = next(
        (n for n in note.traverse(include_text=True) if (n.text_content or "").strip()), None
    )
    if first is not None:
        text = first.text_content or ""
        number = re.match(rf"\s*[\[(]?{re.escape(label)}(?:[\]).:]+(?:\s|$)|\s*$)", text)
        if number:
            first.replace_with(text[number.end() :] or " ")
