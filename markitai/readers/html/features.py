"""Segments as numbers for the scorer. Everything is computed for a whole page at once."""

import itertools
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from markitai.readers.html.dom import attribute
from markitai.readers.html.metadata import Declared
from markitai.readers.html.segments import COUNTS_PER_SEGMENT, Segments

type Array = NDArray[Any]

BUCKET_BITS = 18
_OWN_TAGS = ("p", "div", "li", "h1", "h2", "h3", "h4", "tr", "pre", "figcaption", "button", "dd")
_OUTER_TAGS = (
    *("nav", "header", "footer", "aside", "main", "article", "form", "figure", "table", "ul"),
    *("ol", "blockquote", "section", "noscript", "details", "label"),
)
TAG_NUMBERS = {tag: number for number, tag in enumerate(_OWN_TAGS + _OUTER_TAGS, 1)}
TAG_NUMBERS |= {"h5": TAG_NUMBERS["h4"], "h6": TAG_NUMBERS["h4"], "dt": TAG_NUMBERS["dd"]}
_ANCESTOR_LEVELS = 4
_PAIR_BITS = 16
_LONGEST_SUMMARY = 20_000  # characters
_GENRE_HINTS = [
    re.compile(words)
    for words in (
        r"product(?!s? ?list)|offer",
        r"discussion|qapage|forum|thread|topic|question",
        r"article|blog|post\b|news",
        r"collection|categor|itemlist|archive",
        r"docs?\b|document|sphinx|reference|guide|learn|tutorial",
        r"service|solution|localbusiness",
    )
]
_BYTE_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
_LOWER, _UPPER, _DIGIT, _COMMA, _STOP, _PRICE, _COLON = range(1, 8)


def _byte_kinds() -> bytes:
    kinds = bytearray(128) + bytes([_LOWER]) * 128
    kinds[ord("a") : ord("z") + 1] = [_LOWER] * 26
    kinds[ord("A") : ord("Z") + 1] = [_UPPER] * 26
    kinds[ord("0") : ord("9") + 1] = [_DIGIT] * 10
    for characters, kind in ((b",;", _COMMA), (b".!?", _STOP), (b"$%", _PRICE), (b":", _COLON)):
        for character in characters:
            kinds[character] = kind
    return bytes(kinds)


_BYTE_KINDS = _byte_kinds()
# Other scripts' punctuation, so that a sentence looks like one in any language.
_PUNCTUATION = {
    "。": ". ",
    "，": ", ",
    "、": ", ",
    "।": ".",
    "،": ",",
    "”": ".",
    "€": "$",
    "£": "$",
}


class Tokens(NamedTuple):
    buckets: Array  # a hash of each word
    rows: Array  # the string that it is in
    weights: Array


class Features(NamedTuple):
    numbers: Array  # one row for each feature, one column for each segment
    words: Tokens  # by segment
    name_words: Tokens  # by distinct box name
    names: Array  # by box, its distinct name
    tags: Array  # by box
    starts: Array
    ends: Array
    owners: Array  # by segment, like all that follow
    outer: Array  # the nearest ancestors that each hold more segments than the last
    groups: Array  # equal for segments with like ancestry
    lengths: Array
    sections: Array  # the latest heading, or the first segment
    headline: int


def running(values: Array) -> Array:
    """Sums of the first 0, 1, 2... values, so that the sum of any range is a difference."""
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    values.cumsum(-1, out=sums[..., 1:])
    return sums


def inherited(values: Array, starts: Array, ends: Array, count: int) -> Array:
    """For each segment, the sum of a value over all the boxes around it."""
    steps = np.bincount(starts, values, count + 1) - np.bincount(ends, values, count + 1)
    return steps[:count].cumsum()


def for_each_segment(values: ArrayLike, count: int) -> Array:
    return np.array(values)[:, None].repeat(count, axis=1)


def _integers(values: Iterable[int]) -> Array:
    return np.fromiter(values, np.intp)  # `np.array` would first look for the type


def _neighbours(values: Array) -> list[Array]:
    padded = np.zeros(len(values) + 4)
    padded[2:-2] = values
    return [padded[:-4], padded[1:-3], padded[3:-1], padded[4:]]


