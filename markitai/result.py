"""What a conversion gives back, to every front end."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from markitai.document import Unit
from markitai.errors import Caller, Notice


class PagePosition(NamedTuple):
    number: int
    unit: Unit
    label: str
    offset: int  # in characters, from the start of the body
    ocr: bool = False


@dataclass(slots=True)
class ModelUsage:
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0.0  # of the requests whose price is known
    unpriced_requests: int = 0


@dataclass(slots=True)
class Usage:
    """Model spend, failed attempts included."""

    by_model: dict[str, ModelUsage] = field(default_factory=dict)
    pricing_snapshots: list[str] = field(default_factory=list)  # where the prices came from

    @property
    def cost_usd(self) -> float:
        return sum((model.cost_usd for model in self.by_model.values()), 0.0)

    def add(self, other: Usage) -> None:
        for name, theirs in other.by_model.items():
            ours = self.by_model.setdefault(name, ModelUsage())
            for key in (*_COUNTS, "unpriced_requests"):
                setattr(ours, key, getattr(ours, key) + getattr(theirs, key))
        self.pricing_snapshots = sorted({*self.pricing_snapshots, *other.pricing_snapshots})

    def as_json(self) -> dict[str, Any]:
        models = {
            name: {key: getattr(model, key) for key in _COUNTS}
            for name, model in self.by_model.items()
        }
        totals = {key: sum(model[key] for model in models.values()) for key in _COUNTS}
        return totals | {"by_model": models}

    def pricing(self) -> dict[str, Any]:
        unpriced = sum(model.unpriced_requests for model in self.by_model.values())
        priced = sum(model.requests for model in self.by_model.values()) - unpriced
        return {
            "cost_status": "complete" if not unpriced else "partial" if priced else "unknown",
            "priced_requests": priced,
            "unpriced_requests": unpriced,
            "pricing_snapshots": self.pricing_snapshots,
        }


_COUNTS = ("requests", "input_tokens", "output_tokens", "cost_usd")


@dataclass(slots=True)
class Result:
    source: str  # the path, or the URL without credentials
    format: str = ""
    title: str = ""
    frontmatter: dict[str, Any] = field(default_factory=dict)
    markdown: str = ""  # the body; only its start if the caller asked for less
    total_chars: int = 0
    markdown_file: Path | None = None
    body_offset: int = 0  # characters of frontmatter before the body in that file
    base_file: Path | None = None  # the Markdown before enhancement, if kept
    json_file: Path | None = None
    data: dict[str, Any] | None = None  # the JSON form, when it was asked for and not written
    chunks_file: Path | None = None
    output_dir: Path | None = None
    assets: list[Path] = field(default_factory=list)
    screenshots: list[Path] = field(default_factory=list)
    pages: list[PagePosition] = field(default_factory=list)
    page_count: int | None = None
    notices: list[Notice] = field(default_factory=list)
    skip_reason: str | None = None
    confidential: bool = False
    fetch_strategy: str | None = None
    fetch_cache_hit: bool = False
    llm_cache_hit: bool = False
    llm_error: str | None = None  # enhancement failed, and this is the base Markdown
    usage: Usage | None = None  # None if no model was involved
    duration_s: float = 0.0
    caller: Caller = "python"

    @property
    def warnings(self) -> list[str]:
        return [notice.text(self.caller) for notice in self.notices]

    @property
    def cost_usd(self) -> float:
        return self.usage.cost_usd if self.usage else 0.0
