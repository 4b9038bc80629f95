"""The ways in which CSS declarations make text invisible."""

import re
from functools import lru_cache

_ZERO = r"(?:0+|0*\.0+)(?:px|pt|r?em|%)?\s*(?:[;!]|$)"
_CONCEALING = re.compile(
    r";\s*(?:(display)\s*:\s*none|(visibility)\s*:\s*(?:hidden|collapse)"
    rf"|(opacity)\s*:\s*{_ZERO}|(font-size)\s*:\s*(?:{_ZERO}|(?:1|0?\.\d+)p[xt])"
    r"|(left|top|right|text-indent|margin-left)\s*:\s*-(?:\d{4}|999|\d{3}r?em)"
    r"|(clip)\s*:\s*rect\(\s*[01](?:px)?[\s,]+[01]\D|(clip-path)\s*:\s*inset\((?:50|100)%"
    rf"|(height|max-height|width|max-width)\s*:\s*(?:{_ZERO}|1px)|(transform)\s*:\s*scale\(0\)"
    r"|(color)\s*:\s*(?:transparent|rgba\([^)]*,\s*0\s*\)))"
)
# A sieve for the above that is quick over a large sheet, as it starts with a fixed character.
SUSPECT = re.compile(
    r":(?:(?<=lay:)\s*none|(?<=ility:)\s*[hc]|(?<=acity:)\s*0(?!\.\d*[1-9])|(?<= :)"
    r"|(?<=-size:)\s*(?:0(?!\.)|[.0\d]?\.\dp|1p)|(?<=ight:)\s*(?:0|1px)|(?<=idth:)\s*0"
    r"|(?<=[\s;{]color:)\s*(?:transp|rgba)|\s*(?:-\d{3}|rect|inset\(|scale\(0\)))"
)
_ANIMATED = re.compile(r"transition|animation|translate|will-change|blur\(")
_COLOUR = re.compile(r";\s*color\s*:\s*([#\w]+(?:\([^)]*\))?)")
_BACKGROUND = re.compile(r"background(?:-color|-image)?\s*:\s*([#\w-]+(?:\([^)]*\))?)")


@lru_cache(maxsize=2048)
def means_of_hiding(declarations: str) -> str:
    """The property by which these declarations hide text, if they do."""
    text = f";{declarations.lower()}"
    for match in _CONCEALING.finditer(text):
        name = match[match.lastindex or 0]
        if name.endswith(("height", "width")):
            hides = "overflow" in text and "hidden" in text and "padding" not in text
        elif name == "color":
            hides = "background" not in text and "stroke" not in text
        else:
            hides = name == "display" or not _ANIMATED.search(text)
        if hides:
            return name
    ink, ground = _COLOUR.search(text), _BACKGROUND.search(text)
    is_same = ink and ground and ink[1] == ground[1]
    return (
        "color"
        if ink and is_same and not ink[1].startswith(("inherit", "unset", "initial"))
        else ""
    )
