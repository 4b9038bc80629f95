"""Text that a reader cannot see. What is one click away, as in a tab, is not hidden."""

import re
from collections.abc import Iterator
from functools import lru_cache

from selectolax.lexbor import SelectolaxError

from markitai.readers.html import stylesheet
from markitai.readers.html.dom import HIDDEN_TEXT, Node, ancestors, attribute, detach, replace

_ZERO = r"(?:0+|0*\.0+)(?:px|pt|r?em|%)?\s*(?:[;!]|$)"
_CONCEALING = re.compile(
    r"(?:^|[;\s])(?:(display)\s*:\s*none|(visibility)\s*:\s*(?:hidden|collapse)"
    rf"|(opacity)\s*:\s*{_ZERO}|(font-size)\s*:\s*(?:{_ZERO}|(?:1|0?\.\d+)p[xt])"
    r"|(left|top|right|text-indent|margin-left)\s*:\s*-(?:\d{4}|999|\d{3}r?em)"
    r"|(clip)\s*:\s*rect\(\s*[01](?:px)?[\s,]+[01]\D|(clip-path)\s*:\s*inset\((?:50|100)%"
    rf"|(height|max-height|width|max-width)\s*:\s*{_ZERO}|(transform)\s*:\s*scale\(0\)"
    r"|(color)\s*:\s*(?:transparent|rgba\([^)]*,\s*0\s*\)))"
)
# A first sieve, much cheaper than the above over a large sheet.
_SUSPECT = re.compile(
    r":\s*(?:none|hidden|collapse|0|-\d{3}|rect|inset|scale|transparent|rgba|[1.])"
)
_ANIMATED = re.compile(r"transition|animation|translate|will-change|blur\(")
_COLOUR = re.compile(r"(?:^|[;\s])color\s*:\s*([#\w]+(?:\([^)]*\))?)")
_BACKGROUND = re.compile(r"background(?:-color|-image)?\s*:\s*([#\w-]+(?:\([^)]*\))?)")
_SAME_COLOURS = {
    **dict.fromkeys(("#fff", "#ffffff", "rgb(255,255,255)"), "white"),
    **dict.fromkeys(("#000", "#000000", "rgb(0,0,0)"), "black"),
}
_ON_DEMAND = re.compile(
    r"(?<![a-z])(?:tabs?|tabbed|tabpanel|tabcontent|pane|panel|faq|answer|more|spoiler|slide)(?![a-z])"
    r"|accordion|collaps|expand|toggle|readmore|disclos|carousel|tabitem"
)
_REVEALED_BY_SCRIPT = re.compile(r"anim|fade|reveal|\bwow\b|\baos|elementor-invisible|lazy")
_FOR_SCREEN_READERS = (
    ".sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text, .screen-reader-only"
)
_STATE = re.compile(
    r":(?:hover|focus[\w-]*|active|checked|target)\b|\[open\]|\.(?:is-)?(?:active|open|show)\b"
)
_NOT_AN_ELEMENT = re.compile(r"::|:(?:before|after|hover|focus|empty|-)|^\s*@")
_RESPONSIVE = re.compile(
    r"\b(?:sm|md|lg|xl):(?:block|flex|grid|inline|table)|\bd-(?:sm|md|lg|xl)-[bfgit]"
)
_CONTROLS = ("aria-controls", "data-target", "data-bs-target", "data-tab", "href", "onclick")


