"""The one source of randomness in rendering."""

import math
import random

import numpy as np

Colour = tuple[float, float, float]  # blue, green, red


class Chance(random.Random):
    def __init__(self, seed: str) -> None:
        super().__init__(seed)
        self.arrays = np.random.default_rng(self.getrandbits(64))

    def happens(self, probability: float) -> bool:
        return self.random() < probability

    def scale(self, low: float, high: float) -> float:
        """As likely in one octave as in another."""
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def angle(self) -> float:
        return self.uniform(-math.pi, math.pi)

    def near(self, colour: Colour, spread: float) -> Colour:
        blue, green, red = (min(max(self.gauss(part, spread), 0), 255) for part in colour)
        return blue, green, red

    def colour(self) -> Colour:
        grey = self.uniform(0, 255)
        return self.near((grey, grey, grey), self.choice((6, 25, 70)))
