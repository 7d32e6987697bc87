"""Recommendations as people read them."""

import logging
from collections.abc import Sequence
from typing import Any

import pandas as pd

from evorec.data import Titles
from evorec.models import Model, model_name

logger = logging.getLogger(__name__)


def presented(
    model: Model, users: Sequence[Any] | None, n: int, titles: Titles, explain: bool
) -> pd.DataFrame:
    """`recommend`'s frame, with a `title` column if there are titles, and a `reason` if asked."""
    if users is not None:
        labels, codes = model.ratings.user_ids.distinct(users)
        for label in labels[codes < 0]:
            logger.warning("User %s is not known, so their list holds the most liked items.", label)
    lists = model.recommend(users, n)
    if titles:
        lists["title"] = lists["item"].map(titles)
    if explain:
        reasons = list(map(model.explain, lists["user"], lists["item"]))
        lists["reason"] = [reason.describe(titles) if reason else "" for reason in reasons]
        if not any(reasons):
            logger.warning("%s has no reason to give for these items.", model_name(model))
    return lists
