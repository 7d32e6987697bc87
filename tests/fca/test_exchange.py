"""Labels, sparse input, .cxt files and stability."""

import pickle
from itertools import combinations

import concepts as peer
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from evorec import Ratings, fca
from evorec.core.errors import InputError
from evorec.fca.sets import Sets

TABLES = arrays(bool, st.tuples(st.integers(1, 7), st.integers(1, 5)), fill=st.nothing())
ANIMALS = pd.DataFrame(
    [[1, 1, 0], [1, 0, 1], [0, 0, 1]], ["frog", "pond skater", "Möwe"], ["swims", "007", "X"]
)
FILE = "B\n\n3\n3\n\nfrog\npond skater\nMöwe\nswims\n007\nX\nXX.\nX.X\n..X\n"


def labeled_lattice(context):
    return set(fca.lattice(context).to_frame().itertuples(index=False, name=None))


def test_a_frames_labels_are_kept():
    theirs = peer.Context(ANIMALS.index, ANIMALS.columns, ANIMALS.to_numpy(bool).tolist()).lattice
    context = pickle.loads(pickle.dumps(fca.Context.from_matrix(ANIMALS)))
    assert labeled_lattice(context) == {(concept.extent, concept.intent) for concept in theirs}


def test_ratings_are_labeled_by_id_and_a_plain_table_by_number():
    ratings = Ratings.from_frame(pd.DataFrame({"user": ["b", "a", "a"], "item": [7, 7, 9]}))
    assert labeled_lattice(fca.Context.from_ratings(ratings)) == {
        (("a", "b"), (7,)),
        (("a",), (7, 9)),
    }
    assert labeled_lattice(fca.Context.from_matrix([[1, 1]])) == {((0,), (0, 1))}


@given(TABLES, st.sampled_from([sparse.csr_array, sparse.csc_matrix, sparse.coo_array]))
def test_sparse_input_equals_dense(table, kind):
    matrix = kind(np.ones(table.shape))
    matrix.data[:] = table.ravel("F" if kind is sparse.csc_matrix else "C")  # stored zeros too
    context = fca.Context.from_matrix(matrix)
    for user, row in enumerate(table):
        assert context.common_items([user]) == tuple(np.flatnonzero(row))
    assert matrix.nnz == table.size


@pytest.mark.parametrize("table", [[["X", ""]], [1, 0], [[]], [[np.nan]], [[1], [1, 0]], None])
def test_what_is_no_table_of_numbers_is_refused(table):
    with pytest.raises(InputError, match="table of numbers"):
        fca.Context.from_matrix(table)


def test_files_pass_to_and_from_the_concepts_library(tmp_path):
    fca.write_cxt(fca.Context.from_matrix(ANIMALS), tmp_path / "ours.cxt")
    theirs = peer.load_cxt(tmp_path / "ours.cxt", encoding="utf-8")
    assert theirs.objects == tuple(ANIMALS.index)
    assert theirs.properties == tuple(ANIMALS.columns)
    np.testing.assert_array_equal(theirs.bools, ANIMALS)
    theirs.tofile(tmp_path / "theirs.cxt", "cxt", encoding="utf-8")
    found = labeled_lattice(fca.read_cxt(tmp_path / "theirs.cxt"))
    assert found == {(concept.extent, concept.intent) for concept in theirs.lattice}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + FILE.replace("\n", "\r\n"),
        FILE.replace("B\n\n", "B\n12\n"),
        FILE.replace("3\n\n", "3\n"),
        FILE.replace("XX.", "xx. ") + "\n\n",
        FILE.rstrip(),
    ],
)
def test_files_as_other_tools_save_them(text, tmp_path):
    (tmp_path / "a.cxt").write_bytes(text.encode())
    expected = labeled_lattice(fca.Context.from_matrix(ANIMALS))
    assert labeled_lattice(fca.read_cxt(tmp_path / "a.cxt")) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "must open with"),
        (b"user,item\n1,2\n", "must open with"),
        (FILE.replace("frog\n", "").encode(), "has 8 lines .* need 9"),
        (FILE.replace("\n3\n3", "\n999999999999\n3").encode(), "has 9 lines"),
        (FILE.replace("X.X", "X?X").encode(), "Line 13 "),
        (FILE.replace("..X", "..").encode(), "Line 14 "),
        (FILE.encode("cp1252"), "encoding="),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(content, message, tmp_path):
    (tmp_path / "a.cxt").write_bytes(content)
    with pytest.raises(InputError, match=message):
        fca.read_cxt(tmp_path / "a.cxt")


def test_a_label_that_would_break_the_file_is_refused(tmp_path):
    context = fca.Context.from_matrix(ANIMALS.rename(index={"frog": "tree\nfrog"}))
    with pytest.raises(InputError, match="one line"):
        fca.write_cxt(context, tmp_path / "a.cxt")
    assert not list(tmp_path.iterdir())


@given(TABLES)
def test_stability_is_the_share_of_subsets_with_the_same_intent(table):
    concepts = fca.lattice(fca.Context.from_matrix(table))
    for (extent, intent), found in zip(concepts, fca.stability(concepts), strict=True):
        subsets = [list(c) for size in range(len(extent) + 1) for c in combinations(extent, size)]
        same = [tuple(np.flatnonzero(table[users].all(axis=0))) == intent for users in subsets]
        assert found == np.mean(same)


def test_stability_of_large_extents_and_of_chosen_concepts():
    context = fca.Context.from_matrix([[1, 1]] * 2000 + [[1, 0]] * 2)
    concepts = fca.lattice(context)
    assert fca.stability(concepts).tolist() == [0.75, 1]
    assert fca.stability(fca.Concepts(context, Sets.of([concepts[0].extent]))).tolist() == [0.75]
    with pytest.raises(InputError, match="approximate"):
        fca.stability(fca.Concepts(context, Sets.of([[0]])))
