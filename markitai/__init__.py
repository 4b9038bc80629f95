"""Documents, web pages and pictures as Markdown."""

import os

from markitai.version import __version__

TYPE_CHECKING = False  # importing `typing` would keep the command from handling Ctrl-C that long
if TYPE_CHECKING:
    from markitai.api import aconvert, convert
    from markitai.errors import MarkitaiError
    from markitai.result import Result

__all__ = ["MarkitaiError", "Result", "__version__", "aconvert", "convert"]

# ONNX Runtime starts reporting to its makers as it is imported, which several libraries do.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

_HOMES = {"convert": "api", "aconvert": "api", "MarkitaiError": "errors", "Result": "result"}


def __getattr__(name: str) -> object:
    """Load on first use: the command line and the workers import this package too."""
    if name not in _HOMES:
        raise AttributeError(f"module 'markitai' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"markitai.{_HOMES[name]}"), name)
