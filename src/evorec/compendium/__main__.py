"""The pipeline's commands: argument parsing and printing only."""

import sys
from pathlib import Path

import typer

from evorec.core.commands import run_app
from evorec.core.errors import EvorecError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def run(
    notebook: Path, folder: Path, settings: Path | None = None, data: Path | None = None
) -> None:
    """Run a notebook into a folder."""
    from evorec.compendium.runs import run_notebook

    run_notebook(notebook, folder, settings, data)


@app.command()
def collect(reports: Path, runs: list[Path], readme: Path | None = None) -> None:
    """Take finished runs into a folder of reports, and write its pages."""
    from evorec.compendium.archive import Archive
    from evorec.compendium.pages import write_pages

    archive = Archive(reports)
    archive.collect(runs)
    collected = {run.parent.name for run in runs}
    write_pages(archive, readme, [study for study in archive.studies() if study not in collected])


@app.command()
def site(reports: Path, runs: Path, folder: Path) -> None:
    """Build the site."""
    from evorec.compendium.archive import Archive
    from evorec.compendium.site import build_site

    build_site(Archive(reports), runs, folder)
    print(f"The report is in {reports / 'README.md'}, and as a site in {folder / 'index.html'}.")


@app.command()
def verify(committed: Path, rerun: Path, tolerance: float | None = None) -> None:
    """Name each difference between two folders of reports."""
    from evorec.compendium.archive import Archive
    from evorec.compendium.verify import TOLERANCE, differences, other_blas

    old = Archive(committed)
    new = Archive(rerun)
    found = list(differences(old, new, TOLERANCE if tolerance is None else tolerance))
    skipped = [run for run, record in new.manifest().items() if "not_rerun" in record]
    not_compared = [f"{run}: not rerun, so not compared" for run in skipped]
    print(*found, *not_compared, *other_blas(old, new), sep="\n")
    if found:
        raise EvorecError(f"The rerun differs from {committed} in {len(found)} places.")
    print(f"All {len(new.manifest()) - len(skipped)} runs agree with {committed}.")


@app.command()
def refresh(notebooks: list[Path]) -> None:
    """Store fresh outputs in notebooks."""
    from evorec.compendium import runs

    for notebook in notebooks:
        print(notebook)
        runs.refresh(notebook)


if __name__ == "__main__":
    # jsonschema would spend a second of every run on this optional grammar, which is not used.
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    run_app(app)
