"""Draws one walk."""

import io
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from magicseeds.core.loubere.explain import ExplainedWalk
from magicseeds.core.squares.sums import magic_constant

from ...display.charts import BLUE, INK, SAND, new_figure
from ...errors import InputError, cause_of

MAX_LABELLED_ORDER = 21  # the largest order whose numbers and whole path can be read
JUMP_COLOUR = "#a34a00"
SIGNATURE = "Drawn by magicseeds"  # stored in the file, so that a later drawing may replace it


def _draw_path(axes: Axes, explained: ExplainedWalk) -> None:
    """Draws the moves as arrows. One that wraps is drawn twice: leaving at one edge, and entering at the other."""
    square, walk = explained.rows, explained.walk
    n, numbered = walk.order, walk.order <= MAX_LABELLED_ORDER
    by_number = np.argsort(square, axis=None)[np.count_nonzero(square == 0) :][: None if numbered else min(2 * n, 200)]
    cells = np.column_stack(np.divmod(by_number, n))
    for here, there in pairwise(cells):
        move = (there - here + n // 2) % n - n // 2
        stepped = (move[0] - walk.step_row % n) % n == (move[1] - walk.step_col % n) % n == 0
        gap = move / np.abs(move).max() * (0.36 if numbered else 0)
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


def _write_numbers(axes: Axes, square: np.ndarray, shading: AxesImage) -> None:
    """Writes each number on a patch of its cell's colour, which hides the arrows that cross that cell."""
    for row, column in np.argwhere(square):
        value = square[row, column]
        patch = {"boxstyle": "round,pad=0.15", "facecolor": shading.to_rgba(value), "linewidth": 0}
        style: dict[str, Any] = {"size": min(16, 110 / len(square)), "weight": "bold" if value == 1 else "normal"}
        axes.text(column, row, str(value), ha="center", va="center", color=INK, bbox=patch, zorder=5, **style)


def save_walk(explained: ExplainedWalk, path: str) -> None:
    """Draws a walk's square and path to an image file. Raises InputError if it cannot be written."""
    square, n = explained.rows, explained.walk.order
    figure = new_figure(6.4, 6)
    axes = figure.subplots()
    shading = axes.imshow(np.ma.masked_equal(square, 0), cmap="Blues", vmin=-0.2 * n * n, vmax=2.6 * n * n)
    _mark_failing_lines(axes, explained)
    _draw_path(axes, explained)
    _write_numbers(axes, square if n <= MAX_LABELLED_ORDER else np.empty((0, 0)), shading)
    key = "Solid arrows are steps, and dotted ones jumps. Later cells are darker."
    if explained.failing_lines:
        key += f"\nBands mark the lines that do not add up to {magic_constant(n):,}."
    axes.set(xticks=[], yticks=[], xlabel=key)
    title = "Order {}: start ({}, {}), step ({}, {}), jump ({}, {})".format(*explained.walk)
    axes.set_title(f"{title}\n{explained.verdict.replace('semi_', 'semi-').replace('_', ' ')}", pad=18)
    try:
        _save(figure, Path(path).expanduser())
    except (OSError, ValueError) as error:
        raise InputError(f"cannot write {path}: {cause_of(error)}") from None


def _save(figure: Figure, path: Path) -> None:
    """Writes a figure with our signature in it. It never replaces a file that lacks the signature."""
    if path.is_file() and path.stat().st_size and SIGNATURE.encode() not in path.read_bytes():
        raise FileExistsError("it exists, and is no drawing of ours; remove it, or choose another name")
    image, file_format = io.BytesIO(), path.suffix[1:].lower() or "png"
    if file_format in ("png", "svg", "pdf", "eps", "ps"):
        figure.savefig(image, dpi=120, format=file_format, metadata={"Creator": SIGNATURE})
    else:  # matplotlib writes no metadata in the others, and their readers ignore trailing bytes
        figure.savefig(image, dpi=120, format=file_format)
        image.write(SIGNATURE.encode())
    path.write_bytes(image.getvalue())
