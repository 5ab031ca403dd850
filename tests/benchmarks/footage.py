"""Whether real recordings give exactly their cards.

DEALER_ASSIST_FOOTAGE names a folder of videos with `labels.csv`, whose columns are `file` and
`cards`: the face-up cards in the order laid, between spaces. Cards that lie in the first frame have
no order, so any order of them is right. Face-down cards are left out.
"""

import csv
import os
from pathlib import Path

import cv2

from firmware_bridge.camera import is_video, read_video
from firmware_bridge.camera.recognition._corners import distinct_cards
from firmware_bridge.camera.recognition._recognizer import Recognizer


def is_exact(read, laid, lying):
    return sorted(read[:lying]) == sorted(laid[:lying]) and read[lying:] == laid[lying:]


def main() -> None:
    if not (folder := os.environ.get("DEALER_ASSIST_FOOTAGE")):
        print("Skipped: set DEALER_ASSIST_FOOTAGE to a folder of videos with labels.csv.")
        return
    with Path(folder, "labels.csv").open(newline="", encoding="utf-8") as labels:
        rows = [row for row in csv.DictReader(labels) if is_video(Path(folder, row["file"]))]
    print("Real footage. Target: every video gives exactly its cards")
    for row in rows:
        path, laid = Path(folder, row["file"]), row["cards"].split()
        seen = list(read_video(path, burns_read=False))
        read = [card.code for card in seen if not isinstance(card, str)]
        first = cv2.VideoCapture(str(path)).read()[1]
        lying = len(distinct_cards(Recognizer().sight(first, thorough=True)))
        verdict = "exact" if is_exact(read, laid, lying) else f"WRONG: {' '.join(read)}"
        print(f"  {row['file']:22} {len(laid):2} cards, {verdict}; {len(seen) - len(read)} doubts")


if __name__ == "__main__":
    main()
