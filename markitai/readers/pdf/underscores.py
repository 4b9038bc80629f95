"""TeX's text fonts have no underscore, so it draws a short rule where MuPDF sees a gap."""

from markitai.layout.page import Box
from markitai.readers.pdf.painting import Painting, Raw, may_be_underscore


def restore_underscores(painting: Painting) -> None:
    rules = [path["bbox"] for path in painting.paths if may_be_underscore(path["bbox"])]
    if not 0 < len(rules) < 300:  # more are the dashes of a drawing
        return
    for block in painting.texts:
        for line in block["lines"]:
            left, top, right, bottom = line["bbox"]
            near = [box for box in rules if top < box[1] < bottom and left < box[0] < right]
            for span in line["spans"][1:-1] if near else ():
                if span["text"] == " " and any(_fills(rule, span) for rule in near):
                    span["text"] = "_"


def _fills(rule: Box, gap: Raw) -> bool:
    left, _, right, _ = gap["bbox"]
    is_on_baseline: bool = abs(rule[3] - gap["origin"][1]) < 0.15 * gap["size"]
    return (
        is_on_baseline and left - 1 < rule[0] and rule[2] < right + 1 and right - left < gap["size"]
    )
