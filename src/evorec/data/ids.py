"""Users' own ids, and the codes 0, 1, 2, … that stand for them inside the library."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from evorec.core.arrays import Ints
from evorec.core.errors import InputError


class Ids:
    """Distinct ids in natural order. `7`, `7.0` and `"7"` are one id; `"007"` is another."""

    def __init__(self, labels: pd.Index) -> None:
        self.labels = labels

    @classmethod
    def factorize(cls, column: pd.Series) -> tuple[Self, Ints]:
        """The ids of a column with no blanks, each as first written, and every row's code."""
        positions, written = pd.factorize(column)
        keys = [id_key(label) for label in written]
        first_written = dict(reversed(list(zip(keys, written, strict=True))))
        ordered = sorted(first_written, key=_natural_order)
        ids = cls(pd.Index([first_written[key] for key in ordered], tupleize_cols=False))
        return ids, ids._keys.get_indexer(keys)[positions]

    def with_new(self, label: str) -> "Ids":
        """These ids and one more, which is `label` unless that is taken."""
        while label in self._keys:
            label += "'"
        return Ids(pd.Index([*self.labels, label], tupleize_cols=False))

    def plain(self) -> list[Any]:
        """The ids as Python numbers, or else as text."""
        labels = [label.item() if isinstance(label, np.number) else label for label in self.labels]
        return [label if isinstance(label, int | float) else str(label) for label in labels]

    def __len__(self) -> int:
        return len(self.labels)

    def codes(self, labels: Any) -> Ints:
        """The code of each id, or −1 for one that is not here."""
        given = pd.Series(labels)
        if given.dtype == self.labels.dtype == np.int64:
            return self.labels.get_indexer(given)
        positions, distinct = pd.factorize(given, use_na_sentinel=False)
        return self._keys.get_indexer([id_key(label) for label in distinct])[positions]

    def distinct(self, labels: Iterable[Any]) -> tuple[pd.Index, Ints]:
        """Each id once, written as it is here if it is here, and its code."""
        if isinstance(labels, str) or not isinstance(labels, Iterable):
            raise InputError(f"Expected a list of ids, such as users=[{labels!r}].")
        if isinstance(labels, pd.DataFrame):
            raise InputError('Expected a list of ids, such as frame["user"], and not a frame.')
        given = list({id_key(label): label for label in labels}.values())
        codes, own = self.codes(pd.Series(given, dtype=object)), self.labels.tolist()
        written = [own[c] if c >= 0 else label for c, label in zip(codes, given, strict=True)]
        return pd.Index(written, tupleize_cols=False), codes

    @cached_property
    def _keys(self) -> pd.Index:
        return pd.Index([id_key(label) for label in self.labels], dtype=object)


def id_key(label: object) -> str:
    """The text by which two ids are the same."""
    # pandas turns a column of whole numbers into floats as soon as one cell is blank.
    if isinstance(label, float | np.floating) and float(label).is_integer():
        return str(int(label))
    return str(label)


def _natural_order(key: str) -> tuple[bool, int, str]:
    return (False, int(key), key) if key.isdecimal() else (True, 0, key)
