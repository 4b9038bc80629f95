"""Where litellm keeps its own ChatGPT and Copilot logins. No other program's tokens are read."""

import json
import os
from pathlib import Path

# The name on the command line, and litellm's name for the provider.
SUBSCRIPTIONS = {"chatgpt": "chatgpt", "copilot": "github_copilot"}
_FILES = {
    "chatgpt": ("CHATGPT_AUTH_FILE", "auth.json"),
    "github_copilot": ("GITHUB_COPILOT_ACCESS_TOKEN_FILE", "access-token"),
}


def login_file(provider: str) -> Path:
    # litellm reads these from the process alone, so a .env file must not count here.
    folder = os.environ.get(f"{provider.upper()}_TOKEN_DIR", f"~/.config/litellm/{provider}")
    return Path(folder, os.environ.get(*_FILES[provider])).expanduser()


def is_signed_in(provider: str) -> bool:
    try:
        saved = login_file(provider).read_bytes()
        if provider != "chatgpt":
            return bool(saved.strip())
        record = json.loads(saved)
    except OSError, ValueError:
        return False
    # An abandoned login leaves a record with no token.
    return isinstance(record, dict) and any(map(record.get, ("access_token", "refresh_token")))
