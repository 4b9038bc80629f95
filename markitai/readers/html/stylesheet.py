"""The few rules of a page's own style sheets that bear on whether text can be seen."""

import re
from typing import NamedTuple

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_AT_BLOCK = re.compile(
    r"@(media|[\w-]*keyframes|container|starting-style)([^{};]*+)\{((?:[^{}]*+\{[^{}]*+\})*+)\s*\}"
)
_WIDTH = re.compile(r"(min-width\s*:|max-width\s*:|width\s*[<>]=?)\s*([\d]+)[.\d]*\s*(px|r?em)")
_RARE_MEDIUM = re.compile(
    r"print|speech|portrait|dark|reduce|forced|contrast|coarse|hover\s*:\s*none"
)
_DESKTOP_WIDTH = 1280
_NAME = re.compile(r"[.#]((?:[\w-]|\\.)+)")
_NEGATION = re.compile(r":(?:not|is|where|has)\([^()]*\)|\[[^\]]*\]")
_SELECTOR = re.compile(r"(?:[^,()]++|\([^()]*+\))+")


class StyleRule(NamedTuple):
    selectors: str
    declarations: str


def applies(media: str) -> bool:
    """Whether a media query holds on an ordinary desktop screen."""
    return any(map(_query_holds, media.lower().split(",")))


def _query_holds(query: str) -> bool:
    holds = not _RARE_MEDIUM.search(query)
    for comparison, number, unit in _WIDTH.findall(query):
        width = int(number[:9]) * (1 if unit == "px" else 16)
        is_floor = comparison.startswith("min") or ">" in comparison
        holds = holds and (width <= _DESKTOP_WIDTH if is_floor else width >= _DESKTOP_WIDTH)
    return holds != query.lstrip().startswith("not")


def split_rules(sheet: str) -> list[str]:
    """Each rule in force as "selectors{declarations", unparsed, as most are of no interest."""
    if "/*" in sheet:
        sheet = _COMMENT.sub("", sheet)
    return _AT_BLOCK.sub(_rules_in_force, sheet).split("}")


def _rules_in_force(block: re.Match[str]) -> str:
    return block[3] if block[1] == "media" and applies(block[2]) else ""


def parse_rule(text: str) -> StyleRule:
    head, _, declarations = text.rpartition("{")
    selectors = head.rpartition("{")[2].rpartition(";")[2].replace("<!--", "")
    return StyleRule(selectors.strip(), declarations)


def selectors_in(selectors: str) -> list[str]:
    return _SELECTOR.findall(selectors) if "," in selectors else [selectors]


def required_names(selector: str) -> list[str]:
    """The classes and ids without which a selector cannot match."""
    if "(" in selector or "[" in selector:
        selector = _NEGATION.sub("", selector)
    names: list[str] = _NAME.findall(selector)
    return [name.replace("\\", "") for name in names] if "\\" in selector else names


def specificity(selector: str) -> int:
    classes = selector.count(".") + selector.count("[") + selector.count(":")
    return (
        10_000 * selector.count("#")
        + 100 * classes
        + len(re.findall(r"(?:^|[\s>+~])[a-z]", selector))
    )
