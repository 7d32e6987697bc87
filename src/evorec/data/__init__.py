"""Ratings, the named data sets, and splits."""

from evorec.data.datasets import fetch_dataset, load_dataset, load_titles
from evorec.data.ratings import Pairs, Ratings
from evorec.data.rows import Rows
from evorec.data.scale import Scale
from evorec.data.splits import Split, consecutive_folds, holdout, random_folds

__all__ = [
    "Pairs",
    "Ratings",
    "Rows",
    "Scale",
    "Split",
    "consecutive_folds",
    "fetch_dataset",
    "holdout",
    "load_dataset",
    "load_titles",
    "random_folds",
]
