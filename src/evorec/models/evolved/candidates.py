"""The items that the members put forward for each person, and what is known about each."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self, TypeVar

import numpy as np

from evorec.core.arrays import Floats, Ints, Singles
from evorec.core.kernels import kernel
from evorec.core.threads import map_blocks
from evorec.data import Histories, Rows
from evorec.models.base import Model
from evorec.models.evolved.facts import facts_about
from evorec.models.evolved.spectral import BANDS, SpectralFilter
from evorec.models.registry import model_name
from evorec.models.serving import Rules, Scores, best_of

Result = TypeVar("Result")

_RANK_OFFSET = 10  # a member's item at rank r gets 1/(10 + r) toward being a candidate
_BLOCK_PEOPLE = 64


class Candidates(NamedTuple):
    """Arrays of people × candidates. Places with the item −1 are empty."""

    items: Ints
    votes: Singles
    """… × `vote_names`: each score as a share of the highest among the person's candidates."""
    facts: Singles
    """… × `FACTS`."""
    context: Singles
    """People × the logarithms of each highest score and of the history's length."""

    @classmethod
    def joined(cls, blocks: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*blocks, strict=True)))

    def of_people(self, people: Ints | slice) -> Self:
        return type(self)._make(part[people] for part in self)

    def at(self, places: Ints) -> Self:
        """The candidates at these places of each person's row."""
        people = np.arange(len(places))[:, None]
        at = (people, places)
        return self._replace(items=self.items[at], votes=self.votes[at], facts=self.facts[at])


def vote_names(members: Sequence[Model]) -> list[str]:
    """A vote for each member, and then one for each band of a spectral filter."""
    filters = [model_name(member) for member in members if isinstance(member, SpectralFilter)]
    return [*map(model_name, members), *(f"{name}, {band}" for name in filters for band in BANDS)]


def candidates_for(
    members: Sequence[Model],
    histories: Histories,
    count: int,
    rules: Rules,
    including: int | None = None,
) -> Candidates:
    """For a block of people, the `count` items that stand highest in the members' own lists.

    A spectral filter only scores what the others put forward, which spares it the whole catalogue.
    The item `including` takes everyone's last place.
    """
    items, scores = _put_forward(members, histories, count, rules)
    if including is not None:
        items[:, -1] = including
    columns = []
    bands = []
    for member in members:
        if isinstance(member, SpectralFilter):
            own, band_fits = member.scores_and_band_fits(histories, items)
            columns.append(own)
            bands += list(band_fits.transpose(2, 0, 1))
        else:
            columns.append(_scores_at(scores[member], items))
    votes, highest = _as_shares(np.stack(columns + bands, axis=2), items)
    context = np.log(np.column_stack((highest, histories.sizes)) + 1e-30).astype(np.float32)
    return Candidates(items, votes, facts_about(items, histories, members), context)


def candidate_items(
    members: Sequence[Model], histories: Histories, count: int, rules: Rules
) -> Ints:
    """The `items` of `candidates_for`, for any number of people."""

    def block(part: slice) -> Ints:
        return _put_forward(members, histories.take(part), count, rules)[0]

    return np.concatenate(in_blocks(block, len(histories)))


def in_blocks(work: Callable[[slice], Result], people: int) -> list[Result]:
    return map_blocks(work, people, max_rows=_BLOCK_PEOPLE)


def retrieving(members: Sequence[Model]) -> Sequence[Model]:
    """The members that put candidates forward."""
    return [member for member in members if not isinstance(member, SpectralFilter)] or members


def _put_forward(
    members: Sequence[Model], histories: Histories, count: int, rules: Rules
) -> tuple[Ints, dict[Model, Scores]]:
    """The candidates, and the scores that chose them."""
    scores = {member: member.score_histories(histories) for member in retrieving(members)}
    lists = [best_of(own, histories, count, rules).items for own in scores.values()]
    return _fused(np.stack(lists, axis=1), histories.width), scores


def _scores_at(scores: Scores, items: Ints) -> Floats:
    if isinstance(scores, Rows):
        return _cells_at(scores, items)
    return scores[items] if scores.ndim == 1 else np.take_along_axis(scores, items, axis=1)


@kernel
def _fused(lists: Ints, width: int) -> Ints:
    """Reciprocal rank fusion of people × members × ranks."""
    people, members, count = lists.shape
    fused = np.full((people, count), -1)
    sums = np.zeros(width)
    listed = np.empty(members * count, np.int64)
    for person in range(people):
        size = 0
        for member in range(members):
            for rank, item in enumerate(lists[person, member]):
                if item >= 0:
                    listed[size] = item
                    size += sums[item] == 0
                    sums[item] += 1 / (_RANK_OFFSET + rank)
        best = listed[np.argsort(-sums[listed[:size]], kind="mergesort")[:count]]
        fused[person, : len(best)] = best
        sums[listed[:size]] = 0
    return fused


@kernel
def _cells_at(rows: Rows, items: Ints) -> Floats:
    out = np.zeros(items.shape)
    dense = np.zeros(rows.width)
    for person in range(len(items)):
        for item in items[person]:
            dense[item] = 0
        for cell in range(np.uint64(rows.starts[person]), np.uint64(rows.starts[person + 1])):
            dense[np.uint32(rows.columns[cell])] = rows.values[cell]
        for place, item in enumerate(items[person]):
            out[person, place] = dense[item]
    return out


@kernel
def _as_shares(scores: Floats, items: Ints) -> tuple[Singles, Floats]:
    """Scores over each person's highest, from −1 to 1 and 0 for none; and those highest."""
    people, _, voters = scores.shape
    shares = np.zeros(scores.shape, np.float32)
    highest = np.zeros((people, voters))
    for person in range(people):
        filled = np.flatnonzero(items[person] >= 0)
        for voter in range(voters):
            top = 0.0
            for place in filled:
                if scores[person, place, voter] > top:
                    top = scores[person, place, voter]
            highest[person, voter] = top
            for place in filled:
                score = scores[person, place, voter]
                if top > 0 and score == score:
                    shares[person, place, voter] = max(score / top, -1.0)
    return shares, highest
