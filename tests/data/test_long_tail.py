import pytest

import evorec
from evorec.core.errors import InputError
from evorec.data import holdout_latest
from evorec.data.synthetic import long_tail_events
from evorec.evaluation import evaluate


@pytest.mark.parametrize("shape", [(2000, 1000, 20_000), (50, 30, 750), (2, 1, 1)])
def test_long_tail_events_are_as_many_distinct_pairs_as_asked_for(shape):
    users, items, events = shape
    frame = long_tail_events(*shape, rated=True)
    assert len(frame.drop_duplicates(["user", "item"])) == len(frame) == events
    assert frame["user"].between(0, users - 1).all()
    assert frame["item"].between(0, items - 1).all()
    assert frame["rating"].isin([1, 2, 3, 4, 5]).all()
    assert frame["timestamp"].is_monotonic_increasing
    assert frame.equals(long_tail_events(*shape, rated=True))


def test_long_tail_events_have_tastes_to_find():
    train, test = holdout_latest(evorec.Ratings.from_frame(long_tail_events(500, 400, 10_000)))

    def ndcg(name):
        model = evorec.make_model(name).fit(train)
        return evaluate(model, test, "lists", metrics=["ndcg@10"]).summary()["ndcg@10"]

    assert ndcg("ease") > 1.5 * ndcg("popular")


def test_more_long_tail_events_than_could_be_drawn_are_refused():
    with pytest.raises(InputError, match="at most half"):
        long_tail_events(10, 10, 51)
