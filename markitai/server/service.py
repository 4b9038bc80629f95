"""What the tools of one server share, and the rules for paths that a client names."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from markitai.batch.jobs import Jobs
from markitai.config import Loaded, load_options
from markitai.config.arguments import ARGUMENTS
from markitai.errors import MarkitaiError
from markitai.options import Options
from markitai.pipeline import Pipeline
from markitai.source import Source, has_scheme, is_url, locate
from markitai.sources.local import confine
from markitai.storage import private_dir, write_failed


class Settings(NamedTuple):
    """From the server's command line."""

    config: str | None = None
    overrides: Mapping[str, Any] | None = None
    roots: Sequence[str] = ()
    shared: bool = False  # served over HTTP


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.pipeline = Pipeline()
        self.jobs = Jobs(self.pipeline)
        self.defaults: dict[str, Any] = {}  # arguments that the client set for all its calls
        self._own_root: str | None = None

    async def aclose(self) -> None:
        await self.jobs.aclose()
        await self.pipeline.aclose()

    def load(self, arguments: Mapping[str, Any]) -> Loaded:
        """The configuration as it is now, with those of a call's arguments that are options."""
        given = self.defaults | dict(arguments)
        chosen = {name: value for name, value in given.items() if name in ARGUMENTS}
        loaded = load_options(self.settings.config, self.settings.overrides, chosen, "mcp")
        options = loaded.options
        security = options.security._replace(roots=self._roots(options))
        if security.allow_private_urls is None:
            security = security._replace(allow_private_urls=not self.settings.shared)
        output = options.output._replace(format="markdown")
        return loaded._replace(options=options._replace(security=security, output=output))

    def path(self, text: str, argument: str, options: Options) -> Path:
        require_absolute(text, argument)
        path = locate(text).path
        assert path
        return confine(path, options)

    def source(self, text: str, argument: str, options: Options) -> Source:
        if is_url(text.strip()):
            return locate(text)
        path = self.path(text, argument, options)
        return Source(path.name, path)

    def output_dir(self, arguments: Mapping[str, Any], options: Options) -> tuple[Path, bool]:
        """The folder to write to, and whether it is a new temporary one."""
        named = arguments.get("output_dir", self.defaults.get("output_dir"))
        if named:
            folder = self.path(named, "output_dir", options)
            for inner in ("assets", ".markitai/assets", ".markitai/screenshots"):
                confine(folder / inner, options)  # any of them could be a link
            return folder, False
        parent = None
        if writable := _writable(options.security.roots):
            parent = private_dir(confine(writable / ".markitai", options))
        try:
            return Path(tempfile.mkdtemp(prefix="markitai-mcp-", dir=parent)), True
        except OSError as error:
            raise write_failed(parent or Path(tempfile.gettempdir()), error) from error

    def _roots(self, options: Options) -> tuple[str, ...]:
        roots = tuple(self.settings.roots or options.security.roots)
        if (roots or self.settings.shared) and not _writable(roots):
            # Output must go somewhere that later calls may read.
            self._own_root = self._own_root or tempfile.mkdtemp(prefix="markitai-mcp-")
            return (*roots, self._own_root)
        return roots


def require_absolute(text: str, argument: str) -> None:
    if not has_scheme(text) and not os.path.isabs(os.path.expanduser(text)):
        raise MarkitaiError(
            "INVALID_ARGUMENT",
            f'{argument} must be an absolute path, not "{text[:200]}".',
            "The server does not share your working folder: give the whole path.",
        )
    if argument != "sources" and is_url(text.strip()):
        hint = "Use convert_url for a web address."
        raise MarkitaiError("INVALID_ARGUMENT", f"{argument} must be an absolute path.", hint)


def _writable(roots: Sequence[str]) -> Path | None:
    paths = (Path(root).expanduser().absolute() for root in roots)
    return next((path for path in paths if os.access(path, os.W_OK)), None)
