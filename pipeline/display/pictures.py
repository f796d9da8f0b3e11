"""Draws squares for print, and saves pictures."""

import io
import os
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from ..errors import InputError
from . import checksums
from .charts import INK, new_figure
from .outputs import check_output, write_output

MAX_NUMBERED_ORDER = 40  # a larger square is only shaded, since its numbers could not be read
_POINTS_PER_INCH = 72
# Matplotlib has more formats, but those need other programs, or cannot hold our checksum.
_FORMATS = {
    "png": checksums.PNG,
    "svg": checksums.XML,
    "pdf": checksums.PDF,
    "eps": checksums.POSTSCRIPT,
    "ps": checksums.POSTSCRIPT,
    "jpg": checksums.JPEG,
    "jpeg": checksums.JPEG,
}


def shade(axes: Axes, square: np.ndarray, lowest: float, highest: float) -> AxesImage:
    """Shades a square's cells, darker for greater values. Even the darkest is light enough to write on."""
    span, order = max(highest - lowest, 1), len(square)
    is_numbered = order <= MAX_NUMBERED_ORDER
    scale = Normalize(lowest - 0.1 * span, lowest + 2.4 * span) if is_numbered else Normalize(lowest, highest)
    axes.set(xticks=[], yticks=[])
    return axes.imshow(square, cmap="Blues", norm=scale, interpolation="none")


def _draw_square(axes: Axes, square: np.ndarray, title: str, inches: float) -> None:
    """Draws a square of any whole numbers on axes of about that width. A masked cell stays empty."""
    order, ranks = len(square), np.unique(np.ma.getdata(square), return_inverse=True)[1].reshape(square.shape)
    shade(axes, np.ma.masked_array(ranks, np.ma.getmask(square)), 0, ranks.max())
    axes.set_title(title, size=11)
    if order > MAX_NUMBERED_ORDER:
        return
    edges = np.arange(order - 1) + 0.5
    for draw in (axes.hlines, axes.vlines):
        draw(edges, -0.5, order - 0.5, color=INK, linewidth=0.5)
    texts = ["" if value is None else str(value) for value in square.ravel().tolist()]
    size = inches * _POINTS_PER_INCH / order * min(0.45, 1.2 / max(1, *map(len, texts)))
    for cell, text in enumerate(texts):
        axes.text(cell % order, cell // order, text, ha="center", va="center_baseline", color=INK, size=size)


def square_figure(square: np.ndarray, title: str, seeds: np.ndarray | None = None) -> Figure:
    """Returns a picture of a square, with any two seeds beside it."""
    order = len(square)
    inches = min(max(order / 2, 4.5), 11) if order <= MAX_NUMBERED_ORDER else 7
    if order > MAX_NUMBERED_ORDER:
        title += "\nGreater numbers are darker."
    if seeds is None:
        figure = new_figure(inches + 0.7, inches + 0.3)
        _draw_square(figure.subplots(), square, title, inches)
        return figure
    figure = new_figure(inches + 0.7, 1.5 * inches + 0.3)
    panels = figure.subplot_mosaic("MA;MB", width_ratios=(2.1, 1))
    _draw_square(panels["M"], square, title, inches)
    for name, seed in zip("AB", seeds, strict=True):
        _draw_square(panels[name], seed, f"Seed {name}", inches / 2.1)
    return figure


def _format_of(file: str) -> str:
    file_format = Path(file).suffix[1:].lower() or "png"
    if file_format not in _FORMATS:
        raise InputError(f"cannot write {file}: a picture's name must end in one of .{', .'.join(_FORMATS)}")
    return file_format


def check_picture(file: str) -> None:
    """Raises InputError if `save_picture` would refuse the file, or its folder is missing. Call it before long work."""
    check_output(file, _FORMATS[_format_of(file)])
    if not (folder := Path(os.path.expanduser(file)).parent).is_dir():
        raise InputError(f"cannot write {file}: there is no folder {folder}")


def save_picture(figure: Figure, file: str) -> None:
    """Writes a figure in the format that the file's name ends in, or else as PNG."""
    image, file_format = io.BytesIO(), _format_of(file)
    figure.savefig(image, dpi=150, format=file_format, bbox_inches="tight")
    write_output(file, image.getvalue(), _FORMATS[file_format])
