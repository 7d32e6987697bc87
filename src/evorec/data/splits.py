"""Seeded ways to set ratings aside. Random splits do not depend on the order of the rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evorec.core.arrays import Bools, Ints
from evorec.core.errors import InputError
from evorec.data.ratings import Ratings, require_ratings
from evorec.data.scale import Scale


class Split(NamedTuple):
    """Disjoint ratings to learn from and to score."""

    train: Ratings
    test: Ratings


def holdout(ratings: Ratings, share: float = 0.2, *, seed: int = 0) -> Split:
    """Set a random share of the ratings aside, leaving at least one on each side."""
    _require_share(share)
    _require_parts(ratings, 2)
    size = np.clip(round(share * len(ratings)), 1, len(ratings) - 1)
    return split_by(ratings, shuffled_places(ratings, seed) < size)


def holdout_latest(ratings: Ratings, share: float = 0.2) -> Split:
    """Set the latest share of all ratings aside. Ratings of the same moment stay together."""
    _require_share(share)
    seconds = ratings.pairs.seconds
    if seconds is None or np.isnan(seconds).any():
        raise InputError(
            "A split by time needs a timestamp for every rating. If a file's column of times was "
            "not recognised, name it with --timestamp-column."
        )
    later = seconds > np.quantile(seconds, 1 - share, method="lower")
    if not later.any():
        raise InputError("A split by time needs timestamps that differ.")
    return split_by(ratings, later)


def given_split(train: Ratings, test: Ratings) -> Split:
    """Two sets of ratings from different sources, which must not share a (user, item) pair."""
    if not len(_known_pairs(train, test)):
        raise InputError("No test rating has a user and an item that are in the training set.")
    return Split(train, held_out_from(train, test))


def held_out_from(train: Ratings, test: Ratings) -> Ratings:
    """The test ratings on a scale that spans both sets. Refuses any that were trained on."""
    require_ratings(test)
    if train.clicks != test.clicks:
        raise InputError("One of the two sets holds ratings, and the other clicks.")
    tested, rows = _known_pairs(train, test), train.by_user
    trained = np.append(rows.rows * train.n_items + rows.columns, np.iinfo(np.int64).max)
    if shared := np.count_nonzero(trained[np.searchsorted(trained, tested)] == tested):
        raise InputError(
            f"{shared:,} test ratings are for pairs that are also in the training set."
        )
    # What counts as liked must not depend on which ratings happen to be in the test set.
    scale = Scale(min(train.scale.low, test.scale.low), max(train.scale.high, test.scale.high))
    return replace(test, scale=scale)


def _known_pairs(train: Ratings, test: Ratings) -> Ints:
    """A sorted number for each test pair whose user and item are among the training set's ids."""
    users = train.user_ids.codes(test.user_ids.labels)[test.users]
    items = train.item_ids.codes(test.item_ids.labels)[test.items]
    return np.sort((users * train.n_items + items)[(users >= 0) & (items >= 0)])


def random_folds(ratings: Ratings, folds: int = 5, *, seed: int = 0) -> list[Split]:
    """Cross-validation: every rating is tested in exactly one fold."""
    fold = fold_numbers(ratings, folds, seed=seed)
    return [split_by(ratings, fold == number) for number in range(folds)]


def consecutive_folds(ratings: Ratings, folds: int = 5) -> list[Split]:
    """Folds of consecutive rows. On `ml-100k` these are its standard `u1` to `u5`."""
    _require_parts(ratings, folds)
    fold = np.arange(len(ratings)) * folds // len(ratings)
    return [split_by(ratings, fold == number) for number in range(folds)]


def fold_numbers(ratings: Ratings, folds: int, *, seed: int) -> Ints:
    """A random fold for each rating, with sizes that differ by at most one."""
    _require_parts(ratings, folds)
    return shuffled_places(ratings, seed) % folds


def split_by(ratings: Ratings, tested: Bools) -> Split:
    return Split(ratings.subset(~tested), ratings.subset(tested))


def shuffled_places(ratings: Ratings, seed: int) -> Ints:
    """Each rating's place in a random order."""
    by_pair = np.argsort(ratings.users * ratings.n_items + ratings.items)
    places = np.empty(len(ratings), np.int64)
    places[by_pair] = np.random.default_rng(seed).permutation(len(ratings))
    return places


def random_subset(size: int, count: int, rng: np.random.Generator) -> Bools:
    """A mask over `size` users or items that selects `count` of them, or all if there are fewer."""
    return rng.permutation(size) < count


def sample_users(ratings: Ratings, count: int, *, seed: int = 0) -> Ratings:
    """All the ratings of `count` random users, or of everyone if there are no more."""
    users = np.flatnonzero(ratings.user_counts)
    sampled = users[random_subset(len(users), count, np.random.default_rng(seed))]
    return ratings.subset(np.isin(ratings.users, sampled))


def _require_share(share: float) -> None:
    if not 0 < share < 1:
        raise InputError(f"The share to hold out must lie between 0 and 1, not {share}.")


def _require_parts(ratings: Ratings, parts: int) -> None:
    require_ratings(ratings)
    if parts < 2:
        raise InputError(f"A split needs at least 2 parts, not {parts}.")
    if len(ratings) < parts:
        raise InputError(f"Too few ratings ({len(ratings)}) to split into {parts} parts.")
