"""The five papers' ideas in one model: evolved similarities, mixed, and weighed by person."""

import math
import time
from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import InstanceOf

from evorec.core.arrays import Floats, Ints
from evorec.core.errors import InputError
from evorec.core.parallel import progress_bar
from evorec.core.settings import Count, Natural, Positive, Share
from evorec.core.threads import computed_once
from evorec.data import Histories, Ratings, validation_split
from evorec.data.ratings import SplitKind
from evorec.data.splits import given_split
from evorec.models.base import Change, Model
from evorec.models.basic.recent import Trending
from evorec.models.evolved import mix
from evorec.models.evolved.candidates import (
    Candidates,
    candidate_items,
    candidates_for,
    in_blocks,
    retrieving,
    vote_names,
)
from evorec.models.evolved.evolution import (
    Fitness,
    Genes,
    evolve,
    genes_of,
    live_genes,
    search_sample,
)
from evorec.models.evolved.ranking import (
    Ranker,
    RankerKind,
    best_listed,
    dealt_again,
    examples_for,
    learned_ranker,
)
from evorec.models.evolved.roster import suited_members
from evorec.models.evolved.spectral import SpectralFilter
from evorec.models.evolved.validation import Queries
from evorec.models.fits import fit_copy
from evorec.models.reasons import Reason
from evorec.models.registry import make_model, model_name
from evorec.models.serving import Lists, Rules, Scores, as_dense
from evorec.models.state import Array, Fitted, Named, Text, learned
from evorec.optimize import CMAES, Optimizer

RANKER_PEOPLE = 24_000

_FEWEST_TO_SEARCH = 50  # validation users; with fewer, a search would only chase their luck
_FEWEST_GENES = 4  # a member with fewer gets as many trials as if it had these
_GENES_SHARE = 0.5  # of `minutes`
_RANKER_SHARE = 0.8  # of `minutes`, with the genes' share; the rest is for fitting again


