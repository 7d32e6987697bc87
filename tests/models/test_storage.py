import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from evorec import Ratings, load_model, save_model
from evorec.core.errors import InputError
from evorec.models import MODELS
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


@pytest.mark.parametrize("name", MODELS)
def test_files_of_format_1_still_open(name):
    """These hold synthetic ratings. Never write them again: add a migration instead."""
    expected = json.loads((STORED / "version-1/lists.json").read_text())[name]
    lists = load_model(STORED / f"version-1/{name}.evorec").recommend(["u0", "u1"], 3)
    assert lists["score"].tolist() == pytest.approx(expected, rel=1e-5)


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
        saved, lambda m: {"model.json": json.dumps(json.loads(m["model.json"]) | {"version": 2})}
    )
    with pytest.raises(InputError, match=r"version 2.*Upgrade"):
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
