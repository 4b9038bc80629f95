"""Boosted trees that tell a new row from the next line of a cell; see scripts/table_rows."""

import json
from functools import cache
from pathlib import Path
from typing import Any

PATH = Path(__file__).with_suffix(".json")
VERSION = 1  # of the features in row_features.py


@cache
def _model() -> tuple[float, list[Any]]:
    stored = json.loads(PATH.read_bytes())
    if stored["version"] != VERSION:
        raise ValueError(f"{PATH.name} was trained on other features")
    return stored["bias"], stored["trees"]


def starts_row(features: list[float]) -> bool:
    score, trees = _model()
    for node in trees:  # a leaf's value, or [feature, threshold, at most that, above it]
        while type(node) is list:
            node = node[2] if features[node[0]] <= node[1] else node[3]
        score += node
    return score > 0
