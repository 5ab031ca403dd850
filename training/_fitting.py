"""Fits a network to its lesson, resumably, and exports it for OpenCV."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from firmware_bridge.camera._pose import Picture
from training._artwork import Artwork
from training._chance import Chance

Rendered = TypeVar("Rendered")
CHECKPOINT_STEPS = 250

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Lesson(Generic[Rendered]):
    name: str
    render: Callable[[Chance, Artwork, int], Iterator[Rendered]]  # slow, so done once
    example: Callable[[Chance, Rendered], tuple[Picture, Picture]]  # a fresh input and target
    network: Callable[[], nn.Module]
    loss: Callable[[Tensor, Tensor], Tensor]
    batch: int


def convolutions(*layers: tuple[int, int, int]) -> Iterator[nn.Module]:
    """Each layer is its channels, kernel size and stride."""
    before = 3
    for channels, kernel, stride in layers:
        yield nn.Conv2d(before, channels, kernel, stride, (kernel - 1) // 2, bias=False)
        yield nn.BatchNorm2d(channels)
        yield nn.ReLU(inplace=True)
        before = channels


def fit(
    lesson: Lesson[Rendered], rendered: Sequence[Rendered], steps: int, seed: int, checkpoint: Path
) -> nn.Module:
    """Goes on from `checkpoint` if there is one, with the same result as an unbroken run."""
    torch.manual_seed(seed)
    network = lesson.network().to(memory_format=torch.channels_last)
    *inner, _ = (weight for weight in network.parameters() if weight.ndim > 1)
    rest = [weight for weight in network.parameters() if all(weight is not w for w in inner)]
    optimisers = _Muon(inner), torch.optim.AdamW(rest, lr=4e-3, weight_decay=0.01)
    peaks = [optimiser.defaults["lr"] for optimiser in optimisers]
    parts, done, losses = (network, *optimisers), 0, []
    if checkpoint.exists():
        done, *states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    for step in range(done + 1, steps + 1):
        chance = Chance(f"{seed} {lesson.name} step {step}")
        examples = [lesson.example(chance, one) for one in chance.choices(rendered, k=lesson.batch)]
        inputs, targets = (torch.from_numpy(np.stack(side)) for side in zip(*examples, strict=True))
        loss = lesson.loss(network(inputs.contiguous(memory_format=torch.channels_last)), targets)
        network.zero_grad()
        loss.backward()
        for optimiser, peak in zip(optimisers, peaks, strict=True):
            optimiser.param_groups[0]["lr"] = peak * min(step / 40, 1, 2 * (1 - step / steps))
            optimiser.step()
        losses.append(loss.item())
        if step % CHECKPOINT_STEPS == 0 or step == steps:
            log.info("%s: step %d of %d, loss %.4f", lesson.name, step, steps, np.mean(losses))
            losses.clear()
            torch.save(
                [step, *(part.state_dict() for part in parts)], checkpoint.with_suffix(".part")
            )
            checkpoint.with_suffix(".part").replace(checkpoint)
    return network.eval()


def export(network: nn.Module, example: Picture, path: Path) -> None:
    torch.onnx.export(
        network,
        (torch.from_numpy(example[None]),),
        path,
        input_names=["picture"],
        dynamic_axes={"picture": {2: "height", 3: "width"}} if path.stem == "finder" else None,
        opset_version=13,
        dynamo=False,
    )


class _Muon(torch.optim.Optimizer):
    """Momentum made orthogonal (Keller Jordan and others, 2024), which needs few steps.

    PyTorch's own takes no convolutions, and works in bfloat16, which most CPUs emulate slowly.
    """

    def __init__(self, weights: list[nn.Parameter]) -> None:
        super().__init__(weights, {"lr": 0.02})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            momentum.lerp_(weight.grad, 0.1)
            update = weight.grad.lerp(momentum, 0.9).flatten(1)
            update /= update.norm() + 1e-7
            for _ in range(5):  # Newton-Schulz: drives every singular value towards one
                square = update @ update.T
                update = 3.4445 * update + (2.0315 * square @ square - 4.775 * square) @ update
            weight.mul_(1 - 0.03 * group["lr"]).sub_(update.view(weight.shape), alpha=group["lr"])
