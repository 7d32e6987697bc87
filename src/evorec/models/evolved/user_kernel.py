"""Votes from the users whose histories overlap a person's most."""

from typing import ClassVar

import numpy as np

from evorec.core.arrays import Floats, Ints
from evorec.core.kernels import kernel
from evorec.core.settings import Count, NonNegative, Probability
from evorec.core.threads import computed_once
from evorec.data import Histories, Ratings, Rows
from evorec.data.products import sparse_product
from evorec.data.strongest import Kept, keep_row
from evorec.models.evolved.member import (
    CountingMember,
    Decay,
    Exponent,
    per_ratings,
    scaled_columns,
)
from evorec.models.identities import own_users
from evorec.models.reasons import Reason, because_of_items
from evorec.models.serving import Scores
from evorec.optimize import Range

_TRACE = 1e-30  # keeps a fading sum clear of the subnormal numbers, which are slow
_CANCELLED = -1e-200  # stands for a sum of 0, since 0 itself marks a user who was not met yet


class UserKernel(CountingMember):
    """score(j) = Σ_v sim_v^s·n_v^−e·y_vj / d_j^b, over the k users with the highest sim.

    sim_v = Σ_i x_i·d_i^−a·y_vi / n_v^c, as a share of the highest. n_v is a user's number of
    items, and d_i an item's number of users.
    """

    k: Count = 200
    """The number of users who vote."""
    source_discount: Exponent = 0.45
    """a: how much less it says to share a popular item."""
    user_discount: Exponent = 0.5
    """c: how much less it says to overlap a long history."""
    sharpness: Decay = 1.6
    """s: how much the most similar users stand out."""
    vote_discount: Exponent = 0.05
    """e: how much less each vote of a user with many items counts."""
    target_discount: Exponent = 0.18
    """b: how much a popular item is discounted as a recommendation."""

    in_short: ClassVar = "Lists what the people with the most similar histories picked."
    search_space: ClassVar = CountingMember.search_space | {
        "k": Range(20, 600),
        "source_discount": Range(-0.3, 1.5),
        "user_discount": Range(0.0, 1.2),
        "sharpness": Range(0.0, 5.0),
        "vote_discount": Range(-0.4, 1.0),
        "target_discount": Range(-0.3, 0.8),
    }
    state: ClassVar = {}

    def score_histories(self, histories: Histories) -> Scores:
        evidence = self._evidence(histories)
        votes = self._votes(evidence, self._voters(histories, evidence))
        return scaled_columns(votes, self._target_weights)

    def reason(self, history: Histories, item: int) -> Reason | None:
        """Names the person's items that are shared most by those who voted for this one."""
        evidence = self._evidence(history)
        users, weights = self._voters(history, evidence).row(0)
        theirs = self._by_user.take(users)
        matrix = theirs.to_scipy(theirs.values)
        shared = (weights * matrix[:, [item]].toarray()[:, 0]) @ matrix
        items, strengths = evidence.row(0)
        return because_of_items(self.ratings, items, strengths * shared[items] * (items != item))

    def _evidence(self, histories: Histories) -> Rows:
        return scaled_columns(self.history_weights(histories), self._source_weights)

    def _voters(self, histories: Histories, evidence: Rows) -> Rows:
        """sim_v^s·n_v^−e for each person's k users. Nobody is their own neighbour."""
        own = own_users(self.ratings, histories)
        kept = Kept.empty(len(histories), self.ratings.n_users, self.k)
        _nearest_users(evidence, self._by_item, self._overlap_weights, own, kept)
        nearest = kept.rows()
        shares = _over_highest(nearest.starts, nearest.values)
        return scaled_columns(nearest.with_values(shares**self.sharpness), self._vote_weights)

    def _votes(self, evidence: Rows, voters: Rows) -> Rows:
        return sparse_product(voters, self._by_user)

    @computed_once
    def _by_user(self) -> Rows:
        return self._pair_strengths()

    @computed_once
    def _by_item(self) -> Rows:
        return self._by_user.transposed()

    @computed_once
    def _source_weights(self) -> Floats:
        return self._item_powers(-self.source_discount)

    @computed_once
    def _target_weights(self) -> Floats:
        return self._item_powers(-self.target_discount)

    @computed_once
    def _overlap_weights(self) -> Floats:
        return np.maximum(self.ratings.user_counts, 1.0) ** -self.user_discount

    @computed_once
    def _vote_weights(self) -> Floats:
        return np.maximum(self.ratings.user_counts, 1.0) ** -self.vote_discount


