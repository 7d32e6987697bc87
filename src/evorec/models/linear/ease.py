"""EASE: a linear item-to-item model with a closed form."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field
from scipy import linalg, sparse

from evorec.core.arrays import Floats, Ints, Singles
from evorec.core.errors import DivergenceError
from evorec.core.settings import Count, Positive
from evorec.core.threads import computed_once, map_blocks
from evorec.data import Ratings
from evorec.data.products import products
from evorec.models.base import Change
from evorec.models.linear.item_weights import ItemWeightsModel
from evorec.models.linear.local_regressions import NEIGHBORS, LocalRegressions, memory_for
from evorec.models.state import Array, Either, Sparse
from evorec.optimize import Range

_MOST_DENSE_ITEMS = 10_000  # 1.2 GB, and under half a minute
# Chosen on validation events of Gowalla and Yelp.
_LOCAL_REGULARIZATION = 40.0
_LOCAL_DROPOUT = 1 / 3
_ITEMS_PER_CHANGED_USER = 10  # with more users than this allows, inverting afresh is as quick


class EASE(ItemWeightsModel):
    """W minimises ‖X − XW‖² + λ‖W‖² with a zero diagonal.

    With P = (XᵀX + λI)⁻¹, that is W_ij = −P_ij/P_jj. An update corrects P by Woodbury's identity.
    P needs items² of memory, so in a large catalogue each item is regressed on its `neighbors`
    alone. An update then computes the columns of its events' items afresh.
    """

    regularization: Positive | None = None
    """λ. Higher values lean toward popular items. By default 250, or 150 in `timed-ease`; but 40
    for a regression on neighbours."""
    dropout: Annotated[float, Field(ge=0, lt=1)] | None = None
    """Regularises as if each event were hidden with this chance: the diagonal of XᵀX is divided by
    1 − dropout. That holds back popular items most. By default 0, but 1/3 for a regression on
    neighbours."""
    neighbors: Count | Literal["all"] | None = None
    """How many of the nearest items, by cosine, each item is regressed on. By default all, in a
    catalogue of up to 10,000 items, and else 100."""

    in_short: ClassVar = "Learns how much having each item says about wanting each other one."
    search_space: ClassVar = {"regularization": Range(50.0, 2000.0), "unliked": Range(0.0, 0.7)}
    state: ClassVar = {
        "weights": Either(Array("items", "items"), Sparse("items", "items")),
        "diagonal": Either(Array("items"), Array(0)),
    }

    _DENSE_REGULARIZATION: ClassVar[float] = 250.0

    def memory_needed(self, ratings: Ratings) -> float:
        if k := self._neighbor_count(ratings):
            return memory_for(ratings, k)
        return 12.0 * ratings.n_items**2  # doubles for XᵀX, which becomes P; singles for W

    @computed_once
    def diagonal(self) -> Floats:
        """P_jj, which with W gives all of P. It follows from (XᵀX + λI)·P = I."""
        if sparse.issparse(self.weights):
            return np.empty(0)
        gram = self._gram()
        return 1 / (gram.diagonal() - np.einsum("ji,ij->j", gram, self.weights))

    def _neighbor_count(self, ratings: Ratings) -> int | None:
        """None stands for all."""
        if self.neighbors is None:
            return NEIGHBORS if ratings.n_items > _MOST_DENSE_ITEMS else None
        return None if self.neighbors == "all" else self.neighbors

    @property
    def _regularization(self) -> float:
        is_local = self._neighbor_count(self.ratings)
        default = _LOCAL_REGULARIZATION if is_local else self._DENSE_REGULARIZATION
        return self.regularization or default

    @property
    def _dropout(self) -> float:
        default = _LOCAL_DROPOUT if self._neighbor_count(self.ratings) else 0.0
        return default if self.dropout is None else self.dropout

    def _learned_weights(self) -> Singles | sparse.csr_array:
        with self._solvable():
            if k := self._neighbor_count(self.ratings):
                return self._regressions(k).weights()
            # Without `assume_a`, SciPy 1.17 crashes on a matrix that is not positive definite.
            gram = self._gram().T
            inverse = linalg.inv(gram, overwrite_a=True, check_finite=False, assume_a="pos")
            return self._from_inverse(inverse)

    def _update(self, previous: Self, change: Change) -> None:
        k = self._neighbor_count(self.ratings)
        few_users = len(change.users) * _ITEMS_PER_CHANGED_USER <= self.ratings.n_items
        is_alike = change.small and bool(k) == sparse.issparse(previous.weights)
        if is_alike and k:
            with self._solvable():
                self.weights = self._regressions(k).updated(previous.weights, change.items)
        elif is_alike and few_users and not self.dropout:  # its change is not of low rank
            self.weights = self._from_inverse(self._corrected_inverse(previous, change.users))
        else:
            self._fit(self.ratings)

    @contextmanager
    def _solvable(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings(action="error", category=linalg.LinAlgWarning):
                yield
        except (linalg.LinAlgError, linalg.LinAlgWarning):
            raise DivergenceError(
                f"regularization={self._regularization:g} is too small for this data. Raise it."
            ) from None

    def _regressions(self, k: int) -> LocalRegressions:
        by_item = self._training_rows().transposed()
        return LocalRegressions(self.ratings, by_item, k, self._regularization, self._dropout)

    def _corrected_inverse(self, previous: Self, users: Ints) -> Floats:
        size = self.ratings.n_items
        old = len(previous.weights)
        inverse = np.zeros((size, size))
        np.multiply(previous.weights, -previous.diagonal, out=inverse[:old, :old])
        unseen = np.full(size - old, 1 / self._regularization)
        np.fill_diagonal(inverse, np.concatenate((previous.diagonal, unseen)))
        changed = sparse.vstack(self._changed_rows(previous, users), "csr")
        signs = np.diag(np.repeat([1.0, -1.0], len(users)))
        spread = changed @ inverse
        inverse -= spread.T @ np.linalg.solve(signs + changed @ spread.T, spread)
        return inverse

    def _changed_rows(self, previous: Self, users: Ints) -> list[sparse.csr_array]:
        """A and B, with a row for each of these users, such that XᵀX grows by AᵀA − BᵀB."""
        matrices = []
        for model in (self, previous):
            rows = model._training_rows()
            matrix = rows.to_scipy(rows.values)
            matrix.resize((self.ratings.n_users, self.ratings.n_items))
            matrices.append(matrix[users])
        return matrices

    def _gram_rows(self) -> Callable[[Ints], Floats]:
        """A function that gives rows of XᵀX."""
        users = self._training_rows()
        return partial(products, users.transposed(), users)

    def _gram(self) -> Floats:
        """XᵀX + λI, with any dropout."""
        size = self.ratings.n_items
        items = np.arange(size)
        gram_rows = self._gram_rows()
        gram = np.empty((size, size))

        def fill(part: slice) -> None:
            gram[part] = gram_rows(items[part])

        map_blocks(fill, size, size)
        gram[items, items] = gram[items, items] / (1 - self._dropout) + self._regularization
        return gram

    def _from_inverse(self, inverse: Floats) -> Singles:
        """W. The diagonal of P is kept, for updates."""
        self.diagonal = inverse.diagonal().copy()
        inverse /= -self.diagonal
        # Single precision halves the memory, and drops the bits that vary with BLAS's threads.
        weights = np.ascontiguousarray(inverse, np.float32)
        np.fill_diagonal(weights, 0)
        return weights
