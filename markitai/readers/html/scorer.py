"""How likely each segment is to be main content. `scripts/train_web_scorer.py` makes the model.

A linear model weighs the words of a segment and of the class names around it. Small networks then
refine its estimate in turn, each seeing what the one before thought of the surroundings.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from markitai.readers.html.features import (
    BUCKET_BITS,
    Array,
    Features,
    around_core,
    for_each_segment,
    in_context,
    inherited,
)

MODEL_FILE = Path(__file__).with_name("scorer.npz")
MODEL_VERSION = 1
WORD_TERMS = slice(4, 6)  # the rows of `Model.evidence` that depend on the language


class Network(NamedTuple):
    hidden: Array  # units by inputs, with a last column of biases
    output: Array  # with the bias last

    def chances(self, inputs: Array) -> Array:
        units = np.maximum(self.hidden[:, :-1] @ inputs + self.hidden[:, -1:], 0)
        return sigmoid(self.output[:-1] @ units + self.output[-1])


class Model(NamedTuple):
    vocabulary: Array  # by bucket, a column of `token_weights`; 0 for unknown words
    token_weights: Array  # a row for each of `token_terms`
    number_weights: Array  # with the bias last
    genre_weights: Array  # by word, then by name word: how it hints at a forum, a shop and so on
    networks: list[Network]

    def chances(self, page: Features) -> Array:
        evidence = self.evidence(page)
        chances = sigmoid(evidence[0])
        for network in self.networks:
            chances = network.chances(network_inputs(page, evidence, chances))
        return chances

    def evidence(self, page: Features) -> Array:
        """The linear model's log-odds, the terms that words add to it, and the page's genre."""
        terms = token_terms(page, self.vocabulary, self.token_weights)
        odds = self.number_weights[:-1] @ page.numbers + self.number_weights[-1] + terms.sum(axis=0)
        present = words_present(page, self.vocabulary, self.token_weights.shape[1])
        (places,) = (present > 0).nonzero()
        genres = present[places] @ self.genre_weights.take(places, axis=0)
        repeated = for_each_segment(genres, len(odds))
        return np.concatenate(([odds], terms, repeated), dtype=np.float32)

    def known_share(self, page: Features) -> float:
        buckets = page.words.buckets
        return np.count_nonzero(self.vocabulary[buckets]) / (len(buckets) + 1)

    def save(self, path: Path) -> None:
        layers = [layer for network in self.networks for layer in network]
        known = np.flatnonzero(self.vocabulary).astype(np.int32)
        weights = (self.token_weights.astype(np.float16), self.genre_weights.astype(np.float16))
        np.savez(path, np.array(MODEL_VERSION), known, *weights, self.number_weights, *layers)


@cache
def load_model(path: Path = MODEL_FILE) -> Model:
    with np.load(path) as stored:
        version, known, tokens, genres, numbers, *layers = stored.values()
    if version != MODEL_VERSION:
        raise ValueError(f"{path} is a model of version {version}, not {MODEL_VERSION}")
    networks = list(map(Network, layers[::2], layers[1::2], strict=True))
    return Model(
        vocabulary_of(known),
        tokens.astype(np.float32),
        numbers,
        genres.astype(np.float32),
        networks,
    )


def vocabulary_of(known_buckets: Array) -> Array:
    vocabulary = np.zeros(1 << BUCKET_BITS, np.uint16)
    vocabulary[known_buckets] = np.arange(1, len(known_buckets) + 1)
    return vocabulary


def sigmoid(odds: Array) -> Array:
    chances: Array = 0.5 + 0.5 * np.tanh(odds / 2)
    return chances


def token_terms(page: Features, vocabulary: Array, weights: Array) -> Array:
    """What the names of all ancestors, the owner and the next box say, then the words of the
    segment and of its heading."""
    count, names, words = len(page.owners), page.name_words, page.words
    by_token = weights[:3].take(vocabulary[names.buckets], axis=1) * names.weights
    around, own, nearby = (np.bincount(names.rows, row)[page.names] for row in by_token)
    by_word = weights[3:].take(vocabulary[words.buckets], axis=1) * words.weights
    spoken, announced = (np.bincount(words.rows, row, count) for row in by_word)
    from_above = inherited(around, page.starts, page.ends, count)
    return np.array(
        [from_above, own[page.owners], nearby[page.outer[0]], spoken, announced[page.sections]]
    )


def words_present(page: Features, vocabulary: Array, size: int) -> Array:
    """Which known words the text has, then which the names have, each scaled to unit length."""
    present = np.zeros((2, size), np.float32)
    for row, tokens in zip(present, (page.words, page.name_words), strict=True):
        row[vocabulary[tokens.buckets]] = 1
        row /= np.sqrt(row.sum() + 1)
    return present.ravel()


def network_inputs(page: Features, evidence: Array, chances: Array) -> Array:
    return np.concatenate(
        (
            page.numbers,
            evidence,
            in_context(page, chances),
            around_core(page, chances, *evidence[WORD_TERMS]),
        )
    )
