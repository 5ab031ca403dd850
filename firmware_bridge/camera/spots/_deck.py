"""How large the cards are in the picture, and what colour their paper is in this light."""

import math
from collections import deque
from collections.abc import Sequence
from statistics import median

import numpy as np

from firmware_bridge.camera.recognition._corners import diagonal
from firmware_bridge.camera.recognition._pose import Pose
from firmware_bridge.camera.spots import _thresholds as limit
from firmware_bridge.camera.spots._scene import Scene

_REMEMBERED = 9  # measurements, of which the middle one is used
# In heights of an index: a card's usual area, and how much wider and longer a card is than the
# rectangle between the middles of its indices.
_USUAL_AREA, _MARGINS = 12, (0.7, 1.4)


class Deck:
    """Learnt from the cards that are read."""

    def __init__(self) -> None:
        self.index_size: float | None = None
        self.area = 0.0  # of a card. It is only a guess until there is an `index_size`.
        self.white = np.ones(3)
        self._index_sizes: deque[float] = deque(maxlen=_REMEMBERED)
        self._areas: deque[float] = deque(maxlen=_REMEMBERED)

    @property
    def reach(self) -> float:
        """From the middle of a card to its corners."""
        return math.sqrt(self.area / 2)

    def measure(self, corners: Sequence[Pose], scene: Scene) -> None:
        self._index_sizes += (corner.size for corner in corners)
        self.index_size = median(self._index_sizes)
        if across := diagonal(corners):
            sides = np.abs(across[0].offset(*across[1][:2])) + _MARGINS
            self._areas.append(float(sides.prod()) * across[0].size * across[1].size)
        self.area = median(self._areas) if self._areas else _USUAL_AREA * self.index_size**2
        patch = scene.around(scene.picture, corners[0][:2], corners[0].size / 3).reshape(-1, 3)
        if len(patch):
            self.white = np.sort(patch, axis=0)[len(patch) * 2 // 3] + float(limit.DARK_LEVEL)
