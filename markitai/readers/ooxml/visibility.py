"""When text is there but cannot be seen, or is seen but cannot be read."""

from functools import lru_cache

from markitai.context import Context

WHITE, BLACK = "FFFFFF", "000000"
LARGEST_UNREADABLE = 2.0  # points
_LEAST_CONTRAST = 16  # of 255, in the channel that differs most


@lru_cache(maxsize=1024)
def blends_in(colour: str | None, background: str | None) -> bool:
    """Colours are six hex digits. One that is unknown, such as a picture's, hides nothing."""
    try:
        ink, paper = bytes.fromhex(colour or ""), bytes.fromhex(background or "")
    except ValueError:
        return False
    return len(ink) == len(paper) == 3 and all(
        abs(one - other) < _LEAST_CONTRAST for one, other in zip(ink, paper, strict=True)
    )


def warn_invisible(context: Context, *places: int | str) -> None:
    context.warn(
        "hidden_text",
        "Text that is hidden from a reader was left out, as it may be a prompt injection",
        *places,
    )


def warn_embedded(context: Context, *places: int | str) -> None:
    context.warn("embedded_object", "An embedded object is shown by its preview only", *places)
