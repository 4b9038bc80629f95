"""The content of a plainly written page, found by rules.

Such a page gives the scorer little to go on, but its markup can be taken at its word. Whatever
is not marked or placed as furniture stays.
"""

import re
from itertools import accumulate

from markitai.readers.html.dom import HEADINGS, attribute
from markitai.readers.html.prepare import Prepared
from markitai.readers.html.segments import Segments

_FEW_KINDS = 40  # of box
_LITTLE_MARKUP = 20_000  # bytes
_CONTROLS = re.compile(r"^(?:nav|dialog|button)\b|\b(?:navigation|contentinfo|(?:alert)?dialog)\s")
_FRAME = re.compile(
    r"^(?:header|footer|aside|form)\b|cookie|consent|banner|\bshar(?:e|ing)|social|related|promo"
    r"|newsletter|subscri|signup|advert|sponsor|\bads?\b|breadcrumb|sidebar|menu|\bnav|comments"
    r"|footer|recommend|popup|modal|pagina|pager|\btoc\b|toolbar|masthead|feedback|actions"
    r"|site-?head|complementary|copyright",
    re.I,
)
_ADVERT = re.compile(
    r"advert|sponsored|(?:^|\s)(?:ads?|promo)\b|newsletter|cookie-(?:ban|cons|noti)", re.I
)
_TEASERS = re.compile(r"(?:related|recommended|more)[_-]?(?:posts|articles|stories)", re.I)
_WIDGET_PARTS = "button, input[type=email]"
_LONGEST_WIDGET = 300  # characters
_SHORTEST_SECTION = 80
_CORE_SHARE = 0.6


def is_plain(page: Prepared, segments: Segments) -> bool:
    # Numbered ids, as on the posts of a thread, count among the names but not among the paths.
    variety = min(len(set(segments.names)), len(set(segments.paths)))
    if variety > _FEW_KINDS:
        return False
    markup = len(page.body.parser.raw_html) - 2 * sum(map(len, segments.texts))
    return markup < _LITTLE_MARKUP or variety <= _FEW_KINDS // 3


def plain_content(segments: Segments) -> list[bool]:
    """For each segment, whether it is content."""
    return _Outline(segments).content()


