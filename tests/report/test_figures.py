import io
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from PIL import Image

from evorec.report import figures
from evorec.report.measures import better, spelled
from evorec.report.palette import style_of

CURVES = pd.DataFrame(
    [
        (name, k, 1 / k + place + noise)
        for place, name in enumerate(["pearson", "gapso", "mine"])
        for k in (1, 2, 3)
        for noise in (0, 0.1)
    ],
    columns=["measure", "k", "mae"],
)


def curves(**options):
    return figures.lines(CURVES, "k", "mae", "measure", "A title", **options)


def legend_of(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def test_a_highlight_keeps_its_colour_and_band_and_the_rest_share_a_grey():
    figure = curves(highlight="gapso", ours=["gapso"], mark=2, mark_label="the paper's k")
    (axes,) = figure.axes
    pearson, gapso, mine, mark = axes.lines
    assert to_hex(gapso.get_color()) == to_hex(style_of("gapso", ())["color"])
    assert pearson.get_color() == mine.get_color() != gapso.get_color()
    assert len(axes.collections) == 1
    assert list(mark.get_xdata()) == [2, 2]
    assert legend_of(figure) == ["gapso (our variant)", "the paper's k", "others: pearson, mine"]


def test_a_highlight_that_the_figure_lacks_greys_nothing():
    assert legend_of(curves(highlight="acga")) == ["pearson", "gapso", "mine"]


def test_lines_draw_a_frames_own_intervals():
    frame = pd.DataFrame({"model": "a", "k": [2, 1], "mae": [5, 6], "low": [1, 2], "high": [8, 9]})
    (band,) = figures.lines(frame, "k", "mae", "model", "A title").axes[0].collections
    assert set(map(tuple, band.get_paths()[0].vertices)) == {(1, 2), (1, 9), (2, 1), (2, 8)}


def test_intervals_name_our_variants_on_the_axis():
    (axes,) = figures.intervals(CURVES, "mae", "measure", "A title", ours="mine").axes
    labels = [label.get_text() for label in axes.get_yticklabels()]
    assert labels == ["pearson", "gapso", "mine (our variant)"]


@pytest.mark.parametrize("scale", [1e-3, 1, 1e5])
def test_long_tick_labels_keep_apart(scale):
    gains = np.array([-1, 2.1, -0.4, 4]) * scale
    frame = pd.DataFrame({"gain": gains, "low": gains - scale / 6, "high": gains + scale / 6})
    frame["method"] = ["per-user", "stack with user weights (our variant)"] * 2
    frame["protocol"] = ["usual", "usual", "inverted", "inverted"]
    figure = figures.intervals(frame, "gain", "method", "A title", panels="protocol")
    figure.draw_without_rendering()
    for axes in figure.axes:
        boxes = [label.get_window_extent() for label in axes.get_xticklabels()]
        assert len(boxes) >= 4
        assert min(right.x0 - left.x1 for left, right in pairwise(boxes)) > 3


def test_a_pdf_repeats_its_bytes_and_has_no_bitmap_font(monkeypatch):
    drawings = []
    for now in ("0", "1000000000"):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", now)
        drawings.append(figures.to_pdf(curves()))
    assert drawings[0] == drawings[1]
    assert b"/CIDFontType2" in drawings[0]
    assert b"/Type3" not in drawings[0]


def test_a_png_is_close_to_the_full_colour_one_at_under_half_its_size():
    figure = curves()
    full = io.BytesIO()
    figure.savefig(full, dpi=figures.DOTS_PER_INCH)
    small = io.BytesIO(figures.to_png(figure))
    exact, reduced = (np.array(Image.open(png).convert("RGB"), int) for png in (full, small))
    assert np.abs(exact - reduced).mean() < 1
    assert len(small.getvalue()) < len(full.getvalue()) / 2


def test_text_that_looks_like_a_formula_is_drawn_as_text():
    nasty = r"$\frac$"  # as a formula, this cannot be drawn
    frame = CURVES.replace("mine", nasty).rename(columns={"mae": nasty})
    for figure in (
        figures.intervals(frame, nasty, "measure", nasty, mark=1, mark_label=nasty),
        figures.lines(frame, "k", nasty, "measure", nasty, highlight="gapso"),
    ):
        assert figures.to_png(figure).startswith(b"\x89PNG")
        assert figure.get_suptitle() == nasty


@pytest.mark.parametrize(
    ("name", "printed", "direction"),
    [
        ("ndcg", "nDCG@10", "higher"),
        ("test ndcg@20", "test nDCG@20", "higher"),
        ("nrmse", "NRMSE", "lower"),
        ("gain in mae", "gain in MAE", "higher"),
        ("white items", "white items", None),
    ],
)
def test_a_measures_name_gives_its_spelling_and_direction(name, printed, direction):
    assert (spelled(name), better(name)) == (printed, direction)
