"""Formats tables and squares, as text for a terminal and as HTML for a notebook."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from html import escape

import numpy as np


def text_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Formats right-aligned columns. It never truncates or wraps a number, however narrow the terminal."""
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(*(Column(name, justify="right") for name in header), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    console = Console(width=10_000, color_system=None, markup=False, force_jupyter=False)
    with console.capture() as capture:
        console.print(table)
    return capture.get().rstrip("\n")


def html_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def html_row(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    return f"<table>{html_row('th', header)}{''.join(html_row('td', row) for row in rows)}</table>"


@lru_cache(maxsize=8)
def _layout(order: int, width: int) -> str:
    """Returns the format string for a square whose cells have this width."""
    return "\n".join([" ".join([f"%{width}s" if width > 1 else "%s"] * order)] * order)


def format_square(square: np.ndarray) -> str:
    """Formats a square in aligned columns, with a dot for each masked cell."""
    if np.count_nonzero(np.ma.getmask(square)):
        cells = ["." if cell is None else cell for cell in square.ravel().tolist()]
    else:
        cells = np.asarray(square).ravel().tolist()
    unpadded = _layout(len(square), 1) % tuple(cells)
    if len(unpadded) < 2 * len(cells):  # fast path: each cell is one character, as in most seeds
        return unpadded
    return _layout(len(square), max(map(len, unpadded.split()))) % tuple(cells)
