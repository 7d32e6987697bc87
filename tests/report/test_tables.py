import csv
import io

import pandas as pd
from markdown_it import MarkdownIt

from evorec.report import tables

NASTY = ["<script>", "=1+1", "50%_a&b", r"$\frac$", "a|b", "[x](y)", "@SUM(1)", "-5"]
FRAME = pd.DataFrame({"id": NASTY, "=value": -1.5})


def test_csv_defuses_formulas_and_nothing_else():
    header, *rows = csv.reader(io.StringIO(tables.to_csv(FRAME)))
    assert header == ["id", "'=value"]
    assert [row[0] for row in rows] == [f"'{text}" if text[0] in "=@" else text for text in NASTY]
    assert rows[0][1] == "-1.5"


def test_csv_reads_back_as_the_same_text():
    frame = pd.DataFrame({"+name": [*NASTY, "+ step", "'+ step", "'tis", "'-5"], "size": 1})
    pd.testing.assert_frame_equal(tables.from_csv(tables.to_csv(frame)), frame)


def test_csv_writes_ids_in_full():
    lists = pd.DataFrame({"user": [1234567890.0, 1e20], "item": [9780439023483, 7], "score": 1 / 3})
    assert tables.to_csv(lists).splitlines()[1:] == [
        "1234567890,9780439023483,0.33333333",
        "100000000000000000000,7,0.33333333",
    ]


def test_markdown_renders_as_the_same_text():
    tokens = MarkdownIt().enable("table").parse(tables.to_markdown(FRAME))
    cells = [token.children for token in tokens if token.type == "inline"][2::2]
    assert [[(child.type, child.content) for child in cell] for cell in cells] == [
        [("text", text)] for text in NASTY
    ]
