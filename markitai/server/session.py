"""The tools about the server itself: default options, and why something failed."""

from typing import Any

from markitai.config.secrets import masked
from markitai.errors import MarkitaiError
from markitai.server.convert import COMMON_ARGUMENTS, PART_ARGUMENTS, WEB_ARGUMENTS
from markitai.server.tool import Call, Tool, argument

_DEFAULTS = {
    **COMMON_ARGUMENTS,
    **WEB_ARGUMENTS,
    **{name: PART_ARGUMENTS[name] for name in ("encoding", "whole_page")},
    "max_chars": argument("integer", minimum=1),
}


async def session(call: Call) -> dict[str, Any]:
    service, action = call.service, call.arguments["action"]
    given = call.arguments.get("options", {})
    if (action == "set") != bool(given):
        hint = 'Call it like {"action": "set", "options": {"ocr": true}}.'
        raise MarkitaiError("INVALID_ARGUMENT", "options goes with set, and only with it.", hint)
    if action == "reset":
        service.defaults.clear()
    elif action == "set":
        checked = _SESSION._replace(name="options", arguments=_DEFAULTS, required=()).check(given)
        options = service.load(checked).options  # so that a wrong value fails now, not later
        if checked.get("output_dir"):
            service.path(checked["output_dir"], "output_dir", options)
        kept = {name: value for name, value in service.defaults.items() if name not in given}
        service.defaults = kept | checked
    return {"options": masked(service.defaults)}


async def diagnose(call: Call) -> dict[str, Any]:
    from markitai.library import diagnosis

    service = call.service
    try:
        loaded = service.load({})
    except MarkitaiError as error:
        return diagnosis.verdict(error)
    named = call.arguments.get("source")
    source = service.source(named, "source", loaded.options) if named else None
    attempts = diagnosis.attempts_at(source, loaded.options)  # some only this process knows
    return await service.pipeline.pool.run(diagnosis.diagnose, source, loaded, attempts)


_SESSION = Tool(
    "session",
    "Set defaults",
    "Get or set default options for later calls. A call's own arguments beat them.",
    session,
    {
        "action": argument("string", "reset clears them all", enum=["get", "set", "reset"]),
        "options": argument(
            "object", 'For set: convert options or max_chars, e.g. {"ocr": true}; null unsets'
        ),
    },
    ("action",),
    {"options": "object"},
    stdio_only=True,
)
TOOLS = [
    _SESSION,
    Tool(
        "diagnose",
        "Explain a failure",
        "Without converting: a source's format, the settings in force, missing parts, recent "
        "attempts and, after a failure, the likely cause and next action.",
        diagnose,
        {"source": argument("string", "Absolute path or URL")},
        (),
        {
            "format": "string",
            "settings": "object",
            "missing": "array",
            "recent_attempts": "array",
            "likely_cause": "string",
            "next_action": "string",
        },
        read_only=True,
    ),
]
