"""From each segment's chance of being content to the set that is kept."""

import numpy as np

from markitai.readers.html.dom import HEADINGS
from markitai.readers.html.features import TAG_NUMBERS, Array, Features, running
from markitai.readers.html.segments import Segments

_PLAIN_TITLES = HEADINGS | {"dt", "summary"}
_LONG_RUN = 8  # paragraphs
_UNLIKELY = 0.2
_STRUCTURE = {"pre", "table", "details", "dl", "ol", "ul", "blockquote"}


def select(segments: Segments, page: Features, chances: Array) -> Array:
    chances = _evened_within_units(segments, page, chances)
    kept = _best_cut(chances, page.lengths)
    _keep_running_text(segments, page, kept)
    _keep_structure_amid_prose(segments, page, kept)
    _keep_headings(segments, page, kept, chances)
    return kept


def expected_f1(chances: Array, lengths: Array) -> float:
    kept, mass = _best_cut(chances, lengths), chances * lengths
    return float(2 * mass[kept].sum() / (lengths[kept].sum() + mass.sum()))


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


def _keep_running_text(segments: Segments, page: Features, kept: Array) -> None:
    """A text has no holes, and does not stop long before its like paragraphs do."""
    linked = np.array(segments.linked)
    is_paragraph = (page.tags[page.owners] == TAG_NUMBERS["p"]) & (2 * linked < page.lengths)
    runs: dict[tuple[int, int], list[int]] = {}
    for place in np.flatnonzero(is_paragraph).tolist():
        owner = segments.owners[place]
        runs.setdefault((segments.parents[owner], segments.paths[owner]), []).append(place)
    stays = kept.tolist()
    for run in runs.values():
        found = [index for index, place in enumerate(run) if stays[place]]
        if len(found) > _LONG_RUN**2:  # beside so much, a stray line costs less than a lost one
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
    is_heading |= [segments.tags[owner] in ("dt", "summary") for owner in segments.owners]
    for place in np.flatnonzero(is_heading[:-1])[::-1].tolist():
        holder = page.outer[0, place]
        is_plausible = (
            chances[place] > _UNLIKELY or segments.names[page.owners[place]] in _PLAIN_TITLES
        )
        if kept[place + 1] and segments.ends[holder] > place + 1 and is_plausible:
            kept[place] = True
    if own_tags[page.headline] == TAG_NUMBERS["h1"] and kept[page.headline :][:12].any():
        kept[page.headline] = True
