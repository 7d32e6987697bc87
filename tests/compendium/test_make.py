"""The Makefile, run in a scratch checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

import evorec
from evorec.compendium.runs import run_notebook
from evorec.data.datasets import DATASETS

ROOT = Path(__file__).parents[2]
SOURCE = Path(evorec.__file__).parent
BIN = Path(sys.executable).parent
RUN = "build/full/tiny/1-first/run.json"


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A checkout with no studies, whose path has a space in it."""
    folder = tmp_path / "a checkout"
    for name in ("docs", "notebooks"):
        (folder / name).mkdir(parents=True)
    for name in ("Makefile", "requirements.lock", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)
    (folder / "README.md").write_text("<!-- findings -->\n<!-- /findings -->\n")
    (folder / "CHANGELOG.md").write_text("# Changes\n")
    monkeypatch.chdir(folder)
    for name in ("MAKEFLAGS", "CONDA_PREFIX", "EVOREC_SCHEDULER"):
        monkeypatch.delenv(name, raising=False)
    return folder


def make(*arguments, check=True):
    command = ["make", f"BIN={BIN}", "INSTALLED=", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert not (check and done.returncode), done.stderr
    return done


def is_due(target, edited=None):
    done = make("--question", *(["--what-if", edited] if edited else []), target, check=False)
    assert done.returncode in (0, 1), done.stderr
    return done.returncode == 1


def add_study(*cells, parameters="output_dir = None", settings=""):
    folder = Path("notebooks/tiny")
    (folder / "full").mkdir(parents=True)
    (folder / "README.md").write_text("# Tiny: a study made by a test\n")
    (folder / "full/1-first.yaml").write_text(settings)
    notebook = nbformat.v4.new_notebook(
        cells=[
            nbformat.v4.new_markdown_cell("# Does it add up?"),
            nbformat.v4.new_code_cell(parameters, metadata={"tags": ["parameters"]}),
            *map(nbformat.v4.new_code_cell, cells),
        ],
        metadata={"kernelspec": {"name": "python3", "display_name": "3", "language": "python"}},
    )
    nbformat.write(notebook, folder / "1-first.ipynb")


def test_a_new_folder_is_a_new_study_and_a_new_page_joins_the_manual(checkout):
    add_study(
        "from evorec.report.results import Results\n"
        "from evorec.studies.claims import all_of, judge\n"
        "results = Results(output_dir)\n"
        "test = lambda total: (str(total), all_of([total == 4]))\n"
        "claim = judge('Sums add up', '4', 'By counting.', test, 2 + n, control=('No sum', 2))\n"
        "results.claims([claim])\n"
        "results.note('finding', f'The sum is {2 + n}.')",
        parameters="n = 1\noutput_dir = None",
        settings="n: 2",
    )
    Path("docs/new.md").write_text("# A new page\n")
    assert "One of: tiny" in make("help").stdout
    make("all")
    assert "tiny,Sums add up,4,4,reproduced" in Path("reports/claims.csv").read_text()
    assert "[Tiny](reports/tiny/README.md).** The sum is 4." in Path("README.md").read_text()
    front_page = Path("build/full/site/reports/README.html").read_text("utf-8")
    assert 'href="tiny/README.html"' in front_page
    assert 'href="../docs/new.html"' in front_page
    assert not is_due("all")
    assert is_due(RUN, "notebooks/tiny/1-first.ipynb")
    assert is_due(RUN, "notebooks/tiny/full/1-first.yaml")
    assert not is_due(RUN, "notebooks/tiny/README.md")


def test_quick_runs_go_side_by_side(checkout):
    """Each of two runs waits for the other to start."""
    add_study(
        "import pathlib, time\n"
        "folder = pathlib.Path(output_dir).parent\n"
        "(folder / f'{pathlib.Path(output_dir).name}.started').touch()\n"
        "for _ in range(600):\n"
        "    if together := len(list(folder.glob('*.started'))) == 2:\n"
        "        break\n"
        "    time.sleep(0.1)\n"
        "assert together"
    )
    for name in ("{}.ipynb", "full/{}.yaml"):
        shutil.copy(*(f"notebooks/tiny/{name.format(run)}" for run in ("1-first", "2-second")))
    make("quick")
    manifest = json.loads(Path("build/quick/reports/manifest.json").read_text())
    assert list(manifest) == ["tiny/1-first", "tiny/2-second"]


def test_a_run_depends_on_what_it_and_its_workers_imported(checkout, monkeypatch):
    """On a stand-in for evorec, whose modules can be deleted."""
    package = checkout / "other/evorec"
    package.mkdir(parents=True)
    for name in ("__init__", "eager", "lazy", "in_worker", "unused"):
        (package / f"{name}.py").touch()
    add_study(
        "import importlib, sys, joblib\n"
        f"sys.path.insert(0, {str(package.parent)!r})\n"
        "import evorec.eager\n"
        "importlib.import_module('evorec.lazy')\n"
        "job = joblib.delayed(lambda: importlib.import_module('evorec.in_worker').__name__)\n"
        "joblib.Parallel(2)([job(), job()])\n"
        "assert 'evorec.in_worker' not in sys.modules"
    )
    make(RUN)
    due = {path.stem for path in package.glob("*.py") if is_due(RUN, path.relative_to(checkout))}
    assert due == {"__init__", "eager", "lazy", "in_worker"}
    (package / "unused.py").unlink()
    assert not is_due(RUN)
    (package / "lazy.py").unlink()
    assert is_due(RUN)


def test_editing_pareto_reruns_no_invenire_notebook(checkout):
    """One run imports all that the notebooks do, and plays the one that names models."""
    notebooks = [nbformat.read(path, 4) for path in sorted(ROOT.glob("notebooks/invenire/*.ipynb"))]
    code = [[cell.source for cell in book.cells if cell.cell_type == "code"] for book in notebooks]
    imports = [cells[1].partition("\nresults = ")[0] for cells in code]
    parameters, *all_users = next(cells for cells in code if '"svdpp"' in "".join(cells))
    add_study(*imports, *all_users, parameters=parameters, settings="data: ml-100k\nusers: 40")
    make(RUN)
    pareto = [path for path in SOURCE.rglob("*.py") if "pareto" in str(path.relative_to(SOURCE))]
    pareto += SOURCE.rglob("list_objectives.py")
    assert len(pareto) > 2
    assert [path for path in pareto if is_due(RUN, path)] == []
    for name in ("mixing.py", "svdpp.py"):
        assert is_due(RUN, next(SOURCE.rglob(name)))


def test_a_run_is_due_if_its_imports_were_not_recorded(checkout):
    add_study()
    Path(RUN).parent.mkdir(parents=True)
    Path(RUN).touch()
    assert is_due(RUN)


def test_a_skipped_run_is_due_once_its_data_arrives(checkout, monkeypatch):
    optional = [name for name, dataset in DATASETS.items() if not dataset.wheel]
    assert len(optional) == 6
    monkeypatch.setenv("EVOREC_DATA", str(checkout / "my data"))
    monkeypatch.setenv("EVOREC_SOURCE", "package-index")  # which carries none of them
    add_study("1 / 0", parameters="data = 'ml-100k'\noutput_dir = None")
    records = {name: Path(f"build/full/tiny/1-first.{name}/run.json") for name in optional}
    for name, record in records.items():
        settings = Path(f"notebooks/tiny/full/1-first.{name}.yaml")
        settings.write_text(f"data: {name}")
        run_notebook(Path("notebooks/tiny/1-first.ipynb"), record.parent, settings, None)
        assert json.loads(record.read_text()) == {"skipped": f"{name} could not be had."}
    for name, record in records.items():
        folder = checkout / "my data" / name
        folder.mkdir(parents=True)
        assert not is_due(record)
        (folder / "copy.zip").touch()
        os.utime(folder, (0, 0))  # as a folder that is moved in keeps its old time
        assert is_due(record)


@pytest.mark.parametrize(
    ("name", "target", "shown"),
    [("DATA", "tiny", "--data"), ("TOLERANCE", "verify", "--tolerance")],
)
def test_an_option_is_an_argument_and_not_an_exported_variable(
    checkout, monkeypatch, name, target, shown
):
    add_study()
    assert shown in make("--dry-run", target, f"{name}=README.md").stdout
    monkeypatch.setenv(name, "README.md")
    assert shown not in make("--dry-run", target).stdout


def test_a_study_may_not_take_a_commands_name(checkout):
    add_study()
    Path("notebooks/tiny").rename("notebooks/clean")
    assert "Rename notebooks/clean" in make("help", check=False).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux lets a variable move pip.conf.")
def test_uv_gets_the_index_of_a_system_wide_pip_conf(checkout, monkeypatch):
    """pip only reads its settings here, and a script stands in for uv."""
    scripts = {
        "pip": f'[ "$1" != config ] || exec "{sys.executable}" -m pip "$@"',
        "uv": 'echo "index: $UV_DEFAULT_INDEX"',
    }
    Path(".venv/bin").mkdir(parents=True)
    for name, script in scripts.items():
        Path(".venv/bin", name).write_text(f"#!/bin/sh\n{script}\n")
        Path(".venv/bin", name).chmod(0o755)
    Path("etc/pip").mkdir(parents=True)
    Path("etc/pip/pip.conf").write_text("[install]\nindex-url = file:///system/simple\n")
    monkeypatch.setenv("XDG_CONFIG_DIRS", str(checkout / "etc"))
    for name in ("PIP_INDEX_URL", "PIP_CONFIG_FILE", "UV_DEFAULT_INDEX"):
        monkeypatch.delenv(name, raising=False)
    install = ("BIN=.venv/bin", f"PYTHON={sys.executable}", "--always-make", ".venv/installed")
    assert "index: file:///system/simple\n" in make(*install).stdout
    monkeypatch.setenv("PIP_INDEX_URL", "file:///own/simple")
    assert "index: file:///own/simple\n" in make(*install).stdout
