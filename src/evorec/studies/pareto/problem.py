"""The paper's problem: which items to list for a user, under its two objectives."""

from dataclasses import dataclass

import numpy as np

from evorec.core.arrays import Bools, Floats, Ints, ratio
from evorec.optimize import Bits, Front, FrontSearch


@dataclass(frozen=True)
class PublishedProblem:
    """A bit for each item. f1 = |R ∩ L|/|L| and f2 = |R ∖ L|/|R|, negated to be minimised."""

    liked: Bools

    def __call__(self, lists: Ints) -> Floats:
        hits = lists[:, self.liked].sum(axis=1)
        sizes = lists.sum(axis=1)
        f1 = hits / (self.liked.sum() or 1)
        f2 = ratio(sizes - hits, sizes, 0)
        return -np.column_stack((f1, f2))

    def solve(self, algorithm: FrontSearch, generations: int, seed: int) -> Front:
        budget = algorithm.population * (generations + 1)
        return algorithm.minimize(self, Bits(len(self.liked)), evaluations=budget, seed=seed)

    def closed_form(self) -> Front:
        """Every other item, and h = 0 … |L| of the liked ones."""
        place_among_liked = np.cumsum(self.liked) * self.liked  # 0 for the other items
        hits = np.arange(self.liked.sum() + 1)
        lists = (place_among_liked <= hits[:, None]).astype(int)
        return Front.of(lists, self(lists))


def final_answer(front: Front) -> Ints:
    """The paper's choice: the items of the list with the highest f1."""
    return np.flatnonzero(front.points[front.values[:, 0].argmin()])
