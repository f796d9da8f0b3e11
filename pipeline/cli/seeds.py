"""Prints a listing's seeds as they are found."""

import json
import os
import sys
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from magicseeds.core.notation import to_characters

from ..jobs.columns import squares_of
from ..jobs.listing import Listing
from ..jobs.stream import stream
from ..options import Settings


def _lines(squares: np.ndarray, base: int) -> bytes:
    count, order, _ = squares.shape
    characters = to_characters(squares + np.int8(base), highest=order - 1 + base).reshape(count, -1)
    return np.hstack([characters, np.full((count, 1), ord("\n"), np.uint8)]).tobytes()


def _grids(squares: np.ndarray, base: int) -> bytes:
    count, order, _ = squares.shape
    width = len(str(order - 1 + base))
    labels = np.array([list(f"{symbol + base:{width}} ".encode()) for symbol in range(order)], np.uint8)
    characters = labels[squares].reshape(count, order, -1)
    characters[:, :, -1] = ord("\n")
    return np.hstack([characters.reshape(count, -1), np.full((count, 1), ord("\n"), np.uint8)]).tobytes()


def _print_json(job: Listing, pieces: Iterable[pa.Table], complete: bool) -> None:
    rows = 0
    print(f'{{"order": {job.order}, "squares": [', end="")
    for piece in pieces:
        print(", " * bool(rows) + json.dumps(piece["square"].to_pylist())[1:-1], end="")
        rows += piece.num_rows
    print(f'], "rows": {rows}, "complete": {json.dumps(complete)}}}')


def print_seeds(job: Listing, settings: Settings, form: str, base: int) -> None:
    pieces = stream(job, settings.part, settings.parts)
    try:
        if form == "json":
            _print_json(job, pieces, complete=settings.parts == 1)
        else:
            for piece in pieces:
                squares = squares_of(piece["square"], job.order)
                sys.stdout.buffer.write({"line": _lines, "grid": _grids}[form](squares, base))
                sys.stdout.flush()
    except BrokenPipeError:  # the reader has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
