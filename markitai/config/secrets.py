"""Settings as they may be shown."""

import re
from typing import Any

from markitai.source import public_url

MASK = "[REDACTED]"
_SECRET_NAME = re.compile(
    r"(?i)key$|secret|token$|password|credential|authorization|cookies|headers"
)


def masked(value: Any, name: str = "") -> Any:
    if value is None or isinstance(value, bool) or (isinstance(value, str) and value[:4] == "env:"):
        return value
    secret = _SECRET_NAME.search(name)
    if isinstance(value, dict):
        return {key: masked(inner, name if secret else key) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [masked(inner, name) for inner in value]
    return MASK if secret else public_url(value) if isinstance(value, str) else value
