"""Remakes the camera's networks: fetches the sources, renders scenes, trains and exports.

WORK is a folder for what is made on the way. A run that was stopped goes on from it, so empty it
after changing the code.
"""

import logging
import math
import pickle
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeVar

import click
import cv2
import torch

from firmware_bridge.camera.recognition._networks import MODELS
from training import _artwork, _false_alarms, _finding, _reading, _sources
from training._chance import Chance
from training._finding import FINDER
from training._fitting import Pupil, log
from training._reading import READER

Kept = TypeVar("Kept")
Render = Callable[[Chance, _artwork.Artwork, int], Iterator[Kept]]

SHARD = 1000  # scenes in a file
SHARDS = {"finder": 60, "reader": 280, "alarms": 10}


@click.command(help=__doc__)
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--seed", default=1, show_default=True)
@click.option(
    "--only", type=click.Choice(["finder", "reader"]), help="The reader needs WORK's finder."
)
@click.option("--effort", default=1.0, help="Multiplies the scenes and the steps.")
@click.option(
    "--start",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Go on from the finder.onnx and reader.onnx in this folder.",
)
def main(work: Path, seed: int, only: str | None, effort: float, start: Path | None) -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    # More threads would change the order of sums, and so the result.
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    torch.set_flush_denormal(True)
    _sources.fetch(work / "sources")
    art = _kept(work / "artwork.pickle", partial(_artwork.load, work / "sources"))

    def rendered(name: str, render: Render[Kept]) -> list[Kept]:
        scenes = []
        for shard in range(math.ceil(SHARDS[name] * effort)):
            label = f"{name}-seed{seed}-shard{shard}"
            scenes += _kept(work / f"{label}.pickle", partial(_shard, render, art, label))
        return scenes

    if only != "reader":
        finder = Pupil(FINDER, effort, seed, work, start)
        finder.study(rendered("finder", FINDER.render), _finding.END)
        finder.export(work)
        finder.export(MODELS)
    if only != "finder":
        reader = Pupil(READER, effort, seed, work, start)
        close_ups = rendered("reader", READER.render)
        reader.study(close_ups, _reading.ALARMS_FROM)
        reader.export(work)
        alarms = rendered("alarms", partial(_false_alarms.gather, work))
        alarms = Chance(str(seed)).choices(alarms, k=len(close_ups) // 5)
        reader.study(close_ups + alarms, _reading.END)
        reader.export(MODELS)


def _shard(render: Render[Kept], art: _artwork.Artwork, label: str) -> list[Kept]:
    log.info("rendering %s", label)
    return list(render(Chance(label), art, SHARD))


def _kept(path: Path, make: Callable[[], Kept]) -> Kept:
    if not path.exists():
        path.with_suffix(".part").write_bytes(pickle.dumps(make()))
        path.with_suffix(".part").replace(path)
    return pickle.loads(path.read_bytes())


if __name__ == "__main__":
    main()
