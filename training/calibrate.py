"""Shows what each threshold of confidence costs and saves, on close-ups that weren't trained on.

They are as harsh as the training ones: many are covered, smeared or a few pixels tall.
"""

import math
import pickle
from pathlib import Path

import click
import cv2

from firmware_bridge.camera.recognition._recognizer import Recognizer
from training._chance import Chance
from training._reading import READER

THRESHOLDS = (0.5, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995)


@click.command(help=__doc__)
@click.argument("work", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--scenes", default=6000, show_default=True)
def main(work: Path, scenes: int) -> None:
    cv2.setNumThreads(1)
    art = pickle.loads((work / "artwork.pickle").read_bytes())
    recognizer = Recognizer(sure_rank=min(THRESHOLDS))
    right, wrong, indices = [], [], 0
    for shot, middle in READER.render(Chance("calibration"), art, scenes):
        ranks = {mark.rank for mark in shot.marks}
        indices += bool(ranks - {"?"})
        for seen in recognizer.sight(shot.picture()):
            if seen.code != "??" and math.dist(seen.pose[:2], middle[:2]) < middle.size / 2:
                (right if seen.code[0] in ranks else wrong).append(seen.rank_confidence)
    click.echo(f"{scenes} scenes, {indices} with an index\nthreshold  right  wrong")
    for threshold in THRESHOLDS:
        counts = [sum(confidence >= threshold for confidence in kind) for kind in (right, wrong)]
        click.echo(f"{threshold:9} {counts[0]:6} {counts[1]:6}")


if __name__ == "__main__":
    main()
