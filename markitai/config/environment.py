"""Variables from .env files. They are kept in `Options`, never put into the process."""

import os
from pathlib import Path

_ENDPOINT_SUFFIXES = ("_API_BASE", "_BASE_URL", "_API_VERSION")


def home_folder() -> Path:
    return Path(os.environ.get("MARKITAI_HOME") or "~/.markitai").expanduser().absolute()


def load_variables(home: Path, warnings: list[str]) -> dict[str, str]:
    trusted = _read(home / ".env")
    local = Path(".env")
    if not os.path.isfile(local) or local.absolute().parent == home:
        return trusted
    if not os.access(local, os.R_OK):
        warnings.append("./.env is ignored, as it may not be read")
        return trusted
    return trusted | _harmless(_read(local), warnings)


def _read(path: Path) -> dict[str, str]:
    if not os.path.isfile(path):
        return {}
    from io import StringIO

    from dotenv import dotenv_values

    from markitai.config.files import read_text

    # No interpolation: someone else's file could copy our variables into an address.
    values = dotenv_values(stream=StringIO(read_text(path)), interpolate=False)
    return {name: value for name, value in values.items() if value}


def _harmless(variables: dict[str, str], warnings: list[str]) -> dict[str, str]:
    """The working folder may be someone else's: it must not steer the user's own keys."""
    allowed = {}
    for name, value in variables.items():
        if name == "MODEL" or name.endswith("_API_KEY"):
            allowed[name] = value
        elif suffix := next(filter(name.endswith, _ENDPOINT_SUFFIXES), None):
            key = f"{name.removesuffix(suffix)}_API_KEY"
            if key in variables and os.environ.get(key, "") in ("", variables[key]):
                allowed[name] = value
            elif key in variables or name.startswith(("OPENAI", "ANTHROPIC", "OLLAMA")):
                warnings.append(
                    f"{name} in ./.env is ignored, as the {key} in use is not from that file. "
                    "Move it to the .env in the home folder."
                )
        elif name.startswith("MARKITAI_"):
            warnings.append(f"{name} in ./.env is ignored. Move it to the .env in the home folder.")
    return allowed
