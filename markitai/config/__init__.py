"""Files, .env, presets and arguments become one `Options`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from markitai.config import files, schema
from markitai.config.arguments import apply_arguments
from markitai.config.environment import home_folder, load_variables
from markitai.errors import Caller, MarkitaiError, Notice
from markitai.options import Options


class Loaded(NamedTuple):
    options: Options
    notices: list[Notice]
    path: Path | None  # the configuration file with the last word
    layers: list[tuple[str, Mapping[str, Any]]]  # where settings came from, weakest first


def load_options(
    config: str | Path | None = None,
    overrides: Mapping[str, Any] | None = None,
    arguments: Mapping[str, Any] | None = None,
    caller: Caller = "python",
) -> Loaded:
    """`overrides` has the shape of a configuration file; `arguments` are a call's options."""
    home = home_folder()
    warnings: list[str] = []
    options = Options(caller=caller, home=home, env=load_variables(home, warnings))
    layers, path = _file_layers(config or options.variable("MARKITAI_CONFIG"), home, warnings)
    if (options.variable("MARKITAI_PURE") or "").lower() in ("1", "true", "yes", "on"):
        layers.append(("MARKITAI_PURE", {"llm": {"pure": True}}))
    if overrides:
        layers.append(("--config-json", overrides))
    for origin, settings in layers:
        try:
            options = _applied(options, settings, warnings)
        except MarkitaiError as error:
            message = f"{error.message.removesuffix('.')} (in {origin})."
            raise MarkitaiError(error.code, message, error.hint) from None
    options, given = apply_arguments(options, arguments or {})
    layers.append(("an argument", schema.nest(dict.fromkeys(given))))
    notices = [_notice(warning) for warning in dict.fromkeys(warnings)]
    if (options.image.alt_enabled or options.image.desc_enabled) and not options.llm.enabled:
        notices.append(
            Notice("needs_llm", "alt and desc do nothing without llm", hint="Add `llm: true`.")
        )
    if options.llm.pure and options.output.profile == "okf":
        notices.append(Notice("configuration", "Without frontmatter, output is not valid OKF"))
    return Loaded(options._replace(config_file=path), notices, path, layers)


def _file_layers(
    named: str | Path | None, home: Path, warnings: list[str]
) -> tuple[list[tuple[str, Mapping[str, Any]]], Path | None]:
    if named:
        path = Path(named).expanduser().absolute()
        return [(str(path), files.read_settings(path))], path
    layers: list[tuple[str, Mapping[str, Any]]] = []
    found = None
    if os.path.isfile(path := home / "config.json"):
        layers.append((str(path), files.read_settings(path)))
        found = path
    if os.path.isfile(files.LOCAL_NAME):
        found = Path(files.LOCAL_NAME).absolute()
        settings = files.read_settings(found)
        looks, ignored = files.only_looks(settings)
        if ignored:
            _applied(Options(), settings, warnings)  # a misspelt key is among the ignored
            warnings.append(
                f"./{files.LOCAL_NAME} may only set how output looks, so these are ignored: "
                f"{', '.join(ignored)}. Move them to the home configuration, or pass -c."
            )
        layers.append((str(found), looks))
    return layers, found


def _applied(options: Options, settings: Mapping[str, Any], warnings: list[str]) -> Options:
    unknown: list[str] = []
    options = schema.apply(options, settings, unknown)
    meant = {name: schema.likely_meant(name) for name in unknown}
    warnings += (
        f"The setting {name} is unknown and has no effect. Did you mean {known}?"
        for name, known in meant.items()
        if known
    )
    if others := [name for name, known in meant.items() if not known]:
        warnings.append(f"Unknown settings have no effect: {', '.join(others)}")
    return options


def _notice(warning: str) -> Notice:
    message, _, hint = warning.strip().partition(". ")
    return Notice("configuration", message.removesuffix("."), hint=hint)
