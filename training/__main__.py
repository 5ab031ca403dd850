"""Remakes the camera's networks: fetches the sources, renders examples, trains and exports."""

import logging
import pickle
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import click
import cv2
import torch

from training import _artwork, _sources
from training._chance import Chance
from training._finding import FINDER
from training._fitting import Lesson, export, fit, log
from training._reading import READER

Kept = TypeVar("Kept")
PACKAGE = Path(__file__).parents[1] / "firmware_bridge" / "camera"
SHARD = 1000  # scenes in a file
# Each network's lesson, shards of scenes and steps of training.
COURSES = {"finder": (FINDER, 50, 9000), "reader": (READER, 200, 7000)}


@click.command(help=__doc__)
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--seed", default=1, show_default=True)
@click.option("--only", type=click.Choice(list(COURSES)), help="Make just one of the networks.")
@click.option("--effort", default=1.0, help="Multiplies the scenes and the steps. Try 0.05 first.")
@click.option(
    "--out", type=click.Path(exists=True, file_okay=False, path_type=Path), default=PACKAGE
)
def main(work: Path, seed: int, only: str | None, effort: float, out: Path) -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    # More threads would change the order of sums, and so the result.
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    torch.set_flush_denormal(True)
    _sources.fetch(work / "sources")
    art = _kept(work / "artwork.pickle", partial(_artwork.load, work / "sources"))
    for name in [only] if only else COURSES:
        lesson, shards, steps = COURSES[name]
        rendered = []
        for shard in range(max(round(shards * effort), 1)):
            label = f"{name}-seed{seed}-shard{shard}"
            rendered += _kept(work / f"{label}.pickle", partial(_render, lesson, art, label))
        steps = max(round(steps * effort), 1)
        network = fit(lesson, rendered, steps, seed, work / f"{name}-seed{seed}-steps{steps}.pt")
        export(network, lesson.example(Chance(name), rendered[0])[0], out / f"{name}.onnx")


def _render(lesson: Lesson[Kept], art: _artwork.Artwork, label: str) -> list[Kept]:
    log.info("rendering %s", label)
    return list(lesson.render(Chance(label), art, SHARD))


def _kept(path: Path, make: Callable[[], Kept]) -> Kept:
    """Made once, so that a run that was stopped goes on where it was."""
    if not path.exists():
        path.with_suffix(".part").write_bytes(pickle.dumps(make()))
        path.with_suffix(".part").replace(path)
    return pickle.loads(path.read_bytes())


if __name__ == "__main__":
    main()
