"""One conversion's input and destination: small, and picklable for a worker."""

from pathlib import Path
from typing import NamedTuple

from markitai.errors import MarkitaiError, Notice
from markitai.options import Options
from markitai.result import Result
from markitai.source import Source, public_url

type Outcome = Result | MarkitaiError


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
    exact: bool = False  # the caller named the file, so an enhanced one gets no ".llm"
    redo: bool = False  # an attempt may have got as far as writing: keep its file
    replaces: Path | None = None  # the output of an earlier run, now out of date
    started: float = 0.0  # when reading began, by the wall clock
    scratch: Path | None = None  # a name for a folder that the sender removes

    @property
    def label(self) -> str:
        if self.needs_fetch:
            return public_url(self.source.url or "")
        return self.url or str(self.source.path or self.source.name)

    @property
    def needs_fetch(self) -> bool:
        return self.source.path is None and self.source.data is None

    @property
    def weight(self) -> float:
        """Roughly how much work it is, as the bytes of a plain conversion."""
        options = self.options
        slow = options.llm.enabled or options.ocr.enabled or options.screenshot.enabled
        if slow or options.accurate or self.needs_fetch:
            return float("inf")
        try:
            return self.source.size
        except OSError, ValueError:
            return 0  # the conversion will say what is wrong

    @property
    def pictures_dir(self) -> Path:
        if self.assets_dir:
            return self.assets_dir
        assert self.folder
        visible = self.options.output.profile in ("rag", "obsidian")
        return self.folder / ("assets" if visible else ".markitai/assets")

    @property
    def link_base(self) -> Path | None:
        return None if self.assets_dir else self.folder
