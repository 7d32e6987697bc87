"""LambdaMART trees that correct the mix, for each person and item. LightGBM loads on first use."""

import time
from typing import Any

import numpy as np

from evorec.core.arrays import Floats, Singles
from evorec.core.deadline import check_deadline
from evorec.core.errors import EvorecError
from evorec.models.evolved.candidates import Candidates
from evorec.models.evolved.mix import RANKING_LENGTH, Examples, mixed

_MOST_TREES = 200
_PATIENCE = 30
_STOPPING_SHARE = 0.2
_PARAMETERS = {
    "objective": "lambdarank",
    "lambdarank_truncation_level": RANKING_LENGTH,
    "metric": "ndcg",
    "eval_at": [RANKING_LENGTH],
    "learning_rate": 0.1,
    "num_leaves": 15,
    "min_data_in_leaf": 500,
    "lambda_l2": 100,
    "feature_fraction": 0.5,
    "max_bin": 63,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,  # OpenMP's threads spin when the cores are shared, as in a league
    "verbosity": -1,
}


def grown_trees(examples: Examples, weights: Floats, seed: int, stop: float) -> str:
    """Trees in LightGBM's text format, grown until they no longer help the last of the people.

    No tree is begun after `stop`, on the monotonic clock.
    """
    lightgbm = _lightgbm()
    cut = round((1 - _STOPPING_SHARE) * len(examples.hits))

    def dataset(examples: Examples) -> Any:
        examples = examples.shortlisted(weights)
        examples = examples.of_people(np.flatnonzero(examples.hits.any(axis=1)))
        candidates = examples.candidates
        scores = mixed(candidates, weights)
        filled = candidates.items >= 0
        return lightgbm.Dataset(
            _features(candidates, scores)[filled],
            examples.hits[filled],
            group=filled.sum(axis=1),
            init_score=scores[filled],
        )

    def keep_time(progress: Any) -> None:
        check_deadline()
        if time.monotonic() > stop:
            raise lightgbm.EarlyStopException(progress.iteration, progress.evaluation_result_list)

    booster = lightgbm.train(
        _PARAMETERS | {"seed": seed % 2**31},
        dataset(examples.of_people(slice(cut))),
        _MOST_TREES,
        [dataset(examples.of_people(slice(cut, None)))],
        callbacks=[lightgbm.early_stopping(_PATIENCE, verbose=False), keep_time],
    )
    return booster.model_to_string()


class Trees:
    """Trees that were read from their text, which holds no code."""

    def __init__(self, text: str) -> None:
        self._booster = _lightgbm().Booster(model_str=text)

    def __len__(self) -> int:
        return self._booster.num_trees()

    def corrections(self, shortlists: Candidates, scores: Floats) -> Floats:
        """What to add to the mix's scores of candidates that come best first."""
        features = _features(shortlists, scores)
        rows = features.reshape(-1, features.shape[2])
        return self._booster.predict(rows, num_threads=1).reshape(scores.shape)


def _features(shortlists: Candidates, scores: Floats) -> Singles:
    people, count = scores.shape
    context = np.repeat(shortlists.context[:, None], count, axis=1)
    standing = np.stack((scores - scores[:, :1], np.tile(np.arange(count), (people, 1))), axis=2)
    parts = (shortlists.votes, shortlists.facts, context, standing)
    return np.concatenate(parts, axis=2, dtype=np.float32)


def _lightgbm() -> Any:
    try:
        import lightgbm
    except OSError as error:
        raise EvorecError(
            f"LightGBM cannot be loaded: {error}. It needs OpenMP (libomp on macOS, libgomp on "
            "Linux). With ranker='mix', evolved does without it."
        ) from error
    return lightgbm
