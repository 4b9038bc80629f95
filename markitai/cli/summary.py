"""What a batch did, in a few lines."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from markitai.batch.report import Entry
from markitai.cli.console import say

_EXAMPLES = 5
_WARNING_KINDS = 8


class _Groups:
    """Counts by kind, with the first few members of each."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.examples: dict[str, list[str]] = {}

    def add(self, kind: str, example: str) -> None:
        if kind not in self.counts and len(self.counts) > 1000:
            kind = "Others"
        self.counts[kind] += 1
        if self.counts[kind] <= _EXAMPLES:
            self.examples.setdefault(kind, []).append(example)

    def shown(self, kind: str) -> list[str]:
        more = self.counts[kind] - _EXAMPLES
        return self.examples[kind] + [f"and {more:,} more"] * (more > 0)


def summarise(
    named: Iterable[tuple[str, Entry]],
    notes: Sequence[str],
    seconds: float,
    report: Path | None,
    *,
    quiet: bool,
) -> int:
    """Print the summary, and return how many items failed."""
    counts: Counter[str] = Counter()
    failures, warnings = _Groups(), _Groups()
    hints: dict[str, str] = {}
    cost = 0.0
    for name, item in named:
        if item["earlier_run"]:
            counts["kept from an earlier run"] += 1
            continue
        counts[item["status"]] += 1
        cost += item["cost_usd"]
        if item["status"] == "failed":
            failures.add(item["code"], f"{name}: {item['error']}")
            hints.setdefault(item["code"], item["hint"])
        for warning in item["warnings"]:
            kind = re.sub(r" \([^()]*\)(?=\.)", "", warning)
            warnings.add(kind.replace(Path(name).name, "The file"), name)
    for code, count in failures.counts.most_common():
        say(f"{count:,} failed with {code}. {hints[code]}")
        say("\n".join(f"  {line}" for line in failures.shown(code)))
    if not quiet:
        for kind, _ in warnings.counts.most_common(_WARNING_KINDS):
            say(f"warning: {kind}\n  in {', '.join(warnings.shown(kind))}")
        if len(warnings.counts) > _WARNING_KINDS:
            say(f"{len(warnings.counts) - _WARNING_KINDS} more kinds of warning are in the report.")
        for note in notes:
            say(note)
        tally = ", ".join(f"{count:,} {status}" for status, count in sorted(counts.items()))
        spent = f", ${cost:.4f}" if cost else ""
        say(f"{tally or 'Nothing to convert'} in {seconds:.1f} s{spent}.")
        if report:
            say(f"Report: {report}")
    return counts["failed"]
