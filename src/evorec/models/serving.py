"""From scores to lists: drop seen and filtered items, keep the best, and fill what is short."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from evorec.core.arrays import Bools, Floats, Ints
from evorec.core.kernels import kernel
from evorec.core.threads import map_blocks
from evorec.core.topk import top_k, write_best
from evorec.data import Histories, Ratings, Rows

if TYPE_CHECKING:
    from evorec.models.base import Model

Scores = Floats | Rows
"""People × items with NaN for no opinion, or only the cells with one, or one row for everyone."""

_BLOCK_PEOPLE = 64  # larger blocks' arrays are handed back to the system, and must be mapped anew
_WIDEST = 8192  # past this, smaller blocks would cost more in calls than they save in cache


class Rules(NamedTuple):
    """Which items may be listed, and whether those include the ones that a person has."""

    allowed: Bools
    repeats: bool

    @classmethod
    def of(
        cls, model: "Model", only: Iterable[Any] | None = None, exclude: Iterable[Any] | None = None
    ) -> "Rules":
        """The model's own rules, narrowed by lists of item ids."""
        ratings = model.ratings
        allowed = (ratings.item_counts > 0) | model.lists_new_items
        if only is not None:
            allowed &= _among(ratings, only, "items")
        if exclude is not None:
            allowed &= ~_among(ratings, exclude, "exclude")
        return cls(allowed, model.repeats)

    def applied(self, scores: Floats, histories: Histories) -> Floats:
        """A copy of dense scores, with NaN for each item that may not be listed."""
        kept = np.where(self.allowed, scores, np.nan)
        if not self.repeats:
            kept[histories.people, histories.items] = np.nan
        return kept


class Lists(NamedTuple):
    """A row of item codes for each person, best first, and their scores; padded with −1 and NaN."""

    items: Ints
    scores: Floats

    @classmethod
    def empty(cls, people: int, n: int) -> "Lists":
        return cls(np.full((people, n), -1), np.full((people, n), np.nan))

    def to_frame(self, names: pd.Index, item_labels: pd.Index) -> pd.DataFrame:
        """The columns user, item, score and rank."""
        people, places = np.nonzero(self.items >= 0)
        columns = {
            "user": names[people],
            "item": item_labels[self.items[people, places]],
            "score": self.scores[people, places],
            "rank": places + 1,
        }
        return pd.DataFrame(columns, copy=False)


def finished_lists(
    model: "Model",
    make_lists: Callable[[Histories, int, Rules], Lists],
    histories: Histories,
    n: int,
    rules: Rules,
) -> Lists:
    """`make_lists` for the people with a history. The most popular items fill every list."""
    lists = Lists.empty(len(histories), n)
    active = np.flatnonzero(histories.sizes)
    if len(active) and rules.allowed.any():
        own = histories if len(active) == len(histories) else histories.take(active)
        lists.items[active], lists.scores[active] = make_lists(own, n, rules)
    if (lists.items[:, -1] < 0).any():
        # What fills a list scores below all that the model chose itself.
        lowest = np.fmin.reduce(lists.scores, axis=1, initial=0)
        shifts = np.where(histories.sizes > 0, lowest - 1, 0)
        _fill_in_order(lists, model.popularity, shifts, histories, rules)
    return lists


def best_scored(
    score: Callable[[Histories], Scores], histories: Histories, n: int, rules: Rules, width: int
) -> Lists:
    """Each person's n best items. `width` is about how many numbers scoring one person takes."""

    def block(part: slice) -> Lists:
        own = histories.take(part)
        return best_of(score(own), own, n, rules)

    blocks = map_blocks(block, len(histories), min(width, _WIDEST), _BLOCK_PEOPLE)
    return Lists(*map(np.concatenate, zip(*blocks, strict=True)))


def best_of(scores: Scores, histories: Histories, n: int, rules: Rules) -> Lists:
    """`best_scored` for one block of people, whose scores are at hand."""
    seen = histories.starts, histories.items
    if isinstance(scores, Rows):
        return Lists(*_best_cells(scores, *seen, *rules, n))
    if scores.ndim == 2:
        return Lists(*_best_columns(np.ascontiguousarray(scores), *seen, *rules, n))
    lists = Lists.empty(len(histories), n)
    _fill_in_order(lists, scores, np.zeros(len(histories)), histories, rules)
    return lists


