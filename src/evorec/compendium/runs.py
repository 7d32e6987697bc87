"""Running one notebook through papermill, into a folder that is whole or absent."""

import json
import logging
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import papermill
import pooch
import yaml
from nbclient import NotebookClient
from traitlets.config import Config

from evorec.compendium import dependencies
from evorec.compendium.environment import environment
from evorec.core.errors import EvorecError, InputError, UnavailableError
from evorec.core.files import write_atomically
from evorec.data.datasets import DATASETS
from evorec.data.datasets.store import fetch_folder

logger = logging.getLogger(__name__)

RECORD = "run.json"
NOTEBOOK = "notebook.ipynb"
DEPENDENCIES = "run.d"


def run_notebook(notebook: Path, folder: Path, settings: Path | None, data: Path | None) -> None:
    """Run with the parameters in `settings`, on the file `data` if one is given.

    The run is recorded as skipped if it needs an optional data set that cannot be had, or if the
    user's own data does not suit it.
    """
    started = time.time()
    given = _given_parameters(notebook, settings, data)
    scratch = folder.with_name(folder.name + ".partial")
    for old in (folder, scratch):
        shutil.rmtree(old, ignore_errors=True)
    scratch.mkdir(parents=True)

    logger.info("Running %s/%s", notebook.parent.name, folder.name)
    if missing := _fetch(_data_names(default_parameters(notebook) | given)):
        record = {"skipped": f"{missing} could not be had."}
        rules = dependencies.rule_for_missing_data(folder / RECORD, missing)
    else:
        with dependencies.recorded_imports() as sources:
            record = _run(notebook, scratch, given, own_data=bool(data))
        rules = dependencies.rules_for_sources(folder / RECORD, sources)
    (scratch / DEPENDENCIES).write_text(rules, "utf-8")
    (scratch / RECORD).write_text(json.dumps(record), "utf-8")
    # Dated by its start, so that an edit made while it ran leaves it due.
    os.utime(scratch / RECORD, (started, started))
    scratch.rename(folder)


def refresh(notebook: Path) -> None:
    """Store the outputs of a run at the notebook's own settings in it, for nbval."""
    document = nbformat.read(notebook, 4)
    resources = {"metadata": {"path": str(notebook.parent)}}
    with _kernel_options() as options:
        NotebookClient(document, record_timing=False, resources=resources, **options).execute()
    document.metadata = {
        "kernelspec": document.metadata.kernelspec,
        "language_info": {"name": "python"},
    }
    _write_without_progress(document, notebook)


def default_parameters(notebook: Path) -> dict[str, Any]:
    """The values that a notebook's parameters cell sets."""
    values: dict[str, Any] = {}
    for cell in nbformat.read(notebook, 4).cells:
        if "parameters" in cell.metadata.get("tags", ()):
            exec(cell.source, {}, values)
    return values


def _given_parameters(notebook: Path, settings: Path | None, data: Path | None) -> dict[str, Any]:
    defaults = default_parameters(notebook)
    if "output_dir" not in defaults:
        raise InputError(
            f"{notebook} needs a cell tagged `parameters` that sets output_dir = None."
        )
    given = (yaml.safe_load(settings.read_text("utf-8")) or {}) if settings else {}
    if unknown := [name for name in given if name not in defaults]:
        raise InputError(
            f"{notebook} has no parameter {unknown[0]!r}. It has: {', '.join(defaults)}."
        )
    if data and "data" in defaults:
        given["data"] = str(data.resolve())
    return given


def _data_names(parameters: dict[str, Any]) -> list[str]:
    """The data sets and files that a run names, in parameters whose names end in `data`."""
    return [value for name, value in parameters.items() if name.endswith("data") and value]


def _fetch(names: list[str]) -> str | None:
    """Fetch the data sets before the run starts, and name an optional one that cannot be had."""
    for name in filter(DATASETS.__contains__, names):
        try:
            fetch_folder(name, whole=True)
        except UnavailableError as error:
            if DATASETS[name].wheel:  # MovieLens, which the compendium cannot do without
                raise
            logger.warning("Skipped. %s", error)
            return name
    return None


def _checksum(name: str) -> str:
    return DATASETS[name].sha256 if name in DATASETS else pooch.file_hash(name)


def _run(notebook: Path, folder: Path, given: dict[str, Any], own_data: bool) -> dict[str, Any]:
    """Execute the notebook, and give its record for the manifest."""
    parameters = default_parameters(notebook) | given
    del parameters["output_dir"]
    checksums = {Path(name).name: _checksum(name) for name in _data_names(parameters)}
    start = time.perf_counter()
    try:
        _execute(notebook, folder, given | {"output_dir": str(folder)})
    except papermill.PapermillExecutionError as error:
        if own_data and error.ename in ("InputError", "TooLargeError"):
            logger.warning("Skipped. %s", error.evalue)
            return {"skipped": error.evalue}
        raise EvorecError(
            f"{notebook} failed with {error.ename}: {error.evalue}\nSee {folder / NOTEBOOK}."
        ) from None
    seconds = round(time.perf_counter() - start, 1)
    return {"parameters": parameters, "data_sha256": checksums, **environment(), "seconds": seconds}


@contextmanager
def _kernel_options() -> Iterator[dict[str, Any]]:
    # The kernel must be this interpreter, whichever environment is active in the shell.
    os.environ["PATH"] = os.pathsep.join((str(Path(sys.executable).parent), os.environ["PATH"]))
    with TemporaryDirectory() as sockets:
        # Over TCP, two kernels that start together can choose the same port.
        connection = {"transport": "ipc", "ip": str(Path(sockets, "kernel"))}
        yield {
            "extra_arguments": ["--IPKernelApp.log_level=CRITICAL"],
            "config": Config(KernelManager=connection),
        }


def _execute(notebook: Path, folder: Path, parameters: dict[str, Any]) -> None:
    logging.getLogger("papermill").setLevel(logging.ERROR)
    with _kernel_options() as options:
        document = papermill.execute_notebook(
            notebook,
            folder / NOTEBOOK,
            parameters,
            progress_bar=False,
            log_output=True,
            stderr_file=sys.stderr,
            request_save_on_cell_execute=False,
            **options,
        )
    _write_without_progress(document, folder / NOTEBOOK)


def _write_without_progress(document: Any, path: Path) -> None:
    document.metadata.pop("widgets", None)  # their state would make the site load scripts
    for cell in document.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    write_atomically(path, nbformat.writes(document) + "\n")