class _Outline:
    def __init__(self, segments: Segments) -> None:
        self._page = page = segments
        self._is_heading = [page.tags[owner] in HEADINGS for owner in page.owners]
        self._lengths = [0, *accumulate(map(len, page.texts))]
        self._linked = [0, *accumulate(page.linked)]
        titles = (len(t) * is_one for t, is_one in zip(page.texts, self._is_heading, strict=True))
        self._titled = [0, *accumulate(titles)]
        self._prose = self._unframed_prose()
        self._main = self._only([b for b in range(len(page.tags)) if self._is_main(b)], within=0)
        self._headline = self._find_headline()
        self._core = self._find_core()

    def content(self) -> list[bool]:
        page = self._page
        spine = {*self._path(self._core), *self._path(page.owners[self._headline])}
        dropped = [False]
        for box, parent in enumerate(page.parents[1:], 1):
            dropped.append(dropped[parent] or (box not in spine and self._is_furniture(box)))
        around = set(self._path(self._core)[1:]) or {0}
        return [
            not dropped[owner] and not (owner in around and self._is_stray(place))
            for place, owner in enumerate(page.owners)
        ]

    def _is_furniture(self, box: int) -> bool:
        page = self._page
        start, end, tag = page.starts[box], page.ends[box], page.tags[box]
        if start == end or (tag in HEADINGS and self._holds(self._main, box)):
            return False
        if _CONTROLS.search(page.names[box]) and tag != "section":
            return True
        is_links = self._is_links(start, end)
        if is_links and end <= self._headline:
            return True
        if self._is_amid_content(box):
            return self._interrupts(box, is_links=is_links)
        if _FRAME.search(page.names[box]):
            return True
        if not self._holds(self._main, box):
            return is_links or not self._adds_to_main(box)
        if self._core:
            return is_links and "section" not in (tag, page.tags[page.parents[box]])
        is_last = end == len(page.texts) and not self._is_heading[start - 1]
        return is_links and is_last and tag == "div"

    def _is_amid_content(self, box: int) -> bool:
        page = self._page
        if self._core:
            return self._holds(self._core, box)
        has_prose_after = self._prose[page.ends[box]] < self._prose[-1]
        return page.starts[box] > self._headline and (
            has_prose_after or page.tags[box] == "section"
        )

    def _adds_to_main(self, box: int) -> bool:
        """Whether a box outside `main` is a standfirst, or part of a section with a heading."""
        page = self._page
        top = next(b for b in self._path(box) if self._holds(page.parents[b], self._main))
        start = page.starts[top]
        if start <= self._headline:
            return self._headline < page.starts[box] and self._headline < page.ends[top]
        is_titled = self._is_heading[start] and self._within(self._prose, top) > _SHORTEST_SECTION
        return is_titled or page.ends[top] <= page.starts[self._main]

    def _interrupts(self, box: int, *, is_links: bool) -> bool:
        """Within the content a name alone proves nothing: an id is often just a heading's words."""
        page, node = self._page, self._page.boxes[box]
        name = attribute(node, "class") or (page.names[box] if page.tags[box] == "div" else "")
        length = self._within(self._lengths, box)
        if "comments" in name.split():  # in a thread, the replies outweigh what they answer
            return length < self._prose[page.starts[box]] - self._prose[self._headline]
        if _ADVERT.search(name) and length < _LONGEST_WIDGET:
            return True
        if _TEASERS.search(name) and node.css_first("a"):
            return True
        is_quoted = page.tags[page.parents[box]] == "blockquote"
        if is_quoted or not _FRAME.search(f"{page.tags[box]} {name}"):
            return False
        return is_links or (length < _LONGEST_WIDGET and bool(node.css_first(_WIDGET_PARTS)))

    def _is_stray(self, place: int) -> bool:
        """Whether text that stands loose around the content is a line of the site's links."""
        is_at_edge = place < self._headline or place == len(self._page.texts) - 1
        return (is_at_edge or self._core > 0) and self._is_links(place, place + 1)

    def _is_links(self, start: int, end: int) -> bool:
        length = self._lengths[end] - self._lengths[start]
        untitled = length - (self._titled[end] - self._titled[start])
        return 2 * (self._linked[end] - self._linked[start]) > max(untitled, 0)

    def _unframed_prose(self) -> list[int]:
        """Running sums of the text that is neither a link nor in a box named as furniture."""
        page = self._page
        framed = [False]
        for box, parent in enumerate(page.parents[1:], 1):
            is_most = 3 * self._within(self._lengths, box) > 2 * self._lengths[-1]
            framed.append(framed[parent] or (not is_most and bool(_FRAME.search(page.names[box]))))
        rows = zip(page.texts, page.linked, page.owners, strict=True)
        return [0, *accumulate(0 if framed[box] else len(text) - n for text, n, box in rows)]

    def _find_headline(self) -> int:
        """The heading over the most prose, as a site's name may be an `h1` too."""
        page = self._page
        for level in ("h1", "h2"):
            places = [n for n, owner in enumerate(page.owners) if page.tags[owner] == level]
            inside = [n for n in places if self._holds(self._main, page.owners[n])]
            places = inside or places
            for place, following in zip(places, [*places[1:], len(page.texts)], strict=False):
                if self._prose[following] - self._prose[place + 1] > 0:
                    return place
        return next((n for n in range(len(page.texts)) if self._prose[n + 1] > 0), 0)

    def _find_core(self) -> int:
        """The smallest box around the headline with most of the prose; 0 if only the body is."""
        page = self._page
        enough = _CORE_SHARE * self._within(self._prose, self._main)
        articles = [box for box, tag in enumerate(page.tags) if tag == "article"]
        article = self._only(articles, within=self._main)
        if article and self._within(self._prose, article) >= enough:
            return article
        holders = self._path(page.owners[self._headline])[1:]
        return self._main or next((b for b in holders if self._within(self._prose, b) >= enough), 0)

    def _only(self, boxes: list[int], within: int) -> int:
        """The one outermost box of these that has prose, or 0."""
        found = [b for b in boxes if self._holds(within, b) and self._within(self._prose, b) > 0]
        return found[0] if found and self._holds(found[0], found[-1]) else 0

    def _is_main(self, box: int) -> bool:
        if "main" not in self._page.names[box]:
            return False
        return self._page.tags[box] == "main" or attribute(self._page.boxes[box], "role") == "main"

    def _within(self, sums: list[int], box: int) -> int:
        return sums[self._page.ends[box]] - sums[self._page.starts[box]]

    def _holds(self, outer: int, box: int) -> bool:
        page = self._page
        return outer <= box and page.ends[box] <= page.ends[outer]

    def _path(self, box: int) -> list[int]:
        path = [box]
        while path[-1]:
            path.append(self._page.parents[path[-1]])
        return path
