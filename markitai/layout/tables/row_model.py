"""Boosted trees that tell a new row from the next line of a cell; see scripts/table_rows."""

import json
from functools import cache
from pathlib import Path
from typing import Any

PATH = Path(__file__).with_suffix(".json")
VERSION = 1  # of the features in row_features.py
_STAGE, _CERTAIN = 15, 3.5  # later trees only refine, so clear cases stop early


@cache
def _model() -> tuple[float, list[Any]]:
    stored = json.loads(PATH.read_bytes())
    if stored["version"] != VERSION:
        raise ValueError(f"{PATH.name} was trained on other features")
    return stored["bias"], stored["trees"]


def starts_row(features: list[float], vote: float = 0.0) -> bool:
    """`vote` is other evidence, in log odds."""
    bias, trees = _model()
    score = bias + vote
    for start in range(0, len(trees), _STAGE):
        for node in trees[start : start + _STAGE]:
            # A node is a leaf's value, or [feature, threshold, at most that, above it].
            while type(node) is list:
                node = node[2] if features[node[0]] <= node[1] else node[3]
            score += node
        if abs(score) > _CERTAIN:
            break
    return score > 0
