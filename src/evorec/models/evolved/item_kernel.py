"""Item × item weights from counting the people who took both, with a gene for each exponent."""

from typing import ClassVar, NamedTuple, Self

import numpy as np
from scipy import sparse

from evorec.core.arrays import Floats, Ints, ratio
from evorec.core.kernels import kernel
from evorec.core.settings import Count, NonNegative, Positive
from evorec.core.threads import computed_once, map_blocks
from evorec.data import Ratings, Rows
from evorec.data.rows import grouped
from evorec.data.strongest import Kept, keep_row
from evorec.models.base import Change
from evorec.models.evolved.member import CountingMember, Decay, Exponent, has_pauses
from evorec.models.evolved.weighted import WeightsMember
from evorec.models.serving import Scores
from evorec.models.sparse_weights import affected_items, with_rows
from evorec.optimize import Range

_STEPS_PER_PLACE = 2  # distances are rounded to half places, so that g is a table
_FARTHEST = 400  # places; a pair that pauses push farther apart counts as this far
_BLOCK_ITEMS = 512


class _Events(NamedTuple):
    """Users' events, and how much two of one user's count together."""

    by_user: Rows  # items and their y
    steps: Ints  # each event's place
    window: int  # how many events apart a pair may be
    closeness: Floats  # g by steps apart, with 0 in the middle; empty where g = 1


class ItemKernel(CountingMember, WeightsMember):
    """W_ij = (Σ_u y_ui·y_uj·n_u^−c / (d_i^a·d_j^b + h))^s, keeping the k largest in each row.

    n_u is a history's length, d_i = Σ_u y_ui, and a score is Σ_i x_i·W_ij. Cosine and RP3β are
    special cases. An update computes the rows of its users' items afresh.
    """

    k: Count = 220
    """The weights kept for each item."""
    source_discount: Exponent = 0.6
    """a: how much less a popular item of the history says."""
    target_discount: Exponent = 0.4
    """b: how much a popular item is discounted as a recommendation."""
    user_discount: Exponent = 0.45
    """c: how much less a long history says about each pair in it."""
    shrinkage: NonNegative = 3.0
    """h: how much pairs of rare items are distrusted."""
    sharpness: Positive = 1.1
    """s: how much the strongest weights stand out."""

    in_short: ClassVar = "Lists what is most often picked together with a person's items."
    search_space: ClassVar = CountingMember.search_space | {
        "k": Range(30, 600),
        "source_discount": Range(0.0, 1.2),
        "target_discount": Range(0.0, 1.2),
        "user_discount": Range(-0.3, 1.5),
        "shrinkage": Range(0.1, 150.0),
        "sharpness": Range(0.4, 2.5),
    }

    @computed_once
    def flows(self) -> Floats:
        """The score that all users give each item, and its row's sum; each over the mean."""
        sums = np.column_stack((self.ratings.item_counts @ self.weights, self.weights.sum(axis=1)))
        return ratio(sums, sums.mean(axis=0), 0)

    def memory_needed(self, ratings: Ratings) -> float:
        return 36.0 * ratings.n_items * min(self.k, ratings.n_items)

    def _learned_weights(self) -> sparse.csr_array:
        return self._rows_of(np.arange(self.ratings.n_items))

    def _update(self, previous: Self, change: Change) -> None:
        items = affected_items(self.ratings, change)
        if items is None or self._genes["fade"]:  # new events make all the others fade
            self._fit(self.ratings)
            return
        self.weights = with_rows(previous.weights, items, self._rows_of(items))

    def _similar(self, items: Ints) -> Scores:
        return self._weight_rows.take(items)

    def _events(self) -> _Events:
        pairs = self._pair_strengths()
        return _Events(pairs, np.zeros(0, np.int64), pairs.width, np.zeros(0))

    def _rows_of(self, items: Ints) -> sparse.csr_array:
        events = self._events()
        by_user = events.by_user
        width = by_user.width
        numbers = np.arange(len(by_user.columns))
        occurrences = _Occurrences(*grouped(by_user.columns, by_user.rows, numbers, width))
        degrees: Floats = np.bincount(by_user.columns, by_user.values, width).astype(float)
        degrees[degrees == 0] = 1
        discounts = _Discounts(
            np.maximum(by_user.sizes, 1.0) ** -self.user_discount,
            degrees**self.source_discount,
            degrees**self.target_discount,
            float(self.shrinkage),
        )

        def block(part: slice) -> Rows:
            kept = Kept.empty(len(items[part]), width, self.k)
            _strongest_pairs(events, occurrences, discounts, items[part], kept)
            rows = kept.rows()
            return rows.with_values(rows.values**self.sharpness)

        return Rows.stacked(map_blocks(block, len(items), max_rows=_BLOCK_ITEMS)).as_scipy()


