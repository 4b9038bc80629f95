"""The data files that litellm ships, read without the seconds that importing it takes."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any


def bundled_file(name: str) -> Path:
    spec = find_spec("litellm")
    assert spec and spec.origin
    return Path(spec.origin).parent / name


@cache
def _catalog() -> dict[str, dict[str, Any]]:
    path = bundled_file("model_prices_and_context_window_backup.json")
    entries: dict[str, dict[str, Any]] = json.loads(path.read_bytes())
    return entries


def model_facts(model: str) -> Mapping[str, Any]:
    """Prices and abilities under litellm's names; empty for a model that it does not list."""
    if facts := _catalog().get(model):
        return facts
    provider, _, name = model.partition("/")
    facts = _catalog().get(name, {})
    return facts if facts.get("litellm_provider") == provider else {}


@cache
def pricing_snapshot() -> str:
    from importlib.metadata import version

    return f"litellm-{version('litellm')}"
