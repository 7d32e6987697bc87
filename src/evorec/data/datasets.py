"""Named data sets, kept in a folder each under `EVOREC_DATA` or in the user's cache."""

import hashlib
import logging
import os
from pathlib import Path

import pooch

from evorec.core.errors import DatasetError
from evorec.core.files import write_atomically
from evorec.data import sources
from evorec.data.catalog import DATASETS, find_dataset
from evorec.data.ratings import Ratings
from evorec.data.reading import read_ratings
from evorec.data.splits import Split, consecutive_folds, random_folds
from evorec.data.titles import Titles

logger = logging.getLogger(__name__)


def load_dataset(name: str) -> Ratings:
    """`ml-100k`, `ml-1m`, `jester` or `filmtrust`, in the official file's row order."""
    dataset = find_dataset(name)
    return Ratings.from_frame(dataset.read(fetch_dataset(name)), dataset.scale)


def load_ratings(data: str | Path) -> Ratings:
    """A named data set, or else a file."""
    return load_dataset(str(data)) if data in DATASETS else read_ratings(data)


def standard_folds(data: str, ratings: Ratings, folds: int = 5, *, seed: int = 0) -> list[Split]:
    """`u1` to `u5` for five folds of `ml-100k`, and random folds for anything else."""
    if (data, folds, len(ratings)) == ("ml-100k", 5, 100_000):
        return consecutive_folds(ratings)
    return random_folds(ratings, folds, seed=seed)


def load_titles(name: str) -> Titles:
    """Empty for a file, a data set with no titles, or one whose ratings alone were supplied."""
    dataset = DATASETS.get(name)
    if not (dataset and dataset.titles_file):
        return Titles()
    path = fetch_dataset(name).with_name(dataset.titles_file)
    lines = path.read_bytes().splitlines() if path.exists() else []
    fields = [line.decode("latin-1").split(dataset.titles_separator) for line in lines]
    return Titles({item: title for item, title, *_ in fields})


def fetch_dataset(name: str, file: str | Path | None = None) -> Path:
    """The path of a data set's checked ratings file, which is downloaded if need be.

    `file` is a copy of the official archive, or of its ratings file, to use instead.
    """
    dataset = find_dataset(name)
    folder = Path(os.environ.get("EVOREC_DATA") or pooch.os_cache("evorec")).expanduser() / name
    path = folder / dataset.ratings_file
    if file is None and path.exists():
        if pooch.file_hash(path) != dataset.ratings_sha256:
            raise DatasetError(f"{path} is damaged: the checksum is wrong. Delete it and retry.")
        return path

    copy = Path(file or folder / dataset.archive)
    files = sources.read_copy(dataset, copy) if file or copy.exists() else None
    files = files or sources.download(dataset, folder)
    if hashlib.sha256(files[dataset.ratings_file]).hexdigest() != dataset.ratings_sha256:
        raise DatasetError(f"The ratings of {name} differ from the official file's.")
    # The ratings go last, because they mark the folder as complete.
    for member in sorted(files, key=lambda member: member == dataset.ratings_file):
        write_atomically(folder / member, files[member])
    # A warning, so that it shows without any logging set-up.
    logger.warning("%s is ready. Its terms of use: %s.", name, dataset.terms)
    return path