class SequenceKernel(ItemKernel):
    """`ItemKernel` over events that lie close in a history, with each pair weighted by g(δ).

    δ is how many places after i the user took j: g = δ^−f forward, and β·|δ|^−f′ backward. A
    Markov chain is a special case. Where order is unknown, this is `ItemKernel`.
    """

    k: Count = 160
    source_discount: Exponent = 0.4
    user_discount: Exponent = 0.2
    shrinkage: NonNegative = 6.0
    memory: Count = 100
    window: Count = 20
    """How many events apart two may be, and still count as a pair."""
    forward_decay: Decay = 0.7
    """f: how fast a pair's weight falls with distance, when j came after i."""
    backward_decay: Decay = 0.55
    """f′: the same, when j came before i."""
    backward: NonNegative = 0.5
    """β: how much a pair counts when j came before i. At 1, direction does not matter."""

    in_short: ClassVar = "Lists what people tend to pick soon after a person's items."
    search_space: ClassVar = ItemKernel.search_space | {
        "forward_decay": Range(0.0, 2.5),
        "backward_decay": Range(0.0, 2.5),
        "backward": Range(0.0, 1.3),
    }

    def idle_genes(self, ratings: Ratings) -> set[str]:
        idle = super().idle_genes(ratings)
        return idle - {"pause"} if has_pauses(ratings) else idle

    def _events(self) -> _Events:
        histories = self.ratings.histories
        if histories.seconds is None:
            return super()._events()
        by_user = Rows(histories.starts, histories.items, self._event_strengths(), histories.width)
        steps = np.rint(_STEPS_PER_PLACE * self._places(histories)).astype(np.int64)
        distances = np.arange(1, _FARTHEST * _STEPS_PER_PLACE + 1) / _STEPS_PER_PLACE
        before = self.backward * distances[::-1] ** -self.backward_decay
        after = distances**-self.forward_decay
        return _Events(by_user, steps, self.window, np.concatenate((before, [0], after)))


class _Occurrences(NamedTuple):
    """Item i's events, and their users, are those from `starts[i]` up to `starts[i + 1]`."""

    starts: Ints
    users: Ints
    events: Ints


class _Discounts(NamedTuple):
    users: Floats
    sources: Floats
    targets: Floats
    shrinkage: float


@kernel
def _strongest_pairs(
    events: _Events, occurrences: _Occurrences, discounts: _Discounts, sources: Ints, kept: Kept
) -> None:
    """Rows of W before the power s."""
    width = events.by_user.width
    sums = np.zeros(width)
    touched = np.empty(width + 1, np.int32)
    values = np.empty(width)
    for row, source in enumerate(sources):
        count = _count_pairs(events, occurrences, discounts.users, source, sums, touched)
        sums[source] = 0
        for j in range(count):
            target = np.uint32(touched[j])
            expected = discounts.sources[source] * discounts.targets[target]
            values[j] = sums[target] / (expected + discounts.shrinkage)
            sums[target] = 0
        keep_row(kept, row, touched[:count], values[:count])


@kernel
def _count_pairs(
    events: _Events,
    occurrences: _Occurrences,
    user_weights: Floats,
    source: int,
    sums: Floats,
    touched: Ints,
) -> int:
    """Add one row's numerators to `sums`, list the items above 0, and return how many they are."""
    starts, items, strengths, width = events.by_user
    crowded = width // 8  # with this many, finding them afterwards is quicker than listing them
    steps = events.steps
    closeness = events.closeness
    middle = len(closeness) // 2
    count = 0
    for cell in range(occurrences.starts[source], occurrences.starts[source + 1]):
        user = occurrences.users[cell]
        event = occurrences.events[cell]
        weight = user_weights[user] * strengths[event]
        origin = steps[event] - middle if middle else 0
        first = max(starts[user], event - events.window)
        stop = min(starts[user + 1], event + events.window + 1)
        is_listing = count < crowded
        for other in range(np.uint64(first), np.uint64(stop)):
            term = weight * strengths[other]
            if middle:
                term *= closeness[np.uint32(min(max(steps[other] - origin, 0), 2 * middle))]
            target = np.uint32(items[other])
            if is_listing:
                touched[np.uint32(count)] = target
                count += (sums[target] == 0) & (term > 0)
            sums[target] += term
    if count >= crowded:
        count = 0
        for item in range(width):
            touched[np.uint32(count)] = item
            count += sums[item] > 0
    return count
