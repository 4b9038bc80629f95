"""Explain how a source would be converted, and why it last failed, without converting it."""

from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from markitai import history
from markitai.config import Loaded, schema
from markitai.config.secrets import masked
from markitai.context import Context
from markitai.errors import MarkitaiError
from markitai.job import Job
from markitai.library.budget import Reply, as_json
from markitai.library.listing import described
from markitai.options import Options
from markitai.source import Source
from markitai.sources.local import check_file
from markitai.version import __version__

_ATTEMPTS_SHOWN = 5
_LONGEST_VALUE = 1000
_ALWAYS_SHOWN = (
    "llm.enabled",
    "ocr.enabled",
    "ocr.lang",
    "screenshot.enabled",
    "output.profile",
    "fetch.strategy",
    "cache.enabled",
)
# A confined server does not show the owner's paths, hosts or models.
_OWNERS_OWN = (
    "output.dir",
    "ocr.model_",
    "cache.global_dir",
    "cache.no_cache_patterns",
    "llm.model_list",
    "llm.router_settings.fallbacks",
    "fetch.domain_profiles",
    "fetch.playwright",
    "security.roots",
)


def attempts_at(source: Source | None, options: Options) -> list[history.Entry]:
    label = source and Job(source, options, None).label
    return list(islice(history.latest(options, label), _ATTEMPTS_SHOWN))


def diagnose(source: Source | None, loaded: Loaded, attempts: list[history.Entry]) -> Reply:
    options = loaded.options
    reply: Reply = {"version": __version__}
    problem = None
    warnings = [] if options.security.roots else [notice.text() for notice in loaded.notices]
    if source:
        reply["source"] = Job(source, options, None).label
        try:
            reply |= _inspect(source, options, warnings)
        except MarkitaiError as error:
            problem = error
    missing = _missing(options)
    reply |= {
        "settings": _settings(loaded),
        "missing": [
            {"name": name, "needed_for": use, "hint": error.hint}
            for name, (use, error) in missing.items()
        ],
        "recent_attempts": [
            {"source": entry["source"], "status": "error" if "code" in entry else "ok"}
            | described(entry)
            for entry in attempts
        ],
    }
    if not problem and attempts and "code" in attempts[0]:
        problem = MarkitaiError(attempts[0]["code"], attempts[0]["error"], attempts[0]["hint"])
    if not problem and options.llm.enabled and "model" in missing:
        problem = missing["model"][1]
    if not problem and reply.get("format") == "image" and not _reads_pictures(options):
        problem = MarkitaiError("NEEDS_OCR", "A picture has no text to copy.", "Pass `ocr: true`.")
    if not problem and reply.get("format") == "encrypted" and not (options.password or attempts):
        problem = MarkitaiError("PASSWORD_REQUIRED", "It is encrypted.", "Pass `password: ...`.")
    return reply | ({"warnings": warnings} if warnings else {}) | verdict(problem)


def verdict(problem: MarkitaiError | None) -> Reply:
    if not problem:
        return {}
    return {"likely_cause": f"{problem.code}: {problem.message}", "next_action": problem.hint}


def _reads_pictures(options: Options) -> bool:
    return options.ocr.enabled or options.llm.enabled


def _inspect(source: Source, options: Options, warnings: list[str]) -> Reply:
    if not source.path:
        return {"format": "url"}  # finding out more would mean fetching it
    from markitai.sources.detect import detect

    if not (size := check_file(source.path, options)):
        raise MarkitaiError("DAMAGED", f"{source.path} is empty.", "Get a whole copy.")
    context = Context(options, Path(), Path())
    found = detect(source, context).format
    warnings += (notice.text() for notice in context.notices)
    return {"format": found, "bytes": size}


def _settings(loaded: Loaded) -> Reply:
    """The main switches, and whatever is not a default."""
    confined = bool(loaded.options.security.roots)
    defaults = dict(schema.flatten(Options()))
    settings = {}
    for name, value in schema.flatten(loaded.options):
        origins = [origin for origin, layer in loaded.layers if _sets(layer, name.split("."))]
        if not (origins or name in _ALWAYS_SHOWN or value != defaults[name]):
            continue
        origin = origins[-1] if origins else "default" if value == defaults[name] else "the server"
        if origin == "an argument" and loaded.options.caller == "mcp":
            origin = "session"
        if confined and Path(origin).is_absolute():
            origin = "the configuration file"
        shown = masked(value, name.rpartition(".")[2])
        if (confined and name.startswith(_OWNERS_OWN)) or len(as_json(shown)) > _LONGEST_VALUE:
            shown = "(set)"
        settings[name] = {"value": shown, "from": origin}
    return settings


def _sets(layer: Any, steps: list[str]) -> bool:
    if not steps:
        return True
    return isinstance(layer, Mapping) and steps[0] in layer and _sets(layer[steps[0]], steps[1:])


def _missing(options: Options) -> dict[str, tuple[str, MarkitaiError]]:
    from markitai.passes.libreoffice import find_libreoffice, install_command
    from markitai.passes.llm.models import resolve_models
    from markitai.sources.browser import find_browser

    def absent(name: str, hint: str) -> MarkitaiError:
        return MarkitaiError("MISSING_COMPONENT", f"{name} was not found.", hint)

    missing = {}
    if not find_libreoffice():
        use = "page images of Office files"
        missing["libreoffice"] = use, absent("LibreOffice", install_command())
    try:
        if not find_browser(options):
            raise absent("A browser", "Run markitai doctor --fix.")
    except MarkitaiError as error:
        missing["browser"] = "web pages that need scripts", error
    try:
        resolve_models(options)
    except MarkitaiError as error:
        missing["model"] = "llm, alt and desc", error
    return missing
