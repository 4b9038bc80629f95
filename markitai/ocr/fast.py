"""The built-in recogniser in a quicker form, derived once into the home folder."""

import io
import math
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray

from markitai.errors import MarkitaiError
from markitai.ocr.networks import (
    LINE_HEIGHT,
    RIVAL_ODDS,
    UNLOADABLE,
    Floats,
    Recognizer,
    plain_recognizer,
    session_settings,
)
from markitai.ocr.pixels import Pixels
from markitai.storage import private_dir, write_atomically

_DERIVED_VERSION = 3
_NEGLIGIBLE = 18  # scores this far below the best add under 0.0003 to a softmax, all together
# At a step that shows part of an ideograph or a kana, other characters score under 17.
_SURELY_COMMON = 20
_OUT_OF_THE_RUNNING = 7  # below the best score: a thousandth of its probability
_CHECK_TEXT = "Illegal minimum: $1,807.56 (quickly fixed)"
# With sound 8-bit kernels the mean change in a step's probability is about a fifth of this.
_CHECK_TOLERANCE = 0.02


class FastRecognizer(Recognizer):
    """Mostly 8-bit, and its scores are logits.

    Six in seven characters are ideographs or kana. They come last in its alphabet, are scored only
    at steps that no other character explains, and have no columns if they are out of the running.
    """

    def __init__(self, stored: Mapping[str, NDArray[Any]]) -> None:
        super().__init__(stored["model"].tobytes(), stored["order"].tolist())
        self._rare_weights, self._rare_biases = stored["rare_weights"], stored["rare_biases"]

    def run(self, pixels: Pixels) -> Floats:
        common, features = self.outputs(pixels)
        best = common.max(axis=1)
        unsure = np.flatnonzero(best < _SURELY_COMMON)
        rare = features[unsure] @ self._rare_weights + self._rare_biases
        if (rare.max(axis=1) < best[unsure] - _OUT_OF_THE_RUNNING).all():
            return common
        scores = np.full((len(common), len(self.alphabet)), -np.inf, np.float32)
        scores[:, : common.shape[1]], scores[unsure, common.shape[1] :] = common, rare
        return scores

    def least_rival(self, best: Floats) -> Floats:
        return np.asarray(best - math.log(RIVAL_ODDS))

    def probabilities(self, scores: Floats, labels: NDArray[np.intp]) -> Floats:
        chosen, best = super().probabilities(scores, labels), scores.max(axis=1)
        matters = np.flatnonzero(scores >= best[:, None] - _NEGLIGIBLE)
        steps = matters // scores.shape[1]
        totals = np.bincount(steps, np.exp(scores.flat[matters] - best[steps]))
        return np.asarray(np.exp(chosen - best) / totals, np.float32)


@lru_cache(maxsize=1)
def fast_recognizer(original: Path, folder: Path) -> Recognizer:
    """The quick form if it agrees with the original on this CPU, else the original.

    Every process checks, since a home folder may serve several machines: x86 without VNNI adds
    8-bit products in 16 bits, which can overflow.
    """
    name = f"{original.stem}.{original.stat().st_size}.int8-v{_DERIVED_VERSION}.npz"
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile, *UNLOADABLE):
        return _checked((folder / name).read_bytes()) or plain_recognizer(original)
    derived = _derive(original)
    with suppress(MarkitaiError):  # a read-only home only costs time
        write_atomically(private_dir(folder) / name, derived)
    with suppress(*UNLOADABLE):
        return _checked(derived) or plain_recognizer(original)
    return plain_recognizer(original)


def _checked(derived: bytes) -> Recognizer | None:
    stored = np.load(io.BytesIO(derived))
    recognizer = FastRecognizer(stored)
    found = recognizer.probabilities(recognizer.run(stored["sample"]), stored["labels"])
    change = found - stored["probabilities"]
    return recognizer if np.abs(change).mean() < _CHECK_TOLERANCE else None


def _is_rare(character: str) -> bool:
    return "\u3040" <= character < "\ua000" or character >= "\U00020000"


def _derive(original: Path) -> bytes:
    """An archive of the quick form, a sample line and what the original makes of that line."""
    from markitai.ocr.quantize import quantize

    sample = np.full((LINE_HEIGHT // 2, 320), 255, np.uint8)
    cv2.putText(sample, _CHECK_TEXT, (4, 17), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (0,), 1, cv2.LINE_AA)
    sample = np.asarray(cv2.resize(sample, None, fx=2, fy=2), np.uint8)
    with tempfile.TemporaryDirectory() as scratch:
        settings = session_settings()
        settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        settings.optimized_model_filepath = str(Path(scratch, "simplified.onnx"))
        recognizer = Recognizer(original, settings=settings)
        is_rare = np.array(list(map(_is_rare, recognizer.alphabet)))
        model, weights, biases = quantize(Path(settings.optimized_model_filepath), is_rare)
    order = np.argsort(is_rare, stable=True)
    expected = recognizer.run(sample)[:, order]
    archive = io.BytesIO()
    np.savez(
        archive,
        model=np.frombuffer(model, np.uint8),
        order=order,
        rare_weights=weights,
        rare_biases=biases,
        sample=sample,
        labels=expected.argmax(axis=1),
        probabilities=expected.max(axis=1),
    )
    return archive.getvalue()
