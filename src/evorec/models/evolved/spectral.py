"""A filter on the strongest directions of the graph of users and items."""

from collections.abc import Callable
from typing import ClassVar, Self

import numpy as np
from scipy import linalg, sparse
from threadpoolctl import threadpool_limits

from evorec.core.arrays import Floats, Ints, Singles
from evorec.core.kernels import kernel
from evorec.core.settings import Count, Natural, Probability
from evorec.core.threads import computed_once, map_blocks
from evorec.data import Histories, Ratings, Rows
from evorec.models.base import Change
from evorec.models.evolved.member import Decay, Exponent, Member, scaled_columns
from evorec.models.reasons import Reason, because_of_items
from evorec.models.serving import Scores
from evorec.models.state import Array
from evorec.models.strengths import training_strengths
from evorec.optimize import Range

BANDS = {"broad": 16, "middle": 4, "fine": 1}  # the first 1/16, 1/4 and all of the directions

_UNLIKED = 0.4  # fixed, so that no gene asks for another decomposition
_MOST_RANK = 1024
_MOST_CELLS = 1 << 27  # of users' and items' vectors together: half a gigabyte
_NEGLIGIBLE = 1e-6  # of the largest eigenvalue; below it, single precision holds only noise
_BLOCK_ROWS = 2048
_PANEL_COLUMNS = 32


