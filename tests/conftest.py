import os
import shutil
import signal

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A private home and working folder, and none of the developer's keys or proxies."""
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        upper = name.upper()
        if upper.endswith(("_API_KEY", "_API_BASE", "_BASE_URL", "_PROXY")) or upper == "MODEL":
            monkeypatch.delenv(name)
    for name in ("MARKITAI_CONFIG", "MARKITAI_PURE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("MARKITAI_HOME", str(folder))
    monkeypatch.setenv("CHATGPT_TOKEN_DIR", str(folder / "chatgpt"))
    monkeypatch.setenv("GITHUB_COPILOT_TOKEN_DIR", str(folder / "copilot"))
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))
    return folder


@pytest.fixture
def anyio_backend():
    return "asyncio"


def require(name, *commands):
    found = next(filter(None, map(shutil.which, commands)), None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return found


@pytest.fixture(scope="session")
def chromium():
    return require("Chromium", "chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="session")
def libreoffice():
    return require("LibreOffice", "soffice", "libreoffice")
