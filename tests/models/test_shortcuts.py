"""Models that skip items when they make lists give the lists that scoring every item gives."""

import numpy as np
import pytest

from evorec import Ratings
from evorec.data.synthetic import long_tail_events
from evorec.models.serving import Rules, dense_scores
from tests.synthetic import small


@pytest.fixture(scope="module")
def long_tail():
    return Ratings.from_frame(long_tail_events(600, 2000, 9000, rated=True))


@pytest.mark.parametrize("name", ["baseline", "bmf", "per-user", "blend", "ials", "trending"])
def test_lists_are_the_best_of_all_scores(long_tail, name):
    model = small(name).fit(long_tail)
    histories = long_tail.histories
    scores = dense_scores(model, histories)
    everything = Rules.of(model).allowed
    for allowed, repeats in [(everything, False), (np.arange(len(everything)) % 3 > 0, True)]:
        kept = np.where(allowed, scores, np.nan)
        if not repeats:
            kept[histories.people, histories.items] = np.nan
        expected = -np.sort(-kept)[:, :5]
        full = ~np.isnan(expected).any(axis=1)
        lists = model.top_items(histories, 5, Rules(allowed, repeats))
        assert full.mean() > 0.9
        np.testing.assert_allclose(lists.scores[full], expected[full], atol=1e-5)
        own = np.take_along_axis(kept, lists.items, axis=1)
        np.testing.assert_allclose(own[full], expected[full], atol=1e-5)