def remove_hidden(body: Node, sheet: str, *, has_scripts: bool, is_unstyled: bool) -> None:
    """Leave a marker in place of each hidden text. `is_unstyled`: the page links no sheet."""
    rules = stylesheet.split_rules(sheet)
    concealed: dict[int, tuple[Node, str]] = {}
    for node in body.css("[hidden], [style], font[color]"):
        attributes = node.attributes
        style = (attributes.get("style") or "").lower()
        if "hidden" in attributes and attributes["hidden"] != "until-found":
            concealed[node.mem_id] = node, "display"
        elif means := _means(style):
            concealed[node.mem_id] = node, means
        elif "color" in style or "color" in attributes:
            colour = _colour(_COLOUR, style) or _plain_colour(attributes.get("color") or "")
            if _blends_in(node, colour, on_white=is_unstyled and "background" not in sheet):
                concealed[node.mem_id] = node, "color"
    if sheet:
        concealed = _by_sheet(body, rules, is_unstyled and "background" not in sheet) | concealed
    controlled: set[str] | None = None
    for node, means in concealed.values():
        if node.tag in ("html", "body", "main") or (node.tag == "pre" and means == "color"):
            continue
        if not node.text(strip=True):
            if means == "display" and not _is_on_demand(node):
                detach(node)
            continue
        if (
            _is_on_demand(node)
            or _is_overridden(node, means)
            or _awaits_script(node, means, has_scripts)
        ):
            continue
        if node.id:
            controlled = set(_controlled_ids(body)) if controlled is None else controlled
            if node.id in controlled:
                continue
        if node.css_matches(_FOR_SCREEN_READERS):
            detach(node)
        else:
            replace(node, HIDDEN_TEXT)
    for node in body.css(_FOR_SCREEN_READERS):
        detach(node)


@lru_cache(maxsize=2048)
def _means(declarations: str) -> str:
    """The property by which these declarations hide text, if they do."""
    for match in _CONCEALING.finditer(declarations):
        name = match[match.lastindex or 0]
        if name.endswith(("height", "width")):
            if (
                "overflow" in declarations
                and "hidden" in declarations
                and "padding" not in declarations
            ):
                return name
        elif name == "color":
            if "background" not in declarations and "stroke" not in declarations:
                return name
        elif name == "display" or not _ANIMATED.search(declarations):
            return name
    colour = _colour(_COLOUR, declarations)
    is_blended = colour and colour == _colour(_BACKGROUND, declarations)
    return (
        "color"
        if is_blended and not colour.startswith(("var", "inherit", "unset", "initial"))
        else ""
    )


def _colour(pattern: re.Pattern[str], declarations: str) -> str:
    match = pattern.search(declarations)
    return _plain_colour(match[1]) if match else ""


def _plain_colour(value: str) -> str:
    value = value.lower().replace(" ", "")
    return _SAME_COLOURS.get(value, value)


def _blends_in(node: Node, colour: str, *, on_white: bool) -> bool:
    """Whether text has the colour of what lies behind it, as far as the markup tells."""
    if colour != "white":
        return False
    for layer in (node, *ancestors(node, 64)):
        attributes = layer.attributes
        behind = _colour(_BACKGROUND, (attributes.get("style") or "").lower())
        if behind := behind or _plain_colour(
            attributes.get("bgcolor") or attributes.get("background") or ""
        ):
            return behind == colour and (on_white or layer.mem_id == node.mem_id)
    return on_white


def _by_sheet(body: Node, rules: list[str], on_white: bool) -> dict[int, tuple[Node, str]]:
    hiding = []
    for order, text in enumerate(rules):
        if _SUSPECT.search(text) or (on_white and "color" in text):
            rule = stylesheet.parse_rule(text)
            declarations = rule.declarations.lower()
            is_white = on_white and _colour(_COLOUR, declarations) == "white"
            if means := _means(declarations) or ("color" if is_white else ""):
                hiding.append((order, rule, means))
    if not hiding:
        return {}
    names = _names_in(body)
    found: dict[int, tuple[Node, str]] = {}
    strengths: dict[int, tuple[bool, int, int]] = {}
    for order, rule, means in hiding:
        for selector in stylesheet.selectors_in(rule.selectors):
            if names.issuperset(stylesheet.required_names(selector)):
                strength = (
                    "!important" in rule.declarations,
                    stylesheet.specificity(selector),
                    order,
                )
                for node in _select(body, selector):
                    if (
                        means == "color"
                        and on_white
                        and not _blends_in(node, "white", on_white=True)
                    ):
                        continue
                    if not strength[0] and re.search(
                        rf"(?<![\w-]){means}\s*:", attribute(node, "style")
                    ):
                        continue
                    if strength >= strengths.get(node.mem_id, strength):
                        found[node.mem_id], strengths[node.mem_id] = (node, means), strength
    for means in {means for _, means in found.values()}:
        nodes = [node for node, how in found.values() if how == means]
        for node, strength in _shown_again(body, rules, means, nodes):
            if (
                node.mem_id in found
                and found[node.mem_id][1] == means
                and strength > strengths[node.mem_id]
            ):
                del found[node.mem_id]
    return found