class Evolved(Model):
    """Members with evolved genes put candidates forward, and a learned ranker orders them.

    `fit` sets validation events aside, and fits the members that suit the data on the rest. Those
    events choose each member's genes, and then train the ranker. Last, the members are fitted
    again on everything. An update keeps the genes and the ranker.
    """

    members: tuple[str, ...] | None = None
    """The names of the models to build on. By default, those in `genes`, or those that suit."""
    genes: dict[str, dict[str, int | float]] | None = None
    """Settings by member, such as an earlier model's `genome`. These members are not searched."""
    split: SplitKind | None = None
    """How validation events are set aside. By default, as the test events were; or else by time,
    if there are times."""
    validation: Share = 0.15
    """The share that is set aside, at random or by time."""
    trials: Natural = 4
    """The sets of genes that a member tries, for each gene that it has. 0 keeps the defaults."""
    optimizer: InstanceOf[Optimizer] = CMAES(population=8, step=0.15)
    """The search for genes."""
    minutes: Positive | None = None
    """Searching stops in time to finish in about this long. The result then depends on the
    machine's speed. Fitting each member twice cannot be cut short."""
    candidates: Count = 200
    """The items that are ranked for each person, or as many as a longer list needs."""
    ranker: RankerKind = "best"
    """`mix` is a weighted sum, and `trees` corrects it by LambdaMART. `best` tries both."""
    seed: Natural = 0
    """Of the split, the samples and the searches."""

    in_short: ClassVar = "Evolves several ways to find related items, and learns how to weigh them."
    serving_settings: ClassVar = frozenset()
    state: ClassVar = {
        "fitted": Fitted("members"),
        "mix_weights": Array("terms"),
        "trees": Text(),
        "ranker_trials": Named(Array()),
    }

    def fit_with_validation(self, train: Ratings, validation: Ratings) -> Self:
        """`fit` on a split of your own. The members never learn from the validation events.

        This is the strict protocol of published benchmarks. `refitted` can add them afterwards.
        """
        train, validation = given_split(train, validation)
        fresh = self._prepared_for(train)
        fresh._learn(train, validation)
        self.__dict__ = fresh.__dict__
        return self

    def refitted(self, ratings: Ratings) -> Self:
        """A new model with these genes and this ranker, and its members fitted afresh."""
        fresh = self._prepared_for(ratings)
        vars(fresh).update(learned(self), fitted=self._members)
        fresh._fit_members()
        return fresh

    @property
    def genome(self) -> dict[str, Genes]:
        """Each member's genes. Passed as `genes`, they fit this model again with no search."""
        given = self.genes or {}
        named = {model_name(member): member for member in self._members}
        return {name: given.get(name, {}) | genes_of(member) for name, member in named.items()}

    @property
    def weights(self) -> pd.Series:
        """The mix's weight for each term."""
        names = mix.term_names(vote_names(self._members))
        return pd.Series(self.mix_weights, names, name="weight")

    @property
    def lists_new_items(self) -> bool:  # type: ignore[override]
        return any(member.lists_new_items for member in self._members)

    @computed_once
    def popularity(self) -> Floats:
        """What is trending, where that is a member, is what a first visit gets."""
        trending = (member for member in self._members if isinstance(member, Trending))
        return next(trending, self._members[-1]).popularity

    def reason(self, history: Histories, item: int) -> Reason | None:
        """The reason of the member that adds most to the item's score, among those with one."""
        count = min(self.candidates, self.ratings.n_items) + 1
        candidates = candidates_for(self.fitted, history, count, Rules.of(self), including=item)
        voters = candidates.votes.shape[2]
        parts = mix.terms(candidates)[0, -1] * self.mix_weights
        shares = (parts[:voters] + parts[voters : 2 * voters])[: len(self.fitted)]
        voted = candidates.votes[0, -1] > 0
        members = (self.fitted[m] for m in np.argsort(-shares, kind="stable") if voted[m])
        return next(filter(None, (member.reason(history, item) for member in members)), None)

    def _check(self) -> None:
        genes = self.genes or {}
        names = list(genes) if self.members is None else self.members
        if (self.members, self.genes) != (None, None) and not names:
            raise InputError("Evolved needs at least one member.")
        if len(set(names)) < len(names) or "evolved" in names:
            raise InputError("Evolved takes each member once, and not itself.")
        if strangers := genes.keys() - set(names):
            raise InputError(f"There are genes for {min(strangers)}, which is not a member.")
        for name in names:
            make_model(name, **genes.get(name, {}))

    def _fit(self, ratings: Ratings) -> None:
        self._learn(*validation_split(ratings, self.split, self.validation, self.seed))
        self._fit_members()

    def _fit_members(self) -> None:
        recipes = [self._recipe(name, genes) for name, genes in self.genome.items()]
        self.fitted: list[Model] = []  # frees the earlier fits' memory first
        self.fitted += [fit_copy(recipe, self.ratings).model for recipe in recipes]

    def _learn(self, train: Ratings, held: Ratings) -> None:
        start = time.monotonic()
        seconds = 60 * (self.minutes or math.inf)
        queries = Queries.of(train, held, self.repeats, self.seed)
        sample = search_sample(queries, train)
        names = self.members or list(self.genes or suited_members(train, self.repeats))
        self.fitted = []

        @cache  # the spectral filters are judged on the same ones
        def candidates_of(*members: Model) -> Ints:
            count = min(self.candidates, train.n_items)
            return candidate_items(members, sample.histories, count, self._rules())

        with progress_bar("Evolving", len(names) + 1) as bar:
            for place, name in enumerate(names):
                bar.set_postfix_str(name, refresh=False)
                stop = start + _GENES_SHARE * seconds * (place + 1) / len(names)
                self.fitted.append(self._evolved_member(name, train, sample, candidates_of, stop))
                bar.update()
            bar.set_postfix_str("the ranker", refresh=False)
            self._learn_ranker(queries, start + _RANKER_SHARE * seconds)

    def _evolved_member(
        self,
        name: str,
        train: Ratings,
        sample: Queries,
        candidates_of: Callable[..., Ints],
        stop: float,
    ) -> Model:
        given = self.genes or {}
        member = fit_copy(self._recipe(name, given.get(name, {})), train).model
        genes = len(live_genes(member))
        can_search = self.trials and genes and len(sample) >= _FEWEST_TO_SEARCH
        if name in given or not can_search or time.monotonic() > stop:
            return member
        candidates = None
        if isinstance(member, SpectralFilter) and self.fitted:
            candidates = candidates_of(*retrieving(self.fitted))
        fitness = Fitness(member, sample, candidates)
        evaluations = 1 + self.trials * max(genes, _FEWEST_GENES)
        found = evolve(fitness, self.optimizer, evaluations, self.seed, stop - time.monotonic())
        return member.adapted(**found.genes)

    def _learn_ranker(self, queries: Queries, stop: float) -> None:
        if len(queries):
            count = min(self.candidates, queries.relevant.width)
            people = queries.take(slice(RANKER_PEOPLE))
            examples = examples_for(self.fitted, people, count, self._rules())
            ranker, trials = learned_ranker(examples, self.ranker, self.seed, stop)
        else:
            ranker = Ranker(mix.equal_weights(len(vote_names(self.fitted))))
            trials = {}
        self.mix_weights = ranker.weights
        self.trees = ranker.trees
        self.ranker_trials = trials

    def _recipe(self, name: str, genes: Genes) -> Model:
        model = make_model(name)
        seed: dict[str, Any] = {"seed": self.seed} if "seed" in model.settings() else {}
        return model.replace(**seed | genes | {"repeats": self.repeats})

    def _rules(self) -> Rules:
        """For the members' own ratings, which during a fit lack the validation events."""
        counts = self.fitted[0].ratings.item_counts
        return Rules((counts > 0) | self.lists_new_items, self.repeats)

    def _update(self, previous: Self, change: Change) -> None:
        vars(self).update(learned(previous))
        self.fitted = [member._continued_on(self.ratings) for member in previous.fitted]

    def _lists(self, histories: Histories, n: int, rules: Rules) -> Lists:
        count = min(max(self.candidates, n), self.ratings.n_items)

        def block(part: slice) -> Lists:
            candidates = candidates_for(self.fitted, histories.take(part), count, rules)
            return best_listed(candidates.items, self._ranked(candidates), n)

        return Lists(*map(np.concatenate, zip(*in_blocks(block, len(histories)), strict=True)))

    def _ranked(self, candidates: Candidates) -> Floats:
        """The ranker decides where new items stand, and the member that knows them which is where.

        Validation may have held no new item, and then says nothing about how to order them.
        """
        scores = self._ranker.scores(candidates)
        new = (self.ratings.item_counts[candidates.items] == 0) & (candidates.items >= 0)
        if not (new.any() and self.lists_new_items):
            return scores
        knowing = [member.lists_new_items for member in self.fitted].index(True)
        return dealt_again(scores, new, candidates.votes[..., knowing].astype(np.float64))

    def _similar(self, items: Ints) -> Scores:
        """The first member's, or for an item that nobody has picked, a member's that knows it."""
        scores = self.fitted[0]._similar(items)
        new = self.ratings.item_counts[items] == 0
        knowing = next((member for member in self.fitted if member.lists_new_items), None)
        if knowing is None or not new.any():
            return scores
        for_new = as_dense(knowing._similar(items), len(items))
        return np.where(new[:, None], for_new, as_dense(scores, len(items)))

    @property
    def _members(self) -> list[Model]:
        """`fitted`, or the usual error if there is no fit yet."""
        return self.fitted if len(self.ratings) else []

    @computed_once
    def _ranker(self) -> Ranker:
        return Ranker(self.mix_weights, self.trees)
