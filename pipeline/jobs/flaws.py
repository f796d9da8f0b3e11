"""The check of stored Latin squares that needs no computing again."""

import numpy as np
import pyarrow as pa

from magicseeds.core.kinds.table import KINDS
from magicseeds.core.squares.board import are_latin

from ..formats.columns import runs_of_one_order


def flaw_in_squares(
    column: pa.ChunkedArray, *, are_seeds: bool, order: int | None = None, kind: str | None = None
) -> str | None:
    """Says what is wrong with the first square that is not what its job stores."""
    try:
        for run, squares in runs_of_one_order(pa.table({"square": column})):
            if order and squares.shape[1] != order:
                return f"a square is not of order {order}"
            if len(wrong := np.flatnonzero(~are_latin(squares, diagonals=are_seeds))):
                return f"{run['square'][wrong[0]]} is {'no seed' if are_seeds else 'not Latin'}"
            if kind and len(wrong := np.flatnonzero(~KINDS[kind].holds(squares))):
                return f"{run['square'][wrong[0]]} is not {kind}"
    except pa.ArrowInvalid:
        return "the cells of a square make no square"
    return None
