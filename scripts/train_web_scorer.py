"""Train the model that finds a web page's main content.

    python scripts/train_web_scorer.py CORPUS                    write the model into the package
    python scripts/train_web_scorer.py CORPUS --cross-validate OUT

The second form writes OUT/NAME.html.md for each page, converted with a model that saw no page of
its host, ready for the web judge. It leaves the shipped model alone.

CORPUS has inputs/NAME.html.gz and truth/, from two public sets:
- the Article Extraction Benchmark, copyright 2020 Scrapinghub, MIT licence
- the Web Content Extraction Benchmark 1.0, copyright 2026 Murrough Foley, CC BY 4.0
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the same model on any number of cores

import argparse
import gzip
import json
import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from zlib import crc32

import numpy as np

from markitai.context import Context
from markitai.limits import Limits
from markitai.options import Options
from markitai.readers.html import scorer
from markitai.readers.html.dom import parse
from markitai.readers.html.features import BUCKET_BITS, Array, Features, describe, running
from markitai.readers.html.furniture import remove_menus
from markitai.readers.html.metadata import Declared
from markitai.readers.html.prepare import prepare
from markitai.readers.html.scorer import Model, Network, network_inputs, sigmoid, token_terms
from markitai.readers.html.segments import segment
from markitai.source import Source

WORD = re.compile(r"\w+")
GENRES = (
    "news",
    "article",
    "documentation",
    "forum",
    "product",
    "collection",
    "listing",
    "service",
)
SHINGLE = 4
FOLDS = 5
INNER_FOLDS = 3
FEWEST_HOSTS = 5  # a word seen on fewer says more about a site than about pages
NETWORKS = 1
UNITS = 96
EPOCHS = 3
LINEAR_EPOCHS = 2
BATCH = 512
DROPOUT = 0.15
WORDLESS_SHARE = 0.15  # of pages are shown without their words, as one in another language is


class Example(NamedTuple):
    host: str
    genre: str
    features: Features
    labels: Array
    weights: Array


class Adam:
    def __init__(self, parameters: list[Array], steps: int, rate: float, decay: float) -> None:
        self.parameters, self.steps, self.rate, self.decay = parameters, steps, rate, decay
        self.moments = [(np.zeros_like(p), np.zeros_like(p)) for p in parameters]
        self.taken = 0

    def step(self, gradients: list[Array], floor: float = 1e-7) -> None:
        self.taken += 1
        rate = self.rate * (1 - self.taken / (self.steps + 1))
        for value, (mean, square), slope in zip(
            self.parameters, self.moments, gradients, strict=True
        ):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            value -= rate * (mean / (np.sqrt(square) + floor) + self.decay * value)


def load_truths(corpus: Path) -> dict[str, tuple[str, str, str]]:
    """Each page's host, genre and main text."""
    truths = {}
    for key, item in json.loads((corpus / "truth" / "aeb.json").read_bytes()).items():
        truths[f"aeb-{key[:12]}"] = host_of(item["url"]), "news", item["articleBody"]
    for path in (corpus / "truth").glob("wcxb-*.json.gz"):
        item = json.loads(gzip.decompress(path.read_bytes()))
        stated = item["_internal"]["page_type"]
        genre = (stated if isinstance(stated, str) else stated["primary"]).replace(
            "category", "collection"
        )
        text = item["ground_truth"]["main_content"]
        truths[path.name.removesuffix(".json.gz")] = host_of(item["url"]), genre, text
    return dict(sorted(truths.items()))


