"""Arithmetic on boxes."""

from collections.abc import Iterable

from markitai.layout.page import Box


def area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def bounds(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def overlap(first: Box, second: Box) -> float:
    """The area that both cover."""
    width = min(first[2], second[2]) - max(first[0], second[0])
    if width <= 0:
        return 0
    return width * max(min(first[3], second[3]) - max(first[1], second[1]), 0)


def holds_middle(outer: Box, inner: Box) -> bool:
    return (
        outer[1] <= (inner[1] + inner[3]) / 2 <= outer[3]
        and outer[0] <= (inner[0] + inner[2]) / 2 <= outer[2]
    )


def grown(box: Box, margin: float) -> Box:
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin
