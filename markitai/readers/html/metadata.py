"""What a page says about itself."""

import re
from html import unescape
from typing import Any

from markitai.readers.html.dom import Tree, attribute, text_of
from markitai.readers.html.embedded import Record, as_list, linked_data
from markitai.readers.html.segments import Segments

_AUTHOR_NAMES = ("author", "citation_author", "dc.creator", "article:author", "parsely-author")
_DATE_NAMES = (
    *("article:published_time", "datepublished", "citation_publication_date", "citation_date"),
    *("dc.date", "dcterms.date", "dcterms.created", "date", "pubdate", "parsely-pub-date"),
)
_ISO_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)[-/.]?(0[1-9]|1[0-2])[-/.]?([0-2]\d|3[01])(?!\d)")
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_SPOKEN_DATE = re.compile(
    rf"\b(?:(\d\d?)(?:st|nd|rd|th)?\.? )?({_MONTH})[a-z]*\.? "
    r"(?:(\d\d?)(?:st|nd|rd|th)?,? )?(\d{4})",
    re.I,
)
_BYLINE = "[rel=author], [itemprop=author], .author-name, .byline, .author"
_SIGNATURE = re.compile(
    r"(?:^[Bb]y|(?:Written|Posted) by|^Author):? ([A-Z][\w'’.-]+(?: [A-Z][\w'’.-]+){1,2}?)"
    r"(?= *(?:$|[|·•,–—/-]|on |in |and |Updated|Published|[A-Z][a-z]+ \d))"
)
_DATELINE = "[itemprop=datePublished], time"
_SEPARATOR = re.compile(r"\s+[|–—·•»:-]+\s+")


class Declared:
    """Read before the page's scripts are removed."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.records = linked_data(tree)
        self.meta: dict[str, str] = {}
        for node in tree.tags("meta"):
            attributes = node.attributes
            name = (
                attributes.get("property") or attributes.get("name") or attributes.get("itemprop")
            )
            if name and (content := attributes.get("content")):
                self.meta.setdefault(name.lower(), content.strip())
        titles = (t for t in tree.tags("title") if (t.parent or t).tag in ("head", "body"))
        self.window_title = next(map(text_of, titles), "")
        self.description = self.meta.get("description") or self.meta.get("og:description", "")
        links = [link.attributes for link in tree.tags("link")]
        canonical = next((a.get("href") for a in links if a.get("rel") == "canonical"), None)
        addresses = (canonical or "", self.meta.get("og:url", ""))
        self.url = next((url for url in addresses if url.startswith(("http://", "https://"))), None)
        self.base = next((attribute(base, "href") for base in tree.tags("base")), "")

    def types(self) -> str:
        """The kinds of thing that the page claims to be, in lower case."""
        stated = [str(record.get("@type")) for record in self.records]
        return " ".join([*stated, self.meta.get("og:type", "")]).lower()

    def summary(self) -> str:
        """What its records give as its text or description."""
        values = (
            r.get(key) for r in self.records for key in ("articleBody", "description", "text")
        )
        return " ".join(value for value in values if isinstance(value, str))

    def title(self) -> str:
        named = self.meta.get("og:title") or _text(self._value("headline")) or self.window_title
        named = " ".join(named.split())
        known = f"{named} {self.window_title}".lower()
        site = self.meta.get("og:site_name", "").lower()
        headlines = [text_of(h1).strip("¶# ") for h1 in self._tree.tags("h1")[:5]]
        matching = [h for h in headlines if h.lower() in known and h.lower() != site]
        best = max(matching, key=len, default="")
        parts = _SEPARATOR.split(named)
        if best and (best == parts[0] or 2 * len(best) > len(named)):
            return best
        own_words = set(headlines[0].lower().split()) if len(headlines) == 1 else set()
        if len(own_words) > 2 and 2 * len(own_words.intersection(known.split())) >= len(own_words):
            return headlines[0] if headlines[0].lower() != site else named
        if len(parts) > 1 and parts[-1].lower() == site:
            return named[: -len(site)].rstrip(" |–—·•»:-")
        return named or next(filter(None, headlines), "")

    def author(self, lead: list[str]) -> str:
        by_id = {r["@id"]: r for r in self.records if isinstance(r.get("@id"), str)}
        names = [_name(person, by_id) for person in as_list(self._value("author"))]
        candidates = [", ".join(dict.fromkeys(filter(None, names)))]
        candidates += [self.meta.get(name, "") for name in _AUTHOR_NAMES]
        if found := next((name for name in candidates if name and "://" not in name), ""):
            return found
        if signed := next(filter(None, map(_SIGNATURE.search, lead)), None):
            return signed[1]
        for node in self._tree.css(_BYLINE)[:3]:
            name = text_of(node.css_first("[itemprop=name], a") or node)
            name = re.sub(
                r"(?i)^(?:(?:written|posted) )?by:? ", "", re.split(r" [|·•–-] | on ", name)[0]
            )
            if 2 < len(name) < 50 and not any(map(str.isdigit, name)):
                return name
        return ""

    def published(self, url: str | None, lead: list[str]) -> str:
        stated = [_text(self._value("datePublished")), *(self.meta.get(n, "") for n in _DATE_NAMES)]
        if found := next(filter(None, map(iso_date, stated)), ""):
            return found
        if (node := self._tree.css_first(_DATELINE)) is not None:
            found = iso_date(attribute(node, "datetime") or text_of(node))
        found = found or next(filter(None, map(iso_date, lead)), "")
        in_path = re.search(r"/\d{4}/\d\d/\d\d/", url or "")
        return found or (iso_date(in_path[0]) if in_path else "")

    def _value(self, key: str) -> Any:
        return next((record[key] for record in self.records if record.get(key)), None)


def lead_lines(segments: Segments) -> list[str]:
    """The short lines around the headline, where a byline and a date stand."""
    if "h1" not in segments.tags:
        return []
    box = segments.tags.index("h1")
    start, end = segments.starts[box], segments.ends[box]
    near = segments.texts[end : end + 6] + segments.texts[max(start - 2, 0) : start]
    return [text for text in near if len(text) < 100 and not text.endswith(".")]


def iso_date(text: str) -> str:
    if match := _ISO_DATE.search(text[:100]):
        return "-".join(match.groups())
    match = _SPOKEN_DATE.search(text[:100])
    if not match or not (day := match[1] or match[3]):
        return ""
    return f"{match[4]}-{_MONTH.index(match[2].lower()) // 4 + 1:02}-{int(day):02}"


def _name(person: Any, by_id: dict[str, Record]) -> str:
    if isinstance(person, dict):
        return _text(person.get("name") or by_id.get(str(person.get("@id")), {}).get("name"))
    return _text(person)


def _text(value: Any) -> str:
    return " ".join(unescape(value).split()) if isinstance(value, str) else ""
