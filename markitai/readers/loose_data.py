"""Values from parsed JSON or YAML, where any of them may be missing or of the wrong type."""

from typing import Any

type Fields = dict[str, Any]


def as_fields(value: Any) -> Fields:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_objects(value: Any) -> list[Fields]:
    return [item for item in as_list(value) if isinstance(item, dict)]