class SpectralFilter(Member):
    """score = x·D^−a·V·σ^p·Vᵀ·D^b, where D holds each item's number of users.

    V and σ come from a randomised SVD of the ratings divided by √n_u·d_i^e. No gene changes them.
    A small update keeps V, and gives each new item the row that its users imply.
    """

    rank: Count | None = None
    """The number of directions. By default a tenth of the users or items, and at most 1,024."""
    item_power: Probability = 0.5
    """e: how much a popular item's column is scaled down before the SVD."""
    passes: Count = 4
    """The power iterations of the SVD."""
    source_discount: Exponent = 0.3
    """a: how much less a popular item of the history says."""
    target_boost: Exponent = 0.4
    """b: how much of an item's popularity is given back to its score."""
    sharpness: Exponent = 0.3
    """p: how much the broadest tastes stand out."""
    seed: Natural = 0
    """Of the SVD."""

    in_short: ClassVar = "Smooths a person's history over the graph of who picked what."
    search_space: ClassVar = Member.search_space | {
        "source_discount": Range(-0.3, 1.0),
        "target_boost": Range(-0.2, 1.0),
        "sharpness": Range(-2.0, 6.0),
    }
    serving_settings: ClassVar = frozenset({"repeats", "memory", *search_space})
    state: ClassVar = {"vectors": Array("items", "rank"), "strengths": Array("rank")}
    rank_share: ClassVar[float] = 1.0  # of the default rank

    def score_histories(self, histories: Histories) -> Scores:
        scores = (self._tastes(histories) * self._filter) @ self.vectors.T
        return np.where(scores == 0, np.nan, scores * self._target_weights)

    def score_candidates(self, histories: Histories, candidates: Ints) -> Floats:
        """Only these items' scores for each person, which is far less work than all."""
        products = self._products(histories, candidates, self._band_ends[:0])
        return products[..., 0] * self._target_weights[candidates]

    def scores_and_band_fits(self, histories: Histories, candidates: Ints) -> tuple[Floats, Floats]:
        """Also people × candidates × `BANDS`: the person's taste along the item's own direction.

        This tells a niche item that fits well from a popular one that fits loosely.
        """
        products = self._products(histories, candidates, self._band_ends)
        scores = products[..., 0] * self._target_weights[candidates]
        return scores, products[..., 1:] / self._band_lengths[candidates]

    @computed_once
    def coverage(self) -> Floats:
        """How much of each item the directions hold: the length of its row of V, over the mean."""
        lengths = self._band_lengths[:, -1]
        return lengths / lengths.mean()

    def reason(self, history: Histories, item: int) -> Reason | None:
        items, strengths = self._evidence(history).row(0)
        toward_item = self.vectors[items] @ (self._filter * self.vectors[item])
        return because_of_items(self.ratings, items, strengths * toward_item * (items != item))

    def memory_needed(self, ratings: Ratings) -> float:
        return 4.0 * self._rank_for(ratings) * (ratings.n_users + 3 * ratings.n_items)

    def _fit(self, ratings: Ratings) -> None:
        shape = (ratings.n_items, self._rank_for(ratings))
        basis = np.random.default_rng(self.seed).standard_normal(shape, np.float32)
        self.vectors, self.strengths = strongest_directions(self._matrix(), basis, self.passes)

    def _update(self, previous: Self, change: Change) -> None:
        if not change.small:
            self._fit(self.ratings)
            return
        self.strengths = previous.strengths
        added = self.ratings.n_items - len(previous.vectors)
        self.vectors = np.pad(previous.vectors, ((0, added), (0, 0)))
        new = change.items[~self.vectors[change.items].any(axis=1)]
        matrix = self._matrix()
        self.vectors[new] = (matrix[:, new].T @ matrix) @ self.vectors / self.strengths**2

    def _rank_for(self, ratings: Ratings) -> int:
        users = int(np.count_nonzero(ratings.user_counts))
        items = int(np.count_nonzero(ratings.item_counts))
        fitting = min(min(users, items) // 10, _MOST_RANK, _MOST_CELLS // (users + items))
        return min(self.rank or max(round(self.rank_share * fitting), 4), users, items)

    def _matrix(self) -> sparse.csr_array:
        rows = training_strengths(self.ratings, _UNLIKED, _UNLIKED)
        values = rows.values / rows.values.mean() / np.sqrt(np.repeat(rows.sizes, rows.sizes))
        values *= self._item_powers(-self.item_power)[rows.columns]
        return rows.with_values(values).as_scipy().astype(np.float32)

    def _evidence(self, histories: Histories) -> Rows:
        return scaled_columns(self.history_weights(histories), self._source_weights)

    def _tastes(self, histories: Histories) -> Singles:
        rows = self._evidence(histories)
        return rows.to_scipy(rows.values.astype(np.float32)) @ self.vectors

    def _products(self, histories: Histories, candidates: Ints, ends: Ints) -> Floats:
        return _products(self._tastes(histories), self._filter, self.vectors, candidates, ends)

    @computed_once
    def _filter(self) -> Singles:
        return ((self.strengths / self.strengths[0]) ** self.sharpness).astype(np.float32)

    @computed_once
    def _source_weights(self) -> Floats:
        return self._item_powers(-self.source_discount)

    @computed_once
    def _target_weights(self) -> Floats:
        return self._item_powers(self.target_boost)

    @computed_once
    def _band_ends(self) -> Ints:
        rank = len(self.strengths)
        return np.array([min(max(rank // part, 2), rank) for part in BANDS.values()])

    @computed_once
    def _band_lengths(self) -> Floats:
        bands = (self.vectors[:, :end] for end in self._band_ends)
        squares = np.column_stack([np.einsum("ij,ij->i", band, band) for band in bands])
        return np.sqrt(np.maximum(squares, 1e-12), dtype=np.float64)


class CoarseSpectralFilter(SpectralFilter):
    """`SpectralFilter` with fewer directions, in which popular items weigh more.

    It reads the whole history alike, and so stands for lasting taste. It errs in other places, so
    the two together rank better than either.
    """

    rank: Count | None = None
    """The number of directions. By default three eighths of `spectral`'s."""
    recency: Decay | None = 0.0
    """How fast an event's weight falls with its age."""
    item_power: Probability = 0.25
    source_discount: Exponent = 0.18
    target_boost: Exponent = 0.2
    sharpness: Exponent = 0.0

    in_short: ClassVar = "Smooths a person's history over the main tastes in popular items."
    rank_share: ClassVar = 3 / 8

    def idle_genes(self, ratings: Ratings) -> set[str]:
        return super().idle_genes(ratings) | {"recency", "pause"}


def strongest_directions(
    matrix: sparse.csr_array, basis: Singles, passes: int
) -> tuple[Singles, Floats]:
    """Right singular vectors as columns, and their values, by subspace iteration from `basis`.

    BLAS is held to one thread and blocks go to ours, so that the thread count changes no bit.
    """
    with threadpool_limits(1, "blas"):
        for _ in range(passes):
            basis = _by_panels(lambda panel: matrix.T @ (matrix @ panel), basis, len(basis))
            squares, rotation = _principal_axes(basis)
            basis = _times(basis, rotation / np.sqrt(squares))
        squares, rotation = _principal_axes(_by_panels(matrix.dot, basis, matrix.shape[0]))
        return _times(basis, rotation), np.sqrt(squares)


def _principal_axes(columns: Singles) -> tuple[Floats, Floats]:
    """The eigenvalues and eigenvectors of XᵀX that are not negligible, largest first."""
    values, vectors = linalg.eigh((columns.T @ columns).astype(np.float64), driver="evd")
    kept = np.flatnonzero(values > _NEGLIGIBLE * values[-1])[::-1]
    return values[kept], vectors[:, kept]


def _by_panels(multiply: Callable[[Singles], Singles], columns: Singles, height: int) -> Singles:
    """A sparse product reads rows at random, and a few columns of each stay in the cache."""
    product = np.empty((height, columns.shape[1]), np.float32)

    def fill(part: slice) -> None:
        product[:, part] = multiply(np.ascontiguousarray(columns[:, part]))

    map_blocks(fill, columns.shape[1], max_rows=_PANEL_COLUMNS)
    return product


def _times(left: Singles, right: Floats) -> Singles:
    singles = np.ascontiguousarray(right, np.float32)
    product = np.empty((left.shape[0], right.shape[1]), np.float32)

    def fill(part: slice) -> None:
        product[part] = left[part] @ singles

    map_blocks(fill, len(product), max_rows=_BLOCK_ROWS)
    return product


@kernel
def _products(
    tastes: Singles, filter_: Singles, vectors: Singles, candidates: Ints, ends: Ints
) -> Floats:
    """Each person's product with each of their candidates: filtered, and then up to each end.

    Fetching a candidate's vector costs more than the arithmetic, so it is fetched once for all.
    """
    out = np.zeros((*candidates.shape, 1 + len(ends)))
    for person in range(len(candidates)):
        taste = tastes[person]
        filtered = taste * filter_
        for place, item in enumerate(candidates[person]):
            if item < 0:
                continue
            out[person, place, 0] = np.dot(filtered, vectors[item])
            total = 0.0
            start = 0
            for band, end in enumerate(ends):
                if start < end:
                    total += np.dot(taste[start:end], vectors[item, start:end])
                out[person, place, 1 + band] = total
                start = end
    return out
