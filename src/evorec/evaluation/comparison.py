"""A league on one split of the user's ratings, which resumes where it was interrupted."""

import hashlib
import json
import time
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from evorec.core.errors import InputError
from evorec.core.files import write_atomically
from evorec.core.settings import Count, Natural, Settings, Share
from evorec.data import Ratings, Split, holdout, holdout_latest
from evorec.evaluation.league import Entry, League, Outcome, Result, member_names
from evorec.evaluation.scoring import Score, Task
from evorec.models import Model, load_model, make_model, save_model
from evorec.models.storage import from_plain, to_plain

STATE = ".evorec"  # the folder, inside the output folder, that a run resumes from


class Comparison(Settings):
    """The `models` to compare, or all of them, and the split to compare them on."""

    models: tuple[str, ...] | None = None
    trials: Count = 6
    by_time: bool = False
    test_share: Share = 0.2
    seed: Natural = 0

    def split(self, ratings: Ratings) -> Split:
        if self.by_time:
            return holdout_latest(ratings, self.test_share)
        return holdout(ratings, self.test_share, seed=self.seed)

    def run(self, ratings: Ratings, folder: Path, minutes: float = 15) -> League:
        """Play what is not yet recorded in the folder. No model starts after `minutes`."""
        deadline, split = time.time() + 60 * minutes, self.split(ratings)
        league = League.of(
            self._entrants(), trials=self.trials, by_time=self.by_time, seed=self.seed
        )
        if ratings.clicks and self.models is None:
            league.models = {n: m for n, m in league.models.items() if not m.predicts_ratings}
        journal = _Journal.open(folder, self._identity(ratings))
        league.outcomes = {
            (0, name): found for name in league.models if (found := journal.read(name))
        }
        league.play([split], deadline, journal.write)
        if not (league.results("ratings") or league.results("lists")):
            reasons = dict.fromkeys(league.left_out().values())
            raise InputError(f"No model could be compared. {' '.join(list(reasons)[:2])}")
        return league

    def _check(self) -> None:
        self._entrants()

    def _entrants(self) -> list[str] | None:
        """The models asked for, and those that they are built on."""
        if self.models is None:
            return None
        members = [member for name in self.models for member in member_names(make_model(name))]
        return list(dict.fromkeys([*self.models, *members]))

    def _identity(self, ratings: Ratings) -> str:
        rows = pd.util.hash_pandas_object(ratings.to_frame().astype({"user": str, "item": str}))
        digest = hashlib.sha256(rows.to_numpy().tobytes()).hexdigest()
        return json.dumps([version("evorec"), digest, ratings.scale, self.settings()])


@dataclass(frozen=True)
class _Journal:
    """A file for each finished model, and saved models for the fits that blends reuse."""

    folder: Path

    @classmethod
    def open(cls, out: Path, identity: str) -> "_Journal":
        marker = out / STATE / "comparison.json"
        if marker.exists() and any(path != marker for path in marker.parent.iterdir()):
            if marker.read_text("utf-8") != identity:
                raise InputError(
                    f"{out} holds a comparison of other data or settings. Choose another --out."
                )
        elif out.exists() and (not out.is_dir() or {p.name for p in out.iterdir()} - {STATE}):
            raise InputError(f"{out} is not an empty folder. Choose another --out.")
        write_atomically(marker, identity)
        return cls(marker.parent)

    def write(self, name: str, outcome: Outcome) -> None:
        """A model that was left out is not recorded, so that the next run tries it again."""
        if isinstance(outcome, str):
            return
        records, saved = {}, dict[int, str]()
        for task, result in outcome.items():
            records[task] = {
                "by_user": result.score.by_user.to_dict("tight"),
                "samples": result.samples.to_dict("list"),
                "coverage": result.score.coverage,
                "model": to_plain(result.model),
                "changes": result.changes,
                "seconds": result.seconds,
                "untimed": result.untimed,
            }
            if entry := result.entry:
                files = [self._save(model, name, saved) for model in (entry.probe, entry.fitted)]
                records[task]["entry"] = [*files, entry.seconds]
        write_atomically(self.folder / f"{name}.json", json.dumps(records, default=str))

    def read(self, name: str) -> dict[Task, Result] | None:
        path = self.folder / f"{name}.json"
        try:
            return {
                task: self._result(task, r)
                for task, r in json.loads(path.read_text("utf-8")).items()
            }
        except (OSError, ValueError, KeyError):
            return None  # not finished, or damaged: either way it is played again

    def _save(self, model: Model, name: str, saved: dict[int, str]) -> str:
        if id(model) not in saved:
            saved[id(model)] = f"{name}-{len(saved)}.evorec"
            save_model(model, self.folder / saved[id(model)])
        return saved[id(model)]

    def _result(self, task: Task, record: dict[str, Any]) -> Result:
        entry = None
        if "entry" in record:
            *files, seconds = record["entry"]
            probe, fitted = (load_model(self.folder / file) for file in files)
            entry = Entry(record["changes"], probe, fitted, seconds)
        score = Score(task, pd.DataFrame.from_dict(record["by_user"], "tight"), record["coverage"])
        model, samples = from_plain(record["model"]), pd.DataFrame(record["samples"])
        return Result(
            score, model, record["changes"], record["seconds"], samples, entry, record["untimed"]
        )
