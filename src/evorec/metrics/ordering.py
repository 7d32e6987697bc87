"""How well predictions order each user's held-out ratings. NaN predictions come last."""

import numpy as np
import pandas as pd

from evorec.core.errors import InputError


def roc_auc(scored: pd.DataFrame, liked: float) -> pd.Series:
    """The chance that a rating of at least `liked` is predicted above a lower one.

    Ties count half. NaN for a user whose ratings are all on one side.
    """
    users, relevant = scored["user"], scored["rating"] >= liked
    ranks = scored["prediction"].groupby(users).rank(na_option="top")
    positives, negatives = relevant.groupby(users).sum(), (~relevant).groupby(users).sum()
    wins = (ranks * relevant).groupby(users).sum() - positives * (positives + 1) / 2
    return (wins / (positives * negatives)).rename("roc_auc")


def half_life(scored: pd.DataFrame, neutral: float, alpha: float = 5) -> pd.Series:
    """Half-life utility, Σ max(r − neutral, 0) / 2^((rank − 1)/(α − 1)), over its best possible.

    Tied predictions share their ranks' weights, so row order does not matter. NaN for a user
    with no rating above `neutral`.
    """
    achieved, best = (_utility(scored, by, neutral, alpha) for by in ("prediction", "rating"))
    return (achieved / best).rename("half_life")


def pooled_half_life(scored: pd.DataFrame, neutral: float, alpha: float = 5) -> float:
    """The sum of users' half-life utilities over the sum of their best possible."""
    achieved, best = (_utility(scored, by, neutral, alpha) for by in ("prediction", "rating"))
    return float(achieved.sum() / best.sum()) if best.any() else np.nan


def _utility(scored: pd.DataFrame, by: str, neutral: float, alpha: float) -> pd.Series:
    if alpha <= 1:
        raise InputError(f"The half-life must be above 1, not {alpha}.")
    by_user = scored[by].groupby(scored["user"])
    first, last = (by_user.rank(end, ascending=False, na_option="bottom") for end in ("min", "max"))
    decay = 0.5 ** (1 / (alpha - 1))
    weight = (decay ** (first - 1) - decay**last) / ((1 - decay) * (last - first + 1))
    return ((scored["rating"] - neutral).clip(lower=0) * weight).groupby(scored["user"]).sum()
