"""How many real photographs of cards the camera's recogniser reads.

DEALER_ASSIST_PHOTOS names a folder with `labels.csv`, whose columns are `file` (folder/name),
`cards` (the distinct face-up cards, between spaces) and `kind` (single, multi or none).

A single card is right when it alone is named, with its suit. It is wrong when any rank or suit is
named that the picture doesn't hold. All else, `K?` included, is no answer.

Every picture is also read mirrored, and recoloured as in other light.
"""

import csv
import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2

from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.recognition._corners import distinct_cards
from firmware_bridge.camera.recognition._recognizer import Recognizer
from tests.firmware_bridge.camera.lights import LIGHTS, relit

BASELINE = "template matching, on 380 single cards in white light: 32.1% right, 2.9% wrong"
TARGETS = (
    "99% right in clear view, 98% in bidly-lit, 90% in edje-tf, 99% of the cards in abeleda and"
    " notanumber11, and no wrong rank in any picture, mirrored or not"
)


def score(kind: str, cards: list[str], answers: list[str]) -> Counter[str]:
    named = {code for code in answers if "?" not in code}
    wrong_ranks = {code[0] for code in answers} - {card[0] for card in cards} - {"?"}
    tally = Counter({"pictures": 1, "wrong ranks": len(wrong_ranks)})
    tally["wrong suits"] = sum(code[0] not in wrong_ranks for code in named - set(cards))
    if kind == "single":
        wrong = wrong_ranks or named - set(cards)
        tally.update(["singles", "wrong" if wrong else "right" if named else "no answer"])
        tally["rank alone"] = not (wrong or named) and cards[0][0] + "?" in answers
    else:
        tally.update({"among several": len(cards), "found": len(named & set(cards))})
    return tally


def measure(
    folder: Path, change: Callable[[Picture], Picture], *, thorough: bool
) -> dict[str, Counter[str]]:
    """The tally of each folder, and of all, when each picture is first put through `change`."""
    recognizer = Recognizer()
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    with (folder / "labels.csv").open(newline="", encoding="utf-8") as labels:
        for row in csv.DictReader(labels):
            picture = cv2.imread(str(folder / row["file"]))
            if picture is None:
                raise SystemExit(f"{row['file']} is in labels.csv but can't be read as a picture.")
            picture = change(picture)
            start = time.process_time_ns()
            answers = distinct_cards(recognizer.sight(picture, thorough=thorough))
            spent = time.process_time_ns() - start
            tally = score(row["kind"], row["cards"].split(), answers) + Counter(ns=spent)
            if tally["wrong ranks"] or tally["wrong suits"]:
                print(f"  ! {row['file']} holds {row['cards']}, but gave {' '.join(answers)}")
            tallies[row["file"].split("/")[0]] += tally
    return {**tallies, "all": sum(tallies.values(), Counter())}


def report(name: str, tally: Counter[str]) -> str:
    return (
        f"  {name:16} {tally['right']:3} / {tally['wrong']} / {tally['no answer']:3}"
        f" ({tally['right'] / max(tally['singles'], 1):6.1%}; {tally['rank alone']} rank only)"
        f"  among several {tally['found']:3} of {tally['among several']:3}"
        f"  wrong ranks {tally['wrong ranks']}, suits {tally['wrong suits']}"
        f"  {tally['ns'] / tally['pictures'] / 1e6:4.0f} ms"
    )


def main() -> None:
    if not os.environ.get("DEALER_ASSIST_PHOTOS"):
        print("Skipped: set DEALER_ASSIST_PHOTOS to a folder of photographs with labels.csv.")
        return
    folder = Path(os.environ["DEALER_ASSIST_PHOTOS"])
    cv2.setNumThreads(1)
    print("Single cards right / wrong / no answer; errors in any picture; CPU time a picture")
    print(f"Target: {TARGETS}\nBaseline: {BASELINE}")
    for title, thorough in (("As stills", True), ("As video frames", False)):
        print(title)
        for name, tally in measure(folder, lambda picture: picture, thorough=thorough).items():
            print(report(name, tally))
        mirrored = measure(folder, partial(cv2.flip, flipCode=1), thorough=thorough)
        print(report("all, mirrored", mirrored["all"]))
    print("All, recoloured as in other light, as video frames")
    for light in LIGHTS:
        print(report(light, measure(folder, partial(relit, light=light), thorough=False)["all"]))


if __name__ == "__main__":
    main()
