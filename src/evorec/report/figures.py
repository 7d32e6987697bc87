"""The compendium's figures. Each takes a tidy frame, and draws 95% intervals where rows repeat.

`highlight` names the methods that carry the figure's message, and turns the others grey. `ours`
names those to label as our variant of a paper's method. `log` names the logarithmic axes, such as
"x" or "xy".
"""

import io
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib
import pandas as pd
from adjustText import adjust_text
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from evorec.evaluation import summarize
from evorec.report.measures import better, spelled
from evorec.report.palette import GREY, Legend, Names

DOTS_PER_INCH = 180  # two dots to a screen's point, at the width of a page of text
_SETTLED_PIXELS = 1000  # the palette is refined until fewer than these change colour
_TITLE_WIDTH = 11  # characters to the inch
_LEGEND_WIDTH = 13
_TICK_POINTS = 8.5
_DIGIT_WIDTH = 0.64  # of the font's size


def lines(
    frame: pd.DataFrame,
    x: str,
    y: str | Sequence[str],
    by: str,
    title: str,
    *,
    panels: str | None = None,
    log: str = "",
    mark: float | None = None,
    mark_label: str = "",
    highlight: Names = (),
    ours: Names = (),
) -> Figure:
    """A line for each value of `by`, in a panel for each `y` or each value of `panels`.

    `mark` draws a reference line at that x. With one `y`, a frame with the columns `low` and
    `high` brings its own intervals.
    """
    legend = Legend(frame[by], highlight, ours)
    figure, parts = _layout(frame, y, panels, title, share="y")
    for axes, part, value in parts:
        for name, rows in part.groupby(by, sort=False):
            has_own = "low" in rows and isinstance(y, str)
            table = (rows.set_index(x) if has_own else summarize(rows, x, value)).sort_index()
            _band(axes, table.index, table, legend, name)
            axes.plot(
                table.index,
                table[value],
                label=legend.entry(name),
                markevery=max(len(table) // 12, 1),
                **legend.line_style(name),
            )
        _mark(axes, mark, mark_label)
        _label(axes, x, value, log)
        if frame[x].dtype.kind == "i" and "x" not in log:
            axes.xaxis.set_major_locator(_RoomyTicks(integer=True))
    return _with_legend(figure, legend)


def intervals(
    frame: pd.DataFrame,
    value: str | Sequence[str],
    by: str,
    title: str,
    *,
    panels: str | None = None,
    mark: float | None = None,
    mark_label: str = "",
    log: str = "",
    highlight: Names = (),
    ours: Names = (),
) -> Figure:
    """A dot and its interval for each value of `by`. `mark` draws a reference line.

    A frame with the columns `low` and `high` brings its own intervals.
    """
    legend = Legend(frame[by], highlight, ours)
    names = legend.names
    figure, parts = _layout(frame, value, panels, title, height=1.5 + 0.28 * len(names))
    for place, (axes, part, column) in enumerate(parts):
        table = part.set_index(by) if "low" in part else summarize(part, by, column)
        for name, row in table.iterrows():
            style = legend.style(name)
            axes.hlines(names.index(name), row["low"], row["high"], style["color"])
            axes.plot(row[column], names.index(name), **style)
        _mark(axes, mark, mark_label)
        first = place % axes.get_gridspec().ncols == 0  # type: ignore[union-attr]
        axes.set_yticks(range(len(names)), [_plain(legend.label(name)) * first for name in names])
        axes.set_ylim(len(names) - 0.5, -0.5)
        _label(axes, column, "", log)
    return _with_legend(figure, legend)


def scatter(
    frame: pd.DataFrame,
    x: str,
    y: str | Sequence[str],
    by: str,
    title: str,
    *,
    panels: str | None = None,
    log: str = "",
    diagonal: bool = False,
    highlight: Names = (),
    ours: Names = (),
) -> Figure:
    """Points coloured by `by`, with a legend. `diagonal` draws the line on which x equals y."""
    legend = Legend(frame[by], highlight, ours)
    figure, parts = _layout(frame, y, panels, title)
    for axes, part, value in parts:
        for name, rows in part.groupby(by, sort=False):
            ends = (
                (rows[value] - rows["low"], rows["high"] - rows[value]) if "low" in rows else None
            )
            look: dict[str, Any] = legend.style(name) | {"mfc": "none", "ls": "", "elinewidth": 1}
            axes.errorbar(rows[x], rows[value], ends, label=legend.entry(name), **look)
        if diagonal:
            axes.axline((part[x].mean(),) * 2, slope=1, color=GREY, lw=1, ls="--")
        _label(axes, x, value, log)
    return _with_legend(figure, legend)


def tradeoffs(
    frame: pd.DataFrame,
    xs: Sequence[str],
    y: str,
    by: str,
    title: str,
    *,
    highlight: Names = (),
    ours: Names = (),
) -> Figure:
    """A panel for each x, with each method's rows joined and shaded from `low` to `high`."""
    legend = Legend(frame[by], highlight, ours)
    figure, parts = _layout(frame, xs, None, title)
    for axes, part, x in parts:
        for name, rows in part.groupby(by, sort=False):
            _band(axes, rows[x], rows, legend, name)
            axes.plot(rows[x], rows[y], label=legend.entry(name), **legend.line_style(name))
        _label(axes, x, y, "")
    return _with_legend(figure, legend)


def labelled(
    frame: pd.DataFrame,
    x: str,
    y: str,
    title: str,
    *,
    log: str = "",
    highlight: Names = (),
    ours: Names = (),
) -> Figure:
    """A named point for each row of the index, with its interval from `low` to `high`."""
    frame = frame.dropna(subset=[x, y])
    legend = Legend(frame.index, highlight, ours)
    figure, parts = _layout(frame, y, None, title, height=5)
    (axes, _, _), *_ = parts
    for name, row in frame.iterrows():
        style = legend.style(name)
        axes.vlines(row[x], row["low"], row["high"], style["color"], lw=1, alpha=0.35)
        axes.plot(row[x], row[y], **style)
    _label(axes, x, y, log)
    axes.margins(x=0.1)
    figure.draw_without_rendering()
    texts = [
        axes.text(row[x], row[y], _plain(legend.label(name)), size=8)
        for name, row in frame.iterrows()
    ]
    link = {"arrowstyle": "-", "color": GREY, "lw": 0.5}
    adjust_text(texts, ax=axes, expand=(1.25, 1.5), iter_lim=200, arrowprops=link)
    return figure


def to_png(figure: Figure) -> bytes:
    """A picture for dense screens. A palette of 256 colours keeps it small."""
    drawn = io.BytesIO()
    figure.savefig(drawn, format="png", dpi=DOTS_PER_INCH, pil_kwargs={"compress_level": 0})
    pixels = Image.open(drawn).convert("RGB")
    reduced = pixels.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=_SETTLED_PIXELS)
    picture = io.BytesIO()
    reduced.save(picture, format="png", optimize=True)
    return picture.getvalue()


