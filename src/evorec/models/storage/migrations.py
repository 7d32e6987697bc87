"""Turning the documents of earlier formats into today's."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

# Format 1 held private attributes, by their names.
_RENAMED = {
    "gapso": {"_genome": "gene_values"},
    "grhc": {"_extents": "extents"},
    "acga": {"_extents": "extents", "_reserve_extents": "parent_extents"},
    "invenire": {"_shares": "member_shares"},
    "per-user": {"_chosen": "chosen", "_overall": "overall"},
    "blend": {"_untimed": "untimed_coefficients", "_timed": "timed_coefficients"},
    "rank-blend": {"_weights": "member_weights"},
}
_WITH_DISLIKED = ("ease", "timed-ease", "rp3beta", "ials")
_EXTENTS = {"extents", "parent_extents"}


def migrated(document: dict[str, Any]) -> dict[str, Any]:
    if document["version"] != 1:
        return document
    # Format 1 did not record whether the scale was declared.
    added = {"weights": None, "scale_given": False, "item_table": None, "split_kind": None}
    return document | {
        "ratings": document["ratings"] | added,
        "model": _models_from_1(document["model"]),
    }


def unpacked(words: NDArray[np.uint64], width: int) -> sparse.csr_array:
    """Format 1's sets, which were rows of 64-bit words, as rows of flags."""
    if words.shape[1:] != ((width + 63) // 64,):
        raise ValueError
    octets = words.astype("<u8", order="C", casting="equiv").view(np.uint8)
    flags = np.unpackbits(octets, axis=1, count=width, bitorder="little")
    return sparse.csr_array(flags.view(bool))


def _models_from_1(stored: Any) -> Any:
    match stored:
        case {"model": name, "settings": old_settings, "learned": learned}:
            settings = {key: _models_from_1(value) for key, value in old_settings.items()}
            if name in _WITH_DISLIKED:  # the lowest ratings counted as any other that is not liked
                settings["disliked"] = settings["unliked"]
            if name in ("ease", "timed-ease"):
                settings["neighbors"] = "all"
            if name == "blend":
                settings["hindsight"] = True
            if name == "acga" and settings["reading"] == "practical":
                settings["mutation"] = settings["mutation"] or "persistent"
            names = _RENAMED.get(name, {})
            state = learned and {names.get(k, k): _models_from_1(v) for k, v in learned.items()}
            if state and name in ("grhc", "acga"):
                state |= {key: {"user_bitsets": state[key]} for key in state.keys() & _EXTENTS}
            return {"model": name, "settings": settings, "state": state}
        case list():
            return [_models_from_1(part) for part in stored]
    return stored
