"""What the frames have said of one card so far."""

from collections import Counter
from collections.abc import Sequence

from firmware_bridge.camera.recognition._recognizer import UNREAD, Sighting
from firmware_bridge.camera.spots._outlines import Outline

_MAJORITY = 4  # frames for a rank or a suit, for each frame against it


class Votes:
    def __init__(self) -> None:
        self.rival = False  # it may be a misreading of a card that was read in this place
        self._ranks: Counter[str] = Counter()
        self._suits: Counter[str] = Counter()
        self._looks: Counter[str] = Counter()

    def code(self, frames: int = 1) -> str:
        """What at least so many frames agree on."""
        rank = _winner(self._ranks, frames)
        return UNREAD if rank == "?" else rank + _winner(self._suits, frames)

    @property
    def named(self) -> bool:
        return bool(self._ranks)

    @property
    def face_up(self) -> bool:
        looks = self._looks
        return self.named or looks["index"] >= 2 or looks["face"] >= max(2, looks["shape"] / 4)

    @property
    def is_card(self) -> bool:
        """Whether it is a card beyond doubt, read or not."""
        looks = self._looks
        if looks["whole"] >= 2 or looks["sure"] >= 3 or looks["pair"] >= 2:
            return True
        if looks["sure"] and looks["face"] >= 4:
            return True
        if self.rival:
            return False
        return looks["index"] >= 3 or (self.named and looks["index"] + looks["shape"] >= 2)

    def count(self, sightings: Sequence[Sighting], outline: Outline | None) -> None:
        # A frame has one vote for each thing it says, so corners that disagree cancel out.
        self._ranks.update({sighting.code[0] for sighting in sightings} - {"?"})
        self._suits.update({sighting.code[1] for sighting in sightings} - {"?"})
        if len(sightings) > 1 and all(sighting.code != UNREAD for sighting in sightings):
            self.rival = False  # two corners are not misread alike
        self._looks.update(index=int(bool(sightings)), pair=int(len(sightings) > 1))
        if outline is not None:
            self._looks.update(shape=1, whole=int(outline.whole), face=int(outline.face_up))
            self._looks.update(sure=int(outline.sure))

    def take_for_a_card(self, *, face_up: bool) -> None:
        if not self.is_card:  # what was read of it may have been a corner of another
            self._ranks.clear()
            self._suits.clear()
        self._looks.update(shape=2, whole=2, face=2 * face_up)


def _winner(votes: Counter[str], frames: int) -> str:
    for name, count in votes.most_common(1):
        if count >= max(frames, _MAJORITY * (votes.total() - count)):
            return name
    return "?"