def to_pdf(figure: Figure) -> bytes:
    """A drawing for papers, with TrueType fonts as publishers ask. It holds no date."""
    drawing = io.BytesIO()
    anonymous = {"CreationDate": None, "Creator": None, "Producer": None}
    with matplotlib.rc_context({"pdf.fonttype": 42, "pdf.compression": 9}):
        figure.savefig(drawing, format="pdf", metadata=anonymous)
    return drawing.getvalue()


def _layout(
    frame: pd.DataFrame,
    values: str | Sequence[str],
    panels: str | None,
    title: str,
    *,
    height: float = 3.7,
    share: str = "",
) -> tuple[Figure, Iterator[tuple[Axes, pd.DataFrame, str]]]:
    """A figure, and each panel's axes, rows and column."""
    columns = [values] if isinstance(values, str) else list(values)
    groups = list(frame.groupby(panels, sort=False)) if panels else [("", frame)]
    cells = [(name, rows, column) for column in columns for name, rows in groups]
    across = len(cells) if len(cells) <= 3 else len(groups) if 1 < len(groups) <= 3 else 2
    down = -(-len(cells) // across)
    width = min(5 + 2.4 * across, 11)
    figure = Figure((width, height + 0.8 * height * (down - 1)), layout="constrained")
    FigureCanvasAgg(figure)
    heading = textwrap.fill(title, int(width * _TITLE_WIDTH), break_on_hyphens=False)
    figure.suptitle(heading, x=0.01, ha="left", size=11.5, parse_math=False)
    for place, (name, _, column) in enumerate(cells):
        twin = share and place and cells[place - 1][2] == column
        axes = figure.add_subplot(down, across, place + 1, sharey=figure.axes[-1] if twin else None)
        axes.set_title(_plain(name), size=10)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#EBEBEB")
        axes.set_axisbelow(True)
    return figure, ((axes, *cell[1:]) for axes, cell in zip(figure.axes, cells, strict=True))


def _band(axes: Axes, x: Any, ends: pd.DataFrame, legend: Legend, name: object) -> None:
    """Grey lines get none: their bands would hide the message."""
    if not legend.is_grey(name):
        color = legend.style(name)["color"]
        axes.fill_between(x, ends["low"], ends["high"], fc=color, alpha=0.15)


def _mark(axes: Axes, x: float | None, label: str) -> None:
    if x is not None:
        axes.axvline(x, color="#555555", lw=1, ls="--", label=label)


class _RoomyTicks(ticker.MaxNLocator):
    """Ticks along x whose labels do not touch. Matplotlib takes each to be about five digits."""

    def tick_values(self, vmin: float, vmax: float) -> Sequence[float]:
        axis: Any = self.axis
        points = axis.axes.bbox.width * 72 / axis.axes.figure.dpi
        for bins in ("auto", *range(8, 1, -1)):
            self.set_params(nbins=bins)
            ticks = super().tick_values(vmin, vmax)
            digits = max(map(len, axis.get_major_formatter().format_ticks(ticks)))
            room = points * (ticks[1] - ticks[0])
            if room >= (digits + 1) * _DIGIT_WIDTH * _TICK_POINTS * abs(vmax - vmin):
                break
        return ticks


def _label(axes: Axes, x: str, y: str, log: str) -> None:
    axes.xaxis.set_major_locator(_RoomyTicks(steps=[1, 2, 2.5, 5, 10]))
    for axis, name, letter in ((axes.xaxis, x, "x"), (axes.yaxis, y, "y")):
        direction = f" ({better(name)} is better)" if better(name) else ""
        axis.set_label_text(_plain(spelled(name)) + direction, size=9)
        axis.set_tick_params(labelsize=_TICK_POINTS)
        if letter in log:
            axes.set(**{f"{letter}scale": "log"})
            axis.set_major_formatter(ticker.StrMethodFormatter("{x:,.10g}"))
            axis.set_minor_formatter(ticker.NullFormatter())
            low, high = axis.get_view_interval()
            if high < 1000 * low and (letter == "y" or high < 10_000):  # room for more labels
                axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))


def _with_legend(figure: Figure, legend: Legend) -> Figure:
    handles: dict[str, Any] = {}
    for axes in figure.axes:
        drawn, entries = axes.get_legend_handles_labels()
        handles |= dict(zip(entries, drawn, strict=True))
    if not handles:
        return figure
    width = int(figure.get_figwidth() * _LEGEND_WIDTH)
    entries = sorted(handles, key=lambda entry: entry == legend.others)
    lengths = [len(entry) + 8 for entry in entries]
    columns = len(entries) if sum(lengths) <= width else max(width // max(lengths), 1)
    figure.legend(
        [handles[entry] for entry in entries],
        [textwrap.fill(_plain(entry), width) for entry in entries],
        loc="outside lower center",
        ncols=columns,
        frameon=False,
        fontsize=9,
    )
    return figure


def _plain(text: object) -> str:
    """Matplotlib would read text between dollar signs as a formula."""
    return str(text).replace("$", r"\$")
