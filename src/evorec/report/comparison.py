"""What `evorec compare` writes: one HTML page, the tables, and the winning models."""

import base64
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from evorec.core.files import write_atomically
from evorec.data import Ratings, Titles
from evorec.data.reading import Reading
from evorec.evaluation import standings
from evorec.evaluation.comparison import Comparison
from evorec.evaluation.league import League
from evorec.evaluation.scoring import HEADLINE, Task
from evorec.evaluation.tuning import LIST_USERS
from evorec.models import save_model
from evorec.report import figures, tables
from evorec.report.profile import describe, profile

logger = logging.getLogger(__name__)

_PAGE = "report.html"
_MODEL_FILES = {"lists": "model.evorec", "ratings": "rating-model.evorec"}
_SAMPLE_MODELS, _SAMPLE_LIKES = 3, 5


@dataclass(frozen=True)
class Summary:
    """What was found, and where it was written."""

    report: Path
    tables: dict[Task, pd.DataFrame]
    advice: dict[Task, str]
    models: dict[Task, Path]
    left_out: dict[str, str]

    def document(self) -> dict[str, Any]:
        tasks: dict[str, Any] = {
            task: {
                "winner": table.index[0],
                "path": self.models[task],
                "advice": self.advice[task],
                "table": table.reset_index().to_dict("records"),
            }
            for task, table in self.tables.items()
        }
        return {"report": self.report, **tasks, "left_out": self.left_out}


def output_files(folder: Path) -> list[Path]:
    """Every file that `write_report` may write."""
    tabled = [f"{task}.{kind}" for task in HEADLINE for kind in ("csv", "tex")]
    return [folder / name for name in (_PAGE, *tabled, *_MODEL_FILES.values())]


def write_report(
    folder: Path, name: str, plan: Comparison, league: League, reading: Reading, titles: Titles
) -> Summary:
    """Each task's winner is fitted again on all the ratings before it is saved."""
    ranked = {task: standings.standings(league, task) for task in HEADLINE if league.results(task)}
    advice = {task: standings.advice(league, task) for task in ranked}
    models = {task: folder / _MODEL_FILES[task] for task in ranked}
    summary = Summary(folder / _PAGE, ranked, advice, models, league.left_out())
    for task, table in ranked.items():
        write_atomically(folder / f"{task}.csv", tables.to_csv(table))
        write_atomically(folder / f"{task}.tex", tables.to_latex(table))
    write_atomically(summary.report, _page(name, plan, league, summary, reading, titles))
    for task, table in ranked.items():
        logger.info("Fitting %s on all the ratings.", table.index[0])
        winner = league.results(task)[table.index[0]][0].model
        save_model(winner.replace().fit(reading.ratings), models[task], titles)
    return summary


def _page(
    name: str, plan: Comparison, league: League, summary: Summary, reading: Reading, titles: Titles
) -> str:
    ranked, train = summary.tables, plan.split(reading.ratings).train
    pictures = {"profile": _long_tails(reading.ratings)}
    for task, table in ranked.items():
        pictures[task] = figures.labelled(
            table, "seconds", HEADLINE[task], "Accuracy against time", log="x"
        )
    if "lists" in ranked:
        pictures["novelty"] = figures.labelled(
            ranked["lists"], "novelty", "ndcg", "Accuracy against novelty, in bits"
        )
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("evorec.report", "."), autoescape=True
    )
    templates.filters |= {"as_text": tables.as_text, "numeric": tables.numeric_columns}
    return templates.get_template("comparison.html").render(
        name=name,
        plan=plan,
        summary=summary,
        facts=describe(profile(reading, titles)),
        pictures={k: base64.b64encode(figures.to_png(f)).decode() for k, f in pictures.items()},
        samples=_samples(league, ranked["lists"].index, train, titles) if "lists" in ranked else [],
        settings=standings.tuned_settings(league),
        list_users=LIST_USERS,
    )


def _long_tails(ratings: Ratings) -> Any:
    parts = []
    for side, counts in {"users": ratings.user_counts, "items": ratings.item_counts}.items():
        ranks = np.unique(np.geomspace(1, len(counts), 100).round().astype(int))
        parts.append(pd.DataFrame({"rank": ranks, "rows": np.sort(counts)[-ranks], "side": side}))
    return figures.lines(
        pd.concat(parts),
        "rank",
        "rows",
        "side",
        "Users and items, from the most active down",
        log="xy",
    )


def _samples(
    league: League, order: pd.Index, train: Ratings, titles: Titles
) -> list[dict[str, Any]]:
    """A few users' best-rated training items, and the leaders' and `popular`'s lists."""
    results = league.results("lists")
    names = dict.fromkeys([*order[:_SAMPLE_MODELS], *({"popular"} & results.keys())])
    lists = pd.concat(results[name][0].samples.assign(model=name) for name in names)
    samples = []
    for user, rows in lists.groupby("user", sort=False):
        items, values = train.by_user.row(train.user_ids.codes([user])[0])
        liked = train.item_ids.labels[items[np.argsort(-values, kind="stable")[:_SAMPLE_LIKES]]]
        table = rows.assign(item=rows["item"].map(titles)).pivot(
            index="rank", columns="model", values="item"
        )
        samples.append(
            {"user": user, "liked": map(titles, liked), "lists": table.reindex(columns=list(names))}
        )
    return samples
