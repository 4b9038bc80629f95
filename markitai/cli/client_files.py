"""Add an entry to another program's settings, and leave the rest as it was typed."""

import json
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from markitai.storage import draft

_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])")
_KEY = re.compile(rf"\s*,?\s*({_STRING})\s*:\s*")

# What the clients read only for a server at a URL. Codex refuses these beside a command.
_URL_ONLY = (
    "url", "headers", "headersHelper", "oauth", "auth", "oauth_resource", "bearer_token",
    "bearer_token_env_var", "http_headers", "http_headers_helper", "env_http_headers",
)  # fmt: skip


class _Member(NamedTuple):
    value: Any
    key_start: int
    start: int
    end: int


def with_json_entry(text: str, section: str, name: str, entry: dict[str, Any]) -> str:
    """Comments and trailing commas, which editors allow, stay. Raises ValueError."""
    if not _blanked(text).strip():
        text = f"{text.rstrip()}\n{{}}\n".lstrip()
    if not isinstance(json.loads(_blanked(text)), dict):
        raise ValueError("it does not hold an object")
    for key, value in entry.items():
        text = _with_value(text, [section, name, key], value)
    for key in _stale_keys(json.loads(_blanked(text))[section][name]):
        text = _without_value(text, [section, name, key])
    return text


def _stale_keys(entry: dict[str, Any]) -> list[str]:
    """The keys that describe a server at a URL, in an entry that now has a command."""
    transports = [key for key in ("type", "transport") if entry.get(key, "stdio") != "stdio"]
    return [key for key in _URL_ONLY if key in entry] + transports


def _without_value(text: str, keys: list[str]) -> str:
    """For an object that has other members too. Comments beside the member stay."""
    strict = _blanked(text)
    opening = strict.index("{")
    for key in keys[:-1]:
        opening = _members(strict, opening)[key].start
    if not (member := _members(strict, opening).get(keys[-1])):
        return text
    uncommented = _blanked(text, [_COMMENT])
    before, after = text[: member.key_start], text[member.end :]
    if comma := re.match(r"\s*,", uncommented[member.end :]):
        after = after[: comma.end() - 1] + after[comma.end() :]
    else:
        at = uncommented.rindex(",", 0, member.key_start)
        before = before[:at] + before[at + 1 :]
    if before.rstrip(" \t").endswith("\n") and (rest := re.match(r"[ \t]*\r?\n", after)):
        before, after = before.rstrip(" \t"), after[rest.end() :]
    return _without_value(before + after, keys)  # the key may be there twice


def _blanked(text: str, extras: Iterable[re.Pattern[str]] = (_COMMENT, _TRAILING_COMMA)) -> str:
    """Strict JSON of the same length."""
    for extra in extras:
        text = extra.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)
    return text


def _with_value(text: str, keys: list[str], value: Any) -> str:
    strict = _blanked(text)
    unit = match[1] if (match := re.search(r'\n([ \t]+)"', strict)) else "  "
    newline = "\r\n" if "\r\n" in text else "\n"
    opening = strict.index("{")
    for depth, key in enumerate(keys, 1):
        members = _members(strict, opening)
        member = members.get(key)
        if member and depth < len(keys) and member.value is not None:
            if not isinstance(member.value, dict):
                raise ValueError(f"{key} is not an object")
            opening = member.start
            continue
        for inner in reversed(keys[depth:]):
            value = {inner: value}
        margin = newline + unit * depth
        written = json.dumps(value, indent=unit, ensure_ascii=False).replace("\n", margin)
        if member:
            same = member.value == value
            return text if same else text[: member.start] + written + text[member.end :]
        at = max((each.end for each in members.values()), default=opening + 1)
        closing = newline + unit * (depth - 1) if not members and text[at] == "}" else ""
        added = f"{',' * bool(members)}{margin}{json.dumps(key)}: {written}{closing}"
        return text[:at] + added + text[at:]
    return text


def _members(strict: str, opening: int) -> dict[str, _Member]:
    members, at = {}, opening + 1
    while key := _KEY.match(strict, at):
        value, at = json.JSONDecoder().raw_decode(strict, key.end())
        members[json.loads(key[1])] = _Member(value, key.start(1), key.end(), at)
    return members


def with_toml_entry(text: str, section: str, name: str, entry: dict[str, Any]) -> str:
    """Raises ValueError."""
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    try:
        document = tomlkit.parse(text)
        servers = document.setdefault(section, tomlkit.table(is_super_table=True))
        if not isinstance(servers, dict) or not isinstance(servers.get(name, {}), dict):
            raise ValueError(f"{section} is not a table of servers")
        if name in servers:
            servers[name].update({k: v for k, v in entry.items() if servers[name].get(k) != v})
            for key in _stale_keys(servers[name]):
                del servers[name][key]
        else:
            servers[name] = entry
    except TOMLKitError as error:
        raise ValueError(str(error)) from error
    changed = tomlkit.dumps(document)
    return re.sub(r"\r?\n", "\r\n", changed) if "\r\n" in text else changed


def replace_file(path: Path, data: bytes) -> None:
    """A linked file stays linked, and keeps its permissions: it may hold keys."""
    path = Path(os.path.realpath(path))
    with draft(path.parent) as (temporary, stream):
        temporary.chmod(0o600)
        stream.write(data)
        stream.close()
        if path.exists():
            shutil.copymode(path, temporary)
        temporary.replace(path)
