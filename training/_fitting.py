"""Fits a network to its lesson and exports it for OpenCV."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.recognition._pose import CROP_HEIGHT, CROP_WIDTH
from training._artwork import Artwork
from training._chance import Chance
from training._inheriting import inherit

Rendered = TypeVar("Rendered")
CHECKPOINT_STEPS = 250
GENTLER = 0.3  # the part of the learning rate for a network that has learnt already

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Lesson(Generic[Rendered]):
    name: str
    render: Callable[[Chance, Artwork, int], Iterator[Rendered]]  # slow, so done once
    example: Callable[[Chance, Rendered], tuple[Picture, Picture]]  # a fresh input and target
    network: Callable[[], nn.Sequential]
    loss: Callable[[Tensor, Tensor], Tensor]
    batch: int
    pace: dict[int, float]  # the part of the full learning rate at some steps; linear between


def convolutions(planes: int, *layers: tuple[int, int, int]) -> Iterator[nn.Module]:
    """For an input of so many planes. Each layer is its channels, kernel size and stride."""
    before = planes
    for channels, kernel, stride in layers:
        yield nn.Conv2d(before, channels, kernel, stride, (kernel - 1) // 2, bias=False)
        yield nn.BatchNorm2d(channels)
        yield nn.ReLU(inplace=True)
        before = channels


class Pupil(Generic[Rendered]):
    """A network in training. Made again after a stop, it goes on to the very same result."""

    def __init__(
        self, lesson: Lesson[Rendered], effort: float, seed: int, work: Path, start: Path | None
    ) -> None:
        """`start` is a folder of exported networks to go on from, instead of from nothing."""
        self._start = start and start / f"{lesson.name}.onnx"
        self._lesson, self._effort, self._seed = lesson, effort, seed
        self._checkpoint = work / f"{lesson.name}-seed{seed}-effort{effort:g}.pt"
        torch.manual_seed(seed)
        self._network = lesson.network().to(memory_format=torch.channels_last)
        weights = list(self._network.parameters())
        *inner, _ = (weight for weight in weights if weight.ndim > 1)
        rest = [weight for weight in weights if all(weight is not other for other in inner)]
        self._optimisers = _Muon(inner), torch.optim.AdamW(rest, lr=4e-3, weight_decay=0.01)
        self._parts = self._network, *self._optimisers
        self._step = 0
        if self._checkpoint.exists():
            self._step, *states = torch.load(self._checkpoint)
            for part, state in zip(self._parts, states, strict=True):
                part.load_state_dict(state)

    def study(self, rendered: Sequence[Rendered], until: int) -> None:
        """Trains up to a step of the lesson's `pace`."""
        last, losses = round(self._effort * until), []
        if self._start and not self._step:
            inherit(self._network, self._start, self._batch(rendered)[0])
        while self._step < last:
            self._step += 1
            losses.append(self._learn(rendered))
            if self._step % CHECKPOINT_STEPS == 0 or self._step == last:
                log.info("%s: step %d, loss %.4f", self._lesson.name, self._step, np.mean(losses))
                losses.clear()
                unfinished = self._checkpoint.with_suffix(".part")
                torch.save([self._step, *(part.state_dict() for part in self._parts)], unfinished)
                unfinished.replace(self._checkpoint)

    def export(self, folder: Path) -> None:
        torch.onnx.export(
            self._network,
            (torch.zeros(1, self._network[0].in_channels, CROP_HEIGHT, CROP_WIDTH),),
            folder / f"{self._lesson.name}.onnx",
            input_names=["picture"],
            opset_version=13,
            dynamo=False,
        )

    def _batch(self, rendered: Sequence[Rendered]) -> tuple[Tensor, Tensor]:
        lesson = self._lesson
        chance = Chance(f"{self._seed} {lesson.name} step {self._step}")
        examples = [lesson.example(chance, one) for one in chance.choices(rendered, k=lesson.batch)]
        inputs, targets = (torch.from_numpy(np.stack(side)) for side in zip(*examples, strict=True))
        return inputs.contiguous(memory_format=torch.channels_last), targets

    def _learn(self, rendered: Sequence[Rendered]) -> float:
        lesson = self._lesson
        inputs, targets = self._batch(rendered)
        loss = lesson.loss(self._network(inputs), targets)
        self._network.zero_grad()
        loss.backward()
        pace = float(np.interp(self._step / self._effort, *zip(*lesson.pace.items(), strict=True)))
        pace *= GENTLER if self._start else 1
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = optimiser.defaults["lr"] * pace
            optimiser.step()
        return loss.item()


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
