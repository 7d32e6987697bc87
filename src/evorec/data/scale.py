"""The range that ratings live in."""

from typing import NamedTuple

import numpy as np

from evorec.core.arrays import Floats


class Scale(NamedTuple):
    """The lowest and highest possible rating."""

    low: float
    high: float

    @property
    def span(self) -> float:
        """high − low, or 1 where all ratings are equal, so that it can always be divided by."""
        return self.high - self.low or 1.0

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    @property
    def liked(self) -> float:
        """The lowest rating in the top quarter of the scale: 4 of 5."""
        return self.high - (self.high - self.low) / 4

    def clip(self, values: Floats) -> Floats:
        return np.clip(values, self.low, self.high)

    def position(self, values: Floats) -> Floats:
        """Where values lie on the scale, from 0 to 1. Equal ratings all lie at the top."""
        return 1 - (self.high - values) / self.span
