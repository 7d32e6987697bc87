"""Users' own ids, and the codes 0, 1, 2, … that stand for them inside the library."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from evorec.core.arrays import Bools, Ints
from evorec.core.errors import InputError


class Ids:
    """Distinct ids in natural order, and then any that were added later.

    `7`, `7.0` and `"7"` are one id; `"007"` is another.
    """

    def __init__(self, labels: pd.Index) -> None:
        self.labels = labels

    @classmethod
    def factorize(cls, column: pd.Series) -> tuple[Self, Ints]:
        """The ids of a column with no blanks, each as first written, and every row's code."""
        positions, written = pd.factorize(column)
        if written.dtype == np.int64 and not (written < 0).any():
            ordered_numbers = written.sort_values().rename(None)
            return cls(ordered_numbers), ordered_numbers.get_indexer(written)[positions]
        keys = [id_key(label) for label in written]
        first_written = dict(reversed(list(zip(keys, written, strict=True))))
        ordered = sorted(first_written, key=_natural_order)
        ids = cls(pd.Index([first_written[key] for key in ordered], tupleize_cols=False))
        return ids, ids._keys.get_indexer(keys)[positions]

    def extended(self, labels: pd.Index | pd.Series) -> "Ids":
        """These ids, and after them those of `labels` that are new."""
        given = pd.Series(labels)
        unseen = given[self.codes(given) < 0]
        if unseen.empty:
            return self
        new = Ids.factorize(unseen)[0].labels
        if self.labels.dtype.kind == "i":  # so that a 7 typed as "7" is listed like its fellows
            new = [_as_number(id_key(label)) for label in new]
        return Ids(pd.Index([*self.labels, *new], tupleize_cols=False))

    def with_new(self, count: int) -> "Ids":
        """These ids, and that many made-up ones."""
        longest = max(map(len, self._keys))
        return self.extended(pd.Index([f"{'?' * longest}{number}" for number in range(count)]))

    def only(self, kept: Bools) -> tuple["Ids", Ints]:
        """The kept ids in natural order, and each old code's new one, or −1."""
        ids, kept_codes = Ids.factorize(pd.Series(self.labels[kept]))
        codes = np.full(len(self), -1)
        codes[kept] = kept_codes
        return ids, codes

    def plain(self) -> list[Any]:
        """The ids as Python numbers, or else as text."""
        labels = [label.item() if isinstance(label, np.number) else label for label in self.labels]
        return [label if isinstance(label, int | float) else str(label) for label in labels]

    @property
    def are_distinct(self) -> bool:
        return bool((self.labels if self.labels.dtype == np.int64 else self._keys).is_unique)

    def __len__(self) -> int:
        return len(self.labels)

    def codes(self, labels: Any) -> Ints:
        """The code of each id, or −1 for one that is not here."""
        given = pd.Series(labels)
        if given.dtype == self.labels.dtype == np.int64:
            return self.labels.get_indexer(given)
        positions, distinct = pd.factorize(given, use_na_sentinel=False)
        return self._keys.get_indexer([id_key(label) for label in distinct])[positions]

    def distinct(self, labels: Iterable[Any], role: str = "users") -> tuple[pd.Index, Ints]:
        """Each id once, written as it is here if it is here, and its code."""
        if isinstance(labels, str) or not isinstance(labels, Iterable):
            raise InputError(f"Expected a list of ids, such as {role}=[{labels!r}].")
        if isinstance(labels, pd.DataFrame):
            raise InputError("Expected a list of ids, such as one column, and not a frame.")
        given = list({id_key(label): label for label in labels}.values())
        # Whole numbers are looked up as they are, which spares making a key for every id here.
        are_whole = pd.api.types.infer_dtype(given, skipna=False) == "integer"
        codes = self.codes(pd.Series(given, dtype=None if are_whole else object))
        rows = zip(codes, self.labels[codes].tolist(), given, strict=True)
        written = [own if code >= 0 else label for code, own, label in rows]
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


def _as_number(key: str) -> int | str:
    return int(key) if key.isdecimal() and str(int(key)) == key else key


def _natural_order(key: str) -> tuple[bool, int, str]:
    return (False, int(key), key) if key.isdecimal() else (True, 0, key)
