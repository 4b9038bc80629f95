"""Rewrite the PP-OCRv6 recogniser so that most of its arithmetic is 8-bit.

Two thirds of the work is in blocks of pointwise convolution, GELU, pointwise convolution. Those
are matrix products once channels come last, and ONNX Runtime quantises a product's input as it
runs, so no calibration data is needed. The runtime's own quantiser is slower and less exact here.
"""

from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import NodeProto, helper, numpy_helper

from markitai.ocr.networks import Floats

_RUNTIME_DOMAIN = "com.microsoft"
_BLOCK = ["Conv", "Div", "Erf", "Add", "Mul", "Mul", "Conv"]  # GELU is spelled out in opset 11
# Below this, transposing costs more than 8-bit products save.
_LEAST_CHANNELS = 96


def quantize(simplified: Path, left_out: NDArray[np.bool_]) -> tuple[bytes, Floats, Floats]:
    """`simplified` is a recogniser that has had its constants folded.

    The new model gives logits, except for the characters `left_out`, and then its last features.
    With it come the weights and biases that make the missing logits from those.
    """
    model = onnx.load(simplified)
    graph = _Graph(model.graph)
    *old, product, bias, softmax = model.graph.node
    index = 0
    kinds = [node.op_type for node in old]
    while index < len(old):
        if kinds[index : index + len(_BLOCK)] == _BLOCK and graph.is_wide(old[index]):
            expand, *_, project, after = old[index : index + len(_BLOCK) + 1]
            ends = {expand.input[0], project.output[0]}
            is_residual = after.op_type == "Add" and set(after.input) == ends
            graph.add_block(expand, project, after if is_residual else None)
            index += len(_BLOCK) + is_residual
        else:
            graph.nodes.append(old[index])
            index += 1
    # A softmax over 18,000 characters at every step is wasted: few steps need one.
    features, weights, biases = (
        product.input[0],
        graph.array(product.input[1]),
        graph.array(bias.input[1]),
    )
    graph.add_product(features, weights[:, ~left_out], biases[~left_out], softmax.output[0])
    outputs = [softmax.output[0], features]
    used = {name for node in graph.nodes for name in node.input}
    rewritten = helper.make_graph(
        graph.nodes,
        model.graph.name,
        model.graph.input,
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs],
        [tensor for name, tensor in graph.tensors.items() if name in used],
    )
    model.graph.CopyFrom(rewritten)
    if all(opset.domain != _RUNTIME_DOMAIN for opset in model.opset_import):
        model.opset_import.append(helper.make_opsetid(_RUNTIME_DOMAIN, 1))
    return model.SerializeToString(), np.ascontiguousarray(weights[:, left_out]), biases[left_out]


class _Graph:
    def __init__(self, original: onnx.GraphProto) -> None:
        self.tensors = {tensor.name: tensor for tensor in original.initializer}
        self.nodes: list[NodeProto] = []

    def is_wide(self, convolution: NodeProto) -> bool:
        _, channels, *kernel = self.tensors[convolution.input[1]].dims
        return kernel == [1, 1] and int(channels) >= _LEAST_CHANNELS

    def add_block(self, expand: NodeProto, project: NodeProto, residual: NodeProto | None) -> None:
        """With the residual added inside, the runtime folds both transposes into other steps."""
        name = (residual or project).output[0]
        self._add("Transpose", [expand.input[0]], f"{name}/in", perm=[0, 2, 3, 1])
        self._add_pointwise(expand, f"{name}/in", f"{name}/wide")
        # The tanh form differs by less than the 8-bit rounding that follows, and is quicker.
        self._add("FastGelu", [f"{name}/wide"], f"{name}/active", domain=_RUNTIME_DOMAIN)
        self._add_pointwise(project, f"{name}/active", f"{name}/out")
        if residual:
            self._add("Add", [f"{name}/in", f"{name}/out"], f"{name}/sum")
        self._add("Transpose", [f"{name}/{'sum' if residual else 'out'}"], name, perm=[0, 3, 1, 2])

    def _add_pointwise(self, convolution: NodeProto, source: str, result: str) -> None:
        weights = self.array(convolution.input[1])[:, :, 0, 0].T
        self.add_product(source, weights, self.array(convolution.input[2]), result)

    def add_product(self, source: str, weights: Floats, biases: Floats, result: str) -> None:
        scales = np.maximum(np.abs(weights).max(axis=0), 1e-8) / 127
        inputs = [
            source,
            self._constant(f"{result}/weights", np.rint(weights / scales).astype(np.int8)),
            self._constant(f"{result}/scales", scales.astype(np.float32)),
            "",  # symmetric weights have no zero point
            self._constant(f"{result}/biases", biases),
        ]
        self._add("DynamicQuantizeMatMul", inputs, result, domain=_RUNTIME_DOMAIN)

    def _add(
        self,
        kind: str,
        inputs: list[str],
        result: str,
        domain: str = "",
        perm: list[int] | None = None,
    ) -> None:
        self.nodes.append(helper.make_node(kind, inputs, [result], domain=domain, perm=perm))

    def array(self, name: str) -> Floats:
        return numpy_helper.to_array(self.tensors[name])

    def _constant(self, name: str, array: NDArray[np.generic]) -> str:
        self.tensors[name] = numpy_helper.from_array(array, name)
        return name
