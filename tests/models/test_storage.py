import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from evorec import Ratings, load_model, make_model, register, save_model
from evorec.core.errors import InputError, TooLargeError
from evorec.models import Model
from evorec.optimize import GA
from tests.synthetic import small, synthetic_frame

STORED = Path(__file__).parent / "stored"


@pytest.fixture
def saved(ratings, tmp_path):
    save_model(small("ease").fit(ratings), tmp_path / "model")
    return tmp_path / "model"


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | change(members)).items():
            archive.writestr(name, content)


EXPECTED = json.loads((STORED / "version-1/expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_files_of_format_1_give_what_they_gave_and_can_be_saved_again(name, tmp_path):
    """These hold synthetic ratings. Never write them again: add a migration instead."""
    expected = EXPECTED[name]
    save_model(load_model(STORED / f"version-1/{name}.evorec"), tmp_path / "again")
    for model in map(load_model, (STORED / f"version-1/{name}.evorec", tmp_path / "again")):
        lists = model.recommend(n=4 if name == "pareto" else 100)
        assert " ".join(map(str, lists["item"])) == expected["items"]
        scores = model.recommend(["u0", "u1"], 3)["score"].tolist()
        assert scores == pytest.approx(expected["scores"], rel=1e-5)
        if model.predicts_ratings:
            users = ["u0", "u1", "u2", "stranger"] * 3
            pairs = pd.DataFrame({"user": users, "item": np.repeat([100, 103, 105], 4)})
            predictions = model.predict(pairs.assign(timestamp=1_600_500_000))
            assert predictions == pytest.approx(expected["predictions"], rel=1e-8)
        assert len(model.updated(model.ratings.events[:1].assign(user="new")).recommend(["new"]))


EXPECTED_2 = json.loads((STORED / "version-2/expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED_2)
def test_files_of_format_2_give_what_they_gave(name):
    """These hold synthetic events, with repeats, weights and an item table."""
    lists = load_model(STORED / f"version-2/{name}.evorec").recommend(["u0", "u1"], 3)
    assert lists["item"].tolist() == EXPECTED_2[name]["items"]
    assert lists["score"].tolist() == pytest.approx(EXPECTED_2[name]["scores"], rel=1e-4, abs=1e-6)


def test_events_weights_arrow_times_and_the_item_table_survive(tmp_path):
    times = pd.Series(pd.date_range("2024-01-01", periods=3)).astype("timestamp[us][pyarrow]")
    frame = pd.DataFrame({"user": "a", "item": [1, 2, 1], "timestamp": times, "weight": [1, 2, 3]})
    table = pd.DataFrame({"item": [1, 3], "title": ["007", None], "price": [None, 2.5]})
    log = Ratings.from_frame(frame, items=table)
    save_model(small("trending").fit(log), tmp_path / "model")
    loaded = load_model(tmp_path / "model").ratings
    pd.testing.assert_frame_equal(loaded.events, log.events)
    pd.testing.assert_frame_equal(loaded.item_table, log.item_table)
    assert loaded.events["weight"].tolist() == [1, 2, 3]


def test_only_the_owner_may_read_a_saved_model(saved):
    assert saved.stat().st_mode & 0o777 == 0o600


def test_a_saved_model_serves_without_finding_neighbours_again(ratings, tmp_path, monkeypatch):
    model = small("item-knn").fit(ratings)
    save_model(model, tmp_path / "model")
    expected = model.recommend()
    monkeypatch.setattr(type(model), "_make_similarity", None)
    pd.testing.assert_frame_equal(load_model(tmp_path / "model").recommend(), expected)


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


@pytest.mark.parametrize("words", [np.zeros((9, 0), np.uint64), np.zeros((9, 1)), np.uint64([1])])
def test_damaged_bitsets_of_format_1_are_refused(words, tmp_path):
    path = tmp_path / "model"
    path.write_bytes((STORED / "version-1/grhc.evorec").read_bytes())
    rewrite(path, lambda _: {"4.npy": npy(words)})
    with pytest.raises(InputError, match="damaged"):
        load_model(path)


@pytest.mark.parametrize("name", ["ease", "rp3beta", "acga", "per-user", "invenire", "blend"])
def test_an_edited_array_is_refused_or_harmless(name, tmp_path):
    path = tmp_path / "model"
    save_model(small(name).fit(Ratings.from_frame(synthetic_frame(12, 10))), path)
    original = path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        arrays = {n: np.load(archive.open(n)) for n in archive.namelist() if n.endswith("npy")}
    refused = 0
    for member, array in arrays.items():
        for edited in (array[..., :-1], array.astype(str), array + 99, array[None]):
            path.write_bytes(original)
            rewrite(path, lambda _, change={member: npy(edited)}: change)  # noqa: B008
            try:
                model = load_model(path)
            except InputError:
                refused += 1
                continue
            assert len(model.recommend(["u0"], 2)) == 2
            assert not model.predicts_ratings or len(model.predict(model.ratings.events))
    assert refused >= 3 * len(arrays) - 3


@pytest.mark.parametrize(
    "edit",
    [
        lambda d: d["model"]["state"].pop("weights"),
        lambda d: d["model"]["state"].update(recommend=1),
        lambda d: d["model"].update(state=[]),
        lambda d: d["model"].update(state=None),
        lambda d: d.update(model=3),
        lambda d: d.update(titles=[]),
        lambda d: d["ratings"].update(scale=[2, 1]),
        lambda d: d["ratings"]["user_ids"].append("u0"),
        lambda d: d["ratings"].update(item_table={"title": ["one"]}),
    ],
)
def test_an_edited_document_is_refused(saved, edit):
    def change(members):
        document = json.loads(members["model.json"])
        edit(document)
        return {"model.json": json.dumps(document)}

    rewrite(saved, change)
    with pytest.raises(InputError, match=r"damaged|cannot be loaded"):
        load_model(saved)


def test_a_file_that_claims_a_huge_size_is_refused_unread(saved):
    header = io.BytesIO()
    claim = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    np.lib.format.write_array_header_1_0(header, claim)
    rewrite(saved, lambda _: {"4.npy": header.getvalue()})
    with pytest.raises(InputError, match="damaged"):
        load_model(saved)
    with zipfile.ZipFile(saved, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("99.npy", b"")
        archive.getinfo("99.npy").file_size = 4 * 10**9
    with pytest.raises(TooLargeError, match=r"4\.00 GB"):
        load_model(saved)


def test_your_own_model_is_saved_once_it_is_registered(ratings, tmp_path):
    class Oldest(Model):
        def _fit(self, ratings):
            self.order = -np.arange(ratings.n_items)

        def _scores(self, users):
            return np.tile(self.order, (len(users), 1))

    with pytest.raises(InputError, match="register"):
        save_model(Oldest().fit(ratings), tmp_path / "model")
    register("oldest", Oldest)
    save_model(make_model("oldest").fit(ratings), tmp_path / "model")
    assert load_model(tmp_path / "model").recommend_new([100], 2)["item"].tolist() == [101, 102]
    with pytest.raises(InputError, match="own models"):
        register("ease", Oldest)


def test_ids_dates_and_nested_settings_survive(tmp_path):
    frame = synthetic_frame(10, 8).replace({"user": {"u0": "007", "u1": 7}})
    frame["timestamp"] = pd.to_datetime(frame["timestamp"], unit="s", utc=True)
    model = small("gapso", optimizer=GA(mutation=0.5)).fit(Ratings.from_frame(frame))
    save_model(model, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    pd.testing.assert_frame_equal(loaded.ratings.to_frame(), frame)
    assert (loaded.optimizer.mutation, loaded.genes) == (0.5, model.genes)


def test_a_newer_version_says_to_upgrade(saved):
    rewrite(
        saved, lambda m: {"model.json": json.dumps(json.loads(m["model.json"]) | {"version": 3})}
    )
    with pytest.raises(InputError, match=r"version 3.*Upgrade"):
        load_model(saved)


@pytest.mark.parametrize("place", [0.02, 0.3, 0.8, 0.95])
def test_damage_is_noticed(saved, place):
    content = bytearray(saved.read_bytes())
    content[int(place * len(content))] ^= 1
    for damaged in (content, content[: int(place * len(content))]):
        saved.write_bytes(damaged)
        with pytest.raises(InputError, match="damaged"):
            load_model(saved)


def test_a_pickled_array_is_not_loaded(saved):
    buffer = io.BytesIO()
    np.save(buffer, np.array([print], object), allow_pickle=True)
    rewrite(saved, lambda _: {"4.npy": buffer.getvalue()})
    with pytest.raises(InputError, match="damaged"):
        load_model(saved)
