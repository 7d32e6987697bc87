"""A blend of top-N models whose weights are evolved for nDCG."""

from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np
import pandas as pd

from evorec.core.arrays import Bools, Floats
from evorec.core.kernels import kernel
from evorec.core.settings import Count
from evorec.core.simd import DOUBLES, load, splat, total
from evorec.core.threads import map_blocks
from evorec.core.topk import top_k
from evorec.data import Histories, Ratings, sample_users
from evorec.data.relevance import relevant_pairs
from evorec.metrics.lists import discounts, ideal_gains
from evorec.models.base import Model
from evorec.models.ensembles.base import Ensemble, Members, member_count
from evorec.models.rating_model import own_scores
from evorec.models.reasons import Reason
from evorec.models.serving import Scores
from evorec.models.state import Array, Fitted
from evorec.optimize import GAPSO, Box

_CANDIDATES = 150  # for each user, the items best by the plain sum, which the search reorders
_MAX_USERS = 3000


class RankBlend(Ensemble):
    """Σ w·z, where z is a member's score standardised over the items that may be listed.

    GAPSO searches w for the best nDCG on the validation events, starting from equal weights and
    from each member alone.
    """

    members: Members = ("ease", "timed-ease", "ials", "popular", "bayesian-fm")
    length: Count = 10
    """The length of the lists that the search judges."""
    evaluations: Count = 450
    """The number of weightings that one search scores."""
    searches: Count = 5
    """nDCG is jagged, so the weights of this many searches are averaged."""

    in_short: ClassVar = "A weighted mix of several models' scores, with evolved weights."
    click_members: ClassVar = ("ease", "timed-ease", "ials", "popular")
    serving_settings: ClassVar = frozenset()
    state: ClassVar = {"fitted": Fitted(member_count), "member_weights": Array(member_count)}

    @property
    def weights(self) -> pd.Series:
        """Each member's weight."""
        return pd.Series(self.member_weights, self.member_names, name="weight")

    def score_histories(self, histories: Histories) -> Scores:
        z = self._standardized(self.fitted, histories)
        return np.einsum("m,pmi->pi", self.member_weights, z)

    def reason(self, history: Histories, item: int) -> Reason | None:
        """The reason of the member that adds most to the item's score, among those with one."""
        shares = self.member_weights * self._standardized(self.fitted, history)[0, :, item]
        members = (self.fitted[m] for m in np.argsort(-shares) if shares[m] > 0)
        return next(filter(None, (member.reason(history, item) for member in members)), None)

    def _combine(self, members: Sequence[Model], held: Ratings) -> None:
        train = members[0].ratings
        count = len(members)
        relevant = relevant_pairs(train, held, self.repeats)
        relevant = relevant.subset(train.user_counts[relevant.users] > 0)
        relevant = sample_users(relevant, _MAX_USERS, seed=self.seed)
        self.member_weights = np.full(count, 1 / count)
        if not len(relevant):
            return
        loss = self._loss(members, relevant)
        start = np.vstack((np.full(count, 0.5), np.eye(count)))
        space = Box([-0.5] * count, [1] * count)
        found = []
        for seed in np.random.SeedSequence(self.seed).generate_state(self.searches).tolist():
            search = GAPSO().minimize(
                loss, space, evaluations=self.evaluations, seed=seed, start=start
            )
            found.append(search.best / (np.abs(search.best).sum() or 1))
        self.member_weights = np.mean(found, axis=0)

    def _loss(self, members: Sequence[Model], relevant: Ratings) -> Callable[[Floats], Floats]:
        """Minus the mean nDCG, for each row of weights."""
        train = members[0].ratings
        users = np.flatnonzero(relevant.user_counts)

        def candidates(part: slice) -> tuple[Floats, Bools]:
            z = self._standardized(members, train.histories.take(users[part]))
            items = top_k(z.sum(axis=1), min(_CANDIDATES, train.n_items))[0]
            people = np.arange(len(items))[:, None]
            is_relevant = relevant.by_user.take(users[part]).to_scipy().toarray() > 0
            hits = is_relevant[people, items] & (items >= 0)
            return np.where(items[:, :, None] >= 0, z[people, :, items], np.nan), hits

        blocks = map_blocks(candidates, len(users), max(train.n_items, train.n_users))
        z, hits = map(np.concatenate, zip(*blocks, strict=True))
        z = z.transpose(0, 2, 1).copy()
        ideal = ideal_gains(relevant.user_counts[users], self.length)
        by_rank = discounts(self.length)

        def loss(points: Floats) -> Floats:
            gains = map_blocks(lambda part: _gains(points, z[part], hits[part], by_rank), len(z))
            return -(np.hstack(gains) / ideal).mean(axis=1)

        return loss

    def _standardized(self, members: Sequence[Model], histories: Histories) -> Floats:
        """People × members × items, with NaN for items that may not be listed."""
        counted = np.tile(members[0].ratings.item_counts > 0, (len(histories), 1))
        if not self.repeats:
            counted[histories.people, histories.items] = False
        z = np.empty((len(histories), len(members), histories.width))
        for place, member in enumerate(members):
            _standardize(np.ascontiguousarray(own_scores(member, histories)), counted, z, place)
        return z


@kernel
def _standardize(scores: Floats, counted: Bools, z: Floats, member: int) -> None:
    """Write z[:, member]: 0 for scores that are all equal, and NaN for those that do not count."""
    for person in range(len(scores)):
        own = z[person, member]
        counts = counted[person]
        size = np.count_nonzero(counts)
        for item, score in enumerate(scores[person]):
            own[item] = score if counts[item] else 0.0
        mean = _sum(own) / size
        for item in range(len(own)):
            own[item] = own[item] - mean if counts[item] else 0.0
        spread = np.sqrt(_sum(own * own) / size)
        scale = 1 / spread if spread > 0 else 0.0
        for item in range(len(own)):
            own[item] = own[item] * scale if counts[item] else np.nan


@kernel
def _sum(values: Floats) -> float:
    """Added in lanes, which is several times as quick as one after another."""
    whole = len(values) - len(values) % DOUBLES
    sums = splat(0.0)
    for start in range(0, whole, DOUBLES):
        sums = sums + load(values, start)
    return total(sums) + values[whole:].sum()


@kernel
def _gains(points: Floats, z: Floats, hits: Bools, discounts: Floats) -> Floats:
    """The discounted gain of each point for each user. z is users × members × candidates."""
    gains = np.zeros((len(points), len(z)))
    scores = np.empty(z.shape[2])
    for user in range(len(z)):
        relevant = np.flatnonzero(hits[user])
        for p, point in enumerate(points):
            scores[:] = 0
            for member, weight in enumerate(point):
                opinions = z[user, member]
                for j in range(len(scores)):
                    scores[j] += weight * opinions[j]
            for hit in relevant:
                rank, own = -1, scores[hit]  # ties count against the hit
                for j in range(len(scores)):
                    rank += scores[j] >= own
                if rank < len(discounts):
                    gains[p, user] += discounts[rank]
    return gains
