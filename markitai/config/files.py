"""Find and read configuration files."""

from pathlib import Path
from typing import Any

from markitai.errors import MarkitaiError
from markitai.storage import draft, private_dir

LOCAL_NAME = "markitai.json"
FORMAT_VERSION = 1  # a file without "version" has this one

# All that a file in the working folder, which may be someone else's repository, can set.
_LOOKS = {
    "output": {"profile", "format", "page_markers", "text_only", "wikilinks", "chunk_tokens"},
    "image": {"compress", "format", "quality", "max_width", "max_height", "filter"},
    "llm": {"pure"},
}


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
        from json import detect_encoding

        return data.decode(detect_encoding(data), errors="replace")
    except OSError as error:
        raise MarkitaiError(
            "INVALID_ARGUMENT",
            f"Cannot read the configuration {path}: {error.strerror}.",
            "Check the path and its permissions.",
        ) from error


def parse_settings(text: str, origin: str) -> dict[str, Any]:
    import json

    try:
        settings = json.loads(text.strip() or "{}")
    except json.JSONDecodeError as error:
        raise MarkitaiError(
            "INVALID_ARGUMENT",
            f"{origin} is not valid JSON: {error}.",
            "JSON allows no comments and no trailing commas, and backslashes must be doubled.",
        ) from error
    if not isinstance(settings, dict):
        raise MarkitaiError(
            "INVALID_ARGUMENT", f"{origin} must hold a JSON object.", 'Write it as {"output": {}}.'
        )
    version = settings.get("version", FORMAT_VERSION)
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise MarkitaiError(
            "INVALID_ARGUMENT", f"{origin} is for a later markitai.", "Upgrade markitai."
        )
    return settings


def read_settings(path: Path) -> dict[str, Any]:
    return parse_settings(read_text(path), str(path))


def only_looks(settings: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The settings that say how output looks, and the names of the others."""
    kept: dict[str, Any] = {}
    ignored = []
    for section, values in settings.items():
        if isinstance(values, dict):
            allowed = _LOOKS.get(section, set())
            kept[section] = {key: value for key, value in values.items() if key in allowed}
            ignored += [f"{section}.{key}" for key in values if key not in allowed]
    return kept, ignored


def write_settings(path: Path, settings: dict[str, Any]) -> None:
    import json

    path = path.resolve()  # a linked file stays linked
    private_dir(path.parent)
    text = json.dumps({"version": FORMAT_VERSION} | settings, indent=2, ensure_ascii=False)
    with draft(path.parent) as (temporary, stream):
        temporary.chmod(0o600)  # it may hold keys
        stream.write(f"{text}\n".encode())
        stream.close()
        temporary.replace(path)
