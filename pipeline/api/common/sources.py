"""The squares that a user gives: a file, "-" for standard input, or arrays."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import numpy.typing as npt

from magicseeds.core.errors import InputError
from magicseeds.core.squares.board import EMPTY, as_squares, check_latin, suspects

from ..arguments import checks
from ..arguments.options import Location
from ..formats.values import Batch, read_batches

Source = Location | npt.ArrayLike


@contextmanager
def naming(where: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def batches_of(source: Source, input_base: int | None) -> Iterator[Batch]:
    checks.input_base(input_base)
    if isinstance(source, str | os.PathLike):
        return read_batches(checks.text("file", source))
    values = as_squares(source).astype(np.int64)
    empty = (values == EMPTY) & (values.min(axis=(1, 2), keepdims=True) == EMPTY)
    return iter([Batch([f"square {k + 1}" for k in range(len(values))], values, empty)])


def few_squares(source: Source, input_base: int | None, most: int, excess: str) -> list[tuple[str, np.ndarray]]:
    """Where each square is, and its symbols from 0. One past the most is refused, with these words."""
    found: list[tuple[str, np.ndarray]] = []
    for batch in batches_of(source, input_base):
        if len(found) + len(batch.wheres) > most:
            raise InputError(f"{batch.wheres[most - len(found)]}: {excess}")
        found += zip(batch.wheres, batch.symbols(input_base), strict=True)
    return found


def latin_symbols(batch: Batch, input_base: int | None, diagonals: bool) -> np.ndarray:
    squares = batch.symbols(input_base)
    for place in suspects(squares, diagonals):
        with naming(batch.wheres[place]):
            check_latin(squares[place], diagonals)
    return squares.astype(np.int8)