def dense_scores(model: "Model", histories: Histories) -> Floats:
    """People × all items, with NaN for no opinion."""
    return as_dense(model.score_histories(histories), len(histories))


def as_dense(scores: Scores, people: int) -> Floats:
    if isinstance(scores, Rows):
        return scores.to_dense(np.nan)
    return np.tile(scores, (people, 1)) if scores.ndim == 1 else scores


def _among(ratings: Ratings, labels: Iterable[Any], option: str) -> Bools:
    codes = ratings.item_ids.distinct(labels, option)[1]
    return np.bincount(codes[codes >= 0], minlength=ratings.n_items) > 0


def _fill_in_order(
    lists: Lists, scores: Floats, shifts: Floats, histories: Histories, rules: Rules
) -> None:
    """Fill lists from one row of scores that holds for everyone, shifted for each person."""
    enough = min(lists.items.shape[1] + int(histories.sizes.max()), len(scores))
    order = top_k(np.where(rules.allowed, scores, np.nan)[None], enough)[0][0]
    seen = histories.starts, histories.items
    _fill(*lists, order[order >= 0], scores.astype(np.float64), shifts, *seen, rules.repeats)


@kernel
def _fill(
    items: Ints,
    scores: Floats,
    order: Ints,
    item_scores: Floats,
    shifts: Floats,
    starts: Ints,
    seen: Ints,
    repeats: bool,
) -> None:
    taken_by = np.full(len(item_scores), -1, np.int32)
    length = items.shape[1]
    for person in range(len(items)):
        size = 0
        while size < length and items[person, size] >= 0:
            taken_by[items[person, size]] = person
            size += 1
        if size < length and not repeats:
            for item in seen[starts[person] : starts[person + 1]]:
                taken_by[item] = person
        for item in order:
            if size == length:
                break
            if taken_by[item] != person:
                items[person, size] = item
                scores[person, size] = shifts[person] + item_scores[item]
                size += 1


@kernel
def _best_cells(
    cells: Rows, starts: Ints, seen: Ints, allowed: Bools, repeats: bool, n: int
) -> tuple[Ints, Floats]:
    people = len(starts) - 1
    items = np.full((people, n), -1)
    scores = np.full((people, n), np.nan)
    listable = allowed.copy()
    columns = np.empty(cells.width + 1, np.int32)
    values = np.empty(cells.width + 1)
    scratch = np.empty(cells.width)
    places = np.empty(cells.width, np.int32)
    for person in range(people):
        own = seen[starts[person] : starts[person + 1]]
        for item in own:
            listable[item] = allowed[item] and repeats
        size = 0
        for cell in range(np.uint64(cells.starts[person]), np.uint64(cells.starts[person + 1])):
            columns[np.uint32(size)] = cells.columns[cell]
            values[np.uint32(size)] = cells.values[cell]
            size += listable[np.uint32(cells.columns[cell])]
        for item in own:
            listable[item] = allowed[item]
        write_best(values[:size], columns, items[person], scores[person], scratch, places)
    return items, scores


@kernel
def _best_columns(
    table: Floats, starts: Ints, seen: Ints, allowed: Bools, repeats: bool, n: int
) -> tuple[Ints, Floats]:
    people, width = table.shape
    items = np.full((people, n), -1)
    scores = np.full((people, n), np.nan)
    every_item = np.arange(width).astype(np.int32)
    values = np.empty(width, table.dtype)
    scratch = np.empty(width)
    places = np.empty(width, np.int32)
    for person in range(people):
        row = table[person]
        for item in range(width):
            score = row[item]
            values[item] = score if allowed[item] else np.float32(np.nan)
        if not repeats:
            values[seen[starts[person] : starts[person + 1]]] = np.nan
        write_best(values, every_item, items[person], scores[person], scratch, places)
    return items, scores
