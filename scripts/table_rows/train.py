"""Train the trees that tell a new row of a table from the next line of its cells.

    uv run --with scikit-learn scripts/table_rows/train.py WORK_DIR

Only generated tables are used, so no benchmark document has been seen by the model.
"""

import json
import random
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pymupdf
from samples import make_sample, print_samples
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import GroupKFold, cross_val_predict

from markitai.config import load_options
from markitai.context import Context
from markitai.layout.boxes import bounds, grown
from markitai.layout.page import Page
from markitai.layout.tables import row_model
from markitai.layout.tables.columns import find_columns, find_walls
from markitai.layout.tables.cutting import Cutter
from markitai.layout.tables.drawing import read_drawing
from markitai.layout.tables.pieces import TextRow
from markitai.layout.tables.row_features import Evidence
from markitai.layout.tables.rows import in_bands
from markitai.readers.pdf.extraction import extract_page

BATCHES, BATCH = 20, 300


def pages(folder: Path) -> Iterator[Page]:
    context = Context(load_options().options, folder / "assets", folder / "scratch")
    for batch in range(BATCHES):
        path = folder / f"samples-{batch}.pdf"
        if not path.exists():
            print_samples([make_sample(batch * BATCH + n) for n in range(BATCH)], path)
        for pdf_page in pymupdf.open(path):
            yield extract_page(pdf_page, context)


def true_row(row: TextRow) -> int:
    return Counter(piece.runs[0].color & 0xFF for piece in row).most_common(1)[0][0]


def examples(page: Page, rng: random.Random) -> Iterator[tuple[list[float], bool]]:
    lines = [line for line in page.lines if line.runs[0].color >> 16 == 1]
    if not lines:
        return
    box = grown(bounds(line.box for line in lines), 5)
    drawing = read_drawing(page).within(box)
    rows = Cutter(page).rows(lines, drawing.down)
    if rng.random() < 0.15:  # as OCR would see it: uneven, and without fonts
        for piece in (piece for row in rows for piece in row):
            piece.middle += rng.gauss(0, 0.05 * piece.size)
            piece.runs[0].style = 0
    walls = find_walls(rows, drawing.down, box[0], box[2])
    edges = [box[0], *find_columns(rows, walls), box[2]]
    bands = in_bands(rows, drawing.across)
    evidence = Evidence([band.rows for band in bands], edges, len(walls))
    for number, band in enumerate(bands):
        for index, features in enumerate(evidence.of_band(number), 1):
            yield features, true_row(band.rows[index]) > max(map(true_row, band.rows[:index]))


def nested(nodes: np.ndarray, index: int = 0) -> list | float:
    node = nodes[index]
    if node["is_leaf"]:
        return round(float(node["value"]), 3)
    test = [int(node["feature_idx"]), round(float(node["num_threshold"]), 4)]
    return [*test, nested(nodes, node["left"]), nested(nodes, node["right"])]


def fit(all_pages: Iterator[Page]) -> None:
    rng = random.Random(0)
    data = [(*example, n) for n, page in enumerate(all_pages) for example in examples(page, rng)]
    features, labels, tables = (np.array(column) for column in zip(*data, strict=True))
    model = HistGradientBoostingClassifier(
        max_iter=160,
        learning_rate=0.15,
        max_leaf_nodes=24,
        max_depth=7,
        min_samples_leaf=25,
        l2_regularization=3,
        max_features=0.3,
        early_stopping=False,
        random_state=0,
    )
    wrong = cross_val_predict(model, features, labels, groups=tables, cv=GroupKFold(3)) != labels
    print(f"{len(labels)} decisions, {wrong.mean():.2%} wrong in cross-validation by table")
    model.fit(features, labels)
    stored = {
        "version": row_model.VERSION,
        "bias": round(model._baseline_prediction.item(), 3),
        "trees": [nested(tree.nodes) for (tree,) in model._predictors],
    }
    row_model.PATH.write_text(json.dumps(stored, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    work = Path(sys.argv[1])
    work.mkdir(parents=True, exist_ok=True)
    fit(pages(work))
