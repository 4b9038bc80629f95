"""Cut a page down to its main content."""

from itertools import accumulate
from typing import TYPE_CHECKING

from markitai.readers.html.dom import HEADINGS, HIDDEN_TEXT, Node, attribute, detach
from markitai.readers.html.metadata import Declared
from markitai.readers.html.plain import is_plain, plain_content
from markitai.readers.html.prepare import Prepared
from markitai.readers.html.segments import COUNTS_PER_SEGMENT, Segments

if TYPE_CHECKING:
    from markitai.readers.html.scorer import Model

_UNSURE = 0.5  # above it, a second opinion gains little and costs much
_UNSURE_IF_FOREIGN = 0.8
_FAMILIAR_WORDS = 0.6  # the share below which a page is in a language that the model hardly knows
_VOTE = 0.3
_TEXT_TAGS = HEADINGS | {"p", "li", "td", "pre", "ul", "ol", "table", "blockquote"}


def keep_main_content(
    page: Prepared, segments: Segments, declared: Declared, model: Model | None
) -> list[bool]:
    """Prune the tree. Returns, for each segment, whether it stayed."""
    if is_plain(page, segments):
        kept = plain_content(segments)
    else:
        kept = _scored_content(page, segments, declared, model)
        _forget_hidden_interface(page)
    _prune(segments, kept)
    page.is_whole = False
    return kept


def _scored_content(
    page: Prepared, segments: Segments, declared: Declared, model: Model | None
) -> list[bool]:
    from markitai.readers.html.features import describe
    from markitai.readers.html.scorer import load_model
    from markitai.readers.html.second_opinion import votes
    from markitai.readers.html.selection import expected_f1, select

    model = model or load_model()
    features = describe(segments, declared)
    chances = model.chances(features)
    is_foreign = model.known_share(features) < _FAMILIAR_WORDS
    if expected_f1(chances, features.lengths) < (_UNSURE_IF_FOREIGN if is_foreign else _UNSURE):
        opinion = votes(page.body.parser.raw_html, segments.texts)
        chances = chances if opinion is None else chances + _VOTE * (opinion - chances)
    kept: list[bool] = select(segments, features, chances).tolist()
    return kept


def _forget_hidden_interface(page: Prepared) -> None:
    """Sites hide dialogs and menus all over. Only a passage amid the text is worth a warning."""
    for marker in page.body.parser.tags(HIDDEN_TEXT):
        if attribute(marker, "kind") != "passage" or not _is_amid_text(marker):
            detach(marker)


def _is_amid_text(marker: Node) -> bool:
    around = [marker.parent]
    for side in ("prev", "next"):
        node = getattr(marker, side)
        while node is not None and not node.is_element_node:
            node = getattr(node, side)
        around.append(node)
    return any(node is not None and node.tag in _TEXT_TAGS for node in around)


def _prune(segments: Segments, kept: list[bool]) -> None:
    before = [0, *accumulate(kept)]
    starts, ends, parents = segments.starts, segments.ends, segments.parents
    holds_content = [before[end] > before[start] for start, end in zip(starts, ends, strict=True)]
    for box, parent in enumerate(parents):
        if holds_content[parent] and not holds_content[box]:
            node = segments.boxes[box]
            if not _illustrates(segments, box, kept, before):
                if before[starts[box]] > before[starts[parent]] and starts[box] == ends[box]:
                    for marker in node.css(HIDDEN_TEXT)[:1]:
                        node.insert_before(marker)
                detach(node)
    node_ends = [0, *segments.counts[COUNTS_PER_SEGMENT - 1 :: COUNTS_PER_SEGMENT]]
    for place, owner in enumerate(segments.owners):
        if holds_content[owner] and not kept[place]:
            for node in segments.text_nodes[node_ends[place] : node_ends[place + 1]]:
                detach(node)


def _illustrates(segments: Segments, box: int, kept: list[bool], before: list[int]) -> bool:
    """Whether a box with no content text is a picture, a figure or a formula within the content."""
    start, end, parent = segments.starts[box], segments.ends[box], segments.parents[box]
    follows, precedes = start > 0 and kept[start - 1], end < len(kept) and kept[end]
    if start < end:
        is_captioned = end - start <= 2 and (follows or precedes)
        return (
            is_captioned
            and segments.tags[box] == "figure"
            and bool(segments.boxes[box].css_first("img"))
        )
    first, last = segments.starts[parent], segments.ends[parent]
    is_amid_content = parent > 0 and 2 * (before[last] - before[first]) > last - first
    return (follows and precedes) or ((follows or precedes) and is_amid_content)
