"""`markitai install mcp`."""

import os
import shutil
import sys
import sysconfig
from argparse import ArgumentParser
from json import detect_encoding
from pathlib import Path
from typing import Any, NamedTuple

from markitai.cli.client_files import replace_file, with_json_entry, with_toml_entry
from markitai.cli.console import say
from markitai.cli.flags import load, new_parser
from markitai.errors import MarkitaiError

_NAME = "markitai"


class Client(NamedTuple):
    file: Path  # the user's own, for all projects
    section: str
    names_transport: bool


def clients() -> dict[str, Client]:
    home = Path.home()
    if sys.platform == "win32":
        apps = folder_from("APPDATA", home / "AppData" / "Roaming")
    elif sys.platform == "darwin":
        apps = home / "Library" / "Application Support"
    else:
        apps = folder_from("XDG_CONFIG_HOME", home / ".config")
    claude, codex = (
        folder_from("CLAUDE_CONFIG_DIR", home),
        folder_from("CODEX_HOME", home / ".codex"),
    )
    return {
        "claude-code": Client(claude / ".claude.json", "mcpServers", True),
        "claude-desktop": Client(
            apps / "Claude" / "claude_desktop_config.json", "mcpServers", False
        ),
        "cursor": Client(home / ".cursor" / "mcp.json", "mcpServers", False),
        "codex": Client(codex / "config.toml", "mcp_servers", False),
        "vscode": Client(apps / "Code" / "User" / "mcp.json", "servers", True),
    }


def folder_from(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()


def own_command() -> list[str]:
    """Absolute, as clients have a PATH of their own, where another markitai may come first."""
    script = shutil.which(_NAME, path=sysconfig.get_path("scripts"))
    if script and os.path.isabs(script):
        return [script]
    return [sys.executable, "-P", "-m", _NAME]  # -P: not a package of that name in a project


def build_parser() -> ArgumentParser:
    parser = new_parser(
        "install",
        "Register the MCP server with a client, keeping everything else in the client's file.",
        "example:\n  markitai install mcp --client claude-code",
    )
    add = parser.add_argument
    add("what", choices=("mcp",))
    add("--client", required=True, choices=clients())
    add("--root", action="append", default=[], metavar="DIR", help="confine it here; repeatable")
    add("--dry-run", action="store_true", help="show the entry and the file, and change nothing")
    return parser


def main(argv: list[str]) -> int:
    parser = build_parser()
    flags = parser.parse_args(argv)
    command, *arguments = [*own_command(), "mcp"]
    if flags.config or flags.config_json:
        load(parser, flags)
    if flags.config:
        arguments += ["--config", os.path.abspath(os.path.expanduser(flags.config))]
    if flags.config_json:
        arguments += ["--config-json", flags.config_json]
    for root in (os.path.abspath(os.path.expanduser(root)) for root in flags.root):
        if not os.path.isdir(root):
            parser.error(f"--root {root} is not a folder")
        arguments += ["--root", root]
    client = clients()[flags.client]
    entry: dict[str, Any] = {"type": "stdio"} if client.names_transport else {}
    entry |= {"command": command, "args": arguments}
    add_entry = with_toml_entry if client.file.suffix == ".toml" else with_json_entry
    try:
        before = client.file.read_bytes() if client.file.exists() else b""
        encoding = detect_encoding(before)
        after = add_entry(before.decode(encoding), client.section, _NAME, entry).encode(encoding)
    except (OSError, ValueError) as error:
        message = f"{client.file} cannot be read, so it was left as it is: {error}."
        raise MarkitaiError("DAMAGED", message, "Correct that file, then try again.") from None
    if flags.dry_run:  # not the whole file, which may hold keys
        print(f"Would add to {client.file}:\n{add_entry('', client.section, _NAME, entry)}", end="")
    elif after == before:
        say(f"Already registered in {client.file}")
    else:
        replace_file(client.file, after)
        say(f"Registered in {client.file}. Restart {flags.client} to use it.")
    return 0
