"""The detector and the recognisers, loaded once a process."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnxruntime.capi import onnxruntime_pybind11_state as runtime_errors

from markitai.errors import MarkitaiError
from markitai.ocr import model_files
from markitai.ocr.pixels import Pixels

type Floats = NDArray[np.float32]

LINE_HEIGHT = 48  # of a recogniser's input
RIVAL_ODDS = 20
UNLOADABLE = (
    runtime_errors.Fail,
    runtime_errors.InvalidArgument,
    runtime_errors.InvalidGraph,
    runtime_errors.InvalidProtobuf,
    runtime_errors.NotImplemented,
)

# Workers already fill the cores.
cv2.setNumThreads(1)
onnxruntime.disable_telemetry_events()  # for Windows builds that ignore the variable


def session_settings() -> onnxruntime.SessionOptions:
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
        self.session = onnxruntime.InferenceSession(
            model, settings or session_settings(), providers
        )
        self._input = self.session.get_inputs()[0].name

    def run(self, pixels: Pixels) -> Floats:
        return self.outputs(pixels)[0]

    def outputs(self, pixels: Pixels) -> list[Floats]:
        batch = np.empty((1, 3, *pixels.shape), np.float32)
        batch[:] = pixels * np.float32(1 / 127.5) - np.float32(1)
        return [output[0] for output in self.session.run(None, {self._input: batch})]


class Recognizer(Network):
    """Gives a score for each character at each step along a line."""

    def __init__(
        self,
        model: Path | bytes,
        order: Sequence[int] = (),
        settings: onnxruntime.SessionOptions | None = None,
    ) -> None:
        """`order` is that of the scores, if the model's list of characters has another."""
        super().__init__(model, settings)
        listed = self.session.get_modelmeta().custom_metadata_map["character"]
        alphabet = ["", *listed.splitlines(), " "]
        self.alphabet: list[str] = [alphabet[label] for label in order] or alphabet
        self.space = order.index(len(alphabet) - 1) if order else -1
        self.plain = np.flatnonzero([each.isascii() and each.isalnum() for each in self.alphabet])

    def least_rival(self, best: Floats) -> Floats:
        """The lowest score that is still a close call."""
        return np.asarray(best / RIVAL_ODDS)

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
        return chosen


@cache
def detector() -> Network:
    return Network(model_files.packaged(f"models/{model_files.DETECTOR}"))


@lru_cache(maxsize=2)
def plain_recognizer(path: Path) -> Recognizer:
    try:
        return Recognizer(path)
    except (*UNLOADABLE, KeyError) as error:
        raise MarkitaiError(
            "MISSING_COMPONENT",
            f"{path} is not a text recogniser with its own character list.",
            "Delete or replace the file, then run `markitai doctor --fix`.",
        ) from error
