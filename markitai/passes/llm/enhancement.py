"""The steps of enhancement, in order."""

import asyncio
from dataclasses import dataclass, replace
from pathlib import Path

from markitai.document import (
    Aside,
    Block,
    Cell,
    Document,
    Heading,
    ListBlock,
    Note,
    PageStart,
    Paragraph,
    Picture,
    Quote,
    Table,
)
from markitai.errors import MarkitaiError
from markitai.options import Options
from markitai.passes.llm.dialogue import Connections, Dialogue, Unanswered
from markitai.passes.llm.models import resolve_models
from markitai.passes.llm.pages import PageReading, Views, frames_as_page_images, has_page_images
from markitai.passes.llm.pictures import PictureReading
from markitai.passes.llm.report import Report
from markitai.passes.llm.text import TextRepair
from markitai.passes.llm.typed import restore_typing
from markitai.result import Usage


@dataclass(slots=True)
class Enhancement:
    document: Document  # a changed copy
    usage: Usage
    cache_hit: bool  # every answer came from the cache
    error: MarkitaiError | None = None  # it failed as a whole, so `llm.on_failure` applies


class Enhancer:
    """One serves all the documents of a process, whatever their options."""

    def __init__(self) -> None:
        self._connections: Connections | None = None

    async def enhance(
        self, document: Document, options: Options, *, source_name: str, assets_dir: Path
    ) -> Enhancement:
        """Raises NO_MODEL if none is configured; any other failure is in the result."""
        deployments = await asyncio.to_thread(resolve_models, options)
        if not self._connections or self._connections.loop is not asyncio.get_running_loop():
            self._connections = Connections()
        dialogue = Dialogue(
            self._connections, deployments, options, confidential=document.confidential
        )
        copy = replace(document, metadata=dict(document.metadata), notices=list(document.notices))
        copy.blocks = await asyncio.to_thread(_copied, document.parsed or document.blocks)
        copy.parsed = None
        report = Report()
        try:
            with frames_as_page_images(copy):
                await _run_steps(copy, dialogue, report, source_name, assets_dir)
            error = _verdict(report, options)
        except MarkitaiError as failure:
            error = failure
        if document.parsed and not error:
            await asyncio.to_thread(restore_typing, document, copy)
        usage = dialogue.usage
        for model, spend in usage.by_model.items():
            if spend.unpriced_requests and not error:
                report.warn(
                    "llm_price_unknown",
                    f"The cost of {spend.unpriced_requests} of {spend.requests} requests to "
                    f"{model} is unknown, so cost_usd leaves it out",
                    hint="A price can be stated as input_cost_per_token and "
                    "output_cost_per_token in llm.model_list.",
                )
        copy.notices += report.notices
        if error and usage.by_model:
            error.usage = usage
        return Enhancement(copy, usage, dialogue.cache_hits > 0 and not usage.by_model, error)

    async def aclose(self) -> None:
        connections, self._connections = self._connections, None
        if connections:
            await connections.aclose()


async def _run_steps(
    document: Document, dialogue: Dialogue, report: Report, source_name: str, assets_dir: Path
) -> None:
    options = dialogue.options
    is_picture = document.format == "image"
    describes = options.image.alt_enabled or options.image.desc_enabled
    describes &= not options.output.text_only
    pictures = pages = None
    if describes or is_picture:
        pictures = await asyncio.to_thread(PictureReading, document, options, report)
    if pictures and pictures.is_the_input and (not options.ocr.enabled or await dialogue.can_see()):
        seen = await dialogue.ask(pictures.questions)
        await asyncio.to_thread(pictures.apply, seen, report, source_name, assets_dir)
        return
    if await asyncio.to_thread(has_page_images, document):
        if await dialogue.can_see():
            pages = await asyncio.to_thread(PageReading, document, options, report)
            dialogue.budget.held_back = 1  # for the description
            await asyncio.to_thread(pages.apply, await dialogue.ask(pages.questions), report)
            dialogue.budget.held_back = 0
        elif is_picture and not options.ocr.enabled:
            report.failures.append(Unanswered("no configured model reads pictures"))
            return
        else:
            report.warn("llm_no_vision", "No configured model reads pictures, so it got only text")
    text = await asyncio.to_thread(
        TextRepair, document, source_name, pages.views if pages else Views()
    )
    if not (describes and pictures) or pictures.is_the_input:
        await asyncio.to_thread(text.apply, await dialogue.ask(text.questions), report)
        return
    outcomes = await dialogue.ask(text.questions + pictures.questions)
    count = len(text.questions)
    await asyncio.to_thread(text.apply, outcomes[:count], report)
    await asyncio.to_thread(pictures.apply, outcomes[count:], report, source_name, assets_dir)


def _verdict(report: Report, options: Options) -> MarkitaiError | None:
    """Part of the work is worth keeping, unless the caller asked for all or nothing."""
    faults = [failure for failure in report.failures if not failure.capped]
    strict = options.llm.on_failure == "fail"
    if not report.failures or (report.answered and not (strict and faults)):
        return None
    return MarkitaiError(
        "LLM_FAILED",
        f"LLM enhancement failed: {(faults or report.failures)[0].reason}.",
        "Check the model's name, key, address and caps, or pass `llm: false`.",
    )


def _copied(blocks: list[Block]) -> list[Block]:
    """Whatever enhancement may change is new; table values and streamed rows are shared."""
    copies: list[Block] = []
    for block in blocks:
        if isinstance(block, Paragraph | Heading):
            inlines = [
                replace(x) if isinstance(x, Picture | PageStart) else x for x in block.inlines
            ]
            block = replace(block, inlines=inlines)
        elif isinstance(block, Quote | Aside | Note):
            block = replace(block, blocks=_copied(block.blocks))
        elif isinstance(block, ListBlock):
            block = replace(
                block, items=[replace(x, blocks=_copied(x.blocks)) for x in block.items]
            )
        elif isinstance(block, Table) and isinstance(block.rows, list):
            rows = [
                [replace(x, blocks=_copied(x.blocks)) if isinstance(x, Cell) else x for x in row]
                for row in block.rows
            ]
            block = replace(block, rows=rows)
        elif isinstance(block, PageStart):
            block = replace(block)
        copies.append(block)
    return copies
