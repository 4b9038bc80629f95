"""One conversion's input and destination: small, and picklable for a worker."""

from pathlib import Path
from typing import NamedTuple

from markitai.errors import Notice
from markitai.options import Options
from markitai.source import Source


class Job(NamedTuple):
    source: Source
    options: Options
    folder: Path | None  # None writes no Markdown file
    stem: str | None = None  # the output's name less ".md"; by default from the source
    keep_chars: int | None = None  # how much of the body the result carries; None is all
    assets_dir: Path | None = None  # by default under `folder`; set, pictures link by file://
    url: str | None = None  # the address asked for, without credentials
    notices: tuple[Notice, ...] = ()  # from before reading
    screenshot: bytes | None = None  # of a web page
    scratch: Path | None = None  # a name for a folder that the sender removes

    @property
    def label(self) -> str:
        return self.url or str(self.source.path or self.source.name)

    @property
    def pictures_dir(self) -> Path:
        if self.assets_dir or not self.folder:
            return self.assets_dir or self.options.home / "py-assets"
        visible = self.options.output.profile in ("rag", "obsidian")
        return self.folder / ("assets" if visible else ".markitai/assets")

    @property
    def link_base(self) -> Path | None:
        return None if self.assets_dir else self.folder
