"""The thesis's claims. Intervals are over blocks of users, unless a rule says otherwise."""

import pandas as pd
import scipy

from evorec.evaluation import interval
from evorec.studies.claims import Claim, Verdict, all_of, gain_claim
from evorec.studies.invenire import published

_UNSEEN = "Error of the delivered list on ratings that the search never saw, over blocks of users."
_GROUP = ["pearson", "spearman"]


def calibration(runs: pd.DataFrame) -> Claim:
    """`runs` has the settings of Table 4.1, and each run's fitness."""
    groups = runs.groupby(list(published.TABLE_4_1))["fitness"]
    p = (
        scipy.stats.kruskal(*(g for _, g in groups)).pvalue
        if runs["fitness"].nunique() > 1
        else 1.0
    )
    spread = groups.mean().max() / groups.mean().min() - 1
    verdict: Verdict = (
        "reproduced" if p >= 0.05 else "partly" if spread < 0.01 else "not reproduced"
    )
    return Claim(
        "I: the GA's settings make no significant difference",
        "no significant difference",
        f"the worst setting's mean error is {spread:.3%} above the best's; p = {p:.3f}",
        verdict,
        "Kruskal-Wallis test over the settings' runs. Reproduced if p is at least 0.05; partly if "
        "the settings differ by under 1%.",
    )


def mixing(gains: pd.DataFrame) -> list[Claim]:
    """`gains` has a row for each block, with the means of `gains_by_user`."""
    return [
        gain_claim(
            f"II: the mix beats the {which} single technique",
            figure,
            interval(gains[f"over the {which}"]),
            _UNSEEN,
        )
        for which, figure in (
            ("best", published.GAIN_OVER_BEST),
            ("worst", published.GAIN_OVER_WORST),
        )
    ]


def speed(seconds: float) -> Claim:
    return Claim(
        "One search takes half a day",
        published.SEARCH_TIME,
        f"{seconds:.1f} s here, error tables included",
        "not testable",
        "The time belongs to the author's program and machine, which we do not have.",
        timed=True,
    )


def removals(errors: pd.DataFrame) -> Claim:
    """`errors` is indexed by removals and block, with a column for each technique."""
    last = errors.loc[errors.index.levels[0].max()]
    rise, end = (
        interval(values[_GROUP].min(axis=1) - values.drop(columns=_GROUP).max(axis=1))
        for values in (1 - errors.loc[0] / last, last)
    )
    return Claim(
        "III: Pearson and Spearman suffer most from removals",
        "rises of 57.5% and 61.6%, against at most 35.1%",
        f"beside the worst of the rest, their rise differs by {rise:.1%} and their final error by "
        f"{end:.4f}",
        all_of([rise.low > 0, end.low > 0]),
        "The rise is the share of the final error that is due to the removals. Over blocks of "
        "users, reproduced if both rise more and end higher than the rest; partly if one of those "
        "holds.",
    )


def one_rating(gains: pd.DataFrame) -> Claim:
    claim = "IV: with one rating left, the mix beats the best single technique"
    return gain_claim(
        claim, published.GAIN_WITH_ONE_RATING, interval(gains["over the best"]), _UNSEEN
    )


def transfer(experiment: str, losses: pd.Series) -> Claim:
    """`losses` is each block's error under M's mix, relative to its own specialist's."""
    loss, bar = interval(losses), published.SMALLER_TRANSFER_LOSS
    return Claim(
        f"{experiment}: a mix learned on M transfers with little loss",
        f"{bar:.1%} and 26.7% of its error, without removals",
        f"{loss:z.1%}",
        all_of([loss.high <= bar, loss.mean <= bar]),
        "The share of the transferred mix's error that a block's own best mix removes, over the "
        "other blocks. Reproduced if the interval lies under the thesis's smaller loss; partly if "
        "the mean does.",
    )


def growth(errors: pd.DataFrame) -> list[Claim]:
    """`errors` has block, ratings each, method and error, on ratings that the search never saw."""
    table = errors.pivot_table("error", ["block", "ratings each"], "method")
    means, techniques = table.groupby("ratings each").mean(), published.TECHNIQUES
    wins = [
        interval(rows[means.loc[size].drop("specialist").idxmin()] - rows["specialist"]).low > 0
        for size, rows in table.groupby("ratings each")
    ]
    overall = table.groupby("block").mean()
    best = overall[techniques].mean().idxmin()
    gains = {
        name: interval(1 - overall[name] / overall[best]) for name in overall if "learned" in name
    }
    return [
        Claim(
            "VII: the specialist always has the lowest error",
            "at 9 of 9 sizes",
            f"significantly lowest at {sum(wins)} of {len(wins)} sizes",
            all_of(wins),
            f"{_UNSEEN} Reproduced if it beats the best other method at every size; partly if at "
            "some.",
        ),
        Claim(
            "VII: generalists beat every technique on average",
            "by 3.5% to 4.5%",
            "; ".join(f"{name}: {gain:z.1%}" for name, gain in gains.items()),
            all_of(gain.low > 0 for gain in gains.values()),
            f"{_UNSEEN} Reproduced if each generalist's gain over the best technique has an "
            "interval above zero; partly if some do.",
        ),
    ]


def mahout(runs: pd.DataFrame) -> Claim:
    """`runs` has seed, recommender, mae and coverage."""
    mae, coverage = (runs.pivot_table(name, "seed", "recommender") for name in ("mae", "coverage"))
    lower, more = (
        interval(mae["plain"] - mae["mahout"]),
        interval(coverage["mahout"] - coverage["plain"]),
    )
    return Claim(
        "Appendix C: Mahout's recommender beats a plain mean-centred one",
        "lower error and higher recall, for one user",
        f"it gains {lower:.4f} in MAE, and {more:.4f} in the share of ratings recovered",
        all_of([lower.low > 0, more.low > 0]),
        "Paired over seeds. Reproduced if both intervals lie above zero; partly if one does.",
    )
