"""`markitai config`."""

import json
import os
import re
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from markitai.cli.console import say
from markitai.cli.flags import load, new_parser
from markitai.config import files, schema
from markitai.config.environment import home_folder, load_variables
from markitai.config.secrets import masked
from markitai.errors import MarkitaiError
from markitai.options import Options

_OPERANDS = {"list": (0,), "get": (1,), "set": (2,), "path": (0,), "validate": (0, 1)}


def build_parser() -> ArgumentParser:
    parser = new_parser(
        "config",
        "Show, change or check the settings.",
        "examples:\n  markitai config list -f table\n  markitai config get ocr.lang\n"
        "  markitai config set output.on_conflict overwrite\n  markitai config validate",
    )
    add = parser.add_argument
    add("action", choices=_OPERANDS)
    add("operands", nargs="*", metavar="KEY [VALUE]", help="a dotted key; for validate, a file")
    add(
        "-f",
        "--format",
        dest="shown_as",
        choices=("json", "yaml", "table"),
        default="json",
        help="for list",
    )
    add("--show-secrets", action="store_true", help="do not mask keys, cookies and headers")
    return parser


def main(argv: list[str]) -> int:
    parser = build_parser()
    flags = parser.parse_intermixed_args(argv)
    if len(flags.operands) not in _OPERANDS[flags.action]:
        parser.error(f"{flags.action} takes {_OPERANDS[flags.action][-1]} argument(s)")
    if flags.action == "path":
        print(_file_in_force(flags))
    elif flags.action == "set":
        _set(flags, *flags.operands)
    elif flags.action == "validate":
        flags.config = flags.operands[0] if flags.operands else flags.config
        loaded = load(parser, flags)
        verdict = "has warnings" if loaded.notices else "is valid"
        print(f"{loaded.path} {verdict}." if loaded.path else "No file: the defaults apply.")
    else:
        settings = dict(schema.flatten(load(parser, flags).options))
        if not flags.show_secrets:
            settings = {
                key: masked(value, key.rpartition(".")[2]) for key, value in settings.items()
            }
        print(
            _get(settings, *flags.operands) if flags.operands else _list(settings, flags.shown_as)
        )
    return 0


def _file_in_force(flags: Namespace) -> Path:
    home = home_folder()
    named = flags.config or Options(env=load_variables(home, [])).variable("MARKITAI_CONFIG")
    if named or os.path.isfile(files.LOCAL_NAME):
        return Path(named or files.LOCAL_NAME).expanduser().absolute()
    return home / "config.json"


def _list(settings: dict[str, Any], shown_as: str) -> str:
    if shown_as == "table":
        width = max(map(len, settings))
        return "\n".join(f"{key:<{width}}  {json.dumps(value)}" for key, value in settings.items())
    if shown_as == "yaml":
        import yaml

        return yaml.safe_dump(schema.nest(settings), allow_unicode=True, sort_keys=False).rstrip()
    return json.dumps(schema.nest(settings), indent=2, ensure_ascii=False)


def _steps(key: str) -> list[Any]:
    return [int(step) if step.isdecimal() else step for step in re.findall(r"[^.\[\]]+", key)]


def _get(settings: dict[str, Any], key: str) -> str:
    value: Any = schema.nest(settings)
    try:
        for step in _steps(key):
            value = value[step]
    except LookupError, TypeError:
        raise _unknown(key) from None
    return value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)


def _set(flags: Namespace, key: str, text: str) -> None:
    path = _file_in_force(flags)
    if not flags.config and path.name == files.LOCAL_NAME:
        section, _, rest = key.partition(".")
        if files.only_looks({section: {rest.partition(".")[0]: None}})[1]:
            path = home_folder() / "config.json"  # the local file could not make it count
    try:
        spelt = {"yes": "true", "on": "true", "no": "false", "off": "false", "none": "null"}
        lowered = text.lower()
        value = json.loads(lowered if lowered in ("true", "false") else spelt.get(lowered, text))
        settings = _with_value(path, key, value)
    except ValueError, MarkitaiError:
        settings = _with_value(path, key, text)
    files.write_settings(path, settings)
    say(f"Set {key} in {path}")


def _with_value(path: Path, key: str, value: Any) -> dict[str, Any]:
    settings = files.read_settings(path) if os.path.exists(path) else {}
    *parents, last = _steps(key) or [key]
    branch: Any = settings
    try:
        for step in parents:
            branch = branch[step] if isinstance(step, int) else branch.setdefault(step, {})
        branch[last] = value
    except LookupError, TypeError, AttributeError:
        raise _unknown(key) from None
    unknown: list[str] = []
    schema.apply(Options(), {(top := _steps(key)[0]): settings[top]}, unknown)
    if any(f"{key}.".startswith(f"{name}.") for name in unknown):
        raise _unknown(key)
    return settings


def _unknown(key: str) -> MarkitaiError:
    meant = schema.likely_meant(key)
    hint = f"Did you mean {meant}?" if meant else "`markitai config list` shows them all."
    return MarkitaiError("INVALID_ARGUMENT", f"There is no setting {key}.", hint)
