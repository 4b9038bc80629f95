"""What went wrong during one enhancement, as warnings and as an overall verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from markitai.errors import Notice
from markitai.passes.llm.dialogue import Outcome, Unanswered


@dataclass(slots=True)
class Report:
    notices: list[Notice] = field(default_factory=list)
    answered: int = 0  # requests about the text or the pages; pictures within it are extras
    failures: list[Unanswered] = field(default_factory=list)

    def warn(self, code: str, message: str, *places: int | str, hint: str = "") -> None:
        self.notices.append(Notice(code, message, places, hint))

    def tally(self, outcomes: Sequence[Outcome], what: str, *, essential: bool = True) -> None:
        """`what` continues "3 of 7", as in "pictures were not described"."""
        failures = [outcome for outcome in outcomes if isinstance(outcome, Unanswered)]
        if essential:
            self.answered += len(outcomes) - len(failures)
            self.failures += failures
        if failures:
            reasons = "; ".join(list(dict.fromkeys(each.reason for each in failures))[:3])
            capped = any(each.capped for each in failures)
            self.warn(
                "llm_capped" if capped else "llm_incomplete",
                f"{len(failures)} of {len(outcomes)} {what}: {reasons}",
                hint="Raise the cap to do the rest." if capped else "",
            )
