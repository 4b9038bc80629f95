"""Where links lead, and which file an image really shows."""

import re
from urllib.parse import urljoin

from markitai.readers.html.dom import Attributes, Node, attribute

_ORIGIN = re.compile(r"https?://[^/?#]+", re.I)
_CANDIDATE = re.compile(r"[\s,]*(\S*[^\s,])(?:,(?=\s)|\s+([\d.]+)[wx]\s*(?:,|$)|\s*,|\s*$)")
_PLACEHOLDER = re.compile(
    r"(?:^|[/_-])(?:blank|spacer|pixel|placeholder|transparent|loading|lazy|1x1)[\w-]*\.(?:gif|png|svg)"
)
_LAZY_SOURCES = (
    *("data-src", "data-lazy-src", "data-original", "data-lazy", "data-actualsrc", "data-url"),
    *("data-original-src", "data-hi-res-src", "data-echo", "data-lazyload", "nitro-lazy-src"),
)
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")


class Base:
    """The address that a page's relative references start from."""

    def __init__(self, url: str | None) -> None:
        self.url = url
        origin = _ORIGIN.match(url or "")
        self._origin = origin[0] if origin else ""

    def resolve(self, reference: str) -> str:
        reference = reference.strip()
        if not reference.isprintable():
            reference = re.sub(r"[\t\r\n]", "", reference)
        if not self.url or reference.startswith(("https://", "http://")):
            return "https:" + reference if reference.startswith("//") else reference
        if (
            self._origin
            and reference[:1] == "/"
            and reference[1:2] != "/"
            and "/." not in reference
        ):
            return self._origin + reference  # the usual case, at a twentieth of the cost
        try:
            return urljoin(self.url, reference)
        except ValueError:
            return ""


def image_source(image: Node, attributes: Attributes) -> str:
    """The picture that a reader ends up seeing, once lazy loading has done its work."""
    for name in _LAZY_SOURCES:
        if (lazy := attributes.get(name)) and not lazy.startswith("data:") and "{" not in lazy:
            return lazy
    source = (attributes.get("src") or "").strip()
    embedded = source.startswith("data:")
    if source and not embedded and not _PLACEHOLDER.search(source):
        return source
    sets = [attributes.get(name) for name in _SOURCE_SETS]
    if (parent := image.parent) is not None and parent.tag == "picture":
        sets += [attribute(node, name) for node in parent.css("source") for name in _SOURCE_SETS]
    for candidates in sets:
        if candidates and not candidates.startswith("data:"):
            found = _CANDIDATE.findall(candidates[:8000])
            if found:
                return str(max(found, key=lambda pair: _size(pair[1]))[0])
    is_stand_in = source.startswith("data:image/svg") and len(source) < 300
    return source if embedded and not is_stand_in else ""


def _size(descriptor: str) -> float:
    return float(descriptor) if descriptor.replace(".", "", 1).isdecimal() else 1


def embedded_bytes(data_url: str) -> bytes:
    from base64 import b64decode
    from urllib.parse import unquote_to_bytes

    header, _, payload = data_url.partition(",")
    data = unquote_to_bytes(payload)
    try:
        return b64decode(data + b"==") if header.endswith("base64") else data
    except ValueError:
        return data  # reported as a damaged picture when it is stored
