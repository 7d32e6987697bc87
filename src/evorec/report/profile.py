"""What is in a set of ratings, and how its file was understood."""

from typing import Any

import numpy as np
import pandas as pd

from evorec.data import Titles
from evorec.data.reading import Reading
from evorec.data.reading.values import EPOCH_SECONDS

_EXAMPLES = 3


def profile(reading: Reading, titles: Titles) -> dict[str, Any]:
    """Facts that can be written as JSON. Clicks have no mean and no scale."""
    ratings = reading.ratings
    most_rated = ratings.item_ids.labels[
        np.argsort(-ratings.item_counts, kind="stable")[:_EXAMPLES]
    ]
    return {
        "users": ratings.n_users,
        "items": ratings.n_items,
        "ratings": len(ratings),
        "mean": None if ratings.clicks else float(ratings.values.mean()),
        "clicks": ratings.clicks,
        "scale": None if ratings.clicks else list(ratings.scale),
        "liked_from": None if ratings.clicks else ratings.scale.liked,
        "density": len(ratings) / ratings.n_users / ratings.n_items,
        "median_per_user": float(np.median(ratings.user_counts)),
        "median_per_item": float(np.median(ratings.item_counts)),
        "most_rated": [titles(item) for item in most_rated],
        "period": _period(ratings.pairs.seconds),
        "form": reading.form,
        "columns": reading.columns,
        "lines_above": reading.lines_above,
        "empty_ratings": reading.empty_ratings,
        "repeats": reading.repeats,
    }


def describe(facts: dict[str, Any]) -> dict[str, str]:
    """A profile in words, by label."""
    lines = {
        "Read as": facts["form"],
        "Columns": ", ".join(f"{role} from {name}" for role, name in facts["columns"].items()),
        "Users": f"{facts['users']:,}, with a median of {facts['median_per_user']:g} rows each",
        "Items": f"{facts['items']:,}, with a median of {facts['median_per_item']:g} rows each",
        "Clicks"
        if facts["clicks"]
        else "Ratings": f"{facts['ratings']:,}, filling {facts['density']:.2%} of the table",
        "Scale": "none: every row counts as liked, and only top-N models apply",
        "Period": " to ".join(facts["period"] or ["no timestamps"]),
        "Most rated": "; ".join(facts["most_rated"]),
        "Left out": f"{facts['lines_above']:,} lines above the table, {facts['empty_ratings']:,} "
        f"empty ratings, {facts['repeats']:,} repeats (the latest wins)",
    }
    if not facts["clicks"]:
        low, high = facts["scale"]
        lines["Scale"] = (
            f"{low:g} to {high:g}, mean {facts['mean']:.4g}; {facts['liked_from']:g} or more "
            "counts as liked"
        )
    return {label: text for label, text in lines.items() if text}


def _period(seconds: Any) -> list[str] | None:
    if seconds is None or np.isnan(seconds).all():
        return None
    numbers = [np.nanmin(seconds), np.nanmax(seconds)]
    if max(map(abs, numbers)) < EPOCH_SECONDS:  # a count of days or steps, and not of seconds
        return [f"{number:.10g}" for number in numbers]
    ends = pd.to_datetime(numbers, unit="s", errors="coerce")
    return [str(end.date()) if pd.notna(end) else "?" for end in ends]
