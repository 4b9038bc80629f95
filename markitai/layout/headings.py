"""Which pieces are headings: those that the outline or the tags name, and those that stand out."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from markitai.document import BOLD, CODE, ITALIC
from markitai.layout.boxes import bounds
from markitai.layout.patterns import (
    BULLETS,
    CONTENTS,
    CONTINUED,
    DASHES,
    DIVISION,
    SECTION_NUMBER,
    ends_sentence,
)
from markitai.layout.pieces import NO_LOOK, LaidPage, Look, OutlineEntry, Piece

_THRESHOLD = 2.6
_LONGEST = 200
_NOT_WORDS = re.compile(r"[\W_]+")
_FORMULA = re.compile(r"[=≤≥∑∫∈±≈]|©|https?:|www\.|\w@\w")
_COUNTER = re.compile(r"(?:\d{1,2}|[IVX]{1,4})\.?")


def body_look(pieces: Sequence[Piece]) -> tuple[Look, int]:
    """The type of the running text, and how many letters are set in it."""
    letters: Counter[Look] = Counter()
    for piece in pieces:
        if piece.kind in ("text", "entry"):
            letters[piece.look] += len(piece.text) if piece.kind == "text" else 20
    # Between tables there may be little text but their headings.
    if sum([len(piece.text) for piece in pieces if piece.rows > 1]) < 300:
        for piece in pieces:
            if piece.table:
                letters[piece.look] += 12 * piece.rows
    if not letters:
        return NO_LOOK._replace(size=10), 0
    # Small print can outweigh the text that it annotates, and a title its short page.
    most = max(letters.values())
    common = [look for look, count in letters.items() if count > max(0.5 * most, 300)]
    look = max(common, key=lambda look: look.size) if common else letters.most_common(1)[0][0]
    return look, letters[look]


def find_headings(
    pages: list[LaidPage], body: Look, outline: Sequence[OutlineEntry]
) -> tuple[list[Piece], dict[int, int]]:
    """The headings in order, and by id the levels that the document declares for some."""
    entries: defaultdict[int, list[OutlineEntry]] = defaultdict(list)
    for entry in outline:
        entries[entry.page].append(entry)
    declared: dict[int, int] = {}
    scored: list[tuple[Piece, float]] = []
    for page in pages:
        _join_labels(page, body)
        scores = _score_page(page, body)
        scored += scores
        declared |= _match_outline(scores, entries[page.start.number])
    if not declared:
        declared = {id(piece): piece.vote for piece, _ in scored if piece.vote > 0}
    # A type that marks headings elsewhere in the document marks one here too.
    sure = Counter(p.look for p, score in scored if score >= _THRESHOLD or id(p) in declared)
    seen = Counter(piece.look for piece, _ in scored)
    headings = []
    for piece, score in scored:
        if piece.look != body and sure[piece.look] >= max(3, 0.5 * seen[piece.look]):
            score += 1
        if score >= _THRESHOLD or id(piece) in declared:
            headings.append(piece)
    return headings, declared


def _join_labels(page: LaidPage, body: Look) -> None:
    """ "Chapter", "3", the title under them and what follows its colon are one heading."""
    for index in range(min(len(page.pieces) - 2, 5), -1, -1):
        label, title = page.pieces[index : index + 2]
        if (
            title.look.size > max(1.15 * body.size, 0.3 * label.look.size)
            and title.kind == "text"
            and len(title.text) < 120
            and title.box[1] - label.box[3] < 4 * title.look.size
            and _introduces(label, title, body)
        ):
            if label.text[-1] == ":":
                title.look = max(label.look, title.look)
            title.text = f"{label.text} {title.text}"
            title.inlines = [f"{label.text} ", *title.inlines]
            title.marker = ""
            title.box = bounds((label.box, title.box))
            del page.pieces[index]


def _introduces(label: Piece, title: Piece, body: Look) -> bool:
    if not 0 < len(label.text) < 80:
        return False
    if SECTION_NUMBER.match(title.text):
        return len(label.text) < 10 and bool(DIVISION.fullmatch(f"{label.text} 1"))
    is_large = label.look.size > 1.3 * body.size
    if (is_large and _COUNTER.fullmatch(label.text)) or DIVISION.fullmatch(label.text.rstrip(".:")):
        return True
    is_close = 0 < title.box[1] - label.box[3] < 0.6 * title.look.size
    return is_large and is_close and label.text[-1] == ":" and label.look[1:] == title.look[1:]


def _score_page(page: LaidPage, body: Look) -> list[tuple[Piece, float]]:
    pieces = [piece for piece in page.pieces if piece.kind != "turned"]
    own, letters = body_look(pieces)
    if letters > 400 and own.size > body.size:
        body = own
    is_contents = sum(piece.kind == "entry" for piece in pieces) > max(4, 0.4 * len(pieces))
    scores = []
    for index, piece in enumerate(pieces):
        if len(piece.text) > _LONGEST or not _may_be_heading(piece, body):
            continue
        if (
            piece.look == body
            and piece.text[-1] in ".,;。"
            and not (piece.vote or piece.text.isupper())
        ):
            scores.append((piece, -5.0))  # most candidates end here, unless the outline names them
            continue
        before = pieces[index - 1] if index else None
        after = pieces[index + 1] if index + 1 < len(pieces) else None
        score = _type_score(piece, after, body) + _wording_score(piece, body)
        if score > -1:
            score += _setting_score(piece, before, after, page, body)
        if is_contents:
            is_first = not any(other.kind == "entry" for other in pieces[:index])
            score += 3 if CONTENTS.fullmatch(piece.text) else -1 if is_first else -4
        scores.append((piece, score + 2.5 * (piece.vote > 0) + 1.5 * (piece.vote < 0)))
    return scores


def _may_be_heading(piece: Piece, body: Look) -> bool:
    if piece.kind == "code":
        return (
            piece.rows < 3
            and piece.look.size > (1.02 if piece.look.style & BOLD else 1.15) * body.size
        )
    if (
        piece.kind != "text"
        or piece.rows > 4
        or (piece.marker and piece.marker in BULLETS + DASHES)
    ):
        return False
    return any(map(str.isalpha, piece.text)) and not CONTINUED.search(piece.text)


def _type_score(piece: Piece, after: Piece | None, body: Look) -> float:
    look = piece.look
    ratio = look.size / body.size
    if ratio < 1 and after and after.kind == "text" and after.look.size < 1.05 * look.size:
        ratio = max(ratio, 0.9) if ratio > 0.78 else ratio  # a sidebar has its own body size
    if ratio > (1.04 if look.font else 1.1):  # OCR only estimates sizes
        score = 4.0 if ratio > 1.45 else 3 if ratio > 1.17 else 2 if ratio > 1.08 else 1
    else:
        score = 0 if ratio > 0.94 else -0.7 if ratio > 0.86 else -2.5
    contrast = 0.0
    if look.style & ~body.style & BOLD:
        contrast += 2
    elif piece.uniform and look.font != body.font and not look.style & CODE:
        contrast += 0.7 if look.style & ITALIC else 1.2 * piece.text.isascii()
    if look.color != body.color and piece.uniform and _is_unlinked(piece):
        contrast += 1
    if piece.underlined and _is_unlinked(piece):
        contrast += 1.5
    if ratio < 1.15 and all((getattr(each, "link", "") or "")[:1] == "#" for each in piece.inlines):
        return score - 2  # a line of a chapter's own contents
    if piece.text.isupper() and len(piece.text) > 4:
        contrast += 1.2
    return score + min(contrast, 2.8 if ratio < 1.04 else 2)


def _is_unlinked(piece: Piece) -> bool:
    return not any(getattr(inline, "link", None) for inline in piece.inlines)


def _wording_score(piece: Piece, body: Look) -> float:
    text = piece.text
    score = 0.0
    number = SECTION_NUMBER.match(text)
    words = text[number.end() :] if number else text
    if number and not words[0].islower():
        score += 1.5 if number[1] else 0.3
    elif DIVISION.match(text):
        score += 1.5
    elif words[0].islower() and not number:
        score -= 1.5 if " " not in text else 2.5
    if text[-1] in ",;、，":
        score -= 2.5
    elif text[-1] in ".。":
        score -= 1 if len(text) < 50 else 2
    elif text[-1] in ":：":
        score -= 0.1 if len(text) < 40 else 1
    letters = sum(map(str.isalpha, words))
    if letters < 0.55 * len(words) or (letters < 3 and words.isascii()):
        score -= 2
    if _FORMULA.search(text) or words[0] in "([©":
        score -= 2
    if _is_title_case(words):
        score += 0.7 if number else 0.4
    is_large = piece.look.size > 1.3 * body.size
    if len(text) > 90:
        score -= 0.5 if is_large else 1 if len(text) < 140 else 2
    if piece.rows > 2:
        score -= 0.5 if is_large else 1
    return score - text.count("\n") * (not is_large)


def _is_title_case(text: str) -> bool:
    long_words = [word for word in text.split() if len(word) > 3]
    return len(long_words) > 1 and all(
        word[0].isupper() and word[-1].islower() for word in long_words
    )


def _setting_score(
    piece: Piece, before: Piece | None, after: Piece | None, page: LaidPage, body: Look
) -> float:
    """A heading has space above it and the text that it heads below."""
    size, (_, top, _, bottom) = piece.look.size, piece.box
    score = 0.0
    if bottom < 0.075 * page.height or top > 0.92 * page.height:
        score -= 0.5 if size > 1.3 * body.size and top < page.height / 2 else 3
    above = top - before.box[3] if before and before.box[1] < top else 3 * size
    if above < 0.35 * size and before and before.look.size <= size:
        score -= 0.5 if ends_sentence(before.text or ".") else 1.5
    if before and before.kind == "caption" and above < size and not ends_sentence(before.text):
        score -= 1.5
    if (
        not before
        and 0.075 * page.height < bottom
        and top < 0.2 * page.height
        and _is_title_case(piece.text)
    ):
        score += 1
    if not after:
        return score - 1.5
    below = after.box[1] - bottom
    if below < -0.5 * size:  # what follows is beside it, or in the next column
        return score - 1
    if above > below + 0.2 * size and above > 0.6 * size:
        score += 0.5
    elif above > 0.6 * size and below < 1.3 * size:
        score += 0.2
    if after.look == piece.look and len(after.text) < _LONGEST and piece.look != body:
        score -= 0 if SECTION_NUMBER.match(after.text) and not piece.marker else 1.2
    elif after.look.size > 1.1 * size and after.look.size > 1.1 * body.size:
        score -= 2.5 if after.look.size > 1.5 * size and below < 2 * size else 1
    elif "@" in after.text[:80]:  # an author's name or affiliation
        score -= 1.5
    elif below < 3.5 * size and (len(after.text) > 60 or after.marker or after.code or after.table):
        score += 0.7
    elif after.kind == "labels":
        score -= 0.7
    return score


def _match_outline(
    scores: list[tuple[Piece, float]], entries: list[OutlineEntry]
) -> dict[int, int]:
    if not entries:
        return {}
    ranked = [piece for piece, _ in sorted(scores, key=lambda scored: -scored[1])]
    levels: dict[int, int] = {}
    for entry in entries:
        title = _key(entry.title)
        for piece in ranked:
            if title and id(piece) not in levels and _same_title(_key(piece.text), title):
                levels[id(piece)] = entry.level
                break
    return levels


@lru_cache(maxsize=256)
def _key(text: str) -> str:
    return _NOT_WORDS.sub("", text).casefold()


def _same_title(printed: str, listed: str) -> bool:
    """Either may have a number or a word such as "Appendix" that the other lacks."""
    short, long = sorted((printed, listed), key=len)
    return long.endswith(short) and len(long) - len(short) <= min(10, 3 * len(short))
