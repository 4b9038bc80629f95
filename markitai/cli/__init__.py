"""The command line. Each command's module has `main(argv) -> int`, and is loaded only when used."""

# Only built-in modules load here: Ctrl-C during a slower import must find `main` running.
import atexit
import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import NoReturn

COMMANDS = {
    "search": ("search", "find passages in a file, a folder or all that is stored"),
    "outline": ("outline", "list a document's headings"),
    "read": ("read", "print pages, lines or a section of a document"),
    "diagnose": ("diagnose", "explain how a source would be converted, or why it failed"),
    "mcp": ("mcp", "run the MCP server"),
    "install": ("install", "register the MCP server with a client"),
    "skills": ("skills", "teach a coding agent to use markitai"),
    "cache": ("cache", "show or clear the caches"),
    "config": ("settings", "list, get, set or validate settings"),
    "init": ("init", "write a starting configuration"),
    "doctor": ("doctor", "check the optional parts"),
    "auth": ("auth", "sign in to a model subscription"),
}


def main(argv: Sequence[str] | None = None) -> None:
    gc.disable()  # start-up is all imports, which make no garbage
    try:
        _leave(_run(list(sys.argv[1:] if argv is None else argv)))
    except KeyboardInterrupt:
        _leave(130)


def _run(argv: list[str]) -> int:
    from importlib import import_module

    from markitai.cli.console import fail, prepare_streams
    from markitai.errors import MarkitaiError

    prepare_streams()
    module, arguments = _choose(argv)
    try:
        command = import_module(f"{__name__}.{module}")
        if module != "mcp":  # it has far more to import
            from markitai.context import relax_garbage_collection

            relax_garbage_collection()
        status: int = command.main(arguments)
        sys.stdout.flush()
    except MarkitaiError as error:
        status = fail(error)
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    return status


def _leave(status: int) -> NoReturn:
    """Exit without taking the interpreter apart, which costs a short run several milliseconds."""
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        try:  # noqa: SIM105 - contextlib may be the import that was interrupted
            stream.flush()
        except OSError, ValueError:
            pass
    os._exit(status)


def serve() -> None:
    main(["mcp", *sys.argv[1:]])


def _choose(argv: list[str]) -> tuple[str, list[str]]:
    """The command's module and its arguments. -c and --config-json may come before a command."""
    position = 0
    while argv[position : position + 1] in (["-c"], ["--config"], ["--config-json"]):
        position += 2
    if position < len(argv) and argv[position] in COMMANDS:
        return COMMANDS[argv[position]][0], argv[position + 1 :] + argv[:position]
    return "convert", argv