def _tokenize(joined: str) -> tuple[Tokens, Array, Array]:
    """The words of strings joined by newlines, each byte's kind, and where each string ends.

    A word is known by its first eight bytes, and a capital inside it starts a new one.
    """
    data = f"\n{joined}\n".encode(errors="replace")
    kinds = np.frombuffer(data.translate(_BYTE_KINDS), np.uint8)
    breaks = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    is_upper, is_lower = kinds == _UPPER, kinds == _LOWER
    is_letter = is_upper | is_lower
    is_hump = is_lower[:-1] & is_upper[1:]
    starts = np.flatnonzero((is_letter[1:] > is_letter[:-1]) | is_hump) + 1
    ends = np.flatnonzero((is_letter[1:] < is_letter[:-1]) | is_hump) + 1
    windows: Array = np.ndarray(len(data), "<u8", data.lower() + bytes(8), strides=(1,))
    codes = windows[starts] & _BYTE_MASKS[np.minimum(ends - starts, 8)]
    buckets = (codes * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(64 - BUCKET_BITS)
    firsts = starts.searchsorted(breaks)
    sizes = firsts[1:] - firsts[:-1]
    rows, weights = np.arange(len(sizes)).repeat(sizes), ((sizes + 1.0) ** -0.5).repeat(sizes)
    return Tokens(buckets.view(np.int64), rows, weights), kinds, breaks


def describe(page: Segments, declared: Declared) -> Features:
    count, title, description = len(page.texts), declared.window_title, declared.description
    joined = "\n".join([*page.texts, " ".join(title.split()), " ".join(description.split())])
    if not joined.isascii():
        for mark, plain in _PUNCTUATION.items():
            joined = joined.replace(mark, plain)
    tokens, kinds, breaks = _tokenize(joined)
    title_start, description_start = np.searchsorted(tokens.rows, (count, count + 1))
    words = Tokens(*(column[:title_start] for column in tokens))
    distinct = dict(zip(dict.fromkeys(page.names), itertools.count()))
    names = _integers(map(distinct.__getitem__, page.names))
    name_words = _tokenize("\n".join([name[:160].replace("\n", " ") for name in distinct]))[0]

    tags = _integers(map(TAG_NUMBERS.get, page.tags, itertools.repeat(0)))
    owners, starts, ends = map(_integers, (page.owners, page.starts, page.ends))
    linked, bold, inlines, images, _ = _integers(page.counts).reshape(-1, COUNTS_PER_SEGMENT).T
    lengths = np.maximum(np.diff(breaks[: count + 1]) - 1.0, 1)  # bytes, which suits dense scripts
    characters = np.fromiter(map(len, page.texts), float, count)
    link_share = np.minimum(linked / characters, 1)
    word_counts = np.bincount(words.rows, minlength=count)
    overlaps = []
    for buckets in (
        tokens.buckets[title_start:description_start],
        tokens.buckets[description_start:],
    ):
        is_known = np.zeros(1 << BUCKET_BITS, bool)
        is_known[buckets] = True
        shared = np.bincount(words.rows, is_known[words.buckets], count)
        overlaps += [shared / (word_counts + 1), np.minimum(shared / (len(buckets) + 1), 1)]
    own_tags = tags[owners]
    headline = int(np.argmax(overlaps[0] + (own_tags == TAG_NUMBERS["h1"]) - 0.5 * link_share))

    first_seen: dict[str, int] = {}
    originals = _integers(map(first_seen.setdefault, page.texts, itertools.count()))
    groups = _integers(page.paths)[owners]
    outer = _outer_boxes(_integers(page.parents), ends - starts, owners)
    place = np.arange(count)
    prose = lengths * (1 - link_share) * (lengths > 80)
    sums = running(np.array([lengths, lengths * link_share, prose, images]))
    total, total_prose = sums[0, -1], sums[2, -1] + 1
    group_size, group_length = np.bincount(groups)[groups], np.bincount(groups, lengths)[groups]
    marks = np.flatnonzero(kinds >= _UPPER)
    slots = np.searchsorted(breaks, marks) * 8 + kinds[marks] - 8
    kind_counts = np.bincount(slots, minlength=8 * (count + 2)).reshape(-1, 8)[:count].T
    last_kinds = kinds[breaks[1 : count + 1] - 1]
    is_heading = (own_tags >= TAG_NUMBERS["h1"]) & (own_tags <= TAG_NUMBERS["h4"])
    sections = np.maximum.accumulate(place * is_heading)
    log_lengths = np.log1p(lengths)
    enclosing = _enclosing_tags(tags, starts, ends, count)

    columns = [
        *(log_lengths, link_share, np.minimum(bold / characters, 1), *overlaps),
        *(kind_counts[_UPPER : _DIGIT + 1] / lengths),
        *np.log1p(kind_counts[_COMMA:]),
        *np.log1p([inlines, images, np.bincount(originals)[originals], group_size]),
        *(last_kinds == _STOP, last_kinds == _COLON, kinds[breaks[:count] + 1] == _DIGIT),
        originals != place,
        *(np.log1p(place - sections), link_share[sections], overlaps[0][sections]),
        np.log1p(inherited(np.ones(len(tags)), starts, ends, count)),
        *(place / count, sums[0, :-1] / total, sums[2, :-1] / total_prose),
        np.arcsinh(place - headline),
        (sums[2, :-1] - sums[2, headline]) / total_prose,
        *(group_length / total, np.log1p(group_length / group_size)),
        np.bincount(groups, lengths * link_share)[groups] / group_length,
        np.bincount(groups, prose)[groups] / total_prose,
        *_echoes(words, declared.summary(), word_counts),
        *_neighbours(log_lengths),
        *_neighbours(link_share),
    ]
    whole = [np.log(count), np.log(total), sums[1, -1] / total, total_prose / (total + 1)]
    whole += enclosing[4:6].mean(axis=1).tolist()
    whole += _claims(declared, attribute(page.boxes[0], "class"))
    first, last = starts[outer], ends[outer]
    length, link_length, prose_length, image_count = sums[:, last] - sums[:, first]
    size = last - first
    parts = [
        np.array(columns, np.float32),
        for_each_segment(whole, count),
        own_tags == np.arange(1, len(_OWN_TAGS) + 1)[:, None],
        enclosing,
        *(np.log(size), length / total, link_length / length, prose_length / total_prose),
        *(np.log(length / size), np.minimum(image_count / size, 1), (place - first) / size),
        (first <= headline) & (headline < last),
    ]
    numbers = np.concatenate(parts, dtype=np.float32)
    return Features(
        numbers,
        words,
        name_words,
        names,
        tags,
        starts,
        ends,
        owners,
        outer,
        groups,
        lengths,
        sections,
        headline,
    )


def _claims(declared: Declared, body_classes: str) -> list[float]:
    """What kind of page this says it is. Comments are content in a forum, but not in a blog."""
    url = (declared.url or "").lower()
    path = url.partition("//")[2].partition("/")[2].partition("?")[0].rstrip("/")
    hints = (declared.types(), f"{url} {body_classes.lower()}")
    return [
        *(genre.search(hint) is not None for genre in _GENRE_HINTS for hint in hints),
        *np.log1p([path.count("/") + bool(path), path.count("-")]),
        bool(url),
        "article:published_time" in declared.meta,
    ]


def _echoes(words: Tokens, summary: str, word_counts: Array) -> list[Array]:
    """The share of each segment's word pairs that the summary has, and that the page repeats."""
    stated = _tokenize(summary[:_LONGEST_SUMMARY].replace("\n", " "))[0].buckets
    pairs, count = _pairs(words.buckets), len(word_counts)
    is_stated = np.zeros(1 << _PAIR_BITS, bool)
    is_stated[_pairs(stated)] = True
    shares = [
        np.bincount(words.rows[1:], found, count) / (word_counts + 1)
        for found in (is_stated[pairs], np.bincount(pairs)[pairs] > 1)
    ]
    return [*shares, np.full(count, np.log1p(len(stated)))]


def _pairs(buckets: Array) -> Array:
    pairs: Array = (buckets[1:] * 31 + buckets[:-1]) & ((1 << _PAIR_BITS) - 1)
    return pairs


def _outer_boxes(parents: Array, sizes: Array, owners: Array) -> Array:
    above = parents
    for _ in range(9):  # each round doubles the run of wrappers that is skipped
        is_wrapper = (sizes[above] == sizes) & (above != 0)
        if not is_wrapper.any():
            break
        above = np.where(is_wrapper, above[above], above)
    levels = [np.where(sizes[owners] > 1, owners, above[owners])]
    while len(levels) < _ANCESTOR_LEVELS:
        levels.append(above[levels[-1]])
    return np.array(levels)


def _enclosing_tags(tags: Array, starts: Array, ends: Array, count: int) -> Array:
    offsets = np.maximum(tags - len(_OWN_TAGS), 0) * (count + 1)
    rows = len(_OUTER_TAGS) + 1
    depths = inherited(np.ones(len(tags)), starts + offsets, ends + offsets, rows * (count + 1))
    return depths.reshape(rows, -1)[1:, :count] > 0


def in_context(page: Features, chances: Array) -> Array:
    """How likely the segments around each one are to be content, by an earlier estimate."""
    count = len(chances)
    mass = chances * page.lengths
    sums = running(np.array([page.lengths, mass, chances]))
    total = sums[1, -1] + 1
    place, groups = np.arange(count), page.groups
    gains = sums[1] - sums[0] / 2
    best = np.argmax(gains[page.ends] - gains[page.starts])
    best_start, best_end = page.starts[best], page.ends[best]
    windows = np.array([[4], [15]])
    first = np.concatenate(
        (page.starts[page.outer], np.maximum(place - windows, 0), [place + 1] * 2)
    )
    last = np.concatenate(
        (page.ends[page.outer], [place] * 2, np.minimum(place + 1 + windows, count))
    )
    length, inner_mass, inner_chances = sums[:, last] - sums[:, first]
    words = page.words
    slots = words.buckets >> 4
    elsewhere = np.bincount(slots, chances[words.rows])[slots] - chances[words.rows]
    shares = words.weights * words.weights
    whole = [np.log(total), total / (sums[0, -1] + 1), mass @ chances / total]
    whole.append((sums[1, best_end] - sums[1, best_start]) / total)
    columns = [
        *(chances, *_neighbours(chances), sums[1, :-1] / total),
        (sums[1, :-1] - sums[1, page.headline]) / total,
        np.bincount(groups, chances)[groups] / np.bincount(groups)[groups],
        np.bincount(groups, mass)[groups] / total,
        (best_start <= place) & (place < best_end),
        chances[page.sections],
        np.bincount(words.rows, np.minimum(elsewhere, 1) * shares, count),  # it is on the topic
        np.bincount(page.sections, mass)[page.sections]
        / np.bincount(page.sections, page.lengths)[page.sections],
    ]
    parts = [
        np.array(columns, np.float32),
        for_each_segment(whole, count),
        inner_mass / (length + 1),
        inner_mass[:_ANCESTOR_LEVELS] / total,
        inner_chances / np.maximum(last - first, 1),
    ]
    return np.concatenate(parts, dtype=np.float32)


def around_core(page: Features, chances: Array, spoken: Array, announced: Array) -> Array:
    """What separates each segment from the headline and from the likeliest run of text.

    `spoken` and `announced` are the scores of its own words and of its heading's.
    """
    count, mass = len(chances), chances * page.lengths
    place = np.arange(count)
    sums = running(np.array([mass, spoken]))
    total = sums[0, -1] + 1
    group_mass = np.bincount(page.groups, mass * chances)
    in_core = page.groups == page.groups[group_mass[page.groups].argmax()]
    members = np.flatnonzero(in_core)
    core = members[mass[members].argmax()]
    box_share = (sums[0, page.ends] - sums[0, page.starts]) / total
    columns = []
    for landmark in (page.headline, core):
        holds = (page.starts <= landmark) & (landmark < page.ends)
        shared = inherited(holds, page.starts, page.ends, count).astype(int)
        columns += [np.log1p(shared.max() - shared), box_share[holds][shared - 1]]
    first, last = page.starts[page.outer[:2]], page.ends[page.outer[:2]]
    is_later, clutter = place > page.headline, np.cumsum(chances < 0.2)
    columns += [
        *(in_core, np.arcsinh(place - members[0]), np.arcsinh(place - members[-1])),
        np.full(count, group_mass.max() / total),
        *((sums[1, last] - sums[1, first]) / (last - first)),
        np.minimum.accumulate(announced * is_later),
        np.log1p((clutter - clutter[page.headline]) * is_later),
        np.log1p(np.abs(clutter - clutter[core])),
    ]
    return np.array(columns, np.float32)
