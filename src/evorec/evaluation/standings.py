"""A league's tables, and what they advise."""

from typing import Any

import numpy as np
import pandas as pd

from evorec.evaluation.league import League, is_single
from evorec.evaluation.score import HEADLINE, Score, Task
from evorec.evaluation.significance import holm

# Shares of the best single model's figure.
_NEARLY_AS_GOOD = {"ratings": 0.01, "lists": 0.05, "repeats": 0.05}
_WORDS = {
    "ratings": ("predict ratings", "RMSE"),
    "lists": ("make top-10 lists", "nDCG@10"),
    "repeats": ("make top-10 lists that may hold repeats", "nDCG@10"),
}


def pooled_scores(league: League, task: Task) -> dict[str, Score]:
    """Each model's score over all the splits, best first."""
    results = league.results(task)
    scores = {name: Score.pooled([r.score for r in results[name]]) for name in results}
    return dict(sorted(scores.items(), key=lambda named: named[1].loss))


def standings(league: League, task: Task) -> pd.DataFrame:
    """A row for each model, best first, on the returning users if there are any.

    `p` is from a paired test against the leader, over users, with Holm's correction. `seconds` is
    the mean time on a split to fit the tuned model and score it, with tuning left out.
    """
    scores = pooled_scores(league, task)
    results = league.results(task)
    table = pd.DataFrame.from_dict({n: s.summary() for n, s in scores.items()}, orient="index")
    if scores:
        leader, *others = scores.values()
        table.insert(3, "p", holm([np.nan, *(leader.against(other).p for other in others)]))
        table["seconds"] = [np.mean([r.seconds for r in results[name]]) for name in scores]
    return table.drop(columns="repeats left out", errors="ignore").rename_axis("model")


def by_group(league: League, task: Task) -> pd.DataFrame:
    """Each model's headline measure for each group of users, whose size is in its heading."""
    rows = {}
    for name, score in pooled_scores(league, task).items():
        groups = score.by_group()
        headings = [f"{group} ({users:,})" for group, users in groups["users"].items()]
        rows[name] = groups[score.measure].set_axis(headings)
    return pd.DataFrame(rows).T.rename_axis("model")


def tuned_settings(league: League) -> pd.DataFrame:
    """What tuning changed on the first split."""
    columns = {
        task: {
            name: ", ".join(f"{k}={_shown(v)}" for k, v in results[0].changes.items()) or "defaults"
            for name, results in league.results(task).items()
            if league.models[name].search_space
        }
        for task in HEADLINE
        if league.results(task)
    }
    return pd.DataFrame(columns, dtype=str).fillna("").rename_axis("model")


def advice(league: League, task: Task) -> str:
    """Which model to use for a task, in a few sentences."""
    scores, table = pooled_scores(league, task), standings(league, task)
    (aim, measure), figures = _WORDS[task], table[HEADLINE[task]]
    leader = table.index[0]
    lead = f"{measure} {figures[leader]:.4f}"
    level = table.index[1:][~(table["p"].iloc[1:] < 0.05)].tolist()
    singles = [name for name in scores if is_single(league.models[name])]
    if level and len(level) == len(table) - 1:
        return f"To {aim}, any will do: none is significantly behind {leader} ({lead})."
    text = f"To {aim}, use {leader} ({lead})."
    if singles and singles[0] != leader and figures[singles[0]]:
        best = singles[0]
        if best in level:
            text = f"To {aim}, use {best} ({measure} {figures[best]:.4f})."
            text += f" {leader} ({figures[leader]:.4f}) is slower and not significantly better."
            level.remove(best)
        else:
            gap = abs(figures[leader] / figures[best] - 1)
            text += (
                f" It is {gap:.1%} better than the best single model, {best} ({figures[best]:.4f})."
            )
    untimed = np.array([result.untimed for result in league.results(task)[leader]])
    if not np.isnan(untimed).any():
        text += (
            f" When {leader} is not told the time of a rating, its RMSE is "
            f"{np.sqrt(np.mean(untimed**2)):.4f}."
        )
    if level:
        text += f" Not significantly behind {leader}: {', '.join(level)}."
    if len(singles) > 1:
        gaps = (figures[singles[1:]] - figures[singles[0]]).abs()
        if close := gaps.index[gaps <= _NEARLY_AS_GOOD[task] * figures[singles[0]]].tolist():
            text += f" Within {_NEARLY_AS_GOOD[task]:.0%} of {singles[0]}: {', '.join(close)}."
    return text


def _shown(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
