"""`evolved` with one paper's idea taken out or put in, on the fits that the benchmark made."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from evorec.core.arrays import Floats
from evorec.evaluation import Score, holm, interval
from evorec.models import Model, make_model
from evorec.models.evolved import mix
from evorec.models.evolved.candidates import vote_names
from evorec.models.evolved.evolution import Fitness, Genes, live_genes
from evorec.models.evolved.model import Evolved
from evorec.models.evolved.ranking import examples_for
from evorec.models.evolved.validation import Queries
from evorec.models.registry import model_name
from evorec.models.serving import Rules
from evorec.studies.evolved.experiments import EVOLVED, Played
from evorec.studies.evolved.protocols import Protocol

Change = Callable[[list[Model]], list[Model]]

_PLAIN_HISTORY = {"recency": 0.0, "pause": 0.0, "fade": 0.0}
_COSINE = {"source_discount": 0.5, "target_discount": 0.5, "user_discount": 0.0, "shrinkage": 0.0}
_VOTES = {
    "source_discount": 0.0,
    "user_discount": 0.5,
    "vote_discount": 0.0,
    "target_discount": 0.0,
}
_EITHER_WAY = {"backward": 1.0, "forward_decay": 0.0, "backward_decay": 0.0}
# What one would write down with no search: cosines, and no regard for order or time.
TEXTBOOK: dict[str, Genes] = {
    "item-kernel": _COSINE | {"sharpness": 1.0},
    "sequence-kernel": _COSINE | _EITHER_WAY | {"sharpness": 1.0},
    "user-kernel": _VOTES | {"sharpness": 1.0},
    "pair-kernel": _VOTES | {"backward": 1.0, "forward_reach": 1.0, "backward_reach": 1.0},
    "spectral": {"source_discount": 0.5, "target_boost": 0.5, "sharpness": 0.0},
    "coarse-spectral": {"source_discount": 0.25, "target_boost": 0.25, "sharpness": 0.0},
    "content": {"rarity": 1.0, "length_discount": 1.0, "target_boost": 0.0},
}


def ablation_table(
    protocol: Protocol, played: Sequence[Played], users: int, concepts: bool = False
) -> pd.DataFrame:
    """Each variant's nDCG for a sample of test users, and its relative change from `evolved`."""
    rounds = [_scores(protocol, each, users, concepts) for each in played]
    scores = {name: Score.pooled([each[name] for each in rounds]) for name in rounds[0]}
    whole = scores[EVOLVED]
    rows = [
        (name, -score.loss, *interval(whole.losses - score.losses, -whole.losses))
        for name, score in scores.items()
    ]
    table = pd.DataFrame(
        rows, columns=["variant", protocol.measures[0], "gain", "low", "high", "p"]
    )
    table.loc[0, ["gain", "low", "high", "p"]] = np.nan
    return table.assign(p=holm(table["p"]))


def _scores(protocol: Protocol, played: Played, users: int, concepts: bool) -> dict[str, Score]:
    searched = played.searched
    served = played.served
    round_ = played.round_
    queries = Queries.of(round_.inner, round_.validation, searched.repeats, 0).take(slice(users))

    def remixed(change: Change) -> Evolved:
        """With other members, for which the mix is learned anew."""
        members = change(searched.fitted)
        rules = Rules.of(searched)
        count = min(searched.candidates, round_.inner.n_items)
        weights = mix.likeliest_weights(examples_for(members, queries, count, rules))
        return _assembled(served, members if served is searched else change(served.fitted), weights)

    sample = queries.take(slice(users // 4))
    best = int(np.argmax([Fitness(member, sample)({}) for member in searched.fitted]))
    equal = mix.equal_weights(len(vote_names(served.fitted)))
    variants: dict[str, Callable[[], Model]] = {
        EVOLVED: lambda: served,
        "no trees": lambda: (
            _assembled(served, served.fitted, served.mix_weights) if served.trees else served
        ),
        "default genes, no trees": lambda: remixed(lambda all_: list(map(_with_defaults, all_))),
        "textbook genes, no trees": lambda: remixed(lambda all_: list(map(_with_textbook, all_))),
        "equal weights": lambda: _assembled(served, served.fitted, equal),
        "the best member alone": lambda: served.fitted[best],
    }
    if concepts:
        variants["with concept votes, no trees"] = lambda: remixed(_with_concepts)
    whole = protocol.score(served, round_, users)

    def score(model: Model) -> Score:
        return whole if model is served else protocol.score(model, round_, users)

    return {name: score(build()) for name, build in variants.items()}


def _assembled(model: Evolved, members: list[Model], weights: Floats) -> Evolved:
    variant = model.adapted()
    variant.fitted = members
    variant.mix_weights = weights
    variant.trees = ""
    return variant


def _with_defaults(member: Model) -> Model:
    defaults = make_model(model_name(member)).settings()
    return member.adapted(**{gene: defaults[gene] for gene in live_genes(member)})


def _with_textbook(member: Model) -> Model:
    live = live_genes(member)
    plain = _PLAIN_HISTORY | TEXTBOOK.get(model_name(member), {})
    defaults = make_model(model_name(member)).settings()
    return member.adapted(**{gene: plain.get(gene, defaults[gene]) for gene in live})


def _with_concepts(members: list[Model]) -> list[Model]:
    return [*members, make_model("grhc", repeats=members[0].repeats).fit(members[0].ratings)]
