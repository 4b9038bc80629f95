"""Check JSON settings against the types of `Options`, and apply them."""

from collections.abc import Iterator, Mapping
from types import NoneType
from typing import Any, Literal, TypeAliasType, Union, get_args, get_origin

from markitai.errors import MarkitaiError
from markitai.options import Options

SECTIONS = Options._fields[: Options._fields.index("presets") + 1]

_TYPE_NAMES = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "a string",
    NoneType: "null",
}
_RANGES: dict[str, tuple[float, float]] = {
    "quality": (1, 100),
    "chunk_tokens": (16, 1e6),
    **dict.fromkeys(
        ("concurrency", "url_concurrency", "max_width", "max_height", "tile_height"), (1, 1e9)
    ),
    **dict.fromkeys(("viewport_width", "viewport_height"), (1, 1e5)),
}


def is_section(value: object) -> bool:
    return isinstance(value, tuple) and hasattr(value, "_fields")


def apply[Section](
    section: Section, settings: Mapping[str, Any], unknown: list[str], at: str = ""
) -> Section:
    """A copy of `section` with these settings. The names of unknown keys go to `unknown`."""
    current: Any = section
    fields = current._fields if at else SECTIONS
    changes = {}
    for key, value in settings.items():
        name = at + key
        if key not in fields:
            if key != "$schema" and name != "version":
                unknown.append(name)
        elif is_section(getattr(current, key)):
            if value is not None and not isinstance(value, dict):
                raise _invalid(name, "an object")
            changes[key] = apply(getattr(current, key), value or {}, unknown, f"{name}.")
        else:
            changes[key] = _checked(name, value, type(current).__annotations__[key])
    return current._replace(**changes) if changes else section


def flatten(section: Any, at: str = "") -> Iterator[tuple[str, Any]]:
    """Each setting's dotted name and value."""
    for key in section._fields if at else SECTIONS:
        value = getattr(section, key)
        if is_section(value):
            yield from flatten(value, f"{at}{key}.")
        else:
            yield at + key, list(value) if isinstance(value, tuple) else value


def nest(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Dotted names as nested objects."""
    tree: dict[str, Any] = {}
    for name, value in settings.items():
        *parents, key = name.split(".")
        branch = tree
        for parent in parents:
            branch = branch.setdefault(parent, {})
        branch[key] = value
    return tree


def likely_meant(name: str) -> str | None:
    """The setting that an unknown one resembles: by its last word, in its own section if any."""
    from difflib import get_close_matches

    section, _, key = name.lower().rpartition(".")
    known = [*SECTIONS, *dict(flatten(Options()))]
    known.sort(key=lambda other: other.rpartition(".")[0] == section)
    by_key = {other.rpartition(".")[2]: other for other in known}
    match = get_close_matches(key, by_key, n=1, cutoff=0.75)
    return by_key[match[0]] if match else None


def _checked(name: str, value: Any, kind: Any) -> Any:
    if not _matches(value, kind):
        if isinstance(value, str):
            value = value.strip().lower()
        elif isinstance(value, float) and value.is_integer():
            value = int(value)
    if not _matches(value, kind):
        raise _invalid(name, describe(kind))
    if type(value) in (int, float):
        lowest, highest = _RANGES.get(name.rpartition(".")[2], (0, 1e30))
        if not lowest <= value <= highest:
            upper = f" and at most {highest:.0f}" if highest <= 1e6 else ""
            raise _invalid(name, f"at least {lowest:.0f}{upper}")
    if name == "llm.model_list":
        for entry in value:
            parameters = entry.get("litellm_params")
            if not isinstance(parameters, dict) or not isinstance(parameters.get("model"), str):
                raise _invalid(name, "a list of entries that each have litellm_params.model")
    return value


def _matches(value: Any, kind: Any) -> bool:
    if isinstance(kind, TypeAliasType):
        kind = kind.__value__
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is Any:
        return True
    if origin is Literal:
        return isinstance(value, str) and value in arguments
    if origin is Union:
        return any(_matches(value, choice) for choice in arguments)
    if origin is Mapping:
        return isinstance(value, dict) and all(_matches(v, arguments[1]) for v in value.values())
    if origin is not None:
        return isinstance(value, list | tuple) and all(_matches(v, arguments[0]) for v in value)
    return type(value) is kind or (kind is float and type(value) is int)


def describe(kind: Any) -> str:
    if isinstance(kind, TypeAliasType):
        kind = kind.__value__
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Literal:
        return " or ".join(f'"{choice}"' for choice in arguments)
    if origin is Union:
        return " or ".join(map(describe, arguments))
    if origin is Mapping:
        values = "" if arguments[1] is Any else f" whose values are each {describe(arguments[1])}"
        return f"an object{values}"
    if origin is not None:
        return f"a list of {'strings' if arguments[0] is str else 'objects'}"
    return _TYPE_NAMES[kind]


def _invalid(name: str, wanted: str) -> MarkitaiError:
    # The value itself may be a key in the wrong place, so it is not repeated.
    return MarkitaiError(
        "INVALID_ARGUMENT",
        f"The setting {name} must be {wanted}.",
        "Correct it; `markitai config path` shows which file applies.",
    )
