"""A .urls file: one `URL [name]` a line, or a JSON array."""

import json
from pathlib import Path

from markitai.errors import MarkitaiError, Notice
from markitai.source import is_url


def read_url_list(path: Path, notices: list[Notice]) -> list[tuple[str, str | None]]:
    """Each address with the name for its output, if one is given."""
    try:
        data = path.read_bytes()
    except OSError as error:
        message = f"Cannot read {path}: {error.strerror}."
        raise MarkitaiError("NOT_ALLOWED", message, "Check its permissions.") from None
    text = data.decode(json.detect_encoding(data), errors="replace")
    entries = _from_json(text, path) if text.lstrip().startswith("[") else _from_lines(text)
    found = []
    for place, url, name in entries:
        if is_url(url):
            found.append((url, name))
        else:
            message = f"Skipped what is not an http:// or https:// address in {path.name}"
            notices.append(Notice("not_a_url", message, (place,)))
    return list(dict.fromkeys(found))


def _from_lines(text: str) -> list[tuple[str, str, str | None]]:
    entries = []
    for number, line in enumerate(text.splitlines(), 1):
        if (words := line.split(None, 1)) and not words[0].startswith("#"):
            name = words[1].strip().strip("\"'") if words[1:] else ""
            entries.append((f"line {number}", words[0], None if name[:1] in "#" else name))
    return entries


def _from_json(text: str, path: Path) -> list[tuple[str, str, str | None]]:
    try:
        values = json.loads(text)
    except json.JSONDecodeError as error:
        hint = 'Write it as ["https://…", {"url": "https://…", "output_name": "name"}].'
        raise MarkitaiError("INVALID_ARGUMENT", f"{path} is not JSON: {error}.", hint) from None
    entries = []
    for number, value in enumerate(values, 1):
        fields = value if isinstance(value, dict) else {"url": value}
        name = str(fields.get("output_name") or "") or None
        entries.append((f"entry {number}", str(fields.get("url")).strip(), name))
    return entries
