"""The elements that a page's own style sheets hide on an ordinary desktop screen."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import SelectolaxError

from markitai.readers.html.concealment import SUSPECT, means_of_hiding
from markitai.readers.html.dom import Node, attribute

type Strength = tuple[bool, int, int]  # !important, specificity, position

_COMMENT = re.compile(r"/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/|\Z)")
_AT_BLOCK = re.compile(
    r"@(media|[\w-]*keyframes|container|starting-style)([^{};]*+)\{((?:[^{}]*+\{[^}]*+\})*+)\s*\}"
)
_WIDTH = re.compile(r"(min-width\s*:|max-width\s*:|width\s*[<>]=?)\s*(\d+)[.\d]*\s*(px|r?em)")
_RARE_MEDIUM = re.compile(r"print|speech|portrait|dark|reduce|forced|contrast|coarse|hover: ?none")
_DESKTOP_WIDTH = 1280
_NAME = re.compile(r"[.#]((?:[\w-]++|\\.)+)")
_OPTIONAL_PART = re.compile(r":(?:not|is|where|has)\([^()]*\)|\[[^\]]*\]")
_STATE = re.compile(
    r":(?:hover|focus[\w-]*|active|checked|target)\b|\[open\]|\.(?:is-)?(?:active|open|show)\b"
)
_NOT_AN_ELEMENT = re.compile(r"::|:(?:before|after|hover|focus|empty|-)|^\s*@")


class _Rule(NamedTuple):
    selectors: str
    declarations: str
    position: int

    def strength(self, selector: str) -> Strength:
        classes = selector.count(".") + selector.count("[") + selector.count(":")
        tags = len(re.findall(r"(?:^|[\s>+~])[a-z]", selector))
        specificity = 10_000 * selector.count("#") + 100 * classes + tags
        return "!important" in self.declarations, specificity, self.position


def applies(media: str) -> bool:
    return not media or any(map(_query_holds, media.lower().split(",")))


def declared_by_sheet(root: Node, sheet: str, pattern: re.Pattern[str]) -> list[tuple[Node, str]]:
    """Each node under a rule in which `pattern` occurs, with its declarations, weakest first."""
    uses = [
        (rule.strength(selector), selector, rule.declarations)
        for rule in _rules_with(pattern, _in_force(sheet))
        for selector in _split(rule.selectors)
    ]
    return [(node, text) for _, selector, text in sorted(uses) for node in _select(root, selector)]


def hidden_by_sheet(body: Node, sheet: str) -> dict[int, tuple[Node, str]]:
    """Each hidden node and the means, by `mem_id`."""
    sheet = _in_force(sheet)
    rules = list(_rules_with(SUSPECT, sheet))
    names = _names_in(body) if rules else set()
    found: dict[int, tuple[Node, str]] = {}
    strengths: dict[int, Strength] = {}
    for rule in rules:
        selectors = [s for s in _split(rule.selectors) if names.issuperset(_required(s))]
        means = means_of_hiding(rule.declarations) if selectors else ""
        if not means:
            continue
        for selector in selectors:
            for node in _select(body, selector):
                strength = rule.strength(selector)
                is_restyled = not strength[0] and _sets(means).search(attribute(node, "style"))
                if not is_restyled and strength >= strengths.get(node.mem_id, strength):
                    found[node.mem_id], strengths[node.mem_id] = (node, means), strength
    for means in {means for _, means in found.values()}:
        nodes = {key: node for key, (node, how) in found.items() if how == means}
        for node, strength in _shown_again(body, sheet, means, list(nodes.values())):
            if node.mem_id in nodes and strength > strengths[node.mem_id]:
                found.pop(node.mem_id, None)
    return found


def _shown_again(
    body: Node, sheet: str, means: str, nodes: list[Node]
) -> Iterator[tuple[Node, Strength]]:
    """Nodes that a rule gives a visible value, now or after a click, with that rule's strength."""
    names = {name for node in nodes for name in (*attribute(node, "class").split(), node.id)}
    for rule in _rules_with(_sets(means), sheet):
        if names.isdisjoint(_required(rule.selectors)) or means_of_hiding(rule.declarations):
            continue
        for selector in _split(rule.selectors):
            if not names.isdisjoint(_required(selector)):
                strength = rule.strength(selector)
                yield from (
                    (node, strength) for node in _select(body, _STATE.sub(":is(*)", selector))
                )


def _in_force(sheet: str) -> str:
    return _AT_BLOCK.sub(_rules_in_force, _COMMENT.sub("", sheet))


def _sets(name: str) -> re.Pattern[str]:
    return re.compile(rf"{name}(?<![\w-]{name})\s*:")


def _rules_with(pattern: re.Pattern[str], sheet: str) -> Iterator[_Rule]:
    """Sheets run to megabytes, so only the rules around a match are parsed."""
    end = 0
    while match := pattern.search(sheet, end):
        start = sheet.rfind("}", 0, match.start()) + 1
        end = sheet.find("}", match.start()) + 1 or len(sheet) + 1
        head, _, declarations = sheet[start : end - 1].rpartition("{")
        selectors = head.rpartition("{")[2].rpartition(";")[2].replace("<!--", "")
        yield _Rule(selectors.strip(), declarations, start)


def _query_holds(query: str) -> bool:
    holds = not _RARE_MEDIUM.search(query)
    for comparison, number, unit in _WIDTH.findall(query):
        width = int(number[:9]) * (1 if unit == "px" else 16)
        is_floor = comparison.startswith("min") or ">" in comparison
        holds = holds and (width <= _DESKTOP_WIDTH if is_floor else width >= _DESKTOP_WIDTH)
    return holds != query.lstrip().startswith("not")


def _rules_in_force(block: re.Match[str]) -> str:
    return block[3] if block[1] == "media" and applies(block[2]) else ""


def _split(selectors: str) -> list[str]:
    """Split a list at its own commas, not at those inside brackets."""
    if "(" not in selectors and "[" not in selectors:
        return selectors.split(",")
    found: list[str] = []
    depth = 0
    for piece in selectors.split(","):
        if depth > 0:
            found[-1] += f",{piece}"
        else:
            found.append(piece)
        depth += piece.count("(") + piece.count("[") - piece.count(")") - piece.count("]")
    return found


def _required(selector: str) -> list[str]:
    """The classes and ids without which a selector cannot match."""
    if "(" in selector or "[" in selector:
        selector = _OPTIONAL_PART.sub("", selector)
    names: list[str] = _NAME.findall(selector)
    return [name.replace("\\", "") for name in names] if "\\" in selector else names


def _names_in(body: Node) -> set[str | None]:
    root = body.parent or body
    classes = {node.attrs["class"] or "" for node in root.css("[class]")}
    return {*" ".join(classes).split(), *(node.id for node in root.css("[id]"))}


def _select(body: Node, selector: str) -> list[Node]:
    if _NOT_AN_ELEMENT.search(selector):
        return []
    try:
        return body.css(selector)
    except SelectolaxError:
        return []  # browsers ignore a selector that they do not know, too
