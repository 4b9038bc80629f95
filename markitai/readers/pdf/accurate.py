"""A second opinion from PyMuPDF's layout model: where the tables and the headings are."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import pymupdf

from markitai.layout.page import Box, FoundTable, Page
from markitai.layout.tables import find_tables

# The model renders the page, and its memory grows with the square of the number of lines.
_LARGEST_AREA = 3000 * 3000
_MOST_LINES = 3000


@dataclass(slots=True)
class Advice:
    tables: list[FoundTable]
    headings: list[Box]


def consult_model(pdf_page: pymupdf.Page, page: Page) -> Advice:
    if not 0 < len(page.lines) <= _MOST_LINES or page.width * page.height > _LARGEST_AREA:
        return Advice(find_tables(page), [])
    regions = _regions(pdf_page)

    def boxes(*kinds: str) -> list[Box]:
        return [box for box, kind in regions if kind in kinds]

    tables = find_tables(page, proposed=boxes("table"), pictures=boxes("picture"))
    return Advice(tables, boxes("title", "section-header"))


def _regions(pdf_page: pymupdf.Page) -> list[tuple[Box, str]]:
    if pdf_page.rotation:  # the model reads a page as it is stored, not as it is shown
        with pymupdf.open() as copy:
            index = pdf_page.number
            copy.insert_pdf(pdf_page.parent, from_page=index, to_page=index, links=0, annots=0)
            copy[0].remove_rotation()
            return _regions(copy[0])
    return [
        ((float(left), float(top), float(right), float(bottom)), kind)
        for left, top, right, bottom, kind in _model().predict(pdf_page)
    ]


@cache
def _model() -> Any:
    import onnxruntime

    # Unless this hook is taken, the import loads a second, larger model and switches it on for
    # every other user of PyMuPDF in the process.
    hook = pymupdf._get_layout
    pymupdf._get_layout = hook or list
    try:
        from pymupdf.layout.onnx.BoxRFDGNN import BoxRFDGNN
    finally:
        pymupdf._get_layout = hook

    # No image network: it triples the time. No grid network: our own grids are more exact.
    model = BoxRFDGNN(feature_set_name="rf", imf_model_path="")
    model.table_grid_extractor = None
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the other cores have pages of their own
    options.enable_cpu_mem_arena = False
    model.session = onnxruntime.InferenceSession(
        model.model_path, options, providers=["CPUExecutionProvider"]
    )
    return model
