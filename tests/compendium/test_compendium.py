import json
import shutil
from pathlib import Path

import nbformat
import pytest

from evorec.compendium import __main__ as commands
from evorec.compendium import environment, pages, runs, site, verify
from evorec.compendium.archive import Archive
from evorec.compendium.study_folders import study_order
from evorec.core.errors import EvorecError

ROOT = Path(__file__).parents[2]
PAPERS = ["gapso", "invenire", "selection", "concepts", "pareto"]


@pytest.fixture(autouse=True)
def in_root(monkeypatch):
    monkeypatch.chdir(ROOT)


@pytest.fixture
def run(tmp_path):
    def execute(code, settings):
        parameters = nbformat.v4.new_code_cell(
            'data = "ml-100k"\nk = 1\noutput_dir = None', metadata={"tags": ["parameters"]}
        )
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        notebook = nbformat.v4.new_notebook(
            cells=[parameters, nbformat.v4.new_code_cell(code)], metadata={"kernelspec": kernel}
        )
        nbformat.write(notebook, tmp_path / "n.ipynb")
        (tmp_path / "n.yaml").write_text(settings)
        runs.run_notebook(
            tmp_path / "n.ipynb", tmp_path / "concepts/2-samples.jester", tmp_path / "n.yaml", None
        )
        return tmp_path / "concepts/2-samples.jester"

    return execute


@pytest.fixture
def copy(tmp_path):
    return Archive(shutil.copytree(ROOT / "reports", tmp_path / "reports"))


def test_a_mistyped_parameter_is_an_error(run):
    with pytest.raises(EvorecError, match="no parameter 'kk'"):
        run("", "kk: 2")


def test_parameters_arrive_and_a_failure_leaves_no_finished_run(run, tmp_path):
    folder = run("assert k == '007'", "k: '007'")
    record = json.loads((folder / "run.json").read_text())
    assert record["parameters"] == {"data": "ml-100k", "k": "007"}
    assert record["blas"] == environment.blas_kernel()
    named = {entry.split()[0] for entry in record["versions"].split(", ")}
    assert {"numpy", "scipy", "numba", "lightgbm", "cmaes", "moocore"} <= named
    with pytest.raises(EvorecError, match="ZeroDivisionError"):
        run("1 / 0", "")
    assert not folder.exists()


def test_a_missing_data_set_is_skipped_and_marked_and_keeps_its_tables(
    run, copy, tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv("EVOREC_DATA", str(tmp_path / "empty"))
    monkeypatch.setenv("EVOREC_SOURCE", "package-index")
    before = copy.ledger()
    copy.collect([run("1 / 0", "data: jester")])
    assert "put it in" in caplog.text
    assert copy.ledger().equals(before)
    assert (
        "`concepts/2-samples.jester`: jester could not be had"
        in pages.derived_files(copy)["README.md"]
    )


def test_a_new_study_comes_after_the_papers_and_before_the_league():
    studies = sorted([*PAPERS, "league", "another"], key=study_order)
    assert studies == [*PAPERS, "another", "league"]


def test_runs_and_studies_that_are_gone_leave_the_report(copy):
    kept = copy.manifest()
    gone = ["pareto/1-example.gone", "pareto/9-gone", "gone/1-first"]
    for run in gone:
        shutil.copytree(copy.folder / "pareto/1-example", copy.folder / run)
    (copy.folder / "manifest.json").write_text(json.dumps(kept | {run: {} for run in gone}))
    copy.collect([])
    assert list(copy.manifest().items()) == list(kept.items())
    assert list(copy.folder.rglob("*gone")) == []


def test_the_manual_is_every_page_in_docs_in_the_readmes_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("docs").mkdir()
    for name in "abc":
        Path(f"docs/{name}.md").touch()
    Path("README.md").write_text("See [a](docs/a.md).\n| [C](docs/c.md) |\n| [A](docs/a.md#x) |\n")
    assert site.manual_pages() == ["docs/c.md", "docs/a.md", "docs/b.md"]


@pytest.mark.parametrize("kernel", ["openblas Haswell", "openblas Zen"])
def test_verify_says_when_the_blas_kernel_differs(copy, tmp_path, capsys, kernel):
    rerun = shutil.copytree(copy.folder, tmp_path / "rerun")
    for folder, blas in ((copy.folder, "openblas Haswell"), (rerun, kernel)):
        manifest = {run: record | {"blas": blas} for run, record in copy.manifest().items()}
        (folder / "manifest.json").write_text(json.dumps(manifest))
    commands.verify(copy.folder, rerun)
    said = capsys.readouterr().out
    assert ("BLAS kernel" in said) == ("this rerun used openblas Zen" in said) == ("Zen" in kernel)


def test_the_committed_pages_and_readme_follow_from_the_committed_tables():
    archive, readme = Archive(Path("reports")), Path("README.md").read_text("utf-8")
    assert list(verify.differences(archive, archive)) == []
    assert "<!-- findings -->\n- " in readme
    assert "<!-- papers -->\n| Paper " in readme
    assert "<!-- headline -->\n" in readme
    assert pages.with_findings(readme, archive) == readme
    assert set(archive.ledger()["study"]) >= set(PAPERS)
    planned = {f"{path.parts[1]}/{path.stem}" for path in Path("notebooks").glob("*/full/*.yaml")}
    assert set(archive.manifest()) == planned


@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        (
            "selection/2-by-nrmse/table-4.csv",
            ",0.23",
            ",0.24",
            "selection/2-by-nrmse, table 'table-4': nrmse of",
        ),
        ("selection/2-by-nrmse/table-4.tex", "0.23", "0.24", "table-4.tex"),
        ("selection/4-blends/index.json", '"verdict": "', '"verdict": "never ', "verdict was"),
        ("selection/4-blends/index.json", "has 0.3% less", "has 0.9% less", "note 'finding'"),
        ("claims.csv", "0.00", "0.01", "claims.csv"),
        ("README.md", "95%", "90%", "README.md"),
        ("claims.md", "0.", "1.", "claims.md"),
    ],
)
def test_verify_names_an_altered_number(copy, file, old, new, named):
    path = copy.folder / file
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")
    assert named in next(verify.differences(copy, Archive(Path("reports"))))


@pytest.mark.parametrize(
    "path",
    sorted([*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("notebooks/[!.]*/*.ipynb")]),
    ids=lambda path: path.stem,
)
def test_notebooks_are_stored_with_outputs_and_their_settings_exist(path):
    """nbval would pass a notebook that has no stored outputs."""
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert all(cell.execution_count for cell in cells)
    assert any(
        cell.outputs and "nbval-ignore-output" not in cell.metadata.get("tags", ())
        for cell in cells
    )
    for settings in path.parent.glob(f"full/{path.stem}.*"):
        assert (
            runs.yaml.safe_load(settings.read_text()).keys() <= runs.default_parameters(path).keys()
        )
