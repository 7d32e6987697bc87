"""Lists that trade relevance for novelty and diversity, on top of any model."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import InstanceOf

from evorec.core import bitsets
from evorec.core.arrays import Floats, Ints
from evorec.core.deadline import check_deadline
from evorec.core.kernels import kernel
from evorec.core.parallel import parallel_map
from evorec.core.settings import Count, Natural, Probability
from evorec.data import Histories, Ratings, Rows
from evorec.metrics.discovery import self_information
from evorec.models.base import Change, Model, list_length, stored_histories
from evorec.models.ensembles.base import Composite, Members
from evorec.models.ensembles.list_objectives import OBJECTIVES, ListProblem, pick
from evorec.models.fits import fit_copy
from evorec.models.identities import own_users
from evorec.models.reasons import Reason
from evorec.models.registry import as_model
from evorec.models.serving import Lists, Rules, Scores
from evorec.models.state import Fitted
from evorec.optimize import NSGA2, Front

_BATCH = 1024  # users whose candidates' distances are in memory at once
_FEW_USERS = 64  # starting worker processes takes longer than this many searches


class ParetoLists(Composite):
    """For each person, a front of lists drawn from the base model's best items.

    The objectives are the base model's mean score, novelty and diversity. Greedy re-ranking seeds
    NSGA-II. `front` gives every list, and `recommend` the one that `knob` picks.
    """

    base: InstanceOf[Model] | str = "ease"
    """The model whose scores are the relevance."""
    knob: Probability | Literal["knee"] = 0.1
    """0 is the base model's own list, 1 gives up the most relevance, and `knee` is where the
    trade-off bends most."""
    candidates: Count = 60
    """The number of the base model's items to choose among."""
    sweep: Count = 20
    """Greedy re-ranking tries every three weights that are multiples of one over this."""
    evaluations: Count = 400
    """The number of lists that the search then scores."""
    optimizer: InstanceOf[NSGA2] = NSGA2(population=40, crossover=0.3, mutation=1.0)
    """The search."""
    seed: Natural = 0
    """Of the search."""

    in_short: ClassVar = "Gives up a little accuracy for less obvious and more varied lists."
    serving_settings: ClassVar = frozenset(
        {"knob", "candidates", "sweep", "evaluations", "optimizer", "seed"}
    )
    state: ClassVar = {"fitted_base": Fitted()}

    def parts(self, ratings: Ratings) -> Members:
        return (self.base,)

    def with_parts(self, parts: Members) -> Self:
        return self.replace(base=parts[0])

    def front(self, users: Iterable[Any] | None = None, n: int = 10) -> pd.DataFrame:
        """A row for each list on each user's front: user, items and the three objectives.

        Lists come most relevant first. `chosen` marks the one that `recommend` gives.
        """
        names, histories = stored_histories(self.ratings, users)
        item_labels = self.ratings.item_ids.labels.to_numpy(object)
        frames = []
        for person, problem, front in self.solutions(histories, list_length(n, self.ratings)):
            frame = pd.DataFrame(-front.values, columns=OBJECTIVES)
            frame.insert(0, "user", names[person])
            frame.insert(1, "items", list(map(tuple, item_labels[problem.items[front.points]])))
            knob = self.knob if histories.sizes[person] else 0
            frames.append(frame.assign(chosen=frame.index == pick(front, knob)))
        columns = ["user", "items", *OBJECTIVES, "chosen"]
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=columns)

    def problems(
        self, histories: Histories, n: int, rules: Rules | None = None
    ) -> dict[int, ListProblem]:
        """The search problem of each of these people who has any candidate, by position."""
        count = max(self.candidates, 2 * n)
        lists = self.fitted_base.top_items(histories, count, rules or Rules.of(self))
        novelty = self_information(self.ratings)
        slots = np.full(self.ratings.n_users, -1, np.int32)
        problems = {}
        for person, user in enumerate(own_users(self.ratings, histories)):
            listed = lists.items[person] >= 0
            items = lists.items[person, listed]
            if len(items):
                problems[person] = ListProblem(
                    items,
                    lists.scores[person, listed],
                    novelty[items],
                    _cosine_distances(self.ratings.by_item, items, slots),
                    min(n, len(items)),
                    int(np.random.SeedSequence([self.seed, user + 1]).generate_state(1)[0]),
                )
        return problems

    def solutions(
        self, histories: Histories, n: int, rules: Rules | None = None
    ) -> Iterator[tuple[int, ListProblem, Front]]:
        """Each person's position, problem and front."""
        solve = partial(_solve, self.optimizer, self.sweep, self.evaluations)
        for first in range(0, len(histories), _BATCH):
            batch = histories.take(slice(first, min(first + _BATCH, len(histories))))
            problems = self.problems(batch, n, rules)
            run: Any = parallel_map if len(problems) > _FEW_USERS else map
            fronts = run(solve, problems.values())
            for (person, problem), front in zip(problems.items(), fronts, strict=True):
                yield first + person, problem, front

    def reason(self, history: Histories, item: int) -> Reason | None:
        return self.fitted_base.reason(history, item)

    @property
    def lists_new_items(self) -> bool:  # type: ignore[override]
        return self.fitted_base.lists_new_items

    def _check(self) -> None:
        as_model(self.base)

    def _fit(self, ratings: Ratings) -> None:
        base = as_model(self.base)
        if "repeats" not in base.serving_settings:  # it searches for the lists that it will give
            base = base.replace(repeats=self.repeats)
        self.fitted_base = fit_copy(base, ratings).model

    def _update(self, previous: Self, change: Change) -> None:
        self.fitted_base = previous.fitted_base._continued_on(self.ratings)

    def _similar(self, items: Ints) -> Scores:
        return self.fitted_base._similar(items)

    def _lists(self, histories: Histories, n: int, rules: Rules) -> Lists:
        lists = Lists.empty(len(histories), n)
        for person, problem, front in self.solutions(histories, n, rules):
            places = front.points[pick(front, self.knob)]
            lists.items[person, : len(places)] = problem.items[places]
            lists.scores[person, : len(places)] = problem.scores[places]
        return lists


def _solve(optimizer: NSGA2, sweep: int, evaluations: int, problem: ListProblem) -> Front:
    check_deadline()
    return problem.search(optimizer, evaluations, problem.greedy_front(sweep))


@kernel
def _cosine_distances(by_item: Rows, items: Ints, slots: Ints) -> Floats:
    """Between these items' sets of users.

    Only those users get a bit, whose number `slots` holds. It is −1 for everyone between calls.
    """
    sizes = by_item.starts[items + 1] - by_item.starts[items]
    users = np.empty(min(sizes.sum(), len(slots)), np.int32)
    audiences = np.zeros((len(items), (len(users) + 63) // 64), np.uint64)
    count = 0
    for place, item in enumerate(items):
        audience = audiences[place]
        for user in by_item.columns[by_item.starts[item] : by_item.starts[item + 1]]:
            if slots[user] < 0:
                slots[user] = count
                users[count] = user
                count += 1
            bitsets.add(audience, slots[user])
    slots[users[:count]] = -1
    out = np.zeros((len(items), len(items)))
    for a in range(len(items)):
        for b in range(a):
            shared = bitsets.overlap(audiences[a], audiences[b])
            out[a, b] = out[b, a] = 1 - shared / np.sqrt(max(sizes[a] * sizes[b], 1))
    return out
