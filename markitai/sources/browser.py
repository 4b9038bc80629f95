"""One Chromium for the process: found, started on demand and closed when idle."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from markitai.errors import MarkitaiError
from markitai.options import Options

if TYPE_CHECKING:
    from playwright.async_api import Browser as Chromium
    from playwright.async_api import Playwright

    from markitai.sources.tabs import Tabs

IDLE_SECONDS = 60.0
_PAGES_AT_ONCE = 6
_COMMANDS = (
    *("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"),
    *("google-chrome-stable", "chrome", "microsoft-edge", "microsoft-edge-stable", "msedge"),
)
_ARGUMENTS = [
    # Pages connect through their own gate on loopback. Nothing else can even find a host.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-gpu",
]
_INSTALL_HINT = "Run `markitai doctor --fix`, or set MARKITAI_BROWSER_EXECUTABLE to Chrome or Edge."


def find_browser(options: Options) -> Path | None:
    if chosen := options.variable("MARKITAI_BROWSER_EXECUTABLE"):
        found = shutil.which(os.path.expanduser(chosen))
        return Path(found) if found else None
    return next((path for path in _usual_places() if path.is_file()), None)


def _usual_places() -> Iterator[Path]:
    yield from (Path(found) for command in _COMMANDS if (found := shutil.which(command)))
    home = Path.home()
    for folder in (Path("/Applications"), home / "Applications"):
        for name in ("Google Chrome", "Chromium", "Microsoft Edge"):
            yield folder / f"{name}.app/Contents/MacOS/{name}"
    for variable in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"):
        if programs := os.environ.get(variable):
            yield Path(programs, "Google/Chrome/Application/chrome.exe")
            yield Path(programs, "Microsoft/Edge/Application/msedge.exe")
    yield from (Path("/opt/google/chrome/chrome"), Path("/opt/microsoft/msedge/msedge"))
    caches = (
        os.environ.get("XDG_CACHE_HOME") or home / ".cache",
        home / "Library/Caches",
        os.environ.get("LOCALAPPDATA") or home,
    )
    chosen = os.environ.get("PLAYWRIGHT_BROWSERS_PATH")
    for store in [Path(chosen)] if chosen else [Path(cache, "ms-playwright") for cache in caches]:
        installed = sorted(store.glob("chromium*/*/*"), reverse=True)
        yield from (
            p for p in installed if re.fullmatch(r"(chrome|.*headless.shell)(\.exe)?", p.name)
        )


def install_browser() -> None:
    """Download Playwright's build of Chromium."""
    command = [sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        reason = next(
            iter(re.findall(r"Error: (.+)", done.stdout + done.stderr)), "no reason given"
        )
        raise MarkitaiError(
            "MISSING_COMPONENT",
            f"Chromium could not be downloaded: {reason.rstrip('.')}.",
            "Install Chromium, Chrome or Edge with your system's package manager.",
        )


class Browser:
    def __init__(self) -> None:
        self._driver: Playwright | None = None
        self._tabs: Tabs | None = None
        self._changing = asyncio.Lock()
        self._pages = asyncio.Semaphore(_PAGES_AT_ONCE)
        self._leases = 0
        self._idle_timer: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def lease(self, options: Options) -> AsyncIterator[Tabs]:
        self._leases += 1
        try:
            async with self._pages:
                # Shielded, as a start that is cancelled halfway would leave processes behind.
                yield await asyncio.shield(self._running(options))
        finally:
            self._leases -= 1
            if self._idle_timer:
                self._idle_timer.cancel()
            self._idle_timer = asyncio.create_task(self._close_when_idle())

    async def aclose(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        await self._stop()

    async def _running(self, options: Options) -> Tabs:
        from markitai.sources.tabs import Tabs

        async with self._changing:
            if self._tabs and not self._tabs.chromium.is_connected():
                await self._tabs.aclose()
                self._tabs = None
            self._tabs = self._tabs or Tabs(await self._launch(options))
            return self._tabs

    async def _launch(self, options: Options) -> Chromium:
        program = find_browser(options)
        if program is None:
            chosen = options.variable("MARKITAI_BROWSER_EXECUTABLE")
            where = f" at {chosen} (MARKITAI_BROWSER_EXECUTABLE)" if chosen else ""
            raise MarkitaiError("MISSING_COMPONENT", f"No browser was found{where}.", _INSTALL_HINT)
        from playwright.async_api import Error, async_playwright

        self._driver = self._driver or await async_playwright().start()
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium has no sandbox for root
        try:
            return await self._driver.chromium.launch(
                executable_path=program,
                args=_ARGUMENTS,
                chromium_sandbox=not is_root,
                timeout=30_000,
            )
        except Error as error:
            reason = error.message.splitlines()[0].rpartition("launch: ")[2].rstrip(".")
            if "sandboxing failed" in error.message or "No usable sandbox" in error.message:
                reason = "this system does not let it set up its sandbox"
            message = f"The browser {program} did not start: {reason}."
            raise MarkitaiError("MISSING_COMPONENT", message, _INSTALL_HINT) from error

    async def _close_when_idle(self) -> None:
        await asyncio.sleep(IDLE_SECONDS)
        if not self._leases:
            await asyncio.shield(self._stop())

    async def _stop(self) -> None:
        async with self._changing:
            tabs, driver = self._tabs, self._driver
            self._tabs = self._driver = None
            if driver:
                from playwright.async_api import Error

                if tabs:
                    with suppress(Error):
                        await tabs.chromium.close()
                    await tabs.aclose()
                await driver.stop()
