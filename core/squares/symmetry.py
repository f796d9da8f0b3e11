"""The moves that turn a seed into another of its main class, and the classes of diagonal fillings.

A move permutes rows and columns alike in a way that keeps both diagonals, and may mirror and transpose. There are 4 ·
2^m · m! of them, m = n // 2. A filling is a partial square with just its two diagonals full. Sorting the fillings
into classes lists them all once, and applies every move to one filling of each class.
"""

from collections.abc import Iterator
from functools import cache
from itertools import permutations, product
from random import Random

import numpy as np

from .board import EMPTY, branch, normalized_start, open_cells, split

_CELLS_IN_A_BATCH = 10


def line_permutations(order: int) -> Iterator[list[int]]:
    """Yields the permutations that commute with reversal. Applied to rows and columns alike, they keep both
    diagonals.
    """
    half = order // 2
    middle = [half] if order % 2 else []
    for pairs, flips in product(permutations(range(half)), product((False, True), repeat=half)):
        top = [order - 1 - i if flip else i for i, flip in zip(pairs, flips, strict=True)]
        yield top + middle + [order - 1 - i for i in reversed(top)]


@cache
def moves(order: int) -> np.ndarray:
    """Returns a row for each move, with the flat cell that each cell of the image comes from. Row 0 is the identity."""
    lines = np.array(list(line_permutations(order)), np.uint8)
    plain = lines[:, :, None] * np.uint8(order) + lines[:, None, :]
    mirrored = np.concatenate([plain, plain[:, :, ::-1]])
    return np.concatenate([mirrored, mirrored.transpose(0, 2, 1)]).reshape(-1, order * order)


def normalize(squares: np.ndarray) -> np.ndarray:
    """Renames the symbols of each square so that its main diagonal ascends. Empty cells stay empty."""
    count, order, _ = squares.shape
    names = np.full((count, order + 1), EMPTY, np.int8)
    names[np.arange(count)[:, None], squares.diagonal(axis1=1, axis2=2)] = np.arange(order)
    return names[np.arange(count)[:, None, None], squares]


def images(square: np.ndarray) -> np.ndarray:
    """Returns the normalized image of a square under each move. Both its diagonals must be full."""
    return normalize(square.ravel()[moves(len(square))].reshape(-1, *square.shape))


def normalize_first_row(squares: np.ndarray) -> np.ndarray:
    """Renames the symbols of each square so that its first row ascends, as the OEIS has it."""
    names = squares[:, 0].argsort(axis=1).astype(np.int8)
    return names[np.arange(len(squares))[:, None, None], squares]


def _fillings(start: np.ndarray) -> Iterator[np.ndarray]:
    """Yields every way to fill the rest of the two diagonals, in the search sequence, in batches that fit in memory."""
    cells, squares = [(r, c) for r, c in open_cells(start) if r + c == len(start) - 1], start[None]
    if len(cells) > _CELLS_IN_A_BATCH:
        for child in split(start):
            yield from _fillings(child)
        return
    for cell in cells:
        squares, _ = branch(squares, cell)
    yield squares


def _filling_keys(squares: np.ndarray) -> np.ndarray:
    """Returns the anti-diagonal of each square as one number. The numbers ascend in the search sequence."""
    order = squares.shape[1]
    return squares[:, :, ::-1].diagonal(axis1=1, axis2=2) @ order ** np.arange(order)[::-1]


def each_filling_class(order: int) -> Iterator[tuple[np.ndarray, int]]:
    """Yields the least filling of each class under the moves, and the size of that class."""
    seen = [np.empty(0, np.int64)]
    for squares in _fillings(normalized_start(order)):
        keys = _filling_keys(squares)
        unseen = np.flatnonzero(~np.isin(keys, np.concatenate(seen)))
        while len(unseen):
            seen.append(np.unique(_filling_keys(images(squares[unseen[0]]))))
            yield squares[unseen[0]].copy(), len(seen[-1])
            unseen = unseen[~np.isin(keys[unseen], seen[-1], assume_unique=True)]


@cache
def filling_classes(order: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the least filling of each class and the classes' sizes, as two arrays, for orders up to 11."""
    classes = list(each_filling_class(order))
    least = np.array([filling for filling, _ in classes], np.int8).reshape(-1, order, order)
    return least, np.array([size for _, size in classes], np.int64)


def random_image(square: np.ndarray, chance: Random) -> np.ndarray:
    """Returns a partial square after a random move and renaming, which keep the number of its completions."""
    order = len(square)
    names = np.array([*chance.sample(range(order), order), EMPTY], np.int8)
    return names[square.ravel()[moves(order)[chance.randrange(len(moves(order)))]]].reshape(order, order)