class PairKernel(UserKernel):
    """`UserKernel`, where a vote for j is weighted by m²: how well its surroundings match.

    m = Σ_i x_i·d_i^−a·g(δ), over the voter's other items, with j lying δ places after i:
    g = γ^(δ−1) forward, and β·γ′^(|δ|−1) backward. The square has a term for each pair of the
    person's items, so it is large where a voter took several of them and then j. Where order is
    unknown, this is `UserKernel`.
    """

    k: Count = 160
    source_discount: Exponent = 0.1
    user_discount: Exponent = 0.3
    sharpness: Decay = 0.9
    vote_discount: Exponent = 0.2
    target_discount: Exponent = 0.05
    memory: Count = 30
    forward_reach: Probability = 0.8
    """γ: what is left of a match, one place later."""
    backward_reach: Probability = 0.7
    """γ′: what is left of a match, one place earlier."""
    backward: NonNegative = 0.4
    """β: how much the items that a voter took after j count."""

    in_short: ClassVar = "Lists what others picked right after the same few items as a person."
    search_space: ClassVar = UserKernel.search_space | {
        "k": Range(40, 400),
        "memory": Range(10, 150),
        "forward_reach": Range(0.0, 1.0),
        "backward_reach": Range(0.0, 1.0),
        "backward": Range(0.0, 1.3),
    }

    def _votes(self, evidence: Rows, voters: Rows) -> Rows:
        if self.ratings.histories.seconds is None:
            return super()._votes(evidence, voters)
        reach = (float(self.forward_reach), float(self.backward_reach), float(self.backward))
        return Rows(*_matched_votes(evidence, voters, self._in_order, *reach), evidence.width)

    @computed_once
    def _in_order(self) -> Rows:
        """`_by_user` with each user's items oldest first."""
        histories = self.ratings.histories
        events = _latest_in_order(self.ratings)
        strengths = self._event_strengths()[events]
        return Rows(histories.rated.starts, histories.items[events], strengths, histories.width)


@per_ratings
def _latest_in_order(ratings: Ratings) -> Ints:
    return np.sort(ratings.histories.latest_events[1])


@kernel
def _nearest_users(evidence: Rows, by_item: Rows, weights: Floats, own: Ints, kept: Kept) -> None:
    """A popular item brings in much of everyone, so only one person's overlaps are held."""
    starts, users, strengths, width = by_item
    sums = np.zeros(width)
    touched = np.empty(width + 1, np.int32)
    overlaps = np.empty(width)
    for person in range(len(own)):
        count = 0
        for cell in range(evidence.starts[person], evidence.starts[person + 1]):
            item = evidence.columns[cell]
            weight = evidence.values[cell]
            for j in range(np.uint64(starts[item]), np.uint64(starts[item + 1])):
                user = np.uint32(users[j])
                earlier = sums[user]
                total = earlier + weight * strengths[j]
                sums[user] = total if total else _CANCELLED
                touched[np.uint32(count)] = user
                count += earlier == 0
        for j in range(count):
            user = np.uint32(touched[j])
            overlaps[j] = sums[user] * (weights[user] * (user != own[person]))
            sums[user] = 0
        keep_row(kept, person, touched[:count], overlaps[:count])


@kernel
def _over_highest(starts: Ints, values: Floats) -> Floats:
    shares = values.copy()
    for row in range(len(starts) - 1):
        if starts[row] < starts[row + 1]:
            shares[starts[row] : starts[row + 1]] /= values[starts[row] : starts[row + 1]].max()
    return shares


@kernel
def _matched_votes(
    evidence: Rows,
    voters: Rows,
    histories: Rows,
    forward_reach: float,
    backward_reach: float,
    backward: float,
) -> tuple[Ints, Ints, Floats]:
    """The matches are carried forward and back along each voter's history."""
    people = len(evidence.starts) - 1
    width = histories.width
    lengths = histories.starts[voters.columns + 1] - histories.starts[voters.columns]
    starts = np.zeros(people + 1, np.int64)
    voted = np.empty(min(lengths.sum(), people * width) + 1, np.int32)
    votes = np.empty(len(voted))
    matches = np.zeros(width)
    sums = np.zeros(width)
    from_before = np.empty(width)
    from_after = np.empty(width)
    crowded = width // 8  # with this many, finding them afterwards is quicker than listing them
    size = 0
    for person in range(people):
        own = slice(evidence.starts[person], evidence.starts[person + 1])
        matches[evidence.columns[own]] = evidence.values[own]
        for cell in range(voters.starts[person], voters.starts[person + 1]):
            voter = voters.columns[cell]
            weight = voters.values[cell]
            items = histories.columns[histories.starts[voter] : histories.starts[voter + 1]]
            strengths = histories.values[histories.starts[voter] : histories.starts[voter + 1]]
            ahead = 0.0
            back = 0.0
            for place in range(len(items)):  # both ways at once, as each step waits for its last
                mirrored = np.uint32(len(items) - 1 - place)
                from_before[place] = ahead
                from_after[mirrored] = back
                ahead = ahead * forward_reach + (matches[np.uint32(items[place])] + _TRACE)
                back = back * backward_reach + (matches[np.uint32(items[mirrored])] + _TRACE)
            is_listing = size - starts[person] < crowded
            for place in range(len(items)):
                item = np.uint32(items[place])
                match = max(from_before[place] + backward * from_after[place], 0.0)
                term = weight * strengths[place] * match * match
                if is_listing:
                    voted[np.uint64(size)] = item
                    size += (sums[item] == 0) & (term > 0)
                sums[item] += term
        if size - starts[person] >= crowded:
            size = starts[person]
            for column in range(width):
                voted[np.uint64(size)] = column
                size += sums[column] > 0
        matches[evidence.columns[own]] = 0
        for cell in range(starts[person], size):
            votes[cell] = sums[voted[cell]]
            sums[voted[cell]] = 0
        starts[person + 1] = size
    return starts, voted[:size], votes[:size]
