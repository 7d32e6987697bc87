"""Synthetic logs: a shop's export to try things on, and events of any size to time things on."""

from itertools import product

import numpy as np
import pandas as pd

from evorec.core.arrays import Ints
from evorec.core.errors import InputError

_COLOURS = ("Red", "Blue", "Green", "White", "Black", "Copper", "Striped", "Floral")
_AISLES = (
    ("mug", "teapot", "tea towel", "cake tin", "apron"),
    ("trowel", "plant pot", "watering can", "seed tray", "gloves"),
    ("notebook", "pencil case", "ink", "envelopes", "stamp"),
    ("candle", "lantern", "cushion", "vase", "photo frame"),
)
_DAYS = 180
_GUEST_SHARE = 0.1
_RETURN_SHARE = 0.02
_ZIPF_OFFSET = 20  # the item at rank r, from 0, is drawn in proportion to 1/(20 + r)
_OWN_TASTE_SHARE = 0.7
_FIRST_SECOND = 1_700_000_000


def shop_export(customers: int = 400, invoices: int = 2400, seed: int = 0) -> pd.DataFrame:
    """Order lines as a till would export them, with guests and returns. Nobody here is real.

    Each customer favours an aisle and a colour, and each product has a season.
    """
    rng = np.random.default_rng(seed)
    names = [f"{colour} {thing}" for aisle in _AISLES for thing, colour in product(aisle, _COLOURS)]
    codes = np.arange(len(names))
    aisles = codes * len(_AISLES) // len(names)
    colours = codes % len(_COLOURS)
    peaks = rng.uniform(0, _DAYS, len(names))
    orders = []
    for invoice, day in enumerate(np.sort(rng.uniform(0, _DAYS, invoices))):
        customer = int(rng.integers(customers))
        appeal = 1 + 6 * (aisles == customer % len(_AISLES))
        appeal *= 1 + 5 * (colours == customer // len(_AISLES) % len(_COLOURS))
        in_season = appeal * (1 + 3 * np.exp(-(((day - peaks) / 20) ** 2)))
        basket = rng.choice(codes, rng.integers(1, 7), replace=False, p=in_season / in_season.sum())
        time = pd.Timestamp("2024-01-01") + pd.Timedelta(minutes=int(day * 24 * 60))
        buyer = "" if rng.random() < _GUEST_SHARE else f"C{customer:04}"
        sign = -1 if rng.random() < _RETURN_SHARE else 1
        orders += [
            (invoice, f"P{code:03}", names[code], sign * rng.integers(1, 5), time, buyer)
            for code in basket
        ]
    columns = ["InvoiceNo", "StockCode", "Description", "Quantity", "InvoiceDate", "CustomerID"]
    return pd.DataFrame(orders, columns=columns)


def long_tail_events(
    users: int, items: int, events: int, *, rated: bool = False, seed: int = 0
) -> pd.DataFrame:
    """Exactly this many distinct pairs of user and item, oldest first, over 180 days.

    Activity is log-normal and popularity follows Zipf's law, so a few users and items may get no
    event. Each has one of √items / 2 tastes, and 70% of a user's draws are from their own. If
    `rated`, there are 1 to 5 stars, from the user's mood, the item's quality and their tastes.
    """
    if not 0 < events <= users * items / 2:
        raise InputError(f"{events:,} events must fill some of the pairs, and at most half.")
    rng = np.random.default_rng(seed)
    tastes = max(round(np.sqrt(items) / 2), 1)
    activity = rng.lognormal(0, 1, users)

    def drawn_pairs(count: int) -> Ints:
        who = np.repeat(np.arange(users), rng.multinomial(count, activity / activity.sum()))
        ranks = (_ZIPF_OFFSET * ((1 + items / _ZIPF_OFFSET) ** rng.random(count) - 1)).astype(int)
        to_taste = ranks - ranks % tastes + who % tastes
        follows_taste = (rng.random(count) < _OWN_TASTE_SHARE) & (to_taste < items)
        return who * items + np.where(follows_taste, to_taste, ranks)

    pairs = pd.unique(drawn_pairs(events + events // 2))
    while len(pairs) < events:
        pairs = pd.unique(np.concatenate((pairs, drawn_pairs(events // 2 + 1))))
    who, ranks = np.divmod(rng.permutation(pairs)[:events], items)
    columns = {"user": who, "item": rng.permutation(items)[ranks]}  # an id tells nothing
    if rated:
        stars = rng.normal(3.1, 0.4, users)[who] + rng.normal(0, 0.5, items)[ranks]
        stars += 0.8 * (who % tastes == ranks % tastes) + rng.normal(0, 0.7, events)
        columns["rating"] = stars.round().clip(1, 5)
    seconds = np.sort(rng.integers(_DAYS * 24 * 60 * 60, size=events))
    return pd.DataFrame(columns | {"timestamp": _FIRST_SECOND + seconds}, copy=False)
