"""From each segment's chance of being content to the set that is kept."""

import re

import numpy as np

from markitai.readers.html.dom import HEADINGS
from markitai.readers.html.features import TAG_NUMBERS, Array, Features, inherited, running
from markitai.readers.html.segments import COUNTS_PER_SEGMENT, Segments

_FURNITURE = re.compile(
    r"^(?:nav|footer|form|button|label|dialog)\b|cookie|consent|banner|shar(?:e|ing)"
    r"|social|related|promo|newsletter|subscri|signup|advert|sponsor|\bads?\b|breadcrumb|sidebar|menu"
    r"|\bnav|comment|footer|teaser|recommend|popup|modal|pagina|pager|\btoc\b|toolbar|masthead|feedback",
    re.I,
)
_SMALL_PAGE = 80  # segments
_FEW_NAMES = 24
_PLAIN_TITLES = HEADINGS | {"dt", "summary"}
_LONG_RUN = 8  # paragraphs
_UNLIKELY = 0.2
_STRUCTURE = {"pre", "table", "details", "dl", "ol", "ul", "blockquote"}


def select(segments: Segments, page: Features, chances: Array) -> Array:
    chances = _evened_within_units(segments, page, chances)
    kept = _best_cut(chances, page.lengths)
    if len(kept) <= _SMALL_PAGE and page.names.max() < _FEW_NAMES:
        _keep_marked_content(segments, page, kept)
    _keep_running_text(segments, page, kept)
    _keep_structure_amid_prose(segments, page, kept)
    _keep_headings(segments, page, kept, chances)
    return kept


def expected_f1(chances: Array, lengths: Array) -> float:
    kept, mass = _best_cut(chances, lengths), chances * lengths
    return float(2 * mass[kept].sum() / (lengths[kept].sum() + mass.sum()))


def is_furniture(name: str) -> bool:
    return _FURNITURE.search(name) is not None


def _evened_within_units(segments: Segments, page: Features, chances: Array) -> Array:
    """A list or a table stays or goes whole, unless it only lays out larger things."""
    parts = (page.tags == TAG_NUMBERS["li"]) | (page.tags == TAG_NUMBERS["tr"])
    parts |= parts[segments.parents] & (page.tags == TAG_NUMBERS["p"])
    parts |= page.tags == TAG_NUMBERS["pre"]
    sums = running(np.array([parts[page.owners], page.lengths, chances * page.lengths]))
    plain, length, mass = sums[:, page.ends] - sums[:, page.starts]
    sizes = page.ends - page.starts
    is_unit = (page.tags >= TAG_NUMBERS["table"]) & (page.tags <= TAG_NUMBERS["ol"])  # and "ul"
    chances, end = chances.copy(), 0
    for box in np.flatnonzero(is_unit & (sizes > 1) & (plain >= 0.7 * sizes)).tolist():
        if segments.starts[box] >= end:
            end = segments.ends[box]
            chances[segments.starts[box] : end] = mass[box] / length[box]
    return chances


def _best_cut(chances: Array, lengths: Array) -> Array:
    """Keep the likeliest segments, as many as give the highest expected F1."""
    order = np.argsort(-chances)
    expected = np.cumsum((chances * lengths)[order])
    scores = expected / (np.cumsum(lengths[order]) + expected[-1])
    kept: Array = chances >= chances[order[np.argmax(scores)]]
    return kept


def _keep_marked_content(segments: Segments, page: Features, kept: Array) -> None:
    """A small, plain page gives the model little to go on, but its own markup can be trusted."""
    for tag in ("article", "main"):
        boxes = np.flatnonzero(page.tags == TAG_NUMBERS[tag])
        if len(boxes) == 1 and kept[page.starts[boxes[0]] : page.ends[boxes[0]]].any():
            box = int(boxes[0])
            start, end = segments.starts[box], segments.ends[box]
            furniture = np.array(
                [n > box and is_furniture(name) for n, name in enumerate(segments.names)]
            )
            furniture &= np.array(segments.tags)[segments.parents] != "blockquote"  # its source
            is_content = inherited(furniture, page.starts, page.ends, len(kept)) == 0
            if page.lengths[start:end] @ is_content[start:end] > page.lengths @ kept / 2:
                kept &= is_content
                kept[start:end] = is_content[start:end]
            return


def _keep_running_text(segments: Segments, page: Features, kept: Array) -> None:
    """A text has no holes, and does not stop long before its like paragraphs do."""
    linked = np.array(segments.counts[::COUNTS_PER_SEGMENT])
    is_paragraph = (page.tags[page.owners] == TAG_NUMBERS["p"]) & (2 * linked < page.lengths)
    runs: dict[tuple[int, int], list[int]] = {}
    for place in np.flatnonzero(is_paragraph).tolist():
        owner = segments.owners[place]
        runs.setdefault((segments.parents[owner], segments.paths[owner]), []).append(place)
    stays = kept.tolist()
    for run in runs.values():
        found = [index for index, place in enumerate(run) if stays[place]]
        if (
            len(found) > _LONG_RUN**2
        ):  # beside so much text, a stray line costs less than a lost one
            kept[run] = True
        elif 1 < len(found) < len(run):
            start = found[0] if found[0] < _LONG_RUN else 0
            end = found[-1] + 1 if len(run) - found[-1] <= _LONG_RUN else len(run)
            kept[run[start:end]] = True


def _keep_structure_amid_prose(segments: Segments, page: Features, kept: Array) -> None:
    """Authors' own lists, tables and listings stand beside their paragraphs, without a class."""
    is_prose = kept & (page.tags[page.owners] == TAG_NUMBERS["p"])
    if not is_prose.any():
        return
    holders = {segments.parents[owner] for owner in page.owners[is_prose].tolist()}
    kept_before = running(kept).tolist()
    for box, tag in [pair for pair in enumerate(segments.tags) if pair[1] in _STRUCTURE]:
        start, end, parent = segments.starts[box], segments.ends[box], segments.parents[box]
        if tag == "pre" and start < end:
            is_near = kept_before[min(end + 3, len(kept))] > kept_before[max(start - 4, 0)]
            kept[start] |= is_near
        elif parent in holders and segments.names[box].strip() == tag:
            has_before = kept_before[start] > kept_before[segments.starts[parent]]
            if has_before and kept_before[segments.ends[parent]] > kept_before[end]:
                kept[start:end] = True


def _keep_headings(segments: Segments, page: Features, kept: Array, chances: Array) -> None:
    """A heading goes with the text under it."""
    own_tags = page.tags[page.owners]
    is_heading = (own_tags >= TAG_NUMBERS["h1"]) & (own_tags <= TAG_NUMBERS["h4"])
    is_heading |= np.array([tag in ("dt", "summary") for tag in segments.tags])[page.owners]
    for place in np.flatnonzero(is_heading[:-1])[::-1].tolist():
        holder = page.outer[0, place]
        is_plausible = (
            chances[place] > _UNLIKELY or segments.names[page.owners[place]] in _PLAIN_TITLES
        )
        if kept[place + 1] and segments.ends[holder] > place + 1 and is_plausible:
            kept[place] = True
    if own_tags[page.headline] == TAG_NUMBERS["h1"] and kept[page.headline :][:12].any():
        kept[page.headline] = True
