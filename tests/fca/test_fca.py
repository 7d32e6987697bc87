import doctest
from itertools import combinations, combinations_with_replacement

import concepts as peer
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from evorec import fca
from evorec.core.errors import InputError, TooLargeError
from evorec.fca import sets
from evorec.fca.heuristic import greedy_extent
from evorec.studies.concepts import example
from tests.synthetic import matrices

tables = matrices(most=9).map(lambda matrix: matrix >= 3)
CONTEXT = fca.Context.from_matrix(example.HAS)
C1, C2 = fca.Concept((2, 3, 4), (0, 3)), fca.Concept((2, 4, 7), (0, 2, 6))


def test_the_papers_example():
    child, similarity = fca.crossover(CONTEXT, C1, C2), example.literal_similarity(2)
    assert {C1, C2} <= set(fca.grhc(CONTEXT, alpha=2))
    assert child == ((2, 4), (0, 2, 3, 6))
    assert [fca.extent_similarity(c, 2, similarity) for c in (C1, C2, child)] == pytest.approx(
        [1.5, 1.917, 1.5],  # the paper prints 1.9
        abs=5e-4,
    )
    mutated = CONTEXT.concept_of_users([1, 2, 4, 9])
    assert mutated.intent == (2,)
    assert fca.confidence(CONTEXT, mutated, 2, 1) == pytest.approx(2 / 3)


def test_the_packages_own_example():
    assert doctest.testmod(fca) == (0, 3)


@given(tables, st.data())
def test_closure_laws(table, data):
    context = fca.Context.from_matrix(table)
    users, more = (data.draw(st.sets(st.integers(0, len(table) - 1))) for _ in range(2))
    items = context.common_items(users)
    assert items == tuple(np.flatnonzero(table[sorted(users)].all(axis=0)))
    assert users <= set(context.common_users(items))
    assert set(context.common_items(users | more)) <= set(items)
    assert context.common_items(context.common_users(items)) == items


@given(tables)
def test_the_lattice_and_its_edges_agree_with_another_library(table):
    names = [
        [f"{kind}{n}" for n in range(size)] for kind, size in zip("um", table.shape, strict=True)
    ]
    theirs = peer.Context(*names, table.tolist()).lattice

    def plain(concept):
        return tuple(
            tuple(int(name[1:]) for name in part) for part in (concept.extent, concept.intent)
        )

    ours = list(fca.lattice(fca.Context.from_matrix(table)))
    assert sorted(ours) == sorted(map(plain, theirs))
    edges = {(plain(upper), plain(lower)) for upper in theirs for lower in upper.lower_neighbors}
    assert {(ours[a], ours[b]) for a, b in fca.covers(ours)} == edges


def test_limits_and_bad_input():
    with pytest.raises(TooLargeError, match="more than 1,000"):
        fca.lattice(fca.Context.from_matrix(1 - np.eye(70)), limit=1000)
    with pytest.raises(InputError, match="from 0 to 9"):
        CONTEXT.common_items([10])


@given(tables, st.integers(1, 3))
def test_grhc_matches_its_description(table, alpha):
    expected = set()
    for row in table[table.any(axis=1)]:
        users, items, left = np.ones(len(table), bool), [], list(np.flatnonzero(row))
        while left:
            sizes = [(users & table[:, item]).sum() for item in left]
            if len(items) >= alpha and max(sizes) * (len(items) + 1) <= users.sum() * len(items):
                break
            items.append(left.pop(int(np.argmax(sizes))))
            users &= table[:, items[-1]]
        expected.add(tuple(np.flatnonzero(users)))
    assert sorted(c.extent for c in fca.grhc(fca.Context.from_matrix(table), alpha)) == sorted(
        expected
    )


def test_grhc_gives_each_of_many_users_the_extent_that_they_get_alone():
    table = np.random.default_rng(0).random((1200, 30)) < 0.6 / np.arange(1, 31)
    context = fca.Context.from_matrix(table)
    alone = [tuple(greedy_extent(context, np.flatnonzero(row), 3)) for row in table if row.any()]
    concepts = fca.grhc(context, 3)
    assert [concept.extent for concept in concepts] == list(dict.fromkeys(alone))
    for concept, intent in zip(concepts, concepts.intents.each(), strict=True):
        assert intent.tolist() == np.flatnonzero(table[list(concept.extent)].all(axis=0)).tolist()


@given(tables)
def test_an_absent_user_counts_as_having_nothing(table):
    items = np.flatnonzero(table[0])
    without = table.copy()
    without[0] = False
    found = greedy_extent(fca.Context.from_matrix(table), items, 2, absent=0)
    assert found.tolist() == greedy_extent(fca.Context.from_matrix(without), items, 2).tolist()


def test_sets_with_one_hash_stay_distinct():
    given = [[0, 1_000_010], [1, 7], [], [1, 7], [0, 1_000_010], []]
    assert [row.tolist() for row in sets.distinct(sets.Sets.of(given)).each()] == given[:3]


def test_best_confidences_over_many_items_and_in_large_concepts():
    table = np.random.default_rng(0).random((600, 140)) < np.linspace(1, 0.1, 140)
    extents = [range(600), range(0, 600, 7), [5]]
    concepts = fca.Concepts(fca.Context.from_matrix(table), sets.Sets.of(extents))
    everyone, some = (table[extent].sum(axis=0) / (len(extent) - 1) for extent in extents[:2])
    best = fca.best_confidences(concepts)
    np.testing.assert_allclose(best[[5, 7]], [everyone, np.maximum(everyone, some)], 1e-6)


def slow_children(table, parents, similarity, rules):
    for user, row in enumerate(similarity):

        def fitness(extent, user=user, row=row):
            return np.mean([row[v] for v in extent if v != user] or [0])

        pairs = combinations_with_replacement if rules.persistent else combinations
        for first, second in pairs([p for p in parents if user in p], 2):
            child, bar = first & second, min(fitness(first), fitness(second)) - 1e-12
            if (
                len(child) >= rules.beta
                and table[list(child)].all(axis=0).sum() >= rules.alpha
                and fitness(child) >= bar
            ):
                yield child
            elif rules.mutation:
                for other in (
                    v for v in np.argsort(-row, kind="stable") if v not in first & second
                ):
                    grown = child | {other}
                    shares = table[list(grown)].all(axis=0).any()
                    rises = fitness(grown) > fitness(child) + 1e-12
                    if len(child) >= rules.beta or not (rules.persistent or (shares and rises)):
                        break
                    child = grown if shares else child
                if not rules.prune or (len(child) >= rules.beta and fitness(child) >= bar):
                    yield child


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "changes",
    [{}, {"prune": True}, {"mutation": False, "alpha": 5}, {"persistent": True, "beta": 9}],
)
def test_acga_matches_its_description_and_every_child_has_its_extents_items(seed, changes):
    table = np.random.default_rng(seed).random((70, 9)) < 0.55
    similarity, rules = 1 - cdist(table, table, "jaccard"), fca.Breeding(**{"beta": 6} | changes)
    parents = fca.grhc(fca.Context.from_matrix(table), 3)
    children = list(fca.acga(parents, lambda users: similarity[users], rules))
    expected = set(slow_children(table, [frozenset(p.extent) for p in parents], similarity, rules))
    assert expected
    assert sorted(child.extent for child in children) == sorted(tuple(sorted(e)) for e in expected)
    assert all(
        c.intent == tuple(np.flatnonzero(table[list(c.extent)].all(axis=0))) for c in children
    )
