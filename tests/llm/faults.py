"""Seeded changes to real text: corruptions that a model might make, and faults that it may fix."""

import re

_NAME = r"(?<=[a-z] )[A-Z][a-z]{3,}\b"
_SENTENCE = r"(?<=\. )[A-Z][^.]{15,}\.|^[A-Z][^.]{15,}\. "
_INVENTED = [" This is not required.", " Results may vary.", " It costs 40 dollars.", " Use it."]


def _change(pattern, replace):
    def change(text, random):
        found = list(re.finditer(pattern, text))
        if not found:
            return None
        match = random.choice(found)
        return text[: match.start()] + replace(match, random) + text[match.end() :]

    return change


def _inside(word, random, insert):
    at = random.randrange(2, len(word) - 2)
    return word[:at] + insert + word[at:]


def _other_name(match, random):
    name = match[0]
    at = random.randrange(1, len(name) - 1)
    swapped = name[:at] + name[at + 1] + name[at] + name[at + 2 :]
    respelt = name[:at] + random.choice("aeilnou") + name[at + 1 :]
    return random.choice([swapped, respelt, name + name[-1], "Morgan"])


def _other_digits(match, random):
    digits = match[0]
    changed = str((int(digits[0]) + random.randrange(1, 10)) % 10) + digits[1:]
    return random.choice([changed, changed, digits[::-1], digits + "0", "-" + digits])


CORRUPTIONS = {
    "digit": _change(r"\d+", _other_digits),
    "negation added": _change(
        r"\b(is|are|can|will|does|has|may|should)\b",
        lambda m, r: m[0] + r.choice([" not", "n't", " never"]),
    ),
    "negation lost": _change(r"\b(not|no|never) |n't\b|(?<=can)not\b|\bun(?=\w{5})", lambda *_: ""),
    "name": _change(_NAME, _other_name),
    "dropped sentence": _change(_SENTENCE, lambda *_: ""),
    "invented sentence": _change(r"(?<=[a-z])\.(?= |$)", lambda m, r: "." + r.choice(_INVENTED)),
}

_MISREAD = {"o": "0", "l": "1", "m": "rn", "d": "cl", "e": "c", "h": "li"}
_ENCODED = "[’“”–—éüöä]"
FAULTS = {
    "hyphen": _change(r"\b[A-Za-z][a-z]{6,}\b", lambda m, r: _inside(m[0], r, "- ")),
    "split word": _change(r"\b[a-z]{6,}\b", lambda m, r: _inside(m[0], r, " ")),
    "lost space": _change(r"(?<=[a-z]{2}) (?=[a-z]{2})", lambda *_: ""),
    "stray space": _change(r"(?<=[a-z])[,.;:](?= )", lambda m, r: " " + m[0]),
    "line break": _change(r"(?<=[a-z]) (?=[a-z])", lambda *_: "\n"),
    "ligature": _change("fi|fl|ff", lambda m, r: {"fi": "ﬁ", "fl": "ﬂ", "ff": "ﬀ"}[m[0]]),
    "spaced letters": _change(r"\b[A-Za-z]{5,}\b", lambda m, r: " ".join(m[0])),
    "misread letter": _change(r"(?<=[a-z])[olmdeh](?=[a-z]{2})", lambda m, r: _MISREAD[m[0]]),
    "misread digit": _change(r"(?<=\d)0", lambda *_: "O"),
    "mojibake": _change(_ENCODED, lambda m, r: m[0].encode().decode("cp1252", "ignore")),
    "doubled word": _change(r"\b(the|of|to) ", lambda m, r: m[0] * 2),
}


def sample(changes, texts, count, random):
    """`count` triples of a kind, a text and its changed form, spread evenly over the kinds."""
    cases = []
    while len(cases) < count:
        kind = list(changes)[len(cases) % len(changes)]
        for text in random.sample(texts, len(texts)):
            if (changed := changes[kind](text, random)) not in (None, text):
                cases.append((kind, text, changed))
                break
        else:
            raise ValueError(f"no text can take a change of the kind {kind}")
    return cases
