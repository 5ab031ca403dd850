"""What a table's records say of its overhead camera, and when amounts wait for that camera.

A shoe reads a card before it lands. If the amounts showed at once, a misread dealer's card could be
paid before the camera had seen it. So a result waits until the camera has *passed* its cards. It
waits only while the camera can see, and the dealer can end the wait with a key.
"""

from msgspec import Struct

from dealer_assist.game import Round
from dealer_assist.journal._kinds import CameraState, SeenHands
from dealer_assist.journal._messages import NO_MESSAGE, PackedMessage


class Doubt(Struct, frozen=True):
    """The felt and the screen differ."""

    message: PackedMessage
    hands: SeenHands
    ties: tuple[int, ...] = ()
    asks_tie: int | None = None


class OverheadState(Struct, frozen=True):
    camera: CameraState = "none"
    message: PackedMessage = NO_MESSAGE  # why it is blind
    passed: int = 0  # the `result_serial` that was last let through
    was_unseen: bool = False  # That result was let through without being checked.
    doubt: Doubt | None = None

    def holds_back(self, round: Round) -> bool:
        return self.camera == "watching" and result_serial(round) not in (0, self.passed)


def result_serial(round: Round) -> int:
    """Gives the newest serial among the cards that the round's results rest on, or 0 for none."""
    if round.phase in ("betting", "dealing"):
        return 0
    count = len(round.layout.places) if round.phase == "settled" else len(round.wagers) + 1
    return max(round.serials[:count])
