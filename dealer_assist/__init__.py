"""Dealer Assist settles Casino War. To settle a recorded shoe from Python:

    for round in dealer_assist.replay("friday.shoe"):
        print(round.round, round.house)

The names here are the whole of the Python API. The subpackages may change in any release.
"""

from dealer_assist._api import ExpectationError, replay
from dealer_assist.game import (
    AmbiguousError,
    DealerAssistError,
    IllegalError,
    MalformedError,
    RoundResult,
    SeatResult,
)

__all__ = [
    "AmbiguousError",
    "DealerAssistError",
    "ExpectationError",
    "IllegalError",
    "MalformedError",
    "RoundResult",
    "SeatResult",
    "replay",
]
