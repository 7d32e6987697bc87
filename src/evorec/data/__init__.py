"""Ratings, the named data sets, and splits."""

from evorec.data.datasets import (
    fetch_dataset,
    load_dataset,
    load_ratings,
    load_titles,
    standard_folds,
)
from evorec.data.ratings import Pairs, Ratings
from evorec.data.reading import read_ratings, read_titles
from evorec.data.rows import Rows
from evorec.data.scale import Scale
from evorec.data.splits import (
    Split,
    consecutive_folds,
    given_split,
    holdout,
    holdout_latest,
    random_folds,
    sample_users,
)
from evorec.data.titles import Titles

__all__ = [
    "Pairs",
    "Ratings",
    "Rows",
    "Scale",
    "Split",
    "Titles",
    "consecutive_folds",
    "fetch_dataset",
    "given_split",
    "holdout",
    "holdout_latest",
    "load_dataset",
    "load_ratings",
    "load_titles",
    "random_folds",
    "read_ratings",
    "read_titles",
    "sample_users",
    "standard_folds",
]
