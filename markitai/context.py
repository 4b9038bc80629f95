"""What a reader or a pass may use besides its input."""

import gc
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from markitai import pictures
from markitai.document import Picture
from markitai.errors import MarkitaiError, Notice
from markitai.options import Options
from markitai.source import Source
from markitai.storage import remove_abandoned_scratch, write_atomically

if TYPE_CHECKING:
    from PIL.Image import Image


class Host:
    """The process that a conversion runs in. This one is alone; a worker has siblings."""

    cores = 1

    def tick(self) -> None:
        """Say that work is going on."""

    def emit(self, value: object) -> None:
        """Hand over one result of a call that has several."""

    def map[Part, Outcome](
        self, work: Callable[[Part], Outcome], parts: Sequence[Part]
    ) -> list[Outcome]:
        outcomes = []
        for part in parts:
            outcomes.append(work(part))
            self.tick()
        return outcomes


host = Host()  # a worker process replaces it


def relax_garbage_collection() -> None:
    """Readers make millions of objects and few cycles; the default pace rescans them often."""
    gc.set_threshold(100_000, 20, 20)
    gc.enable()


@dataclass(slots=True)
class Context:
    options: Options
    assets_dir: Path
    scratch_root: Path  # see `scratch`
    notices: list[Notice] = field(default_factory=list)
    depth: int = 0  # how many archives or mails enclose the source
    parts_read: int = 0  # enclosed documents so far, which keeps their note keys apart
    unpacked_bytes: int = 0  # so far, against `limits.max_unpacked_bytes`

    def warn(self, code: str, message: str, *places: int | str, hint: str = "") -> None:
        self.notices.append(Notice(code, message, places, hint))

    def picture(self, data: bytes | Image, alt: str = "") -> Picture | None:
        """Store a picture as an asset. None if it is filtered out, or unreadable (which warns)."""
        if self.options.output.text_only and not self.options.ocr.enabled:
            return None
        folder = self.scratch() if self.options.output.text_only else self.assets_dir
        try:
            path = pictures.store_picture(data, folder, self.options)
        except pictures.UnreadablePicture:
            self.warn("picture_skipped", "A picture that is damaged or too large was left out")
            return None
        if path and self.options.ocr.enabled:  # OCR needs the detail that shrinking loses
            write_atomically(self.scratch() / path.name, pictures.uncompressed(data))
        return Picture(path, alt=alt) if path else None

    def attachment(self, data: bytes, extension: str) -> Path:
        """Store any file as an asset, unchanged."""
        return pictures.store_asset(data, extension, self.assets_dir)

    def scratch(self) -> Path:
        """A private folder that lasts until the conversion ends, even if its worker is killed."""
        remove_abandoned_scratch()
        self.scratch_root.mkdir(mode=0o700, exist_ok=True)
        return self.scratch_root

    def on_disk(self, source: Source) -> Source:
        """The source by its path alone, so that parts of the work are cheap to send."""
        if not (path := source.path):
            path = self.scratch() / source.digest()
            path.write_bytes(source.read())
        return source._replace(path=path, data=None)

    def tick(self) -> None:
        """Call now and then in a long loop: a worker that stays silent is taken to hang."""
        host.tick()

    def spread[Part, Outcome](
        self,
        work: Callable[[Part, Context], Outcome],
        parts: Sequence[Part],
        early: Callable[[Part], bool] = lambda _: False,
    ) -> list[Outcome]:
        """Do `work` on each part, here and on any idle core, and report progress as parts end.

        `work` is a module-level function; parts and outcomes are pickled when they travel.
        Parts that are `early` start before the others; the outcomes keep the order of the parts.
        """
        blank = Context(self.options, self.assets_dir, self.scratch_root, depth=self.depth)
        turns = sorted(range(len(parts)), key=lambda index: not early(parts[index]))
        tasks = [(work, parts[index], blank) for index in turns]
        by_index = dict(zip(turns, host.map(_work_on_part, tasks), strict=True))
        finished = [by_index[index] for index in range(len(parts))]
        self.notices += (notice for _, notices in finished for notice in notices)
        return [outcome for outcome, _ in finished]

    def selected_pages(self, count: int) -> list[int]:
        """The page or slide numbers, from 1, that the `pages` option picks."""
        spec = self.options.pages
        return parse_pages(spec, count) if spec and not self.depth else list(range(1, count + 1))


def _work_on_part[Part, Outcome](
    task: tuple[Callable[[Part, Context], Outcome], Part, Context],
) -> tuple[Outcome, list[Notice]]:
    work, part, context = task
    context.notices = []
    return work(part, context), context.notices


def parse_pages(spec: str, count: int | None) -> list[int]:
    """Sorted numbers from a text such as "1-5,9,12-". A range may run past the end.

    Without a count, this only checks the text.
    """
    picked: set[int] = set()
    for part in spec.replace("–", "-").split(","):
        first, dash, last = (piece.strip() for piece in part.partition("-"))
        if not (first + last).isdecimal() or len(first + last) > 18:
            raise _bad_pages(f'"{spec}" is not a list of pages.')
        start = int(first or 1)
        end = int(last) if last else max(count or 0, start) if dash else start
        if not 1 <= start <= end:
            raise _bad_pages(f'"{part.strip()}" is not a rising range that starts at 1 or later.')
        if count is None:
            continue
        if start > count:
            raise _bad_pages(f"There is no page {start}: the document has {count}.")
        picked.update(range(start, min(end, count) + 1))
    return sorted(picked)


def _bad_pages(message: str) -> MarkitaiError:
    return MarkitaiError("INVALID_ARGUMENT", message, 'Pass them like `pages: "1-5,9"`.')
