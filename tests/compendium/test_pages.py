"""The pages of a small archive that the tests write themselves."""

import json
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import nbformat
import pandas as pd
import pytest
from markdown_it import MarkdownIt

from evorec.compendium import pages, verify
from evorec.compendium.__main__ import collect
from evorec.compendium.archive import Archive
from evorec.compendium.front_page import held
from evorec.compendium.study_folders import description
from evorec.core.errors import InputError
from evorec.report import figures
from evorec.report.results import Results
from evorec.studies.claims import Claim, Outcome

DESCRIPTION = """
proposed: Add <b>two</b> | and two.
diagram:
  steps:
    - Terms: a < b & "c"
    - - Fingers: count on
      - Abacus: slide the beads along a wire, one at a time
    - Sum:
  loop: {from: Sum, to: Terms, label: again}
"""
README = "".join(
    f"<!-- {name} -->\nold\n<!-- /{name} -->\n" for name in ("headline", "papers", "x")
)
SCORES = pd.DataFrame({"model": ["a", "b"], "size": [1, 2]})


@pytest.fixture
def archive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Archive(Path("reports"))


def add_study(archive, study, yaml="", data="ml-100k"):
    """Gives the `Results` of the study's one run."""
    folder = Path("notebooks", study)
    folder.mkdir(parents=True)
    (folder / "README.md").write_text(f"# {study.title()}: a test\n\nOne.\nTwo.\n\n## Method\n")
    (folder / "study.yaml").write_text(yaml)
    title = nbformat.v4.new_markdown_cell("# A question?")
    nbformat.write(nbformat.v4.new_notebook(cells=[title]), folder / "1-a.ipynb")
    manifest = archive.manifest() | {f"{study}/1-a": {"parameters": {"data": data}}}
    archive.folder.mkdir(exist_ok=True)
    (archive.folder / "manifest.json").write_text(json.dumps(manifest))
    return Results(f"reports/{study}/1-a", data)


def add_paper(archive, data="ml-100k"):
    results = add_study(archive, "sums", DESCRIPTION, data)
    control = Outcome("No sum", "2", "not reproduced")
    theirs = Claim("It is four", "4", "4.0", "reproduced", "By counting.", control)
    ours = Claim("It is five", "5", "4.0", "not reproduced", "By counting.", ours=True)
    results.claims([theirs, ours])
    results.note("finding", "They add up.")
    results.note("made-of-it", "An adder.")
    results.table("scores", SCORES, "Sizes.", best="higher")


def table_rows(markdown):
    tokens = MarkdownIt().enable("table").parse(markdown)
    rows = []
    for token, following in pairwise(tokens):
        if token.type == "tr_open":
            rows.append([])
        elif token.type in ("th_open", "td_open"):
            rows[-1].append("".join(c.content for c in following.children if c.type == "text"))
    return rows


def test_a_paper_gets_its_row_from_its_folder_its_claims_and_its_note(archive):
    add_paper(archive)
    add_study(archive, "league")
    readme = pages.with_findings(README, archive)
    row = ["Sums", "Add <b>two</b> | and two.", "Yes. Of 1 claim: 1 reproduced.", "An adder."]
    assert table_rows(readme)[1:] == [row]
    assert table_rows(pages.derived_files(archive)["README.md"])[1:] == [row]
    assert readme.count("\nold\n") == 1  # a block of another name is left alone
    assert pages.with_findings(readme, archive) == readme


@pytest.mark.parametrize(
    ("verdicts", "answer"),
    [
        (["reproduced", "not testable"], "Yes"),
        (["reproduced", "inconclusive"], "In part"),
        (["partly", "not reproduced"], "In part"),
        (["not reproduced", "not testable"], "No"),
        (["not reproduced", "inconclusive"], "Not shown"),
        (["not testable"], "Not shown"),
    ],
)
def test_whether_a_paper_held(verdicts, answer):
    assert held(pd.Series(verdicts)).startswith(f"**{answer}.**")


def test_the_evolved_figure_opens_the_report_once_it_is_drawn(archive):
    add_paper(archive)
    results = add_study(archive, "evolved")
    results.note("finding", "It wins.")
    assert "![" not in pages.with_findings(README, archive)
    assert pages.derived_files(archive)["README.md"].count("It wins.") == 1
    results.figure("main", figures.intervals(SCORES, "size", "model", "The result"))
    assert "![The result](reports/evolved/1-a/main.png)" in pages.with_findings(README, archive)
    front = pages.derived_files(archive)["README.md"]
    assert front.index("(evolved/1-a/main.png)") < front.rindex("It wins.") < front.index("| Paper")
    assert Path("reports/evolved/1-a/main.pdf").read_bytes().startswith(b"%PDF")


