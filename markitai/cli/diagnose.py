"""`markitai diagnose`."""

import json
from argparse import ArgumentParser

from markitai.cli.flags import add_reading_flags, load, new_parser
from markitai.errors import MarkitaiError, respell
from markitai.library import diagnosis
from markitai.library.budget import Reply
from markitai.source import locate


def build_parser() -> ArgumentParser:
    parser = new_parser(
        "diagnose",
        "Without converting: a source's format, the settings in force, missing parts, recent\n"
        "attempts and, after a failure, its likely cause.",
    )
    parser.add_argument("source", nargs="?", help="a path or URL")
    parser.add_argument("--json", action="store_true", help="print what the MCP tool would return")
    add_reading_flags(parser)
    return parser


def main(argv: list[str]) -> int:
    parser = build_parser()
    flags = parser.parse_args(argv)
    source = locate(flags.source) if flags.source else None
    try:
        loaded = load(parser, flags, report=False)
    except MarkitaiError as error:
        reply = diagnosis.verdict(error)
    else:
        security = loaded.options.security._replace(roots=())  # they confine only the server
        loaded = loaded._replace(options=loaded.options._replace(security=security))
        reply = diagnosis.diagnose(source, loaded, diagnosis.attempts_at(source, loaded.options))
    if "next_action" in reply:
        reply["next_action"] = respell(reply["next_action"], "cli")
    print(json.dumps(reply, ensure_ascii=False, indent=2) if flags.json else _as_text(reply))
    return 0


def _as_text(reply: Reply) -> str:
    lines = [f"{key}: {reply[key]}" for key in ("source", "format", "bytes") if key in reply]
    groups = {
        "settings": [
            f"{name} = {json.dumps(each['value'], ensure_ascii=False)}  ({each['from']})"
            for name, each in reply.get("settings", {}).items()
        ],
        "missing": [
            f"{each['name']}, for {each['needed_for']}: {respell(each['hint'], 'cli')}"
            for each in reply.get("missing", ())
        ],
        "recent attempts": [
            f"{each['time']}  {each.get('code', 'ok')}  {each['source']}"
            for each in reply.get("recent_attempts", ())
        ],
        "warnings": [respell(warning, "cli") for warning in reply.get("warnings", ())],
    }
    lines += ["\n  ".join([f"{name}:", *group]) for name, group in groups.items() if group]
    if "likely_cause" in reply:
        lines += [f"likely cause: {reply['likely_cause']}", f"next action: {reply['next_action']}"]
    return "\n".join(lines)
