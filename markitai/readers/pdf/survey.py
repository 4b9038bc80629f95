"""A quick look at a page's commands, for what its text page hides or is slow to tell."""

from typing import Any

from pymupdf import mupdf

from markitai.layout.boxes import grown
from markitai.layout.page import Box

THICK = 3  # points; a thinner line alone only strikes text out
_CUTTING = (
    *("clip_path", "clip_stroke_path", "clip_text", "clip_stroke_text", "clip_image_mask"),
    *("begin_mask", "ignore_text"),
)


class Survey(mupdf.FzDevice2):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.thick_strokes: list[Box] = []
        self.is_plain = True  # it has no clip, no mask and no unpainted text
        self.has_images = False
        for call in ("stroke_path", "fill_image", "fill_image_mask", "fill_shade", *_CUTTING):
            getattr(self, f"use_virtual_{call}")()

    def stroke_path(self, _: Any, path: Any, stroke: Any, matrix: Any, *_color: Any) -> None:
        """The text page gives no widths, and its bounds leave out how a stroke is scaled."""
        width = stroke.linewidth * mupdf.ll_fz_matrix_max_expansion(matrix)
        if width < THICK:
            return
        found = mupdf.ll_fz_bound_path(path, None, matrix)
        left, top, right, bottom = found.x0, found.y0, found.x1, found.y1
        parts = [(left, top, right, bottom)]
        if mupdf.ll_fz_path_is_rect(path, matrix):
            parts = [(left, y, right, y) for y in (top, bottom)]
            parts += [(x, top, x, bottom) for x in (left, right)]
        self.thick_strokes += (grown(part, width / 2) for part in parts)

    def _image(self, *_: Any) -> None:
        self.has_images = True

    def _cut(self, *_: Any) -> None:
        self.is_plain = False
        for call in _CUTTING:  # a page may have thousands
            getattr(self, f"use_virtual_{call}")(False)

    fill_image = fill_image_mask = fill_shade = _image
    clip_path = clip_stroke_path = clip_text = clip_stroke_text = clip_image_mask = _cut
    begin_mask = ignore_text = _cut
