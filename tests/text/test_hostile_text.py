import random

import pytest

from markitai.errors import MarkitaiError
from tests.text.samples import SAMPLES

ENTITIES = '<!ENTITY e0 "aaaaaaaaaa">' + "".join(
    f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10)
)
ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(12))
NAMES = ["\\" + "m" * n for n in range(1, 12)]
MACROS = "".join(rf"\newcommand{{{name}}}{{{(name + 'm') * 10}}}" for name in NAMES)
SUBSTITUTIONS = "".join(f".. |s{n}| replace::{f' |s{n + 1}|' * 10}\n" for n in range(10))
BOMBS = {
    "substitutions.rst": SUBSTITUTIONS + ".. |s10| replace:: x\n\n|s0|",
    "deep.json": "[" * 100_000,
    "deep.ipynb": "[" * 100_000,
    "deep.yaml": "[" * 100_000,
    "deep.xml": "<a>" * 100_000,
    "deep.svg": "<svg>" + "<g>" * 100_000,
    "deep.tex": "{" * 100_000,
    "deep.org": "- " * 1000 + "a",
    "deep.rst": "- " * 1000 + "a",
    "entities.xml": f"<!DOCTYPE a [{ENTITIES}]><a>&e10;</a>",
    "entities.svg": f"<!DOCTYPE svg [{ENTITIES}]><svg><text>&e10;</text></svg>",
    "entities.rss": f"<!DOCTYPE rss [{ENTITIES}]><rss>&e10;</rss>",
    "aliases.yaml": ALIASES,
    "aliases.md": f"---\n{ALIASES}---\n",
    "macros.tex": MACROS + r"\m",
}


@pytest.mark.parametrize("name", BOMBS)
def test_bombs_are_refused(failure, name):
    assert failure(name, BOMBS[name]).code == "LIMIT_EXCEEDED"


def mutated(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 4)):
        at, other = chance.randrange(len(data)), chance.randrange(len(data))
        pieces = [b"", chance.randbytes(1), data[other : other + chance.randint(1, 12)]]
        data[at : at + chance.randint(0, 3)] = chance.choice(pieces)
    return bytes(data)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_mutated_file_gives_a_result_or_names_its_fault(convert, name):
    chance = random.Random(name)
    codes = set()
    for _ in range(25):
        try:
            convert(name, mutated(SAMPLES[name].encode(), chance))
        except MarkitaiError as error:
            codes.add(error.code)
    assert codes <= {"DAMAGED", "UNSUPPORTED_FORMAT"}
