"""A second opinion from PyMuPDF's layout model: where tables, their rows and headings are."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import pymupdf

from markitai.layout.page import Box, FoundTable, Page
from markitai.layout.tables import Proposal, find_tables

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
        return [_box(region) for region in regions if region["class_name"] in kinds]

    proposed = [_proposal(region) for region in regions if region["class_name"] == "table"]
    tables = find_tables(page, proposed=proposed, pictures=boxes("picture"))
    return Advice(tables, boxes("title", "section-header"))


def _box(region: dict[str, Any]) -> Box:
    left, top, right, bottom = map(float, region["group_bbox"][:4])
    return left, top, right, bottom


def _proposal(region: dict[str, Any]) -> Proposal:
    box, grid = _box(region), region["table_grid"]
    return Proposal(box, [box[1] + float(level) for level in grid.h_lines] if grid else [])


def _regions(pdf_page: pymupdf.Page) -> list[dict[str, Any]]:
    if pdf_page.rotation:  # the model reads a page as it is stored, not as it is shown
        with pymupdf.open() as copy:
            index = pdf_page.number
            copy.insert_pdf(pdf_page.parent, from_page=index, to_page=index, links=0, annots=0)
            copy[0].remove_rotation()
            return _regions(copy[0])
    return list(_model().predict(pdf_page, return_raw=True))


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

    # The image network triples the time, but without it the model misses what our rules miss.
    model: Any = BoxRFDGNN(feature_set_name="imf+rf")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the other cores have pages of their own
    options.enable_cpu_mem_arena = False

    def session(path: str) -> Any:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    model.session = session(model.model_path)
    model.feature_extractor = type(model.feature_extractor)(session(model.imf_model_path))
    grid = model.table_grid_extractor
    grid._grid_sess = session(str(grid.grid_onnx_path))
    return model
