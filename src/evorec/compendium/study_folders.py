"""Studies are folders: each `notebooks/STUDY/` with settings in `full/` is one."""

from pathlib import Path

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from evorec.compendium.diagram import Diagram
from evorec.core.errors import InputError

NOTEBOOKS = Path("notebooks")


class Description(BaseModel):
    """A study's `study.yaml`, all of which is optional."""

    model_config = ConfigDict(extra="forbid")

    order: float = 50
    """Its place among the studies. The default is after the papers, and before the league."""
    proposed: str = ""
    """What its paper proposed. A study that says so gets a row in the table of papers."""
    diagram: Diagram | None = None


def description(study: str) -> Description:
    path = NOTEBOOKS / study / "study.yaml"
    if not path.exists():
        return Description()
    try:
        return Description.model_validate(yaml.safe_load(path.read_text("utf-8")) or {})
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "its top"
        reason = problem["msg"].removeprefix("Value error, ")
        raise InputError(f"{path} is wrong at {place}: {reason}.") from None


def fault_in_description(study: str) -> InputError | None:
    try:
        description(study)
    except InputError as error:
        return error
    return None


def study_order(study: str) -> tuple[float, str]:
    """Studies are shown by their `order`, and then by name. A faulty one has the default."""
    described = Description() if fault_in_description(study) else description(study)
    return described.order, study


def introduction(study: str) -> str:
    path = NOTEBOOKS / study / "README.md"
    if not path.exists():
        raise InputError(f"The study {study} needs {path}, which opens its page with a `# Title`.")
    return path.read_text("utf-8").strip()


def study_title(study: str) -> str:
    """The introduction's heading, up to any colon."""
    heading = introduction(study).partition("\n")[0]
    return heading.removeprefix("# ").partition(":")[0]


def notebook_of(run: str) -> Path:
    """Runs are named `study/notebook`, or `study/notebook.variant`."""
    return NOTEBOOKS / f"{run.partition('.')[0]}.ipynb"


def is_planned(run: str) -> bool:
    """Whether the folders still hold this run's notebook and, for a variant, its settings."""
    study, _, name = run.partition("/")
    settings = NOTEBOOKS / study / "full" / f"{name}.yaml"
    return notebook_of(run).exists() and ("." not in name or settings.exists())
