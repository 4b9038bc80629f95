"""Turn a command line's inputs into items, each with its place in the output folder."""

import os
from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import NamedTuple

from markitai.conversion import output_stem
from markitai.errors import Notice
from markitai.job import Job
from markitai.options import Options
from markitai.source import Source, public_url
from markitai.sources.folders import Walk
from markitai.sources.local import is_listable
from markitai.sources.url_lists import read_url_list


class Item(NamedTuple):
    source: Source
    name: str  # as reports show it
    target: str  # the output's folder and stem, with slashes, below the output folder
    listed_in: str | None = None  # a .urls file

    @property
    def key(self) -> str:
        return str(self.source.path or digest(f"{self.source.url} {self.target}"))

    def stamp(self) -> str:
        """Changes whenever the file does. The change time catches an edit with a restored date."""
        try:
            status = os.stat(self.source.path) if self.source.path else None
        except OSError, ValueError:
            status = None
        return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}" if status else ""


def digest(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()[:24]


def plan(
    inputs: Sequence[Source], options: Options, walk: Walk, notices: list[Notice]
) -> Iterator[Item]:
    def item(source: Source, name: str, folder: str = "", stem: str | None = None) -> Item:
        job = Job(source, options, None, stem, url=source.url and public_url(source.url))
        return Item(source, name, folder + output_stem(job))

    # Paths are resolved so that a resumed run knows its items from any working folder.
    tops: dict[Path, str] = {}
    for source in inputs:
        path = source.path
        if not path:
            yield item(source, public_url(source.url or ""))
        elif is_listable(path):
            path = path.resolve()
            if path not in tops:
                tops[path] = _free_name(path.name or "root", set(tops.values()))
            top = f"{tops[path]}/" if len(inputs) > 1 else ""
            for found, relative in walk.files(path):
                folder = top + relative.removesuffix(found.name)
                yield item(Source(found.name, found), top + relative, folder)
        elif source.extension == "urls" and os.path.isfile(path):
            for url, name in read_url_list(path, notices):
                stem = name and name.removesuffix(".md")
                listed = item(Source("", url=url), public_url(url), stem=stem)
                yield listed._replace(listed_in=str(path))
        else:
            real = source._replace(path=Path(os.path.realpath(path.parent), path.name))
            yield item(real, str(path) if len(inputs) > 1 else path.name)
    notices += walk.notices()


def _free_name(name: str, taken: set[str]) -> str:
    names = (f"{name}.v{number}" if number > 1 else name for number in count(1))
    return next(name for name in names if name not in taken)
