"""Draws one walk, as a whole or in stages. A **stage** is one loop: the steps from one jump to the next."""

from itertools import pairwise
from math import gcd
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from magicseeds.core.loubere.explain import ExplainedWalk
from magicseeds.core.loubere.walk import Walk
from magicseeds.core.squares.sums import magic_constant

from ...display.charts import BLUE, INK, SAND, new_figure
from ...display.pictures import shade
from ...errors import InputError

MAX_LABELLED_ORDER = 21  # the largest order whose numbers and whole path can be read
MAX_PANELS, PANELS_PER_ROW = 12, 3
JUMP_COLOUR, FAINT = "#a34a00", "#6b7783"
_ARROWS_KEY = "Solid arrows are steps, and dotted ones jumps."


def _cells_in_turn(square: np.ndarray) -> np.ndarray:
    """Returns the row and the column of each number that was placed, from 1 on."""
    return np.column_stack(np.divmod(np.argsort(square, axis=None)[np.count_nonzero(square == 0) :], len(square)))


def _draw_path(axes: Axes, walk: Walk, cells: np.ndarray) -> None:
    """Draws the moves as arrows. One that wraps is drawn twice: leaving at one edge, and entering at the other."""
    n = walk.order
    for here, there in pairwise(cells):
        stepped = (there[0] - here[0] - walk.step_row % n) % n == (there[1] - here[1] - walk.step_col % n) % n == 0
        stated = (walk.step_row, walk.step_col) if stepped else (walk.jump_row, walk.jump_col)
        move = np.array(stated) if max(map(abs, stated)) < min(n, 3) else (there - here + n // 2) % n - n // 2
        gap = move / np.abs(move).max() * (0.32 if n <= MAX_LABELLED_ORDER else 0)
        for tail in {tuple(here), tuple(there - move)}:
            style = {
                "arrowstyle": "->",
                "color": BLUE if stepped else JUMP_COLOUR,
                "linestyle": "-" if stepped else ":",
            }
            ends = (tuple((tail + move - gap)[::-1]), tuple((tail + gap)[::-1]))
            arrow = axes.annotate("", *ends, arrowprops=style | {"shrinkA": 0, "shrinkB": 0}, annotation_clip=False)
            arrow.set_in_layout(False)
            arrow.arrow_patch.set_clip_box(axes.bbox)  # type: ignore[union-attr]


def _mark_failing_lines(axes: Axes, explained: ExplainedWalk) -> None:
    """Highlights each line that misses the magic constant, and writes its sum at its end."""
    n = explained.walk.order
    edge, width = n - 0.5, min(30, 170 / n)
    for line in explained.failing_lines:
        (xs, ys), align = {
            "rows": (((-0.5, edge), (line.number, line.number)), ("left", "center")),
            "columns": (((line.number, line.number), (edge, -0.5)), ("center", "bottom")),
            "main_diagonal": (((edge, -0.5), (edge, -0.5)), ("right", "bottom")),
            "anti_diagonal": (((-0.5, edge), (edge, -0.5)), ("left", "bottom")),
        }[line.kind]
        axes.plot(xs, ys, color=SAND, alpha=0.35, linewidth=width, solid_capstyle="butt", scalex=False, scaley=False)
        if n <= MAX_LABELLED_ORDER:
            style: dict[str, Any] = {"color": JUMP_COLOUR, "size": min(12, 80 / n), "weight": "bold"}
            axes.text(xs[1], ys[1], f" {line.total} ", ha=align[0], va=align[1], **style)


def _write_numbers(axes: Axes, square: np.ndarray, shading: AxesImage, size: float, first: int = 1) -> None:
    """Writes each number on a patch of its cell's colour, which hides the arrows that cross that cell.

    The number `first` is bold, and earlier ones are faint.
    """
    for row, column in np.argwhere(square):
        value = square[row, column]
        colour = shading.to_rgba(shading.get_array()[row, column])  # type: ignore[index]
        patch = {"boxstyle": "round,pad=0.15", "facecolor": colour, "linewidth": 0}
        style: dict[str, Any] = {"color": FAINT if value < first else INK, "size": size, "bbox": patch, "zorder": 5}
        weight = "bold" if value == first else "normal"  # Matplotlib 3.8 cannot write a numeric weight to SVG
        axes.text(column, row, str(value), ha="center", va="center", weight=weight, **style)


def _title(explained: ExplainedWalk) -> str:
    walk = "Order {}: start ({}, {}), step ({}, {}), jump ({}, {})".format(*explained.walk)
    return f"{walk}\n{explained.verdict.replace('semi_', 'semi-').replace('_', ' ')}"


def walk_figure(explained: ExplainedWalk) -> Figure:
    """Returns a picture of a walk's square and its path."""
    square, n = explained.rows, explained.walk.order
    figure = new_figure(6.4, 6)
    axes = figure.subplots()
    shading = shade(axes, np.ma.masked_equal(square, 0), 1, n * n)
    _mark_failing_lines(axes, explained)
    _draw_path(axes, explained.walk, _cells_in_turn(square)[: None if n <= MAX_LABELLED_ORDER else min(2 * n, 200)])
    if n <= MAX_LABELLED_ORDER:
        _write_numbers(axes, square, shading, min(16, 110 / n))
    key = f"{_ARROWS_KEY} Later cells are darker."
    if explained.failing_lines:
        key += f"\nBands mark the lines that do not add up to {magic_constant(n):,}."
    axes.set_xlabel(key)
    axes.set_title(_title(explained), pad=18)
    return figure


def stages_figure(explained: ExplainedWalk) -> Figure:
    """Returns a panel for each stage of a walk. If there are too many, the last panel has all the rest."""
    square, walk, n = explained.rows, explained.walk, explained.walk.order
    if n > MAX_LABELLED_ORDER:
        raise InputError(f"order {n} is past the limit for `stages`, order {MAX_LABELLED_ORDER}")
    cells, loop = _cells_in_turn(square), n // gcd(walk.step_row, walk.step_col, n)
    starts = range(0, len(cells), loop)[:MAX_PANELS]
    columns, inches = min(len(starts), PANELS_PER_ROW), max(2.6, n / 3.2)
    rows = -(-len(starts) // columns)
    figure = new_figure(rows * (inches + 0.3) + 1, max(columns * inches, 6.5))
    for panel, (done, end) in enumerate(pairwise([*starts, len(cells)]), 1):
        axes, placed = figure.add_subplot(rows, columns, panel), np.where(square <= end, square, 0)
        shading = shade(axes, (placed > done).astype(int), 0.1, 1.5)
        axes.set_xticks(np.arange(n) + 0.5, minor=True)
        axes.set_yticks(np.arange(n) + 0.5, minor=True)
        axes.tick_params(which="minor", length=0)
        axes.grid(which="minor", linewidth=0.4)
        if end - done == loop:
            _draw_path(axes, walk, cells[max(done - 1, 0) : end])
        _write_numbers(axes, placed, shading, min(14, 24 * inches / n), first=done + 1)
        axes.set_title(f"{done + 1} to {end}" if end > done + 1 else str(end), size=11)
    figure.suptitle(_title(explained))
    figure.supxlabel(f"{_ARROWS_KEY} The new cells are shaded.", size=10)
    return figure
