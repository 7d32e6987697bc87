"""Downloads, against a server on loopback and an index in a folder."""

import hashlib
import io
import os
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from evorec.core.errors import DatasetError
from evorec.data import fetch_dataset, load_dataset, load_titles
from evorec.data.catalog import DATASETS

RATINGS = b"1\t10\t4\t100\n2\t10\t2\t200\n"


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return buffer.getvalue()


def sha256(content):
    return hashlib.sha256(content).hexdigest()


ARCHIVE = zipped({"toy/u.data": RATINGS, "toy/u.item": "10|Café (1990)\n".encode("latin-1")})
WHEEL = zipped(
    {
        "recbole/dataset_example/ml-100k/ml-100k.inter": b"header\n" + RATINGS,
        "recbole/dataset_example/ml-100k/ml-100k.item": "header\n10\tCafé\t1990\tDrama\n",
        "toy-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: toy\nVersion: 1\n",
        "toy-1.dist-info/WHEEL": "Wheel-Version: 1.0\nTag: py3-none-any\n",
    }
)


@pytest.fixture
def site(tmp_path, monkeypatch):
    """The folder that a synthetic data set named `toy` is served from."""
    folder = tmp_path / "site"
    folder.mkdir()
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    )
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    real = DATASETS["ml-100k"]
    toy = replace(
        real,
        name="toy",
        urls=(f"http://127.0.0.1:{server.server_port}/toy.zip",),
        archive_sha256=sha256(ARCHIVE),
        ratings_sha256=sha256(RATINGS),
        wheel=replace(real.wheel, requirement="toy==1", sha256=sha256(WHEEL)),
    )
    monkeypatch.setitem(DATASETS, "toy", toy)
    monkeypatch.delenv("EVOREC_SOURCE", raising=False)
    environment = {"EVOREC_DATA": tmp_path / "data", "NO_PROXY": "127.0.0.1", "PIP_NO_INDEX": 1}
    for name, value in (
        environment | {"PIP_FIND_LINKS": folder, "PIP_CONFIG_FILE": os.devnull}
    ).items():
        monkeypatch.setenv(name, str(value))
    yield folder
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize(
    ("name", "content", "source"),
    [("toy.zip", ARCHIVE, "127.0.0.1"), ("toy-1-py3-none-any.whl", WHEEL, "package index")],
    ids=["official", "package index"],
)
def test_either_source_gives_the_same_data_and_shows_the_terms(site, caplog, name, content, source):
    caplog.set_level("INFO")
    (site / name).write_bytes(content)
    assert load_dataset("toy").values.tolist() == [4, 2]
    assert load_titles("toy")(10) == "Café (1990)"
    assert source in caplog.messages[-2]
    assert "terms of use" in caplog.messages[-1]
    (site / name).unlink()
    assert fetch_dataset("toy").read_bytes() == RATINGS


@pytest.mark.parametrize(
    ("content", "message"), [(ARCHIVE[:-9], "checksum"), (None, "404")], ids=["cut", "absent"]
)
def test_a_failed_download_says_what_to_do_and_leaves_nothing(site, monkeypatch, content, message):
    monkeypatch.setenv("EVOREC_SOURCE", "official")
    if content:
        (site / "toy.zip").write_bytes(content)
    with pytest.raises(DatasetError, match=f"{message}.*--file"):
        load_dataset("toy")
    assert not list((site.parent / "data").rglob("*"))


@pytest.mark.parametrize("content", [ARCHIVE, RATINGS], ids=["archive", "ratings"])
def test_a_copy_can_be_put_in_place_and_damage_is_noticed(site, content):
    (site.parent / "copy").write_bytes(content)
    path = fetch_dataset("toy", site.parent / "copy")
    assert path.read_bytes() == RATINGS
    path.write_bytes(RATINGS[:-3])
    with pytest.raises(DatasetError, match="damaged"):
        load_dataset("toy")


def test_movielens_has_its_documented_size(u1):
    assert (len(u1.train), len(u1.test), u1.train.n_users, u1.train.n_items) == (
        80_000,
        20_000,
        943,
        1682,
    )
