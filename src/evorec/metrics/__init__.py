"""Metrics. Each gives a value per user, as a Series indexed by user.

Error metrics read *scored* frames, with the columns user, rating and prediction. List metrics
read *lists*, with the columns user, item and rank, as `recommend` returns them.
"""

from evorec.metrics.discovery import catalog_coverage, diversity, novelty
from evorec.metrics.error import coverage, mae, nmae, nrmse, pooled, rmse
from evorec.metrics.lists import f1, ndcg, precision, recall
from evorec.metrics.ordering import half_life, pooled_half_life, roc_auc

__all__ = [
    "catalog_coverage",
    "coverage",
    "diversity",
    "f1",
    "half_life",
    "mae",
    "ndcg",
    "nmae",
    "novelty",
    "nrmse",
    "pooled",
    "pooled_half_life",
    "precision",
    "recall",
    "rmse",
    "roc_auc",
]
