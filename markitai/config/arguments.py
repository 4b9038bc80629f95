"""The arguments of one call, which MCP, the CLI and Python all name alike."""

from collections.abc import Mapping
from typing import Any

from markitai.config.schema import apply, nest
from markitai.context import parse_pages
from markitai.errors import MarkitaiError, nearest
from markitai.options import Options

SETTING_OF = {
    "llm": "llm.enabled",
    "ocr": "ocr.enabled",
    "screenshot": "screenshot.enabled",
    "alt": "image.alt_enabled",
    "desc": "image.desc_enabled",
    "profile": "output.profile",
    "ocr_lang": "ocr.lang",
    "strategy": "fetch.strategy",
    "refresh": "cache.no_cache",
    "page_markers": "output.page_markers",
    "text_only": "output.text_only",
    "format": "output.format",
    "on_conflict": "output.on_conflict",
    "pure": "llm.pure",
    "keep_base": "llm.keep_base",
    "compress": "image.compress",
    "screenshot_only": "screenshot.screenshot_only",
    "no_cache_for": "cache.no_cache_patterns",
    "llm_concurrency": "llm.concurrency",
    "concurrency": "batch.concurrency",
    "url_concurrency": "batch.url_concurrency",
    "max_depth": "batch.scan_max_depth",
    "max_files": "batch.scan_max_files",
}
CALL_ONLY = ("pages", "sheets", "password", "encoding", "accurate", "whole_page")
ARGUMENTS = (*SETTING_OF, *CALL_ONLY, "preset")

_SWITCHES = ("llm", "ocr", "alt", "desc", "screenshot")
_PRESETS: dict[str, Mapping[str, bool]] = {
    "minimal": {},
    "standard": {"llm": True, "alt": True, "desc": True},
    "rich": {"llm": True, "alt": True, "desc": True, "screenshot": True},
}


def apply_arguments(options: Options, arguments: Mapping[str, Any]) -> tuple[Options, list[str]]:
    """The options with these arguments, of which None means unset; and the settings they set."""
    given = {name: value for name, value in arguments.items() if value is not None}
    for name in given.keys() - ARGUMENTS:
        hint = nearest(name, ARGUMENTS) or f"The options are {', '.join(ARGUMENTS)}."
        raise MarkitaiError("INVALID_ARGUMENT", f"There is no option {name}.", hint)
    if "preset" in given:
        given = _preset(given.pop("preset"), options) | given
    settings = {SETTING_OF[name]: value for name, value in given.items() if name in SETTING_OF}
    options = apply(options, nest(settings), [])
    if isinstance(given.get("sheets"), str):
        given["sheets"] = [given["sheets"]]
    if "pages" in given:
        given["pages"] = str(given["pages"])
        _check_pages(given["pages"])
    if "encoding" in given:
        _check_encoding(given["encoding"])
    options = options._replace(**{name: given[name] for name in CALL_ONLY if name in given})
    if options.screenshot.screenshot_only:
        options = options._replace(screenshot=options.screenshot._replace(enabled=True))
    return options, list(settings)


def _preset(name: str, options: Options) -> dict[str, Any]:
    presets = _PRESETS | {key.lower(): value for key, value in options.presets.items()}
    if name.lower() not in presets:
        raise MarkitaiError(
            "INVALID_ARGUMENT",
            f'There is no preset "{name}".',
            f"The presets are {', '.join(presets)}.",
        )
    return {switch: presets[name.lower()].get(switch, False) for switch in _SWITCHES}


def _check_pages(spec: str) -> None:
    if spec:
        parse_pages(spec, None)


def _check_encoding(name: str) -> None:
    try:
        b"a".decode(name, errors="replace")
    except LookupError, ValueError:
        raise MarkitaiError(
            "INVALID_ARGUMENT", f'"{name}" is not an encoding.', "Name one like `encoding: cp1251`."
        ) from None