def test_our_hypotheses_stand_apart_from_the_authors_claims(archive):
    add_paper(archive)
    files = pages.derived_files(archive)
    theirs, ours = files["claims.md"].split("## Our own hypotheses")
    for text in (theirs, files["claims.csv"], files["claims.tex"]):
        assert "It is four" in text
        assert "It is five" not in text
    for text in (ours, files["hypotheses.csv"], files["hypotheses.tex"]):
        assert "It is five" in text
        assert "It is four" not in text


def test_a_studys_page_opens_with_its_paragraph_its_diagram_and_its_finding(archive):
    add_paper(archive)
    page = pages.derived_files(archive)["sums/README.md"]
    _, opening, diagram, _, finding, *_ = page.split("\n\n")
    assert opening == "One.\nTwo."
    assert diagram == "![The method: Terms, then Fingers / Abacus, then Sum](method.svg)"
    assert finding == "They add up."
    assert "- *Control:* No sum: 2 (not reproduced)" in page
    assert "| b | **2** |" in page


def test_own_data_gets_a_notice_and_no_verdicts(archive):
    add_paper(archive, data="/somewhere/ratings.csv")
    files = pages.derived_files(archive)
    assert "your own data" in files["README.md"]
    assert "your own data" in files["sums/README.md"]
    assert table_rows(files["README.md"])[0] == ["Paper", "What it proposed", "What we made of it"]
    assert "claims.md" not in "".join([*files, *files.values()])


def test_a_study_with_no_claims_is_not_taken_for_own_data(archive):
    add_study(archive, "league")
    assert "your own data" not in pages.derived_files(archive)["README.md"]


def test_the_diagram_holds_every_word_as_text(archive):
    add_paper(archive)
    svg = ElementTree.fromstring(pages.derived_files(archive)["sums/method.svg"])
    assert " ".join(line.text for line in svg.findall(".//{*}text")) == (
        'Terms a < b & "c" Fingers count on Abacus slide the beads along a wire, one at a time '
        "Sum again"
    )
    assert len(svg.findall("{*}path[@marker-end]")) == 3


@pytest.mark.parametrize(
    ("yaml", "message"),
    [
        ("order: first", "wrong at order"),
        ("propose: A thing.", "wrong at propose"),
        ("proposed: A thing: or two", "not valid YAML"),
        (DESCRIPTION.replace("to: Terms", "to: Term"), "no step has the title 'Term'"),
        ("diagram: {steps: [{A: one, two}]}", "commas needs quotes"),
    ],
)
def test_a_wrong_description_is_named(archive, yaml, message):
    add_study(archive, "sums", yaml)
    with pytest.raises(InputError, match=f"study.yaml .*{message}"):
        description("sums")


@pytest.mark.parametrize("content", [b"order: [", b"order: first", b"proposed: \xe9"])
def test_a_wrong_description_stops_only_its_own_study(archive, caplog, content):
    for study in ("sound", "wrong"):
        add_study(archive, study)
        run = Path("build", study, "1-a")
        Results(str(run)).note("finding", "They add up.")
        (run / "run.json").write_text("{}")
    Path("notebooks/wrong/study.yaml").write_bytes(content)
    collect(archive.folder, [Path("build/sound/1-a")])
    assert "They add up." in Path("reports/sound/README.md").read_text()
    assert "notebooks/wrong/study.yaml" in caplog.text
    with pytest.raises(InputError, match=r"notebooks/wrong/study\.yaml"):
        collect(archive.folder, [Path("build/wrong/1-a")])


def test_pages_leave_out_the_apostrophe_that_guards_a_csv(archive):
    steps = pd.DataFrame({"+step": ["+ mutation"], "size": [1]})
    add_study(archive, "sums").table("steps", steps, "Steps.")
    files = pages.derived_files(archive)
    assert "'+ mutation" in Path("reports/sums/1-a/steps.csv").read_text()
    assert table_rows(files["sums/README.md"]) == [["+step", "Size"], ["+ mutation", "1"]]
    assert "'" not in files["sums/1-a/steps.tex"]


def test_verify_derives_latex_and_diagrams_again(archive):
    add_paper(archive)
    pages.write_pages(archive)
    assert r"b & \textbf{2}" in Path("reports/sums/1-a/scores.tex").read_text()
    assert list(verify.stale_files(archive)) == []
    Path("reports/sums/1-a/scores.csv").write_text("model,size\na,3\nb,2\n")
    Path("notebooks/sums/study.yaml").write_text(DESCRIPTION.replace("again", "once more"))
    stale = {line.partition(":")[0] for line in verify.stale_files(archive)}
    assert stale == {"sums/README.md", "sums/method.svg", "sums/1-a/scores.tex"}
