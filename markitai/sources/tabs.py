"""Browser tabs that are used once, each with its own context and gate."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from playwright.async_api import Browser, Error, Page

from markitai.options import Options
from markitai.sources.gate import Gate

_PAGE_SCRIPT = Path(__file__).with_name("page.js")


class Tab(NamedTuple):
    page: Page
    gate: Gate


class _Look(NamedTuple):
    """What cannot be changed once a context exists."""

    user_agent: str | None
    width: int
    height: int


class Tabs:
    """Opening a tab takes as long as loading a page, so the next one is opened ahead of need."""

    def __init__(self, chromium: Browser) -> None:
        self.chromium = chromium
        self._spare: tuple[_Look, asyncio.Task[Tab]] | None = None
        self._closing: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def fresh(self, options: Options) -> AsyncIterator[Tab]:
        view = options.screenshot
        look = _Look(options.fetch.playwright.user_agent, view.viewport_width, view.viewport_height)
        if self._spare and self._spare[0] == look:
            opening, self._spare = self._spare[1], None
        else:
            opening = asyncio.create_task(self._open(look))
        try:
            tab = await asyncio.shield(opening)
            tab.gate.admit_by(options)
            yield tab
        finally:
            self._discard(opening)
            self._spare = self._spare or (look, asyncio.create_task(self._open(look)))

    async def aclose(self) -> None:
        """Call once the browser has closed, which ends whatever was under way."""
        if self._spare:
            self._discard(self._spare[1])
        await asyncio.gather(*self._closing)

    async def _open(self, look: _Look) -> Tab:
        gate = await Gate().open()
        try:
            context = await self.chromium.new_context(
                proxy={"server": gate.url},
                viewport={"width": look.width, "height": look.height},
                user_agent=look.user_agent,
                accept_downloads=False,
            )
            await context.add_init_script(path=_PAGE_SCRIPT)
            return Tab(await context.new_page(), gate)
        except BaseException:
            gate.close()
            raise

    def _discard(self, opening: asyncio.Task[Tab]) -> None:
        async def close() -> None:
            with suppress(Error):
                page, gate = await opening
                gate.close()
                await page.context.close()

        task = asyncio.create_task(close())
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)
