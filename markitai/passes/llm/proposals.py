"""What an answer proposes for each passage, whether it gave edits or wrote the text out again."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from markitai.document import Heading
from markitai.errors import MarkitaiError
from markitai.passes.llm.lexicon import DIGITS
from markitai.passes.llm.passages import Passage, find_prose, passages
from markitai.passes.llm.replies import Answer
from markitai.passes.llm.structure import BULLET, MAKES

_NUMBERED = re.compile(r"(?ms)^<(\d+)(?: (h[1-6]))?>(.*?)(?:</\1>)?\s*(?=^<\d+(?: h\d)?>|\Z)")
_ALIKE = 0.3  # the share of letter triples that makes a text a version of another


class Proposal(NamedTuple):
    passage: Passage | None  # None if it is about no passage that was sent
    text: str | None  # None if the passage was left out, or an edit cannot be applied
    make: str = ""


def proposals(sent: Sequence[Passage], material: str, answer: Answer) -> list[Proposal]:
    if answer["text"].strip() and not (answer["edits"] or answer["blocks"]):
        return _from_text(sent, material, answer["text"])
    return _from_edits(sent, answer)


def resembles(material: str, text: str) -> bool:
    """Whether the text is the material written out again, rather than talk about it."""
    sent = _triples(re.sub(r"(?s)^<overview>.*</overview>(?=\n<1)", "", material))
    return len(sent & _triples(text)) >= len(sent) / 2


def _from_edits(sent: Sequence[Passage], answer: Answer) -> list[Proposal]:
    texts: dict[Passage, str | None] = {}
    numbered = dict(enumerate(sent, 1))
    strays = []
    for edit in answer["edits"]:
        old, new, named = edit["old"], edit["new"], numbered.get(edit["id"])
        if old == new:
            continue
        # Models miscount, so the quoted words decide.
        if named and (not old or old in named.text or _pattern(old, texts.get(named) or "")):
            passage: Passage | None = named
        else:
            passage = next((each for each in sent if _pattern(old, each.text)), named)
        if not passage:
            strays.append(Proposal(None, None))
        elif (text := texts.get(passage, passage.text)) is not None:
            texts[passage] = _edited(passage.text, text, old, new) if old else new
    makes = {
        numbered[block["id"]]: block["make"].lower()
        for block in answer["blocks"]
        if block["id"] in numbered and block["make"].lower() in MAKES
    }
    changed = (each for each in sent if each in texts or each in makes)
    return strays + [Proposal(p, texts.get(p, p.text), makes.get(p, "")) for p in changed]


def _pattern(old: str, text: str) -> str | None:
    """The strictest way in which the quoted words occur."""
    words = r"\s+".join(map(re.escape, old.split()))
    patterns = [rf"(?<!\w){re.escape(old)}(?!\w)", re.escape(old), words] if words else []
    return next((each for each in patterns if re.search(each, text)), None)


def _edited(original: str, text: str, old: str, new: str) -> str | None:
    """None if the edit quotes words that are not there, or makes the text far longer."""
    if pattern := _pattern(old, text):
        text = new.join(re.split(pattern, text))
    elif old not in original:  # else an earlier edit has dealt with it
        return None
    return text if len(text) <= 2 * len(original) + 20 else None


def _from_text(sent: Sequence[Passage], material: str, text: str) -> list[Proposal]:
    versions = _versions(text)
    holding = defaultdict(list)
    triples = {version: _triples(version) for version in versions}
    for version, found in triples.items():
        for triple in found:
            holding[triple].append(version)
    headings = {each.text for each in sent if isinstance(each.prose.block, Heading)}
    made = []
    for passage in sent:
        own = _triples(passage.text)
        near = dict.fromkeys(version for triple in sorted(own) for version in holding[triple])
        likeness = {v: len(own & triples[v]) / len(own | triples[v]) for v in near}
        best = _closest(passage.text.strip(), likeness)
        if likeness.get(best, 0) < _ALIKE:
            made.append(Proposal(passage, None))
            continue
        make = "" if passage.text in headings else versions[best]
        if (bullet := BULLET.match(passage.text)) and not best.startswith(bullet[0].strip()):
            best, make = bullet[0] + best.removeprefix("- ").removeprefix("* "), "item"
        same = best.split() == passage.text.split()
        made.append(Proposal(passage, passage.text if same else best, make))
    # What belongs to no passage is never used, but a new number there shows a model at fault.
    known = DIGITS.findall(" ".join([material, *(each.text or "" for each in made)]))
    if set(DIGITS.findall(re.sub(r"\]\(\S+\)|(?m:^ *\d+[.)] )", "", text))) - set(known):
        made.append(Proposal(None, None))
    return made


def _closest(text: str, likeness: dict[str, float]) -> str:
    """Versions with the same letters differ in markup, which the text itself lacks."""
    if text in likeness:
        return text
    return max(likeness, key=lambda each: (likeness[each], -len(each)), default="")


def _versions(text: str) -> dict[str, str]:
    """Every stretch that could be a passage, with the level of those written as headings."""
    from markitai.readers.markdown import parse_blocks

    versions = dict.fromkeys(map(str.strip, text.split("\n")), "")
    if numbered := _NUMBERED.findall(text):
        versions |= {body.strip().partition("\n\n")[0]: level for _, level, body in numbered}
        text = "\n\n".join(body for _, _, body in numbered)
    try:
        written = find_prose(parse_blocks(text, None))
    except MarkitaiError:  # nested too deeply
        return versions
    for prose in written:
        level = f"h{prose.block.level}" if isinstance(prose.block, Heading) else ""
        for each in passages(prose):
            versions[each.text.strip()] = level or versions.get(each.text.strip(), "")
    return versions


def _triples(text: str) -> set[str]:
    letters = "^" + re.sub(r"[\W_]+", "", text.lower()) + "$"
    return {letters[at : at + 3] for at in range(len(letters) - 2)}
