"""How far predictions lie from ratings. A NaN prediction counts only against coverage."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from evorec.data import Scale


def mae(scored: pd.DataFrame) -> pd.Series:
    """Mean absolute error: mean |prediction − rating|."""
    return _user_mean(scored, (scored["prediction"] - scored["rating"]).abs()).rename("mae")


def rmse(scored: pd.DataFrame) -> pd.Series:
    """Root mean squared error: √(mean (prediction − rating)²)."""
    squares = (scored["prediction"] - scored["rating"]) ** 2
    return np.sqrt(_user_mean(scored, squares)).rename("rmse")


def nmae(scored: pd.DataFrame, scale: Scale) -> pd.Series:
    """MAE over the span of the scale."""
    return (mae(scored) / scale.span).rename("nmae")


def nrmse(scored: pd.DataFrame, scale: Scale) -> pd.Series:
    """RMSE over the span of the scale."""
    return (rmse(scored) / scale.span).rename("nrmse")


def coverage(scored: pd.DataFrame) -> pd.Series:
    """The share of ratings that have a prediction."""
    return _user_mean(scored, scored["prediction"].notna()).rename("coverage")


def pooled(metric: Callable[..., pd.Series], scored: pd.DataFrame, *args: Any) -> float:
    """An error metric over all ratings at once, so that each rating counts equally."""
    return float(metric(scored.assign(user=0), *args).mean())


def _user_mean(scored: pd.DataFrame, values: pd.Series) -> pd.Series:
    return values.groupby(scored["user"]).mean()
