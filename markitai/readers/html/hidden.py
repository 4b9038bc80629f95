"""Text that a reader cannot see. What is one click away, as in a tab, is not hidden."""

import re
from collections.abc import Iterator

from markitai.readers.html.camouflage import camouflaged
from markitai.readers.html.concealment import means_of_hiding
from markitai.readers.html.dom import HIDDEN_TEXT, Node, ancestors, attribute, detach, replace
from markitai.readers.html.stylesheet import hidden_by_sheet

_ON_DEMAND = re.compile(
    r"(?<![a-z])(?:tabs?|tabbed|tabpanel|tabcontent|pane|faq|spoiler)(?![a-z])"
    r"|accordion|collaps|readmore|disclos|carousel|tabitem"
)
# Words that mean a switch only if the page has scripts to work one.
_MAYBE_ON_DEMAND = re.compile(r"(?<![a-z])(?:panel|answer|more|slide)(?![a-z])|expand|toggle")
_INTERFACE = re.compile(
    r"modal|pop-?up|dialog|tooltip|message|notice|notif|alert|error|success|cookie|consent|mobile"
    r"|desktop|menu|banner|placeholder|feedback|browser|variant|form"
)
_SWITCHER = re.compile(r"(?<![a-z])tab(?:s|bed|content)?(?![a-z])|accordion|faq|spoiler|collaps")
_REVEALED_BY_SCRIPT = re.compile(r"anim|fade|reveal|\bwow\b|\baos|elementor-invisible|lazy")
_FOR_SCREEN_READERS = ".sr-only, .visually-hidden, .screen-reader-text"
_RESPONSIVE = re.compile(
    r"\b(?:sm|md|lg|xl):(?:block|flex|grid|inline|table)|\bd-(?:sm|md|lg|xl)-[bfgit]"
)
_TOGGLED = ("display", "visibility", "opacity", "height", "max-height")
_SHORTEST_PASSAGE = 16  # bytes; sites hide many a "Close" and "Loading..."
_WHOLE_PAGE = 3000  # characters
_SWITCHES = "[aria-expanded], [onclick], h2 button, h3 button, h4 button"
_CONTROLS = ("aria-controls", "data-target", "data-bs-target", "data-tab", "href", "onclick")


def remove_hidden(
    body: Node, sheet: str, notes: set[int], *, has_scripts: bool, is_unstyled: bool
) -> None:
    """Leave a marker in place of each hidden text. `is_unstyled`: no styles come from outside."""
    for node in body.css(_FOR_SCREEN_READERS):
        detach(node)
    concealed = hidden_by_sheet(body, sheet) if sheet else {}
    for node in body.css("[hidden], [style]"):
        attributes = node.attributes
        if attributes.get("hidden", "until-found") != "until-found":
            concealed[node.mem_id] = node, "display"
        elif means := means_of_hiding(attributes.get("style") or ""):
            concealed[node.mem_id] = node, means
    is_site = has_scripts or not is_unstyled
    controlled: set[str] | None = None
    for key, (node, means) in concealed.items():
        if key in notes or node.tag in ("html", "body", "main"):
            continue
        if not node.text(strip=True):
            if means == "display" and not _is_on_demand(node, is_site):
                detach(node)
            continue
        if _is_overridden(node, means) or _awaits_script(node, means, is_site):
            continue
        if means in _TOGGLED:
            if node.id and controlled is None:
                controlled = set(_controlled_ids(body))
            if node.id in (controlled or ()) or _is_on_demand(node, is_site):
                continue
        replace(node, HIDDEN_TEXT, kind="passage" if _is_passage(node) else "part")
    for node in camouflaged(body, sheet) if is_unstyled else ():
        if not any("spoiler" in attribute(above, "class") for above in ancestors(node, 3)):
            replace(node, HIDDEN_TEXT, kind="passage")


def _is_passage(node: Node) -> bool:
    """Whether hidden text is a sentence or more, rather than a dialog or a menu in waiting."""
    if node.css_first("a, button, input, img, svg, li, pre"):
        return False
    name = f"{node.tag} {attribute(node, 'class')} {node.id} {attribute(node, 'role')}".lower()
    return len(node.text(strip=True).encode()) >= _SHORTEST_PASSAGE and not _INTERFACE.search(name)


def _is_on_demand(node: Node, is_site: bool) -> bool:
    attributes = node.attributes
    if attributes.get("role") == "tabpanel" or (
        attributes.get("role") == "region" and "aria-labelledby" in attributes
    ):
        return True
    if attributes.get("data-state") in ("closed", "inactive") or "x-show" in attributes:
        return True
    name = f"{attributes.get('class')} {attributes.get('id')}".lower()
    if _ON_DEMAND.search(name) or (is_site and _MAYBE_ON_DEMAND.search(name)):
        return True
    if node.tag not in ("div", "section", "dd", "ul", "pre", "article"):
        return False
    before = node.prev
    while before is not None and not before.is_element_node:
        before = before.prev
    if before is not None and (before.tag == "button" or before.css_first(_SWITCHES)):
        return True
    return _SWITCHER.search(attribute(node.parent or node, "class").lower()) is not None


def _is_overridden(node: Node, means: str) -> bool:
    if means == "display":
        return bool(_RESPONSIVE.search(attribute(node, "class")))
    if means in ("font-size", "color", "visibility"):
        # These are inherited, and layouts set them on a wrapper only to reset them inside.
        has_own_text = bool(node.text(deep=False, strip=True))
        return not has_own_text and len(node.css(f'[class], [style*="{means}"]')) > 1
    return False


def _awaits_script(node: Node, means: str, is_site: bool) -> bool:
    """Pages stay hidden until they have loaded, and sections until they scroll into view."""
    attributes = node.attributes
    if re.fullmatch(r"S:\w+", attributes.get("id") or ""):  # streamed by React
        return True
    if means in ("opacity", "visibility", "transform"):
        hints = f"{attributes.get('class')} {' '.join(attributes)}"
        if "data-w-id" in attributes or _REVEALED_BY_SCRIPT.search(hints):
            return True
    if not is_site:
        return False
    length = len(node.text(strip=True))
    if length > _WHOLE_PAGE and 1.5 * length > len(node.parser.text(strip=True)):
        return len(node.css("a")) > 5
    landmark = node.css_first("main, h1")
    return landmark is not None and len(node.parser.css(landmark.tag or "")) == len(
        node.css(landmark.tag or "")
    )


def _controlled_ids(body: Node) -> Iterator[str]:
    selector = (
        '[aria-controls], [data-target], [data-bs-target], [data-tab], [href^="#"], [onclick]'
    )
    for control in body.css(selector):
        attributes = control.attributes
        for name in _CONTROLS:
            yield from re.findall(r"[\w:.-]+", attributes.get(name) or "")
