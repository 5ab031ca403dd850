"""Puts an exported network's weights back into one that can be trained."""

from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

_NORM = 1.5  # about the length that training gives each filter, which the learning rate suits


@torch.no_grad()
def inherit(network: nn.Sequential, exported: Path, inputs: Tensor) -> None:
    """Makes `network` answer much as the exported one does.

    Exporting folds each convolution's batch normalisation into it. A batch of `inputs` gives the
    statistics from which to part them again.
    """
    graph = onnx.load(exported).graph
    stored = {one.name: torch.tensor(onnx.numpy_helper.to_array(one)) for one in graph.initializer}
    nodes = ((node, [stored[name] for name in node.input if name in stored]) for node in graph.node)
    steps = ((node.op_type, weights) for node, weights in nodes if weights)
    for layer, following in zip(network, [*network[1:], None], strict=True):
        if isinstance(layer, nn.Conv2d | nn.Linear):
            kind, (weight, *bias) = next(steps)
            weight = weight.T if kind == "MatMul" else weight
            if weight.shape[1] != layer.weight.shape[1]:  # it took colour, and now takes grey
                weight = weight.sum(1, keepdim=True)
            layer.weight.copy_(weight)
            if isinstance(following, nn.BatchNorm2d):
                _unfold(layer, following, layer(inputs), *bias)
            elif bias:
                layer.bias.copy_(*bias)
        elif isinstance(layer, nn.BatchNorm1d):
            _, weights = next(steps)
            parts = layer.weight, layer.bias, layer.running_mean, layer.running_var
            for part, weight in zip(parts, weights, strict=True):
                part.copy_(weight)
        inputs = layer(inputs)


def _unfold(convolution: nn.Conv2d, norm: nn.BatchNorm2d, outputs: Tensor, bias: Tensor) -> None:
    norm.weight.copy_(outputs.std((0, 2, 3)))
    norm.bias.copy_(outputs.mean((0, 2, 3)) + bias)
    lengths = convolution.weight.flatten(1).norm(dim=1).clamp(min=1e-6)
    convolution.weight.mul_(_NORM / lengths[:, None, None, None])