def host_of(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")


def fold_of(host: str, folds: int) -> int:
    return crc32(f"{folds} {host}".encode()) % folds


def page_bytes(corpus: Path, name: str) -> bytes:
    return gzip.decompress((corpus / "inputs" / f"{name}.html.gz").read_bytes())


def make_example(html: bytes, host: str, genre: str, truth: str) -> Example | None:
    tree = parse(html, scripting=True)
    declared = Declared(tree)
    remove_menus(tree)
    segments = segment(prepare(tree, Limits()))
    words = [WORD.findall(text.lower()) for text in segments.texts]
    sizes = np.array([len(found) for found in words])
    labels = label(words, truth.lower())
    wanted = len(WORD.findall(truth))
    if not wanted or labels @ sizes < 0.2 * wanted:  # the content is not in the markup
        return None
    features = describe(segments, declared)
    # A segment matters by how far a wrong choice would move its page's F1.
    weights = np.minimum((sizes + 2) / (wanted + 100), 0.1)
    weights /= max(weights.sum() / 2, 1) ** 0.5  # or a few cluttered pages outweigh the rest
    return Example(host, genre, features, labels.astype(np.float32), weights.astype(np.float32))


def label(segments: list[list[str]], truth: str) -> Array:
    """The share of each segment that the truth holds. Text that the page repeats counts less."""

    def shingles(words: list[str]) -> list[tuple[str, ...]]:
        return list(zip(*(words[start:] for start in range(SHINGLE)), strict=False))

    words = [word for found in segments for word in found]
    on_page = shingles(words)
    wanted, seen = Counter(shingles(WORD.findall(truth))), Counter(on_page)
    shares = np.array([min(wanted.get(shingle, 0) / seen[shingle], 1) for shingle in on_page])
    covered = np.zeros(len(words) + SHINGLE)
    for offset in range(SHINGLE):
        window = covered[offset : offset + len(shares)]
        np.maximum(window, shares, out=window)
    sizes = np.array([len(found) for found in segments], int)
    sums, ends = running(covered), np.cumsum(sizes)
    lines = Counter(tuple(WORD.findall(line)) for line in truth.splitlines())
    repeats = Counter(map(tuple, segments))
    as_line = [min(lines[tuple(s)] / repeats[tuple(s)], 1) if s else 0 for s in segments]
    return np.maximum((sums[ends] - sums[ends - sizes]) / np.maximum(sizes, 1), as_line)


def common_words(examples: list[Example]) -> Array:
    by_host: dict[str, list[Array]] = {}
    for host, _, page, _, _ in examples:
        by_host.setdefault(host, []).extend((page.words.buckets, page.name_words.buckets))
    hosts = np.zeros(1 << BUCKET_BITS, int)
    for buckets in by_host.values():
        hosts[np.concatenate(buckets)] += 1  # an index that repeats still adds one
    return scorer.vocabulary_of(np.flatnonzero(hosts >= FEWEST_HOSTS))


def token_slopes(page: Features, vocabulary: Array, errors: Array, size: int) -> Array:
    """The gradient of `token_terms`."""
    names, words, boxes = page.name_words, page.words, len(page.names)
    sums = running(errors)
    by_box = (
        sums[page.ends] - sums[page.starts],
        np.bincount(page.owners, errors, boxes),
        np.bincount(page.outer[0], errors, boxes),
    )
    columns = vocabulary[names.buckets]
    slopes = [
        np.bincount(columns, np.bincount(page.names, row)[names.rows] * names.weights, size)
        for row in by_box
    ]
    columns = vocabulary[words.buckets]
    for row in (errors, np.bincount(page.sections, errors, len(errors))):
        slopes.append(np.bincount(columns, row[words.rows] * words.weights, size))
    return np.array(slopes)


def fit_linear(examples: list[Example], vocabulary: Array, random: np.random.Generator) -> Model:
    sample = np.concatenate([example.features.numbers for example in examples[::8]], axis=1)
    mean, spread = sample.mean(axis=1), sample.std(axis=1) + 0.05
    size = int(vocabulary.max()) + 1
    tokens, numbers = np.zeros((5, size), np.float32), np.zeros(len(mean) + 1, np.float32)
    pages_a_step = 8
    order = np.concatenate([random.permutation(len(examples)) for _ in range(LINEAR_EPOCHS)])
    steps = np.array_split(order, len(order) // pages_a_step)
    token_steps, number_steps = (
        Adam([tokens], len(steps), 0.06, 0.02),
        Adam([numbers], len(steps), 0.02, 0.1),
    )
    for chosen in steps:
        token_slope, number_slope = np.zeros_like(tokens), np.zeros_like(numbers)
        plain = unscaled(numbers, mean, spread)
        for _, _, page, labels, weights in (examples[index] for index in chosen):
            odds = plain[:-1] @ page.numbers + plain[-1]
            odds += token_terms(page, vocabulary, tokens).sum(axis=0)
            errors = (sigmoid(odds) - labels) * weights
            token_slope += token_slopes(page, vocabulary, errors, size)
            number_slope += np.append(
                (page.numbers @ errors - mean * errors.sum()) / spread, errors.sum()
            )
        token_slope[:, 0] = 0
        token_steps.step([token_slope], floor=0.02)  # so that rare words move slowly
        number_steps.step([number_slope])
    return Model(
        vocabulary,
        tokens,
        unscaled(numbers, mean, spread),
        fit_genres(examples, vocabulary, size),
        [],
    )


def fit_genres(examples: list[Example], vocabulary: Array, size: int) -> Array:
    """Ridge regression, in the form that suits more words than pages."""
    present = np.array([scorer.words_present(e.features, vocabulary, size) for e in examples])
    wanted = np.array([[example.genre == genre for genre in GENRES] for example in examples])
    similarity = present @ present.T + 0.5 * np.eye(len(examples))
    return present.T @ np.linalg.solve(similarity, wanted).astype(np.float32)


def unscaled(weights: Array, mean: Array, spread: Array) -> Array:
    """Weights for standardised inputs, with the bias last, as weights for plain inputs."""
    plain = weights[..., :-1] / spread
    bias = weights[..., -1] - plain @ mean
    return np.concatenate((plain, bias[..., None]), axis=-1, dtype=np.float32)


def fit_network(
    inputs: Array, labels: Array, weights: Array, random: np.random.Generator
) -> Network:
    """`inputs` has a row for each segment. Segments are drawn by weight, as most weigh little."""
    share = weights.astype(float) ** 0.6
    draws = random.choice(
        len(labels), (EPOCHS * len(labels) // BATCH, BATCH), p=share / share.sum()
    )
    weights = (weights / share).astype(np.float32)
    sample = inputs[draws[:40].ravel()]
    mean, spread = sample.mean(axis=0), sample.std(axis=0) + 0.05
    width = inputs.shape[1]
    hidden = random.normal(0, width**-0.5, (UNITS, width + 1)).astype(np.float32)
    output = random.normal(0, 0.05, UNITS + 1).astype(np.float32)
    masks = (random.random((8 * BATCH, width)) > DROPOUT) / (1 - DROPOUT) / spread
    masks = masks.astype(np.float32)
    optimiser = Adam([hidden, output], len(draws), 3e-3, 0.5)
    batch = np.ones((BATCH, width + 1), np.float32)
    for chosen in draws:
        start = random.integers(7 * BATCH)
        np.multiply(inputs[chosen] - mean, masks[start : start + BATCH], out=batch[:, :-1])
        units = np.maximum(batch @ hidden.T, 0)
        errors = (sigmoid(units @ output[:-1] + output[-1]) - labels[chosen]) * weights[chosen]
        hidden_slope = ((units > 0) * errors[:, None]).T @ batch * output[:-1, None]
        optimiser.step([hidden_slope, np.append(errors @ units, errors.sum())])
    return Network(unscaled(hidden, mean, spread), output)


def trust(example: Example, chances: Array) -> float:
    """Where a first estimate is far off, the truth is often cut short. Such pages count less."""
    mass, wanted = chances * example.features.lengths, example.labels * example.features.lengths
    return float(2 * (mass @ example.labels) / (mass.sum() + wanted.sum()))


def train(examples: list[Example]) -> Model:
    random = np.random.default_rng(0)
    vocabulary = common_words(examples)
    # The networks must learn how the linear model does on sites that it has never seen.
    folds = [fold_of(example.host, INNER_FOLDS) for example in examples]
    linear = [
        fit_linear(
            [e for e, f in zip(examples, folds, strict=True) if f != fold], vocabulary, random
        )
        for fold in range(INNER_FOLDS)
    ]
    pages = [example.features for example in examples]
    evidence = [linear[fold].evidence(page) for page, fold in zip(pages, folds, strict=True)]
    for rows in evidence:
        if random.random() < WORDLESS_SHARE:
            rows[0] -= rows[scorer.WORD_TERMS].sum(axis=0)
            rows[scorer.WORD_TERMS] = 0
    chances = [sigmoid(rows[0]) for rows in evidence]
    labels = np.concatenate([example.labels for example in examples])
    weights = np.concatenate(
        [e.weights * trust(e, c) for e, c in zip(examples, chances, strict=True)]
    )
    networks = []
    for _ in range(NETWORKS):
        inputs = list(map(network_inputs, pages, evidence, chances, strict=True))
        rows = np.ascontiguousarray(np.concatenate([page.T for page in inputs]))
        networks.append(fit_network(rows, labels, weights, random))
        chances = [networks[-1].chances(page) for page in inputs]
    token_weights = np.mean([model.token_weights for model in linear], axis=0)
    number_weights = np.mean([model.number_weights for model in linear], axis=0)
    genre_weights = np.mean([model.genre_weights for model in linear], axis=0)
    return Model(vocabulary, token_weights, number_weights, genre_weights, networks)


def cross_validate(corpus: Path, hosts: dict[str, str], examples: list[Example], out: Path) -> None:
    from markitai.readers.html.page import read_page
    from markitai.writers.markdown import to_markdown

    out.mkdir(parents=True, exist_ok=True)
    for fold in range(FOLDS):
        model = train([example for example in examples if fold_of(example.host, FOLDS) != fold])
        with tempfile.TemporaryDirectory() as scratch:
            for name in (name for name, host in hosts.items() if fold_of(host, FOLDS) == fold):
                source = Source(f"{name}.html", data=page_bytes(corpus, name))
                document = read_page(
                    source, Context(Options(), Path(scratch), Path(scratch)), model
                )
                (out / f"{name}.html.md").write_text(to_markdown(document.blocks), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--cross-validate", type=Path, metavar="OUT")
    arguments = parser.parse_args()
    truths = load_truths(arguments.corpus)
    made = (
        make_example(page_bytes(arguments.corpus, name), *truth) for name, truth in truths.items()
    )
    examples = [example for example in made if example]
    if arguments.cross_validate:
        hosts = {name: host for name, (host, _, _) in truths.items()}
        cross_validate(arguments.corpus, hosts, examples, arguments.cross_validate)
    else:
        train(examples).save(scorer.MODEL_FILE)


if __name__ == "__main__":
    main()