def _shown_again(
    body: Node, rules: list[str], means: str, nodes: list[Node]
) -> Iterator[tuple[Node, tuple[bool, int, int]]]:
    """Nodes that a rule gives a visible value, now or after a click, with that rule's strength."""
    names = {name for node in nodes for name in (*attribute(node, "class").split(), node.id)}
    sets_it = re.compile(rf"(?<![\w-]){means}\s*:")
    for order, text in enumerate(rules):
        if means not in text or not sets_it.search(text):
            continue
        rule = stylesheet.parse_rule(text)
        if names.isdisjoint(stylesheet.required_names(rule.selectors)) or _means(
            rule.declarations.lower()
        ):
            continue
        for selector in stylesheet.selectors_in(rule.selectors):
            strength = "!important" in rule.declarations, stylesheet.specificity(selector), order
            yield from ((node, strength) for node in _select(body, _STATE.sub("", selector)))


def _names_in(body: Node) -> set[str]:
    nodes = (body.parent or body).css("[class], [id]")
    return set(" ".join([f"{node.attrs.get('class')} {node.id}" for node in nodes]).split())


def _select(body: Node, selector: str) -> list[Node]:
    if _NOT_AN_ELEMENT.search(selector):
        return []
    try:
        return body.css(selector)
    except SelectolaxError:
        return []  # browsers ignore a selector that they do not know, too


def _is_on_demand(node: Node) -> bool:
    attributes = node.attributes
    if attributes.get("role") == "tabpanel" or (
        attributes.get("role") == "region" and "aria-labelledby" in attributes
    ):
        return True
    if attributes.get("data-state") in ("closed", "inactive") or "x-show" in attributes:
        return True
    if _ON_DEMAND.search(f"{attributes.get('class')} {attributes.get('id')}".lower()):
        return True
    if node.tag not in ("div", "section", "dd", "ul", "pre", "article"):
        return False
    before = node.prev
    while before is not None and not before.is_element_node:
        before = before.prev
    if before is not None and (
        before.tag == "button" or before.css_first("[aria-expanded], [onclick]")
    ):
        return True
    return node.parent is not None and bool(
        _ON_DEMAND.search(attribute(node.parent, "class").lower())
    )


def _is_overridden(node: Node, means: str) -> bool:
    if means == "display":
        return bool(_RESPONSIVE.search(attribute(node, "class")))
    if means in ("font-size", "color", "visibility"):
        # These are inherited, and layouts set them on a wrapper only to reset them inside.
        has_own_text = bool(node.text(deep=False, strip=True))
        return not has_own_text and len(node.css(f'[class], [style*="{means}"]')) > 1
    return False


def _awaits_script(node: Node, means: str, has_scripts: bool) -> bool:
    """Pages stay hidden until they have loaded, and sections until they scroll into view."""
    attributes = node.attributes
    if re.fullmatch(r"S:\w+", attributes.get("id") or ""):  # streamed by React
        return True
    if means in ("opacity", "visibility", "transform"):
        hints = f"{attributes.get('class')} {' '.join(attributes)}"
        if "data-w-id" in attributes or _REVEALED_BY_SCRIPT.search(hints):
            return True
    if not has_scripts:
        return False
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
