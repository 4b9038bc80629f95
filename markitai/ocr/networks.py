"""The detector and the recognisers, loaded once a process."""

import io
import math
import tempfile
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from zipfile import BadZipFile

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnxruntime.capi import onnxruntime_pybind11_state as runtime_errors

from markitai.errors import MarkitaiError
from markitai.ocr import model_files
from markitai.ocr.pixels import Pixels
from markitai.storage import private_dir, write_atomically

type Floats = NDArray[np.float32]

LINE_HEIGHT = 48  # of a recogniser's input
_RIVAL_ODDS = 20
_NEGLIGIBLE = 18  # scores this far below the best add under 0.0003 to a softmax, all together
_DERIVED_VERSION = 2
_CHECK_TEXT = "Illegal minimum: $1,807.56 (quickly fixed)"
# With sound 8-bit kernels the mean change in a step's probability is about a fifth of this.
_CHECK_TOLERANCE = 0.02
_UNLOADABLE = (
    runtime_errors.Fail,
    runtime_errors.InvalidArgument,
    runtime_errors.InvalidGraph,
    runtime_errors.InvalidProtobuf,
    runtime_errors.NotImplemented,
)

# Workers already fill the cores.
cv2.setNumThreads(1)
onnxruntime.disable_telemetry_events()


def _settings() -> onnxruntime.SessionOptions:
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = settings.inter_op_num_threads = 1
    settings.enable_mem_pattern = False  # it is planned per shape, and no two lines share one
    settings.log_severity_level = 4
    return settings


class Network:
    def __init__(
        self, model: Path | bytes, settings: onnxruntime.SessionOptions | None = None
    ) -> None:
        providers = ["CPUExecutionProvider"]
        self.session = onnxruntime.InferenceSession(model, settings or _settings(), providers)
        self._input = self.session.get_inputs()[0].name

    def run(self, pixels: Pixels) -> Floats:
        batch = np.empty((1, 3, *pixels.shape), np.float32)
        batch[:] = pixels * np.float32(1 / 127.5) - np.float32(1)
        output: Floats = self.session.run(None, {self._input: batch})[0][0]
        return output


class Recognizer(Network):
    """Gives a score for each character at each step along a line."""

    def __init__(self, model: Path | bytes, *, quantized: bool = False) -> None:
        super().__init__(model)
        self.quantized = quantized
        listed = self.session.get_modelmeta().custom_metadata_map["character"]
        self.alphabet: list[str] = ["", *listed.splitlines(), " "]
        self.plain = np.flatnonzero([each.isascii() and each.isalnum() for each in self.alphabet])

    def least_rival(self, best: Floats) -> Floats:
        """The lowest score that is still a close call."""
        return np.asarray(best - math.log(_RIVAL_ODDS) if self.quantized else best / _RIVAL_ODDS)

    def rivals(self, plain_scores: Floats, least: Floats) -> list[str]:
        """At each step, the ASCII letters and digits that score above `least`, best first."""
        counts = (plain_scores > least[:, None]).sum(axis=1).tolist()
        ranking = self.plain[np.argsort(-plain_scores, axis=1)[:, :4]].tolist()
        return [
            "".join(self.alphabet[label] for label in labels[:count])
            for labels, count in zip(ranking, counts, strict=True)
        ]

    def probabilities(self, scores: Floats, labels: NDArray[np.intp]) -> Floats:
        """At each step, that of its label."""
        chosen: Floats = scores[np.arange(len(scores)), labels]
        if not self.quantized:
            return chosen
        best = scores.max(axis=1)
        matters = np.flatnonzero(scores >= best[:, None] - _NEGLIGIBLE)
        steps = matters // scores.shape[1]
        totals = np.bincount(steps, np.exp(scores.flat[matters] - best[steps]))
        return np.asarray(np.exp(chosen - best) / totals, np.float32)


@cache
def detector() -> Network:
    return Network(model_files.packaged(f"models/{model_files.DETECTOR}"))


@lru_cache(maxsize=2)
def plain_recognizer(path: Path) -> Recognizer:
    try:
        return Recognizer(path)
    except (*_UNLOADABLE, KeyError) as error:
        raise MarkitaiError(
            "MISSING_COMPONENT",
            f"{path} is not a text recogniser with its own character list.",
            "Delete or replace the file, then run `markitai doctor --fix`.",
        ) from error


@lru_cache(maxsize=1)
def fast_recognizer(original: Path, folder: Path) -> Recognizer:
    """The 8-bit form if it agrees with the original on this CPU, else the original.

    Every process checks, since a home folder may serve several machines: x86 without VNNI adds
    8-bit products in 16 bits, which can overflow.
    """
    name = f"{original.stem}.{original.stat().st_size}.int8-v{_DERIVED_VERSION}.npz"
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile, *_UNLOADABLE):
        return _checked((folder / name).read_bytes()) or plain_recognizer(original)
    derived = _derive(original)
    with suppress(MarkitaiError):  # a read-only home only costs time
        write_atomically(private_dir(folder) / name, derived)
    with suppress(*_UNLOADABLE):
        return _checked(derived) or plain_recognizer(original)
    return plain_recognizer(original)


def _checked(derived: bytes) -> Recognizer | None:
    stored = np.load(io.BytesIO(derived))
    recognizer = Recognizer(stored["model"].tobytes(), quantized=True)
    found = recognizer.probabilities(recognizer.run(stored["sample"]), stored["labels"])
    change = found - stored["probabilities"]
    return recognizer if np.abs(change).mean() < _CHECK_TOLERANCE else None


def _derive(original: Path) -> bytes:
    """An archive of the 8-bit model, a sample line and what the original makes of that line."""
    from markitai.ocr.quantize import quantize

    sample = np.full((LINE_HEIGHT // 2, 320), 255, np.uint8)
    cv2.putText(sample, _CHECK_TEXT, (4, 17), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (0,), 1, cv2.LINE_AA)
    sample = np.asarray(cv2.resize(sample, None, fx=2, fy=2), np.uint8)
    with tempfile.TemporaryDirectory() as scratch:
        settings = _settings()
        settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        settings.optimized_model_filepath = str(Path(scratch, "simplified.onnx"))
        expected = Network(original, settings).run(sample)
        model = quantize(Path(settings.optimized_model_filepath))
    archive = io.BytesIO()
    np.savez(
        archive,
        model=np.frombuffer(model, np.uint8),
        sample=sample,
        labels=expected.argmax(axis=1),
        probabilities=expected.max(axis=1),
    )
    return archive.getvalue()
