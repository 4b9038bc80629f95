"""`markitai mcp` and `markitai-mcp`."""

import gc
import os
from argparse import ArgumentParser

from markitai.cli.flags import load, new_parser
from markitai.config.files import parse_settings
from markitai.version import __version__


def build_parser() -> ArgumentParser:
    parser = new_parser("mcp", "Run the MCP server, on stdio unless --http is given.")
    add = parser.add_argument
    add(
        "--root",
        action="append",
        default=[],
        metavar="DIR",
        help="read and write only here; repeatable",
    )
    add("--http", action="store_true", help="serve Streamable HTTP; clients need a bearer token")
    add("--host", default="127.0.0.1", help="with --http: the address to listen on")
    add("--port", type=int, default=8765, help="with --http (default 8765; 0 picks a free one)")
    add(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="with --http: a further Host and Origin",
    )
    add("--allow-private-urls", action="store_true", help="with --http: let clients fetch them")
    add("-V", "--version", action="version", version=f"markitai {__version__}")
    return parser


def main(argv: list[str]) -> int:
    parser = build_parser()
    flags = parser.parse_args(argv)
    if flags.config or flags.config_json:
        load(parser, flags)  # a broken home configuration is instead reported by each call
    roots = [os.path.abspath(os.path.expanduser(root)) for root in flags.root]
    for root in roots:
        if not os.path.isdir(root):
            parser.error(f"--root {root} is not a folder")
    overrides = parse_settings(flags.config_json or "", "--config-json")
    if flags.allow_private_urls:
        overrides.setdefault("security", {})["allow_private_urls"] = True

    from markitai.server import stdio
    from markitai.server.service import Settings

    gc.freeze()
    gc.enable()
    settings = Settings(flags.config, overrides, roots)
    if flags.http:
        from markitai.server import http

        http.serve(settings, flags.host, flags.port, flags.allow_host)
    else:
        stdio.serve(settings)
    return 0
