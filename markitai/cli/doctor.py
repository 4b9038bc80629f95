"""`markitai doctor`: what works on this machine, and how to get the rest."""

import json
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from markitai.cli.flags import load, new_parser
from markitai.context import Context
from markitai.errors import MarkitaiError, respell
from markitai.options import Options


class Finding(NamedTuple):
    status: Literal["ok", "warning", "missing"]
    message: str
    install_hint: str = ""
    needed: bool = False  # the configuration asks for it


class Part(NamedTuple):
    name: str
    description: str
    check: Callable[[Options, bool], Finding]  # told whether to install what it can


def build_parser() -> ArgumentParser:
    parser = new_parser(
        "doctor", "Check the optional parts, and say how to install what is missing."
    )
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")
    parser.add_argument("--fix", action="store_true", help="download the browser and OCR models")
    parser.add_argument("--ocr-lang", metavar="LANG", help="check or fetch this recogniser")
    return parser


def main(argv: list[str]) -> int:
    parser = build_parser()
    flags = parser.parse_args(argv)
    options = load(parser, flags).options
    findings = {key: part.check(options, flags.fix) for key, part in _PARTS.items()}
    if flags.json:
        print(json.dumps({key: _as_json(_PARTS[key], findings[key]) for key in findings}, indent=2))
    else:
        for key, finding in findings.items():
            print(_as_text(_PARTS[key], finding))
    return int(any(each.needed and each.status == "missing" for each in findings.values()))


def _as_json(part: Part, finding: Finding) -> dict[str, str]:
    return {
        "name": part.name,
        "description": part.description,
        "status": finding.status,
        "message": finding.message,
        "install_hint": finding.install_hint,
    }


def _as_text(part: Part, finding: Finding) -> str:
    lines = [f"{finding.status:8} {part.name}: {part.description}", finding.message]
    if finding.needed and finding.status == "missing":
        lines.append("Your configuration needs it.")
    return f"\n{'':9}".join(filter(None, [*lines, finding.install_hint]))


def _missing(error: MarkitaiError, *, needed: bool) -> Finding:
    return Finding("missing", error.message, respell(error.hint, "cli"), needed)


def _check_browser(options: Options, fix: bool) -> Finding:
    from markitai.sources.browser import find_browser, install_browser

    needed = options.fetch.strategy == "playwright"
    try:
        if fix and not find_browser(options):
            install_browser()
        found = find_browser(options)
    except MarkitaiError as error:
        return _missing(error, needed=needed)
    if found:
        return Finding("ok", str(found))
    return Finding("missing", "No Chromium, Chrome or Edge found.", "markitai doctor --fix", needed)


def _check_libreoffice(options: Options, fix: bool) -> Finding:
    from markitai.passes.libreoffice import find_libreoffice, install_command

    if found := find_libreoffice():
        return Finding("ok", str(found))
    return Finding("missing", "Not found. Office files convert without it.", install_command())


def _check_ocr(options: Options, fix: bool) -> Finding:
    from markitai.ocr import model_files
    from markitai.ocr.languages import BUILT_IN, script_of

    needed = options.ocr.enabled
    try:
        from markitai.ocr.engine import load_recognizer
        from markitai.ocr.fast import FastRecognizer
        from markitai.ocr.networks import detector

        script = script_of(options.ocr.lang)
        needed |= script != BUILT_IN
        if not (fix or options.ocr.model_dir or model_files.find_recognizer(script, options)):
            message = f'The recogniser for "{options.ocr.lang}" will be downloaded on first use.'
            return Finding("warning", message, "markitai doctor --fix")
        detector()
        recognizer = load_recognizer(Context(options, Path(), Path()))
    except ImportError as error:
        return Finding(
            "missing", f"It cannot be loaded: {error}.", "Install markitai again.", needed
        )
    except MarkitaiError as error:
        return _missing(error, needed=needed)
    if script != BUILT_IN:
        return Finding("ok", str(model_files.find_recognizer(script, options)))
    is_fast = isinstance(recognizer, FastRecognizer)
    form = "8-bit" if is_fast else "full precision, as 8-bit is inexact on this CPU"
    return Finding("ok", f"Latin, Chinese and Japanese, offline ({form}).")


def _check_model(options: Options, fix: bool) -> Finding:
    from markitai.passes.llm.models import resolve_models

    try:
        models = resolve_models(options)
    except MarkitaiError as error:
        return _missing(error, needed=options.llm.enabled)
    return Finding("ok", ", ".join(dict.fromkeys(each.model for each in models)))


def _check_vision(options: Options, fix: bool) -> Finding:
    from markitai.passes.llm.models import resolve_models

    needed = options.llm.enabled and (options.image.alt_enabled or options.image.desc_enabled)
    try:
        seeing = [each.model for each in resolve_models(options) if each.supports_vision]
    except MarkitaiError:
        seeing = []
    if seeing:
        return Finding("ok", ", ".join(dict.fromkeys(seeing)))
    hint = "Set MODEL to a vision model, or set model_info.supports_vision in llm.model_list."
    return Finding("missing" if needed else "warning", "No model takes pictures.", hint, needed)


_PARTS = {
    "playwright": Part("Browser", "web pages that need scripts", _check_browser),
    "libreoffice": Part("LibreOffice", "page images of Office files", _check_libreoffice),
    "rapidocr": Part("OCR", "scans and pictures", _check_ocr),
    "llm-api": Part("Language model", "enhancement with --llm", _check_model),
    "vision-model": Part("Vision model", "describing pictures and pages", _check_vision),
}
